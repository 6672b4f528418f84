"""Boards and tours as numbered grids of text."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .board import Board, square_mask
from .tour import PIECE, Tour, pieces

HOLE, BLANK = -1, 0
LARGEST_PRINTED = 10_000  # `str` of anything larger is a one-line summary


def step_grid(board: Board, tour: Tour | None = None) -> NDArray[np.int32]:
    """Each cell's step from 1, or HOLE, or BLANK. Steps off the board are left out."""
    grid = np.zeros(board.sides, np.int32)
    if board.holes:
        grid[~square_mask(board)] = HOLE
    step = 1
    for piece in pieces(tour) if tour else ():
        on = np.ones(len(piece), np.bool_)
        for along, side in zip(piece.T, board.sides, strict=True):
            on &= (along >= 0) & (along < side)
        grid[tuple(along[on] for along in piece.T)] = np.flatnonzero(on) + step
        step += len(piece)
    return grid


def digits(numbers: NDArray[np.integer], width: int, pad: int = ord(" ")) -> NDArray[np.uint8]:
    """Non-negative numbers as right-aligned ASCII, one to a row of `width` bytes."""
    text = np.empty((width, len(numbers)), np.uint8)
    rest: NDArray[Any] = numbers.astype(np.uint32 if width < 10 else np.uint64)
    for place in reversed(range(width)):
        higher = rest // 10
        text[place] = rest - 10 * higher + ord("0")
        if place < width - 1:
            text[place, rest == 0] = pad
        rest = higher
    return text.T


def grid_text(grid: NDArray[np.int32], separator: str = " ") -> Iterator[str]:
    """A step grid as aligned lines, in pieces: `#` is a hole and `.` a square with no step.

    A blank line parts the layers of a box.
    """
    width = len(str(max(int(grid.max()), 1)))
    for number, layer in enumerate(grid.reshape(-1, *grid.shape[-2:])):
        if number:
            yield "\n"
        yield from _layer_text(layer, width, separator)


def _layer_text(layer: NDArray[np.int32], width: int, separator: str) -> Iterator[str]:
    cells, cols = layer.ravel(), layer.shape[1]
    for at in range(0, len(cells), PIECE):
        steps = cells[at : at + PIECE]
        text = np.full((len(steps), width + 1), ord(separator), np.uint8)
        text[:, :width] = digits(np.maximum(steps, 0), width)
        text[steps == BLANK, width - 1] = ord(".")
        text[steps == HOLE, width - 1] = ord("#")
        text[(cols - 1 - at) % cols :: cols, width] = ord("\n")
        yield text.tobytes().decode("ascii")


def printed(thing: Board | Tour) -> str:
    """What `str` gives."""
    board, tour = (thing, None) if isinstance(thing, Board) else (thing.board, thing)
    if (board.size + len(board.holes) if board else len(tour or ())) > LARGEST_PRINTED:
        return repr(thing)
    if board is None:
        return " -> ".join(map(str, thing))
    return "".join(grid_text(step_grid(board, tour))).rstrip("\n")
