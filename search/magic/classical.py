"""The knight's magic tours as they were first built: of regular quartes, and extended by braids.

The *core* is a board of 8x8, 8x10 or 10x8. Strips of four lines then lead to every larger board
that the theorems leave: even sides, and not both 4k + 2. This misses tours, and proves nothing.
"""

from collections.abc import Iterator
from itertools import product

from ...model.board import Board
from ...model.demands import TWO_WAY
from ...model.network import Ints
from ...model.network.arrays import Network, build_network, pins
from ...model.network.geometry import knights_rectangle
from ...model.problem import Problem, honours
from ...model.runtime.run import Run
from . import LARGEST
from .backtracking import MagicSearch
from .braids import STRIP, extended
from .grids import grid_of, images, path_of
from .sifting import meets_demands

_LEAST_SIDE = 8
_KEPT_BY_BRAIDS = TWO_WAY | frozenset(
    {"magic", "start", "end", "closed", "strictly_open", "forbidden"}
)


def suits_braids(problem: Problem) -> bool:
    """Whether a tour of the core may be extended to meet the demands, at any size."""
    core = _core(problem)
    return core not in (None, problem.board) and problem.magic and honours(_KEPT_BY_BRAIDS, problem)


def classical_paths(network: Network, run: Run) -> Iterator[Ints]:
    """Some of the tours that meet the demands, perhaps none, and perhaps one twice."""
    if suits_braids(network.problem):
        paths = map(path_of, _extensions(network, run))
        yield from (path for path in paths if meets_demands(network, path))
    if _core(network.problem) and network.size <= LARGEST:
        yield from MagicSearch(network, run).paths(regular=True)


def _core(problem: Problem) -> Board | None:
    board = knights_rectangle(problem)
    if board is None or min(board.sides) < _LEAST_SIDE:
        return None
    over = [side % STRIP for side in board.sides]
    return (
        Board(*(_LEAST_SIDE + lines for lines in over))
        if sorted(over) in ([0, 0], [0, 2])
        else None
    )


def _extensions(network: Network, run: Run) -> Iterator[Ints]:
    """From regular tours of a core that lies within the board, and holds both its ends."""
    problem, board, core = network.problem, network.problem.board, _core(network.problem)
    assert board
    assert core
    ends = {min(step, core.size): divmod(node, board.cols) for step, node in pins(network).items()}
    bare = problem.replace(board=core, start=None, end=None, forbidden=())
    for top, left in product(
        _offsets(board.rows, core.rows, [row for row, _ in ends.values()]),
        _offsets(board.cols, core.cols, [col for _, col in ends.values()]),
    ):
        margins = board.cols - core.cols - left, board.rows - core.rows - top, left, top
        clues = {step: (row - top, col - left) for step, (row, col) in ends.items()}
        inner = build_network(bare.replace(clues=clues), run, from_geometry=True)
        for path in MagicSearch(inner, run).paths(regular=True):
            grid = grid_of(path, core.rows, core.cols)
            for image in [grid] if ends else images(grid):
                yield from extended(image, margins, run)


def _offsets(side: int, core_side: int, held: list[int]) -> list[int]:
    """Where along a side the core holds these lines, and leaves whole strips beside it."""
    if not held:
        return [0]
    every = range(0, side - core_side + 1, STRIP)
    return [at for at in every if at <= min(held) and max(held) < at + core_side]
