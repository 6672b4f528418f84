"""The `construct` back end: a few tiles are toured, and repeats of small ones fill the board.

Those few are the *stations*: one round the start, one round a far end, and one at the bend between.

    ^ ^ ^ ^ ^ ^ ^     S, B and E are the stations. A trunk, which the tour passes through once,
    < S > > > > >     runs down from S to B and then right to E. Arms, which it goes out along and
    < | > > > > >     back, fill the rest.
    < B - - E > >
    v v v v v v v

In an arm, each tile is toured as a detour from a corner move of the tile before it. A corner has
two moves, so a tour that does not end there makes both. One of them, the hook, gives way to a path
through the whole next tile. Arms and trunks are built heading right, and turned into place:

    . . a | . . .      the hook a-b becomes a, in, (the rest of the next tile), out, b
    . . . | out in
    . b . | . . .
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from ...model.board import Board, far_corner, leaps
from ...model.network.arrays import numbered_tour
from ...model.places import Move
from ...model.problem import Problem, lowered
from ...model.proofs.ladder import Ladder, Rung
from ...model.result import Outcome, Status
from ...model.runtime import Run
from ...model.squares import Square
from ...model.symmetries import flip
from ...model.tour import Route, Trail, written_out
from ..join.engine import join, join_cycles
from ..warnsdorff import FewestOnwardFirst

Turn = tuple[Square, Square]  # a symmetry of the board: where one step down and one right go

LEAPS = leaps(Board(3, 3))

RIGHT: Turn = ((1, 0), (0, 1))
DOWN: Turn = ((0, -1), (1, 0))
LEFT: Turn = ((-1, 0), (0, -1))
UP: Turn = ((0, 1), (-1, 0))

Detours = dict[Move, Route]  # for each hook, the route from its first square to its second
Lane = tuple[int, int]  # the rows by which a trunk leaves one tile and enters the next

LANES = ((2, 3), (3, 2))  # one for each colour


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
            route = turned(route, ((down, 0), (0, right)))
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


def arm(breadth: int, length: int, left: int = 0, right: int = 0) -> Route:
    """The detour through a strip, and through `left` and `right` more squares on either hand."""
    step = tile_length(breadth)
    start, end = {3: ((2, 0), (1, 0)), 4: ((1, 1), (3, 0))}.get(breadth, ((1, 1), (1, 0)))
    walk = [(0, -1), *_tile_path(breadth, start, end), (2, -2)]
    sides = _side_arms(breadth, left, right)

    def around(rest: Route) -> Route:
        return spliced(walk, {**sides, hook(breadth, step, RIGHT): rest})

    return _nested(around, spliced(walk, sides), length // step - 1)


def trunk(breadth: int, length: int, lane: Lane, left: int = 0, right: int = 0) -> Route:
    """The way through a strip and its sides, from the tile before it into the tile after it."""
    step, (leaving, entering) = tile_length(breadth), lane
    walk = [*_tile_path(breadth, (entering, 1), (leaving, step - 1)), (entering, step + 1)]
    tile = spliced(walk, _side_arms(breadth, left, right))
    return _along([(leaving, -1), (entering, 1)]) + _repeated(tile, length // step)


def tile_length(breadth: int) -> int:
    """Even, so that every tile has as many light squares as dark ones."""
    return 4 if breadth == 3 else 6


def placed(rows: int, cols: int, turn: Turn, row: int, col: int) -> Square:
    """Where a square of a tile that heads right lies once it is turned. Column -1 is its last."""
    breadth, length = map(abs, _turn_offset((rows, cols), turn))
    down, right = _turn_offset((2 * row - breadth + 1, 2 * (col % length) - length + 1), turn)
    return (down + rows - 1) // 2, (right + cols - 1) // 2


def hook(rows: int, cols: int, turn: Turn) -> Move:
    """The corner move of a tile from which an arm leaves in the given direction."""
    return placed(rows, cols, turn, 0, -1), placed(rows, cols, turn, 2, -2)


def turns_for(breadth: int, turn: Turn) -> list[Turn]:
    """Four rows fall into two halves that a detour cannot pass between: each gets an arm."""
    (row, col), heading = turn  # the second arm has top and bottom exchanged
    return [turn, ((-row, -col), heading)] if breadth == 4 else [turn]


def _side_arms(breadth: int, left: int, right: int) -> Detours:
    step = tile_length(breadth)
    return {
        hook(breadth, step, turn): turned(arm(step, reach), turn)
        for turn, reach in ((UP, left), (DOWN, right))
        if reach
    }


def spliced(walk: list[Square], detours: Detours) -> Route:
    """The walk, with each hook replaced by its detour."""
    route, done = [], 0
    for at in range(len(walk) - 1):
        here, there = walk[at : at + 2]
        if (here, there) in detours or (there, here) in detours:
            detour = detours.get((here, there)) or _backwards(detours[there, here])
            route += _along(walk[done : at + 1]) + detour
            done = at + 1
    return route + _along(walk[done:])


def _nested(around: Callable[[Route], Route], innermost: Route, times: int) -> Route:
    """`around` applied so many times, without doing so.

    It may turn its argument backwards, but twice over it only adds a fixed head and a fixed tail.
    """
    if times % 2:
        innermost = around(innermost)
    if times < 2:
        return innermost
    twice = around(around([(innermost[0][0], 0)]))  # a run of no moves marks the place
    mark = [count for _, count in twice].index(0)
    head, tail = (_repeated(part, times // 2) for part in (twice[:mark], twice[mark + 1 :]))
    return head + innermost + tail


@cache
def _tile_path(breadth: int, start: Square, end: Square) -> list[Square]:
    """A path through a tile, or through one half of a tile with four rows."""
    board = Board(breadth, tile_length(breadth))
    if breadth == 4:
        other_half = [(row, col) for row, col in board if (row + col + (row in (1, 2))) % 2 == 0]
        board = Board(board.rows, board.cols, holes=other_half)
    problem = Problem(board, start=start, end=end)
    path = tour_tile(problem, Run(compiled=False)).path
    if not isinstance(path, np.ndarray):
        raise RuntimeError(f"no path was found through the tile of breadth {breadth}")
    return list(numbered_tour(problem, path))


def tour_tile(problem: Problem, run: Run) -> Outcome:
    """Tiles are small enough to tour when needed, so none is stored."""
    ladder = Ladder(problem, run)
    outcome = join_cycles(ladder)
    if outcome.status is not Status.UNKNOWN:
        return outcome
    return ladder.climb() or FewestOnwardFirst(ladder.network, run).first_outcome()


def _turn_offset(offset: Square, turn: Turn) -> Square:
    (down, right), (rows, cols) = turn, offset
    return rows * down[0] + cols * right[0], rows * down[1] + cols * right[1]


def _along(squares: list[Square]) -> Route:
    moves = [LEAPS.index((b[0] - a[0], b[1] - a[1])) for a, b in pairwise(squares)]
    return [(np.array(moves, np.uint8), 1)]


def turned(route: Route, turn: Turn) -> Route:
    table = np.array([LEAPS.index(_turn_offset(leap, turn)) for leap in LEAPS], np.uint8)
    return [(table[moves], times) for moves, times in route]


def _backwards(route: Route) -> Route:
    return turned([(moves[::-1], times) for moves, times in reversed(route)], LEFT)


def _repeated(route: Route, times: int) -> Route:
    return route * times if times < 2 else [(written_out(route), times)]
