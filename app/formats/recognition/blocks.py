"""Which rows may belong to one tour.

Blank lines may part two tours or merely two rows, and tours may follow with nothing between them.
So the content decides: a tour names each step or square once, and a new one names them again.
A block remembers where a caption or a blank line cuts it, for `selection` to try its parts.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from operator import attrgetter, ne

from ....model.board import MOST_SIDES
from .scanner import Line, Row, words_of
from .tables import all_cells, has_step_column, is_labels, usual_width

_FEWEST = 3  # so few repeats are a fault of one tour, not the sign of another
_SAMPLE = 20  # rows that show what kind a paragraph is
_LONG = 500  # of such a row, the entries that end in one digit are sample enough


@dataclass
class Block:
    """Rows of one kind. `lead` has the words before its first row, `caption` those above it."""

    chess: bool = False
    lead: str = ""
    caption: str = ""
    rows: list[Row] = field(default_factory=list)
    cuts: dict[int, str] = field(default_factory=dict)  # rows that may begin a tour, and captions

    def parts(self) -> list["Block"]:
        captions = {0: self.caption, **self.cuts}
        return [
            Block(self.chess, self.lead, captions[at], self.rows[at:stop])
            for at, stop in pairwise([*captions, len(self.rows)])
        ]


def paragraphs(lines: Iterable[Line], unread: list[Line]) -> Iterator[Block]:
    """Runs of lines of one kind. Lines that hold more than their rows are added to `unread`."""
    current, caption, led_lines = None, "", 0
    for line in lines:
        if line.unread:
            unread.append(line)
        if current and not (line.rows and _continues(current, line, led_lines)):
            yield current
            current, caption, led_lines = None, "", 0
        if line.rows:
            current = current or Block(line.chess, line.lead, caption)
            current.rows += line.rows
            led_lines += bool(line.lead)
        else:
            caption = words_of(line.unread) or caption
    if current:
        yield current


def _continues(paragraph: Block, line: Line, led_lines: int) -> bool:
    if line.chess != paragraph.chess:
        return False
    if line.lead or not paragraph.lead:
        return line.lead == paragraph.lead
    # `Tour: a1 b3 c5` goes on in the next line, unlike `Start: a1` or `dx = [1, 2, 2, 1]`.
    one_list = len(paragraph.rows) == 1 and not (line.chess or paragraph.rows[0].text)
    return not (is_remark(paragraph) or one_list or led_lines > 1)


def is_remark(paragraph: Block) -> bool:
    """Whether it is a sentence that happens to hold a number or a square or two."""
    rows = paragraph.rows
    return bool(paragraph.lead) and len(rows) < 3 and all(len(row.cells) < 3 for row in rows)


def blocks(found: Iterable[Block]) -> Iterator[Block]:
    """The paragraphs, joined where they go on and split where they begin again."""
    block, seen, above = None, set[str](), Block()
    for paragraph in found:
        lines, entries = _lines_and_entries(paragraph)
        if block and not _goes_on(block, seen, paragraph, set().union(*entries)):
            yield block
            block = None
        if block is None:
            block, seen = Block(paragraph.chess, paragraph.lead, paragraph.caption), set()
        elif paragraph.caption or len(above.rows) > 1 or len(paragraph.rows) > 1:
            block.cuts[len(block.rows)] = paragraph.caption
        for at, rows in enumerate(lines):
            enough_left = 2 * (len(lines) - at) >= len(block.rows) or len(entries[at]) > 8
            if at and enough_left and _repeats(entries[at], seen):
                yield block
                block, seen = Block(paragraph.chess, paragraph.lead), set()
            block.rows += rows
            seen |= entries[at]
        above = paragraph
    if block:
        yield block


def _lines_and_entries(paragraph: Block) -> tuple[list[list[Row]], list[set[str]]]:
    stepped = len(paragraph.rows) > 8 and has_step_column(paragraph.rows)
    width = 1 if paragraph.chess else 2 if stepped else _entry_width(paragraph.rows)
    lines = _lines(paragraph.rows, width)
    return lines, [_entries(rows, paragraph.chess, stepped, width) for rows in lines]


def _goes_on(block: Block, seen: set[str], paragraph: Block, entries: set[str]) -> bool:
    is_alike = (paragraph.chess, paragraph.lead) == (block.chess, block.lead)
    return is_alike and not _repeats(entries, seen)


def _repeats(entries: set[str], seen: set[str]) -> bool:
    common = len(entries & seen)
    return common >= _FEWEST and common > 0.8 * min(len(entries), len(seen))


def is_box_list(rows: list[Row]) -> bool:
    """Whether each row is a square of a box. A leap changes just two of its coordinates."""
    sample = [row.cells for row in rows[:_SAMPLE] if all(map(str.isdigit, row.cells))]
    changes = [
        sum(map(ne, above, below))
        for above, below in pairwise(sample)
        if 2 < len(above) == len(below) <= MOST_SIDES
    ]
    return 2 * sum(0 < count < 3 for count in changes) > min(len(rows), _SAMPLE)


def _entry_width(rows: list[Row]) -> int:
    """How many cells make one entry. A row that repeats its own numbers holds coordinates."""
    if is_box_list(rows):
        return usual_width(rows[:_SAMPLE])
    if usual_width(sample := rows[:_SAMPLE]) == 2:  # pairs, or a narrow layer of a box
        cells = all_cells(sample)
        return 1 if len(set(cells)) == len(cells) > 4 else 2
    numbers = [cell for cell in rows[0].cells[:200] if cell.isdigit() and cell != "0"]
    return 2 if len(set(numbers)) < 0.7 * len(numbers) else 1


def _lines(rows: list[Row], width: int) -> list[list[Row]]:
    """The rows in groups, between which a new tour may begin."""
    if any(len(row.cells) > max(width, 2) for row in rows):
        return [[row] for row in rows]
    if len(rows) <= rows[-1].line - rows[0].line + 1:
        return [rows]
    return [list(pairs) for _, pairs in groupby(rows, attrgetter("line"))]


def _entries(rows: list[Row], chess: bool, stepped: bool, width: int) -> set[str]:
    """What the rows name: squares or steps."""
    entries: set[str] = set()
    for row in rows:
        cells = row.cells[1:] if stepped else row.cells
        if len(cells) == width:
            entries.add(",".join(cells))
        elif width > 1:
            entries.update(",".join(cells[at : at + width]) for at in range(0, len(cells), width))
        elif chess or not is_labels(cells):
            entries.update(cells if len(cells) < _LONG else [c for c in cells if c[-1:] == "7"])
    entries -= {"", "0"}
    return entries
