"""Tours of full rectangles, spliced together from small tiles."""

from ...model.network.arrays import knights_rectangle
from ...model.problem import Problem, lowered


def needs(problem: Problem) -> str | None:
    board, whole = knights_rectangle(problem), lowered(problem)
    if board is None:
        return "takes only the knight on a board without holes"
    if None not in (whole.start, whole.end) and min(board.rows, board.cols) < 6:
        return "honours both a start and an end only on boards six wide or more"
    return None
