"""Directed moves as an undirected circuit, in which each node is split in two.

Node `v` is entered at `2 * v` and left from `2 * v + 1`, and the edge between the two is required.
Every other edge joins an exit to an entrance, so the graph is bipartite, and a cycle passes all its
arcs in one direction.
"""

from dataclasses import dataclass
from itertools import starmap

import numpy as np
from numpy.typing import NDArray

from .circuit import Circuit, as_cycle, directed_arcs, pinned_arcs
from .network import NONE, Ints
from .network.arrays import Network, Pair, edge, pins


@dataclass(frozen=True, eq=False)
class SplitCircuit(Circuit):
    """Each cycle stands for one tour, which may yet miss an `undecided` move or a step.

    An edge is an exit and an entrance. They are not sorted, which would take longer than joining.
    """

    undecided: list[Pair]  # the required moves that can be made either way, so fix no edge

    @property
    def origin(self) -> int:
        return 2 * super().origin

    def find(self, pairs: NDArray[np.integer]) -> NDArray[np.intp]:
        order = np.lexsort(np.sort(self.edges).T[::-1])
        in_order = Circuit(self.network, self.size, self.edges[order], self.required[order])
        return np.asarray(np.append(order, NONE)[in_order.find(pairs)])

    def tours(self, cycles: Ints) -> Ints:
        network, nodes = self.network, cycles[:, ::2] // 2
        backwards = cycles[:, 1] != self.origin + 1
        nodes[backwards, 1:] = nodes[backwards, :0:-1]
        if not network.closed:
            return np.ascontiguousarray(nodes[:, 1:])
        steps = {node: step for step, node in pins(network).items()}
        return np.roll(nodes, steps.get(self.origin // 2, 1) - 1, axis=1)

    def cycle_of(self, path: Ints) -> Ints:
        nodes = as_cycle(self.network, path)
        return np.stack([2 * nodes, 2 * nodes + 1], axis=1).ravel()

    def images(self, symmetry: Ints) -> list[Ints]:
        """A symmetry that keeps a tour's moves either keeps its direction or reverses it."""
        kept = self.cycle_of(symmetry)
        return [kept] if (kept == np.arange(self.size)).all() else [kept, kept ^ 1]


def split_circuit(network: Network, decide: bool = False) -> SplitCircuit:
    """With `decide`, a required move is made as it is written if it can be, which loses tours."""

    def is_arc(tail: int, head: int) -> bool:
        return network.hub in (tail, head) or head in network.moves_of(tail)

    fixed, undecided = set(pinned_arcs(network)), set()
    for a, b in network.required.tolist():
        if fixed.isdisjoint([(a, b), (b, a)]):
            if is_arc(a, b) and is_arc(b, a) and not decide:
                undecided.add(edge(a, b))
            else:
                fixed.add((a, b) if is_arc(a, b) else (b, a))
    size = 2 * (network.size + (not network.closed))
    inner = np.arange(size, dtype=np.int32).reshape(-1, 2)[:, ::-1]
    taken = _edges_of(np.array(sorted(fixed), np.int32).reshape(-1, 2))
    uses = np.bincount(taken.ravel(), minlength=size)
    free = _edges_of(directed_arcs(network))
    if fixed:  # a half that has one of them can take no other edge
        is_spare = uses == 0
        free = free.compress(is_spare[free[:, 0]] & is_spare[free[:, 1]], axis=0)
    edges = np.concatenate([inner, taken, free])
    is_too_short = network.closed and network.size < 3
    if is_too_short or uses.max() > 1 or not all(starmap(is_arc, fixed)):
        edges = edges[:0]
    required = np.zeros(len(edges), np.bool_)
    required[: len(inner) + len(taken)] = True
    return SplitCircuit(network, size, edges, required, sorted(undecided))


def _edges_of(arcs: Ints) -> Ints:
    edges = 2 * arcs
    edges[:, 0] += 1
    return edges
