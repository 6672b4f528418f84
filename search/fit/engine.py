"""The `fit` back end: it adjusts a *draft*, the tour of a problem with other demands, to ours.

Its work is bounded, and a failure proves nothing.
"""

from collections.abc import Iterator
from random import Random

import numpy as np

from ...model.board import altered
from ...model.circuit import Mask
from ...model.network.arrays import NONE, Ints, Network, build_network, node_path
from ...model.network.connectivity import colouring
from ...model.places import Place
from ...model.primitives import CLUES, ENDS_AND_MOVES
from ...model.problem import Problem, lowered, may_leave_out, restated
from ...model.proofs.wording import nodes_of
from ...model.result import Outcome, Status
from ...model.rules import Rules
from ...model.runtime import Run
from ..join.engine import join_arcs
from ..local.annealing import LocalSearch, clue_rows
from .clues import Drafter, fit_clues
from .detours import Detours

_ROUNDS = 4  # of random choices
_PATIENCE = 500  # tries for each square and rule of an order
_LARGE = 10_000  # squares


def fit_tour(network: Network, run: Run, draft: Drafter) -> Outcome | None:
    if network.suits(ENDS_AND_MOVES | CLUES):
        return fit_clues(network, run, draft)
    is_too_short = network.closed and network.length in (1, 2)
    ends_early = network.end != NONE and network.end in (network.start, *network.clues.values())
    if is_too_short or ends_early:
        return None
    if may_leave_out(network.problem):
        return _partial_tour(network, run, draft)
    return _full_tour(network, run, draft)


def _full_tour(network: Network, run: Run, draft: Drafter) -> Outcome | None:
    """Only `join_arcs` can say impossible."""
    problem, has_order = network.problem, len(network.precedences) > 0
    if network.directed:
        return None if network.clues or has_order else join_arcs(network, run)
    outcome = draft(restated(problem, precedences=(), visited=()) if has_order else problem)
    if outcome.path is None or not has_order:
        return outcome if outcome.status is Status.FOUND else None
    path, rules = node_path(problem, outcome.path), Rules(clue_rows(network))
    search = LocalSearch(network, rules, path, run, Random(run.seed))
    is_met = search.cool(_PATIENCE * network.size * (len(network.precedences) + len(rules.rows)))
    return Outcome(Status.FOUND, search.best(), nodes=search.exchanges) if is_met else None


def _partial_tour(network: Network, run: Run, draft: Drafter) -> Outcome | None:
    """A short walk or a nearly full tour, brought to the length."""
    rng, detours = Random(run.seed), Detours(network, run)
    # Clues would shift, and squares that are not optional are too many to link one by one.
    is_exact = bool(network.clues) or lowered(network.problem).optional is not True
    # A short walk on a large board is worth no tour of it all, and few random squares have none.
    reach = network.degrees.mean() * network.length if network.length else np.inf
    is_dwarfed = network.size > max(_LARGE, reach)

    def walks() -> Iterator[Ints]:
        if not is_exact and (path := detours.short_walk(rng)) is not None:
            yield path
        if is_dwarfed:
            return
        for kept in _subsets(network, network.length if is_exact else None, rng, run):
            part = build_network(_on_nodes(network, kept), run, from_geometry=True)
            if (outcome := _full_tour(part, run, draft)) and outcome.path is not None:
                yield np.flatnonzero(kept).astype(np.int32)[node_path(part.problem, outcome.path)]

    for _ in range(_ROUNDS):
        for walk in walks():
            if (path := detours.resized(walk)) is not None:
                return Outcome(Status.FOUND, path)
    return None


def _subsets(network: Network, size: int | None, rng: Random, run: Run) -> Iterator[Mask]:
    """Nodes that a full tour might visit, by their colours: so many, or else as many as can be."""
    colours = colouring(network, run)
    spare = rng.sample(np.flatnonzero(network.optional).tolist(), network.optional.sum())
    if colours is None:
        drops = [spare[: network.size - (size or network.size)]]
    else:
        have, drops = np.bincount(colours, minlength=2), []
        for surplus in (0,) if network.closed else (0, 1, -1):
            second = (size - surplus) // 2 if size else min(have[1], have[0] - surplus)
            extra = (have - (second + surplus, second)).clip(min=0)
            by_colour = ([node for node in spare if colours[node] == c][: extra[c]] for c in (0, 1))
            drops.append([node for nodes in by_colour for node in nodes])
    for dropped in drops:
        kept = ~np.isin(np.arange(network.size), dropped)
        if kept.sum() == (size or kept.sum()) and kept.sum() > max(network.clues, default=2):
            yield kept


def _on_nodes(network: Network, kept: Mask) -> Problem:
    """The problem of a full tour of these nodes, which keep their order."""
    problem, dropped = network.problem, set(nodes_of(network, np.flatnonzero(~kept)))
    if problem.board:
        place: Place = altered(problem.board, more_holes=dropped)
    else:
        place = problem.graph.copy()
        place.remove_nodes_from(dropped)
    whole = lowered(problem)
    return restated(
        problem,
        place,
        optional=(),
        forbidden=[move for move in whole.forbidden if dropped.isdisjoint(move)],
        barred=[move for move in whole.barred if dropped.isdisjoint(move)],
    )
