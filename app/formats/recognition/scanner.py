"""Finds the rows of cells or chess names in each line, among titles, borders and log lines.

First goes what programs and editors add to a tour: colours, time stamps and markup.
"""

import re
import unicodedata
import warnings
from collections.abc import Iterator
from itertools import filterfalse
from typing import Any, NamedTuple

from ....model.runtime import load
from ..text import DEEPEST

_CHESS_NAME = re.compile(r"[a-z]+[0-9]+", re.I)
WORD = re.compile(r"[^\W\d_]{2,}")
NUMBER = re.compile("[0-9]+")

# Quick cases, which are the bulk of large files
_PLAIN = re.compile(r"[0-9 #.]++|[0-9]*+([,;\t])(?:[0-9]++|\1)*+")  # ` 1 # 12` or `1,,12`
_DELIMITED = re.compile(r"[0-9]++ *+([,;|])(?: *+[0-9]++ *+\1)*+ *+[0-9]++")  # `1 | 4 | 12`

_BORDER = re.compile(r"[-=+|_:~` \t]+")  # `+---+---+`, if it has a stroke
_STROKE = re.compile(r"---|===|___|~~~|```|\+-|-\+|:-|-:")  # `-- -- --` has none, and is a row
_PAIR = re.compile(r"([-+]?[0-9]++),([-+]?[0-9]++)")  # `0,4` or `-2,+1`
# `0,4 2,3` or `0,4 -> 2,3 ->`
_PAIRS = re.compile(rf"[ \t>-]*+(?:{_PAIR.pattern}(?:[ \t;|]++(?:[-=]*+>?(?:[ \t]|$))?|-?>|$))++")
_NAMES = re.compile(r"(?<![^\W_])(?:[a-z]{1,6}[0-9]{1,9})++(?![^\W_])", re.I)  # `Nb3` or `a1b3c5`
# What parts the cells of `1 4`, `1, 4`, `1 -> 4`, `1-4` and `1/4`
_SEPARATOR = re.compile(r" *(?:[,;|&\t:]|[-=]{0,4}>) *| +|(?<=[0-9])(?:-(?=[1-9])|/)")
_CELL = re.compile(
    r"""(?![1-9][0-9]*x[1-9][0-9]*$) (?:       # `8x8` is a size, and no cell
        [-+]?[0-9][0-9.]*(?:e[-+]?[0-9]+)?     # `12`, `-1` or `1.2e+01`
        | [\W_0-9xo]* | . | none | null | nan? # `##`, `xx`, `S` or `None`
    )""",
    re.I | re.X,
)
_TITLE = re.compile(r"\W*+[^\W\d_]{2,}+[ :=?]| *+[a-z] *+=", re.I)  # `Tour 1` or `n = 6`
_PROMPT = re.compile(r"[^\W\d_]{2}.*[:?](?:[ \t,]++-?[0-9]++){3,}+\s*+")  # `Start (0-7): 1 4 7`
_LEAD = re.compile(r".*[:=?]|[^0-9,;|\t]*[^\W\d_] +(?:-+> *)?(?=[0-9])")  # `Row 1:` or `order -> `
_BRACKETS = str.maketrans("[](){}", "      ")

_GROUP = re.compile(r"[\[({]([^\[\](){}]*)[\])}]")  # brackets with no brackets inside
_TOO_DEEP = re.compile(rf"[\[({{](?:\s*+[\[({{]){{{DEEPEST}}}")

# Line numbers must stay those of the file, so line ends that go or come leave a trace.
_JOINED, _BROKEN = "\r", "\v"
_GAP = f"{_BROKEN}\n{_BROKEN}\n"

