"""The checker's own copy of a board's symmetries."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, islice

import numpy as np
from numpy.typing import NDArray

from ..board import Board
from .geometry import cell_numbers
from .measures import Walks, move_keys

SYMMETRIES = ("quarter", "half", "mirror")
_PROBES_APART, _MOST_PROBES = 20_000, 8  # each probe reads all the moves


def images(board: Board, squares: Walks, symmetry: str) -> Iterator[Walks]:
    """The squares under each turn or reflection of that name which the board's outline has."""
    sides, row, col = board.sides, len(board.sides) - 2, len(board.sides) - 1

    def image(flipped: Iterable[int], exchanged: Sequence[int] = ()) -> Walks:
        result = squares.copy()
        for axis in flipped:
            result[..., axis] = sides[axis] - 1 - squares[..., axis]
        result[..., list(exchanged)] = result[..., list(exchanged)[::-1]]
        return result

    axes = range(len(sides))
    diagonals = [(a, b) for a, b in combinations(axes, 2) if sides[a] == sides[b]]
    if board.wrap not in (None, "torus"):
        diagonals = []
    if symmetry == "half":
        yield image([row, col])
    elif symmetry == "quarter" and (row, col) in diagonals:
        yield image([row], [row, col])
    elif symmetry == "mirror":
        yield from (image([axis]) for axis in axes)
        yield from (image(flipped, pair) for pair in diagonals for flipped in ((), pair))


def are_symmetric(board: Board, symmetry: str, walks: Walks, closed: bool) -> NDArray[np.bool_]:
    """For each walk, whether a symmetry of that name maps its moves onto themselves."""

    def keys(walks: Walks) -> NDArray[np.int64]:
        """A lone square stands for a move to itself."""
        cells = cell_numbers(board, walks)
        moves = move_keys(board, cells, np.roll(cells, -1, axis=1))
        return moves if closed or walks.shape[1] == 1 else moves[:, :-1]

    def image_keys(walks: Walks, number: int) -> NDArray[np.int64]:
        return keys(next(islice(images(board, walks, symmetry), number, None)))

    own, found = keys(walks), np.zeros(len(walks), np.bool_)
    for number, _ in enumerate(images(board, walks[:0], symmetry)):
        # To look for the images of a few moves spares most of the sorting.
        likely = np.arange(len(walks))
        for at in range(0, walks.shape[1] - 1, _PROBES_APART)[:_MOST_PROBES]:
            probe = image_keys(walks[likely, at : at + 2], number)[:, :1]
            likely = likely[(own[likely] == probe).any(axis=1)]
        if len(likely):
            image = image_keys(walks[likely], number)
            found[likely] |= (np.sort(own[likely]) == np.sort(image)).all(axis=1)
    return found
