"""The plots of a comparison: a line for each back end, or boards coloured by start square.

Different problems are never pooled. The rows are those that `reviewed` returns. A plot opens no
window and leaves pyplot's state alone.
"""

import math
import textwrap
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise, product
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps, ticker
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure, FigureBase, SubFigure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from ...model.board import Board, Box, board_of
from ...model.squares import Square, bare_name
from ...model.values import printable
from ..pictures.backdrops import flat_cells, flat_sides
from .rows import Row, grouped, hole_words, instance, problem_title
from .summaries import Statistic, Summary, is_settled, seconds_of, share_interval, summarise
from .tables import duration, percentage

Style = dict[str, Any]

SHORTEST = 1e-6  # seconds; a logarithmic axis has no 0
SMALL = 8  # points: the smallest lettering
NARROW = 3.9  # inches: shown across a phone, the smallest lettering is then 10 pixels high
_HEIGHT = 4.0  # inches, of a plot without its legend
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

MOST_BOARDS = 8
_WIDEST = 10.5  # inches of panels side by side: a page would shrink more below legibility
_LETTERED = 0.4  # inches: the smallest square on which a value is written
_LINED = 0.05  # and the smallest that has a line around it
_NO_RUN = "0.8"
_COLOURS = colormaps["YlOrRd"].with_extremes(bad=_NO_RUN)


class Series(NamedTuple):
    """One back end's runs, and how they are drawn."""

    runs: list[Row]
    style: Style
    shift: float  # from a problem's place, as a share of the room that it has


class Axis(NamedTuple):
    """Where the problems stand in a plot, and which way their values run.

    Each back end's marks stand aside by its `shift`, so that equal results do not hide each other.
    """

    axes: Axes
    caption: str
    place: Callable[[str, float], float]  # of a problem, with a shift
    is_joined: bool  # whether lines join the problems
    direction: str = "y"  # of the values
    inches: float = _HEIGHT

    def mark(self, values: Mapping[str, float], shift: float, style: Style) -> None:
        style = style if self.is_joined else {**style, "linestyle": ""}
        self._draw([self.place(name, shift) for name in values], list(values.values()), style)

    def span(self, name: str, ends: Sequence[float], shift: float, style: Style) -> None:
        self._draw([self.place(name, shift)] * 2, ends, style)

    def set(self, **settings: Any) -> Any:
        """Set the `scale`, `lim` or `label` of the values, and return matplotlib's axis of them."""
        self.axes.set(**{self.direction + name: value for name, value in settings.items()})
        return getattr(self.axes, f"{self.direction}axis")

    def _draw(self, places: Sequence[float], values: Sequence[float], style: Style) -> None:
        self.axes.plot(*((places, values) if self.direction == "y" else (values, places)), **style)


def plot(rows: Sequence[Row], kind: str, narrow: bool = False) -> Figure:
    """A `narrow` figure is laid out to be legible on a phone."""
    if not rows:
        raise ValueError("there are no rows to plot")
    if kind == "anytime":
        return _anytime(rows, narrow)
    return (_heat_maps if kind.endswith("-map") else _curves)(rows, kind, narrow)


def _curves(rows: Sequence[Row], kind: str, narrow: bool) -> Figure:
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
        title, height = f"Runs {solved} against time", _HEIGHT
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


def _anytime(rows: Sequence[Row], narrow: bool) -> Figure:
    """Values and bounds against time, in a panel for each instance of a problem."""
    instances = list(grouped((row for row in rows if row.aim), instance).values())
    if not instances:
        raise ValueError("anytime plots values, so it needs a problem with an objective")
    shown = instances[:_MOST_PANELS]
    across = 1 if narrow else min(2, len(shown))
    figure = Figure(layout="constrained")
    names = dict.fromkeys(row.backend for row in rows)
    styles = {name: {**_style_of(number), "linestyle": "-"} for number, name in enumerate(names)}
    for axes, runs in zip(_panels(figure, len(shown), across), shown, strict=True):
        _draw_traces(axes, runs, styles, narrow or across > 1)
    part = f"\n{len(shown)} of {len(instances):,} problems" * (len(shown) < len(instances))
    figure.suptitle(f"Values and bounds against time{part}")
    keys = {"value": _VALUE, "bound": _BOUND, "proved": _PROVED}
    _add_legend(figure, styles, keys, 0.6 + 3 * math.ceil(len(shown) / across), narrow)
    return figure


