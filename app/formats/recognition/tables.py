"""From rows of cells to a rectangle: labels and padding go, and blanks become cells."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import chain, compress, dropwhile, takewhile

import numpy as np
from numpy.typing import NDArray

from ....model.board import LONGEST_SIDE
from ....model.squares import file_letters
from .scanner import Row

Table = list[list[str]]
Numbers = NDArray[np.int64]

NO_NUMBER = -(2**62)

# `07`, `-1.0` or `1.2e+01`
_WHOLE = re.compile(r"[-+]?[0-9]{1,18}(?:\.0*)?|[0-9](?:\.[0-9]{1,20})?e\+?0?[0-9]", re.I)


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
        found = (
            int(cell) if cell.isdecimal() and len(cell) < 12 else whole(cell) for cell in cells
        )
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
    if any(
        [cell[0] for cell in cells] != filled(row.cells)
        for cells, row in zip(found, rows, strict=True)
    ):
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
