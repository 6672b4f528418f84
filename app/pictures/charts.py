"""Plain figures as curves and heat maps. A chart opens no window and leaves pyplot's state alone.

A `narrow` chart is laid out to be legible on a phone.
"""

import math
import textwrap
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise, product
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib import colormaps, ticker
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure, FigureBase, SubFigure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from ...model.board import Board, Box
from ...model.squares import Square, bare_name
from ...model.values import duration, printable
from .backdrops import flat_cells, flat_sides

Style = dict[str, Any]
Along = Literal["size", "random holes", "problem"]
Shifted = Callable[[int, float], float]  # a place, moved by a share of the room that it has

SMALL = 8  # points: the smallest lettering
NARROW = 3.9  # inches: shown across a phone, the smallest lettering is then 10 pixels high
RATIO = "time, as a multiple of the quickest"
_LONGEST = 60  # letters of a name
_LEAST_SPAN = 2  # the ratio of the ends of an axis of times
_LETTER_WIDTH, _LETTER_HEIGHT = 0.07, 0.12  # inches

# Where lines coincide, different dashes and hollow marks show through each other.
_MARKERS = "osDv+p*h"
_DASHES = [(0, (4, 3)), (0, (1, 2)), (0, (6, 2, 1, 2)), (0, (2, 5))]
_INTERVAL: Style = {"linestyle": "-", "linewidth": 1, "alpha": 0.5, "marker": ""}
_HOLLOW: Style = {"linestyle": "", "markersize": 13, "markerfacecolor": "none"}
# How a stroke differs from its line's own style. The legend explains each that is used.
_MEANINGS: dict[str, Style] = {
    "timed out": {**_HOLLOW, "marker": "^"},
    "cut short": {**_HOLLOW, "marker": ">"},
    "not proved": {**_HOLLOW, "marker": "o"},
    "failed": {"linestyle": "", "marker": "x", "markersize": 10},
    "undecided": {**_INTERVAL, "linewidth": 7, "alpha": 0.3, "solid_capstyle": "butt"},
    "95% interval": _INTERVAL,
    "all runs": {"linestyle": ":", "marker": "", "linewidth": 1, "color": "0.3"},
    "value": {"linestyle": "-"},
    "bound": {"linestyle": "--", "marker": "", "linewidth": 1},
    "proved": {"linestyle": "", "marker": "*", "markersize": 12, "markerfacecolor": "auto"},
}

_WIDEST = 10.5  # inches of panels side by side: a page would shrink more below legibility
_LETTERED = 0.4  # inches: the smallest square on which a value is written
_LINED = 0.05  # and the smallest that has a line around it
_NO_RUN = "0.8"
_COLOURS = colormaps["YlOrRd"].with_extremes(bad=_NO_RUN)


class Stroke(NamedTuple):
    """Points that belong to a line of the legend."""

    line: str
    places: Sequence[Any]
    values: Sequence[Any]
    meaning: str = ""  # none for the line itself; else "worst", or one of `_MEANINGS`


class Panel(NamedTuple):
    strokes: list[Stroke]
    unit: str  # of the values
    title: str = ""


class Cell(NamedTuple):
    value: float
    at_least: bool
    impossible: bool


class Scale(NamedTuple):
    caption: str
    words: Callable[[float], str]
    least: float | None  # of a logarithmic scale


class HeatMap(NamedTuple):
    title: str
    board: Board
    panels: dict[str, dict[Square, Cell]]


def problem_chart(
    title: str, panel: Panel, along: Along, ticks: Mapping[int, str], narrow: bool
) -> Figure:
    """Times or shares at the places that `ticks` name in rising order.

    Each line's marks stand a little aside, so that equal results do not hide each other.
    """
    figure, styles = Figure(layout="constrained"), _styles(panel.strokes)
    (axes,) = _panels(figure, 1, 1)
    axes.grid(alpha=0.25)
    in_bands = along == "problem"
    shifted = _AXES[along](axes, ticks, narrow)
    shifts = {line: 0.8 * (number + 0.5) / len(styles) - 0.4 for number, line in enumerate(styles)}
    for line, places, values, meaning in panel.strokes:
        style = styles[line] | _MEANINGS.get(meaning, {})
        if meaning == "worst":
            style |= {**_INTERVAL, "marker": "|" if in_bands else "_", "markevery": [1]}
        elif not meaning and (in_bands or len(set(places)) < len(places)):
            style["linestyle"] = ""
        aside = [shifted(place, shifts[line]) for place in places]
        axes.plot(*((values, aside) if in_bands else (aside, values)), **style)
    name, axis = ("x", axes.xaxis) if in_bands else ("y", axes.yaxis)
    axis.set_label_text(panel.unit)
    if panel.unit == "time":
        _label_times(axis, narrow)
    else:
        axes.set(**{f"{name}lim": (-0.05, 1.05)})
        axis.set_major_formatter(ticker.PercentFormatter(1))
    figure.suptitle(title + f"\n{_label(panel.title, 36)}" * bool(panel.title))
    _add_legend(figure, styles, panel.strokes, 1.2 + 0.45 * len(ticks) if in_bands else 4, narrow)
    return figure


