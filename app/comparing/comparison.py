"""The rows of a comparison, and what is made of them: text, data files, plots and a report."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal, get_args

from ...model.values import quoted
from ..files import FilePath, atomic_file, suffix_of
from .row_file import csv_text, read_rows, record, row_line
from .rows import Row
from .summaries import Summary, by_problem_and_backend, contradictions, reviewed, summarise
from .tables import paper_table, run_table, statistics_table, summary_table, totals_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Format = Literal[
    "text", "table", "summary", "totals", "statistics", "paper",
    "csv", "json", "jsonl", "html", "tex",
]  # fmt: skip
PlotKind = Literal[
    "time", "solved", "success", "anytime", "exists", "nodes-map", "time-map", "failure-map"
]

PLOT_KINDS: tuple[PlotKind, ...] = get_args(PlotKind)
MOST_LISTED = 1_000  # runs that `text` lists one by one


class Comparison:
    """The runs of a comparison, as `compare` returns them. It prints as its summary.

    Args:
        rows: Any rows: a part of one comparison, or those of several.

    Attributes:
        rows: A `Row` for each run. The comparison itself iterates over them.

    Examples:
        >>> comparison = compare(["3x3", "3x4"], ["dfs", "warnsdorff"])
        >>> Comparison(row for row in comparison if row.status == "found")
        <Comparison of 2 runs>
    """

    rows: tuple[Row, ...]

    def __init__(self, rows: Iterable[Row]) -> None:
        self.rows = tuple(rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def summary(self) -> list[Summary]:
        """Sum up the runs over their starts and seeds.

        Returns:
            The success rate, medians and worst cases of each back end on each problem.
        """
        return list(map(summarise, by_problem_and_backend(reviewed(self.rows))))

    def contradictions(self) -> list[str]:
        """Find the runs that cannot both be right.

        Returns:
            A sentence for each "impossible", optimum or bound that another run's tour refutes.
        """
        return contradictions(self.rows)

    def to_dataframe(self) -> Any:
        """Hand the rows to pandas.

        Returns:
            A DataFrame, with a column for each field, phase, parameter and statistic.

        Raises:
            ImportError: If pandas is not installed.
        """
        import pandas as pd

        return pd.DataFrame(map(record, self.rows))

    def write(self, path: FilePath, *, format: Format | None = None) -> None:
        """Write the rows, or a report of them.

        Args:
            path: A `.csv`, `.json`, `.jsonl` or `.txt` file, `.html` for a report with plots, or
                `.tex` for the summary as a LaTeX table.
            format: Overrides the suffix: `csv`, `json`, `jsonl`, `html`, `tex`, or one of the
                tables `text`, `table`, `summary`, `totals`, `paper` and `statistics`.

        Raises:
            ValueError: If the format is unknown.
            OSError: If the file cannot be written.
        """
        content = written(self.rows, format_for(path, format))
        with atomic_file(path) as stream:
            stream.write(content)

    def plot(self, kind: PlotKind, path: FilePath | None = None) -> Figure:
        """Plot the runs.

        Args:
            kind: `time`, `success` or whether a tour `exists`, against size or random holes; runs
                `solved` against time; or `anytime`, values and bounds against time. `nodes-map`,
                `time-map` and `failure-map` colour the board by start square.
            path: A `.png`, `.svg` or `.pdf` file to save it in.

        Returns:
            The matplotlib figure.

        Raises:
            ValueError: If the kind or the suffix is unknown, or a map lacks runs from most starts.
        """
        from .plots import plot

        figure = plot(reviewed(self.rows), plot_kind(kind))
        if path is not None:
            with atomic_file(path) as stream:
                figure.savefig(stream, format=plot_format(path), dpi=120)
        return figure

    def __repr__(self) -> str:
        return f"<Comparison of {len(self):,} runs>"

    def __str__(self) -> str:
        return str(summary_table(reviewed(self.rows)))

    def _repr_html_(self) -> str:
        return summary_table(reviewed(self.rows)).html()


class Contradiction(RuntimeError):
    """`compare` raises this if one back end found a tour that another ruled out.

    Attributes:
        comparison: All the rows. Its `contradictions()` says which runs clash.

    Examples:
        >>> try:
        ...     compare("3x4", {"dfs": "dfs", "mine": lambda problem, run: "impossible"})
        ... except Contradiction as error:
        ...     print(*error.comparison.contradictions())
        on 3x4, dfs found a tour (seed 0), but mine claims that there is none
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
    """Read the rows of a comparison, whether or not it has finished.

    Args:
        path: A JSON Lines file, from `compare(save=...)` or `Comparison.write`.

    Returns:
        The rows. Of a run that was made twice, the later one counts.

    Raises:
        ValueError: If a line is not a row, or is in the format of a later release.
        OSError: If the file cannot be read.

    Examples:
        >>> from tempfile import TemporaryDirectory
        >>> with TemporaryDirectory() as folder:
        ...     _ = compare("3x4", "dfs", seeds=2, save=f"{folder}/rows.jsonl")
        ...     read_comparison(f"{folder}/rows.jsonl")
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
    if name := chosen or suffix_format(path):
        return name
    raise ValueError(
        f"cannot tell the format of {quoted(str(path))}: "
        f"name one, or end the name in one of {', '.join(_SUFFIXES)}"
    )


def suffix_format(path: FilePath) -> str | None:
    return _SUFFIXES.get(f".{suffix_of(path)}")


def plot_kind(word: str) -> PlotKind:
    if word not in PLOT_KINDS:
        raise ValueError(f"unknown plot {quoted(word)}: choose from {', '.join(PLOT_KINDS)}")
    return word


def plot_format(path: FilePath) -> str:
    if (suffix := suffix_of(path)) not in ("png", "svg", "pdf"):
        raise ValueError(f"a plot is saved as .png, .svg or .pdf, not as {quoted(str(path))}")
    return suffix


def _table(rows: Sequence[Row]) -> str:
    """Every run, and the summary too if that says anything more."""
    repeats = len(by_problem_and_backend(rows)) < len(rows)
    return f"{run_table(rows)}\n" + (f"\n{summary_table(rows)}\n" if repeats else "")


def _statistics(rows: Sequence[Row]) -> str:
    return f"{str(statistics_table(rows)) or 'no run has statistics: only solvers keep them'}\n"


def _report(rows: Sequence[Row]) -> str:
    from .report import report  # loads matplotlib

    return report(rows)


FORMATS: dict[str, Callable[[Sequence[Row]], str]] = {
    "text": lambda rows: FORMATS["table" if len(rows) <= MOST_LISTED else "summary"](rows),
    "table": _table,
    "summary": lambda rows: f"{summary_table(rows)}\n",
    "totals": lambda rows: f"{totals_table(rows)}\n",
    "statistics": _statistics,
    "paper": lambda rows: f"{paper_table(rows)}\n",
    "csv": csv_text,
    "json": lambda rows: "[\n" + ",\n".join(row_line(row).rstrip() for row in rows) + "\n]\n",
    "jsonl": lambda rows: "".join(map(row_line, rows)),
    "html": _report,
    "tex": lambda rows: f"% Brackets hold 95% confidence intervals.\n{paper_table(rows).latex()}\n",
}
_RAW = ("csv", "json", "jsonl", "html")
OWN_SUFFIX = (*_RAW, "tex")
_SUFFIXES = {".txt": "table", **{f".{name}": name for name in OWN_SUFFIX}}
