"""The report of a comparison: one HTML page, which holds its plots and needs nothing else."""

import base64
import io
from collections.abc import Iterator, Sequence
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from ...model.values import plural, printable
from . import tables
from .plots import mappable_boards, plot, varies_holes
from .rows import Row, grouped, problem_title
from .summaries import contradictions, is_settled, reviewed

_MOST_REPORTED = 2_000  # runs that the report lists
_MOST_MAPPED = 4  # boards of which the report has heat maps
_MOST_PANELS = 12  # back ends whose effort it maps
_MOST_TITLED = 3  # problems that the report's title names
_MOST_ALARMS = 5  # contradictions that the report spells out at its top


def report(given: Sequence[Row]) -> str:
    clashes, rows = contradictions(given), reviewed(given)
    if len(clashes) > _MOST_ALARMS:
        clashes[_MOST_ALARMS - 1 :] = [f"and {len(clashes) - _MOST_ALARMS + 1:,} more"]
    backends = grouped(rows, lambda row: row.backend)
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["printable"] = printable
    page = environment.from_string(Path(__file__).with_name("report.html").read_text("utf-8"))
    return page.render(
        scope=f"{plural(len(backends), 'back end')} on {_problems(rows)}",
        rows=rows,
        tables=tables,
        clashes=clashes,
        failures=[(name, tables.failure_table(runs)) for name, runs in backends.items()],
        plots=_plots(rows) if rows else (),
        data_url=_data_url,
        most_listed=_MOST_REPORTED,
    )


def _problems(rows: Sequence[Row]) -> str:
    titles = list(map(problem_title, grouped(rows, lambda row: row.problem).values()))
    if len(titles) > _MOST_TITLED:
        return f"{len(titles):,} problems ({titles[0]} … {titles[-1]})"
    return "; ".join(titles) or "no problem"


def _plots(rows: Sequence[Row]) -> Iterator[tuple[Sequence[Row], str | None, str]]:
    """The rows, the kind and the description of each plot. Words without a kind are a note."""
    if any(row.trace or row.objective is not None for row in rows):
        yield rows, "anytime", "Values and bounds against time"
    if varies_holes(rows):
        yield rows, "exists", "The share of problems that have a tour"
    yield rows, "solved", "Runs solved against time"
    yield rows, "time", "Time for each problem"
    if len({row.problem for row in rows}) > 1:
        yield rows, "success", "Success on each problem"
    boards = sorted(mappable_boards(rows), key=lambda runs: runs[0].squares)
    if len(boards) > _MOST_MAPPED:
        yield (), None, f"Heat maps of the {_MOST_MAPPED} largest of {len(boards):,} boards:"
    for runs in boards[-_MOST_MAPPED:]:
        effort = "nodes" if any(row.nodes for row in runs) else "time"
        if len({row.backend for row in runs}) <= _MOST_PANELS:
            yield runs, f"{effort}-map", f"{runs[0].problem}: {effort} by start square"
        failing = {row.backend for row in runs if not is_settled(row)}
        if mappable_boards(own := [row for row in runs if row.backend in failing]):
            yield own, "failure-map", f"{runs[0].problem}: failures by start square"


def _data_url(rows: Sequence[Row], kind: str, narrow: bool) -> str:
    stream = io.BytesIO()
    plot(rows, kind, narrow).savefig(stream, format="svg", dpi=120)
    return f"data:image/svg+xml;base64,{base64.b64encode(stream.getvalue()).decode()}"
