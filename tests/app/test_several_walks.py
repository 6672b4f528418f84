"""Several walks, ranked objectives and soft rules, against brute force."""

import json
import pickle
import random
import re
from dataclasses import replace
from itertools import combinations, pairwise, product

import networkx as nx
import pytest

import knightstour as kt
from brute_force import moves_of
from contract import solutions
from knightstour import TourModel
from knightstour.model.checker import CheckFailed
from knightstour.model.cpsat.formulation import Formulation

WAZIR = kt.Board(3, 4, leaper="wazir")
KING = kt.Board(2, 3, leaper="king")
PATHS = solutions(kt.Problem(KING))
SQUARES = list(KING)


def shared(*problems):
    model = TourModel(problems[0])
    for problem in problems[1:]:
        model.add_walk(problem)
    model.partition()
    return model


def step_of(walk, square):
    return list(walk).index(square) + 1


@pytest.mark.parametrize(
    "demands",
    [
        [{"start": "a1", "length": 6}, {"start": "d3", "length": 6}],
        [{"start": "a1", "end": "b2", "optional": True}, {"start": "d3", "optional": True}],
        [{"closed": True, "length": 6}, {"closed": True, "optional": True}],
        [{"closed": True, "length": 4}, {"start": "a1", "length": 4}, {"end": "d1", "length": 4}],
        [{"start": "a1", "length": 5}, {"start": "c1", "length": 7}],
    ],
    ids=str,
)
def test_partitions(demands):
    problems = [kt.Problem(WAZIR, **each) for each in demands]

    def identity(walks):
        return tuple(
            frozenset(moves_of(tuple(walk), True)) if problem.closed else tuple(walk)
            for problem, walk in zip(problems, walks, strict=True)
        )

    truth = {
        identity(walks)
        for walks in product(*map(solutions, problems))
        if sum(map(len, walks)) == len(set().union(*walks)) == WAZIR.size
    }
    model = shared(*problems)
    listed = list(map(identity, kt.tours(model)))
    assert (len(listed), set(listed)) == (len(truth), truth)
    assert kt.unique(model).solutions == ("none", "one", "several")[min(2, len(truth))]
    for backend in "cpsat", "auto":
        result = kt.solve(model, backend=backend)
        assert result.status == ("found" if truth else "impossible")
        assert not truth or (identity(result.tours) in truth and kt.verify(WAZIR, result))


@pytest.mark.parametrize("seed", range(4))
def test_two_cycles_with_no_common_move_and_the_least_cost(seed):
    problem, chance = kt.Problem(nx.complete_graph(6), closed=True), random.Random(seed)
    scale = 0.37 if seed % 2 else 1
    costs = {frozenset(move): scale * chance.randint(1, 999) for move in problem.graph.edges}
    cycles = {frozenset(moves_of(tour, True)) for tour in solutions(problem)}
    pairs = [a | b for a, b in product(cycles, repeat=2) if a.isdisjoint(b)]
    model = TourModel(problem)
    second = model.add_walk(problem)
    for move in costs:
        model.cp.add_at_most_one(model.uses(*move), second.uses(*move))
    assert seed or kt.count(model) == len(pairs)
    total = sum(costs[move] * walk.uses(*move) for move in costs for walk in model.walks)
    for best, aim in (min, model.minimize), (max, model.maximize):
        aim(total)
        result = model.solve()
        wanted = pytest.approx(best(sum(map(costs.get, moves)) for moves in pairs))
        assert (result.objective, result.bound, result.optimal) == (wanted, wanted, True)


@pytest.mark.parametrize("backend", ["cpsat", "auto"])
def test_a_partition_with_a_cost_for_each_direction(backend):
    problems = [kt.Problem(WAZIR, start="a1", length=5), kt.Problem(WAZIR, length=7)]
    model, chance = shared(*problems), random.Random(0)
    costs = {arc: chance.randint(1, 99) for arc in problems[0].graph.to_directed().edges}
    model.minimize(sum(costs[arc] * walk.arc(*arc) for arc in costs for walk in model.walks))
    least = min(
        sum(costs[arc] for walk in (a, b) for arc in pairwise(walk))
        for a, b in product(*map(solutions, problems))
        if set(a).isdisjoint(b)
    )
    result = model.solve(backend=backend)
    assert (result.objective, result.optimal) == (least, True)


