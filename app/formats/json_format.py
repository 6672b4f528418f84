"""Our JSON: a problem with every demand, and the tour that stands beside it."""

import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from numbers import Integral, Real
from typing import Any

import numpy as np

from ...model.board import KNIGHT, Box, board_of
from ...model.demands import DEMANDS
from ...model.kinds import Flag
from ...model.problem import Problem, demands
from ...model.runtime import load
from ...model.squares import Node
from ...model.tour import Tour
from ...model.values import as_list, quoted, whole_number
from .text import DEEPEST, VERSION, check_version

Data = dict[str, Any]

# The first release wrote these even when they were not set. Any other is written only when it is.
_ALWAYS_WRITTEN = (
    *("start", "end", "clues", "required", "forbidden"),
    *("closed", "symmetry", "minimize", "longest", "uncrossed"),
)
_OPENING = re.compile(r"(?m)^[ \t]*(?=\{|\[\s*+\{)")


def json_value(value: Any) -> Any:
    """Any value, such as a node or statistics, for strict JSON. What has no word there is text.

    >>> json_value({"cuts": np.int64(3), "gaps": (0.5, math.inf), 7: None})
    {'cuts': 3, 'gaps': [0.5, 'inf'], '7': None}
    """
    match value:
        case None | bool() | str():
            return value
        case np.bool_() | np.ndarray():
            return json_value(value.tolist())
        case Integral():
            return int(value)
        case Real() if math.isfinite(value):
            return float(value)
        case Mapping():
            return {str(name): json_value(item) for name, item in value.items()}
        case list() | tuple():
            return [json_value(item) for item in value]
    return str(value)


def problem_data(problem: Problem) -> Data:
    """The problem as JSON data. A graph's edges and demands hold indices into its `nodes`."""
    write = node_writer(problem)
    data: Data
    if board := problem.board:
        holes = [list(hole) for hole in sorted(board.holes)]
        data = {"rows": board.rows, "cols": board.cols}
        if isinstance(board, Box):
            data = {"sides": list(board.sides)}
        data |= {"holes": holes, "leaper": json_value(board.leaper)}
        data |= {"wrap": board.wrap} if board.wrap else {}
    else:
        nodes = [json_value(node) for node in problem.graph]
        if len(set(map(_hashable, nodes))) < len(nodes):
            raise ValueError("two nodes of the graph print alike: relabel them to write it as JSON")
        edges = []
        for a, b, edge in problem.graph.edges(data=True):
            edges.append([write(a), write(b)])
            if "weight" in edge:
                weight = edge["weight"]
                edges[-1].append(json_value(weight) if isinstance(weight, Real) else str(weight))
        data = {"nodes": nodes, "edges": edges}
        data |= {"directed": True} if problem.graph.is_directed() else {}
    for name in (*_ALWAYS_WRITTEN, *demands(problem)):
        data[name] = DEMANDS[name].kind.to_data(getattr(problem, name), write)
    return data


def node_writer(problem: Problem) -> Callable[[Node], Any]:
    if problem.board:
        return list
    return {node: index for index, node in enumerate(problem.graph)}.__getitem__


def node_reader(graph: Iterable[Node], what: str) -> Callable[[Any], Node]:
    nodes = list(graph)
    return lambda index: nodes[whole_number(index, what, 0, len(nodes) - 1)]


def _hashable(value: Any, depth: int = 0) -> Node:
    if isinstance(value, dict) or value is None or depth > DEEPEST:
        raise ValueError(f"a node is a number, a text or a list of them, not {quoted(value)}")
    return tuple(_hashable(part, depth + 1) for part in value) if isinstance(value, list) else value


def problem_from_data(data: Any) -> Problem:
    """The problem that `problem_data` described. Demands that are left out are not made."""
    if not isinstance(data, dict):
        raise ValueError(f"a problem is a JSON object, not {quoted(data)}")
    size_keys = ["sides"] if "sides" in data else ["rows", "cols"]
    board_keys = [*size_keys, "holes", "leaper", "wrap"]
    place_keys = ["nodes", "edges", "directed"] if "nodes" in data else board_keys
    if unknown := [key for key in data if key not in [*place_keys, *DEMANDS]]:
        allowed = ", ".join([*place_keys, *DEMANDS])
        raise ValueError(f"the problem has {quoted(unknown[0])}: it may have {allowed}")
    given = {key: value for key, value in data.items() if value is not None}
    if "nodes" in data:
        bare = _graph_problem(given)
    else:
        holes, leaper = as_list(given.get("holes", []), "holes"), given.get("leaper", KNIGHT)
        sides = as_list(given.get("sides") or [given.get("rows", 0), given.get("cols")], "sides")
        bare = Problem(board_of(sides, holes=holes, leaper=leaper, wrap=given.get("wrap")))
    read = (lambda square: square) if bare.board else node_reader(bare.graph, "a node's index")
    stated = (name for name in DEMANDS if name in given)
    made = {name: DEMANDS[name].kind.from_data(given[name], name, read) for name in stated}
    return bare.replace(**made)


def _graph_problem(data: Data) -> Problem:
    nx = load("networkx")
    nodes = [_hashable(node) for node in as_list(data.get("nodes"), "nodes")]
    is_directed = Flag().checked(data.get("directed", False), "directed", nx.Graph())
    graph = nx.empty_graph(nodes, nx.DiGraph if is_directed else nx.Graph)
    if len(graph) < len(nodes):
        raise ValueError("the graph lists a node twice")
    read = node_reader(nodes, "an edge's end")
    for edge in as_list(data.get("edges", []), "edges"):
        is_flat = not any(isinstance(part, list | dict) for part in as_list(edge, "an edge"))
        if not is_flat or len(edge) not in (2, 3):
            raise ValueError(f"an edge is two indices and perhaps a weight, not {quoted(edge)}")
        graph.add_edge(read(edge[0]), read(edge[1]), **({"weight": edge[2]} if edge[2:] else {}))
    return Problem(graph)


def tour_from_data(data: Any, problem: Problem) -> Tour:
    """The unchecked tour in a list of squares, or of indices into a graph's nodes."""
    entries = as_list(data, "the tour")
    if problem.board is None:
        nodes = dict(enumerate(problem.graph))
        indices = [whole_number(index, "a node's index", -(2**63)) for index in entries]
        return Tour(problem.graph, [nodes.get(index, f"index {index}") for index in indices])
    with suppress(ValueError):  # a ragged list is left to the tour, which names the entry
        if (squares := np.array(entries)).dtype.kind == "i" and squares.ndim == 2:
            return Tour(problem.board, squares)
    return Tour(problem.board, entries)


def our_objects(text: str) -> list[Data]:
    """The objects with a `problem` that begin a line, alone or in a list."""
    if '"problem"' not in text:
        return []
    found, at, decoder = [], 0, json.JSONDecoder()
    while opening := _OPENING.search(text, at):
        with decoding_json():
            value, at = decoder.raw_decode(text, opening.end())
        for data in value if isinstance(value, list) else [value]:
            if isinstance(data, dict) and isinstance(data.get("problem"), dict):
                check_version(data.get("format", VERSION))
                found.append(data)
    return found


@contextmanager
def decoding_json() -> Iterator[None]:
    """Turn the decoder's errors into one clear line."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"the JSON is broken: {str(error).partition(';')[0]}") from None
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None
