"""The kernel for groups whose keys and counts are one word each, which is nearly all of the work.

It makes the same records as `build_groups`, but with no table and no branch for a key, so that the
processor can take several at a time.

A link gives each end of its source a *name*: the end's number in the target, or else `_LEFT` or
`_RIGHT`, for the two ends that the link connects. A key has two fields to spare for these.
"""

from ...model.network import NONE, Ints, Longs
from ...model.runtime.kernels import PAUSED
from .kernels import DONE, FILLED, LIMB_MASK, NEXT, OVERFLOW, StateTable, number_ends
from .patterns import SLOTS_IN_WORD, Layer

_MOST_ENDS = 14
_LEFT, _RIGHT = 14, 15
_GOLDEN = 0x61C8864680B583EB  # for Fibonacci hashing
_PLACE = 2**48 - 1  # this mask changes nothing, but spares the test for a negative index


def pair(one: int, other: int) -> int:
    """The key in which these two ends are partners."""
    return one << 4 * other ^ other << 4 * one


def carried(key: int, names: int, fresh: int) -> tuple[int, bool]:
    """The key in the target, and whether the link has closed a cycle."""
    renamed = fresh
    for end in range(_MOST_ENDS):  # the fields that hold no end are alike, and cancel in twos
        partner = key >> 4 * end & 15
        renamed ^= (names >> 4 * partner & 15) << 4 * (names >> 4 * end & 15)
    one, other = renamed >> 4 * _LEFT & 15, renamed >> 4 * _RIGHT & 15
    return renamed ^ pair(one, _LEFT) ^ pair(other, _RIGHT) ^ pair(one, other), one == _RIGHT


def named_ends(layer: Layer, link: int, end_in_slot: Longs) -> tuple[int, int]:
    """The number of the source's ends, and their names as the fields of a word."""
    source, way, width = layer.source[link], layer.way[link], layer.places.shape[1]
    left, right = layer.ports[way, 0], layer.ports[way, 1]
    ends = names = 0
    for word in range(layer.sources.shape[1]):
        degrees = layer.sources[source, word]
        for slot in range(word * SLOTS_IN_WORD, min(width, (word + 1) * SLOTS_IN_WORD)):
            place = layer.places[way & 1, slot] & _PLACE
            name = _LEFT if place == left else _RIGHT if place == right else end_in_slot[place]
            names |= name * (degrees & 1) << 4 * (ends & 15)
            ends += degrees & 1
            degrees >>= 2
    return ends, names


def fresh_pairs(left: int, right: int, end_in_slot: Longs) -> int:
    """A port that had no move is a piece of path by itself, and an end of the target."""
    if left == NONE:
        return pair(_LEFT, _RIGHT)
    one, other = end_in_slot[left], end_in_slot[right]
    return (0 if one == NONE else pair(one, _LEFT)) ^ (0 if other == NONE else pair(other, _RIGHT))


def merge(records: Longs, start: int, stop: int, index: Ints, cells: int) -> int:
    """Add up the records that have the same key, and drop those that count 0.

    Returns where the rest end; NONE on overflow. The index is a hash table of the places of counts,
    and those of earlier groups stand for empty cells. Whether a key is new cannot be foreseen, so
    it decides no branch.
    """
    to = start
    for at in range(start, stop, 2):
        key, count = records[at & _PLACE], records[at + 1 & _PLACE]
        cell = (key * _GOLDEN >> 32 & 0xFFFFFFFF) * cells >> 32 & _PLACE
        # Both are negative if the cell is taken, and by another key.
        while start - index[cell] & -(records[index[cell] & _PLACE - 1] ^ key) < 0:
            cell = (cell + 1) * (cell + 1 < cells) & _PLACE
        is_new = index[cell] <= start
        place = (to + 1 if is_new else index[cell]) & _PLACE
        records[to & _PLACE], records[to + 1 & _PLACE] = key, 0
        total = records[place] + count
        if total > LIMB_MASK:
            return NONE
        records[place], index[cell] = total, place * (total > 0)
        to += 2 * (is_new & (total > 0))
    return to


def build_one_word_groups(
    layer: Layer,
    old: StateTable,
    new: StateTable,
    base: int,
    cells: Longs,
    index: Ints,
    end_in_slot: Longs,
    cursor: Longs,
    budget: int,
) -> int:
    """As `build_groups`. It clears the `cells` of the jobs that it does, and passes over others."""
    for job in range(cursor[NEXT], len(new.size)):
        if budget <= 0:
            cursor[NEXT] = job
            return PAUSED
        budget -= cells[job] + 1
        new_ends = number_ends(layer, base + job, end_in_slot)
        if cells[job] == 0 or new_ends > _MOST_ENDS:
            continue
        start = to = cursor[FILLED] & _PLACE
        first, last = layer.first[base + job], layer.first[base + job + 1]
        may_repeat = last - first > 1
        for link in range(first, last):
            ends, names = named_ends(layer, link, end_in_slot)
            if ends > _MOST_ENDS:
                break
            source, way = layer.source[link], layer.way[link]
            fresh = fresh_pairs(layer.ports[way, 0], layer.ports[way, 1], end_in_slot)
            may_repeat |= fresh == 0  # only joining two pieces can make two keys into one
            may_close = new_ends == 0 or layer.ports[way, 0] == NONE
            at, to = old.start[source] & _PLACE, to & _PLACE
            for record in range(old.size[source]):
                key, closes = carried(old.records[at + 2 * record], names, fresh)
                count = old.records[at + 2 * record + 1] * (may_close | (not closes))
                new.records[to + 2 * record], new.records[to + 2 * record + 1] = key, count
            to += 2 * old.size[source]
        else:
            if may_repeat:
                to = merge(new.records, start, to, index, cells[job])
            if to == NONE:
                return OVERFLOW
            new.start[job], new.size[job] = start, (to - start) // 2
            cursor[FILLED], cells[job] = to, 0
    return DONE
