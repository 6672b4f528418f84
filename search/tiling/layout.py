"""Where the large tiles go: one round the start, one round a far end, and one at the bend between.

^ ^ ^ ^ ^ ^ ^     S, B and E are the stations. A trunk, which the tour passes through once,
< S > > > > >     runs down from S to B and then right to E. Arms, which it goes out along and
< | > > > > >     back, fill the rest.
< B - - E > >
v v v v v v v
"""

from dataclasses import dataclass
from typing import NamedTuple

from ...model.board import Board
from ...model.squares import Square
from . import routes
from .arms import Detours, arm, hook, tile_length, turns_for
from .routes import DOWN, LEFT, RIGHT, UP, Turn


class Band(NamedTuple):
    """Some rows, or some columns: how many lie before them, in them and after them."""

    before: int
    size: int
    after: int


@dataclass(frozen=True)
class Station:
    rows: Band
    cols: Band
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
            hook(rows, cols, turn): routes.turned(
                arm(self.breadth(heading), lengths[heading], *self.sides(heading)), turn
            )
            for heading in self.arms
            if lengths[heading]
            for turn in turns_for(self.breadth(heading), heading)
        }


def stations(board: Board, start: Square, end: Square, margin: int) -> list[Station]:
    """The stations in order, for an end that is neither above the start nor left of it."""
    top, bottom = _bands(board.rows, start[0], end[0], margin, tile_length(board.cols))
    left, right = _bands(board.cols, start[1], end[1], margin, tile_length(board.rows))
    chain: list[Station] = []
    upwards: tuple[Turn, ...] = (UP,)
    if bottom != top:
        chain.append(Station(top, left, (UP, LEFT, RIGHT), DOWN, _gap(top, bottom)))
        upwards = ()
    if right == left:
        return [*chain, Station(bottom, left, (*upwards, DOWN, LEFT, RIGHT))]
    bend = Station(bottom, left, (*upwards, DOWN, LEFT), RIGHT, _gap(left, right))
    return [*chain, bend, Station(bottom, right, (RIGHT,))]


def _bands(side: int, first: int, last: int, margin: int, step: int) -> tuple[Band, Band]:
    """The bands round two positions, or twice one round both. All else is whole tiles."""
    first, last = (max(min(at, side - 1 - margin), margin) for at in (first, last))
    before = (first - margin) // step * step
    beyond_first, after = (max(side - 1 - at - margin, 0) // step * step for at in (first, last))
    from_last = -((last - margin - side) // step) * step
    if from_last > beyond_first:
        return (Band(before, side - before - after, after),) * 2
    return (
        Band(before, side - before - beyond_first, beyond_first),
        Band(side - from_last, from_last - after, after),
    )


def _gap(near: Band, far: Band) -> int:
    return far.before - near.before - near.size
