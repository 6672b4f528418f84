import io
import os
import subprocess
import sys
import time

import psutil
import pytest

from knightstour import LimitReached
from knightstour.app.executor import cores, losing_workers, open_executor

pytestmark = pytest.mark.thorough


def test_tasks_run_in_other_processes_that_end_with_the_block():
    with open_executor(workers=1) as executor:
        worker = executor.submit(os.getpid).result()
    assert worker != os.getpid()
    assert not psutil.pid_exists(worker)


def test_an_interruption_ends_a_task_in_progress():
    workers = []

    def interrupted():
        with open_executor(workers=1) as executor:
            workers.append(executor.submit(os.getpid).result())
            executor.submit(time.sleep, 3600)
            time.sleep(0.1)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert not psutil.pid_exists(workers[0])


def test_missing_dask_is_one_line(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(ImportError, match=r"\[dask\]"), open_executor(scheduler="x"):
        pass


def test_no_workers_is_bad_input():
    with pytest.raises(ValueError, match="workers must be"), open_executor(workers=0):
        pass


def test_a_script_needs_no_main_guard_and_its_workers_die_with_it(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import os, time\n"
        "from knightstour.app.executor import open_executor\n"
        "with open_executor(workers=1) as executor:\n"
        "    print(executor.submit(os.getpid).result(), flush=True)\n"
        "    executor.submit(time.sleep, 3600).result()\n"
    )
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE) as parent:
        worker = int(parent.stdout.readline())
        assert psutil.pid_exists(worker)
        parent.kill()
        assert parent.communicate(timeout=60)[0] == b""  # the worker has let go of the pipe


def test_ctrl_c_while_workers_start_reaches_only_the_parent(tmp_path):
    script = """if True:
        import os, signal, time
        from knightstour.app.worker import Worker
        from knightstour.app.executor import open_executor

        def start_and_interrupt(worker, start=Worker.__init__):
            start(worker)
            for _ in range(20):
                os.killpg(0, signal.SIGINT)
                time.sleep(0.01)

        Worker.__init__ = start_and_interrupt
        try:
            with open_executor(workers=2) as executor:
                executor.submit(time.sleep, 3600).result()
        except KeyboardInterrupt:
            print("interrupted")
    """
    words = [sys.executable, "-c", script]
    done = subprocess.run(words, capture_output=True, start_new_session=True, timeout=60)
    assert (done.stdout, done.stderr) == (b"interrupted\n", b"")


def test_workers_start_from_a_pool_of_multiprocessing(tmp_path):
    (tmp_path / "script.py").write_text(
        "import multiprocessing, knightstour as kt\n"
        "def status(size):\n"
        "    return kt.compare(size, 'dfs', workers=2).rows[0].status\n"
        "if __name__ == '__main__':\n"
        "    with multiprocessing.Pool(1) as pool:\n"
        "        print(*pool.map(status, ['3x3', '3x4']))\n"
    )
    done = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, timeout=99)
    assert (done.stdout, done.stderr) == (b"impossible found\n", b"")


def test_a_killed_worker_is_a_limit_and_other_errors_pass():
    with open_executor(workers=1) as executor:
        with pytest.raises(ValueError, match="literal"), losing_workers():
            executor.submit(int, "x").result()
        with pytest.raises(LimitReached, match="killed"), losing_workers():
            executor.submit(os._exit, 1).result()


@pytest.mark.parametrize(
    "files",
    [
        {"cpu.max": "150000 100000"},
        {"cpu/cpu.cfs_quota_us": "150000", "cpu/cpu.cfs_period_us": "100000"},
    ],
    ids=["cgroup v2", "cgroup v1"],
)
def test_a_containers_cpu_quota_bounds_the_workers(files, monkeypatch):
    files = {f"/sys/fs/cgroup/{name}": text for name, text in files.items()}
    assert cores() >= 1
    with monkeypatch.context() as patch:
        patch.setattr(os, "cpu_count", lambda: 64)
        patch.setattr(os, "sched_getaffinity", lambda _: set(range(64)), raising=False)
        patch.setattr(os.path, "exists", files.__contains__)
        patch.setattr("builtins.open", lambda name, *_, **__: io.StringIO(files[name]))
        found = cores()
    assert found == 2
