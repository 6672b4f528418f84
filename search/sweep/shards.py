"""A sweep as tasks for several machines. Each holds some blocks of a table, and builds its own.

A step changes only a few slots, so patterns that differ in the others cannot meet for some steps.
Such a run of steps is a *stage*: within it, a block is built with no word from the other blocks.
To begin a stage, a machine is sent *extracts*: from each block of the table before, just the groups
that it reads. A block is a `StateTable` of a span of patterns, in the order of its stage.
"""

from collections.abc import Iterable, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from ...model.network.arrays import Ints, Longs
from ...model.runtime import Run, load
from .kernels import StateTable, key_words
from .memory import Memory
from .order import WIDEST
from .patterns import Layer, count_ends, leading_to
from .tables import AnyTable, Resources, Span, next_table, readable, records_read, spans

_KEY_WORDS = np.array([key_words(ends) for ends in range(WIDEST + 1)])
_RECORDS_A_LINK = 8  # what a link weighs in the size of a block
_LONGEST_STAGE = 8  # steps
_GROWTH = 16  # a stage ends before it can read so many times what its first step does
_LARGEST_PIECE = 0.25  # of a block, for patterns that must stay together: the shares come out even


class Stage(NamedTuple):
    layers: list[Layer]
    order: Ints  # the patterns after the last layer, block by block
    spans: list[Span]  # of that order


def group_words(patterns: Longs, slots: int, size: Ints, limbs: int) -> Longs:
    """The length of each pattern's group of records."""
    return np.asarray(size * (_KEY_WORDS[count_ends(patterns, slots)] + limbs), np.int64)


def weighed(layer: Layer, size: Ints) -> Longs:
    """For each target, the work of building it, in records read."""
    return np.diff(records_read(layer, size + _RECORDS_A_LINK))


def next_stage(layers: Iterable[Layer], size: Ints, blocks: int) -> Stage:
    """As many of the layers as can be split into about so many independent blocks; at least one."""
    taken: list[Layer] = []
    piece, weight = np.arange(len(size), dtype=np.int32), size.astype(np.int64)
    for layer in islice(layers, _LONGEST_STAGE):
        new_piece = _pieces(layer, piece)
        new_weight = np.diff(records_read(layer, weight)) if taken else weighed(layer, size)
        total, heaviest = int(new_weight.sum()), np.bincount(new_piece, new_weight).max()
        if not taken:
            most = _GROWTH * total
        elif total > most or heaviest > _LARGEST_PIECE * total / blocks:
            break
        taken.append(layer)
        piece, weight = new_piece, new_weight
    order = np.argsort(piece, kind="stable").astype(np.int32)
    before = np.append(0, np.cumsum(weight[order]))
    cuts = [low for low, _ in spans(before, 1 + int(before[-1]) // blocks)]
    if len(taken) > 1:  # both halves of a piece would build its earlier states
        cuts = np.searchsorted(piece[order], piece[order[cuts]]).tolist()
    return Stage(taken, order, list(pairwise(sorted({*cuts, len(order)}))))


def _pieces(layer: Layer, piece: Ints) -> Ints:
    """A number for each target: the same for those that draw on one `piece` of the sources."""
    csr_array, csgraph = load("scipy.sparse:csr_array"), load("scipy.sparse.csgraph")
    pieces = int(piece.max()) + 1
    nodes = pieces + len(layer.targets)
    first = np.concatenate([np.zeros(pieces, np.int32), layer.first])
    links = csr_array((np.ones(len(layer.source)), piece[layer.source], first), (nodes, nodes))
    return np.asarray(csgraph.connected_components(links, directed=False)[1][pieces:], np.int32)


def with_sources_in(layer: Layer, order: Ints) -> Layer:
    """The same layer, for a table whose patterns are in this order."""
    places = np.argsort(order).astype(np.int32)
    return layer._replace(sources=layer.sources[order], source=places[layer.source])


def narrowed(stage: Stage, span: Span) -> tuple[list[Layer], Ints]:
    """The layers for one block alone, and the numbers that its first sources have in the whole."""
    parts: list[Layer] = []
    wanted = stage.order[slice(*span)]
    for layer in reversed(stage.layers):
        targets = parts[-1].sources if parts else layer.targets[wanted]
        part, used = leading_to(layer, wanted, targets)
        wanted = np.flatnonzero(used).astype(np.int32)
        parts.append(part)
    return parts[::-1], wanted


def extract(groups: Ints, words: Longs, block: AnyTable) -> StateTable:
    """The block's `groups`, counted from its first, which are so many `words` long."""
    table, start = readable(block), np.cumsum(words) - words
    places = np.repeat(table.start[groups] - start, words)
    places += np.arange(len(places))
    return StateTable(start, table.size[groups], table.records.take(places), table.limbs)


def joined(blocks: Sequence[StateTable]) -> StateTable:
    offsets = np.cumsum([0, *(len(block.records) for block in blocks[:-1])])
    starts = [block.start + offset for block, offset in zip(blocks, offsets, strict=True)]
    size = np.concatenate([block.size for block in blocks])
    records = np.concatenate([block.records for block in blocks])
    return StateTable(np.concatenate(starts), size, records, blocks[0].limbs)


def build_block(layers: list[Layer], limbs: int, threads: int, *extracts: StateTable) -> StateTable:
    """With `limbs` limbs, or more if it needs them."""
    table: AnyTable = joined(extracts)
    resources = Resources(Run(), Memory(), threads)
    for sent in layers:
        # An array from a message may be read-only, or lie at an odd address: no kernel takes that.
        arrays = (np.require(np.asarray(each), None, ["WRITEABLE", "ALIGNED"]) for each in sent)
        table = next_table(Layer._make(arrays), table, resources, limbs)
    return readable(table)
