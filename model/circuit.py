"""Every kind of tour as one thing, for any solver: a cycle through a slightly larger graph.

An open tour is closed through the *hub*: an extra node, joined to each node that may be an end.
`Circuit` is that graph, with undirected edges or with arcs. A solver takes edges by the `quotas` of
`solvers_circuit`. They make up `cycles`, which `cuts` rule out until there is only one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from itertools import starmap
from typing import cast

import numpy as np
from numpy.typing import NDArray

from .network.arrays import NONE, Ints, Network, Pair, build_network, edge, pins
from .network.connectivity import colouring
from .problem import Problem
from .runtime import Run

Mask = NDArray[np.bool_]
Quota = tuple[list[int], int]  # edges, and how many of them are taken


@dataclass(frozen=True, eq=False)
class Circuit:
    """A graph whose Hamiltonian cycles stand for a network's tours, clues aside.

    Only a directed one knows the direction of moves.
    """

    network: Network
    size: int  # the network's nodes, then the hub
    edges: Ints  # (m, 2), sorted; the lower node first, or if they are directed, the tail
    required: Mask  # for each edge: whether its move is made, one way or the other
    _: KW_ONLY
    directed: bool = False
    demanded: Sequence[Quota] = ()  # what `solvers_circuit` adds to the degrees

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
        known = np.append(_keys(self.edges, self.size, self.directed), self.size**2)
        wanted = _keys(pairs, self.size, self.directed)
        places = np.searchsorted(known, wanted)
        return np.where(known[places] == wanted, places, NONE)

    def bare(self) -> "Circuit":
        """For another process: without the network, as a user's graph may not pickle."""
        return replace(self, network=cast(Network, None))

    def outgoing(self) -> list[list[int]]:
        """For each node of a directed circuit, its arcs."""
        return _grouped(self.edges[:, 0], np.arange(len(self.edges)), self.size)

    def incoming(self) -> list[list[int]]:
        return _grouped(self.edges[:, 1], np.arange(len(self.edges)), self.size)

    def quotas(self) -> Iterator[Quota]:
        """The demands, and two edges at each node: if they are directed, one out and one in."""
        if self.directed:
            yield from ((arcs, 1) for arcs in (*self.outgoing(), *self.incoming()))
            yield from self.demanded
            return
        numbers = np.arange(len(self.edges))
        at_nodes = _grouped(self.edges.ravel(), numbers.repeat(2), self.size)
        yield from (([edge], 1) for edge in numbers[self.required].tolist())
        if self.demanded:  # the hub's two edges, colour by colour
            yield from self.demanded
            at_nodes.pop()
        yield from ((edges, 2) for edges in at_nodes)

    def opposites(self) -> list[list[int]]:
        """The pairs of arcs that would make a cycle of two nodes, which is too short."""
        if not self.directed or self.size == 2:
            return []
        back = self.find(self.edges[:, ::-1])
        forth = np.flatnonzero(back > np.arange(len(back)))
        return list(np.stack([forth, back[forth]], axis=1).tolist())

    def cycles(self, moves: list[Pair]) -> list[Ints]:
        """Those that the moves make up, if they meet the quotas."""
        return cycles_along(dict(moves)) if self.directed else cycles_in(moves)

    def cuts(self, cycles: list[Ints]) -> list[Quota]:
        """The edges that leave each cycle, then any arcs that enter it, and the least to take."""
        owners = cycle_numbers(cycles)[self.edges]
        across = np.flatnonzero(owners[:, 0] != owners[:, 1])
        is_pair = len(cycles) == 2  # what leaves the one enters the other
        if self.directed:
            sides = owners[across].T[: 1 if is_pair else 2]
            return [(arcs, 1) for side in sides for arcs in _grouped(side, across, len(cycles))]
        found = _grouped(owners[across].ravel(), across.repeat(2), len(cycles))
        return [(edges, 2) for edges in (found[:1] if is_pair else found)]

    def tour(self, cycle: Ints) -> Ints:
        """A cycle may begin anywhere. Where moves have no direction, it may also run backwards."""
        if self.directed and self.network.directed:
            return numbered(self.network, cycle)
        from_origin = np.roll(cycle, -int(np.argmax(cycle == self.origin)))
        return np.asarray(self.tours(from_origin[None])[0])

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
        if network.size == 1:
            return np.zeros((len(cycles), 1), np.int32)
        return self.along(cycles)

    def along(self, cycles: Ints) -> Ints:
        """The tours that follow these cycles of unsplit nodes, each from the origin onwards."""
        if not self.network.closed:
            return np.ascontiguousarray(cycles[:, 1:])
        step, _ = _anchor(self.network)
        return cycles if step == 1 else np.roll(cycles, step - 1, axis=1)


def circuit_of(network: Network) -> Circuit:
    size, (tails, heads) = network.size, network.two_way.arcs()
    edges, required = np.stack([tails, heads], axis=1)[tails < heads], fixed_moves(network)
    ends = [node for node in (network.start, network.end) if node != NONE]
    if not network.closed and size == 1:  # a cycle takes three nodes, so it needs two hubs
        edges, size = np.array([[0, 1], [0, 2], [1, 2]]), 3
    elif not network.closed:
        spokes = np.array(ends) if len(ends) == 2 else np.arange(size)
        edges = np.concatenate([edges, np.stack([spokes, np.full_like(spokes, size)], axis=1)])
        required += [(end, size) for end in ends]
        size += 1
    keys, needed = np.sort(_keys(edges, size)), _keys(np.array(required), size)
    if not np.isin(needed, keys).all():  # the ends of a closed tour are no move apart
        keys = keys[:0]
    edges = np.stack(np.divmod(keys, size), axis=1).astype(np.int32)
    return Circuit(network, size, edges, np.isin(keys, needed))


