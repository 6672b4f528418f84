"""Merges the cycles of a 2-factor into one, or finds that no 2-factor is connected.

The cycles are traced anew in each round, and going from mate to mate jumps about in memory. So only
the first trace does that throughout: it becomes the `base`, and later ones run straight along it
wherever no node has changed since.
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
CYCLES, _LONGEST, FEWEST, _IDLE_ROUNDS, _IDLE_WORK, CHANGES = range(6)

_LEAST_TRIES, _MOST_EFFORT = 24, 8
_MOST_IDLE_WORK = 10**7  # nodes searched since the last record, beyond ten for each that there is
_FIRST_REACH, _LAST_REACH = 16, 50_000  # each failed try doubles the reach of the next

_DONE = 1
_NEXT_ROOT, _DEPTH, _OPENED = range(3)


class Cycles(NamedTuple):
    order: Ints  # the nodes, cycle after cycle, as last traced
    begins: Ints  # where each cycle begins in `order`
    base: Ints  # an unchanged node's mates stand on either side of it here
    place: Ints  # where each node stands in `base`
    label: Ints  # for each place, its node's cycle as last traced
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
    order, begins, label, merged_into = (np.zeros(size, np.int32) for _ in range(4))
    base, place = (np.arange(size, dtype=np.int32) for _ in range(2))
    counters = np.array([0, 0, size, 0, 0, 0])
    return Cycles(order, begins, base, place, label, merged_into, counters, dice(seed))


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
        trace(factor, cycles)
        if counters[CYCLES] == 1:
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
    return int(cycles.label[cycles.place[node]])


def trace(factor: TwoFactor, cycles: Cycles) -> None:
    label, begins, counters = cycles.label, cycles.begins, cycles.counters
    is_first = counters[CYCLES] == 0
    for place in range(len(label)):
        label[place] = NONE
    count = most = 0
    for place in range(len(label)):
        if label[place] == NONE:  # its node has changed, or it would share the place before's cycle
            cycles.merged_into[count] = count
            begins[count + 1] = follow(factor, cycles, cycles.base[place], count)
            if begins[count + 1] - begins[count] > most:
                most, counters[_LONGEST] = begins[count + 1] - begins[count], count
            count += 1
    counters[CYCLES] = count
    if is_first:
        rebase(factor, cycles)


def follow(factor: TwoFactor, cycles: Cycles, origin: int, cycle: int) -> int:
    """Enter the cycle through a changed node, and return where it ends in `order`."""
    base, label = cycles.base, cycles.label
    at, before, node = cycles.begins[cycle], factor.mates[origin, 0], origin
    while label[cycles.place[node]] == NONE:
        place = cycles.place[node]
        if factor.changed[node]:
            label[place], cycles.order[at], at = cycle, node, at + 1
            before, node = node, other_mate(factor, node, before)
        else:
            step = 1 if base[place - 1] == before else -1
            while not factor.changed[base[place]]:
                label[place], cycles.order[at], at = cycle, base[place], at + 1
                place += step
            before, node = base[place - step], base[place]
    return int(at)


def rebase(factor: TwoFactor, cycles: Cycles) -> None:
    for cycle in range(cycles.counters[CYCLES]):
        begin, end = cycles.begins[cycle], cycles.begins[cycle + 1]
        for place in range(begin, end):
            node = cycles.base[place] = cycles.order[place]
            cycles.place[node], cycles.label[place] = place, cycle
            factor.changed[node] = place == begin or place == end - 1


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
    label = cycles.label[cycles.place]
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
