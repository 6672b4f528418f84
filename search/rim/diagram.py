"""A decision diagram of the band's two-factors. Each layer keeps only its cheapest states."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...model.network.arrays import NONE, Ints, Longs
from ...model.runtime import DONE, PAUSED, Run, drive
from ...model.runtime.bits import count_bits
from .band import Layers

FAR = 1 << 28  # the cost of no way, as is anything over half of it
_SPREAD = 32  # a state is dropped if it costs so much more than the cheapest of its layer
_BUCKETS = 4  # for each parent
_PRIME = 1_000_000_007


class Diagram(NamedTuple):
    """The states before layer `k` are those from first[k] up to first[k + 1]."""

    first: Ints
    child: Ints  # (states, 2): the state after leaving or taking the layer's move, or NONE
    arc_cost: NDArray[np.int8]  # by state: the cost of taking it
    first_layer: int  # the one after the seam's layers
    seams: Ints  # (k, 2): a state before that layer, and its twin at the end, which closes the ring


class Distances(NamedTuple):
    """By state, the cost of the cheapest way to it from the first states, and on to the last."""

    behind: Ints
    ahead: Ints


class Children(NamedTuple):
    """What one step of a diagram or a beam leads to: distinct keys, each with its least cost."""

    keys: Longs
    costs: Ints
    buckets: Ints  # a hash table of their numbers, with open addressing; all NONE between steps
    tally: Ints  # room for `cut_off`

    @classmethod
    def empty(cls, parents: int, children: int) -> "Children":
        return cls(
            keys=np.zeros(children, np.int64),
            costs=np.zeros(children, np.int32),
            buckets=np.full(_BUCKETS * parents + children + 1, NONE, np.int32),
            tally=np.zeros(_SPREAD, np.int32),
        )


class _Front(NamedTuple):
    """The states before the layer `reached[0]`."""

    reached: Longs
    widths: Ints  # by layer: the most states that are kept after it
    keys: Longs
    costs: Ints  # of the cheapest way to each
    children: Children
    renumbered: Ints  # by child: the state that it becomes, or NONE


def diagram_of(layers: Layers, widths: Ints, run: Run) -> Diagram:
    """The diagram that keeps at most `widths[move]` states after each move."""
    seam = layers.seam
    widths = np.concatenate([widths[seam], widths]).astype(np.int32)
    count, width = len(layers.bit), int(widths.max())
    room = int(widths.sum()) + 1  # only the pages that are written to take up memory
    diagram = Diagram(
        first=np.zeros(count + 2, np.int32),
        child=np.empty((room, 2), np.int32),
        arc_cost=np.empty(room, np.int8),
        first_layer=len(seam),
        seams=np.empty((0, 2), np.int32),
    )
    diagram.first[1] = 1
    front = _Front(
        reached=np.zeros(1, np.int64),
        widths=widths,
        keys=np.zeros(width, np.int64),
        costs=np.zeros(width, np.int32),
        children=Children.empty(width, 2 * width),
        renumbered=np.zeros(2 * width, np.int32),
    )

    def seams_after(stop: int, bits: Longs) -> Longs:
        """For each state there, the seam's moves that it takes, as one number."""
        drive(_grow, layers, diagram, front, stop, run=run, work=room)
        keys = front.keys[: diagram.first[stop + 1] - diagram.first[stop], None]
        numbers: Longs = (keys & bits != 0) @ (1 << np.arange(len(seam)))
        return numbers

    opening = seams_after(len(seam), layers.bit[: len(seam)])
    closing = seams_after(count, layers.bit[len(seam) + seam])
    _, opens, closes = np.intersect1d(opening, closing, return_indices=True)
    seams = np.stack([diagram.first[len(seam)] + opens, diagram.first[count] + closes], axis=1)
    return diagram._replace(seams=seams.astype(np.int32))


def distances(diagram: Diagram, seams: Ints, run: Run) -> Distances:
    """For the ways that begin at any of these seams, and end at any."""
    first = diagram.first
    found = Distances(*np.full((2, first[-1]), FAR, np.int32))
    found.behind[seams[:, 0]] = found.ahead[seams[:, 1]] = 0
    low, high = int(first[diagram.first_layer]), int(first[-2])
    drive(_relax, diagram, found, np.zeros(1, np.int64), low, high, run=run, work=high)
    return found


def two_laps(diagram: Diagram, run: Run) -> Ints:
    """For each seam, the cost of the cheapest lap up to it and the cheapest lap on from it.

    No two-factor through that seam costs less than half of this.
    """
    found = distances(diagram, diagram.seams, run)
    laps: Ints = found.ahead[diagram.seams[:, 0]] + found.behind[diagram.seams[:, 1]]
    return laps


