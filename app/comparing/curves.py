"""Plots with a line for each back end: time and success against size, and runs against time.

Different problems are never pooled.
"""

import textwrap
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import (
    FuncFormatter,
    LogLocator,
    MaxNLocator,
    NullFormatter,
    PercentFormatter,
)

from ...model.values import printable
from .rows import Row, grouped, problem_title
from .summaries import Statistic, Summary, seconds_of, summaries
from .tables import duration

Style = dict[str, Any]

SHORTEST = 1e-6  # seconds; a logarithmic axis has no 0
SMALL = 8  # points: the smallest lettering
NARROW = 3.9  # inches: shown across a phone, the smallest lettering is then 10 pixels high
_LONGEST = 60  # letters of a name
_MOST_NAMED = 60  # problems along an axis

# Where lines coincide, different dashes and hollow marks show through each other.
_MARKERS = "osDv+p*h"
_DASHES = [(0, (4, 3)), (0, (1, 2)), (0, (6, 2, 1, 2)), (0, (2, 5))]
_TIMED_OUT: Style = {"marker": "^", "markersize": 13, "markerfacecolor": "none", "linestyle": ""}
_UNSOLVED: Style = {"marker": "x", "markersize": 10, "linestyle": ""}
_ALL_RUNS: Style = {"linestyle": ":", "linewidth": 1}


class Series(NamedTuple):
    """One back end's runs, and how they are drawn."""

    runs: list[Row]
    style: Style
    shift: float  # from a problem's place, as a share of the room that it has


class SizeAxis:
    """Sizes from left to right. Lines join the problems, unless two of them have one size.

    Each back end's marks stand aside by its `shift`, so that equal results do not hide each other.
    """

    inches = 4.0  # the height that it needs
    caption = "against size"
    direction = "y"  # of the values

    def __init__(self, axes: Axes, problems: Mapping[str, list[Row]], narrow: bool) -> None:
        self.axes, self.values = axes, axes.yaxis
        self._sizes = {name: runs[0].squares for name, runs in problems.items()}
        self._joined = len(set(self._sizes.values())) == len(problems)
        sizes = grouped((runs[0] for runs in problems.values()), lambda row: row.squares)
        nearest = min((larger / size for size, larger in pairwise(sizes)), default=2)
        self._room = min(nearest, (max(sizes) / min(sizes)) ** 0.1) if len(sizes) > 1 else nearest
        gap = (max(sizes) / min(sizes)) ** (1 / (4 if narrow else 11))
        ticks: dict[int, str] = {}  # as many as fit, with the board's name if it has just one
        for size in reversed(sizes):
            if not ticks or min(ticks) / size >= gap:
                shapes = {"x".join(map(str, row.sides)) for row in sizes[size]}
                ticks[size] = f"{size:,}\n{shapes.pop() if len(shapes) == 1 else ''}"
        axes.set(xscale="log", xlabel="squares")
        axes.set_xlim(min(sizes) / self._room, max(sizes) * self._room)
        axes.set_xticks(list(ticks), list(ticks.values()), fontsize=SMALL)
        axes.set_xticks([], minor=True)

    def mark(self, values: Mapping[str, float], shift: float, style: Style) -> None:
        style = style if self._joined else {**style, "linestyle": ""}
        places = [self._place(name, shift) for name in values]
        self.axes.plot(places, list(values.values()), **style)

    def span(self, name: str, ends: Sequence[float], shift: float, style: Style) -> None:
        self.axes.plot([self._place(name, shift)] * 2, ends, marker="_", markevery=[1], **style)

    def _place(self, name: str, shift: float) -> float:
        return float(self._sizes[name] * self._room**shift)


class NameAxis:
    """A band for each problem, from the top down. In it, each back end has its own `shift`."""

    caption = "by problem"
    direction = "x"

    def __init__(self, axes: Axes, problems: Mapping[str, list[Row]], narrow: bool) -> None:
        self.axes, self.values = axes, axes.xaxis
        self.inches = 1.2 + 0.45 * len(problems)
        self._places = {name: place for place, name in enumerate(problems)}
        names = [label(problem_title(runs), 20 if narrow else 40) for runs in problems.values()]
        axes.set_yticks(range(len(names)), names, fontsize=SMALL)
        axes.set_ylim(len(names) - 0.5, -0.5)
        axes.yaxis.grid(False)
        for place in range(0, len(names), 2):
            axes.axhspan(place - 0.5, place + 0.5, color="0.95", zorder=0)

    def mark(self, values: Mapping[str, float], shift: float, style: Style) -> None:
        places = [self._places[name] + shift for name in values]
        self.axes.plot(list(values.values()), places, **{**style, "linestyle": ""})

    def span(self, name: str, ends: Sequence[float], shift: float, style: Style) -> None:
        self.axes.plot(ends, [self._places[name] + shift] * 2, marker="|", markevery=[1], **style)


