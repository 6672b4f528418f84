import math
from functools import partial
from itertools import product
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import knightstour as kt
from best_tours import DEMANDING, best_tours
from knightstour.model.gate import conclude
from knightstour.model.network.arrays import build_network
from knightstour.model.result import Outcome, Status
from knightstour.model.runtime.run import LimitReached, Run
from knightstour.search.optimising import Incumbent, optimise
from knightstour.search.sweep.memory import Memory
from knightstour.search.uncrossed import engine
from knightstour.search.uncrossed.backtracking import Backtracking
from knightstour.search.uncrossed.beam import Beam
from knightstour.search.uncrossed.relaxation import border_bound, relax
from knightstour.search.uncrossed.strips import Allowance, Layout

# The moves of the longest path and cycle: OEIS A003192 and A157416
PUBLISHED = {
    (3, 3): (2, None), (4, 4): (5, 4), (5, 5): (10, 8), (6, 6): (17, 12), (7, 7): (24, 24),
    (8, 8): (35, 32), (3, 14): (15, 14), (4, 11): (19, 18), (5, 13): (34, 30), (6, 11): (35, 32),
    (7, 12): (49, 44), (7, 14): (59, 54), (8, 13): (63, 58), (9, 9): (47, 42), (9, 10): (55, 50),
    (9, 14): (81, 74), (10, 10): (61, 54), (10, 12): (76, 70), (11, 11): (76, 70),
    (12, 12): (94, 86),
}  # fmt: skip
UNPROVED = {(12, 13): (103, 96), (14, 14): (135, 126)}
LEAPERS = [(1, 2), (1, 2), (1, 2), (1, 3), (2, 3), (1, 1), (0, 1), [(1, 2), (0, 2)]]


def uncrossed(problem, run, prove=True):
    return optimise(problem, None, lambda *_: [partial(engine.search_uncrossed, prove=prove)], run)


def longest(problem, prove=True, **options):
    run = Run(**options)
    return conclude(problem, uncrossed(problem, run, prove), "uncrossed", run)


def rectangle(rows, cols, closed, **board):
    return kt.Problem(kt.Board(rows, cols, **board), closed=closed, longest=True, uncrossed=True)


def random_problem(rng, sides, most_squares):
    """With holes, and now and then a start or forbidden moves."""
    rows, cols, leaper = rng.choice(sides), rng.choice(sides), rng.choice(LEAPERS)
    if leaper in LEAPERS[-2:]:  # they have far more walks
        most_squares //= 2
    squares = list(product(range(rows), range(cols)))
    holes = rng.sample(squares, max(rng.randrange(4), len(squares) - most_squares))
    problem = rectangle(rows, cols, rng.random() < 0.5, holes=holes, leaper=leaper)
    moves = list(problem.graph.edges)
    forbidden = rng.sample(moves, min(len(moves), rng.choice([0, 3])))
    start = rng.choice([None, rng.choice(list(problem.graph))])
    return problem.replace(start=start, forbidden=forbidden)


def backtracked(problem):
    run = Run()
    network = build_network(problem, run)
    search = Backtracking(network, Incumbent(problem, run), run)
    search.exhaust()
    return search.moves


def swept(problem, cuts, widths, compiled=None, penalty=0):
    """The checked moves and the bound after each beam, with no help from backtracking."""
    run = Run(compiled=compiled)
    network = build_network(problem, run)
    layout = Layout(network, run)
    borders = sorted({0, *(cut for cut in cuts if cut < layout.width), layout.width})
    relaxation, found = relax(layout, borders, Allowance(10**9), run), []
    for width in widths:
        best = Incumbent(problem, run)
        Beam(layout, relaxation, run, width, penalty).sweep(best, Memory())
        if best.tour is not None:
            result = conclude(problem, Outcome(Status.FOUND, best.tour), "uncrossed", run)
            assert result.objective == best.value
        found.append((max(0, best.value), best.bound))
    return found


def assert_sweep_agrees(seed, sides, most_squares, compiled):
    rng = Random(seed)
    problem = random_problem(rng, sides, most_squares)
    cuts, moves = [*range(3, 10, 3), rng.randrange(1, 8)], backtracked(problem)
    *narrow, wide = swept(problem, cuts[rng.randrange(2) :], [1, 5, 10**6], compiled)
    assert wide == (moves, moves)
    assert all(found <= moves <= bound for found, bound in narrow)


@settings(max_examples=25)
@given(problem=DEMANDING["uncrossed"], plain=st.booleans(), cut=st.integers(0, 2))
def test_agrees_with_brute_force(problem, plain, cut):
    problem = problem.replace(end=None, clues={}, required=())
    problem = problem.replace(start=None, forbidden=()) if plain else problem
    moves = best_tours(problem)[0]
    interpreted, compiled = (longest(problem, compiled=mode) for mode in (False, True))
    assert interpreted.objective == moves
    assert (interpreted.tour, interpreted.nodes) == (compiled.tour, compiled.nodes)
    assert swept(problem, [cut], [10**6], compiled=False) == [(moves or 0, moves or 0)]


@pytest.mark.parametrize("seed", range(12))
def test_the_interpreted_sweep_agrees_with_backtracking(seed):
    assert_sweep_agrees(seed, [4, 5], 20, compiled=False)


