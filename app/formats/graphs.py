"""What graph formats share: their table, and the one place that decides direction and weights."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import chain, compress
from typing import Any, Literal, NamedTuple, get_args
from unicodedata import normalize

from ...model.graph import LARGEST_GRAPH, WEIGHT_NAME, Graph, adopted, is_amount, weight_rank
from ...model.places import Move
from ...model.problem import Problem
from ...model.runtime import load
from ...model.squares import Node
from ...model.values import quoted
from ..files import FilePath
from .text import MOST_LINES, TOP, file_name

Columns = dict[str, Sequence[Any]]  # by name, a value for each edge

NUMBER = re.compile(r"[-+]?(?:[0-9]{1,30}+(?:[.,][0-9]*+)?|\.[0-9]++)(?:e[-+]?[0-9]{1,3})?", re.I)
COUNT = re.compile("0|[1-9][0-9]{0,17}")
_IDS = re.compile(r"(?i)|index|key|unnamed: 0|(.*[ _])?id")  # such numbers are no weights

_KINDS = {"directed": True, "undirected": False, "mutual": False}
_ANSWERS = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}
_ONE_WAY = re.compile(r"(?i)(is.?)?(directed|one.?way)")
_OF_DIRECTION = re.compile(r"(?i)direct|^dir$|(one|two|both).?way|revers|symmetric")

BoardFormat = Literal[
    "board", "edges", "matrix", "adjacency", "mtx", "graph6", "graphml", "gml", "dimacs",
    "hcp", "tsp", "asp",
]  # fmt: skip
BOARD_FORMATS = get_args(BoardFormat)


class Asked(NamedTuple):
    """What the user says of a graph's edges. None leaves it to the file."""

    directed: bool | None = None
    weight: str | None = None


class GraphFormat(NamedTuple):
    suffixes: str
    reader: str  # takes the text and `Asked`, and returns a list of problems
    sign: str = ""  # a pattern that only this format has near its top; it outranks a suffix


GRAPH_FORMATS: dict[BoardFormat, GraphFormat] = {
    "edges": GraphFormat(".edges .edgelist", "graph_tables:edge_list"),
    "matrix": GraphFormat("", "graph_tables:matrices"),
    "adjacency": GraphFormat(".adjlist .adj .lst", "graph_tables:adjacency_lists"),
    "mtx": GraphFormat(".mtx", "graph_files:matrix_market", "^%%MatrixMarket"),
    "graph6": GraphFormat(".g6 .s6", "graph_files:graph6", "^>>(graph|sparse)6<<"),
    "graphml": GraphFormat(".graphml", "graph_files:graphml", "<graphml"),
    "gml": GraphFormat(".gml", "graph_files:gml", r"^[ \t]*+graph\s*+\["),
    "tsp": GraphFormat(".tsp .atsp", "tsp:tsp", r"(?i)^[ \t]*+TYPE[ \t:]++A?TSP\b"),
    "hcp": GraphFormat(".hcp", "graph_files:hcp", r"(?i)^[ \t]*+(?!TOUR_)\w+_SECTION[ \t:]*+$"),
    "dimacs": GraphFormat(
        ".col",
        "graph_files:dimacs",
        r"^[ \t]*+p([ \t]++[a-z]++([ \t]++\d++){2}|([ \t]++\d++){2}\s++(c.*+\s++)*+e\s)",
    ),
    "asp": GraphFormat("", "asp:instance", r"\b(size\([0-9, ]++|(edge|arc)\(.{3,999}?)\) *+\."),
}
GRAPH_SUFFIXES = {
    suffix: name for name, format in GRAPH_FORMATS.items() for suffix in format.suffixes.split()
}


def signed_format(text: str) -> BoardFormat | None:
    signs = ((name, format.sign) for name, format in GRAPH_FORMATS.items() if format.sign)
    return next((name for name, sign in signs if re.search(sign, text[:TOP], re.M)), None)


def only_problem(problems: list[Problem], path: FilePath) -> Problem:
    if problems[1:]:
        many = f"the file has {len(problems):,} graphs"
        raise ValueError(f"{file_name(path)}: {many}: keep one, or give them all to compare")
    return problems[0]


def refuse_unmet(asked: Asked, problem: Problem) -> None:
    """For boards, and for formats that leave no choice."""
    if problem.board:
        if asked != Asked():
            raise ValueError("--directed, --undirected and --weight are for a graph file")
    elif asked.directed not in (None, problem.graph.is_directed()):
        has, option = ("no", "--directed") if asked.directed else ("a", "--undirected")
        raise ValueError(f"this graph's edges have {has} direction: leave out {option}")
    elif asked.weight not in (None, problem.graph.graph.get(WEIGHT_NAME, "weight")):
        raise ValueError(f"this graph's edges have no {quoted(asked.weight)}: leave out --weight")


class Edges(NamedTuple):
    pairs: list[Move]
    columns: Columns
    nodes: Sequence[Node] = ()  # these come first, and need have no edge
    directed: bool | None = None  # the file's own word


def check_size(nodes: int, edges: int = 0) -> None:
    if not 0 < nodes <= LARGEST_GRAPH or edges > MOST_LINES:
        raise ValueError(
            f"a file has from 1 to {LARGEST_GRAPH:,} nodes, and up to {MOST_LINES:,} edges"
        )


