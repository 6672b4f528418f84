import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import knightstour as kt
from best_tours import DEMANDING, best_tours, clued_problems
from brute_force import count
from contract import solutions
from knightstour.app.puzzles import puzzle, uniqueness
from knightstour.model.runtime.run import Run
from strategies import problems

KING = kt.Board(2, 3, leaper="king")


@settings(max_examples=60)
@given(problem=problems() | clued_problems() | st.one_of(*DEMANDING.values()))
def test_uniqueness_agrees_with_brute_force(problem):
    found = uniqueness(problem, Run())
    assert found.solutions == ("none", "one", "several")[min(2, len(best_tours(problem)[1]))]
    if found.solutions == "several":
        assert found.second != found.result.tour
        assert kt.verify(problem, found.second).objective == pytest.approx(found.result.objective)


def test_a_cycle_counts_once_until_something_numbers_it():
    ring = kt.Problem(kt.Board(3, holes=["b2"]), closed=True)
    assert str(uniqueness(ring, Run())) == "exactly one solution"
    assert str(uniqueness(ring.replace(start="a1"), Run())) == "several solutions"
    assert puzzle(ring) == ring


def test_a_large_board_has_several():
    assert uniqueness(kt.Problem(kt.Board(24), closed=True), Run()).solutions == "several"


def test_a_limit_gives_no_verdict():
    assert uniqueness(kt.Problem(kt.Board(8)), Run(time_limit=0)).solutions == "unknown"
    with pytest.raises(kt.LimitReached):
        puzzle(kt.Board(20), time_limit=0.2)


@settings(max_examples=20)
@given(problem=problems() | clued_problems(), seed=st.integers(0, 9))
def test_puzzles_are_unique_and_minimal(problem, seed):
    if not count(problem):
        with pytest.raises(ValueError, match="no tour to set a puzzle on"):
            puzzle(problem, seed=seed)
        return
    posed = puzzle(problem, seed=seed)
    assert posed.replace(clues=problem.clues) == problem
    assert count(posed) == 1
    for dropped in posed.clues:
        rest = {step: node for step, node in posed.clues.items() if step != dropped}
        assert count(posed.replace(clues=rest)) > 1


def test_an_independent_search_finds_one_solution():
    posed = puzzle(kt.Problem(kt.Board(6), closed=True), seed=3)
    assert len(list(kt.tours(posed))) == 1


@pytest.mark.parametrize(
    "problem",
    [
        kt.Problem(kt.Board(3, 4, wrap="cylinder"), strictly_open=True),
        kt.Problem(kt.Board(2, 5, wrap="torus"), closed=True, symmetry="mirror"),
        kt.Problem(kt.Box(2, 2, 3, leaper="wazir"), closed=True),
        kt.Problem(kt.Board(3, 3, leaper=[(1, 2), (0, 1)]), symmetry="half"),
        kt.Problem(kt.Board(2, 4, leaper="king"), closed=True, magic=True),
        kt.Problem(KING, closed=True, one_way=[("a1", "b1")], via=["b2", "c1"]),
        kt.Problem(KING, length=4),
        kt.Problem(KING, optional=["a1", "b2"]),
        kt.Problem(KING, optional=True, closed=True),
    ],
    ids=repr,
)
def test_other_boards_and_demands(problem):
    posed = puzzle(problem)
    assert posed.replace(clues={}) == problem
    assert len(solutions(posed)) == 1
    for dropped in posed.clues:
        rest = {step: node for step, node in posed.clues.items() if step != dropped}
        assert len(solutions(posed.replace(clues=rest))) > 1


@pytest.mark.parametrize(
    ("problem", "gap"),
    [
        (kt.Problem(kt.Board(3, 4)), 0),
        (kt.Problem(kt.Board(3, 4), start="a3"), 2),
        (kt.Problem(kt.Board(3, holes=["b2"]), closed=True), 3),
        (kt.Problem(kt.Board(3, leaper="king"), length=7), 2),
    ],
    ids=repr,
)
def test_no_clue_is_spare_within_the_gap(problem, gap):
    def fits(posed):
        given = {*posed.clues, *([1] if posed.start else [])}
        steps = range(1, (posed.length or posed.size) + 1)
        marks = "".join("x" if step in given else "." for step in steps)
        return "." * (gap + 1) not in marks and len(solutions(posed)) == 1

    posed = puzzle(problem, gap=gap)
    assert fits(posed)
    for dropped in posed.clues:
        assert not fits(posed.replace(clues={k: v for k, v in posed.clues.items() if k != dropped}))


def test_the_seed_chooses_the_puzzle():
    first, again, other = (puzzle(kt.Board(5), seed=seed) for seed in (1, 1, 2))
    assert first == again != other


def test_a_whole_tour_is_thinned_out():
    tour = kt.solve(kt.Board(5)).tour
    posed = puzzle(kt.Problem(kt.Board(5), clues=dict(enumerate(tour, 1))))
    assert len(posed.clues) < 10
    assert kt.solve(posed).tour == tour


def test_no_objective():
    with pytest.raises(ValueError, match="no objective"):
        puzzle(kt.Problem(kt.Board(5), longest=True))
