"""Pictures of wrapped boards, boxes and other pieces, read back from their SVG."""

import re
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import pytest
from matplotlib.image import imread

import knightstour as kt

DOCS = Path(__file__).parents[3] / "docs"
UNIT = 56
SVG = "{http://www.w3.org/2000/svg}"


def drawn(board, **demands):
    tour = kt.solve(kt.Problem(board, **demands), backend="warnsdorff").tour
    return tour, ElementTree.fromstring(tour._repr_svg_())


def cell(x, y):
    return (float(y) - UNIT / 2) // UNIT, (float(x) - UNIT / 2) // UNIT


def numbers(picture, role):
    texts = picture.iterfind(f"*[@class='{role}']/{SVG}text")
    return [(cell(text.get("x"), text.get("y")), int(text.text)) for text in texts]


def strokes(picture):
    for path in picture.iterfind("*[@class='path']"):
        for run in path.get("d").split("M")[1:]:
            cells = [cell(*point) for point in re.findall(r"([\d.]+) ([\d.]+)", run)]
            yield from pairwise(cells)


@pytest.mark.parametrize(
    ("leaper", "shapes"), [("knight", {(1, 2)}), ("king", {(0, 1), (1, 1)})], ids=["knight", "king"]
)
@pytest.mark.parametrize("wrap", ["cylinder", "torus", "mobius", "klein"])
def test_every_move_keeps_its_shape_and_a_copy_lies_beyond_the_right_seam(wrap, leaper, shapes):
    tour, picture = drawn(kt.Board(5, 6, wrap=wrap, leaper=leaper), closed=True)
    real, copies = dict(numbers(picture, "numbers")), numbers(picture, "ghosts")
    top, left = min(real)
    assert copies
    for (row, col), step in copies:
        laps, across = divmod(col - left, 6)
        down = 4 - (row - top) if laps and wrap in ("mobius", "klein") else row - top
        assert (row, col) not in real
        assert (down % 5 if wrap in ("torus", "klein") else down, across) == tour[step - 1]
    shown, lines = real | dict(copies), list(strokes(picture))
    assert {tuple(sorted((abs(a[0] - b[0]), abs(a[1] - b[1])))) for a, b in lines} <= shapes
    assert {(shown[a], shown[b]) for a, b in lines} == {(n, n % 30 + 1) for n in range(1, 31)}


def test_a_box_is_drawn_layer_by_layer():
    tour, picture = drawn(kt.Box(2, 3, 4))
    places = [(row, 5 * layer + col) for layer, row, col in tour]
    assert numbers(picture, "numbers") == [(place, n) for n, place in enumerate(places, 1)]
    assert set(pairwise(places)) <= set(strokes(picture))
    texts = [text.text for text in picture.iter(f"{SVG}text")]
    assert texts[:16] == ["layer 0", "layer 1", *2 * "0123012"]


def test_a_sheet_states_the_seam_and_the_piece():
    sheet = kt.Problem(kt.Board(4, wrap="torus", leaper="king"), clues={2: "b2"})._repr_svg_()
    words = " ".join(text.text for text in ElementTree.fromstring(sheet).iter(f"{SVG}text"))
    assert "a king's move" in words
    assert "this 4x4 torus joins the right, and the top the bottom" in words


@pytest.mark.slow
@pytest.mark.parametrize("board", [kt.Box(40, 40, 40), kt.Board(700, 60, wrap="torus")], ids=repr)
def test_a_large_one_becomes_a_map(board, tmp_path):
    kt.draw(kt.Tour(board, list(board)), tmp_path / "map.png")
    assert len({pixel.tobytes() for pixel in imread(tmp_path / "map.png")[::20, 80]}) > 20


@pytest.mark.parametrize("name", ["torus.svg", "mobius.svg", "cube.svg"])
def test_the_manuals_pictures_are_what_its_commands_draw(cli, name):
    manual = (DOCS / "pictures.md").read_text("utf-8")
    (words,) = re.findall(f"^knightstour (.*) -o {name}$", manual, re.MULTILINE)
    assert cli(*words.split(), "--format", "svg").out == (DOCS / "pictures" / name).read_text()
