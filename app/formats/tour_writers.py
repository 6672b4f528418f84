"""Tours as text or `.npy`, a piece at a time, so that no size needs all its squares at once."""

import json
from collections.abc import Iterator
from io import BytesIO
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...model.board import KNIGHT, Box, hole_cells, is_plane, strides
from ...model.grid import digits, grid_text
from ...model.problem import Problem, aim
from ...model.result import Result
from ...model.tour import Squares, Tour, pieces, step_grid
from ...model.values import printable
from .header import header_line
from .json_format import Data, json_value, node_writer, problem_data
from .text import VERSION

TOUR_FORMATS = ("grid", "csv", "chess", "coordinates", "moves", "json", "tour")
BOARD_FORMATS = ("csv", "chess", "coordinates", "moves", "npy")  # these need rows and columns
BRIDGE = 3  # nodes that lead an open tour back to its start, as TSPLIB knows only cycles
_NAMES_A_LINE = 16

_NOTHING = 0  # pads a column of bytes, and is left out of the text


def check_format(problem: Problem, format: str) -> None:
    if problem.board is None and format in BOARD_FORMATS:
        raise ValueError(f"the {format} format needs a board: write a graph's tour as json or tour")
    if isinstance(problem.board, Box) and format == "chess":
        raise ValueError("a box's squares have no chess names: write coordinates or a grid")
    if problem.board and not is_plane(problem.board) and format == "moves":
        raise ValueError("the moves format needs a flat board: write coordinates or a grid")


def tour_text(problem: Problem, tour: Tour, format: str) -> Iterator[str]:
    """The tour in a format that `check_format` allows. A graph's `grid` is a node a line.

    >>> from knightstour import Board
    >>> board = Board(3, 3)
    >>> "".join(tour_text(Problem(board), Tour(board, ["a1", "b3", "c1"]), "moves")).split()[-3:]
    ['2,0', '-2,+1', '+2,+1']
    """
    board = problem.board
    if format == "json":
        yield from json_text(problem, tour)
    elif format == "tour":
        yield from _tsplib(problem, tour)
    elif board is None:
        yield "".join(f"{printable(node)}\n" for node in tour)
    else:
        yield board_line(problem, len(tour), format)
        if format == "grid":
            yield from grid_text(step_grid(board, tour))
        elif format == "csv":
            yield from (text.replace(" ", "") for text in grid_text(step_grid(board, tour), ","))
        elif format == "chess":
            yield from _chess(tour, board.rows)
        elif format == "moves":
            yield from _moves(tour)
        else:
            yield from (lines(*_between(",", piece), "\n") for piece in pieces(tour))


def json_text(problem: Problem, answer: Result | Tour) -> Iterator[str]:
    """A result, or a bare tour, as one JSON object on one line."""
    tour = answer if isinstance(answer, Tour) else answer.tour
    data: Data = {"format": VERSION, "problem": problem_data(problem)}
    if isinstance(answer, Tour):
        data["tour"] = None  # it is written in pieces, in this place
    else:
        data |= {"status": answer.status.value, "reason": answer.reason, "tour": None}
        data |= {"backend": answer.backend, "seconds": answer.seconds, "nodes": int(answer.nodes)}
        for name in ("objective", "bound", "optimal") if aim(problem) or answer.objectives else ():
            data[name] = json_value(getattr(answer, name))
        if witness := answer.witness:
            squares = list(map(node_writer(problem), witness.squares))
            data["witness"] = {"kind": witness.kind, "squares": json_value(squares)}
        walk = json_value(list(map(node_writer(problem), answer.walk or ())))
        others = [
            {"problem": problem_data(own), "tour": json_value([*map(node_writer(own), other)])}
            for own, other in zip(answer.problems[1:], answer.tours[1:], strict=True)
        ]
        more = {"backtracks": answer.backtracks, "walk": walk, "broken": answer.broken}
        more |= {"others": others, "partitioned": answer.partitioned}
        more["objectives"] = answer.objectives[1:] and answer.objectives
        data |= {name: value for name, value in more.items() if value}
    text = json.dumps(data) + "\n"
    if tour is None:
        yield text
        return
    before, _, after = text.rpartition('"tour": null')
    yield f'{before}"tour": ['
    if problem.board:
        entries = (lines(", [", *_between(", ", piece), "]") for piece in pieces(tour))
    else:
        entries = (lines(", ", numbers) for numbers in _node_numbers(problem, tour))
    yield next(entries, "").removeprefix(", ")
    yield from entries
    yield f"]{after}"


