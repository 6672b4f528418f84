"""A board's turns and reflections. The checker has the only other copy."""

from collections.abc import Iterable
from itertools import permutations, product
from typing import Any, NamedTuple

from .board import Board, far_corner
from .squares import Square


class Symmetry(NamedTuple):
    flips: tuple[bool, ...]  # for each axis
    order: tuple[int, ...]  # after the flips, which axis takes the place of each

    def image(self, coordinates: Iterable[Any], far: Square) -> tuple[Any, ...]:
        """Of a square, or of an array for each axis. A flip exchanges 0 with `far`."""
        axes = zip(coordinates, far, self.flips, strict=True)
        flipped = [last - at if flips else at for at, last, flips in axes]
        return tuple(flipped[axis] for axis in self.order)

    @property
    def is_reflection(self) -> bool:
        """Whether it flips one axis, or exchanges two about a diagonal."""
        moved = [axis for axis, other in enumerate(self.order) if axis != other]
        flipped = [axis for axis, flips in enumerate(self.flips) if flips]
        return len(moved) == 2 and flipped in ([], moved) if moved else len(flipped) == 1


def flip(*flips: bool) -> Symmetry:
    return Symmetry(flips, tuple(range(len(flips))))


def outline_symmetries(board: Board) -> list[Symmetry]:
    """Those that keep the board's sides and seams, whatever its holes. The identity is first."""
    axes = tuple(range(len(board.sides)))
    orders = [
        order
        for order in permutations(axes)
        if tuple(board.sides[axis] for axis in order) == board.sides
        and (order == axes or board.wrap in (None, "torus"))  # other seams tell rows from columns
    ]
    every_flip = list(product((False, True), repeat=len(axes)))
    return [Symmetry(flips, order) for order in orders for flips in every_flip]


def keeps_holes(board: Board, symmetry: Symmetry) -> bool:
    far = far_corner(board)
    return all(symmetry.image(hole, far) in board.holes for hole in board.holes)


def board_symmetries(board: Board) -> list[Symmetry]:
    return [symmetry for symmetry in outline_symmetries(board) if keeps_holes(board, symmetry)]


def named_symmetries(board: Board, name: str) -> list[Symmetry]:
    """The outline's `"half"` or `"quarter"` turn, or each `"mirror"`. A box turns in each layer."""
    outline, layers = outline_symmetries(board), len(board.sides) - 2
    if name == "mirror":
        return [symmetry for symmetry in outline if symmetry.is_reflection]
    still = (False,) * layers
    quarter = Symmetry((*still, True, False), (*range(layers), layers + 1, layers))
    turn = {"half": flip(*still, True, True), "quarter": quarter}[name]
    return [turn] if turn in outline else []
