from collections import Counter
from contextlib import contextmanager

import psutil
import pytest

import knightstour as kt
from knightstour.app.counting import checkpoints
from knightstour.app.counting import cluster as leading
from knightstour.app.executor import open_executor
from published_counts import CYCLES

pytestmark = pytest.mark.thorough

distributed = pytest.importorskip("distributed")

PROBLEM, TOTAL = kt.Problem(kt.Board(6, 8), closed=True), CYCLES[6][8]


@contextmanager
def local_cluster(workers):
    with distributed.LocalCluster(
        host="127.0.0.1",
        n_workers=workers,
        threads_per_worker=1,
        memory_limit="1GB",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        worker_dashboard_address="127.0.0.1:0",
    ) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def cluster():
    with local_cluster(2) as cluster:
        yield cluster


@pytest.fixture
def executor(cluster, monkeypatch):
    """Even a small board's steps are sent to its workers."""
    monkeypatch.setattr(leading, "_SMALLEST_STEP", 150_000)
    with open_executor(scheduler=cluster.scheduler_address) as executor:
        yield executor


def at_shared_step(number, action):
    """For `progress`: act after so many steps on the workers."""
    shared = []

    def progress(line):
        if " worker" in line and "state" in line:
            shared.append(line)
            if len(shared) == number:
                action()

    return progress


def test_the_command_counts_on_a_cluster(cli, cluster):
    words = "--no-checkpoint", "--scheduler", cluster.scheduler_address
    assert cli("count", "5x5", "--parts", 2, *words).out == "1728\n"
    assert cli("count", "5x5", "--distinct", *words).out == "112\n"


@pytest.mark.slow
def test_the_shares_survive_a_worker_that_is_killed(cluster, executor):
    victim = psutil.Process(cluster.workers[0].pid)
    assert kt.count(PROBLEM, executor=executor, progress=at_shared_step(2, victim.kill)) == TOTAL
    assert not victim.is_running() or victim.status() == psutil.STATUS_ZOMBIE


def test_the_workers_share_the_largest_steps(executor, monkeypatch):
    monkeypatch.setattr(leading, "_SMALLEST_STEP", 1500)
    lines, problem = [], kt.Problem(kt.Board(5, 8), closed=True)
    assert kt.count(problem, executor=executor, progress=lines.append) == CYCLES[5][8]
    assert any("states on 2 workers" in line for line in lines)


@pytest.mark.slow
def test_a_tally_of_visits_is_not_taken_for_ends(executor, monkeypatch):
    monkeypatch.setattr(leading, "_SMALLEST_STEP", 100_000)
    lines, problem = [], kt.Problem(kt.Board(5, 10), closed=True, length=20)
    assert kt.count(problem, executor=executor, progress=lines.append) == 3_318_021_328
    assert any("states on 2 workers" in line for line in lines)


def test_a_workers_own_memory_limit_is_seen(executor):
    assert executor.submit(leading.worker_limit).result() == 10**9
    assert leading.worker_limit() is None


@pytest.mark.slow
def test_the_parts_survive_a_worker_that_is_killed(cluster, executor):
    victims = [psutil.Process(cluster.workers[0].pid)]

    def kill_in_mid_count(line):
        if victims and 0 < int(line.split()[0]) < 20:
            victims.pop().kill()

    assert kt.count(PROBLEM, executor=executor, parts=24, progress=kill_in_mid_count) == TOTAL
    assert not victims


@pytest.mark.slow
def test_counts_on_the_workers_outgrow_a_word(executor, monkeypatch):
    advance, sent = leading.Cluster.advance, []

    def send_only_what_overflows(self, plan, turn, table):
        if (here := plan.advance(turn, table)).limbs == table.limbs:
            return turn + 1, here
        turn, table = advance(self, plan, turn, table)
        sent.append(table)
        return turn, self.fetched(table)

    monkeypatch.setattr(leading, "_SMALLEST_STEP", 0)
    monkeypatch.setattr(leading.Cluster, "advance", send_only_what_overflows)
    assert kt.count(kt.Problem(kt.Board(5, 24), closed=True), executor=executor) == CYCLES[5][24]
    assert [table.limbs for table in sent] == [2]


@pytest.mark.slow
def test_the_shares_are_even(executor, monkeypatch):
    advance, largest = leading.Cluster.advance, []

    def weighing(self, *arguments):
        (turn, table), held = advance(self, *arguments), Counter()
        if isinstance(table, leading.Shards):
            holders = self.client.who_has(table.blocks)
            for span, block in zip(table.spans, table.blocks, strict=True):
                states = table.size[table.order[slice(*span)]].sum()
                held.update(dict.fromkeys(holders[block.key], states))
            largest.append((table.size.sum(), max(held.values())))
        return turn, table

    monkeypatch.setattr(leading.Cluster, "advance", weighing)
    executor._client.wait_for_workers(2)
    assert kt.count(PROBLEM, executor=executor) == TOTAL
    states, share = max(largest)
    assert share < 0.67 * states


@pytest.mark.slow
@pytest.mark.parametrize("loss", ["restart", "no workers"])
def test_a_lost_cluster_is_a_limit_and_the_work_is_saved(monkeypatch, tmp_path, loss):
    monkeypatch.setattr(leading, "_SMALLEST_STEP", 150_000)
    monkeypatch.setattr(leading, "_PATIENCE", 2)
    monkeypatch.setattr(checkpoints, "_LEAST_SECONDS", 0)
    path, lines = tmp_path / "count", []
    with local_cluster(1) as own, open_executor(scheduler=own.scheduler_address) as executor:
        lose = executor._client.restart if loss == "restart" else lambda: own.scale(0)
        with pytest.raises(kt.LimitReached, match="worker"):
            kt.count(PROBLEM, executor=executor, checkpoint=path, progress=at_shared_step(2, lose))
    assert kt.count(PROBLEM, checkpoint=path, progress=lines.append) == TOTAL
    assert any("resuming after step" in line for line in lines)


@pytest.mark.slow
def test_a_cluster_resumes_from_shares_and_from_parts(executor, tmp_path):
    def interrupt(line):
        if "step 20 " in line and "state" in line:
            raise KeyboardInterrupt

    for options in {}, {"parts": 8}:
        with pytest.raises(KeyboardInterrupt):
            kt.count(PROBLEM, checkpoint=tmp_path / "count", progress=interrupt, **options)
        assert kt.count(PROBLEM, checkpoint=tmp_path / "count", executor=executor) == TOTAL
