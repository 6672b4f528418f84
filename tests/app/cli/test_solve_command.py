import json
import signal
import subprocess
import sys

import click
import pytest

import knightstour as kt
from knightstour.app.cli.main import COMMANDS, knightstour


def test_the_numbered_board_is_the_default_and_remarks_keep_out_of_it(cli):
    ran = cli("solve", "3x4", "--backend", "dfs")
    assert (ran.status, ran.out) == (0, " 1  4  7 10\n 8 11  2  5\n 3  6  9 12\n")
    assert ran.err.startswith("found by dfs")


def test_every_option_reaches_the_problem(cli):
    words = "6X8 --start A1 --end 3,1 --closed --hole h6 --hole 0,6 --clue 2=c2"
    moves = "--require d4-e6 --forbid 2,2-3,4 --leaper 2,1 --format json"
    ran = cli("solve", *words.split(), *moves.split())
    board = kt.Board(6, 8, holes=["h6", "g6"])
    problem = kt.Problem(board, start="a1", end="b3", closed=True, clues={2: "c2"})
    problem = problem.replace(required=[("d4", "e6")], forbidden=[((2, 2), (3, 4))])
    assert ran.status == 0
    assert kt.verify(problem, json.loads(ran.out)["tour"])


@pytest.mark.parametrize(
    ("words", "status", "opening"),
    [
        ("5x5 --closed", 1, "impossible: every move changes colour"),
        ("9x9 --closed --backend dfs --time-limit 0.05", 3, "unknown: the time limit of 0.05 s"),
        ("4x4 --backend greedy", 3, "unknown: the greedy walk came to a dead end"),
    ],
)
def test_impossible_and_gave_up_are_told_apart(cli, words, status, opening):
    ran = cli("solve", *words.split())
    assert (ran.status, ran.out) == (status, "")
    assert ran.err.startswith(opening)


@pytest.mark.parametrize(
    "words",
    [
        "0x8",
        "8x",
        "8 --start 8,8",
        "8 --start a1 --hole a1",
        "8 --backend lkh",
        "8 --backend dfs --log",
        "8 --parameter num_workers=1",
        "8 --backend cpsat --parameter num_workers",
        "8 --backend cpsat --parameter no_such_thing=1",
        "8 --certificate no.json --unique",
        "8 --certificate no.json -o no.json",
        "8 --certificate no.json --closed --symmetry half",
        "8 --certificate no/such/folder.json",
        "8 --time-limit -1",
        "8 --time-limit soon",
        "8 --leaper 3",
        "8 --clue e4",
        "8 --clue 2=e4 --clue 2=e5",
        "8 --require a1",
        "8 --format pdf",
        "8 --all-starts --start a1",
        "8 --all-starts --format png",
        "8 --unique --backend dfs",
        "8 -o no/such/folder.txt",
        "8 --colsed",
        "1000000x1000000",
        "5000x5000 --backend cpsat",
        "empty.txt",
        "binary.txt",
        ".",
    ],
)
def test_bad_input_gets_one_line(cli, tmp_path, monkeypatch, words):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.txt").touch()
    (tmp_path / "binary.txt").write_bytes(bytes(range(256)) * 4)
    ran = cli("solve", *words.split())
    assert (ran.status, ran.out) == (2, "")
    assert ran.err.startswith("knightstour: ")
    assert ran.err.count("\n") == 1


def test_all_starts_gives_a_tour_a_time_and_nodes_for_each(cli):
    ran = cli("solve", "5x5", "--all-starts", "--backend", "static", "--format", "json")
    results = [json.loads(line) for line in ran.out.splitlines()]
    assert ran.status == 0
    assert [result["status"] == "found" for result in results] == [k % 2 == 0 for k in range(25)]
    assert all(result["nodes"] >= 24 and result["seconds"] > 0 for result in results)


def test_all_starts_reads_back(cli, tmp_path):
    assert cli("solve", "3x4", "--all-starts", "-o", tmp_path / "all.txt").status == 0
    assert [len(read) for read in kt.read_tours(tmp_path / "all.txt")] == [12] * 6


