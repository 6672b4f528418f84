"""The report of a comparison, and which figures each plot shows. `pictures.charts` draws them.

Different problems are never pooled. The rows are those that `reviewed` returns.
"""

import base64
import io
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from ...model.board import board_of
from ...model.values import duration, plural
from ..pictures import charts
from ..pictures.charts import Along, Cell, HeatMap, Panel, Scale, Stroke
from ..templates import rendered
from . import summaries, tables
from .rows import Row, grouped, hole_words, instance, problem_title
from .summaries import Statistic, Summary, is_settled, seconds_of, share_interval, summarise

Places = Mapping[str, int]  # of the problems along an axis, by name
Measure = Callable[[Summary], Statistic | None]

_SHORTEST = 1e-6  # seconds; a logarithmic axis has no 0
_MOST_BOARDS = 8
_MOST_NAMED = 60  # problems along an axis
_MOST_PANELS = 8
_MOST_REPORTED = 2_000  # runs that the report lists
_MOST_MAPPED = 4  # boards of which the report has heat maps
_MOST_EFFORTS = 12  # back ends whose effort it maps
_MOST_ALARMS = 5  # contradictions that the report spells out at its top

_MARKED: dict[str, Callable[[Row], bool]] = {
    "timed out": lambda row: row.status == "timeout",
    "cut short": lambda row: row.cut_short,
    "not proved": lambda row: row.solved and not is_settled(row) and not row.cut_short,
    "failed": lambda row: not row.solved and row.status != "timeout",
}


def report(given: Sequence[Row]) -> str:
    """One HTML page, which holds its plots and needs nothing else."""
    clashes, rows = summaries.contradictions(given), summaries.reviewed(given)
    if len(clashes) > _MOST_ALARMS:
        clashes[_MOST_ALARMS - 1 :] = [f"and {len(clashes) - _MOST_ALARMS + 1:,} more"]
    backends = grouped(rows, lambda row: row.backend)
    count = len({row.problem for row in rows})
    problems = problem_title(rows) if count == 1 else plural(count, "problem")
    return rendered(
        "comparing/report.html",
        scope=f"{plural(len(backends), 'back end')} on {problems}",
        rows=rows,
        tables=tables,
        clashes=clashes,
        plots=_plots(rows) if rows else (),
        data_url=_data_url,
        most_listed=_MOST_REPORTED,
    )


def _plots(rows: Sequence[Row]) -> Iterator[tuple[Sequence[Row], str | None, str]]:
    """The rows, the kind and the description of each plot. Words without a kind are a note."""
    if any(row.trace or row.objective is not None for row in rows):
        yield rows, "anytime", "Values and bounds against time"
    if _varies_holes(rows):
        yield rows, "exists", "The share of problems that have a tour"
    yield rows, "solved", "Runs solved against time"
    rivals = [same for same in summaries.contests(rows) if same[1:]]
    if any(same[0].backend == rows[0].backend != same[1].backend for same in rivals):
        yield rows, "profile", "Performance profile"
        yield rows, "scatter", "Run against run"
    yield rows, "time", "Time for each problem"
    if len({row.problem for row in rows}) > 1:
        yield rows, "success", "Success on each problem"
    boards = sorted(_mappable_boards(rows), key=lambda runs: runs[0].squares)
    if len(boards) > _MOST_MAPPED:
        yield (), None, f"Heat maps of the {_MOST_MAPPED} largest of {len(boards):,} boards:"
    for runs in boards[-_MOST_MAPPED:]:
        backends = grouped(runs, lambda row: row.backend).values()
        effort = "nodes" if all(any(row.nodes for row in own) for own in backends) else "time"
        if len(backends) <= _MOST_EFFORTS:
            yield runs, f"{effort}-map", f"{runs[0].problem}: {effort} by start square"
        failing = {row.backend for row in runs if not is_settled(row)}
        if _mappable_boards(own := [row for row in runs if row.backend in failing]):
            yield own, "failure-map", f"{runs[0].problem}: failures by start square"


