"""`knightstour count`."""

import sys
from contextlib import ExitStack, nullcontext, suppress
from decimal import Decimal
from itertools import product
from pathlib import Path
from typing import BinaryIO

import click
from platformdirs import user_cache_path

from ...model.board import size_name
from ...model.problem import Problem, is_directed, is_free_cycle
from ...model.proofs.ladder import Ladder
from ...model.runtime.run import LimitReached, Run
from ...model.squares import Node
from ...model.values import printable
from ..counting.count import Counting
from ..executor import open_executor
from .options import (
    ProblemOptions,
    all_starts_option,
    convention,
    distinct_option,
    memory_limit_option,
    output_option,
    problem_options,
    scheduler_option,
    single_option,
    time_limit_option,
    workers_option,
)
from .terminal import Exit, destination, progress_line, remark


@click.command("count", short_help="Count the tours exactly.")
@click.argument("board")
@problem_options()
@distinct_option
@all_starts_option
@time_limit_option
@memory_limit_option
@workers_option
@single_option("--checkpoint", metavar="FILE", help="Save and resume here [in your cache folder].")
@click.option("--no-checkpoint", is_flag=True, help="Neither save nor resume.")
@single_option("--parts", type=int, metavar="N", help="Split the count into independent parts.")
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

    A range of sizes, such as 3x4..3x40, gives a line for each. A count that is stopped resumes
    when the same command is given again.
    """
    sizes = _sizes_in(board)
    problems = list(map(options.applied_to, sizes)) or [options.problem(board)]
    problem, stop = problems[0], None
    if sizes and all_starts:
        raise ValueError("--all-starts takes one board, not a range of sizes")
    if checkpoint is not None and no_checkpoint:
        raise ValueError("--checkpoint and --no-checkpoint contradict each other: choose one")
    with ExitStack() as stack:
        stream = stack.enter_context(destination(output))
        executor = None
        if scheduler is not None:
            executor = stack.enter_context(open_executor(scheduler=scheduler))
        folder = None if no_checkpoint or checkpoint is not None else _cache_folder()
        on_screen = sizes and output in (None, "-") and sys.stdout.isatty()  # lines are progress
        with nullcontext() if on_screen else progress_line() as progress:
            run = Run(workers=workers, time_limit=time_limit, progress=progress)
            counting = Counting(
                run, remark, memory_limit, checkpoint, executor, parts, distinct, folder
            )
            if sizes:
                text, stop = "", _write_lines(problems, counting, stream)
            elif all_starts:
                text = _table(problem, counting.counts_by_start(problem)) + "\n"
            else:
                text = _numeral(counting.counts([problem])[0]) + "\n"
        stream.write(text.encode())
    if stop:
        raise stop
    if not sizes and not text.strip("0# \n") and (proof := Ladder(problem, Run()).climb()):
        remark(f"there is no tour: {proof.reason}")
    else:
        remark(
            convention(is_free_cycle(problem) and not all_starts, distinct, is_directed(problem))
        )
    return Exit.DONE


def _sizes_in(word: str) -> list[Problem]:
    """Those of a range; none for one size, or a file."""
    if ".." not in word or Path(word).exists():
        return []

    from ..comparing.cases import problems_in

    return problems_in(word) or []


def _write_lines(
    problems: list[Problem], counting: Counting, stream: BinaryIO
) -> LimitReached | None:
    """A limit is returned, so that the lines before it are kept, in a file too."""
    written = 0
    try:
        for total, problem in zip(counting.each_count(problems), problems, strict=True):
            assert problem.board
            stream.write(f"{size_name(problem.board)}\t{_numeral(total)}\n".encode())
            stream.flush()
            written += 1
    except LimitReached as stop:
        if not written:
            raise
        return stop
    return None


def _cache_folder() -> Path | None:
    """A count can do without one."""
    with suppress(OSError, RuntimeError):
        return user_cache_path("knightstour", appauthor=False, ensure_exists=True)
    return None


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
