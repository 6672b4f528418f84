"""Problems as files: boards, puzzles and graphs, and which of them a file is."""

import json
import logging
import re
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from ...model.board import Box, blank_grid
from ...model.graph import Graph
from ...model.grid import grid_text
from ...model.problem import Problem
from ...model.values import quoted
from ..files import FilePath
from . import graph_files
from .asp import asp_problem, is_asp_graph, is_asp_instance
from .board_files import grid_problem, with_layers
from .board_formats import (
    BOARD_FORMATS,
    GRAPH_SUFFIXES,
    BoardFormat,
    only_problem,
    refuse_undirected,
)
from .exports import exported_problem
from .graph_tables import adjacency_matrices, edge_list, is_edge_list, is_matrix
from .header import HEADER, has_board, header_line, stated_problem
from .json_format import our_objects, problem_data, problem_from_data
from .recognition.scanner import is_markup, page_text
from .recognition.tables import is_labels
from .text import VERSION, blaming, check_version, read_text

_GRAPH_READERS: dict[str, Callable[[str, bool], list[Graph]]] = {
    "edges": edge_list,
    "matrix": adjacency_matrices,
    "graph6": graph_files.graph6_graphs,
    "graphml": graph_files.graphml_graphs,
    "gml": graph_files.gml_graphs,
    "dimacs": graph_files.dimacs_graphs,
}
_SIGNS: list[tuple[BoardFormat, Callable[[str], bool]]] = [
    ("graphml", graph_files.is_graphml),
    ("gml", graph_files.is_gml),
    ("hcp", graph_files.is_tsplib_problem),
    ("dimacs", graph_files.is_dimacs),
    ("asp", is_asp_instance),
    ("asp", is_asp_graph),
    ("graph6", graph_files.is_graph6),
]
_TABLES = {"edges": "an edge list", "matrix": "an adjacency matrix", "board": "a board"}
# DOT, Pajek, Matrix Market, GEXF, digraph6 and networkx's JSON
_UNREAD = re.compile(
    r"(?im)^(?:(?:strict )?(?:di)?graph\b[^{\n]*+\s*+\{|\*vertices|%%MatrixMarket|<gexf|&[?-~]++$)"
    r'|"nodes": *+\['
)
_MARKS = re.compile(r"(?<!\w)[.#?](?! ?[^\W\d_]{2})")  # of a board's squares and holes
_GRAPHS = f"graphs are read as {', '.join(BOARD_FORMATS[1:])}"

log = logging.getLogger("knightstour")


def read_problem(
    path: FilePath,
    *,
    hole_mark: str | None = None,
    format: BoardFormat | None = None,
    directed: bool = False,
) -> Problem:
    """Read a board, a puzzle or a graph, with the demands that its file states.

    Args:
        path: A board file, our JSON, an export, an ASP instance or a graph; `-` is standard input.
        hole_mark: What stands for a hole, where a board file has other marks than `.` for a square
            and `#` for a hole. `""` is a blank.
        format: What the file is, where neither its suffix nor its content says: `"board"`,
            `"edges"`, `"matrix"`, `"graph6"`, `"graphml"`, `"gml"`, `"dimacs"`, `"hcp"` or `"asp"`.
        directed: Each edge leads only from its first node to its second.

    Returns:
        The problem. A number in a board file is a clue.

    Raises:
        ValueError: The file holds no problem or several, it may be read in two ways, or text that
            may be a part of it is not understood.

    Examples:
        >>> with open("puzzle.txt", "w") as file:
        ...     print(". . . #", "1 . . .", ". . 5 .", sep="\\n", file=file)
        >>> problem = read_problem("puzzle.txt")
        >>> problem.size, problem.clues[5]
        (11, (2, 2))
    """
    problems = read_problems(path, hole_mark=hole_mark, format=format, directed=directed)
    return only_problem(problems, path)


def read_problems(
    path: FilePath,
    *,
    hole_mark: str | None = None,
    format: BoardFormat | None = None,
    directed: bool = False,
) -> list[Problem]:
    """`read_problem`, for a file that may hold many graphs."""
    if format not in (None, *BOARD_FORMATS):
        raise ValueError(f"cannot read {quoted(format)}: choose from {', '.join(BOARD_FORMATS)}")
    with blaming(path):
        if exported := exported_problem(path):
            problems = [exported]
        else:
            format = format or GRAPH_SUFFIXES.get(Path(path).suffix.lower())
            problems = _problems(read_text(path), hole_mark, format, directed)
        for problem in problems if directed else ():
            refuse_undirected(problem)
    return problems


