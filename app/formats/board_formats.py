"""The table of graph formats, which the command line knows without loading their readers."""

import re
from typing import Literal, NamedTuple, get_args

from ...model.graph import WEIGHT_NAME
from ...model.problem import Problem
from ...model.values import quoted
from ..files import FilePath
from .text import file_name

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
TOP = 100_000  # characters that show what a file is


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
