import re
import tracemalloc
from collections import Counter
from itertools import islice, pairwise
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import knightstour as kt
from knightstour.app import tracing
from knightstour.app.engines import BACKENDS
from knightstour.model.runtime.run import Run
from strategies import problems

SEARCHES = [name for name in BACKENDS if name.startswith(("dfs", "static", "warnsdorff", "greedy"))]
OTHERS = [
    kt.Problem(nx.gnp_random_graph(8, 0.4, seed=3, directed=True), end=0),
    kt.Problem(kt.Box(2, 3, 4), closed=True, length=6),
    kt.Problem(kt.Board(3, 4, wrap="klein"), optional=True, via=["a1", "a2"], end="d3"),
]
README = "trace 6x6 --start c6 --backends dfs,warnsdorff"


@settings(max_examples=150)
@given(
    problem=problems() | st.sampled_from(OTHERS),
    backend=st.sampled_from(SEARCHES),
    seed=st.integers(0, 3),
)
def test_a_replay_gives_what_solve_gives(problem, backend, seed):
    result = kt.solve(problem, backend=backend, seed=seed)
    steps, walk, longest = [], [], []
    for step, square in kt.trace(problem, backend, seed):
        assert step <= len(walk) + 1
        steps.append(step)
        walk[step - 1 :] = [square]
        longest = max(longest, list(walk), key=len)
    way = -1 if problem.start is None and problem.end is not None else 1
    assert (walk if result.tour else longest)[::way] == list(result.tour or result.walk or ())
    assert result.nodes == sum(step > 1 for step in steps)
    assert result.backtracks == sum(later <= step for step, later in pairwise(steps))


@pytest.mark.parametrize("backend", ["dfs", "warnsdorff-random"])
def test_neither_compiling_nor_a_full_log_changes_the_search(backend, compiled):
    problem = kt.Problem(kt.Board(4, 4))
    search = tracing.Trace(problem, backend, Run(compiled=compiled)).search
    log = np.vstack(list(search.attempt(rows=7)))
    assert [(step, divmod(node, 4)) for step, node in log] == list(kt.trace(problem, backend))
    assert search.outcome.nodes == kt.solve(problem, backend=backend).nodes


def test_a_trace_is_lazy_and_a_refusal_is_not():
    endless = kt.trace(kt.Problem(kt.Board(9), closed=True))
    assert [step for step, _ in islice(endless, 3)] == [1, 2, 3]
    for backend, message in (("cpsat", "cannot trace"), ("dfs-x", "unknown back end")):
        with pytest.raises(ValueError, match=message):
            kt.trace(kt.Board(5), backend)
    with pytest.raises(ValueError, match="cannot honour minimize"):
        kt.trace(kt.Problem(kt.Board(5), minimize="turns"))


def recorded(problem):
    trace = tracing.Trace(problem, "dfs", Run())
    trace.record(Run())
    return trace


def families(steps, times, total):
    """For the time of each placement: that of its parent, and the size of its subtree."""
    path, parents, sizes = [], {}, {}
    for step, time in [*zip(steps, times, strict=True), (1, total)]:
        sizes |= {left: time - left for left in path[step - 1 :]}
        path[step - 1 :] = [time]
        parents[time] = path[-2:-1]
    return {time: (parents[time], size) for time, size in sizes.items()}


def test_an_outline_keeps_true_parents_and_sizes_with_the_end_and_the_deepest_point(monkeypatch):
    monkeypatch.setattr(tracing, "_FIRST_KEPT", 100)
    monkeypatch.setattr(tracing, "_STRETCHES", 16)
    problem = kt.Problem(kt.Board(6), start=(3, 2))  # too long to be recorded in one go
    steps, squares = zip(*kt.trace(problem), strict=True)
    trace, total = recorded(problem), len(steps)
    kept, nodes, times = trace.rows.T.tolist()
    assert len(times) < 3000 < 128 * 4096 < total
    assert {*range(101), steps.index(max(steps)), total - 1} <= set(times)
    assert [divmod(node, 6) for node in nodes] == [squares[time] for time in times]
    assert families(kept, times, total).items() <= families(steps, range(total), total).items()
    assert dict(zip(problem.board, trace.heat, strict=True)) == Counter(squares)


@pytest.mark.thorough
def test_a_longer_search_takes_no_more_memory():
    peaks = []
    for start in ((0, 0), (0, 0), (3, 2), (0, 2)):
        tracemalloc.start()
        placements = recorded(kt.Problem(kt.Board(6), start=start)).result.nodes
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert (placements, peaks[3] < 2 * peaks[2]) == (11_499_957, True)


def test_a_tree_accounts_for_every_placement(cli, tmp_path):
    run = cli("trace", "5x6", "--backends", "dfs,static", "-o", tmp_path / "tree.svg")
    picture = ElementTree.parse(tmp_path / "tree.svg")
    names, sizes = (
        [text.text for text in picture.iterfind(f"*[@class='{role}']/*")]
        for role in ("names", "sizes")
    )
    placed = sum(kt.solve(kt.Board(5, 6), backend=name).nodes + 1 for name in ("dfs", "static"))
    assert sum(int(size.replace(",", "")) - 1 for size in sizes) + len(names) == placed
    assert (run.status, 0 < len(sizes) <= 32) == (0, True)
    assert re.fullmatch(r"dfs: found, [\d,]+ placements, [\d,]+ backtracks\nstatic: .*\n", run.err)


@pytest.mark.thorough
def test_the_readmes_picture_is_current(cli, tmp_path):
    root = Path(__file__).parents[2]
    assert README in (root / "README.md").read_text("utf-8")
    cli(*README.split(), "--time-limit", 600, "-o", tmp_path / "tree.svg")
    assert (tmp_path / "tree.svg").read_text() == (root / "docs/pictures/search.svg").read_text()


@pytest.mark.parametrize("suffix", ["svg", "html"])
@pytest.mark.parametrize("words", ["1x1", "3x3", "8x8 --time-limit 0", "2x3x3 --backends greedy"])
def test_a_search_that_gets_nowhere_is_drawn(cli, tmp_path, words, suffix):
    assert cli("trace", *words.split(), "-o", tmp_path / f"t.{suffix}").status == 0


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("5x5", "name the picture"),
        ("5x5 -o t.txt", "name the picture"),
        ("51x50 -o t.svg", "up to 2,500 squares"),
        ("9x9 --closed --backends dfs,sat -o t.svg", "cannot trace 'sat'"),
        ("8x8 --magic -o t.svg", "cannot honour magic"),
        ("9x9 --closed -o no/t.svg", "no such folder"),
    ],
)
def test_refusals_come_before_any_work(cli, tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    run = cli("trace", *words.split())
    assert (run.status, message in run.err, run.err.count("\n")) == (2, True, 1), run.err
    assert not list(tmp_path.iterdir())
