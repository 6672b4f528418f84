"""The band cut open and unrolled: one layer for each move, with what a state must hold for it.

A state has a bit for each move that is decided and still matters to a later one. The moves that
matter across the cut, the *seam*, come twice: as the first layers, and again in their own place.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ....model.network import Ints, Longs
from .band import Band
from .slots import slots_for

_BITS = 62


class Layers(NamedTuple):
    """By layer. Masks pick bits from the state before it."""

    bit: Longs  # of its own move
    kept: Longs  # the bits that matter after it
    beside: Longs  # (layers, 2): the other moves at its tail, and at its head
    least: Ints  # (layers, 2): how many moves each of those two must have after it
    most: Ints
    partners: Longs
    burden: Ints
    price: int


@dataclass(frozen=True, eq=False)
class Unrolled:
    layers: Layers
    seam: Ints  # its moves; the layer of any move `m` is `len(seam) + m`


def unrolled(band: Band) -> Unrolled | None:
    """None if a state would need too many bits."""
    count = len(band.moves)
    meeting, partners = (_in_order(pairs, count) for pairs in (_meeting(band), band.partners))
    earlier, later = np.concatenate([meeting, partners]).T
    seam = np.unique(earlier[earlier > later])
    moves = np.concatenate([seam, np.arange(count)])

    def layers_of(pairs: Ints) -> tuple[Ints, Ints]:
        one, other = pairs.T
        return np.where(one > other, seam.searchsorted(one), one + len(seam)), other + len(seam)

    last = np.arange(len(moves), dtype=np.int32)
    np.maximum.at(last, *layers_of(np.concatenate([meeting, partners])))
    last[: len(seam)] = last[: len(seam)].clip(min=len(seam))
    last[len(seam) + seam] = len(moves)
    slots = slots_for(np.arange(len(moves), dtype=np.int32), last)
    if slots.max() >= _BITS:
        return None
    bit = 1 << slots.astype(np.int64)
    dropped, crossed = np.zeros(len(moves) + 1, np.int64), np.zeros(len(moves), np.int64)
    np.bitwise_or.at(dropped, last, bit)
    before, after = layers_of(partners)
    np.bitwise_or.at(crossed, after, bit[before])

    ends = band.moves[moves]
    beside, most = np.zeros(ends.shape, np.int64), band.wanted[ends]
    to_come = np.bincount(band.moves.ravel(), minlength=len(band.squares))[ends] - 1
    before, after = layers_of(meeting)
    for end in (0, 1):
        shared = (ends[before] == ends[after, end, None]).any(axis=1)
        np.bitwise_or.at(beside[:, end], after[shared], bit[before[shared]])
        np.subtract.at(to_come[:, end], after[shared], 1)
        for layer in range(len(seam)):
            beside[layer, end] = bit[:layer][(ends[:layer] == ends[layer, end]).any(axis=1)].sum()
    least, burden = (most - to_come).astype(np.int32), band.burden[moves]
    least[: len(seam)] = burden[: len(seam)] = 0
    return Unrolled(Layers(bit, ~dropped, beside, least, most, crossed, burden, band.price), seam)


def _meeting(band: Band) -> Ints:
    """The pairs of moves that share a node."""
    order = np.argsort(band.moves.ravel(), kind="stable").astype(np.int32)
    nodes, moves = band.moves.ravel()[order], order // 2
    gaps = range(1, int(np.bincount(nodes).max()))
    pairs = [np.stack([moves[:-k], moves[k:]], axis=1)[nodes[:-k] == nodes[k:]] for k in gaps]
    return np.concatenate(pairs)


def _in_order(pairs: Ints, count: int) -> Ints:
    """Each pair with the move first that comes first, by the shorter way round."""
    backwards = (pairs[:, 1] - pairs[:, 0]) % count > count // 2
    return np.where(backwards[:, None], pairs[:, ::-1], pairs)
