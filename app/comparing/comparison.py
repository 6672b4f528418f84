"""The rows of a comparison, and the ways to look at them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from ..files import FilePath, atomic_file
from .outputs import Format, PlotKind, format_for, plot, plot_bytes, plot_format, written
from .row_file import read_rows, record
from .rows import Row
from .summaries import Summary, contradictions, reviewed, summaries
from .tables import summary_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure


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
        return summaries(self.rows)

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
        figure = plot(self.rows, kind)
        if path is not None:
            content = plot_bytes(figure, plot_format(path))
            with atomic_file(path) as stream:
                stream.write(content)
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
