"""`knightstour export`."""

import click

from ..files import suffix_of
from ..formats.exports import EXPORTS
from ..saving import file_bytes
from .options import ProblemOptions, format_option, output_option, problem_options
from .terminal import destinations

_FORMATS = [*EXPORTS, "hcp"]


@click.command("export", short_help="Write a problem for another solver.")
@click.argument("board")
@problem_options(aims=True)
@format_option(_FORMATS, "by the suffix of -o")
@output_option
def command(
    board: str, options: ProblemOptions, format: str | None, outputs: tuple[str, ...]
) -> None:
    """Write a problem in another solver's language. verify checks that solver's answer.

    The formats are cnf (DIMACS), mzn (MiniZinc), lp (ASP), mps, pbtxt (CP-SAT) and hcp (TSPLIB).

    \b
    knightstour export 8x8 --closed -o tour.cnf
    cadical tour.cnf > answer.txt
    knightstour verify tour.cnf answer.txt
    """
    formats = {path: format or suffix_of(path) for path in outputs or ["-"]}
    if not {*formats.values()} <= {*_FORMATS}:
        raise ValueError(f"give --format, or -o with a suffix: choose from {', '.join(_FORMATS)}")
    problem = options.problem(board)
    with destinations(formats) as streams:
        for stream, name in streams:
            stream.writelines(file_bytes(problem, name))
