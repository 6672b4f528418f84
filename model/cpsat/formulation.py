"""A whole problem as a CP-SAT model, and CP-SAT's answer in the problem's terms."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain, product
from typing import Any

import numpy as np

from ..circuit import as_cycle, needs_steps
from ..network.arrays import Ints, Network, Pair
from ..objectives import value_and_bound
from ..problem import aim, refuse_unhonoured
from ..result import OnTour, Outcome, Status
from ..runtime import Run, watched
from . import HONOURS
from .constraints import (
    Places,
    Steps,
    add_side_constraints,
    begin_on_lowest,
    candidates_of,
    state_colours,
)
from .model import CircuitModel
from .objective import add_objective
from .solver import (
    FIX_TO_HINT,
    Answer,
    Parameters,
    Values,
    branches,
    load_ortools,
    run_solver,
    statistics,
)

ITS_WORD = "this is CP-SAT's word, with no witness"


class Formulation:
    """The circuit with every demand and the objective. It has all the problem's tours, no fewer.

    Where a demand needs steps, they are places if those are few, unless they are to be `counted`.
    A modeller's `others` are further walks in the same `cp`. To this one, they are mere rules.
    """

    def __init__(
        self,
        network: Network,
        run: Run,
        *,
        coloured: bool = True,
        counted: bool = False,
        cp: Any = None,
    ) -> None:
        refuse_unhonoured(HONOURS, network.problem, "CP-SAT's model")
        self.network, self.cp = network, cp or load_ortools(run).CpModel()
        self.others: list[Formulation] = []
        self.steps: Steps | None = None  # the counted ones
        self.step_one: list[Any] = []  # by node, where only the steps can number a cycle
        self.ruled: set[int] = set()  # the variables that a modeller's rules name
        self.definitions: list[range] = []  # the constraints that are ours, and no modeller's rules
        with run.phase("building"), self.defining():
            self.circuit = CircuitModel(self.cp, network, run)
            if coloured:
                state_colours(self.circuit)
            steps = self.add_steps(counted) if needs_steps(network) else None
            add_side_constraints(self.circuit, steps)
            self.objective = add_objective(self.circuit) if aim(network.problem) else None
        self.answer = Answer()  # the latest
        self.earlier_branches = branches(run)  # which other models have reported

    @property
    def walks(self) -> list["Formulation"]:
        return [self, *self.others]

    def set_numbered(self, numbered: bool) -> None:
        """Let a cycle with no start, end or clue begin anywhere; or else on its lowest node."""
        self.network = self.circuit.network = replace(self.network, numbered=numbered)
        if self.network.free_cycle and self.step_one:
            with self.defining():
                begin_on_lowest(self.circuit, self.step_one)

    def add_steps(self, counted: bool) -> Steps | Places:
        circuit, network = self.circuit, self.network
        steps: Steps | Places
        if not counted and (candidates := candidates_of(circuit)):
            steps = Places(circuit, candidates)
        else:
            steps = self.steps = Steps(circuit)
        if network.may_begin_anywhere:
            self.step_one = steps.begins
        return steps

    @contextmanager
    def defining(self) -> Iterator[None]:
        """The constraints that the block adds are among the `definitions`."""
        first = len(self.cp.proto.constraints)
        yield
        if added := range(first, len(self.cp.proto.constraints)):
            self.definitions = [*self.definitions, added]

    def copy(self, run: Run, cp: Any = None) -> "Formulation":
        """The model as it now stands, to be changed without a trace in this one."""
        twin = copy.copy(self)
        twin.circuit = copy.copy(self.circuit)
        twin.cp = twin.circuit.cp = cp or self.cp.clone()
        twin.circuit.run = run
        twin.others = [other.copy(run, twin.cp) for other in self.others]
        return twin

    def erase(self, span: range) -> None:
        """Leave these constraints empty, so that the others keep their numbers."""
        constraints = self.cp.proto.constraints
        empty = constraints.add()
        for index in watched(span, self.circuit.run):
            constraints[index].copy_from(empty)

    def mend_reservoirs(self) -> None:
        """CP-SAT's own check of a solution misreads a negated active literal, and aborts."""
        for constraint in list(self.cp.proto.constraints):
            actives = constraint.reservoir.active_literals if constraint.has_reservoir() else []
            for k in (k for k in range(len(actives)) if actives[k] < 0):
                negated = self.cp.get_bool_var_from_proto_index(~actives[k])
                self.cp.add_exactly_one([negated, active := self.cp.new_bool_var("active")])
                actives[k] = active.index

    def drop_objective(self) -> None:
        self.cp.clear_objective()
        self.objective = None

    def set_domain(self, index: int, least: int, most: int) -> None:
        domain = self.cp.proto.variables[index].domain
        domain.clear()
        domain.extend([least, most])

    def path(self, values: Values) -> Ints:
        """The nodes of a solution, from step 1 on."""
        path = self.circuit.path(values)
        if self.step_one:
            return np.roll(path, -int(values[[self.step_one[v].index for v in path]].argmax()))
        return path

    def paths(self, values: Values) -> list[Ints]:
        return [walk.path(values) for walk in self.walks]

    def _arcs_of(self, path: Ints) -> list[Pair]:
        """The arcs of the circuit that this walk makes, loops included."""
        nodes = as_cycle(self.network, path).tolist()
        left_out = sorted(set(range(self.network.size)).difference(nodes))
        return [*zip(nodes, nodes[1:] + nodes[:1], strict=True), *((v, v) for v in left_out)]

    def exclude(self, *paths: Ints) -> None:
        """Rule out one tour, or one for each walk together."""
        for clauses in product(*map(Formulation._departures, self.walks, paths)):
            self.cp.add_bool_or(chain(*clauses))

    def _departures(self, path: Ints) -> Iterator[list[Any]]:
        """Clauses for any other tour. A cycle with nothing to number it is the same backwards."""
        renumbered = [~self.step_one[path[0]]] if self.step_one else []
        for walk in (path, path[::-1]) if self.network.either_way else (path,):
            yield [*renumbered, *(~self.circuit.arc(*pair) for pair in self._arcs_of(walk))]

    def hint(self, *paths: Ints) -> None:
        """Let the search begin with the arcs of this tour and no others; and so for more walks."""
        indices, values = [], []
        for walk, path in zip(self.walks, paths, strict=False):
            made = set(walk._arcs_of(path))
            indices += walk.circuit.indices.tolist()
            values += [int(arc in made) for arc in walk.circuit.arcs]
            if walk.step_one:
                indices, values = [*indices, walk.step_one[path[0]].index], [*values, 1]
        self._set_hint(indices, values)

    def hint_solution(self, answer: Answer) -> None:
        """Hint every variable: CP-SAT takes such a hint without a search."""
        assert answer.values is not None
        self._set_hint(list(range(len(answer.values))), answer.values.tolist())

    def _set_hint(self, indices: list[int], values: list[int]) -> None:
        """In bulk, as a call of `add_hint` for each variable can take longer than the search."""
        self.cp.clear_hints()  # a variable hinted twice makes the model invalid
        self.cp.proto.solution_hint.vars.extend(indices)
        self.cp.proto.solution_hint.values.extend(values)

    def solve(self, run: Run, parameters: Parameters, on_tour: OnTour | None = None) -> Outcome:
        """Run CP-SAT, and report the value and the bound as they move."""
        self.answer = Answer()
        hear = partial(self.hear, run=run, on_tour=on_tour) if run.progress or on_tour else None
        self.answer = run_solver(self.cp, run, parameters, hear)
        return self.outcome(run)

    def hear(self, news: Answer, run: Run, on_tour: OnTour | None = None) -> None:
        """Keep what is better in the news from a search of this model, or of another encoding."""
        known, objective = self.answer, self.objective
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

    def completed(self, paths: list[Ints], run: Run, parameters: Parameters) -> Answer:
        """The best solution with these walks, if they meet the rules. It proves nothing."""
        trial = self.copy(run)
        trial.hint(*paths)
        for walk, path in zip(self.walks, paths, strict=True):
            if walk.steps and not walk.network.free_cycle:  # to count thousands would take minutes
                for step, node in enumerate(path.tolist(), 1):
                    trial.cp.add_hint(walk.steps.variables[node], step)
        answer = run_solver(trial.cp, run, {**parameters, FIX_TO_HINT: True}, tunable=False)
        return Answer(answer.values)

    def rule_out_latest(self) -> None:
        """Leave only the other tours; with an objective, those that are as good as the latest."""
        values = self.answer.values
        assert values is not None
        if self.objective:
            self.objective.demand_as_good(self.cp, values)
        self.drop_objective()
        self.cp.clear_hints()
        self.exclude(*self.paths(values))

    def value(self) -> float | None:
        """The objective's value in the latest solution."""
        values = self.answer.values
        return self.objective.value(values) if self.objective and values is not None else None

    def outcome(self, run: Run) -> Outcome:
        answer, objective, value = self.answer, self.objective, self.value()
        path = None if answer.values is None else self.path(answer.values)
        outcome = replace(
            outcome_of(answer, path, run), nodes=branches(run) - self.earlier_branches
        )
        if objective is None or value is None:
            return outcome
        optimal = answer.settled and objective.is_precise(value)
        bound = value if optimal else objective.bound(answer.bound)
        return replace(outcome, objective=value, bound=bound, optimal=optimal)


def identity(network: Network, path: Ints) -> bytes:
    """The same for a cycle and its reverse, where those are one tour."""
    backwards = network.either_way and path[1] > path[-1]
    return (np.roll(path[::-1], 1) if backwards else path).astype(np.int32).tobytes()


def outcome_of(answer: Answer, path: Ints | None, run: Run) -> Outcome:
    """What an answer says of the tours, given the `path` of its solution if it has one."""
    found = Outcome(Status.FOUND, path, nodes=branches(run), statistics=statistics(run))
    if path is not None:
        return found
    if answer.settled:
        reason = f"no tour meets the demands; {ITS_WORD}"
        return replace(found, status=Status.IMPOSSIBLE, reason=reason)
    reason = "CP-SAT reached a limit of its own" if run.remaining() else run.out_of_time()
    return replace(found, status=Status.UNKNOWN, reason=reason)
