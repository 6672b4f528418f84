"""Arguments against a pattern that the steps are to make: clues, a symmetry, or magic sums.

Clues may be too far apart, or on the wrong colours or rows. A symmetry may not suit the holes, or
the tour: one that keeps a path reverses it, and one that keeps a cycle reverses it or slides it.
"""

import math
from itertools import pairwise

import numpy as np

from ..board import far_corner
from ..network.arrays import NONE, Ints, Network, chequered_board, knights_rectangle, pins
from ..network.connectivity import colouring
from ..network.symmetries import demanded_symmetries
from ..problem import Problem, node_name, tour_length
from ..result import Outcome
from ..runtime import Run, watched
from ..squares import pair_name
from ..symmetries import keeps_holes, named_symmetries
from ..values import plural
from .wording import impossible, nodes_of


def clue_conflict(network: Network, run: Run) -> Outcome | None:
    """The proof, if some clue cannot be reached from the one before it.

    The start and the end count as clues, and a closed tour goes on from the last to the first.
    """
    problem = network.problem
    if not (problem.clues or network.clues):
        return None
    pinned = list(pins(network).items())
    legs = [(here, there, there[0] - here[0]) for here, there in pairwise(pinned)]
    if network.closed and tour_length(problem) and len(pinned) > 1:
        legs.append((pinned[-1], pinned[0], network.size + pinned[0][0] - pinned[-1][0]))
    two_colours = colouring(network, run) is not None
    for here, there, moves in watched(legs, run):
        fewest = _distance(network, here[1], there[1], run)
        if fewest is None:
            why = "no moves lead from the one square to the other"
        elif fewest > moves:
            why = f"the shortest way between the squares takes {fewest:,}"
        elif two_colours and (moves - fewest) % 2:
            why = f"every way between the squares takes an {'odd' if fewest % 2 else 'even'} number"
        else:
            continue
        wrap = " round the end of a closed tour" if there[0] < here[0] else ""
        both = f"{clue_name(network, *here)} and {clue_name(network, *there)}"
        return impossible(
            f"{both} contradict each other: they are {plural(moves, 'move')} apart{wrap}, but {why}"
        )
    return None


def clue_off_colour(network: Network, run: Run) -> Outcome | None:
    """The proof, if one colour has a square more, and a clue does not suit that."""
    if not network.clues or network.size % 2 == 0 or (colours := colouring(network, run)) is None:
        return None
    commoner = 2 * np.count_nonzero(colours) > network.size
    for step, node in network.clues.items():
        if (colours[node] == commoner) != step % 2:
            return impossible(
                "every move changes colour, so the odd steps take the commoner colour and the even "
                f"steps the rarer, but {clue_name(network, step, node)} has the other"
            )
    return None


def clue_off_rows(network: Network) -> Outcome | None:
    """On four rows a tour has one move between inner rows, and makes it half way (Sainte-Marie)."""
    board = knights_rectangle(network.problem)
    if not board or min(board.sides) != 4 or network.closed:
        return None
    lines, across = ("rows", 0) if board.rows == 4 else ("columns", 1)
    for step, node in network.clues.items():
        is_outer = network.squares[node, across] in (0, 3)
        if is_outer != min(step, board.size + 1 - step) % 2:
            return impossible(
                f"from either end to its middle, a tour of four {lines} takes the outer two and "
                f"the inner two in turn, but {clue_name(network, step, node)} is out of turn"
            )
    return None


def clue_name(network: Network, step: int, node: int) -> str:
    problem = network.problem
    is_clue = step in network.clues or step in problem.clues
    role = f"clue {step}" if is_clue else "the start" if step == 1 else "the end"
    return f"{role} on {node_name(problem, nodes_of(network, [node])[0])}"


def _distance(network: Network, origin: int, goal: int, run: Run) -> int | None:
    """The fewest moves, by a breadth-first search that keeps only its last two rings."""
    if goal in network.moves_of(origin):
        return 1
    inner, ring, distance = np.array([], np.int32), np.array([origin], np.int32), 0
    while len(ring) and goal not in ring:
        run.check()
        _, reached = network.moves_from(ring)
        inner, ring = ring, np.setdiff1d(reached, np.append(inner, ring))
        distance += 1
    return distance if len(ring) else None


def symmetry_clash(problem: Problem) -> Outcome | None:
    """The proof, if the board's measurements rule out the symmetry of a full tour."""
    board, name = problem.board, problem.symmetry
    if board is None or name is None:
        return None
    symmetries = named_symmetries(board, name)
    if not any(keeps_holes(board, symmetry) for symmetry in symmetries):
        if name == "mirror":
            return impossible("every mirror of the board takes some hole to a square")
        images = {hole: symmetries[0].image(hole, far_corner(board)) for hole in board.holes}
        hole = min(hole for hole in images if images[hole] not in board.holes)
        where = f"the hole {pair_name(hole)} to the square {pair_name(images[hole])}"
        return impossible(f"a {name} turn takes {where}")
    if name != "quarter" or board.rows == 1:
        return None
    if not problem.closed and any(square[-2:] != (board.rows // 2,) * 2 for square in board):
        return impossible(
            "a quarter turn could only reverse a path, and two would then leave every square in "
            "its place, as a half turn does not"
        )
    steps, rest = divmod(board.size, 4)
    changes = board.rows % 2 == 0  # whether a quarter turn changes each square's colour
    if chequered_board(problem) and not rest and steps % 2 != changes:
        return impossible(
            f"a quarter turn of the board {'changes' if changes else 'keeps'} each square's "
            f"colour; it would slide the tour along by a quarter of its {board.size:,} moves, and "
            f"{steps:,} moves {'keep' if changes else 'change'} the colour"
        )
    return None


def fixed_points_clash(network: Network, run: Run) -> Outcome | None:
    """The proof, if each half turn or mirror fixes other squares and moves than a tour allows."""
    name = network.problem.symmetry
    if name not in ("half", "mirror"):
        return None
    images = [image for image in demanded_symmetries(network) if NONE not in image]
    if any(_may_keep_a_tour(network, image, run) for image in images):
        return None
    subject = "the half turn" if name == "half" else "each mirror"
    if network.closed:
        return impossible(
            f"{subject} would have to reverse the tour, and so keep exactly two of its squares or "
            "moves in place, or else slide it half way round, keeping none and matching the "
            "colours; it can do neither"
        )
    middle = "middle square" if network.size % 2 else "middle move"
    return impossible(
        f"{subject} would have to reverse the tour, keeping its {middle} in place and nothing "
        "else, and it cannot"
    )


def _may_keep_a_tour(network: Network, image: Ints, run: Run) -> bool:
    tails, heads = network.arcs()
    squares = np.count_nonzero(image == np.arange(network.size))
    moves = np.count_nonzero(image[tails] == heads) // 2
    if squares == network.size:  # as when a single row is turned upside down
        return True
    if squares <= (2 if network.closed else 1) <= squares + moves:
        return True
    if not network.closed or squares:
        return False
    colours = colouring(network, run)
    return colours is None or bool((colours[image[0]] != colours[0]) == network.size // 2 % 2)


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