def _panels(figure: FigureBase, count: int, across: int) -> list[Axes]:
    grid = figure.add_gridspec(math.ceil(count / across), across)
    return [figure.add_subplot(grid[number]) for number in range(count)]


def _draw_traces(axes: Axes, runs: list[Row], styles: dict[str, Style], narrow: bool) -> None:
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
    axes.yaxis.set_major_locator(ticker.MaxNLocator(6, integer=True))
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
        return _hole_axis(axes, problems, narrow)
    sizes = {runs[0].squares for runs in problems.values()}
    kind = _name_axis if len(sizes) < len(problems) <= _MOST_NAMED else _size_axis
    return kind(axes, problems, narrow)


def _size_axis(axes: Axes, problems: Mapping[str, list[Row]], narrow: bool) -> Axis:
    """Sizes from left to right. Lines join the problems, unless two of them have one size."""
    sizes = grouped((runs[0] for runs in problems.values()), lambda row: row.squares)
    nearest = min((larger / size for size, larger in pairwise(sizes)), default=2)
    room = min(nearest, (max(sizes) / min(sizes)) ** 0.1) if len(sizes) > 1 else nearest
    shapes = {size: {"x".join(map(str, row.sides)) for row in sizes[size]} for size in sizes}
    is_named = all(len(names) == 1 and "" not in names for names in shapes.values())
    labels = {size: min(shapes[size]) if is_named else f"{size:,}" for size in sizes}
    # In natural logarithms of sizes. Labels stand upright where they would touch.
    inch = math.log(max(sizes) / min(sizes) * room**2) / (3 if narrow else 6)
    width = _LETTER_WIDTH * (max(map(len, labels.values())) + 1) * inch
    is_crowded = math.log(nearest) < width
    gap = math.exp(_LETTER_HEIGHT * inch if is_crowded else 0)
    ticks: dict[int, str] = {}
    for size in reversed(sizes):
        if not ticks or min(ticks) / size >= gap:
            ticks[size] = labels[size]
    axes.set(xscale="log", xlabel="board, by its squares" if is_named else "squares")
    axes.set_xlim(min(sizes) / room, max(sizes) * room)
    axes.set_xticks(list(ticks), list(ticks.values()), fontsize=SMALL, rotation=90 * is_crowded)
    axes.set_xticks([], minor=True)

    def place(name: str, shift: float) -> float:
        return float(problems[name][0].squares * room**shift)

    return Axis(axes, "against size", place, is_joined=len(sizes) == len(problems))


def _hole_axis(axes: Axes, problems: Mapping[str, list[Row]], narrow: bool) -> Axis:
    """The number of random holes, from left to right."""
    holes = {name: len(runs[0].holes) for name, runs in problems.items()}
    counts = sorted(set(holes.values()))
    room = min((more - fewer for fewer, more in pairwise(counts)), default=1) / 4
    axes.set(xlabel="random holes")
    axes.xaxis.set_major_locator(ticker.FixedLocator(counts, nbins=10 if narrow else 20))
    return Axis(axes, "against random holes", lambda name, shift: holes[name] + room * shift, True)


