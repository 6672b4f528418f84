"""A board as the engines see it: its squares by number, their moves, and their colours.

Theorems, `construct` and every shortcut by coordinates ask `flat_board` first.
"""

import numpy as np
from numpy.typing import NDArray

from ..board import Board, is_plane, leaps, leg_pairs, square_mask, strides, wrapped
from ..pieces import KNIGHT
from ..problem import Problem
from ..runtime.run import Run
from ..tour import Squares
from . import NONE, Ints, Longs

_BAND = 1 << 14  # squares at a time: their scratch arrays stay in the cache


def flat_board(problem: Problem) -> Board | None:
    """The problem's board, if it is flat and its piece has one leap."""
    board = problem.board
    return board if board and is_plane(board) and len(leg_pairs(board)) == 1 else None


def knights_rectangle(problem: Problem) -> Board | None:
    """The board, if it is the one of the classical theorems: flat, full, and for the knight."""
    board = flat_board(problem)
    return board if board and board.leaper == KNIGHT and not board.holes else None


def chequered_board(problem: Problem) -> Board | None:
    """The board, if every move leads from a light square to a dark one, or back."""
    board = flat_board(problem)
    return board if board and sum(board.leaper) % 2 else None


def numbered_squares(board: Board, numbers: NDArray[np.integer]) -> Squares:
    squares = np.empty((len(numbers), len(board.sides)), np.int32)
    cell_of = _cells_of(square_mask(board)) if board.holes else None
    outer_strides = strides(board)[:-1].tolist()
    for at in range(0, len(numbers), _BAND):
        cells, band = numbers[at : at + _BAND], squares[at : at + _BAND]
        cells = cells if cell_of is None else cell_of.take(cells)
        for axis, stride in enumerate(outer_strides):
            band[:, axis] = whole = cells // stride
            cells = cells - whole * stride
        band[:, -1] = cells
    return squares


def _cells_of(mask: NDArray[np.bool_]) -> Ints:
    """As `np.flatnonzero`, in less memory."""
    cells: Ints = np.arange(mask.size, dtype=np.int32 if mask.size < 2**31 else np.int64)
    return cells[mask.ravel()]


def board_moves(board: Board, run: Run) -> tuple[Ints, Ints]:
    """A network's `first` and `neighbours`, straight from the coordinates."""
    offsets = np.array(leaps(board), np.int64).reshape(-1, len(board.sides))
    count = len(offsets)
    if board.size * count >= 2**31:
        raise ValueError(f"a board takes up to {2**31:,} moves, not {board.size * count:,}")
    may_coincide = board.wrap and min(board.sides) <= 2 * np.abs(offsets).max(initial=0)
    numbers, cells, jumps = _with_margins(board, offsets)
    degrees = np.zeros(board.size, np.int16)
    neighbours, filled = np.empty(board.size * count, np.int32), 0
    for at in range(0, board.size, _BAND):
        run.check()
        origins = cells[at : at + _BAND].astype(np.intp)
        reached = np.empty((len(origins), count), np.int32)
        earlier = [np.arange(at, at + len(origins), dtype=np.int32)]
        for k, jump in enumerate(jumps):
            nodes = numbers.take(origins + jump)
            if may_coincide:
                nodes[(nodes == earlier).any(axis=0)] = NONE
                earlier.append(nodes)
            reached[:, k] = nodes
            degrees[at : at + _BAND] += nodes != NONE
        moves = reached[reached != NONE]
        neighbours[filled : filled + len(moves)] = moves
        filled += len(moves)
    return firsts(degrees), neighbours[:filled]


def _with_margins(board: Board, offsets: Longs) -> tuple[Ints, Ints, Longs]:
    """The node or NONE in each cell of a larger grid, each node's cell, and each leap as a jump.

    A margin beyond a seam repeats the board. Any other is empty, so it serves both its sides.
    """
    if board.wrap:  # two laps lead back to the same square, even with a twist
        offsets = (offsets + board.sides) % (2 * np.array(board.sides)) - board.sides
    after = np.abs(offsets).max(axis=0, initial=0)
    before = after if board.wrap else np.zeros_like(after)
    mask = np.pad(square_mask(board), np.stack([before, after], axis=1))
    numbers = np.full(mask.shape, NONE, np.int32)
    numbers[mask] = np.arange(board.size, dtype=np.int32)
    if board.wrap:
        top, left = before.tolist()
        rows, cols = wrapped(board, *np.ogrid[-top : board.rows + top, -left : board.cols + left])
        numbers = numbers[rows + top, cols + left]
    return numbers.ravel(), _cells_of(mask), offsets @ mask.strides


def firsts(degrees: NDArray[np.integer]) -> Ints:
    """Where each node's moves begin, in a list of all nodes' moves."""
    first = np.zeros(len(degrees) + 1, np.int32)
    np.cumsum(degrees, out=first[1:])
    return first
