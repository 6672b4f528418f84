"""Finds a magic tour, or lists them all, by whichever method suits the board."""

from collections.abc import Iterator
from dataclasses import replace

from ...model.network import Ints
from ...model.network.arrays import Network
from ...model.network.geometry import knights_rectangle
from ...model.primitives import ENDS, SYMMETRY
from ...model.problem import Problem, refuse_unhonoured
from ...model.proofs.ladder import Ladder
from ...model.result import Outcome, Status
from ...model.runtime.run import Run
from ..filters import meets_other_demands
from . import HONOURS, LARGEST
from .backtracking import MagicSearch
from .classical import classical_paths, path_of
from .four_rows import MOST_COLUMNS, four_row_grids

_BARE = ENDS | SYMMETRY | {"strictly_open", "magic"}
_FEW_TRIES = 30_000_000  # about a second, after which another method has the better chance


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
    """Every magic tour, unchecked, as rows of node numbers."""
    refuse_unhonoured(HONOURS, network.problem, "the search for magic tours")
    if network.size > LARGEST:
        raise ValueError(
            f"magic tours are listed on up to {LARGEST:,} squares, not {network.size:,}"
        )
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
    return short == 4 and long % 2 == 0 and long <= MOST_COLUMNS


def _four_row_paths(network: Network, run: Run) -> Iterator[Ints]:
    board = network.problem.board
    assert board
    for grid in four_row_grids(max(board.sides), run):
        path = path_of(grid if board.rows == 4 else grid.T)
        if meets_other_demands(network, path):
            yield path
