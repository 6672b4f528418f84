"""A decision diagram of the band's two-factors. Each layer keeps only its cheapest states."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....model.network import NONE, Ints, Longs
from ....model.runtime.kernels import PAUSED, drive
from ....model.runtime.run import Run
from .layers import Layers, Unrolled

_DONE = 1
_SPREAD = 32  # a state is dropped if it costs so much more than the cheapest of its layer
_PRIME = 1_000_000_007


class Diagram(NamedTuple):
    """The states before layer `k` are those from first[k] up to first[k + 1]."""

    first: Ints
    child: Ints  # (states, 2): the state after leaving or taking the layer's move, or NONE
    toll: NDArray[np.int8]  # by state: the cost of taking it


class Front(NamedTuple):
    """The states before the layer `reached[0]`, and room for their children."""

    reached: Longs
    widths: Ints  # by layer: the most states that are kept after it
    keys: Longs
    costs: Ints  # of the cheapest way to each
    new_keys: Longs
    new_costs: Ints
    renumbered: Ints
    table: Ints  # open addressing over the children; all NONE between layers
    tally: Ints


@dataclass(frozen=True, eq=False)
class Ring:
    """A diagram, and the states after the seam's layers that come again at its end."""

    diagram: Diagram
    first_layer: int
    seams: Ints  # (k, 2): such a state, and its twin at the end


def grow(layers: Layers, diagram: Diagram, front: Front, stop: int, budget: int) -> int:
    """Add layers up to `stop`. A state is left only by arcs that can give each node its moves."""
    while front.reached[0] < stop:
        if budget <= 0:
            return PAUSED
        layer = front.reached[0]
        children = _branch(layers, diagram, front, layer)
        _keep_cheapest(diagram, front, layer, children)
        front.reached[0] += 1
        budget -= children + 1
    return _DONE


def _branch(layers: Layers, diagram: Diagram, front: Front, layer: int) -> int:
    base, children = diagram.first[layer], 0
    states = diagram.first[layer + 1] - base
    room = 4 * states + 1
    for k in range(states):
        key = front.keys[k]
        at_tail, at_head = (
            _ones(key & layers.beside[layer, 0]),
            _ones(key & layers.beside[layer, 1]),
        )
        toll = layers.burden[layer] + layers.price * _ones(key & layers.partners[layer])
        diagram.toll[base + k] = toll
        for taken in range(2):
            diagram.child[base + k, taken] = NONE
            if not (
                layers.least[layer, 0] <= at_tail + taken <= layers.most[layer, 0]
                and layers.least[layer, 1] <= at_head + taken <= layers.most[layer, 1]
            ):
                continue
            new = (key | taken * layers.bit[layer]) & layers.kept[layer]
            cost = front.costs[k] + taken * toll
            place = ((new % _PRIME * 48_271_573 >> 8) & 0xFFFFFFFF) * room >> 32
            while front.table[place] != NONE and front.new_keys[front.table[place]] != new:
                place += 1
            if front.table[place] == NONE:
                front.table[place] = children
                front.new_keys[children], front.new_costs[children] = new, cost
                children += 1
            child = front.table[place]
            front.new_costs[child] = min(front.new_costs[child], cost)
            diagram.child[base + k, taken] = child
    for place in range(room + children):
        front.table[place] = NONE
    return children


def _keep_cheapest(diagram: Diagram, front: Front, layer: int, children: int) -> None:
    dearest, ties = cut_off(front.new_costs, children, front.widths[layer], front.tally)
    base, kept = diagram.first[layer + 1], 0
    for child in range(children):
        cost = front.new_costs[child]
        front.renumbered[child] = NONE
        if cost < dearest or (cost == dearest and ties > 0):
            ties -= cost == dearest
            front.keys[kept], front.costs[kept] = front.new_keys[child], cost
            front.renumbered[child] = base + kept
            kept += 1
    diagram.first[layer + 2] = base + kept
    for state in range(diagram.first[layer], base):
        for taken in range(2):
            if diagram.child[state, taken] != NONE:
                diagram.child[state, taken] = front.renumbered[diagram.child[state, taken]]


def cut_off(costs: Ints, count: int, room: int, tally: Ints) -> tuple[int, int]:
    """Of the first `count` costs, the highest that fits into the room, and how many such do.

    `tally` is left with the number of each cost, from the lowest on.
    """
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


def _ones(bits: int) -> int:
    ones = 0
    while bits:
        bits &= bits - 1
        ones += 1
    return ones


def ring_of(band: Unrolled, widths: Ints, run: Run) -> Ring:
    """The diagram that keeps at most `widths[move]` states after each move."""
    layers, seam = band.layers, band.seam
    widths = np.concatenate([widths[seam], widths]).astype(np.int32)
    count, width = len(layers.bit), int(widths.max())
    room = int(widths.sum()) + 1  # only the pages that are written to take up memory
    diagram = Diagram(
        np.zeros(count + 2, np.int32), np.empty((room, 2), np.int32), np.empty(room, np.int8)
    )
    diagram.first[1] = 1
    front = Front(
        *(np.zeros(1, np.int64), widths, np.zeros(width, np.int64), np.zeros(width, np.int32)),
        *(np.zeros(2 * width, np.int64), np.zeros(2 * width, np.int32)),
        *(np.zeros(2 * width, np.int32), np.full(6 * width + 2, NONE, np.int32)),
        np.zeros(_SPREAD, np.int32),
    )

    def seams_after(stop: int, bits: Longs) -> Longs:
        """For each state there, the seam's moves that it takes, as one number."""
        drive(grow, layers, diagram, front, stop, run=run, work=room)
        keys = front.keys[: diagram.first[stop + 1] - diagram.first[stop], None]
        numbers: Longs = (keys & bits != 0) @ (1 << np.arange(len(seam)))
        return numbers

    opening = seams_after(len(seam), layers.bit[: len(seam)])
    closing = seams_after(count, layers.bit[len(seam) + seam])
    _, opens, closes = np.intersect1d(opening, closing, return_indices=True)
    seams = np.stack([diagram.first[len(seam)] + opens, diagram.first[count] + closes], axis=1)
    return Ring(diagram, len(seam), seams.astype(np.int32))
