import json
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

import knightstour as kt
from knightstour.app.counting.listing import tours

# Rosetta Code, "Solve a Holy Knight's tour"
HOLY = "#...####\n#.#..###\n#.......\n...##.#.\n.#.##...\n.......#\n##..#.##\n###...##\n"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "knightstour"


@pytest.mark.parametrize(
    ("words", "total", "convention"),
    [
        (["--start", "5,0"], 48422, "each numbering"),
        (["--start", "5,0", "--closed"], 10844, "each numbering"),
        (["--closed"], 5422, "each cycle"),
    ],
)
def test_the_holy_board(cli, tmp_path, words, total, convention):
    (tmp_path / "holy.txt").write_text(HOLY)
    counted, listed = (cli(verb, tmp_path / "holy.txt", *words) for verb in ("count", "list"))
    assert (counted.status, counted.out) == (0, f"{total}\n")
    assert listed.out.count("Tour") == total
    assert convention in counted.err
    assert convention in listed.err


def test_counts_from_all_starts(cli):
    assert cli("count", "5x5", "--all-starts").out.splitlines() == [  # OEIS A165134
        "304   0  56   0 304",
        "  0  56   0  56   0",
        " 56   0  64   0  56",
        "  0  56   0  56   0",
        "304   0  56   0 304",
    ]


def test_distinct(cli):
    counted, listed = (cli(verb, "3x7", "--distinct") for verb in ("count", "list"))
    assert (counted.out, listed.out.count("Tour")) == ("14\n", 14)  # OEIS A169777
    assert "reversal" in counted.err
    assert "reversal" in listed.err


def test_a_box_is_written_layer_by_layer(cli):
    box, words = kt.Box(2, 2, 3, leaper="wazir", holes=[(0, 0, 1)]), ["2x2x3", "--leaper", "wazir"]
    words += ["--hole", "0,0,1"]
    every = list(tours(box))
    expected = "".join(f"Tour {number}\n{tour}\n\n" for number, tour in enumerate(every, 1))
    top = "knightstour 1 board=2x2x3 hole=0,0,1 leaper=0,1\n"
    assert cli("list", *words).out == top + expected
    assert cli("sample", *words).out == f"{top}Tour 1\n{kt.sample(box)[0]}\n\n"
    layers = cli("count", *words, "--all-starts").out.split("\n\n")
    figures = [str(sum(tour[0] == square for tour in every)) for square in box]
    assert [layer.split() for layer in layers] == [[figures[0], "#", *figures[1:5]], figures[5:]]


@pytest.mark.parametrize("wrap", ["cylinder", "torus", "mobius", "klein"])
def test_wrapped_boards_are_counted_as_they_are_listed(cli, wrap):
    counted, listed = (
        cli(verb, "3x4", "--wrap", wrap, "--start", "a1") for verb in ("count", "list")
    )
    assert int(counted.out) == listed.out.count("Tour") > 0


def test_the_time_limit_holds_while_the_starts_are_prepared(cli):
    stopped = cli("count", "300x300", "--all-starts", "--time-limit", "0")
    assert (stopped.status, "time limit" in stopped.err) == (3, True)


def test_a_stopped_count_leaves_a_checkpoint_in_the_cache_and_a_finished_one_none(cli, cache):
    assert cli("count", "5x5").out == "1728\n"
    assert not any(cache.iterdir())
    stopped = cli("count", "5x2000", "--closed", "--time-limit", "1")
    assert (stopped.status, stopped.out) == (3, "")
    assert ("will resume from" in stopped.err) == any(cache.iterdir())


@pytest.mark.parametrize("board", ["5x5", "3x4", "1x1"])
def test_list_writes_numbered_boards_under_running_numbers(cli, board):
    every = tours(kt.Board(*map(int, board.split("x"))))
    expected = "".join(f"Tour {number}\n{tour}\n\n" for number, tour in enumerate(every, 1))
    assert cli("list", board).out == expected


def test_list_with_holes_and_three_figures(cli):
    first = next(tours(kt.Board(11, 11, holes=[(0, 0)])))
    assert cli("list", "11", "--hole", "0,0", "--limit", 1).out == f"Tour 1\n{first}\n\n"


def test_list_as_json_lines(cli):
    lines = cli("list", "5x6", "--closed", "--format", "json").out.splitlines()
    assert len({str(json.loads(line)["tour"]) for line in lines}) == 8


