"""`knightstour trace`."""

from typing import Any

from ...model.runtime import Run
from ..pictures.drawing import picture_format
from ..pictures.pages import check_size
from ..pictures.searches import LARGEST_TRACED, search_bytes
from ..tracing import Trace
from .options import ProblemOptions, option, output_options, seed_option, verb
from .terminal import destinations, progress_line, remark


@verb("trace BOARD", "--backends --start --closed --output")
@option("--backends A,B", "The searches to show: dfs, static, warnsdorff or greedy.", "dfs")
@option("--time-limit SECONDS", "The limit for each search.", 10.0)
@seed_option
@output_options("a page that replays the searches (.html), or their trees (.svg, .png)")
def command(
    board: str, options: ProblemOptions, backends: str, outputs: tuple[str, ...], **limits: Any
) -> None:
    """Show how a search moves and backtracks.

    BOARD is a size (5x5) or a board file.

    knightstour trace 5x5 --start a1 --backends dfs,warnsdorff -o search.html
    knightstour trace 3x4 -o tree.svg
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