def _relax(
    diagram: Diagram, found: Distances, done: Longs, low: int, high: int, budget: int
) -> int:
    """Pass over the states from `low` up to `high`, from both ends. `done[0]` of them are final."""
    for k in range(done[0], min(done[0] + budget, high - low)):
        early, late = low + k, high - 1 - k
        for taken in range(2):
            child = diagram.child[early, taken]
            if child != NONE:
                cost = found.behind[early] + taken * diagram.arc_cost[early]
                found.behind[child] = min(found.behind[child], cost)
            child = diagram.child[late, taken]
            if child != NONE:
                cost = found.ahead[child] + taken * diagram.arc_cost[late]
                found.ahead[late] = min(found.ahead[late], cost)
    done[0] += budget
    return PAUSED if done[0] < high - low else DONE


def _grow(layers: Layers, diagram: Diagram, front: _Front, stop: int, budget: int) -> int:
    """Add layers up to `stop`. A state is left only by arcs that can give each node its moves."""
    while front.reached[0] < stop:
        if budget <= 0:
            return PAUSED
        layer = front.reached[0]
        count = _branch(layers, diagram, front, layer)
        _keep_cheapest(diagram, front, layer, count)
        front.reached[0] += 1
        budget -= count + 1
    return DONE


def _branch(layers: Layers, diagram: Diagram, front: _Front, layer: int) -> int:
    """Leave or take the layer's move in each state, and return the number of children."""
    base, children, count = diagram.first[layer], front.children, 0
    states = diagram.first[layer + 1] - base
    for k in range(states):
        key = front.keys[k]
        at_tail = count_bits(key & layers.adjacent[layer, 0])
        at_head = count_bits(key & layers.adjacent[layer, 1])
        pairs = count_bits(key & layers.partners[layer])
        arc_cost = layers.linear_cost[layer] + layers.pairwise_cost * pairs
        diagram.arc_cost[base + k] = arc_cost
        for taken in range(2):
            child = NONE
            if (
                layers.least[layer, 0] <= at_tail + taken <= layers.most[layer, 0]
                and layers.least[layer, 1] <= at_head + taken <= layers.most[layer, 1]
            ):
                new_key = (key | taken * layers.bit[layer]) & layers.kept[layer]
                child = child_with(children, new_key, states, count)
                count += child == count
                cost = front.costs[k] + taken * arc_cost
                children.costs[child] = min(children.costs[child], cost)
            diagram.child[base + k, taken] = child
    clear_buckets(children, states, count)
    return count


def _keep_cheapest(diagram: Diagram, front: _Front, layer: int, count: int) -> None:
    dearest, ties = cut_off(front.children, count, front.widths[layer])
    base, kept = diagram.first[layer + 1], 0
    for child in range(count):
        cost = front.children.costs[child]
        front.renumbered[child] = NONE
        if cost < dearest or (cost == dearest and ties > 0):
            ties -= cost == dearest
            front.keys[kept], front.costs[kept] = front.children.keys[child], cost
            front.renumbered[child] = base + kept
            kept += 1
    diagram.first[layer + 2] = base + kept
    for state in range(diagram.first[layer], base):
        for taken in range(2):
            if diagram.child[state, taken] != NONE:
                diagram.child[state, taken] = front.renumbered[diagram.child[state, taken]]


def child_with(children: Children, key: int, parents: int, count: int) -> int:
    """Its number among the `count` so far. A new one gets the number `count`, and costs FAR.

    Only as many buckets are used as the parents need, so that a narrow step has few to clear.
    """
    keys, costs, buckets, _ = children
    place = ((key % _PRIME * 48_271_573 >> 8) & 0xFFFFFFFF) * _BUCKETS * parents >> 32
    while buckets[place] != NONE and keys[buckets[place]] != key:
        place += 1
    if buckets[place] == NONE:
        buckets[place], keys[count], costs[count] = count, key, FAR
    return int(buckets[place])


def clear_buckets(children: Children, parents: int, count: int) -> None:
    for place in range(_BUCKETS * parents + count):
        children.buckets[place] = NONE


def cut_off(children: Children, count: int, room: int) -> tuple[int, int]:
    """Of the first `count` costs, the highest that fits into the room, and how many such do."""
    _, costs, _, tally = children
    lowest = costs[0]
    for k in range(count):
        lowest = min(lowest, costs[k])
    for rise in range(len(tally)):
        tally[rise] = 0
    for k in range(count):
        if costs[k] - lowest < len(tally):
            tally[costs[k] - lowest] += 1
    rise = 0
    while rise < len(tally) - 1 and tally[rise] < room:
        room -= tally[rise]
        rise += 1
    return lowest + rise, room