def _data_url(rows: Sequence[Row], kind: str, narrow: bool) -> str:
    stream = io.BytesIO()
    plot(rows, kind, narrow).savefig(stream, format="svg", dpi=120)
    return f"data:image/svg+xml;base64,{base64.b64encode(stream.getvalue()).decode()}"


def plot(rows: Sequence[Row], kind: str, narrow: bool = False) -> Figure:
    """A `narrow` figure is laid out to be legible on a phone."""
    if not rows:
        raise ValueError("there are no rows to plot")
    if own := {"anytime": _anytime, "profile": _profile, "scatter": _scatter}.get(kind):
        return own(rows, narrow)
    if kind.endswith("-map"):
        return _heat_maps(rows, kind, narrow)
    # With an objective, a tour alone solves nothing.
    solved = "proved" if all(row.aim for row in rows) else "solved"
    if kind == "solved":
        return _solved(rows, solved, narrow)
    return _by_problem(rows, kind, solved, narrow)


def _by_problem(rows: Sequence[Row], kind: str, solved: str, narrow: bool) -> Figure:
    along, places, ticks = _problem_axis(rows)
    by_holes = along == "random holes"
    boards = {_unholed(row) if by_holes else row.problem for row in rows}

    def line_name(row: Row) -> str:
        board = _unholed(row) if by_holes and len(boards) > 1 else ""
        return board or "has a tour" if kind == "exists" else f"{row.backend} {board}".rstrip()

    against = "by problem" if along == "problem" else f"against {along}"
    title, unit, strokes_of = {
        "time": (f"Time {against}: median to worst", "time", _time),
        "success": (f"Success {against}", f"runs {solved}", _success),
        "exists": (f"Existence {against}", "problems with a tour", _exists),
    }[kind]
    lines = grouped(rows, line_name).items()
    strokes = [stroke for line, runs in lines for stroke in strokes_of(line, runs, places)]
    board = min(boards) if by_holes else problem_title(rows)
    panel = Panel(strokes, unit, board if len(boards) == 1 else "")
    return charts.problem_chart(title, panel, along, ticks, narrow)


def _problem_axis(rows: Sequence[Row]) -> tuple[Along, Places, dict[int, str]]:
    """Problems go by their names where their sizes would not tell them apart, if the names fit."""
    problems = _by_size(rows)
    if _varies_holes(rows):
        holes = {name: len(runs[0].holes) for name, runs in problems.items()}
        return "random holes", holes, {count: str(count) for count in sorted(holes.values())}
    sizes = grouped((runs[0] for runs in problems.values()), lambda row: row.squares)
    if len(sizes) < len(problems) <= _MOST_NAMED:
        bands = {name: band for band, name in enumerate(problems)}
        return "problem", bands, dict(enumerate(map(problem_title, problems.values())))
    shapes = {size: {"x".join(map(str, row.sides)) for row in sizes[size]} for size in sizes}
    names = {size: min(names) if len(names) == 1 else "" for size, names in shapes.items()}
    return "size", {name: runs[0].squares for name, runs in problems.items()}, names


def _varies_holes(rows: Sequence[Row]) -> bool:
    """Whether some problem was run with several numbers of random holes."""
    firsts = {row.problem: row for row in rows}.values()
    return any(len(same) > 1 for same in grouped(firsts, _unholed).values())


def _unholed(row: Row) -> str:
    return row.problem.replace(hole_words(len(row.holes)), "")


def _by_size(runs: Sequence[Row]) -> dict[str, list[Row]]:
    return grouped(sorted(runs, key=lambda row: row.squares), lambda row: row.problem)


def _time(line: str, runs: list[Row], places: Places) -> Iterator[Stroke]:
    def medians(some: list[Row], meaning: str = "") -> Stroke:
        made = _by_size([row for row in some if row.status != "unsupported"])
        times = [_plotted(summarise(same).median_seconds) for same in made.values()]
        return Stroke(line, [places[name] for name in made], times, meaning)

    yield medians(runs)
    for name, same in _by_size(runs).items():
        if len(same) > 1 and (summary := summarise(same)).worst_seconds:
            ends = [_plotted(summary.median_seconds), _plotted(summary.worst_seconds)]
            yield Stroke(line, [places[name]] * 2, ends, "worst")
    for meaning, is_marked in _MARKED.items():
        if (marks := medians(list(filter(is_marked, runs)), meaning)).places:
            yield marks


