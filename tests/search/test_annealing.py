from functools import partial

import pytest
from hypothesis import given, settings

import knightstour as kt
from best_tours import DEMANDING, best_tours, value
from knightstour.model.cpsat.backends import any_tour
from knightstour.model.gate import conclude
from knightstour.model.network.arrays import numbered_tour
from knightstour.model.runtime.run import Run
from knightstour.search import annealing
from knightstour.search.optimising import optimise


def anneal(problem, coolings, **options):
    """The tour before and after. The gate holds the value that annealing claims to its own."""
    run, first = Run(**options), any_tour(problem.replace(minimize=None), Run())
    stages = [partial(annealing.anneal_tour, coolings=coolings)]
    result = conclude(problem, optimise(problem, first, lambda *_: stages, run), "annealing", run)
    return list(numbered_tour(problem, first.path)), list(result.tour)


@settings(max_examples=25)
@given(problem=DEMANDING["turns"] | DEMANDING["crossings"])
def test_keeps_every_demand_and_gets_no_worse(problem):
    problem = problem.replace(clues={})
    if best_tours(problem)[1]:
        before, after = anneal(problem, 1, compiled=True)
        assert value(problem, after) <= value(problem, before)


def test_the_same_interpreted_and_compiled(monkeypatch):
    monkeypatch.setattr(annealing, "_FIRST_COOLING", 3000)
    problem = kt.Problem(kt.Board(8), start="a1", minimize="turns")
    before, after = anneal(problem, 2, compiled=False)
    assert anneal(problem, 2, compiled=True)[1] == after != before


@pytest.mark.parametrize(("objective", "best"), [("crossings", 69), ("turns", 45)])
def test_reaches_the_published_optima(objective, best):
    """Knuth, TAOCP pre-fascicle 8A, answers 158 and 160."""
    problem = kt.Problem(kt.Board(8), closed=True, minimize=objective)
    assert value(problem, anneal(problem, 6)[1]) == best
