"""Long walks as short descriptions: runs of knight's moves, each repeated some number of times."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ...model.board import Board, leaps
from ...model.squares import Square

Moves = NDArray[np.uint8]  # indices into LEAPS
Route = list[tuple[Moves, int]]
Turn = tuple[Square, Square]  # a symmetry of the board: where one step down and one right go

LEAPS = leaps(Board(3, 3))

RIGHT: Turn = ((1, 0), (0, 1))
DOWN: Turn = ((0, -1), (1, 0))
LEFT: Turn = ((-1, 0), (0, -1))
UP: Turn = ((0, 1), (-1, 0))


def turn_offset(offset: Square, turn: Turn) -> Square:
    (down, right), (rows, cols) = turn, offset
    return rows * down[0] + cols * right[0], rows * down[1] + cols * right[1]


def mirrored(turn: Turn) -> Turn:
    """The same heading, with top and bottom exchanged."""
    (row, col), heading = turn
    return (-row, -col), heading


def along(squares: list[Square]) -> Route:
    moves = [LEAPS.index((b[0] - a[0], b[1] - a[1])) for a, b in pairwise(squares)]
    return [(np.array(moves, np.uint8), 1)]


def turned(route: Route, turn: Turn) -> Route:
    table = np.array([LEAPS.index(turn_offset(leap, turn)) for leap in LEAPS], np.uint8)
    return [(table[moves], times) for moves, times in route]


def backwards(route: Route) -> Route:
    return turned([(moves[::-1], times) for moves, times in reversed(route)], LEFT)


def repeated(route: Route, times: int) -> Route:
    return route * times if times < 2 else [(written_out(route), times)]


def written_out(route: Route) -> Moves:
    written, at = np.empty(sum(len(moves) * times for moves, times in route), np.uint8), 0
    for moves, times in route:
        written[at : at + len(moves) * times].reshape(times, len(moves))[:] = moves
        at += len(moves) * times
    return written
