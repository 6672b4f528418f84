"""Directed moves as an undirected circuit, in which each node is split in two.

Node `v` is entered at `2 * v` and left from `2 * v + 1`, and the edge between the two is required.
Every other edge joins an exit to an entrance, so the graph is bipartite, and a cycle passes all its
arcs in one direction.
"""

from dataclasses import dataclass

import numpy as np

from .circuit import Circuit, as_cycle, directed_arcs, pinned_arcs
from .network import NONE, Ints, Longs
from .network.arrays import Network, Pair, edge, pins


@dataclass(frozen=True, eq=False)
class SplitCircuit(Circuit):
    """Each cycle stands for one tour, which may yet miss an `undecided` move or a step."""

    undecided: list[Pair]  # the required moves that can be made either way, so fix no edge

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
        kept = self.cycle_of(symmetry)
        return [kept] if (kept == np.arange(self.size)).all() else [kept, kept ^ 1]


def split_circuit(network: Network, decide: bool = False) -> SplitCircuit:
    """With `decide`, a required move is made as it is written if it can be, which loses tours."""
    nodes = network.size + (not network.closed)
    fixed, undecided = _fixed_arcs(network, decide)
    arcs = _without_rivals(directed_arcs(network), fixed, nodes)
    size, loops = 2 * nodes, np.arange(nodes).repeat(2).reshape(-1, 2)  # they join the two halves
    keys, needed = np.sort(_keys(loops, arcs, size)), _keys(loops, fixed, size)
    places = np.searchsorted(keys, needed).clip(max=len(keys) - 1)
    if (keys[places] != needed).any() or (network.closed and network.size < 3):
        keys, places = keys[:0], places[:0]
    required = np.zeros(len(keys), np.bool_)
    required[places] = True
    edges = np.stack(np.divmod(keys, size), axis=1).astype(np.int32)
    return SplitCircuit(network, size, edges, required, undecided)


def _fixed_arcs(network: Network, decide: bool) -> tuple[Ints, list[Pair]]:
    """The arcs that every tour takes, and the required moves that are left undecided."""
    fixed, undecided = set(pinned_arcs(network)), set()
    for a, b in network.required.tolist():
        ways = [(tail, head) for tail, head in ((a, b), (b, a)) if head in network.moves_of(tail)]
        if fixed.intersection(ways):
            continue
        if len(ways) == 2 and not decide:
            undecided.add(edge(a, b))
        else:
            fixed.add(ways[0] if ways else (a, b))
    return np.array(sorted(fixed), np.int32).reshape(-1, 2), sorted(undecided)


def _without_rivals(arcs: Ints, fixed: Ints, nodes: int) -> Ints:
    """Less those that share their tail or their head with another that is fixed."""
    for own, other in (0, 1), (1, 0):
        partner = np.full(nodes, NONE, np.int32)
        partner[fixed[:, own]] = fixed[:, other]
        wanted = partner[arcs[:, own]]
        arcs = arcs.compress((wanted == NONE) | (wanted == arcs[:, other]), axis=0)
    return arcs


def _halves(nodes: Ints) -> Ints:
    return np.stack([2 * nodes, 2 * nodes + 1], axis=1).ravel()


def _keys(loops: Ints, arcs: Ints, size: int) -> Longs:
    """For each arc, a number that sorts as its edge does."""
    tails, heads = np.concatenate([loops, arcs], dtype=np.int64).T
    exits, entrances = 2 * tails + 1, 2 * heads
    return np.asarray(np.minimum(exits, entrances) * size + np.maximum(exits, entrances))
