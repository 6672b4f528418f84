"""The one gate from an engine's claim to a result: nothing passes unchecked."""

import math
from functools import partial

from .checker import CheckFailed, Notation, check_tour, confirms
from .checker.demands import VALUATIONS
from .checker.tour_check import check_walk
from .network.arrays import Ints, numbered_tour
from .problem import Problem, aim, node_name
from .result import Outcome, Result, Status
from .runtime import LimitReached, Run
from .tour import Tour, Trail


def conclude(problem: Problem, outcome: Outcome, backend: str, run: Run) -> Result:
    """Cross-check the outcome's tour, objective, witness and walk. A failed check raises."""
    backend = outcome.backend or backend
    tour = objective = walk = None
    with run.phase("checking"):
        if outcome.status is Status.FOUND:
            try:
                tour, objective = _checked(problem, outcome, backend, run)
            except LimitReached as limit:
                outcome = Outcome(
                    Status.UNKNOWN, reason=f"{limit} while the tour was being checked"
                )
        elif outcome.witness and not confirms(problem, outcome.witness):
            raise CheckFailed(f"{backend} gave a false witness for: {outcome.reason}")
        if tour is None and outcome.walk is not None:
            walk = _tour(problem, outcome.walk, backend)
            if not (verdict := check_walk(problem, walk)):
                raise CheckFailed(f"{backend} returned a wrong walk: {verdict.fault}")
    return Result(
        outcome.status,
        tour,
        outcome.reason,
        backend,
        run.seconds(),
        outcome.nodes,
        objective,
        outcome.bound,
        outcome.optimal,
        outcome.witness,
        outcome.statistics,
        outcome.conflict,
        problem,
        outcome.backtracks,
        walk,
    )


def _checked(
    problem: Problem, outcome: Outcome, backend: str, run: Run
) -> tuple[Tour, float | None]:
    def watch(steps: int) -> None:
        run.check()
        run.report(f"checking: {steps / problem.size:.0%}")

    tour = _tour(problem, outcome.path, backend)
    # A best tour took long to find, and its search has left time for this.
    timely = watch if isinstance(outcome.path, Trail) and not aim(problem) else None
    notation = Notation(partial(node_name, problem))
    verdict = check_tour(problem, tour, notation, timely, may_share=run.workers != 1)
    if not verdict:
        raise CheckFailed(f"{backend} returned a wrong tour: {verdict.fault}")
    if fault := _false_claim(problem, outcome, verdict.objective):
        raise CheckFailed(f"{backend} claimed {fault}")
    return tour, verdict.objective


def _false_claim(problem: Problem, outcome: Outcome, value: float | None) -> str | None:
    """What is wrong with the outcome's value, bound and proof, given the checker's `value`."""
    claimed, bound = outcome.objective, outcome.bound
    if value is None:
        is_silent = claimed is None and bound is None and not outcome.optimal
        return None if is_silent else "a value that the checker cannot work out"
    if claimed is not None and not _agrees(claimed, value):
        return f"the value {claimed} for a tour of {value}"
    if bound is None:
        return "a best tour, but gave no bound" if outcome.optimal else None
    if _agrees(bound, value):
        return None
    is_beaten = value > bound if VALUATIONS[str(aim(problem))].more_is_better else value < bound
    return f"the bound {bound} for a tour of {value}" if is_beaten or outcome.optimal else None


def _agrees(claim: float, value: float) -> bool:
    """Sums of whole numbers are exact. Others may differ in their last digits."""
    if isinstance(value, int):
        return claim == value
    return math.isclose(claim, value, rel_tol=1e-12, abs_tol=1e-9)


def _tour(problem: Problem, path: Ints | Trail | None, backend: str) -> Tour:
    if isinstance(path, Trail) and problem.board:
        return Tour(problem.board, path)
    if path is None or isinstance(path, Trail) or ((path < 0) | (path >= problem.size)).any():
        raise CheckFailed(f"{backend} returned something that is no walk over the problem's nodes")
    return numbered_tour(problem, path)
