"""Moves as straight lines between squares' centres: their turns and their crossings."""

from collections.abc import Iterator
from functools import reduce
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..board import Board, leaps, leg_pairs, strides
from ..problem import Problem
from ..runtime import Run, watched
from ..squares import Square
from .arrays import NONE, Ints, Longs, Network, Pair, numbered_squares

_DEPTHS = (10, 4, 0)  # beyond which squares count as equally deep; each is tried in turn
_MOST_CHOICES = 20_000  # a larger program would take seconds
_UNIT = 2**32  # one turn, in the exact sum
_HUB = (NONE, NONE)  # the transfer that a square pays for being an end


def straight_pairs(network: Network, node: int) -> Iterator[Pair]:
    """The pairs of neighbours that lie in opposite directions."""
    around = network.moves_of(node).tolist()
    offsets = network.squares[around] - network.squares[node]
    directions = (offsets // np.gcd.reduce(offsets, axis=1, keepdims=True)).tolist()
    ways = list(zip(around, directions, strict=True))
    for to, direction in ways:
        if direction > (back := [-leg for leg in direction]):
            yield from ((to, other) for other, way in ways if way == back)


class MoveMap:
    """Numbers a move by its leap and its upper square, on a map with a margin round the board.

    So the moves that cross it lie at fixed shifts from its number, and need not be listed. Each
    leap has an `area` of numbers.
    """

    def __init__(self, board: Board, run: Run) -> None:
        forward = [leap for leap in leaps(board) if leap > (0, 0)]
        margin = 2 * max((abs(leg) for leap in forward for leg in leap), default=0)
        width = board.cols + margin
        self._cols, self._margin, self._top = board.cols, margin, (margin + 1) * width
        self.area = board.rows * width + 2 * self._top
        self.size = self.area * len(forward)
        self.jumps = [down * width + right for down, right in forward]
        self.crossings = [  # for each leap, the shifts
            [
                (k - j) * self.area + down * width + right
                for k, other in enumerate(forward)
                for down, right in _crossing_shifts(leap, other, run)
            ]
            for j, leap in enumerate(forward)
        ]

    def numbers(self, tails: NDArray[np.integer], heads: NDArray[np.integer]) -> Longs:
        """Of the moves between these cells of the board, in either direction."""
        one, other = (cells + cells // self._cols * self._margin for cells in (tails, heads))
        first = np.zeros(max(self.jumps, default=0) + 1, np.int64)
        first[self.jumps] = np.arange(self._top, self.size, self.area)
        return np.asarray(first[np.abs(one - other)] + np.minimum(one, other))

    def count_pairs(self, made: NDArray[np.bool_], shifts: list[list[int]]) -> int:
        """Of the moves that are `made`, those that lie one of their leap's shifts apart."""
        cells = self.area - 2 * self._top
        return sum(
            int(np.count_nonzero(made[first:][:cells] & made[first + shift :][:cells]))
            for first, own in zip(range(self._top, self.size, self.area), shifts, strict=True)
            for shift in own
            if shift > 0
        )


def crossing_moves(network: Network, run: Run) -> dict[Pair, list[Pair]]:
    """For each move, those that cross it."""
    assert network.problem.board
    on_map, (tails, heads) = MoveMap(network.problem.board, run), network.arcs()
    edges = np.stack([tails, heads])[:, tails < heads]
    numbers = on_map.numbers(*(network.squares @ strides(network.problem.board))[edges])
    moves = dict(sorted(zip(numbers.tolist(), zip(*edges.tolist(), strict=True), strict=True)))
    crossing = {}
    for number, move in watched(moves.items(), run):
        near = (moves.get(number + shift) for shift in on_map.crossings[number // on_map.area])
        crossing[move] = [other for other in near if other]
    return crossing


def _crossing_shifts(u: Square, v: Square, run: Run) -> Iterator[Square]:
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
    """The pairs of moves that cross."""
    board = problem.board
    assert board
    walk = np.append(path, path[0]) if problem.closed else path
    on_map, cells = MoveMap(board, run), numbered_squares(board, walk) @ strides(board)
    made = np.zeros(on_map.size, np.bool_)
    made[on_map.numbers(cells[:-1], cells[1:])] = True
    return on_map.count_pairs(made, on_map.crossings)


class MovePair(NamedTuple):
    turn: bool
    moves: tuple[Pair, Pair]  # each from the class of the square to that of its neighbour


AlikeSquares = tuple[int, list[MovePair]]  # their number, and what each of them can do


def fewest_turns(network: Network, run: Run) -> int:
    """A lower bound, from the dual of the linear program over each square's pair of moves.

    Let each move carry a *transfer*, which one of its squares pays and the other receives. They
    cancel over a tour, so its turns are at least the sum, over the squares, of the cheapest pair of
    moves with its turn and its transfers. That holds for any transfers: GLOP only chooses good
    ones, and the sum is taken in whole numbers. Squares that lie equally deep share their
    transfers, so the program does not grow with the board.
    """
    assert network.problem.board
    sides = np.array(network.problem.board.sides)
    depths = np.minimum(network.squares, sides - 1 - network.squares)
    for depth in _DEPTHS:
        classes = _compact(depths.clip(max=depth) @ (depth + 1) ** np.arange(len(sides)))
        nodes, counts = _kinds(network, classes, run)
        if (network.degrees[nodes].astype(np.int64) ** 2).sum() // 2 <= _MOST_CHOICES:
            break
    else:
        return 0
    kinds = [
        (count, _choices(network, node, classes))
        for node, count in watched(zip(nodes.tolist(), counts.tolist(), strict=True), run)
    ]
    if not all(choices for _, choices in kinds):
        return 0
    ends = 0 if network.closed else 2
    transfers = _good_transfers(kinds, ends, run)
    total: int = -ends * transfers.get(_HUB, 0)
    for count, choices in kinds:
        total += count * min(_UNIT * choice.turn + _paid(choice, transfers) for choice in choices)
    return max(0, -(-total // _UNIT))


def _kinds(network: Network, classes: Longs, run: Run) -> tuple[Ints, Longs]:
    """One node of each kind, and their numbers. Those of a kind have like moves to like classes."""
    assert network.problem.board
    spacing = np.cumprod([1, *(2 * side for side in network.problem.board.sides[:-1])])
    places, kind = network.squares @ spacing, 2 * classes
    kind[[end for end in (network.start, network.end) if end != NONE]] += 1
    for k in range(network.degrees.max()):
        run.check()
        tails = np.flatnonzero(network.degrees > k)
        heads = network.neighbours[network.first[tails] + k]
        move = np.zeros(network.size, np.int64)
        leaps = _compact(places[heads] - places[tails])
        move[tails] = 1 + _compact(leaps * (classes.max() + 1) + classes[heads])
        kind = _compact(kind * (move.max() + 1) + move)
    nodes = np.zeros(kind.max() + 1, np.int32)
    nodes[kind] = np.arange(network.size)
    return nodes, np.bincount(kind)


def _compact(numbers: Longs) -> Longs:
    """The rank of each among their distinct values."""
    return np.unique(numbers).searchsorted(numbers)


def _choices(network: Network, node: int, classes: Longs) -> list[MovePair]:
    moves = {to: (int(classes[node]), int(classes[to])) for to in network.moves_of(node).tolist()}
    straight = set(map(frozenset, straight_pairs(network, node)))
    passing = [
        MovePair({a, b} not in straight, (moves[a], moves[b])) for a, b in combinations(moves, 2)
    ]
    if network.closed:
        return passing
    ending = [MovePair(False, (move, _HUB)) for move in moves.values()]
    if node in (network.start, network.end):
        return ending
    return passing + ending * (NONE in (network.start, network.end))


def _paid(choice: MovePair, transfers: dict[Pair, Any]) -> Any:
    """Transfers are listed from the lower class to the higher. Within a class there are none."""
    return sum(
        transfers.get(move, 0) if move[0] <= move[1] else -transfers.get(move[::-1], 0)
        for move in choice.moves
    )


def _good_transfers(kinds: list[AlikeSquares], ends: int, run: Run) -> dict[Pair, int]:
    """Empty if GLOP finds no optimum in time."""
    solver = run.load("ortools.linear_solver.pywraplp").Solver.CreateSolver("GLOP")
    free = -solver.infinity(), solver.infinity(), ""
    moves = {move for _, choices in kinds for choice in choices for move in choice.moves}
    listed = sorted(move for move in moves if move[0] < move[1] or move == _HUB)
    transfers = {move: solver.NumVar(*free) for move in listed}
    cheapest = [solver.NumVar(*free) for _ in kinds]
    for least, (_, choices) in watched(zip(cheapest, kinds, strict=True), run):
        for choice in sorted(set(choices)):
            solver.Add(least - _paid(choice, transfers) <= int(choice.turn))
    total = solver.Sum(count * least for least, (count, _) in zip(cheapest, kinds, strict=True))
    solver.Maximize(total - ends * transfers.get(_HUB, 0))
    solver.SetTimeLimit(1 + int(1000 * min(run.remaining(), 10)))
    if solver.Solve() != solver.OPTIMAL:
        return {}
    return {move: round(_UNIT * transfer.solution_value()) for move, transfer in transfers.items()}
