import random
from functools import partial
from itertools import pairwise

import pytest
from hypothesis import given, settings

import knightstour as kt
from best_tours import DEMANDING, best_tours, value
from contract import drawn
from knightstour.model.cpsat.backends import any_tour
from knightstour.model.gate import conclude
from knightstour.model.network.arrays import build_network, edge, node_path, numbered_tour
from knightstour.model.rules import Row, Rules, Variable
from knightstour.model.runtime.run import Run
from knightstour.search.local import annealing, engine
from knightstour.search.optimising import optimise


def anneal(problem, coolings, **options):
    """The tour before and after. The gate holds the value that annealing claims to its own."""
    run, first = Run(**options), any_tour(problem.replace(minimize=None), Run())
    stages = [partial(engine.anneal_tour, coolings=coolings)]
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
    monkeypatch.setattr(engine, "_FIRST_COOLING", 1000)
    problem = kt.Problem(kt.Board(8), start="a1", minimize="turns")
    before, after = anneal(problem, 2, compiled=False)
    assert anneal(problem, 2, compiled=True)[1] == after != before


@pytest.mark.parametrize(("objective", "best"), [("crossings", 69), ("turns", 45)])
def test_reaches_the_published_optima(objective, best):
    """Knuth, TAOCP pre-fascicle 8A, answers 158 and 160."""
    problem = kt.Problem(kt.Board(8), closed=True, minimize=objective)
    assert value(problem, anneal(problem, 6)[1]) == best


def values_in(network, path):
    """The value of each variable of a tour, worked out afresh."""
    nodes = path.tolist()
    cycle = nodes if network.closed else [*nodes, network.hub]
    arcs = list(pairwise(cycle + cycle[:1]))
    values = {Variable("step", node): step for step, node in enumerate(nodes, 1)}
    values |= {Variable("arc", *arc): 1 for arc in arcs}
    values |= {Variable("move", *edge(*arc)): 1 for arc in arcs if network.hub not in arc}
    return values | {Variable("arc", v, v): 1 for v in range(network.size) if v not in nodes}


@pytest.mark.parametrize("seed", range(40))
def test_every_best_tour_meets_the_demands_and_has_the_value_that_is_claimed(seed):
    rng = random.Random(seed)
    terms = ["start", "end", "closed", "clues", "required", "one_way", "optional", "length", "via"]
    for problem in drawn(tuple(rng.sample(terms, rng.randint(0, 3))), seed):
        run = Run(compiled=True)
        network, first = build_network(problem, run), any_tour(problem, run)
        if first.path is None:
            continue
        arcs = list(zip(*(ends.tolist() for ends in network.arcs()), strict=True))
        kinds = [
            [Variable("step", v) for v in range(network.size)],
            [Variable("arc", *arc) for arc in arcs],
            [Variable("move", *edge(*arc)) for arc in arcs],
            [Variable("arc", v, v) for v in range(network.size)],
            [Variable("arc", network.hub, v) for v in range(network.size)],
        ]
        aim = {v: rng.randint(-9, 9) for kind in rng.sample(kinds, 2) for v in kind}
        rules = Rules(annealing.clue_rows(network), aim)
        search = annealing.LocalSearch(network, rules, node_path(problem, first.path), run, rng)
        assert search.cool(20_000)
        assert kt.verify(problem, numbered_tour(problem, search.best())), problem
        values = values_in(network, search.best())
        assert search.value == sum(cost * values.get(v, 0) for v, cost in aim.items()), problem


def test_rules_give_the_same_tour_interpreted_and_compiled():
    problem = kt.Problem(kt.Board(6), optional=["a1", "c3", "d3"])
    network, late = build_network(problem, Run()), Variable("helper", 0, 36)
    rows = [Row({late: 1, Variable("step", node): -1}, [(0, 99)]) for node in (7, 20, 33)]
    first, tours = any_tour(problem, Run()).path, []
    for way in False, True:
        rules, run = Rules(rows, {late: 1}), Run(compiled=way)
        search = annealing.LocalSearch(network, rules, first, run, random.Random(0))
        search.cool(3000)
        tours.append(search.best().tolist())
    assert tours[0] == tours[1] != first.tolist()
    assert search.value == 1 + max(map(tours[0].index, (7, 20, 33)))


@pytest.mark.parametrize("seed", range(5))
def test_a_tour_with_clues_keeps_the_colour_of_its_start(seed):
    """On the other colour each clue would be missed by one step, which little could mend."""
    problem, run = kt.Problem(kt.Board(8)), Run(compiled=True)
    first = any_tour(problem, run).path
    network = build_network(problem.replace(clues={10: numbered_tour(problem, first)[30]}), run)
    rules = Rules(annealing.clue_rows(network))
    search = annealing.LocalSearch(network, rules, first, run, random.Random(seed))
    assert not search.cool(50_000)
    assert search.exchanges > 100
