"""The checker's own account of a board's moves. The engines have another, so neither can vouch."""

import operator
from functools import lru_cache
from itertools import chain, permutations, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..board import Board, leg_pairs
from ..pieces import Legs
from ..problem import Problem
from ..squares import Node, Square
from ..tour import Squares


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
