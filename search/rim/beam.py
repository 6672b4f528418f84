"""A beam search through a diagram of two-factors, for one that is a single cycle.

It begins in the middle layer, at the bottom right corner, and works outwards along both arms of
the band, so that the two ends of a line are met at about the same time. A candidate is a state on
each arm, and the way in which its paths pair their ends. Its cost is that of the cheapest
two-factor that completes it.
"""

from typing import NamedTuple

import numpy as np

from ...model.network.arrays import NONE, Ints, Longs
from ...model.runtime import PAUSED, Run, dice, drive, load, roll
from .band import Band, cycle_of, slots_for
from .diagram import FAR, Children, Diagram, Distances, child_with, clear_buckets, cut_off

LINKED, STUCK = 1, 2
STEP, SIZE = range(2)
BACK, FORTH, MISSING, COST = range(4)  # a candidate's two states, the moves it lacks, its cost
_MOST_CHILDREN = 4  # for each place in the beam


class Route(NamedTuple):
    diagram: Diagram
    layer: Ints  # by step
    arm: Ints  # by step: BACK or FORTH
    move: Ints  # by step, (steps, 2) nodes
    far_end: Ints  # by node, until a candidate says otherwise
    slot: Ints  # by node: its column in `ends`
    code: Longs  # by node: a random number, for hashing


class Arcs(NamedTuple):
    """The arcs of one layer, as a linked list for each state that they leave on this arm."""

    first: Ints
    following: Ints  # an arc's number is twice its upper state in the layer, plus 1 if it takes
    to: Ints
    rise: Ints  # in the cost of the cheapest completion


class Beam(NamedTuple):
    """Even steps read the first half of `facts`, `hashes` and `ends`, and write the second."""

    found: Distances
    ceiling: int  # a candidate that costs this much is of no use
    counters: Longs
    facts: Ints  # (2, width, 4)
    hashes: Longs  # (2, width): of the pairing
    ends: Ints  # (2, width, slots): one more than the far end of a node's path, or 0
    history: Ints  # (steps, width): twice the parent, plus 1 if the move was taken
    luck: Longs
    arcs: Arcs  # of the step in hand
    children: Children  # of that step; the next three tell of the cheapest way to each
    origin: Ints  # as in `history`
    state: Ints
    pairing: Longs


def route_through(band: Band, diagram: Diagram, lines: Ints) -> Route:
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
        diagram=diagram,
        layer=order + np.int32(diagram.first_layer),
        arm=np.where(order < middle, BACK, FORTH).astype(np.int32),
        move=moves,
        far_end=band.far_end,
        slot=slots_for(np.minimum(first, first[band.far_end]), last),
        code=load("numpy.random").default_rng(0).integers(2**30, 2**31, len(band.squares)),
    )


def cheapest_cycle(
    band: Band, route: Route, found: Distances, ceiling: int, width: int, seed: int, run: Run
) -> tuple[Ints, int] | None:
    """The cheapest under the ceiling that a beam of this width finds, and its cost."""
    diagram, steps, room = route.diagram, len(route.layer), _MOST_CHILDREN * width
    beam = Beam(
        found,
        ceiling,
        counters=np.zeros(2, np.int64),
        facts=np.zeros((2, width, 4), np.int32),
        hashes=np.zeros((2, width), np.int64),
        ends=np.zeros((2, width, route.slot.max() + 1), np.int32),
        history=np.empty((steps, width), np.int32),
        luck=dice(seed),
        arcs=Arcs(*np.zeros((4, 2 * np.diff(diagram.first).max()), np.int32)),
        children=Children.empty(width, room),
        origin=np.zeros(room, np.int32),
        state=np.zeros(room, np.int32),
        pairing=np.zeros(room, np.int64),
    )
    middle = route.layer[route.arm == FORTH][0]
    chance = load("numpy.random").default_rng(seed)
    states = chance.permutation(np.arange(*diagram.first[middle:][:2]))
    costs = found.behind[states] + found.ahead[states] + band.fixed_cost
    cheapest = np.argsort(costs, kind="stable")[: min(width, np.sum(costs < ceiling))]
    facts, beam.counters[SIZE] = beam.facts[0, : len(cheapest)], len(cheapest)
    facts[:, BACK] = facts[:, FORTH] = states[cheapest]
    facts[:, MISSING], facts[:, COST] = band.wanted.sum() // 2, costs[cheapest]
    if drive(_advance, route, beam, run=run, work=int(diagram.first[-1])) != LINKED:
        return None
    costs = beam.facts[steps & 1, : beam.counters[SIZE], COST]
    best, taken = int(costs.argmin()), np.zeros(steps, np.bool_)
    moves = route.layer - diagram.first_layer
    for step in reversed(range(steps)):
        best, taken[moves[step]] = divmod(int(beam.history[step, best]), 2)
    return cycle_of(band, taken), int(costs.min())


