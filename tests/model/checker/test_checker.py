import pickle
import threading
from itertools import combinations, pairwise

import networkx as nx
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import brute_force
import knightstour as kt
from knightstour.model.checker import CheckFailed, tour_check
from knightstour.model.checker.geometry import crossings, turns
from knightstour.model.gate import conclude
from knightstour.model.result import Outcome, Status
from knightstour.model.runtime.run import Run
from knightstour.model.tour import PIECE, Trail, trail_of
from strategies import problems

BOARD = kt.Board(3, 4)
TOUR = ["a3", "c2", "a1", "b3", "d2", "b1", "c3", "a2", "c1", "d3", "b2", "d1"]


@pytest.mark.parametrize(
    ("board", "walk", "fault"),
    [
        (BOARD, [], "the tour has no squares"),
        (BOARD, TOUR[:-1], "d1 is never visited: the walk covers 11 of 12 squares"),
        (BOARD, ["a3", "c2", "a3"], "a3 is visited twice, at step 1 and step 3"),
        (BOARD, ["a3", "c2", "e1"], "step 3 is on e1, which is off the 3x4 board"),
        (BOARD, [(0, 0), (-1, 2)], "step 2 is on (-1,2), which is off the 3x4 board"),
        (BOARD, [(0, 0), (1, 1)], "step 1 on (0,0) to step 2 on (1,1) is not a knight's move"),
        (kt.Board(3, 4, holes=["a1"]), TOUR, "step 3 is on a1, which is a hole"),
        (
            kt.Board(3, 4, leaper=(1, 3)),
            TOUR,
            "step 1 on a3 to step 2 on c2 is not a (1,3) leaper's move",
        ),
        (nx.path_graph(3), [0, 2, 1], "step 1 on 0 to step 2 on 2 is not an edge of the graph"),
        (nx.path_graph(3), [0, "x"], "step 2 is on 'x', which is not a node of the graph"),
    ],
)
def test_the_first_fault_is_named_in_the_users_terms(board, walk, fault):
    verdict = kt.verify(board, walk)
    assert (bool(verdict), verdict.is_tour, verdict.fault) == (False, False, fault)


@pytest.mark.parametrize(("square", "what"), [("a1", "a hole"), ("e1", "off the 3x4 board")])
def test_a_part_of_a_tour_is_faulted_in_the_same_words(square, what):
    board, walk = kt.Board(3, 4, holes=["a1"]), ["a3", "c2", square]
    faults = {kt.verify(board, walk, partial=partial).fault for partial in (False, True)}
    assert faults == {f"step 3 is on {square}, which is {what}"}


@pytest.mark.parametrize(
    ("demand", "fault"),
    [
        ({"start": "a1"}, "it starts on a3, not on a1"),
        ({"end": "a1"}, "it ends on d1, not on a1"),
        ({"closed": True}, "it is not closed"),
        ({"clues": {2: "b1"}}, "step 2 is on c2, and the clue says b1"),
        ({"required": [("a3", "b1")]}, "it lacks the required move a3-b1"),
        ({"forbidden": [("c2", "a3")]}, "it makes the forbidden move c2-a3"),
        ({"longest": True, "uncrossed": True}, "it has"),
    ],
)
def test_a_missed_demand_is_kept_apart_from_a_broken_tour(demand, fault):
    verdict = kt.verify(kt.Problem(BOARD, **demand), TOUR)
    assert (verdict.valid, verdict.is_tour) == (False, True)
    assert verdict.fault.startswith(f"this is a tour, but {fault}")


@given(problem=problems(), data=st.data())
def test_it_accepts_just_what_brute_force_does(problem, data):
    right = set(brute_force.numbered_tours(problem))
    walks = sorted(brute_force.walks(kt.Problem(problem.board or problem.graph)), key=len)
    for walk in [*walks[-20:], *list(right)[:5], data.draw(st.sampled_from(walks))]:
        assert kt.verify(problem, walk).valid == (walk in right)


@given(at=st.integers(0, 35), square=st.tuples(st.integers(-1, 6), st.integers(-1, 6)))
def test_one_changed_square_is_always_caught(at, square):
    walk = list(kt.solve(kt.Board(6)).tour)
    assume(walk[at] != square)
    walk[at] = square
    assert not kt.verify(kt.Board(6), walk)


@given(at=st.integers(0, 20 * 21 - 2), turn=st.integers(1, 7))
def test_one_changed_move_of_a_compact_tour_is_caught(at, turn):
    board = kt.Board(20, 21)
    trail = trail_of(kt.solve(board).tour)
    moves = trail.moves.copy()
    moves[at] = (moves[at] + turn) % 8
    assert kt.verify(board, kt.Tour(board, trail))
    assert not kt.verify(board, kt.Tour(board, Trail(trail.origin, trail.offsets, moves)))


def test_a_compact_tour_cannot_wrap_round_an_edge_or_bring_its_own_moves():
    board, moves = kt.Board(2, 3, leaper=(0, 1)), np.zeros(5, np.uint8)
    assert not kt.verify(board, kt.Tour(board, Trail((0, 0), np.array([[0, 1]], np.int32), moves)))
    line = kt.Board(1, 6)
    assert not kt.verify(line, kt.Tour(line, Trail((0, 0), np.array([[0, 1]], np.int32), moves)))


@pytest.mark.parametrize(
    "spoil", [np.flipud, lambda piece: piece + 1, lambda piece: piece[1:], np.zeros_like]
)
def test_the_check_sees_the_very_squares_that_users_get(monkeypatch, spoil):
    sound = Trail.pieces

    def spoilt(trail):
        first, *others = sound(trail)
        return iter([first, *(np.ascontiguousarray(spoil(piece)) for piece in others)])

    monkeypatch.setattr(Trail, "pieces", spoilt)
    with pytest.raises(CheckFailed):
        kt.solve(kt.Board(40), backend="construct")