def _name_axis(axes: Axes, problems: Mapping[str, list[Row]], narrow: bool) -> Axis:
    """A band for each problem, from the top down."""
    bands = {name: band for band, name in enumerate(problems)}
    names = [label(problem_title(runs), 20 if narrow else 40) for runs in problems.values()]
    axes.set_yticks(range(len(names)), names, fontsize=SMALL)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.yaxis.grid(False)
    for band in range(0, len(names), 2):
        axes.axhspan(band - 0.5, band + 0.5, color="0.95", zorder=0)
    inches = 1.2 + 0.45 * len(names)
    return Axis(axes, "by problem", lambda name, shift: bands[name] + shift, False, "x", inches)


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
    keys, cap = {}, "_" if axis.direction == "y" else "|"
    for runs, style, shift in series:
        medians, colour = _median_times(runs), {"color": style["color"]}
        axis.mark(medians, shift, style)
        for name, same in _by_size(runs).items():
            if len(same) > 1 and (worst := summarise(same).worst_seconds):
                capped = {**colour, **_INTERVAL, "marker": cap, "markevery": [1]}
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
    _label_times(axis.set(scale="log", label="time"), narrow)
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
    axes.yaxis.set_major_locator(ticker.MaxNLocator(integer=True))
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
    axis.set(lim=(-0.05, 1.05), label=words).set_major_formatter(ticker.PercentFormatter(1))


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
    axis.set_major_formatter(ticker.FuncFormatter(lambda seconds, _: duration(seconds)))
    axis.set_minor_formatter(ticker.NullFormatter())
    if high / low < 10:  # there may be no power of ten in sight
        axis.set_major_locator(ticker.MaxNLocator(3 if narrow else 6))
    elif high / low < 100:
        axis.set_major_locator(ticker.LogLocator(subs=(1, 3)))
    elif narrow and axis.axis_name == "x":
        axis.set_major_locator(ticker.LogLocator(numticks=4))


class Cell(NamedTuple):
    value: float
    at_least: bool
    impossible: bool


class Metric(NamedTuple):
    caption: str
    of: Callable[[Summary], Statistic | None]
    words: Callable[[float], str]
    least: float | None  # of a logarithmic scale


def _failures(summary: Summary) -> Statistic | None:
    settled = summary.success
    if summary.best_objective is not None:  # there is a tour, and only a proof solves
        settled = summary.proved / summary.runs
    return summary.median_seconds and Statistic(1 - settled, False)


def _brief(number: float) -> str:
    """
    >>> _brief(35), _brief(1528), _brief(999_999), _brief(123_000_000)
    ('35', '1.53k', '1M', '123M')
    """
    number = float(f"{number:.3g}")
    return ticker.EngFormatter(sep="")(number) if number >= 1000 else f"{number:g}"


_METRICS = {
    "nodes-map": Metric("median nodes", lambda summary: summary.median_nodes, _brief, 1),
    "time-map": Metric("median time", lambda summary: summary.median_seconds, duration, SHORTEST),
    "failure-map": Metric("runs not solved", _failures, percentage, None),
}


def mappable_boards(rows: Sequence[Row]) -> list[list[Row]]:
    """The runs of each board on which half the squares or more were starts."""
    started = [row for row in rows if isinstance(row.start, tuple)]
    boards = grouped(started, lambda row: (row.problem, row.sides)).values()
    return [runs for runs in boards if 2 * len({row.start for row in runs}) >= runs[0].squares]


