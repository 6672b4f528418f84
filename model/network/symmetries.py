"""A board's symmetries as the engines take them: permutations of node numbers."""

from collections.abc import Sequence
from functools import partial, reduce

import numpy as np

from ..board import Board, far_corner, strides
from ..primitives import BASIC, SYMMETRY, TURNS_OR_CROSSINGS
from ..problem import Problem, demanded_nodes, honours, lowered
from ..runtime import Run
from ..squares import Square
from ..symmetries import Symmetry, keeps_holes, named_symmetries, outline_symmetries
from .arrays import NONE, Ints, Network

_SHAPES = frozenset({"strictly_open", "longest", "uncrossed"})
_UNDERSTOOD = BASIC | SYMMETRY | TURNS_OR_CROSSINGS | _SHAPES


def permutation(network: Network, symmetry: Symmetry, far: Square | None = None) -> Ints:
    """For each node its image, or NONE where that is a hole."""
    board, squares = network.problem.board, network.squares.astype(np.int64)
    assert board
    cells = squares @ strides(board)
    wanted = np.stack(symmetry.image(squares.T, far or far_corner(board)), axis=1) @ strides(board)
    nodes = np.searchsorted(cells, wanted).clip(max=network.size - 1)
    return np.where(cells[nodes] == wanted, nodes, NONE).astype(np.int32)


def demanded_symmetries(network: Network) -> list[Ints]:
    """The permutations of which one, at least, must keep a tour's moves."""
    board, name = network.problem.board, network.problem.symmetry
    assert board
    return [permutation(network, symmetry) for symmetry in named_symmetries(board, str(name))]


def turned(network: Network) -> Ints:
    """The permutation of the turn that the problem demands."""
    [turn] = demanded_symmetries(network)
    return turn


def symmetries_of(network: Network, run: Run | None = None) -> list[Ints]:
    """The distinct permutations, by turns and reflections, that keep the board and every demand.

    The identity is first. A graph has no other.
    """
    problem, board = network.problem, network.problem.board
    if board is None or not honours(_UNDERSTOOD, problem):
        return [np.arange(network.size, dtype=np.int32)]
    images: dict[bytes, None] = {}
    for symmetry in outline_symmetries(board):  # a box of six equal sides has 46,080
        if run:
            run.check()
        if keeps_holes(board, symmetry) and _keeps_demands(problem, board, symmetry):
            images[permutation(network, symmetry).tobytes()] = None
    return [np.frombuffer(image, np.int32) for image in images]


def _keeps_demands(problem: Problem, board: Board, symmetry: Symmetry) -> bool:
    tips_layers = min(symmetry.order[-2:]) < len(board.sides) - 2
    if tips_layers and problem.symmetry in ("half", "quarter"):  # and with them the turn's axis
        return False
    whole, image = lowered(problem), partial(symmetry.image, far=far_corner(board))
    pinned = [node for node in (whole.start, whole.end, *whole.clues.values()) if node is not None]
    # Each is a set of groups of squares, whose order matters in a tuple.
    kept: list[tuple[type, Sequence[Sequence[Square]]]] = [
        (tuple, [pinned]),
        (frozenset, [whole.visited]),
        (frozenset, [() if whole.optional is True else whole.optional]),
        (frozenset, whole.required),
        (frozenset, whole.forbidden),
        (tuple, whole.barred),
        (tuple, whole.precedences),
    ]
    return all(
        set(map(kind, groups)) == {kind(map(image, group)) for group in groups}
        for kind, groups in kept
    )


def lowest_alike(network: Network, run: Run | None = None) -> Ints:
    """For each node, its lowest image, if no demand names a square; or else the node itself."""
    if demanded_nodes(network.problem):
        return np.arange(network.size, dtype=np.int32)
    lowest: Ints = reduce(np.minimum, symmetries_of(network, run))
    return lowest
