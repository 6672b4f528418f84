from itertools import product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings

import brute_force
import knightstour as kt
from contract import identities, solutions
from knightstour.app.solving import answer
from knightstour.model.checker import CheckFailed
from knightstour.model.gate import conclude
from knightstour.model.network.arrays import build_network, numbered_tour
from knightstour.model.result import Outcome
from knightstour.model.runtime.run import Run
from knightstour.search.dfs import Backtracking
from knightstour.search.warnsdorff import FewestOnwardFirst, short_search
from strategies import problems

SEARCHES = {
    "dfs": Backtracking,
    "static": lambda network, run: Backtracking(network, run, static=True),
    "warnsdorff": FewestOnwardFirst,
    "random": lambda network, run: FewestOnwardFirst(network, run, "random"),
    "pohl": lambda network, run: FewestOnwardFirst(network, run, "pohl"),
}


@settings(max_examples=120)
@given(problem=problems())
def test_each_search_yields_every_tour_once(problem):
    count, expected = brute_force.count(problem), set(brute_force.numbered_tours(problem))
    network = build_network(problem, Run())
    for name, compiled in product(SEARCHES, (False, True)):
        paths = SEARCHES[name](network, Run(compiled=compiled)).paths()
        tours = [tuple(numbered_tour(problem, path)) for path in paths]
        assert len(tours) == len(set(tours)) == count, (name, compiled)
        assert set(tours) <= expected, (name, compiled)


@pytest.mark.parametrize("name", SEARCHES)
def test_a_required_move_may_be_the_one_that_closes_the_tour(name):
    problem = kt.Problem(nx.cycle_graph(3), closed=True, start=0, end=2, required=[(0, 2)])
    assert SEARCHES[name](build_network(problem, Run()), Run()).first_outcome().status == "found"


def test_a_search_that_is_cut_short_proves_nothing():
    network = build_network(kt.Problem(kt.Board(7), closed=True), Run())
    assert short_search(network, Run(compiled=False)).status == "unknown"


def test_dfs_tries_the_moves_in_the_documented_order():
    result = kt.solve(kt.Problem(kt.Board(8), start=(0, 0)), backend="dfs")
    assert result.nodes == 3_242_064
    assert str(result.tour).splitlines()[0] == " 1 54 39 48 59 44 31 50"


def test_a_fixed_priority_keeps_every_start_of_6x6_cheap():
    board = kt.Board(6)
    efforts = [kt.solve(kt.Problem(board, start=s), backend="static").nodes for s in board]
    assert max(efforts) == 1_528


@pytest.mark.parametrize("backend", ["dfs", "static", "warnsdorff-random", "greedy-pohl"])
def test_compiling_changes_nothing(backend):
    problem = kt.Problem(kt.Board(5), start=(2, 2))
    slow, fast = (answer(problem, backend, Run(seed=3, compiled=way)) for way in (False, True))
    assert (slow.status, slow.tour, slow.nodes) == (fast.status, fast.tour, fast.nodes)


def test_the_textbook_rule_fails_from_one_start_of_the_chessboard_and_that_is_unknown():
    board = kt.Board(8)
    results = [kt.solve(kt.Problem(board, start=s), backend="greedy-order") for s in board]
    failures = [result for result in results if result.status != "found"]
    assert [result.status for result in failures] == ["unknown"]
    assert "dead end" in failures[0].reason


@given(problem=problems())
def test_greedy_never_claims_a_proof(problem):
    assert kt.solve(problem, backend="greedy").status != "impossible"


def test_the_seed_decides_random_ties():
    tours = [kt.solve(kt.Board(8), backend="warnsdorff-random", seed=s).tour for s in (1, 1, 2)]
    assert tours[0] == tours[1] != tours[2]


KINGS = kt.Board(2, 3, leaper="king")
ARCS = nx.DiGraph([(0, 1), (1, 0), (1, 2), (2, 3), (3, 0), (3, 4), (4, 1), (2, 0), (4, 3)])


@pytest.mark.parametrize(
    "problem",
    [
        kt.Problem(ARCS, end=0),
        kt.Problem(ARCS, closed=True, optional=True),
        kt.Problem(ARCS, start=2, end=1, length=4),
        kt.Problem(ARCS, closed=True, end=3, length=4),
        kt.Problem(KINGS, closed=True, length=4, one_way=[("a1", "b2")]),
        kt.Problem(KINGS, closed=True, optional=["a2", "b2", "c1"]),
        kt.Problem(KINGS, closed=True, via=["b1", "a2", "c2"]),
        kt.Problem(KINGS, optional=True, end="c1", via=["b1", "a2"]),
        kt.Problem(KINGS, optional=True, end="c1", clues={2: "a2"}),
    ],
    ids=repr,
)
def test_each_search_yields_every_directed_or_partial_walk_once(problem):
    network, truth = build_network(problem, Run()), set(identities(problem, solutions(problem)))
    for name, search in SEARCHES.items():
        tours = [numbered_tour(problem, path) for path in search(network, Run()).paths()]
        assert len(tours) == len(truth) > 0, name
        assert set(identities(problem, tours)) == truth, name


def test_a_short_cycle_stays_within_reach_of_its_start():
    result = kt.solve(kt.Problem(kt.Board(20), closed=True, length=14), backend="warnsdorff")
    assert (len(result.tour), result.nodes < 1000) == (14, True)


def test_a_failed_search_keeps_its_longest_walk():
    starts = (kt.Problem(kt.Board(8), start=square) for square in kt.Board(8))
    results = (kt.solve(problem, backend="greedy-order") for problem in starts)
    [stuck] = (result for result in results if result.walk)
    assert (stuck.tour, len(stuck.walk), stuck.backtracks) == (None, 60, 0)
    assert kt.verify(stuck.problem, stuck.walk, partial=True).completion == "stuck"
    assert len(kt.solve(kt.Board(4), backend="dfs").walk) == 15
    assert kt.solve(kt.Problem(kt.Board(3), end="a1"), backend="dfs").walk[-1] == (2, 0)


@pytest.mark.parametrize("walk", [[0, 1], [0, 5, 0], [0, 7], [7, 2], [9]])
def test_a_wrong_walk_does_not_pass_the_gate(walk):
    problem = kt.Problem(kt.Board(3), forbidden=[("a3", "b1")], one_way=[("c3", "b1")])
    with pytest.raises(CheckFailed):
        conclude(problem, Outcome(kt.Status.UNKNOWN, walk=np.array(walk)), "dfs", Run())
