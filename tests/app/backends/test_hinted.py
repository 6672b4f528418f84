import pytest

import knightstour as kt
from best_tours import turns
from knightstour.app.backends import cpsat
from knightstour.search.local import engine


def solve(side, **demands):
    return kt.solve(kt.Problem(kt.Board(side), **demands), backend="cpsat-hinted", time_limit=100)


@pytest.mark.parametrize(
    ("side", "demands", "backend"),
    [
        (30, {"closed": True}, "cpsat-hinted"),
        (8, {"clues": {1: "a1", 2: "b3", 3: "c5"}}, "cpsat-hinted"),
        (6, {"minimize": "turns", "closed": True}, "cpsat-hinted"),
        (6, {"symmetry": "half", "closed": True}, "cpsat"),
        (4, {}, "cpsat"),
    ],
)
def test_says_what_ran(side, demands, backend):
    assert solve(side, **demands).backend == backend


def test_the_longest_cycle_of_an_odd_board():
    result = solve(21, closed=True, longest=True)
    assert (result.objective, result.optimal) == (440, True)


def test_an_annealed_tour_is_handed_to_cpsat(monkeypatch):
    monkeypatch.setattr(cpsat, "_FIRST_LOOK", 0)
    monkeypatch.setattr(engine, "_FIRST_COOLING", 100)
    result = solve(5, start="a1", minimize="turns")
    best = min(turns(list(tour), False) for tour in kt.tours(kt.Problem(kt.Board(5), start="a1")))
    assert (result.objective, result.optimal) == (best, True)


def test_an_uncrossed_path_is_handed_to_cpsat():
    result = solve(5, longest=True, uncrossed=True)
    assert (result.objective, result.optimal, result.backend) == (10, True, "cpsat-hinted")
