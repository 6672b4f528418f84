"""One way to take the numbers or names in a file as a walk, and the choice among several ways."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from ....model.board import LONGEST_SIDE, Board, board_of
from ....model.checker import Notation, Verdict, check_tour
from ....model.checker.geometry import are_moves, cell_numbers
from ....model.checker.verdict import Fault
from ....model.pieces import KNIGHT
from ....model.problem import Problem
from ....model.squares import Square
from ....model.tour import Tour
from ....model.values import quoted
from .tables import Numbers

BoardSource = Literal["given", "from the file", "inferred"]
Layout = Literal["grid", "chess", "coordinates", "xy", "moves", "order", "successors"]
ReadAs = Literal[
    Layout,
    "grid:0", "chess:0", "coordinates:0", "xy:0", "moves:0", "order:0", "successors:0",
    "grid:1", "chess:1", "coordinates:1", "xy:1", "moves:1", "order:1", "successors:1",
]  # fmt: skip

LAYOUTS = get_args(Layout)

_CREDIBLE = 0.6  # of the moves; by chance a tenth is legal, and half where each square stands twice


@dataclass(frozen=True)
class Setting:
    """What is known before a tour is read."""

    problem: Problem | None = None
    source: BoardSource = "inferred"
    layout: str | None = None
    first: int | None = None  # the lowest number: of a step, a coordinate or a cell
    hole_mark: str | None = None
    leaper: tuple[Any, ...] = KNIGHT  # this and `wrap` are for an inferred board
    wrap: str | None = None
    has_blanks: bool = False  # a grid may have squares with no step

    @property
    def board(self) -> Board | None:
        return self.problem.board if self.problem else None

    def allows(self, layout: Layout) -> bool:
        return self.layout in (None, layout)

    def firsts(self, numbers: Numbers) -> list[int]:
        """What the numbers may count from, the likelier first."""
        if self.first is not None:
            return [self.first]
        return [0, 1] if (numbers == 0).any() else [1, 0]

    def problem_on(self, *sides: int, holes: Iterable[Square] = ()) -> Problem:
        """The known problem, or else the one on the board that the tour suggests."""
        sides = tuple(min(max(int(side), 1), LONGEST_SIDE) for side in sides)
        return self.problem or Problem(
            board_of(sides, holes=holes, leaper=self.leaper, wrap=self.wrap)
        )


def parse_read_as(text: object) -> tuple[str | None, int | None]:
    """The layout and the numbering in `grid` or `order:1`."""
    if text is None:
        return None, None
    named = re.fullmatch(r"([a-z]+)(?::([01]))?", text.lower()) if isinstance(text, str) else None
    if not named or named[1] not in LAYOUTS:
        raise ValueError(
            f"cannot read as {quoted(text)}: choose from {', '.join(LAYOUTS)}, "
            "and add :0 or :1 to fix the numbering"
        )
    return named[1], int(named[2]) if named[2] else None


class Numbered(NamedTuple):
    """A grid's squares in the order of their numbers, which may repeat or skip."""

    squares: Numbers
    numbers: Numbers


