"""Three complete methods for hard graphs, which take turns: `decomposition`, `sat` and `cpsat`."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice

import numpy as np

from ...model.encodings.sat import sat
from ...model.network.arrays import Ints, Network, build_network
from ...model.problem import Problem
from ...model.proofs.ladder import Ladder
from ...model.result import Outcome, Status
from ...model.runtime import Run
from ...search.decomposition import Decomposition, PlainGraph
from ..engines import can_use_cpsat
from ..worker import in_worker

# A first turn, for each edge. The first two take about as long as each other.
_CONFLICTS = 10
_WORK = 100_000
_WORK_TO_REDUCE = 5_000  # where the decomposition cannot finish, and only prepares for `sat`
_FEW_EDGES, _INTERPRETED_WORK = 1_000, 500_000  # a small graph's first turn needs no compiler
_ENDLESS = 2**62


def decompose(problem: Problem, run: Run) -> Outcome:
    """The back end `decomposition`, with no other method beside it."""
    parts = Decomposition(PlainGraph(build_network(problem, run, from_geometry=True)), run)
    too_wide = Outcome(Status.UNKNOWN, reason="the graph is too wide for a tree decomposition")
    return parts.search(_ENDLESS) or too_wide


def in_turns(ladder: Ladder) -> Outcome:
    """The first answer of any of them, or what the last one said at the time limit."""
    for name, outcome in _turns(ladder.network, ladder.run):
        if outcome and (outcome.status is not Status.UNKNOWN or not ladder.run.remaining()):
            return replace(outcome, backend=name)
    raise AssertionError("the turns have no end")


def _turns(network: Network, run: Run) -> Iterator[tuple[str, Outcome | None]]:
    """Each method gets about four times the work of its last turn.

    Any of them may be quick where the others are hopeless. They are given work, and not time, so
    that a seed fixes the answer.
    """
    cpsat_turns = _cpsat_turns(network, run)
    if network.problem.board:  # the sweep has found it wide, and CP-SAT is at home on boards
        yield "cpsat", next(cpsat_turns, None)
    graph = PlainGraph(network)
    parts, edges = Decomposition(graph, run), len(graph.edges)
    for turn in count():
        work = 4**turn * edges * (_WORK if parts.is_whole else _WORK_TO_REDUCE)
        is_first_look = turn == 0 and edges <= _FEW_EDGES
        yield "decomposition", parts.search(_INTERPRETED_WORK if is_first_look else work)
        conflicts = 4**turn * _CONFLICTS * min(max(edges, 200), 10_000)
        yield "sat", _by_sat(graph, parts.edges_in_use(), conflicts, run)
        yield "cpsat", next(cpsat_turns, None)


def _by_sat(graph: PlainGraph, edges: Ints, conflicts: int, run: Run) -> Outcome:
    rest = run.load("networkx").empty_graph(graph.size)
    rest.add_edges_from(edges.tolist())
    outcome = in_worker(sat)(Problem(rest, closed=True), run, conflicts=conflicts)
    if outcome.path is None:
        return outcome
    return replace(outcome, path=graph.tour(np.array(outcome.path)))


def _cpsat_turns(network: Network, run: Run) -> Iterator[Outcome]:
    """CP-SAT's own short runs, which double in pairs: one pair, and then two at a time."""
    if not can_use_cpsat(network.problem, run):
        return
    cpsat = run.load("knightstour.model.cpsat.backends")
    searches = cpsat.searches(network, run, may_repair=network.problem.board is not None)
    for turn in count():
        yield cpsat.decided(islice(searches, 4 if turn else 2), run)
