"""A copy of a `TourModel`, on which solving, counting and listing do their work."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from pkgutil import resolve_name

import numpy as np

from ..gate import conclude
from ..network import Ints
from ..network.arrays import node_path
from ..problem import may_leave_out
from ..result import OnTour, Outcome, Result, Status
from ..runtime.run import LimitReached, Run
from .conflicts import blame_rules
from .formulation import Formulation
from .objective import ScaledObjective
from .outline import Outline
from .parameters import BARE
from .portfolio import Portfolio
from .solver import FIX_TO_HINT, Answer, Values, run_solver, statistics

# By name, as our searches stand above the model.
_PROPOSAL = "knightstour.app.backends.proposals:proposal"
_MOST_SKETCHES = 5
_CONFIRMING = {**BARE, FIX_TO_HINT: True, "stop_after_first_solution": True}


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

    def solve(
        self, run: Run, on_tour: Callable[[Result], object] | None = None, *, propose: bool = False
    ) -> Result:
        """The answer; for `impossible`, with the conflict."""

        def announce(outcome: Outcome) -> None:
            self.remember(self.formulation.answer.values)
            if on_tour:
                on_tour(self._checked(self._as_far_as_proved(outcome, run), run))

        self.remember(None)
        outcome = self._search(run, on_tour and announce, self._proposed(run) if propose else None)
        outcome = self._as_far_as_proved(outcome, run)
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

    def _as_far_as_proved(self, outcome: Outcome, run: Run) -> Outcome:
        """What CP-SAT proves while it is held to a hint says nothing of the other tours."""
        if not (run.parameters.get(FIX_TO_HINT) and self.formulation.cp.proto.solution_hint.vars):
            return outcome
        if outcome.status is Status.IMPOSSIBLE:
            reason = f"no tour follows the hint, and {FIX_TO_HINT} allows no other"
            return replace(outcome, status=Status.UNKNOWN, reason=reason)
        return outcome if outcome.objective is None else replace(outcome, bound=None, optimal=False)

    def _is_numbered_by_us(self) -> bool:
        """Whether constraints on steps met a numbering that the modeller may not expect."""
        is_cycle = self.formulation.circuit.network.free_cycle and not may_leave_out(self.problem)
        return is_cycle and self.formulation.steps is not None

    def _proposed(self, run: Run) -> Answer | None:
        """A tour of our own searches that the whole model accepts. They get half of the time."""
        if run.parameters.get(FIX_TO_HINT):
            return None
        with run.phase("loading"):
            propose = resolve_name(_PROPOSAL)
        kept_back = run.remaining() / 2 if math.isfinite(run.deadline) else 0
        with suppress(LimitReached), run.ending_sooner(kept_back):
            sketches = islice(Outline(self.formulation, run).sketches(), _MOST_SKETCHES)
            for problem in chain(sketches, [self.problem]):
                proposal = propose(problem, run)
                if proposal and (answer := self._confirmed(node_path(problem, proposal.path), run)):
                    self.backend = f"{proposal.backend}+cpsat"
                    return answer
        return None

    def _confirmed(self, path: Ints, run: Run) -> Answer | None:
        """A solution of the whole model with this tour, in either direction."""
        trial = self.formulation.copy(run)
        backwards = np.roll(path[::-1], int(self.problem.closed))
        for walk in path, backwards:
            trial.hint(walk)
            answer = run_solver(trial.cp, run, _CONFIRMING, tunable=False)
            run.interrupted |= answer.interrupted
            if answer.values is not None:
                return Answer(answer.values)  # its bound holds for this tour alone
        return None

    def _search(
        self, run: Run, on_tour: OnTour | None = None, start: Answer | None = None
    ) -> Outcome:
        formulation = self.formulation
        try:
            return Portfolio(formulation, run).solve(on_tour, start)
        except (LimitReached, KeyboardInterrupt) as stop:
            is_interrupt = isinstance(stop, KeyboardInterrupt)
            if formulation.objective and formulation.answer.values is not None:
                run.interrupted |= is_interrupt
                return formulation.outcome(run)
            if is_interrupt:
                raise
            return Outcome(Status.UNKNOWN, reason=str(stop), statistics=statistics(run))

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
