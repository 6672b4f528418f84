"""The default back end."""

from dataclasses import replace

from ..model.problem import Problem
from ..model.result import Outcome
from ..model.run import Run
from ..search.warnsdorff import warnsdorff


def auto(problem: Problem, run: Run) -> Outcome:
    return replace(warnsdorff(problem, run), backend="warnsdorff")
