"""The cycles that a group of symmetries keeps, as the cycles of a smaller graph.

The *quotient* has a node for each orbit of nodes, and an edge for each orbit of edges. A symmetry
that keeps a cycle either turns it or reverses it:

- If the whole group turns it, its image is a cycle. That lifts to one cycle, not several, if going
  once round it leads to the next copy: if it has an odd number of edges that cross the seam.
- Otherwise its image is a path. Each end is a node that a symmetry fixes, or an edge that one
  reverses. A further hub joins the two ends, whose two symmetries must generate the group.

Both tests need only the *kind* of a symmetry, which is its class modulo the squares in the group.
That holds where the group's order is a power of two (Burnside's basis theorem).
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from .circuit import Circuit, Mask, circuit_of, cycles_in, directed_arcs, pinned_arcs
from .network.arrays import NONE, Ints, Network, build_network, edge
from .network.symmetries import turned
from .primitives import ENDS_AND_MOVES, TURN_SYMMETRY
from .problem import Problem, may_leave_out
from .runtime import Run, load, watched

_TURNED = ENDS_AND_MOVES | TURN_SYMMETRY

Group = Ints  # (symmetries, nodes), sorted, so that the identity is the first


class NoQuotient(Exception):
    """It would have too few nodes for a cycle, or the group's order is no power of two."""


@dataclass(frozen=True, eq=False)
class Quotient:
    """Two edges may join the same nodes. One is `required` if any edge of its orbit is.

    If any edge is `odd`, only the cycles with an odd number of such edges count.
    """

    circuit: Circuit
    node_of: Ints  # for each node of the circuit; hubs come last
    size: int
    edges: Ints  # (m, 2), the lower node first; or if they are directed, the tail
    required: Mask
    odd: Mask
    members: Ints  # (m, symmetries): each edge's edges in the circuit, and NONE

    @property
    def squares(self) -> int:
        """The number of nodes that are no hubs."""
        return int(self.node_of[: self.circuit.network.size].max()) + 1

    @property
    def directed(self) -> bool:
        """This, and leaving nodes out, is for a trivial quotient alone."""
        return self.circuit.network.directed

    @property
    def directions(self) -> int:
        """The number of tours that one cycle stands for."""
        return 1 if self.directed else self.circuit.directions

    @cached_property
    def is_partial(self) -> bool:
        return may_leave_out(self.circuit.network.problem)

    @property
    def optional(self) -> Mask:
        """For each node, whether a cycle may leave it out."""
        return np.append(self.circuit.network.optional, [False, False])[: self.size]

    @property
    def length(self) -> int | None:
        """The number of nodes in a partial cycle, if that is given."""
        network = self.circuit.network
        return network.length and network.length + (not network.closed)

    def with_late_seam(self, turns: NDArray[np.intp]) -> "Quotient":
        """The same cycles, with the odd edges as late as can be, since a parity costs states."""
        if not self.odd.any():
            return self
        by_turn = np.argsort(turns[self.edges].min(axis=1), kind="stable")
        closing = _closing_odd_cycles(self.edges[by_turn], self.odd[by_turn])
        return replace(self, odd=closing[np.argsort(by_turn)])

    def lifted(self, edges: Ints) -> Ints:
        """For each row of edges that make a cycle, the circuit's cycle from its origin.

        A free cycle that leaves out the origin is read from its lowest node.
        """
        circuit, each, members = self.circuit, np.arange(len(edges)), self.members[edges]
        size, origin = circuit.size, np.full(len(edges), circuit.origin)
        if self.is_partial:
            size = edges.shape[1]
            origin = self.edges[edges].min(axis=(1, 2)) if circuit.network.free_cycle else origin
        both = np.zeros((circuit.size, len(edges)), np.int32)  # the sum of a node's two neighbours
        cycles = np.full((size, len(edges)), origin, np.int32)
        for taken in members[members != NONE].reshape(len(edges), size).T[::-1]:
            low, high = circuit.edges[taken].T
            both[low, each] += high
            both[high, each] += low
            cycles[1] = np.where((low == origin) | (high == origin), low + high - origin, cycles[1])
        if self.directed:
            tails, heads = self.edges[edges].transpose(2, 0, 1)
            cycles[1] = heads[tails == origin[:, None]]
        for at in range(2, size):
            cycles[at] = both[cycles[at - 1], each] - cycles[at - 2]
        return cycles.T

    def as_network(self, run: Run) -> Network:
        """For a solver that knows neither parallel nor odd edges."""
        graph = run.load("networkx").empty_graph(self.size)
        graph.add_edges_from(watched(self.edges.tolist(), run))
        required = self.edges[self.required].tolist()
        return build_network(Problem(graph, closed=True, required=required), run)

    def lifted_tour(self, cycle: Ints) -> Ints | None:
        """The tour over a `turn_quotient`'s cycle of nodes, unless its copies fail to link up."""
        circuit, required_last = self.circuit, np.argsort(self.required, kind="stable")
        numbers = dict(
            zip(map(tuple, self.edges[required_last].tolist()), required_last, strict=True)
        )
        moves = map(edge, cycle.tolist(), np.roll(cycle, 1).tolist())
        taken = self.members[[numbers[move] for move in moves]].ravel()
        cycles = cycles_in(circuit.edges[taken].tolist())
        is_tour = len(cycles) == 1 and circuit.required[taken].sum() == circuit.required.sum()
        return circuit.network.orient(cycles[0]) if is_tour else None