def _plotted(seconds: Statistic | None) -> float:
    return max(seconds.value if seconds else 0, _SHORTEST)


def _success(line: str, runs: list[Row], places: Places) -> Iterator[Stroke]:
    problems = _by_size(runs)
    shares = [sum(map(is_settled, same)) / len(same) for same in problems.values()]
    yield Stroke(line, [places[name] for name in problems], shares)


def _exists(line: str, runs: list[Row], places: Places) -> Iterator[Stroke]:
    """All the back ends decide together. What none of them decided may have a tour too."""
    problems, shares = _by_size(runs), []
    for name, same in problems.items():
        instances = grouped(same, instance).values()
        ends = [{row.status for row in each if row.solved} for each in instances]
        tours, undecided = sum("found" in end for end in ends), ends.count(set())
        shares.append(tours / len(ends))
        if undecided:
            most = (tours + undecided) / len(ends)
            yield Stroke(line, [places[name]] * 2, (shares[-1], most), "undecided")
        if same[0].holes:  # only these are a sample
            low, _ = share_interval(tours, len(ends))
            _, high = share_interval(tours + undecided, len(ends))
            yield Stroke(line, [places[name]] * 2, (low, high), "95% interval")
    yield Stroke(line, [places[name] for name in problems], shares)


def _solved(rows: Sequence[Row], solved: str, narrow: bool) -> Figure:
    spent = [_plotted(seconds_of(row)) for row in rows if row.status != "unsupported"]
    times = [max(row.seconds, _SHORTEST) for row in rows]
    panel = _counted(rows, times, min(spent, default=_SHORTEST), max(spent, default=1.0), solved)
    title = f"Runs {solved} against time"
    return charts.step_chart(title, [panel], "time allowed for each run", narrow)


def _profile(rows: Sequence[Row], narrow: bool) -> Figure:
    """Dolan and Moré's: the runs that were solved within a factor of their quickest rival."""
    contests = summaries.contests(filter(is_settled, rows))
    least = {id(row): min(each.seconds for each in same) for same in contests for row in same}
    ratios = [max(1, row.seconds / max(least.get(id(row), math.inf), _SHORTEST)) for row in rows]
    panel = _counted(rows, ratios, 1, 1.1 * max(ratios), "solved")
    return charts.step_chart("Performance profile", [panel], charts.RATIO, narrow)


def _counted(rows: Sequence[Row], costs: list[float], first: float, last: float, as_: str) -> Panel:
    """For each back end, how many runs were solved at no more than each cost."""
    backends, strokes = grouped(rows, lambda row: row.backend), []
    cost = dict(zip(map(id, rows), costs, strict=True))
    for name, runs in backends.items():
        own = sorted(cost[id(row)] for row in runs if is_settled(row))
        strokes.append(Stroke(name, [first, *own, last], [*range(len(own) + 1), len(own)]))
    busiest = max(backends.values(), key=len)
    strokes.append(Stroke(busiest[0].backend, (first, last), [len(busiest)] * 2, "all runs"))
    board = problem_title(rows) if len({row.problem for row in rows}) == 1 else ""
    return Panel(strokes, f"runs {as_}", board)


def _scatter(rows: Sequence[Row], narrow: bool) -> Figure:
    """The first back end against each other one. An unsolved run stands at its limit."""

    def time(row: Row) -> float:
        return max(row.seconds if is_settled(row) else row.time_limit or row.seconds, _SHORTEST)

    (first, *others), strokes = grouped(rows, lambda row: row.backend), []
    for other, meaning in product(others, ("", "failed")):
        pairs = summaries.pairs(rows, first, other)
        if own := [pair for pair in pairs if all(map(is_settled, pair)) != bool(meaning)]:
            across, up = ([time(pair[side]) for pair in own] for side in (0, 1))
            strokes.append(Stroke(other, across, up, meaning))
    if not strokes:
        raise ValueError("scatter needs two back ends with a problem and a seed in common")
    return charts.scatter_chart(first, strokes, narrow)


