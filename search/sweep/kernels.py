"""The kernels that build a step's groups of records, and that find where a record came from.

A pattern's ends are numbered from 0 in the order of their slots. A pairing is a key with a field
for each end, which holds the number of its partner.

A record is a pairing's key and then a count, in limbs of 62 bits with the lowest first. No word is
ever negative, so no sum depends on wrapping round.
"""

from typing import NamedTuple

import numpy as np

from ...model.network.arrays import NONE, Ints, Longs
from ...model.runtime import PAUSED, Run, drive
from .patterns import SLOTS_IN_WORD, Layer

FEW_ENDS = 14  # these fit one word at 4 bits each; more take 7 bits each, 9 to a word
DONE, OVERFLOW = 1, 2
NEXT, FILLED = range(2)  # a kernel's cursor: the next job, and the output so far
LIMB_BITS = 62
LIMB_MASK = 2**LIMB_BITS - 1

# A link gives each end of its source a *name*: its number in the target, or else _LEFT or _RIGHT,
# for the two ends that the link connects. In four bits, those are the fields that a key has spare.
_LEFT, _RIGHT = 126, 127
_LEFT_FIELD, _RIGHT_FIELD = _LEFT & 15, _RIGHT & 15
_GOLDEN = 0x61C8864680B583EB  # for Fibonacci hashing
_PLACE = 2**48 - 1  # this mask changes nothing, but spares the test for a negative index


class StateTable(NamedTuple):
    """The states between two steps. Pattern `p` has `size[p]` records, from `records[start[p]]`."""

    start: Longs
    size: Ints
    records: Longs
    limbs: int  # 0 where only the states matter


class Reading(NamedTuple):
    """A layer and the table of its sources, with all that a kernel notes as it reads them."""

    layer: Layer
    old: StateTable
    cursor: Longs
    end_in_slot: Longs  # for each slot after the step, the end there of the target in hand, or NONE
    names: Longs  # for each end of the source in hand
    mates: Longs  # for each name, that of its partner

    @classmethod
    def of(cls, layer: Layer, old: StateTable) -> "Reading":
        sizes = 2, layer.width + 1, _RIGHT + 1, _RIGHT + 1
        return cls(layer, old, *(np.zeros(size, np.int64) for size in sizes))


def key_fields(ends: int) -> tuple[int, int]:
    """The bits of a field, and the fields in a word."""
    return (4, FEW_ENDS) if ends <= FEW_ENDS else (7, 9)


def key_words(ends: int) -> int:
    return 1 if ends <= FEW_ENDS else (ends + 8) // 9


def number_ends(reading: Reading, target: int) -> int:
    """Fill `end_in_slot`, and return the number of the target's ends."""
    targets, end_in_slot = reading.layer.targets, reading.end_in_slot
    ends, width = 0, len(end_in_slot) - 1
    for word in range(targets.shape[1]):
        degrees = targets[target, word]
        for slot in range(word * SLOTS_IN_WORD, min(width, (word + 1) * SLOTS_IN_WORD)):
            end_in_slot[slot] = ends if degrees & 1 else NONE
            ends += degrees & 1
            degrees >>= 2
    end_in_slot[width] = NONE
    return ends


def name_ends(reading: Reading, link: int) -> tuple[int, int]:
    """Fill `names`. Returns the number of the source's ends, and a few ends' names as a word."""
    layer, end_in_slot, mates = reading.layer, reading.end_in_slot, reading.mates
    source, way, width = layer.source[link], layer.way[link], layer.places.shape[1]
    left, right = layer.ports[way, 0], layer.ports[way, 1]
    ends = names = 0
    for word in range(layer.sources.shape[1]):
        degrees = layer.sources[source, word]
        for slot in range(word * SLOTS_IN_WORD, min(width, (word + 1) * SLOTS_IN_WORD)):
            # Slots that hold no end are written too, and overwritten: a branch would cost more.
            place = layer.places[way & 1, slot] & _PLACE
            name = _LEFT if place == left else _RIGHT if place == right else end_in_slot[place]
            reading.names[ends & _PLACE] = name
            names |= (name & 15) * (degrees & 1) << 4 * (ends & 15)
            ends += degrees & 1
            degrees >>= 2
    # A port that had no move is a piece of path by itself, and an end of the target.
    mates[_LEFT] = _RIGHT if left == NONE else end_in_slot[left]
    mates[_RIGHT] = _LEFT if left == NONE else end_in_slot[right]
    return ends, names