@given(
    runs=st.lists(st.tuples(st.sampled_from([0, 1, 7, 16, 17, 40]), st.integers(0, 20)), max_size=4)
)
def test_repeated_moves_are_read_as_if_written_out(runs):
    rng, offsets = np.random.default_rng(0), np.array([(1, 2), (-2, 1), (2, -1)], np.int32)
    route = [(rng.integers(3, size=length, dtype=np.uint8), times) for length, times in runs]
    moves = [move for run, times in route for move in run.tolist() * times]
    squares = np.cumsum([(9000, 9000), *offsets[moves]], axis=0)
    tour = kt.Tour(BOARD, Trail((9000, 9000), offsets, route))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("knightstour.model.tour.PIECE", 16)
        assert np.array_equal(tour.squares, squares)
    assert pickle.loads(pickle.dumps(tour)) == tour


@pytest.fixture
def long_walk(monkeypatch):
    """The squares of a tour in four pieces, which is long enough for a second thread."""
    monkeypatch.setattr(tour_check, "_WORTH_A_THREAD", 0)
    monkeypatch.setattr(tour_check, "LARGEST_GRAPH", 0)
    return kt.solve(kt.Board(450)).tour.squares.copy()


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("at", [1, PIECE - 1, PIECE, PIECE + 1, 2 * PIECE, 3 * PIECE])
@pytest.mark.parametrize("fault", ["jump", "repeat", "astray"])
def test_a_fault_is_caught_at_and_beside_the_seams_of_pieces(long_walk, workers, at, fault):
    board, walk = kt.Board(450), long_walk
    if fault == "jump":  # every square is still visited once
        walk[at:] = walk[at:][::-1].copy()
    elif fault == "repeat":  # every move is still a leap
        walk[at + 1 :] = walk[at - 1 : -2].copy()
    else:
        walk[at] += (1, -board.cols)  # the same cell, if rows ran on
    assert tour_check._full_tour_end(board, kt.Tour(board, walk), None, workers > 1) is None


@pytest.mark.parametrize("workers", [1, 2])
def test_a_long_tour_passes_in_no_more_threads_than_workers(long_walk, monkeypatch, workers):
    started, start = [], threading.Thread.start
    monkeypatch.setattr(threading.Thread, "start", lambda self: started.append(start(self)))
    monkeypatch.setattr(tour_check, "_board_fault", None)
    assert kt.solve(kt.Board(450), workers=workers).tour[-1] == tuple(long_walk[-1])
    assert len(started) == workers - 1


def test_an_interrupted_check_leaves_no_thread(long_walk):
    def interrupt(steps):
        raise KeyboardInterrupt

    board, before = kt.Board(3000), set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):
        tour_check._full_tour_end(board, kt.solve(board).tour, interrupt, may_share=True)
    assert set(threading.enumerate()) <= before


def test_a_wrong_graph_cannot_vouch_for_itself(monkeypatch):
    monkeypatch.setattr(tour_check, "has_graph", lambda problem: True)
    monkeypatch.setattr(tour_check, "shared_graph", lambda problem: nx.complete_graph(list(BOARD)))
    assert not kt.verify(BOARD, list(BOARD))


@pytest.mark.parametrize(
    "claim",
    [
        Outcome(Status.FOUND, np.array([0, 2, 1])),
        Outcome(Status.FOUND, np.array([0, 1, -1])),
        Outcome(Status.FOUND),
        Outcome(Status.FOUND, np.array([0, 1, 2]), objective=1),
        Outcome(Status.FOUND, np.array([0, 1, 2]), bound=3),
        Outcome(Status.FOUND, np.array([0, 1, 2]), bound=1, optimal=True),
    ],
)
def test_an_engines_false_claim_raises(claim):
    with pytest.raises(CheckFailed):
        conclude(kt.Problem(nx.path_graph(3), minimize="weight"), claim, "engine", Run())


def side(a, b, c):
    return np.sign((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]))


@given(
    seed=st.integers(0, 999),
    board=st.sampled_from([kt.Board(6), kt.Board(3, 10), kt.Board(10, leaper=(1, 4))]),
    closed=st.booleans(),
)
def test_turns_and_crossings_match_plain_geometry(seed, board, closed):
    tour = kt.solve(kt.Problem(board, closed=True), backend="join", seed=seed).tour
    walk = [*tour, tour[0]] if closed else list(tour)
    crossed = sum(
        side(a, b, c) * side(a, b, d) < 0 and side(c, d, a) * side(c, d, b) < 0
        for (a, b), (c, d) in combinations(pairwise(walk), 2)
    )
    walk += [tour[1]] * closed
    bent = sum(side(*walk[k : k + 3]) != 0 for k in range(len(walk) - 2))
    assert (crossings(tour.squares, closed), turns(tour.squares, closed)) == (crossed, bent)


def test_symmetry_is_a_matter_of_the_moves():
    ring = kt.solve(kt.Problem(kt.Board(3, holes=["b2"]), closed=True)).tour
    assert kt.verify(kt.Problem(ring.board, closed=True, symmetry="quarter"), ring)
    diamond = kt.Tour(kt.Board(4), ["a1", "b3", "d4", "c2"])
    problem = kt.Problem(diamond.board, closed=True, length=4)
    assert kt.verify(problem.replace(symmetry="half"), diamond)
    assert not kt.verify(problem.replace(symmetry="quarter"), diamond)
