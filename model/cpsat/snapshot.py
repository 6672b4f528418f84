"""A copy of a `TourModel`, on which solving, counting and listing do their work."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from ..gate import conclude
from ..problem import may_leave_out
from ..result import Outcome, Result, Status
from ..runtime.run import LimitReached, Run
from .conflicts import blame_rules
from .formulation import Formulation, OnTour
from .objective import ScaledObjective
from .parameters import modellers_attempts
from .solver import Values, statistics


@dataclass
class Snapshot:
    formulation: Formulation
    backend: str  # the name that its results bear
    rules: Mapping[str, int]  # the index of each rule's literal
    has_problems_objective: bool  # and neither the modeller's own, nor none
    remember: Callable[[Values | None], None]  # takes the latest solution

    def __post_init__(self) -> None:
        self.problem = self.formulation.circuit.network.problem
        if not self.has_problems_objective:
            self.formulation.objective = ScaledObjective.of(self.formulation.cp)

    def solve(self, run: Run, on_tour: Callable[[Result], object] | None = None) -> Result:
        """The answer; for `impossible`, with the conflict."""

        def announce(outcome: Outcome) -> None:
            self.remember(self.formulation.answer.values)
            if on_tour:
                on_tour(self._checked(outcome, run))

        self.remember(None)
        outcome = self._search(run, on_tour and announce)
        self.remember(self.formulation.answer.values)
        if outcome.status is Status.IMPOSSIBLE and self.rules:
            outcome = blame_rules(self.formulation, self.rules, run, outcome)
        if outcome.status is Status.IMPOSSIBLE and self._is_numbered_by_us():
            first = self.formulation.circuit.names[0]
            note = f"step 1 of this cycle is on {first}, as the problem has no start, end or clue"
            outcome = replace(outcome, reason=f"{outcome.reason}; {note}")
        return self._checked(outcome, run)

    def solve_again(self, run: Run) -> Result:
        """Another tour than the latest, and as good as that."""
        self.formulation.rule_out_latest()
        return self._checked(self._search(run), run)

    def _is_numbered_by_us(self) -> bool:
        """Whether constraints on steps met a numbering that the modeller may not expect."""
        is_cycle = self.formulation.circuit.network.free_cycle and not may_leave_out(self.problem)
        return is_cycle and self.formulation.steps is not None

    def _search(self, run: Run, on_tour: OnTour | None = None) -> Outcome:
        try:
            return self.formulation.decide(run, modellers_attempts(self.formulation, run), on_tour)
        except LimitReached as limit:
            return Outcome(Status.UNKNOWN, reason=str(limit), statistics=statistics(run))

    def _checked(self, outcome: Outcome, run: Run) -> Result:
        if self.has_problems_objective:
            return conclude(self.problem, outcome, self.backend, run)
        # The checker cannot recompute an objective that only the model knows.
        aimless = replace(outcome, objective=None, bound=None, optimal=None)
        result = conclude(self.problem, aimless, self.backend, run)
        if result.tour is None:
            return result
        return replace(
            result, objective=outcome.objective, bound=outcome.bound, optimal=outcome.optimal
        )
