import statistics

import pytest
from hypothesis import given
from hypothesis import strategies as st

from knightstour import Comparison
from made_rows import row

LATE = row(status="timeout", seconds=2.03, nodes=900)


@given(st.lists(st.floats(0, 1.9), max_size=5), st.integers(0, 5))
def test_a_figure_is_marked_just_where_a_time_out_could_raise_it(times, late):
    rows = [row(seconds=seconds) for seconds in [1.0, *times]] + [LATE] * late
    (summary,) = Comparison(rows).summary()
    soonest, later = ([1.0, *times, *[end] * late] for end in (2.0, 50.0))
    for figure, of in ((summary.median_seconds, statistics.median), (summary.worst_seconds, max)):
        assert figure == (of(soonest), of(later) > of(soonest))
    assert summary.success == (1 + len(times)) / len(rows)


def test_the_table_shows_time_outs_and_gives_refusals_no_time():
    comparison = Comparison([row(), LATE, LATE, row(backend="join", status="unsupported")])
    _, ours, refused = (" ".join(line.split()) for line in str(comparison).splitlines())
    assert ours == "5x5 dfs 3 33.3% >2 s >2 s >900 >900 1 found, 2 timeout"
    assert refused == "5x5 join 1 0% 1 unsupported"


@pytest.mark.parametrize(
    ("aim", "other", "clashes"),
    [
        (None, {"status": "impossible"}, True),
        (None, {"status": "impossible", "start": (0, 1)}, False),
        (None, {"status": "impossible", "fingerprint": "another"}, False),
        (None, {"status": "timeout"}, False),
        ("turns", {"objective": 11, "optimal": True}, True),
        ("turns", {"objective": 12, "bound": 11}, True),
        ("turns", {"objective": 11, "bound": 9}, False),
        ("turns", {"objective": 10 + 1e-9, "optimal": True}, False),
        ("weight", {"objective": 10.001, "optimal": True}, True),
        ("longest", {"objective": 9, "optimal": True}, True),
        ("longest", {"objective": 9, "bound": 10}, False),
    ],
)
def test_contradictions(aim, other, clashes):
    rows = [row(aim=aim, objective=aim and 10), row(aim=aim, backend="other", **other)]
    assert bool(Comparison(rows).contradictions()) == clashes


def test_only_a_tour_refutes_impossible():
    rows = [row(status="impossible"), row(status="timeout"), row(status="wrong")]
    assert Comparison(rows).contradictions() == []


@pytest.mark.parametrize(("aim", "best"), [("turns", 9), ("longest", 10)])
def test_the_best_value_follows_the_aim(aim, best):
    (summary,) = Comparison(row(aim=aim, objective=value) for value in (9, 10)).summary()
    assert summary.best_objective == best


@pytest.mark.parametrize(
    ("changes", "value"),
    [
        ({"optimal": False, "bound": 8}, "9"),
        ({"optimal": True}, "9 (optimal)"),
        ({"optimal": True, "source": "0badc0de"}, "9 (claimed optimal)"),
    ],
)
def test_the_table_says_optimal_only_of_what_is_proved(changes, value, tmp_path):
    Comparison([row(aim="turns", objective=9, **changes)]).write(tmp_path / "runs.txt")
    assert (tmp_path / "runs.txt").read_text().endswith(f"  {value}\n")


def test_one_failure_in_thousands_is_not_rounded_away():
    assert " 99.9% " in str(Comparison([row()] * 2_500 + [LATE]))


@pytest.mark.parametrize(
    ("starts", "title", "start"),
    [
        ([(4, 1), (4, 1)], "5x5 from 4,1", (4, 1)),
        ([(4, 1), (0, 0)], "5x5 from 2 starts", None),
        ([None], "5x5", None),
    ],
)
def test_the_summary_names_the_start(starts, title, start):
    comparison = Comparison(row(start=start, status="impossible") for start in starts)
    assert str(comparison).splitlines()[1].split("  ")[0] == title
    assert comparison.summary()[0].start == start


def test_a_total_counts_a_time_out_at_its_limit(tmp_path):
    Comparison([row(problem="3x4"), LATE]).write(tmp_path / "totals", format="totals")
    _, line = (tmp_path / "totals").read_text().splitlines()
    assert " ".join(line.split()) == "dfs 2 50.0% >2.5 s 1 found, 1 timeout"
