"""What can be said of a sound tour: its moves, turns, crossings, sums, and what it leaves out."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain, combinations, pairwise

import numpy as np
from numpy.typing import NDArray

from ..board import Board
from ..places import Move
from ..problem import Problem
from ..squares import Node
from ..tour import PIECE, Squares, Tour
from .geometry import cell_numbers

Longs = NDArray[np.int64]
Walks = NDArray[np.integer]  # (walks, steps, coordinates)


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
