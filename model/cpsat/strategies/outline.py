"""A model's outline: the modeller's rules without the circuit, on the steps and moves they name.

Of the board it keeps only the spacing: each step suits its square's colour, and two steps are no
nearer than their squares. Every tour meets the outline, which CP-SAT solves at once. So an outline
with no solution is a proof.
"""

from itertools import combinations

import numpy as np

from ...network.connectivity import colouring
from ...problem import may_leave_out, shared_graph
from ...runtime import Run, watched
from ..constraints import given_nodes
from ..formulation import Formulation
from ..solver import run_solver
from .parameters import BARE

MOST_SPACED = 24  # nodes; each pair of them takes a few constraints
_REFUTING = {**BARE, "max_deterministic_time": 0.05}
# Any rule may be left out of an outline, and CP-SAT has crashed there on other kinds than these.
_SAFE = ("linear", "bool_or", "bool_and", "at_most_one", "exactly_one", "all_diff", "lin_max")


class Outline:
    """`nodes` are those that the rules, the objective or the demands on steps name."""

    def __init__(self, formulation: Formulation, run: Run) -> None:
        self.formulation, self.run = formulation, run
        circuit, steps, ruled = formulation.circuit, formulation.steps, formulation.ruled
        self.network = network = circuit.network
        aimed_at = formulation.objective.terms if formulation.objective else {}
        self.steps = steps.variables if steps else []
        self.given = given_nodes(network)
        ordered = range(network.size) if network.problem.magic else network.in_order.tolist()
        demanded = {*self.given.values(), *ordered}
        self.nodes = sorted(demanded | steps.named_in(ruled.union(aimed_at))) if steps else []
        edges = vars(circuit).get("edges", {})  # to ask for them would make them
        literals = [*circuit.arcs.items(), *edges.items()]
        moves = (literal for (a, b), literal in literals if a != b and circuit.hub not in (a, b))
        self.names_moves = any(literal.index in ruled for literal in moves)
        # A variable of the modeller's own may stand for steps, as the latest of several does.
        of_moves = {literal.index for _, literal in literals} if aimed_at else ()
        self.aims_at_steps = bool(self.steps) and not any(k in of_moves for k in aimed_at)

    def is_contradictory(self) -> bool:
        if not 1 < len(self.nodes) <= MOST_SPACED:
            return False
        outline = self.formulation.copy(self.run)
        cp, steps = outline.cp, self.steps
        outline.drop_objective()
        cp.clear_hints()
        for span in outline.definitions:
            outline.erase(span)
        rules = set(range(len(cp.proto.constraints))).difference(*outline.definitions)
        for index in watched(rules, self.run):
            if not any(getattr(cp.proto.constraints[index], f"has_{kind}")() for kind in _SAFE):
                outline.erase(range(index, index + 1))
        for step, node in self.given.items():
            cp.add(steps[node] == step)
        for earlier, later in self.network.precedences.tolist():
            cp.add(steps[earlier] < steps[later])
        self.state_spacing(outline)
        answer = run_solver(cp, self.run, _REFUTING, tunable=False)
        return answer.settled and answer.values is None

    def state_spacing(self, model: Formulation) -> None:
        cp, circuit, network, steps = model.cp, model.circuit, self.network, self.steps
        if (colours := colouring(network, self.run)) is not None:
            first_colour = cp.new_bool_var("the colour of step 1")
            if network.size % 2 and not may_leave_out(network.problem):
                cp.add(first_colour == int(2 * np.count_nonzero(colours) > network.size))
            for v in self.nodes:
                half = cp.new_int_var(0, network.size, f"half of {steps[v].name}")
                suits = cp.add(steps[v] + int(colours[v]) + first_colour == 2 * half + 1)
                suits.only_enforce_if(circuit.visits(v))
        distance = {v: self._distances_from(v) for v in watched(self.nodes, self.run)}
        for a, b in combinations(self.nodes, 2):
            before = cp.new_bool_var(f"{circuit.names[a]} before {circuit.names[b]}")
            for u, v, order in (a, b, before), (b, a, ~before):
                gap, both = steps[v] - steps[u], [order, circuit.visits(u), circuit.visits(v)]
                cp.add(gap >= distance[u][v]).only_enforce_if(both)
                if network.closed and network.length:
                    cp.add(network.length - gap >= distance[v][u]).only_enforce_if(both)

    def _distances_from(self, node: int) -> dict[int, int]:
        """The fewest moves, barred ones allowed. Where there is no way, any number would do."""
        problem, networkx = self.network.problem, self.run.load("networkx")
        graph = shared_graph(problem)
        square = list(problem.board or graph)
        reach = networkx.single_source_shortest_path_length(graph, square[node])
        return {v: reach.get(square[v], problem.size) for v in self.nodes}
