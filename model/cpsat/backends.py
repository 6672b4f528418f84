"""What the CP-SAT back ends ask of the model. None of this leans on a search of ours."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..checker import CheckFailed
from ..network import Ints
from ..network.arrays import Network, build_network
from ..problem import Problem
from ..result import Outcome, Status
from ..runtime.run import Run
from .conflicts import blame_clues
from .deciding import find_tour
from .formulation import Formulation
from .parameters import FIX_TO_HINT
from .shapes import drop_mirrored_starts
from .solver import check_parameters
from .statistics import statistics
from .tuning import BARE, parameters_for


def any_tour(problem: Problem, run: Run) -> Outcome:
    """For a problem with no objective."""
    network = build_network(problem, run)
    return _with_blame(find_tour(network, run), network, run)


def hinted_tour(network: Network, hint: Ints, run: Run) -> Outcome:
    formulation = Formulation(network, run)
    formulation.circuit.hint(hint)
    return formulation.solve(run, BARE)


def textbook(problem: Problem, run: Run) -> Outcome:
    """One model with `add_circuit` on every arc, and CP-SAT's default parameters."""
    check_parameters(run)
    return Formulation(build_network(problem, run), run, coloured=False).solve(run, {})


def _with_blame(outcome: Outcome, network: Network, run: Run) -> Outcome:
    if outcome.status is Status.IMPOSSIBLE and network.problem.clues:
        outcome = blame_clues(network, run, outcome)
    return replace(outcome, statistics=statistics(run))


def path_of(outcome: Outcome) -> Ints:
    assert isinstance(outcome.path, np.ndarray)
    return outcome.path


def better_tours(
    network: Network, best: Outcome, run: Run, effort: float = math.inf
) -> Iterator[Outcome]:
    """The prover for the driver. `effort` limits it, in CP-SAT's deterministic seconds."""
    if best.path is None:
        formulation = Formulation(network, run)
        if network.problem.uncrossed and not network.closed:
            drop_mirrored_starts(formulation.circuit)
    else:
        formulation = _started_from(path_of(best), network, run)
        formulation.hint_latest()
    outcome = formulation.solve(run, {**parameters_for(network), "max_deterministic_time": effort})
    yield _with_blame(outcome, network, run)


def equally_good(network: Network, run: Run, best: Ints) -> Outcome:
    """Another tour with the value of this best one, or a proof that there is none."""
    formulation = _started_from(best, network, run)
    formulation.rule_out_latest()
    return formulation.solve(run, parameters_for(network))


def _started_from(tour: Ints, network: Network, run: Run) -> Formulation:
    """The model, with this tour as its latest solution."""
    formulation = Formulation(network, run)
    formulation.circuit.hint(tour)
    outcome = formulation.solve(run, {**BARE, FIX_TO_HINT: True}, tunable=False)
    if run.interrupted:
        raise KeyboardInterrupt
    run.check()
    if outcome.status is not Status.FOUND:
        raise CheckFailed("CP-SAT's model rejects a tour that it was given to start from")
    return formulation
