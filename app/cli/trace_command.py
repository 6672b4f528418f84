"""`knightstour trace`."""

from typing import Any

import click

from ...model.runtime.run import Run
from ..pictures.drawing import picture_format
from ..pictures.pages import check_size
from ..pictures.searches import LARGEST_TRACED, search_bytes
from ..tracing import Trace
from .options import ProblemOptions, output_option, problem_options, seed_option, single_option
from .terminal import destinations, progress_line, remark


@click.command("trace", short_help="Watch searches on a page, or draw their trees.")
@click.argument("board")
@problem_options()
@single_option("--backends", default="dfs", metavar="A,B", help="The searches [dfs].")
@single_option("--time-limit", default=10.0, metavar="SECONDS", help="For each search [10].")
@seed_option
@output_option
def command(
    board: str, options: ProblemOptions, backends: str, outputs: tuple[str, ...], **limits: Any
) -> None:
    """Replay dfs, static, warnsdorff or greedy on an .html page, or draw the trees as .svg or .png.

    \b
    knightstour trace 5x5 --start a1 --backends dfs,warnsdorff -o search.html
    """
    problem, formats = options.problem(board), {p: picture_format(p) for p in outputs or [""]}
    check_size(problem, LARGEST_TRACED, "trace draws", "kt.trace takes more")
    traces = [Trace(problem, name.strip(), Run(**limits)) for name in backends.split(",")]
    with destinations(formats) as streams:
        for trace in traces:
            with progress_line() as progress:
                trace.record(Run(**limits, progress=progress))
            remark(trace.summary())
        for stream, format in streams:
            stream.write(search_bytes(problem, traces, format))
