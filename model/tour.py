"""A sequence of squares on a board, or of nodes in a graph."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import FrozenInstanceError
from functools import cache, cached_property
from itertools import chain, pairwise
from operator import indexOf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .board import LONGEST_SIDE, Board, blank_grid, far_corner
from .graph import Graph, frozen_copy
from .grid import LARGEST_PRINTED, grid_text
from .places import Move, Place, as_place, is_move
from .shown import Shown
from .squares import Node, Square, parse_square
from .symmetries import board_symmetries
from .values import quoted

Squares = NDArray[np.int32]  # (n, 2): a row and a column for each step; in a box, more
Moves = NDArray[np.uint8]  # indices into a list of offsets
Route = list[tuple[Moves, int]]  # a walk, run-length encoded: moves, and how often they repeat

PIECE = 1 << 16  # steps handled at a time: small enough to stay in the processor's cache
_ONE_WORD = np.array([1, 2**32])


class Trail:
    """A walk at one byte a step or less: from `origin`, move `k` goes by `offsets[moves[k]]`."""

    def __init__(self, origin: Square, offsets: Squares, moves: Moves | Route) -> None:
        self.origin, self.offsets = origin, offsets
        self.route = moves if isinstance(moves, list) else [(moves, 1)]

    @property
    def moves(self) -> Moves:
        return written_out(self.route)

    def __len__(self) -> int:
        return sum(len(moves) * times for moves, times in self.route) + 1

    def pieces(self) -> Iterator[Squares]:
        """The squares, a run at a time. Users and the checker get them from here alone."""
        yield np.array([self.origin], np.int32)
        # With a row and a column in one word, a single running sum gives both.
        jumps, here = self.offsets @ _ONE_WORD, self.origin @ _ONE_WORD
        for moves, times in self.route:
            for sums in _running_sums(jumps, moves, times):
                words = sums + here
                here = words[-1]
                yield words.astype("<i8", copy=False).view("<i4").reshape(-1, 2)

    def square(self, position: int) -> Square:
        """The square after `position` moves."""
        for piece in self.pieces():
            if position < len(piece):
                break
            position -= len(piece)
        return int(piece[position, 0]), int(piece[position, 1])


def _running_sums(jumps: NDArray[np.int64], moves: Moves, times: int) -> Iterator[Any]:
    """The sums within each piece of some repeated moves. A piece that recurs is summed once."""
    total = len(moves) * times
    if 0 < len(moves) < PIECE:
        moves = np.tile(moves, min(times, PIECE // len(moves)))

    def sums(at: int) -> NDArray[np.int64]:
        words = jumps.take(moves[at : at + PIECE])
        return np.cumsum(words, out=words)

    recalled = cache(sums) if times >= jumps.itemsize else sums  # within a byte a step
    done = 0
    while done < total:
        yield (piece := recalled(done % len(moves))[: total - done])
        done += len(piece)


def written_out(route: Route) -> Moves:
    written, at = np.empty(sum(len(moves) * times for moves, times in route), np.uint8), 0
    for moves, times in route:
        written[at : at + len(moves) * times].reshape(times, len(moves))[:] = moves
        at += len(moves) * times
    return written


class Tour(Shown):
    """Squares in visiting order. Those that the library returns are checked; `verify` any other.

    A tour prints as the numbered board, draws itself in a notebook, and is a sequence of
    `(row, col)` pairs, or of a graph's nodes.

    Args:
        board: A `Board`, a `Box` or a networkx graph. For a graph, the attribute is None.
        squares: Coordinates, chess names or nodes, or else a ValueError. No move is checked here.

    Examples:
        >>> tour = Tour(Board(3, 3), ["a3", "c2", "a1"])
        >>> print(tour)
        1 . .
        . . 2
        3 . .
        >>> list(tour), tour.closed
        ([(0, 0), (1, 2), (2, 0)], False)
        >>> "c2" in tour, tour.index("c2"), tour.moves
        (True, 1, [((0, 0), (1, 2)), ((1, 2), (2, 0))])
    """

    board: Board | None
    _graph: "Graph | None"
    _steps: Squares | Trail | tuple[Node, ...]

    def __init__(self, board: "Place | str", squares: Iterable[Node] | Trail) -> None:
        if isinstance(squares, str | bytes) or not isinstance(squares, Iterable | Trail):
            raise ValueError(f"a tour is a sequence of squares, not {quoted(squares)}")
        if isinstance(place := as_place(board), Board):
            steps = squares if isinstance(squares, Trail) else _square_array(squares, place.sides)
            vars(self).update(board=place, _graph=None, _steps=steps)
        else:
            assert not isinstance(squares, Trail)
            vars(self).update(board=None, _graph=frozen_copy(place), _steps=tuple(squares))

    @cached_property
    def squares(self) -> Squares:
        """A read-only array with a row of coordinates for each step, made when first asked for."""
        if isinstance(self._steps, tuple):
            raise AttributeError("a tour of a graph has no squares: list(tour) gives its nodes")
        if not isinstance(self._steps, Trail):
            return self._steps
        squares, at = np.empty((len(self), 2), np.int32), 0
        for piece in self._steps.pieces():
            squares[at : at + len(piece)] = piece
            at += len(piece)
        squares.flags.writeable = False
        return squares

    @cached_property
    def closed(self) -> bool:
        """Whether the last square attacks the first, with three squares or more."""
        return len(self) >= 3 and is_move(place_of(self), self[-1], self[0])

    @property
    def moves(self) -> list[Move]:
        """Each move as a pair of squares, from the first square to the last: no closing move."""
        return list(pairwise(self))

    def index(self, square: Node) -> int:
        """The square's place from 0, as in a list. A ValueError if the tour does not visit it."""
        node = parse_square(square, self.board.sides) if self.board else square
        if node not in iter(self):
            raise ValueError(f"{quoted(square)} is not on the tour")
        return indexOf(self, node)

    def __contains__(self, square: Node) -> bool:
        with suppress(ValueError):
            return self.index(square) >= 0
        return False

    def canonical(self, *, closed: bool | None = None) -> "Tour":
        """The same tour for all that differ only by reversal, or by a turn or mirror of the board.

        It is the first of its class, in the order of the squares. A tour that leaves the board is
        a ValueError.

        Args:
            closed: By default a tour that closes is taken as a cycle, whatever its first square.
                False takes it as a path. True is a ValueError if it does not close.

        Examples:
            >>> len({tour.canonical() for tour in tours(Board(3, 4))})
            3
        """
        if closed and not self.closed:
            raise ValueError("the tour does not close, so it is no cycle")
        as_cycle = self.closed and closed is not False

        def least(walks: Iterable[Any]) -> Any:
            begun = (np.roll(way, -int(way.argmin())) if as_cycle else way for way in walks)
            return min(begun, key=lambda way: way.astype(">i8").tobytes())  # in dictionary order

        if self.board is None:
            nodes = list(place_of(self))
            number = {node: at for at, node in enumerate(nodes)}
            if strays := [node for node in self if node not in number]:
                raise ValueError(f"{quoted(strays[0])} is not a node of the graph")
            walk = np.array([number[node] for node in self], np.int64)
            reverses = self._graph is not None and not self._graph.is_directed()
            first = least([walk, walk[::-1]] if reverses else [walk])
            return Tour(place_of(self), [nodes[at] for at in first.tolist()])
        sides, far = self.board.sides, far_corner(self.board)
        if ((self.squares < 0) | (self.squares > far)).any():
            raise ValueError("the tour leaves the board")
        images = (symmetry.image(self.squares.T, far) for symmetry in board_symmetries(self.board))
        walks = (np.ravel_multi_index(image, sides) for image in images)
        first = least(way for walk in walks for way in (walk, walk[::-1]))
        return Tour(self.board, np.stack(np.unravel_index(first, sides), axis=1))

    def __len__(self) -> int:
        return len(self._steps)

    def __iter__(self) -> Iterator[Node]:
        if isinstance(self._steps, tuple):
            return iter(self._steps)
        return chain.from_iterable(map(tuple, piece.tolist()) for piece in pieces(self))

    def __getitem__(self, index: int | slice) -> Node:
        if isinstance(self._steps, tuple):
            return list(self._steps[index]) if isinstance(index, slice) else self._steps[index]
        if isinstance(index, slice):
            return list(map(tuple, self.squares[index].tolist()))
        if isinstance(self._steps, Trail) and "squares" not in vars(self):
            return self._steps.square(range(len(self))[index])
        return tuple(self.squares[index].tolist())

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Tour) or self.board != other.board:
            return False
        if self.board:
            return np.array_equal(self.squares, other.squares)
        return list(self) == list(other)

    def __hash__(self) -> int:
        return hash((self.board, self.squares.tobytes() if self.board else tuple(self)))

    def __setattr__(self, name: str, value: Any) -> None:
        raise FrozenInstanceError(f"cannot assign to field {name!r}")

    def __reduce__(self) -> tuple[Any, ...]:
        return Tour, (place_of(self), self._steps)

    def __repr__(self) -> str:
        where = f"squares on {self.board!r}" if self.board else "nodes"
        return f"<Tour of {len(self):,} {where}>"

    def __str__(self) -> str:
        board = self.board
        if (board.size + len(board.holes) if board else len(self)) > LARGEST_PRINTED:
            return repr(self)
        if board is None:
            return " -> ".join(map(str, self))
        return "".join(grid_text(step_grid(board, self))).rstrip("\n")


