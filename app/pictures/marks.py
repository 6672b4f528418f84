"""How demands are marked on a board or a graph, with or without a walk on it."""

from collections.abc import Iterable

import numpy as np

from ...model.board import Box
from ...model.places import Move
from ...model.problem import Problem, given_steps, tour_length
from .backdrops import Backdrop, arrows
from .captions import via_mark
from .scene import END, FAULT, INK, PATH, START, Discs, Lines, Points, Shape, Texts
from .subject import Subject

OPTIONAL, VIA, ONE_WAY = "#c9cdd4", "#7a2fa0", "#7d7d88"


def optional_squares(problem: Problem, backdrop: Backdrop) -> list[Shape]:
    """Where any square may be left out, only the caption says so."""
    listed = () if problem.optional is True else problem.optional
    return [Discs(backdrop.place(listed), 0.46 * backdrop.unit, OPTIONAL, OPTIONAL, 0, "optional")]


def via_squares(problem: Problem, backdrop: Backdrop) -> list[Shape]:
    """A letter in the corner of each, which leaves room for its step."""
    radius, unit = max(0.2 * backdrop.unit, 9), backdrop.unit
    corners = backdrop.place(problem.via) + np.array([0.3, -0.3]) * unit
    letters = list(map(via_mark, range(len(corners))))
    return [
        Discs(corners, radius, VIA, VIA, 0, "via"),
        Texts(corners, letters, radius * (1.1 if letters[26:] else 1.5), "#ffffff", "via"),
    ]


def move_lines(moves: Iterable[Move], backdrop: Backdrop) -> Points:
    return backdrop.place([end for move in moves for end in move]).reshape(-1, 2, 2)


def one_way_moves(moves: Iterable[Move], backdrop: Backdrop) -> list[Shape]:
    lines, width = move_lines(moves, backdrop), max(backdrop.unit / 50, 0.8)
    return [
        Lines(lines, width, ONE_WAY, role="one-way"),
        arrows(lines, backdrop.unit, 1.4 * width, ONE_WAY, "one-way"),
    ]


def moves_and_clues(problem: Problem, backdrop: Backdrop) -> list[Shape]:
    """What a walk would hide, or shows by itself."""
    unit, place, pins = backdrop.unit, backdrop.place, given_steps(problem)
    shapes = one_way_moves(problem.one_way, backdrop)
    for moves, colour in ((problem.required, PATH), (problem.forbidden, FAULT)):
        shapes.append(Lines(move_lines(moves, backdrop), unit / 18, colour, dashed=colour == FAULT))
    for node, colour in ((problem.start, START), (problem.end, END)):
        if node is not None:
            shapes.append(Discs(place([node]), 0.38 * unit, "#ffffff", colour, unit / 16))
    size = unit * min(0.42, 1 / len(str(tour_length(problem) or problem.size)))
    return [*shapes, Texts(place(list(pins.values())), list(map(str, pins)), size, INK, "clues")]


def line_sums(subject: Subject, backdrop: Backdrop) -> list[Shape]:
    """The sum of each row on its right, and of each column above it."""
    board, sums = subject.problem.board, subject.magic_sums
    if board is None or sums is None or isinstance(board, Box):
        return []
    rows, cols = (along.tolist() for along in sums)
    size = min(0.3, 1.4 / len(str(max(*rows, *cols)))) * backdrop.unit
    beyond = 10**6
    right = backdrop.place([(row, beyond) for row in range(board.rows)]) + np.array([12, 0])
    above = backdrop.place([(-beyond, col) for col in range(board.cols)])
    return [Texts(np.vstack([right, above]), list(map(str, rows + cols)), size, VIA, "sums")]
