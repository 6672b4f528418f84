"""Directed moves as an undirected circuit, in which each node is split in two.

Node `v` is entered at `2 * v` and left from `2 * v + 1`, and the edge between the two is required.
Every other edge joins an exit to an entrance, so a cycle passes all its arcs in one direction.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ...model.circuit import Circuit, as_cycle, directed_arcs, pinned_arcs
from ...model.network import Ints
from ...model.network.arrays import Network, pins
from ...model.network.connectivity import colouring
from ...model.runtime.run import Run

Mask = NDArray[np.bool_]


class SplitCircuit(Circuit):
    """Each cycle stands for one tour, which may yet miss a required move, a clue or `via`."""

    @property
    def origin(self) -> int:
        return 2 * super().origin

    def tours(self, cycles: Ints) -> Ints:
        network, nodes = self.network, cycles[:, ::2] // 2
        backwards = cycles[:, 1] != self.origin + 1
        nodes[backwards, 1:] = nodes[backwards, :0:-1]
        if not network.closed:
            return np.ascontiguousarray(nodes[:, 1:])
        steps = {node: step for step, node in pins(network).items()}
        return np.roll(nodes, steps.get(self.origin // 2, 1) - 1, axis=1)

    def cycle_of(self, path: Ints) -> Ints:
        return _halves(as_cycle(self.network, path))

    def images(self, symmetry: Ints) -> list[Ints]:
        """A symmetry that keeps a tour's moves either keeps its direction or reverses it."""
        kept = _halves(as_cycle(self.network, symmetry))
        return [kept] if (kept == np.arange(self.size)).all() else [kept, kept ^ 1]

    def openings(self, guide: Ints | None, run: Run) -> Iterator[tuple[Mask, Mask]]:
        """Edges to take and to drop: the start's colour decides that of the end."""
        network, (low, high) = self.network, self.edges.T
        colours = None if network.closed else colouring(network, run)
        if colours is None:
            yield self.required, np.zeros_like(self.required)
            return
        spokes = (low < 2 * network.hub) & (high >= 2 * network.hub)
        first_colour = np.append(colours, 0)[low // 2] ^ (low & (network.size - 1) & 1)
        usual = int(colours[0 if guide is None else guide[0]])
        majority = int(2 * np.count_nonzero(colours) > network.size)
        for colour in [majority] if network.size % 2 else [usual, 1 - usual]:
            yield self.required, spokes & (first_colour != colour)


def split_circuit(network: Network) -> SplitCircuit:
    size = 2 * (network.size + (not network.closed))
    inner = np.arange(size).reshape(-1, 2)
    edges = np.unique(np.concatenate([inner, _edges_of(directed_arcs(network))]), axis=0)
    circuit = SplitCircuit(network, size, edges.astype(np.int32), np.zeros(len(edges), np.bool_))
    # A required move fixes an edge only if it has a single direction.
    forth, back = (circuit.find(_edges_of(network.required[:, ::way])) for way in (1, -1))
    single = np.maximum(forth, back)[np.minimum(forth, back) < 0]
    pinned = _edges_of(np.array(pinned_arcs(network), np.int32).reshape(-1, 2))
    needed = np.concatenate([circuit.find(inner), single, circuit.find(pinned)])
    if (needed < 0).any() or (network.closed and network.size < 3):
        return SplitCircuit(network, size, circuit.edges[:0], circuit.required[:0])
    circuit.required[needed] = True
    return circuit


def _halves(nodes: Ints) -> Ints:
    return np.stack([2 * nodes, 2 * nodes + 1], axis=1).ravel()


def _edges_of(arcs: Ints) -> Ints:
    return np.sort(2 * arcs + (1, 0), axis=1)
