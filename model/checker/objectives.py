"""The checker's own table of objectives: the value of a sound tour, and which way is better."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from ..problem import Problem
from ..tour import Tour
from .measures import crossings, turns


class Valuation(NamedTuple):
    """The closing move counts if the problem is closed."""

    value: Callable[[Problem, Tour], float]
    more_is_better: bool = False


def _weight(problem: Problem, tour: Tour) -> float:
    nodes = [*tour, tour[0]] if problem.closed else list(tour)
    weights = [problem.graph.edges[move].get("weight", 1) for move in pairwise(nodes)]
    whole = all(isinstance(weight, int) for weight in weights)
    return sum(weights) if whole else math.fsum(weights)


VALUATIONS = {
    "minimize=turns": Valuation(lambda problem, tour: turns(tour.squares, problem.closed)),
    "minimize=crossings": Valuation(lambda problem, tour: crossings(tour.squares, problem.closed)),
    "minimize=weight": Valuation(_weight),
    "longest": Valuation(lambda problem, tour: len(tour) - 1 + problem.closed, more_is_better=True),
}
