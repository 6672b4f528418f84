import random

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import knightstour as kt
from best_tours import DEMANDING, best_tours, clued_problems
from brute_force import has_open_tour, has_tour, schwenk
from knightstour.model.cpsat import constraints
from knightstour.model.cpsat.strategies import windows
from strategies import problems

EACH = pytest.mark.parametrize("backend", ["cpsat", "cpsat-textbook", "cpsat-hinted"])


def solve(board, backend="cpsat", **demands):
    board = kt.Board(*board) if isinstance(board, tuple) else board
    return kt.solve(kt.Problem(board, **demands), backend=backend, time_limit=100)


@EACH
@settings(max_examples=35)
@given(problem=problems() | clued_problems())
def test_agrees_with_brute_force(backend, problem):
    result = kt.solve(problem, backend=backend)
    assert result.status == ("found" if has_tour(problem) else "impossible")


@settings(max_examples=35)
@given(problem=clued_problems())
def test_counted_steps_agree_with_brute_force(problem):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(constraints, "MOST_PLACES", 0)
        result = kt.solve(problem, backend="cpsat")
    assert result.status == ("found" if has_tour(problem) else "impossible")


@settings(max_examples=35)
@given(problem=problems() | clued_problems() | DEMANDING["half"] | DEMANDING["quarter"])
def test_repaired_tours_agree_with_brute_force(problem):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(windows, "_LARGEST_IN_ONE_PIECE", 1)
        result = kt.solve(problem, backend="cpsat")
    assert result.status == ("found" if best_tours(problem)[1] else "impossible")


@pytest.mark.parametrize("backend", ["cpsat", "cpsat-hinted"])
@pytest.mark.parametrize("demand", DEMANDING)
@settings(max_examples=15)
@given(data=st.data())
def test_best_tours_agree_with_brute_force(backend, demand, data):
    problem = data.draw(DEMANDING[demand])
    best, tours = best_tours(problem)
    result = kt.solve(problem, backend=backend)
    assert result.status == ("found" if tours else "impossible")
    if best is not None:
        assert result.optimal
        assert (result.objective, result.bound) == pytest.approx((best, best))


def test_schwenks_theorem():
    for rows in range(1, 13):
        for cols in range(rows, 13):
            expected = "found" if schwenk(rows, cols) else "impossible"
            assert solve((rows, cols), closed=True).status == expected, (rows, cols)


@EACH
@pytest.mark.parametrize("size", [(1, 1), (1, 2), (1, 5), (2, 2), (3, 3), (3, 4), (4, 4), (5, 5)])
def test_small_boards(backend, size):
    assert solve(size, backend, closed=True).status == "impossible"
    assert (solve(size, backend).status == "found") == has_open_tour(*size)


def test_two_nodes_are_no_cycle():
    assert solve(nx.path_graph(2), closed=True).status == "impossible"
    assert solve(nx.path_graph(5), closed=True, longest=True).status == "impossible"


def test_impossible_is_marked_as_the_solvers_word():
    result = solve((4, 6), closed=True)
    assert "CP-SAT's word" in result.reason
    assert result.witness is None


@pytest.mark.parametrize(
    ("board", "possible", "impossible"),
    [
        ((5, 5), {"start": "a1"}, {"start": "a2"}),
        ((6, 6), {"start": "a1", "end": "a2"}, {"start": "a1", "end": "b2"}),
        ((6, 6), {"clues": {9: "a1", 20: "f1"}}, {"clues": {9: "a1", 20: "f6"}}),
        (
            (6, 6),
            {"required": [("c3", "e4")]},
            {"required": [("c3", s) for s in ("e4", "e2", "a2")]},
        ),
        ((6, 6), {"forbidden": [("a1", "b3")]}, {"forbidden": [("a1", "b3"), ("a1", "c2")]}),
    ],
)
def test_each_demand_both_ways(board, possible, impossible):
    assert solve(board, **possible).status == "found"
    assert solve(board, **impossible).status == "impossible"


@pytest.mark.parametrize(
    ("board", "symmetry", "status"),
    [
        ((6, 6), "quarter", "found"),
        ((10, 10), "quarter", "found"),
        ((8, 8), "quarter", "impossible"),
        ((8, 8), "half", "found"),
        ((5, 6), "half", "impossible"),
        (kt.Board(6, holes=["c3", "d3"]), "half", "impossible"),
        ((26, 26), "quarter", "found"),
        ((24, 30), "half", "found"),
        ((21, 22), "half", "found"),
    ],
)
def test_symmetry(board, symmetry, status):
    assert solve(board, closed=True, symmetry=symmetry).status == status


