"""Plots with a line for each back end: time and success against size, and runs against time."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter, PercentFormatter

from .lettering import label
from .rows import TIMEOUT, UNSUPPORTED, Row, grouped
from .summaries import Summary, seconds_of, summarise
from .tables import duration

Style = dict[str, Any]

SHORTEST = 1e-6  # seconds; a logarithmic axis has no 0
_MARKERS = "osDvPp*h"
_TIMED_OUT: Style = {"marker": "^", "markersize": 10, "markerfacecolor": "none", "linestyle": ""}
_UNSOLVED: Style = {"marker": "x", "markersize": 7, "linestyle": ""}


def curves(rows: Sequence[Row], kind: str) -> Figure:
    figure = Figure(figsize=(8.5, 4.5), layout="constrained")
    axes = figure.subplots()
    axes.grid(alpha=0.25)
    backends = grouped(rows, lambda row: row.backend)
    styles = [
        {"color": f"C{number % 10}", "marker": _MARKERS[number % 8], "markersize": 4}
        for number in range(len(backends))
    ]
    series = list(zip(backends.values(), styles, strict=True))
    keys = {"time": _time, "solved": _solved, "success": _success}[kind](axes, rows, series)
    names = [label(name) for name in backends] + list(keys)
    marks = styles + [{**style, "color": "0.3"} for style in keys.values()]
    figure.legend([Line2D([], [], **m) for m in marks], names, loc="outside right upper")
    return figure


Series = list[tuple[list[Row], Style]]


def _time(axes: Axes, rows: Sequence[Row], series: Series) -> dict[str, Style]:
    """Draws the plot, and returns what the legend must explain beside the back ends."""
    keys = {}
    for runs, style in series:
        points = [
            (
                size,
                max(each.median_seconds.value, SHORTEST),
                max(each.worst_seconds.value, SHORTEST),
            )
            for size, each in _by_size(runs).items()
            if each.median_seconds and each.worst_seconds
        ]
        if not points:
            continue
        sizes, medians, worsts = zip(*points, strict=True)
        axes.plot(sizes, medians, **style)
        axes.vlines(sizes, medians, worsts, color=style["color"], alpha=0.5, linewidth=1)
        axes.plot(sizes, worsts, color=style["color"], marker="_", linestyle="")
        late = [row for row in runs if row.status == TIMEOUT]
        failed = [
            row for row in runs if not row.solved and row.status not in (TIMEOUT, UNSUPPORTED)
        ]
        for name, marked, mark in (("timed out", late, _TIMED_OUT), ("failed", failed, _UNSOLVED)):
            if marked:
                at = {size: summarise(r).median_seconds for size, r in _sizes(marked).items()}
                heights = [max(median.value, SHORTEST) for median in at.values() if median]
                axes.plot(list(at), heights, color=style["color"], **mark)
                keys[name] = mark
    _size_axis(axes, rows)
    axes.set(yscale="log", ylabel="time", title="Time against size: median, and up to the worst")
    _label_times(axes.yaxis)
    return keys


def _solved(axes: Axes, rows: Sequence[Row], series: Series) -> dict[str, Style]:
    spent = [max(seconds_of(row).value, SHORTEST) for row in rows if row.status != UNSUPPORTED]
    first, last = min(spent, default=SHORTEST), max(spent, default=1.0)
    for runs, style in series:
        times = sorted(max(row.seconds, SHORTEST) for row in runs if row.solved)
        counts = [0, *range(1, len(times) + 1), len(times)]
        axes.step([first, *times, last], counts, where="post", markevery=[len(times)], **style)
    total = max(len(runs) for runs, _ in series)
    every: Style = {"linestyle": ":", "linewidth": 1}
    axes.axhline(total, color="0.3", **every)
    axes.set(xscale="log", xlabel="time allowed for each run", ylabel="runs solved")
    axes.set(ylim=(-0.03 * total, 1.05 * total), title="Problems solved against time")
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    _label_times(axes.xaxis)
    return {"all runs": every}


def _success(axes: Axes, rows: Sequence[Row], series: Series) -> dict[str, Style]:
    for runs, style in series:
        sizes = _by_size(runs)
        axes.plot(list(sizes), [summary.success for summary in sizes.values()], **style)
    _size_axis(axes, rows)
    axes.set(ylim=(-0.03, 1.03), ylabel="runs solved", title="Success against size")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return {}


def _sizes(runs: Sequence[Row]) -> dict[int, list[Row]]:
    return dict(sorted(grouped(runs, lambda row: row.squares).items()))


def _by_size(runs: list[Row]) -> dict[int, Summary]:
    return {size: summarise(same) for size, same in _sizes(runs).items()}


def _size_axis(axes: Axes, rows: Sequence[Row]) -> None:
    """Ticks stand at sizes that were run, as many as fit, under the board's name if it has one."""
    sizes = _sizes(rows)
    gap = (max(sizes) / min(sizes)) ** (1 / 11)
    ticks: dict[int, str] = {}
    for size in reversed(sizes):
        if not ticks or min(ticks) / size >= gap:
            shapes = {f"{row.rows}x{row.cols}" if row.rows else "" for row in sizes[size]}
            ticks[size] = f"{size:,}\n{shapes.pop() if len(shapes) == 1 else ''}"
    axes.set(xscale="log", xlabel="squares")
    axes.set_xticks(list(ticks), list(ticks.values()), fontsize=8)
    axes.set_xticks([], minor=True)


def _label_times(axis: Any) -> None:
    low, high = axis.get_view_interval()
    words = FuncFormatter(lambda seconds, _: duration(seconds))
    axis.set_major_formatter(words)
    axis.set_minor_formatter(words if high / low < 10 else NullFormatter())
