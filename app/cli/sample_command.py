"""`knightstour sample`."""

import click

from ...model.runtime.run import Run
from ...model.values import whole_number
from ..counting.sampling import sampled_paths
from ..formats.tour_writers import check_format
from .options import (
    ProblemOptions,
    memory_limit_option,
    output_option,
    problem_options,
    seed_option,
    time_limit_option,
    workers_option,
)
from .terminal import Exit, destination, progress_line, remark
from .tour_stream import TourStream, format_option


@click.command("sample", short_help="Draw tours uniformly at random.")
@click.argument("board")
@problem_options()
@click.option("--number", default=1, metavar="N", help="How many tours to draw [1].")
@seed_option
@format_option
@time_limit_option
@memory_limit_option
@workers_option
@output_option
def command(
    board: str,
    options: ProblemOptions,
    number: int,
    seed: int,
    format: str,
    time_limit: float | None,
    memory_limit: str | None,
    workers: int | None,
    output: str | None,
) -> Exit:
    """Draw tours of BOARD, a size such as 6x6 or a file: every tour is equally likely, each time.

    This takes about as long as counting them.
    """
    problem = options.problem(board)
    check_format(problem, format)
    whole_number(number, "the number of tours", 1)
    with destination(output) as stream:
        with progress_line() as progress:
            run = Run(seed=seed, workers=workers, time_limit=time_limit, progress=progress)
            checker, batches = sampled_paths(problem, number, memory_limit, run)
        tours = TourStream(checker, format, stream)
        for paths in batches:
            tours.write(paths)
    if not batches:
        remark("there is no tour to draw")
        return Exit.NO
    return Exit.DONE
