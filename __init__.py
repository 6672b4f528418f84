"""Solve, count, compare and verify knight's tours, with every answer checked."""

from knightstour.app.comparing.comparison import Comparison, Contradiction, read_comparison
from knightstour.app.comparing.experiment import compare
from knightstour.app.counting import count
from knightstour.app.formats.problems import read_problem
from knightstour.app.listing import tour_batches, tours
from knightstour.app.sampling import sample
from knightstour.app.solving import solve
from knightstour.model.board import Board
from knightstour.model.checker import Verdict, verify
from knightstour.model.problem import Problem
from knightstour.model.result import Result, Status
from knightstour.model.run import LimitReached
from knightstour.model.tour import Tour

__all__ = [
    "Board",
    "Comparison",
    "Contradiction",
    "LimitReached",
    "Problem",
    "Result",
    "Status",
    "Tour",
    "Verdict",
    "compare",
    "count",
    "read_comparison",
    "read_problem",
    "sample",
    "solve",
    "tour_batches",
    "tours",
    "verify",
]
