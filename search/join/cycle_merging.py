"""Merges the cycles of a 2-factor into one, or finds that no 2-factor is connected.

The cycles are traced anew in each round, and going from mate to mate jumps about in memory. So that
is done only once, to lay out the `base`. The base is cut wherever a link has gone since, and a
trace jumps from end to end of the *stretches* between the cuts.
"""

from typing import NamedTuple

import numpy as np

from ...model.network import NONE, Ints, Longs
from ...model.runtime.kernels import PAUSED, drive
from ...model.runtime.random_numbers import dice, roll
from ...model.runtime.run import Run
from .two_factor import (
    WORK,
    AlternatingTree,
    TwoFactor,
    are_mates,
    augment,
    link,
    other_mate,
    unlink,
)

JOINED, _STALLED = 1, 2
CYCLES, _LONGEST, FEWEST, _IDLE_ROUNDS, _IDLE_WORK, CHANGES, _STRETCHES = range(7)

_LEAST_TRIES, _MOST_EFFORT = 24, 8
_MOST_IDLE_WORK = 10**7  # nodes searched since the last record, beyond ten for each that there is
_FIRST_REACH, _LAST_REACH = 16, 50_000  # each failed try doubles the reach of the next
_LONGEST_STRETCH = 1024  # bounds the cost of a cut
_LISTED = 1 << 14  # nodes of a cycle that are listed in full; each fruitless round doubles it

_DONE = 1
_NEXT_ROOT, _DEPTH, _OPENED = range(3)


class Cycles(NamedTuple):
    order: Ints  # the nodes, cycle after cycle, as last traced; of a long cycle, only a sample
    begins: Ints  # where each cycle begins in `order`
    base: Ints  # the nodes as first traced; within a stretch, each is still linked to the next
    place: Ints  # where each node stands in `base`
    stretch: Ints  # the one that each place lies in
    span: Ints  # (n, 2): for each stretch, its first place and its last
    label: Ints  # for each stretch, its cycle as last traced
    merged_into: Ints  # a union-find forest over the cycles
    counters: Longs
    dice: Longs


class _Tarjan(NamedTuple):
    component: Ints  # a node of each node's strong component, or NONE while that is open
    place: Ints  # each open node's place in `opened`, or NONE
    lowest: Ints  # the lowest place that each node is known to reach
    cursor: Ints  # each node's next move
    path: Ints
    opened: Ints
    counters: Longs


def new_cycles(size: int, seed: int) -> Cycles:
    order, begins, base, place, stretch, label, merged_into = np.zeros((7, size), np.int32)
    span = np.zeros((size, 2), np.int32)
    span[0], counters = (0, size - 1), np.array([0, 0, size, 0, 0, 0, 1])
    return Cycles(
        order, begins, base, place, stretch, span, label, merged_into, counters, dice(seed)
    )


def merge_all(
    factor: TwoFactor, tree: AlternatingTree, cycles: Cycles, patience: int, budget: int
) -> int:
    """Trace the cycles, merge those that touch, and perturb the rest; then again.

    Ends with a fresh trace: of one cycle, or after `patience` rounds that set no new record, or
    after fewer if their perturbations were dear.
    """
    counters = cycles.counters
    stop = tree.counters[WORK] + budget
    while tree.counters[WORK] < stop:
        tree.counters[WORK] += len(factor.mates)
        if counters[CYCLES] == 0:
            lay_base(factor, cycles)
        trace(factor, cycles, _LISTED << min(counters[_IDLE_ROUNDS], 16))
        if counters[CYCLES] == 1:
            follow(factor, cycles, cycles.base[0], 0, len(factor.mates))  # to list it in full
            return JOINED
        counters[_IDLE_ROUNDS] += 1
        if counters[CYCLES] < counters[FEWEST]:
            counters[FEWEST] = counters[CYCLES]
            counters[_IDLE_ROUNDS] = counters[_IDLE_WORK] = 0
        is_dear = counters[_IDLE_WORK] > _MOST_IDLE_WORK + 10 * len(factor.mates)
        if is_dear or counters[_IDLE_ROUNDS] > patience:
            return _STALLED
        for cycle in range(counters[CYCLES]):
            merge_into_longest(factor, cycles, cycle)
        before = tree.counters[WORK]
        for cycle in range(counters[CYCLES]):
            if cycles.merged_into[cycle] == cycle != counters[_LONGEST]:
                perturb(factor, tree, cycles, cycle)
        counters[_IDLE_WORK] += tree.counters[WORK] - before
    return PAUSED


def root_of(cycles: Cycles, cycle: int) -> int:
    merged_into = cycles.merged_into
    while merged_into[cycle] != cycle:
        merged_into[cycle] = merged_into[merged_into[cycle]]
        cycle = merged_into[cycle]
    return int(cycle)


