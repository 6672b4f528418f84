"""Guesses at the legs that have few moves to spare: their shortest ways.

Local search lengthens a leg easily, but is slow to pull one straight. So those start out straight.
"""

from itertools import pairwise
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...model.network import NONE, Ints, Longs
from ...model.network.arrays import Network, pins
from ...model.runtime.kernels import PAUSED, drive
from ...model.runtime.random_numbers import dice, roll
from ...model.runtime.run import Run

Route = list[int]  # from one pin to the next; the hub stands for a free end

_DONE = 1
_HEAD, _TAIL = range(2)
_TIGHT = 4  # a leg is tight if it is at most so many times as long as its shortest way


class _Queue(NamedTuple):
    is_taken: NDArray[np.bool_]
    depth: Ints  # or NONE
    parent: Ints
    queue: Ints
    counters: Longs
    dice: Longs


def breadth_first(
    first: Ints, neighbours: Ints, state: _Queue, goal: int, moves: int, budget: int
) -> int:
    """Search breadth first round the taken nodes. Of equally near parents, any may be kept."""
    is_taken, depth, parent, queue, counters, luck = state
    for _ in range(budget):
        if counters[_HEAD] == counters[_TAIL]:
            return _DONE
        node = queue[counters[_HEAD]]
        counters[_HEAD] += 1
        if depth[node] == moves or 0 <= depth[goal] <= depth[node]:
            continue
        for move in range(first[node], first[node + 1]):
            other = neighbours[move]
            if depth[other] == NONE and (other == goal or not is_taken[other]):
                depth[other], parent[other], queue[counters[_TAIL]] = depth[node] + 1, node, other
                counters[_TAIL] += 1
            elif depth[other] > depth[node] and roll(luck) & 256:
                parent[other] = node
    return PAUSED


def guessed_routes(network: Network, run: Run, rng: Random, share: float) -> list[Route]:
    """Routes that do not meet, for about this share of the tight legs and for all single moves."""
    is_taken = np.zeros(network.size, np.bool_)
    is_taken[list(pins(network).values())] = True
    for corner in np.flatnonzero(network.degrees == 2):  # a route that brushed one would strand it
        is_taken[network.moves_of(int(corner))] = True
    depth, parent, queue = np.full((3, network.size), NONE, np.int32)
    state = _Queue(is_taken, depth, parent, queue, np.zeros(2, np.int64), dice(rng.getrandbits(32)))
    routes = []
    for moves, origin, goal in sorted(_legs(network)):
        is_short = moves <= _TIGHT * network.size**0.5  # no longer leg is tight on a square board
        if not is_short or (moves > 1 and rng.random() >= share):
            continue
        if origin == network.hub:
            route = _to_free_end(network, goal, moves, is_taken, rng)[::-1]
        elif goal == network.hub:
            route = _to_free_end(network, origin, moves, is_taken, rng)
        else:
            route = _shortest(network, state, origin, goal, moves, run)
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


def _shortest(
    network: Network, state: _Queue, origin: int, goal: int, moves: int, run: Run
) -> Route:
    """A shortest way, if there is one and the leg is tight."""
    state.depth[state.queue[: state.counters[_TAIL]]] = NONE
    state.depth[origin], state.queue[0], state.counters[:] = 0, origin, (0, 1)
    work = min(network.size, moves**2)
    drive(breadth_first, network.first, network.neighbours, state, goal, moves, run=run, work=work)
    if moves > _TIGHT * state.depth[goal]:
        return []
    route = [goal]
    while route[-1] != origin:
        route.append(int(state.parent[route[-1]]))
    return route[::-1]
