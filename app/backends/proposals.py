"""What our searches propose to a `TourModel`, which confirms each tour."""

from dataclasses import replace

from ...model.network.arrays import build_network
from ...model.problem import Problem, is_directed, may_leave_out
from ...model.result import Outcome
from ...model.runtime.run import Run
from .shortcuts import quick_tour
from .walks import quick_walk


def proposal(problem: Problem, run: Run) -> Outcome | None:
    """Any tour of the problem that bounded work finds. None proves nothing."""
    if problem.longest or not (is_directed(problem) or may_leave_out(problem) or problem.via):
        return quick_tour(problem, run)
    walk = quick_walk(build_network(problem.replace(minimize=None), run), run)
    return (
        None if walk is None or walk.path is None else replace(walk, backend=walk.backend or "fit")
    )
