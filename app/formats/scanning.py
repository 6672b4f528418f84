"""Finds the rows of cells or chess names in a text, among titles, borders and log lines."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

DEEPEST = 20


class Row(NamedTuple):
    line: int
    cells: list[str]  # a separator with nothing before it gives an empty cell
    text: str = ""  # as it stood, where blanks may stand for cells


@dataclass
class Paragraph:
    """Rows with nothing between them. `lead` has the words that stand before its first row."""

    chess: bool
    lead: str
    after_prose: bool
    rows: list[Row] = field(default_factory=list)


_FIELD = r"\s*+\W?(?:{})\W{{1,4}}?(-?[0-9]+)\s*+"
_DATE, _TIME = r"\d{4}-\d\d-\d\d[ T]?", r"\d\d:\d\d:\d\d(?:[.,]\d+)?(?![:\d])Z?"
_REWRITES = [
    (r"\x1b\[[0-9;]{0,40}m", ""),  # a terminal's colours
    (r"\\\\|\\hline", ""),  # LaTeX
    (r"([\])]\s*+\])(?=,?\s*+\[\s*+[\[(])", "\\1\v\v"),  # a gap within a list of tours
    (r"n(?:p|umpy)\.\w{1,9}\(([-0-9.]{1,20})\)", r"\1"),
    (rf"[{{(]{_FIELD.format('row|r|x')},{_FIELD.format('col|column|c|y')}[}})]", r"(\1,\2)"),
    (rf"(?m)^\[?(?:{_DATE}|{_TIME}){{1,2}}\]?", ""),
]
_DRAWN = {
    **dict.fromkeys(range(0x2500, 0x2580), "-"),
    **dict.fromkeys(map(ord, "│┃║┆┊¦"), "|"),
    **dict.fromkeys(map(ord, "\u2212\u2013\u2014"), "-"),
    **dict.fromkeys(map(ord, "→⇒➔➜⟶"), ">"),
    **dict.fromkeys(map(ord, "♘♞\ufeff\u200b"), ""),
}

_PLAIN = re.compile(r"[0-9 ]+")
_RULE = re.compile(r"[-=+|_:~ \t]+")
_STROKE = re.compile(r"---|===|___|~~~|\+-|-\+|:-|-:")
_PAIR = re.compile(r"([-+]?[0-9]++),([-+]?[0-9]++)")
_PAIRS = re.compile(rf"[ \t>-]*+(?:{_PAIR.pattern}(?:[ \t;|]++(?:[-=]*+>?(?:[ \t]|$))?|-?>|$))++")
_GROUP = re.compile(r"[\[({]([^\[\](){}]*)[\])}]")
_WORDS = re.compile(r"[^\W\d_]{2,}")
_SEPARATOR = re.compile(r" *(?:[,;|&\t:]|[-=]*>) *| +|(?<=[0-9])-(?=[1-9])")
_CELL = re.compile(r"[-+]?[0-9][0-9.]*(?:e[-+]?[0-9]+)?|[\W_0-9xo]*|.|none|null|nan?", re.I)
_NAMES = re.compile(r"(?<![^\W_])(?:[a-z]{1,6}[0-9]{1,9})++(?![^\W_])", re.I)
_NAME = re.compile(r"[a-z]+[0-9]+", re.I)


def paragraphs(text: str, first_line: int = 1) -> Iterator[Paragraph]:
    """Runs of rows of one kind. The same words may lead each row, as in `Move 3: b3`."""
    current, prose = None, False
    for number, line in _lines(text, first_line):
        if not line.strip(" ") or (_RULE.fullmatch(line) and _STROKE.search(line)):
            found = None
        elif not (found := _rows(number, line)):
            prose = prose or any(char.isalnum() for char in line)
        if current and not (found and _continues(current, *found[:2])):
            yield current
            current = None
        if found:
            current = current or Paragraph(found[0], found[1], prose)
            current.rows += found[2]
            prose = False
    if current:
        yield current


def _continues(paragraph: Paragraph, chess: bool, lead: str) -> bool:
    if chess != paragraph.chess:
        return False
    # `Start: a1` is a title, but `Tour: a1 b3 c5` goes on in the next line.
    return lead == paragraph.lead or not (lead or is_remark(paragraph) or is_assignment(paragraph))


def is_assignment(paragraph: Paragraph) -> bool:
    """Whether it is one named list, which its bracket has closed."""
    [first, *more] = paragraph.rows[:2]
    return bool(paragraph.lead) and not (paragraph.chess or more or first.text)


def is_remark(paragraph: Paragraph) -> bool:
    """Whether it is a sentence that happens to hold a number or a square or two."""
    rows = paragraph.rows
    return bool(paragraph.lead) and len(rows) < 3 and all(len(row.cells) < 3 for row in rows)


def _lines(text: str, number: int) -> Iterator[tuple[int, str]]:
    """Numbered lines in plain characters. A list that is wrapped in brackets becomes one line."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_DRAWN)
    if re.search(rf"[\[({{](?:\s*+[\[({{]){{{DEEPEST}}}", text):
        raise ValueError(f"brackets are nested more than {DEEPEST} deep")
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    text = _GROUP.sub(_unwrapped, text.replace('"', "").replace("'", ""))
    for line in text.split("\n"):
        for part in line.replace("\r", " ").split("\v"):
            yield number, part
        number += 1 + line.count("\r")


