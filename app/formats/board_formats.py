"""What the command line must know of problems' files, without loading their readers."""

from typing import Literal, get_args

from ...model.problem import Problem
from ..files import FilePath
from .text import file_name

BoardFormat = Literal[
    "board", "edges", "matrix", "graph6", "graphml", "gml", "dimacs", "hcp", "asp"
]
BOARD_FORMATS = get_args(BoardFormat)
GRAPH_SUFFIXES: dict[str, BoardFormat] = {
    ".edges": "edges",
    ".edgelist": "edges",
    ".g6": "graph6",
    ".s6": "graph6",
    ".graphml": "graphml",
    ".gml": "gml",
}


def only_problem(problems: list[Problem], path: FilePath) -> Problem:
    if problems[1:]:
        many = f"the file has {len(problems):,} graphs"
        raise ValueError(f"{file_name(path)}: {many}: keep one, or give them all to compare")
    return problems[0]


def refuse_undirected(problem: Problem) -> None:
    if problem.board:
        raise ValueError("--directed is for a graph file: on a board, give --one-way")
    if not problem.graph.is_directed():
        raise ValueError("this graph's edges have no direction: leave out --directed")
