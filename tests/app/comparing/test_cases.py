import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import knightstour as kt
from knightstour.app.comparing.cases import Variations, fingerprint
from knightstour.app.comparing.problem_sets import named_problems
from strategies import problems


def cases(given, seeds=(0,), all_starts=False, random_starts=False, holes=None):
    return Variations(list(seeds), all_starts, random_starts, holes).cases(named_problems(given), 1)


@pytest.mark.parametrize(
    ("given", "names"),
    [
        ("5..7", ["5x5", "6x6", "7x7"]),
        ("6..11:2", ["6x6", "8x8", "10x10"]),
        ("3x4..5x4", ["3x4", "4x4", "5x4"]),
        (["6", "6x6", kt.Board(6)], ["6x6"]),
        ({"mine": kt.Board(3)}, ["mine"]),
        (nx.path_graph(3), ["graph of 3"]),
        ([kt.Board(3, holes=[h]) for h in ("a1", "a2")], ["3x3, 1 hole", "3x3, 1 hole #2"]),
    ],
)
def test_problems_get_one_name_each(given, names):
    assert [case.name for case in cases(given)] == names


@pytest.mark.parametrize("given", ["9..5", "3x4..5x9", "5..9:0", "1..99999", "0..3", "8x", 8])
def test_what_is_no_set_of_problems_is_refused(given):
    with pytest.raises(ValueError, match=r"range|rows|Board"):
        cases(given)


def test_too_many_runs_are_refused_before_they_are_listed():
    with pytest.raises(ValueError, match="up to 1,000,000 runs"):
        cases("20000", all_starts=True)


@given(problems())
def test_all_starts_are_those_that_the_problem_allows(problem):
    def allowed(node):
        try:
            return bool(problem.replace(start=node))
        except ValueError:
            return False

    starts = [case.posed().start for case in cases(problem, all_starts=True)]
    assert starts == list(filter(allowed, problem.graph))
    assert cases(problem, random_starts=True)[0].start in starts


@given(problems(), problems())
def test_different_problems_have_different_fingerprints(one, other):
    assert one == other or fingerprint(one) != fingerprint(other)
    assert fingerprint(one) == fingerprint(one.replace())


@given(st.integers(4, 9), st.integers(4, 9), st.integers(1, 8), st.integers(0, 99))
def test_random_holes_spare_the_demands_and_keep_the_colours_level(rows, cols, count, seed):
    problem = kt.Problem(kt.Board(rows, cols), start=(0, 0), end=(1, 1), clues={3: (2, 0)})
    (case,) = cases(problem, [seed], holes=count)
    board = case.posed().board
    assert board.holes == set(case.holes)
    assert len(board.holes) == count
    assert abs(sum((-1) ** (row + col) for row, col in board)) <= 1


def test_each_seed_draws_its_own_holes_and_start_every_time():
    def drawn():
        return [(c.holes, c.start) for c in cases("10", range(5), random_starts=True, holes="4%")]

    assert drawn() == drawn()
    assert len({holes for holes, _ in drawn()}) == 5
    assert len({start for _, start in drawn()}) > 1
    assert {len(holes) for holes, _ in drawn()} == {4}