def _unwrapped(group: re.Match[str]) -> str:
    if "|" in group[0]:  # MiniZinc prints a table as [| 1, 2 | 3, 4 |]
        return "[" + group[1].strip("|").replace("|", "][") + "]"
    return group[0].replace("\n", "\r")


def _rows(number: int, line: str) -> tuple[bool, str, list[Row]] | None:
    """Whether the line has chess names, the words that lead it, and its rows; None for prose."""
    if _PLAIN.fullmatch(line):
        return False, "", [Row(number, line.split(), line)]
    if _PAIRS.fullmatch(line):
        return False, "", [Row(number, list(pair)) for pair in _PAIR.findall(line)]
    if bracketed := _bracketed_rows(number, line):
        return bracketed
    if names := _NAMES.findall(line):
        squares = _NAME.findall(" ".join(names))
        before, *_ = parts = _NAMES.split(line)
        if len(squares) >= 3 or not _WORDS.search(parts[-1]):
            words = len(_WORDS.findall(" ".join(parts[1:])))
            if words < len(squares) and len(re.findall("[0-9]+", "".join(parts[1:]))) < 3 * len(
                squares
            ):
                return True, _lead(before), [Row(number, squares)]
    lead = ""
    if (cells := _cells(line)) is None and (led := re.match(r"(.*)[:=]", line)):
        lead, cells = _lead(led[1]), _cells(line[led.end() :])
        if not lead or not any(map(str.isdigit, cells or ())):
            return None
    return (False, lead, [Row(number, cells, line)]) if cells else None


def _bracketed_rows(number: int, line: str) -> tuple[bool, str, list[Row]] | None:
    parts = _GROUP.split(line)
    groups = [(at, cells) for at in range(1, len(parts), 2) if (cells := _cells(parts[at]))]
    lists = [(at, cells) for at, cells in groups if len(cells) > 1]
    if not lists:
        boxed = len(groups) > 1 and not _WORDS.search(line)  # each cell in brackets: [ 1][12]
        return (False, "", [Row(number, [cells[0] for _, cells in groups])]) if boxed else None
    before = "".join(parts[: lists[0][0] : 2])
    opens = before.rstrip().endswith(("[", "{"))  # what stands before a nest of lists is its name
    rows = [Row(number, cells) for _, cells in lists]
    return False, "" if opens else _lead(before), rows


def _lead(text: str) -> str:
    return " ".join(_WORDS.findall(text)).lower()


def _cells(text: str) -> list[str] | None:
    """The cells, if the text is a row of them. A long row may have one that is mistyped."""
    text = text.strip(" ").strip("[](){} ").removeprefix("|").removesuffix("|")
    cells = _SEPARATOR.split(text.strip(" "))
    odd = [cell for cell in cells if not (cell.isdigit() or _CELL.fullmatch(cell))]
    if odd and (
        len(odd) > 1 or sum(map(bool, cells)) < 4 or (odd[0].isalpha() and odd[0] == cells[0])
    ):
        return None
    return cells if cells != [""] else None