def step_chart(title: str, panels: Sequence[Panel], time_label: str, narrow: bool) -> Figure:
    """Values against time. A line's mark stands where it reached its last value."""
    strokes = [stroke for panel in panels for stroke in panel.strokes]
    figure, styles = Figure(layout="constrained"), _styles(strokes)
    if any(stroke.meaning == "bound" for stroke in strokes):  # dashes then have a meaning
        styles = {line: {**style, "linestyle": "-"} for line, style in styles.items()}
    across = 1 if narrow else min(2, len(panels))
    for axes, panel in zip(_panels(figure, len(panels), across), panels, strict=True):
        for line, times, values, meaning in panel.strokes:
            style = styles[line] | _MEANINGS.get(meaning, {})
            axes.step(times, values, where="post", markevery=[values.index(values[-1])], **style)
        axes.set_title(_label(panel.title, 36), fontsize=SMALL + 2)
        axes.set(xlabel=time_label, ylabel=panel.unit)
        axes.yaxis.set_major_locator(ticker.MaxNLocator(6, integer=True))
        axes.grid(alpha=0.25)
        words = "{:,.6g}".format if time_label == RATIO else duration
        _label_times(axes.xaxis, narrow or across > 1, words)
    figure.suptitle(title)
    _add_legend(figure, styles, strokes, 1 + 3 * math.ceil(len(panels) / across), narrow)
    return figure


def scatter_chart(first: str, strokes: list[Stroke], narrow: bool) -> Figure:
    """The times of others against those of `first`, on equal axes."""
    figure, styles = Figure(layout="constrained"), _styles([Stroke(first, (), ()), *strokes])
    styles = {line: {**style, "linestyle": ""} for line, style in styles.items() if line != first}
    (axes,) = _panels(figure, 1, 1)
    for line, across, up, meaning in strokes:
        axes.plot(across, up, **styles[line] | _MEANINGS.get(meaning, {}))
    times = [time for stroke in strokes for time in (*stroke.places, *stroke.values)]
    ends = min(times) / 1.5, max(times) * 1.5
    axes.plot(ends, ends, **_MEANINGS["all runs"])
    axes.set(xlim=ends, ylim=ends, xlabel=_label(first, 36), box_aspect=1)
    axes.set_ylabel("the others" if len(styles) > 1 else _label(strokes[0].line, 36))
    for axis in (axes.xaxis, axes.yaxis):
        _label_times(axis, narrow)
    figure.suptitle(f"Run against run: above the line,\n{_label(first, 24)} is quicker")
    _add_legend(figure, styles, strokes, 4.4, narrow)
    return figure


def _panels(figure: FigureBase, count: int, across: int) -> list[Axes]:
    grid = figure.add_gridspec(math.ceil(count / across), across)
    panels = [figure.add_subplot(grid[number]) for number in range(count)]
    for axes in panels:
        axes.tick_params(which="both", labelsize=SMALL)
    return panels


def _styles(strokes: Sequence[Stroke]) -> dict[str, Style]:
    return {
        line: {
            "color": f"C{number % 10}",
            "linestyle": _DASHES[(number - 1) % len(_DASHES)] if number else "-",
            "marker": _MARKERS[number % len(_MARKERS)],
            "markersize": 4 + 2 * (number % 3),
            "markerfacecolor": "none",
        }
        for number, line in enumerate(dict.fromkeys(stroke.line for stroke in strokes))
    }


def _add_legend(
    figure: Figure, lines: dict[str, Style], strokes: list[Stroke], height: float, narrow: bool
) -> None:
    """It names the lines and explains the strokes. The figure gets the size that holds it all."""
    keys = [key for key in _MEANINGS if any(stroke.meaning == key for stroke in strokes)]
    names = [_label(name, 36) for name in lines] + keys
    styles = [*lines.values(), *({**_MEANINGS[key], "color": "0.3"} for key in keys)]
    marks = [Line2D([], [], **style) for style in styles]
    if narrow:
        columns = 2 if max(map(len, names)) <= 16 else 1
        figure.set_size_inches(NARROW, height + 0.22 * len(names) / columns)
        figure.legend(marks, names, loc="outside lower center", ncols=columns, handlelength=3)
    else:
        figure.set_size_inches(8.5, max(height, 0.22 * len(names)) + 0.5)
        figure.legend(marks, names, loc="outside right center", handlelength=3)


