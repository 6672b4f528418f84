"""Few turns and crossings on large boards. Values are worked out again from their definitions."""

import numpy as np
import pytest

import knightstour as kt
from best_tours import value
from knightstour.app.backends.shortcuts import quick_tour
from knightstour.model.network.arrays import build_network, numbered_tour
from knightstour.model.runtime.run import Run
from knightstour.search.optimising import Incumbent
from knightstour.search.rim import engine
from knightstour.search.rim.band import Shape
from knightstour.search.rim.fields import BENT, mates_of, woven_fields

slow = pytest.mark.slow

# The best known: nmamano/MinCrossingsKnightsTour, bounds-2026
FEWEST_TURNS = {
    **{14: 92, 16: 108, 18: 123, 20: 141, 24: 173, 32: 239, 34: 254, 38: 286, 44: 335, 48: 366},
    **{58: 447, 62: 480, 64: 497, 68: 528, 78: 607, 82: 640, 98: 768},
}


def searched(problem, **options):
    """The value of an ordinary tour, and that of the best one from the rim."""
    run = Run(**options)
    best = Incumbent(problem, run)
    best.take(quick_tour(problem, run))
    plain = best.value
    engine.search_rim(build_network(problem, run), best, run, endless=False)
    tour = numbered_tour(problem, best.tour)
    assert kt.verify(problem, tour)
    assert best.value == value(problem, list(tour))
    return plain, best.value


@pytest.mark.parametrize("objective", ["turns", "crossings"])
@pytest.mark.parametrize(
    ("sides", "demands"),
    [
        ((14, 14), {"closed": True}),
        ((13, 15), {}),
        ((12, 17), {"start": (6, 8), "end": (0, 1)}),
        ((16, 13), {"closed": True, "start": (7, 6), "end": (8, 8)}),
    ],
)
@pytest.mark.thorough
def test_keeps_the_demands_and_values_its_tours_rightly(objective, sides, demands, monkeypatch):
    monkeypatch.setattr(engine, "_ROUNDS", 1)
    monkeypatch.setattr(engine, "woven_fields", lambda square: list(woven_fields(square))[::9])
    plain, best = searched(kt.Problem(kt.Board(*sides), minimize=objective, **demands))
    assert best < plain


@pytest.mark.parametrize("side", range(90, 102, 2))
def test_bent_lines_give_every_inner_square_two_knights_moves(side):
    inside = Shape(3, 5, bay=(5, 13)).inside(side, side)
    mates = mates_of(BENT, inside).tolist()
    for square in np.flatnonzero(inside).tolist():
        assert len(set(mates[square])) == 2
        for mate in mates[square]:
            assert square in mates[mate]
            assert abs((mate // side - square // side) * (mate % side - square % side)) == 2


def test_a_time_limit_keeps_the_best_tour_and_the_bound():
    result = kt.solve(kt.Problem(kt.Board(32), closed=True, minimize="turns"), time_limit=0.5)
    assert result.status == "found"
    assert 0 <= result.bound <= FEWEST_TURNS[32]
    assert not result.optimal


@slow
@pytest.mark.parametrize(("side", "known"), FEWEST_TURNS.items())
def test_reaches_the_fewest_known_turns(side, known):
    result = kt.solve(kt.Problem(kt.Board(side), closed=True, minimize="turns"))
    assert 8 * side - 28 <= result.bound <= result.objective <= known


@slow
@pytest.mark.parametrize("side", [50, 76, 96, 98, 100, 102, 154, 200])
def test_reaches_the_published_crossings(side):
    result = kt.solve(kt.Problem(kt.Board(side), closed=True, minimize="crossings"))
    assert (
        4 * side - 2 <= result.bound <= result.objective <= min(9 * side + 7, 19 * side / 3 + 142)
    )
