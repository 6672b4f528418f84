"""Many tours on one stream, each under its running number."""

from collections.abc import Iterator
from typing import BinaryIO

import click
import numpy as np

from ...model.board import Board, square_mask
from ...model.checker.batch import BatchChecker
from ...model.grid import HOLE, digits, grid_text
from ...model.network import Ints
from ...model.problem import Problem
from ..formats.writing import TOUR_FORMATS, tour_text

_TITLE = b"Tour "
_UNTITLED = ("json", "tour")  # other programs read these, and each tour stands by itself
_PIECE = 1 << 17  # cells at a time

format_option = click.option(
    "--format", type=click.Choice(TOUR_FORMATS), default="grid", help="How to write a tour [grid]."
)


def convention(problem: Problem) -> str:
    """What counts as one tour."""
    if problem.closed and problem.start is None and problem.end is None and not problem.clues:
        return "each cycle counts once, whatever its first square and direction"
    return "each numbering counts, so a tour and its reverse are two"


class TourStream:
    def __init__(self, checker: BatchChecker, format: str, stream: BinaryIO) -> None:
        self.checker, self.format, self.stream = checker, format, stream
        self.written = 0
        board = checker.problem.board
        self.grids = _Grids(board) if board and format == "grid" else None

    def write(self, paths: Ints) -> None:
        """Write checked tours, and hand them on at once: the next may be long in coming."""
        for text in self.grids.texts(paths, self.written + 1) if self.grids else self._texts(paths):
            self.stream.write(text)
        self.written += len(paths)
        self.stream.flush()

    def _texts(self, paths: Ints) -> Iterator[bytes]:
        for number, path in enumerate(paths, self.written + 1):
            text = "".join(tour_text(self.checker.problem, self.checker.tour(path), self.format))
            titled = self.format not in _UNTITLED
            yield b"%s%d\n%s\n" % (_TITLE, number, text.encode()) if titled else text.encode()


class _Grids:
    """Numbered boards in bulk: each is a copy of the empty board, with its digits filled in."""

    def __init__(self, board: Board) -> None:
        mask, self.size = square_mask(board), board.size
        self.width = len(str(board.size))
        blank = "".join(grid_text(np.where(mask, board.size, HOLE).astype(np.int32))) + "\n"
        self.blank = np.frombuffer(blank.encode(), np.uint8)
        self.places = np.flatnonzero(mask) * (self.width + 1)
        numerals = np.ascontiguousarray(digits(np.arange(1, board.size + 1), self.width))
        self.numerals = numerals.view(f"V{self.width}").ravel()

    def texts(self, paths: Ints, number: int) -> Iterator[bytes]:
        while len(paths):
            places = len(str(number))  # within a piece all titles are equally long
            piece = paths[: min(10**places - number, 1 + _PIECE // len(self.blank) * 4)]
            head = np.frombuffer(_TITLE + b" " * places + b"\n", np.uint8)
            text = np.tile(np.append(head, self.blank), (len(piece), 1))
            numbers = np.arange(number, number + len(piece))
            text[:, len(_TITLE) : len(head) - 1] = digits(numbers, places)
            # A view in which a numeral begins at every byte lets each be stored in one go.
            slots = np.ndarray(text.size - self.width, self.numerals.dtype, text, strides=(1,))
            starts = np.arange(len(head), text.size, text.shape[1])
            slots[self.places.take(piece) + starts[:, None]] = self.numerals
            yield text.tobytes()
            paths, number = paths[len(piece) :], number + len(piece)
