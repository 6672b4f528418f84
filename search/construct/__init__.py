"""Tours of full rectangles, spliced together from small tiles."""

from ...model.demands import ENDS, TWO_WAY
from ...model.network.geometry import knights_rectangle
from ...model.problem import Problem

HONOURS = TWO_WAY | ENDS


def needs(problem: Problem) -> str | None:
    board = knights_rectangle(problem)
    if board is None:
        return "takes only the knight on a board without holes"
    if None not in (problem.start, problem.end) and min(board.rows, board.cols) < 6:
        return "honours both a start and an end only on boards six wide or more"
    return None
