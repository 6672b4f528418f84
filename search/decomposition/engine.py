"""A Hamiltonian cycle by dynamic programming over a tree decomposition, as far as that is cheap.

A *part* is a set of edges, and its *boundary* is those of its nodes that have edges elsewhere too.
Its table holds the ways in which a cycle may pass through it (`partial_tours`). Each edge begins as
a part. The nodes are eliminated in min-fill order, each by joining the parts that hold it.

Where the graph is wide, some parts stay apart. If there is a cycle, it can be rerouted, part by
part, along the paths that the tables hold. So a solver needs no other edges than theirs.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import combinations

import numpy as np

from ...model.circuit import circuit_of, cycles_in
from ...model.network import NONE, Ints
from ...model.network.arrays import Network, Pair
from ...model.result import Outcome, Status
from ...model.runtime.kernels import drive
from ...model.runtime.run import Run, watched
from ...model.split import split_circuit
from ...model.values import plural
from .tables import (
    CLOSED,
    FIELD,
    FILLED,
    LARGEST_TABLE,
    MOST_FIELDS,
    NEXT,
    TOO_LARGE,
    WORK,
    Join,
    States,
    Table,
    join_tables,
    new_scratch,
)

_MOST_STATES = 20_000_000  # of 24 bytes, and twice that while their arrays grow
_LEAST_JOINS = 100  # that the work must suffice for, so that no dear one starves the cheap ones


class PlainGraph:
    """An undirected graph whose Hamiltonian cycles stand for a network's tours, with no demands.

    It is the circuit, split if moves have a direction, with a node of its own on each required
    edge. A move that is required in either direction gets a required edge of its own, which leads
    from the exits of its two nodes to their entrances.
    """

    def __init__(self, network: Network) -> None:
        split = split_circuit(network) if network.directed else None
        self.circuit = circuit = split or circuit_of(network)
        size, free = circuit.size, circuit.edges[~circuit.required].tolist()
        required = circuit.edges[circuit.required].tolist()
        for a, b in split.undecided if split else ():
            free += [(2 * a + 1, size), (2 * b + 1, size), (2 * a, size + 1), (2 * b, size + 1)]
            required.append((size, size + 1))
            size += 2
        halves = [(end, middle) for middle, ends in enumerate(required, size) for end in ends]
        self.size = size + len(required)
        self.edges: Ints = np.array(free + halves, np.int32).reshape(-1, 2)

    def tour(self, cycle: Ints) -> Ints:
        return self.circuit.tour(cycle[cycle < self.circuit.size])


@dataclass(frozen=True, eq=False)
class _Part:
    table: Table
    elsewhere: dict[int, int]  # for each node of the boundary, its edges in other parts
    inner: int  # the number of its other nodes

    def __len__(self) -> int:
        return self.table.stop - self.table.first


class Decomposition:
    """The parts of a graph. It `is_decided` once it has a `cycle`, or there can be none.

    State 2e is the edge e taken, and state 2e + 1 is that edge left out.
    """

    def __init__(self, graph: PlainGraph, run: Run) -> None:
        self.graph, self.run, size, edges = graph, run, graph.size, graph.edges
        self.cycle: Ints | None = None  # its edges
        self.degrees = degrees = np.bincount(edges.ravel(), minlength=size).tolist()
        self.is_decided = min(degrees) < 2
        self.bags = dict(watched(min_fill(size, edges.tolist()), run))
        self.is_whole = len(self.bags) == size  # whether the tree takes in every node
        self.filled, self.dearest, self.scratch = 2 * len(edges), 1_000, new_scratch()
        both = 1 | 1 << FIELD
        self.states = States(
            np.tile(np.array([both, 0], np.int64), len(edges)),
            np.tile(np.array([1, 0], np.int64), len(edges)),
            np.full((self.filled, 2), NONE, np.int32),
        )
        # Dictionaries as sets that keep their order, so that every run gives the same cycle.
        self.parts: list[dict[_Part, None]] = [{} for _ in range(size)]
        for number, (a, b) in watched(enumerate(edges.tolist()), run):
            table = Table(2 * number, 2 * number + 1 + (min(degrees[a], degrees[b]) > 2), both)
            part = _Part(table, {a: degrees[a] - 1, b: degrees[b] - 1}, 0)
            self.parts[a][part] = self.parts[b][part] = None

    @property
    def work(self) -> int:
        return int(self.scratch.cursor[WORK])

    def search(self, work: int) -> Outcome | None:
        """The answer, if about so much work in all is enough. `nodes` counts states."""
        self._advance(work)
        if self.cycle is not None:
            (cycle,) = cycles_in(self.cycle.tolist())
            return Outcome(Status.FOUND, self.graph.tour(cycle), nodes=self.filled)
        reason = (
            f"an exhaustive search of a tree decomposition found no tour in "
            f"{plural(self.filled, 'state')}; this is its word, with no witness"
        )
        proof = Outcome(Status.IMPOSSIBLE, reason=reason, nodes=self.filled)
        return proof if self.is_decided else None

    def _advance(self, work: int) -> None:
        """Pass over the tree again and again, with a higher limit on a join's pairs of states."""
        while self.bags:
            waiting: set[int] = set()  # for a node below them in the tree
            for node, bag in list(self.bags.items()):
                if self.is_decided or self.work >= work:
                    return
                if node not in waiting and self._eliminate(node):
                    del self.bags[node]
                else:
                    waiting |= bag
            self.run.report(f"tree decomposition: {plural(self.filled, 'state')}")
            if 8 * self.dearest > min(work // _LEAST_JOINS, LARGEST_TABLE**2):
                return
            self.dearest *= 8

    def edges_in_use(self) -> Ints:
        """If the graph has a Hamiltonian cycle, it has one among these."""
        tables = {part.table for parts in self.parts for part in parts}
        return self._edges_of(np.concatenate([np.arange(first, stop) for first, stop, _ in tables]))

    def _edges_of(self, states: Ints) -> Ints:
        seen = np.zeros(self.filled + 1, np.bool_)
        while len(states):
            self.run.check()
            seen[states] = True
            halves = self.states.halves[states].ravel()
            states = np.unique(halves[(halves != NONE) & ~seen[halves]])
        return self.graph.edges[seen[: 2 * len(self.graph.edges) : 2]]

    def _eliminate(self, node: int) -> bool:
        """Join the node's smallest part to the one where it adds least, until one is left."""
        while len(self.parts[node]) > 1 and not self.is_decided:
            small, *others = sorted(self.parts[node], key=len)
            nodes = small.elsewhere.keys()
            other = min(
                others, key=lambda part: len(part) * 3 ** len(nodes - part.elsewhere.keys())
            )
            if not self._join(small, other):
                return False
        return True

    def _join(self, one: _Part, other: _Part) -> bool:
        """Put one part in the place of two, unless that is too dear."""
        first, pairs = self.filled, len(one) * len(other)
        if pairs > self.dearest or not self._reserve(first + min(pairs, LARGEST_TABLE) + 1):
            return False
        elsewhere = one.elsewhere | other.elsewhere
        for node in one.elsewhere.keys() & other.elsewhere.keys():
            elsewhere[node] += one.elsewhere[node] - self.degrees[node]
        units = {node: 1 << FIELD * field for field, node in enumerate(sorted(elsewhere))}
        covered = one.inner + other.inner + len(units)
        join = Join(
            one.table,
            other.table,
            sum(map(units.__getitem__, one.elsewhere)),
            sum(map(units.__getitem__, other.elsewhere)),
            sum(units[node] * min(2, edges) for node, edges in elsewhere.items()),
            covered == self.graph.size,
            first,
        )
        cursor = self.scratch.cursor
        cursor[NEXT], cursor[FILLED] = one.table.first, first
        code = drive(join_tables, self.states, join, self.scratch, run=self.run, work=pairs)
        if code == TOO_LARGE:
            self.scratch.buckets.fill(NONE)
            return False
        self.filled = int(cursor[FILLED])
        if code == CLOSED:
            self.cycle = self._edges_of(self.states.halves[self.filled])
        self.is_decided = code == CLOSED or self.filled == first

        for part in one, other:
            for node in part.elsewhere:
                del self.parts[node][part]
        boundary = {node: edges for node, edges in elsewhere.items() if edges}
        table = Table(first, self.filled, sum(map(units.__getitem__, boundary)))
        joined = _Part(table, boundary, covered - len(boundary))
        for node in boundary:
            self.parts[node][joined] = None
        return True

    def _reserve(self, states: int) -> bool:
        if len(self.states.pattern) < states <= _MOST_STATES:
            pattern, pairing, halves = self.states
            more = 0, min(2 * states, _MOST_STATES) - len(pattern)
            self.states = States(
                np.pad(pattern, more), np.pad(pairing, more), np.pad(halves, (more, (0, 0)))
            )
        return states <= _MOST_STATES


def min_fill(size: int, edges: list[Pair]) -> Iterator[tuple[int, set[int]]]:
    """Each node in the order of elimination, and its neighbours by then, which it makes a clique.

    Next is always the node that adds the fewest edges. Those with too many neighbours are left.
    """
    near: list[set[int]] = [set() for _ in range(size)]
    for a, b in edges:
        near[a].add(b)
        near[b].add(a)
    ranks: dict[int, tuple[int, int, int]] = {}
    queue: list[tuple[int, int, int]] = []
    changed = set(range(size))
    while True:
        for node in changed:
            ranks.pop(node, None)
            if len(bag := near[node]) < MOST_FIELDS:
                ranks[node] = sum([len(bag - near[a]) - 1 for a in bag]), len(bag), node
                heappush(queue, ranks[node])
        if not ranks:
            return
        while ranks.get(queue[0][-1]) != queue[0]:
            heappop(queue)
        _, _, node = ranks.pop(queue[0][-1])
        yield node, near[node]
        changed = set(near[node])
        for a in changed:
            near[a].remove(node)
        for a, b in combinations(near[node], 2):
            if b not in near[a]:
                changed |= near[a] & near[b]
                near[a].add(b)
                near[b].add(a)
