"""Why a board may have no symmetric tour: its holes, or its colours."""

from ..problem import Problem, node_name
from ..result import Outcome
from .wording import impossible


def symmetry_clash(problem: Problem) -> Outcome | None:
    """The proof, if the board's measurements rule out the symmetry of a full tour."""
    board, symmetry = problem.board, problem.symmetry
    if board is None or symmetry is None or problem.longest:
        return None
    for row, col in sorted(board.holes):
        half = board.rows - 1 - row, board.cols - 1 - col
        if (image := half if symmetry == "half" else (col, half[0])) not in board.holes:
            hole, square = node_name(problem, (row, col)), node_name(problem, image)
            return impossible(f"a {symmetry} turn takes the hole {hole} to the square {square}")
    steps, rest = divmod(board.size, 4)
    changes = board.rows % 2 == 0  # whether a quarter turn changes each square's colour
    if symmetry == "quarter" and sum(board.leaper) % 2 and not rest and steps % 2 != changes:
        return impossible(
            f"a quarter turn of the board {'changes' if changes else 'keeps'} each square's "
            f"colour; it would slide the tour along by a quarter of its {board.size:,} moves, and "
            f"{steps:,} moves {'keep' if changes else 'change'} the colour"
        )
    return None
