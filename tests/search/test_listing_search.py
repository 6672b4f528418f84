import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings

import brute_force
import knightstour as kt
from knightstour.app.counting.listing import Listing
from knightstour.model.network.arrays import build_network, numbered_tour
from knightstour.model.runtime.run import Run
from knightstour.search.listing import propagation, walks
from knightstour.search.listing.propagation import path_batches
from strategies import problems


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(problem=problems())
def test_unguided_search_agrees_with_brute_force(compiled, problem):
    run = Run(compiled=compiled)
    batches = path_batches(build_network(problem, run), run)
    listed = [tuple(numbered_tour(problem, path)) for paths in batches for path in paths]
    assert len(set(listed)) == len(listed) == brute_force.count(problem)
    assert set(listed) <= set(brute_force.numbered_tours(problem))


def test_the_guide_comes_first_and_changes_only_the_order():
    run = Run()
    network = build_network(kt.Problem(kt.Board(4, 5)), run)
    plain = np.concatenate(list(path_batches(network, run))).tolist()
    guided = np.concatenate(list(path_batches(network, run, np.array(plain[100])))).tolist()
    assert plain[100] in guided[:2]
    assert sorted(guided) == sorted(plain)


def slow(*row):
    return pytest.param(*row, marks=pytest.mark.slow)


def counted(problem):
    network = build_network(problem, Run())
    assert walks.are_short(network)
    return walks.count_walks(network, Run())


@pytest.mark.parametrize(
    ("side", "total"),  # OEIS A272568
    [(3, 2), (4, 20), (5, 256), slow(8, 121_418), slow(10, 6_077_730), slow(12, 280_783_434)],
)
def test_walks_from_a_corner_have_the_published_number(side, total):
    assert counted(kt.Problem(kt.Board(side), start=(0, 0), length=side + 1)) == total


@pytest.mark.parametrize(
    ("side", "total"),  # OEIS A289181
    [(4, 20), (5, 164), slow(8, 2352), slow(12, 9088)],
)
def test_cycles_of_six_squares_have_the_published_number(side, total):
    assert counted(kt.Problem(kt.Board(side), closed=True, length=6)) == total


@pytest.mark.parametrize(
    "demands",
    [{"closed": True, "length": 20}, {"optional": True}, {"length": 4, "symmetry": "half"}],
)
def test_long_walks_and_symmetric_ones_are_not_counted_by_search(demands):
    assert not walks.are_short(build_network(kt.Problem(kt.Board(5, 10), **demands), Run()))


@pytest.mark.parametrize("telling", [1, 24])
@pytest.mark.parametrize(
    "problem",
    [
        kt.Problem(kt.Board(4, leaper="wazir"), closed=True),
        kt.Problem(kt.Board(4, leaper="wazir"), closed=True, required=[((0, 1), (0, 2))]),
        kt.Problem(kt.Board(4, leaper="wazir"), start=(0, 0)),
        kt.Problem(kt.Board(3, leaper="king")),
        kt.Problem(kt.Box(2, 2, 2, leaper="wazir")),
    ],
    ids=repr,
)
def test_images_of_cycles_stand_in_for_their_search(problem, telling, compiled, monkeypatch):
    monkeypatch.setattr(propagation, "_TELLING", telling)
    run = Run(compiled=compiled)
    network = build_network(problem, run)
    searched = np.concatenate(list(Listing(problem, "dfs", Run()))).tolist()
    for guide in None, np.array(searched[-1]):
        listed = np.concatenate(list(path_batches(network, run, guide))).tolist()
        assert sorted(listed) == sorted(searched)
    assert searched[-1] in listed[:2]


def test_the_second_thread_changes_no_order(monkeypatch):
    monkeypatch.setattr(propagation, "BATCH", 200)
    network = build_network(kt.Problem(kt.Board(5)), Run())
    alone, helped = (list(path_batches(network, Run(compiled=each))) for each in (False, True))
    assert np.array_equal(np.concatenate(alone), np.concatenate(helped))
