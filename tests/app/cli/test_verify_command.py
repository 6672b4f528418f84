import io
import json
import re
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import knightstour as kt
from written import cells, names, solved, table

SMALL = "1 4 7 10\n12 9 2 5\n3 6 11 8\n"
WRONG = "1 4 7 10\n11 9 2 5\n3 6 12 8\n"
# William Beverley's tour of 1848, and Euler's of 1759 (OEIS A226697).
BEVERLEY = """1 30 47 52 5 28 43 54 48 51 2 29 44 53 6 27 31 46 49 4 25 8 55 42
50 3 32 45 56 41 26 7 33 62 15 20 9 24 39 58 16 19 34 61 40 57 10 23
63 14 17 36 21 12 59 38 18 35 64 13 60 37 22 11"""
EULER = """37 62 43 56 35 60 41 50 44 55 36 61 42 49 34 59 63 38 53 46 57 40 51 48
54 45 64 39 52 47 58 33 1 26 15 20 7 32 13 22 16 19 8 25 14 21 6 31
27 2 17 10 29 4 23 12 18 9 28 3 24 11 30 5"""


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def save(text, name="tour.txt"):
        (tmp_path / name).write_text(text)
        return name

    return save


def test_a_report_says_how_the_file_was_read(cli, file):
    run = cli("verify", file(SMALL))
    assert run.status == 0
    assert run.out.splitlines()[:2] == [
        "tour.txt: valid: an open tour; the board is taken to be 3x4",
        "  read as a grid numbered from 1, on 3x4 (inferred)",
    ]
    assert "inferred" not in cli("verify", "tour.txt", "--board", "3x4").out


def test_features_of_famous_tours(cli, file):
    beverley, euler = (
        json.loads(cli("verify", file(text), "--format", "json").out) for text in (BEVERLEY, EULER)
    )
    assert (beverley["row_sum"], beverley["column_sum"], beverley["closed"]) == (260, 260, False)
    assert (euler["symmetry"], euler["row_sum"], euler["closed"]) == ("half", None, True)
    assert beverley["symmetry"] is None
    assert "every row and column sums to 260" in cli("verify", file(BEVERLEY)).out


@pytest.mark.parametrize(
    ("grid", "words"),
    [
        (
            "1 2\n4 3",
            "symmetric under a quarter turn; every column sums to 5; 4 turns, 0 crossings",
        ),
        ("1 2 3\n8 9 4\n7 6 5", "not symmetric; row and column sums differ; 4 turns"),
        ("1 2 3 4\n8 7 6 5\n9 10 11 12\n16 15 14 13", "mirror-symmetric; every column sums to 34"),
    ],
)
def test_features_that_can_be_seen_by_eye(cli, file, grid, words):
    assert words in cli("verify", file(grid), "--leaper", "0,1", "--read-as", "grid").out


def test_many_files_get_a_summary(cli, file):
    files = file(SMALL, "a.txt"), file(f"{SMALL}\n{WRONG}", "b.txt")
    run = cli("verify", *files)
    assert run.status == 1
    assert "b.txt, tour 2 (line 5): invalid: step 10 on (0,3) to step 11 on (1,0)" in run.out
    assert run.out.endswith("3 tours in 2 files: 2 valid, 1 invalid\n")
    run = cli("verify", file("Segmentation fault", "c.txt"), "gone.txt", *files, "--format", "json")
    assert run.status == 2
    assert [json.loads(line)["valid"] for line in run.out.splitlines()] == [True, True, False]
    assert "c.txt: found no tour" in run.err
    assert "2 files unreadable" in run.err


def test_demands_apply_to_an_inferred_board(cli, file):
    assert cli("verify", file(SMALL), "--start", "a3", "--clue", "2=1,2").status == 0
    run = cli("verify", "tour.txt", "--closed")
    assert (run.status, "this is a tour, but it is not closed" in run.out) == (1, True)
    holed = " ".join(names(solved(5, 5))[:-1])
    assert cli("verify", file(holed)).status == 1
    assert cli("verify", "tour.txt", "--hole", names(solved(5, 5))[-1]).status == 0


def test_another_piece_must_be_named(cli, file):
    run = cli("verify", file("1 2 3\n6 5 4\n7 8 9"))
    assert (run.status, "--leaper" in run.err) == (2, True)
    assert cli("verify", "tour.txt", "--leaper", "0,1").status == 0


def test_standard_input(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(SMALL.encode("utf-16"))))
    assert cli("verify", "-").out.startswith("standard input: valid")


@pytest.mark.parametrize("format", ["grid", "csv", "chess", "coordinates", "moves", "json"])
@pytest.mark.parametrize(
    ("words", "tours"),
    [("solve 3x4 --all-starts --backend dfs", 6), ("list 3x4 --backend dfs", 16)],
    ids=["solve", "list"],
)
def test_what_the_commands_write_is_read_back(cli, file, words, tours, format):
    run = cli("verify", file(cli(*words.split(), "--format", format).out))
    assert run.out.endswith(f"{tours} tours in 1 file: {tours} valid\n")


