"""Wrapped boards, boxes and pieces with several leaps: the engines, the checker and the plain
definition each work out the moves for themselves, and must agree."""

import pickle

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import brute_force
import knightstour as kt
from knightstour.model.board import WRAPS, altered, board_of, far_corner
from knightstour.model.checker import confirms
from knightstour.model.checker.geometry import (
    SYMMETRIES,
    are_moves,
    images,
    is_chequered,
    is_leap,
    moves_from,
)
from knightstour.model.network.arrays import build_network
from knightstour.model.places import is_move
from knightstour.model.symmetries import named_symmetries, outline_symmetries

LEAPERS = ["knight", "wazir", "king", "camel", "gnu", (0, 2), (2, 5), [(0, 3), (2, 2)]]


@st.composite
def boards(draw):
    sides = draw(st.lists(st.integers(1, 6), min_size=2, max_size=2) | _BOX_SIDES)
    wrap = draw(st.sampled_from([None, *WRAPS])) if len(sides) == 2 else None
    full = board_of(sides, wrap=wrap, leaper=draw(st.sampled_from(LEAPERS)))
    holes = draw(st.sets(st.sampled_from(list(full)), max_size=min(2, full.size - 1)))
    return altered(full, more_holes=holes)


_BOX_SIDES = st.lists(st.integers(1, 3), min_size=3, max_size=4)


@given(boards())
def test_everyone_agrees_on_the_moves(board):
    problem, squares = kt.Problem(board), list(board)
    truth = {square: sorted(to) for square, to in brute_force.neighbours(problem).items()}
    assert {square: sorted(problem.graph[square]) for square in squares} == truth
    assert {square: sorted(moves_from(board, square)) for square in squares} == truth
    matrix = [[b in truth[a] for b in squares] for a in squares]
    assert are_moves(board, np.array(squares)[:, None], np.array(squares)).tolist() == matrix
    assert [is_leap(board, squares[0], b) for b in squares] == matrix[0]
    assert [is_move(board, squares[0], b) for b in squares] == matrix[0]
    by_graph, by_geometry = (
        build_network(problem, kt.Run(), from_geometry=g) for g in (False, True)
    )
    assert by_graph.first.tolist() == by_geometry.first.tolist()
    assert by_graph.neighbours.tolist() == by_geometry.neighbours.tolist()
    assert list(map(tuple, by_geometry.squares.tolist())) == squares
    if is_chequered(board):
        assert all(sum(a + b) % 2 for a in truth for b in truth[a])


@given(boards())
def test_symmetries_keep_the_moves_and_both_copies_agree(board):
    full = board_of(board.sides, wrap=board.wrap, leaper=board.leaper)
    graph, far, squares = kt.Problem(full).graph, far_corner(full), np.array(list(full))
    for symmetry in outline_symmetries(full)[:48]:
        assert all(graph.has_edge(*(symmetry.image(end, far) for end in e)) for e in graph.edges)
    for name in SYMMETRIES:
        ours = [np.stack(s.image(squares.T, far), axis=1) for s in named_symmetries(full, name)]
        assert sorted(map(np.ndarray.tolist, ours)) == sorted(
            map(np.ndarray.tolist, images(full, squares, name))
        )


@given(board=boards())
def test_a_board_is_stored_whole(board, tmp_path_factory):
    problem, folder = kt.Problem(board, clues={1: max(board)}), tmp_path_factory.mktemp("boards")
    assert pickle.loads(pickle.dumps(problem)) == problem
    assert eval(repr(board), {"Board": kt.Board, "Box": kt.Box}) == board
    for name in ("problem.json", "problem.txt"):
        kt.save(problem, folder / name)
        assert kt.read_problem(folder / name) == problem


def test_the_knight_on_a_small_torus_walks_a_hypercube():
    torus = kt.Problem(kt.Board(4, 4, wrap="torus"))
    assert nx.is_isomorphic(torus.graph, nx.hypercube_graph(4))


def test_a_seam_turns_the_rows_over_as_defined():
    assert set(kt.Problem(kt.Board(5, 6, wrap="mobius")).graph[0, 5]) == {
        (1, 3),
        (2, 4),
        (2, 0),
        (3, 1),
    }


def test_no_colour_witness_holds_on_an_odd_torus():
    problem = kt.Problem(kt.Board(5, 5, wrap="torus"), closed=True)
    assert not confirms(problem, kt.Witness("colours"))
    assert confirms(problem.replace(board=kt.Board(5, 5)), kt.Witness("colours"))
    assert kt.solve(problem).status == "found"


def test_pieces_by_name_and_by_list():
    assert kt.Board(8, leaper="Giraffe").leaper == kt.Board(8, leaper=[(4, 1)]).leaper == (1, 4)
    assert kt.Board(8, leaper="five-leaper") == kt.Board(8, leaper=[(3, 4), (5, 0), "0,5"])


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: kt.Board(8, leaper="rook"), "knight, wazir"),
        (lambda: kt.Board(8, leaper=[]), "from 1 to 16 leaps"),
        (lambda: kt.Board(8, wrap="sphere"), "cylinder, torus"),
        (lambda: kt.Box(4, 4), "from 3 to 6"),
        (lambda: kt.Box(2000, 2000, 2000), "volume"),
        (lambda: kt.Problem(kt.Box(4, 4, 4), start="a1"), "3 numbers"),
        (lambda: kt.Problem(kt.Box(4, 4, 4), minimize="crossings"), "different planes"),
        (lambda: kt.Problem(kt.Board(6, wrap="torus"), minimize="crossings"), "no meaning"),
        (lambda: kt.Problem(kt.Board(6, wrap="klein"), symmetry="quarter"), "seams"),
        (lambda: kt.Problem(kt.Board(6), closed=True, strictly_open=True), "choose one"),
    ],
)
def test_what_has_no_meaning_is_refused_with_the_reason(make, words):
    with pytest.raises(ValueError, match=words):
        make()
