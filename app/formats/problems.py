"""Problems as files: which kind a file is, and the reader and the writer of boards and puzzles.

A board file is a grid of squares, holes and clues, among a title, a size and labels. To skip a row
would change the problem, so what may be one is refused. The layers of a box stand one below the
other, so its size is never guessed.
"""

import json
import math
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from itertools import dropwhile, pairwise, product
from pathlib import Path

from ...model.board import Board, altered, blank_grid, parse_sides, size_name
from ...model.grid import grid_text
from ...model.problem import Problem, with_words
from ...model.runtime import load
from ...model.runtime.memory import collector_paused
from ...model.squares import Square, bare_name, pair_name
from ...model.values import quoted
from ..files import FilePath
from . import graph_files, graphs
from .exports import exported_problem, is_export
from .graph_tables import is_adjacency, is_edge_list, is_matrix, table_rows
from .graphs import GRAPH_FORMATS, GRAPH_SUFFIXES, Asked, BoardFormat, signed_format
from .header import HEADER, has_board, header_line, stated_problem
from .json_format import our_objects, problem_data, problem_from_data
from .recognition import grids
from .recognition.grids import Table, filled, mark_name, mark_of, whole
from .recognition.scanner import NUMBER, Line, Row, is_markup, page_text, scan
from .text import TOP, VERSION, blaming, check_version, read_text

_TABLES = {"edges": "an edge list", "matrix": "an adjacency matrix", "board": "a board"}
# DOT, Pajek, GEXF, digraph6 and networkx's JSON
_UNREAD = re.compile(
    r"(?im)^(?:(?:strict )?(?:di)?graph\b[^{\n]*+\s*+\{(?!['}])|\*vertices|<gexf|&[?-~]++$)"
    r'|"nodes": *+\['
)
_GRAPHS = ", ".join(GRAPH_FORMATS)

_STARTS = ("s", "k", "n")  # for start and knight; another lone letter may be an end or a hole

_TOKEN = re.compile(r"\w+|\S")
_PROSE = re.compile(r"^ *##? (?=[^\W\d_]{2})|(?<=[^\W\d_]{2})[.:]")  # `# A title` or `The end.`


def read_problem(
    path: FilePath,
    *,
    hole_mark: str | None = None,
    format: BoardFormat | None = None,
    directed: bool | None = None,
    weight: str | None = None,
) -> Problem:
    """Read a board, a puzzle or a graph, with the demands that its file states.

    A number in a board file is a clue. `ValueError` is raised if the file holds no problem or
    several, may be read in two ways, or has text that may be a part of it and is not understood.

    Args:
        path: A board file, our JSON, an export, an ASP instance or a graph; `-` is standard input.
        hole_mark: What stands for a hole, where a board file has other marks than `.` for a square
            and `#` for a hole. `""` is a blank.
        format: What the file is, where neither its suffix nor its content says: `"board"`, or a
            graph format such as `"edges"`, `"matrix"` or `"adjacency"`.
        directed: Whether each edge leads only from its first node to its second. By default the
            file says, and if it does not, edges go both ways.
        weight: The column or attribute that holds the weights. By default it is `weight`, or else
            the only one with numbers.

    Examples:
        >>> with open("puzzle.txt", "w") as file:
        ...     print(". . . #", "1 . . .", ". . 5 .", sep="\\n", file=file)
        >>> problem = read_problem("puzzle.txt")
        >>> problem.size, problem.clues[5]
        (11, (2, 2))
    """
    problems = read_problems(path, hole_mark, format, Asked(directed, weight))
    return graphs.only_problem(problems, path)


def read_problems(
    path: FilePath, hole_mark: str | None, format: BoardFormat | None, asked: Asked
) -> list[Problem]:
    """`read_problem`, for a file that may hold many graphs."""
    if format not in (None, "board", *GRAPH_FORMATS):
        raise ValueError(f"cannot read {quoted(format)}: choose from board, {_GRAPHS}")
    with blaming(path), collector_paused():
        if is_export(path):
            problems = [exported_problem(path)]
        else:
            text, by_suffix = read_text(path), GRAPH_SUFFIXES.get(Path(path).suffix.lower())
            named = format or signed_format(text) or by_suffix
            problems = parse_problems(text, hole_mark, asked, named)
        for problem in problems:
            graphs.refuse_unmet(asked, problem)
    return problems


