"""The other formulations and solvers. The contract test holds them to brute force as well."""

import signal
import sys
import threading

import pytest
from hypothesis import given, settings

import knightstour as kt
from brute_force import has_tour
from endless import ENDLESS
from knightstour.app.worker import in_worker
from knightstour.model.encodings.sat import sat
from knightstour.model.runtime.run import Run
from strategies import problems

BACKENDS = ["cpsat-steps", "cpsat-mtz", "sat", "mip", "asp"]
CLOSED_3X8 = kt.Problem(kt.Board(3, 8), closed=True)  # only short cycles stand in the way

every_backend = pytest.mark.parametrize("backend", BACKENDS)


def agrees_with_brute_force(problem):
    status = "found" if has_tour(problem) else "impossible"
    assert [kt.solve(problem, backend=name).status for name in BACKENDS] == [status] * 5


@settings(max_examples=15)
@given(problem=problems(clues=False))
def test_small_problems(problem):
    agrees_with_brute_force(problem)


@pytest.mark.slow
@settings(max_examples=1000)
@given(problem=problems(clues=False))
def test_many_small_problems(problem):
    agrees_with_brute_force(problem)


@every_backend
def test_short_cycles_are_no_tour(backend):
    result = kt.solve(CLOSED_3X8, backend=backend)
    assert (result.status, result.witness) == ("impossible", None)
    assert result.reason.endswith("word, with no witness")
    assert kt.solve(CLOSED_3X8.replace(board=kt.Board(3, 10)), backend=backend).tour.closed


@pytest.mark.parametrize("backend", ["sat", "mip", "asp"])
def test_ends_and_moves_outlast_the_merging_of_cycles(backend):
    moves = {"required": [("d4", "f5"), ("e5", "g6")], "forbidden": [("c3", "e4")]}
    problem = kt.Problem(kt.Board(10), start="a1", end="b1", **moves)
    first, again = (kt.solve(problem, backend=backend, seed=1).tour for _ in range(2))
    assert kt.verify(problem, first)
    assert first == again


@every_backend
def test_colours_are_counted(backend):
    for demands in {"closed": True}, {"start": "a2"}:
        assert kt.solve(kt.Problem(kt.Board(7), **demands), backend=backend).status == "impossible"


@every_backend
def test_the_time_limit(backend):
    result = kt.solve(ENDLESS, backend=backend, time_limit=0.15)
    assert (result.status, result.reason) == ("unknown", "the time limit of 0.15 s was reached")


@every_backend
def test_ctrl_c(backend):
    kt.solve(kt.Board(1), backend=backend)  # loads the solver
    press = threading.Timer(0.15, signal.pthread_kill, [threading.get_ident(), signal.SIGINT])
    press.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            kt.solve(ENDLESS, backend=backend, time_limit=60)
    finally:
        press.cancel()
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


@every_backend
@pytest.mark.parametrize("demand", [{"clues": {3: "c1"}}, {"magic": True}, {"longest": True}])
def test_other_demands_are_refused(backend, demand):
    with pytest.raises(ValueError, match=f"{backend} cannot honour {next(iter(demand))}; "):
        kt.solve(kt.Problem(kt.Board(3, 4), **demand), backend=backend)


@every_backend
def test_a_board_past_the_limit_is_refused(backend):
    with pytest.raises(ValueError, match=f"{backend} takes up to"):
        kt.solve(kt.Board(501), backend=backend)


def test_sat_gives_up_when_its_budget_of_conflicts_is_spent():
    outcome = in_worker(sat)(ENDLESS, Run(), conflicts=300)
    assert (outcome.status, outcome.reason) == ("unknown", "the budget of 300 conflicts was spent")
    assert 300 <= outcome.nodes < 400
    assert in_worker(sat)(CLOSED_3X8, Run(), conflicts=300).status == "impossible"


def test_a_missing_extra_gets_one_line_and_auto_needs_none(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "clingo", None)
    ran = cli("solve", "3x4", "--backend", "asp")
    assert (ran.status, ran.err.count("\n")) == (2, 1)
    assert "pip install '.[asp]'" in ran.err
    assert kt.solve(CLOSED_3X8).status == "impossible"


@pytest.mark.parametrize(
    ("backend", "parameters"),
    [
        ("sat", {"phase": 0, "lucky": 0}),
        ("mip", {"randomization/permutationseed": 5, "randomization/permutevars": True}),
        ("asp", {"heuristic": "Berkmin"}),
    ],
)
def test_parameters_change_the_search_and_the_log_comes_back(backend, parameters, capfd):
    problem, lines = kt.Problem(kt.Board(8), closed=True), []
    plain = kt.solve(problem, backend=backend)
    tuned = kt.solve(problem, backend=backend, parameters=parameters, log=lines.append)
    assert plain.tour != tuned.tour
    assert lines
    assert tuned.nodes in tuned.statistics.values()
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("backend", "parameters", "message"),
    [
        ("sat", {"speed": 11}, "sat has no parameter 'speed': choose from block"),
        ("sat", {"phase": 2}, "a whole number from 0 to 1"),
        ("mip", {"speed": 11}, "SCIP has no parameter 'speed'"),
        ("mip", {"limits/nodes": "many"}, "that takes 'many'"),
        ("asp", {"speed": 11}, "clingo refuses"),
    ],
)
def test_a_bad_parameter_is_named(backend, parameters, message, capfd):
    with pytest.raises(ValueError, match=message):
        kt.solve(kt.Board(3, 4), backend=backend, parameters=parameters)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("backend", "parameters"), [("mip", {"limits/nodes": 0}), ("asp", {"solve-limit": 1})]
)
def test_a_solvers_own_limit_is_no_proof(backend, parameters):
    result = kt.solve(ENDLESS, backend=backend, parameters=parameters)
    assert (result.status, result.reason[-26:]) == ("unknown", "reached a limit of its own")


def test_clingo_takes_flags():
    def choices(**parameters):
        return kt.solve(kt.Board(5), backend="asp", parameters=parameters).nodes

    assert choices(**{"no-lookback": True}) != choices() == choices(**{"no-lookback": False})
    with pytest.raises(ValueError, match="clingo's answer is no tour"):
        kt.solve(CLOSED_3X8, backend="asp", parameters={"supp-models": True})
