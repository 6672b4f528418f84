"""Merges the cycles of a full cover into one."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...model.kernels import PAUSED
from ...model.network import NONE, Ints
from ..chance import dice, roll
from .augmenting import WORK, Search, augment
from .cover import Cover, are_mates, link, other_mate, unlink

JOINED, STALLED = 1, 2
CYCLES, LONGEST, FEWEST, IDLE_ROUNDS, CHANGES = range(5)
LEAST_TRIES = 24
FIRST_REACH, LAST_REACH = 16, 50_000  # each failed try doubles the reach of the next


class Cycles(NamedTuple):
    order: Ints  # the nodes, cycle after cycle, as last traced
    begins: Ints  # where each cycle begins in `order`
    label: Ints  # each node's cycle, as last traced
    merged_into: Ints  # a union-find forest over the labels
    counters: NDArray[np.int64]
    dice: NDArray[np.int64]


def new_cycles(size: int, seed: int) -> Cycles:
    order, begins, label, merged_into = (np.zeros(size, np.int32) for _ in range(4))
    return Cycles(order, begins, label, merged_into, np.array([0, 0, size, 0, 0]), dice(seed))


def merge_all(cover: Cover, search: Search, cycles: Cycles, patience: int, budget: int) -> int:
    """Trace the cycles, merge those that touch, and shake the rest; then again.

    Ends with a fresh trace: of one cycle, or after `patience` rounds that set no new record.
    """
    counters = cycles.counters
    stop = search.counters[WORK] + budget
    while search.counters[WORK] < stop:
        search.counters[WORK] += len(cover.mates)
        trace(cover, cycles)
        if counters[CYCLES] == 1:
            return JOINED
        counters[IDLE_ROUNDS] += 1
        if counters[CYCLES] < counters[FEWEST]:
            counters[FEWEST], counters[IDLE_ROUNDS] = counters[CYCLES], 0
        if counters[IDLE_ROUNDS] > patience:
            return STALLED
        merge_touching(cover, cycles)
        main = root_of(cycles, counters[LONGEST])
        for cycle in range(counters[CYCLES]):
            if cycles.merged_into[cycle] == cycle and cycle != main:
                shake(cover, search, cycles, cycle)
    return PAUSED


def trace(cover: Cover, cycles: Cycles) -> None:
    order, begins, label, merged_into, counters, _ = cycles
    for node in range(len(label)):
        label[node] = NONE
    count = at = most = 0
    for origin in range(len(label)):
        if label[origin] != NONE:
            continue
        begins[count], merged_into[count] = at, count
        before, node = cover.mates[origin, 0], origin
        while label[node] == NONE:
            label[node], order[at] = count, node
            before, node, at = node, other_mate(cover, node, before), at + 1
        if at - begins[count] > most:
            most, counters[LONGEST] = at - begins[count], count
        count += 1
    counters[CYCLES], begins[count] = count, at


def root_of(cycles: Cycles, cycle: int) -> int:
    merged_into = cycles.merged_into
    while merged_into[cycle] != cycle:
        merged_into[cycle] = merged_into[merged_into[cycle]]
        cycle = merged_into[cycle]
    return int(cycle)


def merge_touching(cover: Cover, cycles: Cycles) -> None:
    """Make every exchange that merges two cycles."""
    for node in range(len(cover.mates)):
        if cycles.label[node] == cycles.counters[LONGEST]:
            continue  # each exchange can be seen from both cycles
        own = root_of(cycles, cycles.label[node])
        for move in range(cover.first[node], cover.first[node + 1]):
            other = root_of(cycles, cycles.label[cover.neighbours[move]])
            if other != own and exchange(cover, node, cover.neighbours[move]):
                cycles.merged_into[max(own, other)] = min(own, other)
                own = min(own, other)
                cycles.counters[CHANGES] += 1


def exchange(cover: Cover, a: int, c: int) -> bool:
    """Replace links a-b and c-d by a-c and b-d, if b and d can be found."""
    for a_side in range(cover.fixed[a], 2):
        for c_side in range(cover.fixed[c], 2):
            b, d = cover.mates[a, a_side], cover.mates[c, c_side]
            if are_neighbours(cover, b, d):
                unlink(cover, a, b)
                unlink(cover, c, d)
                link(cover, a, c)
                link(cover, b, d)
                return True
    return False


def are_neighbours(cover: Cover, a: int, b: int) -> bool:
    low, high = min(a, b), max(a, b)  # a hub, with its many neighbours, has a high number
    found = False
    for move in range(cover.first[low], cover.first[low + 1]):
        found |= cover.neighbours[move] == high
    return found


def shake(cover: Cover, search: Search, cycles: Cycles, cycle: int) -> None:
    """Link the cycle to another by one move, chosen at random, and mend the cover round it.

    This may split cycles as well as merge them, but it brings new exchanges within reach.
    """
    begin, length = cycles.begins[cycle], cycles.begins[cycle + 1] - cycles.begins[cycle]
    offset, reach = roll(cycles.dice), FIRST_REACH
    for k in range(max(length, LEAST_TRIES)):
        a = cycles.order[begin + (offset + k) % length]
        degree = cover.first[a + 1] - cover.first[a]
        c = cover.neighbours[cover.first[a] + roll(cycles.dice) % degree] if degree else a
        if root_of(cycles, cycles.label[c]) != cycle:
            if force_link(cover, search, a, c, roll(cycles.dice), reach):
                cycles.counters[CHANGES] += 1
                return
            if reach > len(cover.mates) or reach > LAST_REACH:
                return
            reach *= 2


def force_link(cover: Cover, search: Search, a: int, c: int, luck: int, reach: int) -> bool:
    """Link a to c, each giving up a mate, and let those two find new ones; or change nothing."""
    if cover.fixed[a] == 2 or cover.fixed[c] == 2 or are_mates(cover, a, c):
        return False
    b = cover.mates[a, max(cover.fixed[a], luck >> 8 & 1)]
    d = cover.mates[c, max(cover.fixed[c], luck >> 9 & 1)]
    unlink(cover, a, b)
    unlink(cover, c, d)
    link(cover, a, c)
    if augment(cover, search, b, d, c, reach):
        return True
    unlink(cover, a, c)
    link(cover, a, b)
    link(cover, c, d)
    return False
