"""A tour of a full rectangle as a grid: the step, from 1, on each square."""

from collections.abc import Iterator

import numpy as np

from ...model.board import Board, far_corner
from ...model.network import Ints
from ...model.symmetries import outline_symmetries

_CORNERS = [(0, 0), (1, 0), (1, 1), (0, 1)]  # anticlockwise


def grid_of(path: Ints, rows: int, cols: int) -> Ints:
    grid = np.empty(len(path), np.int32)
    grid[path] = np.arange(1, len(path) + 1)
    return grid.reshape(rows, cols)


def path_of(grid: Ints) -> Ints:
    path = np.empty(grid.size, np.int32)
    path[grid.ravel() - 1] = np.arange(grid.size)
    return path


def is_magic(grid: Ints) -> bool:
    return not any(np.ptp(grid.sum(axis=axis, dtype=np.int64)) for axis in (0, 1))


def images(grid: Ints) -> Iterator[Ints]:
    """Under each turn, and then each mirror. The order decides which tour a seed gives."""
    board = Board(*grid.shape)
    for symmetry in sorted(
        outline_symmetries(board),
        key=lambda each: (each.is_reflection, _CORNERS.index(each.image((0, 0), (1, 1)))),
    ):
        image = np.empty_like(grid)
        image[symmetry.image(np.indices(grid.shape), far_corner(board))] = grid
        yield image
