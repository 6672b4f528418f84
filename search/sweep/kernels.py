"""The kernels that build a step's groups of records, and that find where a record came from.

A pattern's ends are numbered from 0 in the order of their slots. A pairing is a key with a field
for each end, which holds the number of its partner.

A record is a pairing's key and then a count, in limbs of 62 bits with the lowest first. No word is
ever negative, so no sum depends on wrapping round.
"""

from typing import NamedTuple

import numpy as np

from ...model.network import NONE, Ints, Longs
from ...model.runtime.kernels import PAUSED
from .patterns import SLOTS_IN_WORD, Layer

FEW_ENDS = 15  # these fit one word at 4 bits each; more take 7 bits each, 9 to a word
DONE, OVERFLOW = 1, 2
NEXT, FILLED = range(2)  # a kernel's cursor: the next job, and the output so far
LIMB_BITS = 62
LIMB_MASK = 2**LIMB_BITS - 1

# In the one-word kernel, a link gives each end of its source a *name*: its number in the target, or
# else _LEFT or _RIGHT, for the two ends that the link connects. A key has two fields to spare.
_MOST_ENDS = 14
_LEFT, _RIGHT = 14, 15
_GOLDEN = 0x61C8864680B583EB  # for Fibonacci hashing
_PLACE = 2**48 - 1  # this mask changes nothing, but spares the test for a negative index

Joint = tuple[int, int, int, int]  # how many ends source and target have, and the two that connect


class StateTable(NamedTuple):
    """The states between two steps. Pattern `p` has `size[p]` records, from `records[start[p]]`."""

    start: Longs
    size: Ints
    records: Longs
    limbs: int  # 0 where only the states matter


class Renaming(NamedTuple):
    """How the link in hand numbers the ends anew. Two more ends, after the source's, are fresh."""

    end_in_slot: Longs  # for each slot after the step, the target's end there, or NONE
    name: Longs  # for each end, its number in the target; 0 if it is an end no more
    unit: Longs  # (words, ends): 1 in the field of the target's key that the end gets, or 0


def renaming_for(layer: Layer) -> Renaming:
    width, ends = layer.width, layer.places.shape[1] + 2
    shapes = width + 1, ends, (key_words(width), ends)
    return Renaming(*(np.zeros(shape, np.int64) for shape in shapes))


def field_bits(ends: int) -> int:
    return 4 if ends <= FEW_ENDS else 7


def fields_in_word(ends: int) -> int:
    return 15 if ends <= FEW_ENDS else 9


def key_words(ends: int) -> int:
    return 1 if ends <= FEW_ENDS else (ends + 8) // 9


def field_word(ends: int, end: int) -> int:
    return 0 if ends <= FEW_ENDS else end // 9


def field_shift(ends: int, end: int) -> int:
    return 4 * end if ends <= FEW_ENDS else 7 * (end % 9)


def partner(records: Longs, at: int, ends: int, end: int) -> int:
    """The far end of the piece of path. A fresh end is a piece by itself."""
    if end >= ends:
        return end
    word: int = records[at + field_word(ends, end)]
    return word >> field_shift(ends, end) & (1 << field_bits(ends)) - 1


def number_ends(layer: Layer, target: int, end_in_slot: Longs) -> int:
    """Fill `end_in_slot`, and return the number of the target's ends."""
    ends, width = 0, len(end_in_slot) - 1
    for word in range(layer.targets.shape[1]):
        degrees = layer.targets[target, word]
        for slot in range(word * SLOTS_IN_WORD, min(width, (word + 1) * SLOTS_IN_WORD)):
            end_in_slot[slot] = ends if degrees & 1 else NONE
            ends += degrees & 1
            degrees >>= 2
    end_in_slot[width] = NONE
    return ends


