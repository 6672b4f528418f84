"""The checker's own geometry: a board's moves and symmetries, and the measures of a sound walk.

The engines have another, so neither can vouch for the other.
"""

import math
import operator
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, combinations, islice, pairwise, permutations, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..board import Board, Legs, leg_pairs
from ..places import Move
from ..problem import Problem
from ..squares import Node, Square
from ..tour import PIECE, Squares, Tour

Longs = NDArray[np.int64]
Walks = NDArray[np.integer]  # (walks, steps, coordinates)
SYMMETRIES = ("quarter", "half", "mirror")
_PROBES_APART, _MOST_PROBES = 20_000, 8  # each probe reads all the moves


@lru_cache(maxsize=8)
def _offsets(pairs: tuple[Legs, ...], axes: int) -> set[Square]:
    signed = {(s * a, t * b, *[0] * (axes - 2)) for a, b in pairs for s in (1, -1) for t in (1, -1)}
    return {offset for legs in signed for offset in permutations(legs)}


def offsets(board: Board) -> set[Square]:
    return _offsets(leg_pairs(board), len(board.sides))


def are_leaps(board: Board, offsets: NDArray[np.integer]) -> NDArray[np.bool_]:
    """Which offsets, along the last axis, are leaps of the board's piece. Seams play no part."""
    legs = [np.abs(offsets[..., axis]) for axis in range(offsets.shape[-1])]
    if len(legs) > 2:
        *others, shorter, longer = np.sort(legs, axis=0)
        shorter = np.where(others[-1] == 0, shorter, -1)
    else:
        shorter, longer = np.minimum(*legs), np.maximum(*legs)
    legal = np.zeros(offsets.shape[:-1], np.bool_)
    for short, long in leg_pairs(board):
        legal |= (shorter == short) & (longer == long)
    return legal


def are_moves(board: Board, tails: NDArray[Any], heads: NDArray[Any]) -> NDArray[np.bool_]:
    """Which pairs of squares are a move apart."""
    legal = are_leaps(board, heads - tails)
    if board.wrap:
        tails, heads = (ends[~legal].astype(np.int64) for ends in np.broadcast_arrays(tails, heads))
        legal[~legal] = _cross_a_seam(board, tails, heads)
    return legal


