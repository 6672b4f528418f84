"""`knightstour list`."""

import sys
from contextlib import nullcontext

import click

from ...model.problem import is_directed, is_free_cycle
from ...model.runtime.run import LimitReached, Run
from ...model.values import plural, whole_number
from ..counting.listing import LISTING_BACKENDS, Listing
from ..formats.tour_writers import check_format
from .options import ProblemOptions, output_option, problem_options, seed_option, time_limit_option
from .terminal import Exit, destination, progress_line, remark
from .tour_stream import TourStream, convention, distinct_option, format_option


@click.command("list", short_help="Write every tour, each one checked.")
@click.argument("board")
@problem_options()
@distinct_option
@click.option("--backend", default="auto", metavar="NAME", help=f"{', '.join(LISTING_BACKENDS)}.")
@click.option("--limit", type=int, metavar="N", help="Stop after this many tours.")
@format_option
@seed_option
@time_limit_option
@output_option
def command(
    board: str,
    options: ProblemOptions,
    distinct: bool,
    backend: str,
    limit: int | None,
    format: str,
    seed: int,
    time_limit: float | None,
    output: str | None,
) -> Exit:
    """Write every tour of BOARD, a size such as 5x5 or a file, as it is found.

    The default back end is by far the fastest; the others list in the order of their search.
    """
    problem = options.problem(board)
    check_format(problem, format)
    most = sys.maxsize if limit is None else whole_number(limit, "the limit", 1)
    on_screen = output in (None, "-") and sys.stdout.isatty()  # then the tours are the progress
    stop = None
    with nullcontext() if on_screen else progress_line() as progress, destination(output) as stream:
        run = Run(seed=seed, time_limit=time_limit, progress=progress)
        listing = Listing(problem, backend, run, distinct)
        tours = TourStream(listing.checker, format, stream)
        try:
            for paths in listing:
                tours.write(paths[: most - tours.written])
                if tours.written == most:
                    return Exit.DONE
        except LimitReached as reached:  # the tours so far are kept, in a file too
            stop = reached
    if stop:
        raise LimitReached(f"{stop} after {plural(tours.written, 'tour')}")
    if not tours.written:
        remark(f"there is no tour: {listing.reason}" if listing.reason else "there is no tour")
        return Exit.NO
    counted = convention(is_free_cycle(problem), distinct, is_directed(problem))
    remark(f"{plural(tours.written, 'tour')}; {counted}")
    return Exit.DONE
