"""Plots with a line for each back end: time and success by problem; runs and values against time.

Different problems are never pooled. The rows are those that `reviewed` returns.
"""

import math
import textwrap
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import (
    FixedLocator,
    FuncFormatter,
    LogLocator,
    MaxNLocator,
    NullFormatter,
    PercentFormatter,
)

from ...model.values import printable
from .rows import Row, grouped, hole_words, instance, problem_title
from .summaries import Statistic, is_settled, seconds_of, share_interval, summarise
from .tables import duration

Style = dict[str, Any]

SHORTEST = 1e-6  # seconds; a logarithmic axis has no 0
SMALL = 8  # points: the smallest lettering
NARROW = 3.9  # inches: shown across a phone, the smallest lettering is then 10 pixels high
_LONGEST = 60  # letters of a name
_MOST_NAMED = 60  # problems along an axis
_MOST_PANELS = 8
_LEAST_SPAN = 2  # the ratio of the ends of an axis of times
_LETTER_WIDTH, _LETTER_HEIGHT = 0.07, 0.12  # inches

# Where lines coincide, different dashes and hollow marks show through each other.
_MARKERS = "osDv+p*h"
_DASHES = [(0, (4, 3)), (0, (1, 2)), (0, (6, 2, 1, 2)), (0, (2, 5))]
_TIMED_OUT: Style = {"marker": "^", "markersize": 13, "markerfacecolor": "none", "linestyle": ""}
_UNSOLVED: Style = {"marker": "x", "markersize": 10, "linestyle": ""}
_CUT_SHORT: Style = {"marker": ">", "markersize": 13, "markerfacecolor": "none", "linestyle": ""}
_UNPROVED: Style = {**_CUT_SHORT, "marker": "o"}
_UNDECIDED: Style = {"linestyle": "-", "linewidth": 7, "alpha": 0.3, "solid_capstyle": "butt"}
_INTERVAL: Style = {"linestyle": "-", "linewidth": 1, "alpha": 0.5}
_ALL_RUNS: Style = {"linestyle": ":", "linewidth": 1}
_VALUE: Style = {"linestyle": "-", "marker": ""}
_BOUND: Style = {"linestyle": "--", "marker": "", "linewidth": 1}
_PROVED: Style = {"linestyle": "", "marker": "*", "markersize": 12}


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
    cap = "_"  # the mark that ends a span

    def __init__(self, axes: Axes, problems: Mapping[str, list[Row]], narrow: bool) -> None:
        self.axes, self.values = axes, axes.yaxis
        self._sizes = {name: runs[0].squares for name, runs in problems.items()}
        self._joined = len(set(self._sizes.values())) == len(problems)
        sizes = grouped((runs[0] for runs in problems.values()), lambda row: row.squares)
        nearest = min((larger / size for size, larger in pairwise(sizes)), default=2)
        self._room = min(nearest, (max(sizes) / min(sizes)) ** 0.1) if len(sizes) > 1 else nearest
        shapes = {size: {"x".join(map(str, row.sides)) for row in sizes[size]} for size in sizes}
        is_named = all(len(names) == 1 and "" not in names for names in shapes.values())
        labels = {size: min(shapes[size]) if is_named else f"{size:,}" for size in sizes}
        # In natural logarithms of sizes. Labels stand upright where they would touch.
        inch = math.log(max(sizes) / min(sizes) * self._room**2) / (3 if narrow else 6)
        width = _LETTER_WIDTH * (max(map(len, labels.values())) + 1) * inch
        is_crowded = math.log(nearest) < width
        gap = math.exp(_LETTER_HEIGHT * inch if is_crowded else 0)
        ticks: dict[int, str] = {}
        for size in reversed(sizes):
            if not ticks or min(ticks) / size >= gap:
                ticks[size] = labels[size]
        axes.set(xscale="log", xlabel="board, by its squares" if is_named else "squares")
        axes.set_xlim(min(sizes) / self._room, max(sizes) * self._room)
        axes.set_xticks(list(ticks), list(ticks.values()), fontsize=SMALL, rotation=90 * is_crowded)
        axes.set_xticks([], minor=True)

    def mark(self, values: Mapping[str, float], shift: float, style: Style) -> None:
        style = style if self._joined else {**style, "linestyle": ""}
        places = [self._place(name, shift) for name in values]
        self.axes.plot(places, list(values.values()), **style)

    def span(self, name: str, ends: Sequence[float], shift: float, style: Style) -> None:
        self.axes.plot([self._place(name, shift)] * 2, ends, **style)

    def _place(self, name: str, shift: float) -> float:
        return float(self._sizes[name] * self._room**shift)