def trivial_quotient(circuit: Circuit) -> Quotient:
    """The circuit as it is; or with directed moves, an edge for each arc."""
    network, nodes = circuit.network, np.arange(circuit.size, dtype=np.int32)
    edges, members = circuit.edges, np.arange(len(circuit.edges))
    if network.directed:
        edges = directed_arcs(network)
        for tail, head in pinned_arcs(network):
            edges = edges[(edges != (head, tail)).any(axis=1)]
        members = circuit.find(edges)
        if not np.isin(np.flatnonzero(circuit.required), members).all():
            members[:] = NONE
        edges, members = edges[members != NONE], members[members != NONE]
    required, even = circuit.required[members], np.zeros(len(edges), np.bool_)
    return Quotient(
        circuit, nodes, circuit.size, edges, required, even, members[:, None].astype(np.int32)
    )


def quotients(circuit: Circuit, group: Group) -> list[Quotient]:
    """Each cycle that the group keeps is a cycle of exactly one of these."""
    if len(group) == 1:
        return [trivial_quotient(circuit)]
    if not may_keep_a_cycle(group):
        return []
    orbits = _Orbits(circuit, group)
    if orbits.size < 3 or len(group).bit_count() > 1:
        raise NoQuotient
    found, kinds = [], int(orbits.kinds.max()) + 1
    if kinds == 2 and orbits.size * len(group) == circuit.size:
        cycles = orbits.cycles()
        found += [cycles] if cycles.odd.any() else []
    if len(group) == 2:
        found += orbits.paths(1, 1)
    if kinds == 4:
        for pair in combinations((1, 2, 3), 2):
            found += orbits.paths(*pair)
    whole = filter(_has_required_edges, found)
    return [quotient for each in whole if (quotient := _with_parity_decided(each))]


def has_turn_quotient(network: Network) -> bool:
    """Whether the demanded turn moves every square of a cycle, and no step matters but the ends."""
    is_turned_cycle = network.closed and network.problem.symmetry and network.suits(_TURNED)
    if not is_turned_cycle:
        return False
    image = turned(network)
    return bool(((image != NONE) & (image != np.arange(network.size))).all())


def turn_quotient(network: Network) -> Quotient:
    """Of the cycles that the demanded turn slides along. It may reverse others."""
    return _Orbits(circuit_of(network), generated([turned(network)], network.size)).cycles()


