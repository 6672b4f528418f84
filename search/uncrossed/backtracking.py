"""Backtracking over uncrossed walks.

A long walk blocks few moves by crossing them. So each round follows only the walks that block
nearly as few as any of their length, with more slack each time. That finds long walks early. A
round with endless slack follows every walk, and is a proof.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...model.board import strides
from ...model.network.arrays import NONE, Ints, Network, firsts
from ...model.network.lines import MoveMap
from ...model.network.symmetries import lowest_alike
from ...model.runtime import DONE, PAUSED, Run, drive
from ...model.values import plural
from ..optimising import Incumbent

_DEPTH, _PLACED, _NEXT_START, _BEST, _BLOCKED = range(5)
_ENDLESS = 2**60
_WINDOW = 3  # leaps, to each side of the start of a glance
_GLANCE = 1000  # placements


class _Arcs(NamedTuple):
    """A network's moves, with their numbers on a `MoveMap`."""

    first: Ints
    neighbours: Ints
    edge_of: Ints  # for each entry of `neighbours`, the number of the move in either direction
    leap_of: Ints  # and that of its leap
    first_shift: Ints  # for each leap
    shifts: Ints
    missing: Ints  # for each number, 1 if there is no such move
    starts: Ints
    alike: Ints  # for each node, the start that stands for it by the board's symmetry
    closed: bool


class Stack(NamedTuple):
    path: Ints
    cursor: Ints  # for each depth, the next of that node's moves to try
    taken: NDArray[np.bool_]
    crossed: Ints  # for each move, how many moves of the path cross it; 1 more if it is missing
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
            code = DONE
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
    number, leap, blocked = arcs.edge_of[move], arcs.leap_of[move], 0
    for k in range(arcs.first_shift[leap], arcs.first_shift[leap + 1]):
        before = stack.crossed[number + arcs.shifts[k]]
        stack.crossed[number + arcs.shifts[k]] = before + change
        blocked += (before == 0) - (before + change == 0)
    return blocked


def _closes(arcs: _Arcs, stack: Stack, depth: int) -> bool:
    for move in range(arcs.first[stack.path[0]], arcs.first[stack.path[0] + 1]):
        if arcs.neighbours[move] == stack.path[depth]:
            return bool(depth > 1 and stack.crossed[arcs.edge_of[move]] == 0)
    return False


class Backtracking:
    """After each round, and if a limit cuts it short, it offers `best` the longest walk."""

    def __init__(self, network: Network, best: Incumbent, run: Run) -> None:
        self.network, self.best, self.run = network, best, run
        with run.phase("building"):
            self._arcs = _arcs(network, run)
        path, cursor, longest = np.zeros((3, network.size), np.int32)
        taken, crossed = np.zeros(network.size, np.bool_), self._arcs.missing.copy()
        fewest_blocked = np.full(network.size, len(network.neighbours), np.int32)
        counters = np.zeros(5, np.int64)
        self._stack = Stack(path, cursor, taken, crossed, fewest_blocked, longest, counters)

    @property
    def moves(self) -> int:
        return max(0, int(self._stack.counters[_BEST]) - (not self.network.closed))

    @property
    def placements(self) -> int:
        return int(self._stack.counters[_PLACED])

    def glance(self) -> None:
        """Keep for good to a window round one start: on a large board a walk strays far."""
        network, squares = self.network, self.network.squares
        start = int(network.degrees.argmax()) if network.start == NONE else network.start
        reach = _WINDOW * np.abs(squares[network.moves_of(start)] - squares[start]).max(initial=0)
        is_outside = np.abs(squares - squares[start]).max(axis=1) > reach
        self._arcs.missing[self._arcs.edge_of[is_outside[network.neighbours]]] = 1
        self._arcs = self._arcs._replace(starts=np.array([start], np.int32))
        self.look(_GLANCE)

    def look(self, most_placements: int) -> None:
        """Rounds with more and more slack."""
        for slack in range(len(self.network.neighbours) + 1):
            if self.placements < most_placements:
                self._round(slack, most_placements)

    def exhaust(self) -> None:
        self._round(_ENDLESS, _ENDLESS)
        self.best.tighten(self.moves)

    def _round(self, slack: int, most_placements: int) -> None:
        network, stack, before = self.network, self._stack, self.placements
        stack.taken[:], stack.crossed[:] = False, self._arcs.missing
        stack.counters[[_DEPTH, _NEXT_START, _BLOCKED]] = -1, 0, 0
        arguments = self._arcs, stack, slack, most_placements
        try:
            drive(_extend, *arguments, run=self.run, describe=self._describe)
        finally:
            self.best.nodes += self.placements - before
            if len(path := stack.best[: stack.counters[_BEST]].copy()):
                tour = network.orient(path) if network.closed else path
                self.best.offer(tour, self.moves, "uncrossed")

    def _describe(self) -> str:
        return f"best {self.moves}, after {plural(self.placements, 'placement')}"


def _arcs(network: Network, run: Run) -> _Arcs:
    board = network.problem.board
    assert board
    on_map, cells = MoveMap(board, run), network.squares @ strides(board)
    edge_of = on_map.numbers(cells.repeat(network.degrees), cells[network.neighbours])
    missing, alike = np.ones(on_map.size, np.int32), lowest_alike(network)
    missing[edge_of] = 0
    return _Arcs(
        network.first,
        network.neighbours,
        edge_of.astype(np.int32),
        (edge_of // on_map.area).astype(np.int32),
        firsts(np.array([len(own) for own in on_map.crossings], np.int32)),
        np.array([shift for own in on_map.crossings for shift in own], np.int32),
        missing,
        np.unique(alike) if network.start == NONE else np.array([network.start], np.int32),
        alike,
        network.closed,
    )
