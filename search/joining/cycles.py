"""Finds the cycles of a full cover, again and again as it changes.

Going from mate to mate jumps about in memory. So only the first trace does that throughout: it
becomes the `base`, and later ones run straight along it wherever no node has changed since.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...model.network import NONE, Ints
from ...model.runtime.random_numbers import dice
from .cover import Cover, other_mate

CYCLES, LONGEST, FEWEST, IDLE_ROUNDS, IDLE_SHAKING, CHANGES = range(6)


class Cycles(NamedTuple):
    order: Ints  # the nodes, cycle after cycle, as last traced
    begins: Ints  # where each cycle begins in `order`
    base: Ints  # an unchanged node's mates stand on either side of it here
    place: Ints  # where each node stands in `base`
    label: Ints  # for each place, its node's cycle as last traced
    merged_into: Ints  # a union-find forest over the cycles
    counters: NDArray[np.int64]
    dice: NDArray[np.int64]


def new_cycles(size: int, seed: int) -> Cycles:
    order, begins, label, merged_into = (np.zeros(size, np.int32) for _ in range(4))
    base, place = (np.arange(size, dtype=np.int32) for _ in range(2))
    counters = np.array([0, 0, size, 0, 0, 0])
    return Cycles(order, begins, base, place, label, merged_into, counters, dice(seed))


def traced_cycle(cycles: Cycles, node: int) -> int:
    return int(cycles.label[cycles.place[node]])


def trace(cover: Cover, cycles: Cycles) -> None:
    label, begins, counters = cycles.label, cycles.begins, cycles.counters
    is_first = counters[CYCLES] == 0
    for place in range(len(label)):
        label[place] = NONE
    count = most = 0
    for place in range(len(label)):
        if label[place] == NONE:  # its node has changed, or it would share the place before's cycle
            cycles.merged_into[count] = count
            begins[count + 1] = follow(cover, cycles, cycles.base[place], count)
            if begins[count + 1] - begins[count] > most:
                most, counters[LONGEST] = begins[count + 1] - begins[count], count
            count += 1
    counters[CYCLES] = count
    if is_first:
        rebase(cover, cycles)


def follow(cover: Cover, cycles: Cycles, origin: int, cycle: int) -> int:
    """Enter the cycle through a changed node, and return where it ends in `order`."""
    base, label = cycles.base, cycles.label
    at, before, node = cycles.begins[cycle], cover.mates[origin, 0], origin
    while label[cycles.place[node]] == NONE:
        place = cycles.place[node]
        if cover.changed[node]:
            label[place], cycles.order[at], at = cycle, node, at + 1
            before, node = node, other_mate(cover, node, before)
        else:
            step = 1 if base[place - 1] == before else -1
            while not cover.changed[base[place]]:
                label[place], cycles.order[at], at = cycle, base[place], at + 1
                place += step
            before, node = base[place - step], base[place]
    return int(at)


def rebase(cover: Cover, cycles: Cycles) -> None:
    for cycle in range(cycles.counters[CYCLES]):
        begin, end = cycles.begins[cycle], cycles.begins[cycle + 1]
        for place in range(begin, end):
            node = cycles.base[place] = cycles.order[place]
            cycles.place[node], cycles.label[place] = place, cycle
            cover.changed[node] = place == begin or place == end - 1
