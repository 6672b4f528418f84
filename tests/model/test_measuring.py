import math
from collections import Counter

import networkx as nx
import numpy as np
import pytest

import knightstour as kt
from best_tours import crossings, is_symmetric, turns
from brute_force import attacks

BOARDS = [
    kt.Board(3, 4),
    kt.Board(3, 10),
    kt.Board(3, 3, leaper="king"),
    kt.Board(4, 4, leaper=[(0, 1), (1, 2)], holes=[(0, 0)]),
    kt.Box(2, 2, 3, leaper="wazir"),
]


def some_tours(board):
    """Open and closed ones, mixed, and symmetric ones."""
    batch = next(kt.tour_batches(board))
    symmetric = kt.sample(kt.Problem(board, symmetry="mirror"), 3)
    return [*(kt.Tour(board, each) for each in batch[:: 1 + len(batch) // 30]), *symmetric]


def angles(path, closed):
    walk = (*path, *path[:2]) if closed else path
    for a, b, c in zip(walk, walk[1:], walk[2:], strict=False):
        u, v, opposite = math.dist(a, b), math.dist(b, c), math.dist(a, c)
        cosine = (u * u + v * v - opposite**2) / (2 * u * v)
        yield round(math.degrees(math.acos(min(1, max(-1, cosine)))))


def symmetry(board, path, closed):
    names = ["quarter"] * (board.rows == board.cols) + ["half", "mirror"]
    problems = (kt.Problem(board, closed=closed, symmetry=name) for name in names)
    return next((each.symmetry for each in problems if is_symmetric(each, path)), None)


@pytest.mark.parametrize("board", BOARDS, ids=repr)
def test_a_batch_and_each_of_its_tours_agree_with_the_definitions(board):
    tours = some_tours(board)
    batch = kt.measure(np.array([tour.squares for tour in tours]), board)
    for at, tour in enumerate(tours):
        path, one = list(tour), kt.measure(tour)
        closed = attacks(board, path[0], path[-1])
        assert one.closed == batch.closed[at] == closed
        assert one.turns == batch.turns[at] == turns(path, closed)
        assert one.symmetry == batch.symmetry[at] == symmetry(board, path, closed)
        in_batch = Counter({angle: made[at] for angle, made in batch.angles.items()})
        assert Counter(one.angles) == in_batch == Counter(angles(path, closed))
        if isinstance(board, kt.Box):
            assert one.crossings is batch.crossings is None
        else:
            assert one.crossings == batch.crossings[at] == crossings(path, closed)


def test_line_sums():
    board = kt.Board(2, 4, leaper="king")
    magic, snake = (
        kt.solve(kt.Problem(board, magic=True)).tour,
        kt.Tour(board, ["a2", "b2", "c2", "d2", "d1", "c1", "b1", "a1"]),
    )
    assert (kt.measure(magic).row_sum, kt.measure(magic).column_sum) == (18, 9)
    assert (kt.measure(snake).row_sum, kt.measure(snake).column_sum) == (None, 9)
    assert kt.measure(np.array([magic.squares, snake.squares]), board).row_sum.tolist() == [18, 0]


def test_a_wrapped_board_has_no_lines_to_measure():
    measures = kt.measure(next(kt.tours(kt.Board(3, 4, wrap="torus"))))
    assert (measures.turns, measures.crossings, measures.angles) == (None, None, None)


def test_a_lone_square_and_an_empty_batch():
    assert "turns=0, crossings=0, angles={}" in repr(kt.measure(next(kt.tours(kt.Board(1)))))
    empty = kt.measure(np.empty((0, 12, 2), np.int32), kt.Board(3, 4))
    assert (len(empty.turns), len(empty.crossings), len(empty.symmetry), empty.angles) == (
        0,
        0,
        0,
        {},
    )


@pytest.mark.parametrize(
    ("thing", "words"),
    [
        ("a1 b3", "expected a Tour"),
        (np.zeros((2, 5, 2), np.int32), "no walks on"),
        (kt.Tour(nx.path_graph(2), [0, 1]), "no geometry"),
    ],
)
def test_what_is_no_tour_of_a_board_is_refused(thing, words):
    with pytest.raises(ValueError, match=words):
        kt.measure(thing)


def test_canonical_is_the_same_for_every_image_and_numbering_of_a_cycle():
    board = kt.Board(6)
    tour, other = kt.sample(kt.Problem(board, closed=True), 2)
    for squares in tour.squares[::-1], tour.squares[:, ::-1], 5 - np.roll(tour.squares, 7, axis=0):
        assert kt.Tour(board, squares).canonical() == tour.canonical() != other.canonical()
    assert kt.verify(kt.Problem(board, closed=True), tour.canonical())
    assert tour.canonical().canonical() == tour.canonical()


def test_canonical_paths_are_as_many_as_published():
    assert len({tour.canonical() for tour in kt.tours(kt.Board(3, 8))}) == 104  # OEIS A169777
    closing = list(kt.tours(kt.Problem(kt.Board(5, 6), closed=True, start="a1")))
    assert len({tour.canonical() for tour in closing}) == 3
    assert len({tour.canonical(closed=False) for tour in closing}) == 16


def test_a_long_tour_is_symmetric_only_if_all_of_it_is():
    """The fault lies at the far end of the row after the middle one, beyond the first probes."""
    board = kt.Board(601, leaper="king")
    snake = np.indices(board.sides).transpose(1, 2, 0)
    snake[1::2] = snake[1::2, ::-1]
    assert kt.measure(snake.reshape(1, -1, 2), board).symmetry.tolist() == ["half"]
    snake[301, -1], snake[302, 0] = snake[302, 0].copy(), snake[301, -1].copy()
    assert kt.measure(snake.reshape(1, -1, 2), board).symmetry.tolist() == [None]


def test_batches_of_short_walks_are_measured_as_their_tours_are():
    board = kt.Board(2, 2, leaper="king")
    for batch in kt.tour_batches(kt.Problem(board, optional=True)):
        together, last = kt.measure(batch, board), kt.measure(kt.Tour(board, batch[-1]))
        for name in ("closed", "turns", "crossings", "symmetry"):
            assert getattr(together, name)[-1] == getattr(last, name)
        assert {angle: n[-1] for angle, n in together.angles.items() if n[-1]} == last.angles
        assert together.row_sum[-1] == (last.row_sum or 0)
