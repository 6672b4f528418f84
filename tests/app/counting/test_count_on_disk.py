"""A memory limit bounds the memory, not the answer."""

import errno
import subprocess
import tempfile

import pytest

import knightstour as kt
from knightstour.search.sweep import memory, patterns, plan, tables
from published_counts import CYCLES

PROBLEM, TOTAL = kt.Problem(kt.Board(5, 8), closed=True), CYCLES[5][8]


@pytest.fixture
def cramped(monkeypatch, tmp_path):
    """No table of several blocks has room, and no layer. Returns the temporary folder."""
    monkeypatch.setattr(tables, "BLOCK", 1500)
    monkeypatch.setattr(tables, "_SAMPLES", 2)
    monkeypatch.setattr(tables._Builder, "_room", lambda _: 0)
    monkeypatch.setattr(plan, "_LAYER_SHARE", 0)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path


def stop_on_disk(line):
    if "step 21 " in line and "on disk" in line:
        raise KeyboardInterrupt


def test_tables_go_to_disk_and_leave_nothing_there(cramped):
    lines = []
    assert kt.count(PROBLEM, workers=2, progress=lines.append) == TOTAL
    assert any("on disk" in line for line in lines)
    assert not any(cramped.iterdir())


def test_a_sample_is_the_same_from_disk(request):
    expected = kt.sample(PROBLEM, 5)
    request.getfixturevalue("cramped")
    assert kt.sample(PROBLEM, 5) == expected


@pytest.mark.parametrize("damaged", [False, True])
def test_a_table_on_disk_is_the_checkpoint(cramped, damaged):
    path, lines = cramped / "count", []
    with pytest.raises(KeyboardInterrupt):
        kt.count(PROBLEM, checkpoint=path, progress=stop_on_disk)
    [table] = cramped.glob("count.*.table")
    if damaged:
        table.write_bytes(table.read_bytes()[:-1] + b"\1")
    assert kt.count(PROBLEM, checkpoint=path, progress=lines.append) == TOTAL
    assert ("is damaged" if damaged else "resuming after step 20") in "\n".join(lines)
    assert not any(cramped.iterdir())


@pytest.mark.parametrize("foreseen", [True, False])
def test_a_full_disk_loses_nothing(cramped, monkeypatch, foreseen):
    path, lines = cramped / "count", []

    def no_space(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:

        def fill_the_disk(line):
            if "step 21 " in line and "on disk" in line:
                if foreseen:
                    patch.setattr(tables.Disk, "free", lambda _: 0)
                else:
                    patch.setattr(tables.RecordFile, "tally", no_space)

        with pytest.raises(kt.LimitReached, match="too full" if foreseen else "No space left"):
            kt.count(PROBLEM, checkpoint=path, progress=fill_the_disk)
    assert len(list(cramped.glob("count.*.table"))) == 1
    assert kt.count(PROBLEM, checkpoint=path, progress=lines.append) == TOTAL
    assert any("resuming after step 21" in line for line in lines)


@pytest.mark.slow
def test_a_real_limit():
    lines, problem = [], kt.Problem(kt.Board(7, 8), closed=True)
    kt.count(PROBLEM)  # loads the kernel
    assert kt.count(problem, memory_limit="60MB", progress=lines.append) == 34_524_432_316
    assert any("on disk" in line for line in lines)


@pytest.mark.parametrize(
    ("own", "folder", "limit", "in_use"),
    [
        ("0::/outer/inner", "outer", "memory.max", "anon"),
        ("4:memory:/outer/inner", "memory/outer", "memory.limit_in_bytes", "total_rss"),
        ("4:memory:/hidden/by/the/container", "memory", "memory.limit_in_bytes", "total_rss"),
    ],
)
def test_the_default_limit_keeps_within_every_cgroup(
    monkeypatch, tmp_path, own, folder, limit, in_use
):
    (tmp_path / folder / "inner").mkdir(parents=True)
    for name, size in (folder, "30000000"), (f"{folder}/inner", "max"):
        (tmp_path / name / limit).write_text(f"{size}\n")
        (tmp_path / name / "memory.stat").write_text(f"{in_use} 10000000\nfile 5\n")
    (tmp_path / "own").write_text(f"5:cpu:/\n{own}\n")
    monkeypatch.setattr(memory, "_OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "_CGROUPS", tmp_path)
    assert memory.Memory().limit == 16_000_000


def test_too_low_a_limit_is_answered_with_one_from_the_largest_layer(monkeypatch):
    links = []

    def next_layer(*arguments):
        links.append(len((layer := patterns.next_layer(*arguments)).way))
        return layer

    def next_table(_, __, resources):
        raise resources.memory.exhausted()

    monkeypatch.setattr(plan, "next_layer", next_layer)
    monkeypatch.setattr(plan, "next_table", next_table)
    monkeypatch.setattr(plan, "_BYTES_A_LINK", 2 * 10**7)
    with pytest.raises(kt.LimitReached) as stop:
        kt.count(kt.Board(3, 4), memory_limit="50MB")
    assert str(stop.value).endswith(f"of 50 MB was reached: try {20 * max(links)} MB")


@pytest.mark.slow
def test_the_advised_limit_does(program):
    def counted(limit):
        words = [program, "count", "7x7", "--no-checkpoint", "--memory-limit", limit]
        return subprocess.run(words, capture_output=True, text=True)

    assert counted(counted("100MB").stderr.split("try ")[1]).stdout == "165575218320\n"
