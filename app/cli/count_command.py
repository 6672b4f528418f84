"""`knightstour count`."""

import os
from contextlib import ExitStack, suppress
from decimal import Decimal
from itertools import product
from pathlib import Path

import click
from platformdirs import user_cache_path

from ...model.problem import Problem, is_free_cycle
from ...model.runtime.run import Run
from ...model.squares import Node
from ...model.values import printable
from ..counting.count import Counting
from ..executor import open_executor
from .options import (
    ProblemOptions,
    all_starts_option,
    memory_limit_option,
    output_option,
    problem_options,
    scheduler_option,
    time_limit_option,
    workers_option,
)
from .terminal import Exit, destination, progress_line, remark
from .tour_stream import convention, distinct_option


@click.command("count", short_help="Count the tours exactly.")
@click.argument("board")
@problem_options()
@distinct_option
@all_starts_option
@time_limit_option
@memory_limit_option
@workers_option
@click.option("--checkpoint", metavar="FILE", help="Save and resume here [in your cache folder].")
@click.option("--no-checkpoint", is_flag=True, help="Neither save nor resume.")
@click.option("--parts", type=int, metavar="N", help="Split the count into independent parts.")
@scheduler_option
@output_option
def command(
    board: str,
    options: ProblemOptions,
    distinct: bool,
    all_starts: bool,
    time_limit: float | None,
    memory_limit: str | None,
    workers: int | None,
    checkpoint: str | None,
    no_checkpoint: bool,
    parts: int | None,
    scheduler: str | None,
    output: str | None,
) -> Exit:
    """Count the tours of BOARD, a size such as 6x6 or a file, without visiting them.

    A count that is stopped resumes when the same command is given again.
    """
    problem = options.problem(board)
    if checkpoint is not None and no_checkpoint:
        raise ValueError("--checkpoint and --no-checkpoint contradict each other: choose one")
    with ExitStack() as stack:
        stream = stack.enter_context(destination(output))
        executor = None
        if scheduler is not None:
            executor = stack.enter_context(open_executor(scheduler=scheduler))
        folders = [] if no_checkpoint or checkpoint is not None else _cache_folders()
        with progress_line() as progress:
            run = Run(workers=workers, time_limit=time_limit, progress=progress)
            counting = Counting(
                run, remark, memory_limit, checkpoint, executor, parts, distinct, folders
            )
            if all_starts:
                text = _table(problem, counting.counts_by_start(problem))
            else:
                text = _numeral(counting.counts([problem])[0])
        stream.write(f"{text}\n".encode())
    remark(convention(is_free_cycle(problem) and not all_starts, distinct))
    return Exit.DONE


def _cache_folders() -> list[Path]:
    """The platform's own, and the one where earlier releases saved. A count can do without."""
    with suppress(OSError, RuntimeError):
        earlier = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "knightstour")
        return [user_cache_path("knightstour", appauthor=False, ensure_exists=True), earlier]
    return []


def _numeral(count: int) -> str:
    return str(Decimal(count))  # `str` itself refuses an integer of many thousand digits


def _table(problem: Problem, counts: dict[Node, int]) -> str:
    numerals, board = {node: _numeral(count) for node, count in counts.items()}, problem.board
    if board is None:
        return "\n".join(f"{printable(node)}\t{numeral}" for node, numeral in numerals.items())
    width = max(map(len, numerals.values()))

    def line(*start: int) -> str:
        return " ".join(numerals.get((*start, col), "#").rjust(width) for col in range(board.cols))

    layers = product(*map(range, board.sides[:-2]))
    return "\n\n".join("\n".join(line(*at, row) for row in range(board.rows)) for at in layers)
