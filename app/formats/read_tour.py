"""A tour as it came from a file, and whether its verdict can be trusted."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...model.board import WRAPS, Box, altered, leg_pairs, shape_name
from ...model.checker import Verdict
from ...model.checker.geometry import are_moves
from ...model.display.subject import Subject
from ...model.pieces import KNIGHT, piece_name
from ...model.problem import Problem
from ...model.tour import Tour, trail_of
from ...model.values import plural
from .recognition.readings import BoardSource, Reading, Setting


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

    def _as_written(self) -> Subject:
        """What a picture shows of it: the file's own numbers and fault."""
        first, numbered = self.reading.notation.first_step, self.reading.numbered
        return Subject(self.problem, self, self.verdict, first_step=first, numbered=numbered)


def amended(tour: ReadTour, amend: Callable[[Problem], Problem]) -> ReadTour:
    """The tour held against more demands. A problem that was given has them already."""
    if tour.source == "given" or (problem := amend(tour.problem)) == tour.problem:
        return tour
    steps = Tour(problem.board, trail_of(tour) or tour.squares) if problem.board else tour
    return ReadTour(replace(tour.reading, problem=problem, tour=steps), tour.source, tour.line)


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
    if tour.verdict.is_tour or reading.exact or (setting.layout and setting.problem):
        return None
    is_lone_step = reading.numbered and not reading.flaw and len(tour) == 1
    if setting.layout or is_lone_step or reading.is_credible or other_board(reading):
        return reading.doubt
    tally = f"{reading.legal.sum():,} of {plural(len(reading.legal), 'move')}"
    return (
        f"the layout was not understood: read as {tour.read_as}, {tally} would be legal, and "
        f"{tour.verdict.fault}; name the layout with --read-as, or the piece with --leaper"
    )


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
