import codecs

import pytest

from knightstour.app.comparing.rows import journal, read_rows, row_line
from made_rows import row

VERSION_1 = (
    '{"format": 1, "problem": "5x5", "start": [0, 1], "seed": 0, "backend": "dfs", '
    '"status": "found", "seconds": 0.5, "nodes": 40, "reason": null, "aim": null, '
    '"objective": null, "bound": null, "optimal": null, "engine": "dfs", "source": null, '
    '"squares": 25, "rows": 5, "cols": 5, "holes": [[2, 2]], "fingerprint": "4097385d295d392e", '
    '"time_limit": 2.0, "threads": 1, "timings": {"solving": 0.5}, "environment": {"cores": 2}}\n'
)
ROW = row(start=(0, 1), holes=((2, 2),))


def test_version_1_is_written_and_read_as_ever(tmp_path):
    (tmp_path / "rows").write_text(VERSION_1)
    assert read_rows(tmp_path / "rows") == [ROW]
    assert row_line(ROW) == VERSION_1


def test_a_file_that_an_editor_saved_is_the_same(tmp_path):
    (tmp_path / "rows").write_bytes(codecs.BOM_UTF8 + VERSION_1[:-1].encode() + b"\r\n\r\n")
    assert read_rows(tmp_path / "rows") == [ROW]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"format": 2}\n', "format 2.*upgrade"),
        ("my thesis", "line 1 is not a row"),
        ("[1]\n", "line 1 is not a row"),
        ('{"format": 1, "problem": {"rows": 5}}', "line 1 is not a row"),
        (VERSION_1[:50] + "\n" + VERSION_1, "line 1 is not a row"),
        (VERSION_1 + VERSION_1.replace("40", '"40"'), "line 2 is not a row"),
        (VERSION_1.replace("found", "lost"), "line 1 is not a row"),
    ],
)
def test_any_other_file_is_refused_and_left_alone(content, message, tmp_path):
    (tmp_path / "rows").write_text(content)
    with pytest.raises(ValueError, match=message), journal(tmp_path / "rows"):
        pass
    assert (tmp_path / "rows").read_text() == content
