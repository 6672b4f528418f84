"""Many tours on one stream, each under its running number."""

from collections.abc import Iterator
from functools import lru_cache
from typing import BinaryIO

import click
import numpy as np
from numpy.typing import NDArray

from ...model.board import Board, square_mask
from ...model.checker.batch import BatchChecker
from ...model.grid import BLANK, HOLE, digits, grid_text
from ...model.network import Ints, Longs
from ...model.runtime.kernels import PAUSED, drive
from ...model.runtime.run import Run
from ..formats.tour_writers import TOUR_FORMATS, tour_text

_TITLE = b"Tour "
_UNTITLED = ("json", "tour")  # other programs read these, and each tour stands by itself
_PIECE = 1 << 20  # bytes at a time
_WRITTEN = 1
_MOST_LENGTHS = 64  # of walks whose blank boards are kept

Bytes = NDArray[np.uint8]
Indices = NDArray[np.uint32]

format_option = click.option(
    "--format", type=click.Choice(TOUR_FORMATS), default="grid", help="How to write a tour [grid]."
)
distinct_option = click.option(
    "--distinct", is_flag=True, help="One tour for all its turns, mirror images and reversals."
)


def convention(free_cycle: bool, distinct: bool, directed: bool = False) -> str:
    """What counts as one tour."""
    if distinct:
        return "tours count once if they differ only by reversal, or by a symmetry of the problem"
    if directed:
        counted = "cycle counts once" if free_cycle else "walk counts once"
        return f"each {counted} for each direction in which it can be walked"
    if free_cycle:
        return "each cycle counts once, whatever its first square and direction"
    return "each numbering counts, so a tour and its reverse are two"


class TourStream:
    def __init__(self, checker: BatchChecker, format: str, stream: BinaryIO) -> None:
        self.checker, self.format, self.stream = checker, format, stream
        self.written = 0
        self.grids = lru_cache(_MOST_LENGTHS)(_Grids)

    def write(self, paths: Ints) -> None:
        """Write checked tours, and hand them on at once: the next may be long in coming."""
        for text in self._texts(paths):
            self.stream.write(text)
        self.written += len(paths)
        self.stream.flush()

    def _texts(self, paths: Ints) -> Iterator[bytes | memoryview]:
        if (board := self.checker.problem.board) and self.format == "grid":
            yield from self.grids(board, paths.shape[1]).texts(paths, self.written + 1)
            return
        for number, path in enumerate(paths, self.written + 1):
            text = "".join(tour_text(self.checker.problem, self.checker.tour(path), self.format))
            titled = self.format not in _UNTITLED
            yield b"%s%d\n%s\n" % (_TITLE, number, text.encode()) if titled else text.encode()


class _Grids:
    """Numbered boards in bulk: each is a copy of one board, with its numerals written over."""

    def __init__(self, board: Board, length: int) -> None:
        mask, width = square_mask(board), len(str(length))
        cells, grid = np.flatnonzero(mask), np.where(mask, BLANK, HOLE).astype(np.int32)
        grid.flat[cells[0]] = length  # sets the width
        model = "".join(grid_text(grid)).replace(str(length), ".".rjust(width)) + "\n"
        self.model = np.frombuffer(model.encode(), np.uint8)
        blank_lines = cells // (board.rows * board.cols)  # between the layers of a box
        self.places = np.add.outer(np.arange(width), cells * (width + 1) + blank_lines)
        self.numerals = np.ascontiguousarray(digits(np.arange(1, length + 1), width).T)

    def texts(self, paths: Ints, number: int) -> Iterator[memoryview]:
        run, work = Run(), 4 * paths.size
        while len(paths):
            figures = len(str(number))  # within a piece all titles are equally long
            piece = paths[: min(10**figures - number, 1 + _PIECE // len(self.model))]
            title = np.frombuffer(_TITLE + b" " * figures + b"\n", np.uint8)
            text = np.tile(np.append(title, self.model), (len(piece), 1))
            numbers = np.arange(number, number + len(piece))
            text[:, len(_TITLE) : len(title) - 1] = digits(numbers, figures)
            places = (self.places + len(title)).astype(np.uint32)
            arguments = piece.view(np.uint32), places, self.numerals, text, np.zeros(1, np.int64)
            drive(write_numerals, *arguments, run=run, work=work)
            yield text.data
            paths, number = paths[len(piece) :], number + len(piece)


def write_numerals(
    paths: Indices, places: Indices, numerals: Bytes, text: Bytes, done: Longs, budget: int
) -> int:
    """Put each step's numeral in its node's place. The first `done[0]` rows of text are ready."""
    stop = min(len(paths), done[0] + 1 + budget // paths.shape[1])
    for row in range(done[0], stop):
        for figure in range(len(numerals)):
            for step in range(paths.shape[1]):
                text[row, places[figure, paths[row, step]]] = numerals[figure, step]
    done[0] = stop
    return _WRITTEN if stop == len(paths) else PAUSED
