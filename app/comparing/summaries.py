"""Success rates, medians and worst cases. A time-out counts, as a value at least that large."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from .rows import STATUSES, TIMEOUT, UNSUPPORTED, Row, grouped


class Statistic(NamedTuple):
    """`at_least` is set where, with more time, a run that timed out could have raised `value`."""

    value: float
    at_least: bool


@dataclass(frozen=True)
class Summary:
    """The runs of one back end on one problem, over all starts and seeds.

    `statuses` counts them, and `success` is the share that found a tour or proved that there is
    none. The statistics cover every run that was made, and are None if all were unsupported.
    """

    problem: str
    backend: str
    runs: int
    statuses: dict[str, int]
    success: float
    median_seconds: Statistic | None
    worst_seconds: Statistic | None
    median_nodes: Statistic | None
    worst_nodes: Statistic | None
    best_objective: float | None


def summaries(rows: Iterable[Row]) -> list[Summary]:
    groups = grouped(rows, lambda row: (row.problem, row.backend))
    return [summarise(runs) for runs in groups.values()]


def summarise(runs: list[Row]) -> Summary:
    counts = Counter(row.status for row in runs)
    made = [row for row in runs if row.status != UNSUPPORTED]
    values = [row.objective for row in runs if row.objective is not None]
    return Summary(
        runs[0].problem,
        runs[0].backend,
        len(runs),
        {status: counts[status] for status in STATUSES if counts[status]},
        sum(row.solved for row in runs) / len(runs),
        *_median_and_worst([seconds_of(row) for row in made]),
        *_median_and_worst([Statistic(row.nodes, row.status == TIMEOUT) for row in made]),
        (max if runs[0].aim == "longest" else min)(values, default=None),
    )


def seconds_of(row: Row) -> Statistic:
    """A time-out stands at its limit, however long it took to stop."""
    if row.status == TIMEOUT and row.time_limit is not None:
        return Statistic(row.time_limit, True)
    return Statistic(row.seconds, row.status == TIMEOUT)


def _median_and_worst(values: list[Statistic]) -> tuple[Statistic | None, Statistic | None]:
    if not values:
        return None, None
    values, middle = sorted(values), len(values) // 2
    median = (values[middle].value + values[~middle].value) / 2
    return (
        Statistic(median, any(value.at_least for value in values[: middle + 1])),
        Statistic(values[-1].value, any(value.at_least for value in values)),
    )
