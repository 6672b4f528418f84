"""The moves along the rim that are left to decide once the inside is laid, and what they cost.

The band is cut open and unrolled: one layer for each move, with what a state must hold for it.

A state is a set of bits, one for each move that was taken and still matters to a later one: because
they share a node, or are partners. Once a move no longer matters, its bit serves another.

The moves that matter across the cut, the *seam*, come twice. As the first layers they are only
guessed, at no cost. In their own place they are decided, and their bits stay to the end, where a
state must agree with the guess.
"""

import heapq
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...model.network.arrays import NONE, Ints, Longs, Network
from ...model.network.lines import MoveMap
from ...model.runtime import Run
from ...model.squares import Square

_BITS = 62


class Shape(NamedTuple):
    """The band is `depth` squares deep, and takes in a block of this side at each `corner`.

    A `bay` is a deeper stretch three quarters of the way along each side of a square board.
    """

    depth: int
    corner: int
    bay: tuple[int, int] = (0, 0)  # its depth and its length

    def inside(self, rows: int, cols: int) -> NDArray[np.bool_]:
        down, across = (np.minimum(np.arange(n), np.arange(n)[::-1]) for n in (rows, cols))
        deep = np.minimum.outer(down, across) >= self.depth
        return deep & (np.maximum.outer(down, across) >= self.corner) & ~self.bays(rows, cols)

    def bays(self, rows: int, cols: int) -> NDArray[np.bool_]:
        bays, (depth, length) = np.zeros((rows, cols), np.bool_), self.bay
        for quarter in range(4):
            np.rot90(bays, quarter)[:depth, 3 * cols // 4 - length // 2 :][:, :length] = True
        return bays


@dataclass(frozen=True, eq=False)
class Band:
    """Its nodes are the squares that lack a mate, numbered clockwise from the top left corner.

    A two-factor costs `fixed_cost`, the `linear_cost` of each move that it takes, and the
    `pairwise_cost` for each pair of partners among those: moves that cross, or go straight on.
    """

    mates: Ints  # of every square and the hub, as far as they are fixed
    squares: Ints  # by node
    wanted: Ints  # by node: the moves that it lacks
    far_end: Ints  # by node: where its line comes out again, or itself if it is on none
    moves: Ints  # (m, 2) nodes; each move runs clockwise, and they are in the order of their tails
    partners: Ints  # (k, 2) moves
    linear_cost: Ints  # by move: the cost of its pairs with fixed moves
    pairwise_cost: int
    fixed_cost: int


def band_of(mates: Ints, network: Network, shape: Shape, run: Run) -> Band | None:
    """None if the fixed moves close a cycle by themselves."""
    board, objective = network.problem.board, network.problem.minimize
    assert board
    squares = np.flatnonzero((mates[:-1] == NONE).any(axis=1)).astype(np.int32)
    squares = squares[_clockwise(squares, board.sides, shape.corner)]
    node = np.full(len(mates), NONE, np.int32)
    node[squares] = np.arange(len(squares))
    if (far_end := _far_ends(mates, squares, node)) is None:
        return None
    moves = _open_moves(mates, squares, node, network)

    on_map, higher = MoveMap(board, run), np.arange(board.size)[:, None]
    tails, sides_used = np.nonzero((mates[:-1] != NONE) & (mates[:-1] < higher))
    fixed, move_at = np.zeros(on_map.size, np.bool_), np.full(on_map.size, NONE, np.int32)
    fixed[on_map.numbers(tails, mates[tails, sides_used])] = True
    numbers = on_map.numbers(*squares[moves].T)
    move_at[numbers] = np.arange(len(moves))

    straight_on = [[jump, -jump] for jump in on_map.jumps]
    shifts = on_map.crossings if objective == "crossings" else straight_on
    partners = numbers[:, None] + np.array(shifts)[numbers // on_map.area]
    own, nth = np.nonzero(move_at[partners] > move_at[numbers, None])
    # The turns are the squares, less those where the tour goes straight on.
    pairwise_cost = 1 if objective == "crossings" else -1
    turnable = board.size - int(np.count_nonzero(mates[-1] != NONE))
    fixed_pairs = on_map.count_pairs(fixed, shifts)
    return Band(
        *(mates, squares, (mates[squares] == NONE).sum(axis=1, dtype=np.int32), far_end, moves),
        partners=np.stack([own, move_at[partners[own, nth]]], axis=1, dtype=np.int32),
        linear_cost=pairwise_cost * fixed[partners].sum(axis=1, dtype=np.int32),
        pairwise_cost=pairwise_cost,
        fixed_cost=pairwise_cost * fixed_pairs + (pairwise_cost < 0) * turnable,
    )


def _clockwise(squares: Ints, sides: Square, corner: int) -> NDArray[np.intp]:
    """The order of a cut that stands square to each side, and swings round each corner."""
    (rows, cols), (row, col) = sides, np.divmod(squares, sides[1])
    keys = np.zeros((4, len(squares)))
    for side in range(4):
        own = (row < corner) & (col >= corner)
        angle = np.arctan2(np.maximum(col - (cols - corner - 0.5), 0), corner - 0.5 - row)
        along = np.minimum(col, cols - corner)
        keys[:, own] = np.stack([row, angle, along, np.full_like(row, side)])[:, own]
        rows, cols, row, col = cols, rows, cols - 1 - col, row
    return np.lexsort(keys)


def _far_ends(mates: Ints, squares: Ints, node: Ints) -> Ints | None:
    """Follow all the lines at once, each from both its ends."""
    far_end = np.arange(len(squares), dtype=np.int32)
    origins = np.flatnonzero(mates[squares].max(axis=1) != NONE)
    behind, here, passed = squares[origins], mates[squares[origins]].max(axis=1), 0
    while len(origins):
        out = node[here] != NONE
        far_end[origins[out]] = node[here[out]]
        origins, behind, here = origins[~out], behind[~out], here[~out]
        behind, here = here, mates[here, 0] + mates[here, 1] - behind
        passed += len(origins)
    return far_end if passed == 2 * np.count_nonzero(mates.min(axis=1) != NONE) else None


def _open_moves(mates: Ints, squares: Ints, node: Ints, network: Network) -> Ints:
    size, (tails, heads) = len(squares), network.moves_from(squares)
    is_open = (node[heads] > tails) & (mates[squares[tails]] != heads[:, None]).all(axis=1)
    moves = _in_order(np.stack([tails, node[heads]], axis=1, dtype=np.int32)[is_open], size)
    ordered: Ints = moves[np.lexsort(((moves[:, 1] - moves[:, 0]) % size, moves[:, 0]))]
    return ordered


def cycle_of(band: Band, taken: NDArray[np.bool_]) -> Ints:
    """The cycle that these moves make with the fixed ones, from the hub if the tour has ends."""
    mates = band.mates.copy()
    for a, b in band.squares[band.moves[taken]].tolist():
        mates[a, mates[a].argmin()], mates[b, mates[b].argmin()] = b, a
    origin = 0 if mates[-1, 0] == NONE else len(mates) - 1
    sums, cycle, here = mates.sum(axis=1).tolist(), [origin], int(mates[origin, 0])
    while here != origin:
        cycle.append(here)
        here = sums[here] - cycle[-2]
    return np.array(cycle, np.int32)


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
    """Each pair of `count` things in a ring, turned to run clockwise by the shorter way round."""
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
