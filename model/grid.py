"""Grids of steps as text. A grid is an array of a board's shape, of steps, `HOLE` and `BLANK`."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

HOLE, BLANK = -1, 0
LARGEST_PRINTED = 10_000  # `str` of anything larger is a one-line summary
_PIECE = 1 << 16  # cells at a time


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
    width, cols = len(str(max(int(grid.max()), 1))), grid.shape[-1]
    for number, cells in enumerate(grid.reshape(-1, grid.shape[-2] * cols)):
        if number:
            yield "\n"
        for at in range(0, len(cells), _PIECE):
            steps = cells[at : at + _PIECE]
            text = np.full((len(steps), width + 1), ord(separator), np.uint8)
            text[:, :width] = digits(np.maximum(steps, 0), width)
            text[steps == BLANK, width - 1] = ord(".")
            text[steps == HOLE, width - 1] = ord("#")
            text[(cols - 1 - at) % cols :: cols, width] = ord("\n")
            yield text.tobytes().decode("ascii")
