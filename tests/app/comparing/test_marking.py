"""A class with every usual kind of submission, written in Python and in C.

On 3x4, a tour starts from each of the six squares of the outer columns, and from no other.
"""

import csv
import os
import shutil
import sys
from pathlib import Path

import pytest

import knightstour as kt
from browsing import DESKTOP, LEGIBLE, PHONE, chromium, needs_chromium, scrolls_sideways
from browsing import smallest_text as smallest

PYTHON = """
import sys, time
KIND = "%s"
print("1) Find a tour\\n2) Quit")
input("Choice (1-2): ")
row, col = map(int, input("Start row (0-2) and column (0-3): ").split())
board = [[0] * 4 for _ in range(3)]
LEAPS = [(1, 2), (2, 1), (-1, 2), (-2, 1), (1, -2), (2, -1), (-1, -2), (-2, -1)]

def show():
    for line in board:
        print(*(f"{step:2}" for step in line))

def visit(r, c, step):
    if not (0 <= r < 3 and 0 <= c < 4) or board[r][c]:
        return False
    board[r][c] = step
    if KIND == "chatty":
        print(f"Step {step}: ({r}, {c})")
        show()
    last = 11 if KIND == "short" else 12
    if step == last or any(visit(r + a, c + b, step + 1) for a, b in LEAPS):
        return True
    board[r][c] = 0
    return False

if KIND == "silent":
    sys.exit()
if KIND == "hanging" and (row, col) == (1, 1):
    time.sleep(99)
if KIND == "rote":
    row = col = 0
if KIND == "shifted":
    col -= 1
found = KIND != "lazy" and visit(row, col, 1)
show() if found else print(f"No tour exists from ({row}, {col})")
if KIND == "crashing" and row == 0:
    raise IndexError("list index out of range")
print("1) Find a tour\\n2) Quit")
input("Choice (1-2): ")
"""

C = """
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#define IS(kind) !strcmp("%s", kind)
int board[3][4], down[] = {1, 2, -1, -2, 1, 2, -1, -2}, across[] = {2, 1, 2, 1, -2, -1, -2, -1};

void show(void) {
    for (int at = 0; at < 12; at++)
        printf("%%3d%%s", board[at / 4][at %% 4], at %% 4 == 3 ? "\\n" : "");
}

int visit(int r, int c, int step) {
    if (r < 0 || r > 2 || c < 0 || c > 3 || board[r][c]) return 0;
    board[r][c] = step;
    if (IS("chatty")) show();
    if (step == (IS("short") ? 11 : 12)) return 1;
    for (int k = 0; k < 8; k++) if (visit(r + down[k], c + across[k], step + 1)) return 1;
    return board[r][c] = 0;
}

int main(void) {
    int choice, row, col;
    printf("== Knight's tour, 3x4 ==\\n1. Solve\\n2. Quit\\n> ");
    scanf("%%d", &choice);
    printf("Enter row (0-2): Enter column (0-3): ");
    scanf("%%d %%d", &row, &col);
    if (IS("silent")) return 0;
    if (IS("hanging") && row == 1 && col == 1) sleep(99);
    if (IS("rote")) row = col = 0;
    if (IS("shifted")) col--;
    int found = !IS("lazy") && visit(row, col, 1);
    if (found) show(); else puts("Ei ratkaisua");
    fflush(stdout);
    if (IS("crashing") && row == 0) raise(SIGSEGV);
    return !found;
}
"""

MARKS = {
    "right": {"right": 12},
    "chatty": {"right": 12},
    "silent": {"unreadable": 12},
    "crashing": {"right": 8, "crashed": 4},
    "hanging": {"right": 11, "timeout": 1},
    "shifted": {"right": 3, "wrong": 3, "missed": 6},  # it reads the column from 1
    "short": {"wrong": 12},  # it stops one square early
    "lazy": {"right": 6, "missed": 6},
    "rote": {"right": 1, "wrong": 11},
    "missing": {"not built": 12},
}
TOUR = "a3 c2 a1 b3 d2 b1 c3 d1 b2 d3 c1 a2"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def hand_in(name, file=None, text=""):
    Path("class", name).mkdir(parents=True)
    if file:
        Path("class", name, file).write_text(text)


