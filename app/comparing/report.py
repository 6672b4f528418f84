"""The HTML report: one page that holds its plots and needs nothing else."""

import base64
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path
from string import Template

from ...model.values import plural, printable
from .contradictions import contradictions
from .plots import picture, plot
from .rows import PHASES, Row, grouped
from .tables import (
    Table,
    conditions,
    duration,
    run_table,
    statistics_table,
    summary_table,
    totals_table,
)

MOST_LISTED = 2_000
_MOST_MAPPED = 4


def report(rows: Sequence[Row]) -> str:
    backends, problems = ({getattr(row, name) for row in rows} for name in ("backend", "problem"))
    clashes = contradictions(rows)
    listed = f"The first {MOST_LISTED:,} runs" if len(rows) > MOST_LISTED else "Every run"
    return Template(Path(__file__).with_name("report.html").read_text("utf-8")).substitute(
        scope=f"{plural(len(backends), 'back end')} on {plural(len(problems), 'problem')}",
        alarm=f'<div role="alert"><h2>Contradictions</h2>{_list(clashes)}</div>' if clashes else "",
        conditions=_list(conditions(rows)),
        totals=html_table(totals_table(rows)),
        summary=html_table(summary_table(rows)),
        plots="\n".join(_plots(rows)) if rows else "",
        phases=html_table(_phase_table(rows)),
        statistics=_statistics(rows),
        listed=listed,
        runs=html_table(run_table(rows[:MOST_LISTED])),
    )


def html_table(table: Table) -> str:
    """Each cell carries its column's heading, for a screen that is too narrow for columns."""
    attributes = [
        f'data-heading="{escape(heading)}" style="text-align:{"right" if numeric else "left"}"'
        for heading, numeric in zip(table.columns, table.numeric(), strict=True)
    ]

    def line(tag: str, cells: Sequence[str]) -> str:
        pairs = zip(cells, attributes, strict=True)
        tags = (f"<{tag} {more}>{escape(cell)}</{tag}>" for cell, more in pairs)
        return f"<tr>{''.join(tags)}</tr>\n"

    body = "".join(line("td", cells) for cells in table.lines())
    return f"<table><thead>{line('th', list(table.columns))}</thead><tbody>{body}</tbody></table>"


def _list(sentences: list[str]) -> str:
    return f"<ul>{''.join(f'<li>{escape(printable(text))}</li>' for text in sentences)}</ul>"


def _statistics(rows: Sequence[Row]) -> str:
    if not any(row.statistics for row in rows):
        return ""
    heading = "<summary>The solvers' own statistics: medians for each problem</summary>"
    return (
        f'<details>{heading}<div class="wide">{html_table(statistics_table(rows))}</div></details>'
    )


def _phase_table(rows: Sequence[Row]) -> Table:
    backends = grouped(rows, lambda row: row.backend)
    totals = {
        phase: [duration(sum(r.timings.get(phase, 0) for r in runs)) for runs in backends.values()]
        for phase in PHASES
    }
    return Table({"backend": list(map(printable, backends)), **totals})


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
    wide, narrow = (_address(picture(plot(rows, kind, slim), "svg")) for slim in (False, True))
    return (
        f'<picture><source media="(max-width: 45rem)" srcset="{narrow}">'
        f'<img alt="{escape(description)}" src="{wide}"></picture>'
    )


def _address(svg: bytes) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
