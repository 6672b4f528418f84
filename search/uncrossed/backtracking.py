"""Backtracking over uncrossed walks.

A long walk blocks few moves by crossing them. So each round follows only the walks that block
nearly as few as any of their length, with more slack each time. That finds long walks early. A
round with endless slack follows every walk, and is a proof.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...model.network import NONE, Ints
from ...model.network.arrays import Network, edge
from ...model.network.symmetries import lowest_alike
from ...model.runtime.kernels import PAUSED, drive
from ...model.runtime.run import Run, watched
from ...model.values import plural
from .layout import Crossings

_DONE = 1
_DEPTH, _PLACED, _NEXT_START, _BEST, _BLOCKED = range(5)
_ENDLESS = 2**60


class _Arcs(NamedTuple):
    first: Ints
    neighbours: Ints
    edge_of: Ints  # for each entry of `neighbours`, the number of the move in either direction
    first_crossing: Ints
    crossing: Ints  # for each move, those that cross it
    starts: Ints
    alike: Ints  # for each node, the start that stands for it by the board's symmetry
    closed: bool


class Stack(NamedTuple):
    path: Ints
    cursor: Ints  # for each depth, the next of that node's moves to try
    taken: NDArray[np.bool_]
    crossed: Ints  # for each move, how many moves of the path cross it
    fewest_blocked: Ints  # for each depth, the fewest moves that a path has blocked
    best: Ints
    counters: NDArray[np.int64]


def _extend(arcs: _Arcs, stack: Stack, slack: int, most_placements: int, budget: int) -> int:
    """Extend and retract the uncrossed `path[:depth + 1]`; `best[:_BEST]` is the longest so far."""
    path, cursor, taken, crossed, fewest_blocked, _, counters = stack
    depth, placed, blocked = counters[_DEPTH], counters[_PLACED], counters[_BLOCKED]
    code = PAUSED
    for _step in range(budget):
        if placed >= most_placements or (depth < 0 and counters[_NEXT_START] == len(arcs.starts)):
            code = _DONE
            break
        if depth < 0:
            node = _next_start(arcs, stack)
        else:
            move, stop = cursor[depth], arcs.first[path[depth] + 1]
            while move < stop and taken[arcs.neighbours[move]] | (crossed[arcs.edge_of[move]] > 0):
                move += 1
            if move == stop:
                taken[path[depth]] = False
                depth -= 1
                if depth >= 0:
                    blocked += _cross(arcs, stack, cursor[depth] - 1, -1)
                continue
            cursor[depth], node = move + 1, arcs.neighbours[move]
            blocked += _cross(arcs, stack, move, 1)
        depth, placed = depth + 1, placed + 1
        path[depth], taken[node] = node, True
        fewest_blocked[depth] = min(fewest_blocked[depth], blocked)
        within_slack = blocked <= fewest_blocked[depth] + slack
        cursor[depth] = arcs.first[node if within_slack else node + 1]
        if depth >= counters[_BEST] and (not arcs.closed or _closes(arcs, stack, depth)):
            counters[_BEST] = depth + 1
            for k in range(depth + 1):
                stack.best[k] = path[k]
    counters[_DEPTH], counters[_PLACED], counters[_BLOCKED] = depth, placed, blocked
    return code


def _next_start(arcs: _Arcs, stack: Stack) -> int:
    """A cycle through an earlier start, or through a square like it, has been seen already."""
    start = arcs.starts[stack.counters[_NEXT_START]]
    if arcs.closed and stack.counters[_NEXT_START]:
        for node in range(len(stack.taken)):
            stack.taken[node] = arcs.alike[node] < start
    stack.counters[_NEXT_START] += 1
    return int(start)


def _cross(arcs: _Arcs, stack: Stack, move: int, change: int) -> int:
    """Make or unmake a move, and return the change in the number of blocked ones."""
    number, blocked = arcs.edge_of[move], 0
    for k in range(arcs.first_crossing[number], arcs.first_crossing[number + 1]):
        before = stack.crossed[arcs.crossing[k]]
        stack.crossed[arcs.crossing[k]] = before + change
        blocked += (before == 0) - (before + change == 0)
    return blocked


def _closes(arcs: _Arcs, stack: Stack, depth: int) -> bool:
    for move in range(arcs.first[stack.path[0]], arcs.first[stack.path[0] + 1]):
        if arcs.neighbours[move] == stack.path[depth]:
            return bool(depth > 1 and stack.crossed[arcs.edge_of[move]] == 0)
    return False


class Backtracking:
    def __init__(self, network: Network, crossings: Crossings, run: Run) -> None:
        self.network, self.run = network, run
        self._arcs = _arcs(network, crossings, run)
        self._best = np.zeros(network.size, np.int32)
        self._fewest_blocked = np.full(network.size, len(network.neighbours), np.int32)
        self._counters = np.zeros(5, np.int64)

    @property
    def tour(self) -> Ints:
        """The longest walk so far, which may be empty."""
        path = self._best[: self._counters[_BEST]].copy()
        return self.network.orient(path) if self.network.closed and len(path) else path

    @property
    def moves(self) -> int:
        return max(0, int(self._counters[_BEST]) - (not self.network.closed))

    @property
    def placements(self) -> int:
        return int(self._counters[_PLACED])

    def look(self, most_placements: int) -> None:
        """Rounds with more and more slack."""
        for slack in range(len(self.network.neighbours) + 1):
            if self.placements < most_placements:
                self._round(slack, most_placements)

    def exhaust(self) -> None:
        self._round(_ENDLESS, _ENDLESS)

    def _round(self, slack: int, most_placements: int) -> None:
        path, cursor = np.zeros((2, self.network.size), np.int32)
        taken = np.zeros(self.network.size, np.bool_)
        crossed = np.zeros(len(self._arcs.first_crossing), np.int32)
        self._counters[[_DEPTH, _NEXT_START, _BLOCKED]] = -1, 0, 0
        stack = Stack(
            path, cursor, taken, crossed, self._fewest_blocked, self._best, self._counters
        )
        arguments = self._arcs, stack, slack, most_placements
        drive(_extend, *arguments, run=self.run, describe=self._describe)

    def _describe(self) -> str:
        return f"best {self.moves}, after {plural(self.placements, 'placement')}"


def _arcs(network: Network, crossings: Crossings, run: Run) -> _Arcs:
    alike = lowest_alike(network)
    number = {move: k for k, move in enumerate(crossings)}
    pairs = zip(*(ends.tolist() for ends in network.arcs()), strict=True)
    crossing = (number[other] for others in watched(crossings.values(), run) for other in others)
    return _Arcs(
        network.first,
        network.neighbours,
        np.array([number[edge(*arc)] for arc in watched(pairs, run)], np.int32),
        np.cumsum([0, *map(len, crossings.values())], dtype=np.int32),
        np.fromiter(crossing, np.int32),
        np.unique(alike) if network.start == NONE else np.array([network.start], np.int32),
        alike,
        network.closed,
    )
