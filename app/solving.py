"""`solve`: a problem in, a checked result out."""

import math
import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from ..model.checker.demands import VALUATIONS, refuse_unchecked
from ..model.gate import conclude
from ..model.problem import Problem, ProblemLike, aim, as_problem
from ..model.result import Outcome, Result, Status, listening
from ..model.runtime import LimitReached, Progress, Run
from ..model.runtime.memory import is_out_of_memory
from .backends import users
from .engines import DEFAULT, admit, check_settings, objection

if TYPE_CHECKING:
    from typing_extensions import TypeIs

    from .modelling import TourModel

REFUTED, UNSETTLED = ", but there is one", ", which could not be settled"
_REFEREE_SECONDS = 10


def solve(
    problem: "ProblemLike | TourModel",
    *,
    backend: str | users.UserFunction = "auto",
    time_limit: float | None = None,
    seed: int = 0,
    workers: int | None = None,
    parameters: Mapping[str, Any] | None = None,
    log: bool | Progress = False,
    on_tour: Callable[[Result], object] | None = None,
    progress: Progress | None = None,
) -> Result:
    """Find a checked tour, or say why there is none, or that the time ran out.

    Args:
        problem: A `Problem`; a bare `Board`, `Box`, size (`"8x8"`) or networkx graph; or a
            `TourModel`, which `"auto"` and `"cpsat"` take.
        backend: The engine's name, such as `"cpsat"` or `"warnsdorff"`; or your own function
            `f(problem, run)`, which returns squares, or None if it gives up.
        time_limit: Seconds after which to give up, or to return the best tour so far. Loading
            libraries and compiling are not counted.
        seed: Fixes every random choice.
        workers: Threads for a solver. By default the back end chooses.
        parameters: A solver's own parameters, by name.
        log: True to print a solver's log to standard error, or a function that takes each line.
        on_tour: Called with a checked `Result` for each better tour, or for the only one.
        progress: Called now and then with a line of text.

    Returns:
        A result whose `status` is `found`, `impossible` or `unknown`. Having no tour is an answer,
            and no error.

    Raises:
        ValueError: The back end cannot take this problem or these settings, or your own function
            failed or returned a wrong tour.
        ImportError: The back end needs an extra that is not installed.

    Examples:
        >>> print(solve(Board(3, 4), backend="dfs"))
         1  4  7 10
         8 11  2  5
         3  6  9 12
        >>> print(solve(Problem(Board(5, 5), closed=True)).status)
        impossible
    """
    run = Run(
        seed=seed,
        workers=workers,
        time_limit=time_limit,
        progress=progress,
        parameters=parameters,
        log=log,
    )
    if is_tour_model(problem):
        from .modelling import solve_model  # loads ortools

        return solve_model(problem, backend, run, on_tour)
    if on_tour:
        return _announced(as_problem(problem), backend, run, on_tour)
    return answer(as_problem(problem), backend, run)


def is_tour_model(thing: object) -> "TypeIs[TourModel]":
    """Nobody can have one before its module is loaded, which is slow."""
    module = sys.modules.get("knightstour.app.modelling")
    return isinstance(thing, getattr(module, "TourModel", ()))


def _announced(
    problem: Problem,
    backend: str | users.UserFunction,
    run: Run,
    on_tour: Callable[[Result], object],
) -> Result:
    """The answer, with news of each better tour. An engine that gives none is heard at its end."""
    refuse_unchecked(problem)
    term = aim(problem)
    sense, best = -1 if term and VALUATIONS[term].more_is_better else 1, math.inf

    def tell(result: Result) -> None:
        nonlocal best
        if result.tour is not None and (cost := sense * (result.objective or 0)) < best:
            best = cost
            on_tour(result)

    with listening(
        problem, run, lambda found: tell(conclude(problem, found, users.name_of(backend), run))
    ):
        result = answer(problem, backend, run)
    tell(result)
    return result


def answer(problem: Problem, backend: str | users.UserFunction, run: Run) -> Result:
    if not isinstance(backend, str) or users.is_users(backend):
        result = users.users_answer(problem, users.load(backend), users.name_of(backend), run)
        with run.phase("loading"):
            status, reason = ruling(problem, result.backend, result.status, result.reason or "")
        if status == "wrong":
            raise users.UsersFault(reason, status)
        return replace(result, problem=problem, status=Status(status), reason=reason or None)
    with run.phase("loading"):
        check_settings(backend, run)
        engine = admit(backend, problem)
    refuse_unchecked(problem)
    try:
        outcome = engine(problem, run)
    except LimitReached as limit:
        outcome = Outcome(Status.UNKNOWN, reason=str(limit))
    except Exception as error:
        if not is_out_of_memory(error):
            raise
        outcome = Outcome(Status.UNKNOWN, reason="the memory ran out")
    return conclude(problem, outcome, backend, run)


def ruling(problem: Problem, name: str, status: str, reason: str) -> tuple[Any, str]:
    """The referee's status and reason for a user's answer. "No tour" is never taken on trust."""
    is_claim = status == Status.IMPOSSIBLE
    if not is_claim and not reason.startswith(f"{name} {users.FOUND_NONE}"):
        return status, reason
    known = truth(problem.replace(minimize=None))
    if known.status is Status.IMPOSSIBLE:
        return known.status.value, f"{name} is right that there is no tour: {known.reason}"
    if not is_claim:
        return status, reason
    return ("wrong", reason + REFUTED) if known.tour else ("unknown", reason + UNSETTLED)


@lru_cache(maxsize=1024)
def truth(problem: Problem) -> Result:
    run = Run(time_limit=_REFEREE_SECONDS)
    if objection(DEFAULT, problem):
        return Result(Status.UNKNOWN, None, None, DEFAULT, 0.0, 0)
    known = answer(problem, DEFAULT, run)
    if run.interrupted:
        raise KeyboardInterrupt
    return known
