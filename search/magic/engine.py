"""Finds a magic tour, or lists them all, by whichever method suits the board.

The knight's magic tours of four rows are found as pairs of half tours with matching sums.

No move joins two outer rows, so a tour of 4xn starts on one, covers the outer squares of one colour
with the inner squares of the other, and only then moves to the rest. The rest is the first half
upside down, and read backwards it is a half tour too. Each line has as many squares in one half as
in the other, so the tour is magic just when the two half tours give each line the same sum.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np
from numpy.typing import NDArray

from ...model.board import Board
from ...model.network.arrays import Ints, Network, build_network, knights_rectangle
from ...model.primitives import ENDS, SYMMETRY
from ...model.problem import Problem
from ...model.proofs.ladder import Ladder
from ...model.result import Outcome, Status
from ...model.runtime import Run
from ..filters import meets_other_demands
from ..listing.propagation import path_batches
from . import LARGEST
from .backtracking import MagicSearch
from .classical import classical_paths, images, is_magic, path_of

_BARE = ENDS | SYMMETRY | {"strictly_open", "magic"}
_FEW_TRIES = 30_000_000  # about a second, after which another method has the better chance
_MOST_COLUMNS = 26  # the hashes then take about 1 GB, and two more columns over four times that

Hashes = NDArray[np.uint64]


def magic(problem: Problem, run: Run) -> Outcome:
    ladder = Ladder(problem, run)
    gave_up = Outcome(Status.UNKNOWN, reason="the search for a magic tour gave up")
    return ladder.climb() or magic_tour(ladder) or gave_up


def magic_tour(ladder: Ladder) -> Outcome | None:
    """A tour, a proof by exhaustion that there is none, or None where CP-SAT is to go on."""
    problem, network, run = ladder.problem, ladder.network, ladder.run
    for path in classical_paths(network, run):
        return Outcome(Status.FOUND, path)
    if network.size > LARGEST:
        return None
    # CP-SAT reasons better from scattered clues and moves, but is lost on a bare knight's board.
    is_bare = knights_rectangle(problem) and network.suits(_BARE)
    by_halves = _has_four_rows(problem)
    if not (by_halves and is_bare):
        search = MagicSearch(network, run, None if is_bare else _FEW_TRIES)
        outcome = _first(search.paths())
        if not search.gave_up:
            return replace(outcome, nodes=search.tries)
    return _first(_four_row_paths(network, run)) if by_halves else None


def magic_batches(network: Network, run: Run) -> Iterator[Ints]:
    """Every magic tour, unchecked, as rows of node numbers. The problem must have been admitted."""
    if _has_four_rows(network.problem):
        return (path[None] for path in _four_row_paths(network, run))
    return (path[None] for path in MagicSearch(network, run).paths())


def _first(every_tour: Iterator[Ints]) -> Outcome:
    for path in every_tour:
        return Outcome(Status.FOUND, path)
    reason = "an exhaustive search found no magic tour that meets the demands"
    return Outcome(Status.IMPOSSIBLE, reason=reason)


def _has_four_rows(problem: Problem) -> bool:
    """Or four columns."""
    board = knights_rectangle(problem)
    if board is None:
        return False
    short, long = sorted(board.sides)
    return short == 4 and long % 2 == 0 and long <= _MOST_COLUMNS


def _four_row_paths(network: Network, run: Run) -> Iterator[Ints]:
    board = network.problem.board
    assert board
    for grid in four_row_grids(max(board.sides), run):
        path = path_of(grid if board.rows == 4 else grid.T)
        if meets_other_demands(network, path):
            yield path


def four_row_grids(cols: int, run: Run) -> Iterator[Ints]:
    """Every magic tour of 4 by `cols`, an even number, as the step on each square."""
    chance = run.load("numpy.random").default_rng(run.seed)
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
