"""Which rows belong to one tour.

Blank lines may part two tours or merely two rows, and tours may follow with nothing between them.
So the content decides: a tour names each step or square once, and a new one names them again.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from .scanning import Paragraph, Row, is_remark, paragraphs
from .tables import is_labels

_FEWEST = 3  # so few repeats are a fault of one tour, not the sign of another


@dataclass
class Block:
    chess: bool
    lead: str
    rows: list[Row] = field(default_factory=list)
    seen: set[str] = field(default_factory=set)

    def repeats(self, entries: set[str], share: float) -> bool:
        common = len(entries & self.seen)
        return common >= _FEWEST and common > share * min(len(entries), len(self.seen))


def blocks(text: str, first_line: int = 1) -> Iterator[Block]:
    block = None
    for paragraph in paragraphs(text, first_line):
        if is_remark(paragraph):
            continue
        rows = paragraph.rows
        entries = [_entries(row, paragraph.chess) for row in rows]
        if block and not _goes_on(block, paragraph, entries):
            yield block
            block = None
        block = block or Block(paragraph.chess, paragraph.lead)
        for at, row in enumerate(rows):
            enough_left = 2 * (len(rows) - at) >= len(block.rows) or len(entries[at]) > 8
            if enough_left and block.repeats(entries[at], 0.8):
                yield block
                block = Block(paragraph.chess, paragraph.lead)
            block.rows.append(row)
            block.seen |= entries[at]
    if block:
        yield block


def _goes_on(block: Block, paragraph: Paragraph, entries: list[set[str]]) -> bool:
    if paragraph.chess != block.chess or paragraph.lead not in ("", block.lead):
        return False
    last, rows = block.rows[-1], paragraph.rows
    interrupted = paragraph.after_prose or paragraph.lead != block.lead
    if interrupted and not block.chess and len(last.cells) != len(rows[0].cells):
        return False
    return not block.repeats(set().union(*entries), 0.5)


def _entries(row: Row, chess: bool) -> set[str]:
    """What the row names: squares, steps, or the one square of a pair."""
    cells = row.cells
    if chess:
        return set(cells[-1:] if len(cells) == 2 else cells)  # `a1-b3`, and then `b3-c5`
    if len(cells) == 2:
        return {",".join(cells)}
    if is_labels(cells):
        return set()
    return {cell for cell in cells if "1" <= cell.lstrip("0")[:1] <= "9"}
