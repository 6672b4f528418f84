import os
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
    with pytest.raises(ImportError, match=r"knightstour\[dask\]"), open_executor(scheduler="x"):
        pass


def test_no_workers_is_bad_input():
    with pytest.raises(ValueError, match="workers must be"):
        open_executor(workers=0)
