"""The knight's magic tours of four rows, as pairs of half tours with matching sums.

No move joins two outer rows, so a tour of 4xn starts on one, covers the outer squares of one colour
with the inner squares of the other, and only then moves to the rest. The rest is the first half
upside down, and read backwards it is a half tour too. Each line has as many squares in one half as
in the other, so the tour is magic just when the two half tours give each line the same sum.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.typing import NDArray

from ...model.board import Board
from ...model.network import Ints
from ...model.network.arrays import build_network
from ...model.problem import Problem
from ...model.runtime.run import Run
from ..listing.propagation import path_batches
from .classical import images, is_magic

MOST_COLUMNS = 26  # the hashes then take about 1 GB, and two more columns over four times that

Hashes = NDArray[np.uint64]


def four_row_grids(cols: int, run: Run) -> Iterator[Ints]:
    """Every magic tour of 4 by `cols`, an even number, as the step on each square."""
    chance = np.random.default_rng(run.seed)
    by_row, by_col = (chance.integers(2**63, size=n, dtype=np.uint64) for n in (4, cols))
    weights, steps = by_row[:, None] + by_col, np.arange(1, 2 * cols + 1)
    # The halves end two columns apart. Mirror images give the tours that do so on the right.
    for col in chance.permutation(cols // 2 - 1).tolist():
        run.report(f"matching the half tours that end in columns {col} and {col + 2}")
        firsts = HalfTours(weights, col, run, upside_down=False)
        seconds = HalfTours(weights, col + 2, run, upside_down=True)
        for first, second in _matches(firsts, seconds):
            grid = np.empty((4, cols), np.int32)
            grid[tuple(first.T)], grid[tuple(second.T)] = steps, 4 * cols + 1 - steps
            if is_magic(grid):  # or else the hashes were equal by chance
                for numbered in grid, grid.size + 1 - grid:
                    yield from images(numbered)


class HalfTours:
    """Those that end on an inner square of one column. A hash stands for the sums of all lines."""

    def __init__(self, weights: Hashes, col: int, run: Run, *, upside_down: bool) -> None:
        cols = weights.shape[1]
        holes = [
            (row, at)
            for row, at in product(range(4), range(cols))
            if (row // 2 + at) % 2 != upside_down
        ]
        board = Board(4, cols, holes=holes)
        end = (1, col) if (1, col) in board else (2, col)
        self.network = build_network(Problem(board, end=end), run, from_geometry=True)
        self.weights, self.run = weights[tuple(self.network.squares.T)], run

    def __iter__(self) -> Iterator[tuple[Ints, Hashes]]:
        steps = np.arange(self.network.size, dtype=np.uint64)
        for paths in path_batches(self.network, self.run):
            yield paths, self.weights.take(paths) @ steps

    def having(self, wanted: Hashes) -> Iterator[tuple[Ints, int]]:
        """The squares and the hash of each whose hash is among these, which are sorted."""
        for paths, hashes in self if len(wanted) else ():
            found = wanted.take(wanted.searchsorted(hashes), mode="clip") == hashes
            yield from zip(self.network.squares[paths[found]], hashes[found].tolist(), strict=True)


def _matches(firsts: HalfTours, seconds: HalfTours) -> Iterator[tuple[Ints, Ints]]:
    """The pairs with one hash. To list the seconds twice takes far less room than to keep them."""
    hashes = np.concatenate([np.empty(0, np.uint64), *(hashes for _, hashes in seconds)])
    hashes.sort()
    matched = defaultdict(list)
    for first, its_hash in firsts.having(hashes):
        matched[its_hash].append(first)
    for second, its_hash in seconds.having(np.array(sorted(matched), np.uint64)):
        yield from ((first, second) for first in matched[its_hash])