def test_list_keeps_its_tours_at_the_time_limit(cli, tmp_path):
    stopped = cli("list", "8x8", "--time-limit", "0.3", "-o", tmp_path / "tours.txt")
    assert stopped.status == 3
    assert f"after {(tmp_path / 'tours.txt').read_text().count('Tour'):,} tour" in stopped.err


@pytest.mark.parametrize("verb", ["list", "sample"])
def test_no_tour_is_status_1(cli, verb):
    done = cli(verb, "7x7", "--closed")
    assert (done.status, done.out) == (1, "")
    assert "there is no tour" in done.err


def test_sample_follows_its_seed(cli):
    one, same, other = (cli("sample", "5x5", "--number", 4, "--seed", s).out for s in (1, 1, 2))
    assert one.count("Tour") == 4
    assert one == same != other


@pytest.mark.parametrize(
    "words",
    [
        "list 5x5 --limit 0",
        "list 5x5 --backend cpsat",
        "count 5x5 --memory-limit 4",
        "count 5x5 --all-starts --start a1",
        "count 3x4..3x6 --all-starts",
        "count 3x6..3x4",
        "count 5x5 --checkpoint nowhere/at/all",
        "count 5x5 --checkpoint . ",
        "sample 5x5 --number 0",
    ],
)
def test_bad_input_is_one_line(cli, words):
    done = cli(*words.split())
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)


def test_list_is_quiet_when_its_pipe_closes(program):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([program, "list", "8x8"], **pipes) as process:
        assert process.stdout.readline() == b"Tour 1\n"
        process.stdout.close()
        assert (process.wait(60), process.stderr.read()) == (0, b"")


@pytest.mark.slow
def test_list_stops_at_ctrl_c(program):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([program, "list", "8x8"], **pipes) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60)[1] == b"knightstour: interrupted\n"
    assert process.returncode == 130


def test_a_checkpoint_of_an_earlier_release_is_found_in_the_cache(cli, cache):
    released = Path(__file__).parents[2] / "released" / "fe03691" / "closed.checkpoint"
    cache.mkdir()
    shutil.copy(released, cache / "5a495ef6b89db492.checkpoint")
    ran = cli("count", "4x4", "--leaper", "0,1", "--closed")
    assert ran.out == "6\n"
    assert "resuming after step" in ran.err


def test_a_range_gives_a_line_for_each_size(cli):
    assert cli("count", "3x8..3x12:2", "--closed").out == "3x8\t0\n3x10\t16\n3x12\t176\n"


def test_a_stopped_range_keeps_its_lines_and_resumes(cli, tmp_path, monkeypatch):
    words = "count", "3x3..3x4", "-o", tmp_path / "counts.txt"
    with monkeypatch.context() as patch:
        patch.setattr("knightstour.search.sweep.patterns.WIDEST", 0)  # 3x3 needs no sweep
        assert cli(*words).status == 3
    assert (tmp_path / "counts.txt").read_text() == "3x3\t0\n"
    assert "resuming with 1 of the sums done" in cli(*words).err
    assert (tmp_path / "counts.txt").read_text() == "3x3\t0\n3x4\t16\n"


def test_a_count_of_nothing_comes_with_its_quick_proof(cli):
    counted = cli("count", "7x7", "--closed")
    assert (counted.status, counted.out) == (0, "0\n")
    assert kt.solve(kt.Problem(kt.Board(7), closed=True)).reason in counted.err


@pytest.mark.parametrize("verb", ["count", "list"])
def test_the_time_limit_holds_while_the_symmetries_of_a_box_are_listed(cli, verb, monkeypatch):
    def slow_permutation(*_):
        seen.append(time.sleep(0.01))
        assert len(seen) < 100
        return np.arange(64, dtype=np.int32)

    seen = []
    monkeypatch.setattr("knightstour.model.network.symmetries.permutation", slow_permutation)
    stopped = cli(verb, "2x2x2x2x2x2", "--leaper", "wazir", "--distinct", "--time-limit", 0.3)
    assert (stopped.status, "time limit" in stopped.err) == (3, True)


@pytest.mark.parametrize("command", ["sample", "list", "count"])
def test_the_direction_of_a_graph_is_said(cli, tmp_path, command):
    path = tmp_path / "fork.edges"
    path.write_text("a -> b\nc -> b\nc -> d\n")
    assert cli(command, path).err.endswith("; edges are one-way\n")
    assert cli(command, path, "--undirected").err.endswith("; edges go both ways\n")
