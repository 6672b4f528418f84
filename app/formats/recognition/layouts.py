"""Every reading that a block of rows allows, the likeliest first."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from math import prod
from string import digits

import numpy as np

from ....model.board import MOST_SIDES, Box
from .blocks import Block, is_box_list
from .grids import grid_reading
from .lists import chess_reading, coordinate_readings, flat_shapes, number_readings
from .readings import Reading, Setting, flawed
from .scanner import Row
from .tables import (
    NO_NUMBER,
    Numbers,
    all_cells,
    filled,
    has_step_column,
    is_labels,
    numbers_in,
    rectangle,
    unlabelled,
    usual_width,
    without_captions,
)

_NO_CHANCE = 1000  # legal moves; a large grid with this many is no list, and trying takes time
_STACKINGS = 32  # ways to take a table as a box


def readings(block: Block, setting: Setting) -> Iterator[Reading]:
    on_board = setting.problem is None or setting.problem.board is not None
    if block.chess:
        if on_board and setting.allows("chess") and not isinstance(setting.board, Box):
            yield chess_reading(all_cells(_untitled(block.rows)), setting)
        return
    rows = [row for row in block.rows if any(row.cells)]
    if not rows:
        return
    width = usual_width(rows)
    lists = _lists(rows, width, setting, on_board)
    grids = _grids(block, setting) if on_board and setting.allows("grid") else ()
    if len(rows) == 1 or width < 3:
        yield from chain(lists, grids)
        return
    beyond_doubt = False
    for reading in grids:
        yield reading
        beyond_doubt |= reading.legal_moves > max(_NO_CHANCE, 0.9 * len(rows) * width)
    if not beyond_doubt:
        yield from lists


def _untitled(rows: list[Row]) -> list[Row]:
    """The rows without a title, such as `tour1`, that only looks like a square."""
    letters = [len(row.cells[0].rstrip(digits)) for row in rows[:2]]
    return rows[1:] if len(rows[0].cells) == 1 and letters[0] > 2 >= letters[-1] else rows


def _grids(block: Block, setting: Setting) -> Iterator[Reading]:
    rows, bare = block.rows, without_captions(block.rows)
    for shown in [rows] if bare is rows else [bare, rows]:
        body = unlabelled(shown, numbered=True)
        table, fault = rectangle(body)
        cells = [*chain.from_iterable(table)]
        labelled = len(body) < len(shown) or len(body[0].cells) < len(shown[0].cells)
        layout = "a labelled grid numbered" if labelled else "a grid numbered"
        grid = numbers_in(cells).reshape(len(table), -1 if cells else 0)
        for sides in islice(_stackings(grid.shape, len(block.cuts) + 1, setting), _STACKINGS):
            if reading := grid_reading(layout, cells, grid.reshape(sides), setting):
                yield flawed(_without(reading, rows, shown), fault)


def _without(reading: Reading, rows: list[Row], shown: list[Row]) -> Reading:
    """The reading, with a word on the rows that were taken for captions, if one may be more."""
    lines = range(shown[0].line, shown[-1].line + 1)
    outside = (row for row in rows if row.line not in lines and not is_labels(row.cells))
    left = [row.line for row in outside if len(filled(row.cells)) > 2]
    if not left:
        return reading
    note = f"line {left[0]} is not as wide as the grid's rows, and was skipped"
    return replace(reading, notes=(note,))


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
        found = [_flat(cells, listed, setting)]
        if on_board:
            signed = bool((numbers < 0).any()) or any(cell[0] == "+" for cell in cells[:4])
            axes = width if is_box_list(rows) and _fill_a_box(numbers, width, setting) else 2
            pairs = coordinate_readings(numbers, setting, signed, axes)
            repetitive = len(set(cells[:200])) < 0.7 * len(cells[:200])
            found.insert(0 if width == 2 or repetitive else 1, pairs)
        yield from chain(*found)


def _fill_a_box(numbers: Numbers, axes: int, setting: Setting) -> bool:
    if setting.wrap or len(numbers) % axes:
        return False
    reach = numbers.reshape(-1, axes).max(axis=0).clip(0) + 1
    return prod(reach.tolist()) <= 2 * len(numbers)


def _entries(rows: list[Row]) -> Iterator[list[str]]:
    """The cells in one list: without a running number or a column of steps, and as they are."""
    body = rows[1:] if len(rows) > 1 and len(rows[0].cells) == 1 < len(rows[1].cells) else rows
    if _opens_with_size(rows):
        body = rows[1:]
    if has_step_column(body):
        yield all_cells([Row(row.line, row.cells[1:]) for row in body])
    if body is not rows:
        yield all_cells(body)
    cells = all_cells(rows)
    if re.fullmatch(r"\s*[0-9]+[:.)] [^:.]*", rows[0].text) and len(rows) == 1:  # `1: 25 14 5`
        yield cells[1:]
    if len(cells) > 8 and is_labels(cells[::2]):  # a mapping, from steps or from squares
        yield cells[1::2]
    yield cells


def _opens_with_size(rows: list[Row]) -> bool:
    """Whether a line such as `6 7` stands above a line for each of so many squares."""
    size = numbers_in(rows[0].cells)
    return len(size) == 2 and size.min() > 2 and len(rows) - 1 - size.prod() in (0, 1)


def _flat(cells: list[str], listed: Numbers, setting: Setting) -> Iterator[Reading]:
    numbers = listed[listed != NO_NUMBER]
    if setting.problem and setting.problem.board is None:
        yield from number_readings(numbers, setting.problem, setting)
    for sides in flat_shapes(listed, setting):
        lack = prod(sides) - len(cells)
        if setting.allows("grid") and -2 <= lack <= len(cells):
            grid = np.append(listed, np.full(max(lack, 0), NO_NUMBER))[: prod(sides)]
            padded = cells + [""] * lack
            layout = "a flattened grid numbered"
            reading = grid_reading(layout, padded, grid.reshape(sides), setting)
            # Among so many holes, some shape would make a tour of any few numbers.
            if reading and 2 * reading.problem.size > (0 if setting.problem else prod(sides)):
                fault = (
                    f"there are {len(cells):,} entries for the {'x'.join(map(str, sides))} board"
                )
                yield flawed(reading, fault if lack else None)
        yield from number_readings(numbers, setting.problem_on(*sides), setting)
