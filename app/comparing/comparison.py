"""`compare`, and what is made of its rows: text, data files, plots and a report."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any, Literal, get_args

from ...model.runtime import LimitReached, Progress, Run, load
from ...model.runtime.memory import memory_bytes
from ...model.runtime.run import MOST_WORKERS, Tally
from ...model.values import printable, quoted, whole_number
from ..executor import open_executor
from ..files import FilePath, atomic_file, suffix_of
from . import summaries, tables
from .backends import Backends, compared_backends
from .cases import Holes, Problems, list_cases
from .rows import Row, csv_text, journal, problem_title, read_rows, record, row_line, told_apart
from .runner import Job, Runner, distribute, is_from_here, refereed
from .summaries import Summary, Versus, by_problem_and_backend, reviewed, summarise

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Format = Literal[
    "text", "table", "summary", "totals", "statistics", "paper", "versus",
    "csv", "json", "jsonl", "html", "tex",
]  # fmt: skip
PlotKind = Literal[
    "time", "solved", "success", "anytime", "exists", "scatter", "profile",
    "nodes-map", "time-map", "failure-map",
]  # fmt: skip
Writer = Callable[[Sequence[Row]], str]

PLOT_KINDS: tuple[PlotKind, ...] = get_args(PlotKind)
MOST_LISTED = 1_000  # runs that `text` lists one by one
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
    instances: int | None = None,
    memory_limit: int | str | None = None,
    keep: FilePath | None = None,
) -> Comparison:
    """Run every back end on every problem, and return the rows by problem, seed, start, back end.

    Args:
        problems: A `Problem`, a `TourModel`, a board, a graph, a size (`"8x8"`), a range of sizes
            (`"6..20:2"`) or `"suite"`; or a list of these, or a dict that names them.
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
        instances: So many draws of holes or starts, each of which is run with every seed.
        memory_limit: Bytes, or text such as `"4GB"`. Each back end then has a process of its own.
        keep: A folder for each problem, each tour, what programs print, and by default the rows.

    Raises:
        ValueError: Before any run, for an unknown back end or parameter, or another bad argument.
        Contradiction: If two runs cannot both be right. It holds the comparison.
        LimitReached: If the workers are lost. The rows so far are in `save`.

    Examples:
        >>> [row.status for row in compare(["3x3", "3x4"], ["dfs"])]
        ['impossible', 'found']
    """
    if executor is not None and hasattr(executor, "get_executor"):  # a Dask client
        executor = executor.get_executor(pure=False)
    workers = workers if workers is not None or executor else 1
    shared = Run(parameters=parameters, log=log, time_limit=time_limit, workers=workers)
    limit = None if time_limit is None or math.isinf(time_limit) else float(time_limit)
    threads = whole_number(threads, "threads", 1, MOST_WORKERS)
    compared = compared_backends(backends, shared)
    drawn = all_starts, random_starts, random_holes
    cases = list_cases(problems, seeds, *drawn, len(compared), instances)
    memory, outputs = memory_bytes(memory_limit), None
    if keep is not None:
        (outputs := Path(keep, "runs").absolute()).mkdir(parents=True, exist_ok=True)
        save = save or Path(keep, "rows.jsonl")
        for case in {case.stem: case for case in cases}.values():
            case.keep(Path(keep))

    with ExitStack() as stack:
        runner = stack.enter_context(closing(Runner()))
        compared = [runner.load(backend) for backend in compared]
        terms = shared.workers, shared.log is not None, memory, outputs
        every = (Job(c, b, limit, b.threads(threads), *terms) for c in cases for b in compared)
        jobs = {job.key: job for job in every}
        saved, add = stack.enter_context(journal(save))
        rows = {row.key: row for row in saved if is_from_here(row)}
        left = [job for key, job in jobs.items() if not (key in rows and job.is_done_by(rows[key]))]
        done = resumed = len(jobs) - len(left)
        shown = monotonic()

        def report(*notes: str) -> None:
            if progress:
                parts = [f"{done:,} of {len(jobs):,} runs", f"{resumed:,} resumed" * bool(resumed)]
                tally = Tally(", ".join(filter(None, [*parts, *notes])))
                tally.done, tally.total = done, len(jobs)
                progress(tally)

        report()

        if executor is None and workers != 1 and left:
            executor = stack.enter_context(open_executor(workers=workers))
        finished = (runner.measure(job, report if progress else None) for job in left)
        if executor is not None:
            runner.close()
            finished = stack.enter_context(closing(distribute(left, executor)))
        try:
            for row, lines in finished:
                add(row := refereed(row, jobs[row.key]))
                rows[row.key] = row
                if shared.log and lines:
                    title = f"{row.backend} on {problem_title([row])}, seed {row.seed}"
                    for line in (printable(f"== {title}: {row.status}"), *lines):
                        shared.log(line)
                done += 1
                if done == len(jobs) or monotonic() - shown >= _INTERVAL:
                    shown = monotonic()
                    report()
        except LimitReached as lost:
            kept = f"{done:,} of {len(jobs):,} runs are saved, to resume from"
            raise LimitReached(f"{lost}; {kept if save else 'no run was saved'}") from lost

    comparison = Comparison(rows[key] for key in jobs)
    if comparison.contradictions():
        raise Contradiction(comparison)
    return comparison


class Comparison:
    """The runs that `compare` returns. It iterates over its `rows`, and prints as its summary.

    Args:
        rows: Any rows. Those of an earlier version or machine get its label, as `dfs @0.3.0-3fa2`.

    Examples:
        >>> comparison = compare(["3x3", "3x4"], ["dfs", "warnsdorff"])
        >>> Comparison(row for row in comparison if row.status == "found")
        <Comparison of 2 runs>
    """

    rows: tuple[Row, ...]

    def __init__(self, rows: Iterable[Row]) -> None:
        self.rows = tuple(told_apart(list(rows)))

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def summary(self) -> list[Summary]:
        """The success rate, medians and worst cases of each back end on each problem."""
        return list(map(summarise, by_problem_and_backend(reviewed(self.rows))))

    def contradictions(self) -> list[str]:
        """A sentence for each "impossible", optimum or bound that another run's tour refutes."""
        return summaries.contradictions(self.rows)

    def versus(self, a: str, b: str) -> Versus:
        """The `wins`, `losses` and `ties` of `a` by instance, and a sign test's `p_value`."""
        if not any((ends := summaries.versus(reviewed(self.rows), a, b))[:3]):
            raise ValueError(f"{quoted(a)} and {quoted(b)} have no runs in common")
        return ends

    def to_dataframe(self) -> Any:
        """The rows for pandas, with a column for each field, phase, parameter and statistic."""
        return load("pandas").DataFrame(map(record, self.rows))

    def write(self, path: FilePath, *, format: Format | None = None) -> None:
        """Write the rows, or a report of them. An unknown format is a ValueError.

        Args:
            path: A `.csv`, `.json`, `.jsonl` or `.txt` file, `.html` for a report with plots, or
                `.tex` for the summary as a LaTeX table.
            format: Overrides the suffix: `csv`, `json`, `jsonl`, `html`, `tex`, or one of the
                tables `text`, `table`, `summary`, `totals`, `paper`, `versus` and `statistics`.
        """
        with atomic_file(path) as stream:
            stream.write(written(self.rows, format_for(path, format)))

    def plot(self, kind: PlotKind, path: FilePath | None = None) -> Figure:
        """Plot the runs as a matplotlib figure. An unknown kind or suffix is a ValueError.

        Args:
            kind: `time`, `success` or whether a tour `exists`, against size or random holes; runs
                `solved` against time; or `anytime`, values and bounds against time. `nodes-map`,
                `time-map` and `failure-map` colour the board, given runs from most starts.
                `scatter` sets the first back end against the others; `profile` is Dolan and Moré's.
            path: A `.png`, `.svg` or `.pdf` file to save it in.
        """
        check_plot(kind, path)
        figure: Figure = load(f"{__package__}.report:plot")(reviewed(self.rows), kind)
        if path is not None:
            with atomic_file(path) as stream:
                figure.savefig(stream, format=suffix_of(path), dpi=120)
        return figure

    def __repr__(self) -> str:
        return f"<Comparison of {len(self):,} runs>"

    def __str__(self) -> str:
        return str(tables.summary_table(reviewed(self.rows)))

    def _repr_html_(self) -> str:
        return tables.summary_table(reviewed(self.rows)).html()


