"""Walks through strips of small tiles, of any length: arms go out and back, and trunks go through.

In an arm, each tile is toured as a detour from a corner move of the tile before it. A corner has
two moves, so a tour that does not end there makes both. One of them, the hook, gives way to a path
through the whole next tile. Everything here heads right, and is turned into place:

    . . a | . . .      the hook a-b becomes a, in, (the rest of the next tile), out, b
    . . . | out in
    . b . | . . .
"""

from collections.abc import Callable
from functools import cache
from itertools import groupby, pairwise

import numpy as np

from ...model.board import Board, leaps
from ...model.network.arrays import numbered_tour
from ...model.places import Move
from ...model.problem import Problem
from ...model.proofs.ladder import Ladder
from ...model.result import Outcome, Status
from ...model.runtime.run import Run
from ...model.squares import Square
from ...model.tour import PIECE, Route, written_out
from ..join.engine import join_cycles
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


def in_long_runs(route: Route) -> Route:
    """The same route with its short runs joined, as each run is read at a fixed cost."""
    joined: Route = []
    for is_short, group in groupby(route, lambda run: len(run[0]) * run[1] < PIECE):
        runs = list(group)
        joined += [(written_out(runs), 1)] if is_short else runs
    return joined
