"""`read_tours`: every tour in a file, each with how it was read and what the checker says."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from ...model.board import size_name
from ...model.checker import Terms
from ...model.problem import Problem, ProblemLike, as_problem, node_name
from ...model.values import plural, printable, quoted
from ..files import FilePath
from .answers import solver_answers
from .arrays import array_reading
from .asp import answer_sets, is_asp_instance
from .graphs import is_dimacs
from .header import HEADER, has_board, stated_problem
from .json_format import Data, our_objects, problem_from_data, tour_from_data
from .minizinc import arrays_as_lists
from .other_boards import other_board
from .read_tour import ReadTour
from .recognition.flat_lists import flat_shapes, numberings, order_reading
from .recognition.markup import is_markup, page_text
from .recognition.readings import Reading, Setting, best, flawed, parse_read_as, walk
from .recognition.selection import recognised
from .recognition.tables import Numbers
from .text import blaming, read_text
from .tsplib import BRIDGE, is_tsplib_problem, listed_tours, without_bridge

_LETTER = re.compile("[A-Za-z]")


def read_tours(
    path: FilePath,
    *,
    board: "ProblemLike | None" = None,
    read_as: str | None = None,
    hole_mark: str | None = None,
) -> list[ReadTour]:
    """Read the tours in a file, right or wrong, in any layout.

    Args:
        path: A text, JSON, TSPLIB or `.npy` file, or a solver's output; `-` is standard input.
        board: The problem or board to hold the tours against. Without it the file's own is taken,
            or else a board for the knight is inferred from each tour.
        read_as: The layout, and perhaps its numbering, as `"grid"` or `"successors:1"`.
        hole_mark: What stands for a hole in a grid.

    Returns:
        Each tour with its `problem`, its `verdict`, and `read_as`, which says how it was read.

    Raises:
        ValueError: The file holds no tour, or a verdict would rest on a guess about its layout.

    Examples:
        >>> save(solve(Board(3, 4)), "tour.csv")
        >>> [tour] = read_tours("tour.csv")
        >>> print(tour.verdict)
        valid: an open tour
    """
    setting = given_setting(None if board is None else as_problem(board), read_as, hole_mark)
    with blaming(path):
        return understood(tours_in(path, setting), setting)


def given_setting(problem: Problem | None, read_as: str | None, hole_mark: str | None) -> Setting:
    layout, first = parse_read_as(read_as)
    mark = None if hole_mark is None else str(hole_mark)
    return Setting(problem, "given" if problem else "inferred", layout, first, mark)


def tours_in(path: FilePath, setting: Setting) -> list[ReadTour]:
    if is_array(path):
        reading = array_reading(path, setting)
        tours = [ReadTour(reading, setting.source)] if reading else []
    else:
        tours = parse_tours(read_text(path), setting)
    if not tours:
        layout = f"as {setting.layout}" if setting.layout else "as a grid, names or coordinates"
        raise ValueError(f"found no tour {layout}; a board file goes after --board")
    return tours


def understood(tours: list[ReadTour], setting: Setting) -> list[ReadTour]:
    """The tours, unless one would be called invalid on a reading that cannot be trusted."""
    for tour in tours:
        if reason := mistrust(tour, setting):
            raise ValueError(f"line {tour.line}: {reason}" if tours[1:] and tour.line else reason)
    return tours


def mistrust(tour: ReadTour, setting: Setting) -> str | None:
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


def is_array(path: FilePath) -> bool:
    return Path(path).suffix.lower() == ".npy"


def parse_tours(text: str, setting: Setting) -> list[ReadTour]:
    if objects := our_objects(text):
        return [_json_tour(data, setting) for data in objects if data.get("tour") is not None]
    may_be_an_answer = _LETTER.search(text) and "TOUR_SECTION" not in text  # spares slow searches
    if may_be_an_answer and (answers := solver_answers(text, setting)) is not None:
        return [ReadTour(replace(each.reading, exact=True), each.source) for each in answers]
    if is_tsplib_problem(text) or is_dimacs(text):
        return []
    return [
        ReadTour(reading, known.source, line)
        for part, first_line, known in _parts(text, setting)
        for reading, line in _readings(part, first_line, known)
    ]


def _readings(text: str, line: int, setting: Setting) -> list[tuple[Reading, int | None]]:
    """Each tour and its line, by the first reader that knows the text."""
    if listed := listed_tours(text):
        return [(_tsplib_reading(*tour, setting), None) for tour in listed]
    if found := [*_named_nodes(text, line, setting)] or answer_sets(text, line, setting):
        return found
    if is_asp_instance(text):
        return []
    if not is_markup(text):
        found_in_text = recognised(arrays_as_lists(text), line, setting)
        return [(reading, block.rows[0].line) for reading, block in found_in_text]
    return [(reading, None) for reading, _ in recognised(page_text(text), 1, setting)]


def _stating(problem: Problem, setting: Setting) -> Setting:
    return setting if setting.problem else replace(setting, problem=problem, source="from the file")


def _parts(text: str, setting: Setting) -> Iterator[tuple[str, int, Setting]]:
    """The text up to each line of ours that states a board, its first line, and what is known."""
    at, line, known = 0, 1, setting
    for header in HEADER.finditer(text) if "knightstour" in text.lower() else ():
        part = text[at : header.start()]
        yield part, line, known
        at, line = header.end(), line + part.count("\n")
        known = _stating(stated_problem(header), setting) if has_board(header) else setting
    yield text[at:], line, known


def _json_tour(data: Data, setting: Setting) -> ReadTour:
    stated = problem_from_data(data["problem"])
    setting = _stating(stated, setting)
    problem, tour = setting.problem, tour_from_data(data["tour"], stated)
    assert problem
    if problem.board and stated.board is None:
        raise ValueError("the file has the tour of a graph, and the problem is a board")
    if problem.board and stated.board and len(problem.board.sides) != len(stated.board.sides):
        sizes = size_name(stated.board), size_name(problem.board)
        raise ValueError("the file has a tour of {}, and the board is {}".format(*sizes))
    steps = tour.squares if problem.board else list(tour)
    reading = walk("our JSON", problem, steps, Terms(partial(node_name, problem)))
    return ReadTour(replace(reading, exact=True), setting.source)


def _tsplib_reading(numbers: Numbers, dimension: int | None, setting: Setting) -> Reading:
    def on(problem: Problem) -> Reading:
        numbering = numberings(problem)[0]
        first = setting.firsts(numbers)[0]
        order = without_bridge(numbers + 1 - first, problem.size) - 1 + first
        if problem.closed and problem.start is not None:  # a cycle may be listed from any node
            order = np.roll(
                order, -int(np.argmax(order == numbering.number(problem.start) + first))
            )
        return order_reading("a TSPLIB tour", order, first, numbering, problem)

    unbridged = without_bridge(numbers, len(numbers) - BRIDGE)
    shapes = flat_shapes(numbers, setting) + flat_shapes(unbridged, setting)
    problems = [setting.problem_on(*shape) for shape in dict.fromkeys(shapes)]
    reading = best(map(on, problems or [setting.problem_on(1, 1)]))
    assert reading
    reading = replace(reading, exact=reading.problem.board is None)
    short = reading.verdict and dimension is not None and len(numbers) < dimension
    return flawed(reading, f"it lists {len(numbers):,} of {dimension:,} nodes" if short else None)


def _named_nodes(text: str, line: int, setting: Setting) -> Iterator[tuple[Reading, int | None]]:
    """Walks over a graph whose nodes are no numbers: a name to a line, or several with arrows."""
    problem = setting.problem
    if problem is None or problem.board or all(isinstance(n, int) for n in problem.graph):
        return
    nodes = {printable(node).strip(): node for node in problem.graph}

    def named(row: str) -> list[Any]:
        for names in ([row], row.split("->"), re.split(r"[\s,;]+", row.strip(" []"))):
            found = [nodes.get(name.strip(), nodes.get(name.strip(" '\""))) for name in names]
            if 2 * sum(node is not None for node in found) > len(found):
                return [
                    name.strip() if n is None else n for n, name in zip(found, names, strict=True)
                ]
        return []

    rows = enumerate(map(named, text.split("\n")), line)
    for known, group in groupby(rows, lambda row: bool(row[1])):
        if known and (run := list(group)):
            steps = [node for _, row in run for node in row]
            yield walk("the nodes in visiting order", problem, steps, Terms(quoted)), run[0][0]
