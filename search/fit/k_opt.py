"""The moves of the local search, each of which turns a tour into a tour.

A sequential k-opt exchange cuts a few moves, and links the pieces up in another way.

An Or-opt move carries a whole *loop* from one leg to another, which on a large board saves
thousands of exchanges. A stretch is a loop if its ends are a move apart, and so are the squares
before and after it. It can be lifted out, and spliced in wherever two moves, one of them its own,
can be exchanged.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...model.network import NONE, Ints, Longs
from ...model.runtime.kernels import PAUSED, drive
from ...model.runtime.random_numbers import roll
from ...model.runtime.run import Run

MOST_CUTS = 6

_DONE = 1
_AT, _BEFORE, _LENGTH = range(3)  # the place before the best loop, and its length
_LEAST = 100  # nodes; fewer are passed on sooner by exchanges


class Line(NamedTuple):
    """A tour whose first and last entries never change.

    A free end of a path is followed by the hub, which has no moves but may be linked to any node.
    A cycle has one node at both ends.
    """

    first: Ints
    neighbours: Ints
    partners: Ints  # (n, 2): the other ends of each node's required moves, or NONE
    nodes: Ints
    place: Ints  # of each node in `nodes`
    spare: Ints  # room to rearrange `nodes` in


class Exchange(NamedTuple):
    """Places in a line: `tips` 0-1, 2-3, ... are cut apart; 1-2, 3-4, ... and last-0 are linked."""

    tips: Longs
    entries: Longs  # where each piece is entered, in the order of the new tour
    exits: Longs


class _Scan(NamedTuple):
    """A splice is three places: `k` in the loop, and new neighbours for `k` and for `k + 1`."""

    latest: Longs  # the last splice before _AT
    splice: Longs  # that of the best loop
    counters: Longs


def is_hub(line: Line, node: int) -> bool:
    return node == len(line.first) - 1


def is_required(line: Line, place: int, other: int) -> bool:
    node, mate = line.nodes[place], line.nodes[other]
    return bool(line.partners[node, 0] == mate or line.partners[node, 1] == mate)


def may_link(line: Line, place: int, other: int) -> bool:
    node, target = line.nodes[place], line.nodes[other]
    found = is_hub(line, target)
    for move in range(line.first[node], line.first[node + 1]):
        found |= line.neighbours[move] == target
    return found


def random_neighbour(line: Line, place: int, dice: Longs) -> int:
    """The place of a node that is a move away from the one at this place."""
    node = line.nodes[place]
    degree = line.first[node + 1] - line.first[node]
    return int(line.place[line.neighbours[line.first[node] + (roll(dice) * degree >> 32)]])


def random_exchange(line: Line, exchange: Exchange, place: int, dice: Longs) -> int:
    """Cut and link in turn from this place until a tour comes of it: the number of cuts, or 0."""
    tips = exchange.tips
    for cuts in range(MOST_CUTS):
        if not cut(line, exchange, cuts, place, dice):
            return 0
        loose = tips[2 * cuts + 1]
        if cuts and may_link(line, loose, tips[0]) and trace(line, exchange, cuts + 1):
            return cuts + 1
        place = random_neighbour(line, loose, dice)
        if abs(place - loose) == 1:
            return 0
    return 0


def cut(line: Line, exchange: Exchange, cuts: int, place: int, dice: Longs) -> bool:
    """After so many cuts, cut a move at this place too, unless it is required or cut already."""
    tips, other = exchange.tips, place + (1 if roll(dice) & 256 else -1)
    if not 0 <= other < len(line.nodes):
        other = 2 * place - other
    if is_hub(line, line.nodes[other]) or is_required(line, other, place):
        return False
    for earlier in range(cuts):
        if tips[2 * earlier] + tips[2 * earlier + 1] == place + other:
            return False
    tips[2 * cuts], tips[2 * cuts + 1] = place, other
    return True


def trace(line: Line, exchange: Exchange, cuts: int) -> bool:
    """Follow the pieces from the first place to the last, and say if that takes in all of them."""
    tips, entry, heading = exchange.tips, 0, 1
    for piece in range(cuts):
        tip = next_tip(exchange, cuts, entry, heading)
        if tip == NONE:
            return False
        exchange.entries[piece], exchange.exits[piece] = entry, tips[tip]
        linked = (tip + 1 if tip & 1 else tip + 2 * cuts - 1) % (2 * cuts)
        entry, heading = tips[linked], tips[linked] - tips[linked ^ 1]
    exchange.entries[cuts], exchange.exits[cuts] = entry, len(line.nodes) - 1
    return True


def next_tip(exchange: Exchange, cuts: int, entry: int, heading: int) -> int:
    """The tip at which a piece ends, or NONE if it runs to the end of the line."""
    tips, nearest, least = exchange.tips, NONE, 2**40
    for tip in range(2 * cuts):
        ahead = (tips[tip] - entry) * heading
        if tips[tip ^ 1] - tips[tip] == heading and 0 <= ahead < least:
            nearest, least = tip, ahead
    return nearest


def rearrange(line: Line, exchange: Exchange, cuts: int) -> None:
    """Make a traced exchange. Only the pieces between the first and the last move."""
    begin = at = exchange.exits[0] + 1
    for piece in range(1, cuts):
        entry, exit = exchange.entries[piece], exchange.exits[piece]
        heading = 1 if entry <= exit else -1
        for k in range(abs(exit - entry) + 1):
            line.spare[at + k] = line.nodes[entry + heading * k]
        at += abs(exit - entry) + 1
    for place in range(begin, at):
        line.nodes[place] = line.spare[place]
        line.place[line.spare[place]] = place


def move_loops(line: Line, places: Callable[[], Longs], lengths: Longs, run: Run) -> None:
    """Move loops from the leg with most to spare to the neediest, while that is worth a scan.

    `places` says where the pins stand. A loop often lies beside another as large, so after each
    one its surroundings are scanned before the whole leg is.
    """
    gap = moved = 0
    while True:
        pins = places()
        surplus = np.diff(pins) - lengths
        giver, taker = (pins[leg : leg + 2] for leg in (surplus.argmax(), surplus.argmin()))
        size = int(min(surplus.max(), -surplus.min()))
        if size < _LEAST:
            return
        window = np.clip([gap - 3 * moved, gap + 3 * moved], *giver) if moved else giver
        enough = max(_LEAST, moved // 2)
        if (scan := _scanned(line, window, taker, size, run)).counters[_LENGTH] >= enough:
            gap, moved = _move(line, scan), scan.counters[_LENGTH]
        elif moved:
            moved = 0
        else:
            return


def _scanned(line: Line, giver: Longs, taker: Longs, size: int, run: Run) -> _Scan:
    giver = np.clip(giver, 1, len(line.nodes) - 2)  # clear of the hub
    latest, splice = np.full((2, 3), NONE, np.int64)
    scan = _Scan(latest, splice, np.array([giver[0] + 2, NONE, 0]))
    drive(find_loop, line, giver, taker, size, scan, run=run, work=10 * len(line.nodes))
    return scan


def _move(line: Line, scan: _Scan) -> int:
    """Move the loop that the scan found, and return the place of the gap that it leaves."""
    (_, before, length), (opening, across, beside) = scan.counters.tolist(), scan.splice.tolist()
    nodes, after, splice = line.nodes, before + length + 1, max(across, beside)
    loop = np.roll(nodes[before + 1 : after], before - opening)  # now it ends on `opening`
    loop = loop if beside < across else loop[::-1]
    if splice > before:
        begin, gap, pieces = before + 1, before, [nodes[after:splice], loop]
    else:
        begin, gap, pieces = splice, after, [loop, nodes[splice : before + 1]]
    stretch = np.concatenate(pieces)
    nodes[begin : begin + len(stretch)] = stretch
    line.place[stretch] = np.arange(begin, begin + len(stretch), dtype=np.int32)
    return int(gap)


def find_loop(line: Line, giver: Longs, taker: Longs, size: int, scan: _Scan, budget: int) -> int:
    """Look between the giver's places for the largest loop up to `size` that can be spliced in."""
    counters, stop = scan.counters, min(scan.counters[_AT] + budget, giver[1] + 1)
    for after in range(counters[_AT], stop):
        note_splice(line, after - 2, taker, scan.latest)
        node = line.nodes[after]
        for move in range(line.first[node], line.first[node + 1]):
            before = line.place[line.neighbours[move]]
            has_splice, length = giver[0] <= before < scan.latest[0], after - before - 1
            if has_splice and counters[_LENGTH] < length <= size and is_loop(line, before, after):
                counters[_LENGTH], counters[_BEFORE] = length, before
                for k in range(3):
                    scan.splice[k] = scan.latest[k]
    counters[_AT] = stop
    return _DONE if stop > giver[1] else PAUSED


def note_splice(line: Line, place: int, taker: Longs, splice: Longs) -> None:
    node = line.nodes[place]
    for move in range(line.first[node], line.first[node + 1]):
        across = line.place[line.neighbours[move]]
        if taker[0] < across < taker[1] and not is_required(line, place, place + 1):
            for beside in range(across - 1, across + 2, 2):
                if may_link(line, place + 1, beside) and not is_required(line, across, beside):
                    splice[0], splice[1], splice[2] = place, across, beside


def is_loop(line: Line, before: int, after: int) -> bool:
    if is_required(line, before, before + 1) or is_required(line, after - 1, after):
        return False
    return may_link(line, before + 1, after - 1)