class Contradiction(RuntimeError):
    """`compare` raises this if one back end found a tour that another ruled out.

    Its `comparison` has all the rows, and `comparison.contradictions()` says which clash.

    Examples:
        >>> def boast(problem, run):
        ...     return Result("unknown", None, None, "", 0, 0, bound=99)
        >>> try:
        ...     compare(Problem(Board(3, 4), minimize="turns"), ["cpsat", boast])
        ... except Contradiction as error:
        ...     print(*error.comparison.contradictions())
        on 3x4..., cpsat found a tour (seed 0) of value ..., but boast claims that none is better...
    """

    comparison: Comparison

    def __init__(self, comparison: Comparison) -> None:
        super().__init__(comparison)
        self.comparison = comparison

    def __str__(self) -> str:
        first, *others = self.comparison.contradictions()
        more = f" (and {len(others):,} more)" if others else ""
        return f"back ends contradict each other: {first}{more}"


def read_comparison(path: FilePath) -> Comparison:
    """Read the rows of a comparison, finished or not. Of a run made twice, the later counts.

    Args:
        path: A JSON Lines file, from `compare(save=...)` or `Comparison.write`. A line that is no
            row, or is in the format of a later release, is a ValueError.

    Examples:
        >>> _ = compare("3x4", "dfs", seeds=2, save="rows.jsonl")
        >>> read_comparison("rows.jsonl")
        <Comparison of 2 runs>
    """
    return Comparison(read_rows(path))