def test_a_conflict_between_walks():
    model = shared(*(kt.Problem(KING, length=3) for _ in range(2)))
    first, second = model.walks
    rules = {
        "first has a1": first.visits("a1") == 1,
        "second begins on c1": second.step("c1") == 1,
        "second has a1": second.step("a1") > 0,
    }
    for name, rule in rules.items():
        model.cp.add(rule).only_enforce_if(model.rule(name))
    assert model.solve().conflict == ("first has a1", "second has a1")
    assert model.solve(without=["first has a1"]).tours[1][::2] == [(1, 2), (1, 0)]


def test_a_wrong_partition_does_not_pass(monkeypatch):
    model = shared(*(kt.Problem(KING, length=3) for _ in range(2)))
    path = Formulation.path
    monkeypatch.setattr(Formulation, "path", lambda _, values: path(model._formulation, values))
    for verb in kt.solve, kt.count:
        with pytest.raises(CheckFailed, match="do not partition"):
            verb(model)


@pytest.mark.parametrize(
    "demands",
    [
        [{"start": corner, "length": 36} for corner in ("a1", "a12", "l1", "l12")],
        [{"closed": True, "length": 48}, {"end": "a1", "optional": True}, {"optional": True}],
    ],
)
def test_auto_shares_out_a_board(demands):
    result = shared(*(kt.Problem("12x12", **each) for each in demands)).solve(backend="auto")
    assert result.backend == "fit+cpsat"
    assert sorted(square for tour in result.tours for square in tour) == list(kt.Board(12))


def with_random_rules(seed, penalties):
    """A model with four rules, and for each whether a walk keeps it."""
    model, chance, keeps = TourModel(KING), random.Random(seed), {}
    for name, penalty in zip("pqrs", penalties, strict=True):
        (a, b), gap = chance.sample(SQUARES, 2), chance.randint(1, 2 if name == "p" else 3)
        literal = model.rule(name, penalty=penalty)
        model.cp.add(model.step(a) + gap < model.step(b)).only_enforce_if(literal)
        keeps[name] = lambda walk, a=a, b=b, gap=gap: step_of(walk, a) + gap < step_of(walk, b)
    return model, keeps


@pytest.mark.parametrize("seed", range(8))
def test_ranks_and_soft_rules(seed):
    penalties = {"p": None, "q": 1, "r": 2.5, "s": 4}
    model, keeps = with_random_rules(seed, penalties.values())
    allowed = [walk for walk in PATHS if keeps["p"](walk)]
    assert kt.count(model) == len(allowed)
    sense, squares = (-1) ** seed, random.Random(seed).sample(SQUARES, seed % 4)
    if squares:
        (model.minimize if sense > 0 else model.maximize)(*map(model.step, squares))
    sense = sense if squares else 1

    def broken(walk):
        return tuple(name for name in "qrs" if not keeps[name](walk))

    def figures(walk):
        first, *later = [step_of(walk, square) for square in squares] or [0]
        return first + sense * sum(map(penalties.get, broken(walk))), *later

    seen, best = [], (min if sense > 0 else max)(map(figures, allowed))
    result = model.solve(backend="auto" if seed > 3 else "cpsat", on_tour=seen.append)
    assert (result.objectives, result.objective, result.bound) == (best, best[0], best[0])
    assert result.optimal
    for each in (*seen, result):
        assert (each.objectives, each.broken) == (figures(each.tour), broken(each.tour))
    values = [each.objectives for each in seen]
    assert values == sorted(set(values), reverse=sense > 0)
    assert bool(kt.unique(model)) == (list(map(figures, allowed)).count(best) == 1)


@pytest.mark.parametrize("seed", range(6))
def test_a_conflict_names_no_soft_rule_and_none_that_is_left_out(seed):
    model, keeps = with_random_rules(seed, [None, None, None, 3])

    def can_hold(names):
        return any(all(keeps[name](walk) for name in names) for walk in PATHS)

    for without in "", "p":
        hard = set("pqr").difference(without)
        result = model.solve(without=list(without))
        conflict = result.conflict
        assert bool(result) == can_hold(hard) == (not conflict)
        assert result or (hard.issuperset(conflict) and not can_hold(conflict))
        assert result or all(map(can_hold, combinations(conflict, len(conflict) - 1)))


def test_a_rule_that_a_tour_keeps_is_never_called_broken():
    model = TourModel("5x5")
    model.cp.add(model.step("a1") != model.step("c3")).only_enforce_if(model.rule("a", penalty=1))
    model.cp.add_hint(model.rule("a"), False)
    result = model.solve(parameters={"stop_after_first_solution": True, "max_memory_in_mb": 9999})
    assert (result.broken, result.objective) == ((), 0)


