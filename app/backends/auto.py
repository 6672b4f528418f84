"""The default back end: proofs first, then the engines from the quickest to the surest."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import count, islice
from typing import TYPE_CHECKING

import numpy as np

from ...model.network import Ints
from ...model.network.arrays import Network
from ...model.problem import Problem, aim, is_directed, may_leave_out
from ...model.proofs.ladder import Ladder, Rung
from ...model.result import Outcome, Status
from ...model.runtime.run import LimitReached, Run
from ...search import join as joining
from ...search import magic, sweep
from ...search import paths as backtracking
from ...search.join.engine import join_cycles
from ...search.warnsdorff import fewest_onward_first, short_search
from ..engines import PROOF, named, objection

if TYPE_CHECKING:
    from ...search.decomposition.engine import PlainGraph

Attempt = tuple[str, Callable[[], Outcome | None]]

_FEW_SQUARES = 64  # up to here the complete engines meet clues at once, and can also refute them
_LARGE = 10_000  # squares, from which `join` must be compiled, and planning a sweep takes seconds
_LARGEST_BRAIDED = 4_000_000  # squares
_NARROW = 6  # squares across a large board, for which a sweep is still worth trying

_MOST_ARCS = 1_000_000  # for the turns, which keep Python objects for each
# A first turn, for each edge. The first two take about as long as each other.
_CONFLICTS = 10
_WORK = 100_000
_WORK_TO_REDUCE = 5_000  # where the decomposition cannot finish, and only prepares for `sat`
_FEW_EDGES, _INTERPRETED_WORK = 1_000, 500_000  # a small graph's first turn needs no compiler


def auto(problem: Problem, run: Run) -> Outcome:
    """The first answer that any attempt gives. They share the run, and so its time limit."""
    if aim(problem):
        return _best_tour(problem, run)
    outcome = Outcome(Status.UNKNOWN, reason="no engine could decide this problem")
    for name, attempt in _attempts(problem, run):
        try:
            tried = attempt()
        except LimitReached as limit:
            tried = Outcome(Status.UNKNOWN, reason=str(limit))
        if tried:
            outcome = replace(tried, backend=tried.backend or name)
            if outcome.status is not Status.UNKNOWN:
                break
            if not run.remaining():
                return replace(outcome, reason=run.out_of_time())
    return outcome


def specialists_reach(problem: Problem) -> bool:
    """Whether a stage that serves one demand takes a problem that is too large for CP-SAT."""
    from ...search import rim
    from ...search.magic.classical import suits_braids

    return rim.suits(problem) or (suits_braids(problem) and problem.size <= _LARGEST_BRAIDED)


def _best_tour(problem: Problem, run: Run) -> Outcome:
    with run.phase("loading"):
        from ...search.optimising import optimise
        from .optimisers import stages
        from .shortcuts import quick_tour

    if problem.longest:
        return optimise(problem, quick_tour(problem, run), stages, run)
    return optimise(problem, auto(problem.replace(minimize=None), run), stages, run)


def _attempts(problem: Problem, run: Run) -> Iterator[Attempt]:
    def by_name(name: str) -> Attempt:
        with run.phase("loading"):
            engine = named(name).engine()
        return name, lambda: engine(problem, run)

    ladder = Ladder(problem, run)
    yield PROOF, lambda: ladder.climb(Rung.MEASUREMENTS)
    if is_directed(problem) or may_leave_out(problem) or problem.length or problem.via:
        with run.phase("loading"):
            from .walks import quick_walk

        yield PROOF, ladder.climb
        yield "fit", lambda: quick_walk(ladder.network, run)
        yield "magic", lambda: _magic(ladder.network, run)
        yield from _in_turns(ladder.network, run)
        yield from (
            by_name(name) for name in ("cpsat", "warnsdorff") if not objection(name, problem)
        )
        return
    if not objection("construct", problem):
        yield by_name("construct")
        return
    with run.phase("loading"):
        from . import shortcuts  # the plain knight, above, starts sooner without them

    if problem.strictly_open:
        yield "join", lambda: shortcuts.strictly_open(problem, run)
        if objection("cpsat", problem):  # no other engine honours it
            return
    if problem.size >= _LARGE:
        yield "construct", lambda: shortcuts.from_flat_knight(problem, run)
    network = ladder.network
    if network.suits(joining.HONOURS):
        yield "join", lambda: join_cycles(ladder)
    yield PROOF, ladder.climb
    if not network.suits(backtracking.HONOURS):
        yield "magic", lambda: _magic(network, run)
        if not objection("cpsat", problem):
            yield by_name("cpsat")
        return
    if network.clues and network.size > _FEW_SQUARES:
        yield "fit", lambda: shortcuts.fitted(network, run)
    yield "warnsdorff", lambda: _with_blame(short_search(network, run), network, run)
    if not network.clues:
        yield "join", lambda: shortcuts.from_closed_tour(network, run)
        yield "join", lambda: shortcuts.from_fewer_moves(problem, run)
    if _suits_sweep(network):
        from ...search.sweep.engine import sweep_for_tour  # loads psutil

        yield "sweep", lambda: sweep_for_tour(problem, run)
    yield from _in_turns(network, run)
    if _can_use_cpsat(problem, run):
        yield by_name("cpsat")
    yield "warnsdorff", lambda: fewest_onward_first(network, run).first_outcome()


def _in_turns(network: Network, run: Run) -> Iterator[Attempt]:
    """Three complete methods without end, each with about four times the work of its last turn.

    Any of them may be quick where the others are hopeless. They are given work, and not time, so
    that a seed fixes the answer.
    """
    with run.phase("loading"):
        from ...search.decomposition.engine import HONOURS, Decomposition, PlainGraph

    if not network.suits(HONOURS) or not _suits_turns(network):
        return
    graph = PlainGraph(network)
    edges = len(graph.edges)
    parts = cache(partial(Decomposition, graph, run))
    cpsat_turns = _cpsat_turns(network, run)

    def decompose(turn: int) -> Outcome | None:
        if turn == 0 and edges <= _FEW_EDGES:
            return parts().search(_INTERPRETED_WORK)
        return parts().search(4**turn * edges * (_WORK if parts().is_whole else _WORK_TO_REDUCE))

    def solve_rest(turn: int) -> Outcome:
        conflicts = 4**turn * _CONFLICTS * min(max(edges, 200), 10_000)
        return _by_sat(graph, parts().edges_in_use(), conflicts, run)

    if network.problem.board:  # the sweep has found it wide, and CP-SAT is at home on boards
        yield "cpsat", partial(next, cpsat_turns, None)
    for turn in count():
        yield "decomposition", partial(decompose, turn)
        yield "sat", partial(solve_rest, turn)
        yield "cpsat", partial(next, cpsat_turns, None)


def _by_sat(graph: "PlainGraph", edges: Ints, conflicts: int, run: Run) -> Outcome:
    rest = run.load("networkx").empty_graph(graph.size)
    rest.add_edges_from(edges.tolist())
    with run.phase("loading"):
        from ...model.encodings.sat import sat
        from ..worker import in_worker

    outcome = in_worker(sat)(Problem(rest, closed=True), run, conflicts=conflicts)
    return (
        outcome
        if outcome.path is None
        else replace(outcome, path=graph.tour(np.array(outcome.path)))
    )


def _cpsat_turns(network: Network, run: Run) -> Iterator[Outcome]:
    """CP-SAT's own short runs, which double in pairs: one pair, and then two at a time."""
    if not _can_use_cpsat(network.problem, run):
        return
    with run.phase("loading"):
        from ...model.cpsat.backends import LARGEST_IN_ONE_PIECE
        from ...model.cpsat.formulation import Formulation
        from ...model.cpsat.strategies.parameters import attempts
        from ...model.cpsat.strategies.windows import TwoFactorRepair

    is_large_board = network.problem.board and network.size > LARGEST_IN_ONE_PIECE
    if is_large_board and not network.directed:
        repair = TwoFactorRepair(network, run, run.seed)
        if (path := repair.path()) is not None:
            yield Outcome(Status.FOUND, path, nodes=repair.branches)
    formulation, runs = Formulation(network, run), attempts(network, run)
    for turn in count():
        yield formulation.decide(run, islice(runs, 4 if turn else 2))


