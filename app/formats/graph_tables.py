"""Graphs as bare tables: edge lists, adjacency matrices and adjacency lists.

Each line is read, or is a comment or a title, or else the file is refused. No table says what it
is, so each kind also has a test of whether a text looks like one.
"""

import ast
import csv
import re
import unicodedata
from collections import Counter
from contextlib import suppress
from itertools import chain, dropwhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...model.problem import Problem
from ...model.values import quoted
from .graphs import COUNT, NUMBER, Asked, Edges, check_size, columns_of, graph_problem, numbers_in
from .text import TOP, check_depth

Rows = list[list[str]]

_MARK = "(?:#|%|//)"
_COMMENT = re.compile(rf"\n[ \t]*+{_MARK}.*")
_REMARK = re.compile(rf"[ \t]{_MARK}(?![0-9]).*")  # after a line's cells, unlike `Dock #2`
_SAID = re.compile(r"(?im)^[#%/][#%/ ]*+(?:(un)?directed\b|(?<=% )(a)?sym\b)")  # SNAP and KONECT
_SNAP_SIZES = re.compile(r"(?m)^# Nodes: ([0-9]{1,12}) Edges: ([0-9]{1,12})")
_INNER_LIST = re.compile(r"""[\[(]((?:"[^"]*+"|'[^']*+'|[^][()"'])*+)[\])]""")
_ITEM = re.compile(r"""("[^"]*+"|'[^']*+'|[^\s,]++)""")
_ARROW = re.compile(r" ?(<-+>|[-=]+>|→|--| - )")
_END = r"(?i)({})([ _]?(node|id|name|vertex|city))*"  # `from` or `FromNodeId`
_TAILS = re.compile(_END.format("from|source|src|tail|start|origin|node_?1"))
_HEADS = re.compile(_END.format("to|target|dst|dest|destination|head|end|node_?2"))
_NO_NODE = re.compile("(?i)|id|index|no|weight|cost|dist.*|length|time|km|miles")
_DATA = re.compile(r"\S \{['}]")  # networkx's `a b {'weight': 3}`
_LISTED = re.compile(r"""("[^"]*+"|[^:]+?) *+:(.*)""")  # `a: b c`


def table_rows(text: str) -> Rows:
    """The cells of each line, or of each list within a list, without comments and padding."""
    text = "\n" + unicodedata.normalize("NFC", text).replace("\xa0", " ")
    bare = _COMMENT.sub("", text)
    if bare.lstrip().startswith("[") and not _INNER_LIST.sub("", bare).strip("[], \t\n"):
        return [[*map(_unquoted, _ITEM.findall(row) or [""])] for row in _INNER_LIST.findall(bare)]
    top = re.sub('"[^"\n]*+"', "q", bare[:TOP]).split("\n")
    top = [line.strip() for line in top if line.strip()]
    if 2 * sum(bool(_ARROW.search(re.split("[\t;,]", line)[0])) for line in top) > len(top):
        return _arrow_rows(_REMARK.sub("", bare))
    mark = next((mark for mark in "\t;|," if 2 * sum(mark in line for line in top) > len(top)), " ")
    if any(sign in text for sign in ("#", "%", "//")):
        bare = _without_remarks(text, bare, mark)
    lines = bare.split("\n") if mark != " " else map(str.strip, bare.expandtabs().split("\n"))
    cells = csv.reader(lines, delimiter=mark, skipinitialspace=True)
    try:
        rows = list(filter(any, ([*map(str.strip, row)] for row in cells)))
    except csv.Error as error:
        raise ValueError(f"the table is broken: {error}") from None
    if '"' in bare and (odd := [line for line in bare.split("\n") if line.count('"') % 2]):
        raise ValueError(f"{quoted(odd[0])} has a quote that is not closed")
    for row in rows:
        while not row[-1]:
            row.pop()
    while not any(row[0] for row in rows if row[1:]) and rows and rows[-1][1:]:  # a sheet's margin
        rows = [row[1:] or row for row in rows]
    return rows


