"""A tour as directed arcs: one out of each node, one into each, and all on a single cycle."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..circuit import directed_arcs, pinned_arcs
from ..network import NONE, Ints
from ..network.arrays import Network, build_network
from ..problem import Problem
from ..runtime.run import Run
from .two_factors import cycle_numbers, ends_by_colour, grouped


@dataclass(frozen=True, eq=False)
class Digraph:
    """Its Hamiltonian cycles that meet `demanded` are the tours, in their own direction."""

    network: Network
    arcs: Ints  # (k, 2), sorted
    demanded: list[list[int]]  # of each of these lists of arcs, exactly one is taken

    @property
    def size(self) -> int:
        """The network's nodes, and the hub of an open tour."""
        return self.network.size + (not self.network.closed)

    @cached_property
    def outgoing(self) -> list[list[int]]:
        return grouped(self.arcs[:, 0], np.arange(len(self.arcs)), self.size)

    @cached_property
    def incoming(self) -> list[list[int]]:
        return grouped(self.arcs[:, 1], np.arange(len(self.arcs)), self.size)

    def choices(self) -> list[list[int]]:
        """Every list of arcs of which exactly one is taken."""
        return [*self.outgoing, *self.incoming, *self.demanded]

    def opposites(self) -> list[list[int]]:
        """The pairs of arcs that would make a cycle of two nodes, which is too short."""
        back = find_arcs(self.arcs, self.arcs[:, ::-1])
        forth = np.flatnonzero(back > np.arange(len(back)))
        return [] if self.size == 2 else list(np.stack([forth, back[forth]], axis=1).tolist())

    def cycles(self, taken: NDArray[np.bool_]) -> list[Ints]:
        return cycles_along(dict(self.arcs[taken].tolist()))

    def crossing(self, cycles: list[Ints]) -> list[list[int]]:
        """The arcs that leave each cycle, and those that enter it. A tour takes one of each."""
        owners = cycle_numbers(cycles)[self.arcs]
        across = np.flatnonzero(owners[:, 0] != owners[:, 1])
        sides = owners[across].T[: 1 if len(cycles) == 2 else 2]
        return [arcs for side in sides for arcs in grouped(side, across, len(cycles))]


def cycles_along(following: dict[int, int]) -> list[Ints]:
    """The cycles of a permutation, each in its own direction. It is used up.

    >>> [cycle.tolist() for cycle in cycles_along({0: 2, 1: 0, 2: 1})]
    [[2, 1, 0]]
    """
    cycles = []
    while following:
        origin, node = following.popitem()
        cycle = [origin]
        while node != origin:
            cycle.append(node)
            node = following.pop(node)
        cycles.append(np.array(cycle, np.int32))
    return cycles


def digraph_of(network: Network, run: Run) -> Digraph:
    arcs, hub = directed_arcs(network), network.hub
    arcs = arcs[np.argsort(_keys(arcs))]
    ends = ends_by_colour(network, run)

    def spokes(nodes: NDArray[np.bool_]) -> NDArray[np.bool_]:
        return np.asarray((arcs.max(axis=1) == hub) & nodes[arcs.min(axis=1)])

    for nodes, wanted in ends or ():
        if wanted == 0:
            arcs = arcs[~spokes(nodes)]
    given = [[pair] for pair in pinned_arcs(network) if hub not in pair]
    given += [[(a, b), (b, a)] for a, b in network.required.tolist()]
    found = iter(find_arcs(arcs, np.array([pair for some in given for pair in some])).tolist())
    demanded = [[arc for _, arc in zip(some, found, strict=False) if arc != NONE] for some in given]
    if ends is None or (network.closed and network.size < 3):
        demanded.append([])
    elif ends and ends[0][1] == 1:  # one end on each colour
        demanded.append(np.flatnonzero(spokes(ends[0][0])).tolist())
    return Digraph(network, arcs, demanded)


def find_arcs(arcs: Ints, wanted: NDArray[np.integer]) -> NDArray[np.intp]:
    """The place of each wanted arc among the sorted `arcs`, or NONE."""
    known, keys = np.append(_keys(arcs), np.iinfo(np.int64).max), _keys(wanted)
    places = np.searchsorted(known, keys)
    return np.where(known[places] == keys, places, NONE)


def _keys(arcs: NDArray[np.integer]) -> NDArray[np.int64]:
    tails, heads = arcs.astype(np.int64).reshape(-1, 2).T
    return np.asarray(tails << 32 | heads)


def numbered_moves(problem: Problem, run: Run) -> Ints:
    """The arcs that an exported file's first variables stand for: the same under any demands."""
    bare = Problem(problem.board or problem.graph)
    return np.stack(build_network(bare, run).arcs(), axis=1)
