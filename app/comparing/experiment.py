"""`compare`: every back end on every problem, saved as it goes."""

import math
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from time import monotonic
from typing import Any

from ...model.runtime.run import MOST_WORKERS, LimitReached, Progress, Run, Tally
from ...model.values import printable, whole_number
from ..executor import open_executor
from ..files import FilePath
from .backends import Backends, compared_backends
from .cases import Holes, Problems, list_cases
from .comparison import Comparison, Contradiction
from .row_file import journal
from .rows import Row, problem_title
from .runner import Job, Runner, distribute

BACKENDS = ("dfs", "warnsdorff", "cpsat")
TIME_LIMIT = 10.0
_INTERVAL = 0.1  # seconds between reports of progress


def compare(
    problems: Problems,
    backends: Backends = BACKENDS,
    *,
    seeds: int | Iterable[int] = 1,
    all_starts: bool = False,
    random_starts: bool = False,
    random_holes: Holes = None,
    time_limit: float | None = TIME_LIMIT,
    threads: int = 1,
    workers: int | None = None,
    executor: Executor | None = None,
    save: FilePath | None = None,
    parameters: Mapping[str, Any] | None = None,
    log: bool | Progress = False,
    progress: Progress | None = None,
) -> Comparison:
    """Run every back end on every problem, and return a row for each run.

    Args:
        problems: A `Problem`, a board, a graph, a size (`"8x8"`), a range of sizes (`"6..20:2"`)
            or `"suite"`; or a list of these, or a dict that names them.
        backends: A back end's name, a `program`, a function `f(problem, run)` or
            `"module:function"`; or a list or a dict. A name may carry parameters of its own:
            `"cpsat[linearization_level=0]"`.
        seeds: The seeds, or how many from 0. Everything is run once for each.
        all_starts: Run from every square that may be the start.
        random_starts: Let each seed draw a start.
        random_holes: Let each seed draw so many holes (`4`), or such a share (`"5%"`). A range
            (`"0..20:4"`) or a list makes a problem of each amount.
        time_limit: The seconds for each run, or None for no limit.
        threads: The threads that each run may use.
        workers: The local processes that share the runs. By default there is only this one.
        executor: A `concurrent.futures` executor or a Dask client, to share the runs instead.
        save: A JSON Lines file that takes each row as it finishes. Runs that it holds are skipped.
        parameters: Parameters for every solver, and for your functions, by name.
        log: True prints each solver's log on standard error when its run ends. A function is
            called with each line instead.
        progress: A function that is called now and then with a line about the progress.

    Returns:
        The rows, ordered by problem, seed, start and back end.

    Raises:
        ValueError: Before any run, for an unknown back end or parameter, or another bad argument.
        Contradiction: If two runs cannot both be right. It holds the comparison.
        LimitReached: If the workers are lost. The rows so far are in `save`.

    Examples:
        >>> [row.status for row in compare(["3x3", "3x4"], ["dfs"])]
        ['impossible', 'found']
    """
    shared = Run(parameters=parameters, log=log)
    if executor is not None and hasattr(executor, "get_executor"):  # a Dask client
        executor = executor.get_executor(pure=False)
    workers = workers if workers is not None or executor else 1
    workers = Run(time_limit=time_limit, workers=workers).workers  # refuses bad values
    limit = None if time_limit is None or math.isinf(time_limit) else float(time_limit)
    threads = whole_number(threads, "threads", 1, MOST_WORKERS)
    compared = compared_backends(backends, shared)
    cases = list_cases(problems, seeds, all_starts, random_starts, random_holes, len(compared))

    with ExitStack() as stack:
        runner = stack.enter_context(closing(Runner()))
        compared = [runner.load(backend) for backend in compared]
        conditions = limit, threads, workers, shared.log is not None
        jobs = [Job(case, backend, *conditions) for case in cases for backend in compared]
        saved, add = stack.enter_context(journal(save))
        rows = {row.key: row for row in saved}
        left = [job for job in jobs if not (job.key in rows and job.is_done_by(rows[job.key]))]
        counter = _RunCounter(progress, len(jobs), len(jobs) - len(left))

        if executor is None and workers != 1 and left:
            executor = stack.enter_context(open_executor(workers=workers))
        finished = (runner.measure(job, counter.notice if progress else None) for job in left)
        if executor is not None:
            runner.close()
            finished = stack.enter_context(closing(distribute(left, executor)))
        try:
            for row, lines in finished:
                add(row)
                rows[row.key] = row
                if shared.log and lines:
                    _write_log(row, lines, shared.log)
                counter.advance()
        except LimitReached as lost:
            kept = "no run was saved" if save is None else f"{counter} are saved, to resume from"
            raise LimitReached(f"{lost}; {kept}") from lost

    comparison = Comparison(rows[job.key] for job in jobs)
    if comparison.contradictions():
        raise Contradiction(comparison)
    return comparison


def _write_log(row: Row, lines: Iterable[str], log: Progress) -> None:
    log(printable(f"== {row.backend} on {problem_title([row])}, seed {row.seed}: {row.status}"))
    for line in lines:
        log(line)


class _RunCounter:
    """The progress of a comparison, as a tally of its runs."""

    def __init__(self, show: Progress | None, total: int, saved: int) -> None:
        self._show, self._total, self._saved, self._done = show, total, saved, saved
        self._report()

    def __str__(self) -> str:
        return f"{self._done:,} of {self._total:,} runs"

    def advance(self) -> None:
        self._done += 1
        if self._done == self._total or monotonic() - self._shown >= _INTERVAL:
            self._report()

    def notice(self, text: str) -> None:
        """Pass on the compiler's word, which is off the clock. Drawing the rest would be timed."""
        if text.startswith("compiling"):
            self._report(text)

    def _report(self, note: str = "") -> None:
        self._shown = monotonic()
        if self._show:
            resumed = f"{self._saved:,} resumed" if self._saved else ""
            tally = Tally(", ".join(filter(None, [str(self), resumed, note])))
            tally.done, tally.total = self._done, self._total
            self._show(tally)
