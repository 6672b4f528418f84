"""TSPLIB's `.tsp` and `.atsp`: a complete graph, whose lightest closed tour is wanted.

The distances are those of Reinelt's "TSPLIB 95", with its roundings and its value of pi.
"""

from collections.abc import Callable
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from ...model.graph import adopted
from ...model.problem import Problem
from .graph_files import dimension_of, fixed_edges, tsplib_fields, word_of
from .graphs import Asked, check_size, numbers_in

Table = NDArray[Any]


def _norm(points: Table, order: float) -> Table:
    return np.asarray(np.linalg.norm(points[:, None] - points, order, axis=2))


def _on_the_earth(points: Table) -> Table:
    """Each coordinate is degrees, a point, and minutes."""
    north, east = (3.141592 * (np.trunc(points) + 5 * np.fmod(points, 1) / 3) / 180).T
    along = np.cos(east[:, None] - east)
    near, far = np.cos(north[:, None] - north), np.cos(north[:, None] + north)
    cosine = np.clip(((1 + along) * near - (1 - along) * far) / 2, -1, 1)
    return np.asarray(np.floor(6378.388 * np.arccos(cosine) + 1))


_DISTANCES: dict[str, Callable[[Table], Table]] = {
    "EUC": lambda points: np.floor(_norm(points, 2) + 0.5),
    "MAN": lambda points: np.floor(_norm(points, 1) + 0.5),
    "MAX": lambda points: np.floor(_norm(points, np.inf) + 0.5),
    "CEIL": lambda points: np.ceil(_norm(points, 2)),
    "ATT": lambda points: np.ceil(np.sqrt(((points[:, None] - points) ** 2).sum(axis=2) / 10)),
    "GEO": _on_the_earth,
}
_KINDS = "EXPLICIT EUC_2D EUC_3D MAN_2D MAN_3D MAX_2D MAX_3D CEIL_2D ATT GEO"
_UPPER = ["UPPER_ROW", "LOWER_COL", "UPPER_DIAG_ROW", "LOWER_DIAG_COL"]  # all are read alike
_LOWER = ["LOWER_ROW", "UPPER_COL", "LOWER_DIAG_ROW", "UPPER_DIAG_COL"]
_CHOICES = {
    "TYPE": ["TSP", "ATSP"],
    "EDGE_WEIGHT_TYPE": _KINDS.split(),
    "EDGE_WEIGHT_FORMAT": ["FUNCTION", "FULL_MATRIX", *_UPPER, *_LOWER],
}
_KEYS = ("NODE_COORD_TYPE", "NODE_COORD_SECTION", "EDGE_WEIGHT_SECTION")


def tsp(text: str, _: Asked) -> list[Problem]:
    fields = tsplib_fields(text, _CHOICES, _KEYS)
    size, kind = dimension_of(fields), word_of(fields, "EDGE_WEIGHT_TYPE")
    if size is None or not kind:
        raise ValueError("a .tsp file needs a DIMENSION and an EDGE_WEIGHT_TYPE")
    directed = word_of(fields, "TYPE") == "ATSP"
    check_size(size, size * (size - 1) // (1 if directed else 2))
    weights = _listed(fields, size) if kind == "EXPLICIT" else _measured(fields, size, kind)
    if not directed and (weights != weights.T).any():
        raise ValueError("the weights differ by direction, so the TYPE must be ATSP")
    tails, heads = np.nonzero(~np.eye(size, dtype=bool) if directed else ~np.tri(size, dtype=bool))
    graph = nx.empty_graph(range(1, size + 1), nx.DiGraph if directed else nx.Graph)
    columns = (tails + 1).tolist(), (heads + 1).tolist(), weights[tails, heads].tolist()
    graph.add_weighted_edges_from(zip(*columns, strict=True))
    fixed = fixed_edges(fields)
    demands: dict[str, Any] = {"required": fixed, "one_way": fixed if directed else ()}
    return [Problem(adopted(graph), closed=True, minimize="weight", **demands)]


def _numbers(fields: dict[str, str], key: str, count: int) -> Table:
    numbers = np.array(numbers_in(fields.get(key, "").split()), object)
    if len(numbers) != count or not all(type(x) is not str and abs(x) < 1e300 for x in numbers):
        raise ValueError(f"by the file's heading, the {key} must hold just {count:,} numbers")
    return numbers


def _listed(fields: dict[str, str], size: int) -> Table:
    layout = word_of(fields, "EDGE_WEIGHT_FORMAT")
    if layout not in _UPPER + _LOWER:
        return _numbers(fields, "EDGE_WEIGHT_SECTION", size * size).reshape(size, size)
    lower = np.tri(size, k=0 if "DIAG" in layout else -1, dtype=bool)
    half, weights = lower if layout in _LOWER else lower.T, np.zeros((size, size), object)
    weights[half] = weights.T[half] = _numbers(fields, "EDGE_WEIGHT_SECTION", int(half.sum()))
    return weights


def _measured(fields: dict[str, str], size: int, kind: str) -> Table:
    if "EDGE_WEIGHT_SECTION" in fields:
        raise ValueError("with an EDGE_WEIGHT_SECTION, the EDGE_WEIGHT_TYPE must be EXPLICIT")
    width = 4 if kind.endswith("3D") else 3
    rows = _numbers(fields, "NODE_COORD_SECTION", size * width).astype(float).reshape(size, width)
    if sorted(rows[:, 0]) != list(range(1, size + 1)) or abs(rows).max() > 1e15:
        raise ValueError(f"each node from 1 to {size:,} needs its coordinates, of up to 1e15")
    return _DISTANCES[kind.split("_")[0]](rows[rows[:, 0].argsort(), 1:]).astype(np.int64)