def _anytime(rows: Sequence[Row], narrow: bool) -> Figure:
    """Values and bounds against time, in a panel for each instance of a problem."""
    instances = list(grouped((row for row in rows if row.aim), instance).values())
    if not instances:
        raise ValueError("anytime plots values, so it needs a problem with an objective")
    shown = list(map(_traces, instances[:_MOST_PANELS]))
    part = f"\n{len(shown)} of {len(instances):,} problems" * (len(shown) < len(instances))
    return charts.step_chart(f"Values and bounds against time{part}", shown, "time", narrow)


def _traces(runs: list[Row]) -> Panel:
    """Each run has two lines to its end."""
    strokes = []
    for row in runs:
        trace = row.trace or ((row.seconds, row.objective, row.bound),)
        points = [*trace, (row.seconds, *trace[-1][1:])]
        times, values, bounds = zip(*points, strict=True)
        times = tuple(max(at, _SHORTEST) for at in times)
        strokes.append(Stroke(row.backend, times, values, "value"))
        strokes.append(Stroke(row.backend, times, bounds, "bound"))
        if row.optimal:
            strokes.append(Stroke(row.backend, times[-1:], values[-1:], "proved"))
    seed = f", seed {runs[0].seed}" if runs[0].holes else ""
    unit = "moves" if runs[0].aim == "longest" else str(runs[0].aim)
    return Panel(strokes, unit, problem_title(runs) + seed)


def _failures(summary: Summary) -> Statistic | None:
    """If there is a tour with a value, only a proof solves."""
    settled = summary.success if summary.best_objective is None else summary.proved / summary.runs
    return summary.median_seconds and Statistic(1 - settled, False)


def _brief(number: float) -> str:
    """
    >>> _brief(35), _brief(1528), _brief(999_999), _brief(123_000_000)
    ('35', '1.53k', '1M', '123M')
    """
    number = float(f"{number:.3g}")
    return EngFormatter(sep="")(number) if number >= 1000 else f"{number:g}"


_MAPS: dict[str, tuple[Measure, Scale]] = {
    "nodes-map": (lambda summary: summary.median_nodes, Scale("median nodes", _brief, 1)),
    "time-map": (lambda summary: summary.median_seconds, Scale("median time", duration, _SHORTEST)),
    "failure-map": (_failures, Scale("runs not solved", tables.percentage, None)),
}


def _mappable_boards(rows: Sequence[Row]) -> list[list[Row]]:
    """The runs of each board on which half the squares or more were starts."""
    started = [row for row in rows if isinstance(row.start, tuple)]
    boards = grouped(started, lambda row: (row.problem, row.sides)).values()
    return [runs for runs in boards if 2 * len({row.start for row in runs}) >= runs[0].squares]


def _heat_maps(rows: Sequence[Row], kind: str, narrow: bool) -> Figure:
    boards = _mappable_boards(rows)
    if not boards:
        raise ValueError("a heat map needs runs from most squares of a board: ask for all starts")
    if len(boards) > _MOST_BOARDS:
        raise ValueError(f"a heat map shows up to {_MOST_BOARDS} boards, not {len(boards):,}")
    (measure, scale), maps = _MAPS[kind], []
    for runs in boards:
        panels: dict[str, dict[Any, Cell]] = {row.backend: {} for row in runs}
        for (name, start), same in grouped(runs, lambda row: (row.backend, row.start)).items():
            if figure := measure(summarise(same)):
                panels[name][start] = Cell(*figure, all(r.status == "impossible" for r in same))
        maps.append(HeatMap(runs[0].problem, board_of(runs[0].sides), panels))
    return charts.heat_maps(maps, scale, narrow)
