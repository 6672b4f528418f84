from collections import Counter

import pytest
from hypothesis import given

import brute_force
import knightstour as kt
from knightstour.app.counting.count import sample
from knightstour.app.counting.listing import tours
from knightstour.search.sweep import tables
from strategies import problems


@pytest.mark.parametrize(
    ("problem", "total"),
    [
        (kt.Problem(kt.Board(5, 5), start=(0, 0)), 304),
        (kt.Problem(kt.Board(3, 12), closed=True), 176),
        pytest.param(kt.Problem(kt.Board(6, 6), closed=True), 9862, marks=pytest.mark.slow),
        (kt.Problem(kt.Board(3, 7)), 104),
        (kt.Problem(kt.Board(5, 5), start=(0, 0), clues={2: (1, 2)}), 152),
    ],
    ids=repr,
)
def test_samples_are_uniform(problem, total):
    each = 3 if total > 1000 else 30
    drawn = Counter(sample(problem, each * total, seed=1))
    every = list(tours(problem))
    assert len(every) == total
    assert drawn.keys() <= set(every)
    chi_squared = sum((drawn[tour] - each) ** 2 / each for tour in every)
    assert abs(chi_squared - (total - 1)) < 3.5 * (2 * (total - 1)) ** 0.5


@given(problems())
def test_draws_only_tours_and_none_if_there_are_none(problem):
    drawn, every = sample(problem, 3), set(brute_force.numbered_tours(problem))
    assert len(drawn) == (3 if every else 0)
    assert {tuple(tour) for tour in drawn} <= every


def test_the_seed_alone_decides(monkeypatch):
    monkeypatch.setattr(tables, "BLOCK", 1000)  # so that the threads share the steps
    problem = kt.Problem(kt.Board(5, 8), closed=True)
    drawn = sample(problem, 5, seed=3, workers=1)
    assert sample(problem, 5, seed=3, workers=2) == drawn != sample(problem, 5, seed=4)


def test_samples_among_more_tours_than_a_word_can_number():
    assert len(set(sample(kt.Problem(kt.Board(3, 100), closed=True), 20))) == 20


def test_the_number_is_checked():
    assert sample(kt.Board(5, 5), 0) == []
    for number in (-1, 10**12, 1.5):
        with pytest.raises(ValueError, match="number of tours"):
            sample(kt.Board(5, 5), number)
