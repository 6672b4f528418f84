"""Sets the beam search up for a band, and reads its answer."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....model.network import NONE, Ints
from ....model.runtime.kernels import drive
from ....model.runtime.random_numbers import dice
from ....model.runtime.run import Run
from .band import Band
from .beam import BACK, COST, FORTH, LINKED, MISSING, SIZE, Arcs, Beam, Children, Route, advance
from .diagram import Ring
from .distances import Distances
from .slots import slots_for

_SPREAD = 32  # a candidate is dropped if it costs so much more than the cheapest
_MOST_CHILDREN = 4  # for each place in the beam


class Linked(NamedTuple):
    cost: int
    taken: NDArray[np.bool_]  # by move


def route_through(band: Band, ring: Ring, lines: Ints) -> Route:
    """The moves from the farthest line to the nearest. `lines` has the line of each node."""
    line = lines[band.moves].sum(axis=1)
    middle = int(line.argmax())
    outwards = np.concatenate([np.arange(middle)[::-1], np.arange(middle, len(line))])
    arms = [np.minimum.accumulate(arm) for arm in np.split(line[outwards], [middle])]
    order = outwards[np.argsort(-np.concatenate(arms), kind="stable")].astype(np.int32)
    moves, steps = band.moves[order], np.arange(len(order), dtype=np.int32)[:, None]
    first, last = np.full_like(band.squares, len(order)), np.zeros_like(band.squares)
    np.minimum.at(first, moves, steps)
    np.maximum.at(last, moves, steps)
    return Route(
        layer=order + np.int32(ring.first_layer),
        arm=np.where(order < middle, BACK, FORTH).astype(np.int32),
        move=moves,
        far_end=band.far_end,
        slot=slots_for(np.minimum(first, first[band.far_end]), last),
        code=np.random.default_rng(0).integers(2**30, 2**31, len(band.squares)),
        ceiling=0,
    )


def linked(
    band: Band, ring: Ring, found: Distances, route: Route, width: int, seed: int, run: Run
) -> Linked | None:
    """The cheapest single cycle under the route's ceiling that a beam of this width finds."""
    steps, room = len(route.layer), _MOST_CHILDREN * width
    beam = Beam(
        *(np.zeros(2, np.int64), np.zeros((2, width, 4), np.int32), np.zeros((2, width), np.int64)),
        np.zeros((2, width, route.slot.max() + 1), np.int32),
        *(np.empty((steps, width), np.int32), dice(seed)),
    )
    middle = route.layer[route.arm == FORTH][0]
    states = np.random.default_rng(seed).permutation(np.arange(*ring.diagram.first[middle:][:2]))
    costs = found.behind[states] + found.ahead[states] + band.fixed_cost
    cheapest = np.argsort(costs, kind="stable")[: min(width, np.sum(costs < route.ceiling))]
    facts, beam.counters[SIZE] = beam.facts[0, : len(cheapest)], len(cheapest)
    facts[:, BACK] = facts[:, FORTH] = states[cheapest]
    facts[:, MISSING], facts[:, COST] = band.wanted.sum() // 2, costs[cheapest]
    children = Children(
        origin=np.zeros(room, np.int32),
        state=np.zeros(room, np.int32),
        cost=np.zeros(room, np.int32),
        pairing=np.zeros(room, np.int64),
        key=np.zeros(room, np.int64),
        table=np.full(4 * width + room + 2, NONE, np.int32),
        tally=np.zeros(_SPREAD, np.int32),
    )
    arcs = Arcs(*np.zeros((4, 2 * np.diff(ring.diagram.first).max()), np.int32))
    arguments = ring.diagram, found, route, beam, children, arcs
    if drive(advance, *arguments, run=run, work=int(ring.diagram.first[-1])) != LINKED:
        return None
    costs = beam.facts[steps & 1, : beam.counters[SIZE], COST]
    best, taken = int(costs.argmin()), np.zeros(steps, np.bool_)
    for step in reversed(range(steps)):
        best, taken[route.layer[step] - ring.first_layer] = divmod(int(beam.history[step, best]), 2)
    return Linked(int(costs.min()), taken)