def _without_remarks(text: str, bare: str, mark: str) -> str:
    """Between separators a name may hold any character, so only `# ` begins a comment."""
    if mark == " ":
        return re.sub(rf'("[^"\n]*+")|{_REMARK.pattern}', r"\1", bare)
    gap = re.escape(mark)
    bare = re.sub(rf"({gap} *+{NUMBER.pattern}){_REMARK.pattern}", r"\1", bare)
    if doubt := re.search(rf"\n{_MARK}[^\s#%/].*{gap}.*", text) or re.search(
        rf"[^\s{gap}]++ {_MARK}(?![0-9])[^\n\"{gap}]*+(?![\"{gap}])", bare
    ):
        raise ValueError(f"{quoted(doubt[0].strip())} may be a comment: delete it, or quote a name")
    return bare


def _arrow_rows(text: str) -> Rows:
    """As a table with a heading. A name with a blank must be quoted, or begin some line."""
    parts = [_ARROW.split(line.strip(" \t;,")) for line in text.split("\n") if line.strip()]
    if odd := next((part for part in parts if len(part) != 3 or "<" in part[0]), None):
        raise ValueError(f"{quoted(' '.join(odd))} is no edge such as `a -> b` or `a -> b 7`")
    tails, rows = {tail.strip() for tail, _, _ in parts}, []
    for tail, arrow, head in (map(str.strip, part) for part in parts):
        name, _, weight = head.rpartition(" ")
        ends = [head] if head in tails else [name, weight] if name in tails else _ITEM.findall(head)
        kind = "undirected" if arrow[0] == "<" or arrow[-1] == "-" else "directed"
        rows.append([kind, _unquoted(tail), *map(_unquoted, ends)])
    for row in rows:
        if len(row) != len(rows[0]) or not all(map(NUMBER.fullmatch, row[3:])):
            raise ValueError(f"{quoted(' '.join(row[2:]))}: quote a name, and weigh all or none")
    return [["", "from", "to", "weight"][: len(rows[0])], *rows]


def _unquoted(name: str) -> str:
    return name[1:-1] if name[1:] and name[0] == name[-1] in "\"'" else name


def _top_rows(text: str) -> Rows:
    """The first rows, if the text is a table."""
    with suppress(ValueError):
        is_whole = len(text) <= TOP or text.lstrip().startswith("[")
        return table_rows(text if is_whole else text[:TOP].rpartition("\n")[0])
    return []


def _has_labels(rows: Rows) -> bool:
    """Whether the corner is empty, and the first rows and columns have one name each."""
    side = [row[0] for row in rows[1:3]]
    return len({*side}) == 2 and side == rows[0][1:3] and not rows[0][0]


def is_edge_list(text: str) -> bool:
    """Whether nodes recur, and none is joined to itself again and again, as a board's marks are."""
    rows = _top_rows(text)
    if any(map(_ends_in, rows[:9])) or _DATA.search(text[:TOP]):
        return not _has_labels(rows)
    pairs = [row[:2] for row in rows if 1 < len(row) < 4]
    names, loops = {*chain(*pairs)} - {""}, [a for a, b in pairs if a == b]
    cells = [*chain(*rows)]
    is_grid = "".join(cells).isdigit() and len(set(cells)) == len(cells) and not text[TOP:]
    has_marks = len(loops) > len(set(loops)) or not all(re.search(r"\w|^$", c) for c in cells)
    return 2 * len(pairs) > len(rows) and len(names) > 2 and not (is_grid or has_marks)


def edge_list(text: str, asked: Asked) -> list[Problem]:
    said, sizes = _SAID.search(text[:TOP]), _SNAP_SIZES.search(text[:TOP])
    counts = list(map(int, sizes.groups())) if sizes else []
    if _DATA.search(text[:TOP]):
        edges = _networkx_edges(text)
    else:
        rows = table_rows(text)
        at = next((at for at, row in enumerate(rows[:9]) if _ends_in(row)), 0)
        if all(len(row) - row.count("") == 1 for row in rows[:at]):  # titles
            said = said or _SAID.search("\n#".join(["", *chain(*rows[:at])]))
            rows = rows[at:]
        while rows[1:] and _are_sizes(rows):
            counts += map(int, " ".join(rows.pop(0)).split()[-2:])
        edges = _table_edges(rows)
    if said:
        edges = edges._replace(directed=not said[1] if "dir" in said[0].lower() else bool(said[2]))
    return [graph_problem(_counted(edges, counts) if counts else edges, asked)]


