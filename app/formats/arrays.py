"""Tours in numpy's `.npy` files, which may be far larger than any text that we read."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...model.board import MOST_SIDES, Board, is_plane, leaps
from ...model.checker import Terms
from ...model.checker.geometry import are_leaps
from ...model.squares import pair_name
from ...model.tour import PIECE, Tour, Trail
from ..files import FilePath
from .recognition.blocks import Block
from .recognition.layouts import readings
from .recognition.readings import Reading, Setting, best
from .recognition.scanning import Row

LARGEST_SMALL = 1_000_000  # entries; a longer list of squares is taken as we write it


def array_reading(path: FilePath, setting: Setting) -> Reading | None:
    """The reading of a row for each square, of a grid, which may have layers, or of a flat list."""
    try:
        array = np.load(path, mmap_mode="r", allow_pickle=False)
    except Exception:  # numpy passes on whatever parsing the header raises
        raise ValueError("this is no complete .npy file of numbers") from None
    is_numbers = isinstance(array, np.ndarray) and array.dtype.kind in "iuf"
    if not is_numbers or not 0 < array.ndim <= MOST_SIDES:
        raise ValueError("an .npy file must hold numbers: a grid, a list, or (n, 2) squares")
    if array.size > LARGEST_SMALL and _lists_squares(array, setting):
        return _long_reading(array, setting)
    if array.size > 4 * LARGEST_SMALL:
        raise ValueError("an array this large must hold (n, 2) whole rows and columns")
    table = array.reshape(-1, array.shape[-1]).tolist() if array.size else []
    rows = [Row(line, list(map(str, row))) for line, row in enumerate(table, 1)]
    layer = array.shape[-2] if table and array.ndim > 2 else len(rows) + 1
    cuts = dict.fromkeys(range(layer, len(rows), layer), "")
    return best(readings(Block(rows=rows, cuts=cuts), setting))


def _lists_squares(array: NDArray[Any], setting: Setting) -> bool:
    """A narrow grid has the same shape, but numbers that run past its length."""
    if array.ndim != 2 or array.dtype.kind == "f":
        return False
    length, axes = array.shape
    if axes == 2:
        return not setting.board or len(setting.board.sides) == 2
    fits = len(setting.board.sides) == axes if setting.board else 2 < axes <= MOST_SIDES
    return fits and bool(array.max() < length)


def _long_reading(squares: NDArray[np.integer], setting: Setting) -> Reading:
    problem = setting.problem_on(*(int(along.max()) + 1 for along in squares.T))
    board = problem.board
    if board is None:
        raise ValueError("the array holds squares, and the problem is a graph")
    trail = _trail(board, squares) if is_plane(board) else None
    layout = f"coordinates {'layer,' * (squares.shape[1] - 2)}row,col, counted from 0"
    return Reading(layout, problem, Tour(board, trail or squares), Terms(pair_name), exact=True)


def _trail(board: Board, squares: NDArray[np.integer]) -> Trail | None:
    """The walk at a byte a step, if all its moves are leaps that fit on the board."""
    offsets = np.array(sorted(leaps(board)), np.int32).reshape(-1, 2)
    keys = offsets.astype(np.int64) @ (2**32, 1)
    moves = np.empty(len(squares) - 1, np.uint8)
    for at in range(0, len(moves), PIECE):
        piece = np.array(squares[at : at + PIECE + 1], np.int64)
        steps = piece[1:] - piece[:-1]
        if not are_leaps(board, steps).all() or (abs(steps) >= (board.rows, board.cols)).any():
            return None
        moves[at : at + PIECE] = np.searchsorted(keys, (steps[:, 0] << 32) + steps[:, 1])
    origin = int(squares[0, 0]), int(squares[0, 1])
    return Trail(origin, offsets, moves) if origin in board else None
