from itertools import combinations, permutations, product

import numpy as np
import pytest

import knightstour as kt
from knightstour.model.proofs.patterns import magic_clash
from magic_tours import SMALL_BOARDS, every_magic_tour


def clash(board):
    return magic_clash(kt.Problem(board, magic=True))


def has_magic_numbering(board, chequered):
    """By any steps at all, be they moves or not; or with the odd ones on one colour."""
    squares = np.array(list(board))
    steps = range(1, len(squares) + 1)
    if chequered:
        odd, even = (np.array(list(permutations(steps[first::2]))) for first in (0, 1))
        numbers = np.hstack([odd.repeat(len(even), axis=0), np.tile(even, (len(odd), 1))])
        colours = squares.sum(axis=1) % 2
        orders = [squares[np.argsort(colours != first)] for first in (0, 1)[: 2 - len(steps) % 2]]
    else:
        numbers, orders = np.array(list(permutations(steps))), [squares]
    for order in orders:
        grids = np.zeros((len(numbers), *board.sides), np.int8)
        grids[(slice(None), *order.T)] = numbers
        sums = [grids.sum(axis=axis).reshape(len(grids), -1) for axis in range(1, grids.ndim)]
        if np.all([np.ptp(lines, axis=1) == 0 for lines in sums], axis=0).any():
            return True
    return False


@pytest.mark.parametrize(
    ("board", "words"),
    [
        (kt.Board(5, 8), "820, which 8 columns cannot share"),
        (kt.Board(8, 5), "820, which 8 rows cannot share"),
        (kt.Board(8, holes=["a1", "b1"]), "1,953, which 8 rows cannot share"),
        (kt.Box(3, 4, 4), "1,176, which 16 lines through the layers cannot share"),
        (kt.Board(7, 9), "one has an odd sum and the other an even sum"),
        (kt.Board(6, 10), "half of their total, 465; that is odd"),
        (kt.Board(10**6 + 2), "Jelliss"),
    ],
)
def test_the_reason_names_the_theorem(board, words):
    assert words in clash(board).reason


def test_solve_gives_the_reason_without_a_search():
    result = kt.solve(kt.Problem(kt.Board(10), magic=True))
    assert (result.status, result.reason) == ("impossible", clash(kt.Board(10)).reason)


@pytest.mark.parametrize(
    "sides",
    [(1, 3), (5, 1), (1, 9), (3, 3), (2, 2), pytest.param((2, 6), marks=pytest.mark.slow)],
)
def test_the_parity_theorems_hold_for_any_numbering_that_alternates_in_colour(sides):
    assert clash(kt.Board(*sides))
    assert not has_magic_numbering(kt.Board(*sides), chequered=True)


def test_that_test_can_tell():
    assert has_magic_numbering(kt.Board(2, 4), chequered=True)
    assert has_magic_numbering(kt.Board(3, 3, holes=[(0, 0)]), chequered=False)


def test_what_is_said_of_holes_and_boxes_holds_for_any_numbering():
    boards = [
        (kt.Box if sides[2:] else kt.Board)(*sides, holes=holes)
        for sides, counts in [
            ((1, 4), (0, 1)),
            ((2, 3), (0, 1, 2)),
            ((3, 3), (3, 5)),
            ((2, 2, 2), (2, 3)),
        ]
        for count in counts
        for holes in combinations(product(*map(range, sides)), count)
    ]
    refuted = [board for board in boards if clash(board)]
    assert 0 < len(refuted) < len(boards)
    assert not any(has_magic_numbering(board, chequered=False) for board in refuted)


@pytest.mark.parametrize(
    "board",
    [
        *SMALL_BOARDS,
        kt.Board(1, 1),
        pytest.param(kt.Board(3, 3, leaper="centaur"), marks=pytest.mark.slow),
        pytest.param(kt.Board(2, 6, leaper="king"), marks=pytest.mark.slow),
    ],
    ids=repr,
)
def test_nothing_is_said_of_a_board_that_has_a_tour(board):
    assert every_magic_tour(kt.Problem(board, magic=True))
    assert clash(board) is None


@pytest.mark.parametrize("sides", [(8, 8), (4, 18), (6, 12), (8, 10), (12, 14)])
def test_nothing_is_said_of_boards_with_published_tours(sides):
    assert clash(kt.Board(*sides)) is None
