"""`auto` on wrapped boards, boxes, pieces with several leaps, and graphs with odd cycles."""

import random
import sys
from itertools import product

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import brute_force
import knightstour as kt
from knightstour.app import engines
from knightstour.app.backends import shortcuts, turns
from knightstour.model.board import WRAPS
from knightstour.model.proofs.ladder import Ladder
from knightstour.model.runtime.run import Run
from strategies import problems

SIDES = list(product(range(1, 9), repeat=2))
SMALL = [
    *(kt.Board(*sides, wrap=wrap) for sides in SIDES for wrap in WRAPS),
    *(kt.Box(*sides) for sides in product(range(1, 6), repeat=3)),
]
TINY = st.one_of(
    st.builds(
        kt.Board,
        st.integers(1, 3),
        st.integers(1, 3),
        wrap=st.sampled_from([None, *WRAPS]),
        leaper=st.sampled_from(["knight", "wazir", "ferz", [(1, 1), (0, 2)]]),
    ).filter(lambda board: board.size < 9),
    st.builds(kt.Box, st.just(2), st.integers(1, 2), st.just(2), leaper=st.just("wazir")),
)


@pytest.mark.parametrize(
    "boards",
    [
        pytest.param(random.Random(0).sample(SMALL, 16), id="sample"),
        pytest.param(SMALL, id="all", marks=pytest.mark.slow),
    ],
)
def test_small_wraps_and_boxes_agree_with_cpsat_on_a_graph_built_here(boards):
    for board in boards:
        graph = nx.Graph(brute_force.neighbours(kt.Problem(board)))
        for closed in (False, True):
            ours = kt.solve(kt.Problem(board, closed=closed))
            theirs = kt.solve(kt.Problem(graph, closed=closed), backend="cpsat", workers=1)
            assert ours.status == theirs.status != "unknown", (board, closed)
            if ours.tour:
                assert kt.verify(kt.Problem(graph, closed=closed), list(ours.tour))


@settings(max_examples=100)
@given(problem=problems(TINY))
def test_any_demands_on_tiny_boards_agree_with_brute_force(problem):
    assert kt.solve(problem).status == ("found" if brute_force.has_tour(problem) else "impossible")


@pytest.mark.parametrize(
    ("side", "moves"), [(5, 2), (7, 47), pytest.param(8, 63, marks=pytest.mark.slow)]
)
def test_the_longest_paths_of_the_five_leaper(side, moves):
    """OEIS A307554."""
    result = kt.solve(kt.Problem(kt.Board(side, leaper="fiveleaper"), longest=True), workers=1)
    assert (len(result.tour) - 1, result.optimal) == (moves, True)


@pytest.mark.parametrize("spokes", [17, 18, pytest.param(101, marks=pytest.mark.slow)])
def test_generalised_petersen_graphs_follow_alspachs_theorem(spokes):
    graph = nx.cycle_graph(spokes)
    for k in range(spokes):
        graph.add_edges_from([(k, ("inner", k)), (("inner", k), ("inner", (k + 2) % spokes))])
    result = kt.solve(kt.Problem(graph, closed=True))
    assert result.status == ("impossible" if spokes % 6 == 5 else "found")
    assert result.backend != "cpsat"


@pytest.fixture
def only_the_turns(monkeypatch):
    rest = [attempt for attempt in engines.AUTO if attempt.backend in ("decomposition", "cpsat")]
    monkeypatch.setattr(engines, "AUTO", rest)


@pytest.mark.usefixtures("only_the_turns")
@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(
    "demands", [{"closed": True, "start": 3, "end": 2}, {"end": 5, "required": [(1, 7)]}], ids=str
)
def test_each_of_the_turns_answers_where_those_before_it_give_up(directed, demands, monkeypatch):
    graph = nx.cubical_graph()
    problem = kt.Problem(graph.to_directed() if directed else graph, **demands)
    results = [kt.solve(problem)]
    monkeypatch.setattr(turns, "_INTERPRETED_WORK", 1)
    results.append(kt.solve(problem))
    monkeypatch.setattr(turns, "_CONFLICTS", 0)
    results.append(kt.solve(problem))
    assert [result.backend for result in results] == ["decomposition", "sat", "cpsat"]
    assert all(result.tour for result in results)


