"""Why a board may have no symmetric tour: its holes, or what the symmetry would do to the tour.

A symmetry that keeps a path reverses it. One that keeps a cycle reverses it or slides it along.
"""

import numpy as np

from ..board import far_corner
from ..network import NONE, Ints
from ..network.arrays import Network
from ..network.connectivity import colouring
from ..network.geometry import chequered_board
from ..network.symmetries import demanded_symmetries
from ..problem import Problem
from ..result import Outcome
from ..runtime.run import Run
from ..squares import pair_name
from ..symmetries import keeps_holes, named_symmetries
from .wording import impossible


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
