"""What a picture shows: a problem, a walk on it, and what is wrong with that."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...model.board import Board
from ...model.checker import Verdict, verify
from ...model.checker.tour_check import own_problem
from ...model.problem import Problem, as_problem
from ...model.result import Result
from ...model.squares import Node
from ...model.tour import Tour
from ...model.values import quoted
from ..formats.read_tour import ReadTour

LARGEST_NUMBERED = 10_000  # squares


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
    result: Result | None = None  # if it answers this very problem, so that its proof holds

    def visits(self) -> tuple[list[Node], NDArray[np.int64]]:
        """The squares of the walk, and the number that each bears."""
        if self.numbered:
            return list(map(tuple, self.numbered[0].tolist())), self.numbered[1]
        nodes = list(self.tour or ())
        return nodes, np.arange(len(nodes), dtype=np.int64) + self.first_step

    @cached_property
    def magic_sums(self) -> list[NDArray[np.int64]] | None:
        """Of the rows, the columns and any lines through layers, if it is or should be magic."""
        board = self.problem.board
        is_tour = self.verdict is not None and self.verdict.is_tour
        if not (board and is_tour and len(self.tour or ()) == board.size <= LARGEST_NUMBERED):
            return None
        if math.prod(board.sides) > 4 * LARGEST_NUMBERED:
            return None
        (squares, steps), grid = self.visits(), np.zeros(board.sides, np.int64)
        grid[tuple(np.transpose(squares))] = steps
        sums = [grid.sum(axis=-axis).ravel() for axis in range(1, grid.ndim + 1)]
        is_magic = board.size > 1 and not any(map(np.ptp, sums))
        return sums if is_magic or self.problem.magic else None


def subject_of(thing: object, problem: Problem | None = None) -> Subject:
    """A tour is checked against the problem, or else against its own board."""
    if problem is None and isinstance(thing, ReadTour):  # with the file's own numbers and fault
        first, numbered = thing.reading.notation.first_step, thing.reading.numbered
        return Subject(thing.problem, thing, thing.verdict, first_step=first, numbered=numbered)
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
    result = thing if isinstance(thing, Result) and thing.problem in (None, problem) else None
    return Subject(problem, tour, verify(problem, tour), result=result)
