"""Merges the cycles of a full cover into one."""

from ...model.runtime.kernels import PAUSED
from ...model.runtime.random_numbers import roll
from .augmenting import WORK, Search, augment
from .cover import Cover, are_mates, link, unlink
from .cycles import (
    CHANGES,
    CYCLES,
    FEWEST,
    IDLE_ROUNDS,
    IDLE_SHAKING,
    LONGEST,
    Cycles,
    trace,
    traced_cycle,
)

JOINED, STALLED = 1, 2
LEAST_TRIES, MOST_EFFORT = 24, 8
MOST_SHAKING = 10**7  # nodes searched since the last record, beyond ten for each that there is
FIRST_REACH, LAST_REACH = 16, 50_000  # each failed try doubles the reach of the next


def merge_all(cover: Cover, search: Search, cycles: Cycles, patience: int, budget: int) -> int:
    """Trace the cycles, merge those that touch, and shake the rest; then again.

    Ends with a fresh trace: of one cycle, or after `patience` rounds that set no new record, or
    after fewer if their shakes were dear.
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
            counters[FEWEST] = counters[CYCLES]
            counters[IDLE_ROUNDS] = counters[IDLE_SHAKING] = 0
        is_dear = counters[IDLE_SHAKING] > MOST_SHAKING + 10 * len(cover.mates)
        if is_dear or counters[IDLE_ROUNDS] > patience:
            return STALLED
        for cycle in range(counters[CYCLES]):
            merge_into_longest(cover, cycles, cycle)
        before = search.counters[WORK]
        for cycle in range(counters[CYCLES]):
            if cycles.merged_into[cycle] == cycle != counters[LONGEST]:
                shake(cover, search, cycles, cycle)
        counters[IDLE_SHAKING] += search.counters[WORK] - before
    return PAUSED


def root_of(cycles: Cycles, cycle: int) -> int:
    merged_into = cycles.merged_into
    while merged_into[cycle] != cycle:
        merged_into[cycle] = merged_into[merged_into[cycle]]
        cycle = merged_into[cycle]
    return int(cycle)


def merge_into_longest(cover: Cover, cycles: Cycles, cycle: int) -> None:
    """Merge the cycle with each that it touches, until it is part of the longest."""
    own, main = root_of(cycles, cycle), cycles.counters[LONGEST]
    for at in range(cycles.begins[cycle], cycles.begins[cycle + 1]):
        if own == main:
            return
        node = cycles.order[at]
        for move in range(cover.first[node], cover.first[node + 1]):
            other = root_of(cycles, traced_cycle(cycles, cover.neighbours[move]))
            if other != own and exchange(cover, node, cover.neighbours[move]):
                kept = main if own == main or other == main else min(own, other)
                cycles.merged_into[own] = cycles.merged_into[other] = kept
                own = kept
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

    This may split cycles as well as merge them, but it brings new exchanges within reach. It tries
    harder in each fruitless round: in a graph with few short cycles, the mending must go far.
    """
    effort = 1 + min(cycles.counters[IDLE_ROUNDS], MOST_EFFORT)
    begin, length = cycles.begins[cycle], cycles.begins[cycle + 1] - cycles.begins[cycle]
    offset, reach = roll(cycles.dice), FIRST_REACH
    for k in range(max(length, LEAST_TRIES * effort)):
        a = cycles.order[begin + (offset + k) % length]
        degree = cover.first[a + 1] - cover.first[a]
        c = cover.neighbours[cover.first[a] + roll(cycles.dice) % degree] if degree else a
        if root_of(cycles, traced_cycle(cycles, c)) != cycle:
            if force_link(cover, search, a, c, roll(cycles.dice), reach):
                cycles.counters[CHANGES] += 1
                return
            if reach > len(cover.mates) or reach > LAST_REACH * effort:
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
