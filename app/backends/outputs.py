"""Picks a program's answer out of its prompts, menus, logs and unfinished boards."""

import re
from contextlib import suppress

from ...model.objectives import objective_of
from ...model.problem import Problem, aim
from ..formats.recognition.readings import ReadTour, given_setting, understood
from ..formats.tours import parse_tours

# `(5-20):`, or the codes with which a line or a screen is redrawn
_PROMPT = re.compile(r"\(\d+ ?(?:-|\.\.|to) ?\d+\) ?[:?]|\r|\x1b\[[0-9;]*[A-K]")
_LEAD = re.compile(r"^(?=.*[^\W\d_]{2}).*[:?>]")  # words before a row


def answer_in(text: str, problem: Problem, pairs: str | None, read_as: str = "") -> ReadTour:
    """The last whole board, or with an objective the best tour; or else the last attempt."""
    setting, text = given_setting(problem, read_as or None, None), _PROMPT.sub("\n", text)
    tours: list[ReadTour] = []
    if problem.board and not aim(problem):  # nothing around the board can then confuse its reader
        lines = [_LEAD.sub("", line) for line in text.split("\n")]
        rows = [line for line in lines if len(re.findall("[0-9]+", line)) >= problem.board.cols]
        with suppress(ValueError):
            last = parse_tours("\n".join(rows[-problem.board.rows :]), setting)
            tours = [tour for tour in last if tour.reading.numbered and is_whole(tour)]
    if not (tours := tours or parse_tours(text, setting)):
        raise ValueError("found no tour as a grid, names or coordinates")
    if aim(problem) and (right := [tour for tour in tours if tour.verdict]):
        sense = objective_of(problem).sense
        return min(right, key=lambda tour: sense * (tour.verdict.objective or 0))
    tour = next(filter(is_whole, reversed(tours)), tours[-1])
    is_grid = tour.reading.numbered is not None
    if is_grid and not tour.reading.notation.first_step and list(tour)[1:2] == [problem.start]:
        return answer_in(text, problem, pairs, "grid:1")  # its 0 is a square never visited
    if pairs and not read_as and "x,y" in tour.read_as:  # one fixed list would fit several starts
        return answer_in(text, problem, pairs, pairs)
    if pairs and not tour.verdict.is_tour and not tour.reading.is_credible:
        # A list that names every square once is an attempt, however few of its moves are legal.
        for listed in parse_tours(text, given_setting(problem, pairs, None))[-1:]:
            if is_whole(listed) and listed.reading.is_in_form:
                return listed
    return tour if is_grid and is_whole(tour) else understood([tour], setting)[0]


def is_whole(tour: ReadTour) -> bool:
    grid = tour.reading.numbered
    return tour.verdict.is_tour or len(grid.numbers if grid else tour) == tour.problem.size
