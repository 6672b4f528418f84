"""No proof, and no check of a witness, may rule out a problem that has a tour.

These problems only just have one, so an argument that claims one step too much fails on some.
"""

from itertools import combinations, pairwise, product

import networkx as nx
import numpy as np
import pytest

import knightstour as kt
from brute_force import neighbours, numbered_tours
from knightstour.model.checker import confirms
from knightstour.model.checker.witness import CLASHES
from knightstour.model.proofs.ladder import Ladder
from knightstour.model.proofs.moves import shortage
from knightstour.model.runtime.run import Run

SMALL = {
    **{f"path of {size}": nx.path_graph(size) for size in range(1, 6)},
    **{f"cycle of {size}": nx.cycle_graph(size) for size in range(3, 6)},
    "complete": nx.complete_graph(4),
    "two and three": nx.complete_bipartite_graph(2, 3),
    "bow tie": nx.Graph([(0, 1), (1, 2), (2, 0), (2, 3), (3, 4), (4, 2)]),
    "wazir with a hole": kt.Board(2, 3, leaper="wazir", holes=[(0, 0)]),
    "wazir in a row": kt.Board(1, 3, leaper="wazir"),
    "king": kt.Board(2, leaper="king"),
}
LARGER = {
    "cycle of 6": nx.cycle_graph(6),
    "wazir": kt.Board(2, 3, leaper="wazir"),
    "3x4": kt.Board(3, 4),
    "4x3": kt.Board(4, 3),
    "ring": kt.Board(3, holes=[(1, 1)]),
}
CORNERS, CENTRE = [*product((0, 3), repeat=2)], [*product((1, 2), repeat=2)]
ALL_BUT_THE_AXIS = [hole for hole in product(range(2), range(3), range(3)) if hole[1:] != (1, 1)]


def toured_problems(place):
    """With demands that are read off the first tour and the last, open and closed."""
    for closed in False, True:
        problem = kt.Problem(place, closed=closed)
        tours = list(numbered_tours(problem))
        for tour in {*tours[:1], *tours[-1:]}:
            moves, clues = list(pairwise(tour)), list(enumerate(tour, 1))
            start, end = {"start": tour[0]}, {"end": tour[-1]}
            for ends in {}, start, end, start | end:
                yield problem.replace(**ends)
                yield problem.replace(**ends, required=moves)
            yield problem.replace(**start, **end, required=moves[1:])
            yield problem.replace(required=[*moves, (tour[-1], tour[0])] if closed else moves[:1])
            for some in clues, clues[1::2], clues[::3]:
                yield problem.replace(clues=dict(some))


def subsets(nodes):
    return [some for size in range(len(nodes) + 1) for some in combinations(nodes, size)]


@pytest.mark.parametrize("name", SMALL | LARGER)
def test_nothing_on_the_ladder_and_no_clash(name):
    problems = list(toured_problems((SMALL | LARGER)[name]))
    assert problems
    for problem in problems:
        assert Ladder(problem, Run()).climb() is None, problem
        assert not any(clash(problem, Run()) for clash in CLASHES.values()), problem


@pytest.mark.parametrize("name", SMALL)
def test_no_squares_are_a_witness(name):
    for problem in toured_problems(SMALL[name]):
        if not problem.clues:
            assert not confirms(problem, kt.Witness("colours", ())), problem
            for squares in subsets(list(neighbours(problem))):
                for kind in "dead-end", "separated", "shortage", "cut":
                    assert not confirms(problem, kt.Witness(kind, squares)), (problem, kind)


@pytest.mark.parametrize("size", [4, 6])
def test_no_colour_of_a_cycle_is_short_of_moves(size):
    for problem in toured_problems(nx.cycle_graph(size)):
        ladder = Ladder(problem, Run())
        for colour in 0, 1:
            given = sum(
                end % 2 == colour for end in (problem.start, problem.end) if end is not None
            )
            if not problem.clues:
                free_ends = 0 if problem.closed else 1 - given
                assert not shortage(ladder.network, np.arange(colour, size, 2), free_ends), problem


def test_a_witness_says_nothing_of_a_tour_that_may_leave_squares_out():
    full, witness = kt.Problem(kt.Board(3)), kt.Witness("dead-end", ((1, 1),))
    assert confirms(full, witness)
    assert not confirms(full.replace(longest=True), witness)
    assert Ladder(full.replace(longest=True), Run()).climb() is None


def test_squares_off_the_board_are_no_witness():
    assert not confirms(kt.Problem(kt.Board(3, 4)), kt.Witness("dead-end", ((50, 50),)))


@pytest.mark.parametrize("sides", [(4, 5), (5, 4)])
def test_a_tour_of_four_rows_may_start_on_either_outer_one(sides):
    board = kt.Board(*sides)
    for corner in min(board), max(board):
        problem = kt.Problem(board, start=corner)
        assert kt.solve(problem, backend="dfs").status == "found"
        assert Ladder(problem, Run()).climb() is None


def test_what_holds_on_four_rows_is_not_said_of_five():
    tour = kt.solve(kt.Problem(kt.Board(5), start=(2, 2))).tour
    assert Ladder(kt.Problem(kt.Board(5), clues=dict(enumerate(tour, 1))), Run()).climb() is None


def test_ends_that_are_no_move_apart_may_be_strictly_open():
    problem = kt.Problem(nx.path_graph(3), start=0, end=2, strictly_open=True)
    assert Ladder(problem, Run()).climb() is None


@pytest.mark.parametrize(
    ("board", "closed", "symmetry"),
    [
        (kt.Board(1), False, "quarter"),
        (kt.Board(1, 3, leaper="wazir"), False, "half"),  # it keeps the middle square
        (kt.Board(1, 4, leaper="wazir"), False, "half"),  # it keeps the middle move
        (kt.Board(2, leaper="wazir"), True, "quarter"),
        (kt.Board(2, leaper="wazir"), True, "mirror"),  # it keeps two moves
        (kt.Board(2, 3, leaper="wazir"), False, "mirror"),  # only one of the two will do
        (kt.Board(2, 3, leaper="wazir"), True, "half"),  # it slides by an odd number of moves
        (kt.Board(2, 4, leaper="wazir"), True, "half"),  # it slides by an even number
        (kt.Board(2, 3, leaper="king", holes=[(0, 0), (0, 2)]), True, "mirror"),  # two squares
        (kt.Board(1, 3, leaper=((0, 1), (0, 2))), True, "half"),  # a square and a move
        (kt.Board(3, leaper="wazir", holes=[(1, 1)]), True, "quarter"),
        (kt.Board(1, 4, leaper="wazir", holes=[(0, 0)]), False, "mirror"),  # it keeps every square
        (kt.Board(4, leaper="king", holes=CORNERS + CENTRE), True, "quarter"),  # not chequered
        (kt.Board(4, leaper="king", holes=CENTRE), True, "half"),  # it has no two colours
        (kt.Box(2, 3, 3, leaper="wazir", holes=ALL_BUT_THE_AXIS), False, "quarter"),
    ],
    ids=repr,
)
def test_nothing_on_the_ladder_against_a_symmetric_tour(board, closed, symmetry):
    problem = kt.Problem(board, closed=closed, symmetry=symmetry)
    assert any(kt.verify(problem, tour) for tour in numbered_tours(problem))
    assert Ladder(problem, Run()).climb() is None
