"""Which rows belong to one tour.

Blank lines may part two tours or merely two rows, and tours may follow with nothing between them.
So the content decides: a tour names each step or square once, and a new one names them again.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter

from .scanning import Paragraph, Row, is_remark, paragraphs
from .tables import has_step_column, is_labels

_FEWEST = 3  # so few repeats are a fault of one tour, not the sign of another


@dataclass
class Block:
    chess: bool
    lead: str
    rows: list[Row] = field(default_factory=list)
    seen: set[str] = field(default_factory=set)

    def is_repeated_by(self, entries: set[str]) -> bool:
        common = len(entries & self.seen)
        return common >= _FEWEST and common > 0.8 * min(len(entries), len(self.seen))


def blocks(text: str, first_line: int = 1) -> Iterator[Block]:
    block = None
    for paragraph in paragraphs(text, first_line):
        if is_remark(paragraph):
            continue
        lines = [list(rows) for _, rows in groupby(paragraph.rows, attrgetter("line"))]
        stepped = has_step_column(paragraph.rows) and len(lines) > 8
        entries = [
            {entry for row in rows for entry in _entries(row.cells[stepped:], paragraph.chess)}
            for rows in lines
        ]
        if block and not _goes_on(block, paragraph, entries):
            yield block
            block = None
        block = block or Block(paragraph.chess, paragraph.lead)
        for at, rows in enumerate(lines):
            enough_left = 2 * (len(lines) - at) >= len(block.rows) or len(entries[at]) > 8
            if enough_left and block.is_repeated_by(entries[at]):
                yield block
                block = Block(paragraph.chess, paragraph.lead)
            block.rows += rows
            block.seen |= entries[at]
    if block:
        yield block


def _goes_on(block: Block, paragraph: Paragraph, entries: list[set[str]]) -> bool:
    if paragraph.chess != block.chess:
        return False
    if paragraph.lead != block.lead and (paragraph.lead or len(block.rows) == 1):
        return False
    widths_differ = len(block.rows[-1].cells) != len(paragraph.rows[0].cells)
    if paragraph.after_prose and widths_differ and not block.chess:
        return False
    return not block.is_repeated_by(set().union(*entries))


def _entries(cells: list[str], chess: bool) -> set[str]:
    """What a row names: squares, steps, or the one square of a pair."""
    if chess:
        return set(cells[-1:] if len(cells) == 2 else cells)  # `a1-b3`, and then `b3-c5`
    if len(cells) == 2:
        return {",".join(cells)}
    if is_labels(cells):
        return set()
    return {cell for cell in cells if "1" <= cell.lstrip("0")[:1] <= "9"}