def _advance(route: Route, beam: Beam, budget: int) -> int:
    """Decide a move at each step. No candidate has closed a cycle, unless with its last move."""
    while beam.counters[STEP] < len(route.layer):
        if budget <= 0:
            return PAUSED
        layer, arm = route.layer[beam.counters[STEP]], route.arm[beam.counters[STEP]]
        budget -= _list_arcs(route.diagram, beam.found, layer, arm, beam.arcs)
        count = _branch(route, beam)
        if count == 0:
            return STUCK
        _keep_cheapest(route, beam, count)
        beam.counters[STEP] += 1
        budget -= count
    return LINKED


def _list_arcs(diagram: Diagram, found: Distances, layer: int, arm: int, arcs: Arcs) -> int:
    upper, lower = diagram.first[layer], diagram.first[layer + 1]
    for k in range(max(lower - upper, diagram.first[layer + 2] - lower)):
        arcs.first[k] = NONE
    for state in range(upper, lower):
        if found.behind[state] > FAR // 2:
            continue
        for taken in range(2):
            child, arc = diagram.child[state, taken], 2 * (state - upper) + taken
            if child == NONE or found.ahead[child] > FAR // 2:
                continue
            arc_cost = taken * diagram.arc_cost[state]
            if arm == FORTH:
                origin, arcs.to[arc] = state - upper, child
                arcs.rise[arc] = arc_cost + found.ahead[child] - found.ahead[state]
            else:
                origin, arcs.to[arc] = child - lower, state
                arcs.rise[arc] = arc_cost + found.behind[state] - found.behind[child]
            arcs.following[arc], arcs.first[origin] = arcs.first[origin], arc
    return int(lower - upper)


def _branch(route: Route, beam: Beam) -> int:
    """Follow each candidate's arcs, and return the number of children."""
    step, size, children, count = beam.counters[STEP], beam.counters[SIZE], beam.children, 0
    now, arm, code, arcs = step & 1, route.arm[step], route.code, beam.arcs
    base = route.diagram.first[route.layer[step] + (arm == BACK)]
    tail, head = route.move[step, 0], route.move[step, 1]
    for k in range(size):
        arc = arcs.first[beam.facts[now, k, arm] - base]
        while arc != NONE and count < len(children.costs):
            cost, pairing = beam.facts[now, k, COST] + arcs.rise[arc], beam.hashes[now, k]
            if arc & 1:
                a, b = _far_end(route, beam, now, k, tail), _far_end(route, beam, now, k, head)
                pairing ^= (code[tail] * code[a]) ^ (code[head] * code[b]) ^ (code[a] * code[b])
                if a == head and beam.facts[now, k, MISSING] > 1:  # a short cycle
                    cost = beam.ceiling
            if cost < beam.ceiling:
                other = beam.facts[now, k, 1 - arm]
                key = pairing ^ (arcs.to[arc] * 2_654_435_761) ^ (other * 1_597_334_677)
                child = child_with(children, key, size, count)
                count += child == count
                if cost < children.costs[child]:
                    children.costs[child], beam.origin[child] = cost, 2 * k + (arc & 1)
                    beam.state[child], beam.pairing[child] = arcs.to[arc], pairing
            arc = arcs.following[arc]
    clear_buckets(children, size, count)
    return count


def _far_end(route: Route, beam: Beam, half: int, k: int, node: int) -> int:
    written = beam.ends[half, k, route.slot[node]]
    return int(written - 1 if written else route.far_end[node])


def _keep_cheapest(route: Route, beam: Beam, count: int) -> None:
    """Among those that tie for the last places, each has the same chance."""
    children = beam.children
    dearest, places = cut_off(children, count, beam.facts.shape[1])
    ties = kept = 0
    for child in range(count):
        ties += children.costs[child] == dearest
    for child in range(count):
        keep = children.costs[child] < dearest
        if children.costs[child] == dearest:
            keep = roll(beam.luck) * ties >> 32 < places
            ties, places = ties - 1, places - keep
        if keep:
            _adopt(route, beam, child, kept)
            kept += 1
    beam.counters[SIZE] = kept


def _adopt(route: Route, beam: Beam, child: int, k: int) -> None:
    """Make a child the next step's candidate `k`."""
    step, origin = beam.counters[STEP], beam.origin[child]
    parent, taken = origin >> 1, origin & 1
    now, then, arm = step & 1, 1 - (step & 1), route.arm[step]
    beam.history[step, k], beam.hashes[then, k] = origin, beam.pairing[child]
    beam.facts[then, k, arm] = beam.state[child]
    beam.facts[then, k, 1 - arm] = beam.facts[now, parent, 1 - arm]
    beam.facts[then, k, MISSING] = beam.facts[now, parent, MISSING] - taken
    beam.facts[then, k, COST] = beam.children.costs[child]
    for slot in range(beam.ends.shape[2]):
        beam.ends[then, k, slot] = beam.ends[now, parent, slot]
    if taken:
        tail, head = route.move[step, 0], route.move[step, 1]
        a, b = _far_end(route, beam, then, k, tail), _far_end(route, beam, then, k, head)
        beam.ends[then, k, route.slot[tail]] = beam.ends[then, k, route.slot[head]] = 0
        beam.ends[then, k, route.slot[a]], beam.ends[then, k, route.slot[b]] = b + 1, a + 1
