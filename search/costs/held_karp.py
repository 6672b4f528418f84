"""Held and Karp's bound: a Hamiltonian path is a spanning tree, so no lighter than the lightest.

A *toll* on a node is added to each of its edges. That changes all paths alike, but not all trees,
so tolls that push the tree's degrees towards a path's raise the bound. All sums are whole numbers.
"""

from typing import NamedTuple

import numpy as np

from ...model.circuit import Mask
from ...model.network.arrays import Ints, Longs
from ...model.runtime import DONE, PAUSED, Run, drive

BONUS = 2**55  # taken off a fixed edge: more than all the costs of a path
_NEVER = 2**31 - 1
_MOMENTUM = 0.8
_FALL = 30  # from the first step of an ascent to its last


class Forest(NamedTuple):
    """Union-find without path compression, so that it remembers when two nodes were joined."""

    parent: Ints
    joined_at: Ints  # the turn in which each node got its parent, or _NEVER
    members: Ints
    rival: Ints  # by edge: the heaviest edge on the tree's way between its ends
    turn: Longs


def kruskal(ends: Ints, lightest_first: Longs, forest: Forest, budget: int) -> int:
    """The edges before `turn` have their rivals. Those that are their own make up the tree."""
    parent, joined_at, members, rival, turn = forest
    stop = min(turn[0] + budget, len(lightest_first))
    for now in range(turn[0], stop):
        edge = lightest_first[now]
        a, b, latest = ends[edge, 0], ends[edge, 1], now
        while a != b and min(joined_at[a], joined_at[b]) != _NEVER:
            if joined_at[a] > joined_at[b]:
                a, b = b, a
            a, latest = parent[a], joined_at[a]
        if a != b:
            if members[a] > members[b]:
                a, b = b, a
            parent[a], joined_at[a], latest = b, now, now
            members[b] += members[a]
        rival[edge] = lightest_first[latest]
    turn[0] = stop
    return DONE if stop == len(lightest_first) else PAUSED


class Relaxation(NamedTuple):
    ends: Ints
    costs: Longs
    forced: Mask  # every path takes as many of these edges as a tree can
    degrees: Longs  # of the nodes in a path

    def among(self, edges: Mask) -> "Relaxation":
        return Relaxation(self.ends[edges], self.costs[edges], self.forced[edges], self.degrees)

    def tolled(self, tolls: Longs) -> Longs:
        return np.asarray(self.costs + tolls.take(self.ends[:, 0]) + tolls.take(self.ends[:, 1]))

    def solve(self, tolls: Longs, run: Run) -> tuple[int, Longs, Longs]:
        """The bound; what each edge would add to it; and each node's edges in excess."""
        size, weights = len(tolls), self.tolled(tolls) - BONUS * self.forced
        parent, joined_at, members = (np.full(size, fill, np.int32) for fill in (0, _NEVER, 1))
        rival = np.empty(len(weights), np.int32)
        forest = Forest(parent, joined_at, members, rival, np.zeros(1, np.int64))
        drive(kruskal, self.ends, np.argsort(weights), forest, run=run, work=100 * len(weights))
        tree = np.flatnonzero(rival == np.arange(len(rival)))
        excess = np.bincount(self.ends.take(tree, axis=0).ravel(), minlength=size) - self.degrees
        return int(self.costs[tree].sum() + tolls @ excess), weights - weights.take(rival), excess

    def ascend(self, tolls: Longs, step: float, steps: int, run: Run) -> Longs:
        """The best tolls that subgradient steps of shrinking size pass, with some momentum."""
        best, highest, direction = tolls, -BONUS, np.zeros(len(tolls))
        for size in np.geomspace(step, step / _FALL, steps):
            bound, _, excess = self.solve(tolls, run)
            if bound > highest:
                best, highest = tolls, bound
            direction += (1 - _MOMENTUM) * (np.minimum(excess, 2) - direction)  # a hub has many
            tolls = tolls + (size * direction).astype(np.int64)
        return best
