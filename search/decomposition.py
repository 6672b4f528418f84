"""A Hamiltonian cycle by dynamic programming over a tree decomposition, as far as that is cheap.

A *part* is a set of edges, and its *boundary* is those of its nodes that have edges elsewhere too.
Its table holds the ways in which a cycle may pass through it. Each edge begins as a part. The nodes
are eliminated in min-fill order, each by joining the parts that hold it.

Within a part of a graph, a Hamiltonian cycle is a set of paths. All that the rest of the graph sees
of them is a *state*, as in the sweep:

- the *pattern*: how many edges, 0, 1 or 2, each boundary node has. Those with one are *ends*.
  A node's field has three bits, so that two patterns can be added. The fields lie in the order of
  their nodes, and a *layout* has a 1 in each of them.
- the *pairing*: four bits for each end, with the number of the end at the far side of its path.

A table holds few of a pattern's pairings, 8 of the 105 for eight ends: see `completions`.

Where the graph is wide, some parts stay apart. If there is a cycle, it can be rerouted, part by
part, along the paths that the tables hold. So a solver needs no other edges than theirs.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..model.circuit import circuit_of, cycles_in, split_circuit
from ..model.network.arrays import NONE, Ints, Longs, Network, Pair
from ..model.result import Outcome, Status
from ..model.runtime import PAUSED, Run, drive, watched
from ..model.runtime.bits import count_bits
from ..model.values import plural

FIELD = 3  # bits
MOST_FIELDS = 20
MOST_ENDS = 12
LARGEST_TABLE = 2**18  # states
JOINED, CLOSED, TOO_LARGE = 1, 2, 3
NEXT, FILLED, WORK = range(3)  # the cursor: the first table's next state, the new one's end
_BUCKETS = 65_521  # a prime
_LOOK_UP, _LINK = 10, 100  # their work, where to compare two patterns is 1
_MOST_STATES = 20_000_000  # of 24 bytes; pages that are never written cost nothing
_LEAST_JOINS = 100  # that the work must suffice for, so that no dear one starves the cheap ones


class States(NamedTuple):
    """The states of all tables. Each table is a range of them."""

    pattern: Longs
    pairing: Longs
    halves: Ints  # (k, 2): the two states that it was made of


class Table(NamedTuple):
    first: int
    stop: int
    layout: int


class Join(NamedTuple):
    """Two tables, and where their fields go in the new one, which begins at `first`."""

    one: Table
    other: Table
    one_layout: int
    other_layout: int
    spare: int  # a pattern: the most edges that each node can still get elsewhere
    may_close: bool  # whether the two parts hold every node of the graph
    first: int


class Scratch(NamedTuple):
    """The new table is chained by pattern. A state from before `Join.first` ends a chain."""

    cursor: Longs
    buckets: Ints
    following: Ints  # for each new state
    rows: Longs  # for each new state, its `completions`, reduced by those before it
    moved: Longs  # the other table's patterns, in the new layout
    mate: Longs  # for each field, that at the far end of its path; itself if it has no edge
    places: Longs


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
        self.filled, self.dearest = 2 * len(edges), 1_000
        self.scratch = Scratch(
            np.zeros(3, np.int64),
            np.zeros(_BUCKETS, np.int32),
            np.empty(LARGEST_TABLE, np.int32),
            *(np.empty(size, np.int64) for size in [LARGEST_TABLE] * 2 + [MOST_FIELDS] * 2),
        )
        both = 1 | 1 << FIELD
        room = max(_MOST_STATES, self.filled)
        pattern, pairing = np.empty((2, room), np.int64)
        pattern[: self.filled] = np.tile([both, 0], len(edges))
        pairing[: self.filled] = np.tile([1, 0], len(edges))
        self.states = States(pattern, pairing, np.empty((room, 2), np.int32))
        self.states.halves[: self.filled] = NONE
        # Dictionaries as sets that keep their order, so that every run gives the same cycle.
        self.parts: list[dict[_Part, None]] = [{} for _ in range(size)]
        for number, (a, b) in watched(enumerate(edges.tolist()), run):
            table = Table(2 * number, 2 * number + 1 + (min(degrees[a], degrees[b]) > 2), both)
            part = _Part(table, {a: degrees[a] - 1, b: degrees[b] - 1}, 0)
            self.parts[a][part] = self.parts[b][part] = None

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
                if self.is_decided or self.scratch.cursor[WORK] >= work:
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
        if pairs > self.dearest or first + min(pairs, LARGEST_TABLE) >= _MOST_STATES:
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


def join_tables(states: States, join: Join, scratch: Scratch, budget: int) -> int:
    """Unite the pairs of states, one of each table, with which every node can still get two edges.

    After CLOSED, the halves of the state at FILLED make a Hamiltonian cycle.
    """
    one, other, cursor, moved = join.one, join.other, scratch.cursor, scratch.moved
    ones, others = join.one_layout | join.other_layout, other.stop - other.first
    fours, lift = 4 * ones, 2 * ones + join.spare
    if cursor[NEXT] == one.first:
        for k in range(others):
            moved[k] = _moved(states.pattern[other.first + k], other.layout, join.other_layout)
    pause = cursor[WORK] + budget
    while cursor[NEXT] < one.stop:
        if cursor[WORK] >= pause:
            return PAUSED
        state = cursor[NEXT]
        pattern = _moved(states.pattern[state], one.layout, join.one_layout)
        for k in range(others):
            total = pattern + moved[k]
            # A field's top bit tells whether it has reached 4.
            if ((total + ones) | ~(total + lift)) & fours == 0:
                code = _unite(states, join, scratch, state, other.first + k, pattern, moved[k])
                if code != JOINED:
                    return code
        cursor[NEXT] += 1
        cursor[WORK] += others + _LOOK_UP
    return JOINED


def _moved(pattern: int, layout: int, new_layout: int) -> int:
    moved = 0
    while layout:
        moved += (pattern // (layout & -layout) & 3) * (new_layout & -new_layout)
        layout &= layout - 1
        new_layout &= new_layout - 1
    return moved


def _unite(
    states: States, join: Join, scratch: Scratch, a: int, b: int, a_pattern: int, b_pattern: int
) -> int:
    """Add the union of two states to the new table, unless it is of no use."""
    ones, total = join.one_layout | join.other_layout, a_pattern + b_pattern
    cursor, mate = scratch.cursor, scratch.mate
    cursor[WORK] += _LOOK_UP
    ends = count_bits(total & ones)
    if ends > MOST_ENDS or cursor[FILLED] - join.first == LARGEST_TABLE:
        return TOO_LARGE
    if ends and _pairings_held(states, join, scratch, total) == 1 << ends // 2 - 1:
        return JOINED

    cursor[WORK] += _LINK
    for field in range(MOST_FIELDS):
        mate[field] = field
    _link(scratch, a_pattern & ones, states.pairing[a])
    cycles = _link(scratch, b_pattern & ones, states.pairing[b])
    new = cursor[FILLED]
    states.halves[new, 0], states.halves[new, 1] = a, b
    if cycles:
        return CLOSED if cycles == 1 and join.may_close and total == 2 * ones else JOINED
    states.pattern[new], states.pairing[new] = total, _pairing(scratch, total & ones)
    _keep_if_independent(states, join, scratch, completions(states.pairing[new], ends))
    return JOINED


def _pairings_held(states: States, join: Join, scratch: Scratch, pattern: int) -> int:
    held, state = 0, scratch.buckets[pattern % _BUCKETS]
    while state >= join.first:
        held += states.pattern[state] == pattern
        state = scratch.following[state - join.first]
    return held


def _list_fields(scratch: Scratch, layout: int) -> int:
    """Write the fields' numbers to `places`, and return how many they are."""
    count = field = 0
    while layout:
        scratch.places[count] = field
        count += layout & 1
        layout >>= FIELD
        field += 1
    return count


