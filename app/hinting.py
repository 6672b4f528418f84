"""The `cpsat-hinted` back end: CP-SAT, started from a tour that our own search found."""

from dataclasses import replace

from ..model.cpsat.backends import path_of, tuned, without_objective
from ..model.cpsat.formulation import Formulation
from ..model.cpsat.optimising import best_tour
from ..model.cpsat.pins import needs_steps
from ..model.cpsat.tuning import BARE
from ..model.network import Ints, Network, build_network
from ..model.problem import Problem
from ..model.result import Outcome, Status
from ..model.run import Run
from ..search.annealing import annealed
from ..search.joining.engine import join
from ..search.uncrossed import suits_search, uncrossed
from ..search.warnsdorff import fewest_onward_first

_SHORT_SEARCH = 4_000  # placements beyond one for each square
_FIRST_LOOK = 2.0  # deterministic seconds in which CP-SAT may settle it before any annealing
_LARGEST_ANNEALED = 900
_LARGEST_EXHAUSTED = 81


def hinted(problem: Problem, run: Run) -> Outcome:
    """The outcome's `backend` says what ran: plain `cpsat` where our search has no tour to give."""
    if suits_search(problem) and problem.size <= _LARGEST_EXHAUSTED:
        return replace(uncrossed(problem, run), backend="uncrossed")
    network = build_network(problem, run, from_geometry=True)
    tour = _hint(network, run)
    if tour is None:
        return replace(tuned(problem, run), backend="cpsat")
    if problem.minimize or problem.longest:
        outcome = _improved(network, tour, run)
    else:
        formulation = Formulation(network, run)
        formulation.circuit.hint(tour)
        outcome = formulation.solve(run, BARE)
    return replace(outcome, backend="cpsat-hinted")


def _hint(network: Network, run: Run) -> Ints | None:
    problem = network.problem
    if suits_search(problem):
        outcome = uncrossed(problem, run, 1_000_000)
    elif problem.symmetry or problem.uncrossed or needs_steps(network):
        return None
    else:
        outcome = _full_tour(problem.replace(minimize=None, longest=False), run)
    return path_of(outcome) if outcome.status is Status.FOUND else None


def _full_tour(problem: Problem, run: Run) -> Outcome:
    if not problem.clues and (joined := join(problem, run)).status is not Status.UNKNOWN:
        return joined
    patience = problem.size + _SHORT_SEARCH
    return fewest_onward_first(build_network(problem, run), run, "centre", patience).first_outcome()


def _improved(network: Network, tour: Ints, run: Run) -> Outcome:
    return best_tour(network, run, tour)
