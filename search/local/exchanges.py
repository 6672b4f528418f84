"""The moves of the local search. Each cuts a few links of a tour, and links the pieces up anew.

A sequential k-opt exchange cuts and links in turn. On its way it may pass through nodes that were
left out, which takes them in, and it may close a piece on itself, which leaves that out.

A rotation (Posa's) cuts two links, and may leave a *gap*: one link that is no move. The next
rotation cuts the gap, which so wanders until it closes.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...model.circuit import fixed_moves, pinned_arcs
from ...model.network.arrays import NONE, Ints, Longs, Network, edge, pins
from ...model.problem import may_leave_out
from ...model.runtime import roll

MOST_CUTS = 6
LAST, SHIFT, GAP, CUTS, LINKS, DROPS = range(6)  # of a `shape`; GAP is the place before it, or NONE


class Line(NamedTuple):
    """A cycle from `nodes[0]` round to that node again, at the place LAST.

    In an open tour that is the hub, which may be linked to any node. Place `p` has the step
    `(p + SHIFT) % LAST + 1`, and a node `v` that is left out has the place `len(spare) + v`.
    """

    first: Ints
    neighbours: Ints
    partners: Ints  # (n, 2): the other ends of each node's required links, or NONE
    optional: NDArray[np.bool_]  # by node; empty if none is
    nodes: Ints
    place: Ints  # of each node in `nodes`
    spare: Ints  # room to rearrange `nodes` in
    shape: Longs


class Exchange(NamedTuple):
    """Places in a line: `tips` 0-1, 2-3, ... are cut apart; 1-2, 3-4, ... and last-0 are linked."""

    tips: Longs
    entries: Longs  # where each piece is entered, in the order of the new tour
    exits: Longs
    shape: Longs  # that of the new line


def line_of(network: Network, path: Ints) -> Line:
    """A cycle is held by its first given step, or else by a node that is never left out."""
    size, hub, two_way = network.size, network.hub, network.two_way
    optional = network.optional if may_leave_out(network.problem) else np.zeros(0, np.bool_)
    if network.closed:
        held = [*pins(network).values(), network.end, *np.flatnonzero(~optional)[:1]]
        shift = int(np.argmax(path == next((node for node in held if node != NONE), path[0])))
        cycle = np.roll(path, -shift)
        shift = -1 if cycle[0] == network.end and not network.length else shift
    else:
        cycle, shift = np.append(np.int32(hub), path), -1
    nodes = np.append(np.resize(cycle, size + 2), np.arange(size, dtype=np.int32))
    place = np.arange(size + 2, 2 * size + 3, dtype=np.int32)
    place[cycle] = np.arange(len(cycle), dtype=np.int32)
    partners = np.full((size + 1, 2), NONE, np.int32)
    for a, b in {edge(*link) for link in (*fixed_moves(network), *pinned_arcs(network))}:
        partners[a], partners[b] = (b, partners[a, 0]), (a, partners[b, 0])
    spare, shape = np.empty(size + 2, np.int32), np.array([len(cycle), shift, NONE])
    return Line(two_way.first, two_way.neighbours, partners, optional, nodes, place, spare, shape)


def is_hub(line: Line, node: int) -> bool:
    return node == len(line.first) - 1


def is_required(line: Line, place: int, other: int) -> bool:
    node, mate = line.nodes[place], line.nodes[other]
    return bool(line.partners[node, 0] == mate or line.partners[node, 1] == mate)


def may_link(line: Line, place: int, other: int) -> bool:
    node, target = line.nodes[place], line.nodes[other]
    if is_hub(line, node) or is_hub(line, target):
        return bool(node != target)
    found = False
    for move in range(line.first[node], line.first[node + 1]):
        found |= line.neighbours[move] == target
    return found


def random_neighbour(line: Line, place: int, dice: Longs) -> int:
    """The place of a node that may be linked to the one at this place."""
    node, chance = line.nodes[place], roll(dice)
    if is_hub(line, node):
        return int(line.place[chance * node >> 32])
    degree = line.first[node + 1] - line.first[node]
    move = chance * (degree + is_hub(line, line.nodes[0])) >> 32
    other = line.neighbours[line.first[node] + move] if move < degree else line.nodes[0]
    return int(line.shape[LAST] * (chance & 1) if other == line.nodes[0] else line.place[other])


def random_exchange(line: Line, exchange: Exchange, place: int, rotates: bool, dice: Longs) -> bool:
    """Cut and link in turn from this place, and say whether a tour has come of it."""
    tips, gap, side = exchange.tips, line.shape[GAP], 1 if roll(dice) & 256 else -1
    if gap != NONE:
        place = gap + (side < 0)
    for cuts in range(2 if rotates else MOST_CUTS):
        if not cut(line, exchange, cuts, place, side):
            return False
        loose = tips[2 * cuts + 1]
        is_linked = cuts > 0 and may_link(line, loose, tips[0])
        drops = cuts > 0 and may_drop(line, exchange, cuts + 1, dice)
        if (is_linked or drops or (rotates and cuts)) and trace(line, exchange, cuts + 1, drops):
            if rotates and not is_linked:
                exchange.shape[GAP] = min(new_place(exchange, loose), new_place(exchange, tips[0]))
            return True
        place = next_link(line, exchange, 2 * cuts + 1, dice)
        if place == NONE:
            return False
        side = -side if rotates or roll(dice) & 256 else side
    return False


def next_link(line: Line, exchange: Exchange, loose: int, dice: Longs) -> int:
    """Of a few places to link to, the nearest to a tip or NONE: short pieces upset few steps."""
    tips, nearest, least = exchange.tips, NONE, 2**40
    for _ in range(3 if loose > 1 else 1):
        place = random_neighbour(line, tips[loose], dice)
        if abs(place - tips[loose]) != 1 or place > line.shape[LAST]:
            for tip in range(0, loose, 2):
                if abs(place - tips[tip]) < least:
                    nearest, least = place, abs(place - tips[tip])
    return nearest


def cut(line: Line, exchange: Exchange, cuts: int, place: int, side: int) -> bool:
    """After so many cuts, cut a link at this place too, unless it is required or cut already."""
    tips, other = exchange.tips, place + side
    if place > line.shape[LAST]:  # the loop of a node that is left out
        other = place
    elif not 0 <= other <= line.shape[LAST]:
        other = place - side
    if is_required(line, other, place):
        return False
    for earlier in range(cuts):
        if tips[2 * earlier] + tips[2 * earlier + 1] == place + other:
            return False
    tips[2 * cuts], tips[2 * cuts + 1] = place, other
    return True


def may_drop(line: Line, exchange: Exchange, cuts: int, dice: Longs) -> bool:
    """Whether the first and the last tip end one piece, which can be spared. Seldom a long one."""
    tips = exchange.tips
    low, high = min(tips[0], tips[2 * cuts - 1]), max(tips[0], tips[2 * cuts - 1])
    if len(line.optional) == 0 or roll(dice) % (high - low + 1) > 3:
        return False
    if next_tip(exchange, cuts, tips[0], tips[0] - tips[1]) != 2 * cuts - 1:
        return False
    while low <= high and line.optional[line.nodes[low]]:
        low += 1
    return bool(low > high)


def trace(line: Line, exchange: Exchange, cuts: int, drops: bool) -> bool:
    """Follow the pieces from the first place to the last, and say if that takes in all of them."""
    tips, shape, links = exchange.tips, exchange.shape, cuts - drops
    entry, heading, linked, length = 0, 1, 0, 0
    for piece in range(links):
        tip = next_tip(exchange, cuts, entry, heading) if heading else linked ^ 1
        if tip == NONE:
            return False
        exchange.entries[piece], exchange.exits[piece] = entry, tips[tip]
        length += abs(tips[tip] - entry) + 1
        linked = (tip + 1 if tip & 1 else tip + 2 * cuts - 1) % (2 * cuts)
        entry, heading = tips[linked], tips[linked] - tips[linked ^ 1]
    exchange.entries[links], exchange.exits[links] = entry, line.shape[LAST]
    shape[LAST], shape[SHIFT] = length + line.shape[LAST] - entry, line.shape[SHIFT]
    shape[GAP], shape[CUTS], shape[LINKS], shape[DROPS] = NONE, cuts, links, drops
    return bool(shape[LAST] >= 3)  # a shorter line would have one link twice


def next_tip(exchange: Exchange, cuts: int, entry: int, heading: int) -> int:
    """The tip at which a piece ends, or NONE if it runs to the end of the line."""
    tips, nearest, least = exchange.tips, NONE, 2**40
    for tip in range(2 * cuts):
        ahead = (tips[tip] - entry) * heading
        if tips[tip ^ 1] - tips[tip] == heading and 0 <= ahead < least:
            nearest, least = tip, ahead
    return nearest


def new_place(exchange: Exchange, place: int) -> int:
    """Where a traced exchange would put the node at this place; NONE if it would be left out."""
    found, at = NONE, 0
    for piece in range(exchange.shape[LINKS] + 1):
        entry, exit = exchange.entries[piece], exchange.exits[piece]
        found = at + abs(place - entry) if (place - entry) * (exit - place) >= 0 else found
        at += abs(exit - entry) + 1
    return found


def dropped(exchange: Exchange) -> tuple[int, int]:
    """The places that a traced exchange leaves out, as the ends of a range."""
    one, other = exchange.tips[0], exchange.tips[2 * exchange.shape[CUTS] - 1]
    return (min(one, other), max(one, other) + 1) if exchange.shape[DROPS] else (0, 0)


def rearrange(line: Line, exchange: Exchange) -> None:
    """Make a traced exchange. The first piece stays, and so does the last if the length does."""
    low, high = dropped(exchange)
    for place in range(low, high):
        line.place[line.nodes[place]] = len(line.spare) + line.nodes[place]
    begin = at = exchange.exits[0] + 1
    for piece in range(1, exchange.shape[LINKS] + (exchange.shape[LAST] != line.shape[LAST])):
        entry, exit = exchange.entries[piece], exchange.exits[piece]
        heading = 1 if entry <= exit else -1
        for k in range(abs(exit - entry) + 1):
            line.spare[at + k] = line.nodes[entry + heading * k]
        at += abs(exit - entry) + 1
    for place in range(begin, at):
        line.nodes[place] = line.spare[place]
        line.place[line.spare[place]] = place
    line.place[line.nodes[0]] = 0
    for k in range(len(line.shape)):
        line.shape[k] = exchange.shape[k]
