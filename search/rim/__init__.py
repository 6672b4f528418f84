"""Tours of a large rectangle with few turns or crossings, at a cost that grows with its side.

Such tours run straight inside, so only a band along the rim is searched. It proves nothing.

- `fields` fills the inside with lines, and leads a tour's ends out to the band.
- `band` lists the moves that are left to decide, in their order round the board, with their costs.
- `layers` unrolls the band, and says what must be remembered from one move to the next.
- `diagram` holds the cheap ways to give each square two moves: a decision diagram of two-factors.
- `beam` looks among those two-factors for a single cycle.
- `engine` shares the time out among the fields.
"""

from ...model.demands import ENDS, TURNS_OR_CROSSINGS, TWO_WAY
from ...model.network.geometry import knights_rectangle
from ...model.problem import Problem, honours

HONOURS = TWO_WAY | ENDS | TURNS_OR_CROSSINGS
_SHORTEST_SIDE = 12  # the corners of the band must not touch
_LONGEST_SIDE = 2000  # beyond this, a diagram wide enough would not fit into memory


def suits(problem: Problem) -> bool:
    board = knights_rectangle(problem)
    if board is None or problem.minimize is None or not honours(HONOURS, problem):
        return False
    return all(_SHORTEST_SIDE <= side <= _LONGEST_SIDE for side in board.sides)