def solvers_circuit(network: Network, run: Run, *, by_arcs: bool = False) -> Circuit:
    """With what a solver should be told beside the degrees. Directed moves always get arcs."""
    ends = _ends_by_colour(network, run)
    if by_arcs or network.directed:
        return _directed_circuit(network, ends)
    circuit = circuit_of(network)
    if ends is None:
        return replace(circuit, demanded=[([], 1)])
    spokes = [(np.flatnonzero(_spokes(circuit.edges, nodes)), wanted) for nodes, wanted in ends]
    return replace(circuit, demanded=[(edges.tolist(), wanted) for edges, wanted in spokes])


def _directed_circuit(network: Network, ends: list[tuple[Mask, int]] | None) -> Circuit:
    """Each of its demands is for exactly one arc."""
    arcs, size = directed_arcs(network), network.size + (not network.closed)
    arcs = arcs[np.argsort(_keys(arcs, size, directed=True))]
    for nodes, wanted in ends or ():
        if wanted == 0:
            arcs = arcs[~_spokes(arcs, nodes)]
    fixed = np.array([*fixed_moves(network), *pinned_arcs(network)])
    required = np.isin(_keys(arcs, size), _keys(fixed, size))
    circuit = Circuit(network, size, arcs, required, directed=True)

    given = [[pair] for pair in pinned_arcs(network) if network.hub not in pair]
    given += [[(a, b), (b, a)] for a, b in network.required.tolist()]
    found = iter(circuit.find(np.array([pair for some in given for pair in some])).tolist())
    choices = [[arc for _, arc in zip(some, found, strict=False) if arc != NONE] for some in given]
    if ends is None or (network.closed and network.size < 3):
        choices.append([])
    elif ends and ends[0][1] == 1:  # one end on each colour
        choices.append(np.flatnonzero(_spokes(arcs, ends[0][0])).tolist())
    return replace(circuit, demanded=[(choice, 1) for choice in choices])


def _ends_by_colour(network: Network, run: Run) -> list[tuple[Mask, int]] | None:
    """The nodes of each colour, and how many ends of the tour must lie among them.

    The degrees imply it, but only by counting, which clause learning cannot do. The list is empty
    where colours say nothing, and None where they do not add up.
    """
    colours = colouring(network, run)
    if colours is None or network.size == 1:
        return []
    surplus = network.size - 2 * int(colours.sum())
    if abs(surplus) > (0 if network.closed else 1):
        return None
    return [] if network.closed else [(colours == 0, 1 + surplus), (colours == 1, 1 - surplus)]


def _spokes(edges: Ints, nodes: Mask) -> Mask:
    """Which edges join these nodes to the hub."""
    return np.asarray((edges.max(axis=1) == len(nodes)) & nodes[edges.min(axis=1)])


def _keys(pairs: NDArray[np.integer], size: int, directed: bool = False) -> NDArray[np.int64]:
    one, other = pairs.astype(np.int64).reshape(-1, 2).T
    if not directed:
        one, other = np.minimum(one, other), np.maximum(one, other)
    return np.asarray(one * size + other)


def _grouped(keys: NDArray[np.integer], values: NDArray[np.integer], size: int) -> list[list[int]]:
    """For each key below `size`, the values that stand beside it.

    >>> _grouped(np.array([2, 0, 2]), np.array([7, 8, 9]), 3)
    [[8], [], [7, 9]]
    """
    ordered = values[np.argsort(keys, kind="stable")].tolist()
    stops = np.cumsum(np.bincount(keys, minlength=size)).tolist()
    return [ordered[start:stop] for start, stop in zip([0, *stops], stops, strict=False)]


def fixed_moves(network: Network) -> list[tuple[int, int]]:
    """The required moves, and the one that closes a cycle whose start and end are given."""
    moves = network.required.tolist()
    if network.closed and NONE not in (network.start, network.end):
        moves.append([network.start, network.end])
    return sorted({(min(move), max(move)) for move in moves})


def _anchor(network: Network) -> tuple[int, int]:
    """The step and the node from which a closed tour is numbered. Its last step is also 0."""
    given = [(1, network.start), (0, network.end), *network.clues.items(), (1, 0)]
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


def numbered_moves(problem: Problem, run: Run) -> Ints:
    """The arcs that an exported file's first variables stand for: the same under any demands."""
    bare = Problem(problem.board or problem.graph)
    return np.stack(build_network(bare, run).arcs(), axis=1)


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
    if len(network.precedences) or network.problem.magic:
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


def cycle_numbers(cycles: list[Ints]) -> Ints:
    """For each node, the number of the cycle that holds it."""
    numbers = np.repeat(np.arange(len(cycles), dtype=np.int32), [len(cycle) for cycle in cycles])
    return numbers[np.argsort(np.concatenate(cycles))]


@dataclass(frozen=True, eq=False)
class SplitCircuit(Circuit):
    """Directed moves as an undirected circuit, in which each node is split in two.

    Node `v` is entered at `2 * v` and left from `2 * v + 1`, and the edge between them is required.
    Every other edge joins an exit to an entrance, so the graph is bipartite, and a cycle passes all
    its arcs in one direction. It stands for one tour, which may miss an `undecided` move or a step.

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
        nodes, backwards = cycles[:, ::2] // 2, cycles[:, 1] != self.origin + 1
        nodes[backwards, 1:] = nodes[backwards, :0:-1]
        return self.along(nodes)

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
    taken = 2 * np.array(sorted(fixed), np.int32).reshape(-1, 2)
    free = 2 * directed_arcs(network)
    for arcs in (taken, free):
        arcs[:, 0] += 1  # a tail is left from its exit
    uses = np.bincount(taken.ravel(), minlength=size)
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
