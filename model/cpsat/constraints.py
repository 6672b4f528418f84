"""What stands beside the circuit: step numbers, the demands' constraints, and the implied ones.

`Steps` counts steps along the arcs, at any size. `Places` has a literal for each node at each step
that the clues leave within its reach, and so lets CP-SAT reason from both sides of every clue.
CP-SAT would be slow to find the implied constraints, so the `state_` functions spell them out.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ..circuit import numbered_moves
from ..network.arrays import NONE, Network, Pair, pins
from ..network.connectivity import colouring
from ..network.lines import crossing_moves
from ..network.symmetries import demanded_symmetries
from ..problem import may_leave_out
from ..runtime import Run, watched
from .model import CircuitModel, total

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import IntVar

MOST_PLACES = 60_000  # beyond this, the clauses take longer to build than they save

Candidates = dict[int, set[int]]  # for each step, the nodes that may have it


class Steps:
    """For each node an integer that each arc raises by one: its step, or 0 if it is left out."""

    def __init__(self, circuit: CircuitModel) -> None:
        self.circuit = circuit
        self._places: dict[Pair, IntVar] = {}
        cp, network, begins = circuit.cp, circuit.network, _begins(circuit)
        self.begins = begins if network.may_begin_anywhere else []  # negations cannot be copied
        least = 0 if may_leave_out(network.problem) else 1
        names = circuit.names[: network.size]
        self.variables = [cp.new_int_var(least, network.size, f"step {name}") for name in names]
        for node, step in watched(enumerate(self.variables), circuit.run):
            cp.add(step == 1).only_enforce_if(begins[node])
            cp.add(step > 1).only_enforce_if(~begins[node], circuit.visits(node))
            if network.optional[node]:
                cp.add(step == 0).only_enforce_if(~circuit.visits(node))
        for number, node in pins(network).items():
            cp.add(self.variables[node] == number)
        first = len(cp.proto.constraints)
        self._count(begins)
        self.counting = range(first, len(cp.proto.constraints))  # which `Places` can replace

    def _count(self, begins: list[Any]) -> None:
        circuit, network = self.circuit, self.circuit.network
        origin = given_nodes(network).get(1)
        may_close_anywhere = network.closed and origin is None
        for node, step in watched(enumerate(self.variables), circuit.run):
            following = step + 1
            for to in network.moves_of(node).tolist():
                if to != origin:
                    unless_closing = [~begins[to]] if may_close_anywhere else []
                    counts = circuit.cp.add(self.variables[to] == following)
                    counts.only_enforce_if(circuit.arcs[node, to], *unless_closing)

    def named_in(self, indices: set[int]) -> set[int]:
        """The nodes whose steps these variables speak of."""
        places = ((node, place) for (node, _), place in self._places.items())
        return {v for v, each in (*enumerate(self.variables), *places) if each.index in indices}

    def at(self, node: int, step: int) -> IntVar:
        """The literal that says that the node has this step. It is made on demand."""
        if (node, step) not in self._places:
            self._places[node, step] = _new_place(self.circuit, node, step)
            _tie(self.circuit, self.variables[node], step, self._places[node, step])
        return self._places[node, step]


def given_nodes(network: Network) -> dict[int, int]:
    """By step, the nodes that every tour has there. Any full cycle may as well begin on node 0."""
    is_free = network.free_cycle and not may_leave_out(network.problem)
    return pins(network) | ({1: 0} if is_free else {})


def _begins(circuit: CircuitModel) -> list[Any]:
    """For each node, the literal that says that it is step 1."""
    cp, network, nodes = circuit.cp, circuit.network, range(circuit.network.size)
    if not network.closed:
        return [circuit.arc(circuit.hub, v) for v in nodes]
    if network.start == NONE and network.end != NONE:
        return [circuit.false if v == network.end else circuit.arc(network.end, v) for v in nodes]
    if (origin := given_nodes(network).get(1)) is not None:
        return [~circuit.false if v == origin else circuit.false for v in nodes]
    begins = [cp.new_bool_var(f"begins {circuit.names[v]}") for v in nodes]
    cp.add_exactly_one(begins)
    for v in watched(nodes, circuit.run):
        cp.add_implication(begins[v], circuit.visits(v))
    if network.free_cycle:
        begin_on_lowest(circuit, begins)
    return begins


def begin_on_lowest(circuit: CircuitModel, begins: list[Any]) -> None:
    """A cycle that nothing else numbers begins on the lowest of its nodes."""
    first = circuit.cp.new_int_var(0, len(begins), "node of step 1")
    circuit.cp.add(first == total(node * literal for node, literal in enumerate(begins)))
    for node in range(len(begins)):
        circuit.cp.add(first <= node).only_enforce_if(circuit.visits(node))


class Places:
    """One node for each step and one step for each node, each a move from the one before."""

    def __init__(self, circuit: CircuitModel, candidates: Candidates) -> None:
        self.circuit = circuit
        self.literals: dict[int, dict[int, IntVar]] = defaultdict(dict)  # by node, then by step
        for step, nodes in watched(candidates.items(), circuit.run):
            for node in sorted(nodes):
                self.literals[node][step] = _new_place(circuit, node, step)
            circuit.cp.add_exactly_one([self.literals[node][step] for node in sorted(nodes)])
        self._add_moves()
        self.begins = [self.at(node, 1) for node in range(circuit.network.size)]

    def _add_moves(self) -> None:
        circuit, cp, places = self.circuit, self.circuit.cp, self.literals
        moves = _moves_by_direction(circuit.network)
        for node in watched(range(circuit.network.size), circuit.run):
            cp.add_exactly_one([*places[node].values(), ~circuit.visits(node)])
            for step, place in places[node].items():
                for direction, end in (1, (node, circuit.hub)), (-1, (circuit.hub, node)):
                    beside = _beside(circuit.network, step, direction)
                    if beside is None:
                        cp.add(place == circuit.arc(*end))
                        continue
                    near = {
                        to: places[to][beside]
                        for to in moves[direction][node]
                        if beside in places[to]
                    }
                    cp.add_bool_or([~place, *near.values()])
                    for to, onward in near.items() if direction == 1 else ():
                        cp.add_bool_or([~place, ~onward, circuit.arcs[node, to]])

    def at(self, node: int, step: int) -> IntVar:
        return self.literals[node].get(step, self.circuit.false)

    @cached_property
    def variables(self) -> list[IntVar]:
        """For each node, its step as an integer."""
        circuit, size, variables = self.circuit, self.circuit.network.size, []
        for node in range(size):
            least = int(not circuit.network.optional[node])
            variables.append(circuit.cp.new_int_var(least, size, f"step {circuit.names[node]}"))
            self._define(node, variables[node], one_by_one=True)
        return variables

    def take_over(self, variables: list[IntVar], named: list[int]) -> None:
        """Give their values to step variables that were counted along the arcs.

        Only the steps of the `named` nodes propagate to their places. Where those are many, all do,
        and all-different counts for them: if 32 nodes come first, the others must come later.
        """
        if 6 * len(named) > len(variables):
            named = list(range(len(variables)))
        for node, variable in watched(enumerate(variables), self.circuit.run):
            self._define(node, variable, one_by_one=node in named)
        optional = self.circuit.network.optional  # those that are left out share the step 0
        self.circuit.cp.add_all_different(variables[v] for v in named if not optional[v])

    def _define(self, node: int, variable: IntVar, one_by_one: bool) -> None:
        places = self.literals[node]
        for step, place in places.items() if one_by_one else ():
            _tie(self.circuit, variable, step, place)
        self.circuit.cp.add(variable == total(step * places[step] for step in places))


def _new_place(circuit: CircuitModel, node: int, step: int) -> IntVar:
    return circuit.cp.new_bool_var(f"at {circuit.names[node]} {step}")


def _tie(circuit: CircuitModel, variable: IntVar, step: int, place: IntVar) -> None:
    circuit.cp.add(variable == step).only_enforce_if(place)
    circuit.cp.add(variable != step).only_enforce_if(~place)


def candidates_of(circuit: CircuitModel) -> Candidates | None:
    """Where a walk between the clues could stand; None if that is much, or its length is open."""
    network, size, length = circuit.network, circuit.network.size, circuit.network.length
    given = given_nodes(network)
    if length is None or (not given and size * length > MOST_PLACES):
        return None
    free = set(range(size)).difference(given.values())
    candidates = {step: {node} for step, node in given.items()}
    for direction, moves in _moves_by_direction(network).items():
        places = 0
        for origin in given:
            last, step = origin, _beside(network, origin, direction)
            while step is not None and step not in given:
                circuit.run.check()
                reached = {to for node in candidates[last] for to in moves[node]}
                candidates[step] = reached & candidates.get(step, free)
                places += len(candidates[step])
                if places > (4 if direction == 1 else 1) * MOST_PLACES:  # the way back thins out
                    return None
                last, step = step, _beside(network, step, direction)
    steps = {step: candidates.get(step, free) for step in range(1, length + 1)}
    return steps if sum(map(len, steps.values())) <= MOST_PLACES else None


def _moves_by_direction(network: Network) -> dict[int, list[list[int]]]:
    """For each node, the nodes that may have the next step (1), or the one before (-1)."""
    return {
        direction: [arcs.moves_of(node).tolist() for node in range(network.size)]
        for direction, arcs in [(1, network), (-1, network.reversed)]
    }


def _beside(network: Network, step: int, direction: int) -> int | None:
    step, last = step + direction, network.length or network.size
    return (step - 1) % last + 1 if network.closed or 1 <= step <= last else None


def add_side_constraints(circuit: CircuitModel, steps: Steps | Places | None) -> None:
    problem = circuit.network.problem
    if steps and problem.magic:
        _make_magic(circuit, steps.variables)
    if steps:
        for earlier, later in circuit.network.precedences.tolist():
            circuit.cp.add(steps.variables[earlier] < steps.variables[later])
    if problem.symmetry:
        _make_symmetric(circuit, problem.symmetry)
    if problem.strictly_open:
        _keep_ends_apart(circuit)
    if problem.uncrossed:
        crossing = crossing_moves(circuit.network.two_way, circuit.run)
        for moves in crossing_cliques(crossing, circuit.run):
            circuit.cp.add_at_most_one([circuit.edges[move] for move in moves])


def _make_symmetric(circuit: CircuitModel, symmetry: str) -> None:
    """Tie each move to its image, under one of the symmetries of that name.

    A turn that maps a cycle onto itself slides it along or reverses it. To reverse it twice changes
    nothing, so a quarter turn can only slide it: there the direction is tied as well.
    """
    cp, network = circuit.cp, circuit.network
    images = demanded_symmetries(network)
    slides = symmetry == "quarter" and network.closed
    chosen = [cp.new_bool_var(f"mirror {k}") for k in range(len(images))] if images[1:] else []
    if chosen:
        cp.add_bool_or(chosen)
    # A walk of one square has no move, so each square is tied, even one that is never left out.
    loops = [(node, node) for node in range(network.size)] if network.length in (None, 1) else []
    for k, image in enumerate(map(np.ndarray.tolist, images)):
        for a, b in watched(dict.fromkeys([*circuit.arcs, *loops]), circuit.run):
            if circuit.hub in (a, b):
                continue
            c, d = image[a], image[b]
            literal = circuit.arc if slides or a == b else circuit.uses
            at_a_hole = int(a == b)  # a square is left out, and a move is not made
            tie = cp.add(literal(a, b) == (at_a_hole if NONE in (c, d) else literal(c, d)))
            tie.only_enforce_if(chosen[k : k + 1])


def _keep_ends_apart(circuit: CircuitModel) -> None:
    """The last square attacks the first even where a demand bars that move."""
    hub, moves = circuit.hub, numbered_moves(circuit.network.problem, circuit.run)
    for last, first in watched(moves.tolist(), circuit.run):
        circuit.cp.add_bool_or([~circuit.arc(hub, first), ~circuit.arc(last, hub)])


def crossing_cliques(crossing: dict[Pair, list[Pair]], run: Run) -> Iterator[list[Pair]]:
    """The largest sets of moves in which every two cross. They say more than their pairs do."""
    networkx = run.load("networkx")
    pairs = ((a, b) for a, others in watched(crossing.items(), run) for b in others if a < b)
    return watched(networkx.find_cliques(networkx.from_edgelist(pairs)), run)


def _make_magic(circuit: CircuitModel, steps: Sequence[Any]) -> None:
    """Each line along an axis gets an equal share of the sum of all steps."""
    network, board = circuit.network, circuit.network.problem.board
    assert board
    nodes = np.full(board.sides, NONE)
    nodes[tuple(network.squares.T)] = np.arange(network.size)
    for axis, side in enumerate(board.sides):
        lines = np.moveaxis(nodes, axis, -1).reshape(-1, side).tolist()
        for line in watched(lines, circuit.run):
            line_sum = total(steps[node] for node in line if node != NONE)
            circuit.cp.add(len(lines) * line_sum == network.size * (network.size + 1) // 2)


def state_flow(circuit: CircuitModel) -> None:
    """One arc leaves each node, and one enters it: the circuit, but in any number of cycles."""
    nodes = range(circuit.network.size + (not circuit.network.closed))
    for end in 0, 1:
        arcs_at = defaultdict(list)
        for pair, arc in watched(circuit.arcs.items(), circuit.run):
            arcs_at[pair[end]].append(arc)
        for node in watched(nodes, circuit.run):
            circuit.cp.add_exactly_one(arcs_at[node])


def state_degrees(circuit: CircuitModel) -> None:
    """Each node has two moves. The circuit hides that from the LP."""
    network, hub = circuit.network, circuit.hub
    for node in watched(range(network.size), circuit.run):
        moves = [circuit.uses(node, to) for to in network.two_way.moves_of(node).tolist()]
        moves += [circuit.arc(hub, node), circuit.arc(node, hub)]
        circuit.cp.add(total(moves) == 2 * circuit.visits(node))


def state_colours(circuit: CircuitModel) -> None:
    """If every move changes colour, the walk alternates. Clause learning cannot count."""
    colours, hub = colouring(circuit.network, circuit.run), circuit.hub
    signs = [] if colours is None else (1 - 2 * colours).tolist()
    surplus = (
        sign * (2 * circuit.visits(v) - circuit.arc(hub, v) - circuit.arc(v, hub))
        for v, sign in watched(enumerate(signs), circuit.run)
    )
    circuit.cp.add(total(surplus) == 0)
