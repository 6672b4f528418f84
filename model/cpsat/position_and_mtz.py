"""The position and MTZ formulations, which courses teach: back ends to hold against the circuit."""

from functools import partial
from typing import Any

import numpy as np

from ..network.arrays import Network, build_network
from ..network.connectivity import colouring
from ..problem import Problem
from ..result import Outcome
from ..runtime import Run, watched
from .constraints import given_nodes, state_colours, state_flow
from .formulation import outcome_of
from .model import CircuitModel, node_names
from .solver import Values, check_parameters, load_ortools, run_solver
from .strategies.parameters import BARE


def _solved(kind: "type[PositionModel | MTZModel]", problem: Problem, run: Run) -> Outcome:
    check_parameters(run)
    network = build_network(problem, run)
    with run.phase("building"):
        model = kind(load_ortools(run).CpModel(), network, run)
    answer = run_solver(model.cp, run, BARE)
    return outcome_of(answer, None if answer.values is None else model.path(answer.values), run)


class PositionModel:
    """A square for each step, all different, and each a move from the one before.

    There is a literal for each square at each step, and no arcs. A move is a clause each way, that
    a square has a neighbour at the step beside it, which propagates as well as a table would.
    """

    def __init__(self, cp: Any, network: Network, run: Run) -> None:
        self.cp, self.network, self.run = cp, network, run
        names, steps = node_names(network), range(network.size)
        self.at = [  # by step from 0, then by node
            [self.cp.new_bool_var(f"at {name} {step + 1}") for name in names]
            for step in watched(steps, run)
        ]
        for literals in watched([*self.at, *zip(*self.at, strict=True)], run):
            self.cp.add_exactly_one(literals)
        for step, node in given_nodes(network).items():
            self.cp.add_bool_or([self.at[step - 1][node]])
        if network.closed and network.size < 3:
            self.cp.add_bool_or([])
        self._add_moves()
        self._add_colours()

    def _beside(self, step: int) -> list[list[Any]]:
        """The literals of the step before, and of the step after."""
        size, closed = self.network.size, self.network.closed
        return [self.at[near % size] for near in (step - 1, step + 1) if closed or 0 <= near < size]

    def _add_moves(self) -> None:
        network = self.network
        moves = [network.moves_of(node).tolist() for node in range(network.size)]
        required = [*network.required.tolist(), *network.required[:, ::-1].tolist()]
        for step, here in watched(enumerate(self.at), self.run):
            beside = self._beside(step)
            for there in beside:
                for node, targets in enumerate(moves):
                    self.cp.add_bool_or([~here[node], *(there[to] for to in targets)])
            for a, b in required:
                self.cp.add_bool_or([~here[a], *(there[b] for there in beside)])

    def _add_colours(self) -> None:
        """Where every move changes colour, one colour has the odd steps, and must fill them."""
        colours = colouring(self.network, self.run)
        if colours is None:
            return
        size, first = self.network.size, self.cp.new_bool_var("the colour of step 1")
        self.cp.add(size // 2 + size % 2 * first == np.count_nonzero(colours))
        for step, here in watched(enumerate(self.at), self.run):
            for colour, literal in enumerate([~first, first]):
                barred = np.flatnonzero(colours != (colour + step) % 2)
                self.cp.add_bool_and([~here[node] for node in barred]).only_enforce_if(literal)

    def path(self, values: Values) -> Any:
        size = self.network.size
        return values[: size * size].reshape(size, size).argmax(axis=1).astype(np.int32)


class MTZModel(CircuitModel):
    """One arc into each node and one out, and Miller, Tucker and Zemlin's order from a root."""

    def add_circuit(self) -> None:
        network, cp = self.network, self.cp
        nodes = range(network.size + (not network.closed))
        if network.closed and network.size < 3:
            cp.add_bool_or([])
        root = max(network.start, 0) if network.closed else self.hub
        order = [cp.new_int_var(0, nodes[-1], f"order {self.names[node]}") for node in nodes]
        cp.add(order[root] == 0)
        for (tail, head), arc in watched(self.arcs.items(), self.run):
            if head != root:
                cp.add(order[head] >= order[tail] + 1).only_enforce_if(arc)
            if tail < head < self.hub:  # the order implies this, but finds out slowly
                cp.add_at_most_one([arc, self.arcs[head, tail]])
        state_flow(self)
        state_colours(self)


by_position = partial(_solved, PositionModel)
by_mtz = partial(_solved, MTZModel)
