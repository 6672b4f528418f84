from itertools import islice

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import brute_force
import knightstour as kt
from knightstour.app.counting import listing
from knightstour.app.counting.count import count
from knightstour.app.counting.listing import tour_batches, tours
from knightstour.model.checker import CheckFailed
from knightstour.model.runtime.run import Run
from strategies import problems


@given(problems(), st.sampled_from(["auto", "dfs", "static", "warnsdorff"]))
def test_lists_each_tour_once(problem, backend):
    listed = [tuple(tour) for tour in tours(problem, backend=backend)]
    assert len(set(listed)) == len(listed) == brute_force.count(problem)
    assert set(listed) <= set(brute_force.numbered_tours(problem))


def test_both_kinds_of_engine_write_a_cycle_the_same_way():
    problem = kt.Problem(kt.Board(3, 10), closed=True)
    assert set(tours(problem)) == set(tours(problem, backend="warnsdorff"))


def test_dfs_keeps_its_order():
    problem = kt.Problem(kt.Board(5, 5), start=(0, 0))
    order = [(1, -2), (2, -1), (2, 1), (1, 2), (-1, 2), (-2, 1), (-2, -1), (-1, -2)]
    moves = [
        [order.index(tuple(move)) for move in np.diff(tour.squares, axis=0).tolist()]
        for tour in tours(problem, backend="dfs")
    ]
    assert len(moves) == 304
    assert moves == sorted(moves)


@pytest.mark.parametrize(
    "problem",
    [
        kt.Problem(kt.Board(8, 8)),
        kt.Problem(kt.Board(8, 8), start="a1"),
        kt.Problem(kt.Board(9, 9), end="e5"),
        kt.Problem(kt.Board(6, 6, wrap="torus"), closed=True),
        kt.Problem(kt.Board(40, 40), closed=True),
        kt.Problem(kt.Board(10, 10, leaper=(1, 4)), closed=True),
    ],
    ids=repr,
)
def test_is_lazy_on_boards_with_countless_tours(problem):
    assert len(set(islice(tours(problem, time_limit=60), 50))) == 50


def test_batches_are_arrays():
    squares = np.concatenate(list(tour_batches(kt.Board(5, 5))))
    assert squares.shape == (1728, 25, 2)
    assert squares.tolist() == [tour.squares.tolist() for tour in tours(kt.Board(5, 5))]
    (ring,) = tour_batches(kt.Problem(nx.cycle_graph("abcd"), closed=True))
    assert ring.tolist() == [[0, 1, 2, 3]]


@pytest.mark.parametrize("symmetry", ["half", "quarter"])
def test_symmetric_tours_are_those_of_the_full_list(symmetry):
    def moves(squares):
        cells = squares @ (6, 1)
        after = np.roll(cells, 1, axis=1)
        return np.sort(36 * np.minimum(cells, after) + np.maximum(cells, after))

    problem = kt.Problem(kt.Board(6, 6), closed=True)
    every = np.concatenate(list(tour_batches(problem)))
    turned = 5 - every if symmetry == "half" else every[..., ::-1] * [1, -1] + [0, 5]
    expected = every[(moves(every) == moves(turned)).all(axis=1)].tolist()
    assert expected
    listed = [tour.squares.tolist() for tour in tours(problem.replace(symmetry=symmetry))]
    assert sorted(listed) == sorted(expected)


@pytest.mark.slow
def test_half_turn_tours_of_the_chessboard():
    # Knuth, The Art of Computer Programming, pre-fascicle 8A, answer 137
    assert count(kt.Problem(kt.Board(8, 8), closed=True, symmetry="half")) == 2_432_932


def test_a_small_cut_ends_a_search_that_finds_nothing():
    graph = nx.full_join(nx.disjoint_union_all([nx.complete_graph(12)] * 3), nx.path_graph("ab"))
    found = listing.Listing(kt.Problem(graph, closed=True), "auto", Run(time_limit=60))
    assert not list(found)
    assert "falls into 3 pieces" in found.reason


def test_the_time_limit_raises():
    with pytest.raises(kt.LimitReached):
        sum(1 for _ in tour_batches(kt.Board(8, 8), time_limit=0.1))


def test_a_wrong_tour_never_leaves(monkeypatch):
    monkeypatch.setattr(listing, "path_batches", lambda *_: [np.arange(12, dtype=np.int32)[None]])
    with pytest.raises(CheckFailed, match="not a knight's move"):
        next(tours(kt.Board(3, 4)))


def test_bad_input_is_refused_before_the_first_tour_is_asked_for():
    with pytest.raises(ValueError, match="choose from auto, dfs"):
        tours(kt.Board(5, 5), backend="greedy")
    with pytest.raises(ValueError, match="cannot honour symmetry"):
        tours(kt.Problem(kt.Board(6, 6), closed=True, symmetry="half"), backend="dfs")


@pytest.mark.parametrize(("side", "total"), [(6, 2), pytest.param(8, 1120, marks=pytest.mark.slow)])
def test_whirling_tours_have_the_published_number(side, total):
    board, centre = kt.Board(side), complex(side - 1, side - 1) / 2
    moves = list(kt.Problem(board).graph.to_directed().edges)
    turn = {(a, b): ((complex(*b) - centre) / (complex(*a) - centre)).imag for a, b in moves}
    problem = kt.Problem(
        board,
        closed=True,
        one_way=[move for move in moves if turn[move] > 1e-9],
        forbidden=[move for move in moves if abs(turn[move]) < 1e-9],
    )
    assert len(set(tours(problem))) == total


def test_walks_of_each_length_have_their_own_batches_and_classes():
    squares = kt.Problem(kt.Board(2, 2, leaper="wazir"), optional=True)
    lengths = [batch.shape[1] for batch in tour_batches(squares) for _ in batch]
    assert np.bincount(lengths).tolist() == [0, 4, 8, 8, 8]
    assert sorted(map(len, tours(squares, distinct=True))) == [1, 2, 3, 4]


def test_a_cycle_that_can_be_walked_both_ways_is_two_tours_of_one_class():
    board = kt.Board(2, 2, leaper="king")
    problem = kt.Problem(board, closed=True, one_way=[("a1", "b2")])
    assert (len(list(tours(problem))), len(list(tours(problem, distinct=True)))) == (4, 2)


def test_the_refusal_of_longest_advises_optional():
    with pytest.raises(ValueError, match="--optional all"):
        tours(kt.Problem(kt.Board(3), longest=True))
