"""A grid whose cells hold the steps of a tour.

First its rows become a rectangle: labels and padding go, and blanks become cells.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, compress, dropwhile, product, takewhile
from typing import Any

import numpy as np

from ....model.board import LONGEST_SIDE, size_name, square_mask
from ....model.checker import Fault, Notation
from ....model.squares import Square, file_letters, pair_name
from ....model.tour import Tour
from .readings import Numbered, Numbers, Reading, Setting, flawed
from .scanner import Row

Table = list[list[str]]

NO_NUMBER = -(2**62)

# `07`, `-1.0` or `1.2e+01`
_WHOLE = re.compile(r"[-+]?[0-9]{1,18}(?:\.0*)?|[0-9](?:\.[0-9]{1,20})?e\+?0?[0-9]", re.I)

Marks = dict[Square, str]  # of the cells that hold no step

_UNVISITED = ("0", "-1", ".")  # what searches fill their board with


def whole(cell: str) -> int | None:
    """The whole number in a cell, be it written `07`, `7.0` or `7.0e+00`."""
    if not _WHOLE.fullmatch(cell):
        return None
    return int(number) if (number := float(cell)).is_integer() else None


def numbers_in(cells: list[str]) -> Numbers:
    """Each cell's whole number, or NO_NUMBER."""
    text = " ".join(cells)
    if all(cells) and text.isascii() and not text.encode().translate(None, b" 0123456789"):
        numbers = np.fromstring(text, np.int64, sep=" ")
    else:
        found = (int(c) if c.isdecimal() and len(c) < 12 else whole(c) for c in cells)
        numbers = np.array([NO_NUMBER if number is None else number for number in found], np.int64)
    numbers[(numbers > LONGEST_SIDE // 2) | (numbers < -LONGEST_SIDE // 2)] = NO_NUMBER
    return numbers


def mark_of(cell: str) -> str:
    """One spelling for `.` and `..`, for `x` and `XX`, and for `-1` and `-1.0`."""
    if (number := whole(cell)) is not None:
        return str(number)
    return cell[:1].strip().lower() if len(set(cell)) == 1 else cell.lower()


def mark_name(mark: str) -> str:
    return repr(mark[:20]) if mark else "an empty cell"


def filled(cells: list[str]) -> list[str]:
    return cells if all(cells) else list(filter(None, cells))


def all_cells(rows: list[Row]) -> list[str]:
    return list(filter(None, chain.from_iterable(row.cells for row in rows)))


def is_labels(cells: list[str]) -> bool:
    """Whether the cells count 0 1 2, 1 2 3 or a b c, in either direction."""
    labels = filled(cells)
    if len(labels) < 3:
        return False
    for run in (labels, labels[::-1]):
        first = whole(run[0])
        if first in (0, 1) and all(whole(cell) == at for at, cell in enumerate(run, first)):
            return True
        if all(cell.lower() == file_letters(at) for at, cell in enumerate(run)):
            return True
    return False


def has_step_column(rows: list[Row]) -> bool:
    """Whether each row is a step's number and then a square, or both ends of a move."""
    return len(rows[0].cells) in (2, 3, 5) and is_labels([row.cells[0] for row in rows])


def rectangle(rows: list[Row], *, blanks: bool = True) -> tuple[Table, str | None]:
    """The rows at one width, and what is wrong if they could only be padded to it.

    With `blanks`, a cell may be left blank in columns that are aligned.
    """
    if not all(all(row.cells) for row in rows) and (tight := _without_padding(rows)):
        return tight, None
    width = usual_width(rows)
    if all(all(row.cells) or not any(row.cells) for row in rows):  # empty rows are only padding
        rows = [row for row in rows if len(row.cells) == width or any(row.cells)]
    odd = next((row for row in rows if len(row.cells) != width), None)
    if odd is None:
        return [row.cells for row in rows], None
    if blanks and (aligned := _aligned(rows)):
        return aligned, None
    fault = f"line {odd.line} has a row of {len(odd.cells):,}, and other rows have {width:,} cells"
    if width * len(rows) > 4 * sum(len(row.cells) for row in rows):
        return [odd.cells], fault
    return [(row.cells + [""] * width)[:width] for row in rows], fault


def usual_width(rows: list[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: (widths[width], width))


def _without_padding(rows: list[Row]) -> Table | None:
    """The filled cells, if only empty rows and columns surround them, as in a spreadsheet."""
    kept = [row.cells for row in rows if any(row.cells)]
    places = {tuple(compress(range(len(cells)), cells)) for cells in kept}
    if len(kept) < 2 or len(places) > 1 or len(columns := places.pop()) < 3:
        return None
    return [filled(cells) for cells in kept] if _evenly_spaced(columns) else None


def _evenly_spaced(places: Sequence[int]) -> bool:
    return list(places) == list(range(places[0], places[-1] + 1, places[1] - places[0]))


def _aligned(rows: list[Row]) -> Table | None:
    """The cells by where they stand, if blanks were left in a grid of even columns."""
    found = [list(re.finditer(r"[^ |]+", row.text)) for row in rows]
    if [[cell[0] for cell in cells] for cells in found] != [filled(row.cells) for row in rows]:
        return None
    for edge in (re.Match.end, re.Match.start):
        places = sorted({edge(cell) for cells in found for cell in cells})
        crowded = len(places) * len(rows) > 10 * sum(map(len, found))
        if len(places) > 2 and not crowded and places[1] - places[0] > 1 and _evenly_spaced(places):
            at = [{edge(cell): cell[0] for cell in cells} for cells in found]
            return [[cells.get(place, "") for place in places] for cells in at]
    return None


def unlabelled(rows: list[Row], *, numbered: bool) -> list[Row]:
    """The rows without labels on any side.

    In a fully `numbered` grid, numbers are labels only if the grid has them again.
    """
    given = rows

    @cache
    def repeated() -> Numbers:
        numbers = np.sort(numbers_in(all_cells(given)))
        return np.extract(numbers[1:] == numbers[:-1], numbers[1:])

    def are_labels(cells: list[str]) -> bool:
        if not is_labels(cells):
            return False
        if not numbered or filled(cells)[0].isalpha():
            return True
        return bool(np.isin(numbers_in(filled(cells)), repeated()).mean() >= 0.5)

    def is_margin(row: Row) -> bool:
        return are_labels(row.cells) or (are_labels(row.cells[1:]) and whole(row.cells[0]) is None)

    for _ in ("top", "bottom"):
        shown = list(dropwhile(lambda row: not any(row.cells), rows))
        if margin := len([*takewhile(is_margin, shown[:-1][:2])]):
            rows = shown[margin:]
        rows = rows[::-1]
    for left in (True, False):
        if are_labels([_end(row, left) for row in rows if any(row.cells)]):
            rows = [_without_end(row, left) for row in rows if any(row.cells)]
    return rows


def _end(row: Row, left: bool) -> str:
    return next(filter(None, row.cells if left else reversed(row.cells)))


def _without_end(row: Row, left: bool) -> Row:
    label = _end(row, left)
    if left:
        cells = row.cells[row.cells.index(label) + 1 :]
        return Row(row.line, cells, row.text.replace(label, " " * len(label), 1))
    cells = row.cells[: -1 - row.cells[::-1].index(label)]
    return Row(row.line, cells, row.text.rpartition(label)[0])


def without_captions(rows: list[Row]) -> list[Row]:
    """The rows without a running number, a size or a count that stands above or below them."""
    widths = [len(filled(row.cells)) for row in rows]
    [(usual, count)] = Counter(filter(None, widths)).most_common(1)
    first = widths.index(usual)
    inner = rows[first : first + count]
    solid = count > 1 and usual > 2 and set(widths[first : first + count]) == {usual}
    return inner if solid and count < len(rows) - widths.count(0) else rows


def grid_reading(layout: str, cells: list[str], grid: Numbers, setting: Setting) -> Reading | None:
    """`grid` has the numbers of `cells` in their rows. None if no cell holds a step."""
    board = setting.board
    fits = board is None or board.sides == grid.shape
    squares = square_mask(board) if board and fits else np.ones(grid.shape, bool)
    first = _first_step(grid[(grid > 0) | (squares & (grid == 0))], setting)
    steps = (grid > 0) | (squares & (grid == first))
    if not steps.any():
        return None
    order = np.argsort(grid[steps], kind="stable")
    numbered = Numbered(np.argwhere(steps)[order], grid[steps][order])
    sound = int(np.append(numbered.numbers == np.arange(len(order)) + first, False).argmin())

    unnumbered = squares & ~steps
    places = zip(np.argwhere(unnumbered).tolist(), np.flatnonzero(unnumbered), strict=True)
    marks = {tuple(square): mark_of(cells[at]) for square, at in places}
    hole = None if board else mark_of("#" if setting.hole_mark is None else setting.hole_mark)
    holes = [square for square, mark in marks.items() if mark == hole]
    problem = setting.problem_on(*grid.shape, holes=holes)
    assert problem.board
    tour, notation = Tour(problem.board, numbered.squares[:sound]), Notation(pair_name, first)
    gap = _numbering_fault(numbered, first) if sound < len(order) else None
    reading = Reading(f"{layout} from {first}", problem, tour, notation, gap, numbered)
    if fits and marks and reading.flaw and setting.source == "from the file":  # as a page copies it
        flaw = reading.flaw._replace(text=f"it is unfinished: {reading.flaw.text}")
        reading = replace(reading, flaw=flaw, exact=True)
    if not fits:
        size = "x".join(map(str, grid.shape))
        reading = flawed(reading, f"the grid is {size} and the board is {size_name(problem.board)}")
    if reading.flaw:
        doubt = _margin(grid) or _marked_step(reading, marks, setting)
        if len(order) > 100 and numbered.numbers[-1] == 99:
            doubt = "steps past 99 may show only their last two digits: write them whole"
    elif not reading.legal.all():
        doubt = _doubt_about_zero(reading, setting)
    elif setting.problem or problem.size == len(reading.tour):
        doubt = None
    else:
        doubt = _margin(grid) or _unasked_hole(marks, setting)
    return replace(reading, doubt=doubt)


def alike_grids(grids: list[list[str]], shape: tuple[int, ...], setting: Setting) -> list[Reading]:
    """If one of the first grids is a tour, those with its numbers and holes are read in bulk."""
    numbers = numbers_in([*chain.from_iterable(grids)]).reshape(len(grids), -1)

    def read(at: int) -> Any:
        return grid_reading("a grid numbered", grids[at], numbers[at].reshape(shape), setting)

    model = next((each for each in map(read, range(8)) if each and each.verdict.is_tour), None)
    if not model or any(2 * len(set(cells)) < len(model.tour) for cells in grids):
        return []
    layout, problem, notation = model.layout, model.problem, model.notation
    steps = model.numbered.numbers
    order = np.argsort(numbers)[:, -len(steps) :]
    is_alike = (np.take_along_axis(numbers, order, 1) == steps).all(1)
    is_alike &= ((numbers == NO_NUMBER) != square_mask(problem.board).ravel()).all(1)
    return [
        Reading(layout, problem, Tour(problem.board, walk), notation, None, Numbered(walk, steps))
        if is_alike[at]
        else read(at)
        for at, walk in enumerate(np.stack(np.unravel_index(order, shape), axis=2))
    ]


def _first_step(numbers: Numbers, setting: Setting) -> int:
    """0 is a step if it stands once, or if the highest number leaves no room for holes."""
    if setting.first is not None:
        return setting.first
    zeros = np.count_nonzero(numbers == 0)
    if not zeros or (setting.hole_mark is not None and mark_of(setting.hole_mark) == "0"):
        return 1
    is_full = numbers.max() == len(numbers) - 1 and not setting.has_blanks
    return 0 if zeros == 1 or is_full else 1


def _unasked_hole(marks: Marks, setting: Setting) -> str | None:
    """Only `#` is taken for a hole. Any other mark may as well be a square that was missed."""
    if setting.hole_mark is not None or "#" in marks.values() or not marks:
        return None
    return (
        f"{mark_name(next(iter(marks.values())))} may be a hole, or a square that a search did not "
        "reach: give the board with --board, or the mark of a hole with --hole-mark"
    )


def _doubt_about_zero(reading: Reading, setting: Setting) -> str | None:
    """A lone 0 from which the walk cannot set out, though all the rest is sound."""
    if reading.notation.first_step or setting.first is not None or not reading.legal[1:].all():
        return None
    if len(reading.tour) in (10, 100, 1000):
        return f"0 may stand for step {len(reading.tour)}: write that, or give --read-as grid:0"
    if setting.has_blanks:
        return "0 may be a step or a blank: give --read-as grid:0 or grid:1"
    doubt = "0 is ambiguous: give --hole-mark 0 if it is a hole, or else --read-as grid:0"
    return None if setting.problem else doubt


def _marked_step(reading: Reading, marks: Marks, setting: Setting) -> str | None:
    """Marks that stand once, as `S` and `end` would, if they are enough to fill the gaps."""
    plain = (*_UNVISITED, "#", "", mark_of(setting.hole_mark or ""))
    lone = [mark for mark, n in Counter(marks.values()).items() if n == 1 and mark not in plain]
    if not 0 < reading.lacking <= len(lone):
        return None
    return f"{mark_name(lone[0])} may stand for a step: write its number"


def _margin(grid: Numbers) -> str | None:
    """Sums, labels or other columns beside a grid that has each step once."""
    lines, columns = range(2), {*range(5), grid.shape[-1] // 2, (grid.shape[-1] + 1) // 2}
    for top, bottom, left, right in product(lines, lines, columns, columns):
        inner = grid[..., top : grid.shape[-2] - bottom, left : grid.shape[-1] - right]
        if not 8 < inner.size < grid.size or not 0 <= inner.max() - inner.size + 1 <= 1:
            continue
        if np.ptp(inner) == inner.size - 1 and np.bincount(inner.ravel()).max() == 1:
            size = "x".join(map(str, inner.shape))
            return f"the table has a numbered {size} grid, and other cells beside it: remove them"
    return None


def _numbering_fault(numbered: Numbered, first: int) -> Fault:
    """The lowest number that stands twice, and the lowest that is missing."""
    squares, numbers = numbered
    twice = np.flatnonzero(numbers[1:] == numbers[:-1])
    distinct = np.delete(numbers, twice)
    at = int(np.append(distinct != np.arange(first, first + len(distinct)), True).argmax())
    missing = f"{first + at} is missing"
    if len(twice):
        a, b = (tuple(squares[twice[0] + side].tolist()) for side in (0, 1))
        text = f"{numbers[twice[0]]} stands at {pair_name(a)} and at {pair_name(b)}, and {missing}"
        return Fault(text, (a, b), min(int(twice[0]) + 1, at) + 1)
    if numbers[-1] >= first + len(numbers) and numbers[-2:-1].sum() < first + len(numbers):
        last = tuple(squares[-1].tolist())
        return Fault(f"{missing}, and {numbers[-1]} stands at {pair_name(last)}", (last,), at + 1)
    around = tuple(map(tuple, squares[max(at - 1, 0) : at + 1].tolist()))
    return Fault(missing, around, at + 1)
