import csv
import json
import shutil

import numpy as np
import pytest

from knightstour import Comparison, read_comparison
from knightstour.app.comparing.plots import CURVES, MAPS
from made_rows import row

NAMES = ["=1+1", "_$\\frac{$", '"><script>alert(1)</script>']
COMPARISON = Comparison(
    row(
        problem=NAMES[2],
        backend=name,
        start=(down, across),
        rows=2,
        cols=3,
        squares=5,
        nodes=10**across,
        status="timeout" if (down, across) == (0, 2) else "found",
    )
    for name in NAMES
    for down, across in [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1)]
)


def test_each_suffix_has_its_format(tmp_path):
    for suffix in ("csv", "json", "jsonl"):
        COMPARISON.write(tmp_path / f"rows.{suffix}")
    with (tmp_path / "rows.csv").open(newline="") as stream:
        records = list(csv.DictReader(stream))
    assert [record["backend"] for record in records[::5]] == ["'=1+1", *NAMES[1:]]
    assert (records[1]["start"], records[1]["solving"], records[1]["cores"]) == ("0,1", "0.5", "2")
    assert json.loads((tmp_path / "rows.json").read_text())[2]["status"] == "timeout"
    assert read_comparison(tmp_path / "rows.jsonl").rows == COMPARISON.rows
    with pytest.raises(ValueError, match="cannot tell the format"):
        COMPARISON.write(tmp_path / "rows.xyz")


def test_a_dataframe_has_a_line_for_each_run():
    frame = COMPARISON.to_dataframe()
    assert frame.groupby("backend")["nodes"].sum().to_dict() == dict.fromkeys(NAMES, 122)


def test_a_heat_map_puts_each_start_in_its_place_and_marks_time_outs():
    panel = COMPARISON.plot("nodes-map").axes[0]
    assert np.ma.filled(panel.images[0].get_array(), 0).tolist() == [[1, 10, 100], [1, 10, 0]]
    assert [text.get_text() for text in panel.texts] == ["1", "10", ">100", "1", "10"]
    assert [patch.get_xy() for patch in panel.patches] == [(1.5, -0.5)]


def test_curves_keep_time_outs_in_sight():
    figure = COMPARISON.plot("time")
    *names, mark = (text.get_text() for text in figure.legends[0].texts)
    assert (len(names), mark) == (3, "timed out")
    assert max(max(line.get_ydata()) for line in figure.axes[0].lines) == 2
    *steps, every = COMPARISON.plot("solved").axes[0].lines
    assert [line.get_ydata()[-1] for line in (*steps, every)] == [4, 4, 4, 5]


@pytest.mark.parametrize("kind", CURVES + MAPS)
def test_runs_that_were_all_refused_can_be_plotted(kind, tmp_path):
    refused = row(status="unsupported", seconds=0, start=(0, 0), rows=1, cols=1, squares=1)
    Comparison([refused]).plot(kind, tmp_path / "plot.png")
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_a_heat_map_needs_starts():
    with pytest.raises(ValueError, match="all starts"):
        Comparison([row()]).plot("nodes-map")


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs a browser")
def test_the_report_stands_alone_and_shows_names_as_text(tmp_path):
    from playwright.sync_api import sync_playwright

    COMPARISON.write(tmp_path / "report.html")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        fetched = []
        page.on("request", lambda request: fetched.append(request.url))
        page.goto((tmp_path / "report.html").as_uri())
        page.click("summary")
        assert page.locator("details tbody tr:visible").count() == 15
        assert set(NAMES) <= set(page.locator("td").all_inner_texts())
        assert page.locator("script").count() == 0
        assert page.evaluate("[...document.images].map(i => i.naturalWidth > 0)") == [True] * 4
    assert [url for url in fetched if not url.startswith("data:")] == [page.url]