def test_a_graph_among_the_files_is_the_board(cli, file):
    for name in ("knight.hcp", "knight.tour"):
        assert cli("solve", "6x6", "--closed", "--backend", "warnsdorff", "-o", name).status == 0
    assert "a graph of 36 nodes" in cli("verify", "knight.hcp", "knight.tour").out
    assert cli("verify", "knight.hcp", "knight.tour", file(SMALL)).out.endswith(": 2 valid\n")


def test_a_report_never_replaces_a_tour(cli, file, tmp_path):
    assert cli("verify", file(SMALL), "-o", "./tour.txt").status == 2
    assert (tmp_path / "tour.txt").read_text() == SMALL


def test_a_file_name_cannot_drive_the_terminal(cli, file):
    assert cli("verify", file(SMALL, "<script>\x1b[2J")).out.startswith("<script>\\x1b[2J: valid")


def test_a_loop_of_links_as_the_report_gets_one_line(cli, file, tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    run = cli("verify", file(SMALL), "-o", "loop")
    assert (run.status, run.err.count("\n"), "links" in run.err) == (2, 1, True)


def test_angles_and_sums_are_in_the_files_terms(cli, file):
    run = cli("verify", file("0 1 2\n5 4 3"), "--leaper", "wazir", "--read-as", "grid")
    assert "every column sums to 5" in run.out
    assert "angles: 4 of 90°, 2 of 180°" in run.out


@pytest.mark.parametrize(
    ("text", "words", "status"),
    [
        (BEVERLEY, "--magic", 0),
        (EULER, "--magic", 1),
        (BEVERLEY, "--strictly-open", 0),
        (EULER, "--strictly-open", 1),
        (EULER, "--closed --symmetry half", 0),
        (EULER, "--closed --symmetry mirror", 1),
        ("1 2 3\n6 5 4\n7 8 9", "--leaper wazir --symmetry half", 0),
        ("1 2 3 4\n8 7 6 5\n9 10 11 12\n16 15 14 13", "--leaper wazir --symmetry mirror", 0),
    ],
)
def test_the_demands_of_the_literature(cli, file, text, words, status):
    run = cli("verify", file(text), *words.split())
    assert (run.status, "this is a tour, but" in run.out) == (status, bool(status))


def test_tours_that_are_the_same_up_to_symmetry(cli, file):
    euler = np.array(EULER.split(), int).reshape(8, 8)
    small = np.array(SMALL.split(), int).reshape(3, 4)
    grids = [euler, small, np.rot90((64 - euler + 20) % 64 + 1), np.rot90(13 - small)]
    files = [file(table(grid), f"{name}.txt") for name, grid in zip("abcd", grids, strict=True)]
    files += [file(BEVERLEY, "e.txt"), file(WRONG, "f.txt")]
    assert cli("verify", *files).out.splitlines()[-3:-1] == [
        "the same up to symmetry: a.txt; c.txt",
        "the same up to symmetry: b.txt; d.txt",
    ]
    reports = map(json.loads, cli("verify", *files, "--format", "json").out.splitlines())
    assert [report["symmetry_class"] for report in reports] == [1, 2, 1, 2, 3, None]
    assert "no two tours are the same" in cli("verify", "a.txt", "e.txt").out


@pytest.mark.parametrize("board", ["5x6 --closed", "3x8 --hole 0,0", "3x4 --wrap torus --limit 30"])
def test_grids_in_bulk_are_judged_as_they_are_alone(cli, file, board):
    top, *grids = re.split(r"Tour \d+\n", cli("list", *board.split(), "--backend", "dfs").out)
    grids = grids[:12] * 2
    grids[0] = re.sub(r"\b[23]\b", lambda step: str(5 - int(step[0])), grids[0])
    grids[5] = re.sub(r"\b7\b", "8", grids[5])

    def reports(*texts):
        files = [file(top + text, f"{n}.txt") for n, text in enumerate(texts)]
        lines = cli("verify", *files, "--format", "json").out.splitlines()
        return [json.loads(line) | {"file": None, "line": None} for line in lines]

    assert reports("".join(grids)) == reports(*grids)
    assert [report["valid"] for report in reports("".join(grids))].count(False) == 2


def test_the_sixteen_tours_of_3x4_are_three(cli, file):
    run = cli("verify", file(cli("list", "3x4", "--backend", "dfs").out), "--format", "json")
    assert {json.loads(line)["symmetry_class"] for line in run.out.splitlines()} == {1, 2, 3}


def test_an_export_beside_an_answer_names_the_problem(cli, file):
    problem = kt.Problem(kt.Board(3, 4), start="a2")
    kt.save(problem, "problem.mps", format="mps")
    assert kt.read_problem("problem.mps") == problem
    order = cells(kt.solve(problem, backend="dfs").tour)
    file("".join(f"move_{a}_{b} 1\n" for a, b in pairwise(order)), "right.sol")
    file("".join(f"move_{a}_{b} 1\n" for a, b in pairwise(order[:3])), "short.sol")
    assert cli("verify", "right.sol", "problem.mps").status == 0
    assert cli("verify", "problem.mps", "short.sol").status == 1
    assert cli("verify", "right.sol").status == cli("verify", "problem.mps").status == 2
    kt.save(problem, "problem.cnf")
    assert "\np cnf " in Path("problem.cnf").read_text()
