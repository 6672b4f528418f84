import dataclasses
import itertools
import sys

import networkx as nx
import numpy as np
import pytest

import knightstour as kt
from knightstour.app.backends.users import UsersFault, load, users_answer
from knightstour.app.solving import truth
from knightstour.model.runtime.run import Run

PROBLEM = kt.Problem(kt.Board(3, 4))
NAMES = ["a3", "c2", "a1", "b3", "d2", "b1", "c3", "d1", "b2", "d3", "c1", "a2"]
TOUR = kt.Tour(PROBLEM.board, NAMES)


def answer(function, problem=PROBLEM, **settings):
    return users_answer(problem, function, "mine", Run(**settings))


@pytest.mark.parametrize("form", [list, tuple, iter, lambda t: np.array(list(t)), lambda _: NAMES])
def test_any_sequence_of_squares_is_a_tour(form):
    result = answer(lambda *_: form(TOUR))
    assert (result.status, result.tour, result.backend) == ("found", TOUR, "mine")


def test_a_graph_is_toured_by_its_nodes():
    result = answer(lambda *_: ["b", "a"], kt.Problem(nx.path_graph("ab")))
    assert list(result.tour) == ["b", "a"]


def test_none_and_the_time_limit_are_unknown():
    assert answer(lambda *_: None).status == "unknown"
    assert "time limit" in answer(lambda _, run: run.check(), time_limit=0).reason


def test_a_result_keeps_its_status_and_nodes_but_its_tour_is_checked_again():
    none = kt.solve(kt.Board(3, 3), backend="dfs")
    result = answer(lambda *_: none, kt.Problem(kt.Board(3, 3)))
    assert (result.status, result.nodes) == ("impossible", none.nodes)
    with pytest.raises(UsersFault, match="this is a tour, but") as raised:
        answer(lambda *_: kt.solve(PROBLEM, backend="dfs"), PROBLEM.replace(closed=True))
    assert raised.value.status == "wrong"


@pytest.mark.parametrize(
    "returned",
    [NAMES[:-1], NAMES[::2], [], False, 7, "a3", [1, 2], [(0, 0, 0)], itertools.cycle(NAMES)],
)
def test_anything_else_is_the_users_wrong_tour(returned):
    with pytest.raises(UsersFault, match=r"^mine returned") as raised:
        answer(lambda *_: returned)
    assert raised.value.status == "wrong"


def test_an_exception_is_one_line_that_names_its_place():
    with pytest.raises(
        UsersFault, match=r"ZeroDivisionError.*test_user_backends.py, line"
    ) as raised:
        answer(lambda *_: 1 / 0)
    assert raised.value.status == "error"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "their_walks.py").write_text("def walk(problem, run): return 'walked'\nsize = 3\n")
    (tmp_path / "their_typo.py").write_text("def walk(:\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield tmp_path
    sys.modules.pop("their_walks", None)


@pytest.mark.parametrize("name", ["their_walks:walk", "./their_walks.py:walk"])
def test_a_function_is_found_from_the_working_directory(folder, name):
    assert load(name)(None, None) == "walked"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("their_walks:size", "has no function 'size'"),
        ("their_nothing:walk", "No module named"),
        ("their_typo:walk", "SyntaxError"),
        (":walk", "module:function"),
    ],
)
def test_a_function_that_cannot_be_found_is_bad_input(folder, name, message):
    with pytest.raises(ValueError, match=message):
        load(name)


@pytest.mark.parametrize("returned", [kt.Status.IMPOSSIBLE, "impossible", kt.solve(kt.Board(1, 2))])
def test_the_referee_settles_impossible(returned, monkeypatch):
    def mine(problem, run):
        return returned

    result = kt.solve(kt.Board(4), backend=mine)
    assert str(result).startswith("impossible: mine is right that there is no tour: ")
    for problem in (PROBLEM, PROBLEM.replace(minimize="turns"), PROBLEM.replace(longest=True)):
        with pytest.raises(UsersFault, match=r"mine claims that there is no tour.*there is one"):
            kt.solve(problem, backend=mine)
    monkeypatch.setattr("knightstour.app.solving._REFEREE_SECONDS", 0)
    result = kt.solve(kt.Problem(kt.Board(7, 6), clues={20: "c3"}), backend=mine)
    truth.cache_clear()
    assert (result.status, result.reason.endswith("could not be settled")) == ("unknown", True)


@pytest.mark.parametrize(
    ("said", "claim"),
    [({"optimal": np.True_}, "this tour is optimal"), ({"bound": 3}, "no tour is better than 3")],
)
def test_an_optimum_and_a_bound_are_only_claims(said, claim):
    returned = kt.Result("found", TOUR, None, "", 0, 0, statistics={"cuts": 4}, **said)
    result = answer(lambda *_: returned, PROBLEM.replace(minimize="turns"))
    assert (result.tour, result.statistics) == (TOUR, {"cuts": 4})
    assert result.reason == f"mine claims that {claim}; that is not checked"


@pytest.mark.parametrize(
    "fault", [{"status": "done"}, {"nodes": "7"}, {"bound": "low"}, {"statistics": 3}]
)
def test_a_malformed_result_is_the_users_fault(fault):
    with pytest.raises(UsersFault, match=r"^mine returned no result") as raised:
        answer(lambda *_: dataclasses.replace(kt.solve(PROBLEM), **fault))
    assert raised.value.status == "wrong"
