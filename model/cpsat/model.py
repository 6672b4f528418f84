"""A tour as a CP-SAT model: a literal for each arc, and one `add_circuit` over them all.

A closed tour is a circuit already. An open tour becomes one through the *hub*: an extra node, which
leads to the first square and follows the last. A square that is left out takes a loop to itself.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ..circuit import cycles_along, directed_arcs, numbered, pinned_arcs
from ..network.arrays import Ints, Network, Pair, edge
from ..problem import may_leave_out, node_name
from ..runtime import Run, watched
from .solver import Values

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel, IntVar, LinearExpr


class CircuitModel:
    """Adds to `cp` a walk that visits no node twice, with the network's ends and required moves."""

    def __init__(self, cp: CpModel, network: Network, run: Run) -> None:
        self.cp, self.network, self.run, self.hub = cp, network, run, network.hub
        self.names = names = [*node_names(network), "hub"]
        loops = [(node, node) for node in np.flatnonzero(network.optional).tolist()]
        self.arcs: dict[Pair, IntVar] = {
            (tail, head): cp.new_bool_var(f"arc {names[tail]} {names[head]}")
            for tail, head in watched([*directed_arcs(network).tolist(), *loops], run)
        }
        self.add_circuit()
        for tail, head in pinned_arcs(network):
            cp.add_bool_or([self.arc(tail, head)])
        for a, b in network.required.tolist():
            cp.add_bool_or([self.arc(a, b), self.arc(b, a)])

    def add_circuit(self) -> None:
        cp, network, nodes = self.cp, self.network, range(self.network.size)
        # CP-SAT would ignore a node that has no arc, and take two nodes, or none, for a circuit.
        passable = {tail for tail, _ in self.arcs} & {head for _, head in self.arcs}
        if not passable.issuperset(nodes) or (network.closed and network.size < 3):
            cp.add_bool_or([])
            return
        cp.add_circuit([(tail, head, arc) for (tail, head), arc in self.arcs.items()])
        if may_leave_out(network.problem):
            visited = total(self.visits(node) for node in nodes)
            cp.add(visited >= (3 if network.closed else 1))
            if network.length:
                cp.add(visited == network.length)

    def path(self, values: Values) -> Ints:
        """The nodes in visiting order, given the value of each of the model's variables."""
        [cycle] = self.cycles(values)
        return numbered(self.network, cycle)

    def cycles(self, values: Values) -> list[Ints]:
        """The shortest first. There are several only where the circuit has been relaxed."""
        taken = self.pairs[values[self.indices] == 1].tolist()
        return sorted(cycles_along({tail: head for tail, head in taken if tail != head}), key=len)

    def arc(self, tail: int, head: int) -> IntVar:
        """The literal of a directed move; false where there is no such move."""
        return self.arcs.get((tail, head), self.false)

    def uses(self, a: int, b: int) -> IntVar:
        """The literal of a move in either direction; false where there is no such move."""
        return self.edges.get(edge(a, b), self.false)

    def visits(self, node: int) -> Any:
        return ~self.arc(node, node)

    @cached_property
    def false(self) -> IntVar:
        return self.cp.new_int_var(0, 0, "false")

    @cached_property
    def edges(self) -> dict[Pair, IntVar]:
        """A literal for each move in either direction, lower node first."""
        edges = {}
        for (a, b), forth in watched(self.arcs.items(), self.run):
            if self.hub > max(a, b) and (b, a) not in self.arcs:
                edges[edge(a, b)] = forth
            elif a < b < self.hub:
                edges[a, b] = self.cp.new_bool_var(f"uses {self.names[a]} {self.names[b]}")
                self.cp.add_exactly_one([forth, self.arcs[b, a], ~edges[a, b]])
        return edges

    @cached_property
    def indices(self) -> Ints:
        """Where each arc stands among the model's variables."""
        return np.array([arc.index for arc in self.arcs.values()], np.int32)

    @cached_property
    def pairs(self) -> Ints:
        return np.array(list(self.arcs), np.int32)


def node_names(network: Network) -> list[str]:
    """Each node as it appears in the names of variables."""
    problem = network.problem
    return [node_name(problem, node) for node in problem.board or problem.graph]


def total(terms: Iterable[Any]) -> LinearExpr:
    from ortools.sat.python.cp_model import LinearExpr  # slow to load, so not before it is needed

    return LinearExpr.sum(list(terms))
