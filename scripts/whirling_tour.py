"""Find a whirling tour, whose every move goes anticlockwise round the centre, and draw it."""

import knightstour as kt

SIDE = 8  # even, so that no move is in line with the centre


def swept(a: tuple[int, int], b: tuple[int, int]) -> float:
    """Twice the area between the move and the centre: positive if the move goes anticlockwise."""
    centre = (SIDE - 1) / 2
    return (a[0] - centre) * (b[1] - centre) - (a[1] - centre) * (b[0] - centre)


board = kt.Board(SIDE, SIDE)
moves = kt.Problem(board).graph.to_directed().edges
problem = kt.Problem(board, closed=True, one_way=[move for move in moves if swept(*move) > 0])
result = kt.solve(problem)
print(result)
kt.draw(result, "whirling.svg", numbers=False, title="A whirling tour")