def written(rows: Sequence[Row], name: str) -> bytes:
    """Files of rows keep every claim as it was made, and the report reviews them itself."""
    shown = rows if name in _RAW else reviewed(rows)
    return FORMATS[name](shown).encode(errors="replace")


def format_for(path: FilePath, chosen: str | None) -> str:
    """The format chosen, or else the one that the file's suffix stands for."""
    if chosen is not None and chosen not in FORMATS:
        raise ValueError(f"unknown format {quoted(chosen)}: choose from {', '.join(FORMATS)}")
    if name := chosen or _SUFFIXES.get(f".{suffix_of(path)}"):
        return name
    raise ValueError(
        f"cannot tell the format of {quoted(str(path))}: "
        f"name one, or end the name in one of {', '.join(_SUFFIXES)}"
    )


def check_plot(kind: str, path: FilePath | None) -> None:
    if kind not in PLOT_KINDS:
        raise ValueError(f"unknown plot {quoted(kind)}: choose from {', '.join(PLOT_KINDS)}")
    if path is not None and suffix_of(path) not in ("png", "svg", "pdf"):
        raise ValueError(f"a plot is saved as .png, .svg or .pdf, not as {quoted(str(path))}")


def _table(rows: Sequence[Row]) -> str:
    """Every run, and the summary too if that says anything more."""
    repeats = len(by_problem_and_backend(rows)) < len(rows)
    return f"{tables.run_table(rows)}\n" + (f"\n{tables.summary_table(rows)}\n" if repeats else "")


def _text(table: Callable[[Sequence[Row]], tables.Table], if_empty: str = "") -> Writer:
    return lambda rows: f"{str(table(rows)) or if_empty}\n"


FORMATS: dict[str, Writer] = {
    "text": lambda rows: FORMATS["table" if len(rows) <= MOST_LISTED else "summary"](rows),
    "table": _table,
    "summary": _text(tables.summary_table),
    "totals": _text(tables.totals_table),
    "statistics": _text(tables.statistics_table, "no run has statistics: only solvers keep them"),
    "paper": _text(tables.paper_table),
    "versus": _text(tables.versus_table, "there is only one back end"),
    "csv": lambda rows: csv_text(list(map(record, rows))),
    "json": lambda rows: "[\n" + ",\n".join(row_line(row).rstrip() for row in rows) + "\n]\n",
    "jsonl": lambda rows: "".join(map(row_line, rows)),
    "html": lambda rows: load(f"{__package__}.report:report")(rows),  # loads matplotlib
    "tex": lambda rows: f"% Brackets hold 95% intervals.\n{tables.paper_table(rows).latex()}\n",
}
_RAW = ("csv", "json", "jsonl", "html")
OWN_SUFFIX = (*_RAW, "tex")
_SUFFIXES = {".txt": "table", **{f".{name}": name for name in OWN_SUFFIX}}
