"""`count`, `tours` and `unique` of a `TourModel`, against brute force."""

import random
import signal
from itertools import islice

import networkx as nx
import pytest

import knightstour as kt
from contract import COMBINATIONS, PLACES, best_value, drawn, identities, solutions
from knightstour import TourModel
from model_strategies import strategy  # noqa: F401

RING = kt.Problem(kt.Board(3, holes=["b2"]), closed=True)
WAZIR = kt.Board(3, 4, leaper="wazir")
OPEN_5X5 = 1_728  # OEIS A165134
NEW_DEMANDS = {"magic", "symmetry=mirror", "strictly_open"}
OF_WALKS = {"one_way", "optional", "length", "via"}


def check(model, truth, names_steps=False):
    """`truth` holds every numbered tour that the model allows."""
    problem = model.problem.replace(closed=False) if names_steps else model.problem
    wanted = set(identities(problem, truth))
    listed = identities(problem, kt.tours(model))
    assert (len(listed), set(listed)) == (len(wanted), wanted)
    assert kt.count(model) == len(wanted)
    found = kt.unique(model)
    assert found.solutions == ("none", "one", "several")[min(2, len(wanted))]
    shown = [tour for tour in (found.result.tour, found.second) if tour]
    assert len(wanted & set(identities(problem, shown))) == min(2, len(wanted))


def with_speed(combination):
    is_quick = len(combination) < 2 or ("closed" in combination and NEW_DEMANDS & {*combination})
    return pytest.param(combination, marks=[] if is_quick else [pytest.mark.slow])


def about_steps():
    """Each demand alone, and the pairs of those that bear on direction, length or order."""
    for combination in COMBINATIONS:
        if len(combination) < 2 or {*combination} <= {"closed", "clues", *OF_WALKS}:
            is_quick = combination in (("via",), ("one_way",))
            yield pytest.param(combination, marks=[] if is_quick else [pytest.mark.slow])


def step_in(walk, node):
    return walk.index(node) + 1 if node in walk else 0


@pytest.mark.parametrize("combination", [*map(with_speed, COMBINATIONS)], ids="+".join)
def test_a_model_has_the_tours_of_its_problem(combination):
    for problem in drawn(combination, 0):
        model, truth = TourModel(problem), solutions(problem)
        if problem.minimize or problem.longest:
            assert model.solve().objective == best_value(problem)
            with pytest.raises(ValueError, match="only solve takes an objective"):
                kt.count(model)
        else:
            check(model, truth)


def test_a_longest_walk_whose_objective_is_cleared_is_any_walk():
    model = TourModel(kt.Problem(kt.Board(3), longest=True))
    model.cp.clear_objective()
    check(model, solutions(model.problem))
    assert kt.count(model) == 9 + 8 * 2 * 7  # lone squares, and stretches of the ring of eight


@pytest.mark.usefixtures("strategy")
@pytest.mark.parametrize("combination", [*about_steps()], ids="+".join)
def test_a_rule_on_steps_under_every_encoding(combination):
    for problem in drawn(combination, 0):
        model, (*_, a, b) = TourModel(problem), problem.graph
        model.cp.clear_objective()
        model.cp.add(model.step(a) < model.step(b))
        truth = [walk for walk in solutions(problem) if step_in(walk, a) < step_in(walk, b)]
        check(model, truth, names_steps=True)


@pytest.mark.parametrize("closed", [False, True], ids=["open", "closed"])
@pytest.mark.parametrize("place", PLACES, ids=str)
def test_own_constraints_on_every_kind_of_board(place, closed):
    problem, rng = kt.Problem(place, closed=closed), random.Random(0)
    a, b, c = rng.sample(list(problem.graph)[1:], 3)
    model = TourModel(problem)
    model.cp.add(model.step(a) + 2 < model.step(b))
    model.cp.add_bool_or([model.at(c, 2), model.at(c, 3)])
    truth = [
        walk for walk in solutions(problem) if walk.index(a) + 2 < walk.index(b) and c in walk[1:3]
    ]
    check(model, truth, names_steps=True)


def a_free_flag(model):
    model.cp.new_bool_var("flag")


def a_free_number(model):
    model.cp.new_int_var(0, 10**9, "number")


def a_number_that_the_tour_only_bounds(model):
    model.cp.add(model.cp.new_int_var(0, 10**6, "latest") >= model.step("b2"))


def flags_of_which_each_tour_needs_others(model):
    flags = [model.cp.new_bool_var(f"flag {step}") for step in range(1, 13)]
    for step, flag in enumerate(flags, 1):
        model.cp.add_implication(model.at("a1", step), flag)
        model.cp.add_implication(model.at("d3", step), ~flag)