def npy_bytes(tour: Tour) -> Iterator[bytes]:
    """The `(n, 2)` array of squares, as numpy writes it."""
    assert tour.board
    fields = {"descr": "<i4", "fortran_order": False, "shape": (len(tour), len(tour.board.sides))}
    np.lib.format.write_array_header_1_0(header := BytesIO(), fields)
    yield header.getvalue()
    yield from (piece.astype("<i4", copy=False).tobytes() for piece in pieces(tour))


def _between(separator: str, squares: Squares) -> list[Any]:
    """The columns of coordinates, with the separator between them."""
    return [part for column in squares.T for part in (separator, column)][1:]


def board_line(problem: Problem, length: int, format: str) -> str:
    """Our first line, unless the squares alone show the board. A grid shows its holes too."""
    board = problem.board
    assert board
    shown = board.size if format in ("grid", "csv") else board.rows * board.cols
    leaving = {name: getattr(problem, name) for name in ("longest", "optional", "length")}
    if board.leaper == KNIGHT and is_plane(board) and length == shown and not problem.optional:
        return ""
    return header_line(Problem(board, **leaving), with_board=True) + "\n"


def _chess(tour: Tour, rows: int) -> Iterator[str]:
    done = 0
    for piece in pieces(tour):
        steps = np.arange(done + 1, done + len(piece) + 1)
        ends = np.where((steps % _NAMES_A_LINE == 0) | (steps == len(tour)), ord("\n"), ord(" "))
        yield lines(_file_names(piece[:, 1]), rows - piece[:, 0], ends[:, None])
        done += len(piece)


def _moves(tour: Tour) -> Iterator[str]:
    """The first square, and then each move as signed rows and columns."""
    last = None
    for piece in pieces(tour):
        if last is None:
            yield lines(piece[:1, 0], ",", piece[:1, 1], "\n")
        moves = np.diff(piece if last is None else np.vstack([last, piece]), axis=0)
        signs, (down, right) = np.where(moves < 0, ord("-"), ord("+")), abs(moves).T
        yield lines(signs[:, :1], down, ",", signs[:, 1:], right, "\n")
        last = piece[-1]


def _tsplib(problem: Problem, tour: Tour) -> Iterator[str]:
    comment = f"COMMENT : {board_line(problem, 0, 'tour')}" if problem.board else ""
    yield f"NAME : knightstour\n{comment}"
    is_bridged = not problem.closed and len(tour) == problem.size
    bridge = range(len(tour) + 1, len(tour) + 1 + BRIDGE * is_bridged)
    yield f"TYPE : TOUR\nDIMENSION : {len(tour) + len(bridge)}\nTOUR_SECTION\n"
    yield from (lines(numbers + 1, "\n") for numbers in _node_numbers(problem, tour))
    yield "".join(f"{node}\n" for node in bridge) + "-1\nEOF\n"


def _node_numbers(problem: Problem, tour: Tour) -> Iterator[NDArray[np.int64]]:
    """From 0: a graph's nodes in its order, and a board's squares row by row without the holes."""
    board = problem.board
    if board is None:
        yield np.array(list(map(node_writer(problem), tour)), np.int64)
        return
    holes = hole_cells(board)
    for piece in pieces(tour):
        cells = piece @ strides(board)
        yield cells - np.searchsorted(holes, cells)


def lines(*columns: str | NDArray[np.integer]) -> str:
    """For each index, every column's entry in turn: a constant text, a number, or a row of bytes.

    >>> lines(np.array([7, 12]), ",", np.array([0, 345]), ";")
    '7,0;12,345;'
    """
    count = next(len(column) for column in columns if not isinstance(column, str))
    parts = []
    for column in columns:
        if isinstance(column, str):
            parts.append(np.tile(np.frombuffer(column.encode(), np.uint8), (count, 1)))
        elif column.ndim == 1:
            parts.append(digits(column, len(str(column.max(initial=0))), _NOTHING))
        else:
            parts.append(column.astype(np.uint8))
    return np.hstack(parts).tobytes().replace(bytes([_NOTHING]), b"").decode("ascii")


def _file_names(cols: NDArray[np.integer]) -> NDArray[np.uint8]:
    """The letters of chess files, as rows of bytes for `lines`."""
    letters = []
    while (cols >= 0).any():
        letters.append(np.where(cols >= 0, cols % 26 + ord("a"), _NOTHING).astype(np.uint8))
        cols = cols // 26 - 1
    return np.stack(letters[::-1], axis=1)
