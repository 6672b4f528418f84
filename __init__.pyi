# The public names. `__init__.py` reads this file, and so do type checkers and the manual.

from .app.backends.programs import program
from .app.comparing.comparison import Comparison, Contradiction, read_comparison
from .app.comparing.experiment import compare
from .app.comparing.rows import Row
from .app.comparing.summaries import Statistic, Summary
from .app.counting.count import count
from .app.counting.listing import tour_batches, tours
from .app.counting.sampling import sample
from .app.formats.problems import read_problem
from .app.formats.read_tour import ReadTour
from .app.formats.tours import read_tours
from .app.modelling import TourModel
from .app.pictures.drawing import draw
from .app.puzzles import Uniqueness, puzzle, unique
from .app.saving import save
from .app.solving import solve
from .app.verification import verify
from .model.board import Board, Box
from .model.checker import Verdict
from .model.measuring import Measures, measure
from .model.problem import Problem
from .model.result import Result, Status, Witness
from .model.runtime.run import LimitReached, Run
from .model.tour import Tour

__all__ = [
    "Board",
    "Box",
    "Comparison",
    "Contradiction",
    "LimitReached",
    "Measures",
    "Problem",
    "ReadTour",
    "Result",
    "Row",
    "Run",
    "Statistic",
    "Status",
    "Summary",
    "Tour",
    "TourModel",
    "Uniqueness",
    "Verdict",
    "Witness",
    "compare",
    "count",
    "draw",
    "measure",
    "program",
    "puzzle",
    "read_comparison",
    "read_problem",
    "read_tours",
    "sample",
    "save",
    "solve",
    "tour_batches",
    "tours",
    "unique",
    "verify",
]
