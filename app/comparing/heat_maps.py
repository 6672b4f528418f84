"""The board, coloured by what it cost to start from each square."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure, SubFigure
from matplotlib.patches import Rectangle
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from ...model.board import Board, Box, board_of
from ...model.squares import Square, bare_name
from ..pictures.backdrops import flat_cells, flat_sides
from .curves import NARROW, SHORTEST, SMALL, label
from .rows import Row, grouped
from .summaries import Statistic, Summary, summarise
from .tables import duration, percentage

MOST_BOARDS = 8
_WIDEST = 10.5  # inches of panels side by side: a page would shrink more below legibility
_LETTERED = 0.4  # inches: the smallest square on which a value is written
_LINED = 0.05  # and the smallest that has a line around it
_NO_RUN = "0.8"
_COLOURS = colormaps["YlOrRd"].with_extremes(bad=_NO_RUN)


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
    for unit, letter in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if number >= unit:
            return f"{number / unit:g}{letter}"
    return f"{number:g}"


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


def heat_maps(rows: Sequence[Row], kind: str, narrow: bool) -> Figure:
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
        panels = list(part.subplots(down, across, squeeze=False).flat)
        _draw_board(part, panels, runs, _METRICS[kind], side / max(shape), narrow)
    return figure


def _draw_board(
    part: SubFigure,
    panels: list[Axes],
    runs: list[Row],
    metric: Metric,
    unit: float,
    narrow: bool,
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
    for axes, (name, cells) in zip(panels, maps.items(), strict=False):
        axes.set_title(label(name, 30))
        _draw_panel(axes, board, cells, metric, scale, unit)
    for axes in panels[len(maps) :]:
        axes.set_axis_off()
    keys = ["hatched: out of time"] * any(cell.at_least for cell in shown)
    keys += ["crossed: impossible"] * any(cell.impossible for cell in shown)
    title = f"{label(runs[0].problem)}: {metric.caption} by start square\n{'; '.join(keys)}"
    part.suptitle(title.strip(), wrap=True)
    words = FuncFormatter(lambda value, _: metric.words(value))
    where = {"location": "top", "aspect": 25, "pad": 0.02} if narrow else {"shrink": 0.85}
    bar = part.colorbar(ScalarMappable(scale, _COLOURS), ax=panels, format=words, **where)
    bar.ax.tick_params(labelsize=SMALL)
    for axis in (bar.ax.xaxis, bar.ax.yaxis):
        axis.set_minor_formatter(NullFormatter())


def _cells(runs: list[Row], metric: Metric) -> dict[Square, Cell]:
    return {
        start: Cell(*figure, all(row.status == "impossible" and row.solved for row in same))
        for start, same in grouped(runs, lambda row: row.start).items()
        if isinstance(start, tuple) and (figure := metric.of(summarise(same)))
    }


def _draw_panel(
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
        axis.set_major_locator(MaxNLocator(12, integer=True, min_n_ticks=1))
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