def parse_problem(text: str, hole_mark: str | None = None) -> Problem:
    return _problems(text, hole_mark, None, directed=False)[0]


def _problems(
    text: str, hole_mark: str | None, format: str | None, directed: bool
) -> list[Problem]:
    if objects := our_objects(text):
        return [problem_from_data(objects[0]["problem"])]
    named = format or next((format for format, is_it in _SIGNS if is_it(text)), None)
    if named in (None, "board") and is_markup(text):
        text = page_text(text)
    chosen = named or _table_format(text, hole_mark, directed)
    if chosen in _GRAPH_READERS:
        return list(map(Problem, _GRAPH_READERS[chosen](text, directed)))
    if chosen == "hcp":
        return [graph_files.tsplib_problem(text)]
    if chosen == "asp":
        return [asp_problem(text, directed)]
    try:
        return [_board_problem(text, hole_mark)]
    except ValueError as error:
        if named or hole_mark is not None or "--hole-mark" in str(error) or _MARKS.search(text):
            raise
        raise ValueError(f"{error}; {_GRAPHS}, which --board-format names") from None


def _table_format(text: str, hole_mark: str | None, directed: bool) -> str:
    """What a text is that does not say. An option that only one reading takes may decide."""
    if HEADER.search(text):
        return "board"
    if _UNREAD.search(text):
        raise ValueError(f"this format is not read: {_GRAPHS}")
    fitting = ["edges"] * is_edge_list(text) + ["matrix"] * is_matrix(text, directed)
    if not fitting:
        return "board"
    if not directed and _may_be_a_board(text, "matrix" in fitting):
        if hole_mark is not None:
            log.warning("knightstour: read as a board; for a graph, --board-format %s", fitting[0])
            return "board"
        fitting.append("board")
    if fitting[1:]:
        ways = (f"{_TABLES[format]} (--board-format {format})" for format in fitting)
        raise ValueError(f"the file is ambiguous: it may be {' or '.join(ways)}")
    return fitting[0]


def _may_be_a_board(text: str, is_square: bool) -> bool:
    """Whether some mark for its holes makes it one. An edge list's first nodes are no labels."""
    words = Counter(re.findall(r"[^\s,;]+", text))
    if not is_square and sum(count > 1 for count in words.values()) > 2:  # only two marks recur
        return False
    for mark in "#", "0":
        with suppress(ValueError):
            return bool(grid_problem(text, mark, labelled=is_square).board)
    return False


def _board_problem(text: str, hole_mark: str | None) -> Problem:
    header = HEADER.search(text)
    if header is None:
        return grid_problem(text, hole_mark, labelled=True)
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


def problem_file(problem: Problem, format: str) -> Iterable[str]:
    """The text of a file that `read_problem` takes, in pieces."""
    if format == "hcp":
        return graph_files.hcp_text(problem)
    if format not in ("grid", "json"):
        raise ValueError(f"{format} holds a tour: a problem goes into .txt, .json or .hcp")
    return [problem_text(problem, format)]


def problem_text(problem: Problem, format: str = "grid") -> str:
    """A board file that reads back as the same problem. A graph is written as JSON.

    >>> print(problem_text(Problem(Board(2, 3, holes=["a1"]), clues={2: "c1"}, start="a2")), end="")
    knightstour 1 start=0,0
    . . .
    # . 2
    """
    if problem.board is None or format == "json":
        return json.dumps({"format": VERSION, "problem": problem_data(problem)}) + "\n"
    grid = blank_grid(problem.board)
    for step, square in problem.clues.items():
        grid[square] = step
    header, rows = header_line(problem), "".join(grid_text(grid))
    if isinstance(problem.board, Box):
        return f"{header}\n{rows}"
    edges = (grid[0], grid[-1], grid[:, 0], grid[:, -1])
    like_labels = any(is_labels([str(step or ".") for step in edge.tolist()]) for edge in edges)
    return f"{header}\n{rows}" if header.count(" ") > 1 or like_labels else rows