def _label(name: str, width: int = _LONGEST) -> str:
    """A user's name for something, which matplotlib must neither typeset nor hide.

    It is broken into lines of `width` letters.
    """
    text = printable(name if len(name) <= _LONGEST else f"{name[: _LONGEST - 1]}…")
    return " " * text.startswith("_") + textwrap.fill(text, width).replace("$", r"\$")


def _size_axis(axes: Axes, sizes: Mapping[int, str], narrow: bool) -> Shifted:
    """Sizes from left to right. One without a name is labelled with its squares."""
    nearest = min((larger / size for size, larger in pairwise(sizes)), default=2)
    room = min(nearest, (max(sizes) / min(sizes)) ** 0.1) if len(sizes) > 1 else nearest
    is_named = all(sizes.values())
    labels = sizes if is_named else {size: f"{size:,}" for size in sizes}
    # In natural logarithms of sizes. Labels stand upright where they would touch.
    inch = math.log(max(sizes) / min(sizes) * room**2) / (3 if narrow else 6)
    width = _LETTER_WIDTH * (max(map(len, labels.values())) + 1) * inch
    is_crowded = math.log(nearest) < width
    gap = math.exp(_LETTER_HEIGHT * inch if is_crowded else 0)
    ticks: dict[int, str] = {}
    for size in sorted(sizes, reverse=True):
        if not ticks or min(ticks) / size >= gap:
            ticks[size] = labels[size]
    axes.set(xscale="log", xlabel="board, by its squares" if is_named else "squares")
    axes.set_xlim(min(sizes) / room, max(sizes) * room)
    axes.set_xticks(list(ticks), list(ticks.values()), fontsize=SMALL, rotation=90 * is_crowded)
    axes.set_xticks([], minor=True)
    return lambda size, shift: float(size * room**shift)


def _hole_axis(axes: Axes, counts: Mapping[int, str], narrow: bool) -> Shifted:
    """The number of random holes, from left to right."""
    room = min((more - fewer for fewer, more in pairwise(counts)), default=1) / 4
    axes.set(xlabel="random holes")
    axes.xaxis.set_major_locator(ticker.FixedLocator(list(counts), nbins=10 if narrow else 20))
    return lambda count, shift: count + room * shift


def _name_axis(axes: Axes, bands: Mapping[int, str], narrow: bool) -> Shifted:
    """A band for each problem, from the top down."""
    names = [_label(name, 20 if narrow else 40) for name in bands.values()]
    axes.set_yticks(range(len(names)), names, fontsize=SMALL)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.yaxis.grid(False)
    for band in range(0, len(names), 2):
        axes.axhspan(band - 0.5, band + 0.5, color="0.95", zorder=0)
    return lambda band, shift: band + shift


_AXES = {"size": _size_axis, "random holes": _hole_axis, "problem": _name_axis}


def _label_times(axis: Any, narrow: bool, words: Callable[[float], str] = duration) -> None:
    axis.axes.set(**{f"{axis.axis_name}scale": "log"})
    low, high = axis.get_view_interval()
    if high / low < _LEAST_SPAN:  # or labels would be alike, and noise would fill the plot
        middle = math.sqrt(low * high)
        low, high = middle / math.sqrt(_LEAST_SPAN), middle * math.sqrt(_LEAST_SPAN)
        axis.axes.set(**{f"{axis.axis_name}lim": (low, high)})
    axis.set_major_formatter(ticker.FuncFormatter(lambda seconds, _: words(seconds)))
    axis.set_minor_formatter(ticker.NullFormatter())
    if high / low < 10:  # there may be no power of ten in sight
        axis.set_major_locator(ticker.MaxNLocator(3 if narrow else 6))
    elif high / low < 100:
        axis.set_major_locator(ticker.LogLocator(subs=(1, 3)))
    elif narrow and axis.axis_name == "x":
        axis.set_major_locator(ticker.LogLocator(numticks=4))


