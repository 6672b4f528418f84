"""`verify`: the checker's verdict, and for a part of a tour a search for the rest."""

from collections.abc import Iterable, Mapping
from typing import Any

from ..model.checker import Notation, Verdict, check_tour
from ..model.checker.partial import Steps, dead_end, fault_so_far, is_stuck
from ..model.checker.tour_check import as_written, check_walks
from ..model.problem import (
    Problem,
    ProblemLike,
    as_problem,
    given_steps,
    is_numbered_by_via,
    tour_length,
)
from ..model.result import Result, only_tour
from ..model.runtime import Run
from ..model.squares import Node
from ..model.tour import Tour
from ..model.values import whole_number
from .solving import answer

TIME_LIMIT = 10.0


def verify(
    problem: ProblemLike,
    tour: Result | Tour | Iterable[Node] | Mapping[int, Node],
    *,
    partial: bool = False,
    time_limit: float | None = TIME_LIMIT,
) -> Verdict:
    """Check a tour against a problem, with code that shares nothing with the engines.

    The verdict is true if the tour is valid, and otherwise names its first fault. A wrong tour
    raises nothing; what is no sequence of squares raises `ValueError`.

    Args:
        problem: A `Problem`, or a bare `Board`, `Box` or networkx graph.
        tour: A `Tour`, or squares in visiting order: coordinates, chess names, or a graph's nodes.
            With `partial`, also a half-filled grid, as `{step: square}` with steps from 1.
            Or a `Result`: if it has several walks, each is held to its own problem, and the
            first also to this one, unless that is the bare board that they partition.
        partial: A part of a tour is valid if it is right so far. The engines then look for the
            rest, and the verdict's `completion` says what they found.
        time_limit: Seconds for that search, or None for no limit.

    Examples:
        >>> print(verify(Board(3, 4), ["a1", "b3", "b2"]))
        invalid: step 2 on b3 to step 3 on b2 is not a knight's move
        >>> print(verify(Board(3, 4), ["a3", "c2", "a1"], partial=True))
        valid so far: 3 squares, and it can be completed
    """
    problem = as_problem(problem)
    if isinstance(tour, Result) and tour.others and not partial:
        own = tour.problems
        is_bare = tour.partitioned and problem == Problem(own[0].board or own[0].graph)
        verdict = check_walks(own, tour.tours, tour.partitioned)
        return verdict if is_bare else verdict and check_walks([problem], tour.tours, False)
    tour = only_tour(tour, "verify") if isinstance(tour, Result) else tour
    if not partial:
        return check_tour(problem, *as_written(problem, tour))
    placed = tour if isinstance(tour, Mapping) else None
    squares, notation = as_written(problem, tour if placed is None else placed.values())
    numbers = [whole_number(step, "a step", 1) for step in placed or range(1, len(squares) + 1)]
    steps = dict(sorted(zip(numbers, squares, strict=True)))
    return partial_verdict(problem, steps, notation, time_limit)


def partial_verdict(
    problem: Problem, steps: Steps, notation: Notation, time_limit: float | None
) -> Verdict:
    run = Run(time_limit=time_limit)
    if len(steps) == max(steps, default=None):
        whole = check_tour(problem, Tour(problem.board or problem.graph, steps.values()), notation)
        if whole or len(steps) >= (tour_length(problem) or problem.size):
            return whole
    if fault := fault_so_far(problem, steps, notation):
        return fault.verdict()
    if is_stuck(problem, steps):
        reason = f"no move is left from {notation.name(steps[len(steps)])}"
        return Verdict(True, visited=len(steps), completion="stuck", reason=reason)
    if why := dead_end(problem, steps, notation):
        return Verdict(True, visited=len(steps), completion="impossible", reason=why)
    # The steps become clues, and then `via` no longer says where a cycle begins.
    clues = {**(given_steps(problem) if is_numbered_by_via(problem) else problem.clues), **steps}
    if problem.longest and not problem.uncrossed:  # any tour will do
        problem = problem.replace(longest=False, optional=problem.optional or True)
    result = answer(problem.replace(clues=clues, minimize=None), "auto", run)
    completion: Any = "possible" if result.tour else result.status.value
    why = None if result.tour else result.reason
    return Verdict(True, visited=len(steps), completion=completion, reason=why)
