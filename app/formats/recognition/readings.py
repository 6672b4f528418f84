"""A tour as it came from a file, and whether its verdict can be trusted.

A `Reading` is one way to take the file's numbers or names as a walk. The best becomes a `ReadTour`.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from ....model.board import KNIGHT, LONGEST_SIDE, Board, board_of, full_name, leaps
from ....model.checker import Fault, Notation, Verdict, check_tour, verify
from ....model.checker.geometry import are_moves, cell_numbers
from ....model.checker.partial import Steps
from ....model.checker.tour_check import check_tours
from ....model.problem import Problem, given_steps, may_leave_out
from ....model.squares import Square
from ....model.tour import Tour, trail_of
from ....model.values import plural, quoted

Numbers = NDArray[np.int64]
BoardSource = Literal["given", "from the file", "inferred"]
Layout = Literal["grid", "chess", "coordinates", "xy", "moves", "order", "successors"]
ReadAs = Literal[
    Layout,
    "grid:0", "chess:0", "coordinates:0", "xy:0", "moves:0", "order:0", "successors:0",
    "grid:1", "chess:1", "coordinates:1", "xy:1", "moves:1", "order:1", "successors:1",
]  # fmt: skip

LAYOUTS = get_args(Layout)

_CREDIBLE = 0.6  # of the moves; by chance a tenth is legal, and half where each square stands twice
_LUCK = 1e-4  # a tour that is likelier than this by chance does not prove its reading

Judge = Callable[[Problem, Steps, Notation], Verdict]  # of a part of a tour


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
    is_xy: bool = False  # the text calls its coordinates x and y

    @property
    def board(self) -> Board | None:
        return self.problem.board if self.problem else None

    @property
    def named_nodes(self) -> list[Any]:
        """Those of a graph, unless all are numbers."""
        nodes = list(self.problem.graph) if self.problem and not self.board else []
        return [] if all(isinstance(node, int) for node in nodes) else nodes

    def stating(self, problem: Problem) -> "Setting":
        """With the file's own problem, unless one was given."""
        return self if self.problem else replace(self, problem=problem, source="from the file")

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


def given_setting(problem: Problem | None, read_as: str | None, hole_mark: str | None) -> Setting:
    """What the user states. `read_as` is a layout and perhaps its numbering, as `order:1`."""
    if read_as is not None and str(read_as).lower() not in get_args(ReadAs):
        raise ValueError(
            f"cannot read as {quoted(read_as)}: choose from {', '.join(LAYOUTS)}, "
            "and add :0 or :1 to fix the numbering"
        )
    layout, _, first = (read_as or "").lower().partition(":")
    source: BoardSource = "given" if problem else "inferred"
    mark = None if hole_mark is None else str(hole_mark)
    told = Setting(problem, source, layout or None, int(first) if first else None, mark)
    return replace(told, has_blanks=problem is not None and may_leave_out(problem))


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
    doubt: str | None = None  # why it must not be called invalid: how else it may be meant
    rival: str | None = None  # another layout that fits as well, so that there is no verdict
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
            kept = slice(None) if follows.all() else follows  # a slice makes no copy
            return squares[:-1][kept], squares[1:][kept]
        steps: Any = self.tour.squares if self.problem.board else list(self.tour)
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
    def is_in_form(self) -> bool:
        """Whether it names squares of the board, and none twice, whatever its moves."""
        place, steps = self.problem.board or self.problem.graph, set(self.tour)
        return not self.flaw and len(steps) == len(self.tour) and all(s in place for s in steps)

    @property
    def may_be_luck(self) -> bool:
        """Whether as many random moves could all be legal: in a dense graph, or a short walk."""
        size, board = self.problem.size, self.problem.board
        if board:
            degree = np.prod(1 - np.abs(leaps(board) or [board.sides]) / board.sides, axis=1).sum()
        else:
            degree = self.problem.graph.to_directed(as_view=True).number_of_edges() / size
        return bool(min(abs(degree) / max(size - 1, 1), 1) ** len(self.legal) > _LUCK)

    @property
    def lacking(self) -> int:
        """How many more entries a tour would take."""
        if self.numbered:
            numbers = self.numbered.numbers
            return int(numbers[-1]) - self.notation.first_step + 1 - len(numbers)
        return self.problem.size - (len(self.legal) if self.arcs else len(self.tour))