class _Orbits:
    def __init__(self, circuit: Circuit, group: Group) -> None:
        self.circuit, self.group, self.kinds = circuit, group, _kinds(group)
        self.lowest, node_of = np.unique(group.min(axis=0), return_inverse=True)
        self.node_of, self.size = node_of.astype(np.int32), len(self.lowest)
        images = np.stack([circuit.find(each[circuit.edges]) for each in group], axis=1)
        # An orbit of edges is named by its lowest. One that is not whole gets no name.
        self.named = np.flatnonzero(images.min(axis=1) == np.arange(len(images)))
        self.members = np.sort(images[self.named], axis=1).astype(np.int32)
        self.members[:, 1:][self.members[:, 1:] == self.members[:, :-1]] = NONE
        self.low, self.high = circuit.edges[self.named].T
        self.required = np.asarray(circuit.required[images[self.named]].any(axis=1))
        self.edges = np.sort(self.node_of[circuit.edges[self.named]], axis=1)
        self.is_plain = (self.members != NONE).all(axis=1) & (self.edges[:, 0] != self.edges[:, 1])

    def cycles(self) -> Quotient:
        side, kept = self.kinds[self.group.argmin(axis=0)], self.is_plain
        odd = side[self.low] != side[self.high]
        edges, required, members = self.edges[kept], self.required[kept], self.members[kept]
        return Quotient(self.circuit, self.node_of, self.size, edges, required, odd[kept], members)

    def paths(self, one: int, other: int) -> Iterator[Quotient]:
        """The paths whose ends have symmetries of these two kinds, if both kinds occur."""
        group, kept = self.group, self.is_plain
        fixing, fixed = np.nonzero(group[1:, self.lowest] == self.lowest)
        reverses = (group[:, self.low] == self.high) & (group[:, self.high] == self.low)
        reversing, reversed_ = np.nonzero(reverses & np.isin(self.kinds, (one, other))[:, None])
        ends = np.append(fixed, self.edges[reversed_, 0])
        kinds = self.kinds[np.append(fixing + 1, reversing)]
        if set(kinds.tolist()) != {one, other}:
            return
        no_members = np.full((len(fixed), len(group)), NONE, np.int32)
        spokes = np.stack([ends, np.full_like(ends, self.size)], axis=1).astype(np.int32)
        yield Quotient(
            self.circuit,
            self.node_of,
            self.size + 1,
            np.concatenate([self.edges[kept], spokes]),
            np.r_[self.required[kept], np.ones(len(fixed), np.bool_), self.required[reversed_]],
            np.append(np.zeros(kept.sum(), np.bool_), kinds != one),
            np.concatenate([self.members[kept], no_members, self.members[reversed_]]),
        )


def _kinds(group: Group) -> NDArray[np.intp]:
    """Number the cosets of the subgroup that the squares generate, which itself gets 0."""
    squares = generated((each[each] for each in group), group.shape[1])
    numbers = {each.tobytes(): number for number, each in enumerate(group)}
    lowest = [min(numbers[each[square].tobytes()] for square in squares) for each in group]
    return np.unique(lowest, return_inverse=True)[1]


def _has_required_edges(quotient: Quotient) -> bool:
    """Those that the problem demands, and the two that each node needs."""
    degrees = np.bincount(quotient.edges.ravel(), minlength=quotient.size)
    demanded = np.flatnonzero(quotient.circuit.required)
    return bool(degrees.min() >= 2 and np.isin(demanded, quotient.members).all())


def _with_parity_decided(quotient: Quotient) -> Quotient | None:
    """Colours often give every cycle the same parity. None if that is even."""
    if not quotient.odd.any():
        return quotient
    if not _closing_odd_cycles(quotient.edges, quotient.odd).any():
        return None
    if not _closing_odd_cycles(quotient.edges, ~quotient.odd).any():  # as if every edge were odd
        return replace(quotient, odd=np.zeros_like(quotient.odd)) if quotient.size % 2 else None
    return quotient


def _closing_odd_cycles(edges: Ints, odd: Mask) -> Mask:
    """Move the seam so that no edge of the first spanning forest crosses it."""
    copies = load("networkx.utils").UnionFind()  # of each node, one on each side of the seam
    closing = np.zeros_like(odd)
    for at, ((low, high), crosses) in enumerate(zip(edges.tolist(), odd.tolist(), strict=True)):
        if copies[2 * low] == copies[2 * high + 1 - crosses]:
            closing[at] = True
        else:
            copies.union(2 * low, 2 * high + crosses)
            copies.union(2 * low + 1, 2 * high + 1 - crosses)
    return closing


def generated(symmetries: Iterable[Ints], size: int, run: Run | None = None) -> Group:
    """The group of these permutations, on `size` nodes. Hubs stay where they are."""
    nodes = np.arange(size, dtype=np.int32)
    found, known, generators = [nodes], {nodes.tobytes()}, []
    for symmetry in symmetries:
        generator = np.append(symmetry, nodes[len(symmetry) :]).astype(np.int32)
        if generator.tobytes() in known:  # so each that is taken doubles the group, at least
            continue
        generators.append(generator)
        for element in found:
            if run:
                run.check()
            for product in (element[each] for each in generators):
                if product.tobytes() not in known:
                    known.add(product.tobytes())
                    found.append(product)
    return np.array(sorted(found, key=lambda element: element.astype(">i4").tobytes()))


def may_keep_a_cycle(group: Group) -> bool:
    """Apart from the identity, only a reversal fixes nodes of a cycle: two at most, all its own."""
    fixed = group[1:] == group[0]
    fixing = group[1:][fixed.any(axis=1)]
    return bool(
        (np.take_along_axis(fixing, fixing, axis=1) == group[0]).all()
        and fixed.sum(axis=1).max(initial=0) <= 2
        and fixed.sum(axis=0).max() <= 1
    )
