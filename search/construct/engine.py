"""The `construct` back end: a few tiles are toured, and repeats of small ones fill the board.

Those few are the *stations*: one round the start, one round a far end, and one at the bend between.

    ^ ^ ^ ^ ^ ^ ^     S, B and E are the stations. A trunk, which the tour passes through once,
    < S > > > > >     runs down from S to B and then right to E. Arms, which it goes out along and
    < | > > > > >     back, fill the rest.
    < B - - E > >
    v v v v v v v
"""

from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from ...model.board import Board, far_corner
from ...model.network.arrays import numbered_tour
from ...model.problem import Problem, lowered
from ...model.proofs.ladder import Ladder, Rung
from ...model.result import Outcome, Status
from ...model.runtime.run import Run
from ...model.squares import Square
from ...model.symmetries import flip
from ...model.tour import Route, Trail
from ..join.engine import join
from .strips import (
    DOWN,
    LANES,
    LEAPS,
    LEFT,
    RIGHT,
    UP,
    Detours,
    Turn,
    arm,
    hook,
    in_long_runs,
    placed,
    spliced,
    tile_length,
    tour_tile,
    trunk,
    turned,
    turns_for,
)


class _Band(NamedTuple):
    """Some rows, or some columns: how many lie before them, in them and after them."""

    before: int
    size: int
    after: int


@dataclass(frozen=True)
class _Station:
    rows: _Band
    cols: _Band
    arms: tuple[Turn, ...]
    onward: Turn | None = None  # the heading of the trunk that leaves it
    gap: int = 0  # the length of that trunk

    def local(self, square: Square | None) -> Square | None:
        return square and (square[0] - self.rows.before, square[1] - self.cols.before)

    def sides(self, heading: Turn) -> tuple[int, ...]:
        """What heads up or down takes along the whole rows: so far to its left and its right."""
        left, _, right = self.cols
        return {DOWN: (right, left), UP: (left, right)}.get(heading, ())

    def breadth(self, heading: Turn) -> int:
        return self.cols.size if heading in (UP, DOWN) else self.rows.size

    def detours(self) -> Detours:
        (top, rows, bottom), (left, cols, right) = self.rows, self.cols
        lengths = {UP: top, DOWN: bottom, LEFT: left, RIGHT: right}
        return {
            hook(rows, cols, turn): turned(
                arm(self.breadth(heading), lengths[heading], *self.sides(heading)), turn
            )
            for heading in self.arms
            if lengths[heading]
            for turn in turns_for(self.breadth(heading), heading)
        }


def construct(problem: Problem, run: Run) -> Outcome:
    """Tour a full knight's board. With both ends given, it must be six squares wide or more."""
    board = problem.board
    assert board
    if proof := Ladder(problem, run).climb(Rung.MEASUREMENTS):
        return proof
    start, end = lowered(problem).start, lowered(problem).end
    if start is None and end is None:
        start = (0, 0)
    # The board is mirrored so that the end lies below the start and to its right.
    down, right = (-1 if start and end and start[k] > end[k] else 1 for k in (0, 1))

    def mirror(square: Square) -> Square:
        return flip(down < 0, right < 0).image(square, far_corner(board))

    start, end = start and mirror(start), end and mirror(end)
    ends = [square for square in (start, end) if square]
    for margin in count(3, 2):
        chain = _stations(board, ends[0], ends[-1], margin)
        if chain[0].rows.size * chain[0].cols.size == board.size:
            return tour_tile(problem, run)
        if found := _route(chain, start, end, problem.closed, run):
            origin, route = found
            route = in_long_runs(turned(route, ((down, 0), (0, right))))
            trail = Trail(mirror(origin), np.array(LEAPS, np.int32), route)
            return Outcome(Status.FOUND, trail)
    raise AssertionError("the first station grows until it is the whole board")


def _route(
    chain: list[_Station], start: Square | None, end: Square | None, closed: bool, run: Run
) -> tuple[Square, Route] | None:
    """The first square and the route through all stations, or None if one is too tight."""
    route, origin, entry = [], None, chain[0].local(start)
    for station, following in zip(chain, [*chain[1:], None], strict=True):
        rows, cols, heading = station.rows.size, station.cols.size, station.onward
        exit, passage, arrival = station.local(end), [], None
        if heading and following and entry:
            colour = (sum(entry) + rows * cols + 1) % 2
            exits = {lane: placed(rows, cols, heading, lane[0], -1) for lane in LANES}
            lane, exit = next(pair for pair in exits.items() if sum(pair[1]) % 2 == colour)
            passage = trunk(station.breadth(heading), station.gap, lane, *station.sides(heading))
            passage = turned(passage, heading)
            arrival = placed(following.rows.size, following.cols.size, heading, lane[1], 1)
        detours = station.detours()
        tile = Problem(Board(rows, cols), start=entry, end=exit, closed=closed, required=detours)
        path = join(tile, run).path
        if not isinstance(path, np.ndarray):
            return None
        walk = list(numbered_tour(tile, path))
        origin = origin or (walk[0][0] + station.rows.before, walk[0][1] + station.cols.before)
        route += spliced(walk, detours) + passage
        entry = arrival
    assert origin
    return origin, route


def _stations(board: Board, start: Square, end: Square, margin: int) -> list[_Station]:
    """The stations in order, for an end that is neither above the start nor left of it."""
    top, bottom = _bands(board.rows, start[0], end[0], margin, tile_length(board.cols))
    left, right = _bands(board.cols, start[1], end[1], margin, tile_length(board.rows))
    chain: list[_Station] = []
    upwards: tuple[Turn, ...] = (UP,)
    if bottom != top:
        chain.append(_Station(top, left, (UP, LEFT, RIGHT), DOWN, _gap(top, bottom)))
        upwards = ()
    if right == left:
        return [*chain, _Station(bottom, left, (*upwards, DOWN, LEFT, RIGHT))]
    bend = _Station(bottom, left, (*upwards, DOWN, LEFT), RIGHT, _gap(left, right))
    return [*chain, bend, _Station(bottom, right, (RIGHT,))]


def _bands(side: int, first: int, last: int, margin: int, step: int) -> tuple[_Band, _Band]:
    """The bands round two positions, or twice one round both. All else is whole tiles."""
    first, last = (max(min(at, side - 1 - margin), margin) for at in (first, last))
    before = (first - margin) // step * step
    beyond_first, after = (max(side - 1 - at - margin, 0) // step * step for at in (first, last))
    from_last = -((last - margin - side) // step) * step
    if from_last > beyond_first:
        return (_Band(before, side - before - after, after),) * 2
    return (
        _Band(before, side - before - beyond_first, beyond_first),
        _Band(side - from_last, from_last - after, after),
    )


def _gap(near: _Band, far: _Band) -> int:
    return far.before - near.before - near.size
