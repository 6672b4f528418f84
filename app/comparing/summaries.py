"""What rows add up to: success rates, medians, worst cases, and contradictions between runs.

A time-out counts, as a value at least that large. A claim that a checked tour disproves does not.
"""

import math
import statistics
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

from ...model.runtime import load
from .rows import Row, RunStatus, Start, grouped, instance, problem_title, sense

DISPROVED = "disproved: "


class Statistic(NamedTuple):
    """A median or a worst case in a `Summary`. Its `value` counts each time-out as far as it got.

    `at_least` says whether more time could have raised it. Tables then show it with `>`.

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
        success: The share that found a tour, or of which it is proved that there is none.
        median_seconds: The median time.
        worst_seconds: The longest time.
        median_nodes: The median effort, in the back end's own unit.
        worst_nodes: The greatest effort.
        best_objective: The value of the best tour, if there is an objective.
        start: The start, if all the runs have the same one.
        proved: How many runs proved their tour to be the best, or claimed so and are not disproved.
        par2: The mean time, with an unsolved run at twice its limit. With an objective, only a
            proof solves. None if no run was supported, or an unsolved one had no limit.
        bound: A value that no tour of these runs' problems can beat, if the runs show one.
        median_cpu_seconds: The median processor time.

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
    proved: int = 0
    par2: float | None = None
    bound: float | None = None
    median_cpu_seconds: Statistic | None = None
    _draws: tuple[Row, ...] = field(default=(), compare=False, repr=False)

    @property
    def success_interval(self) -> tuple[float, float] | None:
        """Wilson's 95% confidence interval for `success`; None if one search was repeated."""
        if len(self._draws) == 1 < self.runs:
            return None
        return share_interval(round(self.success * len(self._draws)), len(self._draws))

    @property
    def median_interval(self) -> tuple[Statistic, Statistic] | None:
        """A 95% confidence interval for `median_seconds`, by ranks. It takes six searches."""
        times = sorted(seconds_of(row) for row in self._draws if row.status != "unsupported")
        ranks = _median_ranks(len(times))
        return ranks and (_ranked(times, ranks[0]), _ranked(times, ranks[1]))


class Versus(NamedTuple):
    wins: int
    losses: int
    ties: int
    p_value: float


def draws(runs: list[Row]) -> list[Row]:
    """One back end's runs, or only one of each instance if no seed is seen to change the search."""
    instances = grouped(runs, instance).values()
    ends = {(instance(r), r.status, r.tour_hash, r.status == "timeout" or r.nodes) for r in runs}
    return runs if len(ends) > len(instances) else [same[0] for same in instances]


def score(runs: list[Row]) -> tuple[float, ...]:
    """The lower the better: runs without an answer, then values, then proofs, then time."""
    seconds = sum(row.seconds for row in runs if is_settled(row))
    unsolved, unproved = sum(not row.solved for row in runs), sum(not is_settled(r) for r in runs)
    return unsolved, sum(map(_cost, runs)), unproved, seconds


def contests(rows: Iterable[Row]) -> list[list[Row]]:
    """The runs that had one instance and one seed."""
    return list(grouped(rows, lambda row: (instance(row), row.seed)).values())


def virtual_best(rows: Sequence[Row]) -> list[Row]:
    """The runs of a back end that always picks the best of the others."""
    best = (min(same, key=lambda row: score([row])) for same in contests(rows))
    return [replace(row, backend="virtual best") for row in best]


def pairs(rows: Sequence[Row], a: str, b: str) -> list[tuple[Row, Row]]:
    named = ({row.backend: row for row in same} for same in contests(rows))
    return [(runs[a], runs[b]) for runs in named if a in runs and b in runs]


def versus(rows: Sequence[Row], a: str, b: str) -> Versus:
    paired = pairs(rows, a, b)
    first, second = ([pair[side] for pair in paired] for side in (0, 1))
    # The seeds of an instance are no independent evidence, unless it is the only one.
    by_seed = len(set(map(instance, first))) == 1 < max(len(draws(first)), len(draws(second)))
    sides = (grouped(runs, id if by_seed else instance).values() for runs in (first, second))
    scores = [(score(ours), score(theirs)) for ours, theirs in zip(*sides, strict=True)]
    wins, losses = sum(x < y for x, y in scores), sum(x > y for x, y in scores)
    decided = wins + losses
    p_value = float(load("scipy.stats").binomtest(wins, decided).pvalue) if decided else 1.0
    return Versus(wins, losses, len(scores) - decided, p_value)


@cache
def _median_ranks(count: int) -> tuple[int, int] | None:
    low, high = load("scipy.stats").quantile_test(range(count or 1)).confidence_interval(0.95)
    return None if math.isnan(low) else (int(low), int(high))


@cache
def share_interval(count: int, total: int) -> tuple[float, float]:
    low, high = load("scipy.stats").binomtest(count, total).proportion_ci(0.95, method="wilson")
    return (float(low) if count else 0.0), (float(high) if count < total else 1.0)


def reviewed(rows: Sequence[Row]) -> list[Row]:
    """The rows as tables and plots count them: without the claims that another run refutes."""
    tours = grouped((row for row in rows if row.status == "found"), instance)
    best = {key: min(same, key=_cost) for key, same in tours.items()}
    return [_held_against(row, tour) if (tour := best.get(instance(row))) else row for row in rows]


