"""Named rules, and the conflict that an impossible model names."""

import random
import signal

import pytest

import knightstour as kt
from contract import solutions
from knightstour import TourModel
from knightstour.model.cpsat import conflicts
from knightstour.model.cpsat.strategies.portfolio import Portfolio
from model_strategies import strategy  # noqa: F401

WAZIR = kt.Problem(kt.Board(3, 4, leaper="wazir"))


def ordered_pairs(seed):
    """A model with eight rules, each that a square comes well before another."""
    rng, model, pairs = random.Random(seed), TourModel(WAZIR), {}
    for number in range(8):
        a, b = pairs[f"rule {number}"] = rng.sample(list(WAZIR.board), 2)
        earlier = model.cp.add(model.step(a) + 2 < model.step(b))
        earlier.only_enforce_if(model.rule(f"rule {number}"))
    return model, pairs


def some_walk_has(pairs, walks):
    return any(all(walk.index(a) + 2 < walk.index(b) for a, b in pairs) for walk in walks)


def corners(*steps):
    """On 5x5, the corners take odd steps."""
    model = TourModel(kt.Board(5))
    for corner, step in zip(["a1", "e1", "a5", "e5"], steps, strict=False):
        model.cp.add_bool_or([model.at(corner, step)]).only_enforce_if(model.rule(corner))
    return model


@pytest.mark.usefixtures("strategy")
@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 40))]
)
def test_a_conflict_is_minimal(seed):
    (model, pairs), walks = ordered_pairs(seed), solutions(WAZIR)
    result = model.solve()
    assert (result.status == "found") == some_walk_has(pairs.values(), walks)
    assert bool(result.conflict) == (result.status == "impossible")
    if result.conflict:
        assert "may not be minimal" not in result.reason
        assert not some_walk_has([pairs[name] for name in result.conflict], walks)
    for spared in result.conflict:
        assert some_walk_has([pairs[name] for name in result.conflict if name != spared], walks)


def test_the_reason_names_the_rules():
    assert corners(1, 2).solve().reason.startswith("rule 'e1' cannot be met; ")
    result = corners(1, 25, 1).solve()
    assert result.conflict == ("a1", "a5")
    assert result.reason.startswith("rule 'a1' and rule 'a5' contradict each other; ")


def test_rules_hold_with_an_objective_and_afterwards():
    model = corners(1)
    model.cp.maximize(model.step("a1"))
    assert model.solve().objective == 1
    model.cp.add(model.step("a1") > 5).only_enforce_if(model.rule("late"))
    assert model.solve().conflict == model.solve().conflict == ("a1", "late")
    assert (kt.count(corners(1, 25, 1)), kt.unique(model).result.conflict) == (0, ("a1", "late"))


def test_constraints_share_a_rule_by_its_name():
    model = corners(1)
    for step in 3, 5:
        model.cp.add(model.step("c3") == step).only_enforce_if(model.rule("centre"))
    assert model.solve().conflict == ("centre",)


def test_no_rule_is_blamed_for_what_is_impossible_anyway():
    model = corners(1)
    model.cp.add(model.step("c3") == 2)
    result = model.solve()
    assert (result.status, result.conflict) == ("impossible", ())
    assert result.reason.startswith("there is no tour even without the rules")


def reach_a_limit():
    raise kt.LimitReached("the time limit of 1 s was reached")


@pytest.mark.parametrize(
    ("stop", "cause"),
    [
        (reach_a_limit, "the time limit of 1 s was reached"),
        (lambda: signal.raise_signal(signal.SIGINT), "the search was interrupted"),
    ],
    ids=["limit", "ctrl-c"],
)
def test_a_conflict_that_was_cut_short_says_so(stop, cause):
    result = corners(1, 25, 1).solve(progress=lambda text: "cause" in text and stop())
    assert (result.status, result.conflict) == ("impossible", ("a1", "e1", "a5"))
    assert f"this conflict may not be minimal, as {cause}" in result.reason


def test_a_question_that_is_too_hard_keeps_its_rules(monkeypatch):
    monkeypatch.setattr(conflicts, "Portfolio", lambda model, run, _: Portfolio(model, run, 0))
    result = corners(1, 25, 1).solve()
    assert {"a1", "a5"} <= set(result.conflict)
    assert "may not be minimal, as a limit on CP-SAT's effort was reached" in result.reason


def test_assumptions_that_cannot_hold_are_named():
    model = TourModel(kt.Board(3, 4))
    flag, spare = model.cp.new_bool_var("early"), model.cp.new_bool_var("spare")
    model.cp.add(model.step("a1") == 1).only_enforce_if(~flag)
    model.cp.add_assumptions([spare, ~flag, model.at("a3", 1)])
    assert model.solve().conflict == ("not(early)", "at (0,0) 1")
    assert model.solve(without="not(early)").tour[0] == (0, 0)
