"""Every demand and pair of demands, with every verb and back end, is right or refused."""

import inspect
import random
from dataclasses import replace

import numpy as np
import pytest

import knightstour as kt
from best_tours import value
from contract import (
    COMBINATIONS,
    MEANINGS,
    TERMS,
    best_value,
    drawn,
    every_walk,
    identities,
    meets,
    solutions,
)
from knightstour.app.counting.listing import LISTING_BACKENDS
from knightstour.app.engines import BACKENDS, objection
from knightstour.model.checker.demands import _RULES as checker_rules
from knightstour.model.checker.verdict import Fault
from knightstour.model.demands import DEMANDS, term
from knightstour.model.kinds import ArcList
from knightstour.model.network.arrays import build_network, node_number
from knightstour.model.objectives import objective_of
from knightstour.model.primitives import Primitives, merged
from knightstour.model.problem import aim, demands
from knightstour.model.runtime.run import Run

INCOMPLETE = ("greedy", "join", "fit", "proof")
UNPROVING = ("annealing", "costs")
SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 8))]
# Every demand by itself is quick. Of the pairs, two in three wait for CI.
QUICK_OR_THOROUGH = [
    pytest.param(terms, marks=pytest.mark.thorough if len(terms) == 2 and number % 3 else ())
    for number, terms in enumerate(COMBINATIONS)
]


def unless_refused(verb, *arguments, **options):
    """The verb's answer, or None. Only a message that names the cause counts as a refusal."""
    try:
        return verb(*arguments, **options)
    except ValueError as error:
        if not any(words in str(error) for words in ("cannot honour", "takes an objective")):
            raise
    return None


def check_solve(problem, truth):
    for backend in BACKENDS:
        if objection(backend, problem):
            assert backend != "auto"
            with pytest.raises(ValueError, match="can take this one"):
                kt.solve(problem, backend=backend)
            continue
        result = kt.solve(problem, backend=backend)
        assert result.backend in BACKENDS
        if result.status == "unknown":
            assert backend.startswith(INCOMPLETE), backend
        elif result.status == "found":
            assert tuple(result.tour) in truth, backend
            if backend not in UNPROVING or result.optimal:
                assert result.objective == result.bound == best_value(problem), backend
        else:
            assert not truth, backend