def curves(rows: Sequence[Row], kind: str, narrow: bool) -> Figure:
    figure = Figure(layout="constrained")
    axes = figure.subplots()
    axes.grid(alpha=0.25)
    axes.tick_params(which="both", labelsize=SMALL)
    backends = grouped(rows, lambda row: row.backend)
    series = [
        Series(runs, _style(number), 0.8 * (number + 0.5) / len(backends) - 0.4)
        for number, runs in enumerate(backends.values())
    ]
    if kind == "solved":
        keys, height = _solved(axes, rows, series, narrow), SizeAxis.inches
    else:
        axis = _problem_axis(axes, rows, narrow)
        keys = _time(axis, series, narrow) if kind == "time" else _success(axis, series)
        height = axis.inches

    names = [label(name, 36) for name in backends] + list(keys)
    styles = [each.style for each in series] + [{**key, "color": "0.3"} for key in keys.values()]
    marks = [Line2D([], [], **style) for style in styles]
    if narrow:
        columns = 2 if max(map(len, names)) <= 16 else 1
        figure.set_size_inches(NARROW, height + 0.22 * len(names) / columns)
        figure.legend(marks, names, loc="outside lower center", ncols=columns, handlelength=3)
    else:
        figure.set_size_inches(8.5, height + 0.5)
        figure.legend(marks, names, loc="outside right center", handlelength=3)
    return figure


def label(name: str, width: int = _LONGEST) -> str:
    """A user's name for something, which matplotlib must neither typeset nor hide.

    It is broken into lines of `width` letters.
    """
    text = printable(name if len(name) <= _LONGEST else f"{name[: _LONGEST - 1]}…")
    return " " * text.startswith("_") + textwrap.fill(text, width).replace("$", r"\$")


def _problem_axis(axes: Axes, rows: Sequence[Row], narrow: bool) -> SizeAxis | NameAxis:
    """Problems go by their names where their sizes would not tell them apart, if the names fit."""
    problems = grouped(sorted(rows, key=lambda row: row.squares), lambda row: row.problem)
    sizes = {runs[0].squares for runs in problems.values()}
    kind = NameAxis if len(sizes) < len(problems) <= _MOST_NAMED else SizeAxis
    return kind(axes, problems, narrow)


def _style(number: int) -> Style:
    return {
        "color": f"C{number % 10}",
        "linestyle": _DASHES[(number - 1) % len(_DASHES)] if number else "-",
        "marker": _MARKERS[number % len(_MARKERS)],
        "markersize": 4 + 2 * (number % 3),
        "markerfacecolor": "none",
    }


def _time(axis: SizeAxis | NameAxis, series: list[Series], narrow: bool) -> dict[str, Style]:
    """Draws the plot, and returns what the legend must explain beside the back ends."""
    keys = {}
    for runs, style, shift in series:
        medians, colour = _median_times(runs), {"color": style["color"]}
        axis.mark(medians, shift, style)
        for each in _by_size(runs):
            if each.worst_seconds and each.runs > 1:
                ends = medians[each.problem], _plotted(each.worst_seconds)
                axis.span(each.problem, ends, shift, {**colour, "alpha": 0.5, "linewidth": 1})
        late = [row for row in runs if row.status == "timeout"]
        failed = [row for row in runs if not row.solved and row.status != "timeout"]
        for name, marked, mark in (("timed out", late, _TIMED_OUT), ("failed", failed, _UNSOLVED)):
            if times := _median_times(marked):
                axis.mark(times, shift, {**colour, **mark})
                keys[name] = mark
    axis.axes.set(**{f"{axis.direction}scale": "log", f"{axis.direction}label": "time"})
    _label_times(axis.values, narrow)
    axis.axes.figure.suptitle(f"Time {axis.caption}: median to worst")
    return keys


def _solved(
    axes: Axes, rows: Sequence[Row], series: list[Series], narrow: bool
) -> dict[str, Style]:
    spent = [_plotted(seconds_of(row)) for row in rows if row.status != "unsupported"]
    first, last = min(spent, default=SHORTEST), max(spent, default=1.0)
    for runs, style, _ in series:
        times = sorted(max(row.seconds, SHORTEST) for row in runs if row.solved)
        counts = [0, *range(1, len(times) + 1), len(times)]
        axes.step([first, *times, last], counts, where="post", markevery=[len(times)], **style)
    total = max(len(each.runs) for each in series)
    axes.axhline(total, color="0.3", **_ALL_RUNS)
    axes.set(xscale="log", xlabel="time allowed for each run", ylabel="runs solved")
    axes.set(ylim=(-0.03 * total, 1.05 * total))
    axes.figure.suptitle("Runs solved against time")
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    _label_times(axes.xaxis, narrow)
    return {"all runs": _ALL_RUNS}


def _success(axis: SizeAxis | NameAxis, series: list[Series]) -> dict[str, Style]:
    for runs, style, shift in series:
        axis.mark({each.problem: each.success for each in _by_size(runs)}, shift, style)
    along = axis.direction
    axis.axes.set(**{f"{along}lim": (-0.05, 1.05), f"{along}label": "runs solved"})
    axis.values.set_major_formatter(PercentFormatter(1))
    axis.axes.figure.suptitle(f"Success {axis.caption}")
    return {}


def _by_size(runs: list[Row]) -> list[Summary]:
    return summaries(sorted(runs, key=lambda row: row.squares))


def _median_times(runs: list[Row]) -> dict[str, float]:
    return {
        each.problem: _plotted(each.median_seconds)
        for each in _by_size(runs)
        if each.median_seconds
    }


def _plotted(seconds: Statistic) -> float:
    return max(seconds.value, SHORTEST)


def _label_times(axis: Any, narrow: bool) -> None:
    low, high = axis.get_view_interval()
    axis.set_major_formatter(FuncFormatter(lambda seconds, _: duration(seconds)))
    axis.set_minor_formatter(NullFormatter())
    if high / low < 10:  # there may be no power of ten in sight
        axis.set_major_locator(MaxNLocator(3 if narrow else 6))
    elif narrow and axis.axis_name == "x":
        axis.set_major_locator(LogLocator(numticks=4))
