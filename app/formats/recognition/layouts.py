"""Every reading that a block of rows allows, the likeliest first.

A tour is a grid, or a list: of chess names, coordinates, moves, or numbers that stand for squares.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, pairwise
from math import isqrt, prod
from operator import ne
from string import digits
from typing import Any, NamedTuple

import numpy as np

from ....model.board import MOST_SIDES, Box, board_of, hole_cells, strides
from ....model.checker import Fault, Notation
from ....model.checker.tour_check import chess_notation
from ....model.network.arrays import node_number
from ....model.problem import Problem
from ....model.squares import Node, Square, file_number, pair_name
from ....model.values import quoted
from . import grids
from .grids import NO_NUMBER, all_cells, filled, grid_reading, is_labels, numbers_in
from .readings import Numbers, Reading, Setting, flawed, walk
from .scanner import Row

SAMPLE = 20  # rows that show what kind a list is
_NO_CHANCE = 1000  # legal moves; a large grid with this many is no list, and trying takes time
_STACKINGS = 32  # ways to take a table as a box

_ORDERS = ("row,col", "x,y from the top", "x,y from the bottom")

_EFFORT = 1_000_000  # squares, summed over the boards that a flat list is tried on


def readings(shown: list[Row], setting: Setting, layers: int = 1) -> Iterator[Reading]:
    """Of rows of numbers, which may be so many `layers` of a box."""
    on_board = setting.problem is None or setting.problem.board is not None
    rows = [row for row in shown if any(row.cells)]
    if not rows:
        return
    width = grids.usual_width(rows)
    lists = _lists(rows, width, setting, on_board)
    tables = _grids(shown, layers, setting) if on_board and setting.allows("grid") else ()
    if len(rows) == 1 or width < 3:
        yield from chain(lists, tables)
        return
    beyond_doubt = False
    for reading in tables:
        yield reading
        beyond_doubt |= reading.legal_moves > max(_NO_CHANCE, 0.9 * len(rows) * width)
    if not beyond_doubt:
        yield from lists


def _grids(rows: list[Row], layers: int, setting: Setting) -> Iterator[Reading]:
    bare = grids.without_captions(rows)
    for shown in [rows] if bare is rows else [bare, rows]:
        body = grids.unlabelled(shown, numbered=True)
        table, fault = grids.rectangle(body)
        cells = [*chain.from_iterable(table)]
        labelled = len(body) < len(shown) or len(body[0].cells) < len(shown[0].cells)
        layout = "a labelled grid numbered" if labelled else "a grid numbered"
        lines = range(shown[0].line, shown[-1].line + 1)
        notes = [  # what was taken for a caption may be more than that
            f"line {row.line} is not as wide as the grid's rows, and was skipped"
            for row in rows
            if row.line not in lines and filled(row.cells)[2:] and not is_labels(row.cells)
        ]
        grid = numbers_in(cells).reshape(len(table), -1 if cells else 0)
        for sides in islice(_stackings(grid.shape, layers, setting), _STACKINGS):
            if reading := grid_reading(layout, cells, grid.reshape(sides), setting):
                yield flawed(replace(reading, notes=tuple(notes[:1])), fault)


def _stackings(table: tuple[int, ...], layers: int, setting: Setting) -> Iterator[tuple[int, ...]]:
    """The sides that a table may have: its own, or those of a box, whose layers it shows."""
    (rows, cols), board = table, setting.board
    if board:
        fits = (prod(board.sides[:-1]), board.cols) == table
        yield board.sides if fits else (1,) * (len(board.sides) - 2) + table
        return
    yield table
    if layers > 1 and rows % layers == 0 and cols and not setting.wrap:
        yield from ((*outer, rows // layers, cols) for outer in _factors(layers, MOST_SIDES - 2))


def _factors(number: int, most: int) -> Iterator[tuple[int, ...]]:
    yield (number,)
    for first in range(2, number // 2 + 1) if most > 1 else ():
        if number % first == 0:
            yield from ((first, *rest) for rest in _factors(number // first, most - 1))


def _lists(rows: list[Row], width: int, setting: Setting, on_board: bool) -> Iterator[Reading]:
    for cells in _entries(rows):
        listed = numbers_in(cells)
        numbers = listed[listed != NO_NUMBER]
        if not len(numbers):
            continue
        found = [_flat(cells, listed, width, setting)]
        if on_board:
            signed = bool((numbers < 0).any()) or any(cell[0] == "+" for cell in cells[:4])
            axes = width if is_box_list(rows) and _fill_a_box(numbers, width, setting) else 2
            pairs = coordinate_readings(numbers, setting, signed, axes)
            repetitive = len(set(cells[:200])) < 0.7 * len(cells[:200])
            found.insert(0 if width == 2 or repetitive else 1, pairs)
        yield from chain(*found)


def is_box_list(rows: list[Row]) -> bool:
    """Whether each row is a square of a box. A leap changes just two of its coordinates."""
    sample = [row.cells for row in rows[:SAMPLE] if all(map(str.isdigit, row.cells))]
    changes = [
        sum(map(ne, above, below))
        for above, below in pairwise(sample)
        if 2 < len(above) == len(below) <= MOST_SIDES
    ]
    return 2 * sum(0 < count < 3 for count in changes) > min(len(rows), SAMPLE)


def _fill_a_box(numbers: Numbers, axes: int, setting: Setting) -> bool:
    if setting.wrap or len(numbers) % axes:
        return False
    reach = numbers.reshape(-1, axes).max(axis=0).clip(0) + 1
    return prod(reach.tolist()) <= 2 * len(numbers)


def _entries(rows: list[Row]) -> Iterator[list[str]]:
    """The cells in one list: without a running number or a column of steps, and as they are."""
    is_counted = len(rows) > 1 and len(rows[0].cells) == 1 < len(rows[1].cells)
    size = numbers_in(rows[0].cells)  # as `6 7`, above a line for each of so many squares
    is_sized = len(size) == 2 and size.min() > 2 and len(rows) - 1 - size.prod() in (0, 1)
    body = rows[1:] if is_counted or is_sized else rows
    if grids.has_step_column(body):
        yield all_cells([Row(row.line, row.cells[1:]) for row in body])
    if body is not rows:
        yield all_cells(body)
    cells = all_cells(rows)
    if re.fullmatch(r"\s*[0-9]+[:.)] [^:.]*", rows[0].text) and len(rows) == 1:  # `1: 25 14 5`
        yield cells[1:]
    if len(cells) > 8 and is_labels(cells[::2]):  # a mapping, from steps or from squares
        yield cells[1::2]
    yield cells


def _flat(cells: list[str], listed: Numbers, width: int, setting: Setting) -> Iterator[Reading]:
    numbers = listed[listed != NO_NUMBER]
    if setting.problem and setting.problem.board is None:
        # In a dense graph any order is a tour. Only a node to a line, as we write it, says so.
        ranks, places = numbers - numbers.min(), range(len(numbers))
        may_follow = np.array_equal(np.sort(ranks), places) and all(map(ne, ranks, places))
        for each in number_readings(numbers, setting.problem, setting):
            is_open = may_follow and width > 1 and not setting.layout and each.may_be_luck
            is_order = not each.arcs and len(numbers) == setting.problem.size > 3
            yield replace(each, rival="successors") if is_open and is_order else each
    for sides in flat_shapes(listed, setting):
        lack = prod(sides) - len(cells)
        if setting.allows("grid") and -2 <= lack <= len(cells):
            grid = np.append(listed, np.full(max(lack, 0), NO_NUMBER))[: prod(sides)]
            padded = cells + [""] * lack
            layout = "a flattened grid numbered"
            reading = grid_reading(layout, padded, grid.reshape(sides), setting)
            # Among so many holes, some shape would make a tour of any few numbers.
            if reading and 2 * reading.problem.size > (0 if setting.problem else prod(sides)):
                size = "x".join(map(str, sides))
                fault = f"there are {len(cells):,} entries for the {size} board"
                yield flawed(reading, fault if lack else None)
        yield from number_readings(numbers, setting.problem_on(*sides), setting)


def chess_reading(rows: list[Row], setting: Setting) -> Reading | None:
    has_no_names = setting.problem and (setting.board is None or isinstance(setting.board, Box))
    if has_no_names or not setting.allows("chess"):
        return None
    letters = [len(row.cells[0].rstrip(digits)) for row in rows[:2]]
    is_titled = len(rows[0].cells) == 1 and letters[0] > 2 >= letters[-1]  # `tour1` is no square
    names = all_cells(rows[1:] if is_titled else rows)
    text = " ".join(names)
    prefixed = re.findall(r"(?i)\bn[a-z]", text)  # `Nb3`, `nb3` or `Nxb3`
    if len(prefixed) >= max(len(names) - 1, 1):  # otherwise `na1` is a square of a wide board
        text = re.sub(r"(?i)\bnx?(?=[a-z])", "", text)
    bare = re.sub(r"\b(?:Nx?|S|Kt)(?=[a-z])", "", text)  # from `Nb3`, `Sb3` or `Ktb3`
    files = re.findall("[a-z]+", bare.lower())
    ranks = np.array(re.findall("[0-9]+", text), np.int64)
    columns = {letters: file_number(letters) for letters in set(files)}
    cols = np.array([columns[letters] for letters in files])
    problem = setting.problem_on(ranks.max(), cols.max() + 1)
    assert problem.board
    squares = np.stack([problem.board.rows - ranks, cols], axis=1)
    return walk("chess names", problem, squares, chess_notation(problem.board))


def coordinate_readings(
    numbers: Numbers, setting: Setting, signed: bool = False, axes: int = 2
) -> Iterator[Reading]:
    """As coordinates, either way round, or, where there are signs, as moves."""
    axes = len(setting.board.sides) if setting.board else axes
    listed = numbers[: len(numbers) // axes * axes].reshape(-1, axes)
    odd = f"the {len(numbers):,} numbers do not make whole squares" if len(numbers) % axes else None
    if not len(listed):
        return
    is_flat = axes == 2 and not (setting.board or setting).wrap
    if is_flat and (setting.layout == "moves" or (setting.layout is None and signed)):
        yield from (flawed(reading, odd) for reading in _moves(listed, setting))
    firsts = setting.firsts(listed)
    orders = sorted(_ORDERS, key=lambda order: setting.is_xy != order.startswith("x"))
    for order in orders if axes == 2 else [f"{'layer,' * (axes - 2)}row,col"]:
        if setting.allows("xy" if order.startswith("x") else "coordinates"):
            for first in sorted(firsts) if setting.problem else firsts[:1]:
                yield flawed(_coordinates(listed, order, first, setting), odd)


def _coordinates(listed: Numbers, order: str, first: int, setting: Setting) -> Reading:
    way, upward = -1 if order.startswith("x") else 1, order.endswith("bottom")
    squares = listed[:, ::way] - first
    problem = setting.problem_on(*(squares.max(axis=0) + 1))
    assert problem.board
    top = problem.board.rows - 1
    if upward:
        squares[:, 0] = top - squares[:, 0]

    def name(square: Square) -> str:
        written = (top - square[0], square[1]) if upward else square
        return pair_name(tuple(number + first for number in written[::way]))

    reading = walk(f"coordinates {order}, counted from {first}", problem, squares, Notation(name))
    return replace(reading, in_coordinates=True)


def _moves(pairs: Numbers, setting: Setting) -> Iterator[Reading]:
    """After the first square, or else placed so that the walk touches the top and left edges."""
    loose = np.cumsum(np.vstack([[0, 0], pairs]), axis=0)
    placed = {"a first square and then moves": loose[1:], "moves": loose - loose.min(axis=0)}
    for layout, squares in placed.items():
        if abs(squares).max() < 2**29:
            problem = setting.problem_on(*(squares.max(axis=0) + 1))
            reading = walk(f"{layout} as row,col offsets", problem, squares, Notation(pair_name))
            yield replace(reading, in_coordinates=True)


def flat_shapes(numbers: Numbers, setting: Setting) -> list[tuple[int, ...]]:
    """The known board's sides, or those that the list could fill, squarest first."""
    if setting.problem:
        return [setting.board.sides] if setting.board else []
    count = len(numbers)
    highest = int(numbers.max()) + bool((numbers == 0).any())
    sizes = {count, count - 1 if count > 1 and numbers[0] == numbers[-1] else count}
    sizes |= {size for size in (highest, round(count**0.5) ** 2) if count < size <= count * 1.2}
    shapes: list[tuple[int, ...]] = [
        shape
        for size in sorted(sizes)
        for side in range(1, isqrt(size) + 1)
        if size % side == 0
        for shape in ((side, size // side), (size // side, side))
    ]
    shapes.sort(key=lambda shape: max(shape) / min(shape))
    return list(dict.fromkeys(shapes))[: max(_EFFORT // count, 2)]


class _Stray(NamedTuple):
    number: int


class Numbering:
    """Numbers from `first` for a board's squares, row by row, or a graph's nodes in its order."""

    def __init__(self, problem: Problem, first: int, counts_holes: bool = False) -> None:
        self.problem, self.first, board = problem, first, problem.board
        self.counted = Problem(board_of(board.sides)) if board and counts_holes else problem

    def nodes(self, numbers: Numbers) -> Any:
        """A number that is out of range gives no node of the problem."""
        if (board := self.counted.board) is None:
            nodes = dict(enumerate(self.problem.graph, self.first))
            return [nodes.get(number, _Stray(number)) for number in numbers.tolist()]
        holes, places = hole_cells(board), numbers - self.first
        cells = places + np.searchsorted(holes - np.arange(len(holes)), places, "right")
        layers, within = np.divmod(cells, strides(board)[0])  # a stray lands off the board
        return np.stack([layers, *np.unravel_index(within, board.sides[1:])], axis=1)

    def number(self, node: Node) -> int:
        if isinstance(node, _Stray):
            return node.number
        return node_number(self.counted, node) + self.first

    def reading(self, layout: str, numbers: Numbers) -> Reading:
        """Of the squares in visiting order."""
        board, words = self.counted.board, "nodes counted"
        if board:
            words = "squares counted row by row" + ", holes skipped," * bool(board.holes)

        def name(node: Node) -> str:
            number = self.number(node)
            return f"square {number} {pair_name(node)}" if board else f"node {number}"

        layout = f"{layout} of {words} from {self.first}"
        return walk(layout, self.problem, self.nodes(numbers), Notation(name))


def number_readings(numbers: Numbers, problem: Problem, setting: Setting) -> Iterator[Reading]:
    """As the squares in visiting order, or as each square's successor."""
    if problem.board is None and setting.allows("order") and setting.first is None:
        yield walk("the nodes in visiting order", problem, numbers.tolist(), Notation(quoted))
    for counts_holes in (False, True) if problem.board and problem.board.holes else (False,):
        for first in setting.firsts(numbers):
            numbering = Numbering(problem, first, counts_holes)
            if setting.allows("order"):
                yield numbering.reading("a visiting order", numbers)
            if setting.allows("successors"):
                yield _successors(numbers, numbering, setting)


def _successors(numbers: Numbers, numbering: Numbering, setting: Setting) -> Reading:
    """A cycle, or else a path whose last square has a successor below the first number."""
    problem, first, size = numbering.problem, numbering.first, numbering.counted.size
    after = dict(enumerate(numbers.tolist(), first))
    heads = set(after) - set(after.values())
    is_path = setting.layout is None and len(heads) == 1 and min(after.values()) < first
    first_node = next(iter(problem.board or problem.graph))
    order = list(heads) if is_path else [numbering.number(first_node)]
    while order[-1] in after:
        order.append(after.pop(order[-1]))
    cycle = order[0] == order[-1]
    if cycle or (is_path and order[-1] < first):
        order = order[:-1] or order
    problem = problem.replace(closed=True) if cycle and not problem.strictly_open else problem
    reading, tails = numbering.reading("successors", np.array(order)), numbers >= first
    arcs = numbering.nodes(np.flatnonzero(tails) + first), numbering.nodes(numbers[tails])
    reading = replace(reading, problem=problem, arcs=arcs, is_unnumbered=cycle)
    if len(numbers) != size:
        return flawed(reading, f"there are {len(numbers):,} successors for {size:,} squares")
    if cycle and len(order) < problem.size:
        home = reading.tour[0]
        text = f"the successors lead back to {reading.notation.name(home)} after {len(order):,}"
        return replace(reading, flaw=Fault(f"{text} of {problem.size:,} squares", (home,)))
    return reading
