"""A whole problem as a CP-SAT model, and CP-SAT's answer in the problem's terms."""

import copy
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import pairwise

from ..network import Ints
from ..network.arrays import Network
from ..network.circuit import needs_steps
from ..objectives import value_and_bound
from ..problem import aim, refuse_unhonoured
from ..result import Outcome, Status
from ..runtime.run import Run
from . import HONOURS
from .circuit import CircuitModel
from .objective import ScaledObjective, add_objective
from .side_constraints import forbid_crossings, keep_ends_apart, make_magic, make_symmetric
from .solver import Answer, Parameters, run_solver, statistics
from .steps import Steps

OnTour = Callable[[Outcome], None]

ITS_WORD = "this is CP-SAT's word, with no witness"


class Formulation:
    """The circuit with every demand and the objective. It has all the problem's tours, no fewer."""

    def __init__(self, network: Network, run: Run, *, coloured: bool = True) -> None:
        problem = network.problem
        refuse_unhonoured(HONOURS, problem, "CP-SAT's model")
        with run.phase("building"):
            self.circuit = CircuitModel(network, run)
            self.cp = self.circuit.cp
            if coloured:
                self.circuit.state_colours()
            self.steps = Steps(self.circuit) if needs_steps(network) else None
            if problem.magic and self.steps:
                make_magic(self.circuit, self.steps.variables)
            if self.steps:
                for earlier, later in pairwise(network.via.tolist()):
                    self.cp.add(self.steps.variables[earlier] < self.steps.variables[later])
            if problem.symmetry:
                make_symmetric(self.circuit, problem.symmetry)
            if problem.strictly_open:
                keep_ends_apart(self.circuit)
            if problem.uncrossed:
                forbid_crossings(self.circuit)
            self.objective: ScaledObjective | None = None
            if aim(problem):
                self.objective = add_objective(self.circuit)
        self.answer = Answer()  # the latest
        self.branches = 0  # over all runs

    def copy(self) -> "Formulation":
        """The model as it now stands, to be changed without a trace in this one."""
        twin = copy.copy(self)
        twin.circuit = copy.copy(self.circuit)
        twin.cp = twin.circuit.cp = self.cp.clone()
        return twin

    def drop_objective(self) -> None:
        self.cp.clear_objective()
        self.objective = None

    def set_domain(self, index: int, least: int, most: int) -> None:
        domain = self.cp.proto.variables[index].domain
        domain.clear()
        domain.extend([least, most])

    def solve(
        self,
        run: Run,
        parameters: Parameters,
        on_tour: OnTour | None = None,
        *,
        tunable: bool = True,
    ) -> Outcome:
        """Run CP-SAT, and report the value and the bound as they move."""

        def hear(news: Answer) -> None:
            self.answer = replace(self.answer, bound=news.bound) if news.values is None else news
            if self.objective:
                run.report(value_and_bound(self.value(), self.objective.bound(news.bound)))
            if on_tour and news.values is not None:
                on_tour(self._outcome(run))

        self.answer = Answer()
        listener = hear if run.progress or on_tour else None
        self.answer = run_solver(self.cp, run, parameters, listener, tunable=tunable)
        self.branches += self.answer.branches
        run.interrupted |= self.answer.interrupted
        return self._outcome(run)

    def decide(
        self, run: Run, attempts: Iterable[Parameters], on_tour: OnTour | None = None
    ) -> Outcome:
        """Solve with each set of parameters in turn, until there is an answer or no time."""
        for parameters in attempts:
            outcome = self.solve(run, parameters, on_tour)
            if outcome.status is not Status.UNKNOWN or not run.remaining():
                break
        return outcome

    def hint_latest(self) -> None:
        """Hint every variable of the latest solution: CP-SAT takes such a hint without a search."""
        assert self.answer.values is not None
        self.circuit.hint_values(self.answer.values.tolist())

    def rule_out_latest(self) -> None:
        """Leave only the other tours; with an objective, those that are as good as the latest."""
        values = self.answer.values
        assert values is not None
        if self.objective:
            self.objective.demand_as_good(self.cp, values)
        self.drop_objective()
        self.cp.clear_hints()
        self.circuit.exclude(self.circuit.path(values))

    def value(self) -> float | None:
        """The objective's value in the latest solution."""
        values = self.answer.values
        return self.objective.value(values) if self.objective and values is not None else None

    def _outcome(self, run: Run) -> Outcome:
        answer, objective, value = self.answer, self.objective, self.value()
        path = None if answer.values is None else self.circuit.path(answer.values)
        outcome = replace(outcome_of(answer, path, run), nodes=self.branches)
        if objective is None or value is None:
            return outcome
        optimal = answer.settled and objective.is_precise(value)
        bound = value if optimal else objective.bound(answer.bound)
        return replace(outcome, objective=value, bound=bound, optimal=optimal)


def outcome_of(answer: Answer, path: Ints | None, run: Run) -> Outcome:
    """What an answer says of the tours, given the `path` of its solution if it has one."""
    found = Outcome(Status.FOUND, path, nodes=answer.branches, statistics=statistics(run))
    if path is not None:
        return found
    if answer.settled:
        reason = f"no tour meets the demands; {ITS_WORD}"
        return replace(found, status=Status.IMPOSSIBLE, reason=reason)
    reason = "CP-SAT reached a limit of its own" if run.remaining() else run.out_of_time()
    return replace(found, status=Status.UNKNOWN, reason=reason)