def _cross_a_seam(board: Board, tails: NDArray[Any], heads: NDArray[Any]) -> NDArray[np.bool_]:
    """Copies of the board tile the plane. A leap from the tail must reach a copy of the head."""
    crosses = np.zeros(len(tails), np.bool_)
    for down, right in offsets(board):
        across = tails[:, 1] + right - heads[:, 1]
        upside_down = (across // board.cols % 2 == 1) & (board.wrap in ("mobius", "klein"))
        below = (
            tails[:, 0] + down - np.where(upside_down, board.rows - 1 - heads[:, 0], heads[:, 0])
        )
        if board.wrap in ("torus", "klein"):
            below %= board.rows
        crosses |= (across % board.cols == 0) & (below == 0)
    return np.asarray(crosses & (tails != heads).any(axis=1))


def is_leap(board: Board, here: Square, there: Square) -> bool:
    if tuple(map(operator.sub, there, here)) in offsets(board):
        return True
    return bool(board.wrap and _cross_a_seam(board, np.array([here]), np.array([there]))[0])


def attacks(problem: Problem, here: Node, there: Node) -> bool:
    board = problem.board
    return is_leap(board, here, there) if board else problem.graph.has_edge(here, there)


def moves_from(board: Board, square: Square) -> list[Square]:
    reached = {tuple(map(operator.add, square, offset)) for offset in offsets(board)}
    if board.wrap and not all(map(board.__contains__, reached)):
        rows = {row % board.rows for row, _ in reached}
        rows |= {board.rows - 1 - row for row in rows}
        near = np.array(list(product(rows, {col % board.cols for _, col in reached})))
        reached = set(map(tuple, near[are_moves(board, np.array(square), near)].tolist()))
    return [target for target in reached if target in board]


def is_chequered(board: Board) -> bool:
    """Whether every move changes the parity of the sum of the coordinates."""
    if not all(sum(offset) % 2 for offset in offsets(board)):
        return False
    if board.wrap is None:
        return True
    # A move across a seam has an end within a leap of the top or of the left edge.
    reach = max(long for _, long in leg_pairs(board))
    rim = chain(
        product(range(min(reach, board.rows)), range(board.cols)),
        product(range(board.rows), range(min(reach, board.cols))),
    )
    return all(sum(here + there) % 2 for here in rim for there in moves_from(board, here))


def are_all_leaps(board: Board, squares: Squares) -> bool:
    """Whether each square is a leap from the one before. A pair of legs is compared as one word."""
    steps = np.subtract(squares[1:], squares[:-1], order="C")
    legs = np.abs(steps, out=steps).view(np.int64)
    one, other = np.array([board.leaper, board.leaper[::-1]], np.int32).view(np.int64)[:, 0]
    return bool(((legs == one) | (legs == other)).all())


def are_within(board: Board, squares: Squares) -> bool:
    """Whether they lie in the board's rectangle. The first test is the quick one."""
    unsigned = squares.view(np.uint32)  # a negative one reads as huge
    if unsigned.max() < min(board.rows, board.cols):
        return True
    return bool(unsigned[:, 0].max() < board.rows and unsigned[:, 1].max() < board.cols)


def packed_cells(board: Board, squares: Squares) -> NDArray[np.int64]:
    """`row * cols + col`, for squares within a rectangle of fewer than 2**31 cells.

    With both in one word, `(row + col * 2**32) * (1 + cols * 2**32)` has that as its upper half.
    """
    words = np.ascontiguousarray(squares, "<i4").view("<i8")[:, 0]
    cells: NDArray[np.int64] = words * (1 + (board.cols << 32))
    cells >>= 32
    return cells


def cell_numbers(board: Board, squares: NDArray[np.integer]) -> NDArray[np.int64]:
    """A number for each square along the last axis: row by row, with the holes counted."""
    cells = squares[..., 0].astype(np.int64)
    for axis, side in enumerate(board.sides[1:], 1):
        cells *= side
        cells += squares[..., axis]
    return cells


def turns(squares: Squares, closed: bool) -> int:
    """The squares at which the walk does not go straight on."""
    walk = np.concatenate([squares, squares[:2]]) if closed else squares
    runs = (walk[None, at : at + PIECE + 2] for at in range(0, len(walk), PIECE))
    return sum(int(turns_of_each(run, closed=False)[0]) for run in runs)


def turns_of_each(walks: Walks, closed: bool) -> Longs:
    tails, heads = moves_of(walks, closed)
    before, after = corners(heads - tails, closed)
    changed = np.zeros(before.shape[:2], np.bool_)
    # Two moves are parallel if every area that they span is 0, and then they may still be opposed.
    for i, j in combinations(range(walks.shape[2]), 2):
        changed |= before[..., i] * after[..., j] != before[..., j] * after[..., i]
    changed |= np.einsum("wsa,wsa->ws", before, after) < 0
    return np.asarray(np.count_nonzero(changed, axis=1))


def corners(moves: Longs, closed: bool) -> tuple[Longs, Longs]:
    """Of each walk's moves, the one into each square that has two, and the one out of it."""
    return (moves, np.roll(moves, -1, axis=1)) if closed else (moves[:, :-1], moves[:, 1:])


def crossings(squares: Squares, closed: bool) -> int:
    """The pairs of moves that cross, as straight lines between the centres of squares."""
    return int(crossings_of_each(squares[None], closed)[0])


def crossings_of_each(walks: Walks, closed: bool) -> Longs:
    """For each direction, a map of where its moves begin; the maps are shifted over each other."""
    if walks.shape[1] < 4 or not len(walks):
        return np.zeros(len(walks), np.int64)
    rows, cols = (axis - axis.min() for axis in (walks[..., 0], walks[..., 1]))
    ends = [moves_of(axis[..., None], closed) for axis in (rows, cols)]
    reach = max(int(np.abs(heads - tails).max()) for tails, heads in ends)
    width = int(cols.max()) + 2 * reach + 1  # so that no shift leads into another row's squares
    area, margin = (int(rows.max()) + 1) * width, 2 * reach * (width + 1)
    tails, heads = moves_of((rows.astype(np.int64) * width + cols)[..., None], closed)
    origins, jumps = np.minimum(tails, heads)[..., 0], np.abs(heads - tails)[..., 0]
    made = np.bincount(jumps.ravel()) > 0
    begins = np.zeros((np.count_nonzero(made), area + 2 * margin, len(walks)), np.bool_)
    begins[(np.cumsum(made) - 1)[jumps], origins + margin, np.arange(len(walks))[:, None]] = True
    downs, shifted = np.divmod(np.flatnonzero(made) + reach, width)
    directions = list(zip(downs.tolist(), (shifted - reach).tolist(), strict=True))
    total = np.zeros(len(walks), np.int64)
    for (u, u_begins), (v, v_begins) in combinations(zip(directions, begins, strict=True), 2):
        for shift in (width, 1) @ _crossing_origins(u, v, reach):
            both = u_begins[margin:-margin] & v_begins[margin + shift :][:area]
            total += both.sum(axis=0, dtype=np.int32) if len(walks) > 1 else np.count_nonzero(both)
    return total


def _crossing_origins(u: tuple[int, int], v: tuple[int, int], reach: int) -> Longs:
    """`(2, k)`: where a move along v begins if it crosses the one along u from (0, 0).

    Such a place is s u - t v, with s and t between 0 and 1.
    """
    near = np.mgrid[-2 * reach : 2 * reach + 1, -2 * reach : 2 * reach + 1].reshape(2, -1)
    area = u[0] * v[1] - u[1] * v[0]
    s = (near[0] * v[1] - near[1] * v[0]) * np.sign(area)
    t = (near[0] * u[1] - near[1] * u[0]) * np.sign(area)
    return np.asarray(near[:, (s > 0) & (s < abs(area)) & (t > 0) & (t < abs(area))])


def line_sums(board: Board, walks: Walks, along: int) -> Longs:
    """For each walk, the sum of its steps, from 1, in each line along an axis."""
    count, length = walks.shape[:2]
    grids = np.zeros((count, math.prod(board.sides)), np.int32)
    np.put_along_axis(grids, cell_numbers(board, walks), np.arange(1, length + 1), axis=1)
    sums: Longs = grids.reshape(count, *board.sides).sum(axis=along, dtype=np.int64)
    return sums.reshape(count, math.prod(sums.shape[1:]))


def first_left_out(problem: Problem, tour: Tour, excused: Sequence[Node] = ()) -> Node | None:
    """The first square or node that is neither visited nor excused."""
    if not (board := problem.board):
        accounted = {*tour, *excused}
        return next((node for node in problem.graph if node not in accounted), None)
    others = np.array([*board.holes, *excused], np.int32).reshape(-1, len(board.sides))
    taken = np.sort(cell_numbers(board, np.concatenate([tour.squares, others])))
    beyond = np.append(0, taken + 1)
    gaps = beyond[beyond < np.append(taken, math.prod(board.sides))]
    return tuple(map(int, np.unravel_index(gaps[0], board.sides))) if len(gaps) else None


def arcs_of(tour: Tour, closed: bool) -> Iterator[Move]:
    return pairwise(chain(tour, [tour[0]]) if closed else tour)


def moves_made(tour: Tour, moves: Sequence[Move], closed: bool) -> list[bool]:
    """For each move, whether the tour makes it in either direction."""
    if tour.board:
        wanted = np.array(moves, np.int64)
        made = (cell_numbers(tour.board, ends) for ends in moves_of(tour.squares, closed))
        asked = move_keys(tour.board, *cell_numbers(tour.board, wanted).T)
        return list(np.isin(asked, move_keys(tour.board, *made)))
    pairs = set(map(frozenset, arcs_of(tour, closed)))
    return [frozenset(move) in pairs for move in moves]


def moves_of(squares: NDArray[np.integer], closed: bool) -> tuple[Longs, Longs]:
    """The tails and the heads of the moves of one walk, or of each of many."""
    walk = squares.astype(np.int64)
    return (walk, np.roll(walk, -1, axis=-2)) if closed else (walk[..., :-1, :], walk[..., 1:, :])


def move_keys(board: Board, a: Longs, b: Longs) -> Longs:
    """A number for each move between cells of these numbers, the same in both directions."""
    keys: Longs = np.minimum(a, b) * math.prod(board.sides) + np.maximum(a, b)
    return keys


def images(board: Board, squares: Walks, symmetry: str) -> Iterator[Walks]:
    """The squares under each turn or reflection of that name which the board's outline has."""
    sides, row, col = board.sides, len(board.sides) - 2, len(board.sides) - 1

    def image(flipped: Iterable[int], exchanged: Sequence[int] = ()) -> Walks:
        result = squares.copy()
        for axis in flipped:
            result[..., axis] = sides[axis] - 1 - squares[..., axis]
        result[..., list(exchanged)] = result[..., list(exchanged)[::-1]]
        return result

    axes = range(len(sides))
    diagonals = [(a, b) for a, b in combinations(axes, 2) if sides[a] == sides[b]]
    if board.wrap not in (None, "torus"):
        diagonals = []
    if symmetry == "half":
        yield image([row, col])
    elif symmetry == "quarter" and (row, col) in diagonals:
        yield image([row], [row, col])
    elif symmetry == "mirror":
        yield from (image([axis]) for axis in axes)
        yield from (image(flipped, pair) for pair in diagonals for flipped in ((), pair))


def are_symmetric(board: Board, symmetry: str, walks: Walks, closed: bool) -> NDArray[np.bool_]:
    """For each walk, whether a symmetry of that name maps its moves onto themselves."""

    def keys(walks: Walks) -> NDArray[np.int64]:
        """A lone square stands for a move to itself."""
        cells = cell_numbers(board, walks)
        moves = move_keys(board, cells, np.roll(cells, -1, axis=1))
        return moves if closed or walks.shape[1] == 1 else moves[:, :-1]

    def image_keys(walks: Walks, number: int) -> NDArray[np.int64]:
        return keys(next(islice(images(board, walks, symmetry), number, None)))

    own, found = keys(walks), np.zeros(len(walks), np.bool_)
    for number, _ in enumerate(images(board, walks[:0], symmetry)):
        # To look for the images of a few moves spares most of the sorting.
        likely = np.arange(len(walks))
        for at in range(0, walks.shape[1] - 1, _PROBES_APART)[:_MOST_PROBES]:
            probe = image_keys(walks[likely, at : at + 2], number)[:, :1]
            likely = likely[(own[likely] == probe).any(axis=1)]
        if len(likely):
            image = image_keys(walks[likely], number)
            found[likely] |= (np.sort(own[likely]) == np.sort(image)).all(axis=1)
    return found
