"""What a picture shows: a problem, a walk on it, and what is wrong with that."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..board import Board
from ..checker import Verdict, verify
from ..checker.tour_check import own_problem
from ..problem import Problem, as_problem
from ..result import Result
from ..squares import Node
from ..tour import Tour
from ..values import quoted


@dataclass(frozen=True)
class Subject:
    """What a picture shows. A grid from a file brings its `numbered` squares and their steps."""

    problem: Problem
    tour: Tour | None = None
    verdict: Verdict | None = None
    remark: str = ""
    marked: tuple[Node, ...] = ()
    first_step: int = 1
    numbered: tuple[NDArray[np.int64], NDArray[np.int64]] | None = None

    def visits(self) -> tuple[list[Node], NDArray[np.int64]]:
        """The squares of the walk, and the number that each bears."""
        if self.numbered:
            return list(map(tuple, self.numbered[0].tolist())), self.numbered[1]
        nodes = list(self.tour or ())
        return nodes, np.arange(len(nodes), dtype=np.int64) + self.first_step


def subject_of(thing: object, problem: Problem | None = None) -> Subject:
    """A tour is checked against the problem, or else against its own board."""
    if problem is None and hasattr(thing, "_as_written"):  # a tour from a file
        subject: Subject = thing._as_written()
        return subject
    if isinstance(thing, Board | Problem):
        return Subject(as_problem(thing))
    if isinstance(thing, Result):
        problem = problem or thing.problem
    if isinstance(thing, Result) and thing.tour is None:
        if problem is None:
            raise ValueError("the result has no tour: pass its problem too, to draw the reason")
        marked = thing.witness.squares if thing.witness else ()
        return Subject(problem, remark=str(thing), marked=marked)
    tour = thing.tour if isinstance(thing, Result) else thing
    if not isinstance(tour, Tour):
        raise ValueError(f"expected a Tour, Result, Board or Problem, not {quoted(thing)}")
    problem = problem or own_problem(tour)
    if tour.board != problem.board:
        tour = Tour(problem.board or problem.graph, tour)
    return Subject(problem, tour, verify(problem, tour))