def rename(renaming: Renaming, end: int, slot: int, new_ends: int) -> None:
    new = renaming.end_in_slot[slot]
    name = renaming.name[end] = max(new, 0)
    unit = (new != NONE) << field_shift(new_ends, name)
    renaming.unit[0, end] = unit
    if key_words(new_ends) > 1:
        for word in range(key_words(new_ends)):
            renaming.unit[word, end] = unit * (word == field_word(new_ends, name))


def take_link(layer: Layer, link: int, new_ends: int, renaming: Renaming) -> Joint:
    """Fill the renaming for this link."""
    source, way, width = layer.source[link], layer.way[link], layer.places.shape[1]
    left_port, right_port = layer.ports[way, 0], layer.ports[way, 1]
    ends, left, right = 0, NONE, NONE
    for word in range(layer.sources.shape[1]):
        degrees = layer.sources[source, word]
        for slot in range(word * SLOTS_IN_WORD, min(width, (word + 1) * SLOTS_IN_WORD)):
            # Slots that hold no end are written too, and overwritten: a branch would cost more.
            place, is_end = layer.places[way & 1, slot], degrees & 1
            renaming.name[ends] = place
            left = ends if is_end & (place == left_port) else left
            right = ends if is_end & (place == right_port) else right
            ends += is_end
            degrees >>= 2
    for end in range(ends):
        rename(renaming, end, renaming.name[end], new_ends)
    if left_port != NONE:
        rename(renaming, ends, left_port, new_ends)
        rename(renaming, ends + 1, right_port, new_ends)
        left = ends if left == NONE else left
        right = ends + 1 if right == NONE else right
    return ends, new_ends, left, right


def carry_key(
    records: Longs, at: int, joint: Joint, renaming: Renaming, out: Longs, to: int
) -> bool:
    """Write the key that `records[at]` becomes to `out[to]`. False if a cycle closes too soon."""
    ends, new_ends, left, right = joint
    name, unit = renaming.name, renaming.unit
    one = other = NONE
    if left != NONE:
        one, other = partner(records, at, ends, left), partner(records, at, ends, right)
    bits, fields = field_bits(ends), fields_in_word(ends)
    for word in range(key_words(new_ends)):
        key = 0 if left == NONE else unit[word, one] * name[other] + unit[word, other] * name[one]
        for old_word in range(key_words(ends)):
            partners = records[at + old_word]
            for end in range(old_word * fields, min(ends, (old_word + 1) * fields)):
                key += unit[word, end] * name[partners & (1 << bits) - 1]
                partners >>= bits
        out[to + word] = key
    return (left == NONE) | (one != right) | (new_ends == 0)


def same_key(one: Longs, at: int, other: Longs, to: int, words: int) -> bool:
    word = 0
    while word < words and one[at + word] == other[to + word]:
        word += 1
    return word == words


def hashed(records: Longs, at: int, words: int) -> int:
    """32 bits, of which the highest are the best."""
    mixed = 0
    for word in range(words):
        key = records[at + word]
        mixed = ((mixed ^ key ^ key >> 31) & 0x7FFFFFFF) * 0x9E3779B1 & 0xFFFFFFFF
    return mixed


def gather(
    layer: Layer,
    target: int,
    new_ends: int,
    old: StateTable,
    new: StateTable,
    to: int,
    renaming: Renaming,
) -> int:
    """Write all the records that arrive at the target, from `to`. Returns where they end."""
    for link in range(layer.first[target], layer.first[target + 1]):
        source = layer.source[link]
        if old.size[source] == 0:
            continue
        joint = take_link(layer, link, new_ends, renaming)
        at, old_words, words = old.start[source], key_words(joint[0]), key_words(new_ends)
        for _ in range(old.size[source]):
            fits = carry_key(old.records, at, joint, renaming, new.records, to)
            at += old_words
            for limb in range(new.limbs):
                count = old.records[at + limb] if limb < old.limbs else 0
                new.records[to + words + limb] = count
            at += old.limbs
            to += fits * (words + new.limbs)
    return to


