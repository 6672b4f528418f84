import random
import signal
import subprocess
import sys
from itertools import pairwise

import pytest
from ortools.sat.python import cp_model

import knightstour as kt
from knightstour.app.solving import answer
from knightstour.model.cpsat.objective import ScaledObjective
from knightstour.model.runtime.run import Run

HARD = kt.Problem(kt.Board(8), closed=True, minimize="crossings")


def press_ctrl_c_at(word):
    def progress(text):
        if word in text:
            signal.raise_signal(signal.SIGINT)

    return progress


@pytest.mark.parametrize("backend", ["cpsat", "cpsat-textbook", "cpsat-hinted"])
def test_ctrl_c_keeps_the_best_tour(backend):
    run = Run(progress=press_ctrl_c_at("best"), time_limit=100)
    result = answer(HARD, backend, run)
    assert run.interrupted
    assert (result.status, result.optimal) == ("found", False)
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_ctrl_c_is_raised_where_there_is_no_tour_yet():
    with pytest.raises(KeyboardInterrupt):
        kt.solve(kt.Board(30), backend="cpsat", progress=press_ctrl_c_at("cycles"))


def test_the_time_limit_keeps_the_best_tour():
    result = kt.solve(HARD, backend="cpsat", time_limit=1.5)
    assert (result.status, result.optimal) == ("found", False)
    assert (result.bound or 0) <= 69 <= result.objective


@pytest.mark.parametrize("backend", ["cpsat", "cpsat-textbook"])
def test_the_time_limit_stops_the_building(backend):
    result = kt.solve(kt.Board(200), backend=backend, time_limit=0.05)
    assert (result.status, result.reason) == ("unknown", "the time limit of 0.05 s was reached")


def test_value_and_bound_are_reported():
    lines = []
    problem = kt.Problem(kt.Board(6), closed=True, minimize="turns")
    result = kt.solve(problem, backend="cpsat", progress=lines.append)
    assert any(line.startswith(f"best {result.objective}, bound ") for line in lines)


def test_a_clash_with_highspy_is_named():
    script = (
        "import sys, knightstour as kt\n"
        "sys.modules.update({'highspy': sys, 'ortools': None})\n"
        "assert kt.solve(kt.Board(5)).tour\n"
        "kt.solve(kt.Board(5), backend='cpsat')"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "cannot be loaded beside highspy" in done.stderr.splitlines()[-1]


def costly_model(scale):
    """A cost on each arc, and the least total of all the tours."""
    model, rng = kt.TourModel(kt.Problem(kt.Board(5), start="a1")), random.Random(1)
    costs = {arc: scale * rng.randrange(1, 99) for arc in model.problem.graph.to_directed().edges}
    model.cp.minimize(sum(cost * model.arc(*arc) for arc, cost in costs.items()))
    tours = kt.tours(model.problem)
    return model, min(sum(costs[arc] for arc in pairwise(tour)) for tour in tours)


@pytest.mark.parametrize("scale", [1, 0.25])
def test_a_tour_within_the_users_gap_is_not_called_the_best(scale):
    model, least = costly_model(scale)
    result = model.solve(parameters={"relative_gap_limit": 10.0, "linearization_level": 0})
    assert result.bound <= least < result.objective
    assert not result.optimal


@pytest.mark.parametrize("sense", [1, -1])
def test_a_reported_bound_is_never_tightened(sense):
    cp = cp_model.CpModel()
    terms = {cp.new_bool_var("").index: cost for cost in (3, 4)}
    assert ScaledObjective(terms, 2, sense).set_on(cp).bound(5.0) == 5
    rounded = ScaledObjective({0: 1e-300, 1: 1 / 3}, 0, sense).set_on(cp)
    assert sense * rounded.bound(1 / 3) < sense * (1 / 3)


@pytest.mark.parametrize("backend", ["auto", "cpsat", "cpsat-textbook", "cpsat-hinted"])
@pytest.mark.parametrize(
    ("demands", "sense"), [({"minimize": "turns"}, 1), ({"longest": True, "uncrossed": True}, -1)]
)
def test_solve_shows_each_better_tour(backend, demands, sense):
    problem, seen = kt.Problem(kt.Board(4, 5), **demands), []
    result = kt.solve(problem, backend=backend, on_tour=seen.append)
    values = [sense * each.objective for each in seen]
    assert values == sorted(set(values), reverse=True)
    assert [kt.verify(problem, each.tour).objective for each in seen] == [sense * v for v in values]
    assert seen[-1].objective == result.objective
    assert len(seen) > 1 or backend != "cpsat"


def test_with_no_objective_solve_shows_its_one_tour():
    seen = []
    results = [kt.solve(kt.Board(side), on_tour=seen.append) for side in (4, 5)]
    assert seen == results[1:]
