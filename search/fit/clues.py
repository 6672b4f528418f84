"""Finds a draft without the clues, and fits it to them."""

from collections.abc import Callable
from itertools import pairwise
from random import Random

import numpy as np

from ...model.network import NONE, Ints
from ...model.network.arrays import Network, node_path
from ...model.problem import Problem, lowered, restated
from ...model.proofs.wording import nodes_of
from ...model.result import Outcome, Status
from ...model.runtime.run import Run
from ...model.tour import Trail
from .local_search import LocalSearch
from .tight_legs import Route, guessed_routes

_PATIENCE = 20_000  # fruitless tries for each clue and end, in the first rounds
_MOST_ROUNDS = 36
_SHARES = (1.0, 0.7, 0.4)  # of the tight legs that get a route, in turn: a guess may be wrong

Drafter = Callable[[Problem], Outcome]  # for a problem without clues; it may give up

_MOST_STARTS = 24
_NEAR = 20_000  # steps from a clue, which are made up about as soon as another start is tried


def fit_clues(network: Network, run: Run, draft: Drafter) -> Outcome:
    """A tour that meets the clues; or a proof, if there is no tour even without them."""
    exchanges = 0
    if _has_lone_clue(network) and (turned := _turned_cycle(network, draft)) is not None:
        return Outcome(Status.FOUND, turned)
    # The first round nearly always succeeds. More are worth while where CP-SAT would be slow.
    for number in range(min(1 + network.size // 10, _MOST_ROUNDS)):
        rng = Random(f"{run.seed} {number}")
        routes = guessed_routes(network, run, rng, _SHARES[number % len(_SHARES)])
        drafted = draft(_without_clues(network, routes))
        if drafted.path is None:
            if routes:
                continue
            return drafted
        tour = node_path(network.problem, drafted.path)
        is_cheap = isinstance(drafted.path, Trail)
        if is_cheap and _has_lone_clue(network) and network.size % 2 and not routes:
            tour = _nearest_draft(network, tour, draft, rng)
        search = LocalSearch(network, tour, routes, run, rng.getrandbits(32))
        fitted = search.tour(_PATIENCE * (len(network.clues) + 2) * (1 + number // 6))
        exchanges += search.exchanges
        if fitted is not None:
            return Outcome(Status.FOUND, fitted, nodes=exchanges)
    return Outcome(Status.UNKNOWN, reason="no tour could be fitted to the clues", nodes=exchanges)


def _has_lone_clue(network: Network) -> bool:
    return len(network.clues) == 1 and network.start == network.end == NONE


def _turned_cycle(network: Network, draft: Drafter) -> Ints | None:
    """A lone clue needs no search where there is a closed tour: that is turned to fit."""
    if len(network.required) and not network.closed:  # it might be opened at a required move
        return None
    drafted = draft(restated(network.problem, clues={}, closed=True))
    if drafted.path is None:
        return None
    cycle, [(step, node)] = node_path(network.problem, drafted.path), network.clues.items()
    return np.roll(cycle, step - 1 - int(np.argmax(cycle == node)))


def _nearest_draft(network: Network, path: Ints, draft: Drafter, rng: Random) -> Ints:
    """Of paths with an odd number of squares, from several starts, the nearest to a lone clue."""
    [(step, node)] = network.clues.items()

    def miss(path: Ints) -> int:
        return abs(int(np.argmax(path == node)) + 1 - step)

    best = min(path, path[::-1], key=miss)
    for _ in range(_MOST_STARTS):
        if miss(best) <= _NEAR:
            break
        [start] = nodes_of(network, [path[rng.randrange(0, len(path), 2)]])
        drafted = draft(restated(network.problem, clues={}, start=start))
        if drafted.path is not None:
            other = node_path(network.problem, drafted.path)
            best = min(best, other, other[::-1], key=miss)
    return best


def _without_clues(network: Network, routes: list[Route]) -> Problem:
    """The problem with the routes, and the ends that they choose, in the place of its clues."""
    start, end, moves = network.start, network.end, []
    for a, b in (move for route in routes for move in pairwise(route)):
        if a == network.hub:
            start = b
        elif b == network.hub:
            end = a
        else:
            moves += [a, b]
    first, last = (None if v == NONE else nodes_of(network, [v])[0] for v in (start, end))
    squares = nodes_of(network, moves)
    required = [*lowered(network.problem).required, *zip(squares[::2], squares[1::2], strict=True)]
    return restated(network.problem, clues={}, start=first, end=last, required=required)