@dataclass(frozen=True)
class Reading:
    """A walk as one layout gives it. `flaw` is a fault of the writing, as a number used twice."""

    layout: str  # in words, with the numbering
    problem: Problem
    tour: Tour
    notation: Notation
    flaw: Fault | None = None
    numbered: Numbered | None = None
    hole_marks: str | None = None  # what the holes were inferred from
    doubt: str | None = None  # why it must not be called invalid: how else it may be meant
    arcs: tuple[Any, Any] | None = None  # the tails and heads of moves that were given one by one
    in_coordinates: bool = False  # a square takes several numbers
    exact: bool = False  # the file or the user stated the layout
    notes: tuple[str, ...] = ()
    is_unnumbered: bool = False  # if it is a cycle, the file does not say where that begins

    @cached_property
    def verdict(self) -> Verdict:
        if self.flaw:
            return self.flaw._replace(wrong_moves=int((~self.legal).sum())).verdict()
        return check_tour(self.problem, self.tour, self.notation)

    @property
    def moves(self) -> tuple[Any, Any]:
        """The tails and the heads of all moves that were written down."""
        if self.numbered:
            squares, follows = self.numbered.squares, np.diff(self.numbered.numbers) == 1
            if not follows.all():
                return squares[:-1][follows], squares[1:][follows]
        steps: Any = self.tour.squares if self.problem.board else list(self.tour)
        steps = self.numbered.squares if self.numbered else steps
        return self.arcs or (steps[:-1], steps[1:])

    @cached_property
    def legal(self) -> NDArray[np.bool_]:
        """Which of the moves the piece can make, on the board or off it, in either direction."""
        tails, heads = self.moves
        if board := self.problem.board:
            return are_moves(board, tails, heads)
        has_edge = self.problem.graph.to_undirected(as_view=True).has_edge
        return np.array(list(map(has_edge, tails, heads)), bool)

    @cached_property
    def legal_moves(self) -> int:
        """How many of them also stay on the board."""
        legal = self.legal
        if board := self.problem.board:
            for ends in self.moves:
                for along, side in zip(ends.T, board.sides, strict=True):
                    legal = legal & (along >= 0) & (along < side)
        return int(legal.sum())

    @cached_property
    def is_credible(self) -> bool:
        """Whether most moves are legal and new. Columns that repeat a square go to and fro."""
        written = max(len(self.legal), 3 * len(self.numbered.numbers) // 4 if self.numbered else 0)
        new = int(self.legal.sum())
        if board := self.problem.board:
            tails, heads = (cell_numbers(board, ends[self.legal]) for ends in self.moves)
            new = len(np.unique((np.minimum(tails, heads) << 31) + np.maximum(tails, heads)))
        return new > 0 and new >= _CREDIBLE * (written - 1)

    @property
    def highest(self) -> int:
        """The number of cells, or of steps if a grid has numbers beyond that."""
        board = self.problem.board
        cells = math.prod(board.sides) if board else self.problem.size
        return max(cells, int(self.numbered.numbers[-1])) if self.numbered else cells

    @property
    def lacking(self) -> int:
        """How many more entries a tour would take."""
        if self.numbered:
            numbers = self.numbered.numbers
            return int(numbers[-1]) - self.notation.first_step + 1 - len(numbers)
        return self.problem.size - (len(self.legal) if self.arcs else len(self.tour))

    def with_note(self, note: str) -> "Reading":
        return replace(self, notes=(*self.notes, note)).judged(self.verdict)  # checked only once

    def judged(self, verdict: Verdict) -> "Reading":
        reading = replace(self)
        vars(reading)["verdict"] = verdict
        return reading


def walk(layout: str, problem: Problem, steps: Any, notation: Notation) -> Reading:
    """The reading of a list of squares. One that ends on its first square claims to be closed."""
    same = np.array_equal if problem.board else lambda a, b: bool(a == b)
    if len(steps) > 3 and same(steps[1:-1:2], steps[2::2]) and len(steps) % 2 == 0:
        steps = [steps[0], *steps[1::2]]
        layout += ", both ends of each move"
    if len(steps) > 3 and same(steps[0], steps[-1]) and not problem.strictly_open:
        steps, problem = steps[:-1], problem.replace(closed=True)
        layout += ", back to the first square"
    place = problem.board or problem.graph
    return Reading(
        layout, problem, Tour(place, np.asarray(steps) if problem.board else steps), notation
    )


def flawed(reading: Reading, fault: str | None) -> Reading:
    return replace(reading, flaw=Fault(fault)) if fault else reading


def best(readings: Iterable[Reading]) -> Reading | None:
    """The first that is a tour, or else the one with the most legal moves.

    A list is in doubt if its numbers are also a credible grid that is in doubt.
    """
    chosen, doubt = None, None
    for reading in readings:
        moves = reading.legal_moves
        if moves >= len(reading.tour) - 1 and (
            reading.verdict.is_tour if moves else reading.verdict
        ):
            return reading
        doubt = doubt or (reading.doubt if reading.doubt and reading.is_credible else None)
        # A few legal moves come about by chance, and must not outvote the likeliest layout.
        if chosen is None or (
            moves > max(chosen.legal_moves, reading.problem.size // 4)
            and (reading.is_credible or not chosen.is_credible)
        ):
            chosen = reading
    return replace(chosen, doubt=doubt) if chosen and doubt and not chosen.numbered else chosen
