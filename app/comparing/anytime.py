"""Values and bounds against time, in a panel for each instance of a problem."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from .curves import SHORTEST, SMALL, Style, add_legend, label, label_times, style_of
from .rows import Row, grouped, instance, problem_title

_MOST_PANELS = 8
_VALUE: Style = {"linestyle": "-", "marker": ""}
_BOUND: Style = {"linestyle": "--", "marker": "", "linewidth": 1}
_PROVED: Style = {"linestyle": "", "marker": "*", "markersize": 12}


def anytime(rows: Sequence[Row], narrow: bool) -> Figure:
    instances = list(grouped((row for row in rows if row.aim), instance).values())
    if not instances:
        raise ValueError("anytime plots values, so it needs a problem with an objective")
    shown = instances[:_MOST_PANELS]
    across = 1 if narrow else min(2, len(shown))
    down = -(-len(shown) // across)
    figure = Figure(layout="constrained")
    panels = list(figure.subplots(down, across, squeeze=False).flat)
    names = dict.fromkeys(row.backend for row in rows)
    styles = {name: {**style_of(number), "linestyle": "-"} for number, name in enumerate(names)}
    for axes, runs in zip(panels, shown, strict=False):
        _draw_panel(axes, runs, styles, narrow or across > 1)
    for axes in panels[len(shown) :]:
        axes.set_axis_off()
    part = f"\n{len(shown)} of {len(instances):,} problems" * (len(shown) < len(instances))
    figure.suptitle(f"Values and bounds against time{part}")
    keys = {"value": _VALUE, "bound": _BOUND, "proved": _PROVED}
    add_legend(figure, styles, keys, 0.6 + 3 * down, narrow)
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
    label_times(axes.xaxis, narrow)
