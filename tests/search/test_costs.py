"""Cheap tours: values and bounds against every walk of small graphs, and against known optima."""

import math
import random
from fractions import Fraction
from itertools import combinations, pairwise, permutations

import networkx as nx
import numpy as np
import pytest

import knightstour as kt
from knightstour.model.network.arrays import build_network
from knightstour.model.objectives import arc_weights
from knightstour.model.runtime.run import Run
from knightstour.search.costs.engine import Search, cheaper_tours

WEIGHTS = [
    lambda rng: rng.randint(1, 30),
    lambda rng: rng.randint(-9, 9),
    lambda rng: rng.random(),
    lambda rng: rng.choice([1, 2, 3, 2**63]),
    lambda rng: 2**60 + rng.randint(0, 999),
    lambda rng: Fraction(rng.randint(1, 30), 7),
]


def small_problem(seed):
    """Any mixture of the demands, on up to seven nodes. A planted tour meets them."""
    rng = random.Random(seed)
    size, closed = rng.randint(3, 7), rng.random() < 0.5
    graph = nx.gnp_random_graph(size, 0.7, seed, directed=rng.random() < 0.5)
    walk = rng.sample(range(size), size)
    planted = list(pairwise(walk + walk[:closed]))
    graph.add_edges_from(planted)
    weight = WEIGHTS[seed % len(WEIGHTS)]
    nx.set_edge_attributes(graph, {move: weight(rng) for move in graph.edges}, "weight")
    others = [(a, b) for a, b in graph.edges if {(a, b), (b, a)}.isdisjoint(planted)]
    demands = {
        "start": walk[0],
        "end": walk[-1],
        "required": rng.sample(planted, rng.randint(1, 2)),
        "forbidden": others[:1],
        "one_way": planted[:1],
        "optional": rng.choice([True, rng.sample(walk, 2)]),
    }
    chosen = {name: value for name, value in demands.items() if rng.random() < 0.35}
    return kt.Problem(graph, closed=closed, minimize="weight", **chosen), walk


def arcs_of(problem, walk):
    return list(pairwise((*walk, *walk[: problem.closed])))


def every_tour(problem):
    """With its exact weight."""
    graph = problem.graph
    needed = set() if problem.optional is True else set(graph) - set(problem.optional or ())
    barred = {*problem.forbidden, *((b, a) for a, b in (*problem.forbidden, *problem.one_way))}
    for length in range(3 if problem.closed else 1, problem.size + 1):
        for walk in permutations(graph, length):
            arcs = arcs_of(problem, walk)
            if (
                needed <= set(walk)
                and problem.start in (None, walk[0])
                and problem.end in (None, walk[-1])
                and all(graph.has_edge(*arc) and arc not in barred for arc in arcs)
                and all((a, b) in arcs or (b, a) in arcs for a, b in problem.required)
            ):
                yield walk, sum(Fraction(graph.edges[arc]["weight"]) for arc in arcs)


def searched(problem, walk, **settings):
    run = Run(**settings)
    network = build_network(problem, run)
    return Search(network, arc_weights(network, run), np.array(walk, np.int32), run)


@pytest.mark.parametrize(
    "seed", [*range(60), *(pytest.param(s, marks=pytest.mark.slow) for s in range(60, 360))]
)
def test_no_tour_beats_the_bound_and_no_better_one_is_ruled_out(seed):
    problem, walk = small_problem(seed)
    tours, search = dict(every_tour(problem)), searched(problem, walk, compiled=True)
    for _ in range(2):
        for _ in search.round():
            held = tours[tuple(search.tour.tolist())]
            assert search.best.objective == pytest.approx(held, rel=1e-15)
            assert search.best.bound is None or search.best.bound <= min(tours.values())
            left = set(zip(*search.remaining_network().arcs(), strict=True))
            for tour, weight in tours.items():
                assert weight >= held or left.issuperset(arcs_of(problem, tour))


def test_the_bound_and_the_search_mostly_meet_on_small_graphs():
    """So a bound of one more would fail the test above."""
    problems = [small_problem(seed)[0] for seed in range(0, 180, 6)]
    results = [kt.solve(problem, backend="costs") for problem in problems]
    for problem, result in zip(problems, results, strict=True):
        assert result.bound <= min(weight for _, weight in every_tour(problem)) <= result.objective
    assert sum(result.optimal for result in results) >= 20


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_a_planted_tour_is_found_and_proved(kind, compiled):
    rng, graph = random.Random(1), nx.complete_graph(9, kind)
    nx.set_edge_attributes(graph, {move: rng.randint(5, 9) for move in graph.edges}, "weight")
    nx.add_cycle(graph, rng.sample(range(9), 9), weight=2)
    search = searched(kt.Problem(graph, closed=True), range(9), compiled=compiled)
    for _ in range(2):
        list(search.round())
    assert (search.best.objective, search.best.bound, search.best.optimal) == (18, 18, True)


