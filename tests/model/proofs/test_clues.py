from itertools import product

import networkx as nx
import pytest
from hypothesis import given, settings

import knightstour as kt
from best_tours import DEMANDING, best_tours, clued_problems
from knightstour.model.network.arrays import build_network
from knightstour.model.proofs.patterns import clue_conflict, clue_off_colour, clue_off_rows
from knightstour.model.runtime.run import Run


def conflict(problem):
    return clue_conflict(build_network(problem, Run()), Run())


@settings(max_examples=80)
@given(problem=clued_problems() | DEMANDING["longest"])
def test_no_false_proof(problem):
    assert conflict(problem) is None or not best_tours(problem)[1]


@pytest.mark.parametrize(
    ("demands", "words"),
    [
        ({"clues": {3: "a1", 7: "h8"}}, "clue 3 on (7,0) and clue 7 on (0,7) contradict"),
        ({"clues": {3: "a1", 7: "h8"}}, "4 moves apart, but the shortest way between the squares"),
        ({"clues": {3: "a1", 30: "h8"}}, "takes an even number"),
        ({"clues": {3: "h8"}, "start": "a1"}, "the start on (7,0) and clue 3"),
        ({"clues": {62: "h8"}, "end": "a1"}, "and the end on (7,0)"),
        ({"clues": {1: "a1", 63: "h8"}, "closed": True}, "2 moves apart round the end"),
        ({"clues": {1: "a1", 9: "h8"}, "forbidden": [("a1", "b3"), ("a1", "c2")]}, "no moves lead"),
    ],
)
def test_the_clues_are_named(demands, words):
    assert words in conflict(kt.Problem(kt.Board(8), **demands)).reason


def test_what_is_no_conflict():
    assert conflict(kt.Problem(kt.Board(8), clues={1: "a1", 63: "h8"})) is None
    assert conflict(kt.Problem(nx.cycle_graph(5), clues={1: 0, 5: 1})) is None


@pytest.mark.parametrize(
    ("board", "proof"),
    [
        (kt.Board(3, leaper="wazir"), lambda network: clue_off_colour(network, Run())),
        (kt.Board(4, 5), clue_off_rows),
        (kt.Board(5, 4), clue_off_rows),
    ],
    ids=["colour", "rows", "columns"],
)
def test_a_lone_clue_is_refuted_on_about_half_the_squares_and_never_where_a_tour_goes(board, proof):
    met = {clue for tour in kt.tours(board, backend="dfs") for clue in enumerate(tour, 1)}
    clues = list(product(range(2, board.size), board))
    problems = (kt.Problem(board, clues=dict([clue])) for clue in clues)
    networks = (build_network(problem, Run(), from_geometry=True) for problem in problems)
    refuted = {clue for clue, network in zip(clues, networks, strict=True) if proof(network)}
    assert met
    assert not refuted & met
    assert len(refuted) == pytest.approx(len(clues) / 2, abs=1)


def test_a_large_board_refutes_a_lone_clue_without_a_search():
    for board, words in [(kt.Board(301), "commoner colour"), (kt.Board(4, 999), "out of turn")]:
        assert words in kt.solve(kt.Problem(board, clues={777: (1, 200)})).reason
