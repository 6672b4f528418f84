"""Graphs as bare tables: edge lists and adjacency matrices.

Neither says what it is, so each has a test of whether a text looks like one, and a reader that
takes the text as one or says why it cannot.
"""

import csv
import logging
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...model.graph import LARGEST_GRAPH, Graph
from ...model.squares import Node
from ...model.values import quoted
from .text import MOST_LINES, check_depth

Edge = tuple[Any, ...]  # two nodes, and perhaps a weight

_COMMENT = re.compile(r"(?m)(?:^|[ \t])(?:#|%|//).*")
_ENDING = re.compile(r"(?m)^(?:-1|EOF|```\w*+)[ \t]*+$")
_INNER_LIST = re.compile(r"[\[(]([^][()]*+)[\])]")
_GAP = re.compile(r"[\t;,]|->|--| - ")  # between the nodes of `a -> b`, where blanks part cells
_NUMBER = re.compile(r"[-+]?(?:[0-9]{1,30}+(?:[.,][0-9]*+)?|\.[0-9]++)(?:e[-+]?[0-9]{1,2})?", re.I)
_COUNT = re.compile("[0-9]{1,12}")
_MOST_TITLES = 4  # lines above the edges
_COLUMNS = (
    {"from", "source", "src", "tail", "start", "node1"},
    {"to", "target", "dst", "dest", "destination", "head", "end", "node2"},
    {"weight", "cost", "distance", "length"},
)
_HEADING = re.compile(r'(?im)^"?(?:from"?[,;\t ]+"?to|source"?[,;\t ]+"?target)"?(?:[,;\t]|$)')

log = logging.getLogger("knightstour")


class Row(NamedTuple):
    line: int
    cells: list[str]

    def __str__(self) -> str:
        return f"line {self.line}, {quoted(' '.join(self.cells))},"


def check_size(nodes: int, edges: int = 0) -> None:
    if not 0 < nodes <= LARGEST_GRAPH or edges > MOST_LINES:
        raise ValueError(
            f"a file has from 1 to {LARGEST_GRAPH:,} nodes, and up to {MOST_LINES:,} edges"
        )


def new_graph(nodes: Sequence[Node], edges: Sequence[Edge], directed: bool) -> Graph:
    """Of parallel edges, the problem keeps the lightest."""
    import networkx as nx

    is_weighted = any(edge[2:] for edge in edges)
    kinds: Any = (nx.MultiGraph, nx.MultiDiGraph) if is_weighted else (nx.Graph, nx.DiGraph)
    graph: Graph = nx.empty_graph(nodes, kinds[directed])
    graph.add_edges_from(((a, b, {"weight": w[0]} if w else {}) for a, b, *w in edges))
    return graph


def named_graph(names: Iterable[str], edges: Sequence[Edge], directed: bool) -> Graph:
    """The graph of a file that does not say whether its edges have a direction.

    Names stay text, in the file's order, unless all are plain whole numbers.
    """
    nodes: dict[str, Any] = {name: name for name in (*names, *_names(edges))}
    if all(_COUNT.fullmatch(name) and name == str(int(name)) for name in nodes):
        nodes = {name: int(name) for name in sorted(nodes, key=int)}
    check_size(len(nodes), len(edges))
    graph = new_graph([*nodes.values()], [(nodes[a], nodes[b], *w) for a, b, *w in edges], directed)
    if not directed and {(b, a, *w) for a, b, *w in edges} != set(edges):
        log.warning("knightstour: each edge goes both ways; --directed reads them as arcs")
    return graph


def _names(edges: Iterable[Edge]) -> dict[str, None]:
    return dict.fromkeys(name for edge in edges for name in edge[:2])


def number_in(cell: str) -> float:
    if re.fullmatch("[1-9][0-9]{0,2},[0-9]{3}", cell):
        raise ValueError(
            f"the comma in {cell} may part thousands or decimals: use a point, or none"
        )
    return int(cell) if cell.lstrip("+-").isdigit() else float(cell.replace(",", "."))


