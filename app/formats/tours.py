"""`read_tours`: every tour in a file, each with how it was read and what the checker says.

numpy's `.npy` files may be far larger than any text that we read.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...model.board import MOST_SIDES, Board, is_plane, leaps, size_name
from ...model.checker import Notation
from ...model.checker.geometry import are_leaps
from ...model.checker.tour_check import partition_fault
from ...model.problem import Problem, ProblemLike, as_problem, node_name
from ...model.squares import pair_name
from ...model.tour import PIECE, Tour, Trail
from ...model.values import as_list, printable, quoted
from ..files import FilePath, suffix_of
from .asp import answer_sets
from .graph_files import listed_tours, without_bridge
from .graphs import signed_format
from .header import HEADER, has_board, stated_problem
from .json_format import Data, our_objects, problem_from_data, tour_from_data
from .recognition import layouts, readings
from .recognition.readings import Numbers, ReadAs, Reading, ReadTour, Setting, best, flawed, walk
from .recognition.scanner import Row, arrays_as_lists, is_markup, page_text
from .recognition.selection import recognised
from .solver_answers import solver_answers
from .text import blaming, read_text
from .tour_writers import BRIDGE

_ONLY_NAMES = re.compile(r"(?:[-\s,;>]*+[A-Za-z]{1,2}+[0-9]++)++[-\s,;>.]*+")
_NAME = re.compile(r"""  "[^"]*+" | '[^']*+' | [^\s,;]++  """, re.X)
_FEW_NAMES = 8

LARGEST_SMALL = 1_000_000  # entries; a longer list of squares is taken as we write it


def read_tours(
    path: FilePath,
    *,
    board: "ProblemLike | None" = None,
    read_as: ReadAs | None = None,
    hole_mark: str | None = None,
) -> list[ReadTour]:
    """Read the tours in a file, right or wrong, in any layout.

    Each has its `problem`, its `verdict`, and `read_as`, which says how it was read. `ValueError`
    is raised if the file holds no tour, or a verdict would rest on a guess about its layout.

    Args:
        path: A text, JSON, TSPLIB or `.npy` file, or a solver's output; `-` is standard input.
        board: The problem or board to hold the tours against. Without it the file's own is taken,
            or else a board for the knight is inferred from each tour.
        read_as: The layout, and perhaps its numbering, as `"grid"` or `"successors:1"`.
        hole_mark: What stands for a hole in a grid.

    Examples:
        >>> save(solve(Board(3, 4)), "tour.csv")
        >>> [tour] = read_tours("tour.csv")
        >>> print(tour.verdict)
        valid: an open tour
    """
    problem = None if board is None else as_problem(board)
    setting = readings.given_setting(problem, read_as, hole_mark)
    with blaming(path):
        return readings.understood(tours_in(path, setting), setting)


def tours_in(path: FilePath, setting: Setting) -> list[ReadTour]:
    if suffix_of(path) == "npy":
        if reading := _array_reading(path, setting):
            return [ReadTour(reading, setting.source)]
    elif tours := parse_tours(read_text(path), setting):
        return tours
    layout = setting.layout or "a grid, names or coordinates"
    raise ValueError(f"found no tour as {layout}; a board file goes after --board")


def parse_tours(text: str, setting: Setting) -> list[ReadTour]:
    if objects := our_objects(text):
        found = (data for data in objects if data.get("tour") is not None)
        return [tour for data in found for tour in _json_tours(data, setting)]
    has_words = re.search("[A-Za-z]", text) and "TOUR_SECTION" not in text  # spares slow searches
    if has_words and (answers := solver_answers(text, setting)) is not None:
        return answers
    if signed_format(text) not in (None, "asp"):
        return []
    return [
        ReadTour(_plainly_named(reading, part, known), known.source, line)
        for part, first_line, known in _parts(text, setting)
        for reading, line in _readings(part, first_line, known)
    ]