def grades():
    with Path("grades.csv").open(newline="") as stream:
        return {line["submission"]: line for line in csv.DictReader(stream)}


def counts(grade):
    return {name: int(count) for name, count in list(grade.items())[2:-1] if int(count)}


@pytest.mark.thorough
@pytest.mark.parametrize("file", ["tour.py", "tour.c"])
def test_a_class_gets_the_marks_that_a_careful_person_would_give(cli, file):
    if file == "tour.c" and not shutil.which("cc") and os.environ.get("CI") != "true":
        pytest.skip("no cc on PATH")
    source = PYTHON if file == "tour.py" else C
    for kind in MARKS:
        hand_in(kind, None if kind == "missing" else file, source % kind)
    hand_in("typo", file, "int main( {")
    commands = {
        "tour.py": ["--run", f"{sys.executable} -S tour.py"],
        "tour.c": ["--build", "cc tour.c -o tour", "--run", "./tour", "--no-tour", "ei ratkaisua"],
    }[file]
    words = ["--input", r"1\n{row} {col}\n2", "--time-limit", 3, "-o", "grades.csv"]
    done = cli("mark", "3x4", "--all-starts", "--submissions", "class/*", *commands, *words)
    typo = {"typo": {"crashed" if file == "tour.py" else "not built": 12}}
    assert {name: counts(grade) for name, grade in grades().items()} == MARKS | typo
    assert (done.status, len(done.out.splitlines())) == (0, 12)
    faults = {name: grade["first_fault"] for name, grade in grades().items()}
    assert faults["right"] == ""
    assert "is never visited" in faults["short"]
    assert "error" in faults["typo"].lower()
    assert ("IndexError" if file == "tour.py" else "Segmentation fault") in faults["crashing"]


@pytest.mark.parametrize(
    ("script", "verdict"),
    [
        (f"echo {TOUR}; exit 3", "right"),
        (f"echo {TOUR}; echo No more solutions found", "right"),
        (f"echo {TOUR}; echo Oops >&2; exit 1", "crashed"),
        ("echo No tour found", "missed"),
        ("echo No tour found >&2; exit 1", "missed"),
        ("echo Solution does not exist", "missed"),
        ("echo \"Couldn't find a knight's tour\"", "missed"),
        ("echo input.txt not found", "unreadable"),
        ("true", "unreadable"),
        (r"printf '1 2 3 4\n5 6 7 8\n9 10 11 12\n'", "wrong"),
    ],
)
def test_verdicts(script, verdict):
    hand_in("ada", "run.sh", script)
    [grade] = kt.mark(kt.Problem(kt.Board(3, 4), start="a3"), "class/*", "sh run.sh")
    assert counts(grade) == {verdict: 1}


def test_one_list_of_coordinates_is_right_from_one_start_only():
    hand_in("ada", "tour", str(list(kt.Tour(kt.Board(3, 4), TOUR.split()))))
    [grade] = kt.mark("3x4", "class/*", "cat tour", input="{row} {col}", all_starts=True)
    assert counts(grade) == {"right": 1, "wrong": 11}


def test_a_list_of_every_square_is_wrong_though_none_of_its_moves_is_legal():
    hand_in("ada", "tour", str(list(kt.Board(3, 4))))
    [grade] = kt.mark("3x4", "class/*", "cat tour", input="{row} {col}", all_starts=True)
    assert counts(grade) == {"wrong": 12}


def test_a_missing_file_is_named():
    hand_in("ada")
    [grade] = kt.mark("3x4", "class/*", "sh run.sh")
    assert (counts(grade), grade["first_fault"]) == ({"not built": 1}, "3x4: run.sh is missing")


