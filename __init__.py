"""Solve, count, compare and verify knight's tours, with every answer checked."""

from knightstour.app.comparing.comparison import Comparison, Contradiction, read_comparison
from knightstour.app.comparing.experiment import compare
from knightstour.app.counting import count
from knightstour.app.formats.problems import read_problem
from knightstour.app.formats.saving import save
from knightstour.app.formats.tours import read_tours
from knightstour.app.listing import tour_batches, tours
from knightstour.app.pictures.drawing import draw
from knightstour.app.puzzles import puzzle
from knightstour.app.sampling import sample
from knightstour.app.solving import solve
from knightstour.model.board import Board
from knightstour.model.checker import Verdict, verify
from knightstour.model.cpsat.tour_model import TourModel
from knightstour.model.problem import Problem
from knightstour.model.result import Result, Status, Witness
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
    "TourModel",
    "Verdict",
    "Witness",
    "compare",
    "count",
    "draw",
    "puzzle",
    "read_comparison",
    "read_problem",
    "read_tours",
    "sample",
    "save",
    "solve",
    "tour_batches",
    "tours",
    "verify",
]
