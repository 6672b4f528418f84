"""`knightstour puzzle`."""

from typing import Any

import click

from ...model.runtime.run import Run
from ...model.values import plural
from ..pictures.pages import check_playable, sheet_page
from ..puzzles import NoTour, puzzles
from ..saving import check_writable, file_bytes
from .options import (
    ProblemOptions,
    format_option,
    output_option,
    problem_options,
    run_options,
    single_option,
)
from .terminal import Exit, destinations, output_formats, progress_line, remark

_FORMATS = ("grid", "svg", "png", "html")


@click.command("puzzle", short_help="Set a puzzle that has exactly one solution.")
@click.argument("board")
@problem_options()
@single_option("--gap", type=int, metavar="N", help="At most N steps in a row have no clue.")
@single_option(
    "--number",
    type=click.IntRange(1, 1000),
    metavar="N",
    help="An .html sheet of N puzzles to print, with their answers.",
)
@format_option(_FORMATS, "by the suffix of -o, or grid")
@run_options
@output_option
def command(
    board: str,
    options: ProblemOptions,
    gap: int | None,
    number: int | None,
    format: str | None,
    outputs: tuple[str, ...],
    **settings: Any,
) -> Exit:
    """Set a puzzle on BOARD that has exactly one solution, and no clue to spare.

    Each seed gives another puzzle, and a small gap an easy one. Clues that BOARD has already are
    met by the solution, and are the last to be dropped. A grid is a board file, and html a page
    to play on.

    \b
    knightstour puzzle 8x8 --closed -o puzzle.txt
    knightstour solve puzzle.txt --unique
    knightstour puzzle 6x6 --gap 3 -o play.html
    knightstour puzzle 6x6 --gap 4 --number 10 -o sheet.html
    """
    problem = options.problem(board)
    formats = output_formats(outputs, format, _FORMATS)
    for name in formats.values():
        if number and name != "html":
            raise ValueError("--number makes a sheet to print: name it, as with -o sheet.html")
        if name == "html":
            check_playable(problem)
        check_writable(problem, name)
    try:
        with destinations(formats) as streams:
            with progress_line() as progress:
                run = Run(**settings, progress=progress)
                found = puzzles(problem, number or 1, gap, run)
            for stream, name in streams:
                if number:
                    stream.write(sheet_page(found).encode())
                else:
                    stream.writelines(file_bytes(found[0][0], name))
    except NoTour as none:
        remark(str(none))
        return Exit.NO
    fewest, *_, most = sorted(2 * [len(posed.clues) for posed, _ in found])
    clues = f"{fewest} to " * (fewest < most) + plural(most, "clue")
    each = f"{number} puzzles, each with " if len(found) > 1 else ""
    remark(f"{each}{clues}, exactly one solution")
    return Exit.DONE