def merge(
    records: Longs, start: int, stop: int, words: int, limbs: int, index: Ints, cells: int
) -> int:
    """Add up the records that have the same key. Returns where the rest end; NONE on overflow.

    The index is a hash table of places plus one. Those of earlier groups count as empty cells.
    """
    to = start
    for at in range(start, stop, words + limbs):
        cell = hashed(records, at, words) * cells >> 32
        while index[cell] > start and not same_key(records, index[cell] - 1, records, at, words):
            cell = cell + 1 if cell + 1 < cells else 0
        if index[cell] > start:
            carry, sum_at = 0, index[cell] - 1 + words
            for limb in range(limbs):
                carry += records[sum_at + limb] + records[at + words + limb]
                records[sum_at + limb] = carry & LIMB_MASK
                carry >>= LIMB_BITS
            if carry:
                return NONE
        else:
            index[cell] = to + 1
            for word in range(words + limbs):
                records[to + word] = records[at + word]
            to += words + limbs
    return to


def build_groups(
    layer: Layer,
    old: StateTable,
    new: StateTable,
    base: int,
    cells: Longs,
    index: Ints,
    renaming: Renaming,
    cursor: Longs,
    budget: int,
) -> int:
    """Make `new`, the table of the targets from `base`, with `cells[job]` hash cells for each.

    The groups before `cursor[NEXT]` are complete, and fill the records up to `cursor[FILLED]`.
    """
    to = cursor[FILLED]
    for job in range(cursor[NEXT], len(new.size)):
        if budget <= 0:
            cursor[NEXT], cursor[FILLED] = job, to
            return PAUSED
        budget -= cells[job] + 1
        if cells[job] == 0:
            continue
        new_ends = number_ends(layer, base + job, renaming.end_in_slot)
        words, start = key_words(new_ends), to
        stop = gather(layer, base + job, new_ends, old, new, start, renaming)
        to = merge(new.records, start, stop, words, new.limbs, index, cells[job])
        if to == NONE:
            return OVERFLOW
        new.start[job], new.size[job] = start, (to - start) // (words + new.limbs)
    cursor[FILLED] = to
    return DONE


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


def merge_one_word(records: Longs, start: int, stop: int, index: Ints, cells: int) -> int:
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
    """As `build_groups`, for one-word keys and counts, which is nearly all of the work.

    It has no table and no branch for a key, so that the processor can take several at a time. It
    clears the `cells` of the jobs that it does, and passes over others.
    """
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
                to = merge_one_word(new.records, start, to, index, cells[job])
            if to == NONE:
                return OVERFLOW
            new.start[job], new.size[job] = start, (to - start) // 2
            cursor[FILLED], cells[job] = to, 0
    return DONE


def find_origins(
    layer: Layer,
    old: StateTable,
    targets: Ints,
    keys: Longs,
    origins: Longs,
    key: Longs,
    renaming: Renaming,
    cursor: Longs,
    budget: int,
) -> int:
    """List the records of `old` that lead to some states, given by pattern and `len(key)` words.

    A row of `origins` is the state's number, the link, and where the record's key and count are.
    """
    for job in range(cursor[NEXT], len(targets)):
        if budget <= 0:
            cursor[NEXT] = job
            return PAUSED
        new_ends = number_ends(layer, targets[job], renaming.end_in_slot)
        for link in range(layer.first[targets[job]], layer.first[targets[job] + 1]):
            source, joint = layer.source[link], take_link(layer, link, new_ends, renaming)
            at, old_words = old.start[source], key_words(joint[0])
            budget -= old.size[source] + 1
            for _ in range(old.size[source]):
                fits = carry_key(old.records, at, joint, renaming, key, 0)
                if fits and same_key(key, 0, keys, job * len(key), key_words(new_ends)):
                    row = cursor[FILLED]
                    origins[row, 0], origins[row, 1] = job, link
                    origins[row, 2], origins[row, 3] = at, at + old_words
                    cursor[FILLED] += 1
                at += old_words + old.limbs
    return DONE