def _networkx_edges(text: str) -> Edges:
    """As `write_edgelist` has them: `a b {'weight': 3}`."""
    check_depth(text)
    pairs, attributes = [], []
    for line in filter(str.strip, _COMMENT.sub("", f"\n{text}").split("\n")):
        try:
            tail, head, data = line.split(maxsplit=2)
            attributes.append({**ast.literal_eval(data)})
        except (ValueError, SyntaxError, TypeError):
            raise ValueError(f"{quoted(line)} is no edge such as `a b {{'weight': 3}}`") from None
        pairs.append((tail, head))
    return Edges(pairs, columns_of(attributes))


def _ends_in(row: list[str]) -> list[int]:
    """Where a heading such as `id,source,target,km` has the two nodes."""
    found = [[at for at, cell in enumerate(row) if end.fullmatch(cell)] for end in (_TAILS, _HEADS)]
    return [*found[0], *found[1]] if all(found) else []


def _has_heading(rows: Rows) -> bool:
    """Whether the first row names the columns. Raises if it may also be an edge."""
    first, is_usual = rows[0], bool(_ends_in(rows[0]))
    if any(map(NUMBER.fullmatch, first[2:])):
        return False
    if len(first) not in (2, 3 - is_usual):
        return is_usual
    names = {name for row in rows[1:] for name in row[:2]}
    known, is_numbered = names & {*first}, all(map(str.isdigit, names))
    if first[2:] and not known and not any(map(_NO_NODE.fullmatch, first[:2])):
        # Any other words will do above two nodes and a weight.
        return all(row[2:] and NUMBER.fullmatch(row[2]) for row in rows[1:])
    if is_usual and len(known) < 1 + (first[0].lower() in ("from", "source")):
        return True
    if is_usual or first[2:] or not ("".join(first).isdigit() if is_numbered else known):
        raise ValueError(
            f"{quoted(' '.join(first))} may be a heading or an edge: "
            "head the columns `from`, `to` and `weight`, or move an edge down"
        )
    return False


def _table_edges(rows: Rows) -> Edges:
    if not rows:
        raise ValueError("found no edges: write two nodes on each line")
    if all(row[0] in ("e", "E") and row[2:] for row in rows):  # `E 0 2`
        rows = [row[1:] for row in rows]
    if has_heading := rows[1:] and _has_heading(rows):
        names, *rows = rows
    else:
        names = ["from", "to", "column 3"][: max(len(rows[-1]), 2)]
    a, b, *more = _ends_in(names) or (0, 1)
    if more or len(set(names)) < len(names) or (has_heading and names in rows):
        raise ValueError(f"the heading {quoted(names)} stands twice, or names one thing twice")
    for row in rows:
        is_full = has_heading or (len(row) == len(names) and all(map(NUMBER.fullmatch, row[2:])))
        if not (is_full and max(a, b) < len(row) <= len(names) and row[a] and row[b]):
            raise ValueError(
                f"{quoted(' '.join(row))} is no edge of the columns {quoted(names)}: put # before "
                "a title, quotes round a name with a blank, and a heading above other columns"
            )
    if not has_heading and _may_be_lists(rows):
        raise ValueError(
            "the lines may be edges, or lists of neighbours, or be parted otherwise: "
            "head the columns `from`, `to` and `weight`, or give --board-format adjacency"
        )
    others = [(at, name) for at, name in enumerate(names) if at not in (a, b)]
    columns = {name: [row[at] if row[at:] else "" for row in rows] for at, name in others}
    return Edges([(row[a], row[b]) for row in rows], dict(columns))


