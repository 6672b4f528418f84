from itertools import combinations, pairwise
from types import SimpleNamespace

import numpy as np
import pytest

import knightstour as kt
from contract import solutions
from knightstour.model.network.arrays import build_network, numbered_tour
from knightstour.model.runtime.run import Run
from knightstour.search.magic.backtracking import MagicSearch, _twins, sums_in_reach
from magic_tours import BEVERLEY, IRREGULAR, every_magic_tour, small_problems


def listed(problem, *, regular=False, **settings):
    run = Run(**settings)
    paths = MagicSearch(build_network(problem, run), run).paths(regular=regular)
    return [tuple(numbered_tour(problem, path)) for path in paths]


def test_it_lists_what_brute_force_does(compiled):
    answers = set()
    for seed, problem in enumerate(small_problems(140 if compiled else 35)):
        tours = listed(problem, compiled=compiled, seed=seed)
        assert sorted(tours) == sorted(every_magic_tour(problem)), problem
        answers.add(bool(tours))
    assert answers == {True, False}


@pytest.mark.parametrize("gap", [1, 2])
@pytest.mark.parametrize("blanks", [1, 2, 3])
def test_a_line_is_given_up_just_when_no_later_steps_make_its_sum(gap, blanks):
    step, last = 3, 12
    choices = combinations(range(step + 1, last + 1), blanks)
    sums = {sum(steps) for steps in choices if all(b - a >= gap for a, b in pairwise(steps))}
    rules = SimpleNamespace(gap=gap, allowed=np.ones((last + 1, 1), bool))
    for lacking in range(blanks * last + 2):
        state = SimpleNamespace(
            path=range(last + 1), lacking=[lacking], blanks=[blanks], blank_total=[0]
        )
        assert sums_in_reach(rules, state, step) == (lacking in sums)


@pytest.mark.parametrize(
    ("board", "slides"),
    [
        (kt.Board(3, 3, leaper="wazir", holes=[(1, 1)]), True),
        (kt.Board(2, 4, leaper="king"), False),  # the turn reverses a move
        (kt.Board(3, 3, leaper="wazir", wrap="torus"), False),  # it fixes the centre
    ],
    ids=repr,
)
def test_twins_are_tied_only_if_every_tour_has_them_half_way_round(board, slides):
    problem = kt.Problem(board, closed=True, symmetry="half")
    far, half = np.subtract(board.sides, 1), board.size // 2
    tours = solutions(problem)
    assert all((np.add(tour[:half], tour[-half:]) == far).all() for tour in tours) == slides
    assert (_twins(build_network(problem, Run())) >= 0).any() == slides


def test_a_quarter_turn_is_honoured():
    problem = kt.Problem(kt.Board(4, 4, wrap="klein"), magic=True)
    assert len(listed(problem, compiled=True)) == 8
    problem = kt.Problem(kt.Board(3, 3, wrap="torus", leaper="king", holes=[(1, 1)]), magic=True)
    turned = problem.replace(closed=True, symmetry="quarter")
    assert set(listed(turned)) == every_magic_tour(turned)


def test_the_lines_of_a_box_run_along_every_axis():
    leaper = ["king", "knight"]
    in_one_layer = kt.Problem(kt.Box(1, 2, 4, leaper=leaper), magic=True)
    assert listed(kt.Problem(kt.Board(2, 4, leaper=leaper), magic=True))
    assert not listed(in_one_layer)  # each square is a line through the layers


@pytest.mark.parametrize(("walk", "is_regular"), [(BEVERLEY, True), (IRREGULAR, False)])
@pytest.mark.parametrize("steps", [range(1, 33), range(33, 65), range(2, 65, 3)])
def test_published_tours_are_completed_and_known_as_regular(walk, is_regular, steps):
    problem = kt.Problem(kt.Board(8), magic=True, clues={step: walk[step - 1] for step in steps})
    assert tuple(walk) in listed(problem)
    assert (tuple(walk) in listed(problem, regular=True)) == is_regular


def test_it_says_when_it_gave_up():
    run = Run()
    search = MagicSearch(build_network(kt.Problem(kt.Board(8), magic=True), run), run, 1000)
    assert not list(search.paths())
    assert (search.gave_up, search.tries) == (True, 1000)


@pytest.mark.slow
def test_the_chessboard_has_105_regular_tours_of_the_published_140():
    """Each stands for 16, by turns, mirrors and reversal."""
    grids = set()
    for start in [(row, col) for row in range(4) for col in range(row, 4)]:
        problem = kt.Problem(kt.Board(8), magic=True, start=start)
        for walk in listed(problem, regular=True):
            assert kt.verify(problem, walk)
            grid = np.argsort(np.array(walk) @ (8, 1)).reshape(8, 8)
            grids |= {np.rot90(side, k).tobytes() for side in (grid, grid.T) for k in range(4)}
    assert len(grids) == 16 * 105
