"""The stages of `auto` for directed moves, squares left out, and squares in a given order."""

from collections.abc import Callable, Iterator

from ...model.problem import Problem
from ...model.result import Outcome
from ...model.runtime.run import Run
from .table import named


def attempts(problem: Problem, run: Run) -> Iterator[tuple[str, Callable[[], Outcome | None]]]:
    yield "cpsat", lambda: named("cpsat").engine()(problem, run)
