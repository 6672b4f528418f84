"""A beam search through a diagram of two-factors, for one that is a single cycle.

It begins in the middle layer, at the bottom right corner, and works outwards along both arms of
the band, so that the two ends of a line are met at about the same time. A candidate is a state on
each arm, and the way in which its paths pair their ends. Its cost is that of the cheapest
two-factor that completes it.
"""

from typing import NamedTuple

from ....model.network import NONE, Ints, Longs
from ....model.runtime.kernels import PAUSED
from ....model.runtime.random_numbers import roll
from .diagram import Diagram, cut_off
from .distances import FAR, Distances

LINKED, STUCK = 1, 2
STEP, SIZE = range(2)
BACK, FORTH, MISSING, COST = range(4)  # a candidate's two states, the moves it lacks, and its cost


class Route(NamedTuple):
    layer: Ints  # by step
    arm: Ints  # by step: BACK or FORTH
    move: Ints  # by step, (steps, 2) nodes
    far_end: Ints  # by node, until a candidate says otherwise
    slot: Ints  # by node: its column in `ends`
    code: Longs  # by node: a random number, for hashing
    ceiling: int  # a candidate that costs this much is of no use


class Beam(NamedTuple):
    """Even steps read the first half of `facts`, `hashes` and `ends`, and write the second."""

    counters: Longs
    facts: Ints  # (2, width, 4)
    hashes: Longs  # (2, width): of the pairing
    ends: Ints  # (2, width, slots): one more than the far end of a node's path, or 0
    history: Ints  # (steps, width): twice the parent, plus 1 if the move was taken
    luck: Longs


class Children(NamedTuple):
    origin: Ints  # as in `history`
    state: Ints
    cost: Ints
    pairing: Longs
    key: Longs
    table: Ints  # open addressing over the keys; all NONE between steps
    tally: Ints


class Arcs(NamedTuple):
    """The arcs of one layer, as a linked list for each state that they leave on this arm."""

    first: Ints
    following: Ints  # an arc's number is twice its upper state in the layer, plus 1 if it takes
    to: Ints
    rise: Ints  # in the cost of the cheapest completion


def advance(
    diagram: Diagram,
    found: Distances,
    route: Route,
    beam: Beam,
    children: Children,
    arcs: Arcs,
    budget: int,
) -> int:
    """Decide a move at each step. No candidate has closed a cycle, unless with its last move."""
    while beam.counters[STEP] < len(route.layer):
        if budget <= 0:
            return PAUSED
        step = beam.counters[STEP]
        budget -= _list_arcs(diagram, found, route.layer[step], route.arm[step], arcs)
        count = _branch(diagram, route, beam, children, arcs)
        if count == 0:
            return STUCK
        _keep_cheapest(route, beam, children, count)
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
            toll = taken * diagram.toll[state]
            if arm == FORTH:
                origin, arcs.to[arc] = state - upper, child
                arcs.rise[arc] = toll + found.ahead[child] - found.ahead[state]
            else:
                origin, arcs.to[arc] = child - lower, state
                arcs.rise[arc] = toll + found.behind[state] - found.behind[child]
            arcs.following[arc], arcs.first[origin] = arcs.first[origin], arc
    return int(lower - upper)


def _branch(diagram: Diagram, route: Route, beam: Beam, children: Children, arcs: Arcs) -> int:
    step, count = beam.counters[STEP], 0
    now, arm, code = step & 1, route.arm[step], route.code
    base, room = diagram.first[route.layer[step] + (arm == BACK)], 4 * beam.counters[SIZE] + 1
    tail, head = route.move[step, 0], route.move[step, 1]
    for k in range(beam.counters[SIZE]):
        arc = arcs.first[beam.facts[now, k, arm] - base]
        while arc != NONE and count < len(children.cost):
            cost, pairing = beam.facts[now, k, COST] + arcs.rise[arc], beam.hashes[now, k]
            if arc & 1:
                a, b = _far_end(route, beam, now, k, tail), _far_end(route, beam, now, k, head)
                pairing ^= (code[tail] * code[a]) ^ (code[head] * code[b]) ^ (code[a] * code[b])
                if a == head and beam.facts[now, k, MISSING] > 1:
                    cost = route.ceiling
            if cost < route.ceiling:
                other = beam.facts[now, k, 1 - arm]
                key = pairing ^ (arcs.to[arc] * 2_654_435_761) ^ (other * 1_597_334_677)
                place = ((key >> 12) & 0xFFFFFFFF) * room >> 32
                while children.table[place] != NONE and children.key[children.table[place]] != key:
                    place += 1
                if children.table[place] == NONE:
                    children.table[place], children.cost[count] = count, route.ceiling
                    count += 1
                child = children.table[place]
                if cost < children.cost[child]:
                    children.origin[child], children.state[child] = 2 * k + (arc & 1), arcs.to[arc]
                    children.cost[child], children.pairing[child] = cost, pairing
                    children.key[child] = key
            arc = arcs.following[arc]
    for place in range(room + count):
        children.table[place] = NONE
    return count


def _far_end(route: Route, beam: Beam, half: int, k: int, node: int) -> int:
    written = beam.ends[half, k, route.slot[node]]
    return int(written - 1 if written else route.far_end[node])


def _keep_cheapest(route: Route, beam: Beam, children: Children, count: int) -> None:
    """Among those that tie for the last places, each has the same chance."""
    dearest, places = cut_off(children.cost, count, beam.facts.shape[1], children.tally)
    ties = kept = 0
    for child in range(count):
        ties += children.cost[child] == dearest
    for child in range(count):
        keep = children.cost[child] < dearest
        if children.cost[child] == dearest:
            keep = roll(beam.luck) * ties >> 32 < places
            ties, places = ties - 1, places - keep
        if keep:
            _adopt(route, beam, children, child, kept)
            kept += 1
    beam.counters[SIZE] = kept


def _adopt(route: Route, beam: Beam, children: Children, child: int, k: int) -> None:
    step, parent, taken = (
        beam.counters[STEP],
        children.origin[child] >> 1,
        children.origin[child] & 1,
    )
    now, then, arm = step & 1, 1 - (step & 1), route.arm[step]
    beam.history[step, k], beam.hashes[then, k] = children.origin[child], children.pairing[child]
    beam.facts[then, k, arm] = children.state[child]
    beam.facts[then, k, 1 - arm] = beam.facts[now, parent, 1 - arm]
    beam.facts[then, k, MISSING] = beam.facts[now, parent, MISSING] - taken
    beam.facts[then, k, COST] = children.cost[child]
    for slot in range(beam.ends.shape[2]):
        beam.ends[then, k, slot] = beam.ends[now, parent, slot]
    if taken:
        tail, head = route.move[step, 0], route.move[step, 1]
        a, b = _far_end(route, beam, then, k, tail), _far_end(route, beam, then, k, head)
        beam.ends[then, k, route.slot[tail]] = beam.ends[then, k, route.slot[head]] = 0
        beam.ends[then, k, route.slot[a]], beam.ends[then, k, route.slot[b]] = b + 1, a + 1
