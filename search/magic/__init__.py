"""Magic tours: every row has one sum, and every column one sum.

- `backtracking` numbers the squares in order, with a running sum for each line. It can keep to
  regular quartes, of which most magic tours of the chessboard are made.
- `classical` extends tours of regular quartes by braids, for boards from 8x8 upwards.
- `engine` chooses among them, to find one tour or to list them all. On four rows it matches the
  knight's half tours by their sums.
"""

from ...model.board import Board
from ...model.network.arrays import knights_rectangle
from ...model.primitives import BASIC, PARTIAL, SYMMETRY
from ...model.problem import Problem, honours

HONOURS = (BASIC - PARTIAL) | SYMMETRY | {"strictly_open", "magic"}
LARGEST = 2_500  # squares for backtracking, which keeps a table of every square at every step
_LEAST_SIDE = 8
_KEPT_BY_BRAIDS = HONOURS - SYMMETRY
STRIP = 4  # a strip's width is a multiple of this


def needs(problem: Problem) -> str | None:
    if not problem.magic:
        return "is only for magic"
    if problem.size > LARGEST and not suits_braids(problem):
        return f"takes up to {LARGEST:,} squares, unless braids extend the knight's tour to them"
    return None


def suits_braids(problem: Problem) -> bool:
    """Whether a tour of the core may be extended to meet the demands, at any size."""
    core = core_of(problem)
    return core not in (None, problem.board) and problem.magic and honours(_KEPT_BY_BRAIDS, problem)


def core_of(problem: Problem) -> Board | None:
    board = knights_rectangle(problem)
    if board is None or min(board.sides) < _LEAST_SIDE:
        return None
    over = [side % STRIP for side in board.sides]
    core = Board(*(_LEAST_SIDE + lines for lines in over))
    return core if sorted(over) in ([0, 0], [0, 2]) else None
