"""Moves as straight lines between squares' centres: which go straight on, and which cross."""

from collections.abc import Iterator
from functools import reduce
from itertools import combinations

import numpy as np

from ..board import leaps, leg_pairs
from ..problem import Problem
from ..runtime.run import Run, watched
from ..squares import Square
from . import NONE, Ints
from .arrays import Network, Pair, edge
from .geometry import numbered_squares


def straight_pairs(network: Network, node: int) -> Iterator[Pair]:
    """The pairs of neighbours that lie in opposite directions."""
    around = network.moves_of(node).tolist()
    offsets = network.squares[around] - network.squares[node]
    directions = (offsets // np.gcd.reduce(offsets, axis=1, keepdims=True)).tolist()
    for to, direction in zip(around, directions, strict=True):
        back = [-leg for leg in direction]
        if direction > back:
            yield from (
                (to, other) for other, way in zip(around, directions, strict=True) if way == back
            )


def crossing_moves(network: Network, run: Run) -> dict[Pair, list[Pair]]:
    """For each move, those that cross it."""
    assert network.problem.board
    number = {(row, col): node for node, (row, col) in enumerate(network.squares.tolist())}
    forward = [leap for leap in leaps(network.problem.board) if leap > (0, 0)]
    along: dict[Square, dict[Square, Pair]] = {leap: {} for leap in forward}  # by upper square
    for (row, col), node in watched(number.items(), run):
        moves = network.moves_of(node).tolist()
        for down, right in forward:
            if (to := number.get((row + down, col + right), NONE)) in moves:
                along[down, right][row, col] = edge(node, to)
    crossing = {}
    for leap in forward:
        near = [
            (along[other], shift)
            for other in forward
            for shift in crossing_shifts(leap, other, run)
        ]
        for (row, col), move in watched(along[leap].items(), run):
            found = (moves.get((row + down, col + right)) for moves, (down, right) in near)
            crossing[move] = [other for other in found if other]
    return crossing


def crossing_shifts(u: Square, v: Square, run: Run) -> Iterator[Square]:
    """Where a move along `v` may begin so as to cross the move along `u` from (0, 0)."""

    def side(line: Square, row: int, col: int) -> int:
        return line[0] * col - line[1] * row

    reach = abs(u[1]) + abs(v[1])
    for row in watched(range(-v[0], u[0] + 1), run):
        for col in range(-reach, reach + 1):
            astride_u = side(u, row, col) * side(u, row + v[0], col + v[1]) < 0
            if astride_u and side(v, -row, -col) * side(v, u[0] - row, u[1] - col) < 0:
                yield row, col


def count_turns(problem: Problem, path: Ints, run: Run) -> int:
    """The squares at which the walk changes its direction."""
    assert problem.board
    squares = numbered_squares(problem.board, np.append(path, path[:2]) if problem.closed else path)
    directions = np.diff(squares, axis=0)
    if len(leg_pairs(problem.board)) > 1:  # a long leap may carry a short one straight on
        directions //= np.gcd.reduce(directions, axis=1, keepdims=True)
    changes = (along[1:] != along[:-1] for along in directions.T)
    return int(np.count_nonzero(reduce(np.logical_or, changes)))


def count_crossings(problem: Problem, path: Ints, run: Run) -> int:
    """The pairs of moves that cross, from a map for each leap of where such moves begin."""
    board = problem.board
    assert board
    forward = [leap for leap in leaps(board) if leap > (0, 0)]
    margin = 2 * max((abs(leg) for leap in forward for leg in leap), default=0)
    width = board.cols + margin
    rows, cols = numbered_squares(board, np.append(path, path[0]) if problem.closed else path).T
    cells = (rows.astype(np.int64) + margin + 1) * width + cols
    upper, jumps = np.minimum(cells[1:], cells[:-1]), np.abs(np.diff(cells))
    begins = {leap: np.zeros((board.rows + 2 * margin + 2) * width, np.bool_) for leap in forward}
    for (down, right), made in begins.items():
        made[upper[jumps == down * width + right]] = True
    return sum(
        int(np.count_nonzero(begins[u] & np.roll(begins[v], -(down * width + right))))
        for u, v in combinations(forward, 2)
        for down, right in crossing_shifts(u, v, run)
    )
