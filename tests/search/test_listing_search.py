import numpy as np
from hypothesis import HealthCheck, given, settings

import brute_force
import knightstour as kt
from knightstour.model.network.arrays import build_network, numbered_tour
from knightstour.model.runtime.run import Run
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
