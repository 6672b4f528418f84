"""A model's outline: the modeller's rules without the circuit, on the steps and moves they name.

Of the board it keeps only the spacing: each step suits its square's colour, and two steps are no
nearer than their squares. Every tour meets the outline, which CP-SAT solves at once. So an outline
with no solution is a proof, and a solution is a sketch of a tour, which may or may not exist.
"""

import math
import random
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from itertools import chain, combinations, islice, permutations
from typing import Any

import numpy as np

from ...network import Ints
from ...network.arrays import Pair, edge, node_path, pins
from ...network.connectivity import colouring
from ...problem import Problem, lowered, may_leave_out, restated, shared_graph
from ...result import Outcome
from ...runtime.run import LARGEST_SEED, LimitReached, Run, watched
from ..constraints import origin_of
from ..formulation import Formulation
from ..model import total
from ..solver import FIX_TO_HINT, Answer, Values, run_solver
from .parameters import BARE

Propose = Callable[[Problem, Run], Outcome | None]  # a search that may give up, and proves nothing

MOST_SPACED = 24  # nodes; each pair of them takes a few constraints
_REFUTING = {**BARE, "max_deterministic_time": 0.05}
# Without the LP, a sum of steps may be approached one step at a time.
_SPREADING = [
    {"linearization_level": level, "symmetry_level": 0, "max_deterministic_time": effort}
    for level, effort in [(0, 0.05), (2, 0.1)]
]
_MOST_SKETCHES = 5
_CONFIRMING = {**BARE, FIX_TO_HINT: True, "stop_after_first_solution": True}

# The fields of CP-SAT's protos that list variables, and those that list sums of them.
_VARIABLES = {"enforcement_literal", "literals", "active_literals", "vars", "f_direct", "f_inverse"}
_SUMS = {"exprs", "time_exprs", "level_changes", "demands"}


