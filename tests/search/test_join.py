import random
from itertools import pairwise

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import brute_force
import knightstour as kt
from knightstour.app.solving import answer
from knightstour.model.runtime.run import Run
from knightstour.search.join import engine, two_factor
from strategies import boards, graphs, problems


def holed(rows, cols, pairs, seed, rim=0):
    """A board less as many light squares as dark ones."""
    rng = random.Random(seed)
    cells = [(r, c) for r in range(rim, rows - rim) for c in range(rim, cols - rim)]
    colours = ([cell for cell in cells if sum(cell) % 2 == colour] for colour in (0, 1))
    return kt.Board(rows, cols, holes=[h for own in colours for h in rng.sample(own, pairs)])


two_coloured_graphs = st.builds(
    lambda size, more, seed: nx.bipartite.random_graph(size, size + more, 0.55, seed=seed),
    st.integers(2, 5),
    st.integers(0, 1),
    st.integers(0, 9999),
)


@pytest.mark.parametrize("compiled", [False, pytest.param(True, marks=pytest.mark.slow)])
@settings(max_examples=250)
@given(problem=problems(boards() | graphs() | two_coloured_graphs, clues=False))
def test_join_is_never_wrong(compiled, problem):
    result = answer(problem, "join", Run(compiled=compiled))
    may_give_up = result.status == "unknown" and not nx.is_bipartite(problem.graph)
    if result.status != "found" and not may_give_up:  # the others are too small to give up on
        assert not brute_force.has_tour(problem)


def round_a_tour(seed):
    """A sparse bipartite graph that is built round a tour, with demands that this tour meets."""
    rng, closed = random.Random(seed), seed % 2 == 0
    size = 2 * rng.randint(4, 9) + (not closed and rng.random() < 0.5)
    tour = rng.sample(range(size), size)
    moves = list(pairwise(tour + tour[:closed]))
    graph = nx.empty_graph(size)
    graph.add_edges_from(moves)
    graph.add_edges_from((rng.choice(tour[::2]), rng.choice(tour[1::2])) for _ in range(size // 2))
    ends = {name: tour[at] for name, at in (("start", 0), ("end", -1)) if rng.random() < 0.4}
    return kt.Problem(graph, closed=closed, required=rng.sample(moves, seed % 3), **ends)


@pytest.fixture
def no_merging(monkeypatch):
    """So that the proofs are tried on cycles that could be merged."""
    monkeypatch.setattr(engine, "_FIRST_PATIENCE", -1)
    monkeypatch.setattr(engine, "_patience", lambda size: -1)


@pytest.mark.usefixtures("no_merging")
def test_no_2_factor_of_a_graph_with_a_tour_gives_a_proof(monkeypatch):
    monkeypatch.setattr(two_factor, "_NEARBY", 0)  # leaves the work to the pass that may prove
    results = [answer(round_a_tour(seed), "join", Run(compiled=False)) for seed in range(200)]
    assert {result.status for result in results} == {"found", "unknown"}


@pytest.mark.usefixtures("no_merging")
def test_cycles_that_merge_only_through_others_are_not_cut_off():
    chain = nx.disjoint_union_all([nx.cycle_graph(8)] * 3)
    chain.add_edges_from([(4, 9), (5, 8), (12, 17), (13, 16)])  # a 2-opt move for each two rings
    assert kt.solve(kt.Problem(chain, closed=True), backend="join").status == "unknown"


def test_a_failed_matching_proves_nothing_where_there_are_odd_cycles(monkeypatch):
    monkeypatch.setattr(two_factor, "_MOST_FAILURES", 0)
    assert kt.solve(kt.Problem(nx.complete_graph(5)), backend="join").status == "unknown"


@pytest.mark.parametrize("seed", range(5))
def test_a_matching_that_gains_no_link_is_given_up(monkeypatch, seed):
    """The two mates that are missing here are lacked now by one node, and now by two."""
    short_nodes, rounds = two_factor._short_nodes, []

    def counted(factor):
        rounds.append(factor)
        assert len(rounds) < 2 * two_factor._MOST_FAILURES
        return short_nodes(factor)

    monkeypatch.setattr(two_factor, "_short_nodes", counted)
    graph = nx.Graph([(0, 1), (0, 2), (0, 3), (0, 5), (1, 4), (2, 4), (2, 5), (3, 4), (4, 5)])
    problem = kt.Problem(graph, closed=True, required=[(4, 5), (0, 5)])
    assert kt.solve(problem, backend="join", seed=seed).status == "unknown"
    assert rounds


def test_proofs_on_narrow_boards_with_holes_agree_with_cpsat():
    reasons = []
    for seed in range(120):
        problem = kt.Problem(holed(4 + seed % 2, 8, 2, seed), closed=seed % 4 < 2)
        result = kt.solve(problem, backend="join")
        if result.status == "impossible" and not result.witness:
            assert kt.solve(problem, backend="cpsat").status == "impossible"
        reasons.append(result.reason or "found")
    for expected in ("found", "linked only among themselves", "can take only"):
        assert any(expected in reason for reason in reasons)


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize(
    "board",
    [holed(100, 100, 250, 0, 3), holed(400, 400, 800, 0, 3), kt.Board(100, leaper=(1, 4))],
    ids=["holes", "large", "giraffe"],
)
def test_large_boards_are_joined_with_little_work(board, closed):
    result = kt.solve(kt.Problem(board, closed=closed), backend="join")
    assert result.status == "found"
    assert result.nodes < board.size / 10


@pytest.mark.parametrize(
    "board",
    [
        holed(30, 30, 30, 1, 2),
        pytest.param(kt.Board(31, wrap="torus", holes=[(5, 5)]), marks=pytest.mark.slow),
    ],
    ids=["flat", "odd cycles"],
)
def test_compiling_changes_nothing(board):
    problem = kt.Problem(board, closed=bool(board.wrap))
    slow, fast = (answer(problem, "join", Run(seed=5, compiled=way)) for way in (False, True))
    assert slow.status == "found"
    assert (slow.tour, slow.nodes) == (fast.tour, fast.nodes)


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize(
    "place",
    [
        kt.Board(21, wrap="torus"),
        kt.Board(20, 21, wrap="mobius"),
        kt.Board(21, leaper="king"),
        kt.Box(6, 7, 8),
        nx.random_regular_graph(3, 400, seed=0),
    ],
    ids=["torus", "mobius", "king", "box", "cubic"],
)
def test_boxes_and_graphs_with_odd_cycles_are_joined(place, closed):
    assert kt.solve(kt.Problem(place, closed=closed), backend="join").status == "found"


@pytest.mark.parametrize("seed", range(4))
def test_cycles_merge_though_only_a_sample_of_each_is_listed(monkeypatch, seed):
    monkeypatch.setattr(engine, "_LISTED", 4)
    monkeypatch.setattr(engine, "_LONGEST_STRETCH", 16)
    problem = kt.Problem(kt.Board(30, holes=[(9, 9), (20, 15)]), closed=True)
    assert answer(problem, "join", Run(seed=seed, compiled=False)).status == "found"
