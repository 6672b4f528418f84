"""Any tour as a Hamiltonian path between two given nodes of an undirected graph.

A node may be *split* into an entrance and an exit. The *anchor* always is: the path leads from its
exit round to its entrance. It is the hub of an open tour, or else a node that must be visited, if
there is one. If a move's direction matters, the other nodes are split too, and a fixed edge joins
their halves.

After the anchor, the path runs along a *rail* that picks up the nodes which the tour leaves out.
Each optional node has a station of two nodes there, which are joined directly or by way of it.
"""

import numpy as np
from numpy.typing import NDArray

from ...model.circuit import Mask, as_cycle, directed_arcs, numbered, pinned_arcs
from ...model.network.arrays import NONE, Ints, Network
from ...model.runtime import Run


class PathGraph:
    """Its edges are `ends`. Each stands for one of the network's `arcs`, or for NONE, at no cost.

    A path takes every `fixed` edge, but only one of two that stand for the same required move.
    """

    def __init__(self, network: Network, costs: NDArray[np.object_], tour: Ints, run: Run) -> None:
        self.network, self.walked = network, network.size + (not network.closed)
        self.anchor = tour[network.optional[tour].argmin()] if network.closed else network.hub
        numbers = np.arange(1, len(costs) + 1), network.arcs()
        self.numbers = run.load("scipy.sparse").csr_array(numbers, (self.walked, self.walked))
        moves, self.opposite = directed_arcs(network), self.find(*network.arcs()[::-1])
        self.is_symmetric = NONE not in self.opposite and (costs[self.opposite] == costs).all()

        nodes = np.arange(self.walked)
        split = np.array([self.anchor]) if self.is_symmetric else nodes
        self.exit = nodes.copy()  # a node's own number is that of its entrance
        self.exit[split] = self.walked + np.arange(len(split))
        self.optional = np.setdiff1d(np.flatnonzero(network.optional), self.anchor)
        self.stations = self.walked + len(split) + 2 * np.arange(len(self.optional))
        self.size = self.walked + len(split) + 2 * len(self.optional)

        at_anchor = (moves == self.anchor).any(axis=1)
        own = np.flatnonzero((moves[:, 0] < moves[:, 1]) | at_anchor | (not self.is_symmetric))
        inner, before, after = split[split != self.anchor], self.stations, self.stations + 1
        free = [(self.exit[moves[own, 0]], moves[own, 1]), (before, after)]
        free += [(before, self.optional), (self.exit[self.optional], after)]
        fixed = [(inner, self.exit[inner]), (np.append(self.anchor, after)[:-1], before)]
        self.ends: Ints = np.hstack([*free, *fixed]).T.astype(np.int32, order="C")
        self.arcs = np.full(len(self.ends), NONE)
        self.arcs[: len(own)] = np.where(own < len(costs), own, NONE)
        self.fixed = np.isin(self.arcs, self._required_arcs())
        self.fixed[len(own) + 3 * len(before) :] = True

    def _required_arcs(self) -> Ints:
        network = self.network
        pinned = np.array(pinned_arcs(network), np.int32).reshape(-1, 2)
        either_way = np.vstack([network.required, pinned[: len(pinned) * self.is_symmetric]])
        arcs = self.find(*np.vstack([pinned, either_way, either_way[:, ::-1]]).T)
        return np.asarray(arcs[arcs != NONE])

    def find(self, tails: Ints, heads: Ints) -> Ints:
        """The numbers of these arcs, or NONE."""
        return np.asarray(self.numbers[tails, heads] - 1) if len(tails) else tails

    def keep(self, edges: Mask) -> None:
        self.ends, self.arcs, self.fixed = self.ends[edges], self.arcs[edges], self.fixed[edges]

    def edges_of(self, path: Ints) -> Mask:
        place = np.argsort(path)
        return np.asarray(abs(place[self.ends[:, 0]] - place[self.ends[:, 1]]) == 1)

    def path_of(self, tour: Ints) -> Ints:
        cycle = as_cycle(self.network, tour)
        cycle = np.roll(cycle, -int(np.argmax(cycle == self.anchor)))
        walk = np.stack([cycle, self.exit[cycle]], axis=1).ravel()
        rail = np.stack([self.stations, self.optional, self.exit[self.optional], self.stations + 1])
        rail[1:3, np.isin(self.optional, tour)] = rail[0, np.isin(self.optional, tour)]
        path = np.concatenate([np.roll(walk, -1), rail.T.ravel()])
        return np.asarray(path[np.diff(path, prepend=NONE) != 0], np.int32)

    def tour_of(self, path: Ints) -> Ints:
        walk = path[: int(np.argmax(path == self.anchor)) + 1]
        return numbered(self.network, walk[walk < self.walked])
