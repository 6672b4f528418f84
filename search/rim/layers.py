"""The band cut open and unrolled: one layer for each move, with what a state must hold for it.

A state is a set of bits, one for each move that was taken and still matters to a later one: because
they share a node, or are partners. Once a move no longer matters, its bit serves another.

The moves that matter across the cut, the *seam*, come twice. As the first layers they are only
guessed, at no cost. In their own place they are decided, and their bits stay to the end, where a
state must agree with the guess.
"""

import heapq
from typing import NamedTuple

import numpy as np

from ...model.network import Ints, Longs
from .band import Band

_BITS = 62


class Layers(NamedTuple):
    """By layer. A mask has the bits of some earlier moves, so `state & mask` are those taken."""

    seam: Ints  # its moves; the layer that decides any move `m` is `len(seam) + m`
    bit: Longs  # of the layer's own move
    kept: Longs  # a mask without the moves that matter for the last time here
    adjacent: Longs  # (layers, 2): masks of the moves that share its tail, and its head
    least: Ints  # (layers, 2): how many moves each of those two nodes must have after the layer
    most: Ints  # and how many it may have
    partners: Longs  # a mask of the moves that each add the pairwise cost to its own
    linear_cost: Ints
    pairwise_cost: int


def unrolled(band: Band) -> Layers | None:
    """None if a state would need too many bits."""
    count = len(band.moves)
    adjacent, partners = _in_order(_adjacent_moves(band), count), _in_order(band.partners, count)
    earlier, later = np.concatenate([adjacent, partners]).T
    seam = np.unique(earlier[earlier > later])
    moves, guesses = np.concatenate([seam, np.arange(count)]), len(seam)  # `moves` is by layer
    adjacent, partners = _as_layers(adjacent, seam), _as_layers(partners, seam)

    layers = np.arange(len(moves), dtype=np.int32)
    last_use = layers.clip(min=guesses)  # every guess outlasts the guessing
    np.maximum.at(last_use, *np.concatenate([adjacent, partners]).T)
    last_use[guesses + seam] = len(moves)
    slots = slots_for(layers, last_use)
    if slots.max() >= _BITS:
        return None
    bit = 1 << slots.astype(np.int64)

    nodes = band.moves[moves]
    adjacent_masks = _adjacent_masks(nodes, adjacent, bit, guesses)
    most, degrees = band.wanted[nodes], np.bincount(band.moves.ravel())[nodes]
    undecided = degrees - 1 - np.bitwise_count(adjacent_masks)
    least, linear_cost = (most - undecided).astype(np.int32), band.linear_cost[moves]
    least[:guesses] = linear_cost[:guesses] = 0
    return Layers(
        seam=seam,
        bit=bit,
        kept=~_masks(len(moves) + 1, last_use, bit),
        adjacent=adjacent_masks,
        least=least,
        most=most,
        partners=_masks(len(moves), partners[:, 1], bit[partners[:, 0]]),
        linear_cost=linear_cost,
        pairwise_cost=band.pairwise_cost,
    )


def _adjacent_moves(band: Band) -> Ints:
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


def _as_layers(pairs: Ints, seam: Ints) -> Ints:
    """Pairs of moves as pairs of layers. Across the cut, the earlier one is the guess."""
    earlier, later = pairs.T
    first = np.where(earlier > later, seam.searchsorted(earlier), len(seam) + earlier)
    return np.stack([first, len(seam) + later], axis=1)


def _masks(count: int, owners: Ints, bits: Longs) -> Longs:
    """So many masks, with each bit set in the mask of its owner."""
    masks = np.zeros(count, np.int64)
    np.bitwise_or.at(masks, owners, bits)
    return masks


def _adjacent_masks(nodes: Ints, adjacent: Ints, bit: Longs, guesses: int) -> Longs:
    """`Layers.adjacent`, from the two nodes of each layer and the pairs that share one."""
    among_guesses = np.stack(np.triu_indices(guesses, 1), axis=1)
    earlier, later = np.concatenate([adjacent, among_guesses]).T
    shares = ((nodes[earlier] == nodes[later, end, None]).any(axis=1) for end in (0, 1))
    return np.stack([_masks(len(bit), later[at], bit[earlier[at]]) for at in shares], axis=1)


def slots_for(first: Ints, last: Ints) -> Ints:
    """As few slots as can be, where each thing holds its own from time `first` to time `last`.

    >>> slots_for(np.array([0, 1, 2]), np.array([1, 5, 3])).tolist()
    [0, 1, 0]
    """
    slots, until = [0] * len(first), last.tolist()
    held: list[tuple[int, int]] = []  # until when, and which
    order = np.argsort(first, kind="stable")
    for thing, time in zip(order.tolist(), first[order].tolist(), strict=True):
        slots[thing] = heapq.heappop(held)[1] if held and held[0][0] < time else len(held)
        heapq.heappush(held, (until[thing], slots[thing]))
    return np.array(slots, np.int32)