def columns_of(attributes: Sequence[Mapping[str, Any]]) -> Columns:
    names = dict.fromkeys(chain.from_iterable(attributes))
    return {str(name): [edge.get(name, "") for edge in attributes] for name in names}


def _with_nodes(edges: Edges) -> Edges:
    """Names stay text, in the file's order, unless all are plain whole numbers."""
    names = dict.fromkeys(chain(edges.nodes, chain.from_iterable(edges.pairs)))
    if not all(isinstance(name, str) and COUNT.fullmatch(name) for name in names):
        if len({normalize("NFKC", str(name)) for name in names}) < len(names):
            raise ValueError("two names differ only in the form of their letters: spell them alike")
        return edges._replace(nodes=list(names))
    pairs = [(int(a), int(b)) for a, b in edges.pairs]
    return edges._replace(pairs=pairs, nodes=sorted(map(int, names)))


def graph_problem(edges: Edges, asked: Asked, is_typed: bool = False) -> Problem:
    """`is_typed` says that the format tells a name `7` from the number."""
    edges = edges if is_typed else _with_nodes(edges)
    check_size(len(edges.nodes), len(edges.pairs))
    stated = [name for name in edges.columns if _states_direction(name, edges.columns[name])]
    name, weights = _weights({k: v for k, v in edges.columns.items() if k not in stated}, asked)
    pairs, directed = edges.pairs, edges.directed if asked.directed is None else asked.directed
    if stated and asked.directed is None:
        two_way = _two_way(stated, edges.columns)
        if directed := not all(two_way):
            pairs = pairs + [(b, a) for a, b in compress(pairs, two_way)]
            weights = {key: [*row, *compress(row, two_way)] for key, row in weights.items()}
    nx = load("networkx")
    graph: Graph = nx.empty_graph(edges.nodes, nx.DiGraph if directed else nx.Graph)
    graph.add_edges_from(() if weights else pairs)
    for key, row in weights.items():
        lightest = _lightest(pairs, row, directed)
        graph.add_weighted_edges_from(((a, b, w) for (a, b), w in lightest.items()), key)
    graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    graph.graph.update({WEIGHT_NAME: name} if name else {})
    return Problem(adopted(graph))


def _states_direction(name: str, cells: Sequence[Any]) -> bool:
    return bool(_OF_DIRECTION.search(name)) or any(str(c).lower() in _KINDS for c in cells[:99])


def _two_way(names: list[str], columns: Columns) -> list[bool]:
    words = _KINDS | (_ANSWERS if _ONE_WAY.fullmatch(names[0]) else {})
    cells = [str(cell).lower() for cell in columns[names[0]]]
    if names[1:] or not words.keys() >= set(cells):
        raise ValueError(
            f"{quoted(names[-1])} may give the edges a direction, and is not understood: "
            "write `directed` or `undirected` in it, or give --directed or --undirected"
        )
    return [not words[cell] for cell in cells]


def _weights(columns: Columns, asked: Asked) -> tuple[str | None, Columns]:
    """The weights and their name; or else every candidate, for an objective to refuse."""
    amounts = [key for key in columns if any(map(is_amount, columns[key]))]
    named = [key for key in amounts if key.lower() == (asked.weight or "weight").lower()]
    if asked.weight and not named:
        numeric = " and ".join(map(quoted, amounts)) or "nothing"
        raise ValueError(f"no weights are called {quoted(asked.weight)}: the edges have {numeric}")
    names = named or [key for key in amounts if not _IDS.fullmatch(key)]
    if len(names) == 1:
        return asked.weight or names[0], {"weight": numbers_in(columns[names[0]])}
    if named:
        raise ValueError(f"both {quoted(named[0])} and {quoted(named[1])} are weights: rename one")
    return None, {name: numbers_in(columns[name]) for name in names}


def numbers_in(cells: Sequence[Any]) -> Sequence[Any]:
    """What is no number stays as it is. So does `1,200`, whose comma may part thousands."""
    for kind in (int, float) if set(map(type, cells)) == {str} else ():
        with suppress(ValueError):
            return list(map(kind, cells))
    is_plain = re.compile(rf"(?![-+]?[1-9][0-9]{{0,2}}[,.][0-9]{{3}}$){NUMBER.pattern}").fullmatch
    return [float(c.replace(",", ".")) if isinstance(c, str) and is_plain(c) else c for c in cells]


def _lightest(pairs: list[Move], weights: Sequence[Any], directed: bool | None) -> dict[Move, Any]:
    lightest: dict[Move, Any] = {}
    for pair, weight in zip(pairs, weights, strict=True):
        if (other := lightest.setdefault(pair, weight)) != weight:
            lightest[pair] = min(weight, other, key=weight_rank)
    for (a, b), weight in () if directed else lightest.items():
        if (back := lightest.get((b, a), weight)) not in [weight]:  # NaN is unlike itself
            if directed is None:
                raise ValueError(
                    f"{quoted(a)} to {quoted(b)} weighs {quoted(weight)}, and the way back "
                    f"{quoted(back)}: give --directed, or --undirected to keep the lighter"
                )
            lightest[a, b] = min(weight, back, key=weight_rank)
    return lightest
