"""A tour as one circuit: a literal for each arc, and those that follow from them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ..circuit import as_cycle, directed_arcs, numbered, pinned_arcs
from ..network import NONE, Ints
from ..network.arrays import Network, Pair, edge
from ..network.connectivity import colouring
from ..problem import may_leave_out, node_name
from ..runtime.run import Run, watched
from .solver import Values, load_ortools

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import IntVar


def node_names(network: Network) -> list[str]:
    """Each node as it appears in the names of variables."""
    problem = network.problem
    return [node_name(problem, node) for node in problem.board or problem.graph]


class CircuitModel:
    """The `CpModel` of a walk that visits no node twice, with the problem's ends and given moves.

    An open tour passes through the hub. A node that is left out has a loop.
    """

    def __init__(self, network: Network, run: Run) -> None:
        self.network, self.run, self.hub = network, run, network.hub
        self.cp_model = load_ortools(run)
        self.cp: Any = self.cp_model.CpModel()
        loops = [(v, v) for v in np.flatnonzero(network.optional).tolist()]
        self.names = names = [*node_names(network), "hub"]
        self.arcs: dict[Pair, IntVar] = {
            (tail, head): self.cp.new_bool_var(f"arc {names[tail]} {names[head]}")
            for tail, head in watched([*directed_arcs(network).tolist(), *loops], run)
        }
        self._ends = np.array(list(self.arcs), np.int32).reshape(-1, 2)  # by variable index
        self.step_one: list[IntVar] = []  # by node, where only the steps can number a cycle
        self.definitions: list[range] = []  # the constraints that are ours, and no modeller's rules
        self._add_circuit()
        for tail, head in pinned_arcs(network):
            self.cp.add_bool_or([self.arc(tail, head)])
        for a, b in network.required.tolist():
            self.cp.add_bool_or([self.arc(a, b), self.arc(b, a)])

    def _add_circuit(self) -> None:
        network = self.network
        # add_circuit ignores a node that has no arc, and takes two nodes, or none, for a circuit.
        stranded = any(
            len(np.unique(ends[ends < self.hub])) < network.size for ends in self._ends.T
        )
        if stranded or (network.closed and network.size < 3):
            self.cp.add_bool_or([])
            return
        circuit = self.cp.proto.constraints.add().circuit
        circuit.tails.extend(self._ends[:, 0].tolist())
        circuit.heads.extend(self._ends[:, 1].tolist())
        circuit.literals.extend(list(range(len(self.arcs))))
        if may_leave_out(network.problem):
            visited = self.total(map(self.visits, range(network.size)))
            self.cp.add(visited >= (3 if network.closed else 1))
            if network.length:
                self.cp.add(visited == network.length)

    @contextmanager
    def defining(self) -> Iterator[None]:
        first = len(self.cp.proto.constraints)
        yield
        self.definitions = [*self.definitions, range(first, len(self.cp.proto.constraints))]

    def erase(self, span: range) -> None:
        """Leave these constraints empty, so that the others keep their numbers."""
        constraints = self.cp.proto.constraints
        empty = constraints.add()
        for index in watched(span, self.run):
            constraints[index].copy_from(empty)

    def total(self, terms: Iterable[Any]) -> Any:
        return self.cp_model.LinearExpr.sum(list(terms))

    def arc(self, tail: int, head: int) -> Any:
        """The literal of a directed move; false where there is no such move."""
        return self.arcs.get((tail, head), self.false)

    def uses(self, a: int, b: int) -> Any:
        """The literal of a move in either direction; false where there is no such move."""
        return self.edges.get(edge(a, b), self.false)

    def visits(self, node: int) -> Any:
        return ~self.arc(node, node)

    @cached_property
    def false(self) -> Any:
        return self.cp.new_int_var(0, 0, "false")

    @cached_property
    def edges(self) -> dict[Pair, IntVar]:
        """A literal for each move in either direction, lower node first."""
        edges = {}
        with self.defining():
            for (a, b), forth in watched(self.arcs.items(), self.run):
                if self.hub > max(a, b) and (b, a) not in self.arcs:
                    edges[edge(a, b)] = forth
                elif a < b < self.hub:
                    edges[a, b] = self.cp.new_bool_var(f"uses {self.names[a]} {self.names[b]}")
                    self.cp.add_exactly_one([forth, self.arcs[b, a], ~edges[a, b]])
        return edges

    def move_literals(self) -> list[tuple[Pair, IntVar]]:
        """Those of the arcs, and those of `edges` if they have been made."""
        return [*self.arcs.items(), *vars(self).get("edges", {}).items()]

    def state_degrees(self) -> None:
        """Say that each node has two moves. The circuit implies it, but hides it from the LP."""
        for node in watched(range(self.network.size), self.run):
            moves = [self.uses(node, to) for to in self.network.two_way.moves_of(node).tolist()]
            moves += [self.arc(self.hub, node), self.arc(node, self.hub)]
            self.cp.add(self.total(moves) == 2 * self.visits(node))

    def state_colours(self) -> None:
        """Say that the walk alternates between two colours, if every move changes colour.

        The circuit implies this too, but clause learning cannot count, and would never find out.
        """
        colours = colouring(self.network, self.run)
        signs = [] if colours is None else (1 - 2 * colours).tolist()
        surplus = (
            sign * (2 * self.visits(v) - self.arc(self.hub, v) - self.arc(v, self.hub))
            for v, sign in watched(enumerate(signs), self.run)
        )
        self.cp.add(self.total(surplus) == 0)

    @cached_property
    def origin(self) -> int | None:
        """The node that is step 1 of every tour, if there is one."""
        network = self.network
        if network.free_cycle and not may_leave_out(network.problem):
            return 0
        return None if network.start == NONE else network.start

    @cached_property
    def begins(self) -> list[Any]:
        """For each node, the literal that says that it is step 1."""
        network, nodes = self.network, range(self.network.size)
        if not network.closed:
            return [self.arc(self.hub, v) for v in nodes]
        if network.start == NONE and network.end != NONE:
            return [self.false if v == network.end else self.arc(network.end, v) for v in nodes]
        if self.origin is not None:
            return [~self.false if v == self.origin else self.false for v in nodes]
        begins = [self.cp.new_bool_var(f"begins {self.names[v]}") for v in nodes]
        self.cp.add_exactly_one(begins)
        passed = self.false  # whether the walk begins on this node or an earlier one
        for v in watched(nodes, self.run):
            self.cp.add_implication(begins[v], self.visits(v))
            if network.free_cycle:
                before, passed = passed, self.cp.new_bool_var(f"begins by {self.names[v]}")
                self.cp.add(passed == before + begins[v])
                self.cp.add_implication(self.visits(v), passed)
        return begins

    def path(self, values: Values) -> Ints:
        """The nodes of a solution in visiting order."""
        taken = self._ends[values[: len(self._ends)] == 1]
        following = dict(taken[taken[:, 0] != taken[:, 1]].tolist())
        walk = [next(iter(following))]
        while following[walk[-1]] != walk[0]:
            walk.append(following[walk[-1]])
        cycle = np.array(walk, np.int32)
        if self.step_one:
            return np.roll(cycle, -int(values[[self.step_one[v].index for v in walk]].argmax()))
        return numbered(self.network, cycle)

    def arcs_of(self, path: Ints) -> list[Pair]:
        """The arcs of the circuit that this walk makes, loops included."""
        nodes = as_cycle(self.network, path).tolist()
        left_out = sorted(set(range(self.network.size)).difference(nodes))
        return [*zip(nodes, nodes[1:] + nodes[:1], strict=True), *((v, v) for v in left_out)]

    def exclude(self, path: Ints) -> None:
        """Rule out one tour. A cycle with nothing to number it from is the same one backwards."""
        renumbered = [~self.step_one[path[0]]] if self.step_one else []
        for walk in (path, path[::-1]) if self.network.either_way else (path,):
            self.cp.add_bool_or([*renumbered, *(~self.arc(*pair) for pair in self.arcs_of(walk))])

    def hint(self, path: Ints) -> None:
        """Let the search begin at this tour."""
        made = set(self.arcs_of(path))
        self.hint_values([int(pair in made) for pair in self.arcs])

    def hint_part(self, arcs: Iterable[Pair]) -> None:
        """Let the search begin with these arcs, and choose the others."""
        self.cp.clear_hints()
        for pair in dict.fromkeys(arcs):
            self.cp.add_hint(self.arcs[pair], True)

    def hint_values(self, values: list[int]) -> None:
        """Hint the first so many variables, which begin with the arcs."""
        self.cp.clear_hints()  # a variable hinted twice makes the model invalid
        self.cp.proto.solution_hint.vars.extend(list(range(len(values))))
        self.cp.proto.solution_hint.values.extend(values)