_FIELD = r"\b(?:{})[:= ]++(-?[0-9]++)"
_NAMED_PAIR = rf"(?i){_FIELD.format('row|r|x')}[,;\s]++{_FIELD.format('col|column|c|y')}"
_DOTTED = (
    r"(?m)(?<![^:\n])(?=[ 0-9.]*\.[1-9])((?: *+[0-9]++\.(?:0|[1-9][0-9]*+)){4,}+)(?: +#\d+)? *$"
)
# Characters of which one makes the search worth its time, a pattern, and its stand-in
_REWRITES: list[tuple[str, str, Any]] = [
    (".", _DOTTED, lambda pairs: pairs[1].replace(".", ",")),  # Knuth's `0.0 2.1 4.0 3.2 #1`
    ("\x1b", r"\x1b\[[0-9;]{0,40}m", ""),  # a terminal's colours
    ("\\", r"\\\\|\\hline", ""),  # LaTeX's `\\ \hline`
    ("*", r"\*\*(\w++)\*\*", r"\1"),  # Markdown's `**8**`
    ("[", r"\[,([0-9]++)\]|\[([0-9]++),\]", r"\1\2"),  # R's labels, `[,1]` and `[1,]`
    ("(", r"n(?:p|umpy)\.\w{1,9}\(([-0-9.]{1,20})\)", r"\1"),  # `np.int64(3)`
    ("(", r"\(([0-9]++) \. ([0-9]++)\)", r"(\1,\2)"),  # Lisp's `(2 . 3)`
    ("cCyY", _NAMED_PAIR, r"(\1,\2)"),  # `row: 2, col: 3` or `x=2 y=3`
    ("-", r"\b(?:19|20)\d\d-[01]\d-[0-3]\d(?![-\d])[ T]?", ""),  # `2024-03-01`
    (":", r"(?m)^\[?\d\d:\d\d:\d\d(?:[.,]\d+)?(?![:\d])Z?\]?", ""),  # `[10:22:31,120]`
    ("[", r"(?m)^ ?\[([A-Za-z]{4,9})\]", r"\1:"),  # `[INFO]`
    # A tour ends in `[[1, 4]], [[7, 2]]` or `[a1, b3], [c1, a2]`, and in `[8, 8], path:`.
    ("]", r"([\])]\s*+\]|[a-z][0-9]{1,9}\s*+\])(?=,?\s*+\[)", rf"\1{_GAP}"),
    ("]", r"\],(?= *+\w++:)", f"]{_GAP}"),
]
_DRAWN = {
    **dict.fromkeys(range(0x2500, 0x2580), "-"),
    **dict.fromkeys(map(ord, "│┃║┆┊¦"), "|"),
    **dict.fromkeys(map(ord, "\u2212\u2013\u2014"), "-"),
    **dict.fromkeys(map(ord, "→⇒➔➜⟶"), ">"),
    **dict.fromkeys(map(ord, "♘♞"), "N"),
    **dict.fromkeys(map(ord, "\ufeff\u200b"), ""),
}

# Web pages
_TAG = re.compile(r"</[a-z][\w:]*+>|<[a-z][^<>]*/>|<(?:td|br)>", re.I)  # `</td>` or `<br/>`
_CELLS = ("td", "th")
_LINES = ("tr", "br", "li", "p", "div", "pre")
_PARAGRAPHS = ("table", "caption", "ol", "ul", "title", "h1", "h2", "h3", "h4", "h5", "h6")

# Arrays as MiniZinc prints them
_LIST = r"\[([-0-9,\s]++)\]"
_SHAPED = re.compile(rf"array[12]d\([^][()]{{1,80}}{_LIST}\)")  # `array1d(1..30, [3, 1, 3])`
_ARRAY = rf"\b(\w++) *+[=:] *+{_LIST}"  # `r = [3, 1, 3]`
_TWO_ARRAYS = re.compile(rf"{_ARRAY}(?=[,;\s]*+{_ARRAY})")


class Row(NamedTuple):
    line: int
    cells: list[str]  # a separator with nothing before it gives an empty cell
    text: str = ""  # as it stood, where blanks may stand for cells


class Line(NamedTuple):
    """A line without rows is blank, a border or prose."""

    number: int
    rows: list[Row]
    unread: str = ""  # all that is not in its rows
    lead: str = ""  # the words before its rows: `move` in `Move 3: b3`
    chess: bool = False
    text: str = ""


