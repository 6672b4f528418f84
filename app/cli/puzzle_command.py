"""`knightstour puzzle`."""

import click

from ...model.values import plural
from ..formats.problems import problem_text
from ..formats.saving import chosen_format
from ..pictures.drawing import check_drawable, write_picture
from ..puzzles import NoTour, puzzle
from .options import (
    ProblemOptions,
    output_option,
    problem_options,
    seed_option,
    time_limit_option,
    workers_option,
)
from .terminal import Exit, destination, progress_line, remark

_SHEETS = ("svg", "png")


@click.command("puzzle", short_help="Set a puzzle that has exactly one solution.")
@click.argument("board")
@problem_options()
@seed_option
@click.option(
    "--format",
    type=click.Choice(("grid", *_SHEETS)),
    help="A board file, or a sheet to print [by the suffix of -o, or grid].",
)
@time_limit_option
@workers_option
@output_option
def command(
    board: str,
    options: ProblemOptions,
    seed: int,
    format: str | None,
    time_limit: float | None,
    workers: int | None,
    output: str | None,
) -> Exit:
    """Set a puzzle on BOARD that has exactly one solution, and no clue to spare.

    Each seed gives another puzzle. Clues that BOARD has already are met by the solution, and are
    the last to be dropped.

    \b
    knightstour puzzle 8x8 --closed -o puzzle.txt
    knightstour solve puzzle.txt --unique
    """
    problem = options.problem(board)
    format = chosen_format(format, output)
    if format in _SHEETS:
        check_drawable(problem, format)
    elif format != "grid":
        raise ValueError(f"a puzzle is written as a board file, .svg or .png, not as {format}")
    try:
        with destination(output) as stream:
            with progress_line() as progress:
                posed = puzzle(
                    problem, seed=seed, time_limit=time_limit, workers=workers, progress=progress
                )
            if format in _SHEETS:
                write_picture(stream, posed, format)
            else:
                stream.write(problem_text(posed).encode())
    except NoTour as none:
        remark(str(none))
        return Exit.NO
    remark(f"{plural(len(posed.clues), 'clue')}, exactly one solution")
    return Exit.DONE
