"""No default loses a file, and no report hides what was taken for granted."""

import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

PUZZLE = "1 . . .\n. . . .\n. 6 . .\n"
TOUR = "1 4 7 10\n12 9 2 5\n3 6 11 8\n"
COMMAND = [str(Path(sys.executable).with_name("knightstour"))]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("p.txt").write_text(PUZZLE)
    Path("t.txt").write_text(TOUR)
    Path("link.txt").symlink_to("p.txt")


@pytest.mark.parametrize(
    "words",
    [
        *(f"{verb} p.txt -o link.txt" for verb in ("solve", "list", "count", "sample", "puzzle")),
        "compare p.txt -o p.txt",
        "compare p.txt --save p.txt",
        "solve p.txt --certificate p.txt",
        "solve 3x4 --program ./p.txt -o p.txt",
        "count p.txt --checkpoint p.txt",
        "export p.txt --format cnf -o p.txt",
        "draw p.txt --format svg -o p.txt",
        "verify t.txt --board p.txt -o p.txt",
        "solve 3x4 -o p.txt -o link.txt",
    ],
)
def test_an_input_is_never_replaced(cli, words):
    run = cli(*words.split())
    assert (run.status, "name another file" in run.err) == (2, True)
    assert Path("p.txt").read_text() == PUZZLE


@pytest.mark.parametrize("verb", ["solve", "list", "count", "sample", "puzzle", "verify", "draw"])
def test_a_suffix_of_another_verb_is_refused(cli, verb):
    assert "use export" in cli(verb, "p.txt", "-o", "a.cnf").err
    assert cli(verb, "p.txt", "-o", "a.graphml").status == 2
    assert not [*Path().glob("a.*")]


@pytest.mark.parametrize(
    ("words", "openings"),
    [
        ("solve p.txt", {"json": "{", "svg": "<", "txt": " 1"}),
        ("solve 3x4 --all-starts --backend dfs", {"json": "{", "txt": "start"}),
        ("list p.txt", {"json": "{", "csv": "Tour 1\n1,", "txt": "Tour 1\n 1"}),
        ("sample p.txt", {"json": "{", "tour": "NAME"}),
        ("count 3x4 --no-checkpoint", {"txt": "16", "out": "16"}),
        ("verify t.txt", {"json": "{", "csv": "file,", "txt": "t.txt: valid"}),
        ("export 3x4", {"cnf": "c", "mzn": "%"}),
        ("draw t.txt", {"svg": "<", "html": "<"}),
        ("trace 3x4", {"svg": "<", "html": "<"}),
        ("puzzle 3x4", {"svg": "<", "txt": ""}),
    ],
)
def test_every_output_is_written_as_its_suffix_says(cli, words, openings):
    assert cli(*words.split(), *(f"--output=a.{suffix}" for suffix in openings)).status == 0
    for suffix, opening in openings.items():
        assert (text := Path(f"a.{suffix}").read_text())
        assert text.startswith(opening)


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
@pytest.mark.parametrize("verb", ["solve", "list --limit 9", "sample"])
@pytest.mark.parametrize("board", ["3x4 --wrap torus", "3x3 --leaper king", "3x4 --length 5"])
def test_a_grid_states_its_board(cli, verb, board, name):
    assert cli(*verb.split(), *board.split(), "-o", name).status == 0
    run = cli("verify", name)
    assert (run.status, "(from the file)" in run.out) == (0, True)


@pytest.mark.parametrize("words", ["list 4x4", "sample 4x4", "solve 4x4"])
def test_no_tour_leaves_a_file_alone(cli, words):
    assert cli(*words.split(), "-o", "t.txt").status == 1
    assert Path("t.txt").read_text() == TOUR


def test_a_result_names_its_weights_and_direction(cli):
    Path("g.csv").write_text("from,to,km,minutes\na,b,1,30\nb,c,2,20\nc,a,4,10\n")
    words = "g.csv", "--minimize", "weight"
    assert "name 'km' or 'minutes' with" in cli("solve", *words).err
    said = cli("solve", *words, "--weight", "km", "-o", "a.txt").err
    assert "weight 3, proved optimal; edges go both ways, with weights from 'km'" in said
    assert "weight 50;" in cli("verify", "a.txt", "--board", *words, "--weight", "minutes").out
    assert "edges are one-way" in cli("count", "g.csv", "--directed", "--no-checkpoint").err


@pytest.mark.thorough
@pytest.mark.parametrize("words", ["solve 30x30", "solve 3x8 --closed --certificate a.json"])
def test_a_full_disk_is_an_error(words):
    with Path("out").open("wb") as out:
        run = subprocess.run(
            [*COMMAND, *words.split()],
            stdout=out,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": "1"},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200)),
        )
    assert (run.returncode, b"too large" in run.stderr) == (2, True), run.stderr


@pytest.mark.thorough
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_list_that_is_stopped_keeps_its_tours(cli, number):
    words = ["list", "8x8", "--backend", "warnsdorff", "-o", "a.json"]
    with subprocess.Popen([*COMMAND, *words], stderr=subprocess.PIPE) as process:
        while process.poll() is None and not any(p.stat().st_size for p in Path().glob(".*.part")):
            time.sleep(0.01)
        process.send_signal(number)
        assert b"interrupted" in process.communicate()[1]
    assert not [*Path().glob(".*")]
    assert cli("verify", "a.json").status == 0
