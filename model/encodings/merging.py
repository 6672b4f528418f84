"""Fewer cycles from a two-factor, by exchanging two of its moves for two others."""

import numpy as np

from ..network import Ints
from ..network.arrays import edge
from ..network.circuit import Circuit, cycles_in
from ..runtime.run import Run
from .two_factors import cycle_numbers


class Merger:
    """Where a-b and c-d lie on two cycles, and a-c and b-d are moves, the latter make them one."""

    def __init__(self, circuit: Circuit, run: Run) -> None:
        self.edges, self.run = circuit.edges, run
        self.moves = set(map(tuple, circuit.edges.tolist()))
        self.required = set(map(tuple, circuit.edges[circuit.required].tolist()))

    def merged(self, cycles: list[Ints]) -> list[Ints]:
        """The cycles after every exchange that there is. Each is a union of the given ones."""
        owners = cycle_numbers(cycles)
        ends = owners[self.edges]
        between = self.edges[ends[:, 0] != ends[:, 1]].tolist()
        owner, parent = owners.tolist(), list(range(len(cycles)))
        mates = _mates(cycles)

        def root(node: int) -> int:
            number: int = owner[node]
            while parent[number] != number:
                parent[number] = parent[parent[number]]
                number = parent[number]
            return number

        left, before = len(cycles), 0
        while 1 < left != before:
            self.run.check()
            before = left
            for a, c in between:
                if root(a) != root(c) and self._exchange(mates, a, c):
                    parent[root(a)] = root(c)
                    left -= 1
        if left == len(cycles):
            return cycles
        return cycles_in([(a, b) for a, pair in enumerate(mates) for b in pair if a < b])

    def _exchange(self, mates: list[list[int]], a: int, c: int) -> bool:
        for b in mates[a]:
            for d in mates[c]:
                if edge(b, d) in self.moves and self.required.isdisjoint([edge(a, b), edge(c, d)]):
                    for node, old, new in (a, b, c), (b, a, d), (c, d, a), (d, c, b):
                        mates[node][mates[node].index(old)] = new
                    return True
        return False


def _mates(cycles: list[Ints]) -> list[list[int]]:
    """For each node, the two that stand beside it on its cycle."""
    nodes, lengths = np.concatenate(cycles), np.array([len(cycle) for cycle in cycles])
    following = np.roll(nodes, -1)
    following[lengths.cumsum() - 1] = nodes[lengths.cumsum() - lengths]
    mates = np.empty((len(nodes), 2), np.int32)
    mates[nodes, 0], mates[following, 1] = following, nodes
    return list(mates.tolist())