@pytest.mark.parametrize("aim", [{"minimize": "turns"}, {"minimize": "crossings"}])
def test_an_objective_needs_a_tour(aim):
    assert solve((4, 4), **aim).status == "impossible"


def test_fewest_turns():
    """Knuth, TAOCP pre-fascicle 8A, answer 158: at most 19 of the 64 angles are straight."""
    result = solve((8, 8), closed=True, minimize="turns")
    assert (result.objective, result.bound, result.optimal) == (45, 45, True)


@pytest.mark.parametrize("sides", [(5, 6), (3, 10), pytest.param((6, 6), marks=pytest.mark.slow)])
def test_fewest_crossings(sides):
    batches = kt.tour_batches(kt.Problem(kt.Board(*sides), closed=True))
    fewest = min(kt.measure(batch).crossings.min() for batch in batches)
    result = solve(sides, closed=True, minimize="crossings")
    assert (result.objective, result.optimal) == (fewest, True)


def test_longest_path_and_cycle():
    assert solve((4, 4), longest=True).objective == 14
    assert solve((7, 7), longest=True, closed=True).objective == 48


@pytest.mark.parametrize(
    ("side", "closed", "moves"),
    [
        *[
            (3, False, 2),
            (4, False, 5),
            (5, False, 10),
            (3, True, None),
            (4, True, 4),
            (5, True, 8),
        ],
        *[(6, True, 12)],
        pytest.param(6, False, 17, marks=pytest.mark.slow),
        pytest.param(7, True, 24, marks=pytest.mark.slow),
    ],
)
def test_longest_uncrossed(side, closed, moves):
    """OEIS A003192 and A157416."""
    result = solve((side, side), longest=True, uncrossed=True, closed=closed)
    assert (result.objective, result.bound) == (moves, moves)
    assert result.status == ("found" if moves else "impossible")


@pytest.mark.parametrize("unit", [1, 1e-12, 1e15, 1 / 3, 10**20])
def test_weights_of_any_size(unit):
    graph = nx.complete_graph(7)
    for a, b in graph.edges:
        graph.edges[a, b]["weight"] = unit * (b - a) ** 2
    result = solve(graph, closed=True, minimize="weight")
    assert result.optimal
    assert result.objective == result.bound == pytest.approx(22 * unit, rel=1e-12, abs=0)


@pytest.mark.parametrize(
    "demands",
    [
        {"closed": True},
        {"closed": True, "start": (9, 9), "end": (10, 11)},
        {"start": (9, 9), "end": (0, 1), "required": [((5, 5), (6, 7))]},
        {"clues": {1: (9, 9), 2: (10, 11), 3: (11, 13)}},
        {"closed": True, "clues": {50: (9, 9), 51: (10, 11)}},
    ],
)
def test_large_boards(demands):
    assert solve((24, 26), **demands).status == "found"


@pytest.mark.slow
def test_ten_thousand_squares():
    assert solve((100, 100), closed=True).status == "found"


def test_rounded_weights_prove_nothing():
    graph = nx.complete_graph(6)
    nx.set_edge_attributes(graph, {(a, b): 0.1 * (b - a) for a, b in graph.edges}, "weight")
    graph.edges[0, 1]["weight"] = 1e30
    result = solve(graph, minimize="weight")
    assert (result.status, result.optimal) == ("found", False)
    assert result.bound < result.objective < 10


def test_colours_are_counted_on_large_boards():
    assert solve((19, 19)).status == "found"
    assert solve((41, 41), closed=True).status == "impossible"
    assert solve((41, 41), start=(0, 1)).status == "impossible"


@pytest.mark.parametrize("side", [8, 22])
def test_the_seed_chooses_the_tour(side):
    tours = [kt.solve(kt.Board(side), backend="cpsat", seed=seed).tour for seed in (1, 1, 2)]
    assert tours[0] == tours[1] != tours[2]


def test_many_clues_on_a_large_board():
    tour = solve((30, 30)).tour
    clues = {at + 1: tour[at] for at in random.Random(0).sample(range(900), 450)}
    assert solve((30, 30), clues=clues).status == "found"


def test_deep_conflicts_are_named():
    """Both neighbours of a1 are taken, at steps that leave no room for it."""
    result = solve((6, 6), clues={4: "e6", 10: "c2", 20: "b3", 31: "d4"})
    assert result.reason.startswith("clue 10 on (4,2) and clue 20 on (3,1) contradict each other")


def test_clues_are_not_blamed_for_the_board():
    assert "even without the clues" in solve((4, 4), clues={2: "b3", 4: "c4"}).reason
