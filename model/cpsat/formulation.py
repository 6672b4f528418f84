"""A whole problem as a CP-SAT model."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from ..network import Network
from ..result import Outcome, Status
from ..run import Run
from .circuit import Circuit, watched
from .geometry import crossing_moves, straight_pairs, turned
from .solver import Answer
from .steps import step_variables

NO_TOUR = "CP-SAT proved that no tour meets the demands; this is its word, with no witness to check"


class Formulation:
    def __init__(self, network: Network, run: Run) -> None:
        self.circuit = circuit = Circuit(network, run)
        cp, problem = circuit.cp, network.problem
        for a, b in network.required.tolist():
            cp.add_bool_or([circuit.arc(a, b), circuit.arc(b, a)])
        for step, node in network.clues.items():
            cp.add(self.steps[node] == step)
        if problem.symmetry:
            image = turned(network, problem.symmetry)
            for (a, b), used in watched(circuit.edges.items(), run):
                c, d = image[a], image[b]
                cp.add(used == (0 if c is None or d is None else circuit.uses(c, d)))
        pairs = []
        if problem.uncrossed or problem.minimize == "crossings":
            crossing = crossing_moves(network, run)
            pairs = [
                (circuit.edges[e], circuit.edges[f]) for e in crossing for f in crossing[e] if e < f
            ]
        if problem.uncrossed:
            for pair in watched(pairs, run):
                cp.add_at_most_one(pair)
        nodes = range(network.size)
        if problem.longest:
            cp.maximize(circuit.total(map(circuit.visits, nodes)) - (not network.closed))
        elif problem.minimize == "crossings":
            cp.minimize(circuit.total(self._both(*pair) for pair in watched(pairs, run)))
        elif problem.minimize == "turns":
            straight = circuit.total(
                self._both(circuit.uses(v, a), circuit.uses(v, b))
                for v in watched(nodes, run)
                for a, b in straight_pairs(network, v)
            )
            cp.minimize(max(0, network.size - 2 * (not network.closed)) - straight)
        elif problem.minimize:
            names, weights = list(problem.graph), problem.graph.edges
            edges = circuit.edges.items()
            cp.minimize(
                sum(weights[names[a], names[b]].get("weight", 1) * e for (a, b), e in edges)
            )

    def _both(self, a: Any, b: Any) -> Any:
        both = self.circuit.cp.new_bool_var("")
        self.circuit.cp.add_min_equality(both, [a, b])
        return both

    @cached_property
    def steps(self) -> list[Any]:
        return step_variables(self.circuit)

    def outcome(self, answer: Answer, run: Run) -> Outcome:
        run.interrupted = answer.interrupted
        if answer.values is not None:
            return Outcome(
                Status.FOUND,
                self.circuit.path(answer.values),
                nodes=answer.branches,
                objective=answer.objective,
                bound=answer.bound,
                optimal=None if answer.objective is None else answer.settled,
            )
        if answer.settled:
            return Outcome(Status.IMPOSSIBLE, reason=NO_TOUR, nodes=answer.branches)
        return Outcome(Status.UNKNOWN, reason=run.out_of_time(), nodes=answer.branches)
