"""`auto` always answers, and is held against theorems, CP-SAT and brute force."""

import random
import sys
from itertools import combinations, permutations, product

import networkx as nx
import pytest
from hypothesis import given, settings

import brute_force
import knightstour as kt
from strategies import problems


def decided(problem):
    """Whether there is a tour. Every `found` has passed the cross-checker."""
    result = kt.solve(problem)
    assert result.status != "unknown", (problem, result.reason)
    assert (result.tour is None) == (result.reason is not None)
    return result.status == "found"


def assert_never_wrongly_impossible(problem):
    result = kt.solve(problem)
    assert result.status != "unknown", (problem, result.reason)
    if result.status == "impossible" and (result.witness is None or problem.size <= 20):
        assert kt.solve(problem, backend="cpsat", time_limit=300).status == "impossible", problem


def sampled(cases, number):
    """A seeded sample for every run, and the whole as a slow test."""
    cases = list(cases)
    return [
        pytest.param(random.Random(0).sample(cases, number), id="sample"),
        pytest.param(cases, id="all", marks=pytest.mark.slow),
    ]


def boards(largest):
    return [kt.Board(*shape) for shape in product(range(1, largest + 1), repeat=2)]


@pytest.mark.parametrize("cases", sampled(boards(30), 60))
def test_rectangles_agree_with_the_theorems(cases):
    for board in cases:
        shape = board.rows, board.cols
        assert decided(kt.Problem(board, closed=True)) == brute_force.schwenk(*shape), shape
        assert decided(kt.Problem(board)) == brute_force.has_open_tour(*shape), shape


@pytest.mark.parametrize("cases", sampled(((b, s) for b in boards(12) for s in b), 200))
def test_every_start_is_decided(cases):
    for board, start in cases:
        assert_never_wrongly_impossible(kt.Problem(board, start=start))
        closed = decided(kt.Problem(board, start=start, closed=True))
        assert closed == brute_force.schwenk(board.rows, board.cols)


@pytest.mark.parametrize(
    "cases", sampled(((b, ends) for b in boards(8) for ends in permutations(b, 2)), 400)
)
def test_every_start_and_end_is_decided(cases):
    for board, (start, end) in cases:
        assert_never_wrongly_impossible(kt.Problem(board, start=start, end=end))


def likely_ends(board, rng):
    """Ends that pass the colour and four-row arguments, often near a short edge or each other."""
    while True:
        near = rng.choice([0, board.cols // 2, board.cols - 6])
        start, end = (
            (rng.randrange(board.rows), rng.choice([rng.randrange(board.cols), near + k]))
            for k in (rng.randrange(6), rng.randrange(6))
        )
        colours = sum(start) % 2, sum(end) % 2
        suits = colours == (0, 0) if board.size % 2 else colours[0] != colours[1]
        if suits and start != end and (board.rows != 4 or {start[0], end[0]} <= {0, 3}):
            return start, end


@pytest.mark.parametrize(
    ("shape", "trials"),
    [
        *[(shape, 4) for shape in [(3, 1000), (4, 1000), (5, 1001), (101, 101)]],
        ((1000, 1000), 1),
        *[
            pytest.param(shape, 150, marks=pytest.mark.slow)
            for shape in [(3, 1000), (3, 1001), (4, 1000), (5, 1001), (101, 101)]
        ],
        pytest.param((1000, 1000), 30, marks=pytest.mark.slow),
    ],
    ids=str,
)
def test_long_and_large_boards_with_given_ends_are_decided(shape, trials):
    board, rng = kt.Board(*shape), random.Random(1)
    for _ in range(trials):
        start, end = likely_ends(board, rng)
        found = decided(kt.Problem(board, start=start, end=end))
        # Conrad, Hindrichs, Morsy and Wegener (1994): on squares from 6x6 on, colour is all.
        assert found or board.rows < 6
    assert not decided(kt.Problem(board, start=(0, 1), end=(2, 1)))


@pytest.mark.parametrize("cases", sampled(combinations(kt.Board(8), 2), 60))
def test_the_chessboard_less_two_squares_is_decided(cases):
    for holes, closed in product(cases, (False, True)):
        assert_never_wrongly_impossible(kt.Problem(kt.Board(8, holes=holes), closed=closed))


@pytest.mark.parametrize("side", range(2, 21))
def test_the_giraffe_tours_just_the_published_boards(side):
    """The (1,4) leaper, after MathWorld's "Giraffe Graph"."""
    board = kt.Board(side, leaper=(1, 4))
    assert decided(kt.Problem(board, closed=True)) == (side >= 10 and side % 2 == 0)
    assert decided(kt.Problem(board)) == (side >= 9 and side != 11)


@settings(max_examples=400)
@given(problem=problems())
def test_any_small_problem_agrees_with_brute_force(problem):
    assert decided(problem) == brute_force.has_tour(problem)


def test_it_names_the_engine_that_answered():
    board = kt.Board(8)
    assert kt.solve(board).backend == "construct"
    assert kt.solve(kt.Problem(board, required=[("d4", "e6")])).backend == "join"
    assert kt.solve(kt.Problem(board, start="a1", end="h8")).backend == "proof"
    assert kt.solve(nx.petersen_graph()).backend == "join"


def test_a_graph_that_defeats_the_short_search_goes_on_to_cpsat():
    graph = nx.Graph(kt.Problem(kt.Board(11)).graph)
    graph.add_edge((0, 1), (1, 0))  # no longer two-coloured, and still a square too many
    result = kt.solve(kt.Problem(graph, closed=True))
    assert (result.status, result.backend) == ("impossible", "cpsat")


def test_clues_at_odds_are_named_even_where_a_search_found_that_out():
    result = kt.solve(kt.Problem(kt.Board(6), clues={4: "e6", 10: "c2", 20: "b3", 31: "d4"}))
    assert result.reason.startswith("clue 10 on (4,2) and clue 20 on (3,1) contradict")


def test_where_ortools_cannot_be_loaded_the_searches_still_answer(monkeypatch):
    monkeypatch.setitem(sys.modules, "ortools.sat.python.cp_model", None)
    at_odds = kt.Problem(kt.Board(6), clues={4: "e6", 10: "c2", 20: "b3", 31: "d4"})
    assert kt.solve(at_odds).status == "impossible"
    assert kt.solve(kt.Problem(kt.Board(6), clues={30: "a1", 20: "c3"})).status == "found"


def test_no_time_is_unknown_and_says_so():
    result = kt.solve(kt.Problem(kt.Board(50, holes=["a1", "a2"])), time_limit=0)
    assert result.status == "unknown"
    assert "time limit" in result.reason


def test_what_a_specialist_leaves_is_unknown_beyond_the_reach_of_cpsat(monkeypatch):
    monkeypatch.setattr("knightstour.search.magic.engine.magic_tour", lambda *_: None)
    monkeypatch.setattr("knightstour.app.backends.cpsat.cpsat", lambda *_: pytest.fail("ran"))
    assert kt.solve(kt.Problem(kt.Board(204), magic=True)).status == "unknown"
