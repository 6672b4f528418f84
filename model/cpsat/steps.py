"""Step numbers on the circuit, for clues and for the modeller's own constraints."""

from __future__ import annotations

import copy
from collections import defaultdict
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..network.arrays import pins
from ..problem import may_leave_out
from ..runtime.run import watched
from .circuit import CircuitModel

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import IntVar

MOST_PLACES = 60_000  # beyond this, the clauses take longer to build than they save


class Steps:
    """Numbers the circuit's nodes so that every clue holds.

    A literal for each place, that is a node at a step, lets CP-SAT reason from both sides of every
    clue. Where there would be too many, or the walk's length is open, integers count the steps.
    A modeller's steps are `counted` at any size, and `place` turns a copy into the other encoding.
    """

    def __init__(self, circuit: CircuitModel, *, counted: bool = False) -> None:
        self.circuit, self.network = circuit, circuit.network
        self.cp, self.run, self.names = circuit.cp, circuit.run, circuit.names
        self.moves = {  # by direction: to the next step, and to the one before
            direction: [network.moves_of(v).tolist() for v in range(network.size)]
            for direction, network in [(1, self.network), (-1, self.network.reversed)]
        }
        self.places: dict[int, dict[int, IntVar]] = defaultdict(dict)  # by node, then by step
        self.counted: list[IntVar] = []
        if not counted and (candidates := self._candidates()):
            self._add_places(candidates)
        else:
            with circuit.defining():
                self._count_steps()
        network = self.network
        if network.closed and not network.free_cycle and not pins(network):
            circuit.step_one = [self.at(node, 1) for node in range(network.size)]

    @cached_property
    def variables(self) -> list[IntVar]:
        """For each node its step from 1, or 0 if it is left out."""
        return self.counted or [self._step_of(node) for node in range(self.network.size)]

    def place(self, circuit: CircuitModel, named: list[int]) -> None:
        """On a copy of the circuit, let places take over from the counting, unless they are many.

        Only the steps of the `named` nodes propagate to their places. Where those are many, all do,
        and all-different counts for them: if 32 nodes come first, the others must come later.
        """
        twin = copy.copy(self)
        twin.circuit, twin.cp, twin.run = circuit, circuit.cp, circuit.run
        twin.places = defaultdict(dict)
        if candidates := twin._candidates():
            circuit.erase(self.counting)
            twin._add_places(candidates)
            is_crowded = 6 * len(named) > self.network.size
            for node, variable in watched(enumerate(self.counted), twin.run):
                twin._tie_places(node, variable, one_by_one=is_crowded or node in named)
            circuit.cp.add_all_different(
                self.counted[v] for v in range(self.network.size) if is_crowded or v in named
            )

    def at(self, node: int, step: int) -> IntVar:
        """The literal of a place. Where integers count the steps, it is made on demand."""
        places = self.places[node]
        if self.counted and step not in places:
            places[step] = self._new_place(node, step)
            self._tie(self.counted[node], step, places[step])
        return places.get(step, self.circuit.false)

    def _new_place(self, node: int, step: int) -> IntVar:
        place: IntVar = self.cp.new_bool_var(f"at {self.names[node]} {step}")
        return place

    def _tie(self, variable: IntVar, step: int, place: IntVar) -> None:
        self.cp.add(variable == step).only_enforce_if(place)
        self.cp.add(variable != step).only_enforce_if(~place)

    def _step_of(self, node: int) -> IntVar:
        variable: IntVar = self.cp.new_int_var(1, self.network.size, f"step {self.names[node]}")
        self._tie_places(node, variable)
        return variable

    def _tie_places(self, node: int, variable: IntVar, one_by_one: bool = True) -> None:
        places = self.places[node]
        for step, place in places.items() if one_by_one else ():
            self._tie(variable, step, place)
        self.cp.add(variable == self.circuit.total(step * places[step] for step in places))

    def _beside(self, step: int, direction: int) -> int | None:
        step, size = step + direction, self.network.size
        return (step - 1) % size + 1 if self.network.closed or 1 <= step <= size else None

    def _candidates(self) -> dict[int, set[int]] | None:
        """For each step, the nodes that a walk between the clues could stand on; None if many."""
        network, size = self.network, self.network.size
        given = {1: 0} if network.free_cycle else pins(network)
        if may_leave_out(network.problem) or (not given and size**2 > MOST_PLACES):
            return None
        free = set(range(size)).difference(given.values())
        candidates = {step: {node} for step, node in given.items()}
        for direction in (1, -1):
            total = 0
            for origin in given:
                last, step = origin, self._beside(origin, direction)
                while step is not None and step not in given:
                    self.run.check()
                    reached = {
                        to for node in candidates[last] for to in self.moves[direction][node]
                    }
                    candidates[step] = reached & candidates.get(step, free)
                    total += len(candidates[step])
                    if total > (4 if direction == 1 else 1) * MOST_PLACES:  # the way back thins out
                        return None
                    last, step = step, self._beside(step, direction)
        steps = {step: candidates.get(step, free) for step in range(1, size + 1)}
        return steps if sum(map(len, steps.values())) <= MOST_PLACES else None

    def _add_places(self, candidates: dict[int, set[int]]) -> None:
        cp, circuit, places = self.cp, self.circuit, self.places
        for step, nodes in watched(candidates.items(), self.run):
            for node in sorted(nodes):
                places[node][step] = self._new_place(node, step)
            cp.add_exactly_one([places[node][step] for node in sorted(nodes)])
        for node in watched(range(self.network.size), self.run):
            cp.add_exactly_one(places[node].values())
            for step, place in places[node].items():
                for direction, end in (1, (node, circuit.hub)), (-1, (circuit.hub, node)):
                    beside = self._beside(step, direction)
                    if beside is None:
                        cp.add(place == circuit.arc(*end))
                        continue
                    near: dict[int, Any] = {
                        to: places[to][beside]
                        for to in self.moves[direction][node]
                        if beside in places[to]
                    }
                    cp.add_bool_or([~place, *near.values()])
                    for to, onward in near.items() if direction == 1 else ():
                        cp.add_bool_or([~place, ~onward, circuit.arcs[node, to]])

    def _count_steps(self) -> None:
        cp, circuit, network, begins = self.cp, self.circuit, self.network, self.circuit.begins
        least = 0 if may_leave_out(network.problem) else 1
        names = self.names[: network.size]
        steps = self.counted = [
            cp.new_int_var(least, network.size, f"step {name}") for name in names
        ]
        for node, step in watched(enumerate(steps), self.run):
            cp.add(step == 1).only_enforce_if(begins[node])
            cp.add(step > 1).only_enforce_if(~begins[node], circuit.visits(node))
            if network.optional[node]:
                cp.add(step == 0).only_enforce_if(~circuit.visits(node))
        for number, node in pins(network).items():
            cp.add(steps[node] == number)
        first = len(cp.proto.constraints)
        may_close_anywhere = network.closed and circuit.origin is None
        for node, step in watched(enumerate(steps), self.run):
            following = step + 1
            for to in self.moves[1][node]:
                if to != circuit.origin:
                    unless_closing = [~begins[to]] if may_close_anywhere else []
                    counts = cp.add(steps[to] == following)
                    counts.only_enforce_if(circuit.arcs[node, to], *unless_closing)
        self.counting = range(first, len(cp.proto.constraints))
