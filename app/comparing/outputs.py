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
from .rows import Row, grouped, problem_title
from .summaries import contradictions, is_settled, reviewed
from .tables import (
    Table,
    best_table,
    conditions,
    failure_table,
    paper_table,
    phase_table,
    run_table,
    statistics_table,
    summary_table,
    totals_table,
)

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
_MOST_REPORTED = 2_000  # runs that the report lists
_MOST_MAPPED = 4  # boards of which the report has heat maps
_MOST_PANELS = 12  # back ends whose effort it maps
_MOST_TITLED = 3  # problems that the report's title names
_MOST_ALARMS = 5  # contradictions that the report spells out at its top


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
    return _SUFFIXES.get(Path(path).suffix.lower())


def plot(rows: Sequence[Row], kind: str, narrow: bool = False) -> Figure:
    """A `narrow` figure is laid out to be legible on a phone."""
    kind = plot_kind(kind)
    if not rows:
        raise ValueError("there are no rows to plot")
    from .curves import anytime, curves
    from .heat_maps import heat_maps

    if kind == "anytime":
        return anytime(reviewed(rows), narrow)
    return (heat_maps if kind.endswith("-map") else curves)(reviewed(rows), kind, narrow)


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
    clashes, rows = contradictions(rows), reviewed(rows)
    if len(clashes) > _MOST_ALARMS:
        clashes[_MOST_ALARMS - 1 :] = [f"and {len(clashes) - _MOST_ALARMS + 1:,} more"]
    listed = f"The first {_MOST_REPORTED:,} runs" if len(rows) > _MOST_REPORTED else "Every run"
    has_aims = any(row.aim for row in rows)
    return Template(Path(__file__).with_name("report.html").read_text("utf-8")).substitute(
        scope=escape(printable(_scope(rows))),
        alarm=f'<div role="alert"><h2>Contradictions</h2>{_list(clashes)}</div>' if clashes else "",
        best=f"<h2>Best tours</h2>{_wide(best_table(rows))}" if has_aims else "",
        aims="" if has_aims else "hidden",
        conditions=_list(conditions(rows)),
        totals=totals_table(rows).html(),
        failures=_failures(rows),
        summary=summary_table(rows).html(),
        paper=paper_table(rows).html(),
        plots="\n".join(_plots(rows)) if rows else "",
        phases=phase_table(rows).html(),
        statistics=_statistics_section(rows),
        listed=listed,
        runs=run_table(rows[:_MOST_REPORTED]).html(),
    )


def _scope(rows: Sequence[Row]) -> str:
    titles = list(map(problem_title, grouped(rows, lambda row: row.problem).values()))
    problems = "; ".join(titles) or "no problem"
    if len(titles) > _MOST_TITLED:
        problems = f"{len(titles):,} problems ({titles[0]} … {titles[-1]})"
    return f"{plural(len({row.backend for row in rows}), 'back end')} on {problems}"


def _wide(table: Table) -> str:
    return f'<div class="wide">{table.html()}</div>'


def _failures(rows: Sequence[Row]) -> str:
    sections = [
        f"<h3>{escape(printable(name))}</h3>{_wide(table)}"
        for name, runs in grouped(rows, lambda row: row.backend).items()
        if (table := failure_table(runs)).columns
    ]
    return "\n".join(["<h2>What went wrong</h2>", *sections]) if sections else ""


def _list(sentences: list[str]) -> str:
    return f"<ul>{''.join(f'<li>{escape(printable(text))}</li>' for text in sentences)}</ul>"


def _statistics_section(rows: Sequence[Row]) -> str:
    if not any(row.statistics for row in rows):
        return ""
    heading = "<summary>The solvers' own statistics: medians for each problem</summary>"
    return f"<details>{heading}{_wide(statistics_table(rows))}</details>"


def _plots(rows: Sequence[Row]) -> Iterator[str]:
    from .curves import varies_holes
    from .heat_maps import mappable_boards

    if any(row.trace or row.objective is not None for row in rows):
        yield _image(rows, "anytime", "Values and bounds against time")
    if varies_holes(rows):
        yield _image(rows, "exists", "The share of problems that have a tour")
    yield _image(rows, "solved", "Runs solved against time")
    yield _image(rows, "time", "Time for each problem")
    if len({row.problem for row in rows}) > 1:
        yield _image(rows, "success", "Success on each problem")
    boards = sorted(mappable_boards(rows), key=lambda runs: runs[0].squares)
    if len(boards) > _MOST_MAPPED:
        yield f"<p>Heat maps of the {_MOST_MAPPED} largest of {len(boards):,} boards:</p>"
    for runs in boards[-_MOST_MAPPED:]:
        effort = "nodes" if any(row.nodes for row in runs) else "time"
        if len({row.backend for row in runs}) <= _MOST_PANELS:
            yield _image(runs, f"{effort}-map", f"{runs[0].problem}: {effort} by start square")
        failing = {row.backend for row in runs if not is_settled(row)}
        if own := [row for row in runs if row.backend in failing]:
            yield _image(own, "failure-map", f"{runs[0].problem}: failures by start square")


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
