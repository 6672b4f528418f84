"""A solver never takes its caller down, and leaves the caller's output alone."""

import os
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import networkx as nx
import psutil
import pytest

import knightstour as kt
from endless import ENDLESS
from knightstour.app.worker import in_worker
from knightstour.model.encodings.sat import sat
from knightstour.model.runtime.memory import is_out_of_memory
from knightstour.model.runtime.run import Run

SOLVERS = ["sat", "mip", "asp"]


def hosts(parent=None):
    children = (parent or psutil.Process()).children()
    return [child for child in children if "app.worker" in str(child.as_dict(["cmdline"]))]


def test_only_the_worker_starts_processes():
    starts = re.compile(
        r"(import|from) (subprocess|multiprocessing|joblib)|Popen|ProcessPoolExecutor"
        r"|get_reusable_executor|os\.(fork|system|popen|exec|spawn|posix_spawn)"
    )
    root = Path(kt.__file__).parent
    files = [path for layer in ("app", "model", "search") for path in (root / layer).rglob("*.py")]
    assert [path.name for path in files if starts.search(path.read_text("utf-8"))] == ["worker.py"]


def test_two_logs_at_once_and_the_callers_own_output(capfd):
    def logged(side):
        lines = []

        def hear(line):
            lines.append(line)
            os.write(1, b".")

        kt.solve(kt.Problem(kt.Board(side), closed=True), backend="mip", log=hear)
        return lines

    with ThreadPoolExecutor(2) as pool:
        logs = list(pool.map(logged, [6, 8]))
    for lines, edges in zip(logs, [80, 168], strict=True):
        sizes = {line.split()[3] for line in lines if line.startswith("presolved problem has")}
        assert sizes == {str(edges)}
    os.write(1, b"!")
    assert capfd.readouterr() == ("." * sum(map(len, logs)) + "!", "")


def test_a_limit_during_grounding_leaves_nothing_running():
    kt.solve(kt.Board(1), backend="asp")
    problem = kt.Problem(kt.Board(30, leaper=[(1, 2), (2, 3), (0, 1)]), closed=True)
    assert kt.solve(problem, backend="asp", time_limit=0.1).status == "unknown"
    assert psutil.STATUS_RUNNING not in [host.status() for host in hosts()]


@pytest.mark.parametrize("backend", SOLVERS)
def test_a_solver_that_dies_is_unknown_and_the_next_is_well(backend):
    def kill(_):
        for host in hosts():
            host.kill()

    result = kt.solve(ENDLESS, backend=backend, progress=kill, time_limit=60)
    assert (result.status, result.reason[-26:]) == ("unknown", "perhaps for lack of memory")
    assert kt.solve(kt.Board(3, 4), backend=backend).status == "found"


def test_the_solvers_processor_time_is_the_runs():
    in_worker(sat)(ENDLESS, run := Run(), conflicts=300)
    assert run.child_seconds > 0


@pytest.mark.parametrize("backend", SOLVERS)
def test_a_graph_that_cannot_be_pickled_is_solved(backend):
    graph = nx.cycle_graph([threading.Lock() for _ in range(5)])
    assert set(kt.solve(graph, backend=backend).tour) == set(graph)


def test_small_runs_of_solvers_and_programs_share_a_worker():
    kt.solve(kt.Board(1), backend="sat")
    before = set(hosts())
    for backend in ("mip", kt.program("true"), "sat"):
        kt.solve(kt.Board(3, 4), backend=backend)
    assert set(hosts()) == before != set()


@pytest.mark.parametrize("backend", ["sat", "mip"])
def test_the_statistics_outlast_the_time_limit(backend):
    result = kt.solve(ENDLESS, backend=backend, time_limit=0.5)
    assert (result.status, result.statistics["variables"] > 300) == ("unknown", True)


def test_a_lack_of_memory_is_known_by_its_cause():
    failure = OSError("no library")
    assert not is_out_of_memory(failure)
    failure.__context__ = OSError("libllvmlite.so: failed to map segment from shared object")
    assert is_out_of_memory(failure)


@pytest.mark.slow
def test_the_solver_ends_with_a_caller_that_is_killed(program):
    words = [program, "solve", "60x60", "--closed", "--backend", "asp", "--log"]
    with subprocess.Popen(words, stderr=subprocess.PIPE) as caller:
        caller.stderr.readline()
        [host] = hosts(psutil.Process(caller.pid))
        caller.kill()
    psutil.wait_procs([host], 5)
    assert not host.is_running() or host.status() == psutil.STATUS_ZOMBIE


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs ulimit -v")
@pytest.mark.parametrize(
    ("backend", "board", "seconds", "kilobytes"),
    [
        ("asp", "120x120", 0.5, "unlimited"),
        ("asp", "200x200", 60, 400_000),
        ("mip", "200x200", 5, 800_000),
        ("sat", "400x400", 60, 500_000),
    ],
)
def test_a_limit_gets_one_line_and_status_3(program, backend, board, seconds, kilobytes):
    command = f'ulimit -v {kilobytes}; exec "$0" solve {board} --closed --backend {backend}'
    words = ["sh", "-c", f"{command} --time-limit {seconds}", program]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each thread takes address space
    done = subprocess.run(words, capture_output=True, text=True, env=environment)
    assert (done.returncode, (done.stdout + done.stderr).count("\n")) == (3, 1)