def check_objective(problem, truth):
    """The row's costs give each tour its true value, and no tour beats its first bound."""
    objective, run = objective_of(problem), Run()
    network = build_network(problem, run)
    costs, bound = objective.costs(network, run), objective.first_bound(network, run)
    assert objective.sense * bound <= objective.sense * best_value(problem)
    for walk in truth[:: len(truth) // 10 + 1]:
        path = np.array([node_number(problem, node) for node in walk], np.int32)
        values = costs.of_walk(path, problem.closed), objective.value(problem, path, run)
        assert values == (value(problem, walk),) * 2


def check_count_list_and_sample(problem, truth):
    distinct = set(identities(problem, truth))
    assert unless_refused(kt.count, problem) in (None, len(distinct))
    for backend in LISTING_BACKENDS:
        if (tours := unless_refused(kt.tours, problem, backend=backend)) is not None:
            listed = identities(problem, tours)
            assert (len(listed), set(listed)) == (len(distinct), distinct), backend
    if (sample := unless_refused(kt.sample, problem, 15 * min(len(distinct), 4) + 1)) is not None:
        assert {tuple(tour) for tour in sample} <= set(truth)
        assert len(set(identities(problem, sample))) >= min(len(distinct), 4)


def check_puzzle(problem, truth):
    if not truth:
        with pytest.raises(ValueError, match=r"no tour|cannot honour"):
            kt.puzzle(problem)
    elif posed := unless_refused(kt.puzzle, problem):
        assert posed.replace(clues={}) == problem.replace(clues={})
        assert len(set(identities(posed, solutions(posed)))) == 1
        assert set(solutions(posed)) & set(truth)


def check_verify(problem, truth):
    place, rng = problem.board or problem.graph, random.Random(0)
    full = [walk for walk in every_walk(place) if len(walk) == problem.size]
    for walk in [*truth[:10], *rng.choices(full, k=20), *rng.choices(every_walk(place), k=10)]:
        assert bool(kt.verify(problem, walk)) == meets(problem, walk), walk


def check_files(problem, truth, folder):
    for name in ("problem.txt", "problem.json"):
        kt.save(problem, folder / name)
        assert kt.read_problem(folder / name) == problem
    for walk in truth[:1]:
        tour = kt.Tour(problem.board or problem.graph, walk)
        kt.save(tour, folder / "tour.json", problem=problem)
        [read] = kt.read_tours(folder / "tour.json")
        assert (read.problem, tuple(read), read.verdict.valid) == (problem, walk, True)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("combination", QUICK_OR_THOROUGH, ids="+".join)
def test_every_verb_is_right_or_refuses(combination, seed, tmp_path):
    for problem in drawn(combination, seed):
        print(problem)
        truth = solutions(problem)
        check_verify(problem, truth)
        check_files(problem, truth, tmp_path)
        check_solve(problem, truth)
        if truth and aim(problem):
            check_objective(problem, truth)
        check_count_list_and_sample(problem, truth)
        check_puzzle(problem, truth)


def test_the_problems_cover_the_table_and_have_tours_as_often_as_not():
    assert set(MEANINGS) == set(TERMS)
    assert list(inspect.signature(kt.Problem).parameters) == ["board", *DEMANDS, "weight"]
    problems = {combination: drawn(combination, 0) for combination in COMBINATIONS}
    assert all(any(solutions(p) for c in problems if t in c for p in problems[c]) for t in TERMS)
    toured = [bool(solutions(problem)) for some in problems.values() for problem in some]
    assert 0.5 <= sum(toured) / len(toured) < 0.9


def with_demand(problem, name, value, part):
    """The problem as it would be if `Problem` had this keyword, which lowers to `part`."""
    state = vars(problem)
    state[name] = state["_made"][name] = value
    state["_parts"][name] = part
    state["_lowered"] = merged(list(state["_parts"].values()), problem.board)
    return problem


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_a_new_demand_that_lowers_to_primitives_needs_only_its_row_and_its_rule(
    closed, seed, monkeypatch
):
    def is_in_order(walk, pairs):
        return all(walk.index(a) < walk.index(b) for a, b in pairs)

    def rule(candidate, pairs):
        if not is_in_order(list(candidate.tour), pairs):
            yield Fault("it is out of order")

    board = kt.Board(2, 4, leaper="king")
    a, b, c, d = random.Random(seed).sample(list(board), 4)
    pairs = (a, b), (a, c), (d, c)  # no chain, so `via` could not say it
    plain = kt.Problem(board, closed=closed)
    truth = {walk for walk in solutions(plain) if is_in_order(walk, pairs)}
    problem = with_demand(plain.replace(), "before", pairs, Primitives(precedences=pairs))
    monkeypatch.setitem(DEMANDS, "before", replace(DEMANDS["via"], name="before", kind=ArcList()))
    monkeypatch.setattr(kt.Problem, "before", (), raising=False)
    monkeypatch.setitem(checker_rules, "before", rule)
    for backend in ("cpsat", "warnsdorff", "dfs"):
        assert tuple(kt.solve(problem, backend=backend).tour) in truth
    assert kt.count(problem) == len(truth)
    assert set(map(tuple, kt.tours(problem))) == truth
    model = kt.TourModel(problem)
    model.cp.add(model.step(d) == 1)
    model.cp.add(model.step(b) == board.size)
    assert set(map(tuple, kt.tours(model))) == {w for w in truth if (w[0], w[-1]) == (d, b)}
    assert objection("join", problem) == "join cannot honour before"


@pytest.fixture(params=["row", "choice"])
def unheard_of(request, monkeypatch):
    """A problem with a demand that only the table knows."""
    problem = kt.Problem(kt.Board(3, 3, holes=[(1, 1)]), closed=True)
    name, value = ("symmetry", "glide") if request.param == "choice" else ("lucky", True)
    if name not in DEMANDS:
        monkeypatch.setitem(DEMANDS, name, replace(DEMANDS["magic"], name=name))
    with_demand(problem, name, value, Primitives(own=frozenset({term(name, value)})))
    assert len(demands(problem)) == 2
    return problem


def test_a_demand_that_no_part_has_heard_of_is_refused_by_all(unheard_of, tmp_path):
    ring = ["a1", "b3", "c1", "a2", "c3", "b1", "a3", "c2"]
    calls = [
        *(lambda problem, name=name: kt.solve(problem, backend=name) for name in BACKENDS),
        *(kt.count, kt.tours, kt.sample, kt.puzzle, kt.TourModel),
        lambda problem: kt.verify(problem, ring),
        lambda problem: kt.save(problem, tmp_path / "problem.hcp"),
    ]
    for call in calls:
        with pytest.raises(ValueError, match=r"cannot (honour|state) (lucky|symmetry)"):
            call(unheard_of)


@pytest.mark.parametrize(
    ("symmetry", "clues", "total"), [("quarter", {17: "a6"}, 20), ("half", {14: (5, 2)}, 156)]
)
def test_a_clue_numbers_each_symmetric_cycle_both_ways(symmetry, clues, total):
    problem = kt.Problem(kt.Board(6), closed=True, symmetry=symmetry, clues=clues)
    assert kt.count(problem) == len(set(kt.tours(problem))) == total
    assert total == 2 * kt.count(problem.replace(clues={}))
    assert len(kt.sample(problem, 3)) == 3
