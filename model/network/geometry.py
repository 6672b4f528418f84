"""A board as the engines see it: its squares by number, their moves, and their colours.

Theorems, `construct` and every shortcut by coordinates ask `flat_board` first.
"""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ..board import Board, hole_cells, is_plane, leaps, leg_pairs, square_mask, strides, wrapped
from ..pieces import KNIGHT
from ..problem import Problem
from ..runtime.run import Run
from ..squares import Square
from ..tour import Squares
from . import NONE, Ints, Longs

Landings = Callable[[slice], Iterator[Ints]]  # for each leap, where some nodes land, or NONE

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


def square_number(board: Board, square: Square) -> int:
    """Squares are numbered row by row, without the holes."""
    cell = int(square @ strides(board))
    return cell - int(hole_cells(board).searchsorted(cell))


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
    return np.arange(mask.size, dtype=np.int32)[mask.ravel()]


def board_moves(board: Board, run: Run) -> tuple[Ints, Ints]:
    """A network's `first` and `neighbours`, straight from the coordinates."""
    count = len(leaps(board))
    if board.size * count >= 2**31:
        raise ValueError(f"a board takes up to {2**31:,} moves, not {board.size * count:,}")
    landings = _in_a_plane(board) if is_plane(board) else _anywhere(board)
    degrees = np.zeros(board.size, np.int16)
    neighbours, filled = np.empty(board.size * count, np.int32), 0
    for at in range(0, board.size, _BAND):
        run.check()
        band = slice(at, min(at + _BAND, board.size))
        reached = np.empty((band.stop - at, count), np.int32)
        for k, nodes in enumerate(landings(band)):
            reached[:, k] = nodes
            degrees[band] += nodes != NONE
        moves = reached[reached != NONE]
        neighbours[filled : filled + len(moves)] = moves
        filled += len(moves)
    return firsts(degrees), neighbours[:filled]


def _in_a_plane(board: Board) -> Landings:
    """With a margin round the board, a leap is one addition."""
    offsets = np.array(leaps(board), np.int64).reshape(-1, 2)
    top, left = np.abs(offsets).max(axis=0, initial=0).tolist()
    mask = np.pad(square_mask(board), ((top, top), (left, left)))
    jumps, cells = offsets @ (mask.shape[1], 1), _cells_of(mask)
    numbers = np.full(mask.size, NONE, np.int32)
    numbers[mask.ravel()] = np.arange(board.size, dtype=np.int32)

    def landings(band: slice) -> Iterator[Ints]:
        origins = cells[band].astype(np.intp)
        return (numbers.take(origins + jump) for jump in jumps)

    return landings


def _anywhere(board: Board) -> Landings:
    cells = np.flatnonzero(square_mask(board))
    numbers = np.full(math.prod(board.sides) + 1, NONE, np.int32)  # the last is off the board
    numbers[cells] = np.arange(board.size, dtype=np.int32)
    reach = max(long for _, long in leg_pairs(board))
    may_coincide = board.wrap and min(board.sides) <= 2 * reach

    def landings(band: slice) -> Iterator[Ints]:
        origins = np.unravel_index(cells[band], board.sides)
        earlier = [numbers[cells[band]]]
        for leap in leaps(board):
            square = [at + leg if leg else at for at, leg in zip(origins, leap, strict=True)]
            nodes = numbers.take(_cells(board, wrapped(board, *square) if board.wrap else square))
            if may_coincide:
                nodes[(nodes == earlier).any(axis=0)] = NONE
                earlier.append(nodes)
            yield nodes

    return landings


def firsts(degrees: NDArray[np.integer]) -> Ints:
    """Where each node's moves begin, in a list of all nodes' moves."""
    first = np.zeros(len(degrees) + 1, np.int32)
    np.cumsum(degrees, out=first[1:])
    return first


def _cells(board: Board, coordinates: Sequence[Longs]) -> Longs:
    """Each square's cell, or -1 where it is off the board."""
    cells, is_on = np.zeros_like(coordinates[0]), np.ones(len(coordinates[0]), np.bool_)
    for along, side in zip(coordinates, board.sides, strict=True):
        cells = cells * side + along
        is_on &= along.view(np.uint64) < side  # a negative one reads as huge
    return np.where(is_on, cells, -1)
