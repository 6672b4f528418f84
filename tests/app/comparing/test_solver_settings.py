"""Solvers' parameters, logs and statistics in a comparison, and the claims of users' functions."""

import csv
import io
import json
import math
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import knightstour as kt
from knightstour.app import engines as table
from knightstour.app.comparing.comparison import written
from made_rows import row

RELEASED = Path(__file__).parents[2] / "released" / "fe03691"
STOPPED = "cpsat-textbook[stop_after_presolve=true,cp_model_presolve=true]"


def strict_json(text):
    return json.loads(text, parse_constant=pytest.fail)


def test_two_settings_of_one_solver_stand_side_by_side(cli):
    words = [
        "--backends",
        f"dfs,cpsat-textbook,{STOPPED}",
        "--parameter",
        "stop_after_presolve=false",
    ]
    rows = strict_json(cli("compare", "5", *words, "--format", "json").out)
    assert [(row["backend"], row["status"], row.get("parameters")) for row in rows] == [
        ("dfs", "found", None),
        ("cpsat-textbook", "found", {"stop_after_presolve": False}),
        (STOPPED, "unknown", {"stop_after_presolve": True, "cp_model_presolve": True}),
    ]


def test_a_run_is_made_again_only_for_other_parameters(tmp_path):
    save, lines = tmp_path / "rows.jsonl", []
    for seconds in (None, None, math.inf, math.inf, 50, None):
        parameters = seconds and {"max_deterministic_time": seconds}
        rows = kt.compare("3x4", "dfs,cpsat", parameters=parameters, save=save).rows
        assert rows == kt.read_comparison(save).rows
        lines.append(len(list(map(strict_json, save.read_text().splitlines()))))
    assert lines == [2, 2, 3, 3, 4, 5]


def test_logs_come_whole_under_a_heading_however_runs_are_spread():
    lines = []
    with ThreadPoolExecutor(2) as executor:
        rows = kt.compare("3x4", "dfs,cpsat", seeds=2, log=lines.append, executor=executor).rows
    logs = dict(log.split("\n", 1) for log in "\n".join(["", *lines]).split("\n== ")[1:])
    assert sorted(logs) == [f"cpsat on 3x4, seed {seed}: found" for seed in (0, 1)]
    assert [log.count("Starting CP-SAT") for log in logs.values()] == [1, 1]
    assert [bool(row.statistics) for row in rows] == [False, True] * 2


def test_a_users_function_gets_parameters_and_a_log(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(
        "def deny(problem, run):\n    run.log(str(run.parameters))\n    return 'impossible'"
    )
    done = cli("compare", "4", "--backends", "dfs,mine:deny[depth=3]", "--seeds", 2, "--log")
    assert (done.status, done.err.count("{'depth': 3}")) == (0, 2)
    ours, theirs = done.out.splitlines()[-2:]
    assert ours.endswith(" 2 impossible")
    assert theirs.endswith(" 2 impossible")


def test_numpys_numbers_and_infinities_are_saved_as_valid_json(tmp_path):
    def mine(problem, run):
        bound = [-math.inf, np.int64(0)][run.seed]
        figures = {"cuts": np.int32(7), "gap": math.nan}
        return kt.Result("unknown", None, None, "", 0, np.int64(2), None, bound, statistics=figures)

    comparison = kt.compare("1", mine, seeds=2, save=tmp_path / "rows")
    rows = list(map(strict_json, (tmp_path / "rows").read_text().splitlines()))
    assert [row["bound"] for row in rows] == [None, 0]
    assert rows[0]["statistics"] == {"cuts": 7, "gap": "nan"}
    assert kt.read_comparison(tmp_path / "rows").rows == comparison.rows


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("--backends cpsat[no_such=1]", "no_such"),
        ("--backends dfs,cpsat --parameter no_such=1", "no_such"),
        ("--backends cpsat[level]", "NAME=VALUE"),
        ("--backends cpsat[level=1", "brackets"),
        ("--backends cpsat,dfs[depth=1]", "dfs has no parameters"),
        ("--backends dfs,static --parameter depth=1", "dfs has no parameters"),
        ("--backends dfs --log", "no log"),
        ("--backends dfs,asp", "pip install '.[asp]'"),
    ],
)
def test_what_cannot_run_is_refused_before_any_run(cli, words, said, tmp_path, monkeypatch):
    monkeypatch.setattr(table, "find_spec", lambda _: None)
    done = cli("compare", "5", "--save", tmp_path / "rows", *words.split())
    assert (done.status, done.out, done.err.count("\n"), said in done.err) == (2, "", 1, True)
    assert not (tmp_path / "rows").exists()


def test_statistics_and_parameters_in_tables():
    rows = [
        *(row(seed=n, backend="a", statistics={"cuts": n, "by": "<lp>"}) for n in (1, 2, 9)),
        row(backend="statistic", statistics={"cuts": 12345}, parameters={"use": ["x", "y"]}),
        row(),
    ]
    assert [line.split() for line in written(rows, "statistics").decode().splitlines()] == [
        ["problem", "statistic", "a", "statistic", "#2"],
        ["5x5", "cuts", "2", "12,345"],
        ["5x5", "by", "<lp>"],
    ]
    records = list(csv.DictReader(io.StringIO(written(rows, "csv").decode())))
    assert [each["statistics.cuts"] for each in records] == ["1", "2", "9", "12345", ""]
    assert records[3]["parameters.use"] == '["x", "y"]'


def test_released_rows_have_no_parameters_and_pickle_again():
    rows = kt.read_comparison(RELEASED / "rows.jsonl").rows
    assert {(len(row.parameters), len(row.statistics)) for row in rows} == {(0, 0)}
    new = row(parameters={"a": 1}, statistics={"b": 2})
    again = pickle.loads(pickle.dumps(new))
    assert (again, hash(again), again.statistics) == (new, hash(new), {"b": 2})


def test_a_claim_in_released_rows_had_no_referee_and_is_not_solved(tmp_path):
    rows = [row(backend="mine", status="impossible", source="0badc0de"), row(status="impossible")]
    kt.Comparison(rows).write(tmp_path / "rows.jsonl")
    theirs, ours = kt.read_comparison(tmp_path / "rows.jsonl")
    assert (theirs.status, theirs.claimed, ours.status, ours.claimed) == (
        *("unknown", True),
        *("impossible", False),
    )
    assert "unsettled claim" in written([theirs], "summary").decode()
    assert kt.Comparison([theirs, row()]).contradictions()
