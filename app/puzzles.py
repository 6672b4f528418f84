"""Puzzles: whether one has a single solution, and setting one that has."""

import random
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Literal

import numpy as np

from ..model import cpsat
from ..model.checker import CheckFailed
from ..model.cpsat.backends import equally_good, find_tour, path_of
from ..model.cpsat.solver import check_parameters, statistics
from ..model.gate import conclude
from ..model.network.arrays import Ints, build_network, node_number, numbered_tour
from ..model.problem import (
    Problem,
    ProblemLike,
    aim,
    as_problem,
    given_steps,
    is_free_cycle,
    is_numbered_by_via,
    refuse_unhonoured,
    tour_length,
)
from ..model.proofs.ladder import Ladder
from ..model.result import Outcome, Result, Status
from ..model.runtime import LimitReached, Progress, Run
from ..model.runtime.run import LARGEST_SEED
from ..model.tour import Tour
from ..model.values import plural, whole_number
from .engines import PROOF, extent, named
from .modelling import Snapshot, TourModel

_MOST_REPEATS = 20  # seeds in a row that give no new puzzle


class NoTour(ValueError):
    """No puzzle can be set, as the problem has no solution."""


@dataclass(frozen=True)
class Uniqueness:
    """What `unique` found out. It is true only if there is exactly one solution.

    Attributes:
        solutions: `"none"`, `"one"`, `"several"`, or at a limit `"unknown"`.
        result: The first tour, or the reason why there is none.
        second: Another tour, checked, if there are several: of the first walk that differs.

    Examples:
        >>> found = unique(Board(3, 4))
        >>> found.solutions, bool(found), found.second != found.result.tour
        ('several', False, True)
    """

    solutions: Literal["none", "one", "several", "unknown"]
    result: Result
    second: Tour | None = None

    def __bool__(self) -> bool:
        """True only for exactly one solution, so that `if unique(problem):` means what it says."""
        return self.solutions == "one"

    def __str__(self) -> str:
        kind = "solution" if self.result.objective is None else "best solution"
        if self.result.tour is None:
            word = "no solution" if self.solutions == "none" else "unknown"
            return f"{word}: {self.result.reason}"
        if self.solutions == "unknown":
            return f"unknown: the search was stopped before it knew whether this is the only {kind}"
        return f"exactly one {kind}" if self.solutions == "one" else f"several {kind}s"


def unique(
    problem: "ProblemLike | TourModel",
    *,
    time_limit: float | None = None,
    seed: int = 0,
    workers: int | None = None,
    parameters: Mapping[str, Any] | None = None,
    log: bool | Progress = False,
    progress: Progress | None = None,
) -> Uniqueness:
    """Whether a problem or a model has no, one or several tours; with an objective, best tours.

    Tours differ as they do for `count`: a cycle with no start, end or clue counts once, and a
    model's helper variables multiply nothing. CP-SAT decides it. More than 40,000 squares, or a
    parameter that it rejects, raise `ValueError`.

    Args:
        problem: A `Problem`, a board, a networkx graph or a `TourModel`.
        time_limit: Seconds after which the answer is `"unknown"`.
        seed: Fixes every random choice.
        workers: CP-SAT's threads; one by default.
        parameters: CP-SAT's own parameters, by name.
        log: True to print its log to standard error, or a function that takes each line.
        progress: Called now and then with a line of text.

    Examples:
        >>> print(unique(Board(3, 4)))
        several solutions
        >>> print(unique(Problem(Board(3, 3, holes=["b2"]), closed=True)))
        exactly one solution
    """
    run = Run(
        seed=seed,
        workers=workers,
        time_limit=time_limit,
        progress=progress,
        parameters=parameters,
        log=log,
    )
    return uniqueness(problem if isinstance(problem, TourModel) else as_problem(problem), run)


def uniqueness(problem: Problem | TourModel, run: Run) -> Uniqueness:
    check_parameters(run)
    if isinstance(problem, TourModel):
        model = Snapshot(problem)
        result = model.solve(run)
        return _with_second(result, lambda: _other_tour(model.solve_again(run), *result.tours), run)
    try:
        first = _first_tour(problem, run)
    except LimitReached as limit:
        first = Outcome(Status.UNKNOWN, reason=str(limit))
    result = conclude(problem, first, "cpsat", run)
    return _with_second(result, lambda: _second_tour(problem, path_of(first), run), run)


def _with_second(result: Result, find_second: Callable[[], Tour | None], run: Run) -> Uniqueness:
    if result.status is Status.IMPOSSIBLE:
        return Uniqueness("none", result)
    found = Uniqueness("unknown", result)
    if result.status is Status.UNKNOWN or result.optimal is False:
        return found
    try:
        second = find_second()
        found = Uniqueness("several" if second else "one", result, second)
    except LimitReached:
        pass
    except KeyboardInterrupt:
        run.interrupted = True
    return replace(found, result=replace(result, seconds=run.seconds(), statistics=statistics(run)))


