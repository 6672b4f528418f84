"""Reading: many tours, beside another installation if one is named, and edges beside networkx."""

import os
import random
import shlex
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

import networkx as nx
from measuring import Contender, Measure, process

import knightstour as kt

_LIST = "knightstour list 6x6 --closed -o tours.txt"
_VERIFY = "verify tours.txt -o report.txt"
_HAS_BASELINE = "KNIGHTSTOUR_BASELINE" in os.environ


def edges(read: Callable[[Path], Any], count: int = 1_000_000) -> Measure:
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        path, nodes = Path(folder, "edges.csv"), count // 5
        with path.open("w") as file:
            for edge in range(count):  # no pair of nodes stands twice
                tail = edge % nodes
                head = (tail + 997 * (edge // nodes) + rng.randint(1, 996)) % nodes
                print(f"n{tail},n{head},{rng.uniform(1, 999):.2f}", file=file)
        began = perf_counter()
        graph = read(path)
        return perf_counter() - began, f"{graph.number_of_edges():,} edges"


def baseline(words: str, before: str) -> Measure:
    """The same command by the `knightstour` program that KNIGHTSTOUR_BASELINE names."""
    return process(f"{shlex.quote(os.environ['KNIGHTSTOUR_BASELINE'])} {words}", 1, before)


def _ours(path: Path) -> Any:
    return kt.read_problem(path).graph


GROUP: dict[str, dict[str, Contender]] = {
    "`verify` the 9,862 closed tours of 6x6": {
        "knightstour": partial(process, f"knightstour {_VERIFY}", 3, _LIST),
        **({"baseline": partial(baseline, _VERIFY, _LIST)} if _HAS_BASELINE else {}),
    },
    "A CSV file of a million weighted edges": {
        "knightstour": partial(edges, _ours),
        "networkx's `read_edgelist`": partial(
            edges, partial(nx.read_edgelist, delimiter=",", data=[("weight", float)])
        ),
    },
}