def test_a_claim_that_cannot_be_settled_is_left_to_a_person(monkeypatch):
    unknown = kt.Result("unknown", None, None, "", 0, 0)
    monkeypatch.setattr("knightstour.app.solving.truth", lambda _: unknown)
    assert counts(kt.mark("4", ".", "echo impossible")[0]) == {"unreadable": 1}


def test_a_build_is_made_once_unless_it_has_placeholders():
    hand_in("ada")
    kt.mark("2", "class/*", "true", build="sh -c 'echo >>builds'", input="{row}", all_starts=True)
    assert Path("class/ada/builds").read_text() == "\n"
    build = "sh -c 'echo a{rows} >tour'"
    assert kt.mark("1x1", "class/*", "cat tour", build=build)[0]["right"] == 1
    [grade] = kt.mark(["1x1", "2x1"], "class/*", "cat tour", build=build)
    assert (counts(grade), Path("class/ada/tour").read_text()) == ({"right": 1, "wrong": 1}, "a2\n")


def test_namesakes_are_told_apart_and_names_stay_text():
    for name in ("c/=ada", "java/=ada"):
        hand_in(name)
    kt.mark("1", "class/*/*", "./tour", keep="feedback")
    assert len(list(Path("feedback").iterdir())) == 2
    kt.mark("1", "class/c/*", "./tour", output="grades.csv")
    assert counts(grades()["'=ada"]) == {"not built": 1}


@pytest.mark.parametrize(
    "words",
    [
        "--run true --submissions nowhere/*",
        "--run pyhton3",
        "--run true --build mkae",
        "--run true --input {colum}",
        "--run true --input {row}",
        "--run true --time-limit -1",
        "--run true -o grades.xlsx",
        "--run true -o nowhere/grades.csv",
        "--run true --start a1 --all-starts",
    ],
)
def test_bad_input_is_one_line(cli, words):
    hand_in("ada")
    done = cli("mark", "5", "--submissions", "class/*", *words.split())
    assert (done.status, done.out, len(done.err.splitlines())) == (2, "", 1)


@pytest.mark.parametrize("given", ["boards/board.csv", "boards"])
def test_grades_never_replace_a_board(cli, given):
    hand_in("ada")
    Path("boards").mkdir()
    (board := Path("boards/board.csv")).write_text(".,.,.,.\n" * 3)
    done = cli("mark", given, "--submissions", "class/*", "--run", "true", "-o", str(board))
    assert (done.status, board.read_text()) == (2, ".,.,.,.\n" * 3)
    assert "another file" in done.err


@needs_chromium
@pytest.mark.thorough
def test_the_report_leads_to_each_fault_and_feedback_is_private():
    hand_in("ada", "run.sh", f"echo '<script>alert(1)</script>'; echo {TOUR}")
    hand_in("<b>bob", "run.sh", "echo Secret of Bob: no tour")
    kt.mark("3x4", "class/*", "sh run.sh", all_starts=True, output="marks.html", keep="feedback")
    assert "bob" not in Path("feedback/ada.html").read_text().lower()
    with chromium() as browser:
        for screen in (DESKTOP, PHONE):
            page = browser.new_page(viewport=screen)
            page.goto(Path("marks.html").absolute().as_uri())
            assert page.locator("tbody a").first.inner_text() == "<b>bob"
            page.click("td[data-heading=wrong] a")
            assert page.locator(":target").inner_text() == "Wrong: 11 of 12"
            for path in ("marks.html", "feedback/ada.html"):
                page.goto(Path(path).absolute().as_uri())
                page.locator("summary").last.click()
                assert (smallest(page) >= LEGIBLE, scrolls_sideways(page)) == (True, False)
                assert page.evaluate("[...document.images].map(i => i.naturalWidth > 0)")[-1]
                assert "<script>alert(1)</script>" in page.locator("pre").last.inner_text()