def scan(text: str, number: int = 1) -> Iterator[Line]:
    """The lines, counted from `number`. A list that is wrapped in brackets becomes one line."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_DRAWN)
    if any(opening in text for opening in "[({") and _TOO_DEEP.search(text):
        raise ValueError(f"brackets are nested more than {DEEPEST} deep")
    text = text.replace('"', "").replace("'", "")
    for signs, pattern, replacement in _REWRITES:
        if any(sign in text for sign in signs):
            text = re.sub(pattern, replacement, text)
    for line in _GROUP.sub(_unwrapped, text).split("\n"):
        yield _scanned(number, line.replace(_JOINED, " ").removesuffix(_BROKEN))
        number += line.count(_JOINED) + (not line.endswith(_BROKEN))


def _scanned(number: int, line: str) -> Line:
    if not line.strip(" ") or (_BORDER.fullmatch(line) and _STROKE.search(line)):
        return Line(number, [], line, text=line)
    if plain := _PLAIN.fullmatch(line):
        return Line(number, [Row(number, line.split(plain[1]), line)], text=line)
    if _DELIMITED.fullmatch(line.strip(" |")) or _PROMPT.fullmatch(line):
        return _cell_row(number, line)._replace(text=line)
    if _PAIRS.fullmatch(line):
        return Line(number, [Row(number, list(pair)) for pair in _PAIR.findall(line)], text=line)
    found = _bracketed(number, line) or _chess_row(number, line) or _cell_row(number, line)
    return found._replace(text=line)


def words_of(text: str) -> str:
    return " ".join(WORD.findall(text)).lower()


def _bracketed(number: int, line: str) -> Line | None:
    """A row for each list in brackets, as in `path = [(0, 4), (2, 3)]`."""
    parts = _GROUP.split(line)
    groups = ((at, _cells(parts[at]) or []) for at in range(1, len(parts), 2))
    lists = {at: cells for at, cells in groups if len(cells) > 1}
    if not lists:
        return None
    before = "".join(parts[: min(lists) : 2])
    is_nest = before.rstrip().endswith("[")  # what stands before a nest of lists is only its name
    rows = [Row(number, cells) for cells in lists.values()]
    unread = "|".join(part for at, part in enumerate(parts) if at not in lists)
    return Line(number, rows, unread, "" if is_nest else words_of(before))


def _chess_row(number: int, line: str) -> Line | None:
    """The names, if they outweigh the words and numbers among and after them."""
    names = _CHESS_NAME.findall(" ".join(_NAMES.findall(line)))
    before, *after = _NAMES.split(line)
    if not names or (len(names) < 3 and WORD.search(after[-1])):
        return None
    rest = " ".join(after)
    if len(WORD.findall(rest)) >= len(names) or len(NUMBER.findall(rest)) >= 3 * len(names):
        return None
    return Line(number, [Row(number, names)], before + rest, words_of(before), chess=True)


def _cell_row(number: int, line: str) -> Line:
    """The cells, with or without words before them; or else the line is prose."""
    if cells := _cells(line):
        return Line(number, [Row(number, cells, line)])
    lead = _LEAD.match(line)
    cells = _cells(line[lead.end() :]) if lead else None
    if lead and cells and (words := words_of(lead[0])) and any(map(str.isdigit, cells)):
        return Line(number, [Row(number, cells, line)], lead[0], words)
    return Line(number, [], line)


def _cells(text: str) -> list[str] | None:
    """The cells, if the text is a row of them. A long row may have a few that are mistyped."""
    text = text.translate(_BRACKETS).strip(" ").removeprefix("|").removesuffix("|").strip(" ")
    if delimited := _DELIMITED.fullmatch(text):
        return text.replace(" ", "").split(delimited[1])
    cells = _SEPARATOR.split(text)
    odd = [cell for cell in filterfalse(str.isdigit, cells) if not _CELL.fullmatch(cell)]
    if 4 * len(odd) > sum(map(bool, cells)) or (_TITLE.match(text) and (odd or "=" in text)):
        return None
    return cells if cells != [""] else None


def _unwrapped(group: re.Match[str]) -> str:
    content = group[1].replace("\n", _JOINED)
    if content.startswith("|"):  # MiniZinc prints a table as [| 1, 2 | 3, 4 |]
        content = content.strip("|").replace("|", "][")
    return group[0][0] + content + group[0][-1]


def is_markup(text: str) -> bool:
    return "<" in text and _TAG.search(text) is not None


def page_text(markup: str) -> str:
    """What a browser would copy: a line for each row of a table, with tabs between the cells.

    >>> page_text("<tr><td>1</td> <td><b>4</b></td></tr>")
    '\\n1\\t4'
    """
    bs4 = load("bs4")
    with warnings.catch_warnings(action="ignore"):  # it would rather have another parser for XML
        page = bs4.BeautifulSoup(markup, "html.parser")
    pieces, cells = [], 0
    for element in page.descendants:
        tag = getattr(element, "name", None)
        if type(element) is bs4.NavigableString:  # comments and scripts are of its subclasses
            pieces.append(element.strip() if cells or element.isspace() else element)
        elif tag in _CELLS:
            pieces.append("\t" if cells else "")
            cells += 1
        elif tag == "tr" or tag in _PARAGRAPHS or (tag in _LINES and not cells):
            pieces.append("\n\n" if tag in _PARAGRAPHS else "\n")
            cells = 0
        elif not cells:
            pieces.append(" ")
    return "".join(pieces)


def arrays_as_lists(text: str) -> str:
    """MiniZinc's `r = [1, 2] c = [1, 3]` as `[(1,1), (2,3)]`, with the lines where they were."""
    if "[" not in text:
        return text
    text = _SHAPED.sub(r"[\1]", text)
    pieces, done = [], 0
    for found in _TWO_ARRAYS.finditer(text):
        rows, cols = (found[group].replace(",", " ").split() for group in (2, 4))
        if found.start() >= done and found[1] != found[3] and _are_coordinates(rows, cols):
            stop = found.end(4) + 1
            squares = ", ".join(f"({row},{col})" for row, col in zip(rows, cols, strict=True))
            line_ends = "\n" * text.count("\n", found.start(), stop)
            pieces += [text[done : found.start()], f"[{squares}]", line_ends]
            done = stop
    return "".join([*pieces, text[done:]])


def _are_coordinates(rows: list[str], cols: list[str]) -> bool:
    """Whether they could fill a board, unlike two orders of squares or a piece's offsets."""
    if len(rows) != len(cols) or any(number.startswith("-") for number in rows + cols):
        return False
    return len(set(rows)) * len(set(cols)) <= 2 * len(rows)