class HoleAxis(SizeAxis):
    """The number of random holes, from left to right."""

    caption = "against random holes"

    def __init__(self, axes: Axes, problems: Mapping[str, list[Row]], narrow: bool) -> None:
        self.axes, self.values, self._joined = axes, axes.yaxis, True
        self._sizes = {name: len(runs[0].holes) for name, runs in problems.items()}
        counts = sorted(set(self._sizes.values()))
        self._room = min((more - fewer for fewer, more in pairwise(counts)), default=1) / 4
        axes.set(xlabel="random holes")
        axes.xaxis.set_major_locator(FixedLocator(counts, nbins=10 if narrow else 20))

    def _place(self, name: str, shift: float) -> float:
        return float(self._sizes[name] + self._room * shift)


class NameAxis:
    """A band for each problem, from the top down. In it, each back end has its own `shift`."""

    caption = "by problem"
    direction = "x"
    cap = "|"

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
        self.axes.plot(ends, [self._places[name] + shift] * 2, **style)


Axis = SizeAxis | NameAxis


def curves(rows: Sequence[Row], kind: str, narrow: bool) -> Figure:
    figure = Figure(layout="constrained")
    axes = figure.subplots()
    axes.grid(alpha=0.25)
    axes.tick_params(which="both", labelsize=SMALL)
    by_holes = kind != "solved" and varies_holes(rows)
    boards = {_unholed(row) for row in rows} if by_holes else {row.problem for row in rows}

    def line_name(row: Row) -> str:
        board = _unholed(row) if by_holes and len(boards) > 1 else ""
        return board or "has a tour" if kind == "exists" else f"{row.backend} {board}".rstrip()

    lines = grouped(rows, line_name)
    series = [
        Series(runs, _style_of(number), 0.8 * (number + 0.5) / len(lines) - 0.4)
        for number, runs in enumerate(lines.values())
    ]
    # With an objective, a tour alone solves nothing.
    solved = "proved" if all(row.aim for row in rows) else "solved"
    if kind == "solved":
        title, height = f"Runs {solved} against time", SizeAxis.inches
        keys = _solved(axes, rows, series, solved, narrow)
    else:
        axis = _problem_axis(axes, rows, narrow)
        if kind == "time":
            title, keys = f"Time {axis.caption}: median to worst", _time(axis, series, narrow)
        elif kind == "success":
            title, keys = f"Success {axis.caption}", _success(axis, series, solved)
        else:
            title, keys = f"Existence {axis.caption}", _exists(axis, series)
        height = axis.inches
    if len(boards) == 1:
        title += "\n" + label(min(boards) if by_holes else problem_title(rows), 36)
    figure.suptitle(title)
    styles = {name: each.style for name, each in zip(lines, series, strict=True)}
    _add_legend(figure, styles, keys, height, narrow)
    return figure


