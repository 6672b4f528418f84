"""Graph files that say what they are: graph6, GraphML, GML, Matrix Market, DIMACS and TSPLIB.

Only TSPLIB says that the tour is closed. Its nodes count from 1: a board's squares row by row,
holes skipped. An open problem gets a bridge of three more nodes, from any end to any start.
"""

import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import StringIO
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...model.circuit import possible_ends
from ...model.graph import LARGEST_GRAPH, Graph
from ...model.network.arrays import build_network
from ...model.places import Move
from ...model.primitives import ENDS_AND_MOVES
from ...model.problem import Problem, unhonoured, unlisted
from ...model.runtime import Run, load
from ...model.tour import PIECE
from ...model.values import quoted
from .graphs import NUMBER, Asked, Edges, check_size, columns_of, graph_problem
from .text import check_depth
from .tour_writers import BRIDGE, lines

_NODE = "([0-9]{1,12})"
_SIZES = re.compile(rf"(?m)^[ \t]*+p(?:[ \t]++([a-z]++))?[ \t]++{_NODE}[ \t]++{_NODE}")
_DIMACS_EDGE = re.compile(rf"([ea])\s+{_NODE}\s+{_NODE}(?:\s+({NUMBER.pattern}))?")  # `e 1 7`
_GRAPH6 = re.compile(r"(?:>>(?:graph|sparse)6<<)?(:?)([?-~]++)")  # sparse6 has the colon
_GRAPHML = '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'

_BRIDGED = "COMMENT : an open tour: the last three nodes lead from its end back to its start"

# `DIMENSION: 36`, `FIXED_EDGES :`, `TOUR_SECTION` or `EOF`, and the rest of its line
_KEYWORD = re.compile(
    r"(?im)^[ \t]*+(\w+_SECTION|EOF|DIMENSION|TYPE|COMMENT|FIXED_EDGES|EDGE_DATA_FORMAT"
    r"|[a-z_]++(?=[ \t]*+:))\b[ \t]*+:?(.*)"
)
# `-1`, and then lines of words, such as `found in 0.2 s`
_CLOSING_REMARK = re.compile(r"-1(?:\s++[^-0-9\s].*+)++")
_REMARKS = ("NAME", "COMMENT", "DISPLAY_DATA_TYPE", "DISPLAY_DATA_SECTION")
_CHOICES = {"TYPE": ["HCP"], "EDGE_DATA_FORMAT": ["EDGE_LIST", "ADJ_LIST"]}


