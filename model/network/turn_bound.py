"""A lower bound on turns, from the dual of the linear program over each square's pair of moves.

Let each move carry a *transfer*, which one of its squares pays and the other receives. Transfers
cancel over a tour, so its turns are at least the sum, over the squares, of the cheapest pair of
moves with its turn and its transfers. That holds for any transfers: GLOP only chooses good ones,
and the sum is taken in whole numbers. Squares that lie equally deep share their transfers, so the
program does not grow with the board.
"""

from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from ..runtime.run import Run, watched
from . import NONE, Ints, Longs
from .arrays import Network, Pair
from .lines import straight_pairs

_DEPTHS = (10, 4, 0)  # beyond which squares count as equally deep; each is tried in turn
_MOST_CHOICES = 20_000  # a larger program would take seconds
_UNIT = 2**32  # one turn, in the exact sum
_HUB = (NONE, NONE)  # the transfer that a square pays for being an end


class MovePair(NamedTuple):
    turn: bool
    moves: tuple[Pair, Pair]  # each from the class of the square to that of its neighbour


AlikeSquares = tuple[int, list[MovePair]]  # their number, and what each of them can do


def fewest_turns(network: Network, run: Run) -> int:
    """No tour of the network has fewer turns than this."""
    for depth in _DEPTHS:
        classes = _depth_classes(network, depth)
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
    return _exact_bound(kinds, ends, _good_transfers(kinds, ends, run))


def _depth_classes(network: Network, depth: int) -> Longs:
    assert network.problem.board
    sides, squares = np.array(network.problem.board.sides), network.squares
    depths = np.minimum(squares, sides - 1 - squares).clip(max=depth)
    return _compact(depths @ (depth + 1) ** np.arange(len(sides)))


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


def _exact_bound(kinds: list[AlikeSquares], ends: int, transfers: dict[Pair, int]) -> int:
    total: int = -ends * transfers.get(_HUB, 0)
    for count, choices in kinds:
        total += count * min(_UNIT * choice.turn + _paid(choice, transfers) for choice in choices)
    return max(0, -(-total // _UNIT))
