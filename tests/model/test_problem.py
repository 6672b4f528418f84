import dataclasses
import pickle
import re

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import knightstour as kt
from knightstour.model.network.arrays import build_network, node_number, numbered_tour
from knightstour.model.runtime.run import Run
from knightstour.model.squares import chess_name, parse_square
from strategies import problems

BOARD = kt.Board(8, holes=["d4"])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: kt.Board(0, 8), "rows must be a whole number from 1"),
        (lambda: kt.Board(8, 2.5), "not 2.5"),
        (lambda: kt.Board("8x8"), "not '8x8'"),
        (lambda: kt.Board(8, leaper=(0, 0)), "cannot move"),
        (lambda: kt.Board(8, leaper=(1, -2)), "not -2"),
        (lambda: kt.Board(8, leaper=3), "a pair"),
        (lambda: kt.Board(8, holes="a1"), "a list of squares"),
        (lambda: kt.Board(8, holes=[(8, 0)]), "off the 8x8 board"),
        (lambda: kt.Board(1, holes=["a1"]), "every square"),
        (lambda: kt.Problem(8), "a Board or a networkx graph"),
        (lambda: kt.Problem("board.txt"), "no size such as"),
        (lambda: kt.Problem(nx.DiGraph([(0, 1)]), one_way=[(1, 0)]), "not a legal move"),
        (lambda: kt.Problem(nx.path_graph(2), one_way=[(0, 1), (1, 0)]), "both directions"),
        (lambda: kt.Problem(kt.Board(3), optional="a1"), "list of squares"),
        (lambda: kt.Problem(kt.Board(3), length=10), "from 1 to 9"),
        (lambda: kt.Problem(kt.Board(3), length=3, clues={4: "a1"}), "beyond the length"),
        (lambda: kt.Problem(kt.Board(3), via=["a1", "b3", "a1"]), "twice"),
        (lambda: kt.Problem(kt.Board(4), magic=True, optional=True), "drop optional"),
        (lambda: kt.Problem(nx.Graph()), "no nodes"),
        (lambda: kt.Problem(nx.path_graph(3), start=3), "not a node"),
        (lambda: kt.Problem(nx.path_graph(3), start=[0]), "not a node"),
        (lambda: kt.Problem(nx.path_graph(3), minimize="turns"), "need a board"),
        (lambda: kt.Problem(nx.Graph([(0, 1, {"weight": "x"})]), minimize="weight"), "a number"),
        (lambda: kt.Problem(BOARD, start="i1"), "the start 'i1' is off"),
        (lambda: kt.Problem(BOARD, start=(-1, 0)), "is off"),
        (lambda: kt.Problem(BOARD, end="D4"), "the end 'D4' is a hole"),
        (lambda: kt.Problem(BOARD, start=5), "5 is not a square"),
        (lambda: kt.Problem(BOARD, start="a1", end=(7, 0)), "both stand on (7,0)"),
        (lambda: kt.Problem(BOARD, closed="yes"), "True or False"),
        (lambda: kt.Problem(BOARD, clues={64: "a1"}), "from 1 to 63"),
        (lambda: kt.Problem(BOARD, clues={3: "a1", 5: "a1"}), "clue 3 and clue 5"),
        (lambda: kt.Problem(BOARD, start="b1", clues={1: "a1"}), "both claim step 1"),
        (lambda: kt.Problem(BOARD, required=[("a1", "a2")]), "not a legal move"),
        (lambda: kt.Problem(BOARD, required=("a1", "b3")), "a pair of squares"),
        (lambda: kt.Problem(BOARD, required=[("a1", "b3")], forbidden=[("b3", "a1")]), "both"),
        (lambda: kt.Problem(kt.Board(5, 6), closed=True, symmetry="quarter"), "square board"),
        (lambda: kt.Problem(BOARD, minimize="time"), "turns, crossings, weight"),
        (lambda: kt.Problem(BOARD, minimize="weight"), "networkx graph"),
        (lambda: kt.Problem(BOARD, uncrossed=True), "longest"),
        (lambda: kt.solve(BOARD, time_limit=-1), "0 or more seconds, not -1"),
        (lambda: kt.solve(BOARD, time_limit=float("nan")), "not nan"),
        (lambda: kt.solve(BOARD, seed=-1), "the seed"),
        (lambda: kt.solve(BOARD, workers=0), "workers"),
        (lambda: kt.solve(BOARD, backend="tsp"), "choose from auto, cpsat"),
    ],
)
def test_bad_input_says_what_is_wrong_in_one_line(make, message):
    with pytest.raises(ValueError, match=re.escape(message)) as error:
        make()
    assert "\n" not in str(error.value)


