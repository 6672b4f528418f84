import copy
import random
from itertools import pairwise, permutations

import networkx as nx
import pytest
from hypothesis import HealthCheck, given, settings

import knightstour as kt
from best_tours import DEMANDING, clued_problems
from brute_force import moves_of, numbered_tours
from knightstour import TourModel
from knightstour.app.modelling import Snapshot
from knightstour.model.cpsat.strategies.outline import Outline
from knightstour.model.runtime.run import Run
from model_strategies import strategy  # noqa: F401
from strategies import problems

HELD_TO_THE_HINT = {"fix_variables_to_their_hinted_value": True}


def closed(side=6, **demands):
    return TourModel(kt.Problem(kt.Board(side), closed=True, **demands))


@pytest.mark.usefixtures("strategy")
@settings(max_examples=10, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(problem=problems() | clued_problems() | DEMANDING["longest"])
def test_the_variables_describe_the_tour(problem):
    model = TourModel(problem)
    numbers = {node: model.step(node) for node in problem.graph}
    used = {move: model.uses(*move) for move in problem.graph.edges}
    middle = problem.size // 2 + 1
    in_the_middle = {node: model.at(node, middle) for node in problem.graph}
    result = model.solve()
    assert result.status == kt.solve(problem, backend="cpsat-textbook").status
    if result.tour:
        tour = list(result.tour)
        made = set(pairwise(tour + tour[: problem.closed]))
        for node, number in numbers.items():
            assert model.value(number) == (tour.index(node) + 1 if node in tour else 0)
            assert model.value(in_the_middle[node]) == (tour[middle - 1 : middle] == [node])
        for (a, b), literal in used.items():
            assert model.value(model.arc(a, b)) == ((a, b) in made)
            assert model.value(~literal) == (not {(a, b), (b, a)} & made)


def test_own_constraints():
    model = closed()
    model.cp.add(model.step("d4") + 20 < model.step("c3"))
    model.cp.add(model.arc("b3", "d4") == 1)
    tour = list(model.solve().tour)
    assert tour.index((3, 1)) + 1 == tour.index((2, 3)) < tour.index((3, 2)) - 20
    model.cp.add(model.uses("a1", "b3") == 0)
    assert model.solve().status == "impossible"
    with pytest.raises(ValueError, match="has not found a tour"):
        model.value(model.step("d4"))


def test_steps_are_made_only_when_asked_for():
    model = closed(start="a1")
    before = len(model.cp.proto.variables)
    model.step("a1")
    assert len(model.cp.proto.variables) == before + 36


def test_a_closed_model_with_steps_is_copied():
    model = closed(start="a1")
    model.cp.add(model.step("b3") == 2)
    twin = model.copy()
    twin.cp.add(twin.step("c2") == 2)
    assert (model.solve().status, twin.solve().status) == ("found", "impossible")


def test_one_rule_on_steps_needs_no_places():
    model = closed(12)
    model.cp.add(model.step("d4") < model.step("c3"))
    assert model.solve().statistics["variables"] < 9 * 144


@pytest.mark.parametrize("gap", [2, 4, 5, 6, 32, 34])
def test_the_outline_refutes_no_more_than_the_board_does(gap):
    """The far corner is four moves away, in either direction round the cycle."""
    model = closed(start="a1")
    model.cp.add(model.step("f6") == model.step("a1") + gap)
    outline = Outline(Snapshot(model).formulation, Run())
    assert outline.is_contradictory() == (gap in (2, 5, 34))
    assert model.solve().status == kt.solve(model.problem.replace(clues={gap + 1: "f6"})).status


def test_strategies_run_side_by_side():
    model, lines = closed(), []
    model.cp.add(model.step("d4") + 20 < model.step("c3"))
    result = model.solve(workers=5, log=lines.append)
    assert model.value(model.step("d4")) + 20 < list(result.tour).index((3, 2)) + 1
    assert result.statistics["searches"] == lines.count("CpSolverResponse summary:") > 1
    model.cp.add(model.uses("a1", "b3") == 0)
    assert model.solve(workers=2).status == "impossible"


@pytest.mark.parametrize("name", ["turns", "crossings", "weight", "length"])
@pytest.mark.parametrize("is_closed", [False, True])
def test_a_measure_is_the_checkers(name, is_closed):
    place = kt.Board(4, 5)
    if name == "weight":
        place = nx.DiGraph()
        place.add_weighted_edges_from((a, b, 7 * a - b) for a, b in permutations(range(5), 2))
    model = TourModel(kt.Problem(place, closed=is_closed, optional=True))
    figure = model.measure(name)
    model.cp.add(sum(map(model.visits, model.problem.graph)) == min(8, model.problem.size - 1))
    tour = model.solve().tour
    judged = model.problem.replace(minimize=None if name == "length" else name)
    assert model.value(figure) == (
        len(tour) if name == "length" else kt.verify(judged, tour).objective
    )


def test_the_fewest_turns_are_held_while_something_else_is_optimised():
    model = TourModel(kt.Problem(kt.Board(3, 7), minimize="turns"))
    fewest = model.solve().objective
    model.cp.add(model.measure("turns") == fewest)
    model.cp.minimize(model.step("d2"))
    every = kt.tours(kt.Board(3, 7))
    best = [tour for tour in every if kt.verify(model.problem, tour).objective == fewest]
    assert model.solve().objective == min(list(tour).index((1, 3)) + 1 for tour in best)


@pytest.mark.parametrize("copied", [TourModel.copy, copy.copy, copy.deepcopy])
def test_a_copy_is_independent(copied):
    model = TourModel(kt.Problem(kt.Board(3, 4), optional=["d1"]))
    step = model.step("a1")
    twin, before = copied(model), str(model.cp.proto)
    twin.cp.add(step == 1).only_enforce_if(twin.rule("first"))
    twin.cp.add(twin.uses("a1", "b3") + twin.at("a3", 3) + twin.measure("turns") >= 0)
    assert twin.solve().tour[0] == (2, 0)
    assert (twin.value(step), twin.value(twin.step("a1")), str(model.cp.proto)) == (1, 1, before)
    model.cp.add(step == 0)
    assert (model.solve().conflict, twin.solve().status) == ((), "found")
    with pytest.raises(ValueError, match="another model"):
        twin.value(model.at("a1", 2))


def test_a_part_of_a_walk_is_a_hint():
    model = closed()
    model.hint(["c3", "e4", "f6", "d5"])
    model.solve(parameters=HELD_TO_THE_HINT)
    assert model.value(model.arc("c3", "e4") + model.arc("f6", "d5")) == 2


def test_a_tour_that_no_longer_fits_is_a_hint():
    old = kt.solve(kt.Problem(kt.Board(10), closed=True)).tour
    model = TourModel(kt.Problem(kt.Board(10, holes=["e5", "e6"]), closed=True))
    model.hint(old)
    assert len(moves_of(list(model.solve().tour), True) & moves_of(list(old), True)) > 60


def test_a_search_that_is_held_to_its_hint_proves_nothing():
    model = closed(start="a1")
    model.hint(tour := model.solve().tour)
    model.cp.maximize(model.step("c3"))
    result = model.solve(parameters=HELD_TO_THE_HINT)
    assert (result.tour, result.optimal, result.bound) == (tour, False, None)
    model.cp.add(model.uses(tour[9], tour[10]) == 0).only_enforce_if(model.rule("detour"))
    result = model.solve(parameters=HELD_TO_THE_HINT)
    assert (result.status, result.conflict) == ("unknown", ())


@pytest.mark.parametrize("demands", [{}, {"minimize": "turns"}])
def test_own_objective(demands):
    model, seen = closed(**demands), []
    model.cp.maximize(model.step("c3") + 0.5)
    result = model.solve(on_tour=seen.append)
    assert result.optimal
    assert result.objective == result.bound == list(result.tour).index((3, 2)) + 1.5
    values = [each.objective for each in seen]
    assert values == sorted(set(values))
    assert values[-1] == result.objective


def test_a_whole_objective_is_reported_whole():
    model = TourModel(kt.Problem(kt.Board(3, 10), closed=True, start=(1, 1), clues={11: (0, 2)}))
    model.cp.maximize(model.step((0, 3)) - model.step((1, 5)))
    result = model.solve()
    assert (repr(result.objective), repr(result.bound), result.optimal) == ("1", "1", True)


@pytest.mark.parametrize("scale", [1e-12, 1e-6, 1e9])
def test_costs_of_any_scale_give_the_optimum(scale):
    problem, rng = kt.Problem(nx.complete_graph(6), closed=True), random.Random(0)
    costs = {frozenset(move): scale * rng.random() for move in problem.graph.edges}
    model = TourModel(problem)
    model.cp.minimize(sum(cost * model.uses(*move) for move, cost in costs.items()))
    least = min(sum(map(costs.get, moves_of(tour, True))) for tour in numbered_tours(problem))
    result = model.solve()
    assert result.optimal
    assert result.objective == pytest.approx(least, rel=1e-12, abs=0)


def test_the_value_of_a_sum():
    model = TourModel(kt.Problem(kt.Board(3, 4), end="a3"))
    last = model.step("a3")
    model.solve()
    sums = 0.5 * last, 2 * last - 1, last + 0.25, 7
    assert [repr(model.value(each)) for each in sums] == ["6.0", "23", "12.25", "7"]


def test_the_seed_chooses_the_tour():
    model = closed()
    model.cp.add(model.step("d4") < model.step("c3"))
    first, again, other = (model.solve(seed=seed).tour for seed in (1, 1, 2))
    assert first == again != other


def test_a_gap_limit_is_no_proof():
    result = closed(8, minimize="crossings").solve(parameters={"absolute_gap_limit": 500})
    assert (result.status, result.optimal) == ("found", False)


def test_the_hint_is_taken_and_labelled():
    model = closed(8)
    tours = [kt.solve(model.problem, backend="cpsat", seed=seed).tour for seed in (1, 2)]
    for tour in tours:
        model.hint(list(tour))
    result = model.solve(parameters={"cp_model_presolve": False})
    assert (result.tour, result.backend) == (tours[1], "cpsat-hinted")


def test_enumeration_gives_each_tour_once():
    seen = []
    TourModel(kt.Board(3, 4)).solve(
        parameters={"enumerate_all_solutions": True}, on_tour=seen.append
    )
    assert len(seen) == len({each.tour for each in seen}) == 16


def test_an_error_in_the_callback_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        closed(8, minimize="crossings").solve(on_tour=lambda _: 1 / 0)


def test_limits_give_unknown():
    assert closed().solve(time_limit=0).reason == "the time limit of 0 s was reached"
    assert closed(12).solve(parameters={"max_deterministic_time": 0}).status == "unknown"


def test_a_graph():
    model = TourModel(nx.petersen_graph())
    model.cp.add(model.step(7) == 4)
    assert model.solve(parameters={"search_branching": "FIXED_SEARCH"}).tour[3] == 7


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda model: model.step("z9"), "off the 6x6 board"),
        (lambda model: model.at("a1", 0), "the step must be"),
        (lambda model: model.at("a1", 37), "the step must be"),
        (lambda model: model.rule(""), "some text"),
        (lambda model: (model.solve(), model.value("a1")), "only a linear sum"),
        (lambda model: (model.solve(), model.value(closed().arc("a1", "b3"))), "another model"),
        (lambda model: model.uses("a1", "a2"), "not a legal move"),
        (lambda model: model.hint(["a1", "a2"]), "the hint has no move"),
        (lambda model: model.hint(["a1", "b3", "z9"]), "off the 6x6 board"),
        (lambda model: model.measure("bends"), "choose from turns"),
        (lambda model: model.measure("weight"), "needs a networkx graph"),
        (lambda model: model.solve(backend="dfs"), "cpsat or auto"),
        (lambda model: model.solve(parameters={"speed": 11}), "no parameter 'speed'"),
        (lambda model: model.solve(parameters={"num_workers": -3}), "CP-SAT rejects"),
        (lambda model: model.solve(time_limit=-1), "0 or more seconds"),
        (lambda model: (model.cp.new_int_var(2, 1, ""), model.solve()), "CP-SAT rejects"),
        (lambda model: (model.solve(), model.value(model.step("a1"))), "made after solving"),
        (lambda model: TourModel(kt.Board(300)), "up to 40,000 squares"),
    ],
)
def test_misuse_gets_a_clear_line(misuse, message):
    with pytest.raises(ValueError, match=message):
        misuse(closed())


def test_a_limit_on_batches_means_one_search():
    model = closed(start="a1")
    model.cp.maximize(model.step("c3"))
    parameters = {"max_num_deterministic_batches": 1}
    assert model.solve(parameters=parameters).statistics["searches"] == 1
