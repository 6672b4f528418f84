"""Solve, count, compare and verify knight's tours, with every answer checked."""

import importlib as _importlib
import typing as _typing

from knightstour.app.solving import solve
from knightstour.app.verification import verify
from knightstour.model.board import Board, Box
from knightstour.model.checker import Verdict
from knightstour.model.problem import Problem
from knightstour.model.result import Result, Status, Witness
from knightstour.model.runtime.run import LimitReached, Run
from knightstour.model.tour import Tour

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

if _typing.TYPE_CHECKING:
    from knightstour.app.backends.programs import program
    from knightstour.app.comparing.comparison import Comparison, Contradiction, read_comparison
    from knightstour.app.comparing.experiment import compare
    from knightstour.app.comparing.rows import Row
    from knightstour.app.comparing.summaries import Statistic, Summary
    from knightstour.app.counting.count import count
    from knightstour.app.counting.listing import tour_batches, tours
    from knightstour.app.counting.sampling import sample
    from knightstour.app.formats.problems import read_problem
    from knightstour.app.formats.read_tour import ReadTour
    from knightstour.app.formats.tours import read_tours
    from knightstour.app.modelling import TourModel
    from knightstour.app.pictures.drawing import draw
    from knightstour.app.puzzles import Uniqueness, puzzle, unique
    from knightstour.app.saving import save
    from knightstour.model.measuring import Measures, measure
else:
    # These are imported on first use, so that one small solve does not wait for all the rest.
    _HOMES = {
        "Comparison": "knightstour.app.comparing.comparison",
        "Contradiction": "knightstour.app.comparing.comparison",
        "read_comparison": "knightstour.app.comparing.comparison",
        "ReadTour": "knightstour.app.formats.read_tour",
        "Row": "knightstour.app.comparing.rows",
        "Statistic": "knightstour.app.comparing.summaries",
        "Summary": "knightstour.app.comparing.summaries",
        "compare": "knightstour.app.comparing.experiment",
        "count": "knightstour.app.counting.count",
        "read_problem": "knightstour.app.formats.problems",
        "save": "knightstour.app.saving",
        "read_tours": "knightstour.app.formats.tours",
        "tour_batches": "knightstour.app.counting.listing",
        "tours": "knightstour.app.counting.listing",
        "draw": "knightstour.app.pictures.drawing",
        "program": "knightstour.app.backends.programs",
        "puzzle": "knightstour.app.puzzles",
        "unique": "knightstour.app.puzzles",
        "Uniqueness": "knightstour.app.puzzles",
        "sample": "knightstour.app.counting.sampling",
        "Measures": "knightstour.model.measuring",
        "measure": "knightstour.model.measuring",
        "TourModel": "knightstour.app.modelling",
    }

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'knightstour' has no attribute {name!r}")
        globals()[name] = getattr(_importlib.import_module(_HOMES[name]), name)
        return globals()[name]

    def __dir__():
        return sorted({*globals(), *__all__})
