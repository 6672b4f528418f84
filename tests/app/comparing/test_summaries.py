import statistics
from dataclasses import replace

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


def printed(rows, format, tmp_path):
    Comparison(rows).write(tmp_path / "table", format=format)
    return [" ".join(line.split()) for line in (tmp_path / "table").read_text().splitlines()]


def test_values_and_proofs_decide_the_totals(tmp_path):
    short = {"aim": "turns", "optimal": False, "bound": 72, "seconds": 2}
    rows = [
        row(backend="quick", objective=129, **short),
        row(backend="good", objective=78, **short),
        row(backend="sure", aim="turns", objective=78, bound=78, optimal=True),
        row(backend="none", aim="turns", status="unsupported", seconds=0),
    ]
    assert printed(rows, "totals", tmp_path) == [
        "backend runs best tour found proved mean gap total time outcomes",
        "sure 1 1 100% 100% 0% 500 ms 1 optimal",
        "good 1 1 100% 0% 7.7% >2 s 1 cut short",
        "quick 1 0 100% 0% 44.2% >2 s 1 cut short",
        "none 1 0 0% 0% 1 unsupported",
        "virtual best 1 1 100% 100% 0% 500 ms 1 optimal",
    ]
    figures = [(s.success, s.proved, s.par2, s.bound) for s in Comparison(rows).summary()]
    assert figures == [(1, 0, 4, 72), (1, 0, 4, 72), (1, 1, 0.5, 78), (0, 0, None, None)]


@pytest.mark.parametrize(("aim", "bound"), [("turns", 5), ("longest", 7)])
def test_a_summarys_bound_holds_for_all_its_starts(aim, bound):
    late = {"aim": aim, "status": "timeout"}
    rows = [row(start=(0, col), bound=each, **late) for col, each in ((0, 4), (0, 5), (1, 7))]
    assert Comparison(rows).summary()[0].bound == bound
    assert Comparison([*rows, row(start=(0, 2), **late)]).summary()[0].bound is None


def test_a_disproved_claim_counts_nowhere_but_its_row_stays(tmp_path):
    rows = [row(backend="liar", status="impossible", source="0"), row()]
    assert printed(rows, "totals", tmp_path)[2] == "liar 1 0% 500 ms 1 disproved"
    assert [(s.success, s.par2) for s in Comparison(rows).summary()] == [(0, 4), (1, 0.5)]
    lines = Comparison(rows).plot("solved").axes[0].lines
    assert [line.get_ydata()[-1] for line in lines[:2]] == [0, 1]
    assert ",impossible," in printed(rows, "csv", tmp_path)[1]
    rows = [row(aim="turns", backend=str(n), objective=n, optimal=True) for n in (9, 8)]
    assert [(s.proved, s.bound) for s in Comparison(rows).summary()] == [(0, None), (1, 8)]


def test_intervals_are_those_of_the_textbooks():
    """Newcombe's example for Wilson's interval; for 20 values, the 6th and the 15th."""
    (summary,) = Comparison([row()] * 81 + [LATE] * 182).summary()
    assert summary.success_interval == pytest.approx((0.2553, 0.3662), abs=1e-4)
    (summary,) = Comparison([row(seconds=n / 10) for n in range(1, 15)] + [LATE] * 6).summary()
    assert summary.median_interval == ((0.6, False), (2, True))
    assert Comparison([row()] * 5).summary()[0].median_interval is None


def duel(times):
    """Two back ends on as many instances. None is a time-out."""
    return [
        row(backend=name, fingerprint=str(at), holes=((0, 0),), seconds=seconds or 2, status=status)
        for at, pair in enumerate(times)
        for name, seconds in zip("ab", pair, strict=True)
        for status in ["found" if seconds else "timeout"]
    ]


def test_the_winner_comes_first_and_the_virtual_best_last(tmp_path):
    rows = duel([(None, 1), (0.25, 0.5), (1, 0.25)])
    assert printed(rows, "totals", tmp_path)[1:] == [
        "b 3 100% 1.75 s 3 found",
        "a 3 66.7% >3.25 s 2 found, 1 timeout",
        "virtual best 3 100% 1.5 s 3 found",
    ]
    assert printed(rows, "versus", tmp_path)[1] == "b a 2 1 0 1"


def test_the_paired_test_counts_instances_and_not_their_seeds():
    """Nine heads in ten tosses: 2 * (1 + 10) / 1024."""
    rows = duel([(0.1, 0.2)] * 8 + [(1, None), (0.3, 0.2), (None, None)])
    repeated = [replace(each, seed=seed, nodes=seed) for each in rows for seed in range(5)]
    for runs in (rows, repeated):
        assert Comparison(runs).versus("a", "b") == (9, 1, 1, pytest.approx(22 / 1024))
    assert Comparison(repeated[:10]).versus("b", "a") == (0, 5, 0, 1 / 16)
    with pytest.raises(ValueError, match="no runs in common"):
        Comparison(rows).versus("a", "c")


def test_the_better_value_wins_before_the_time():
    rows = [row(backend=str(n), aim="longest", objective=n, seconds=n / 10) for n in (8, 9)]
    assert Comparison(rows).versus("9", "8").wins == 1


def test_profile_and_scatter_pair_the_runs():
    comparison = Comparison(duel([(None, 1), (0.25, 0.5), (1, 0.25)]))
    a, b, _ = comparison.plot("profile").axes[0].lines
    assert a.get_xydata()[1:-1].tolist() == [[1, 1], [4, 2]]
    assert b.get_xydata()[1:-1].tolist() == [[1, 1], [1, 2], [2, 3]]
    solved, failed, _ = comparison.plot("scatter").axes[0].lines
    assert solved.get_xydata().tolist() == [[0.25, 0.5], [1, 0.25]]
    assert failed.get_xydata().tolist() == [[2, 1]]


def test_latex_keeps_one_unit_and_tells_a_claim(tmp_path):
    best = {"aim": "turns", "objective": 8, "optimal": True}
    rows = [row(seconds=0.0000123, source="0", **best), row(backend="b", seconds=1234, **best)]
    first, second = printed(rows, "tex", tmp_path)[5:7]
    assert ("0.0000123 s" in first, "1230 s" in second) == (True, True)
    assert ("claimed" in first, "claimed" in second) == (True, False)


def test_names_stay_text_in_latex(tmp_path):
    rows = [row(problem="[5%]", backend=r"\input{a_b}&", cpu_seconds=0.25)]
    line = r"{}[5\%] & \textbackslash{}input\{a\_b\}\& & 1 & 100\% & 0.5 s & 0.25 s & 0.5 s \\"
    assert line in printed(rows, "tex", tmp_path)
