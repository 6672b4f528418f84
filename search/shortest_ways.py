"""Breadth-first search back from a goal. Its work grows only with what it reaches."""

from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..model.network.arrays import NONE, Ints, Longs, Network
from ..model.runtime import DONE, PAUSED, Run, drive

_FAR = 2**30
_GOAL, _SPREAD, _QUEUED = range(3)


class Ways(NamedTuple):
    """`queue[:_QUEUED]` have their distance, and `queue[:_SPREAD]` have passed it on."""

    first: Ints
    sources: Ints  # of the moves to node `v`: `sources[first[v]:first[v + 1]]`
    barred: NDArray[np.bool_]  # a way may begin or end on such a node, but not pass it
    distance: Ints  # for each node, the moves to the goal, or _FAR
    queue: Ints
    counters: Longs


def ways_in(network: Network) -> Ways:
    inward, size = network.reversed, network.size
    barred, queue = np.zeros(size, np.bool_), np.empty(size, np.int32)
    distance, counters = np.full(size, _FAR, np.int32), np.array([NONE, 0, 0])
    return Ways(inward.first, inward.neighbours, barred, distance, queue, counters)


def measure(ways: Ways, origin: int, goal: int, least: int, most: int, budget: int) -> int:
    """Up to `most` moves from the goal, or until `least` or more lead there from the origin.

    The origin may be NONE. A search for the goal of the last one goes on with that.
    """
    first, sources, barred, distance, queue, counters = ways
    if counters[_GOAL] != goal:
        for at in range(counters[_QUEUED]):
            distance[queue[at]] = _FAR
        queue[0], distance[goal] = goal, 0
        counters[_GOAL], counters[_SPREAD], counters[_QUEUED] = goal, 0, 1
    for _ in range(budget):
        if counters[_SPREAD] == counters[_QUEUED] or (origin != NONE and distance[origin] != _FAR):
            return DONE
        node = queue[counters[_SPREAD]]
        moves = distance[node] + 1
        if moves > most:
            return DONE
        counters[_SPREAD] += 1
        for move in range(first[node], first[node + 1]):
            source = sources[move]
            is_open = moves >= least if source == origin else not barred[source]
            if is_open and distance[source] == _FAR:
                distance[source], queue[counters[_QUEUED]] = moves, source
                counters[_QUEUED] += 1
    return PAUSED


def shortest_way(
    network: Network, ways: Ways, node: int, goal: int, least: int, most: int, rng: Random, run: Run
) -> list[int]:
    """The nodes after this one, or none. A `least` of two moves rules out the direct one."""
    way, ways.counters[_GOAL] = [], NONE  # begin afresh: other nodes may be barred by now
    drive(measure, ways, node, goal, least, most, run=run)
    while 0 < ways.distance[node] < _FAR:
        onward = network.moves_of(node)
        node = rng.choice(onward[ways.distance[onward] == ways.distance[node] - 1].tolist())
        way.append(node)
    return way
