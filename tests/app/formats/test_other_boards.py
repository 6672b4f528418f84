"""Boxes, wrapped boards and other pieces: what is written for them reads back."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import knightstour as kt
from knightstour.app.formats import tours
from written import table

BOARDS = {
    "3x3x4 --hole 1,1,1 --hole 1,1,2 --leaper king": kt.Box(
        3, 3, 4, holes=[(1, 1, 1), (1, 1, 2)], leaper="king"
    ),
    "2x3x4": kt.Box(2, 3, 4),
    "4x3x2": kt.Box(4, 3, 2),
    "2x2x2x3 --leaper wazir": kt.Box(2, 2, 2, 3, leaper="wazir"),
    "4x4 --wrap torus": kt.Board(4, wrap="torus"),
    "3x5 --wrap cylinder": kt.Board(3, 5, wrap="cylinder"),
    "4x5 --wrap mobius": kt.Board(4, 5, wrap="mobius"),
    "3x4 --wrap klein --hole 0,0": kt.Board(3, 4, wrap="klein", holes=[(0, 0)]),
    "4x5 --leaper king": kt.Board(4, 5, leaper="king"),
    "5x5 --leaper 0,3 --leaper 2,2": kt.Board(5, leaper=[(0, 3), (2, 2)]),
}
FORMATS = ("grid", "csv", "chess", "coordinates", "moves", "json", "tour", "npy")
BOX = BOARDS["2x3x4"]


@cache
def solved(board):
    return kt.solve(board, backend="warnsdorff").tour


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def has_format(board, format):
    is_box = isinstance(board, kt.Box)
    return not ((format == "chess" and is_box) or (format == "moves" and (is_box or board.wrap)))


@pytest.mark.parametrize("words", BOARDS)
def test_every_format_reads_back(cli, words):
    board, (size, *options) = BOARDS[words], words.split()
    for format in FORMATS:
        name = f"tour.{format}"
        if not has_format(board, format):
            with pytest.raises(ValueError, match="write coordinates or a grid"):
                kt.save(solved(board), name)
            continue
        kt.save(solved(board), name)
        assert kt.read_tours(name, board=board) == [solved(board)], format
        states_its_board = format not in ("grid", "csv", "npy")
        run = cli("verify", name, *([] if states_its_board else options))
        assert (run.status, f"on {size}" in run.out) == (0, True), (format, run)
    assert cli("verify", "tour.grid", "--board", size, *options).status == 0
    assert cli("draw", "tour.grid", *options, "--format", "svg").err.startswith("valid")


def layers(tour):
    steps = np.zeros(tour.board.sides, int)
    steps[tuple(tour.squares.T)] = range(1, len(tour) + 1)
    return steps


BOX_STYLES = {
    "captions": lambda t: "".join(f"Layer {n}\n{table(at)}" for n, at in enumerate(layers(t), 1)),
    "numpy": lambda t: str(layers(t)),
    "nested lists": lambda t: json.dumps(layers(t).tolist()),
    "triples": lambda t: f"path = {list(t)}",
    "triples from 1": lambda t: table(t.squares + 1),
    "triples with steps": lambda t: "".join(f"{n}: {square}\n" for n, square in enumerate(t)),
}


@pytest.mark.parametrize("style", BOX_STYLES)
def test_other_peoples_boxes(read, style):
    tour = solved(BOX)
    backwards = kt.Tour(BOX, list(tour)[::-1])
    text = f"{BOX_STYLES[style](tour)}\n\n{BOX_STYLES[style](backwards)}"
    assert read(text) == read(text, board=BOX) == [tour, backwards]


@pytest.mark.parametrize("style", BOX_STYLES)
def test_a_wrong_move_in_a_box_is_named(read, style):
    squares = list(solved(BOX))
    squares[20], squares[21] = squares[21], squares[20]
    [found] = read(BOX_STYLES[style](kt.Tour(BOX, squares)))
    assert (found.board, found.verdict.step) == (BOX, 21)


def test_flat_lists_and_arrays_of_a_box(read, monkeypatch):
    tour = solved(BOX)
    order = np.ravel_multi_index(tour.squares.T, BOX.sides)
    for numbers in (order, layers(tour).ravel()):
        assert read(str(numbers.tolist()), board=BOX) == [tour]
    np.save("layers.npy", layers(tour))
    assert kt.read_tours("layers.npy") == [tour]
    monkeypatch.setattr(tours, "LARGEST_SMALL", 10)
    for board in (BOX, BOARDS["4x4 --wrap torus"]):
        kt.save(solved(board), "long.npy")
        assert kt.read_tours("long.npy", board=board)[0].verdict


@pytest.mark.parametrize("format", FORMATS)
def test_a_tour_of_one_kind_of_board_is_none_of_another(cli, format):
    for board, other in ((kt.Board(6, 4), "2x3x4"), (BOX, "6x4")):
        if has_format(board, format) and format != "tour":
            kt.save(solved(board), f"tour.{format}")
            assert cli("verify", f"tour.{format}", "--board", other).status in (1, 2)


def test_a_seam_must_be_named(cli):
    Path("tour.txt").write_text(str(solved(BOARDS["3x5 --wrap cylinder"])))
    assert cli("verify", "tour.txt").status in (1, 2)
    assert cli("verify", "tour.txt", "--wrap", "cylinder").status == 0


def test_only_what_has_a_meaning_is_measured(cli):
    for words, counted in (("4x4 --wrap torus", []), ("2x3x4", ["turns", "angles"])):
        kt.save(solved(BOARDS[words]), "tour.json")
        report = json.loads(cli("verify", "tour.json", "--format", "json").out)
        assert [key for key in ("turns", "crossings", "angles") if report[key]] == counted
        assert "None" not in cli("verify", "tour.json").out


def test_a_box_is_drawn_from_its_size_or_its_file(cli):
    kt.save(kt.Problem(BOX, clues={1: (0, 0, 0), 9: (1, 2, 3)}), "puzzle.txt")
    assert "2 clues" in cli("draw", "puzzle.txt", "-o", "puzzle.svg").err
    assert cli("draw", "2x3x4", "-o", "box.svg").status == 0
    assert Path("box.svg").read_text() != Path("puzzle.svg").read_text()


@pytest.mark.parametrize("size", ["2x3x4", "4x3x2"])
def test_a_list_of_boxes_reads_back(cli, size):
    Path("tours.txt").write_text(cli("list", size, "--limit", "5", "--format", "csv").out)
    assert cli("verify", "tours.txt").out.endswith("5 tours in 1 file: 5 valid\n")
