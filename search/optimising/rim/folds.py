"""An inside whose lines are folded, so that they meet every side at its cheap angle.

Parallel lines cross often where they meet a side at a shallow angle, and they do so on two sides.
Here they bend along the diagonals and the middle lines, where they do not cross. The idea is from
Mamano's MinCrossingsKnightsTour (bounds-2026).
"""

from itertools import chain, cycle

import numpy as np
from numpy.typing import NDArray

from ....model.network import NONE, Ints
from .fields import Field, exchange

FOLDED = Field((1, -1))  # the beam meets its lines in their order along a diagonal

_STEEP, _SHALLOW = (-2, -1), (-1, -2)  # the leaps towards the top left corner


def folded(inside: NDArray[np.bool_]) -> Ints:
    """The mates of each square of an even square board, as `fields.laid` gives them."""
    side = len(inside)
    numbers = np.arange(inside.size, dtype=np.int32).reshape(side, side)
    views = [np.rot90(numbers, quarter) for quarter in range(4)]
    row, col = np.indices((side // 2, side // 2)).reshape(2, -1)
    steep = col > row + 1
    to_row, to_col = row + np.where(steep, 2, -1), col + np.where(steep, 1, -2)
    on_board = np.minimum(to_row, to_col) >= 0
    mates = np.full((inside.size + 1, 2), NONE, np.int32)
    for view in views:
        tails, heads = view[row, col][on_board], view[to_row, to_col][on_board]
        fixed = inside.flat[tails] | inside.flat[heads]
        mates[tails[fixed], 0], mates[heads[fixed], 1] = heads[fixed], tails[fixed]
    for view in views:
        _lead_to_corner(mates, view, inside)
    return mates


def _lead_to_corner(mates: Ints, view: Ints, inside: NDArray[np.bool_]) -> None:
    """The folds leave a square near the centre short of a mate: pass that lack on to the band.

    It zigzags up the diagonal, at two crossings for every three rows. Other ways cost as little,
    but close many short cycles, and so would this one if it set out from an odd row.
    """
    start = len(view) // 2 - 2
    to_even_row = [(_STEEP, _SHALLOW)] * (start % 2)
    here = np.array([start, start])
    for taking, losing in chain(to_even_row, cycle([(_STEEP, _STEEP), (_SHALLOW, _SHALLOW)])):
        short, taken = view[*here], view[*here + taking]
        here = here + taking + losing
        lost = view[*here] if view[*here] in mates[taken] else NONE
        exchange(mates, short, taken, lost)
        if lost == NONE or not inside.flat[lost]:
            return
