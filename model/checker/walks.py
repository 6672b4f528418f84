"""Checks several walks: each against a problem of its own, and that they share out the squares."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ..problem import Problem, node_name
from ..tour import Tour
from .tour_check import verify
from .verdict import Fault, Verdict


def check_walks(problems: Sequence[Problem], tours: Sequence[Tour], partitioned: bool) -> Verdict:
    for number, verdict in enumerate(map(verify, problems, tours), 1):
        if not verdict:
            return replace(verdict, fault=f"in walk {number}, {verdict.fault}")
    fault = partition_fault(problems, tours) if partitioned else None
    return fault.verdict() if fault else Verdict(True, is_tour=True, walks=len(tours))


def partition_fault(problems: Sequence[Problem], tours: Sequence[Tour]) -> Fault | None:
    """A square of any of the problems that is not on exactly one walk."""
    visits = Counter(node for tour in tours for node in tour)
    for problem in problems:
        for node in problem.board or problem.graph:
            if visits[node] != 1:
                where = f"{node_name(problem, node)} is on {visits[node] or 'none'} of them"
                return Fault(f"the walks do not partition the squares: {where}", (node,))
    return None
