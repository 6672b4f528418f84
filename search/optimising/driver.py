"""The one driver of every optimiser: a first tour, a bound, the improvers, and a prover.

A stage offers the incumbent what it finds, and lets a limit or Ctrl-C raise. Only `optimise`
catches those, and then answers with the incumbent.
"""

from collections.abc import Callable, Iterable

from ...model.network.arrays import Network, build_network
from ...model.problem import Problem
from ...model.result import Outcome, Status
from ...model.runtime.run import LimitReached, Run
from .incumbent import Incumbent

Stage = Callable[[Network, Incumbent, Run], None]
Plan = Callable[[Network, Run], Iterable[Stage]]
# A solver, which is given the best claim so far and yields better tours and bounds.
Prover = Callable[[Network, Outcome, Run], Iterable[Outcome]]

_CHECKING = 2e-7  # seconds for each square that the search leaves to the cross-checker


def optimise(problem: Problem, first: Outcome | None, plan: Plan, run: Run) -> Outcome:
    """The best tour that the plan's stages reach from the `first`, which may be None.

    If `first` has no tour, it is the answer.
    """
    if first and first.status is not Status.FOUND:
        return first
    best = Incumbent(problem, run)
    try:
        if first:
            best.take(first)
        with run.ending_sooner(_CHECKING * problem.size):
            _improve(best, plan, run)
    except LimitReached as limit:
        best.take(Outcome(Status.UNKNOWN, reason=str(limit)))
    except KeyboardInterrupt:
        if best.tour is None:
            raise
        run.interrupted = True
    return best.outcome()


def _improve(best: Incumbent, plan: Plan, run: Run) -> None:
    network = build_network(best.problem, run, from_geometry=True)
    best.tighten(best.objective.first_bound(network, run))
    for stage in plan(network, run):
        if best.is_settled or run.interrupted:
            return
        run.check()
        stage(network, best, run)


def proving(prover: Prover, name: str) -> Stage:
    """The stage in which a solver works. The result bears its name, whoever found the tour."""

    def stage(network: Network, best: Incumbent, run: Run) -> None:
        best.engine = name
        for claim in prover(network, best.outcome(), run):
            if claim.status is Status.IMPOSSIBLE and best.tour is not None:
                raise RuntimeError(f"{name} said impossible, but a tour is in hand")
            best.take(claim)
            if best.is_settled:
                return

    return stage
