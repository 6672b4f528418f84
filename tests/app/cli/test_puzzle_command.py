import re

import knightstour as kt
from contract import solutions


def test_the_board_file_has_one_solution(cli, tmp_path):
    file = tmp_path / "puzzle.txt"
    assert cli("puzzle", "5x6", "--closed", "-o", file).status == 0
    assert file.read_text().startswith("knightstour 1 closed\n")
    assert cli("puzzle", "5x6", "--closed").out == file.read_text()
    assert "exactly one solution" in cli("solve", file, "--unique").err


def test_a_sheet_to_print(cli, tmp_path):
    assert cli("puzzle", "5x5", "-o", tmp_path / "sheet.svg").status == 0
    assert "<svg" in (tmp_path / "sheet.svg").read_text()


def test_failures_write_nothing(cli, tmp_path):
    file = tmp_path / "puzzle.txt"
    assert cli("puzzle", "4x4", "-o", file).status == 1
    assert cli("puzzle", "8x8", "--time-limit", 0, "-o", file).status == 3
    assert cli("puzzle", "8x8", "-o", tmp_path / "puzzle.npy").status == 2
    assert not list(tmp_path.iterdir())


def test_the_advice_names_only_formats_that_it_takes(cli, tmp_path):
    refusal = cli("puzzle", "3x4", "-o", tmp_path / "z.pdf").err
    assert refusal.endswith("cannot write 'pdf': choose from grid, svg, png, html\n")
    assert "sheet.html" in cli("puzzle", "3x4", "--number", 2).err
    assert 'class="game"' in cli("puzzle", "3x4", "--format", "html").out


def test_a_sheet_has_different_puzzles_and_their_answers(cli):
    sheet = cli("puzzle", "3x4", "--gap", 2, "--number", 3, "--format", "html").out
    figures = [
        {
            int(step): (int(float(y) - 28) // 56, int(float(x) - 28) // 56)
            for group in re.findall('class="(?:clues|answer)".*', figure)
            for x, y, step in re.findall(r'x="(.*?)" y="(.*?)">(\d+)', group)
        }
        for figure in sheet.split("<figure")[1:]
    ]
    assert (len(figures), len(set(map(str, figures[:3])))) == (6, 3)
    for clues, answer in zip(figures[:3], figures[3:], strict=True):
        problem = kt.Problem(kt.Board(3, 4), clues=clues)
        assert solutions(problem) == [tuple(answer[step] for step in range(1, 13))]


def test_two_seeds_give_different_sheets(cli):
    words = ["puzzle", "5x5", "--gap", 1, "--number", 3, "--format", "html", "--seed"]
    first, second = (set(re.findall('class="clues".*', cli(*words, seed).out)) for seed in (0, 1))
    assert (len(first), first & second) == (3, set())


def test_thin_boards_share_a_page(cli):
    sheet = cli("puzzle", "3x20", "--gap", 0, "--number", 3, "--format", "html").out
    assert re.findall("<h1>(.*?)<", sheet) == ["Puzzles", "Answers"]


def test_more_puzzles_than_there_are(cli):
    run = cli("puzzle", "1x1", "--number", 2, "--format", "html")
    assert (run.status, "only 1 different puzzle" in run.err) == (2, True)