def _link(scratch: Scratch, ends: int, pairing: int) -> int:
    """Add a state's paths to `mate`, and return the number of cycles that they close."""
    mate, cycles = scratch.mate, 0
    for end in range(_list_fields(scratch, ends)):
        partner = pairing >> 4 * end & 15
        if end < partner:
            a, b = scratch.places[end], scratch.places[partner]
            far_a, far_b = mate[a], mate[b]
            cycles += far_a == b
            mate[far_a], mate[far_b] = far_b, far_a
    return cycles


def _pairing(scratch: Scratch, ends: int) -> int:
    pairing, count = 0, _list_fields(scratch, ends)
    for end in range(count):
        for partner in range(end):
            if scratch.mate[scratch.places[end]] == scratch.places[partner]:
                pairing |= partner << 4 * end | end << 4 * partner
    return pairing


def completions(pairing: int, ends: int) -> int:
    """A bit for each pairing of a basis: whether the two together make a single cycle.

    Modulo 2, the matrix of which pairings complete which has the rank 2^(ends/2 - 1) (Cygan,
    Kratsch and Nederlof, 2013). A basis is the pairings that join each of the groups {0}, {1, 2},
    {3, 4}, ... to the next. If a row is a sum of others, whatever completes it completes one of
    those, so a table can do without it.
    """
    row, groups = 0, max(0, ends // 2 - 1)
    for choices in range(1 << groups):
        rest, a, is_open = pairing, 0, 1
        for group in range(groups):
            choice = choices >> group & 1
            b = 2 * group + 1 + choice
            far_a, far_b = rest >> 4 * a & 15, rest >> 4 * b & 15
            is_open &= far_a != b
            rest ^= (a ^ far_b) << 4 * far_a | (b ^ far_a) << 4 * far_b
            a = 2 * group + 2 - choice
        row |= is_open << choices
    return row


def _keep_if_independent(states: States, join: Join, scratch: Scratch, row: int) -> None:
    """Gaussian elimination along the chain, for the state at the cursor."""
    new = scratch.cursor[FILLED]
    pattern = states.pattern[new]
    last, state = NONE, scratch.buckets[pattern % _BUCKETS]
    while state >= join.first:
        last = state - join.first
        if states.pattern[state] == pattern:
            row = min(row, row ^ scratch.rows[last])
        state = scratch.following[last]
    if row:
        if last == NONE:
            scratch.buckets[pattern % _BUCKETS] = new
        else:
            scratch.following[last] = new
        scratch.following[new - join.first], scratch.rows[new - join.first] = NONE, row
        scratch.cursor[FILLED] += 1
