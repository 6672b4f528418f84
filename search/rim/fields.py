"""The inside of the board, filled with lines: straight ones, or bent ones for fewer crossings.

Two leaps span a lattice, and a line along either of them stays in one coset of it. So each coset
can take either leap, and every square still lies on just one line.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, cycle, product

import numpy as np
from numpy.typing import NDArray

from ...model.network.arrays import NONE, Ints
from ...model.squares import Square

LEAPS = ((1, -2), (2, -1), (1, 2), (2, 1))  # the knight's, downwards
_STEEP, _SHALLOW = (-2, -1), (-1, -2)  # the leaps towards the top left corner


@dataclass(frozen=True)
class Field:
    """Lines along `leap`, but along `other` in the cosets that `turned` marks."""

    leap: Square
    other: Square = (0, 0)
    turned: tuple[bool, ...] = (False,)

    def line_of(self, row: Ints, col: Ints) -> Ints:
        """The number of the line along `leap`, which rises away from the top left corner."""
        return self.leap[0] * col - self.leap[1] * row


BENT = Field((1, -1))  # the beam meets its lines in their order along a diagonal


def parallel_fields(square: bool) -> list[Field]:
    """One for each direction, up to the board's symmetries. No two of its lines cross."""
    return [Field(leap) for leap in LEAPS[: 1 if square else 2]]


def woven_fields(square: bool) -> Iterator[Field]:
    """Those of two directions."""
    for leap in LEAPS[: 1 if square else 2]:
        for other in LEAPS[LEAPS.index(leap) + 1 :]:
            cosets = abs(leap[0] * other[1] - leap[1] * other[0])
            for turned in product((False, True), repeat=cosets):
                if any(turned) and not all(turned):
                    yield Field(leap, other, turned)


def mates_of(field: Field, inside: NDArray[np.bool_]) -> Ints:
    """`(squares + 1, 2)`: the mates of each square along its line, or NONE. The hub is last."""
    if field is BENT:
        return _bent_lines(inside)
    cols = inside.shape[1]
    squares = np.flatnonzero(inside).astype(np.int32)
    turned = np.array(field.turned)[field.line_of(*np.divmod(squares, cols)) % len(field.turned)]
    along, across = (down * cols + right for down, right in (field.leap, field.other))
    jumps = np.where(turned, across, along)
    mates = np.full((inside.size + 1, 2), NONE, np.int32)
    mates[squares, 0], mates[squares, 1] = squares - jumps, squares + jumps
    for side in (0, 1):
        leaving = squares[~inside.ravel()[mates[squares, side]]]
        mates[mates[leaving, side], 1 - side] = leaving
    return mates


def _bent_lines(inside: NDArray[np.bool_]) -> Ints:
    """Lines that meet every side of an even square board at its cheap angle.

    Parallel lines cross often where they meet a side at a shallow angle, and they do so on two
    sides. These bend along the diagonals and the middle lines, where they do not cross. The idea
    is from Mamano's MinCrossingsKnightsTour (bounds-2026).
    """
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
    """The bends leave a square near the centre short of a mate: pass that lack on to the band.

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
        _exchange(mates, short, taken, lost)
        if lost == NONE or not inside.flat[lost]:
            return


def attach_end(mates: Ints, end: int, inside: NDArray[np.bool_], rng: random.Random) -> bool:
    """Join a square to the hub, if that can be done.

    A square that has two mates gives one up. That one takes another square's, and so on along an
    alternating path, until the square that is short of a mate lies in the band.
    """
    hub, cols = inside.size, inside.shape[1]

    def depth(square: int) -> float:
        row, col = divmod(square, cols)
        return int(min(row, col, len(inside) - 1 - row, cols - 1 - col)) + rng.random()

    short, options = hub, [(end, lost) for lost in mates[end].tolist()]
    for _ in range(len(inside) + cols):
        taken, lost = min(options, key=lambda pair: -1 if NONE in pair else depth(pair[1]))
        _exchange(mates, short, taken, lost)
        if lost == NONE or not inside.flat[lost]:
            return True
        short, options = lost, list(_exchanges(mates, lost, cols))
    return False


def attach_move(mates: Ints, a: int, b: int, inside: NDArray[np.bool_], rng: random.Random) -> bool:
    """Make two squares mates, if that can be done. The hub must be free, and is left so."""
    if b in mates[a]:
        return True
    if not (attach_end(mates, a, inside, rng) and attach_end(mates, b, inside, rng)):
        return False
    hub = inside.size
    _replace(mates, a, hub, b)
    _replace(mates, b, hub, a)
    mates[hub] = NONE
    return True


def _exchanges(mates: Ints, taker: int, cols: int) -> Iterator[tuple[int, int]]:
    """Each square that one inside could take as a mate, with the mate which that one would lose."""
    for (down, right), sign in product(LEAPS, (1, -1)):
        taken = taker + sign * (down * cols + right)
        if taken not in mates[taker]:
            yield from ((taken, lost) for lost in mates[taken].tolist() if lost != len(mates) - 1)


def _exchange(mates: Ints, taker: int, taken: int, lost: int) -> None:
    _replace(mates, taker, NONE, taken)
    _replace(mates, taken, lost, taker)
    if lost != NONE:
        _replace(mates, lost, taken, NONE)


def _replace(mates: Ints, node: int, old: int, new: int) -> None:
    mates[node, int(mates[node, 0] != old)] = new