class Outline:
    """`nodes` and `moves` are those that the rules, the objective or the demands on steps name."""

    def __init__(self, formulation: Formulation, run: Run) -> None:
        self.formulation, self.run = formulation, run
        circuit, constraints = formulation.circuit, formulation.cp.proto.constraints
        self.network = network = circuit.network
        rules = set(range(len(constraints))).difference(*formulation.definitions)
        ruled = {v for index in watched(rules, run) for v in variables_of(constraints[index])}
        aimed_at = formulation.objective.terms if formulation.objective else {}

        self.steps = formulation.steps.variables if formulation.steps else []
        origin = origin_of(network)
        self.given = pins(network) | ({} if origin is None else {1: origin})
        named = [
            node
            for node, step in enumerate(self.steps)
            if step.index in ruled or step.index in aimed_at or network.problem.magic
        ]
        demanded = [*self.given.values(), *network.in_order.tolist()] if self.steps else []
        self.nodes = sorted({*named, *demanded})
        edges = vars(circuit).get("edges", {})  # to ask for them would make them
        literals = [*circuit.arcs.items(), *edges.items()]
        self.moves = {
            literal.index: edge(a, b)
            for (a, b), literal in literals
            if literal.index in ruled and a != b and circuit.hub not in (a, b)
        }
        # A variable of the modeller's own may stand for steps, as the latest of several does.
        of_moves = {literal.index for _, literal in literals} if aimed_at else ()
        self.aims_at_steps = bool(self.steps) and not any(k in of_moves for k in aimed_at)

    def is_contradictory(self) -> bool:
        if not 1 < len(self.nodes) <= MOST_SPACED:
            return False
        answer = run_solver(self._model(most_slack=0)[0], self.run, _REFUTING, tunable=False)
        return answer.settled and answer.values is None

    def sketches(self) -> Iterator[Problem]:
        """Problems whose clues and moves meet the rules. The clues are spread, to be easy."""
        if len(self.nodes) > MOST_SPACED or not (self.nodes or self.moves):
            return
        size, chance = self.network.size, random.Random(self.run.seed)
        cp, slack = self._model(most_slack=size // (len(self.nodes) + 1))
        cp.maximize(slack)
        while True:
            seed = {"random_seed": chance.randrange(LARGEST_SEED)}
            answers = (run_solver(cp, self.run, each | seed, tunable=False) for each in _SPREADING)
            values = next((a.values for a in answers if a.settled or a.values is not None), None)
            if values is None or not (sketch := self._sketch(values)):
                return
            yield sketch
            cp.clear_hints()
            for node in self.nodes:  # so that the next sketch is another
                cp.add_hint(self.steps[node], chance.randint(1, size))

    def _sketch(self, values: Values) -> Problem | None:
        problem = self.network.problem
        square = list(problem.board or problem.graph)
        made = {move for index, move in self.moves.items() if values[index]}
        barred = set(self.moves.values()) - made
        numbers = {int(values[self.steps[node].index]): square[node] for node in self.nodes}
        try:
            whole = lowered(problem)
            return restated(
                problem,
                clues={**whole.clues, **{step: numbers[step] for step in numbers if step}},
                required=[*whole.required, *((square[a], square[b]) for a, b in sorted(made))],
                forbidden=[*whole.forbidden, *((square[a], square[b]) for a, b in sorted(barred))],
                precedences=(),
                visited=(),
            )
        except ValueError:  # it contradicts a demand of the problem
            return None

    def _model(self, most_slack: int) -> tuple[Any, Any]:
        """The outline's `CpModel`, and the sum of its slacks."""
        outline = self.formulation.copy(self.run)
        cp, steps = outline.cp, self.steps
        outline.drop_objective()
        cp.clear_hints()
        for span in outline.definitions:
            outline.erase(span)
        for step, node in self.given.items() if steps else ():
            cp.add(steps[node] == step)
        for earlier, later in self.network.precedences.tolist() if steps else ():
            cp.add(steps[earlier] < steps[later])
        return cp, self.state_spacing(outline, most_slack)

    def state_spacing(self, model: Formulation, most_slack: int = 0) -> Any:
        """Add the spacing to a copy, and return the sum of the moves that the pairs can spare."""
        cp, circuit, network, steps = model.cp, model.circuit, self.network, self.steps
        if (colours := colouring(network, self.run)) is not None:
            first_colour = cp.new_bool_var("the colour of step 1")
            if network.size % 2 and not may_leave_out(network.problem):
                cp.add(first_colour == int(2 * np.count_nonzero(colours) > network.size))
            for v in self.nodes:
                half = cp.new_int_var(0, network.size, f"half of {steps[v].name}")
                suits = cp.add(steps[v] + int(colours[v]) + first_colour == 2 * half + 1)
                suits.only_enforce_if(circuit.visits(v))
        distance, slacks = self._distances, []
        for a, b in combinations(self.nodes, 2):
            before = cp.new_bool_var(f"{circuit.names[a]} before {circuit.names[b]}")
            slacks.append(slack := cp.new_int_var(0, most_slack, f"slack of {before.name}"))
            for u, v, order in (a, b, before), (b, a, ~before):
                gap, both = steps[v] - steps[u], [order, circuit.visits(u), circuit.visits(v)]
                cp.add(gap >= distance[u, v] + slack).only_enforce_if(both)
                if network.closed and network.length:
                    cp.add(network.length - gap >= distance[v, u] + slack).only_enforce_if(both)
        return total(slacks)

    @cached_property
    def _distances(self) -> dict[Pair, int]:
        """The fewest moves, barred ones allowed. Where there is no way, any number would do."""
        problem, networkx = self.network.problem, self.run.load("networkx")
        graph = shared_graph(problem)
        square = list(problem.board or graph)
        reach = {
            v: networkx.single_source_shortest_path_length(graph, square[v])
            for v in watched(self.nodes, self.run)
        }
        pairs = permutations(self.nodes, 2)
        return {(a, b): reach[a].get(square[b], problem.size) for a, b in pairs}


def proposed(formulation: Formulation, propose: Propose, run: Run) -> tuple[Answer, Outcome] | None:
    """A solution of the whole model, and the proposal that it confirms. They get half of the time.

    The search is given a few sketches, and last the bare problem.
    """
    if run.parameters.get(FIX_TO_HINT):
        return None
    kept_back = run.remaining() / 2 if math.isfinite(run.deadline) else 0
    with suppress(LimitReached), run.ending_sooner(kept_back):
        sketches = islice(Outline(formulation, run).sketches(), _MOST_SKETCHES)
        for problem in chain(sketches, [formulation.network.problem]):
            proposal = propose(problem, run)
            if proposal is None or proposal.path is None:
                continue
            if answer := confirmed(formulation, node_path(problem, proposal.path), run):
                return answer, proposal
    return None


def confirmed(formulation: Formulation, path: Ints, run: Run) -> Answer | None:
    """A solution of the whole model with this tour, in either direction."""
    trial, network = formulation.copy(run), formulation.network
    backwards = np.roll(path[::-1], int(network.closed))
    for walk in path, backwards:
        trial.hint(walk)
        if trial.steps and (not network.closed or walk[0] == origin_of(network)):
            for step, node in enumerate(walk.tolist(), 1):  # this saves counting them
                trial.cp.add_hint(trial.steps.variables[node], step)
        answer = run_solver(trial.cp, run, _CONFIRMING, tunable=False)
        run.interrupted |= answer.interrupted
        if answer.values is not None:
            return Answer(answer.values)  # its bound holds for this tour alone
    return None


def variables_of(proto: Any) -> Iterator[int]:
    """The index of each variable in a constraint, or in a part of one. A miss costs only speed."""
    lists, sums, parts = _fields(proto.__class__)
    for name in lists:
        yield from (max(literal, ~literal) for literal in _items(getattr(proto, name)))
    for name in sums:
        for each in _items(getattr(proto, name)):
            yield from variables_of(each)
    for name, is_set in parts:
        if is_set(proto):  # to read a missing part would create it
            yield from variables_of(getattr(proto, name))


@cache
def _fields(kind: Any) -> tuple[set[str], set[str], list[tuple[str, Any]]]:
    names = dir(kind)
    parts = [(name, getattr(kind, f"has_{name}")) for name in names if f"has_{name}" in names]
    return _VARIABLES.intersection(names), _SUMS.intersection(names), parts


def _items(field: Any) -> Iterator[Any]:
    """OR-Tools ends an iteration with a C++ exception, which costs more than all the reading."""
    return (field[index] for index in range(len(field)))
