"""Boards too large for lines: a map of colours, and a close-up of a few squares."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...model.board import Board, Box, leg_pairs
from ...model.squares import Square
from ...model.tour import Tour, pieces
from .backdrops import (
    DARK,
    HOLE,
    LABEL,
    LIGHT,
    Backdrop,
    flat_cells,
    flat_sides,
    placer,
    ramp,
)
from .scene import MARGIN, Boxes, Points, Raster, Shape, Texts

_LONGEST_MAP = 1000  # pixels
_CLOSE_UP = 20  # squares a side


def map_backdrop(board: Board, tour: Tour | None) -> Backdrop:
    if not isinstance(board, Box):
        return _map(board, tour, board.size)
    holes = np.array(list(board.holes), np.int64).reshape(-1, len(board.sides))
    flat = Board(*flat_sides(board), holes=flat_cells(board, holes).tolist())
    backdrop = _map(flat, Tour(flat, flat_cells(board, tour.squares)) if tour else None, board.size)
    return backdrop._replace(place=lambda squares: backdrop.place(flat_cells(board, squares)))


def _map(board: Board, tour: Tour | None, steps: int) -> Backdrop:
    """A large board with each square, or each patch of squares, in the colour of its step."""
    sides = np.array([board.rows, board.cols])
    height, width = np.maximum(sides * _LONGEST_MAP // sides.max(), 40).tolist()
    shape = np.minimum(sides, (height, width))
    shares, done = np.full(shape, -1, np.float32), 0

    def patches(squares: NDArray[np.integer]) -> tuple[NDArray[np.integer], ...]:
        return tuple(
            np.clip(
                squares[:, axis].astype(np.int64) * shape[axis] // sides[axis], 0, shape[axis] - 1
            )
            for axis in (0, 1)
        )

    stride = max(board.size // (20 * shares.size), 1) | 1  # twenty samples a patch are plenty
    for piece in pieces(tour) if tour else ():
        shares[patches(piece[::stride])] = np.arange(done, done + len(piece), stride) / steps
        done += len(piece)
    pixels = ramp(shares)
    pixels[shares < 0] = list(bytes.fromhex(DARK[1:]))
    if board.holes:
        pixels[patches(np.array(list(board.holes)))] = 255 if tour else 0
    raster = Raster((MARGIN, MARGIN), width, height, pixels)
    return Backdrop(
        width, height, 28, [raster], placer(board, width / board.cols, height / board.rows)
    )


def close_up(board: Board, tour: Tour, around: Square, left: float) -> tuple[Backdrop, Points]:
    """The squares around one of a large board, to stand beside its map, and the moves on them."""
    window = Board(min(board.rows, _CLOSE_UP), min(board.cols, _CLOSE_UP))
    sides = np.array([window.rows, window.cols])
    origin = np.clip(around - sides // 2, 0, (board.rows, board.cols) - sides).astype(np.int32)
    reach = max(long for _, long in leg_pairs(board))
    moves, last = [], np.empty((0, 2), np.int32)
    for piece in pieces(tour):
        run = np.vstack([last, piece])
        rows, cols = ((run[:, axis] - origin[axis]).view(np.uint32) for axis in (0, 1))
        within = (rows < window.rows) & (cols < window.cols)  # a negative one reads as huge
        direct = np.abs(np.diff(run, axis=0)).max(axis=1) <= reach if board.wrap else True
        at = np.flatnonzero(within[1:] & within[:-1] & direct)
        moves.append(np.stack([run[at], run[at + 1]], axis=1))
        last = piece[-1:]
    unit = 28
    width, height = window.cols * unit, window.rows * unit

    def place(squares: Any) -> Points:
        return np.add(placer(window, unit, unit)(np.reshape(squares, (-1, 2)) - origin), (left, 0))

    top, first = origin.tolist()
    holes = [hole for row, col in window if (hole := (top + row, first + col)) in board.holes]
    centre = np.array([[left + MARGIN + width / 2, MARGIN + height / 2]])
    caption = f"rows {top} to {top + window.rows - 1}, columns {first} to {first + window.cols - 1}"
    shapes: list[Shape] = [
        Boxes(centre, width, height, LIGHT),
        Boxes(place(holes), unit, unit, HOLE),
        Texts(np.add(centre, (0, height / 2 + 14)), [caption], 13, LABEL),
    ]
    lines = place(np.concatenate(moves)).reshape(-1, 2, 2)
    return Backdrop(width, height, unit, shapes, place), lines


def colour_key(width: float, top: float, size: int) -> list[Shape]:
    bar = min(width / 3, 300)
    ends = np.array([[width / 2 - bar / 2 - 28, top + 4], [width / 2 + bar / 2 + 48, top + 4]])
    colours = Raster(((width - bar) / 2, top - 2), bar, 12, ramp(np.linspace(0, 1, 100)[None]))
    return [colours, Texts(ends, ["step 1", f"{size:,}"], 13, LABEL)]