def may_close(layer: Layer, link: int, new_ends: int) -> bool:
    """Whether _LEFT and _RIGHT may be partners: the link makes no move, or ends the cycle."""
    return bool(new_ends == 0 or layer.ports[layer.way[link], 0] == NONE)


def carry_key(reading: Reading, at: int, ends: int, new_ends: int, out: Longs, to: int) -> bool:
    """Write the key that the record `at` becomes to `out[to]`, and say if that closes a cycle."""
    names, mates = reading.names, reading.mates
    bits, fields = key_fields(ends)
    for word in range(key_words(ends)):
        key = reading.old.records[at + word]
        for end in range(word * fields, min(ends, (word + 1) * fields)):
            mates[names[end & _PLACE] & _PLACE] = names[key & (1 << bits) - 1 & _PLACE]
            key >>= bits
    one, other = mates[_LEFT], mates[_RIGHT]
    mates[one], mates[other] = other, one
    bits, fields = key_fields(new_ends)
    for word in range(key_words(new_ends)):
        key = 0
        for end in range(min(new_ends, (word + 1) * fields), word * fields, -1):
            key = key << bits | mates[end - 1 & _PLACE]
        out[to + word] = key
    return bool(one == _RIGHT)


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


def gather(reading: Reading, target: int, new_ends: int, new: StateTable, to: int) -> int:
    """Write all the records that arrive at the target, from `to`. Returns where they end."""
    layer, old, words = reading.layer, reading.old, key_words(new_ends)
    for link in range(layer.first[target], layer.first[target + 1]):
        source = layer.source[link]
        if old.size[source] == 0:
            continue
        at, (ends, _) = old.start[source], name_ends(reading, link)
        keeps_all = may_close(layer, link, new_ends)
        for _ in range(old.size[source]):
            closes = carry_key(reading, at, ends, new_ends, new.records, to)
            at += key_words(ends)
            for limb in range(new.limbs):
                new.records[to + words + limb] = old.records[at + limb] if limb < old.limbs else 0
            at += old.limbs
            to += (keeps_all | (not closes)) * (words + new.limbs)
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


def built_groups(
    layer: Layer, old: StateTable, new: StateTable, base: int, cells: Longs, run: Run, work: int
) -> StateTable:
    """`new`, with each group built by the quickest kernel that can. Raises OverflowError."""
    reading, index = Reading.of(layer, old), np.zeros(cells.max(), np.int32)
    for kernel in [build_one_word_groups, build_groups] if new.limbs == 1 else [build_groups]:
        reading.cursor[NEXT], job = 0, (reading, new, base, cells, index)
        if cells.any() and drive(kernel, *job, run=run, work=work) == OVERFLOW:
            raise OverflowError
    return new._replace(records=new.records[: reading.cursor[FILLED]])


def build_groups(
    reading: Reading, new: StateTable, base: int, cells: Longs, index: Ints, budget: int
) -> int:
    """Make `new`, the table of the targets from `base`, with `cells[job]` hash cells for each.

    The groups before `cursor[NEXT]` are complete, and fill the records up to `cursor[FILLED]`.
    """
    cursor = reading.cursor
    for job in range(cursor[NEXT], len(new.size)):
        if budget <= 0:
            cursor[NEXT] = job
            return PAUSED
        budget -= cells[job] + 1
        if cells[job] == 0:
            continue
        new_ends = number_ends(reading, base + job)
        words, start = key_words(new_ends), cursor[FILLED]
        stop = gather(reading, base + job, new_ends, new, start)
        cursor[FILLED] = to = merge(new.records, start, stop, words, new.limbs, index, cells[job])
        if to == NONE:
            return OVERFLOW
        new.start[job], new.size[job] = start, (to - start) // (words + new.limbs)
    return DONE


