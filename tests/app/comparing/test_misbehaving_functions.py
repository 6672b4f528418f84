"""Users' functions that misbehave, in this process, in local workers and on Dask."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from functools import partial

import psutil
import pytest

import knightstour as kt
from knightstour import compare

pytestmark = pytest.mark.thorough


def moody(problem, run):
    """Each seed misbehaves in its own way."""
    print("chatter")
    os.write(1, b"more chatter")
    if run.seed == 0:
        return list(problem.board)
    if run.seed == 1:
        raise KeyError("oops")
    if run.seed == 2:
        time.sleep(3600)
    if run.seed == 3:
        os.kill(os.getpid(), signal.SIGKILL)
    if run.seed == 4:
        input()
    run.nodes = 7
    return None if run.seed == 5 else kt.solve(problem, backend="dfs").tour


@contextmanager
def here():
    yield {}


@contextmanager
def local_workers():
    yield {"workers": 2}


@contextmanager
def dask_cluster():
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_port": 0}
    options["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    options["worker_dashboard_address"] = "127.0.0.1:0"
    with (
        distributed.LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield {"executor": client}


@pytest.mark.parametrize("place", [local_workers, dask_cluster])
def test_a_worker_outlives_a_crash_of_the_function(place, capfd):
    with place() as where:
        rows = compare("3x4", [moody, "greedy-random"], seeds=[3, 5], **where).rows
    assert [row.status for row in rows[::2]] == ["crashed", "unknown"]
    assert rows[1::2] == compare("3x4", "greedy-random", seeds=[3, 5]).rows
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize(
    "place",
    [
        here,
        *(pytest.param(place, marks=pytest.mark.slow) for place in (local_workers, dask_cluster)),
    ],
)
def test_every_misdeed_becomes_a_row(place, capfd):
    with place() as where:
        rows = compare("3x4", [moody, "greedy-random"], seeds=7, time_limit=1, **where).rows
    statuses = ["wrong", "error", "timeout", "crashed", "error", "unknown", "found"]
    assert [row.status for row in rows[::2]] == statuses
    assert "is not a knight's move" in rows[0].reason
    assert "KeyError: 'oops'" in rows[2].reason
    assert rows[-2].nodes == 7
    assert rows[1::2] == compare("3x4", "greedy-random", seeds=7, time_limit=1).rows
    assert capfd.readouterr().out == ""


def test_a_late_tour_is_a_time_out_but_loading_is_off_the_clock():
    def slow(problem, run):
        with run.phase("loading" if run.seed else "solving"):
            time.sleep(1.1 if run.seed else 0.55)
        return [(0, 0)]

    rows = compare("1x1", slow, seeds=2, time_limit=0.5)
    assert [row.status for row in rows] == ["timeout", "found"]


def test_a_script_needs_no_main_guard_and_its_lambdas_get_names(tmp_path):
    (tmp_path / "script.py").write_text(
        "from knightstour import compare\n"
        "ONLY = (0, 0)\n"
        "for row in compare('1', [lambda p, r: [ONLY], lambda p, r: None], workers=2):\n"
        "    print(row.backend, row.status)\n"
    )
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, timeout=100
    )
    assert (done.stdout, done.stderr) == ("lambda found\nlambda #2 unknown\n", "")


def test_an_edited_module_is_run_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for returned, status in (("None", "unknown"), ("[(0, 0)]", "found")):
        (tmp_path / "search.py").write_text(f"def walk(problem, run): return {returned}")
        assert compare("1", "search:walk", save="rows.jsonl").rows[0].status == status


def test_other_arguments_of_a_partial_are_run_again(tmp_path):
    def walk(problem, run, *, squares):
        return squares

    for squares, status in ((None, "unknown"), ([(0, 0)], "found")):
        (row,) = compare("1", partial(walk, squares=squares), save=tmp_path / "rows.jsonl")
        assert (row.backend, row.status) == ("walk", status)


def test_a_function_that_cannot_travel_is_bad_input():
    lock = threading.Lock()
    with pytest.raises(ValueError, match="module:function"):
        compare("1", lambda *_: lock)


@pytest.mark.parametrize(("sign", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_hanging_function_ends_with_the_command(sign, status, program, tmp_path):
    (tmp_path / "model.py").write_text(
        "import os\ndef hang(problem, run):\n    print(os.getpid())\n    while True: pass"
    )
    words = [program, "compare", "5", "--backends", "model:hang", "--time-limit", "inf"]
    with subprocess.Popen(words, cwd=tmp_path, stderr=subprocess.PIPE) as command:
        guest = psutil.Process(int(command.stderr.readline()))
        command.send_signal(sign)
        try:
            command.communicate(timeout=60)  # the pipe stays open while either process lives
        except subprocess.TimeoutExpired:
            guest.kill()
            raise
    assert command.returncode == status


def test_the_graph_is_built_before_the_clock_starts_and_any_board_travels():
    def probe(problem, run):
        assert "_graph" in vars(problem)
        run.nodes = problem.graph.number_of_edges()

    boards = [kt.Board(5, wrap="torus"), kt.Box(2, 2, 2, leaper="wazir")]
    rows = kt.compare(boards, probe, random_starts=True).rows
    assert [(row.status, row.nodes) for row in rows] == [("unknown", 100), ("unknown", 12)]
