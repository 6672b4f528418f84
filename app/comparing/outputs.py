"""What is made of a comparison's rows: text, data files, plots, and an HTML report.

A plot opens no window and leaves pyplot's state alone. The report holds its plots and needs
nothing else.
"""

from __future__ import annotations

import base64
import io
from collections.abc import Callable, Iterator, Sequence
from html import escape
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING, Literal, get_args

from ...model.values import plural, printable, quoted
from ..files import FilePath
from .row_file import csv_text, row_line
from .rows import Row
from .summaries import contradictions
from .tables import (
    conditions,
    phase_table,
    run_table,
    statistics_table,
    summary_table,
    totals_table,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Format = Literal["text", "table", "summary", "totals", "statistics", "csv", "json", "jsonl", "html"]
PlotKind = Literal["time", "solved", "success", "nodes-map", "time-map", "failure-map"]

PLOT_KINDS: tuple[PlotKind, ...] = get_args(PlotKind)
MOST_LISTED = 1_000  # runs that `text` lists one by one
_MOST_REPORTED = 2_000  # runs that the report lists
_MOST_MAPPED = 4  # boards of which the report has heat maps


def written(rows: Sequence[Row], name: str) -> bytes:
    return FORMATS[name](rows).encode(errors="replace")


def format_for(path: FilePath, chosen: str | None) -> str:
    """The format chosen, or else the one that the file's suffix stands for."""
    if chosen is not None and chosen not in FORMATS:
        raise ValueError(f"unknown format {quoted(chosen)}: choose from {', '.join(FORMATS)}")
    if name := chosen or _SUFFIXES.get(Path(path).suffix.lower()):
        return name
    raise ValueError(
        f"cannot tell the format of {quoted(str(path))}: "
        f"name one, or end the name in one of {', '.join(_SUFFIXES)}"
    )


def plot(rows: Sequence[Row], kind: str, narrow: bool = False) -> Figure:
    """A `narrow` figure is laid out to be legible on a phone."""
    kind = plot_kind(kind)
    if not rows:
        raise ValueError("there are no rows to plot")
    from .curves import curves
    from .heat_maps import heat_maps

    return (heat_maps if kind.endswith("-map") else curves)(rows, kind, narrow)


def plot_bytes(figure: Figure, suffix: str) -> bytes:
    stream = io.BytesIO()
    figure.savefig(stream, format=suffix, dpi=120)
    return stream.getvalue()


def plot_kind(word: str) -> PlotKind:
    if word not in PLOT_KINDS:
        raise ValueError(f"unknown plot {quoted(word)}: choose from {', '.join(PLOT_KINDS)}")
    return word


def plot_format(path: FilePath) -> str:
    suffix = Path(path).suffix.lower().lstrip(".")
    if suffix not in ("png", "svg", "pdf"):
        raise ValueError(f"a plot is saved as .png, .svg or .pdf, not as {quoted(str(path))}")
    return suffix


def _text(rows: Sequence[Row]) -> str:
    return _table(rows) if len(rows) <= MOST_LISTED else _summary(rows)


def _table(rows: Sequence[Row]) -> str:
    """Every run, and the summary too if that says anything more."""
    repeats = len({(row.problem, row.backend) for row in rows}) < len(rows)
    return f"{run_table(rows)}\n" + (f"\n{_summary(rows)}" if repeats else "")


def _summary(rows: Sequence[Row]) -> str:
    return f"{summary_table(rows)}\n"


def _statistics(rows: Sequence[Row]) -> str:
    return f"{str(statistics_table(rows)) or 'no run has statistics: only solvers keep them'}\n"


def _report(rows: Sequence[Row]) -> str:
    backends, problems = ({getattr(row, name) for row in rows} for name in ("backend", "problem"))
    clashes = contradictions(rows)
    listed = f"The first {_MOST_REPORTED:,} runs" if len(rows) > _MOST_REPORTED else "Every run"
    return Template(Path(__file__).with_name("report.html").read_text("utf-8")).substitute(
        scope=f"{plural(len(backends), 'back end')} on {plural(len(problems), 'problem')}",
        alarm=f'<div role="alert"><h2>Contradictions</h2>{_list(clashes)}</div>' if clashes else "",
        conditions=_list(conditions(rows)),
        totals=totals_table(rows).html(),
        summary=summary_table(rows).html(),
        plots="\n".join(_plots(rows)) if rows else "",
        phases=phase_table(rows).html(),
        statistics=_statistics_section(rows),
        listed=listed,
        runs=run_table(rows[:_MOST_REPORTED]).html(),
    )


def _list(sentences: list[str]) -> str:
    return f"<ul>{''.join(f'<li>{escape(printable(text))}</li>' for text in sentences)}</ul>"


def _statistics_section(rows: Sequence[Row]) -> str:
    if not any(row.statistics for row in rows):
        return ""
    heading = "<summary>The solvers' own statistics: medians for each problem</summary>"
    return f'<details>{heading}<div class="wide">{statistics_table(rows).html()}</div></details>'


def _plots(rows: Sequence[Row]) -> Iterator[str]:
    from .heat_maps import mappable_boards

    yield _image(rows, "solved", "Runs solved against time")
    yield _image(rows, "time", "Time for each problem")
    if len({row.problem for row in rows}) > 1:
        yield _image(rows, "success", "Success on each problem")
    boards = sorted(mappable_boards(rows), key=lambda runs: runs[0].squares)
    if len(boards) > _MOST_MAPPED:
        yield f"<p>Heat maps of the {_MOST_MAPPED} largest of {len(boards):,} boards:</p>"
    for runs in boards[-_MOST_MAPPED:]:
        effort = "nodes" if any(row.nodes for row in runs) else "time"
        yield _image(runs, f"{effort}-map", f"{runs[0].problem}: {effort} by start square")
        if not all(row.solved for row in runs):
            yield _image(runs, "failure-map", f"{runs[0].problem}: failures by start square")


def _image(rows: Sequence[Row], kind: str, description: str) -> str:
    wide, narrow = (_data_url(plot(rows, kind, slim)) for slim in (False, True))
    return (
        f'<picture><source media="(max-width: 45rem)" srcset="{narrow}">'
        f'<img alt="{escape(description)}" src="{wide}"></picture>'
    )


def _data_url(figure: Figure) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(plot_bytes(figure, 'svg')).decode()}"


FORMATS: dict[str, Callable[[Sequence[Row]], str]] = {
    "text": _text,
    "table": _table,
    "summary": _summary,
    "totals": lambda rows: f"{totals_table(rows)}\n",
    "statistics": _statistics,
    "csv": csv_text,
    "json": lambda rows: "[\n" + ",\n".join(row_line(row).rstrip() for row in rows) + "\n]\n",
    "jsonl": lambda rows: "".join(map(row_line, rows)),
    "html": _report,
}
_SUFFIXES = {".txt": "table", ".csv": "csv", ".json": "json", ".jsonl": "jsonl", ".html": "html"}