def test_only_a_proof_of_every_rank_is_optimal():
    model, seen = TourModel("6x6"), []
    model.minimize(model.step("a1"), model.measure("crossings"))
    result = model.solve(parameters={"max_deterministic_time": 0.2}, on_tour=seen.append)
    assert (result.objective, result.bound) == (1, 1)
    assert not any(each.optimal for each in (*seen, result))


def test_penalties_add_to_the_problems_objective():
    model = TourModel(kt.Problem("3x4", minimize="turns"))
    model.cp.add(model.step("b2") == 1).only_enforce_if(model.rule("never", penalty=5))
    assert [model.solve(without=names).objective for names in ([], ["never"])] == [15, 10]


def test_an_objective_on_cp_replaces_the_ranks():
    model = TourModel(KING)
    model.minimize(model.step("a1"), model.step("b1"))
    assert model.copy().solve().objectives == (1, 2)
    model.cp.minimize(model.step("a1"))
    assert model.solve().objectives == (1,)


@pytest.mark.parametrize(
    "use",
    [
        lambda model, x: model.cp.add(model.step("a1") < x),
        lambda model, x: model.cp.Add(x == 1),
        lambda model, x: model.cp.maximize(0.5 * x),
        lambda model, x: model.minimize(model.step("a1"), x),
        lambda model, x: model.cp.add_bool_or(each for each in [~x]),
        lambda model, x: model.cp.add_bool_or([]).only_enforce_if(x),
        lambda model, x: model.cp.add_bool_or([]).OnlyEnforceIf([~x]),
        lambda model, x: model.cp.add_circuit([(0, 0, x)]),
        lambda model, x: model.cp.add_max_equality(target=x, expressions=[1]),
        lambda model, x: model.cp.new_fixed_size_interval_var(x, 1, ""),
        lambda model, x: model.cp.add_hint(x, 1),
        lambda model, x: model.cp.add_assumption(x),
    ],
)
def test_a_variable_of_another_model_is_refused(use):
    original = TourModel(KING)
    twin = original.copy()
    for model, other in (original, TourModel(KING)), (original, twin), (twin, original):
        with pytest.raises(ValueError, match="another model"):
            use(model, other.cp.new_bool_var("x"))


@pytest.mark.parametrize("copied", [TourModel.copy, lambda it: pickle.loads(pickle.dumps(it))])
def test_a_copy_and_a_pickle_hold_everything(copied):
    model = shared(kt.Problem(KING, closed=True, length=3), kt.Problem(KING, length=3))
    model.cp.add(model.walks[1].step("a1") == 3).only_enforce_if(model.rule("é", penalty=0.5))
    model.maximize(model.step("a1"), model.step("a2"))
    twin = copied(model)
    assert str(twin) == str(model)
    twin.cp.add(twin.walks[1].visits("a1") == 1)
    assert (twin.solve().objectives, model.solve().objectives) == ((0, 0), (2.5, 2))


def test_a_model_prints_in_words():
    model = TourModel("3x4")
    model.cp.add_all_different(model.step("a1"), 3).only_enforce_if(model.rule("odd"))
    for words in "Problem(Board(3, 4))", "52 arc, 12 step", "1 all_diff", "1 circuit", "'odd'":
        assert words in str(model)


def test_a_listed_tour_is_the_one_that_value_reads():
    model = TourModel("3x4")
    step = model.step("b2")
    assert all(model.value(step) == tour.index("b2") + 1 for tour in kt.tours(model))


def test_verbs_take_what_they_are_handed():
    result = kt.solve("3x4")
    assert result
    assert not kt.solve("4x4")
    assert kt.verify("3x4", result)
    assert not kt.verify("4x4", result)
    assert kt.measure(result, "3x4").turns == kt.measure(result.tour).turns
    assert kt.count("3x4") == 16
    tour = kt.Tour("3x4", ["a1", "b3"])
    assert [each in tour for each in ("b3", (2, 0), "a2", "z99", None)] == [1, 1, 0, 0, 0]


