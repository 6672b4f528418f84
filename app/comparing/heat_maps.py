"""The board, coloured by what it cost to start from each square."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure, SubFigure
from matplotlib.patches import Rectangle
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from ...model.squares import Square
from .curves import SHORTEST
from .lettering import brief, label
from .rows import Row, grouped
from .summaries import Statistic, Summary, summarise
from .tables import duration, percentage

MOST_BOARDS = 8
_ACROSS = 4  # back ends side by side
_LETTERED = 12  # the longest side on which values are written
_COLOURS = colormaps["YlOrRd"].with_extremes(bad="0.75")

Cells = dict[Square, Statistic]


class Measure(NamedTuple):
    caption: str
    of: Callable[[Summary], Statistic | None]
    words: Callable[[float], str]
    least: float | None  # of a logarithmic scale


def _failures(summary: Summary) -> Statistic | None:
    return summary.median_seconds and Statistic(1 - summary.success, False)


_MEASURES = {
    "nodes-map": Measure("median nodes", lambda summary: summary.median_nodes, brief, 1),
    "time-map": Measure("median time", lambda summary: summary.median_seconds, duration, SHORTEST),
    "failure-map": Measure("runs not solved", _failures, percentage, None),
}


def mappable_boards(rows: Sequence[Row]) -> list[list[Row]]:
    """The runs of each board on which half the squares or more were starts."""
    started = [row for row in rows if isinstance(row.start, tuple)]
    boards = grouped(started, lambda row: (row.problem, row.rows, row.cols)).values()
    return [runs for runs in boards if 2 * len({row.start for row in runs}) >= runs[0].squares]


def heat_maps(rows: Sequence[Row], kind: str) -> Figure:
    boards = mappable_boards(rows)
    if not boards:
        raise ValueError("a heat map needs runs from most squares of a board: ask for all starts")
    if len(boards) > MOST_BOARDS:
        raise ValueError(f"a heat map shows up to {MOST_BOARDS} boards, not {len(boards):,}")
    backends = len({row.backend for row in rows})
    across, down = min(backends, _ACROSS), -(-backends // _ACROSS)
    shapes = [(runs[0].rows or 1, runs[0].cols or 1) for runs in boards]
    side = 5.0 if any(8 < max(shape) <= _LETTERED for shape in shapes) else 3.4
    heights = [0.5 + down * (0.6 + side * max(0.3, min(1, r / c))) for r, c in shapes]
    figure = Figure(figsize=(1.4 + across * side, sum(heights)), layout="constrained")
    parts = figure.subfigures(len(boards), squeeze=False, height_ratios=heights)
    for part, runs, shape in zip(parts.flat, boards, shapes, strict=True):
        _draw_board(part, runs, shape, _MEASURES[kind], (down, across))
    return figure


def _draw_board(
    part: SubFigure, runs: list[Row], shape: Square, measure: Measure, layout: tuple[int, int]
) -> None:
    """A panel for each back end, all on one scale."""
    maps = {name: _cells(own, measure) for name, own in grouped(runs, lambda r: r.backend).items()}
    shown = [cell for cells in maps.values() for cell in cells.values()]
    values = [cell.value for cell in shown] or [0]
    scale = Normalize(0, max(values) or 1)
    if measure.least:
        low = max(min(values), measure.least)
        scale = LogNorm(low, max(*values, 10 * low))
    panels = list(part.subplots(*layout, squeeze=False).flat)
    for axes, (name, cells) in zip(panels, maps.items(), strict=False):
        axes.set_title(label(name))
        _draw_panel(axes, cells, shape, measure, scale)
    for axes in panels[len(maps) :]:
        axes.set_axis_off()
    late = " (hatched: timed out)" if any(cell.at_least for cell in shown) else ""
    part.suptitle(f"{label(runs[0].problem)}: {measure.caption} by start square{late}", wrap=True)
    words = FuncFormatter(lambda value, _: measure.words(value))
    bar = part.colorbar(ScalarMappable(scale, _COLOURS), ax=panels, format=words, shrink=0.85)
    bar.ax.yaxis.set_minor_formatter(NullFormatter())


def _cells(runs: list[Row], measure: Measure) -> Cells:
    starts = grouped(runs, lambda row: row.start)
    measured = {start: measure.of(summarise(same)) for start, same in starts.items()}
    return {start: cell for start, cell in measured.items() if cell and isinstance(start, tuple)}


def _draw_panel(
    axes: Axes, cells: Cells, shape: Square, measure: Measure, scale: Normalize
) -> None:
    grid = np.full(shape, np.nan)
    for (row, col), (value, at_least) in cells.items():
        grid[row, col] = max(value, measure.least or 0)
        if at_least:
            corner = col - 0.5, row - 0.5
            axes.add_patch(Rectangle(corner, 1, 1, fill=False, hatch="///", color="0.1", lw=0))
        if max(shape) <= _LETTERED:
            ink = "white" if scale(grid[row, col]) > 0.6 else "black"
            text = ">" * at_least + measure.words(value).replace(" ", "\n")
            axes.text(col, row, text, ha="center", va="center", fontsize=7.5, color=ink)
    axes.imshow(grid, cmap=_COLOURS, norm=scale, interpolation="nearest")
    axes.tick_params(length=0, labelsize=8)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(_LETTERED, integer=True, min_n_ticks=1))
