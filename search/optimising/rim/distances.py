"""The cheapest way to each state of a diagram from its first states, and on to its last."""

from typing import NamedTuple

import numpy as np

from ....model.network import NONE, Ints, Longs
from ....model.runtime.kernels import PAUSED, drive
from ....model.runtime.run import Run
from .diagram import Diagram, Ring

FAR = 1 << 28  # no way, as is anything over half of it
_DONE = 1


class Distances(NamedTuple):
    behind: Ints  # by state
    ahead: Ints


def relax(diagram: Diagram, found: Distances, done: Longs, low: int, high: int, budget: int) -> int:
    """Pass over the states from `low` up to `high`, from both ends. `done[0]` of them are final."""
    for k in range(done[0], min(done[0] + budget, high - low)):
        early, late = low + k, high - 1 - k
        for taken in range(2):
            child = diagram.child[early, taken]
            if child != NONE:
                cost = found.behind[early] + taken * diagram.toll[early]
                found.behind[child] = min(found.behind[child], cost)
            child = diagram.child[late, taken]
            if child != NONE:
                cost = found.ahead[child] + taken * diagram.toll[late]
                found.ahead[late] = min(found.ahead[late], cost)
    done[0] += budget
    return PAUSED if done[0] < high - low else _DONE


def distances(ring: Ring, seams: Ints, run: Run) -> Distances:
    """For the ways that begin at any of these seams, and end at any."""
    first = ring.diagram.first
    found = Distances(*np.full((2, first[-1]), FAR, np.int32))
    found.behind[seams[:, 0]] = found.ahead[seams[:, 1]] = 0
    low, high = int(first[ring.first_layer]), int(first[-2])
    drive(relax, ring.diagram, found, np.zeros(1, np.int64), low, high, run=run, work=high)
    return found


def two_laps(ring: Ring, run: Run) -> Ints:
    """For each seam, the cost of the cheapest lap up to it and the cheapest lap on from it.

    No two-factor through that seam costs less than half of this.
    """
    found = distances(ring, ring.seams, run)
    laps: Ints = found.ahead[ring.seams[:, 0]] + found.behind[ring.seams[:, 1]]
    return laps