def _heat_maps(rows: Sequence[Row], kind: str, narrow: bool) -> Figure:
    boards = mappable_boards(rows)
    if not boards:
        raise ValueError("a heat map needs runs from most squares of a board: ask for all starts")
    if len(boards) > MOST_BOARDS:
        raise ValueError(f"a heat map shows up to {MOST_BOARDS} boards, not {len(boards):,}")
    backends = len({row.backend for row in rows})
    shapes = [flat_sides(board_of(runs[0].sides)) for runs in boards]
    side = 5.0 if any(6 < max(shape) <= 12 for shape in shapes) else 3.4  # of a panel, in inches
    across = 1 if narrow else min(backends, int(_WIDEST // side))
    down = -(-backends // across)
    width, side = (NARROW, NARROW - 0.5) if narrow else (1.4 + across * side, side)
    beside = 1.5 if narrow else 0.7  # the title, and on a phone the scale
    heights = [beside + down * (0.75 + side * max(0.3, min(1, r / c))) for r, c in shapes]
    figure = Figure(figsize=(width, sum(heights)), layout="constrained")
    parts = figure.subfigures(len(boards), squeeze=False, height_ratios=heights)
    for part, runs, shape in zip(parts.flat, boards, shapes, strict=True):
        _draw_board(part, across, runs, _METRICS[kind], side / max(shape), narrow)
    return figure


def _draw_board(
    part: SubFigure, across: int, runs: list[Row], metric: Metric, unit: float, narrow: bool
) -> None:
    """A panel for each back end, all on one scale. `unit` is a square's side, in inches."""
    board = board_of(runs[0].sides)
    maps = {name: _cells(own, metric) for name, own in grouped(runs, lambda r: r.backend).items()}
    shown = [cell for cells in maps.values() for cell in cells.values()]
    values = [cell.value for cell in shown] or [0]
    scale = Normalize(0, max(values) or 1)
    if metric.least:
        low = max(min(values), metric.least)
        scale = LogNorm(low, max(*values, 10 * low))
    panels = _panels(part, len(maps), across)
    for axes, (name, cells) in zip(panels, maps.items(), strict=True):
        axes.set_title(label(name, 30))
        _draw_map(axes, board, cells, metric, scale, unit)
    keys = ["hatched: out of time"] * any(cell.at_least for cell in shown)
    keys += ["crossed: impossible"] * any(cell.impossible for cell in shown)
    title = f"{label(runs[0].problem)}: {metric.caption} by start square\n{'; '.join(keys)}"
    part.suptitle(title.strip(), wrap=True)
    words = ticker.FuncFormatter(lambda value, _: metric.words(value))
    where = {"location": "top", "aspect": 25, "pad": 0.02} if narrow else {"shrink": 0.85}
    bar = part.colorbar(ScalarMappable(scale, _COLOURS), ax=panels, format=words, **where)
    bar.ax.tick_params(labelsize=SMALL)
    for axis in (bar.ax.xaxis, bar.ax.yaxis):
        axis.set_minor_formatter(ticker.NullFormatter())


def _cells(runs: list[Row], metric: Metric) -> dict[Square, Cell]:
    return {
        start: Cell(*figure, all(row.status == "impossible" and row.solved for row in same))
        for start, same in grouped(runs, lambda row: row.start).items()
        if isinstance(start, tuple) and (figure := metric.of(summarise(same)))
    }


def _draw_map(
    axes: Axes,
    board: Board,
    cells: dict[Square, Cell],
    metric: Metric,
    scale: Normalize,
    unit: float,
) -> None:
    grid, lettered = np.full(flat_sides(board), np.nan), unit >= _LETTERED
    places = flat_cells(board, list(cells)).tolist()
    for (row, col), cell in zip(places, cells.values(), strict=True):
        grid[row, col] = max(cell.value, metric.least or 0)
        ink = "white" if scale(grid[row, col]) > 0.6 else "black"
        if cell.at_least:
            corner = col - 0.5, row - 0.5
            axes.add_patch(Rectangle(corner, 1, 1, fill=False, hatch="///", color="0.1", lw=0))
        if cell.impossible:
            aside, size = (0.35, 4) if lettered else (0, 36 * unit)
            axes.plot(col + aside, row - aside, "x", color=ink, markersize=size, mew=1)
        if lettered and (cell.value or metric.least):  # only failures need a figure
            text = ">" * cell.at_least + metric.words(cell.value).replace(" ", "\n")
            axes.text(col, row, text, ha="center", va="center", fontsize=SMALL, color=ink)
    axes.imshow(grid, cmap=_COLOURS, norm=scale, interpolation="nearest")
    axes.tick_params(length=0, labelsize=SMALL)
    if unit >= _LINED:
        down, across = (np.arange(side + 1) - 0.5 for side in grid.shape)
        axes.hlines(down, across[0], across[-1], color="0.55", linewidth=0.5)
        axes.vlines(across, down[0], down[-1], color="0.55", linewidth=0.5)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(ticker.MaxNLocator(12, integer=True, min_n_ticks=1))
    if isinstance(board, Box):
        _name_layers(axes, board)
    else:
        axes.set_xlabel("column", fontsize=SMALL, labelpad=1)
        axes.set_ylabel("row", fontsize=SMALL, labelpad=1)


def _name_layers(axes: Axes, box: Box) -> None:
    """Each name stands in the gap above its layer. The gaps leave the axes without a meaning."""
    for layer in product(*map(range, box.sides[:-2])):
        row, col = flat_cells(box, (*layer, 0, 0))[0]
        axes.text(col - 0.5, row - 0.55, f"layer {bare_name(layer)}", fontsize=SMALL, va="bottom")
    axes.set(xticks=[], yticks=[], ylim=(flat_sides(box)[0] - 0.5, -1.5), facecolor=_NO_RUN)
