import csv
import json
from dataclasses import replace

import numpy as np
import pytest

from knightstour import Comparison, read_comparison
from knightstour.app.comparing.comparison import PLOT_KINDS
from knightstour.app.comparing.report import _plots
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


@pytest.mark.parametrize("kind", PLOT_KINDS)
def test_runs_that_were_all_refused_can_be_plotted(kind, tmp_path):
    refused = row(
        status="unsupported", seconds=0, aim="turns", start=(0, 0), rows=1, cols=1, squares=1
    )
    Comparison([refused, replace(refused, backend="other")]).plot(kind, tmp_path / "plot.png")
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_the_report_maps_time_where_a_back_end_counts_no_nodes():
    strip = {"rows": 1, "cols": 2, "squares": 2}
    rows = [row(backend=str(n), nodes=n, start=(0, c), **strip) for n in (0, 9) for c in (0, 1)]
    assert [kind for _, kind, _ in _plots(rows) if "map" in kind] == ["time-map"]


def test_a_heat_map_needs_starts():
    with pytest.raises(ValueError, match="all starts"):
        Comparison([row()]).plot("nodes-map")


@pytest.mark.slow
def test_a_back_end_that_failed_from_its_only_start_does_not_stop_the_report(tmp_path):
    strip = {"rows": 1, "cols": 3, "squares": 3}
    rows = [row(start=(0, col), **strip) for col in range(3)]
    rows.append(row(backend="once", status="unknown", start=(0, 0), **strip))
    Comparison(rows).write(tmp_path / "report.html")
    assert ">once</td>" in (tmp_path / "report.html").read_text("utf-8")


def test_a_heat_map_crosses_the_impossible_starts():
    starts = {(0, 0): "found", (0, 1): "impossible", (0, 2): "timeout"}
    rows = [row(start=at, status=end, rows=1, cols=3, squares=3) for at, end in starts.items()]
    (cross,) = Comparison(rows).plot("time-map").axes[0].lines
    assert cross.get_xydata().round().tolist() == [[1, 0]]


def test_a_heat_map_shows_a_box_layer_by_layer():
    box = {"layers": (2,), "rows": 2, "cols": 1, "squares": 4}
    rows = [row(start=at, nodes=n, **box) for n, at in enumerate(np.ndindex(2, 2, 1), 1)]
    panel = Comparison(rows).plot("nodes-map").axes[0]
    assert np.ma.filled(panel.images[0].get_array(), 0).tolist() == [[1, 0, 3], [2, 0, 4]]
    assert {"layer 0", "layer 1"} <= {text.get_text() for text in panel.texts}


def test_problems_of_one_size_are_not_pooled():
    rows = [row(problem="open", start=(0, 1)), row(problem="closed", status="unknown", seconds=1)]
    for kind, values in (("success", [1, 0]), ("time", [0.5, 1])):
        axes = Comparison(rows).plot(kind).axes[0]
        assert [name.get_text() for name in axes.get_yticklabels()] == ["open from 0,1", "closed"]
        assert list(axes.lines[0].get_xdata()) == values
    many = [row(problem=str(n), seconds=n) for n in range(1, 100)]
    points = Comparison(many).plot("time").axes[0].lines[0]
    assert (list(points.get_ydata()), points.get_linestyle()) == (list(range(1, 100)), "None")


def test_lines_that_coincide_differ_in_more_than_colour():
    lines = COMPARISON.plot("success").axes[0].lines
    assert {line.get_ydata()[0] for line in lines} == {0.8}
    assert len({line.get_xdata()[0] for line in lines}) == 3
    assert len({line.get_marker() for line in lines}) == 3
    assert [line.is_dashed() for line in lines] == [False, True, True]
    assert {line.get_markerfacecolor() for line in lines} == {"none"}


def test_every_size_and_time_has_a_label_of_its_own():
    sides = range(6, 21, 2)
    rows = [row(problem=str(n), rows=n, cols=n, squares=n * n, seconds=1 + n / 1e6) for n in sides]
    axes = Comparison(rows).plot("time").axes[0]
    assert {tick.get_text() for tick in axes.get_xticklabels()} == {f"{n}x{n}" for n in sides}
    times = [tick.get_text() for tick in axes.get_yticklabels()]
    assert len(set(times)) == len(times) > 2


def test_exists_pools_the_back_ends_and_shows_what_none_decided():
    ends = [("found", "timeout"), ("timeout", "impossible"), ("timeout", "unknown"), ("found",) * 2]
    holed = {"problem": "5x5, 1 random hole", "holes": ((0, 0),)}
    rows = [row()] + [
        row(fingerprint=str(n), backend=name, status=status, **holed)
        for n, pair in enumerate(ends)
        for name, status in zip("ab", pair, strict=True)
    ]
    undecided, _, shares = Comparison(rows).plot("exists").axes[0].lines
    assert shares.get_xydata().tolist() == [[0, 1], [1, 0.5]]
    assert list(undecided.get_ydata()) == [0.5, 0.75]


def test_anytime_draws_the_trace_to_the_end_of_the_run():
    run = row(aim="turns", objective=8, bound=6, trace=((0.1, 9, 5), (0.2, 8, 6)))
    values, bounds = Comparison([run]).plot("anytime").axes[0].lines
    assert values.get_xydata().tolist() == [[0.1, 9], [0.2, 8], [0.5, 8]]
    assert list(bounds.get_ydata()) == [5, 6, 6]
