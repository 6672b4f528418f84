"""The networkx graph of a board, and the frozen copy of a user's graph."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import lru_cache
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeAlias
from weakref import WeakSet, WeakValueDictionary

from .board import Board, is_plane, leaps, targets
from .runtime import load
from .squares import Square
from .values import quoted

if TYPE_CHECKING:
    import networkx as nx

Graph: TypeAlias = "nx.Graph[Any]"

LARGEST_GRAPH = 1_000_000  # networkx needs about 2 KB a square
WEIGHT_NAME = "weight_name"  # a graph's attribute: what its source called the weights

_copies: WeakSet[Graph] = WeakSet()
_built: WeakValueDictionary[Board, Graph] = WeakValueDictionary()


@lru_cache(maxsize=2)
def board_graph(board: Board) -> Graph:
    """The graph that engines and the checker share. Users, who may set attributes, get another."""
    graph = _built[board] = new_graph(board)
    return graph


def new_graph(board: Board) -> Graph:
    """A frozen graph with a node for each square, row by row, and an edge for each move."""
    if board.size > LARGEST_GRAPH:
        raise ValueError(
            f"a networkx graph is built for up to {LARGEST_GRAPH:,} squares, not {board.size:,}"
        )
    nx = load("networkx")
    graph: Graph = nx.Graph()
    graph.add_nodes_from(board)
    moves: Iterable[tuple[Square, Square]]
    if is_plane(board):
        forward = [leap for leap in leaps(board) if leap > (0, 0)]
        moves = (((r, c), (r + down, c + right)) for r, c in board for down, right in forward)
    else:
        moves = ((here, there) for here in board for there in targets(board, here))
    graph.add_edges_from((here, there) for here, there in moves if there in graph)
    nx.freeze(graph)
    return graph


def graph_is_built(board: Board) -> bool:
    return board in _built


def frozen_copy(graph: Any, weight: str | None = None) -> Graph:
    """A copy that later edits cannot reach, without loops and with the lightest parallel edge.

    The edges' attribute `weight` becomes their "weight", and the graph keeps its name.
    """
    import networkx as nx  # whoever has a graph has loaded it

    if not isinstance(graph, nx.Graph):
        raise ValueError(f"expected a Board or a networkx graph, not {quoted(graph)}")
    if graph in _copies and weight is None:
        return graph
    if not len(graph):
        raise ValueError("the graph has no nodes: a tour needs at least one")
    edges = [(a, b, data) for a, b, data in graph.edges(data=True) if a != b]
    copy: Graph = nx.DiGraph() if graph.is_directed() else nx.Graph()
    copy.graph.update(graph.graph)
    if weight is not None:
        if bare := next(((a, b) for a, b, data in edges if weight not in data), None):
            raise ValueError(f"the edge {quoted(bare)} has no attribute {quoted(weight)}")
        edges = [(a, b, {**data, "weight": data[weight]}) for a, b, data in edges]
        copy.graph[WEIGHT_NAME] = weight
    if graph.is_multigraph() and any("weight" in data for *_, data in edges):
        edges = [(a, b, {"weight": 1, **data}) for a, b, data in edges]
        edges.sort(key=lambda edge: weight_rank(edge[2]["weight"]), reverse=True)
    copy.add_nodes_from(graph.nodes(data=True))
    copy.add_edges_from(edges)
    return adopted(copy)


def adopted(graph: Graph) -> Graph:
    """A new graph without loops or parallel edges, frozen, so that a problem need not copy it."""
    _copies.add(load("networkx").freeze(graph))
    return graph


def is_amount(value: object) -> bool:
    """Whether it may be meant as a weight: a number, or a text such as `12 km`."""
    return str(value).lstrip("+-.$€£")[:1].isdigit()


def weight_rank(weight: Any) -> Any:
    """A weight that is no number outlasts its parallel edges, so that an objective refuses it."""
    is_number = isinstance(weight, Real) and weight == weight
    return weight if is_number else -math.inf
