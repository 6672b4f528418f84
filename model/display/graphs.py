"""A user's graph as a backdrop."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np

from ..graph import Graph
from ..squares import Node
from ..values import printable
from .backdrops import LABEL, MARGIN, RULE, Backdrop
from .scene import Discs, Lines, Points, Shape, Texts

LARGEST_GRAPH_DRAWN = 5_000


EDGE = "#c4bca8"


def check_graph(graph: Graph) -> None:
    if len(graph) > LARGEST_GRAPH_DRAWN:
        raise ValueError(
            f"graphs are drawn up to {LARGEST_GRAPH_DRAWN:,} nodes, not {len(graph):,}"
        )


def graph_backdrop(graph: Graph, order: Sequence[Node]) -> Backdrop:
    """Nodes go where their `pos` says, or a pair where it would on a board, or else on a circle."""
    check_graph(graph)
    nodes = list(dict.fromkeys([*(node for node in order if node in graph), *graph]))
    points = _positions(graph, nodes)
    points -= points.min(axis=0)
    side = float(np.clip(110 * len(nodes) ** 0.5, 300, 1400))
    points *= side / (points.max() or 1)
    unit = float(np.clip(3 * side / len(nodes), 14, 48))
    where = dict(zip(nodes, points + MARGIN + unit, strict=True))

    def place(some: Any) -> Points:
        return np.array([where.get(node, (MARGIN / 2,) * 2) for node in some], float).reshape(-1, 2)

    edges = place([end for edge in graph.edges for end in edge]).reshape(-1, 2, 2)
    shapes: list[Shape] = [Lines(edges, 1, EDGE), Discs(place(nodes), unit / 9, RULE, RULE, 0)]
    if unit >= 24:
        names = [printable(node)[:24] for node in nodes]
        shapes.append(Texts(np.add(place(nodes), (0, -0.55 * unit)), names, 11, LABEL))
    width, height = points.max(axis=0) + 2 * unit
    return Backdrop(width, height, unit, shapes, place)


def _positions(graph: Graph, nodes: list[Node]) -> Points:
    def are_points(values: list[Any]) -> bool:
        pairs = all(isinstance(v, tuple | list | np.ndarray) and len(v) == 2 for v in values)
        return pairs and all(
            isinstance(x, Real) and abs(float(x)) < 1e18 for v in values for x in v
        )

    if are_points(given := [graph.nodes[node].get("pos", ()) for node in nodes]):
        return np.array([(x, -y) for x, y in given], float)
    if are_points(nodes):
        return np.array(nodes, float)[:, ::-1]
    angles = np.linspace(0, 2 * np.pi, len(nodes), endpoint=False)
    return np.stack([np.sin(angles), -np.cos(angles)], axis=1)
