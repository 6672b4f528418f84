"""Solve, count, compare and verify knight's tours, with every answer checked."""

from knightstour.app.solving import solve
from knightstour.model.board import Board
from knightstour.model.checker import Verdict, verify
from knightstour.model.problem import Problem
from knightstour.model.result import Result, Status
from knightstour.model.run import LimitReached
from knightstour.model.tour import Tour

__all__ = [
    "Board",
    "LimitReached",
    "Problem",
    "Result",
    "Status",
    "Tour",
    "Verdict",
    "solve",
    "verify",
]