def contradictions(rows: Sequence[Row]) -> list[str]:
    """A sentence for each claim that a checked tour refutes."""
    refuted = (new for row, new in zip(rows, reviewed(rows), strict=True) if new is not row)
    clashes = ((problem_title([row]), str(row.reason).removeprefix(DISPROVED)) for row in refuted)
    return [f"on {problem}, {clash}" for problem, clash in dict.fromkeys(clashes)]


def _held_against(row: Row, best: Row) -> Row:
    """The row itself, or else a copy without the claim that this tour refutes."""
    found, bound = f"{DISPROVED}{best.backend} found a tour (seed {best.seed})", _bound(row)
    if row.status == "impossible" or (row.claimed and not row.optimal):
        claim = "there is none"
    elif best.objective is None or bound is None or not _beats(_cost(best), sense(best) * bound):
        return row
    else:
        found, claim = f"{found} of value {best.objective:g}", f"none is better than {bound:g}"
    reason = f"{found}, but {row.backend} claims that {claim}"
    trace = tuple((at, value, None) for at, value, _ in row.trace)
    row = replace(row, reason=reason, optimal=None, bound=None, trace=trace)
    return replace(row, status="wrong") if row.status == "impossible" else row


def is_settled(row: Row) -> bool:
    """Whether the run left nothing open. With an objective, a tour is not enough."""
    return row.solved and (row.objective is None or bool(row.optimal))


def by_problem_and_backend(rows: Iterable[Row]) -> list[list[Row]]:
    return list(grouped(rows, lambda row: (row.problem, row.backend)).values())


def summarise(runs: list[Row]) -> Summary:
    made = [row for row in runs if row.status != "unsupported"]
    times = [seconds_of(row) for row in made]
    cpu = [Statistic(r.cpu_seconds, _was_stopped(r)) for r in made if r.cpu_seconds is not None]
    return Summary(
        runs[0].problem,
        runs[0].backend,
        len(runs),
        dict(Counter(row.status for row in sorted(runs, key=lambda r: (not r.solved, r.status)))),
        sum(row.solved for row in runs) / len(runs),
        *_median_and_worst(times),
        *_median_and_worst([Statistic(row.nodes, row.status == "timeout") for row in made]),
        best_value(runs),
        runs[0].start if len({row.start for row in runs}) == 1 else None,
        sum(bool(row.optimal) and row.objective is not None for row in runs),
        _par2(runs) if made else None,
        common_bound(runs),
        _median_and_worst(cpu)[0] if len(cpu) == len(made) else None,
        tuple(draws(runs)),
    )


def _par2(runs: list[Row]) -> float | None:
    if any(row.time_limit is None and not is_settled(row) for row in runs):
        return None
    return statistics.fmean(r.seconds if is_settled(r) else 2 * (r.time_limit or 0) for r in runs)


def common_bound(runs: list[Row]) -> float | None:
    """The tightest bound for each instance that may have a tour, and of those the weakest."""
    if runs[0].aim is None:
        return None
    sign = sense(runs[0])
    tightest = [
        max((sign * bound for bound in map(_bound, same) if bound is not None), default=-math.inf)
        for same in grouped(runs, instance).values()
        if not any(row.status == "impossible" for row in same)
    ]
    weakest = min(tightest, default=math.inf)
    return sign * weakest if math.isfinite(weakest) else None


def _bound(row: Row) -> float | None:
    return row.objective if row.optimal else row.bound


def best_value(runs: list[Row]) -> float | None:
    valued = [row for row in runs if row.objective is not None]
    return min(valued, key=_cost).objective if valued else None


def best_runs(rows: Iterable[Row]) -> list[Row]:
    """The runs whose tour no other run of the same instance beats."""
    valued = [row for row in rows if row.objective is not None]
    least = {key: min(map(_cost, same)) for key, same in grouped(valued, instance).items()}
    return [row for row in valued if not _beats(least[instance(row)], _cost(row))]


def _cost(row: Row) -> float:
    return sense(row) * (row.objective or 0)


def _beats(cost: float, other: float) -> bool:
    return cost < other and not math.isclose(cost, other, rel_tol=1e-6, abs_tol=1e-6)


def _was_stopped(row: Row) -> bool:
    return row.status == "timeout" or row.cut_short


def seconds_of(row: Row) -> Statistic:
    """A time-out stands at its limit, however long it took to stop."""
    if row.status == "timeout" and row.time_limit is not None:
        return Statistic(row.time_limit, True)
    return Statistic(row.seconds, _was_stopped(row))


def _median_and_worst(values: list[Statistic]) -> tuple[Statistic | None, Statistic | None]:
    if not values:
        return None, None
    values, middle = sorted(values), len(values) // 2
    median = (values[middle].value + values[~middle].value) / 2
    return Statistic(median, _ranked(values, middle).at_least), _ranked(values, len(values) - 1)


def _ranked(values: list[Statistic], rank: int) -> Statistic:
    """Of sorted values. It would rise if one below it did."""
    return Statistic(values[rank].value, any(value.at_least for value in values[: rank + 1]))