def _may_be_lists(rows: Rows) -> bool:
    """Whether marks cling to one column's names, or each node stands thrice, as in rings."""
    if {row[0] for row in rows}.isdisjoint(row[1] for row in rows):
        return any(re.search(r"\W", row[0] + row[1]) for row in rows)
    return len(rows[0]) == 3 and len(rows) < TOP and {*Counter(chain(*rows)).values()} == {3}


def _are_sizes(rows: Rows) -> bool:
    """Whether the first row counts the nodes and edges. Raises if it may also be an edge."""
    first = " ".join(rows[0]).split()
    if not all(map(COUNT.fullmatch, first)) or first[3:] or (first[2:] and first[0] != first[1]):
        return False
    if len(rows[0]) < len(rows[-1]):
        return True
    size, count = int(first[0]), int(first[-1])
    names = {int(name) if COUNT.fullmatch(name) else name for row in rows[1:] for name in row[:2]}
    has_all, is_apart = count == len(rows) - 1, not names & {size, count}
    if size < max([len(names), *(name for name in names if isinstance(name, int))]):
        return False
    if has_all and (size == count or is_apart or count > size + 1 or first[2:]):
        return True
    if has_all or size == count or not names >= {size, count}:
        raise ValueError(
            f"{quoted(' '.join(first))} may be an edge, or the numbers of nodes and edges: "
            "if an edge, move it down; if not, keep only the number of nodes"
        )
    return False


def _counted(edges: Edges, counts: list[int]) -> Edges:
    """With the nodes that are counted and have no edge. They count from 1, or from 0."""
    names, size, count = {*chain.from_iterable(edges.pairs)}, counts[0], len(edges.pairs)
    if counts[1:] not in ([], [count]) and counts[1:] != [len({*map(frozenset, edges.pairs)})]:
        raise ValueError(f"the file opens with the counts {counts}, and has {count:,} edges")
    if size == len(names):
        return edges
    check_size(size)
    if counts == [count]:
        raise ValueError(f"{size} may count the nodes or the edges: give both numbers, or neither")
    nodes = [str(node + ("0" not in names)) for node in range(size)]
    if not names <= set(nodes):
        raise ValueError(f"the file promises {size:,} nodes, and its edges name {len(names):,}")
    return edges._replace(nodes=nodes)


def is_adjacency(text: str) -> bool:
    """Whether most lines are as `a: b c`, and none repeats a neighbour as a board's row would."""
    with suppress(ValueError):
        rows = _lists(text[:TOP].rpartition("\n")[0] if text[TOP:] else text) if ":" in text else []
        heads = {row[0] for row in rows}
        is_plain = all(len(set(row[1:])) == len(row) - 1 for row in rows)
        return is_plain and sum(not heads.isdisjoint(row[1:]) for row in rows) > 1
    return False


def _lists(text: str) -> Rows:
    lines = [line.strip() for line in _COMMENT.sub("", f"\n{text}").split("\n") if line.strip()]
    if not all(found := [_LISTED.fullmatch(line) for line in lines]):
        raise ValueError(f"{quoted(lines[found.index(None)])} is no list such as `a: b c`")
    return [[*map(_unquoted, [each[1], *_ITEM.findall(each[2])])] for each in found if each]


def adjacency_lists(text: str, asked: Asked) -> list[Problem]:
    """A line for each node, and then its neighbours; with no colon, as networkx writes them."""
    rows = _lists(text) if ":" in _COMMENT.sub("", f"\n{text}") else table_rows(text)
    lines = {row[0]: at for at, row in enumerate(rows)}
    if len(lines) < len(rows):
        raise ValueError("a node has two lists of neighbours: a file holds one graph")
    pairs = [(row[0], name) for row in rows for name in row[1:]]
    if strays := [name for _, name in pairs if name not in lines]:
        raise ValueError(
            f"{quoted(strays[0])} is a neighbour, and has no line: add one, or quote a name"
        )
    _refuse_one_way({(lines[a], lines[b]) for a, b in pairs}, list(lines), asked)
    return [graph_problem(Edges(pairs, {}, list(lines)), asked)]


