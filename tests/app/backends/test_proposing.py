"""`TourModel.solve(backend="auto")`. Where CP-SAT's own searches are shut out, ours must do it."""

import random
from itertools import combinations, islice, pairwise

import pytest

import knightstour as kt
from brute_force import numbered_tours
from knightstour.app.backends.proposing import Proposer
from knightstour.app.modelling import Snapshot
from knightstour.model.cpsat.strategies.parameters import BARE
from knightstour.model.runtime.run import Run

SQUARES = ["c3", "f6", "d7", "g2", "b5", "e4"]


def closed(side=8, **demands):
    return kt.TourModel(kt.Problem(kt.Board(side), closed=True, **demands))


def by_our_searches(model, turns=1):
    """The confirmed solution after the first turn and so many more, and the engines behind it."""
    formulation, run, engines = Snapshot(model).formulation, Run(compiled=True), []
    proposer, path, answer = Proposer(formulation, run, engines.append), None, None
    for _ in range(1 + turns * bool(formulation.objective)):
        for [path] in islice(proposer(path, 0.05), 1):  # noqa: B020
            answer = formulation.completed([path], run, BARE)
            assert answer.values is not None, "CP-SAT refused the proposal"
    formulation.answer = answer
    return formulation.outcome(run), engines


def in_order(model, steps):
    for earlier, later in pairwise(steps):
        model.cp.add(earlier < later)


def either_order(model, steps):
    for a, b in combinations(steps[:4], 2):
        is_first = model.cp.new_bool_var("")
        model.cp.add(a + 10 < b).only_enforce_if(is_first)
        model.cp.add(b + 10 < a).only_enforce_if(~is_first)


def on_one_of_three_steps(model, steps):
    for square in SQUARES[:2]:
        model.cp.add_bool_or([model.at(square, step) for step in (19, 31, 45)])


def far_apart(model, steps):
    gap = model.cp.new_int_var(0, 64, "")
    model.cp.add_abs_equality(gap, steps[0] - steps[1])
    model.cp.add(gap >= 56)


def most_of_them_early(model, steps):
    count = model.cp.new_int_var(5, 6, "")
    early = [model.cp.new_bool_var("") for _ in steps]
    model.cp.add(count == sum(early))
    for is_early, step in zip(early, steps, strict=True):
        model.cp.add(step <= 15).only_enforce_if(is_early)


def on_moves(model, steps):
    model.cp.add_exactly_one([model.arc("c3", "d5"), model.arc("d5", "f6")])
    model.cp.add_bool_and([model.uses("e4", "g5"), ~model.uses("e4", "f2")])
    model.cp.add_at_most_one([model.uses("e4", "g5"), model.uses("g5", "h7")])
    model.cp.add(model.measure("turns") <= 52)


@pytest.mark.parametrize(
    "demands", [{}, {"closed": True}, {"closed": True, "start": "a1"}], ids=str
)
@pytest.mark.parametrize(
    "rule", [in_order, either_order, on_one_of_three_steps, far_apart, most_of_them_early, on_moves]
)
def test_each_form_of_rule_is_read_and_met(rule, demands):
    model = kt.TourModel(kt.Problem(kt.Board(8), **demands))
    rule(model, list(map(model.step, SQUARES)))
    assert by_our_searches(model)[1] == ["annealing"]


def latest(model, steps):
    last = model.cp.new_int_var(0, 25, "")
    model.cp.add_max_equality(last, steps)
    model.cp.minimize(last)


def lateness(model, steps):
    delays = [model.cp.new_int_var(0, 25, "") for _ in steps]
    for delay, step in zip(delays, steps, strict=True):
        model.cp.add(delay >= step - 4)
    model.cp.minimize(sum(delays))


def soft_deadlines(model, steps):
    for k, step in enumerate(steps):
        model.cp.add(step <= 8).only_enforce_if(model.rule(f"due {k}", penalty=k + 1))


def prizes(model, steps):
    visits = list(map(model.visits, model.problem.board))
    model.cp.add(sum(visits) <= 8)
    model.cp.maximize(sum(7 * k % 11 * visit for k, visit in enumerate(visits)))


@pytest.mark.parametrize("aim", [latest, lateness, soft_deadlines, prizes])
def test_our_search_reaches_the_proved_optimum(aim):
    model = kt.TourModel(kt.Problem(kt.Board(5), start="a1", optional=aim is prizes or ()))
    aim(model, list(map(model.step, ["b2", "d4", "e1", "c5"])))
    best = model.solve()
    assert best.optimal
    assert by_our_searches(model, turns=2)[0].objective == best.objective


def test_a_pure_cost_on_moves_goes_to_costs():
    model, rng = closed(6), random.Random(0)
    model.cp.minimize(sum(rng.randrange(99) * model.uses(*e) for e in model.problem.graph.edges))
    outcome, engines = by_our_searches(model, turns=2)
    assert (outcome.objective, engines[-1]) == (model.solve().objective, "costs")


def test_many_precedences_are_met_and_a_seed_fixes_the_tour():
    model, rng = closed(14, start="a1"), random.Random(0)
    inner = [(row, col) for row in range(3, 11) for col in range(3, 11)]
    pairs = [sorted(rng.sample(inner, 2), key=lambda at: at[::-1]) for _ in range(40)]
    for a, b in pairs:
        model.cp.add(model.step(a) < model.step(b))
    result = model.solve(backend="auto")
    tour = list(result.tour)
    assert result.backend == "annealing+cpsat"
    assert all(tour.index(a) < tour.index(b) for a, b in pairs)
    assert model.solve(backend="auto").tour == result.tour


def test_a_proposal_proves_nothing():
    model, seen = kt.TourModel(kt.Board(3, 4)), []
    model.cp.maximize(model.step("b2") - model.step("a1"))
    best = max(tour.index((1, 1)) - tour.index((2, 0)) for tour in numbered_tours(model.problem))
    result = model.solve(backend="auto", on_tour=seen.append)
    assert (result.objective, result.bound, result.optimal) == (best, best, True)
    assert all(each.bound is None or each.bound >= best for each in seen)


def test_a_rule_that_cannot_be_read_is_left_to_cpsat():
    model = closed(start="a1")
    drafted = model.solve(backend="auto")
    assert drafted.backend == "construct+cpsat"
    step = list(drafted.tour).index((3, 3)) + 1
    model.cp.add_forbidden_assignments([model.step((3, 3))], [(step,), (66 - step,)])
    result = model.solve(backend="auto")
    assert result.backend == "cpsat"
    assert list(result.tour).index((3, 3)) + 1 not in (step, 66 - step)


def test_the_best_tour_of_a_turn_outlives_the_time_limit():
    model, seen = closed(20, start="a1"), []
    model.cp.minimize(sum(k % 7 * model.step(at) for k, at in enumerate(model.problem.board)))
    result = model.solve(backend="auto", time_limit=1, on_tour=seen.append)
    assert (result.status, result.backend, result.optimal) == ("found", "annealing+cpsat", False)
    assert result.objective == seen[-1].objective < seen[0].objective


def test_a_parameter_that_ends_a_search_still_lets_ours_go_first():
    model = closed(12, start="a1")
    in_order(model, list(map(model.step, SQUARES)))
    result = model.solve(backend="auto", parameters={"max_deterministic_time": 0})
    assert (result.status, result.backend) == ("found", "annealing+cpsat")
