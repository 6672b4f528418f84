import random

import numpy as np
import pytest

import knightstour as kt
from contract import MEANINGS
from knightstour.model.network.arrays import build_network, numbered_tour
from knightstour.model.runtime.run import Run
from knightstour.search.magic import engine
from knightstour.search.magic.backtracking import MagicSearch
from knightstour.search.magic.classical import extended, grid_of, path_of
from magic_tours import BEVERLEY, FOUR_ROWS, IRREGULAR, every_magic_tour, small_problems
from published_counts import PATHS

slow = pytest.mark.slow


def found(board, seed=1, **demands):
    problem = kt.Problem(board, magic=True, **demands)
    result = kt.solve(problem, seed=seed)
    assert (result.status, result.backend) == ("found", "magic")
    assert MEANINGS["magic"](problem, list(result.tour))
    return tuple(result.tour)


def listed(problem):
    run = Run()
    batches = engine.magic_batches(build_network(problem, run), run)
    return [tuple(numbered_tour(problem, path)) for paths in batches for path in paths]


def test_small_problems_are_decided_as_by_brute_force():
    for problem in small_problems(70):
        result, tours = kt.solve(problem), every_magic_tour(problem)
        assert tuple(result.tour) in tours if tours else result.status == "impossible", problem


def test_seeds_give_different_tours_of_the_chessboard():
    assert len({found(kt.Board(8), seed) for seed in (1, 3, 5)}) == 3


@slow
@pytest.mark.parametrize(
    "demands", [{}, {"closed": True}, {"strictly_open": True}, {"closed": True, "symmetry": "half"}]
)
def test_every_seed_gives_a_tour_of_the_chessboard(demands):
    assert len({found(kt.Board(8), seed, **demands) for seed in range(12)}) > 6


@slow
@pytest.mark.parametrize("square", [(row, col) for row in range(4) for col in range(row, 4)])
def test_a_tour_starts_and_ends_on_every_square_of_the_chessboard(square):
    assert found(kt.Board(8), start=square)[0] == found(kt.Board(8), end=square)[-1] == square


def test_a_symmetric_tour_is_found():
    tour = found(kt.Board(8), closed=True, symmetry="half")
    assert (np.add(tour[:32], tour[32:]) == 7).all()


@pytest.mark.parametrize(("walk", "number"), [(BEVERLEY, 5), (IRREGULAR, 20)])
def test_clues_from_a_published_tour_are_completed(walk, number):
    found(kt.Board(8), clues=dict(random.Random(1).sample(list(enumerate(walk, 1)), number)))


def test_a_search_that_gave_up_leaves_the_answer_to_cpsat(monkeypatch):
    monkeypatch.setattr(engine, "_FEW_TRIES", 3)
    result = kt.solve(kt.Problem(kt.Board(2, 4, leaper="king"), magic=True), workers=1)
    assert result.status == "found"
    assert result.backend.startswith("cpsat")


@pytest.mark.parametrize("sides", [(6, 12), (4, 24), (40, 40)])
def test_a_time_limit_gives_unknown(sides):
    assert kt.solve(kt.Problem(kt.Board(*sides), magic=True), time_limit=0.02).status == "unknown"


@pytest.mark.parametrize("margins", [(4, 0, 0, 0), (4, 4, 0, 0), (12, 8, 4, 16)])
def test_braids_extend_beverleys_tour_and_keep_its_ends(margins):
    right, below, left, above = margins
    grid = next(extended(grid_of(np.array(BEVERLEY) @ (8, 1), 8, 8), margins, Run()))
    start, end = (tuple(np.add(BEVERLEY[at], (above, left))) for at in (0, -1))
    board = kt.Board(above + 8 + below, left + 8 + right)
    problem = kt.Problem(board, magic=True, start=start, end=end)
    assert kt.verify(problem, numbered_tour(problem, path_of(grid)))


@pytest.mark.parametrize(
    ("sides", "demands"),
    [
        ((12, 12), {}),
        ((16, 8), {"closed": True}),
        ((52, 52), {"required": [((0, 0), (1, 2))]}),
        pytest.param((24, 24), {"clues": {1: (0, 0), 2: (1, 2)}}, marks=slow),
        pytest.param((24, 24), {"closed": True, "required": [((0, 0), (1, 2))]}, marks=slow),
        pytest.param((24, 24), {"required": [((10, 10), (11, 12))]}, marks=slow),
        pytest.param((16, 16), {"strictly_open": True}, marks=slow),
        pytest.param((20, 24), {"start": (9, 14)}, marks=slow),
        pytest.param((12, 16), {"end": (11, 15)}, marks=slow),
        pytest.param((8, 12), {"closed": True, "symmetry": "half"}, marks=slow),
        pytest.param((200, 200), {}, marks=slow),
        pytest.param((8, 10), {}, marks=slow),
        pytest.param((14, 12), {"closed": True}, marks=slow),
        pytest.param((20, 30), {}, marks=slow),
        pytest.param((18, 4), {}, marks=slow),
    ],
)
def test_larger_boards_have_tours(sides, demands):
    found(kt.Board(*sides), **demands)


@pytest.mark.parametrize(
    "cols", [2, 4, 6, 14, *(pytest.param(n, marks=slow) for n in (16, 18, 20))]
)
def test_four_rows_have_the_published_number_of_tours(cols):
    problem = kt.Problem(kt.Board(4, cols), magic=True)
    tours = listed(problem)
    assert len(tours) == len(set(tours)) == 4 * FOUR_ROWS.get(cols, 0)
    assert all(kt.verify(problem, tour) for tour in tours)


def test_the_half_tours_make_up_every_tour_once(monkeypatch):
    """No small board has a magic tour, so here all sums count as equal."""
    halves = engine.HalfTours
    monkeypatch.setattr(engine, "HalfTours", lambda by, *a, **k: halves(0 * by, *a, **k))
    monkeypatch.setattr(engine, "is_magic", lambda _: True)
    grids = [grid.tobytes() for grid in engine.four_row_grids(6, Run())]
    assert len(grids) == len(set(grids)) == 2 * PATHS[4][6]


@slow
def test_matched_halves_and_backtracking_agree():
    problem = kt.Problem(kt.Board(18, 4), magic=True)
    walk = listed(problem)[0]
    problem = problem.replace(clues=dict(enumerate(walk[:24], 1)))
    run = Run()
    paths = MagicSearch(build_network(problem, run), run).paths()
    assert {tuple(numbered_tour(problem, path)) for path in paths} == set(listed(problem))


def test_listing_refuses_what_it_cannot_take():
    with pytest.raises(ValueError, match="up to 2,500 squares"):
        kt.tours(kt.Problem(kt.Board(52), magic=True))
    with pytest.raises(ValueError, match="drop minimize"):
        kt.tours(kt.Problem(kt.Board(4), magic=True, minimize="turns"))