def _refuse_one_way(arcs: set[tuple[int, int]], names: list[str], asked: Asked) -> None:
    """Edges stand at both their ends, or all at the earlier, or all at the later."""
    if asked.directed is None and len({a < b for a, b in arcs if a != b}) > 1:
        for a, b in sorted(arcs - {(b, a) for a, b in arcs})[:1]:
            raise ValueError(
                f"the graph is not symmetric: {quoted(names[a])} leads to {quoted(names[b])}, "
                "and nothing back; give --directed or --undirected"
            )


def is_matrix(text: str, asked: Asked) -> bool:
    """Whether it is square, and its numbers cannot be a puzzle's clues."""
    if len(text) > TOP and len((_top_rows(text) or [[]])[-1]) in (2, 3):  # spares a long edge list
        return False
    try:
        labels, (matrix, *_) = _matrices(text)
    except ValueError:
        return _has_labels(rows := _top_rows(text)) and not rows[0][1].isdigit()
    entries = matrix[(matrix > 0) & ~np.eye(len(matrix), dtype=bool)]
    repeats = len(np.unique(entries)) < len(entries)
    is_dense = 2 * len(entries) > matrix.size and not matrix.diagonal().any()
    is_said = asked != Asked() or not labels[0].isdigit()
    return bool(len(entries) and not matrix.all() and (repeats or is_dense or is_said))


def matrices(text: str, asked: Asked) -> list[Problem]:
    """Nodes count from 0, unless they are labelled. Any entry but 0 is an edge, and its weight."""
    labels, found = _matrices(text)
    check_size(found[:, 0].size, int(np.count_nonzero(found)))
    problems = []
    for matrix in found:
        arcs: Any = list(map(tuple, np.argwhere(matrix).tolist()))
        _refuse_one_way(set(arcs), labels, asked)
        weights = [int(w) if w.is_integer() else w for w in matrix[matrix > 0].tolist()]
        pairs = [(labels[a], labels[b]) for a, b in arcs]
        edges = Edges(pairs, {"the matrix": weights} if set(weights) - {1} else {}, labels)
        problems.append(graph_problem(edges, asked))
    return problems


def _matrices(text: str) -> tuple[list[str], NDArray[np.float64]]:
    """The nodes' names, and the matrices of one size that follow each other."""
    rows = table_rows(text) or [[""]]
    if re.fullmatch("[01]{3,}", " ".join(rows[-1])):  # with nothing between the entries
        rows = [list(row[0]) if len(row[0]) == len(rows[-1][0]) else row for row in rows]
    size = len(rows[-1])
    sizes = [[str(n)] * times for n in (size, size - 1) for times in (1, 2)]
    rows = [*dropwhile(lambda row: row in sizes or not (row[1:] or row[0].isdigit()), rows)]
    labels, top, side = [*map(str, range(size))], rows[0] if rows else [], [row[0] for row in rows]
    # A symmetric matrix repeats its first row down its first column too, but fills the corner.
    is_cornered = len(top) < size or not NUMBER.fullmatch(top[0])
    if len(rows) == size and is_cornered and top[1 - size :] == side[1:] and not top[size:]:
        labels, rows = side[1:], [row[1:] for row in rows[1:]]
    elif len(rows) == size + 1 and (top == labels or not any(map(NUMBER.fullmatch, top))):
        labels, rows = top, rows[1:]
    elif len(rows) == size - 1 and not any(map(NUMBER.fullmatch, side)):
        labels, rows = side, [row[1:] for row in rows]
    size = len(labels)
    if not rows or len(rows) % size or {*map(len, rows)} != {size} or len(set(labels)) < size:
        raise ValueError("an adjacency matrix has a row and a column for each node, in one order")
    cells = list({*chain.from_iterable(rows)})
    entries = dict(zip(cells, numbers_in(cells), strict=True))
    if odd := sorted(c for c, n in entries.items() if isinstance(n, str) or not 0 <= n < 2**53):
        raise ValueError(f"{quoted(odd[0])} is no entry of a matrix: write a weight, or 0 for none")
    numbers = np.fromiter(map(entries.get, chain.from_iterable(rows)), np.float64)
    return labels, numbers.reshape(-1, size, size)
