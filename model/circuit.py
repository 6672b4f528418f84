"""Every kind of tour as one thing, for any solver: a cycle through a slightly larger graph.

An open tour is closed through the *hub*: an extra node, joined to each node that may be an end.
`Circuit` is the undirected form of that graph, and `directed_arcs` the directed one.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .demands import DEMANDS, ENDS, About
from .network import NONE, Ints
from .network.arrays import Network, Pair, pins
from .problem import demands


@dataclass(frozen=True, eq=False)
class Circuit:
    """A graph whose Hamiltonian cycles stand for a network's tours, clues and direction aside."""

    network: Network
    size: int  # the network's nodes, then the hub
    edges: Ints  # (m, 2), the lower node first, sorted
    required: NDArray[np.bool_]  # for each edge

    @property
    def origin(self) -> int:
        """The node from which a cycle is read."""
        network = self.network
        return _anchor(network)[1] if network.closed else network.hub

    @property
    def directions(self) -> int:
        """The number of tours that one cycle stands for."""
        network = self.network
        ends = (network.start != NONE) + (network.end != NONE)
        if network.closed:
            return 1 if ends == 2 or network.free_cycle else 2
        return 1 if ends or network.size == 1 else 2

    def find(self, pairs: NDArray[np.integer]) -> NDArray[np.intp]:
        """The number of the edge between each pair of nodes, or NONE."""
        known = np.append(_keys(self.edges, self.size), self.size**2)
        wanted = _keys(pairs, self.size)
        places = np.searchsorted(known, wanted)
        return np.where(known[places] == wanted, places, NONE)

    def tours(self, cycles: Ints) -> Ints:
        """`directions` tours for each row of `cycles`, which all begin at the origin."""
        if not len(cycles):
            return np.empty((0, self.network.size), np.int32)
        network, cycles = self.network, cycles.repeat(self.directions, axis=0)
        if self.directions == 2:
            backwards = np.arange(len(cycles)) % 2 == 1
        elif network.end != NONE:
            backwards = cycles[:, -1] != network.end
        elif network.start != NONE:
            backwards = cycles[:, 1] != network.start
        else:
            backwards = cycles[:, 1] > cycles[:, -1]
        cycles[backwards, 1:] = cycles[backwards, :0:-1]
        if network.closed and (step := _anchor(network)[0]) > 1:
            return np.roll(cycles, step - 1, axis=1)
        if network.size == 1:
            return np.zeros((len(cycles), 1), np.int32)
        return np.ascontiguousarray(cycles[:, self.size - network.size :])


def circuit_of(network: Network) -> Circuit:
    size, (tails, heads) = network.size, network.two_way.arcs()
    edges, required = np.stack([tails, heads], axis=1)[tails < heads], fixed_moves(network)
    ends = [node for node in (network.start, network.end) if node != NONE]
    if (
        not network.closed and size == 1
    ):  # a cycle takes three nodes, so a lone square needs two hubs
        edges, size = np.array([[0, 1], [0, 2], [1, 2]]), 3
    elif not network.closed:
        spokes = np.array(ends) if len(ends) == 2 else np.arange(size)
        edges = np.concatenate([edges, np.stack([spokes, np.full_like(spokes, size)], axis=1)])
        required += [(end, size) for end in ends]
        size += 1
    keys, needed = np.sort(_keys(edges, size)), _keys(np.array(required).reshape(-1, 2), size)
    if not np.isin(needed, keys).all():  # the ends of a closed tour are no move apart
        keys = keys[:0]
    edges = np.stack(np.divmod(keys, size), axis=1).astype(np.int32)
    return Circuit(network, size, edges, np.isin(keys, needed))


def _keys(pairs: NDArray[np.integer], size: int) -> NDArray[np.int64]:
    one, other = pairs.astype(np.int64).T
    keys: NDArray[np.int64] = np.minimum(one, other) * size + np.maximum(one, other)
    return keys


def fixed_moves(network: Network) -> list[tuple[int, int]]:
    """The required moves, and the one that closes a cycle whose start and end are given."""
    moves = network.required.tolist()
    if network.closed and NONE not in (network.start, network.end):
        moves.append([network.start, network.end])
    return sorted({(min(move), max(move)) for move in moves})


def _anchor(network: Network) -> tuple[int, int]:
    """The step and the node from which a closed tour is numbered."""
    given = [(1, network.start), (network.size, network.end), *network.clues.items(), (1, 0)]
    return next((step, node) for step, node in given if node != NONE)


def possible_ends(network: Network) -> tuple[Ints, Ints]:
    """The nodes that the hub leads to, and those that lead to it."""
    every = np.arange(network.size, dtype=np.int32)
    starts, ends = (every if end == NONE else every[[end]] for end in (network.start, network.end))
    return starts, ends


def directed_arcs(network: Network) -> Ints:
    """`(k, 2)`: every move in each of its directions, and then an open tour's arcs of the hub."""
    arcs = [np.stack(network.arcs(), axis=1)]
    if not network.closed:
        starts, ends = possible_ends(network)
        arcs.append(np.stack([np.full_like(starts, network.hub), starts], axis=1))
        arcs.append(np.stack([ends, np.full_like(ends, network.hub)], axis=1))
    return np.concatenate(arcs)


def as_cycle(network: Network, path: Ints) -> Ints:
    return path if network.closed else np.append(path, np.int32(network.hub))


def pinned_arcs(network: Network) -> list[Pair]:
    """The arcs between given steps that follow each other, and those that pass the two ends."""
    given = pins(network)
    arcs = [(node, given[step + 1]) for step, node in given.items() if step + 1 in given]
    if network.closed:
        ends = [(network.end, network.start)]
    else:
        ends = [(network.hub, network.start), (network.end, network.hub)]
    return arcs + [pair for pair in ends if NONE not in pair]


def needs_steps(network: Network) -> bool:
    """Whether a circuit with the pinned arcs might still miss a demand on steps, like a clue."""
    others = demands(network.problem).keys() - ENDS - {"clues"}
    if any(DEMANDS[name].about is About.STEPS for name in others):
        return True
    given = pins(network)
    heads = {step for step in given if step - 1 not in given}  # of the runs of consecutive steps
    if network.length is None:
        return bool(heads - {1})
    if network.closed:
        return len(heads) - (1 in given and network.length in given) > 1
    return len(heads - {1}) > (network.length in given)


def numbered(network: Network, cycle: Ints) -> Ints:
    """A circuit's nodes from step 1 on, without the hub."""
    if not network.closed:
        return np.roll(cycle, -int(cycle.argmax()))[1:]
    if network.clues:
        step, node = next(iter(network.clues.items()))
        return np.roll(cycle, step - 1 - int(np.argmax(cycle == node)))
    return network.orient(cycle)


def cycles_in(moves: list[Pair]) -> list[Ints]:
    """The cycles that the moves make up, where every node has two."""
    mates: dict[int, list[int]] = {}
    for a, b in moves:
        mates.setdefault(a, []).append(b)
        mates.setdefault(b, []).append(a)
    cycles = []
    while mates:
        origin, (node, _) = mates.popitem()
        cycle = [origin]
        while node != origin:
            cycle.append(node)
            node = sum(mates.pop(node)) - cycle[-2]
        cycles.append(np.array(cycle, np.int32))
    return cycles