def heat_maps(maps: Sequence[HeatMap], scale: Scale, narrow: bool) -> Figure:
    """The boards from the top down. The panels of one board share their colours."""
    panels = max(len(each.panels) for each in maps)
    shapes = [flat_sides(each.board) for each in maps]
    side = 5.0 if any(6 < max(shape) <= 12 for shape in shapes) else 3.4  # of a panel, in inches
    across = 1 if narrow else min(panels, int(_WIDEST // side))
    down = -(-panels // across)
    width, side = (NARROW, NARROW - 0.5) if narrow else (1.4 + across * side, side)
    beside = 1.5 if narrow else 0.7  # the title, and on a phone the scale
    heights = [beside + down * (0.75 + side * max(0.3, min(1, r / c))) for r, c in shapes]
    figure = Figure(figsize=(width, sum(heights)), layout="constrained")
    parts = figure.subfigures(len(maps), squeeze=False, height_ratios=heights)
    for part, each, shape in zip(parts.flat, maps, shapes, strict=True):
        _draw_board(part, across, each, scale, side / max(shape), narrow)
    return figure


def _draw_board(
    part: SubFigure, across: int, heat: HeatMap, scale: Scale, unit: float, narrow: bool
) -> None:
    """`unit` is a square's side, in inches."""
    shown = [cell for cells in heat.panels.values() for cell in cells.values()]
    values = [cell.value for cell in shown] or [0]
    norm = Normalize(0, max(values) or 1)
    if scale.least:
        low = max(min(values), scale.least)
        norm = LogNorm(low, max(*values, 10 * low))
    panels = _panels(part, len(heat.panels), across)
    for axes, (name, cells) in zip(panels, heat.panels.items(), strict=True):
        axes.set_title(_label(name, 30))
        _draw_map(axes, heat.board, cells, scale, norm, unit)
    keys = ["hatched: out of time"] * any(cell.at_least for cell in shown)
    keys += ["crossed: impossible"] * any(cell.impossible for cell in shown)
    title = f"{_label(heat.title)}: {scale.caption} by start square\n{'; '.join(keys)}"
    part.suptitle(title.strip(), wrap=True)
    words = ticker.FuncFormatter(lambda value, _: scale.words(value))
    where = {"location": "top", "aspect": 25, "pad": 0.02} if narrow else {"shrink": 0.85}
    bar = part.colorbar(ScalarMappable(norm, _COLOURS), ax=panels, format=words, **where)
    bar.ax.tick_params(labelsize=SMALL)
    for axis in (bar.ax.xaxis, bar.ax.yaxis):
        axis.set_minor_formatter(ticker.NullFormatter())


def _draw_map(
    axes: Axes, board: Board, cells: dict[Square, Cell], scale: Scale, norm: Normalize, unit: float
) -> None:
    grid, lettered = np.full(flat_sides(board), np.nan), unit >= _LETTERED
    places = flat_cells(board, list(cells)).tolist()
    for (row, col), cell in zip(places, cells.values(), strict=True):
        grid[row, col] = max(cell.value, scale.least or 0)
        ink = "white" if norm(grid[row, col]) > 0.6 else "black"
        if cell.at_least:
            corner = col - 0.5, row - 0.5
            axes.add_patch(Rectangle(corner, 1, 1, fill=False, hatch="///", color="0.1", lw=0))
        if cell.impossible:
            aside, size = (0.35, 4) if lettered else (0, 36 * unit)
            axes.plot(col + aside, row - aside, "x", color=ink, markersize=size, mew=1)
        if lettered and (cell.value or scale.least):  # only failures need a figure
            text = ">" * cell.at_least + scale.words(cell.value).replace(" ", "\n")
            axes.text(col, row, text, ha="center", va="center", fontsize=SMALL, color=ink)
    axes.imshow(grid, cmap=_COLOURS, norm=norm, interpolation="nearest")
    axes.tick_params(length=0)
    if unit >= _LINED:
        down, across = (np.arange(side + 1) - 0.5 for side in grid.shape)
        axes.hlines(down, across[0], across[-1], color="0.55", linewidth=0.5)
        axes.vlines(across, down[0], down[-1], color="0.55", linewidth=0.5)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(ticker.MaxNLocator(12, integer=True, min_n_ticks=1))
    if isinstance(board, Box):
        # Each name stands in the gap above its layer. The gaps leave the axes without a meaning.
        for layer in product(*map(range, board.sides[:-2])):
            row, col = flat_cells(board, (*layer, 0, 0))[0] - (0.55, 0.5)
            axes.text(col, row, f"layer {bare_name(layer)}", fontsize=SMALL, va="bottom")
        axes.set(xticks=[], yticks=[], ylim=(len(grid) - 0.5, -1.5), facecolor=_NO_RUN)
    else:
        axes.set_xlabel("column", fontsize=SMALL, labelpad=1)
        axes.set_ylabel("row", fontsize=SMALL, labelpad=1)
