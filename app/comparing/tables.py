"""Rows and summaries as tables: cells for people, and flat records for CSV and pandas."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from ...model.values import plural
from .row_file import row_data
from .rows import FOUND, IMPOSSIBLE, TIMEOUT, UNSUPPORTED, Row, grouped, start_text
from .summaries import Statistic, seconds_of, summaries

_WORDY = {"problem", "backend", "status", "outcomes", "reason"}


class Table(NamedTuple):
    """Columns of cells by their heading."""

    columns: dict[str, list[str]]

    def lines(self) -> Iterable[tuple[str, ...]]:
        return zip(*self.columns.values(), strict=True)

    def numeric(self) -> list[bool]:
        return [heading not in _WORDY for heading in self.columns]

    def __str__(self) -> str:
        padded = []
        for (heading, cells), numeric in zip(self.columns.items(), self.numeric(), strict=True):
            width = max(map(len, [heading, *cells]))
            pad = str.rjust if numeric else str.ljust
            padded.append([pad(cell, width) for cell in [heading, *cells]])
        return "\n".join("  ".join(line).rstrip() for line in zip(*padded, strict=True))


def run_table(rows: Sequence[Row]) -> Table:
    several_seeds = any(row.seed for row in rows)
    return _table(
        {
            "problem": row.problem,
            "start": start_text(row.start),
            "seed": str(row.seed) if several_seeds else "",
            "backend": row.backend,
            "status": row.status,
            "time": "" if row.status == UNSUPPORTED else _shown(seconds_of(row), duration),
            "nodes": "" if row.status == UNSUPPORTED else f"{row.nodes:,}",
            "value": _value(row.objective) + (" (optimal)" if row.optimal else ""),
            "reason": "" if row.status in (FOUND, IMPOSSIBLE, TIMEOUT) else row.reason or "",
        }
        for row in rows
    )


def summary_table(rows: Sequence[Row]) -> Table:
    return _table(
        {
            "problem": summary.problem,
            "backend": summary.backend,
            "runs": f"{summary.runs:,}",
            "solved": percentage(summary.success),
            "median time": _shown(summary.median_seconds, duration),
            "worst time": _shown(summary.worst_seconds, duration),
            "median nodes": _shown(summary.median_nodes, "{:,.0f}".format),
            "worst nodes": _shown(summary.worst_nodes, "{:,.0f}".format),
            "best value": _value(summary.best_objective),
            "outcomes": ", ".join(f"{n:,} {status}" for status, n in summary.statuses.items()),
        }
        for summary in summaries(rows)
    )


def conditions(rows: Sequence[Row]) -> list[str]:
    """A sentence for each set of limits, machine and versions that the rows were made with."""
    sentences = []
    for runs in grouped(rows, lambda r: (r.time_limit, r.threads, str(r.environment))).values():
        row, seeds = runs[0], {row.seed for row in runs}
        limit = "no time limit" if row.time_limit is None else f"time limit {row.time_limit:g} s"
        low, high = min(seeds), max(seeds)
        drawn = f"seed {low}" if low == high else f"{len(seeds):,} seeds from {low} to {high}"
        facts = ", ".join(f"{k} {v}" for k, v in row.environment.items() if v is not None)
        terms = f"{drawn}, {limit}, {plural(row.threads, 'thread')} each"
        sentences.append(printable(f"{plural(len(runs), 'run')}: {terms}; {facts}."))
    return sentences


def duration(seconds: float) -> str:
    """
    >>> duration(0.000123), duration(2), duration(1234.5)
    ('0.123 ms', '2 s', '1,234 s')
    """
    if seconds >= 100:
        return f"{seconds:,.0f} s"
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def percentage(share: float) -> str:
    """Only all is 100%, and only none is 0%."""
    return f"{share:.0%}" if share in (0, 1) else f"{min(max(share, 0.001), 0.999):.1%}"


def printable(text: str) -> str:
    """A user's text on one line, with nothing in it that a terminal would obey."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def record(row: Row) -> dict[str, Any]:
    """A row with a plain value in every column."""
    data = row_data(row)
    timings, environment = data.pop("timings"), data.pop("environment")
    data.update(start=start_text(row.start) or None, holes=" ".join(map(start_text, row.holes)))
    return {**data, **timings, **environment}


def csv_text(rows: Sequence[Row]) -> str:
    records = [record(row) for row in rows]
    text = io.StringIO()
    writer = csv.DictWriter(text, list({name: None for each in records for name in each}))
    writer.writeheader()
    writer.writerows({name: _inert(value) for name, value in each.items()} for each in records)
    return text.getvalue()


def _inert(value: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from reading text as a formula."""
    formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if formula else value


def _table(lines: Iterable[dict[str, str]]) -> Table:
    """Empty columns are left out."""
    columns: dict[str, list[str]] = {}
    for line in lines:
        for heading, cell in line.items():
            columns.setdefault(heading, []).append(printable(cell))
    return Table({heading: cells for heading, cells in columns.items() if any(cells)})


def _shown(statistic: Statistic | None, words: Callable[[float], str]) -> str:
    return "" if statistic is None else ">" * statistic.at_least + words(statistic.value)


def _value(objective: float | None) -> str:
    return "" if objective is None else f"{objective:g}"
