import json
import re
from pathlib import Path

import pytest

README_PICTURE = "solve 8x8 --closed --start a1 --backend warnsdorff --format svg"


def test_the_readmes_picture_is_current(cli):
    picture = Path(__file__).parents[3] / "docs" / "pictures" / "tour.svg"
    assert cli(*README_PICTURE.split()).out == picture.read_text()


@pytest.mark.parametrize(
    ("content", "remark", "shown"),
    [
        ("1 4 7 10\n12 9 2 5\n3 6 11 8", "valid: an open tour", 'class="path"'),
        ("1 4 7 10\n12 9 2 5\n3 6 11 4", "invalid: 4 stands", 'class="fault"'),
        ("1 4 7 #\n# # 2 5\n3 6 # 8", "valid", 'class="path"'),
        ("a1 b3 b2", "invalid: step 2 on b3", 'class="fault"'),
        ("1 . . .\n. 9 . .\n. . . 8", "a board with 3 clues", "Fill in 1 to 12"),
        ("1 0 0 0\n0 0 0 0\n0 0 0 0", "a board with 1 clue", "Fill in 1 to 12"),
        ("knightstour 1 closed\n1 . .\n. # 2\n3 . .", "a board with 3 clues", "closed"),
        ("1 2\n2 3\n3 4\n4 1\n1 3", "read as a graph", "<svg"),
        ("#...\n....\n...#", "a board with 0 clues", "3x4 board"),
    ],
)
def test_tours_and_boards_are_told_apart(cli, tmp_path, content, remark, shown):
    (tmp_path / "in.txt").write_text(content)
    run = cli("draw", tmp_path / "in.txt", "--format", "svg")
    assert (run.status, remark in run.err, shown in run.out) == (0, True, True), run.err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("8x8", "name the picture"),
        ("8x8 -o board.gif", "svg, png, html"),
        ("21x20 -o board.html", "up to 400 squares"),
        ("8x8 --minimize turns -o board.html", "a page to play on cannot honour minimize"),
        ("map.txt -o map.svg", "--hole-mark"),
        ("tour.txt -o tour.svg --tour 2", "the file has 1 tour"),
    ],
)
def test_refusals(cli, tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    Path("map.txt").write_text("1 1 1 0\n1 1 1 1\n0 1 1 1\n")
    Path("tour.txt").write_text("a1 b3 c1")
    run = cli("draw", *words.split())
    assert (run.status, message in run.err) == (2, True), run.err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["map.txt", "tour.txt"]


def caption(picture):
    return " ".join(re.findall(r">([^<]+)</(?:text|p)>", picture))


@pytest.mark.parametrize("format", ["svg", "html"])
@pytest.mark.parametrize(
    ("steps", "reason", "rings"),
    [
        ("draw 4x4", "impossible: without b3, c3, b2 and c2, the rest falls into 6 pieces", 4),
        ("draw 5x5 --closed", "impossible: every move changes colour", 0),
        ("draw 5x5 --start b1", "the start, b1, has the rarer", 0),
        ("draw 3x3 --minimize turns", "impossible: b2 has no move at all", 1),
        ("draw 3x8 --closed", "impossible: ", 0),
        ("solve 4x4", "impossible: without b3", 4),
        ("solve 4x4 -o f.json; draw f.json", "impossible: without b3", 4),
        ("solve 4x4 --certificate f.json; draw f.json", "impossible: without b3", 4),
        ("solve 4x4 --backend dfs", "The longest walk stops at the ring, after 15 squares", 1),
        ("solve 4x4 --backend greedy -o f.json; draw f.json", "unknown: the file says that the", 1),
    ],
)
def test_no_tour_is_drawn_as_its_reason(cli, tmp_path, monkeypatch, format, steps, reason, rings):
    monkeypatch.chdir(tmp_path)
    for words in f"{steps} -o no.{format}".split(";"):
        run = cli(*words.split())
    picture = Path(f"no.{format}").read_text()
    assert reason in caption(picture), run.err
    assert "".join(re.findall('<g class="fault".*', picture)).count("<circle") == rings
    assert 'class="game"' not in picture


def test_a_file_is_not_believed(cli, tmp_path):
    file = tmp_path / "f.json"
    stored = json.loads(cli("solve", "5x5", "--format", "json").out)
    stored |= {"status": "impossible", "tour": None, "reason": "it is so"}
    file.write_text(json.dumps(stored))
    assert "the file says that it is so" in caption(cli("draw", file, "--format", "svg").out)
    assert "the file says" not in cli("draw", file, "--start", "a1", "--format", "svg").out
    file.write_text(json.dumps(stored | {"walk": [[0, 0], [0, 1]]}))
    assert "its walk is invalid" in cli("draw", file, "--format", "svg").err


def test_a_fault_is_named_as_the_axes_are(cli, tmp_path):
    (tmp_path / "f.txt").write_text("(1,1) (2,3) (3,1) (1,2) (2,4) (3,4)")
    words = "--board 3x4 --read-as coordinates:1 --format svg"
    shown = caption(cli("draw", tmp_path / "f.txt", *words.split()).out)
    assert shown.startswith("a b c d")
    assert "step 5 on d2 to step 6 on d1" in shown
