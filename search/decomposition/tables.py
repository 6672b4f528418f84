"""The tables of a tree decomposition, and the kernel that joins two of them.

Within a part of a graph, a Hamiltonian cycle is a set of paths. All that the rest of the graph sees
of them is a *state*, as in the sweep:

- the *pattern*: how many edges, 0, 1 or 2, each boundary node has. Those with one are *ends*.
  A node's field has three bits, so that two patterns can be added. The fields lie in the order of
  their nodes, and a *layout* has a 1 in each of them.
- the *pairing*: four bits for each end, with the number of the end at the far side of its path.

A table holds few of a pattern's pairings, 8 of the 105 for eight ends: see `completions`.
"""

from typing import NamedTuple

import numpy as np

from ...model.network import NONE, Ints, Longs
from ...model.runtime.kernels import PAUSED

FIELD = 3  # bits
MOST_FIELDS = 20
MOST_ENDS = 12
LARGEST_TABLE = 2**18  # states
JOINED, CLOSED, TOO_LARGE = 1, 2, 3
NEXT, FILLED, WORK = range(3)  # the cursor: the first table's next state, the new one's end
_BUCKETS = 65_521  # a prime
_LOOK_UP, _LINK = 10, 100  # their work, where to compare two patterns is 1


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


def new_scratch() -> Scratch:
    return Scratch(
        np.zeros(3, np.int64),
        np.zeros(_BUCKETS, np.int32),
        np.empty(LARGEST_TABLE, np.int32),
        *(np.empty(size, np.int64) for size in [LARGEST_TABLE] * 2 + [MOST_FIELDS] * 2),
    )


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
    ends = _count(total & ones)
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


def _count(layout: int) -> int:
    count = 0
    while layout:
        layout &= layout - 1
        count += 1
    return count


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
