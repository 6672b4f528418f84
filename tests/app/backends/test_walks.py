"""The quick stages for directed moves, squares left out, and squares in order."""

import random

import networkx as nx
import pytest

import knightstour as kt
from contract import drawn, solutions
from knightstour.app.engines import takes
from whirling import whirling

NEW = ["one_way", "optional", "length", "via"]
OLD = ["start", "end", "closed", "clues", "required", "forbidden"]
BOARD = kt.Board(20)


def quickly(problem):
    """The status by the quick engines alone, or None if they gave up."""
    status = kt.solve(problem, backend="fit" if takes("fit", problem) else "join").status
    return None if status == "unknown" else status


@pytest.mark.parametrize("seeds", [150, pytest.param(5000, marks=pytest.mark.slow)])
def test_many_demands_at_once_agree_with_brute_force(seeds):
    found = possible = 0
    for seed in range(seeds):
        rng = random.Random(seed)
        terms = (*rng.sample(NEW, rng.randint(1, 3)), *rng.sample(OLD, rng.randint(0, 3)))
        for problem in drawn(terms, seed):
            exists, status = bool(solutions(problem)), quickly(problem)
            assert status in (None, "found" if exists else "impossible"), problem
            found, possible = found + (status == "found"), possible + exists
    assert found > possible / 2


@pytest.mark.parametrize("side", [8, 13, 20])
def test_whirling_tours(side):
    assert quickly(whirling(side)) == "found"


def test_a_digraph_with_no_cycle_cover_has_no_tour():
    graph = nx.DiGraph([(0, 1), (0, 2), (1, 3), (2, 3), (3, 0)])
    assert quickly(kt.Problem(graph, closed=True)) == "impossible"
    assert quickly(kt.Problem(graph)) == "found"


@pytest.mark.parametrize(
    "demands",
    [
        *({"length": length} for length in (1, 2, 7, 200, 399)),
        *({"length": length, "closed": True, "start": "a1"} for length in (4, 200, 398)),
        *({"length": length, "start": "a1", "end": "t20"} for length in (21, 201, 399)),
        {"via": ["a1", "t20", "a2", "t1", "j10", "a20"]},
        {"via": ["a1", "t20", "a2", "t1", "j10", "a20"], "closed": True, "clues": {300: "c4"}},
        {"via": ["a1", "t20", "a2"], "length": 100},
        {"optional": ["a1", "b1", "c1", "d4"], "length": 398, "closed": True},
        {"optional": True, "required": [("a1", "b3"), ("t1", "s3")], "closed": True},
    ],
    ids=str,
)
def test_a_large_board_needs_no_solver(demands):
    assert quickly(kt.Problem(BOARD, **demands)) == "found"
