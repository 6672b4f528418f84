from itertools import islice

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import brute_force
import knightstour as kt
from best_tours import is_symmetric
from contract import every_walk, meets
from knightstour.app.counting.listing import tours
from knightstour.model.checker import CheckFailed, batch
from knightstour.model.checker.batch import BatchChecker
from knightstour.model.runtime.run import Run
from strategies import problems


def passes(checker, *walks):
    paths = np.array([[checker.numbers[node] for node in walk] for walk in walks], np.int32)
    try:
        checker.check(paths, "test")
    except CheckFailed:
        return False
    return True


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(problem=problems(), data=st.data())
def test_passes_exactly_the_tours_that_meet_the_demands(compiled, problem, data):
    checker = BatchChecker(problem, Run(compiled=compiled))
    right = list(brute_force.numbered_tours(problem))
    walks = list(brute_force.numbered_tours(kt.Problem(problem.board or problem.graph)))[:30]
    walks.append(tuple(data.draw(st.permutations(checker.nodes))))
    walks += [(*walk[:-1], walk[-3]) for walk in walks[:3] if len(walk) > 2]
    for walk in walks:
        assert passes(checker, *right[:2], walk, *right[:1]) == (walk in right)


@pytest.mark.parametrize("symmetry", ["half", "quarter"])
def test_symmetry_is_checked(symmetry):
    problem = kt.Problem(kt.Board(6), closed=True, symmetry=symmetry)
    checker = BatchChecker(problem, Run())
    walks = [*tours(problem), *tours(problem.replace(symmetry="half"))]
    walks += islice(tours(problem.replace(symmetry=None)), 30)
    verdicts = [passes(checker, walk) for walk in walks]
    assert verdicts == [is_symmetric(problem, list(walk)) for walk in walks]
    assert set(verdicts) == {True, False}


def test_a_demand_that_it_does_not_know_goes_to_the_full_checker():
    problem = kt.Problem(kt.Board(3, 4), longest=True, uncrossed=True)
    crossed = next(tours(problem.board))
    assert passes(BatchChecker(kt.Problem(problem.board), Run()), crossed)
    assert not passes(BatchChecker(problem, Run()), crossed)


def test_long_tours_are_checked_too():
    problem = kt.Problem(kt.Board(1, 2000, leaper=(0, 1)))
    checker, walk = BatchChecker(problem, Run()), list(problem.board)
    assert passes(checker, walk)
    assert not passes(checker, walk, walk[1:] + walk[:1])


@pytest.mark.parametrize("row", [[0, 1], [0, 1, 3], [-1, 0, 1]])
def test_numbers_that_name_no_walk(row):
    checker = BatchChecker(kt.Problem(kt.Board(1, 3, leaper=(0, 1))), Run())
    with pytest.raises(CheckFailed, match="no walk"):
        checker.check(np.array([row], np.int32), "test")


@pytest.mark.parametrize("largest_table", [0, 1024])
@pytest.mark.parametrize(
    "demands",
    [
        {"optional": True, "closed": True, "one_way": [("a1", "b2")]},
        {"optional": ["a1", "b1"], "end": "b2"},
        {"optional": True, "clues": {3: "a1"}, "required": [("a1", "b2")]},
        {"length": 3, "via": ["a1", "b2"]},
        {"closed": True, "via": ["a1", "b2", "a2"]},
    ],
    ids=repr,
)
def test_directed_and_partial_walks_are_checked_in_bulk(demands, largest_table, monkeypatch):
    """Right walks must pass without `verify`, which here rejects everything."""
    problem = kt.Problem(kt.Board(2, 2, leaper="king"), **demands)
    monkeypatch.setattr(batch, "LARGEST_TABLE", largest_table)
    monkeypatch.setattr(batch, "has_graph", lambda _: False)
    monkeypatch.setattr(batch, "verify", lambda *_: kt.Verdict(False, "wrong"))
    checker, walks = BatchChecker(problem, Run()), every_walk(problem.board)
    assert [passes(checker, walk) for walk in walks] == [meets(problem, walk) for walk in walks]
