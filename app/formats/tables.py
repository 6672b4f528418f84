"""From rows of cells to a rectangle: labels and padding go, and blanks become cells."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import dropwhile

from ...model.squares import file_letters
from .scanning import Row

Table = list[list[str]]

_WHOLE = re.compile(r"[-+]?[0-9]{1,18}(?:\.0*)?|[0-9](?:\.[0-9]{1,20})?e\+?0?[0-9]", re.I)


def whole(cell: str) -> int | None:
    """The whole number in a cell, be it written `07`, `7.0` or `7.0e+00`."""
    if not _WHOLE.fullmatch(cell):
        return None
    return int(number) if (number := float(cell)).is_integer() else None


def mark_of(cell: str) -> str:
    """One spelling for `.` and `..`, for `x` and `XX`, and for `-1` and `-1.0`."""
    if (number := whole(cell)) is not None:
        return str(number)
    return cell[:1].strip().lower() if len(set(cell)) == 1 else cell.lower()


def mark_name(mark: str) -> str:
    return repr(mark[:20]) if mark else "an empty cell"


def filled(cells: Sequence[str]) -> list[str]:
    return list(filter(None, cells))


def is_labels(cells: Sequence[str]) -> bool:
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
    if tight := _without_padding(rows):
        return tight, None
    width = usual_width(rows)
    if any(len(row.cells) != width for row in rows):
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
    table = [filled(cells) for cells in kept]
    if len(table) < 2 or len(table[0]) < 3:
        return None
    places = {
        tuple(at for at, cell in enumerate(cells) if cell) if "" in cells else range(len(cells))
        for cells in kept
    }
    columns = {tuple(place) for place in places}
    return table if len(columns) == 1 and _evenly_spaced(*columns) else None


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

    def are_labels(cells: Sequence[str]) -> bool:
        if not is_labels(cells):
            return False
        if not numbered or filled(cells)[0].isalpha():
            return True
        return 2 * sum(uses[str(whole(cell))] > 1 for cell in cells) >= len(filled(cells))

    def is_margin(row: Row) -> bool:
        return are_labels(row.cells) or (are_labels(row.cells[1:]) and whole(row.cells[0]) is None)

    uses = _Uses(rows)
    for _ in ("top", "bottom"):
        shown = list(dropwhile(lambda row: not any(row.cells), rows))
        while len(shown) > 1 and is_margin(shown[0]):
            rows = shown = shown[1:]
        rows = rows[::-1]
    for left in (True, False):
        if are_labels([filled(row.cells)[0 if left else -1] for row in rows if any(row.cells)]):
            rows = [_without_end(row, left) for row in rows if any(row.cells)]
    return rows


class _Uses(dict[str, int]):
    """How often each number stands in the rows, counted only if there seem to be labels."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows

    def __missing__(self, number: str) -> int:
        if not self:
            cells = (cell for row in self.rows for cell in row.cells)
            self.update(Counter(cell.partition(".")[0].lstrip("0") or "0" for cell in cells))
        return self.get(number, 0)


def _without_end(row: Row, left: bool) -> Row:
    label = filled(row.cells)[0 if left else -1]
    if left:
        cells = row.cells[row.cells.index(label) + 1 :]
        return Row(row.line, cells, row.text.replace(label, " " * len(label), 1))
    cells = row.cells[: -1 - row.cells[::-1].index(label)]
    return Row(row.line, cells, row.text.rpartition(label)[0])


def without_captions(rows: list[Row]) -> list[Row]:
    """The rows without a running number, a size or a count that stands above or below them."""
    wide = [at for at, row in enumerate(rows) if len(filled(row.cells)) > 2]
    if len(wide) < 2:
        return rows
    inner, outer = rows[wide[0] : wide[-1] + 1], rows[: wide[0]] + rows[wide[-1] + 1 :]
    solid = len({len(filled(row.cells)) for row in unlabelled(inner, numbered=False)}) == 1
    return inner if solid and any(any(row.cells) for row in outer) else rows
