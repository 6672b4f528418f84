"""Tours of a large rectangle with few turns or crossings, at a cost that grows with its side.

Such tours run straight inside, so only a band along the rim is searched. It proves nothing.

- `fields` fills the inside with lines, and leads a tour's ends out to the band.
- `band` lists the moves that are left to decide, in their order round the board, with their costs
  and with what must be remembered from one move to the next.
- `diagram` holds the cheap ways to give each square two moves: a decision diagram of two-factors.
- `beam` looks among those two-factors for a single cycle.
- `engine` shares the time out among the fields.
"""

from ...model.network.arrays import knights_rectangle
from ...model.problem import Problem

_SHORTEST_SIDE = 12  # the corners of the band must not touch


def needs(problem: Problem) -> str | None:
    board = knights_rectangle(problem)
    if board is None or min(board.sides) < _SHORTEST_SIDE:
        return f"takes only the knight on a full board with sides of {_SHORTEST_SIDE} or more"
    return None if problem.minimize else "is only for minimize"
