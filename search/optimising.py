"""The one driver of every optimiser: a first tour, a bound, the improvers, and a prover.

A stage offers the incumbent what it finds, and lets a limit or Ctrl-C raise. Only `optimise`
catches those, and then answers with the incumbent.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ..model.network.arrays import Ints, Network, build_network, node_path
from ..model.objectives import objective_of, value_and_bound
from ..model.problem import Problem
from ..model.result import Outcome, Status, listener_of
from ..model.runtime import LimitReached, Run

_CHECKING = 2e-7  # seconds for each square that the search leaves to the cross-checker
_NO_TOUR = Outcome(Status.UNKNOWN, reason="no engine found a tour")


@dataclass
class Incumbent:
    """The best tour so far, and the bound that no tour can beat. Each change is reported."""

    problem: Problem
    run: Run
    tour: Ints | None = None
    engine: str | None = None  # the one to name in the result
    nodes: int = 0
    statistics: Mapping[str, Any] = field(default_factory=dict)
    failure: Outcome = _NO_TOUR  # while there is none: the latest word on why

    def __post_init__(self) -> None:
        self.objective = objective_of(self.problem)
        self.value: float = self.objective.sense * math.inf
        self.bound: float = self.objective.least if self.objective.sense > 0 else math.inf

    @property
    def is_settled(self) -> bool:
        """Whether the tour is proved to be the best, or it is proved that there is none."""
        if self.tour is None:
            return self.failure.status is Status.IMPOSSIBLE
        return not self._is_better(self.bound, self.value)

    def offer(self, tour: Ints, value: float, engine: str | None) -> None:
        if self._is_better(value, self.value):
            self.tour, self.value, self.engine = tour, value, engine
            self.run.report(str(self))
            if on_tour := listener_of(self.problem, self.run):
                on_tour(self.outcome())

    def tighten(self, bound: float) -> None:
        """Note that no tour at all is better than this, the one in hand included."""
        if self._is_better(self.bound, bound):
            self.bound = bound
            self.run.report(str(self))

    def take(self, outcome: Outcome) -> None:
        """Whatever is new in an engine's claim."""
        self.nodes += outcome.nodes
        self.statistics = outcome.statistics or self.statistics
        if outcome.path is None:
            self.failure = outcome
        else:
            tour, value = node_path(self.problem, outcome.path), outcome.objective
            if value is None:
                # With no limit, since a tour without its value would be lost.
                value = self.objective.value(self.problem, tour, Run())
            self.offer(tour, value, outcome.backend or self.engine)
        if outcome.bound is not None:
            self.tighten(outcome.bound)

    def outcome(self) -> Outcome:
        bound = self.bound if math.isfinite(self.bound) else None
        claim = Outcome(Status.FOUND, objective=self.value, bound=bound, optimal=self.is_settled)
        if self.tour is None:
            claim = Outcome(self.failure.status, None, self.failure.reason, self.failure.witness)
        return replace(
            claim, path=self.tour, nodes=self.nodes, backend=self.engine, statistics=self.statistics
        )

    def _is_better(self, value: float, other: float) -> bool:
        return self.objective.sense * value < self.objective.sense * other

    def __str__(self) -> str:
        return value_and_bound(*(x if math.isfinite(x) else None for x in (self.value, self.bound)))


Stage = Callable[[Network, Incumbent, Run], None]
Plan = Callable[[Network, Run], Iterable[Stage]]
# A solver, which is given the best claim so far and yields better tours and bounds.
Prover = Callable[[Network, Outcome, Run], Iterable[Outcome]]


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
            network = build_network(problem, run, from_geometry=True)
            best.tighten(best.objective.first_bound(network, run))
            for stage in plan(network, run):
                if best.is_settled or run.interrupted:
                    break
                run.check()
                stage(network, best, run)
    except LimitReached as limit:
        best.take(Outcome(Status.UNKNOWN, reason=str(limit)))
    except KeyboardInterrupt:
        if best.tour is None:
            raise
        run.interrupted = True
    return best.outcome()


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
