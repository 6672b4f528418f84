"""Finds a draft without the clues, and fits it to them."""

from collections.abc import Callable
from itertools import pairwise
from random import Random

import numpy as np

from ...model.network.arrays import NONE, Ints, Network, node_path, pins
from ...model.network.connectivity import colouring
from ...model.problem import Problem, lowered, restated
from ...model.proofs.wording import nodes_of
from ...model.result import Outcome, Status
from ...model.rules import Row, Rules, Variable
from ...model.runtime import Run
from ...model.tour import Trail
from ..local.annealing import LocalSearch, clue_rows
from ..shortest_ways import shortest_way, ways_in

_SLACK = 2  # moves by which a routed leg may overshoot: with none, it could hardly change shape
_PATIENCE = 50_000  # tries for each clue and end, in the first rounds
_MOST_ROUNDS = 36
_SHARES = (1.0, 0.7, 0.4)  # of the tight legs that get a route, in turn: a guess may be wrong
_TIGHT = 4  # a leg is tight if it is at most so many times as long as its shortest way
_MOST_STARTS = 24
_NEAR = 20_000  # steps from a clue, which are made up about as soon as another start is tried

Route = list[int]  # from one pin to the next
Drafter = Callable[[Problem], Outcome]  # for a problem without clues; it may give up


def fit_clues(network: Network, run: Run, draft: Drafter) -> Outcome:
    """A tour that meets the clues; or a proof, if there is no tour even without them."""
    exchanges = 0
    if _has_lone_clue(network) and (turned := _turned_cycle(network, draft)) is not None:
        return Outcome(Status.FOUND, turned)
    # The first round nearly always succeeds. More are worth while where CP-SAT would be slow.
    for number in range(min(1 + network.size // 10, _MOST_ROUNDS)):
        rng = Random(f"{run.seed} {number}")
        routes = _guessed_routes(network, run, rng, _SHARES[number % len(_SHARES)])
        drafted = draft(_without_clues(network, routes))
        if drafted.path is None:
            if routes:
                continue
            return drafted
        tour = node_path(network.problem, drafted.path)
        is_cheap = isinstance(drafted.path, Trail)
        if is_cheap and _has_lone_clue(network) and network.size % 2:
            tour = _nearest_draft(network, tour, draft, rng)
        work = (_PATIENCE + 5 * network.size) * (len(network.clues) + 2) * (1 + number // 6)
        tour = _facing(network, tour, routes, run)
        search = LocalSearch(network, _rules(network, routes), tour, run, rng)
        is_met = search.cool(work, lambda: "fitting the tour to its clues")
        exchanges += search.exchanges
        if is_met:
            return Outcome(Status.FOUND, search.best(), nodes=exchanges)
    return Outcome(Status.UNKNOWN, reason="no tour could be fitted to the clues", nodes=exchanges)


def _facing(network: Network, tour: Ints, routes: list[Route], run: Run) -> Ints:
    """The draft in the direction that suits the first pin, which few exchanges would alter."""
    step, pin = next(iter(pins(network).items()))
    if network.closed:
        tour = np.roll(tour, -int(np.argmax(tour == pin)))
        routed = {move for route in routes for move in pairwise(route)}
        is_backwards = (pin, tour[-1]) in routed or (tour[1], pin) in routed
        return np.roll(tour[::-1], step) if is_backwards else np.roll(tour, step - 1)
    colours = colouring(network, run) if network.start == network.end == NONE else None
    return tour[::-1] if colours is not None and colours[tour[step - 1]] != colours[pin] else tour


def _rules(network: Network, routes: list[Route]) -> Rules:
    """In rising importance: each leg has its length, runs forwards, and stays short if routed."""
    rows, routed = clue_rows(network), {Variable("step", route[0]) for route in routes}
    for terms, [(length, _)], *_ in rows[:]:
        rows.append(Row(terms, [(1, network.size)], weight=1e5 * network.size))
        if any(terms.get(pin) == -1 for pin in routed):
            most = length + _SLACK
            rows.append(Row(terms, [(-most, most)], weight=1e9 * network.size))
    return Rules(rows)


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
    """The problem with the moves of the routes required, in the place of its clues."""
    moves = [move for route in routes for move in pairwise(nodes_of(network, route))]
    required = [*lowered(network.problem).required, *moves]
    return restated(network.problem, clues={}, required=required)


def _guessed_routes(network: Network, run: Run, rng: Random, share: float) -> list[Route]:
    """Routes that do not meet, for about this share of the tight legs and for all single moves.

    Local search lengthens a leg easily, but is slow to pull one straight. So these start straight.
    """
    ways, given, routes = ways_in(network), pins(network), []
    ways.barred[list(given.values())] = True
    # A route that brushed a corner would strand it, but one from a pin there must leave it.
    for corner in np.flatnonzero((network.degrees == 2) & ~ways.barred):
        ways.barred[network.moves_of(int(corner))] = True
    if network.closed:
        given[min(given) + network.size] = given[min(given)]
    legs = [(later - step, a, b) for (step, a), (later, b) in pairwise(given.items())]
    for moves, origin, goal in rng.sample(legs, len(legs)):  # an early route may block a later one
        is_short = moves <= _TIGHT * network.size**0.5  # no longer leg is tight on a square board
        if is_short and (moves == 1 or rng.random() < share):
            way = shortest_way(network, ways, origin, goal, 1, moves, rng, run)
            if moves <= _TIGHT * len(way):
                ways.barred[way] = True
                routes.append([origin, *way])
    return routes