def table_rows(text: str) -> list[Row]:
    """The cells of each line, or of each list within a list, without comments and padding."""
    text = _ENDING.sub("", _COMMENT.sub(_unless_words, unicodedata.normalize("NFC", text)))
    if text.lstrip().startswith("["):
        check_depth(text)
        text = "\n".join(_INNER_LIST.findall(text.replace("\n", " "))).replace("'", '"')
    lines = [line.strip(" ") for line in text.split("\n")]
    filled = [line for line in lines if line]
    parting = (mark for mark in "\t;," if 2 * sum(mark in line for line in filled) > len(filled))
    if (mark := next(parting, " ")) == " ":
        lines = [_GAP.sub(" ", line).strip() for line in lines]
    reader = csv.reader(lines, delimiter=mark, skipinitialspace=True)
    try:
        rows = [Row(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num}: {error}") from None
    for _, cells in rows:
        while cells and not cells[-1]:
            cells.pop()
        if len(cells) == 1 and all(map(str.isdigit, words := cells[0].split())):
            cells[:] = words
    rows = [row for row in rows if row.cells]
    while rows and not any(cells[0] for _, cells in rows if cells[1:]) and rows[-1].cells[1:]:
        rows = [Row(line, cells[1:] or cells) for line, cells in rows]
    return rows


def _unless_words(comment: re.Match[str]) -> str:
    """A board's row may begin as a comment does: `# 5` or `# x`."""
    return "" if len(comment[0]) > 4 and re.search(r"[^\W\d_]", comment[0]) else comment[0]


def is_edge_list(text: str) -> bool:
    """Whether nodes recur, and none is joined to itself as in a board's rows `0 0` and `x x`."""
    try:
        _, rows = _edge_rows(text)
    except ValueError:
        return bool(_HEADING.search(text[:1000]))
    edges = [tuple(row.cells) for row in rows]
    names = _names(edges)
    if any(a == b for a, b, *_ in edges[1:]) or not all(re.search(r"\w", name) for name in names):
        return False
    is_bare = len(edges[0]) == 2 and all(map(str.isdigit, names))
    return 2 < len(names) < (2 * len(edges) if is_bare else len(edges) + 3)


def edge_list(text: str, directed: bool) -> list[Graph]:
    above, rows = _edge_rows(text)
    counts = [int(cell) for row in above if _are_counts(row) for cell in row.cells]
    if not counts and _is_header(rows):
        counts = [int(cell) for cell in rows.pop(0).cells]
    edges = [(a, b, *map(number_in, weight)) for _, (a, b, *weight) in rows]
    for title in (row for row in above if not _are_counts(row)):
        if len(title.cells) == len(edges[0]) and _names(edges).keys() & title.cells:
            raise ValueError(f"{title} may be a damaged edge: mend it, or put # before it")
        log.warning("knightstour: %s is no edge, and was skipped", title)
    return [named_graph(_counted_nodes(counts, edges), edges, directed)]


def _edge_rows(text: str) -> tuple[list[Row], list[Row]]:
    """The titles and counts, and then the edges, all with a weight or all without."""
    rows = _networkx_rows(text) if re.search(r" \{[}']", text) else _edge_columns(table_rows(text))
    titles, numbered = ([row for row in rows if _has_digits(row) == has] for has in (False, True))
    if len(numbered) > len(titles) and all("".join(row.cells[:2]).isdigit() for row in numbered):
        rows = numbered  # among numbered nodes, a line of words is no edge
    else:
        titles = []
    widths = Counter(len(row.cells) for row in rows if _is_edge(row))
    width = max(widths, key=lambda width: (widths[width], width), default=2)
    above = [*takewhile(lambda row: _is_title(row, width), rows[:_MOST_TITLES])]
    if not (edges := rows[len(above) :]):
        raise ValueError("found no edges: write two nodes on each line")
    if odd := next((row for row in edges if not _is_edge(row) or len(row.cells) != width), None):
        raise ValueError(f"{odd} is no edge: it should be two nodes{' and a weight' * (width - 2)}")
    return above + titles, edges


def _edge_columns(rows: list[Row]) -> list[Row]:
    """The rows with only the columns that a heading names, and without the `E` of `E 0 2`."""
    for at, heading in enumerate(rows[:_MOST_TITLES]):
        if columns := _columns(heading):
            picked = (
                Row(n, [cells[c] for c in columns if cells[c:]]) for n, cells in rows[at + 1 :]
            )
            return [*rows[:at], *picked]
    if all(cells[0] in ("e", "E") and cells[2:] for _, cells in rows):
        return [Row(line, cells[1:]) for line, cells in rows]
    return rows


def _networkx_rows(text: str) -> list[Row]:
    """The edges of `write_edgelist`, whose lines end as `{'weight': 3}`."""
    import networkx as nx

    check_depth(text)
    lines = [line for line in text.split("\n") if line.strip()]
    try:
        graph = nx.parse_edgelist(lines, create_using=nx.MultiDiGraph)
    except TypeError:
        raise ValueError("a line is not two nodes and their data, as `a b {'weight': 3}`") from None
    edges = enumerate(graph.edges(data="weight", default=1), 1)
    width = 3 if "weight" in text else 2
    return [Row(line, list(map(str, edge[:width]))) for line, edge in edges]


def _columns(row: Row) -> list[int]:
    """Where a heading such as `id,source,target,weight` has the two nodes and any weight."""
    words = [cell.lower() for cell in row.cells]
    found = [next((at for at, word in enumerate(words) if word in names), -1) for names in _COLUMNS]
    if min(found[:2]) < 0:
        return [1, 2, 3] if words[0] in ("", "id", "index") and len(words) in (3, 4) else []
    return [at for at in found if at >= 0]


def _is_edge(row: Row) -> bool:
    cells = row.cells
    return len(cells) in (2, 3) and all(cells) and all(map(_NUMBER.fullmatch, cells[2:]))


def _is_title(row: Row, width: int) -> bool:
    return (len(row.cells) < width) if _are_counts(row) else not _is_edge(row)


def _has_digits(row: Row) -> bool:
    return re.search("[0-9]", "".join(row.cells)) is not None


def _are_counts(row: Row) -> bool:
    return all(map(_COUNT.fullmatch, row.cells))


def _is_header(rows: list[Row]) -> bool:
    """Whether the first row counts the nodes and edges. Raises if it may or may not be an edge."""
    first, names = rows[0], _names(tuple(row.cells) for row in rows[1:])
    is_apart = not names.keys() & first.cells
    if len(first.cells) > 2 or not names:
        return False
    if not _are_counts(first):
        if is_apart or all(map(str.isdigit, names)):
            raise ValueError(
                f"{first} may be a heading or an edge: if a heading, put # before it; "
                "if an edge, move it down"
            )
        return False
    size, count = map(int, first.cells)
    has_all = count == len(rows) - 1
    if not (size >= len(names) if has_all else size == len(names) and str(count) not in names):
        return False
    numbers = {size, count, *(int(name) for name in names if _COUNT.fullmatch(name))}
    has_gaps = max(numbers) - min(numbers) >= len(numbers)
    if has_all and (size == count or is_apart or (has_gaps and str(count) not in names)):
        return True
    raise ValueError(
        f"{first} may be an edge, or the numbers of nodes and edges: if an edge, move it down; "
        "if not, keep only the number of nodes"
    )


def _counted_nodes(counts: list[int], edges: list[Edge]) -> list[str]:
    """The nodes, if the header counts more than the edges name. They count from 1, or from 0."""
    names = _names(edges)
    if counts[1:] not in ([], [len(edges)]):
        raise ValueError(
            f"the file opens with {quoted(counts)}, and has {len(edges):,} edges: "
            "its first lines may give only the numbers of nodes and of edges"
        )
    if not counts or counts[0] == len(names):
        return []
    check_size(size := counts[0])
    nodes = [str(node + ("0" not in names)) for node in range(size)]
    if counts == [len(edges)] and size > len(names) + 1:
        raise ValueError(f"{size} may count the nodes or the edges: give both numbers, or neither")
    if not names.keys() <= set(nodes):
        raise ValueError(f"the file promises {size:,} nodes, and its edges name {len(names):,}")
    return nodes


def is_matrix(text: str, directed: bool) -> bool:
    """Whether it is square with an empty diagonal, and its numbers cannot be a puzzle's clues."""
    try:
        _, matrices = _matrices(text)
    except ValueError:
        return False
    matrix = matrices[0]
    repeats = (matrix == matrix.T).all() or (matrix.max() == 1 and matrix.sum() > 2)
    return bool(matrix.any() and not matrix.diagonal().any() and (repeats or directed))


def adjacency_matrices(text: str, directed: bool) -> list[Graph]:
    """Nodes count from 0, unless they are labelled. Any entry but 0 is an edge, and its weight."""
    labels, matrices = _matrices(text)
    check_size(matrices[:, 0].size, int(np.count_nonzero(matrices)))
    graphs = []
    for matrix in matrices:
        is_half = not (np.triu(matrix, 1).any() and np.tril(matrix, -1).any())
        if not (directed or is_half or (matrix == matrix.T).all()):
            raise ValueError("the matrix is not symmetric: --directed reads it from row to column")
        weights = [int(w) if w.is_integer() else w for w in matrix[matrix > 0].tolist()]
        pairs, width = np.argwhere(matrix).tolist(), 2 if set(weights) <= {1} else 3
        edges = [
            (labels[a], labels[b], w)[:width] for (a, b), w in zip(pairs, weights, strict=True)
        ]
        graphs.append(named_graph(labels, edges, directed))
    return graphs


def _matrices(text: str) -> tuple[list[str], NDArray[np.float64]]:
    """The nodes' names, and the matrices of one size that follow each other."""
    rows = [cells for _, cells in table_rows(text)]
    if rows and re.fullmatch("[01]{3,}", " ".join(rows[-1])):  # with nothing between the entries
        rows = [list(row[0]) if len(row[0]) == len(rows[-1][0]) else row for row in rows]
    size = len(rows[-1]) if rows else 0
    first = next((at for at, row in enumerate(rows) if _is_entries(row, size)), len(rows))
    labels, top = [row[0] for row in rows[1 - size :]], rows[-size] if 2 < size <= len(rows) else []
    # A symmetric matrix repeats its first row down its first column too, but fills the corner.
    may_be_entries = top and len(top) == size and top[0] and all(map(_NUMBER.fullmatch, labels))
    if top and top[1 - size :] == labels and not may_be_entries:
        size, rows = size - 1, [row[1:] for row in rows[1 - size :]]
    else:
        is_named = 0 < first < len(rows) and len(rows[first - 1]) == size
        labels, rows = rows[first - 1] if is_named else [*map(str, range(size))], rows[first:]
    cells = {cell for row in rows for cell in row}
    entries = {cell: number_in(cell) if _NUMBER.fullmatch(cell) else math.nan for cell in cells}
    if odd := sorted(cell for cell in cells if not entries[cell] >= 0):
        raise ValueError(f"{quoted(odd[0])} is no entry of a matrix: write a weight, or 0 for none")
    if not rows or len(rows) % size or {*map(len, rows)} != {size} or len(set(labels)) < size:
        raise ValueError("an adjacency matrix has a row and a column for each node")
    numbers = np.fromiter((entries[cell] for row in rows for cell in row), np.float64)
    return labels, numbers.reshape(-1, size, size)


def _is_entries(row: list[str], size: int) -> bool:
    return len(row) == size and any(map(_NUMBER.fullmatch, row))
