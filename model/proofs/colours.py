"""The colour argument: where every move changes colour, a tour alternates.

So the odd steps fill one colour, which also decides the parity of a magic tour's sums.
"""

import math
from collections.abc import Callable

import numpy as np

from ..network.arrays import Network, node_number
from ..network.connectivity import colouring
from ..network.geometry import chequered_board
from ..problem import Problem, given_steps, may_leave_out, node_name, tour_length
from ..result import Outcome
from ..runtime.run import Run
from ..squares import Node
from .wording import given_ends, impossible

Colour = Callable[[Node], int]


def chequered_clash(problem: Problem) -> Outcome | None:
    """The argument on a board's own light and dark squares, with no arrays."""
    board = chequered_board(problem)
    if board is None:
        return None
    odd = board.rows * board.cols // 2 - sum((row + col) % 2 for row, col in board.holes)
    return _clash(problem, (board.size - odd, odd), lambda square: sum(square) % 2)


def colour_clash(network: Network, run: Run) -> Outcome | None:
    """The argument on any network that has two colours."""
    if (colours := colouring(network, run)) is None:
        return None
    problem, odd = network.problem, int(np.count_nonzero(colours))
    counts = network.size - odd, odd
    return _clash(problem, counts, lambda node: int(colours[node_number(problem, node)]))


def _clash(problem: Problem, counts: tuple[int, int], colour: Colour) -> Outcome | None:
    """`counts` holds the number of nodes of colour 0 and of colour 1."""
    if may_leave_out(problem):
        return _partial_clash(problem, counts, colour)
    more, fewer = max(counts), min(counts)
    ends = given_ends(problem)
    census = f"every move changes colour, and the colours have {more:,} and {fewer:,} squares"
    why = None
    if problem.closed and more != fewer:
        why = "a closed tour needs as many of one as of the other"
    elif more > fewer + 1:
        why = "a tour needs them to differ by one at most"
    elif more > fewer:
        for role, node in ends.items():
            if counts[colour(node)] == fewer:
                where = f"the {role}, {node_name(problem, node)}, has the rarer"
                why = f"a tour must start and end on the commoner colour, but {where}"
                break
    elif len(ends) == 2 and colour(ends["start"]) == colour(ends["end"]):
        both = " and ".join(node_name(problem, node) for node in ends.values())
        why = f"a tour must end on the other colour than it starts on, but {both} have the same"
    return impossible(f"{census}: {why}", "colours") if why else None


def _partial_clash(problem: Problem, counts: tuple[int, int], colour: Colour) -> Outcome | None:
    if not (length := tour_length(problem)):
        return None
    # The colours that step 1 may have: the one that the given squares need, or else either.
    needed = {(colour(node) + step - 1) % 2 for step, node in given_steps(problem).items()}
    odd, even = (length + 1) // 2, length // 2
    if problem.closed and odd != even:
        why = f"a closed tour has an even number of squares, not {length:,}"
    elif len(needed) == 2:
        why = f"all odd steps of the {length:,} have one colour, and the given squares break that"
    elif not any(odd <= counts[c] and even <= counts[1 - c] for c in needed or (0, 1)):
        first = needed.pop() if needed else counts.index(max(counts))
        why = (
            f"the odd steps need {odd:,} squares of one and the even steps {even:,} of the other, "
            f"but there are {counts[first]:,} and {counts[1 - first]:,}"
        )
    else:
        return None
    return impossible(f"every move changes colour: {why}", "colours")


def magic_clash(problem: Problem) -> Outcome | None:
    """The proof, if the sums of a magic tour would be fractions, or differ in parity."""
    board = problem.board
    if board is None or not problem.magic or board.size == 1:
        return None
    total = board.size * (board.size + 1) // 2
    for axis in reversed(range(len(board.sides))):
        lines = math.prod(board.sides) // board.sides[axis]
        if total % lines:
            names = {1: "rows", 2: "columns"}.get(
                len(board.sides) - axis, "lines through the layers"
            )
            return impossible(
                f"the steps sum to {total:,}, which {lines:,} {names} cannot share equally"
            )
    if not chequered_board(problem) or board.holes:
        return None
    if board.rows % 2 and board.cols % 2:
        return impossible(
            "the odd steps fill one colour, and as both sides are odd, two lines side by side "
            "differ by one square of that colour: one has an odd sum and the other an even sum"
        )
    if board.rows % 4 == board.cols % 4 == 2:
        # Name the squares by the parity of row and column: ee and oo are one colour, eo and oe the
        # other. Alternate rows and alternate columns each hold half the total, so ee + eo = ee + oe
        # = oe + oo. Hence eo = oe and ee = oo, whichever colour has the even steps.
        half = board.size // 4 * (board.size // 2 + 1)
        return impossible(
            "the even steps fill one colour, so with equal sums those in every other row would "
            f"make half of their total, {half:,}; that is odd, as it is whenever both sides are 2 "
            "more than a multiple of 4 (Jelliss)"
        )
    return None