def puzzle(
    problem: ProblemLike,
    *,
    gap: int | None = None,
    seed: int = 0,
    time_limit: float | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Problem:
    """The problem with clues that leave it exactly one tour, and of which none can be dropped.

    It raises `ValueError` if the problem has no tour, an objective, or more than 40,000 squares,
    and `LimitReached` if the time runs out: a puzzle that may have a spare clue is never returned.

    Args:
        problem: A `Problem`, a board or a networkx graph, with no objective. The tour meets the
            clues that it has already, and those are the last to be dropped.
        gap: At most so many steps in a row have no clue, and no clue is spare within that. A
            small gap makes an easy puzzle. A start or an end counts as a clue.
        seed: Chooses the puzzle.
        time_limit: Seconds after which to give up.
        workers: CP-SAT's threads; one by default.
        progress: Called now and then with a line of text.

    Examples:
        >>> posed = puzzle(Board(3, 4))
        >>> len(posed.clues) < 4, count(posed)
        (True, 1)
    """
    run = Run(seed=seed, workers=workers, time_limit=time_limit, progress=progress)
    return puzzles(as_problem(problem), 1, gap, run)[0][0]


def puzzles(problem: Problem, number: int, gap: int | None, run: Run) -> list[tuple[Problem, Tour]]:
    """So many different puzzles with their solutions, from the run's seed and ones it draws."""
    gap = problem.size if gap is None else whole_number(gap, "the gap", 0)
    refuse_unhonoured(cpsat.RULES, problem, "a puzzle, which has clues and no objective,")
    found: dict[Problem, Tour] = {}
    repeats, seeds = 0, random.Random(run.seed)
    while len(found) < number:
        posed, tour = _puzzle(problem, gap, run)
        repeats = repeats + 1 if posed in found else 0
        if repeats == _MOST_REPEATS:
            raise ValueError(f"found only {plural(len(found), 'different puzzle')}: ask for fewer")
        found[posed] = tour
        run.seed = seeds.randrange(LARGEST_SEED)
    return list(found.items())


def _puzzle(problem: Problem, gap: int, run: Run) -> tuple[Problem, Tour]:
    chance = random.Random(run.seed)
    path = _solution(problem, run, chance)
    bare = problem.replace(clues={})
    ends = {0, len(path) + 1, *(given_steps(bare) if not is_numbered_by_via(bare) else ())}

    def is_within_gap(steps: Collection[int]) -> bool:
        return all(b - a <= gap + 1 for a, b in pairwise(sorted({*ends, *steps})))

    # One clue turns a cycle into two tours, so a lone cycle cannot be reached by dropping clues.
    lone = build_network(bare, run).orient(path) if problem.closed else path
    if is_within_gap(()) and _second_tour(bare, lone, run) is None:
        return bare, numbered_tour(bare, lone)
    tour = numbered_tour(problem, path)
    clues = dict(enumerate(tour, 1))
    order = sorted(chance.sample(list(clues), len(clues)), key=problem.clues.__contains__)
    # A clue that is needed now is needed all the more later, so one pass is enough.
    while order:
        run.report(f"{plural(len(clues), 'clue')}, {len(order):,} of them still to be tried")
        for size in dict.fromkeys((max(1, (len(clues) - len(path) // 4) // 3), 1)):
            fewer = dict(clues)
            for step in order[:size]:
                if gap >= len(path) or is_within_gap(fewer.keys() - {step}):
                    del fewer[step]
            if fewer == clues or (
                fewer and _second_tour(problem.replace(clues=fewer), path, run) is None
            ):
                clues = fewer
                break
        del order[:size]
    return problem.replace(clues=clues), tour


def _first_tour(problem: Problem, run: Run) -> Outcome:
    if extent(problem) > cpsat.LARGEST:
        raise ValueError(f"a puzzle takes up to {cpsat.LARGEST:,} squares, not {extent(problem):,}")
    proof = Ladder(problem, run).climb()
    return replace(proof, backend=PROOF) if proof else named("cpsat").engine()(problem, run)


def _solution(problem: Problem, run: Run, chance: random.Random) -> Ints:
    outcome = _first_tour(problem, run)
    if outcome.status is Status.UNKNOWN:
        raise LimitReached(outcome.reason)
    if conclude(problem, outcome, "cpsat", run).status is Status.IMPOSSIBLE:
        raise NoTour(f"there is no tour to set a puzzle on: {outcome.reason}")
    path = path_of(outcome)
    if is_free_cycle(problem):  # then step 1 need not be in the corner
        path = np.roll(path, chance.randrange(len(path)))
    # Clues cannot say where a walk of no set length stops, so take one that cannot go on.
    while tour_length(problem) is None:
        begun = problem.replace(clues=dict(enumerate(numbered_tour(problem, path), 1)))
        if (longer := _second_tour(begun, path, run)) is None:
            break
        path = np.array([node_number(problem, node) for node in longer], np.int32)
    return path


def _second_tour(problem: Problem, first: Ints, run: Run) -> Tour | None:
    """Another tour, checked, or None if CP-SAT proves that there is none."""
    network = build_network(problem, run)
    look = equally_good if aim(problem) else find_tour
    result = conclude(problem, look(network, run, first), "cpsat", run)
    return _other_tour(result, numbered_tour(problem, first))


def _other_tour(result: Result, *first: Tour) -> Tour | None:
    if result.status is Status.UNKNOWN:
        raise LimitReached(result.reason)
    if result.tours == first:
        raise CheckFailed("cpsat returned the first tour as the second")
    return next((new for new, old in zip(result.tours, first, strict=False) if new != old), None)