def _magic(network: Network, run: Run) -> Outcome | None:
    if not (network.problem.magic and network.suits(magic.HONOURS)):
        return None
    from ...search.magic.engine import magic_tour  # only magic needs it

    return magic_tour(network, run)


def _with_blame(outcome: Outcome, network: Network, run: Run) -> Outcome:
    """An exhausted search cannot tell which clues are at odds, and CP-SAT can."""
    problem = network.problem
    if outcome.status is Status.IMPOSSIBLE and problem.clues and _can_use_cpsat(problem, run):
        from ...model.cpsat.conflicts import blame_clues  # loads CP-SAT

        return blame_clues(network, run, outcome)
    return outcome


def _can_use_cpsat(problem: Problem, run: Run) -> bool:
    if objection("cpsat", problem):
        return False

    try:
        run.load("ortools.sat.python.cp_model")
    except ImportError:  # as beside highspy; the searches can still answer
        return False
    return True


def _suits_turns(network: Network) -> bool:
    return len(network.neighbours) <= _MOST_ARCS and network.size <= named("sat").largest


def _suits_sweep(network: Network) -> bool:
    """The sweep itself finds out whether the frontier is narrow, unless it is plainly wide."""
    board = network.problem.board
    if board is None and _suits_turns(network):  # a graph is likelier to be a tree than a strip
        return False
    is_wide = board is not None and board.size >= max(_LARGE, _NARROW * max(board.sides) + 1)
    return not is_wide and network.suits(sweep.HONOURS)
