"""Finds a draft without the clues, and fits it to them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from random import Random

import numpy as np
from numpy.typing import NDArray

from ...model.network import NONE, Ints
from ...model.network.arrays import Network, node_path, pins
from ...model.network.connectivity import colouring
from ...model.problem import Problem, lowered, restated
from ...model.proofs.wording import nodes_of
from ...model.result import Outcome, Status
from ...model.rules import FAR, Row, Rules, Variable
from ...model.runtime.run import Run
from ...model.tour import Trail
from ..local.annealing import LocalSearch, clue_rows
from ..shortest_ways import shortest_way, ways_in

_SLACK = 2  # moves by which a routed leg may overshoot: with none, it could hardly change shape
_PATIENCE = 100_000  # tries for each clue and end, in the first rounds
_MOST_ROUNDS = 36
_SHARES = (1.0, 0.7, 0.4)  # of the tight legs that get a route, in turn: a guess may be wrong
_TIGHT = 4  # a leg is tight if it is at most so many times as long as its shortest way
_MOST_STARTS = 24
_NEAR = 20_000  # steps from a clue, which are made up about as soon as another start is tried

Route = list[int]  # from one pin to the next; the hub stands for a free end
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
        if is_cheap and _has_lone_clue(network) and network.size % 2 and not routes:
            tour = _nearest_draft(network, tour, draft, rng)
        work = (_PATIENCE + 5 * network.size) * (len(network.clues) + 2) * (1 + number // 6)
        tour = _facing(network, tour, routes, run)
        for demands, rules in _stages(network, routes, int(tour[0])):
            search = LocalSearch(demands, rules, tour, run, rng)
            is_met = search.cool(work, lambda: "fitting the tour to its clues")
            tour, exchanges = search.best(), exchanges + search.exchanges
            if not is_met:
                break
        else:
            return Outcome(Status.FOUND, tour, nodes=exchanges)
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


def _stages(network: Network, routes: list[Route], first: int) -> Iterator[tuple[Network, Rules]]:
    """First the order, with the routes required. Then the lengths, at no cost to the order."""
    moves = [*network.required.tolist(), *(move for route in routes for move in pairwise(route))]
    moves += [] if network.closed else [(network.hub, first)]  # so that it keeps its direction
    legs, routed = clue_rows(network), {Variable("step", route[0]) for route in routes}
    order = [Row(leg.terms, [(1, FAR)]) for leg in legs]
    yield replace(network, required=np.array(moves, np.int32).reshape(-1, 2)), Rules(order)
    for terms, [(length, _)], *_ in legs[:]:
        most = length + _SLACK if any(terms.get(pin) == -1 for pin in routed) else FAR
        legs.append(Row(terms, [(1, most)], weight=1e5 * network.size))
    yield network, Rules(legs)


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


def _guessed_routes(network: Network, run: Run, rng: Random, share: float) -> list[Route]:
    """Routes that do not meet, for about this share of the tight legs and for all single moves.

    Local search lengthens a leg easily, but is slow to pull one straight. So these start straight.
    """
    ways, routes = ways_in(network), []
    is_taken = ways.barred
    is_taken[list(pins(network).values())] = True
    for corner in np.flatnonzero(network.degrees == 2):  # a route that brushed one would strand it
        is_taken[network.moves_of(int(corner))] = True
    for moves, origin, goal in sorted(_legs(network)):
        is_short = moves <= _TIGHT * network.size**0.5  # no longer leg is tight on a square board
        if not is_short or (moves > 1 and rng.random() >= share):
            continue
        if origin == network.hub:
            route = _to_free_end(network, goal, moves, is_taken, rng)[::-1]
        elif goal == network.hub:
            route = _to_free_end(network, origin, moves, is_taken, rng)
        else:
            way = shortest_way(network, ways, origin, goal, 1, moves, rng, run)
            route = [origin, *way] if moves <= _TIGHT * len(way) else []
        if route and route[::-1] not in routes:  # a lone pin cannot be both ends
            is_taken[[node for node in route if node != network.hub]] = True
            routes.append(route)
    return routes


def _legs(network: Network) -> list[tuple[int, int, int]]:
    """The number of moves and the two nodes, from each given step to the next."""
    given = pins(network)
    if network.closed:
        given[min(given) + network.size] = given[min(given)]
    else:
        given |= {0: network.hub} if network.start == NONE else {}
        given |= {network.size + 1: network.hub} if network.end == NONE else {}
    return [(later - step, a, b) for (step, a), (later, b) in pairwise(sorted(given.items()))]


def _to_free_end(
    network: Network, pin: int, moves: int, is_taken: NDArray[np.bool_], rng: Random
) -> Route:
    """End the tour on the pin or next to it, whichever has the colour of the true end."""
    if moves % 2:
        return [pin, network.hub]
    free = [node for node in network.moves_of(pin).tolist() if not is_taken[node]]
    return [pin, rng.choice(free), network.hub] if free else []