def _readings(text: str, line: int, setting: Setting) -> list[tuple[Reading, int | None]]:
    """Each tour and its line, by the first reader that knows the text."""
    if listed := listed_tours(text):
        return [(_tsplib_reading(*tour, setting), None) for tour in listed]
    if found := [*_named_nodes(text, line, setting)] or answer_sets(text, line, setting):
        return found
    if signed_format(text):
        return []
    if is_markup(text):
        return [(reading, None) for reading, _ in recognised(page_text(text), 1, setting)]
    return recognised(arrays_as_lists(text), line, setting)


def _plainly_named(reading: Reading, text: str, setting: Setting) -> Reading:
    """Names with nothing beside them have no other reading, however few of their moves are legal.

    A long list that does not fit a given board may still be numbers with a letter before them.
    """
    is_names = reading.layout.startswith("chess") and not reading.doubt and not reading.verdict
    if not is_names or not _ONLY_NAMES.fullmatch(text):
        return reading
    tour, board = reading.tour, setting.board
    fits = board is not None and len(tour) <= board.size and all(map(board.__contains__, tour))
    return replace(reading, exact=fits or len(tour) <= _FEW_NAMES)


def _parts(text: str, setting: Setting) -> Iterator[tuple[str, int, Setting]]:
    """The text up to each line of ours that states a board, its first line, and what is known."""
    at, line, known = 0, 1, setting
    for header in HEADER.finditer(text) if "knightstour" in text.lower() else ():
        part = text[at : header.start()]
        yield part, line, known
        at, line = header.end(), line + part.count("\n")
        known = setting.stating(stated_problem(header)) if has_board(header) else setting
    yield text[at:], line, known


def _json_tours(data: Data, setting: Setting) -> list[ReadTour]:
    """Each of several walks has its own problem. The last answers for their partition."""
    others = as_list(data.get("others", []), "others")
    if not all(isinstance(each, dict) and {"problem", "tour"} <= each.keys() for each in others):
        raise ValueError("each of the others must have a problem and a tour")
    if not data.get("partitioned"):
        return [_json_tour(data, setting), *(_json_tour(each, Setting()) for each in others)]
    own = problem_from_data(data["problem"])
    if setting.problem == Problem(own.board or own.graph):
        setting = Setting()
    *tours, last = _json_tours(data | {"partitioned": False}, setting)
    fault = partition_fault([tour.problem for tour in (*tours, last)], [*tours, last])
    notes = () if fault else ("with those before it, this walk partitions the squares",)
    return [*tours, ReadTour(replace(last.reading, flaw=fault, notes=notes), last.source)]


def _json_tour(data: Data, setting: Setting) -> ReadTour:
    stated = problem_from_data(data["problem"])
    setting = setting.stating(stated)
    problem, tour = setting.problem, tour_from_data(data["tour"], stated)
    assert problem
    if problem.board and not (stated.board and len(stated.board.sides) == len(problem.board.sides)):
        size = size_name(stated.board) if stated.board else "a graph"
        raise ValueError(f"its tour is of {size}, and the board is {size_name(problem.board)}")
    steps = tour.squares if problem.board else list(tour)
    reading = walk("our JSON", problem, steps, Notation(partial(node_name, problem)))
    return ReadTour(replace(reading, exact=True), setting.source)


def _tsplib_reading(numbers: Numbers, dimension: int | None, setting: Setting) -> Reading:
    def on(problem: Problem) -> Reading:
        order = without_bridge(numbers + 1 - first, problem.size) - 1 + first
        return layouts.Numbering(problem, first).reading("a TSPLIB tour", order)

    first, unbridged = setting.firsts(numbers)[0], without_bridge(numbers, len(numbers) - BRIDGE)
    shapes = layouts.flat_shapes(numbers, setting) + layouts.flat_shapes(unbridged, setting)
    problems = [setting.problem_on(*shape) for shape in dict.fromkeys(shapes)]
    reading = best(map(on, problems or [setting.problem_on(1, 1)]))
    assert reading
    reading = replace(reading, exact=reading.problem.board is None, is_unnumbered=True)
    short = reading.verdict and dimension is not None and len(numbers) < dimension
    return flawed(reading, f"it lists {len(numbers):,} of {dimension:,} nodes" if short else None)


