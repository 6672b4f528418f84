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
