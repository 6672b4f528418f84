"""The knight's magic tours as they were first built: of regular quartes, and extended by braids.

The *core* is a board of 8x8, 8x10 or 10x8. Strips of four lines then lead to every larger board
that the theorems leave: even sides, and not both 4k + 2. This misses tours, and proves nothing.

Cut the board into blocks of 2x2. A *braid* is four moves that lead from the squares of one block to
those of the block beside it. Where one runs along the edge, its four strands can make a detour
through every block of a new strip. If two strands run each way, what one gains in a line the other
loses, and the tour often stays magic. Its first and last squares stay where they are.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np

from ...model.network.arrays import Ints, Longs, Network, build_network, pins
from ...model.problem import Problem
from ...model.runtime import Run
from ..filters import meets_other_demands
from . import LARGEST, STRIP, core_of, suits_braids
from .backtracking import MagicSearch


def classical_paths(network: Network, run: Run) -> Iterator[Ints]:
    """Some of the tours that meet the demands, perhaps none, and perhaps one twice."""
    if suits_braids(network.problem):
        paths = map(path_of, _extensions(network, run))
        both_ways = (each for path in paths for each in (path, path[::-1].copy()))
        yield from (path for path in both_ways if meets_other_demands(network, path))
    if core_of(network.problem) and network.size <= LARGEST:
        yield from MagicSearch(network, run).paths(regular=True)


def _extensions(network: Network, run: Run) -> Iterator[Ints]:
    """From regular tours of a core that lies within the board, and holds every given step.

    The core goes first where it holds the most required moves. The strips may make the others.
    """
    problem, board, core = network.problem, network.problem.board, core_of(network.problem)
    assert board
    assert core
    # The detours come after the early steps, and before the late ones.
    added = board.size - core.size
    given = {
        step - added * (2 * step > board.size): divmod(node, board.cols)
        for step, node in pins(network).items()
    }
    if not all(1 <= step <= core.size for step in given):
        return

    def moves_within(corner: tuple[int, int]) -> list[Any]:
        moves = network.squares[network.required] - corner
        return list(moves[((moves >= 0) & (moves < core.sides)).all(axis=(1, 2))].tolist())

    corners: Iterable[tuple[int, int]] = product(
        _offsets(board.rows, core.rows, [row for row, _ in given.values()]),
        _offsets(board.cols, core.cols, [col for _, col in given.values()]),
    )
    if len(network.required):
        corners = sorted(corners, key=lambda corner: -len(moves_within(corner)))
    for top, left in corners:
        margins = board.cols - core.cols - left, board.rows - core.rows - top, left, top
        inner = Problem(
            core,
            magic=True,
            closed=problem.closed,
            strictly_open=problem.strictly_open,
            clues={step: (row - top, col - left) for step, (row, col) in given.items()},
            required=moves_within((top, left)),
        )
        search = MagicSearch(build_network(inner, run, from_geometry=True), run)
        for path in search.paths(regular=True):
            grid = grid_of(path, core.rows, core.cols)
            for image in [grid] if given else images(grid):
                yield from extended(image, margins, run)


def _offsets(side: int, core_side: int, held: list[int]) -> list[int]:
    """Where along a side the core holds these lines, and leaves whole strips beside it."""
    every = range(0, side - core_side + 1, STRIP)
    return [at for at in every if all(at <= line < at + core_side for line in held)]


def extended(grid: Ints, margins: Sequence[int], run: Run) -> Iterator[Ints]:
    """Magic tours with so many more lines to the right, below, to the left and above."""
    if not any(margins):
        yield grid
    for side in np.flatnonzero(margins).tolist():
        turned = np.rot90(grid, side)
        detours = (_with_detour(turned, top, margins[side]) for top in _braids(turned, run))
        if (wider := next(filter(is_magic, detours), None)) is not None:
            rest = [0 if other == side else margin for other, margin in enumerate(margins)]
            yield from extended(np.rot90(wider, -side), rest, run)


def _braids(grid: Ints, run: Run) -> Iterator[int]:
    """The top row of each braid in the last two columns."""
    for top in range(0, len(grid) - 2, 2):
        upper, lower = _strand_ends(grid, top)
        if (abs(upper - lower) == 1).all():
            run.check()
            yield top


def _strand_ends(grid: Ints, top: int) -> tuple[Ints, Ints]:
    """Two blocks at the right edge, the lower one mirrored: like places are then a move apart."""
    return grid[top : top + 2, -2:], grid[top + 2 : top + 4, :-3:-1]


def _with_detour(grid: Ints, top: int, width: int) -> Ints:
    """Each strand of the braid from row `top` downwards goes round the strip on its way."""
    rows, cols = grid.shape
    down, across = _round_trip(rows // 2, width // 2, top // 2).T
    upper, lower = _strand_ends(grid, top)
    departures = np.sort(np.minimum(upper, lower), axis=None)
    wider = np.empty((rows, cols + width), np.int32)
    wider[:, :cols] = grid + len(down) * departures.searchsorted(grid)
    for row, col in product(range(2), repeat=2):
        # A move to the next block across changes a strand's row in the block, and so for columns.
        strand_rows = 2 * down + (row + across + 1) % 2
        strand_cols = cols + 2 * across + (col + down - top // 2) % 2
        onward = (lower[row, col] - upper[row, col]) * np.arange(1, len(down) + 1)
        wider[strand_rows, strand_cols] = wider[top + row, cols - 2 + col] + onward
    return wider


def _round_trip(rows: int, cols: int, row: int) -> Longs:
    """A rook's path through a rectangle of blocks, from `(row, 0)` to the block below that.

    It goes up, along the top, and back through the columns, whose number is even, like a comb.
    """
    blocks = np.moveaxis(np.indices((rows, cols)), 0, -1)
    teeth = [blocks[1:, col][:: 1 if col % 2 else -1] for col in reversed(range(cols))]
    cycle = np.concatenate([blocks[0], *teeth])
    return np.roll(cycle, row, axis=0)


def grid_of(path: Ints, rows: int, cols: int) -> Ints:
    """The step, from 1, on each square of a full rectangle."""
    return (np.argsort(path) + 1).astype(np.int32).reshape(rows, cols)


def path_of(grid: Ints) -> Ints:
    return np.argsort(grid, axis=None).astype(np.int32)


def is_magic(grid: Ints) -> bool:
    return not any(np.ptp(grid.sum(axis=axis, dtype=np.int64)) for axis in (0, 1))


def images(grid: Ints) -> list[Ints]:
    """Under each turn, and then each mirror. The order decides which tour a seed gives."""
    every = (np.rot90(side, quarters) for side in (grid, grid.T) for quarters in range(4))
    return [image for image in every if image.shape == grid.shape]