def parse_problems(
    text: str, hole_mark: str | None, asked: Asked, named: BoardFormat | None = None
) -> list[Problem]:
    if objects := our_objects(text):
        return [problem_from_data(objects[0]["problem"])]
    named = named or signed_format(text)
    if named in (None, "board") and is_markup(text):
        text = page_text(text)
    if (chosen := named or _unsigned_format(text, hole_mark, asked)) != "board":
        return list(load(f"{__package__}.{GRAPH_FORMATS[chosen].reader}")(text, asked))
    try:
        return [_board_problem(text, hole_mark)]
    except ValueError:
        if named or hole_mark is not None or _is_drawn(text):
            raise
    table_rows(text)  # a table that is broken says why
    raise ValueError(f"found no board, and no graph: --board-format may name {_GRAPHS}")


def _unsigned_format(text: str, hole_mark: str | None, asked: Asked) -> BoardFormat:
    """What a text is that does not say. An option that only one reading takes may decide."""
    if hole_mark is not None or HEADER.search(text[:TOP]):
        return "board"
    if _UNREAD.search(text[:TOP]):
        raise ValueError(f"this format is not read: graphs are read as {_GRAPHS}")
    if graph_files.is_graph6(text):
        return "graph6"
    if is_adjacency(text):
        return "adjacency"
    fits: dict[BoardFormat, bool] = {"edges": is_edge_list(text), "matrix": is_matrix(text, asked)}
    fitting = [format for format in fits if fits[format]]
    if not fitting or (asked == Asked() and _may_be_a_board(text, fits["matrix"])):
        fitting.append("board")
    if fitting[1:]:
        ways = (f"{_TABLES[format]} (--board-format {format})" for format in fitting)
        mark = ", whose --hole-mark also settles it" * ("board" in fitting)
        raise ValueError(f"the file is ambiguous: it may be {' or '.join(ways)}{mark}")
    return fitting[0]


def _is_drawn(text: str) -> bool:
    """Whether it has our marks or our first line, or two other marks make up half of it."""
    marks = Counter(re.findall(r"[^\s,;|]", text[:TOP]))
    has_ours = re.search(r"(?<!\w)[.#?](?! ?[^\W\d_]{2})", text) or HEADER.search(text)
    return bool(has_ours) or 2 * sum(count for _, count in marks.most_common(2)) > marks.total()


def _may_be_a_board(text: str, is_square: bool) -> bool:
    """Whether some mark for its holes makes it one. An edge list's first nodes are no labels."""
    words = Counter(re.findall(r"[^\s,;]+", text[:TOP]))
    if sum(count > 2 * is_square + 1 for count in words.values()) > 2:  # only two marks recur
        return False
    for mark in "#", "0":
        with suppress(ValueError):
            return bool(_grid_problem(text, mark, labelled=is_square).board)
    return False


def _board_problem(text: str, hole_mark: str | None) -> Problem:
    if not (header := HEADER.search(text)):
        return _grid_problem(text, hole_mark, labelled=True)
    if has_board(header):
        return _with_cells(stated_problem(header), text[header.end() :])
    check_version(int(header[1]))
    try:  # as we write it
        shown = _grid_problem(HEADER.sub("", text), hole_mark, labelled=False)
    except ValueError:
        shown = _grid_problem(HEADER.sub("", text), hole_mark, labelled=True)
    return stated_problem(header, shown)


def problem_file(problem: Problem, format: str) -> Iterable[str]:
    """The text of a file that `read_problem` takes, in pieces."""
    if format not in ("grid", "json", "hcp"):
        raise ValueError(f"{format} holds a tour: a problem goes into .txt, .json or .hcp")
    return graph_files.hcp_text(problem) if format == "hcp" else [problem_text(problem, format)]


def problem_text(problem: Problem, format: str = "grid") -> str:
    """A board file that reads back as the same problem. A graph is written as JSON.

    >>> print(problem_text(Problem(Board(2, 3, holes=["a1"]), clues={2: "c1"}, start="a2")), end="")
    knightstour 1 start=0,0
    . . .
    # . 2
    """
    if problem.board is None or format == "json":
        return json.dumps({"format": VERSION, "problem": problem_data(problem)}) + "\n"
    grid = blank_grid(problem.board)
    for step, square in problem.clues.items():
        grid[square] = step
    header, rows = header_line(problem), "".join(grid_text(grid))
    rims = (grid[0], grid[-1], grid[:, 0], grid[:, -1])
    like_labels = (grids.is_labels([str(step or ".") for step in rim.tolist()]) for rim in rims)
    return f"{header}\n{rows}" if header.count(" ") > 1 or any(like_labels) else rows


