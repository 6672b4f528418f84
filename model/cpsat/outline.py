"""A model's outline: the modeller's rules without the circuit, on the steps and moves they name.

Of the board it keeps only the spacing: each step suits its square's colour, and two steps are no
nearer than their squares. Every tour meets the outline, which CP-SAT solves at once. So an outline
with no solution is a proof, and a solution is a sketch of a tour, which may or may not exist.
"""

import random
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import combinations, pairwise, permutations
from typing import Any

import numpy as np

from ..network.arrays import Pair, edge, pins
from ..network.connectivity import colouring
from ..problem import Problem, may_leave_out, shared_graph
from ..runtime.run import LARGEST_SEED, Run, watched
from .formulation import Formulation
from .parameters import BARE
from .solver import Values, run_solver

MOST_SPACED = 24  # nodes; each pair of them takes a few constraints
_REFUTING = {**BARE, "max_deterministic_time": 0.05}
# Without the LP, a sum of steps may be approached one step at a time.
_SPREADING = [
    {"linearization_level": level, "symmetry_level": 0, "max_deterministic_time": effort}
    for level, effort in [(0, 0.05), (2, 0.1)]
]
_VARIABLE = re.compile(r"(?:vars|literals?): (-?\d+)")  # a miss costs only speed


class Outline:
    """`nodes` and `moves` are those that the rules, the objective or the demands on steps name."""

    def __init__(self, formulation: Formulation, run: Run) -> None:
        self.formulation, self.run = formulation, run
        circuit, constraints = formulation.circuit, formulation.cp.proto.constraints
        self.network = network = circuit.network
        rules = set(range(len(constraints))).difference(*circuit.definitions)
        text = "".join(str(constraints[index]) for index in watched(rules, run))
        ruled = {max(literal, ~literal) for literal in map(int, _VARIABLE.findall(text))}
        aimed_at = formulation.objective.terms if formulation.objective else {}

        self.steps = formulation.steps.counted if formulation.steps else []
        self.given = pins(network) | ({} if circuit.origin is None else {1: circuit.origin})
        named = [
            node
            for node, step in enumerate(self.steps)
            if step.index in ruled or step.index in aimed_at or network.problem.magic
        ]
        demanded = [*self.given.values(), *network.via.tolist()] if self.steps else []
        self.nodes = sorted({*named, *demanded})
        self.moves = {
            literal.index: edge(a, b)
            for (a, b), literal in circuit.move_literals()
            if literal.index in ruled and a != b and circuit.hub not in (a, b)
        }
        # A variable of the modeller's own may stand for steps, as the latest of several does.
        of_moves = {literal.index for _, literal in circuit.move_literals()} if aimed_at else ()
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
            return problem.replace(
                clues={**problem.clues, **{step: numbers[step] for step in numbers if step}},
                required=[*problem.required, *((square[a], square[b]) for a, b in sorted(made))],
                forbidden=[
                    *problem.forbidden,
                    *((square[a], square[b]) for a, b in sorted(barred)),
                ],
                via=(),
            )
        except ValueError:  # it contradicts a demand of the problem
            return None

    def _model(self, most_slack: int) -> tuple[Any, Any]:
        """The outline's `CpModel`, and the sum of its slacks."""
        outline = self.formulation.copy(self.run)
        cp, steps = outline.cp, self.steps
        outline.drop_objective()
        cp.clear_hints()
        for span in outline.circuit.definitions:
            outline.circuit.erase(span)
        for step, node in self.given.items() if steps else ():
            cp.add(steps[node] == step)
        for earlier, later in pairwise(self.network.via.tolist() if steps else ()):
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
        return circuit.total(slacks)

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
