"""What rows add up to: success rates, medians, worst cases, and contradictions between runs.

A time-out counts, as a value at least that large.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from .rows import STATUSES, Row, RunStatus, Start, grouped, start_text


class Statistic(NamedTuple):
    """A median or a worst case in a `Summary`.

    Attributes:
        value: The figure, with each time-out counted as far as it got.
        at_least: Whether more time could have raised it. Tables then show it with `>`.

    Examples:
        >>> compare("8x8", "dfs", time_limit=0).summary()[0].worst_seconds
        Statistic(value=0.0, at_least=True)
    """

    value: float
    at_least: bool


@dataclass(frozen=True)
class Summary:
    """The runs of one back end on one problem, over all starts and seeds.

    The medians and worst cases cover every run that was made, and are None if none was supported.

    Attributes:
        problem: The problem's name.
        backend: The back end's name.
        runs: The number of runs.
        statuses: How many ended with each status.
        success: The share that found a tour or showed that there is none.
        median_seconds: The median time.
        worst_seconds: The longest time.
        median_nodes: The median effort, in the back end's own unit.
        worst_nodes: The greatest effort.
        best_objective: The value of the best tour, if there is an objective.
        start: The start, if all the runs have the same one.

    Examples:
        >>> (summary,) = compare("3x4", "dfs", all_starts=True).summary()
        >>> summary.runs, summary.statuses, summary.success
        (12, {'found': 6, 'impossible': 6}, 1.0)
    """

    problem: str
    backend: str
    runs: int
    statuses: dict[RunStatus, int]
    success: float
    median_seconds: Statistic | None
    worst_seconds: Statistic | None
    median_nodes: Statistic | None
    worst_nodes: Statistic | None
    best_objective: float | None
    start: Start = None


def summaries(rows: Iterable[Row]) -> list[Summary]:
    groups = grouped(rows, lambda row: (row.problem, row.backend))
    return [summarise(runs) for runs in groups.values()]


def summarise(runs: list[Row]) -> Summary:
    counts = Counter(row.status for row in runs)
    made = [row for row in runs if row.status != "unsupported"]
    values = [row.objective for row in runs if row.objective is not None]
    return Summary(
        runs[0].problem,
        runs[0].backend,
        len(runs),
        {status: counts[status] for status in STATUSES if counts[status]},
        sum(row.solved for row in runs) / len(runs),
        *_median_and_worst([seconds_of(row) for row in made]),
        *_median_and_worst([Statistic(row.nodes, row.status == "timeout") for row in made]),
        (max if runs[0].aim == "longest" else min)(values, default=None),
        runs[0].start if len({row.start for row in runs}) == 1 else None,
    )


def seconds_of(row: Row) -> Statistic:
    """A time-out stands at its limit, however long it took to stop."""
    if row.status == "timeout" and row.time_limit is not None:
        return Statistic(row.time_limit, True)
    return Statistic(row.seconds, row.status == "timeout")


def total_seconds(runs: list[Row]) -> Statistic:
    times = [seconds_of(row) for row in runs]
    return Statistic(sum(time.value for time in times), any(time.at_least for time in times))


def _median_and_worst(values: list[Statistic]) -> tuple[Statistic | None, Statistic | None]:
    if not values:
        return None, None
    values, middle = sorted(values), len(values) // 2
    median = (values[middle].value + values[~middle].value) / 2
    return (
        Statistic(median, any(value.at_least for value in values[: middle + 1])),
        Statistic(values[-1].value, any(value.at_least for value in values)),
    )


def contradictions(rows: Iterable[Row]) -> list[str]:
    """A sentence for each claim that a checked tour refutes."""
    sentences = (
        f"on {runs[0].problem}{'' if start is None else f' from {start_text(start)}'}, {clash}"
        for (_, start), runs in grouped(rows, lambda row: (row.fingerprint, row.start)).items()
        for clash in _clashes(runs)
    )
    return list(dict.fromkeys(sentences))


def _clashes(runs: list[Row]) -> Iterator[str]:
    tours = [row for row in runs if row.status == "found"]
    if not tours:
        return
    sign = -1 if tours[0].aim == "longest" else 1
    best = min(tours, key=lambda row: sign * (row.objective or 0))
    found = f"{best.backend} found a tour (seed {best.seed})"
    for row in runs:
        proved = row.objective if row.optimal else row.bound
        if row.status == "impossible":
            yield f"{found}, but {row.backend} claims that there is none"
        elif proved is not None and best.objective is not None:
            tied = math.isclose(best.objective, proved, rel_tol=1e-6, abs_tol=1e-6)
            if sign * best.objective < sign * proved and not tied:
                claim = f"{row.backend} claims that none is better than {proved:g}"
                yield f"{found} of value {best.objective:g}, but {claim}"