def points(size, seed=0, scale=1000):
    rng, graph = random.Random(seed), nx.Graph()
    places = [(scale * rng.random(), scale * rng.random()) for _ in range(size)]
    for a, b in combinations(range(size), 2):
        graph.add_edge(a, b, weight=round(math.dist(places[a], places[b])))
    return graph


def costly_board(side, kind):
    rng, graph = random.Random(0), kind(kt.Problem(kt.Board(side)).graph)
    nx.set_edge_attributes(graph, {move: rng.randint(1, 100) for move in graph.edges}, "weight")
    return kt.Problem(graph, closed=True, minimize="weight")


@pytest.mark.parametrize(
    "demands", [{"closed": True}, {"start": 3}, {"closed": True, "optional": range(9)}], ids=str
)
def test_the_default_proves_what_plain_cpsat_does(demands):
    problem = kt.Problem(points(18), minimize="weight", **demands)
    ours, plain = kt.solve(problem), kt.solve(problem, backend="cpsat")
    assert (ours.objective, ours.bound, ours.optimal) == (plain.objective, plain.bound, True)


@pytest.mark.parametrize(("kind", "gap"), [(nx.Graph, 1.01), (nx.DiGraph, 1.03)])
def test_a_board_comes_close_to_its_bound_and_a_seed_fixes_the_tours(kind, gap):
    heard = [[], []]
    for tours in heard:
        result = kt.solve(costly_board(12, kind), backend="costs", seed=3, on_tour=tours.append)
    assert result.objective <= gap * result.bound
    assert [each.tour for each in heard[0]] == [each.tour for each in heard[1]]
    assert len(heard[0]) > 1


def test_huge_weights_do_not_drown_the_others():
    graph = points(30)
    plain = kt.solve(kt.Problem(graph, closed=True, minimize="weight"), backend="costs")
    made = set(map(frozenset, arcs_of(plain.problem, list(plain.tour))))
    for move in [move for move in graph.edges if frozenset(move) not in made][::3]:
        graph.edges[move]["weight"] = 10**30
    result = kt.solve(kt.Problem(graph, closed=True, minimize="weight"), backend="costs")
    assert plain.bound * 0.99 <= result.bound <= result.objective <= plain.objective


def test_costs_by_arc_need_no_weights_and_no_directed_graph():
    problem, run = kt.Problem(kt.Board(3, 4)), Run()
    network, numbers = build_network(problem, run), {v: k for k, v in enumerate(problem.board)}
    tails, heads = network.arcs()
    tours = [[numbers[square] for square in tour] for tour in kt.tours(problem)]
    least = min(sum(a * (b % 5) for a, b in pairwise(tour)) for tour in tours)
    *_, last = cheaper_tours(network, tails * (heads % 5), np.array(tours[0], np.int32), run)
    assert last.bound <= least == last.objective


def test_ctrl_c_answers_with_the_best_tour():
    heard = []

    def on_tour(result):
        heard.append(result.objective)
        if len(heard) == 2:
            raise KeyboardInterrupt

    result = kt.solve(costly_board(12, nx.DiGraph), on_tour=on_tour)
    assert result.objective == heard[1] < heard[0]


@pytest.mark.parametrize("backend", ["auto", "cpsat", "cpsat-textbook", "costs"])
@pytest.mark.parametrize("whole", [int, np.int64])
@pytest.mark.parametrize("seed", range(3))
def test_weights_near_2_to_the_60_give_the_optimum_or_no_proof(seed, whole, backend):
    rng, graph = random.Random(seed), nx.complete_graph(6)
    extras = {move: rng.randint(0, 9) for move in graph.edges}
    nx.set_edge_attributes(graph, {m: whole(2**60 + x) for m, x in extras.items()}, "weight")
    walks = permutations(graph)
    least = 5 * 2**60 + min(sum(extras[min(m), max(m)] for m in pairwise(w)) for w in walks)
    result = kt.solve(kt.Problem(graph, minimize="weight"), backend=backend)
    assert result.bound <= least <= result.objective
    assert not result.optimal or result.objective == least
