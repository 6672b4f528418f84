"""Which blocks of a text are meant as tours, and where no verdict can be trusted.

Nothing vanishes in silence: skipped text is reported, or else puts the verdict in doubt. Each rule
that `_with_doubt` asks gives a reason why a wrong walk may be a right tour, misread.
"""

import re
from dataclasses import replace
from itertools import filterfalse, groupby, pairwise
from typing import NamedTuple, TypeGuard

from ....model.checker import verify
from ....model.problem import Problem
from ....model.values import quoted
from .blocks import Block, blocks, is_box_list, is_remark, paragraphs
from .layouts import readings
from .readings import Reading, Setting, best
from .scanner import NUMBER, WORD, Line, Row, scan
from .tables import all_cells, filled, usual_width, whole

_FEW = 8  # so many numbers may be a piece's offsets or a line of a log; more may be a tour

_LISTED = 6  # stretches of skipped lines that a note names

# What an entry of each kind of list looks like, within other text
_NAME = re.compile(r"[a-z][0-9]{1,9}", re.I)  # `b3`
_PAIR = re.compile(r"(?<![0-9])[0-9]++[^0-9x|]{1,8}[0-9]++", re.I)  # `(2, 3)`, but not `8x8`
_STEP = re.compile(r"(?<![0-9.x])[0-9]++(?![:x]|[.)] ?\w)", re.I)  # `12`, but not `12:` or `0.5`

Texts = list[tuple[int, str]]  # with their lines
Loose = dict[int, Reading | None]  # the lines of rows that make no tour, and any walk in them


class Found(NamedTuple):
    reading: Reading
    block: Block


def recognised(text: str, first_line: int, setting: Setting) -> list[Found]:
    unread: list[Line] = []
    every = list(paragraphs(scan(text, first_line), unread))
    joined = blocks(paragraph for paragraph in every if not is_remark(paragraph))
    read = [part for block in joined for part in _whole_or_parts(block, setting)]
    tours = _meant([Found(reading, block) for reading, block in read if reading])
    if not tours:
        return []
    taken = {id(tour.block) for tour in tours}
    skipped = [block for _, block in read if id(block) not in taken]
    return _with_doubts(tours, [*skipped, *filter(is_remark, every)], unread, setting)


def _whole_or_parts(block: Block, setting: Setting) -> list[tuple[Reading | None, Block]]:
    """Captions and blank lines part tours, unless a walk goes on across them."""
    whole = best(readings(block, setting))
    parts = [(best(readings(part, setting)), part) for part in block.parts() if block.cuts]
    if whole and _is_tour(whole):  # an empty board above it would pass for more holes
        is_apart = any(_is_tour(part) and len(part.tour) == len(whole.tour) for part, _ in parts)
    else:
        apart = sum(part.legal_moves for part, _ in parts if part)
        gain = whole.legal_moves - apart if whole else 0
        is_apart = 2 * gain <= len(block.cuts) or any(_is_tour(part) for part, _ in parts)
    return parts if parts and is_apart else [(whole, block)]


def _is_tour(reading: Reading | None) -> TypeGuard[Reading]:
    return bool(reading and reading.legal_moves and reading.verdict.is_tour)


def _meant(found: list[Found]) -> list[Found]:
    """The attempts at a tour, and what stands under the same words, as the cases of a judge do."""
    puzzles = {id(above) for above, below in pairwise(found) if _is_puzzle_of(above, below)}
    read = [each for each in found if id(each) not in puzzles]
    attempts = {id(each) for each in read if _is_attempt(each)}
    titles = {_title(each.block) for each in read if id(each) in attempts} - {""}
    meant = [each for each in read if id(each) in attempts or _title(each.block) in titles]
    if meant or len(read) < 2:
        return meant or read
    reading, block = max(read, key=lambda each: len(all_cells(each.block.rows)))
    return [Found(replace(reading, doubt="there are several lists of numbers, and no walk"), block)]


def _title(block: Block) -> str:
    return block.lead or block.caption


