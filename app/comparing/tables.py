"""Rows and summaries as tables for people."""

import statistics
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from html import escape
from typing import Any, NamedTuple

from ...model.values import plural, printable
from .rows import PHASES, STATUSES, Row, grouped, problem_title, start_text, unused_name
from .summaries import Statistic, seconds_of, summarise, total_seconds

_WORDY = {"problem", "backend", "status", "outcomes", "reason", "statistic"}


class Table(NamedTuple):
    """Columns of cells by their heading."""

    columns: dict[str, list[str]]

    def __str__(self) -> str:
        padded = []
        for heading, cells in self.columns.items():
            width = max(map(len, [heading, *cells]))
            pad = str.ljust if heading in _WORDY else str.rjust
            padded.append([pad(cell, width) for cell in [heading, *cells]])
        return "\n".join("  ".join(line).rstrip() for line in zip(*padded, strict=True))

    def html(self) -> str:
        """Each cell carries its column's heading, for a screen that is too narrow for columns."""

        def cell(tag: str, heading: str, text: str) -> str:
            style = f"text-align:{'left' if heading in _WORDY else 'right'}"
            return f'<{tag} data-heading="{escape(heading)}" style="{style}">{escape(text)}</{tag}>'

        def line(tag: str, texts: Iterable[str]) -> str:
            return f"<tr>{''.join(map(partial(cell, tag), self.columns, texts))}</tr>\n"

        body = "".join(line("td", texts) for texts in zip(*self.columns.values(), strict=True))
        return f"<table><thead>{line('th', self.columns)}</thead><tbody>{body}</tbody></table>"


def run_table(rows: Sequence[Row]) -> Table:
    several_seeds = any(row.seed for row in rows)
    return _table(
        {
            "problem": row.problem,
            "start": start_text(row.start),
            "seed": str(row.seed) if several_seeds else "",
            "backend": row.backend,
            "status": _status(row),
            "time": "" if row.status == "unsupported" else _shown(seconds_of(row), duration),
            "nodes": "" if row.status == "unsupported" else f"{row.nodes:,}",
            "value": _value(row.objective) + _optimality(row),
            "reason": "" if row.status in ("found", "impossible", "timeout") else row.reason or "",
        }
        for row in rows
    )


def summary_table(rows: Sequence[Row]) -> Table:
    return _table(
        {
            "problem": problem_title(runs),
            "backend": summary.backend,
            "runs": f"{summary.runs:,}",
            "solved": percentage(summary.success),
            "median time": _shown(summary.median_seconds, duration),
            "worst time": _shown(summary.worst_seconds, duration),
            "median nodes": _shown(summary.median_nodes, "{:,.0f}".format),
            "worst nodes": _shown(summary.worst_nodes, "{:,.0f}".format),
            "best value": _value(summary.best_objective),
            "outcomes": _outcomes(runs),
        }
        for runs in grouped(rows, lambda row: (row.problem, row.backend)).values()
        for summary in [summarise(runs)]
    )


def totals_table(rows: Sequence[Row]) -> Table:
    """Each back end over all the problems."""
    return _table(
        {
            "backend": backend,
            "runs": f"{len(runs):,}",
            "solved": percentage(summarise(runs).success),
            "total time": _shown(total_seconds(runs), duration),
            "outcomes": _outcomes(runs),
        }
        for backend, runs in grouped(rows, lambda row: row.backend).items()
    )


def statistics_table(rows: Sequence[Row]) -> Table:
    """The solvers' own figures side by side: for each problem, the median over its runs."""
    taken: dict[str, Any] = dict.fromkeys(("problem", "statistic"))
    headings = {
        row.backend: unused_name(printable(row.backend), taken, row.backend) for row in rows
    }
    lines = []
    for runs in grouped(rows, lambda row: row.problem).values():
        by_backend = grouped(runs, lambda row: row.backend)
        for name in dict.fromkeys(name for row in runs for name in row.statistics):
            cells = {headings[each]: _typical(by_backend.get(each, []), name) for each in headings}
            lines.append({"problem": problem_title(runs), "statistic": name, **cells})
    return _table(lines)


def phase_table(rows: Sequence[Row]) -> Table:
    backends = grouped(rows, lambda row: row.backend)
    totals = {
        phase: [duration(sum(r.timings.get(phase, 0) for r in runs)) for runs in backends.values()]
        for phase in PHASES
    }
    return Table({"backend": list(map(printable, backends)), **totals})


def conditions(rows: Sequence[Row]) -> list[str]:
    """A sentence for each set of limits, machine and versions, and for each set of parameters."""
    sentences = []
    for runs in grouped(rows, lambda r: (r.time_limit, r.threads, str(r.environment))).values():
        row, seeds = runs[0], {row.seed for row in runs}
        limit = "no time limit" if row.time_limit is None else f"time limit {row.time_limit:g} s"
        low, high = min(seeds), max(seeds)
        drawn = f"seed {low}" if low == high else f"{len(seeds):,} seeds from {low} to {high}"
        facts = ", ".join(f"{k} {v}" for k, v in row.environment.items() if v is not None)
        terms = f"{drawn}, {limit}, {plural(row.threads, 'thread')} each"
        sentences.append(printable(f"{plural(len(runs), 'run')}: {terms}; {facts}."))
    for runs in grouped(rows, lambda row: (row.backend, str(row.parameters))).values():
        if given := ", ".join(f"{name}={value}" for name, value in runs[0].parameters.items()):
            sentences.append(
                printable(f"{plural(len(runs), 'run')} of {runs[0].backend}: {given}.")
            )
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


def _table(lines: Iterable[dict[str, str]]) -> Table:
    """Empty columns are left out."""
    columns: dict[str, list[str]] = {}
    for line in lines:
        for heading, cell in line.items():
            columns.setdefault(heading, []).append(printable(cell))
    return Table({heading: cells for heading, cells in columns.items() if any(cells)})


def _status(row: Row) -> str:
    return "claimed impossible" if row.status == "impossible" and row.claimed else row.status


def _optimality(row: Row) -> str:
    if not row.optimal or row.objective is None:
        return ""
    return " (claimed optimal)" if row.claimed else " (optimal)"


def _outcomes(runs: list[Row]) -> str:
    counts = Counter(map(_status, sorted(runs, key=lambda row: STATUSES.index(row.status))))
    return ", ".join(f"{count:,} {status}" for status, count in counts.items())


def _typical(runs: list[Row], statistic: str) -> str:
    """The median of numbers, and of anything else the commonest."""
    values = [row.statistics[statistic] for row in runs if statistic in row.statistics]
    if not values:
        return ""
    if any(type(value) not in (int, float) for value in values):
        return statistics.mode(map(str, values))
    median = statistics.median(values)
    return f"{median:,.0f}" if abs(median) >= 1000 else f"{median:.4g}"


def _shown(statistic: Statistic | None, words: Callable[[float], str]) -> str:
    return "" if statistic is None else ">" * statistic.at_least + words(statistic.value)


def _value(objective: float | None) -> str:
    return "" if objective is None else f"{objective:g}"