def _square_array(squares: Any, sides: tuple[int, ...]) -> Squares:
    is_numeric = isinstance(squares, np.ndarray) and squares.dtype.kind in "iu"
    if is_numeric and squares.shape[1:] == (len(sides),):
        pairs = squares
    else:
        pairs = np.array([parse_square(square, sides) for square in squares], object)
    if pairs.size and not -LONGEST_SIDE <= pairs.min() <= pairs.max() <= LONGEST_SIDE:
        raise ValueError(f"a square's row and column must be within {LONGEST_SIDE:,} of 0")
    array: Squares = pairs.astype(np.int32, order="C").reshape(-1, len(sides))
    array.flags.writeable = False
    return array


def place_of(tour: Tour) -> Place:
    """The board or the graph that a tour walks on."""
    place = tour.board or tour._graph
    assert place is not None
    return place


def trail_of(tour: Tour) -> Trail | None:
    """The compact form of a tour, if that is how it is held."""
    return tour._steps if isinstance(tour._steps, Trail) else None


def pieces(tour: Tour) -> Iterator[Squares]:
    """A board tour's squares, a run at a time, without ever making the whole array."""
    if trail := trail_of(tour):
        return trail.pieces()
    return (tour.squares[at : at + PIECE] for at in range(0, len(tour), PIECE))


def step_grid(board: Board, tour: Tour) -> NDArray[np.int32]:
    """The board's grid with each step, from 1. Steps off the board are left out."""
    grid, step = blank_grid(board), 1
    for piece in pieces(tour):
        on = np.ones(len(piece), np.bool_)
        for along, side in zip(piece.T, board.sides, strict=True):
            on &= (along >= 0) & (along < side)
        grid[tuple(along[on] for along in piece.T)] = np.flatnonzero(on) + step
        step += len(piece)
    return grid
