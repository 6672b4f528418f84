"""`measure`: the features of one tour, or of a whole batch at once."""

import math
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, Generic, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from .board import MOST_SIDES, Board, board_of, is_plane
from .checker import geometry
from .checker.geometry import SYMMETRIES, Longs, Walks, are_moves, are_symmetric
from .demands import SymmetryName
from .places import as_place
from .result import Result, only_tour
from .tour import Tour
from .values import plural, quoted

Measure = Callable[[Walks, bool], NDArray[Any]]  # of walks that all close, or that all do not
Figure = TypeVar("Figure", int, Longs)  # of one tour, or of each in a batch

_PIECE = 1 << 15  # cells at a time: larger scratch arrays leave the cache, and cost page faults


class Measures(Generic[Figure]):
    """What `verify` reports of a tour, as `measure` returns it.

    Each figure is worked out when it is first read. For a batch, each is an array with an entry
    for each tour. The closing move counts in a tour that closes. What has no meaning on the board,
    such as crossings on a torus, is None.

    Examples:
        >>> ring = Tour(Board(3, 3, holes=["b2"]), "a1 b3 c1 a2 c3 b1 a3 c2".split())
        >>> measures = measure(ring)
        >>> measures.closed, measures.turns, measures.angles, measures.symmetry
        (True, 8, {37: 4, 53: 4}, 'quarter')
    """

    def __init__(self, board: Board, walks: Walks, is_batch: bool) -> None:
        self._board, self._walks, self._is_batch = board, walks, is_batch
        self._closed = are_moves(board, walks[:, -1], walks[:, 0]) & (walks.shape[1] >= 3)

    @property
    def closed(self) -> bool | NDArray[np.bool_]:
        """Whether the last square attacks the first."""
        return self._closed if self._is_batch else bool(self._closed[0])

    @cached_property
    def turns(self) -> Figure | None:
        """The squares at which the tour does not go straight on."""
        return None if self._board.wrap else self._shown(self._each(geometry.turns_of_each))

    @cached_property
    def crossings(self) -> Figure | None:
        """The pairs of moves that cross."""
        if not is_plane(self._board):
            return None
        crossings: Figure = self._shown(self._each(geometry.crossings_of_each))
        return crossings

    @cached_property
    def angles(self) -> dict[int, Figure] | None:
        """For each angle between a square's two moves, in whole degrees, how often it is made."""
        if self._board.wrap:
            return None
        leaps = np.array(sorted(geometry.offsets(self._board)), np.int64)
        angles, kinds = np.unique(_angles_between(leaps), return_inverse=True)
        tallies = self._each(partial(_corner_tallies, leaps, kinds.reshape(len(leaps), -1)))
        made = np.flatnonzero(tallies.any(axis=0))
        return {int(angles[kind]): self._shown(tallies[:, kind]) for kind in made}

    @cached_property
    def symmetry(self) -> SymmetryName | NDArray[np.object_] | None:
        """The first of `"quarter"`, `"half"` and `"mirror"` that keeps the moves, or None."""
        names = np.full(len(self._walks), None, object)
        for name in reversed(SYMMETRIES):
            names[self._each(partial(are_symmetric, self._board, name))] = name
        return names if self._is_batch else names[0]

    @cached_property
    def row_sum(self) -> Figure | None:
        """The sum of the steps, from 1, that all rows share, or None; in a batch, 0 for none."""
        return self._line_sum(along=-1)

    @cached_property
    def column_sum(self) -> Figure | None:
        """The same for the columns."""
        return self._line_sum(along=-2)

    def __repr__(self) -> str:
        if self._is_batch:
            return f"<Measures of {plural(len(self._walks), 'tour')}>"
        names = "closed", "turns", "crossings", "angles", "symmetry", "row_sum", "column_sum"
        return f"Measures({', '.join(f'{name}={getattr(self, name)!r}' for name in names)})"

    def _line_sum(self, along: int) -> Figure | None:
        def shared_sums(walks: Walks, _: bool) -> Longs:
            sums = geometry.line_sums(self._board, walks, along)
            return np.where((sums == sums[:, :1]).all(axis=1), sums[:, 0], 0)

        shared: Figure = self._shown(self._each(shared_sums))
        return shared if self._is_batch else shared or None

    def _each(self, measure: Measure) -> NDArray[Any]:
        """The measure of every walk, taken apart for those that close and those that do not."""
        closed, walks = self._closed, self._walks
        most = 1 + _PIECE // math.prod(self._board.sides)  # even a short walk may fill a grid

        def measured(some: Walks, closes: bool) -> NDArray[Any]:
            pieces = np.array_split(some, 1 + len(some) // most)
            return np.concatenate([measure(piece, closes) for piece in pieces])

        if closed.all() or not closed.any():
            return measured(walks, bool(closed.any()))
        parts = measured(walks[~closed], False), measured(walks[closed], True)
        return np.concatenate(parts)[np.argsort(np.argsort(closed, kind="stable"))]

    def _shown(self, values: NDArray[Any]) -> Any:
        return values if self._is_batch else values.item()


@overload
def measure(tour: Result | Tour, board: Board | str | None = None) -> Measures[int]: ...
@overload
def measure(tour: NDArray[np.integer], board: Board | str | None = None) -> Measures[Longs]: ...
def measure(tour: Any, board: Any = None) -> Measures[Any]:
    """The turns, crossings, angles, symmetry and line sums of a tour, or of a batch of them.

    A tour gives numbers, and a batch arrays. A tour of a graph is a ValueError, and so is a step
    that is no move on the board.

    Args:
        tour: A `Tour` of a board, a `Result` that has one, or an array as `tour_batches` yields.
        board: The board of a batch. By default it is the knight's, as large as the tours reach,
            so give it for walks that leave squares out.

    Examples:
        >>> batches = tour_batches(Problem(Board(6, 6), closed=True))
        >>> min(int(measure(batch).turns.min()) for batch in batches)
        32
    """
    tour = only_tour(tour, "measure") if isinstance(tour, Result) else tour
    board = as_place(board)
    if isinstance(tour, Tour):
        if tour.board is None:
            raise ValueError("a tour is measured on a board: a graph has no geometry")
        board, walks = board or tour.board, tour.squares[None]
    else:
        walks = np.asarray(tour)
        if walks.ndim != 3 or walks.dtype.kind not in "iu" or not 2 <= walks.shape[2] <= MOST_SIDES:
            raise ValueError(f"expected a Tour, or a batch from tour_batches, not {quoted(tour)}")
        walks = walks.astype(np.result_type(walks, np.int32), copy=False)
        board = board or board_of([int(axis.max(initial=0)) + 1 for axis in walks.T])
    if not isinstance(board, Board):
        raise ValueError(f"board must be a Board, not {quoted(board)}")
    fits = walks.shape[1] and walks.shape[2] == len(board.sides) and walks.min(initial=0) >= 0
    within = fits and np.less([axis.max(initial=0) for axis in walks.T], board.sides).all()
    if not (within and are_moves(board, walks[:, :-1], walks[:, 1:]).all()):
        raise ValueError(
            f"these are no walks on {board!r}: pass their board, or let verify name the fault"
        )
    return Measures(board, walks, is_batch=not isinstance(tour, Tour))


def _angles_between(leaps: Longs) -> Longs:
    """In degrees, for each leap into a square and each leap out of it."""
    directions = leaps / np.linalg.norm(leaps, axis=1, keepdims=True)
    cosines = (-directions @ directions.T).clip(-1, 1)
    return np.asarray(np.degrees(np.arccos(cosines)).round(), np.int64)


def _corner_tallies(leaps: Longs, kinds: Longs, walks: Walks, closed: bool) -> Longs:
    """How many corners of each kind each walk has. `kinds` has one for each pair of `leaps`."""
    # An offset is coded by the rank of each of its legs, so the codes follow the sorted leaps.
    legs, codes, leap_codes = np.unique(leaps), np.zeros(1, np.intp), np.zeros(1, np.intp)
    for axis in range(leaps.shape[1]):
        tails, heads = geometry.moves_of(walks[..., axis, None], closed)
        codes = codes * len(legs) + np.searchsorted(legs, (heads - tails)[..., 0])
        leap_codes = leap_codes * len(legs) + np.searchsorted(legs, leaps[:, axis])
    before, after = geometry.corners(np.searchsorted(leap_codes, codes), closed)
    count = int(kinds.max()) + 1
    cells = kinds[before, after] + count * np.arange(len(walks))[:, None]
    return np.bincount(cells.ravel(), minlength=count * len(walks)).reshape(-1, count)
