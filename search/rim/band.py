"""The moves along the rim that are left to decide once the inside is laid, and what they cost."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...model.network import NONE, Ints
from ...model.network.lines import crossing_shifts
from ...model.runtime.run import Run
from ...model.squares import Square
from .fields import LEAPS

_MARGIN = 4  # round a map of the moves, so that a shift to a partner stays on it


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


def band_of(mates: Ints, sides: Square, shape: Shape, objective: str, run: Run) -> Band | None:
    """None if the fixed moves close a cycle by themselves."""
    rows, cols = sides
    squares = np.flatnonzero((mates[:-1] == NONE).any(axis=1)).astype(np.int32)
    squares = squares[_clockwise(squares, sides, shape.corner)]
    node = np.full(len(mates), NONE, np.int32)
    node[squares] = np.arange(len(squares))
    if (far_end := _far_ends(mates, squares, node)) is None:
        return None
    moves = _open_moves(mates, squares, node, sides)

    def places(one: NDArray[np.integer], other: Ints) -> tuple[Ints, Ints, Ints]:
        """Moves on a map: the leap, and the upper square."""
        row, col = np.divmod(np.minimum(one, other), cols)
        leap = np.searchsorted(jumps[by_jump], np.abs(one - other))
        return by_jump[leap], row + _MARGIN, col + _MARGIN

    jumps = np.array([down * cols + right for down, right in LEAPS])
    by_jump = np.argsort(jumps).astype(np.int32)
    fixed = np.zeros((len(LEAPS), rows + 2 * _MARGIN, cols + 2 * _MARGIN), np.bool_)
    tails, sides_used = np.nonzero((mates != NONE) & (mates < np.arange(len(mates))[:, None]))
    on_board = tails < rows * cols
    fixed[places(tails[on_board], mates[tails, sides_used][on_board])] = True
    number = np.full(fixed.shape, NONE, np.int32)
    leap, row, col = places(*squares[moves].T)
    number[leap, row, col] = np.arange(len(moves))

    fixed_partners, partners, fixed_pairs = np.zeros(len(moves), np.int32), [], 0
    for u, v, (down, right) in _partner_shifts(objective, run):
        own = np.flatnonzero(leap == u)
        fixed_partners[own] += fixed[v, row[own] + down, col[own] + right]
        partners.append(np.stack([own, number[v, row[own] + down, col[own] + right]], axis=1))
        fixed_pairs += int(np.count_nonzero(fixed[u] & np.roll(fixed[v], (-down, -right), (0, 1))))
    pairs = np.concatenate(partners).astype(np.int32)
    # The turns are the squares, less those where the tour goes straight on.
    pairwise_cost = 1 if objective == "crossings" else -1
    turnable = rows * cols - np.count_nonzero(mates[-1] != NONE)
    return Band(
        *(mates, squares, (mates[squares] == NONE).sum(axis=1, dtype=np.int32), far_end, moves),
        partners=pairs[pairs[:, 0] < pairs[:, 1]],
        linear_cost=pairwise_cost * fixed_partners,
        pairwise_cost=pairwise_cost,
        fixed_cost=int(pairwise_cost * fixed_pairs // 2 + (pairwise_cost < 0) * turnable),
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


def _open_moves(mates: Ints, squares: Ints, node: Ints, sides: Square) -> Ints:
    (rows, cols), size, found = sides, len(squares), []
    row, col = np.divmod(squares, cols)
    for down, right in LEAPS:
        tails = squares[(row + down < rows) & (col + right >= 0) & (col + right < cols)]
        heads = tails + down * cols + right
        is_open = (node[heads] != NONE) & (mates[tails] != heads[:, None]).all(axis=1)
        found.append(node[np.stack([tails, heads], axis=1)[is_open]])
    moves = np.concatenate(found)
    backwards = (moves[:, 1] - moves[:, 0]) % size > size // 2
    moves[backwards] = moves[backwards, ::-1]
    ordered: Ints = moves[np.lexsort(((moves[:, 1] - moves[:, 0]) % size, moves[:, 0]))]
    return ordered


def _partner_shifts(objective: str, run: Run) -> list[tuple[int, int, Square]]:
    """The leap of a move, that of a partner, and the step between their upper squares."""
    leaps = list(enumerate(LEAPS))
    if objective == "turns":
        return [(k, k, (sign * u[0], sign * u[1])) for k, u in leaps for sign in (1, -1)]
    return [
        (j, k, shift) for j, u in leaps for k, v in leaps for shift in crossing_shifts(u, v, run)
    ]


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