def _is_attempt(found: Found) -> bool:
    """Whether it is a walk, or too much to be a picture of a board or some numbers in a log."""
    reading, block = found
    if _is_tour(reading) or (reading.legal_moves > 1 and reading.is_credible):
        return True
    cells = all_cells(block.rows)
    numbers = [cell for cell in cells if cell[-1].isdigit() and cell not in ("0", "-1")]
    is_table = len(block.rows) > 1 and usual_width(block.rows) > 2 and not is_box_list(block.rows)
    is_varied = len(set(numbers)) > max(2, len(numbers) // 2 * is_table)
    return not block.lead and is_varied and len(numbers) > max(_FEW, len(cells) // 3)


def _is_puzzle_of(above: Found, below: Found) -> bool:
    """Whether the second grid has all the numbers of the first, in their places, and more."""
    clues, answer = above.reading.numbered, below.reading.numbered
    if not clues or not answer or len(clues.numbers) >= len(answer.numbers):
        return False
    steps = dict(zip(answer.numbers.tolist(), answer.squares.tolist(), strict=True))
    placed = zip(clues.numbers.tolist(), clues.squares.tolist(), strict=True)
    return all(steps.get(number) == square for number, square in placed)


def _with_doubts(
    tours: list[Found], skipped: list[Block], unread: list[Line], setting: Setting
) -> list[Found]:
    """The tours with their doubts. The first also has a note of the lines that were skipped."""
    passed_over = _prose(unread) + _texts(skipped)
    spare = passed_over + [(line.number, line.unread) for line in unread if line.rows]
    loose: Loose = {row.line: None for block in skipped if not block.lead for row in block.rows}
    wrong = [tour for tour in tours if not tour.reading.verdict.is_tour]
    loose |= {row.line: reading for reading, block in wrong for row in block.rows}
    (first, block), *rest = (_with_doubt(*tour, spare, loose, setting) for tour in tours)
    note = _note(passed_over)
    if note and not rest and len(first.tour) == 1 and first.verdict.is_tour:
        raise ValueError("found no tour, but for one square among other numbers")
    return [Found(first.with_note(note) if note else first, block), *rest]


def _prose(unread: list[Line]) -> Texts:
    prose = [(line.number, line.unread) for line in unread if not line.rows]
    for line, text in prose:
        if len(NUMBER.findall(text)) > max(_FEW, len(WORD.findall(text))):
            raise ValueError(f"line {line}, {quoted(text)}, may be a tour, and was not understood")
    return prose


def _texts(blocks: list[Block]) -> Texts:
    return [(row.line, " ".join(row.cells)) for block in blocks for row in block.rows]


def _with_doubt(
    reading: Reading, block: Block, spare: Texts, loose: Loose, setting: Setting
) -> Found:
    if reading.verdict.is_tour or reading.doubt:
        return Found(reading, block)
    doubt = (
        "".join(reading.notes)
        or _odd_cell(reading, block, setting)
        or _shifted(reading, setting)
        or _cut_short(reading, block, loose)
        or _skipped_entries(reading, block, spare)
        or _stray_line(block, setting)
    )
    return Found(replace(reading, doubt=doubt), block)


def _odd_cell(reading: Reading, block: Block, setting: Setting) -> str | None:
    """A list's cell that is no number, or a grid's such as `23*`, which may be a marked step."""
    board, rows = reading.problem.board, block.rows
    is_table = board and rows[1:] and usual_width(rows) >= board.cols
    is_grid = reading.numbered and (is_table or (setting.problem and not reading.flaw))
    for row in [] if block.chess else rows:
        for cell in filterfalse(str.isdigit, filled(row.cells)):
            if whole(cell.rstrip(".")) is None and (NUMBER.search(cell) or not is_grid):
                return f"{quoted(cell)} in line {row.line} is no number, and was not understood"
    return None


def _shifted(reading: Reading, setting: Setting) -> str | None:
    """A sound walk that fills a rectangle may be counted from another corner than we think."""
    tour = reading.tour
    if not tour.board or reading.numbered or len(tour) < _FEW:
        return None
    squares = tour.squares - tour.squares.min(axis=0)
    board = setting.problem_on(*(squares.max(axis=0) + 1)).board
    if board and (squares != tour.squares).any() and verify(Problem(board), squares):
        return "the walk is a tour, if its rows or columns are counted from elsewhere than 0 or 1"
    return None


def _cut_short(reading: Reading, block: Block, loose: Loose) -> str | None:
    """Rows that touch an unfinished walk may be the rest of it, unless they share its squares."""
    if reading.lacking < 1 and not reading.flaw:
        return None
    first, last = block.rows[0].line, block.rows[-1].line
    for line in sorted({first - 1, first, last, last + 1} & loose.keys()):
        other = loose[line]
        is_another_try = other and not other.flaw and len(set(other.tour) & set(reading.tour)) > 1
        if other is not reading and not is_another_try:
            return f"line {line} may belong to the walk, and was not read with it"
    return None


def _skipped_entries(reading: Reading, block: Block, spare: Texts) -> str | None:
    """Text that was not read, if it has new entries enough to complete the walk."""
    if reading.lacking < 1:
        return None
    pattern = _NAME if block.chess else _PAIR if reading.in_coordinates else _STEP
    known = {*map(str.lower, all_cells(block.rows)), *(text for _, text in _texts([block]))}
    lines = dict[str, int]()
    for line, text in spare:
        for entry in pattern.findall(text):
            numbers = NUMBER.findall(entry)
            if max(map(float, numbers)) <= reading.highest:
                lines.setdefault(entry.lower() if block.chess else " ".join(numbers), line)
    new = [line for entry, line in lines.items() if entry not in known]
    if len(new) < reading.lacking:
        return None
    return f"line {min(new)} may hold squares that the walk lacks, and was not read as part of it"


def _stray_line(block: Block, setting: Setting) -> str | None:
    """A size or a count, before or after a list that is a tour without it."""
    rows = block.rows
    splits = [(rows[0], rows[1:]), (rows[-1], rows[:-1])]
    if block.lead and len(rows[0].cells) > _FEW:  # `size=5 ---> 1-8-5`
        line, (number, *cells), _ = rows[0]
        splits.append((Row(line, [number]), [Row(line, cells), *rows[1:]]))
    for stray, rest in splits:
        if rest and not block.chess and 3 > len(stray.cells) != usual_width(rest):
            reading = best(readings(Block(rows=rest), setting))
            if reading and reading.legal_moves and reading.verdict.is_tour:
                where = f"{quoted(' '.join(stray.cells))} in line {stray.line}"
                return f"{where} may be no part of the list, which is a tour without it: delete it"
    return None


def _note(passed_over: Texts) -> str | None:
    lines = sorted({line for line, text in passed_over if _STEP.search(text)})
    runs = [
        [line for _, line in run] for _, run in groupby(enumerate(lines), lambda n: n[1] - n[0])
    ]
    spans = [f"{run[0]}-{run[-1]}" if run[1:] else f"{run[0]}" for run in runs]
    listed = ", ".join(spans[:_LISTED]) + (", ..." if spans[_LISTED:] else "")
    return (
        f"skipped, as no part of a tour: line{'s' * (len(lines) > 1)} {listed}" if lines else None
    )
