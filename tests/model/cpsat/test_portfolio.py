"""The strategies that share a model's time: an outside improver, windows and numbered walks."""

import random
from itertools import islice, pairwise

import networkx as nx
import numpy as np
import pytest

import knightstour as kt
from contract import solutions
from knightstour.app.modelling import Snapshot
from knightstour.model.cpsat.solver import Answer
from knightstour.model.cpsat.strategies.parameters import BARE
from knightstour.model.cpsat.strategies.portfolio import Portfolio
from knightstour.model.cpsat.strategies.windows import Windows
from knightstour.model.runtime.run import Run


def test_an_outside_improver_counts_only_where_the_model_confirms_it():
    model, given, heard = kt.TourModel(kt.Problem(kt.Board(3, 4), start="a3")), [], []
    paths = [np.array([4 * r + c for r, c in tour], np.int32) for tour in kt.tours(model.problem)]
    model.cp.add(model.step("d1") != paths[0].tolist().index(11) + 1)
    model.cp.minimize(model.step("d1"))

    def improver(best, effort):
        given.append(best)
        return [[path] for path in paths]

    Portfolio(Snapshot(model).formulation, Run(), improver=improver).solve(heard.append)
    assert [each.path.tolist() for each in heard] == [paths[1].tolist()]
    assert [best is None for best in given] == [True, False]


def priced(problem, seed, literal="arc"):
    """A model with a cost on each move, and the function that gives a tour's cost."""
    model, rng, graph = kt.TourModel(problem), random.Random(seed), problem.graph
    costs = {(a, b): rng.randint(-9, 99) for a in graph for b in graph[a]}
    model.cp.minimize(sum(cost * getattr(model, literal)(*move) for move, cost in costs.items()))

    def cost_of(tour):
        moves = list(pairwise([*tour, *list(tour)[: problem.closed]]))
        back = [(b, a) for a, b in moves if (b, a) in costs and literal == "uses"]
        return sum(costs[move] for move in moves + back)

    return model, cost_of


def windows_on(model, seed, aims_at_steps=False):
    formulation, run = Snapshot(model).formulation, Run(seed=seed)
    formulation.solve(run, {**BARE, "stop_after_first_solution": True})
    formulation.answer = Answer(formulation.answer.values)
    return formulation, Windows(formulation, run, aims_at_steps), run


SMALL = [
    kt.Problem(kt.Board(3, 4)),
    kt.Problem(kt.Board(4, leaper=(0, 1)), closed=True, start="a1"),
    kt.Problem(kt.Board(4), length=6),
    kt.Problem(kt.Board(3, 4), closed=True, start="a1", optional=True),
    kt.Problem(nx.gnp_random_graph(7, 0.7, seed=1, directed=True), closed=True, start=0),
    kt.Problem(nx.path_graph(2)),
]


@pytest.mark.parametrize("literal", ["arc", "uses"])
@pytest.mark.parametrize("problem", SMALL, ids=range(len(SMALL)))
def test_values_and_bounds_agree_with_brute_force(problem, literal):
    (model, cost_of), seen = priced(problem, 1, literal), []
    least = min(map(cost_of, solutions(problem)))
    result = model.solve(on_tour=seen.append)
    assert (result.objective, result.bound, result.optimal) == (least, least, True)
    for each in seen:
        assert each.objective == cost_of(each.tour)
        assert each.bound is None or each.bound <= least


@pytest.mark.parametrize("problem", SMALL, ids=range(len(SMALL)))
def test_every_window_gives_a_tour_and_proves_nothing(problem):
    model, cost_of = priced(problem, 2)
    formulation, windows, run = windows_on(model, 0)
    squares, tours = list(problem.graph), list(map(list, solutions(problem)))
    for kind in windows.kinds:
        kind.size = problem.size / 2
    for answer in islice(windows.improve(9), 8):
        tour = [squares[node] for node in formulation.path(answer.values)]
        assert tour in tours
        assert formulation.objective.value(answer.values) == cost_of(tour) <= formulation.value()
        assert (answer.bound, answer.settled) == (None, False)
        formulation.hear(answer, run)


def test_the_bound_of_several_cycles_is_reached_where_they_are_one():
    graph = nx.complete_graph(5, nx.DiGraph)
    model = kt.TourModel(kt.Problem(graph, closed=True))
    model.cp.minimize(sum((b - a) % 5 * model.arc(a, b) for a, b in graph.edges))
    formulation, windows, _ = windows_on(model, 0)
    bounding, merged = windows.merge(1)
    assert (bounding.bound, bounding.values, bounding.settled) == (5, None, False)
    assert formulation.objective.value(merged.values) == 5


def test_merged_cycles_keep_the_rules_and_come_near_the_bound():
    model, cost_of = priced(kt.Problem(kt.Board(16), closed=True, start="a1"), 3)
    model.cp.add(model.arc("h8", "j9") == 1)
    result = Portfolio(Snapshot(model).formulation, Run(), effort=0.2).solve()
    tour = [divmod(node, 16) for node in result.path.tolist()]
    assert kt.verify(model.problem, tour)
    assert ((8, 7), (7, 9)) in pairwise(tour)
    assert result.bound <= result.objective == cost_of(tour) < 1.1 * result.bound


