"""Boxes and wrapped boards on a flat page.

A box's layers lie side by side. A wrapped board gets a rim of *ghosts*, pale copies of the squares
beyond each seam, so that a move across a seam keeps its true shape.
"""

import math
from collections.abc import Sequence
from itertools import pairwise, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..board import WRAPS, Board, leaps, leg_pairs, strides, wrapped
from ..squares import Square

_WIDEST_RIM = 8


def _layers_across(board: Board) -> int:
    layers = board.sides[:-2]
    if len(layers) != 1:
        return layers[-1] if layers else 1
    return min(layers[0], math.ceil(math.sqrt(layers[0] * board.rows / board.cols)))


def sheet_sides(board: Board) -> tuple[int, int]:
    """The rows and columns that the board takes up, with a gap of one between layers."""
    across = _layers_across(board)
    down = math.ceil(math.prod(board.sides[:-2]) / across)
    return down * (board.rows + 1) - 1, across * (board.cols + 1) - 1


def on_sheet(board: Board, squares: Any) -> NDArray[np.int64]:
    """`(n, 2)`: the row and the column at which each square is drawn."""
    coordinates = np.array(squares, np.int64).reshape(-1, len(board.sides))
    layer = coordinates[:, :-2] @ (strides(board)[:-2] // (board.rows * board.cols))
    corners = np.stack(np.divmod(layer, _layers_across(board)), axis=1)
    return np.asarray(coordinates[:, -2:] + corners * (board.rows + 1, board.cols + 1))


def rim_of(board: Board) -> tuple[int, int]:
    """The rows and the columns of ghosts on each side."""
    if board.wrap is None:
        return 0, 0
    reach = min(max(long for _, long in leg_pairs(board)), _WIDEST_RIM)
    return reach * WRAPS[board.wrap].rows_wrap, reach


def ghost_squares(board: Board, rim: Square) -> list[Square]:
    if not any(rim):
        return []
    around = product(
        *(range(-more, side + more) for side, more in zip(board.sides, rim, strict=True))
    )
    return [
        ghost for ghost in around if ghost != (real := wrapped(board, *ghost)) and real in board
    ]


def seam_moves(board: Board, squares: Sequence[Square]) -> dict[int, tuple[Square, Square]]:
    """For each step that comes across a seam: its own ghost, and that of the step before."""

    def ghost(here: Square, there: Square) -> Square | None:
        reached = [(here[0] + down, here[1] + right) for down, right in leaps(board)]
        copies = [copy for copy in reached if wrapped(board, *copy) == there]
        return copies[0] if copies and there not in copies else None

    return {
        at: (ahead, behind)
        for at, (here, there) in enumerate(pairwise(squares), 1)
        if (ahead := ghost(here, there)) and (behind := ghost(there, here))
    }
