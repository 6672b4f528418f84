"""A step as tasks for several machines. Each holds some blocks of a table, and builds its own.

A block is a `StateTable` of a run of patterns. To build one, a machine is sent *extracts*: from
each block of the step before, just the groups that its links read.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...model.network import Ints, Longs
from ...model.runtime.kernels import PAUSED, drive
from ...model.runtime.run import Run
from .disk import AnyTable, readable
from .kernels import DONE, FILLED, NEXT, StateTable, key_words
from .memory import Memory
from .order import WIDEST
from .patterns import Layer, count_ends
from .tables import Resources, Span, next_table

_KEY_WORDS = np.array([key_words(ends) for ends in range(WIDEST + 1)])


class Request(NamedTuple):
    """For an extract of a block."""

    groups: Ints  # counted from the block's first
    words: Longs  # the length of each


def group_words(patterns: Longs, slots: int, size: Ints, limbs: int) -> Longs:
    """The length of each pattern's group of records."""
    return np.asarray(size * (_KEY_WORDS[count_ends(patterns, slots)] + limbs), np.int64)


def narrowed(layer: Layer, span: Span) -> tuple[Layer, Ints]:
    """The layer for a run of targets alone, and the numbers that its sources have in the whole."""
    first = layer.first[span[0] : span[1] + 1]
    links = slice(first[0], first[-1])
    used, source = np.unique(layer.source[links], return_inverse=True)
    patterns = layer.sources[used], layer.targets[slice(*span)]
    part = Layer(layer.step, *patterns, first - first[0], source.astype(np.int32), layer.way[links])
    return part, used


def requests(used: Ints, words: Longs, blocks: Sequence[Span]) -> Iterator[tuple[int, Request]]:
    """For each block that has some of the `used` groups, its number and what is wanted of it."""
    cuts = np.searchsorted(used, [0, *(high for _, high in blocks)]).tolist()
    for block, (low, high) in enumerate(pairwise(cuts)):
        if low < high:
            yield block, Request(used[low:high] - blocks[block][0], words[used[low:high]])


def extract(request: Request, block: AnyTable) -> StateTable:
    table, words = readable(block), _own(request.words)
    start, records = np.cumsum(words) - words, np.empty(words.sum(), np.int64)
    arguments = _own(table.records), table.start[request.groups], words, records
    drive(copy_groups, *arguments, np.zeros(2, np.int64), run=Run(), work=len(records))
    return StateTable(start, table.size[request.groups], records, table.limbs)


def joined(blocks: Sequence[StateTable]) -> StateTable:
    offsets = np.cumsum([0, *(len(block.records) for block in blocks[:-1])])
    starts = [block.start + offset for block, offset in zip(blocks, offsets, strict=True)]
    size = np.concatenate([block.size for block in blocks])
    records = np.concatenate([block.records for block in blocks])
    return StateTable(np.concatenate(starts), size, records, blocks[0].limbs)


def build_block(layer: Layer, limbs: int, threads: int, *extracts: StateTable) -> StateTable:
    """With `limbs` limbs, or one more if it needs that."""
    step, arrays = layer.step, [_own(array) for array in layer[1:]]
    layer = Layer(replace(step), *arrays)  # a copy of the step makes its arrays anew
    resources = Resources(Run(), Memory(), threads)
    return readable(next_table(layer, joined(extracts), resources, limbs))


def outline(block: StateTable) -> tuple[Ints, int]:
    """All that must be known of a block to plan the next step."""
    return block.size, block.limbs


def copy_groups(
    records: Longs, starts: Longs, words: Longs, out: Longs, cursor: Longs, budget: int
) -> int:
    """Lay the groups end to end. Those before `cursor[NEXT]` fill `out` up to `cursor[FILLED]`."""
    to = cursor[FILLED]
    for group in range(cursor[NEXT], len(starts)):
        if budget <= 0:
            cursor[NEXT], cursor[FILLED] = group, to
            return PAUSED
        at = starts[group]
        for word in range(words[group]):
            out[to + word] = records[at + word]
        to += words[group]
        budget -= words[group] + 1
    return DONE


def _own(array: NDArray[Any]) -> NDArray[Any]:
    """Fit for a kernel: an array from a message may be read-only, or lie at an odd address."""
    return np.require(array, requirements=["WRITEABLE", "ALIGNED"])
