"""A tour as it came from a file, and whether its verdict can be trusted."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...model.board import WRAPS, Box, altered, leg_pairs, shape_name
from ...model.checker import Notation, Verdict, verify
from ...model.checker.geometry import are_moves
from ...model.checker.partial import Steps
from ...model.pieces import KNIGHT, piece_name
from ...model.problem import Problem, given_steps
from ...model.tour import Tour, trail_of
from ...model.values import plural
from .recognition.readings import BoardSource, Reading, Setting

Judge = Callable[[Problem, Steps, Notation], Verdict]  # of a part of a tour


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

    def __init__(self, reading: Reading, source: BoardSource, line: int | None = None) -> None:
        reading = _numbered(reading) if reading.is_unnumbered else reading
        vars(self).update(vars(reading.tour), reading=reading, source=source, line=line)

    @property
    def problem(self) -> Problem:
        return self.reading.problem

    @property
    def verdict(self) -> Verdict:
        return self.reading.verdict

    @property
    def read_as(self) -> str:
        return f"{self.reading.layout}, on {_place(self.problem)} ({self.source})"

    @property
    def inferred(self) -> bool:
        return self.source == "inferred"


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
    verdict = judge(reading.problem, steps, reading.notation)
    return ReadTour(replace(reading, is_unnumbered=False).judged(verdict), tour.source, tour.line)


def _place(problem: Problem) -> str:
    board = problem.board
    if board is None:
        return f"a graph of {plural(problem.size, 'node')}"
    holes = f" with {plural(len(board.holes), 'hole')}" if board.holes else ""
    legs = leg_pairs(board)
    piece = "" if legs == (KNIGHT,) else f" for the {piece_name(legs)}"
    return f"{shape_name(board)}{holes}{piece}"


def understood(tours: list[ReadTour], setting: Setting) -> list[ReadTour]:
    """The tours, unless one would be called invalid on a reading that cannot be trusted."""
    for tour in tours:
        if reason := mistrust(tour, setting):
            raise ValueError(f"line {tour.line}: {reason}" if tours[1:] and tour.line else reason)
    return tours


def mistrust(tour: ReadTour, setting: Setting) -> str | None:
    """Why a wrong walk may be a right tour that was misread, if it may."""
    reading = tour.reading
    if doubt := _origin_doubt(tour, setting):
        return doubt
    if (
        tour.verdict
        or tour.verdict.is_tour
        or reading.exact
        or (setting.layout and setting.problem)
    ):
        return None
    is_lone_step = reading.numbered and not reading.flaw and len(tour) == 1
    if setting.layout or is_lone_step or reading.is_credible or other_board(reading):
        return reading.doubt
    tally = f"{reading.legal.sum():,} of {plural(len(reading.legal), 'move')}"
    return (
        f"the layout was not understood: read as {tour.read_as}, {tally} would be legal, and "
        f"{tour.verdict.fault}; write it as a grid of steps or a list of squares, or if it is one, "
        "name its piece with --leaper, or insist on a layout with --read-as"
    )


def _origin_doubt(tour: ReadTour, setting: Setting) -> str | None:
    """A walk that keeps off the first row and column fits the board from 0 and from 1 alike."""
    verdict, board = tour.verdict, tour.board
    is_guess = setting.first is None and "counted from 0" in tour.reading.layout
    if not (board and is_guess and tour.reading.in_coordinates and tour.squares.min() > 0):
        return None
    if verdict.completion or (not verdict and verify(tour.problem, tour.squares - 1)):
        return "the squares may count from 0 or from 1: give --read-as coordinates:0 or :1"
    return None


def other_board(reading: Reading) -> str | None:
    """The option for another piece or for seams that would make every move legal, as advice."""
    board, tour = reading.problem.board, reading.tour
    if board is None or reading.flaw or trail_of(tour) or reading.legal.all():
        return None
    if not 2 < len(tour) == board.size:
        return None
    tails, heads = tour.squares[:-1], tour.squares[1:]
    legs = np.sort(abs(heads - tails), axis=1)
    *others, short, long = legs[0].tolist()
    if long and not any(others) and (legs == legs[0]).all():
        return f"every move is a ({short},{long}) leap: that piece is --leaper {short},{long}"
    if isinstance(board, Box):
        return None
    wraps = (wrap for wrap in WRAPS if are_moves(altered(board, wrap=wrap), tails, heads).all())
    wrap = next(wraps, None)
    return wrap and f"every move is legal if the board's edges are joined: that is --wrap {wrap}"