def pair(one: int, other: int) -> int:
    """The key in which these two ends are partners."""
    return one << 4 * other ^ other << 4 * one


def carried(key: int, names: int, fresh: int) -> tuple[int, bool]:
    """As `carry_key`, within a word. `fresh` pairs the ports that had no move with their mates."""
    renamed = fresh
    for end in range(FEW_ENDS):  # the fields that hold no end are alike, and cancel in twos
        partner = key >> 4 * end & 15
        renamed ^= (names >> 4 * partner & 15) << 4 * (names >> 4 * end & 15)
    one, other = renamed >> 4 * _LEFT_FIELD & 15, renamed >> 4 * _RIGHT_FIELD & 15
    joined = renamed ^ pair(one, _LEFT_FIELD) ^ pair(other, _RIGHT_FIELD) ^ pair(one, other)
    return joined, one == _RIGHT_FIELD


def fresh_pairs(one: int, other: int) -> int:
    """From the mates that `name_ends` gives to _LEFT and _RIGHT."""
    left = 0 if one == NONE else pair(one & 15, _LEFT_FIELD)
    return left | (0 if other == NONE else pair(other & 15, _RIGHT_FIELD))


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
    reading: Reading, new: StateTable, base: int, cells: Longs, index: Ints, budget: int
) -> int:
    """As `build_groups`, for one-word keys and counts, which is nearly all of the work.

    It has no table and no branch for a key, so that the processor can take several at a time. It
    clears the `cells` of the jobs that it does, and passes over others.
    """
    layer, old, cursor = reading.layer, reading.old, reading.cursor
    for job in range(cursor[NEXT], len(new.size)):
        if budget <= 0:
            cursor[NEXT] = job
            return PAUSED
        budget -= cells[job] + 1
        new_ends = number_ends(reading, base + job)
        if cells[job] == 0 or new_ends > FEW_ENDS:
            continue
        start = to = cursor[FILLED] & _PLACE
        first, last = layer.first[base + job], layer.first[base + job + 1]
        may_repeat = last - first > 1
        for link in range(first, last):
            ends, names = name_ends(reading, link)
            if ends > FEW_ENDS:
                break
            source, keeps_all = layer.source[link], may_close(layer, link, new_ends)
            fresh = fresh_pairs(reading.mates[_LEFT], reading.mates[_RIGHT])
            may_repeat |= fresh == 0  # only joining two pieces can make two keys into one
            at, to = old.start[source] & _PLACE, to & _PLACE
            for record in range(old.size[source]):
                key, closes = carried(old.records[at + 2 * record], names, fresh)
                count = old.records[at + 2 * record + 1] * (keeps_all | (not closes))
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
    reading: Reading, targets: Ints, keys: Longs, origins: Longs, key: Longs, budget: int
) -> int:
    """List the old records that lead to some states, given by pattern and `len(key)` words.

    A row of `origins` is the state's number, the link, and where the record's key and count are.
    """
    layer, old, cursor = reading.layer, reading.old, reading.cursor
    for job in range(cursor[NEXT], len(targets)):
        if budget <= 0:
            cursor[NEXT] = job
            return PAUSED
        new_ends = number_ends(reading, targets[job])
        for link in range(layer.first[targets[job]], layer.first[targets[job] + 1]):
            source, (ends, _) = layer.source[link], name_ends(reading, link)
            at, old_words = old.start[source], key_words(ends)
            budget -= old.size[source] + 1
            for _ in range(old.size[source]):
                closes = carry_key(reading, at, ends, new_ends, key, 0)
                fits = not closes or may_close(layer, link, new_ends)
                if fits and same_key(key, 0, keys, job * len(key), key_words(new_ends)):
                    row = cursor[FILLED]
                    origins[row, 0], origins[row, 1] = job, link
                    origins[row, 2], origins[row, 3] = at, at + old_words
                    cursor[FILLED] += 1
                at += old_words + old.limbs
    return DONE
