"""A whole problem as a CP-SAT model, and CP-SAT's answer in the problem's terms."""

import copy
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import pairwise

from ..circuit import needs_steps
from ..network import Ints
from ..network.arrays import Network
from ..objectives import value_and_bound
from ..problem import aim, refuse_unhonoured
from ..result import OnTour, Outcome, Status
from ..runtime.run import Run
from . import HONOURS
from .circuit import CircuitModel
from .objective import ScaledObjective, add_objective
from .side_constraints import forbid_crossings, keep_ends_apart, make_magic, make_symmetric
from .solver import Answer, Parameters, run_solver, statistics
from .steps import Steps

ITS_WORD = "this is CP-SAT's word, with no witness"


class Formulation:
    """The circuit with every demand and the objective. It has all the problem's tours, no fewer."""

    def __init__(
        self, network: Network, run: Run, *, coloured: bool = True, counted: bool = False
    ) -> None:
        problem = network.problem
        refuse_unhonoured(HONOURS, problem, "CP-SAT's model")
        with run.phase("building"):
            self.circuit = CircuitModel(network, run)
            self.cp = self.circuit.cp
            if coloured:
                self.circuit.state_colours()
            self.steps = Steps(self.circuit, counted=counted) if needs_steps(network) else None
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
        self.circuit.definitions = [range(len(self.cp.proto.constraints))]
        self.answer = Answer()  # the latest
        self.branches = 0  # over all runs

    def copy(self, run: Run) -> "Formulation":
        """The model as it now stands, to be changed without a trace in this one."""
        twin = copy.copy(self)
        twin.circuit = copy.copy(self.circuit)
        twin.cp = twin.circuit.cp = self.cp.clone()
        twin.circuit.run = run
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
        self.answer = Answer()
        listener = partial(self.hear, run=run, on_tour=on_tour)
        is_heard = run.progress or on_tour
        answer = run_solver(
            self.cp, run, parameters, listener if is_heard else None, tunable=tunable
        )
        self.answer = answer
        self.branches += answer.branches
        run.interrupted |= answer.interrupted
        return self.outcome(run)

    def hear(self, news: Answer, run: Run, on_tour: OnTour | None = None) -> None:
        """Keep what is better in the news from a search of this model, or of another encoding."""
        known, objective = self.answer, self.objective
        run.interrupted |= news.interrupted
        values = None if news.values is None else news.values[: len(self.cp.proto.variables)]
        bounds = [bound for bound in (known.bound, news.bound) if bound is not None]
        if objective and values is not None and known.values is not None:
            values = values if objective.is_better(values, known.values) else None
        self.answer = Answer(
            known.values if values is None else values,
            (max if objective and objective.sense > 0 else min)(bounds, default=None),
            news.settled,
        )
        if objective:
            run.report(value_and_bound(self.value(), objective.bound(self.answer.bound)))
        if on_tour and values is not None:
            on_tour(self.outcome(run))

    def decide(self, run: Run, attempts: Iterable[Parameters]) -> Outcome:
        """Solve with each set of parameters in turn, until there is an answer or no time."""
        for parameters in attempts:
            outcome = self.solve(run, parameters)
            if outcome.status is not Status.UNKNOWN or not run.remaining():
                break
        return outcome

    def hint(self, path: Ints) -> None:
        """Let the search begin at this tour, with the steps too where that saves counting them."""
        self.circuit.hint(path)
        is_numbered = not self.circuit.network.closed or path[0] == self.circuit.origin
        if self.steps and self.steps.counted and is_numbered:
            hint = self.cp.proto.solution_hint
            hint.vars.extend([self.steps.counted[node].index for node in path.tolist()])
            hint.values.extend(list(range(1, len(path) + 1)))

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

    def outcome(self, run: Run) -> Outcome:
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
