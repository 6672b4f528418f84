import pickle
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version

import networkx as nx
import pytest

import knightstour as kt
from knightstour import Contradiction, compare, read_comparison
from knightstour.app.comparing import runner
from knightstour.app.solving import truth
from knightstour.model.graph import board_graph

SMALL = {"problems": "3x4..3x7:3", "backends": "static,greedy-random", "seeds": 3}


def test_rows_tell_what_solve_tells():
    for row in compare(**SMALL, all_starts=True):
        problem = kt.Problem(kt.Board(row.rows, row.cols), start=row.start)
        result = kt.solve(problem, backend=row.backend, seed=row.seed)
        assert (row.status, row.nodes) == (result.status, result.nodes)


def test_loading_and_compiling_stay_out_of_the_time():
    (row,) = compare("5", ["dfs"])
    timed = sum(row.timings[phase] for phase in ("building", "solving", "checking"))
    assert row.timings["loading"] > 0
    assert row.seconds == pytest.approx(timed, abs=1e-6)
    assert row.environment["networkx"] == nx.__version__


def test_no_back_end_builds_the_shared_graph_on_its_clock(monkeypatch):
    def watched(*arguments):
        before = board_graph.cache_info().misses
        result = answer(*arguments)
        built.append(board_graph.cache_info().misses - before)
        return result

    answer, built = runner.answer, []
    monkeypatch.setattr(runner, "answer", watched)
    compare("3x4..3x7", "dfs,static")
    assert built == [0] * 8


def test_time_outs_dead_ends_and_refusals_are_told_apart():
    fewest_turns = kt.Problem(kt.Board(3, 4), minimize="turns")
    assert compare("8", "dfs", time_limit=0).rows[0].status == "timeout"
    assert compare("8", "cpsat", time_limit=0).rows[0].status == "timeout"
    assert compare("4", "greedy").rows[0].status == "unknown"
    (row,) = compare(fewest_turns, "dfs")
    assert (row.status, row.reason) == ("unsupported", "dfs cannot honour minimize")


def test_graphs_are_compared_from_every_node_and_read_back(tmp_path):
    save = tmp_path / "rows.jsonl"
    comparison = compare(nx.grid_2d_graph(1, 3), "dfs", all_starts=True, save=save)
    assert [row.status for row in comparison] == ["found", "impossible", "found"]
    assert read_comparison(save).rows == comparison.rows


