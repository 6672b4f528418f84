"""What the CP-SAT back ends ask of the model. None of this leans on a search of ours."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from ..checker import CheckFailed
from ..network.arrays import Ints, Network, build_network
from ..network.symmetries import lowest_alike
from ..problem import Problem
from ..result import Outcome, Status, listener_of
from ..runtime import Run
from .conflicts import blame_clues
from .formulation import Formulation, identity, outcome_of
from .model import total
from .solver import Answer, branches, check_parameters, statistics
from .strategies.parameters import BARE, LP_LED, attempts, parameters_for
from .strategies.portfolio import Portfolio
from .strategies.windows import repaired_tours


def any_tour(problem: Problem, run: Run) -> Outcome:
    """For a problem with no objective."""
    network = build_network(problem, run)
    return _with_blame(find_tour(network, run), network, run)


def hinted_tour(network: Network, hint: Ints, run: Run) -> Outcome:
    formulation = Formulation(network, run)
    formulation.hint(hint)
    return formulation.solve(run, BARE)


def textbook(problem: Problem, run: Run) -> Outcome:
    """One model with `add_circuit` on every arc, and CP-SAT's default parameters."""
    check_parameters(run)
    return Formulation(build_network(problem, run), run, coloured=False).solve(
        run, {}, listener_of(problem, run)
    )


def better_tours(
    network: Network, best: Outcome, run: Run, effort: float = math.inf
) -> Iterator[Outcome]:
    """The prover for the driver. `effort` limits it, in CP-SAT's deterministic seconds."""
    if best.path is None:
        formulation = Formulation(network, run)
        if network.problem.uncrossed and not network.closed:
            # Keep one of the starts that the board's symmetry makes alike. No length is lost.
            for node in np.flatnonzero(lowest_alike(network) != np.arange(network.size)).tolist():
                formulation.cp.add(formulation.circuit.arc(network.hub, node) == 0)
    else:
        formulation = _started_from(path_of(best), network, run)
    start = None if best.path is None else formulation.answer
    outcome = Portfolio(formulation, run, effort).solve(listener_of(network.problem, run), start)
    yield _with_blame(outcome, network, run)


def closed_gap(network: Network, best: Ints, run: Run, effort: float) -> Outcome:
    """One search for a proof, where the tour in hand is the lightest or nearly so."""
    formulation = _started_from(best, network, run)
    formulation.hint_solution(formulation.answer)
    if network.either_way:
        _keep_direction(formulation, best)
    parameters = {**LP_LED, "max_deterministic_time": effort}
    return formulation.solve(run, parameters, listener_of(network.problem, run))


def _keep_direction(formulation: Formulation, cycle: Ints) -> None:
    """Of a cycle and its reverse, leave the one that passes some node as this cycle does."""
    network, arc = formulation.network, formulation.circuit.arc
    before, node, after = np.roll(cycle, 1 - network.degrees[cycle].argmin())[:3].tolist()
    others = sorted(network.moves_of(node).tolist(), reverse=after < before)
    rise = total(rank * (arc(node, to) - arc(to, node)) for rank, to in enumerate(others))
    formulation.cp.add(rise >= 1).only_enforce_if(formulation.circuit.visits(node))


def equally_good(network: Network, run: Run, best: Ints) -> Outcome:
    """Another tour with the value of this best one, or a proof that there is none."""
    formulation = _started_from(best, network, run)
    formulation.rule_out_latest()
    return formulation.solve(run, parameters_for(network))


def _started_from(tour: Ints, network: Network, run: Run) -> Formulation:
    """The model, with this tour as its latest solution."""
    formulation = Formulation(network, run)
    formulation.answer = formulation.completed([tour], run, BARE)
    if run.interrupted:
        raise KeyboardInterrupt
    run.check()
    if formulation.answer.values is None:
        raise CheckFailed("CP-SAT's model rejects a tour that it was given to start from")
    return formulation


def find_tour(network: Network, run: Run, other_than: Ints | None = None) -> Outcome:
    """A tour, or a proof that there is none; with `other_than`, none but that one."""
    return decided(searches(network, run, other_than), run)


def decided(outcomes: Iterable[Outcome], run: Run) -> Outcome:
    """The first that says whether there is a tour; or the last, when they or the time run out."""
    for outcome in outcomes:
        if outcome.status is not Status.UNKNOWN or not run.remaining():
            break
    return replace(outcome, nodes=branches(run))


def searches(
    network: Network, run: Run, other_than: Ints | None = None, may_repair: bool = True
) -> Iterator[Outcome]:
    """Tours of a large board from its pieces, and then searches of the whole, of growing effort."""
    for path in repaired_tours(network, run, int(other_than is not None)) if may_repair else ():
        if other_than is None or identity(network, path) != identity(network, other_than):
            yield outcome_of(Answer(), path, run)
    # An order of squares is searched as a modeller's rule would be.
    has_order = len(network.precedences) > 0 and not network.problem.magic
    formulation = Formulation(network, run, counted=has_order)
    if other_than is not None:
        formulation.exclude(other_than)
    if has_order:
        yield Portfolio(formulation, run).solve()
    else:
        yield from (formulation.solve(run, parameters) for parameters in attempts(network, run))


def _with_blame(outcome: Outcome, network: Network, run: Run) -> Outcome:
    if outcome.status is Status.IMPOSSIBLE and network.problem.clues:
        outcome = blame_clues(network, run, outcome)
    return replace(outcome, statistics=statistics(run))


def path_of(outcome: Outcome) -> Ints:
    assert isinstance(outcome.path, np.ndarray)
    return outcome.path