@pytest.mark.usefixtures("only_the_turns")
def test_a_stage_that_gave_up_gets_another_turn_and_needs_no_cpsat(monkeypatch):
    monkeypatch.setattr(turns, "_INTERPRETED_WORK", 1)
    monkeypatch.setattr(turns, "_CONFLICTS", 0)
    monkeypatch.setitem(sys.modules, "ortools.sat.python.cp_model", None)
    result = kt.solve(kt.Problem(nx.petersen_graph(), closed=True))
    assert (result.status, result.backend) == ("impossible", "decomposition")


@pytest.mark.usefixtures("only_the_turns")
@pytest.mark.parametrize("side", [6, 21])
def test_a_board_goes_to_cpsat_first(side):
    result = kt.solve(kt.Problem(kt.Board(side, holes=["a1"]), closed=side % 2 == 1))
    assert (result.status, result.backend) == ("found", "cpsat")


@pytest.mark.parametrize("side", [31, pytest.param(101, marks=pytest.mark.slow)])
def test_a_periodic_grid_with_odd_sides_is_joined(side):
    result = kt.solve(kt.Problem(nx.grid_2d_graph(side, side, periodic=True), closed=True))
    assert (result.status, result.backend) == ("found", "join")


@pytest.mark.thorough
@pytest.mark.parametrize("more", [{"wrap": "klein"}, {"leaper": "gnu"}], ids=str)
def test_a_large_board_borrows_the_flat_knights_tour_only_if_there_is_one(more):
    even, odd = (kt.solve(kt.Problem(kt.Board(n, **more), closed=True)) for n in (100, 101))
    assert (even.status, even.backend) == ("found", "construct")
    assert (odd.status, odd.backend) == ("found", "join")


@pytest.mark.parametrize(
    "problem",
    [
        kt.Problem(kt.Board(9, 10, holes=["a1", "a2"]), start="e5"),
        kt.Problem(kt.Board(8, wrap="torus"), closed=True, forbidden=[("a1", "h3")]),
        kt.Problem(kt.Board(8, leaper="king"), closed=True, required=[("a1", "a2")]),
    ],
    ids=["a closed tour", "no seams", "one leap"],
)
def test_where_the_searches_give_up_a_simpler_problem_serves(problem, monkeypatch):
    searches = ("join_cycles", "short_look")
    rest = [attempt for attempt in engines.AUTO if not str(attempt.how).endswith(searches)]
    monkeypatch.setattr(engines, "AUTO", rest)
    result = kt.solve(problem)
    assert (result.status, result.backend) == ("found", "join")


def test_a_simpler_problem_without_a_tour_proves_nothing():
    odd_torus = kt.Problem(kt.Board(7, wrap="torus"), closed=True)
    assert shortcuts.from_fewer_moves(Ladder(odd_torus, Run())) is None
    assert shortcuts.from_flat_knight(Ladder(odd_torus, Run())) is None
    seam = kt.Problem(kt.Board(8, wrap="torus"), required=[("a1", "h3")])
    assert shortcuts.from_fewer_moves(Ladder(seam, Run())) is None


@pytest.mark.parametrize(
    ("place", "demands"),
    [
        (kt.Board(400), {}),
        (kt.Board(400), {"end": (7, 7)}),
        (kt.Board(3, 100), {"start": (0, 0)}),
        (kt.Board(15, wrap="torus"), {"clues": {1: (3, 3)}}),
        (kt.Board(12), {"clues": {50: (3, 3)}}),
        (kt.Box(4, 4, 4), {}),
    ],
    ids=repr,
)
def test_a_strictly_open_tour_needs_no_solver(place, demands):
    result = kt.solve(kt.Problem(place, strictly_open=True, **demands))
    assert result.backend in ("construct", "join", "fit")
    assert not brute_force.attacks(place, result.tour[0], result.tour[-1])


def test_where_every_tour_closes_none_is_strictly_open():
    ring = kt.Board(3, 3, holes=[(1, 1)])
    assert kt.solve(kt.Problem(ring, strictly_open=True)).status == "impossible"


@pytest.mark.slow
@pytest.mark.parametrize(
    "board",
    [
        kt.Board(1001, wrap="torus"),
        kt.Board(1001, wrap="torus", leaper="camel"),
        kt.Board(1001, wrap="mobius"),
        kt.Board(1000, leaper="king"),
        kt.Box(100, 100, 100),
    ],
    ids=repr,
)
def test_a_million_squares_are_joined_with_little_work(board):
    result = kt.solve(kt.Problem(board, closed=True))
    assert (result.status, result.backend) == ("found", "join")
    assert result.nodes < board.size / 50
