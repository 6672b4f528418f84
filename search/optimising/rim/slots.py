"""Places in a small array for things that each need one only for a while."""

import heapq

import numpy as np

from ....model.network import Ints


def slots_for(first: Ints, last: Ints) -> Ints:
    """As few slots as can be, where each thing holds its own from time `first` to time `last`.

    >>> slots_for(np.array([0, 1, 2]), np.array([1, 5, 3])).tolist()
    [0, 1, 0]
    """
    slots, until = [0] * len(first), last.tolist()
    held: list[tuple[int, int]] = []  # until when, and which
    order = np.argsort(first, kind="stable")
    for thing, time in zip(order.tolist(), first[order].tolist(), strict=True):
        slots[thing] = heapq.heappop(held)[1] if held and held[0][0] < time else len(held)
        heapq.heappush(held, (until[thing], slots[thing]))
    return np.array(slots, np.int32)
