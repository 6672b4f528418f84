"""Sequential k-opt exchanges: cut a few moves of a tour, and link the pieces up in another way."""

from typing import NamedTuple

from ...model.network import NONE, Ints, Longs
from ...model.runtime.random_numbers import roll

MOST_CUTS = 6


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


def is_hub(line: Line, node: int) -> bool:
    return node == len(line.first) - 1


def is_required(line: Line, place: int, other: int) -> bool:
    node, mate = line.nodes[place], line.nodes[other]
    return bool(line.partners[node, 0] == mate or line.partners[node, 1] == mate)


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


def may_link(line: Line, place: int, other: int) -> bool:
    node, target = line.nodes[place], line.nodes[other]
    found = is_hub(line, target)
    for move in range(line.first[node], line.first[node + 1]):
        found |= line.neighbours[move] == target
    return found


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