def test_a_file_cut_anywhere_resumes_to_the_same_rows(tmp_path):
    save = tmp_path / "rows.jsonl"
    whole = compare(**SMALL, save=save)
    content = save.read_bytes()
    line = content.index(b"\n")
    for cut in (0, 5, line - 1, line, line + 1, line + 9, len(content) // 2, len(content)):
        save.write_bytes(content[:cut])
        assert compare(**SMALL, save=save).rows == whole.rows
        assert read_comparison(save).rows == whole.rows
        assert len(save.read_bytes().splitlines()) == len(whole)
        assert save.read_bytes().startswith(content[: content.rfind(b"\n", 0, cut) + 1])


def test_saved_rows_stand_only_for_the_same_terms(tmp_path):
    save = tmp_path / "rows.jsonl"
    compare({"mine": "3x4"}, "dfs", time_limit=0, save=save)
    assert compare({"mine": "3x4"}, "dfs", save=save).rows[0].status == "found"
    assert compare({"mine": "3x3"}, "dfs", save=save).rows[0].status == "impossible"
    assert [row.status for row in read_comparison(save)] == ["found", "impossible"]


def test_an_executor_gives_the_same_rows_in_the_same_order():
    with ThreadPoolExecutor(2) as executor:
        spread = compare(**SMALL, all_starts=True, executor=executor, workers=2)
    assert spread.rows == compare(**SMALL, all_starts=True).rows


def test_progress_counts_to_the_end():
    lines = []
    compare(**SMALL, progress=lines.append)
    assert lines[0] == "0 of 12 runs"
    assert (lines[-1], lines[-1].done, lines[-1].total) == ("12 of 12 runs", 12, 12)


def test_a_contradiction_raises_and_keeps_the_rows(tmp_path):
    def boast(problem, run):
        return kt.Result("unknown", None, None, "", 0, 0, bound=99)

    problem = kt.Problem(kt.Board(3, 4), minimize="turns")
    with pytest.raises(Contradiction, match=r"cpsat found a tour.*boast claims") as raised:
        compare(problem, ["cpsat", boast], save=tmp_path / "rows.jsonl")
    kept = pickle.loads(pickle.dumps(raised.value)).comparison
    assert len(kept) == 2
    assert kept.rows == read_comparison(tmp_path / "rows.jsonl").rows


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"problems": []}, "at least one problem"),
        ({"backends": []}, "at least one back end"),
        ({"backends": [3]}, "unknown back end"),
        ({"seeds": 0}, "number of seeds"),
        ({"seeds": [-1]}, "a seed must"),
        ({"threads": 0}, "threads must"),
        ({"workers": 0}, "workers must"),
        ({"time_limit": -1}, "time limit"),
        ({"random_holes": "many"}, "number or a share"),
        ({"random_holes": 12}, "no room"),
        ({"all_starts": True, "random_starts": True}, "choose one"),
    ],
)
def test_bad_input_is_refused_before_a_file_is_made(arguments, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        compare(**{**SMALL, **arguments}, save=tmp_path / "rows.jsonl")
    assert not list(tmp_path.iterdir())


def test_the_suite_has_ten_problems_with_tours_and_five_without():
    rows = compare("suite", "cpsat-textbook", time_limit=120)
    assert Counter(row.status for row in rows) == {"found": 10, "impossible": 5}


def test_a_fixed_order_needs_at_most_1528_placements_on_6x6():
    (summary,) = compare("6x6", "static", all_starts=True).summary()
    assert (summary.success, summary.worst_nodes) == (1, (1528, False))


@pytest.mark.slow
@pytest.mark.parametrize(("size", "seeds", "published"), [(6, 600, 0.972), (8, 320, 0.979)])
def test_random_ties_succeed_as_often_as_knuth_found(size, seeds, published):
    """The Art of Computer Programming, pre-fascicle 8A."""
    (summary,) = compare(kt.Board(size), "greedy-random", all_starts=True, seeds=seeds).summary()
    assert summary.success == pytest.approx(published, abs=0.005)


def test_a_trace_improves_up_to_the_result_and_is_saved(tmp_path):
    problem = kt.Problem(kt.Board(5), start="a1", minimize="turns")
    (row,) = compare(problem, "cpsat", save=tmp_path / "rows")
    times, values, bounds = ([p[at] for p in row.trace if p[at] is not None] for at in range(3))
    assert (times, values[::-1], bounds) == (sorted(times), sorted(values), sorted(bounds))
    assert row.trace[-1][1:] == (20, 20) != row.trace[0][1:]
    (saved,) = read_comparison(tmp_path / "rows")
    assert (saved.trace, saved.cpu_seconds) == (row.trace, row.cpu_seconds)
    assert row.cpu_seconds > 0


def test_a_function_is_blamed_by_its_name_in_the_comparison():
    (row,) = compare("1", {"mine": lambda *_: 1 / 0})
    assert row.reason.startswith("mine raised ZeroDivisionError: division by zero (test_experiment")


def test_a_range_of_holes_draws_what_each_amount_draws_alone():
    rows = compare("4", "greedy", random_holes="0..4:2").rows
    assert [row.problem for row in rows] == [f"4x4, {n} random holes" for n in (0, 2, 4)]
    assert rows[1:] == compare("4", "greedy", random_holes=[2, "25%"]).rows
    assert rows[1:2] == compare("4", "greedy", random_holes=2).rows


def test_direction_makes_another_problem():
    arcs = [(0, 1), (1, 2)]
    problems = [kt.Problem(kind(arcs), start=2) for kind in (nx.Graph, nx.DiGraph)]
    problems += [problems[0].replace(one_way=[arc]) for arc in ((0, 1), (1, 0))]
    statuses = [row.status for row in compare(problems, "cpsat")]
    assert statuses == ["found", "impossible", "impossible", "found"]


def test_the_referee_settles_each_problem_once():
    lazy, modest = (kt.program(f"echo {words}") for words in ("impossible", "No tour found"))
    truth.cache_clear()
    comparison = compare(["3x4", "4"], {"lazy": lazy, "modest": modest}, seeds=2)
    ends = [{"wrong": 2}, {"unknown": 2}, {"impossible": 2}, {"impossible": 2}]
    assert [summary.statuses for summary in comparison.summary()] == ends
    assert (truth.cache_info().misses, any(row.claimed for row in comparison)) == (2, False)


def test_each_instance_is_run_with_every_seed():
    rows = compare("6", "greedy", random_holes=2, instances=3, seeds=[7, 8]).rows
    draws = [row.holes for row in compare("6", "greedy", random_holes=2, seeds=3)]
    assert [(row.holes, row.seed) for row in rows] == [(d, s) for d in draws for s in (7, 8)]


@pytest.mark.parametrize(("side", "share", "holes"), [(30, "5%", 44), (5, "9%", 3), (5, "0%", 0)])
def test_a_share_of_holes_leaves_the_colours_equal(side, share, holes):
    (row,) = compare(kt.Problem(kt.Board(side), closed=True), "greedy", random_holes=share)
    assert len(row.holes) in (holes, holes + 2 * (side == 30))


def test_only_seeds_that_change_the_search_give_an_interval():
    backends = ["warnsdorff", "sat", "warnsdorff-random"]
    *repeated, varied = compare(kt.Problem(kt.Board(5), start="a1"), backends, seeds=8).summary()
    assert {(each.success_interval, each.median_interval) for each in repeated} == {(None, None)}
    assert varied.success_interval[0] < 1
    assert varied.median_interval


@pytest.mark.parametrize("change", [("knightstour", "0.0"), ("processor", "Z80")])
def test_rows_from_elsewhere_stay_under_a_label_and_are_made_again(change, tmp_path):
    (row,) = compare("3x4", "dfs")
    save, environment = tmp_path / "rows.jsonl", dict([*row.environment.items(), change])
    kt.Comparison([replace(row, environment=environment)]).write(save)
    for _ in range(2):
        compare("3x4", "dfs", save=save)
        old, new = kt.Comparison(read_comparison(save))
        assert (old.backend.count("@"), old.environment, new.backend) == (1, environment, "dfs")
    assert len(save.read_text().splitlines()) == 2


def test_a_row_has_its_date_its_solver_and_its_real_threads():
    ours, theirs = compare("3x4", ["dfs", "cpsat-textbook[num_workers=4]"])
    assert (ours.threads, theirs.threads) == (1, 4)
    assert theirs.solver == f"ortools {version('ortools')}"
    assert datetime.fromisoformat(ours.date) <= datetime.now(UTC)


@pytest.mark.thorough
def test_the_memory_limit_stops_programs_functions_and_our_own():
    greed = "import time; held = b'x' * 300_000_000; time.sleep(%s)"
    backends = {"program": kt.program([sys.executable, "-c", greed % 60])}
    backends |= {"function": lambda *_: exec(greed % 60), "small": kt.program("sleep 0.3")}
    *greedy, small = compare("1", backends, memory_limit="250MB", time_limit=60)
    assert {row.reason for row in greedy} == {"the memory limit of 250 MB was reached"}
    assert 0 < small.peak_memory < 10**7 < 250e6 < min(row.peak_memory for row in greedy)
    (row,) = compare("1", kt.program([sys.executable, "-c", greed % 0.5]))
    assert 300e6 < row.peak_memory < 330e6
    ends = [compare("3x4", "dfs", memory_limit=limit).rows[0] for limit in ("1MB", "4GB")]
    assert [(row.status, row.peak_memory > 0) for row in ends] == [("unknown", 1), ("found", 1)]


def test_draws_respect_via():
    problem = kt.Problem(kt.Board(2), via=["a1", "b2", "b1"])
    rows = compare(problem, "construct", seeds=9, random_starts=True, random_holes=1)
    assert {(row.start, row.holes) for row in rows} == {((1, 0), ((0, 0),))}