def merge_into_longest(factor: TwoFactor, cycles: Cycles, cycle: int) -> None:
    """Merge the cycle with each that it touches, until it is part of the longest."""
    own, main = root_of(cycles, cycle), cycles.counters[_LONGEST]
    for at in range(cycles.begins[cycle], cycles.begins[cycle + 1]):
        if own == main:
            return
        node = cycles.order[at]
        for move in range(factor.first[node], factor.first[node + 1]):
            other = root_of(cycles, traced_cycle(cycles, factor.neighbours[move]))
            if other != own and two_opt(factor, node, factor.neighbours[move]):
                kept = main if own == main or other == main else min(own, other)
                cycles.merged_into[own] = cycles.merged_into[other] = kept
                own = kept
                cycles.counters[CHANGES] += 1


def two_opt(factor: TwoFactor, a: int, c: int) -> bool:
    """The 2-opt move: replace links a-b and c-d by a-c and b-d, if b and d can be found."""
    for a_side in range(factor.fixed[a], 2):
        for c_side in range(factor.fixed[c], 2):
            b, d = factor.mates[a, a_side], factor.mates[c, c_side]
            if are_neighbours(factor, b, d):
                unlink(factor, a, b)
                unlink(factor, c, d)
                link(factor, a, c)
                link(factor, b, d)
                return True
    return False


def are_neighbours(factor: TwoFactor, a: int, b: int) -> bool:
    low, high = min(a, b), max(a, b)  # a hub, with its many neighbours, has a high number
    found = False
    for move in range(factor.first[low], factor.first[low + 1]):
        found |= factor.neighbours[move] == high
    return found


def perturb(factor: TwoFactor, tree: AlternatingTree, cycles: Cycles, cycle: int) -> None:
    """Link the cycle to another by one move, chosen at random, and mend the 2-factor round it.

    This may split cycles as well as merge them, but it brings new exchanges within reach. It tries
    harder in each fruitless round: in a graph with few short cycles, the mending must go far.
    """
    effort = 1 + min(cycles.counters[_IDLE_ROUNDS], _MOST_EFFORT)
    begin, length = cycles.begins[cycle], cycles.begins[cycle + 1] - cycles.begins[cycle]
    offset, reach = roll(cycles.dice), _FIRST_REACH
    for k in range(max(length, _LEAST_TRIES * effort)):
        a = cycles.order[begin + (offset + k) % length]
        degree = factor.first[a + 1] - factor.first[a]
        c = factor.neighbours[factor.first[a] + roll(cycles.dice) % degree] if degree else a
        if root_of(cycles, traced_cycle(cycles, c)) != cycle:
            if force_link(factor, tree, a, c, roll(cycles.dice), reach):
                cycles.counters[CHANGES] += 1
                return
            if reach > len(factor.mates) or reach > _LAST_REACH * effort:
                return
            reach *= 2


def force_link(
    factor: TwoFactor, tree: AlternatingTree, a: int, c: int, luck: int, reach: int
) -> bool:
    """Link a to c, each giving up a mate, and let those two find new ones; or change nothing."""
    if factor.fixed[a] == 2 or factor.fixed[c] == 2 or are_mates(factor, a, c):
        return False
    b = factor.mates[a, max(factor.fixed[a], luck >> 8 & 1)]
    d = factor.mates[c, max(factor.fixed[c], luck >> 9 & 1)]
    unlink(factor, a, b)
    unlink(factor, c, d)
    link(factor, a, c)
    if augment(factor, tree, b, d, c, reach):
        return True
    unlink(factor, a, c)
    link(factor, a, b)
    link(factor, c, d)
    return False


def traced_cycle(cycles: Cycles, node: int) -> int:
    return int(cycles.label[cycles.stretch[cycles.place[node]]])


def lay_base(factor: TwoFactor, cycles: Cycles) -> None:
    """Until a node has its place, that holds ~(mate ^ mate), so that each step reads one array."""
    place, at = cycles.place, 0
    for node in range(len(place)):
        place[node], factor.changed[node] = ~other_mate(factor, node, 0), False
    for origin in range(len(place)):
        before, node = factor.mates[origin, 0], origin
        while place[node] < 0:
            onward = ~place[node] ^ before
            cycles.base[at], place[node] = node, at
            if onward == origin or at % _LONGEST_STRETCH == 0:
                cut_after(cycles, at)
            before, node, at = node, onward, at + 1


def cut_after(cycles: Cycles, place: int) -> None:
    span, old, new = cycles.span, cycles.stretch[place], cycles.counters[_STRETCHES]
    if span[old, 1] != place:
        span[new, 0], span[new, 1], span[old, 0] = span[old, 0], place, place + 1
        for within in range(span[new, 0], place + 1):
            cycles.stretch[within] = new
        cycles.counters[_STRETCHES] += 1


