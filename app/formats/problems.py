"""Problems as files: board and puzzle files, our JSON, and TSPLIB graphs."""

import json
from typing import BinaryIO

from ...model.board import Box
from ...model.display.grid import grid_text, step_grid
from ...model.problem import Problem
from ..files import FilePath
from .asp import asp_problem, is_asp_instance
from .board_files import grid_problem, with_layers
from .export_label import exported_problem
from .graph_files import (
    dimacs_problem,
    edge_list_problem,
    is_dimacs,
    is_tsplib_problem,
    tsplib_problem,
)
from .header import HEADER, has_board, header_line, stated_problem
from .json_format import our_objects, problem_data, problem_from_data
from .recognition.scanner import is_markup, page_text
from .recognition.tables import is_labels
from .text import VERSION, blaming, check_version, read_text


def read_problem(path: FilePath, *, hole_mark: str | None = None) -> Problem:
    """Read a board, a puzzle or a graph, with the demands that its file states.

    Args:
        path: A board file, our JSON, an export, an ASP instance, or a graph as TSPLIB, DIMACS or an
            edge list; `-` is standard input.
        hole_mark: What stands for a hole, where a board file has other marks than `.` for a square
            and `#` for a hole. `""` is a blank.

    Returns:
        The problem. A number in a board file is a clue.

    Raises:
        ValueError: The file holds no problem, or text that may be a part of it is not understood.

    Examples:
        >>> with open("puzzle.txt", "w") as file:
        ...     print(". . . #", "1 . . .", ". . 5 .", sep="\\n", file=file)
        >>> problem = read_problem("puzzle.txt")
        >>> problem.size, problem.clues[5]
        (11, (2, 2))
    """
    with blaming(path):
        return exported_problem(path) or parse_problem(read_text(path), hole_mark)


def parse_problem(text: str, hole_mark: str | None = None) -> Problem:
    if objects := our_objects(text):
        return problem_from_data(objects[0]["problem"])
    if is_tsplib_problem(text):
        return tsplib_problem(text)
    if is_dimacs(text):
        return dimacs_problem(text)
    if is_asp_instance(text):
        return asp_problem(text)
    text = page_text(text) if is_markup(text) else text
    header = HEADER.search(text)
    if header is None:
        return edge_list_problem(text) or grid_problem(text, hole_mark, labelled=True)
    if has_board(header):
        stated = stated_problem(header)
        return (
            with_layers(stated, text[header.end() :]) if isinstance(stated.board, Box) else stated
        )
    check_version(int(header[1]))
    try:  # as we write it
        shown = grid_problem(HEADER.sub("", text), hole_mark, labelled=False)
    except ValueError:
        shown = grid_problem(HEADER.sub("", text), hole_mark, labelled=True)
    return stated_problem(header, shown)


def problem_text(problem: Problem) -> str:
    """A board file that reads back as the same problem. A graph is written as JSON.

    >>> print(problem_text(Problem(Board(2, 3, holes=["a1"]), clues={2: "c1"}, start="a2")), end="")
    knightstour 1 start=0,0
    . . .
    # . 2
    """
    if problem.board is None:
        return _problem_json(problem)
    grid = step_grid(problem.board)
    for step, square in problem.clues.items():
        grid[square] = step
    header, rows = header_line(problem), "".join(grid_text(grid))
    if isinstance(problem.board, Box):
        return f"{header}\n{rows}"
    edges = (grid[0], grid[-1], grid[:, 0], grid[:, -1])
    like_labels = any(is_labels([str(step or ".") for step in edge.tolist()]) for edge in edges)
    return f"{header}\n{rows}" if header.count(" ") > 1 or like_labels else rows


def _problem_json(problem: Problem) -> str:
    return json.dumps({"format": VERSION, "problem": problem_data(problem)}) + "\n"


def write_problem(stream: BinaryIO, problem: Problem, format: str) -> None:
    stream.write((_problem_json if format == "json" else problem_text)(problem).encode())