def _grid_problem(text: str, hole_mark: str | None, labelled: bool) -> Problem:
    """The board, the clues and the start that a flat grid shows."""
    table = _grid_cells(text, labelled, "#" if hole_mark is None else hole_mark.strip())
    spellings = Counter(cell for row in table for cell in row)
    kinds = {cell: mark_of(cell) for cell in spellings}
    steps = {cell: step for cell in spellings if (step := whole(cell) or 0) > 0}
    if list(steps.values()) == [1] and spellings[next(iter(steps))] > 2:
        steps = {}  # a map of ones and zeros
    named = mark_of(hole_mark or "")
    steps = {cell: step for cell, step in steps.items() if kinds[cell] != named}
    lone = [cell for cell, count in spellings.items() if count == 1 and kinds[cell] in _STARTS]
    letter = next((cell for cell in lone if kinds[cell] != named), None)
    plain = [cell for cell in spellings if cell not in steps and cell != letter]
    marks = list(dict.fromkeys(kinds[cell] for cell in plain))
    hole = _hole(marks, set(steps.values()), hole_mark)

    holes, clues, start = [], dict[int, Square](), None
    for r, row in enumerate(table):
        for c, cell in enumerate(row):
            if cell in steps:
                if (other := clues.setdefault(steps[cell], (r, c))) != (r, c):
                    squares = f"{pair_name(other)} and {pair_name((r, c))}"
                    raise ValueError(f"two clues claim step {steps[cell]}: {squares}")
            elif cell == letter:
                start = r, c
            elif kinds[cell] == hole:
                holes.append((r, c))
    return Problem(Board(len(table), len(table[0]), holes=holes), start=start, clues=clues)


def _with_cells(stated: Problem, text: str) -> Problem:
    """The problem of a first line that has a size, with the holes and clues of the grid below."""
    box, cells = stated.board, re.findall(r"[.#]|[^\s,;|.#]+", text)
    assert box
    if not cells:
        return stated
    if len(cells) != (volume := math.prod(box.sides)):
        size = size_name(box)
        raise ValueError(f"the grid has {len(cells):,} cells, and {size} has {volume:,}")
    holes, clues = [], []
    for square, cell in zip(product(*map(range, box.sides)), cells, strict=True):
        if cell == "#":
            holes.append(square)
        elif cell.isdecimal():
            clues.append(f"{cell}={bare_name(square)}")
        elif cell != ".":
            raise ValueError(f"a cell is ., # or a clue, not {quoted(cell)}")
    return with_words(stated, {"clues": clues}, altered(box, more_holes=holes))


def _hole(marks: list[str], steps: set[int], hole_mark: str | None) -> str:
    """The mark of a hole. One other mark may stand for a square."""
    hole = "#" if hole_mark is None else mark_of(hole_mark)
    others = [mark for mark in marks if mark != hole]
    listed = " and ".join(map(mark_name, others[:4]))
    if len(others) > 1:
        raise ValueError(
            f"the marks {listed} cannot all be plain squares, and are ambiguous: "
            "keep one for a square, and one for a hole, which is # unless --hole-mark names it"
        )
    solved = len(steps) > 2 and max(steps) == len(steps)
    if solved and hole_mark is None and hole not in marks and others not in ([], ["."]):
        raise ValueError(
            f"{listed} is ambiguous here: if it is a hole, say so with --hole-mark; "
            "if it is a square to fill, give --hole-mark '#'"
        )
    return hole


def _grid_cells(text: str, labelled: bool, hole: str) -> Table:
    """The cells of the one grid in the text. If the `hole` is blank, a cell may be left so."""
    blanks = not hole
    lines = list(scan(text))
    leads = Counter(line.lead for line in lines if _has_cells(line))
    if not leads:
        raise ValueError("found no board: write a line for each row, . for a square and # a hole")
    lead = max(leads, key=lambda lead: (leads[lead], not lead))
    rows = [row for line in lines if _has_cells(line) and line.lead == lead for row in line.rows]
    body = [*dropwhile(lambda row: _is_size(row, rows[-1]), rows[:-1]), rows[-1]]
    sizes = rows[: len(rows) - len(body)]
    shown = grids.unlabelled(body, numbered=False) if labelled else body
    if _is_packed(shown, blanks):
        shown = _unpacked(shown, [] if lead else lines, blanks)
        body = sorted({row.line: row for row in [*shown, *body]}.values())
    table, fault = grids.rectangle(shown, blanks=blanks)
    stated = {row.line for row in sizes}
    _check_skipped_lines([line for line in lines if line.number not in stated], body, table, hole)
    if fault:
        raise ValueError(
            f"{fault}; delete a line that is no row, and fill each row with . for a square and "
            "# a hole, or if a blank is a hole, give --hole-mark ''"
        )
    for row in sizes:
        if not {*map(int, NUMBER.findall(row.text))} <= {len(table), len(table[0])}:
            size = f"{len(table)}x{len(table[0])}"
            raise ValueError(f"line {row.line} is neither a row nor the size of this {size} board")
    return table