def trace(factor: TwoFactor, cycles: Cycles, listed: int) -> None:
    for k in range(factor.changes[0]):
        node = factor.changes[k + 1]
        factor.changed[node], place = False, cycles.place[node]
        if not are_mates(factor, node, cycles.base[(place + 1) % len(cycles.base)]):
            cut_after(cycles, place)
    factor.changes[0] = 0
    for stretch in range(cycles.counters[_STRETCHES]):
        cycles.label[stretch] = NONE
    place = count = most = 0
    while place < len(cycles.base):
        if cycles.label[cycles.stretch[place]] == NONE:
            cut_after(cycles, place)
            cycles.merged_into[count] = count
            length = follow(factor, cycles, cycles.base[place], count, listed)
            if length > most:
                most, cycles.counters[_LONGEST] = length, count
            count += 1
        place = cycles.span[cycles.stretch[place], 1] + 1
    cycles.counters[CYCLES] = count


def follow(factor: TwoFactor, cycles: Cycles, origin: int, cycle: int, listed: int) -> int:
    """Label and list a cycle, from a node that is a stretch by itself, and return its length.

    After `listed` nodes it lists one of each stretch. Cycles that a change has parted touch there.
    """
    base, begin = cycles.base, cycles.begins[cycle]
    at, length, before, node = begin, 0, factor.mates[origin, 0], origin
    while node != origin or length == 0:
        near = cycles.place[node]
        stretch = cycles.stretch[near]
        far = cycles.span[stretch, 0] + cycles.span[stretch, 1] - near
        step, nodes = 1 if far > near else -1, abs(far - near) + 1
        for k in range(nodes if at - begin < listed else 1):
            cycles.order[at], at = base[near + k * step], at + 1
        cycles.label[stretch], length = cycle, length + nodes
        if far != near:
            before = base[far - step]
        before, node = base[far], other_mate(factor, base[far], before)
    cycles.begins[cycle + 1] = at
    return int(length)


def cut_off_nodes(factor: TwoFactor, cycles: Cycles, run: Run) -> Ints:
    """The nodes that no 2-factor connects to the last node. The cycles must be freshly traced.

    Two 2-factors of a bipartite graph differ by alternating cycles. Direct the unused moves from
    colour 0 to colour 1, and the links back again: an unused move is then in some 2-factor just
    when it lies within a strong component.
    """
    size = len(factor.mates)
    component, place, lowest, path, opened = (np.full(size, NONE, np.int32) for _ in range(5))
    cursor, counters = factor.first[:-1].copy(), np.zeros(3, np.int64)
    state = _Tarjan(component, place, lowest, cursor, path, opened, counters)
    drive(strong_components, factor, state, run=run, work=30 * size)

    # Cycles that share a component can be linked, so the links spread from one to the other.
    label = cycles.label[cycles.stretch[cycles.place]]
    linked = np.zeros(cycles.counters[CYCLES], np.bool_)
    linked[label[-1]], before = True, 0
    while (count := int(np.count_nonzero(linked))) > before:
        run.check()
        touched = np.zeros(size, np.bool_)
        touched[component[linked[label]]] = True
        linked[label[touched[component]]], before = True, count
    return np.flatnonzero(~linked[label]).astype(np.int32)


def strong_components(factor: TwoFactor, state: _Tarjan, budget: int) -> int:
    """Tarjan's algorithm, on an explicit stack."""
    component, place, lowest, cursor, path, opened, counters = state
    for _ in range(budget):
        if counters[_DEPTH] == 0:
            if counters[_NEXT_ROOT] == len(place):
                return _DONE
            if place[counters[_NEXT_ROOT]] == NONE:
                _open(state, counters[_NEXT_ROOT])
            counters[_NEXT_ROOT] += 1
            continue
        node = path[counters[_DEPTH] - 1]
        if cursor[node] < factor.first[node + 1]:
            other = factor.neighbours[cursor[node]]
            if _leads(factor, node, other) and component[other] == NONE:
                if place[other] == NONE:
                    _open(state, other)
                    continue  # this move is looked at again on the way back
                lowest[node] = min(lowest[node], lowest[other])
            cursor[node] += 1
            continue
        counters[_DEPTH] -= 1
        if lowest[node] == place[node]:
            for k in range(place[node], counters[_OPENED]):
                component[opened[k]] = node
            counters[_OPENED] = place[node]
    return PAUSED


def _open(state: _Tarjan, node: int) -> None:
    counters = state.counters
    state.place[node] = state.lowest[node] = counters[_OPENED]
    state.path[counters[_DEPTH]] = state.opened[counters[_OPENED]] = node
    counters[_DEPTH] += 1
    counters[_OPENED] += 1


def _leads(factor: TwoFactor, node: int, other: int) -> bool:
    if factor.colours[node] == 0:
        return not are_mates(factor, node, other)
    side = 0 if factor.mates[node, 0] == other else 1
    return are_mates(factor, node, other) and bool(side >= factor.fixed[node])