def weighted():
    return TourModel(nx.Graph([(0, 1, {"weight": 0.5})]))


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda model: kt.solve("board.txt"), "read_problem"),
        (lambda model: kt.solve(model, backend="dfs"), "cpsat or auto"),
        (lambda model: kt.puzzle(model), r"pass its \.problem"),
        (lambda model: kt.verify(model, model.solve()), r"pass its \.problem"),
        (lambda model: kt.count(model.solve()), r"pass its \.problem"),
        (lambda model: kt.measure(model.solve()), r"each of result\.tours"),
        (lambda model: kt.verify("4x4", kt.solve("4x4")), "no tour to verify"),
        (lambda model: kt.tour_batches(model), r"tours\(model\)"),
        (lambda model: model.add_walk(KING), "before partition"),
        (lambda model: model.add_walk(kt.Problem(KING, longest=True)), "no objective"),
        (lambda model: model.solve(without=["late"]), "no rule 'late'"),
        (lambda model: model.rule("late", penalty=0), "above 0"),
        (lambda model: model.minimize("turns"), "only a linear sum"),
        (lambda model: model.solve().tour.index("z9"), "not on the tour"),
        (lambda model: model.cp.add_linear_constraint(0.5 * model.step("a1"), 0, 1), "fraction"),
        (lambda model: weighted().measure("weight") <= 1, "no fraction"),
    ],
)
def test_what_makes_no_sense_is_refused(misuse, message):
    with pytest.raises(ValueError, match=message):
        misuse(shared(*(kt.Problem(KING, length=3) for _ in range(2))))


def test_each_walk_is_drawn_in_its_own_colour(tmp_path):
    result = shared(*(kt.Problem(WAZIR, length=4) for _ in range(3))).solve()
    kt.draw(result, tmp_path / "walks.svg")
    picture = (tmp_path / "walks.svg").read_text()
    assert len(set(re.findall(r'class="path"[^>]*stroke="(#\w+)"', picture))) == 3
    assert "3 walks partition it" in picture
    with pytest.raises(ValueError, match="a page plays one tour"):
        kt.draw(result, tmp_path / "walks.html")


def test_settings_are_compared_on_a_model(tmp_path):
    model = TourModel(kt.Problem("3x4", start="a1"))
    model.cp.add(model.step("b2") < 9).only_enforce_if(model.rule("early", penalty=0.5))
    model.maximize(model.step("b2"))
    best = max(
        step - 0.5 * (step >= 9) for step in (step_of(w, (1, 1)) for w in solutions(model.problem))
    )
    backends = ["cpsat", "auto", "cpsat[linearization_level=2]", "dfs"]
    runs = kt.compare([model], backends, save=tmp_path / "rows.jsonl")
    assert [(row.objective, row.optimal) for row in runs] == [(best, True)] * 3 + [(None, None)]
    assert (runs.rows[0].aim, runs.rows[3].status) == ("maximum", "unsupported")
    assert f"{best:g}" in str(runs)
    model.cp.add_bool_or([])
    [row] = kt.compare({"model of 3x4": model}, "cpsat", save=tmp_path / "rows.jsonl")
    assert row.status == "impossible"
    with pytest.raises(ValueError, match="make a model for each"):
        kt.compare(model, "cpsat", all_starts=True)


@pytest.mark.thorough
def test_a_model_is_compared_in_other_processes(tmp_path):
    model = shared(*(kt.Problem(WAZIR, length=6) for _ in range(2)))
    model.minimize(model.step("a1") + model.visits("a1"))
    runs = kt.compare(model, {"cpsat": "cpsat", "mine": lambda problem, run: None}, workers=2)
    assert [(row.status, row.objective) for row in runs] == [("found", 0), ("unsupported", None)]
    runs.write(tmp_path / "report.html")


@pytest.mark.parametrize("place", [WAZIR, nx.cycle_graph("abcdefghijkl")])
def test_walks_are_saved_and_verified(place, tmp_path):
    result = shared(*(kt.Problem(place, length=4) for _ in range(3))).solve()
    kt.save(result, path := tmp_path / "walks.json")
    for board in None, place:
        read = kt.read_tours(path, board=board)
        assert [list(tour) for tour in read if tour.verdict] == list(map(list, result.tours))
    data = json.loads(path.read_text())
    data["others"][0]["tour"] = data["tour"]
    path.write_text(json.dumps(data))
    assert "do not partition" in kt.read_tours(path)[-1].verdict.fault
    second, third = result.others
    for tour, fault in (
        (result.tour, "do not partition"),
        (kt.Tour(place, second.tour[1:]), "walk 2"),
    ):
        wrong = replace(result, others=(replace(second, tour=tour), third))
        assert fault in kt.verify(place, wrong).fault
    assert not kt.verify(kt.Problem(place, length=5), result)
    with pytest.raises(ValueError, match="holds one walk"):
        kt.save(result, tmp_path / "walks.txt")


def test_a_plain_result_is_saved_with_no_key_of_a_model(tmp_path):
    kt.save(TourModel("3x4").solve(), path := tmp_path / "tour.json")
    assert (
        not {"others", "partitioned", "broken", "objectives"} & json.loads(path.read_text()).keys()
    )