@pytest.mark.thorough
def test_a_large_board_with_costs_gets_a_tour_at_once_and_then_one_that_heeds_them():
    model, cost_of = priced(kt.Problem(kt.Board(34), closed=True, start="a1"), 3)
    news = []

    def stop_at_the_second(result):
        news.append(result)
        if len(news) == 2:
            raise KeyboardInterrupt

    model.solve(on_tour=stop_at_the_second)
    first, second = news
    assert first.statistics["deterministic_time"] < 0.5
    assert second.objective == cost_of(list(second.tour)) < 0.6 * first.objective


def test_windows_improve_an_objective_on_steps_and_a_seed_repeats_them():
    model = kt.TourModel(kt.Problem(kt.Board(8), start="a1"))
    model.cp.add(model.step("h8") < model.step("d4"))
    model.cp.minimize(sum(model.step((0, col)) for col in range(8)))
    tours = []
    for _ in range(2):
        formulation, windows, run = windows_on(model, 1, aims_at_steps=True)
        before = formulation.value()
        for answer in islice(windows.improve(9), 4):
            formulation.hear(answer, run)
        tours.append(path := formulation.outcome(run).path.tolist())
        assert before > formulation.value() == sum(path.index(col) + 1 for col in range(8))
        assert path.index(7) < path.index(35)
    assert tours[0] == tours[1]


def test_a_window_moves_squares_between_walks():
    model = kt.TourModel(kt.Problem(kt.Board(5), start="a1", optional=True))
    second = model.add_walk(kt.Problem(kt.Board(5), start="e5", optional=True))
    model.partition()
    model.cp.add(second.measure("length") >= 3)
    model.cp.maximize(model.measure("length") - second.measure("length"))
    formulation, windows, run = windows_on(model, 0)
    for answer in islice(windows.improve(9), 3):
        formulation.hear(answer, run)
    first, other = formulation.paths(formulation.answer.values)
    assert (len(other), sorted([*first, *other])) == (3, list(range(25)))


@pytest.mark.parametrize(
    "demands",
    [{}, {"closed": True, "start": "b2"}, {"end": "b3"}, {"closed": True}, {"clues": {3: "b2"}}],
)
def test_a_numbered_walk_has_the_same_solutions_with_places(demands):
    problem = kt.Problem(kt.Board(4), length=6, **demands)
    model = kt.TourModel(problem)
    model.cp.add(sum(model.step((0, col)) for col in range(4)) == 7)
    plain = Snapshot(model).formulation
    placed, found = Portfolio(plain, Run()).placed, []
    assert any(variable.name.startswith("at") for variable in placed.cp.proto.variables)
    for each in plain, placed:
        found.append(set())
        every = {**BARE, "enumerate_all_solutions": True}
        each.solve(Run(), every, lambda outcome: found[-1].add(tuple(outcome.path.tolist())))
    walks = [[4 * r + c for r, c in walk] for walk in solutions(problem)]
    kept = {tuple(w) for w in walks if sum(k for k, v in enumerate(w, 1) if v < 4) == 7}
    assert found[0] == found[1] == kept != set()


def test_sums_over_regions_of_a_short_walk_are_met():
    model = kt.TourModel(kt.Problem(kt.Board(6), length=15))
    bands = [[(row, col) for row in range(6) for col in (k, k + 1)] for k in (0, 2, 4)]
    for band in bands:
        model.cp.add(sum(map(model.step, band)) == 40)
    walk = list(model.solve().tour)
    assert [sum(k for k, s in enumerate(walk, 1) if s in band) for band in bands] == [40] * 3


def test_auto_meets_one_sum_in_every_row():
    model = kt.TourModel(kt.Board(8))
    for row in range(8):
        model.cp.add(sum(model.step((row, col)) for col in range(8)) == 260)
    result = model.solve(backend="auto")
    sums = [sum(k for k, s in enumerate(result.tour, 1) if s[0] == row) for row in range(8)]
    assert (sums, result.backend) == ([260] * 8, "magic+cpsat")


def test_windows_in_a_dense_graph_keep_to_cheap_moves_and_so_come_close_with_little_effort():
    rng, graph = random.Random(0), nx.complete_graph(50)
    points = [complex(rng.randrange(1000), rng.randrange(1000)) for _ in graph]
    for a, b in graph.edges:
        graph.edges[a, b]["weight"] = round(abs(points[a] - points[b]))
    problem = kt.Problem(graph, closed=True, minimize="weight")
    formulation, windows, run = windows_on(kt.TourModel(problem), 0)
    for answer in islice(windows.improve(1), 8):
        formulation.hear(answer, run)
    assert formulation.value() < 1.15 * kt.solve(problem, backend="costs").bound
