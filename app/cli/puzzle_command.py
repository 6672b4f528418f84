"""`knightstour puzzle`."""

from typing import Any

import click

from ...model.runtime import Run
from ...model.values import plural
from ..pictures.pages import check_playable, sheet_page
from ..puzzles import NoTour, puzzles
from ..saving import check_writable, file_bytes
from . import options as shared
from .options import ProblemOptions, option, verb
from .terminal import Exit, destinations, output_formats, progress_line, remark

_FORMATS = ("grid", "svg", "png", "html")


@verb("puzzle BOARD", "--closed --gap --number --seed --output")
@option("--gap N", "Make it easier: at most N steps in a row have no clue.", type=int)
@option("--number N", "Make an .html sheet of N puzzles to print.", type=click.IntRange(1, 1000))
@shared.time_limit_option
@shared.seed_option
@shared.workers_option
@shared.output_options("a board file (.txt), a picture (.svg, .png) or a game (.html)", _FORMATS)
def command(
    board: str,
    options: ProblemOptions,
    gap: int | None,
    number: int | None,
    format: str | None,
    outputs: tuple[str, ...],
    **settings: Any,
) -> Exit:
    """Make a puzzle that has exactly one solution.

    The puzzle shows a few steps of a tour, called clues, and none of them is spare. BOARD is a size
    (6x6) or a board file, whose own clues are dropped last. Each seed gives another puzzle.

    knightstour puzzle 5x5 -o puzzle.txt
    knightstour puzzle 6x6 --gap 3 -o play.html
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