def _has_cells(line: Line) -> bool:
    """A line such as `Size: 8` has none, for its number is no row."""
    wide = len(line.rows) > 2 or any(len(row.cells) > 2 for row in line.rows)
    return bool(line.rows) and not line.chess and (wide or not line.lead)


def _is_size(row: Row, other: Row) -> bool:
    """Whether the row is a size such as `8 8`, above rows of another kind."""
    is_size = "x" in row.text and len(parse_sides(row.text) or ()) == 2
    if is_size and len(other.cells) != len(row.cells):
        return True
    sizes = filled(row.cells)
    if not 0 < len(sizes) < 3 or not all(size.isdecimal() and len(size) < 5 for size in sizes):
        return False
    return len(other.cells) > 2 >= len(row.cells) or max(map(len, other.cells)) > 4


def _is_packed(rows: list[Row], blanks: bool) -> bool:
    """Whether each character is a cell, as in `#..#`, but not in a column of numbers."""
    words = [word for row in rows for word in filled(row.cells)]
    lengths = set(map(len, words))
    if any(len(filled(row.cells)) > 1 for row in rows):
        return blanks and len({len(word) for word in words if not word.isdigit()}) > 1
    if all(len(word) == 1 or (word.isdigit() and word.strip("01")) for word in words):
        return False
    return len(lengths) == 1 or not any(word.isdigit() for word in words)


def _unpacked(rows: list[Row], lines: list[Line], blanks: bool) -> list[Row]:
    """A cell for each character. A row such as `.sx.` or `----` is known by its marks."""
    words = {row.line: row.text if blanks else "".join(row.cells) for row in rows if any(row.cells)}
    marks, width = set("".join(words.values())), max(map(len, words.values()))
    for line in lines:
        word = line.unread.rstrip() if blanks else line.unread.strip()
        fits = len(word) == width or (blanks and len(word) < width)
        if word and fits and not line.rows and sum(char not in marks for char in word) < 2:
            words[line.number] = word
    if blanks:
        indent = min(len(word) - len(word.lstrip()) for word in words.values())
        width = max(len(word.rstrip()) for word in words.values())
        words = {line: word.ljust(width)[indent:width] for line, word in words.items()}
    return [Row(line, [char.strip() for char in words[line]]) for line in sorted(words)]


def _check_skipped_lines(lines: list[Line], rows: list[Row], table: Table, hole: str) -> None:
    """Refuse text among the rows, and text that is like a row. Any other is a title."""
    taken = {row.line for row in rows}
    first, last = rows[0].line, rows[-1].line
    spacing = min(filter(None, (b.line - a.line for a, b in pairwise(rows))), default=1)
    cells = Counter(cell for row in table for cell in row)
    marks = {*hole, *"".join(cell for cell, n in cells.items() if n > 1 or not cell.isdigit())}
    for line in lines:
        text = line.text if line.number not in taken else line.unread if line.rows else ""
        is_among = first < line.number < last and line.number not in taken
        if is_among and not text.strip() and spacing == 1:
            raise ValueError(
                f"line {line.number} is blank, and parts two grids: keep one, or above the layers "
                "of a box write its size, as `knightstour 1 board=2x3x4`"
            )
        has_words = any(map(str.isalnum, text))
        if "+" in text and "+" not in marks and not has_words and not line.rows:  # a border
            continue
        is_near = first - spacing <= line.number <= last + spacing and line.number not in taken
        if (is_among and has_words) or _is_like_a_row(text, marks, len(table[0]), is_near):
            raise ValueError(
                f"line {line.number}, {quoted(text.strip())}, is no row of the board, "
                "though it may be meant as one: mend it or delete it"
            )


def _is_like_a_row(text: str, marks: set[str], width: int, is_near: bool) -> bool:
    """Whether it has most of a row's marks, or any of them where the next row would stand."""
    cells = clues = 0
    for token in _TOKEN.findall(_PROSE.sub(" ", text)):
        among = sum(char in marks for char in token)
        if 2 * among > len(token) or among > 2:
            cells += among
        else:
            clues += token.isdigit()
    if is_near:
        return cells > 0 or (clues > 1 and cells + clues >= width - 1)
    return cells > 1 and cells + clues >= width - 1