def test_a_failed_solve_leaves_the_old_file(cli, tmp_path):
    (target := tmp_path / "tour.txt").write_text("precious")
    assert cli("solve", "4x4", "-o", target).status == 1
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


@pytest.mark.parametrize(("clue", "tours"), [("12=d1", 1), ("2=c2", 2)])
def test_unique_shows_a_second_solution_if_there_is_one(cli, clue, tours):
    ran = cli("solve", "3x4", "--start", "a3", "--clue", clue, "--unique", "--format", "json")
    assert ran.status == 0
    assert len({str(json.loads(line)["tour"]) for line in ran.out.splitlines()}) == tours


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.parametrize("backend", ["dfs", "warnsdorff", "cpsat-textbook"])
@pytest.mark.thorough
def test_ctrl_c_stops_an_endless_job(backend):
    # The interrupt comes from a timer that starts once the engine is warm.
    script = f"""if True:
        import os, signal, sys, threading
        from knightstour.app.cli.main import main
        signal.signal(signal.SIGINT, signal.default_int_handler)
        words = ["solve", "99x99", "--closed", "--backend", "{backend}"]
        main([*words, "--time-limit", "0.5"])
        threading.Timer(0.5, os.kill, (os.getpid(), {int(signal.SIGINT)})).start()
        sys.exit(main(words))
    """
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=90)
    assert ran.returncode == 130
    assert ran.stderr.endswith("knightstour: interrupted\n")


@pytest.mark.parametrize(
    ("words", "option"),
    [
        ("solve 5x5 --start a1 --start c3", "--start"),
        ("solve 3x4 --time-limit 1 --time-limit=9", "--time-limit"),
        ("solve 3x4 --hole a1 --hole d1 --closed --closed --seed 1 --seed 9", "--seed"),
        ("compare 3x4 --random-holes 1 --random-holes 9 --backends nothing", "--random-holes"),
        ("verify nothing --board 5 --board 9", "--board"),
    ],
)
def test_an_option_for_one_value_is_refused_twice(cli, words, option):
    ran = cli(*words.split())
    assert (ran.status, ran.out) == (2, "")
    assert ran.err == f"knightstour: {option} is given more than once: it takes one value\n"


@pytest.mark.parametrize("name", COMMANDS)
def test_no_option_lets_its_last_value_win(name):
    options = [p for p in knightstour.get_command(None, name).params if isinstance(p, click.Option)]
    assert [option.name for option in options if not (option.multiple or option.is_flag)] == []


def test_a_demand_needs_its_value(cli):
    assert cli("solve", "5", "--start").status == 2


def test_repeated_leapers_make_one_piece(cli):
    assert cli("solve", "8x8", "--closed", "--leaper", "0,5", "--leaper", "3,4").status == 0
    assert cli("solve", "8x8", "--closed", "--leaper", "3,4").status == 1


def test_parameters_reach_the_solver_and_its_log_stays_out_of_the_tour(cli):
    ran = cli("solve", "3x4", "--backend", "cpsat", "--parameter", "symmetry_level=1", "--log")
    assert (ran.status, len(ran.out.split())) == (0, 12)
    assert "symmetry_level: 1" in ran.err


def test_only_impossible_gets_a_certificate(cli, tmp_path):
    proof = tmp_path / "proof.json"
    assert cli("solve", "3x10", "--closed", "--certificate", proof).status == 0
    assert not proof.exists()
    assert cli("solve", "3x8", "--closed", "--certificate", proof).status == 1
    assert json.loads(proof.read_text())["problem"]["closed"]


def test_a_tour_does_not_replace_an_export(cli, tmp_path):
    kt.save(kt.Board(3, 4), export := tmp_path / "tour.cnf")
    ran = cli("solve", "3x4", "-o", export)
    assert (ran.status, "use export" in ran.err) == (2, True)
    assert export.read_text() == cli("export", "3x4", "--format", "cnf").out
