"""The back ends `cpsat`, which leans on no search of ours, and `cpsat-hinted`, which does."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ...model.circuit import needs_steps
from ...model.cpsat.backends import any_tour, better_tours, hinted_tour
from ...model.cpsat.solver import check_parameters, load_ortools
from ...model.network.arrays import Network, build_network, node_path
from ...model.primitives import BASIC, TURNS_OR_CROSSINGS
from ...model.problem import Problem, aim
from ...model.result import Outcome, Status
from ...model.runtime import Run
from ...search.optimising import Stage, optimise, proving
from ..engines import takes

_HINTED = BASIC | TURNS_OR_CROSSINGS | {"minimize=weight", "longest"}
_FIRST_LOOK = 4.0  # deterministic seconds in which CP-SAT may settle it before any annealing
_LARGEST_SETTLED = 100  # squares; beyond this, that look would be in vain


def cpsat(problem: Problem, run: Run) -> Outcome:
    """The formulation and the parameters that suit the question."""
    load_ortools(run)
    check_parameters(run)
    if not aim(problem):
        return any_tour(problem, run)
    first = None if problem.longest else any_tour(problem.replace(minimize=None), run)
    return optimise(problem, first, lambda *_: [proving(better_tours, "cpsat")], run)


def hinted(problem: Problem, run: Run) -> Outcome:
    """The outcome's `backend` says what ran: plain `cpsat` where our search has no tour to give."""
    from ...search.uncrossed.engine import search_uncrossed  # `cpsat` starts sooner without these
    from .shortcuts import quick_tour

    check_parameters(run)
    network = build_network(problem, run, from_geometry=True)
    if takes("uncrossed", problem):
        look = partial(search_uncrossed, prove=False)
        stages: list[Stage] = [look, proving(better_tours, "cpsat-hinted")]
        return replace(optimise(problem, None, lambda *_: stages, run), backend="cpsat-hinted")
    can_hint = network.suits(_HINTED) and not needs_steps(network)
    first = quick_tour(problem, run) if can_hint else None
    if first is None or first.path is None:
        return replace(cpsat(problem, run), backend="cpsat")
    if aim(problem):
        outcome = optimise(problem, Outcome(Status.FOUND, first.path), hinted_stages, run)
    else:
        outcome = hinted_tour(network, node_path(problem, first.path), run)
    return replace(outcome, backend="cpsat-hinted")


def hinted_stages(network: Network, run: Run) -> Iterator[Stage]:
    """CP-SAT from the tour in hand, which is annealed first unless a short look settles it."""
    from ...search.local.engine import anneal_tour

    if takes("annealing", network.problem):
        is_small = network.size <= _LARGEST_SETTLED
        if is_small:
            yield proving(partial(better_tours, effort=_FIRST_LOOK), "cpsat-hinted")
        yield partial(anneal_tour, coolings=6 if is_small else 9)
    yield proving(better_tours, "cpsat-hinted")
