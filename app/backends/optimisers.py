"""A best tour: a first one, and then the `IMPROVERS` that suit it, each as a plan of stages."""

import math
from collections.abc import Iterator
from functools import partial

from ...model.cpsat.backends import closed_gap
from ...model.encodings.mip import fewer_turns
from ...model.network.arrays import Ints, Network
from ...model.objectives import arc_weights
from ...model.problem import Problem
from ...model.result import Outcome
from ...model.runtime import Run
from ...search.costs.engine import cheaper_tours
from ...search.local.engine import anneal_tour
from ...search.optimising import Incumbent, Stage, optimise, proving
from ...search.rim.engine import search_rim
from ...search.uncrossed.engine import search_uncrossed
from ..engines import IMPROVERS, auto, can_use_cpsat, is_provable
from ..worker import in_worker
from .cpsat import hinted_stages
from .shortcuts import quick_tour


def best_tour(problem: Problem, run: Run, only: str | None = None) -> Outcome:
    """By the improvers that `auto` chooses, or by the `only` one of that name."""

    def plan(network: Network, run: Run) -> Iterator[Stage]:
        for attempt in IMPROVERS:
            if attempt.backend == only if only else attempt.applies(problem, run):
                yield from _stages(attempt.backend, network, run, is_alone=bool(only))

    if problem.longest:
        return optimise(problem, quick_tour(problem, run), plan, run)
    return optimise(problem, auto(problem.replace(minimize=None), run), plan, run)


def _stages(improver: str, network: Network, run: Run, is_alone: bool) -> Iterator[Stage]:
    match improver:
        case "costs":  # by name, it does without CP-SAT
            yield partial(_lighten, may_prove=not is_alone and can_use_cpsat(network.problem, run))
        case "uncrossed":
            yield search_uncrossed
        case "annealing":
            yield partial(anneal_tour, coolings=6)
        case "rim":  # it takes all the time that there is, unless a proof may follow
            is_last = math.isfinite(run.deadline) and not is_provable(network.problem, run)
            yield partial(search_rim, endless=is_last)
        case "pairs":
            yield proving(in_worker(fewer_turns), "pairs")
        case _:
            yield from hinted_stages(network, run)


def _lighten(network: Network, best: Incumbent, run: Run, may_prove: bool) -> None:
    def prover(remaining: Network, tour: Ints, effort: float) -> Outcome:
        best.engine = "cpsat-hinted"
        return closed_gap(remaining, tour, run, effort)

    assert best.tour is not None
    best.engine, weights = "costs", arc_weights(network, run)
    for claim in cheaper_tours(network, weights, best.tour, run, prover if may_prove else None):
        best.take(claim)
        if run.interrupted:
            return
