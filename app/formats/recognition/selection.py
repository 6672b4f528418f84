"""Which rows of a text are meant as tours, and where no verdict can be trusted.

Blank lines may part two tours or merely two rows, and tours may follow with nothing between them.
So the content decides: a tour names each step or square once, and a new one names them again.
A block remembers where a caption or a blank line cuts it, so that its parts can be tried too.

Nothing vanishes in silence: skipped text is reported, or else puts the verdict in doubt. Each rule
that `_with_doubt` asks gives a reason why a wrong walk may be a right tour, misread.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate, chain, filterfalse, groupby, pairwise
from operator import attrgetter
from typing import TypeGuard

from ....model.checker import verify
from ....model.problem import Problem
from ....model.values import quoted
from .grids import alike_grids, all_cells, filled, has_step_column, is_labels, usual_width, whole
from .layouts import SAMPLE, chess_reading, is_box_list, readings
from .readings import Reading, Setting, best
from .scanner import NUMBER, WORD, Line, Row, scan, words_of

_FEWEST = 3  # so few repeats are a fault of one tour, not the sign of another
_LONG = 500  # of such a row, the entries that end in one digit are sample enough

_FEW = 8  # so many numbers may be a piece's offsets or a line of a log; more may be a tour

_LISTED = 12  # skipped lines that a note names

# What an entry of each kind of list looks like, within other text
_NAME = re.compile(r"[a-z][0-9]{1,9}", re.I)  # `b3`
_PAIR = re.compile(r"(?<![0-9])[0-9]++[^0-9x|]{1,8}[0-9]++", re.I)  # `(2, 3)`, but not `8x8`
_STEP = re.compile(r"(?<![0-9.x])[0-9]++(?![:x]|[.)] ?\w)", re.I)  # `12`, but not `12:` or `0.5`

_XY = re.compile(r"(?i)\bx[:= ]++[0-9]++[,;\s]++y[:= ]")
_GRID = re.compile(r"((?:\n[ \t,]*+[0-9#][0-9# \t,]*+(?=\n)){2,}+)")  # of bare steps and holes
_CAPTION = re.compile(r"[-=\s]*+(?:[^\W\d_]{2}[^0-9\n]*+[0-9]*+:?\s*+)?")  # `Tour 12`

Texts = list[tuple[int, str]]  # with their lines
Loose = dict[int, Reading | None]  # the lines of rows that make no tour, and any walk in them


@dataclass(eq=False)
class Block:
    """Rows of one kind. `lead` has the words before its first row, `caption` those above it."""

    chess: bool = False
    lead: str = ""
    caption: str = ""
    rows: list[Row] = field(default_factory=list)
    cuts: dict[int, str] = field(default_factory=dict)  # rows that may begin a tour, and captions

    def read(self, setting: Setting) -> Reading | None:
        if self.chess:
            return chess_reading(self.rows, setting)
        return best(readings(self.rows, setting, layers=len(self.cuts) + 1))

    def parts(self) -> list["Block"]:
        captions = {0: self.caption, **self.cuts}
        return [
            Block(self.chess, self.lead, captions[at], self.rows[at:stop])
            for at, stop in pairwise([*captions, len(self.rows)])
        ]


def _paragraphs(lines: Iterable[Line], unread: list[Line]) -> Iterator[Block]:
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
    return not (_is_remark(paragraph) or one_list or led_lines > 1)


def _is_remark(paragraph: Block) -> bool:
    """Whether it is a sentence that happens to hold a number or a square or two."""
    rows = paragraph.rows
    return bool(paragraph.lead) and len(rows) < 3 and all(len(row.cells) < 3 for row in rows)


def _blocks(found: Iterable[Block]) -> Iterator[Block]:
    """The paragraphs, joined where they go on and split where they begin again."""
    block, seen, above = None, set[str](), Block()
    for paragraph in found:
        stepped = len(paragraph.rows) > 8 and has_step_column(paragraph.rows)
        width = 1 if paragraph.chess else 2 if stepped else _entry_width(paragraph.rows)
        lines = _lines(paragraph.rows, width)
        entries = [_entries(rows, paragraph.chess, stepped, width) for rows in lines]
        is_alike = block and (paragraph.chess, paragraph.lead) == (block.chess, block.lead)
        if block and (not is_alike or _repeats(set().union(*entries), seen)):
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


def _repeats(entries: set[str], seen: set[str]) -> bool:
    common = len(entries & seen)
    return common >= _FEWEST and common > 0.8 * min(len(entries), len(seen))


def _entry_width(rows: list[Row]) -> int:
    """How many cells make one entry. A row that repeats its own numbers holds coordinates."""
    if is_box_list(rows):
        return usual_width(rows[:SAMPLE])
    if usual_width(sample := rows[:SAMPLE]) == 2:  # pairs, or a narrow layer of a box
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


def recognised(text: str, first_line: int, setting: Setting) -> list[tuple[Reading, int | None]]:
    """Each tour, with any doubt, and its line. The first has a note of what was skipped."""
    if grids := _plain_grids(text, first_line, setting):
        return grids
    setting = replace(setting, is_xy=bool(_XY.search(text[:10_000])))
    unread: list[Line] = []
    every = list(_paragraphs(scan(text, first_line), unread))
    joined = _blocks(paragraph for paragraph in every if not _is_remark(paragraph))
    read = dict(part for block in joined for part in _whole_or_parts(block, setting))
    found = {block: reading for block, reading in read.items() if reading}
    puzzles = {a for a, b in pairwise(found) if _is_puzzle_of(found[a], found[b])}
    tours = _meant({block: found[block] for block in found if block not in puzzles})
    if not tours:
        return []
    skipped = [block for block in read if block not in tours]
    _refuse_lookalikes([block for block in skipped if block not in puzzles], tours)
    skipped += filter(_is_remark, every)
    prose = [(line.number, line.unread) for line in unread if not line.rows]
    for line, words in prose:
        if len(NUMBER.findall(words)) > max(_FEW, len(WORD.findall(words))):
            raise ValueError(f"line {line}, {quoted(words)}, may be a tour, and was not understood")
    passed_over = prose + _texts(skipped)
    spare = passed_over + [(line.number, line.unread) for line in unread if line.rows]
    loose: Loose = {row.line: None for block in skipped if not block.lead for row in block.rows}
    wrong = [block for block in tours if not tours[block].verdict.is_tour]
    loose |= {row.line: tours[block] for block in wrong for row in block.rows}
    first, *rest = (_with_doubt(tours[block], block, spare, loose, setting) for block in tours)
    if lines := sorted({line for line, text in passed_over if _STEP.search(text)}):
        if not rest and len(first.tour) == 1 and first.verdict.is_tour:
            raise ValueError("found no tour, but for one square among other numbers")
        listed = ", ".join(map(str, lines[:_LISTED]))
        more = f" and {len(lines) - _LISTED:,} more" if lines[_LISTED:] else ""
        word = "lines" if lines[1:] else "line"
        note = f"skipped, as no part of a tour: {word} {listed}{more}"
        first = replace(first, notes=(*first.notes, note))
    return list(zip([first, *rest], (block.rows[0].line for block in tours), strict=True))


def _plain_grids(text: str, line: int, setting: Setting) -> list[tuple[Reading, int | None]]:
    """Many grids of one shape, with nothing else but captions, as `list` writes them."""
    parts = _GRID.split(f"\n{text}\n") if setting.allows("grid") else []
    if len(parts) < 2 * _FEW or not all(map(_CAPTION.fullmatch, parts[::2])):
        return []
    tables = [[*map(str.split, grid.replace(",", " ").split("\n")[1:])] for grid in parts[1::2]]
    shape, *others = {(len(table), *{*map(len, table)}) for table in tables}
    if others or shape[2:] or shape[1] < 3:
        return []
    found = alike_grids([[*chain.from_iterable(table)] for table in tables], shape, setting)
    lines = [*accumulate((part.count("\n") for part in parts), initial=line)][1::2]
    return list(zip(found, lines, strict=False))


def _whole_or_parts(block: Block, setting: Setting) -> list[tuple[Block, Reading | None]]:
    """Captions and blank lines part tours, unless a walk goes on across them."""
    whole = block.read(setting)
    parts = [(part, part.read(setting)) for part in block.parts() if block.cuts]
    if whole and _is_tour(whole):  # an empty board above it would pass for more holes
        is_apart = any(_is_tour(part) and len(part.tour) == len(whole.tour) for _, part in parts)
    else:
        apart = sum(part.legal_moves for _, part in parts if part)
        gain = whole.legal_moves - apart if whole else 0
        is_apart = 2 * gain <= len(block.cuts) or any(_is_tour(part) for _, part in parts)
    return parts if parts and is_apart else [(block, whole)]


def _is_tour(reading: Reading | None) -> TypeGuard[Reading]:
    return bool(reading and reading.legal_moves and reading.verdict.is_tour)


def _meant(found: dict[Block, Reading]) -> dict[Block, Reading]:
    """The attempts at a tour, and what stands under the same words, as the cases of a judge do."""
    attempts = {block for block in found if _is_attempt(found[block], block)}
    titles = {block.lead or block.caption for block in attempts} - {""}
    titled = {block for block in found if (block.lead or block.caption) in titles}
    meant = {block: found[block] for block in found if block in attempts or block in titled}
    if meant or len(found) < 2:
        return meant or found
    block = max(found, key=lambda block: len(all_cells(block.rows)))
    return {block: replace(found[block], doubt="there are several lists of numbers, and no walk")}


def _refuse_lookalikes(skipped: list[Block], tours: dict[Block, Reading]) -> None:
    """A block that is as wide as a tour and half as full may be a very wrong one.

    Only above a tour may it show the empty board, or a mirrored table of each square's moves.
    """
    shapes = {(usual_width(tour.rows), len(_numbers(tour))) for tour in tours} if skipped else ()
    last = max(tour.rows[0].line for tour in tours)
    for block in skipped:
        numbers, width, line = _numbers(block), usual_width(block.rows), block.rows[0].line
        is_mirrored = all(filled(row.cells) == filled(row.cells)[::-1] for row in block.rows)
        if len(numbers) <= _FEWEST or (line < last and (is_mirrored or len({*numbers}) < 3)):
            continue
        if any(abs(width - wide) < 2 and 2 * len(numbers) >= count for wide, count in shapes):
            raise ValueError(
                f"the numbers at line {line} have a tour's shape, and make no walk: "
                "delete them, or verify them alone with --read-as"
            )


def _numbers(block: Block) -> list[str]:
    return [cell for cell in all_cells(block.rows) if cell[-1].isdigit()]


def _is_attempt(reading: Reading, block: Block) -> bool:
    """Whether it is a walk, or too much to be a picture of a board or some numbers in a log."""
    if _is_tour(reading) or (reading.legal_moves > 1 and reading.is_credible):
        return True
    cells = all_cells(block.rows)
    numbers = [cell for cell in _numbers(block) if cell not in ("0", "-1")]
    is_table = len(block.rows) > 1 and usual_width(block.rows) > 2 and not is_box_list(block.rows)
    is_varied = len(set(numbers)) > max(2, len(numbers) // 2 * is_table)
    return not block.lead and is_varied and len(numbers) > max(_FEW, len(cells) // 3)


def _is_puzzle_of(above: Reading, below: Reading) -> bool:
    """Whether the second grid has all the numbers of the first, in their places, and more."""
    clues, answer = above.numbered, below.numbered
    if not clues or not answer or len(clues.numbers) >= len(answer.numbers):
        return False
    steps = dict(zip(answer.numbers.tolist(), answer.squares.tolist(), strict=True))
    placed = zip(clues.numbers.tolist(), clues.squares.tolist(), strict=True)
    return all(steps.get(number) == square for number, square in placed)


def _texts(blocks: list[Block]) -> Texts:
    return [(row.line, " ".join(row.cells)) for block in blocks for row in block.rows]


def _with_doubt(
    reading: Reading, block: Block, spare: Texts, loose: Loose, setting: Setting
) -> Reading:
    if reading.verdict.is_tour or reading.doubt:
        return reading
    doubt = (
        "".join(reading.notes)
        or _odd_cell(reading, block, setting)
        or _shifted(reading, setting)
        or _cut_short(reading, block, loose)
        or _skipped_entries(reading, block, spare)
        or _stray_line(block, setting)
    )
    return replace(reading, doubt=doubt)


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
    lines = {
        entry.lower() if block.chess else " ".join(NUMBER.findall(entry)): line
        for line, text in reversed(spare)
        for entry in pattern.findall(text)
    }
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
    for stray, rest in [] if block.chess else splits:
        is_odd = rest and 3 > len(stray.cells) != usual_width(rest)
        if is_odd and _is_tour(best(readings(rest, setting))):
            where = f"{quoted(' '.join(stray.cells))} in line {stray.line}"
            return f"{where} may be no part of the list, which is a tour without it: delete it"
    return None
