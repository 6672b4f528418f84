import os
import subprocess
import sys
import time

import psutil
import pytest

from knightstour.app.executor import open_executor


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
    with pytest.raises(ValueError, match="workers must be"):
        open_executor(workers=0)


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
