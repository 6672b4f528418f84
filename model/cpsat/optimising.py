"""The best tour, and a bound on it."""

from dataclasses import replace

from ..network import Ints, Network
from ..result import Outcome, Status
from ..run import LimitReached, Run
from .formulation import Formulation
from .tuning import BARE, parameters_for


def best_tour(
    network: Network, run: Run, start: Ints | None, effort: float | None = None
) -> Outcome:
    """Improve on the tour `start`, which is the answer if CP-SAT is stopped before it has one.

    `effort` limits the search, in CP-SAT's deterministic seconds.
    """
    parameters = dict(parameters_for(network))
    if effort is not None:
        parameters["max_deterministic_time"] = effort
    if start is None:
        return Formulation(network, run).solve(run, parameters)
    so_far = Outcome(Status.FOUND, start, optimal=False)
    try:
        formulation = Formulation(network, run)
        formulation.circuit.hint(start)
        outcome = formulation.solve(run, parameters)
    except LimitReached:
        return so_far
    except KeyboardInterrupt:
        run.interrupted = True
        return so_far
    return replace(so_far, nodes=outcome.nodes) if outcome.status is Status.UNKNOWN else outcome


def equally_good(network: Network, run: Run, best: Ints) -> Outcome:
    """Another tour with the value of this best one, or a proof that there is none."""
    formulation = Formulation(network, run)
    formulation.circuit.hint(best)
    scored = formulation.solve(run, {**BARE, "fix_variables_to_their_hinted_value": True})
    if scored.status is not Status.FOUND or run.interrupted:
        return Outcome(Status.UNKNOWN, reason=scored.reason)
    assert formulation.objective
    formulation.cp.add(
        formulation.objective.expression == formulation.value(formulation.objective.expression)
    )
    formulation.cp.clear_objective()
    formulation.cp.clear_hints()
    formulation.circuit.exclude(best)
    return formulation.solve(run, parameters_for(network))