@given(rows=st.integers(1, 2000), col=st.integers(0, 20_000), data=st.data())
def test_chess_names_read_back(rows, col, data):
    square = data.draw(st.integers(0, rows - 1)), col
    assert parse_square(chess_name(square, rows).upper(), (rows, 1)) == square


def test_files_go_on_after_z():
    assert [chess_name((0, col), 1) for col in (25, 26, 27, 702)] == ["z1", "aa1", "ab1", "aaa1"]


@given(problem=problems())
def test_problems_and_results_are_frozen_and_picklable(problem):
    result = kt.solve(problem)
    for thing in (problem, result, result.tour):
        copy = pickle.loads(pickle.dumps(thing))
        assert (copy, hash(copy)) == (thing, hash(thing))
    for thing in (result, *filter(None, (problem, problem.board, result.tour))):
        with pytest.raises(dataclasses.FrozenInstanceError):
            thing.board = None


def test_a_problem_keeps_its_own_copy_of_a_graph():
    graph = nx.MultiGraph([(0, 1, {"weight": 2}), (0, 1, {"weight": 5}), (1, 1), (1, 2)])
    problem = kt.Problem(graph, start=0)
    graph.clear()
    assert nx.is_frozen(problem.graph)
    assert list(problem.graph.edges(data="weight")) == [(0, 1, 2), (1, 2, 1)]
    assert problem.replace(closed=True).start == 0


def test_the_chessboard_has_168_moves():
    graph = kt.Problem(kt.Board(8)).graph
    assert isinstance(graph, nx.Graph)
    assert (len(graph), graph.number_of_edges()) == (64, 168)


@given(
    shape=st.tuples(st.integers(2, 9), st.integers(2, 9)),
    leaper=st.tuples(st.integers(0, 4), st.integers(1, 12)),
    data=st.data(),
)
def test_the_arrays_from_the_geometry_equal_those_from_the_graph(shape, leaper, data):
    holes = data.draw(st.sets(st.sampled_from(list(kt.Board(*shape))), max_size=3))
    problem = kt.Problem(kt.Board(*shape, holes=holes, leaper=leaper))
    graph, geometry = (build_network(problem, Run(), from_geometry=way) for way in (False, True))
    assert np.array_equal(graph.first, geometry.first)
    assert np.array_equal(graph.neighbours, geometry.neighbours)
    numbers = np.array([node_number(problem, square) for square in problem.graph])
    assert numbers.tolist() == list(range(problem.size))
    assert list(numbered_tour(problem, numbers)) == list(problem.graph)


def test_attributes_stay_with_their_problem():
    mine = kt.Problem(kt.Board(3, 4))
    mine.graph.nodes[0, 0]["seen"] = mine.graph.edges[(0, 0), (1, 2)]["weight"] = 5
    other = kt.Problem(kt.Board(3, 4)).graph
    assert other.nodes[0, 0] == other.edges[(0, 0), (1, 2)] == {}
    assert mine.graph.nodes[0, 0] == {"seen": 5}


@pytest.mark.parametrize("weight", [10**400, float("nan"), float("inf"), None, "1"])
def test_a_weight_must_be_a_number_that_a_float_can_hold(weight):
    with pytest.raises(ValueError, match="must be a number"):
        kt.Problem(nx.Graph([(0, 1, {"weight": weight})]), minimize="weight")
