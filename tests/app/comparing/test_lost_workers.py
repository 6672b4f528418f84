"""A cluster of the test's own loses its workers in the middle of a comparison."""

import os
import threading
import time

import pytest

import knightstour as kt

distributed = pytest.importorskip("distributed")
pytestmark = [pytest.mark.slow, pytest.mark.thorough]


@pytest.fixture
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_port": 0}
    options["scheduler_kwargs"] = {
        "dashboard": False,
        "dashboard_address": "127.0.0.1:0",
        "allowed_failures": 0,
    }
    options["worker_dashboard_address"] = "127.0.0.1:0"
    with (
        distributed.LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def kill(client):
    client.run(lambda: threading.Timer(0.2, os._exit, [1]).start())


def restart(client):
    client.restart()


@pytest.mark.parametrize(("mishap", "said"), [(kill, "killed"), (restart, "restarted")])
def test_the_command_exits_with_3_and_keeps_the_rows_so_far(cli, client, mishap, said, tmp_path):
    save = tmp_path / "rows.jsonl"
    save.touch()

    def after_the_first_row():
        while not save.read_bytes():
            time.sleep(0.05)
        mishap(client)

    meddler = threading.Thread(target=after_the_first_row, daemon=True)
    meddler.start()
    words = ["--backends", "dfs", "--time-limit", 2, "--seeds", 30, "--save", save]
    done = cli("compare", "30", *words, "--scheduler", client.scheduler.address)
    meddler.join(60)
    last = done.err.splitlines()[-1]
    assert (done.status, said in last) == (3, True)
    assert f"{len(kt.read_comparison(save))} of 30 runs are saved" in last