def anytime(rows: Sequence[Row], narrow: bool) -> Figure:
    """Values and bounds against time, in a panel for each instance of a problem."""
    instances = list(grouped((row for row in rows if row.aim), instance).values())
    if not instances:
        raise ValueError("anytime plots values, so it needs a problem with an objective")
    shown = instances[:_MOST_PANELS]
    across = 1 if narrow else min(2, len(shown))
    down = -(-len(shown) // across)
    figure = Figure(layout="constrained")
    panels = list(figure.subplots(down, across, squeeze=False).flat)
    names = dict.fromkeys(row.backend for row in rows)
    styles = {name: {**_style_of(number), "linestyle": "-"} for number, name in enumerate(names)}
    for axes, runs in zip(panels, shown, strict=False):
        _draw_panel(axes, runs, styles, narrow or across > 1)
    for axes in panels[len(shown) :]:
        axes.set_axis_off()
    part = f"\n{len(shown)} of {len(instances):,} problems" * (len(shown) < len(instances))
    figure.suptitle(f"Values and bounds against time{part}")
    keys = {"value": _VALUE, "bound": _BOUND, "proved": _PROVED}
    _add_legend(figure, styles, keys, 0.6 + 3 * down, narrow)
    return figure


def _draw_panel(axes: Axes, runs: list[Row], styles: dict[str, Style], narrow: bool) -> None:
    """Each run has two lines to its end. Its mark stands where it found its last tour."""
    for row in runs:
        style = styles[row.backend]
        trace = row.trace or ((row.seconds, row.objective, row.bound),)
        points = [*trace, (row.seconds, *trace[-1][1:])]
        times, values, bounds = zip(*points, strict=True)
        times = tuple(max(at, SHORTEST) for at in times)
        axes.step(times, values, where="post", markevery=[values.index(values[-1])], **style)
        axes.step(times, bounds, where="post", **{**style, **_BOUND})
        if row.optimal:
            axes.plot(times[-1], values[-1], color=style["color"], **_PROVED)
    seed = f", seed {runs[0].seed}" if runs[0].holes else ""
    axes.set_title(label(problem_title(runs) + seed, 36), fontsize=SMALL + 2)
    unit = "moves" if runs[0].aim == "longest" else runs[0].aim
    axes.set(xscale="log", xlabel="time", ylabel=unit)
    axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.grid(alpha=0.25)
    axes.tick_params(which="both", labelsize=SMALL)
    _label_times(axes.xaxis, narrow)


def _add_legend(
    figure: Figure, lines: dict[str, Style], keys: dict[str, Style], height: float, narrow: bool
) -> None:
    """It names the lines and explains the `keys`. The figure gets the size that holds it all."""
    names = [label(name, 36) for name in lines] + list(keys)
    styles = [*lines.values(), *({**key, "color": "0.3"} for key in keys.values())]
    marks = [Line2D([], [], **style) for style in styles]
    if narrow:
        columns = 2 if max(map(len, names)) <= 16 else 1
        figure.set_size_inches(NARROW, height + 0.22 * len(names) / columns)
        figure.legend(marks, names, loc="outside lower center", ncols=columns, handlelength=3)
    else:
        figure.set_size_inches(8.5, max(height, 0.22 * len(names)) + 0.5)
        figure.legend(marks, names, loc="outside right center", handlelength=3)


def varies_holes(rows: Sequence[Row]) -> bool:
    """Whether some problem was run with several numbers of random holes."""
    firsts = {row.problem: row for row in rows}.values()
    return any(len(same) > 1 for same in grouped(firsts, _unholed).values())


def _unholed(row: Row) -> str:
    return row.problem.replace(hole_words(len(row.holes)), "")


def label(name: str, width: int = _LONGEST) -> str:
    """A user's name for something, which matplotlib must neither typeset nor hide.

    It is broken into lines of `width` letters.
    """
    text = printable(name if len(name) <= _LONGEST else f"{name[: _LONGEST - 1]}…")
    return " " * text.startswith("_") + textwrap.fill(text, width).replace("$", r"\$")


def _problem_axis(axes: Axes, rows: Sequence[Row], narrow: bool) -> Axis:
    """Problems go by their names where their sizes would not tell them apart, if the names fit."""
    problems = _by_size(rows)
    if varies_holes(rows):
        return HoleAxis(axes, problems, narrow)
    sizes = {runs[0].squares for runs in problems.values()}
    kind = NameAxis if len(sizes) < len(problems) <= _MOST_NAMED else SizeAxis
    return kind(axes, problems, narrow)


def _style_of(number: int) -> Style:
    return {
        "color": f"C{number % 10}",
        "linestyle": _DASHES[(number - 1) % len(_DASHES)] if number else "-",
        "marker": _MARKERS[number % len(_MARKERS)],
        "markersize": 4 + 2 * (number % 3),
        "markerfacecolor": "none",
    }


def _time(axis: Axis, series: list[Series], narrow: bool) -> dict[str, Style]:
    """Draws the plot, and returns what the legend must explain beside the back ends."""
    keys = {}
    for runs, style, shift in series:
        medians, colour = _median_times(runs), {"color": style["color"]}
        axis.mark(medians, shift, style)
        for name, same in _by_size(runs).items():
            if len(same) > 1 and (worst := summarise(same).worst_seconds):
                capped = {**colour, **_INTERVAL, "marker": axis.cap, "markevery": [1]}
                axis.span(name, (medians[name], _plotted(worst)), shift, capped)
        late = [row for row in runs if row.status == "timeout"]
        failed = [row for row in runs if not row.solved and row.status != "timeout"]
        for name, marked, mark in (
            ("timed out", late, _TIMED_OUT),
            ("cut short", [row for row in runs if row.cut_short], _CUT_SHORT),
            ("not proved", [row for row in runs if _stopped_unproved(row)], _UNPROVED),
            ("failed", failed, _UNSOLVED),
        ):
            if times := _median_times(marked):
                axis.mark(times, shift, {**colour, **mark})
                keys[name] = mark
    axis.axes.set(**{f"{axis.direction}scale": "log", f"{axis.direction}label": "time"})
    _label_times(axis.values, narrow)
    return keys


def _stopped_unproved(row: Row) -> bool:
    return row.solved and not is_settled(row) and not row.cut_short


def _solved(
    axes: Axes, rows: Sequence[Row], series: list[Series], solved: str, narrow: bool
) -> dict[str, Style]:
    spent = [_plotted(seconds_of(row)) for row in rows if row.status != "unsupported"]
    first, last = min(spent, default=SHORTEST), max(spent, default=1.0)
    for runs, style, _ in series:
        times = sorted(max(row.seconds, SHORTEST) for row in runs if is_settled(row))
        counts = [0, *range(1, len(times) + 1), len(times)]
        axes.step([first, *times, last], counts, where="post", markevery=[len(times)], **style)
    total = max(len(each.runs) for each in series)
    axes.axhline(total, color="0.3", **_ALL_RUNS)
    axes.set(xscale="log", xlabel="time allowed for each run", ylabel=f"runs {solved}")
    axes.set(ylim=(-0.03 * total, 1.05 * total))
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    _label_times(axes.xaxis, narrow)
    return {"all runs": _ALL_RUNS}


def _success(axis: Axis, series: list[Series], solved: str) -> dict[str, Style]:
    for runs, style, shift in series:
        problems = _by_size(runs).items()
        shares = {name: sum(map(is_settled, same)) / len(same) for name, same in problems}
        axis.mark(shares, shift, style)
    _label_shares(axis, f"runs {solved}")
    return {}


def _exists(axis: Axis, series: list[Series]) -> dict[str, Style]:
    """All the back ends decide together. What none of them decided may have a tour too."""
    keys = {}
    for runs, style, shift in series:
        shares, colour = {}, {"color": style["color"]}
        for name, same in _by_size(runs).items():
            ends = [
                {row.status for row in each if row.solved}
                for each in grouped(same, instance).values()
            ]
            tours, undecided = sum("found" in end for end in ends), ends.count(set())
            shares[name], most = tours / len(ends), (tours + undecided) / len(ends)
            if undecided:
                axis.span(name, (shares[name], most), shift, {**colour, **_UNDECIDED})
                keys["undecided"] = _UNDECIDED
            if same[0].holes:  # only these are a sample
                low, _ = share_interval(tours, len(ends))
                _, high = share_interval(tours + undecided, len(ends))
                axis.span(name, (low, high), shift, {**colour, **_INTERVAL})
                keys["95% interval"] = _INTERVAL
        axis.mark(shares, shift, style)
    _label_shares(axis, "problems with a tour")
    return keys


def _label_shares(axis: Axis, words: str) -> None:
    axis.axes.set(**{f"{axis.direction}lim": (-0.05, 1.05), f"{axis.direction}label": words})
    axis.values.set_major_formatter(PercentFormatter(1))


def _by_size(runs: Sequence[Row]) -> dict[str, list[Row]]:
    return grouped(sorted(runs, key=lambda row: row.squares), lambda row: row.problem)


def _median_times(runs: list[Row]) -> dict[str, float]:
    medians = {name: summarise(same).median_seconds for name, same in _by_size(runs).items()}
    return {name: _plotted(median) for name, median in medians.items() if median}


def _plotted(seconds: Statistic) -> float:
    return max(seconds.value, SHORTEST)


def _label_times(axis: Any, narrow: bool) -> None:
    low, high = axis.get_view_interval()
    if high / low < _LEAST_SPAN:  # or labels would be alike, and noise would fill the plot
        middle = math.sqrt(low * high)
        low, high = middle / math.sqrt(_LEAST_SPAN), middle * math.sqrt(_LEAST_SPAN)
        axis.axes.set(**{f"{axis.axis_name}lim": (low, high)})
    axis.set_major_formatter(FuncFormatter(lambda seconds, _: duration(seconds)))
    axis.set_minor_formatter(NullFormatter())
    if high / low < 10:  # there may be no power of ten in sight
        axis.set_major_locator(MaxNLocator(3 if narrow else 6))
    elif high / low < 100:
        axis.set_major_locator(LogLocator(subs=(1, 3)))
    elif narrow and axis.axis_name == "x":
        axis.set_major_locator(LogLocator(numticks=4))