@pytest.mark.parametrize(
    "helpers",
    [
        a_free_flag,
        a_free_number,
        a_number_that_the_tour_only_bounds,
        flags_of_which_each_tour_needs_others,
    ],
)
def test_helper_variables_multiply_nothing(helpers):
    for problem in kt.Problem(WAZIR, start="a3"), kt.Problem(WAZIR, closed=True):
        model = TourModel(problem)
        helpers(model)
        check(model, solutions(problem), helpers not in (a_free_flag, a_free_number))


def test_a_cycle_counts_once_until_the_problem_numbers_it():
    model = TourModel(RING)
    model.cp.new_bool_var("free")
    assert (kt.count(model), bool(kt.unique(model))) == (1, True)
    for a, b in ((0, 0), (1, 2)), ((1, 2), (0, 0)):
        one_way = TourModel(RING)
        one_way.cp.add(one_way.arc(a, b) == 1)
        [tour] = map(list, kt.tours(one_way))
        assert (tour.index(b) - tour.index(a)) % 8 == 1
    assert kt.count(TourModel(RING.replace(start="a1"))) == 2


@pytest.mark.parametrize("demands", [{}, {"optional": True}, {"length": 6}])
def test_steps_that_no_rule_names_leave_a_cycle_one_tour(demands):
    model = TourModel(problem := kt.Problem(WAZIR, closed=True, **demands))
    step = model.step("b2")
    check(model, solutions(problem))
    for tour in kt.tours(model):
        assert model.value(step) == step_in(list(tour), (1, 1))


def test_step_1_of_a_cycle_is_free_once_it_is_named():
    model = TourModel(kt.Problem("6x6", closed=True))
    model.cp.minimize(model.step("a1"))
    assert model.solve().objective == 1
    model.cp.add(model.step("c3") == 1)
    assert model.solve(backend="auto").tour.index("c3") == 0


def test_a_closed_magic_tour_counts_once_for_each_numbering():
    problem = kt.Problem(kt.Board(2, 4, leaper="king"), closed=True, magic=True)
    truth = solutions(problem)
    assert len({walk[0] for walk in truth}) > 1
    check(TourModel(problem), truth)


def test_the_published_count_of_5x5():
    assert len(set(kt.tours(TourModel(kt.Board(5))))) == OPEN_5X5


def test_listing_is_lazy_and_leaves_the_model_as_it_was():
    model = TourModel(kt.Board(8))
    before = str(model.cp.proto)
    tours = kt.tours(model)
    assert str(model.cp.proto) == before
    model.cp.add_bool_or([])
    assert len(set(islice(tours, 20))) == 20
    assert kt.count(model) == 0


def test_batches_hold_squares():
    batches = list(kt.tour_batches(TourModel(kt.Board(3, 4))))
    assert {batch.shape[1:] for batch in batches} == {(12, 2)}
    assert sum(map(len, batches)) == 16


def test_a_hint_loses_no_tour():
    model = TourModel(kt.Board(3, 4))
    model.hint(kt.solve(model.problem).tour)
    check(model, solutions(model.problem))


def test_a_limit_raises_and_never_ends_short():
    model = TourModel(kt.Board(8))
    with pytest.raises(kt.LimitReached, match="time limit"):
        kt.count(model, time_limit=0.1)
    with pytest.raises(kt.LimitReached, match="time limit"):
        list(kt.tours(model, time_limit=0.1))
    assert kt.unique(model, time_limit=0).solutions == "unknown"
    assert not kt.unique(model, parameters={"max_deterministic_time": 0})


def test_ctrl_c_ends_a_count():
    def press_ctrl_c(text):
        if text.startswith("9 tours"):
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        kt.count(TourModel(kt.Board(8)), progress=press_ctrl_c)


@pytest.mark.parametrize("weights", [(1, 1, 1, 1), (1, 2, 4, 8), (0.1, 0.2, 0.3, 0.7)])
def test_with_an_objective_unique_asks_about_the_best_tours(weights):
    problem = kt.Problem(nx.complete_graph(4))
    model = TourModel(problem)
    model.cp.maximize(sum(weight * model.step(node) for node, weight in enumerate(weights)))
    found = kt.unique(model)
    assert found.result.objective == pytest.approx(sum(w * s for s, w in enumerate(weights, 1)))
    assert str(found) == (
        "exactly one best solution" if weights[0] < weights[1] else "several best solutions"
    )


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda model: kt.count(model, workers=2), "one worker"),
        (lambda model: kt.count(model, checkpoint="never"), "cannot honour checkpoint"),
        (lambda model: kt.count(model, distinct=True), "cannot honour distinct"),
        (lambda model: kt.tours(model, backend="dfs"), "only cpsat lists"),
        (lambda model: (model.cp.minimize(model.step("a1")), kt.tours(model)), "clear_objective"),
    ],
)
def test_what_a_model_refuses(misuse, message):
    with pytest.raises(ValueError, match=message):
        misuse(TourModel(kt.Board(3, 4)))
