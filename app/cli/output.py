"""How a command writes its answer: in which format, where to, and how it looks on a terminal."""

import os
import sys
from contextlib import suppress
from typing import BinaryIO

import click

from ...model.board import Board
from ...model.grid import BLANK, HOLE, LARGEST_PRINTED, step_grid
from ...model.problem import Problem
from ...model.result import Result
from ...model.runtime.run import Progress
from ...model.tour import Tour
from ...model.values import quoted
from ..files import check_path
from ..formats.saving import FORMATS, check_writable, chosen_format, write
from .terminal import destination, remark

format_option = click.option(
    "--format",
    type=click.Choice(list(FORMATS), case_sensitive=False),
    metavar="NAME",
    help=f"{', '.join(FORMATS)} [by the suffix of -o, or grid].",
)

_LIGHT, _DARK, _START, _END = 230, 180, 114, 216  # among a terminal's 256 colours


def check_output(problem: Problem, format: str | None, output: str | None) -> str:
    """Refuse at once what `emit` could not write. Returns the format that it will use."""
    format = chosen_format(format, output)
    check_writable(problem, format)
    check_destination(format, output)
    return format


def check_destination(format: str, output: str | None) -> None:
    if output is None or output == "-":
        if format in ("npy", "png") and sys.stdout.isatty():
            raise ValueError(f"{format} is not text: write it to a file, as with -o tour.{format}")
    else:
        check_path(output)


def emit(
    problem: Problem,
    result: Result,
    format: str | None,
    output: str | None,
    progress: Progress | None = None,
) -> None:
    """Write the result. With no tour, a format that holds only tours leaves the file alone."""
    format = chosen_format(format, output)
    if result.tour is not None or not FORMATS[format].needs_tour:
        # A reader that leaves has all that it wants, and the result keeps its exit status.
        with suppress(BrokenPipeError), destination(output) as stream:
            show(stream, problem, result, format, progress)
    elif output not in (None, "-"):
        remark(f"knightstour: with no tour, {quoted(output)} is not written")


def show(
    stream: BinaryIO,
    problem: Problem,
    answer: Result | Tour,
    format: str,
    progress: Progress | None = None,
) -> None:
    """Write one answer to an open stream. A terminal gets colours, and no flood."""
    tour = answer if isinstance(answer, Tour) else answer.tour
    board = problem.board
    if not stream.isatty():
        write(stream, problem, answer, format, progress=progress)
    elif problem.size > LARGEST_PRINTED and (tour is not None or format == "hcp"):
        remark(
            f"{problem.size:,} squares are too many for a terminal: "
            "add -o tour.txt (or .npy, .json, .png), or pipe the output"
        )
    elif format == "grid" and board and tour and not os.environ.get("NO_COLOR"):
        stream.write(coloured(board, tour).encode())
    else:
        write(stream, problem, answer, format)


def coloured(board: Board, tour: Tour) -> str:
    """The numbered board on chequered squares, with the start in green and the end in red."""
    width, ends = len(str(len(tour))), {len(tour): _END, 1: _START}

    def cell(step: int, dark: int) -> str:
        if step == HOLE:
            return f" {'#':>{width}} "
        colour = ends.get(step, _DARK if dark else _LIGHT)
        return click.style(f" {'.' if step == BLANK else step:>{width}} ", fg=16, bg=colour)

    def line(steps: list[int], shift: int) -> str:
        return "".join(cell(step, (shift + col) % 2) for col, step in enumerate(steps)) + "\n"

    layers = step_grid(board, tour).reshape(-1, board.rows, board.cols).tolist()
    return "\n".join(
        "".join(line(steps, board.rows + row + depth) for row, steps in enumerate(layer))
        for depth, layer in enumerate(layers)
    )