def walk(layout: str, problem: Problem, steps: Any, notation: Notation) -> Reading:
    """The reading of a list of squares. One that ends on its first square claims to be closed."""
    same = np.array_equal if problem.board else lambda a, b: bool(a == b)
    if len(steps) > 3 and same(steps[1:-1:2], steps[2::2]) and len(steps) % 2 == 0:
        steps = [steps[0], *steps[1::2]]
        layout += ", both ends of each move"
    if len(steps) > 3 and same(steps[0], steps[-1]) and not problem.strictly_open:
        steps, problem = steps[:-1], problem.replace(closed=True)
        layout += ", back to the first square"
    tour = Tour(problem.board or problem.graph, np.asarray(steps) if problem.board else steps)
    return Reading(layout, problem, tour, notation)


def flawed(reading: Reading, fault: str | None) -> Reading:
    return replace(reading, flaw=Fault(fault)) if fault else reading


def best(readings: Iterable[Reading]) -> Reading | None:
    """The first that is a tour, or else the one with the most legal moves.

    A list is in doubt if its numbers are also a credible grid that is in doubt. A tour that may be
    luck does not overrule a likelier layout.
    """
    chosen: Reading | None = None
    doubt = None
    for reading in readings:
        moves = reading.legal_moves
        is_sound = moves >= len(reading.tour) - 1
        if is_sound and (reading.verdict.is_tour if moves else reading.verdict):
            if chosen and reading.may_be_luck and chosen.is_in_form:
                return replace(reading, rival=chosen.layout)
            return reading
        doubt = doubt or (reading.doubt if reading.doubt and reading.is_credible else None)
        # A few legal moves come about by chance, and must not outvote the likeliest layout.
        if chosen is None or (
            moves > max(chosen.legal_moves, reading.problem.size // 4)
            and (reading.is_credible or not chosen.is_credible)
        ):
            chosen = reading
    return replace(chosen, doubt=doubt) if chosen and doubt and not chosen.numbered else chosen


class ReadTour(Tour):
    """A tour from a file. It may be wrong: see its `verdict`.

    Attributes:
        problem: The one that was given, stated in the file, or inferred from the tour.
        verdict: The checker's, in the file's own terms. A number used twice is a fault too, and
            then the tour itself stops short of that number.
        read_as: The layout, the numbering and the board, in words.
        inferred: Whether the board was taken from the tour itself.
        line: Where it begins, in a plain text.

    Examples:
        >>> with open("walk.txt", "w") as file:
        ...     print("a1 b3 c1 a2 b2", file=file)
        >>> [walk] = read_tours("walk.txt", board=Board(3, 4))
        >>> print(walk.verdict)
        invalid: step 4 on a2 to step 5 on b2 is not a knight's move
        >>> walk.read_as
        'chess names, on 3x4 (given)'
    """

    reading: Reading
    source: BoardSource
    line: int | None
    problem: Problem
    inferred: bool

    def __init__(self, reading: Reading, source: BoardSource, line: int | None = None) -> None:
        reading = _numbered(reading) if reading.is_unnumbered else reading
        vars(self).update(vars(reading.tour), reading=reading, source=source, line=line)
        vars(self).update(problem=reading.problem, inferred=source == "inferred")

    @property
    def verdict(self) -> Verdict:
        return self.reading.verdict

    @property
    def read_as(self) -> str:
        return f"{self.reading.layout}, on {place_name(self.problem)} ({self.source})"


def place_name(problem: Problem) -> str:
    board = problem.board
    return full_name(board) if board else f"a graph of {plural(problem.size, 'node')}"


def _numbered(cycle: Reading) -> Reading:
    """A cycle has no first square of its own, so it begins where the problem says."""
    problem = cycle.problem
    step, node = next(iter(given_steps(problem).items()), (0, problem.end))
    if node is None or not problem.closed or node not in (steps := list(cycle.tour)):
        return cycle
    at = (steps.index(node) - step + 1) % len(steps)
    return replace(cycle, tour=Tour(problem.board or problem.graph, steps[at:] + steps[:at]))


def amended(tour: ReadTour, amend: Callable[[Problem], Problem]) -> ReadTour:
    """The tour held against more demands. A problem that was given has them already."""
    if tour.source == "given" or (problem := amend(tour.problem)) == tour.problem:
        return tour
    steps = Tour(problem.board, trail_of(tour) or tour.squares) if problem.board else tour
    return ReadTour(replace(tour.reading, problem=problem, tour=steps), tour.source, tour.line)


def so_far(tour: ReadTour, judge: Judge) -> ReadTour:
    """The tour with the verdict on it as a part of one. A grid's numbers may then have gaps."""
    reading, grid = tour.reading, tour.reading.numbered
    if tour.verdict:
        return tour
    if grid is None:
        if tour.inferred and not tour.verdict.is_tour:
            raise ValueError("a part of a tour does not show its board: give --board")
        if len(tour) == 1 and reading.notes:
            raise ValueError("found no tour, but for one square among other numbers")
        steps = dict(enumerate(tour, 1))
    else:
        numbers = grid.numbers + 1 - reading.notation.first_step
        steps = dict(zip(numbers.tolist(), map(tuple, grid.squares.tolist()), strict=True))
        if reading.flaw and reading.flaw.step and len(steps) == len(numbers):  # only gaps
            is_sparse = 2 * len(reading.legal) < len(steps) < reading.problem.size
            reading = replace(reading, flaw=None, exact=is_sparse and not reading.doubt)
    if reading.flaw:
        return tour
    judged = replace(reading, is_unnumbered=False)
    vars(judged)["verdict"] = judge(reading.problem, steps, reading.notation)  # fills its cache
    return ReadTour(judged, tour.source, tour.line)


def understood(tours: list[ReadTour], setting: Setting) -> list[ReadTour]:
    """The tours, unless a verdict would rest on a reading that cannot be trusted."""
    unjudged = (t.reading for t in tours if t.board and "verdict" not in vars(t.reading))
    for _, run in groupby(unjudged, lambda r: (id(r.problem), len(r.tour), r.notation, r.flaw)):
        if (alike := list(run))[1:] and not alike[0].flaw:
            verdicts = check_tours(alike[0].problem, [r.tour for r in alike], alike[0].notation)
            for reading, verdict in zip(alike, verdicts, strict=True):
                vars(reading)["verdict"] = verdict  # fills its cache
    proved = {(tour.reading.layout, tour.board) for tour in tours if tour.verdict.is_tour}
    for tour in tours:
        if reason := mistrust(tour, setting, (tour.reading.layout, tour.board) in proved):
            raise ValueError(f"line {tour.line}: {reason}" if tours[1:] and tour.line else reason)
    return tours


def mistrust(tour: ReadTour, setting: Setting, has_model: bool = False) -> str | None:
    """Why the verdict may come of a misreading. A model is a tour that is written the same way."""
    reading = tour.reading
    if reading.rival:
        return f"it may be {reading.layout}, or {reading.rival}: choose with --read-as"
    if doubt := _origin_doubt(tour, setting):
        return doubt
    is_stated = reading.exact or (setting.layout and setting.problem)
    if tour.verdict or tour.verdict.is_tour or is_stated:
        return None
    is_lone_step = reading.numbered and not reading.flaw and len(tour) == 1
    if setting.layout or has_model or is_lone_step or reading.is_credible:
        return reading.doubt
    tally = f"{reading.legal.sum():,} of {plural(len(reading.legal), 'move')}"
    return (
        f"the layout was not understood: read as {tour.read_as}, {tally} would be legal, and "
        f"{tour.verdict.fault}; write it as a grid of steps or a list of squares, or if it is one, "
        "give its --leaper or --wrap, or insist on a layout with --read-as"
    )


def _origin_doubt(tour: ReadTour, setting: Setting) -> str | None:
    """A walk that keeps off the first row and column fits the board from 0 and from 1 alike.

    And `x` is a row to some programs, and `y` counts from the top or from the bottom.
    """
    verdict, board = tour.verdict, tour.board
    if board and not verdict and not setting.layout and "x,y" in tour.reading.layout:
        upturned = abs(tour.squares - (board.rows - 1, 0))
        if verify(tour.problem, tour.squares[:, ::-1]) or verify(tour.problem, upturned):
            return "x and y may be meant otherwise: give --read-as xy, or coordinates if x is a row"
    is_guess = setting.first is None and "counted from 0" in tour.reading.layout
    if not (board and is_guess and tour.reading.in_coordinates and tour.squares.min() > 0):
        return None
    if verdict.completion or (not verdict and verify(tour.problem, tour.squares - 1)):
        return "the squares may count from 0 or from 1: give --read-as coordinates:0 or :1"
    return None