def is_graph6(text: str) -> bool:
    """Whether the first word is sparse6, or as long as graph6 is for its number of nodes."""
    word = text.split(maxsplit=1)[0]
    if not (found := _GRAPH6.fullmatch(word)):
        return False
    nodes, data = _graph6_size(found[2])
    is_as_long = len(data) == -(-nodes * (nodes - 1) // 12)
    return nodes > 1 and (is_as_long or bool(found[1] and data))


def graph6(text: str, _: Asked) -> list[Problem]:
    """A graph on each line, in graph6 or sparse6. Their sizes are checked before any is built."""
    codes: list[Any] = []
    nodes = edges = 0
    for number, line in _lines(text):
        if not (found := _GRAPH6.fullmatch(line)):
            raise ValueError(f"line {number}, {quoted(line)}, is neither graph6 nor sparse6")
        size, data = _graph6_size(found[2])
        ones = int(np.bitwise_count(np.frombuffer(data.encode(), np.uint8) - 63).sum())
        nodes += size
        edges += 6 * len(data) // (size.bit_length() + 1) if found[1] else ones
        check_size(nodes, edges)
        codes.append((found[1] + found[2]).encode())
    nx = load("networkx")
    with _reading("graph6"):
        readers = nx.from_graph6_bytes, nx.from_sparse6_bytes
        return [Problem(readers[code.startswith(b":")](code)) for code in codes]


def _graph6_size(code: str) -> tuple[int, str]:
    """The number of nodes, which takes one, four or eight characters, and the rest."""
    first, stop = (2, 8) if code.startswith("~~") else (1, 4) if code[0] == "~" else (0, 1)
    digits = enumerate(reversed(code[first:stop]))
    return sum((ord(digit) - 63) << 6 * place for place, digit in digits), code[stop:]


def graphml(text: str, asked: Asked) -> list[Problem]:
    if "<!ENTITY" in text:  # a few lines of them can stand for gigabytes
        raise ValueError("XML entities are not read: save the graph without them")
    check_depth(text, r"<[\w:]++(?:[^<>/]|/(?!>))*+>", "</")
    check_size(max(text.count("<node"), 1), text.count("<edge"))
    text = re.sub(r"""(<key\b[^<>]*\bfor=["'])all""", r"\1edge", text)  # networkx drops its default
    text = text.strip().replace("<graphml>", _GRAPHML)
    with _reading("GraphML"):
        graphs = list(load("networkx").GraphMLReader()(string=text))
    if not graphs or len(graphs) < len(re.findall(r"<graph[\s>]", text)):
        raise ValueError("a GraphML file must have graphs, and none of them within another")
    return [_problem(graph, asked) for graph in graphs]


def gml(text: str, asked: Asked) -> list[Problem]:
    check_depth(text)
    check_size(max(len(re.findall(r"\bnode\s*+\[", text)), 1))
    # networkx would read 1e-05 as 1.
    text = re.sub(r'("[^"]*+")|\s-?\d++(?=[eE][-+]?\d)', lambda m: m[1] or f"{m[0]}.0", text)
    with _reading("GML"):
        graph = load("networkx").parse_gml(text, label="id")
    return [_problem(graph, asked)]


def _problem(graph: Graph, asked: Asked) -> Problem:
    """Nodes go by their labels or names if each has its own, and else by their ids."""
    choices = (dict(graph.nodes(data=key)) for key in ("label", "name"))
    names = next((c for c in choices if len({*map(str, c.values())} - {"None"}) == len(c)), None)
    names = {node: str(names[node]) if names else node for node in graph}
    defaults = graph.graph.get("edge_default", {})
    columns = columns_of([defaults | data for *_, data in graph.edges(data=True)])
    pairs = [(names[a], names[b]) for a, b in graph.edges()]
    asked = asked._replace(directed=asked.directed and graph.is_directed())  # the order is lost
    edges = Edges(pairs, columns, [*names.values()], graph.is_directed())
    return graph_problem(edges, asked, is_typed=True)


def matrix_market(text: str, asked: Asked) -> list[Problem]:
    """Nodes count from 1. A general matrix is directed, unless it is symmetric."""
    io, sparse = load("scipy.io"), load("scipy.sparse")
    with _reading("Matrix Market file"):
        rows, cols, count, layout, field, symmetry = io.mminfo(StringIO(text))
    if rows != cols or field == "complex" or symmetry not in ("general", "symmetric"):
        raise ValueError("a graph's matrix is square, real, and general or symmetric")
    check_size(rows, count)
    # SciPy reads only the front of a line such as `1 2 3,5`.
    value = {"pattern": [], "integer": [r"-?\d+"]}.get(field, [r"[-+]?\d*\.?\d+\.?(e[-+]?\d+)?"])
    entry = re.compile(r"\s+".join([_NODE, _NODE] * (layout != "array") + value), re.I)
    for number, line in [each for each in _lines(text) if each[1][0] != "%"][1:]:
        if not entry.fullmatch(line):
            raise ValueError(f"line {number}, {quoted(line)}, is no entry of this {field} matrix")
    with _reading("Matrix Market file"):
        matrix = sparse.coo_array(io.mmread(StringIO(f"{text}\n")))
    pairs = list(zip((matrix.row + 1).tolist(), (matrix.col + 1).tolist(), strict=True))
    columns: Any = {"the matrix": matrix.data.tolist()} if value else {}
    directed = bool((matrix != matrix.T).nnz) or {*pairs} != {(b, a) for a, b in pairs}
    return [graph_problem(Edges(pairs, columns, range(1, rows + 1), directed), asked)]


@contextmanager
def _reading(format: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # of ports and keys, which change no edge
            yield
    except MemoryError:
        raise
    except Exception as error:  # networkx passes on whatever its parsing raises
        raise ValueError(f"the {format} is broken: {quoted(str(error))}") from None


def dimacs(text: str, asked: Asked) -> list[Problem]:
    if not (sizes := _SIZES.search(text)):
        raise ValueError("a DIMACS graph gives its numbers of nodes and edges, as `p edge 9 8`")
    kind, size, promised = sizes[1], int(sizes[2]), int(sizes[3])
    if kind not in (None, "edge", "edges", "col", "sp"):
        raise ValueError(f"this DIMACS file is of the kind {quoted(kind)}: a graph has `p edge`")
    check_size(size)
    pairs, weights = [], []
    for number, line in _lines(_SIZES.sub("", text, 1)):
        if (edge := _DIMACS_EDGE.fullmatch(line)) and (edge[1] == "a") == (kind == "sp"):
            pairs.append((int(edge[2]), int(edge[3])))
            weights.append(edge[4] or "")
        elif not line.startswith("c"):
            raise ValueError(f"line {number}, {quoted(line)}, is no edge such as `e 1 7`")
    if len(pairs) < promised:
        raise ValueError(f"the file promises {promised:,} edges and has {len(pairs):,}")
    edges = Edges(pairs, {"weight": weights}, _numbered(size, pairs), kind == "sp" or None)
    return [graph_problem(edges, asked)]


def _numbered(size: int, edges: list[Move]) -> range:
    if stray := next((edge for edge in edges if not 1 <= min(edge) <= max(edge) <= size), None):
        raise ValueError(f"the edge {stray[0]} {stray[1]} leaves the nodes 1 to {size:,}")
    return range(1, size + 1)


def _lines(text: str) -> Iterator[tuple[int, str]]:
    return ((at, line.strip()) for at, line in enumerate(text.split("\n"), 1) if line.strip())


def check_hcp(problem: Problem) -> None:
    """Refuse a problem that a bare graph cannot state."""
    stated = {"closed", "forbidden", "start"} | (set() if problem.closed else {"end"})
    if lost := unlisted(stated, problem) or unhonoured(ENDS_AND_MOVES, problem):
        raise ValueError(f"an .hcp file cannot state {' or '.join(lost)}: use JSON")
    if problem.size > LARGEST_GRAPH:
        raise ValueError(f"an .hcp file is written for up to {LARGEST_GRAPH:,} squares")


def hcp_text(problem: Problem) -> Iterator[str]:
    check_hcp(problem)
    network, size = build_network(problem, Run(), from_geometry=True), problem.size
    tails, heads = network.arcs()
    edges = [np.stack([tails, heads], axis=1)[tails < heads]]
    if not problem.closed:
        starts, ends = possible_ends(network)
        for pier, nodes in ((size, ends), (size + 2, starts)):
            edges.append(np.stack([nodes, np.full_like(nodes, pier)], axis=1))
        edges.append(np.array([[size, size + 1], [size + 1, size + 2]]))
    yield "NAME : knightstour\n" + ("" if problem.closed else f"{_BRIDGED}\n")
    yield f"TYPE : HCP\nDIMENSION : {size if problem.closed else size + BRIDGE}\n"
    yield "EDGE_DATA_FORMAT : EDGE_LIST\nEDGE_DATA_SECTION\n"
    numbered = np.concatenate(edges) + 1
    for at in range(0, len(numbered), PIECE):
        yield lines(numbered[at : at + PIECE, 0], " ", numbered[at : at + PIECE, 1], "\n")
    yield "-1\nEOF\n"


def hcp(text: str, _: Asked) -> list[Problem]:
    """The closed problem of an `.hcp` file, or the open one that we wrote with a bridge."""
    fields = tsplib_fields(text, _CHOICES, ("EDGE_DATA_SECTION",))
    if "EDGE_DATA_SECTION" not in fields:
        raise ValueError("an .hcp file needs an EDGE_DATA_SECTION")
    if "EOF" not in fields and "".join([*fields.values()][-1].split()[-1:]).isdigit():
        raise ValueError("the file is cut short: its list has no closing -1")
    size = dimension_of(fields)
    if size is None or not 0 < size <= LARGEST_GRAPH + BRIDGE:
        raise ValueError(f"an .hcp file needs a DIMENSION from 1 to {LARGEST_GRAPH:,}")
    if word_of(fields, "EDGE_DATA_FORMAT") == "ADJ_LIST":
        runs = _runs(fields["EDGE_DATA_SECTION"])
        edges: list[Move] = [(run[0], other) for run in runs for other in run[1:]]
    else:
        edges = _pairs(fields, "EDGE_DATA_SECTION")
    required = fixed_edges(fields)
    edges += required
    graph = graph_problem(Edges(edges, {}, _numbered(size, edges)), Asked()).graph
    if _BRIDGED not in text or set(graph.adj.get(size - 1, ())) != {size - 2, size}:
        return [Problem(graph, closed=True, required=required)]
    ends, starts = (set(graph[pier]) - {size - 1} for pier in (size - 2, size))
    graph = graph.copy()
    graph.remove_nodes_from(range(size - 2, size + 1))
    start, end = (min(nodes) if len(nodes) == 1 else None for nodes in (starts, ends))
    return [Problem(graph, start=start, end=end, required=required)]


def listed_tours(text: str) -> list[tuple[NDArray[np.int64], int | None]]:
    """The node numbers of each tour in the text, with the DIMENSION that stands above it."""
    if "TOUR_SECTION" not in text.upper():
        return []
    tours, above = [], {}
    for key, value in _fields(text):
        above[key] = value
        if key == "TOUR_SECTION":
            tours += [(np.array(run, np.int64), dimension_of(above)) for run in _runs(value)]
        elif key == "EOF":
            above = {}
    return tours


def without_bridge(numbers: NDArray[np.int64], size: int) -> NDArray[np.int64]:
    """The open tour within a cycle over the bridge. Any other list stays as it is."""
    for cycle in (numbers, numbers[::-1]):
        turned = np.roll(cycle, -int(np.argmax(cycle == size + 1)))
        if turned[:BRIDGE].tolist() == [size + 1, size + 2, size + 3]:
            return turned[BRIDGE:]
    return numbers


def _fields(text: str) -> list[tuple[str, str]]:
    """Each keyword, with all that stands between it and the next."""
    _, *parts = _KEYWORD.split(text)
    keys, rests, bodies = parts[::3], parts[1::3], parts[2::3]
    return [(key.upper(), rest + body) for key, rest, body in zip(keys, rests, bodies, strict=True)]


def tsplib_fields(text: str, choices: dict[str, list[str]], more: Sequence[str]) -> dict[str, str]:
    """The fields by keyword. Any that might state another problem than we read is refused."""
    listed = [(key, value) for key, value in _fields(text) if key not in _REMARKS]
    fields = dict(listed)
    keys = *choices, "DIMENSION", *more, "FIXED_EDGES", "FIXED_EDGES_SECTION", "EOF"
    for key, known in choices.items():
        if (word := word_of(fields, key)) and word not in known:
            raise ValueError(f"the {key} is {quoted(word)}, and only {' or '.join(known)} is read")
    for key, count in Counter(key for key, _ in listed).items():
        if key not in keys:
            raise ValueError(f"{quoted(key)} is not read: a graph has {', '.join(keys)}")
        if count > 1:
            raise ValueError(f"{key} stands twice: a file holds one graph")
    if re.search(r"(?m)^[ \t]*[0-9]", fields.get("EOF", "")):
        raise ValueError("there are numbers after EOF")
    return fields


def word_of(fields: dict[str, str], key: str) -> str:
    return "".join(fields.get(key, "").upper().split()[:1])


def dimension_of(fields: dict[str, str]) -> int | None:
    word = word_of(fields, "DIMENSION")
    return int(word) if re.fullmatch("[0-9]{1,12}", word) else None


def fixed_edges(fields: dict[str, str]) -> list[Move]:
    return _pairs(fields, "FIXED_EDGES") + _pairs(fields, "FIXED_EDGES_SECTION")


def _pairs(fields: dict[str, str], key: str) -> list[Move]:
    run, *more = _runs(fields.get(key, "")) or [[]]
    if more or len(run) % 2:
        raise ValueError(f"the {key} must hold pairs of nodes, and then -1")
    return list(zip(run[::2], run[1::2], strict=True))


def _runs(section: str) -> list[list[int]]:
    """The lists of numbers, each ended by -1."""
    runs: list[list[int]] = [[]]
    for word in re.findall(r"[^\s,;]+", _CLOSING_REMARK.sub("-1", section)):
        if word == "-1":
            runs.append([])
        elif word.isascii() and word.isdigit() and len(word) < 13:
            runs[-1].append(int(word))
        else:
            raise ValueError(f"{quoted(word)} stands where a node's number should")
    return [run for run in runs if run]
