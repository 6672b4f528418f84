"""The one gate from an engine's claim to a result: nothing passes unchecked."""

import math

from .checker import CheckFailed, confirms, verify
from .network import numbered_tour
from .problem import Problem
from .result import Outcome, Result, Status
from .run import Run
from .tour import Tour, Trail


def conclude(problem: Problem, outcome: Outcome, backend: str, run: Run) -> Result:
    """Cross-check the outcome's tour, objective and witness. A failed check raises."""
    backend = outcome.backend or backend
    tour, objective = None, outcome.objective
    with run.phase("checking"):
        if outcome.status is Status.FOUND:
            tour = _tour(problem, outcome, backend)
            verdict = verify(problem, tour)
            if not verdict:
                raise CheckFailed(f"{backend} returned a wrong tour: {verdict.fault}")
            if verdict.objective is not None:
                if objective is not None and not math.isclose(
                    objective, verdict.objective, abs_tol=1e-9
                ):
                    raise CheckFailed(
                        f"{backend} claimed the value {objective} for a tour of {verdict.objective}"
                    )
                objective = verdict.objective
        elif outcome.witness and not confirms(problem, outcome.witness):
            raise CheckFailed(f"{backend} gave a false witness for: {outcome.reason}")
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
    )


def _tour(problem: Problem, outcome: Outcome, backend: str) -> Tour:
    path = outcome.path
    if isinstance(path, Trail) and problem.board:
        return Tour(problem.board, path)
    if path is None or isinstance(path, Trail) or ((path < 0) | (path >= problem.size)).any():
        raise CheckFailed(f"{backend} returned something that is no walk over the problem's nodes")
    return numbered_tour(problem, path)