@pytest.mark.parametrize("seed", range(20))
def test_the_compiled_sweep_agrees_with_backtracking(seed):
    assert_sweep_agrees(seed, [5, 6, 7], 34, compiled=True)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(100, 400))
def test_the_sweep_agrees_with_backtracking_on_larger_boards(seed):
    assert_sweep_agrees(seed, [4, 6, 7, 8, 9], 46, compiled=True)


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize(
    "sides",
    [pytest.param(s, marks=[pytest.mark.slow] * (s[0] * s[1] > 49), id=str(s)) for s in PUBLISHED],
)
def test_proves_the_published_lengths(sides, closed):
    result = longest(rectangle(*sides, closed))
    assert result.objective == result.bound == PUBLISHED[sides][closed]
    assert result.optimal or result.status == "impossible"


@pytest.mark.slow
@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("sides", UNPROVED, ids=str)
def test_reaches_the_published_lengths(sides, closed):
    [(moves, bound)] = swept(rectangle(*sides, closed), [4, 8, 10], [300_000])
    assert moves == UNPROVED[sides][closed] <= bound


@pytest.mark.parametrize("closed", [False, True])
def test_a_penalised_beam_gives_no_bound(closed):
    problem = rectangle(6, 6, closed)
    for moves, bound in swept(problem, [3], [1, 5, 50], penalty=8):
        assert moves <= PUBLISHED[6, 6][closed]
        assert bound == math.inf


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("sides", [(2, 2), (2, 5), (4, 5)], ids=str)
def test_the_border_bound_is_exact_for_a_piece_that_wastes_no_square(sides, closed):
    problem = rectangle(*sides, closed, leaper=(0, 1))
    assert border_bound(build_network(problem, Run()), Run()) == problem.size - (not closed)


@pytest.mark.parametrize(("sides", "bounds"), [((5, 13), (57, 56)), ((6, 6), (29, 28))], ids=str)
def test_the_border_bound_allows_a_path_more_for_its_ends(sides, bounds):
    for closed in False, True:
        bound = border_bound(build_network(rectangle(*sides, closed), Run()), Run())
        assert PUBLISHED[sides][closed] <= bound == bounds[closed]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(60))
def test_the_border_gives_a_true_bound_for_other_pieces(seed):
    problem = random_problem(Random(seed), [4, 5, 6], 36)
    assert border_bound(build_network(problem, Run()), Run()) >= backtracked(problem)


@pytest.mark.slow
@pytest.mark.parametrize("closed", [False, True])
def test_a_wide_board_gets_a_walk_near_its_bound(closed):
    result = longest(rectangle(24, 24, closed), prove=False)
    assert 0.8 * result.bound < result.objective < result.bound < 24 * 24 - 3 * 24


def test_a_time_limit_keeps_the_best_so_far():
    result = longest(rectangle(14, 14, False), time_limit=0.3)
    assert (result.status, result.optimal) == ("found", False)
    assert result.objective <= UNPROVED[14, 14][False] <= result.bound


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("start", [None, (0, 0), (20, 21)], ids=str)
@pytest.mark.parametrize("leaper", [(1, 2), (2, 3)], ids=str)
def test_a_large_board_has_a_walk_before_the_search_proper(closed, start, leaper, monkeypatch):
    def out_of_time(*_):
        raise LimitReached("the time is up")

    monkeypatch.setattr(engine, "_improve", out_of_time)
    problem = rectangle(40, 40, closed, holes=[(1, 1), (21, 23), (22, 24)], leaper=leaper)
    forbidden = [((20, 21), (20 - leaper[0], 21 - leaper[1]))]
    result = longest(problem.replace(start=start, forbidden=forbidden))
    assert (result.status, result.optimal) == ("found", False)
    assert result.objective >= 4


def test_ctrl_c_keeps_the_best_so_far():
    def interrupt(progress):
        if "beam" in progress:
            raise KeyboardInterrupt

    problem, run = rectangle(7, 7, False), Run(progress=interrupt)
    result = conclude(problem, uncrossed(problem, run), "uncrossed", run)
    assert (result.status, result.optimal, run.interrupted) == ("found", False, True)


def test_a_memory_limit_leaves_the_walk_unproved(monkeypatch):
    monkeypatch.setattr(engine, "_BYTES_A_STATE", 10**9)
    monkeypatch.setattr(engine, "_GROWTH", 10**9)
    result = longest(rectangle(9, 9, True))
    assert not result.optimal
    assert result.objective <= PUBLISHED[9, 9][True] <= result.bound < 60


def test_backtracking_takes_over_where_no_diagram_fits(monkeypatch):
    monkeypatch.setattr(engine, "_MOST_MEMORY", 100)
    result = longest(rectangle(6, 6, True))
    assert (result.objective, result.optimal) == (PUBLISHED[6, 6][True], True)


def test_a_low_bound_is_no_proof_until_it_is_met():
    result = longest(rectangle(2, 2, False))
    assert (result.objective, result.bound, result.optimal) == (0, 0, True)


def test_a_board_of_over_30_squares_without_a_cycle():
    assert longest(rectangle(2, 20, True)).status == "impossible"
    assert (
        longest(rectangle(6, 6, True, holes=[(1, 2)]).replace(start=(0, 0))).status == "impossible"
    )


def test_a_hint_needs_no_proof():
    result = longest(rectangle(9, 9, True), prove=False)
    assert not result.optimal
    assert 38 <= result.objective <= PUBLISHED[9, 9][True] < result.bound