def _named_nodes(text: str, line: int, setting: Setting) -> Iterator[tuple[Reading, int | None]]:
    """Walks over a graph whose nodes are no numbers: a name to a line, or several with arrows."""
    problem, nodes = setting.problem, {printable(n).strip(): n for n in setting.named_nodes}
    if not (problem and nodes):
        return

    def named(row: str) -> list[Any]:
        for names in ([row], row.split("->"), _NAME.findall(row.strip(" []"))):
            found = [nodes.get(name.strip(), nodes.get(name.strip(" '\""))) for name in names]
            if 2 * sum(node is not None for node in found) > len(found):
                pairs = zip(found, names, strict=True)
                return [name.strip() if node is None else node for node, name in pairs]
        return []

    rows = enumerate(map(named, text.split("\n")), line)
    for known, group in groupby(rows, lambda row: bool(row[1])):
        if known and (run := list(group)):
            steps = [node for _, row in run for node in row]
            reading = walk("the nodes in visiting order", problem, steps, Notation(quoted))
            is_plain = len(steps) <= problem.size and all(map(problem.graph.has_node, steps))
            yield replace(reading, exact=is_plain), run[0][0]


def _array_reading(path: FilePath, setting: Setting) -> Reading | None:
    """The reading of a row for each square, of a grid, which may have layers, or of a flat list."""
    try:
        array = np.load(path, mmap_mode="r", allow_pickle=False)
    except Exception:  # numpy passes on whatever parsing the header raises
        raise ValueError("this is no complete .npy file of numbers") from None
    is_numbers = isinstance(array, np.ndarray) and array.dtype.kind in "iuf"
    if not is_numbers or not 0 < array.ndim <= MOST_SIDES:
        raise ValueError("an .npy file must hold numbers: a grid, a list, or (n, 2) squares")
    if array.size > LARGEST_SMALL and _lists_squares(array, setting):
        return _long_reading(array, setting)
    if array.size > 4 * LARGEST_SMALL:
        raise ValueError("an array this large must hold (n, 2) whole rows and columns")
    table = array.reshape(-1, array.shape[-1]).tolist() if array.size else []
    rows = [Row(line, list(map(str, row))) for line, row in enumerate(table, 1)]
    return best(layouts.readings(rows, setting, layers=prod(array.shape[:-2])))


def _lists_squares(array: NDArray[Any], setting: Setting) -> bool:
    """A narrow grid has the same shape, but numbers that run past its length."""
    if array.ndim != 2 or array.dtype.kind == "f":
        return False
    length, axes = array.shape
    fits = len(setting.board.sides) == axes if setting.board else 2 <= axes <= MOST_SIDES
    return fits and (axes == 2 or bool(array.max() < length))


def _long_reading(squares: NDArray[np.integer], setting: Setting) -> Reading:
    problem = setting.problem_on(*(int(along.max()) + 1 for along in squares.T))
    board = problem.board
    if board is None:
        raise ValueError("the array holds squares, and the problem is a graph")
    trail = _trail(board, squares) if is_plane(board) else None
    layout = f"coordinates {'layer,' * (squares.shape[1] - 2)}row,col, counted from 0"
    return Reading(layout, problem, Tour(board, trail or squares), Notation(pair_name), exact=True)


def _trail(board: Board, squares: NDArray[np.integer]) -> Trail | None:
    """The walk at a byte a step, if all its moves are leaps that fit on the board."""
    offsets = np.array(sorted(leaps(board)), np.int32).reshape(-1, 2)
    keys = offsets.astype(np.int64) @ (2**32, 1)
    moves = np.empty(len(squares) - 1, np.uint8)
    for at in range(0, len(moves), PIECE):
        piece = np.array(squares[at : at + PIECE + 1], np.int64)
        steps = piece[1:] - piece[:-1]
        if not are_leaps(board, steps).all() or (abs(steps) >= (board.rows, board.cols)).any():
            return None
        moves[at : at + PIECE] = np.searchsorted(keys, (steps[:, 0] << 32) + steps[:, 1])
    origin = int(squares[0, 0]), int(squares[0, 1])
    return Trail(origin, offsets, moves) if origin in board else None
