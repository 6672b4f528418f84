import io
import json
import subprocess
import sys

import click
import numpy as np
import pytest

import knightstour as kt
from knightstour.app.cli.solve_command import show
from written import solved

SOLVE = ("solve", "3x4", "--backend", "dfs")


class Terminal(io.BytesIO):
    def isatty(self):
        return True


def test_a_terminal_gets_colours_and_a_pipe_none(cli, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    tour = solved(6, 7, holes=((0, 0), (2, 3), (5, 2), (1, 5)))
    show(screen := Terminal(), kt.Problem(tour.board), tour, "grid")
    text = screen.getvalue().decode()
    assert "\x1b[" in text
    assert click.unstyle(text).split() == str(tour).split()
    assert {len(line) for line in click.unstyle(text).splitlines()} == {28}
    monkeypatch.setenv("NO_COLOR", "1")
    show(screen := Terminal(), kt.Problem(tour.board), tour, "grid")
    assert screen.getvalue().decode() == f"{tour}\n"
    assert cli(*SOLVE).out == " 1  4  7 10\n 8 11  2  5\n 3  6  9 12\n"


def test_a_box_is_coloured_layer_by_layer(monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    tour = kt.solve(kt.Box(2, 3, 4), backend="warnsdorff").tour
    show(screen := Terminal(), kt.Problem(tour.board), tour, "grid")
    layers = click.unstyle(screen.getvalue().decode()).split("\n\n")
    assert [layer.split() for layer in layers] == [part.split() for part in str(tour).split("\n\n")]


def test_a_terminal_is_not_flooded(capfd):
    board = kt.Board(1, 20_000, leaper=(0, 1))
    show(screen := Terminal(), kt.Problem(board), kt.Tour(board, board), "chess")
    assert screen.getvalue() == b""
    assert "-o tour.txt" in capfd.readouterr().err


def test_the_suffix_chooses_the_format(cli, tmp_path):
    for name in ("t.JSON", "t.npy", "t.svg"):
        assert cli(*SOLVE, "-o", tmp_path / name).status == 0
    data = json.loads((tmp_path / "t.JSON").read_text())
    assert list(data) == [
        "format",
        "problem",
        "status",
        "reason",
        "tour",
        "backend",
        "seconds",
        "nodes",
        "backtracks",
    ]
    assert np.load(tmp_path / "t.npy").tolist() == data["tour"]
    assert (tmp_path / "t.svg").read_text().startswith("<svg")


def test_with_no_tour_only_json_is_written(cli, tmp_path):
    ran = cli(*SOLVE, "--closed", "-o", tmp_path / "t.txt")
    assert (ran.status, "is not written" in ran.err) == (1, True)
    assert not (tmp_path / "t.txt").exists()
    assert json.loads(cli(*SOLVE, "--closed", "--format", "json").out)["status"] == "impossible"


@pytest.mark.parametrize(
    ("name", "message"),
    [("t.pdf", "cannot write 'pdf'"), ("no/t.txt", "no such folder"), ("t.html", "a page plays")],
)
def test_what_cannot_be_written_is_refused_before_solving(cli, tmp_path, name, message):
    run = cli("solve", "300x300", "--backend", "dfs", "--time-limit", "20", "-o", tmp_path / name)
    assert (run.status, message in run.err) == (2, True)


def test_a_plain_solve_loads_no_decoder_and_no_plotting():
    script = (
        "import sys; from knightstour.app.cli.main import main; main(['solve', '8x8']);"
        "sys.exit(bool({'rich', 'matplotlib', 'bs4'} & set(sys.modules)))"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
    assert (run.returncode, len(run.stdout.split())) == (0, 64)
