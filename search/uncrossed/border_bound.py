"""A bound for a board of any size, from the squares that a walk must leave out along the border.

Count half a move for each square that it touches. Then a square is worth at most one, and a block
of squares along a side at most what its diagram allows, which is less: a walk cannot turn round at
the border without wasting squares. One diagram serves for all the blocks round the board.
"""

from ...model.board import Board, leg_pairs
from ...model.network.arrays import Network, build_network
from ...model.problem import Problem
from ...model.runtime.run import Run
from .layout import Layout, stride_of
from .relaxation import UNIT, Part, last_values
from .states import TooLarge
from .strips import ROOT, Allowance, Strip

_DEPTHS = 4, 3, 2, 1  # the deepest whose diagram is small is taken
_LONGEST_BLOCK = 40
_MOST_BYTES = 400_000_000
_LONGEST_LEG = 10


def border_bound(network: Network, run: Run) -> int:
    """The most moves that a walk can have. Holes and demands, which only forbid, are ignored."""
    board = network.problem.board
    assert board
    for depth in _DEPTHS:
        spans = board.rows - depth, board.cols - depth  # each side has one corner to itself
        if min(spans) < depth or max(map(max, leg_pairs(board))) > _LONGEST_LEG:
            continue
        length = min(spans) // -(-min(spans) // _LONGEST_BLOCK)
        try:
            worth = _worth_of_block(board, length, depth, network.closed, run)
        except TooLarge:
            continue
        blocks = 2 * sum(span // length for span in spans)
        total = UNIT * (board.rows * board.cols - blocks * length * depth) + blocks * worth[0]
        if not network.closed:
            one_end = max(worth[1] - worth[0], -UNIT // 2)  # in a block, or elsewhere
            total += max(2 * one_end, worth[2] - worth[0])
        moves = total // UNIT
        return moves - moves % stride_of(network, run)
    return network.size


def _worth_of_block(board: Board, length: int, depth: int, closed: bool, run: Run) -> list[int]:
    """For each number of ends in it, with squares enough on its three other sides."""
    reach = max(map(max, leg_pairs(board)))
    around = Board(length + 2 * reach, depth + reach, leaper=board.leaper)
    network = build_network(Problem(around, closed=closed), run, from_geometry=True)
    layout = Layout(network, run)
    squares = [
        square
        for square, (row, column) in enumerate(network.squares[layout.nodes].tolist())
        if reach <= row < reach + length and column < depth
    ]
    strip = Strip(layout, squares, sorted({m for s in squares for m in layout.moves_at[s]}))
    values = last_values(layout)
    for layer in reversed(strip.diagram(Allowance(_MOST_BYTES), run)):
        run.check()
        values = Part(0, strip, layer).values(values)
    worth: list[int] = values[:, ROOT].tolist()
    return worth
