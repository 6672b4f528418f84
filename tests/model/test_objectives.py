"""First bounds, the driver, and the gate: no value, bound or proof passes unchecked."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from hypothesis import assume, given, settings

import knightstour as kt
from best_tours import DEMANDING, best_tours, value
from knightstour.app.engines import BACKENDS
from knightstour.model.checker import CheckFailed
from knightstour.model.checker.demands import VALUATIONS, Valuation
from knightstour.model.demands import DEMANDS
from knightstour.model.gate import conclude
from knightstour.model.network.arrays import build_network, node_number
from knightstour.model.objectives import MINIMISE, OBJECTIVES, Costs, Objective, objective_of
from knightstour.model.result import Outcome, Status
from knightstour.model.runtime.run import Run
from knightstour.search.optimising import optimise, proving

RING = kt.Board(3, 3, holes=["b2"])
TURNS = kt.Problem(kt.Board(3, 4), minimize="turns")


def path_of(problem, tour):
    return np.array([node_number(problem, node) for node in tour], np.int32)


def bound(problem):
    return objective_of(problem).first_bound(build_network(problem, Run()), Run())


@settings(max_examples=40)
@given(problem=DEMANDING["turns"] | DEMANDING["crossings"])
def test_no_tour_beats_the_first_bound(problem):
    best, tours = best_tours(problem)
    assume(tours)
    assert 0 <= bound(problem) <= best


@pytest.mark.parametrize(("side", "proved"), [(10, 62), (14, 92), (18, 123), (24, 173)])
def test_the_first_bound_on_turns_is_close(side, proved):
    """`proved` is reached by a known tour: nmamano/MinCrossingsKnightsTour, bounds-2026."""
    assert (
        8 * side - 28 <= bound(kt.Problem(kt.Board(side), closed=True, minimize="turns")) <= proved
    )


@pytest.mark.parametrize(
    "problem",
    [
        kt.Problem(RING, closed=True, minimize="turns"),
        kt.Problem(RING, minimize="turns"),
        kt.Problem(kt.Board(2, 4, leaper="wazir"), start=(0, 0), minimize="turns"),
        kt.Problem(kt.Board(2, 4, leaper="wazir"), closed=True, minimize="crossings"),
        kt.Problem(nx.cycle_graph(5), minimize="weight"),
        kt.Problem(nx.cycle_graph(5), closed=True, minimize="weight"),
        kt.Problem(nx.cycle_graph(5), closed=True, longest=True),
        kt.Problem(nx.complete_bipartite_graph(2, 5), longest=True),
        kt.Problem(nx.complete_bipartite_graph(2, 5), closed=True, longest=True),
        kt.Problem(kt.Board(3, 4), longest=True),
    ],
    ids=repr,
)
def test_a_first_bound_that_is_tight_claims_no_more(problem):
    assert bound(problem) == best_tours(problem)[0]


def test_the_first_bound_on_crossings_is_the_published_one():
    """4n - 2: nmamano/MinCrossingsKnightsTour, bounds-2026."""
    closed = kt.Problem(kt.Board(50), closed=True, minimize="crossings")
    assert (bound(closed), bound(closed.replace(closed=False))) == (198, 196)


@pytest.mark.parametrize("minimize", ["turns", "crossings"])
@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("leaper", ["knight", "squirrel", ["wazir", "dabbaba"], "gnu"], ids=str)
def test_values_are_counted_as_by_definition(leaper, closed, minimize):
    problem = kt.Problem(kt.Board(5, 6, leaper=leaper), closed=closed)
    tour, problem = kt.solve(problem).tour, problem.replace(minimize=minimize)
    counted = objective_of(problem).value(problem, path_of(problem, tour), Run())
    assert counted == value(problem, list(tour))


@pytest.fixture
def steep(monkeypatch):
    """A new choice for `minimize`: the moves that cross two rows."""
    kind = DEMANDS["minimize"].kind
    monkeypatch.setattr(kind, "allowed", (*kind.allowed, "steep"))
    return kt.Problem(kt.Board(3, 4), minimize="steep")


def add_row(monkeypatch):
    def costs(network, run):
        rows, arcs = network.squares[:, 0], zip(*network.arcs(), strict=True)
        return Costs(of_move={(a, b): 1 for a, b in arcs if rows[b] - rows[a] == 2})

    row = Objective("steep moves", MINIMISE, costs, lambda *_: 0)
    monkeypatch.setitem(OBJECTIVES, "minimize=steep", row)
    honours = BACKENDS["cpsat"].honours | {"minimize=steep"}  # as it would be on import
    monkeypatch.setattr("knightstour.model.cpsat.formulation.HONOURS", honours)
    for name in ("auto", "cpsat"):
        monkeypatch.setitem(BACKENDS, name, replace(BACKENDS[name], honours=honours))


def add_check(monkeypatch):
    def steep_moves(problem, tour):
        return int((abs(np.diff(tour.squares[:, 0])) == 2).sum())

    monkeypatch.setitem(VALUATIONS, "minimize=steep", Valuation(steep_moves))


@pytest.mark.parametrize("add", [lambda _: None, add_row, add_check])
def test_a_new_objective_is_refused_until_it_has_a_bound_and_a_check(steep, add, monkeypatch):
    add(monkeypatch)
    for backend in BACKENDS:
        with pytest.raises(ValueError, match="cannot honour minimize"):
            kt.solve(steep, backend=backend)


@pytest.mark.parametrize("backend", ["auto", "cpsat"])
def test_a_new_objective_needs_nothing_else(steep, backend, monkeypatch):
    add_row(monkeypatch)
    add_check(monkeypatch)
    fewest = min(kt.verify(steep, tour).objective for tour in kt.tours(steep.board))
    result = kt.solve(steep, backend=backend)
    assert (result.objective, result.bound, result.optimal) == (fewest, fewest, True)


@pytest.mark.parametrize(
    ("problem", "claims", "complaint"),
    [
        (TURNS, {"optimal": True}, "gave no bound"),
        (TURNS, {"objective": 9}, "the value 9"),
        (TURNS, {"bound": 11}, "the bound 11"),
        (TURNS, {"bound": 9, "optimal": True}, "the bound 9"),
        (kt.Problem(TURNS.board, longest=True), {"bound": 10}, "the bound 10"),
        (kt.Problem(TURNS.board), {"objective": 10}, "cannot work out"),
        (kt.Problem(TURNS.board), {"bound": 10}, "cannot work out"),
    ],
)
def test_the_gate_refuses(problem, claims, complaint):
    path = path_of(problem, kt.solve(problem.board, backend="dfs").tour)  # 10 turns, 11 moves
    with pytest.raises(CheckFailed, match=complaint):
        conclude(problem, Outcome(Status.FOUND, path, **claims), "liar", Run())


@pytest.mark.parametrize("claims", [{"objective": 2**60 + 1}, {"bound": 2**60 + 1}])
def test_the_gate_sees_one_too_much_in_a_huge_weight(claims):
    problem = kt.Problem(nx.Graph([(0, 1, {"weight": 2**60})]), minimize="weight")
    with pytest.raises(CheckFailed):
        conclude(problem, Outcome(Status.FOUND, np.arange(2), **claims), "liar", Run())


def first_tour(problem):
    return Outcome(Status.FOUND, path_of(problem, kt.solve(problem.board).tour))


@pytest.mark.parametrize("stop", [kt.LimitReached, KeyboardInterrupt])
def test_the_driver_answers_with_the_incumbent_when_it_is_stopped(stop):
    def stage(network, best, run):
        best.tighten(best.value - 1)
        raise stop("now")

    problem, run = kt.Problem(kt.Board(6), minimize="crossings"), Run()
    outcome = optimise(problem, first_tour(problem), lambda *_: [stage, pytest.fail], run)
    assert (outcome.bound, outcome.optimal) == (outcome.objective - 1, False)
    assert run.interrupted == (stop is KeyboardInterrupt)


def test_a_prover_cannot_deny_the_tour_in_hand():
    problem = kt.Problem(kt.Board(6), minimize="crossings")
    liar = proving(lambda *_: [Outcome(Status.IMPOSSIBLE)], "liar")
    with pytest.raises(RuntimeError, match="liar said impossible"):
        optimise(problem, first_tour(problem), lambda *_: [liar], Run())


@pytest.mark.parametrize("minimize", ["turns", "crossings"])
def test_a_first_tour_is_answered_though_no_time_is_left_to_improve_it(minimize, monkeypatch):
    monkeypatch.setattr("knightstour.search.optimising._CHECKING", 1.0)
    problem = kt.Problem(kt.Board(260), closed=True, minimize=minimize)
    result = kt.solve(problem, time_limit=1000)
    assert (result.status, result.backend, result.optimal) == ("found", "construct", False)
    assert result.bound == 0
