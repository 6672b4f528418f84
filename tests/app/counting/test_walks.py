"""Counts and samples with directed moves, optional squares, a length or squares in order."""

from collections import Counter

import networkx as nx
import pytest

import knightstour as kt
from contract import solutions
from knightstour.app.counting.checkpoints import named_count
from knightstour.app.counting.count import Counting
from knightstour.search.listing import walks
from published_counts import CYCLES, KING_CORNER_PATHS, SIX_CYCLES, WHIRLING


def by_side(table, largest_quick):
    return [
        pytest.param(side, value, marks=pytest.mark.slow if side > largest_quick else ())
        for side, value in table.items()
    ]


@pytest.fixture
def swept(monkeypatch):
    monkeypatch.setattr(walks, "are_short", lambda _: False)


def whirling(side):
    centre = (side - 1) / 2
    board = kt.Board(side, holes=[(side // 2, side // 2)] * (side % 2))
    arcs = kt.Problem(board).graph.to_directed().edges
    turn = {
        (a, b): (a[0] - centre) * (b[1] - centre) - (a[1] - centre) * (b[0] - centre)
        for a, b in arcs
    }
    one_way, radial = [arc for arc in arcs if turn[arc] > 0], [arc for arc in arcs if not turn[arc]]
    return kt.Problem(board, closed=True, one_way=one_way, forbidden=radial)


@pytest.mark.parametrize(("side", "tours"), by_side(WHIRLING, 8))
def test_whirling_tours(side, tours):
    assert kt.count(whirling(side)) == tours


@pytest.mark.parametrize(("side", "paths"), by_side(KING_CORNER_PATHS, 6))
def test_a_kings_paths_between_corners(side, paths):
    ends = {"start": (0, 0), "end": (side - 1, side - 1)}
    assert kt.count(kt.Problem(kt.Board(side, leaper="king"), optional=True, **ends)) == paths


@pytest.mark.usefixtures("swept")
@pytest.mark.parametrize(("side", "cycles"), by_side(SIX_CYCLES, 8))
def test_cycles_of_six_squares(side, cycles):
    assert kt.count(kt.Problem(kt.Board(side), closed=True, length=6)) == cycles


@pytest.mark.usefixtures("swept")
@pytest.mark.parametrize(
    ("cols", "length", "cycles"),  # as Graphillion counts them
    [
        (5, None, 128_769),
        (7, None, 321_955_397),
        (10, None, 43_596_621_935_582),
        (10, 20, 3_318_021_328),
    ],
)
def test_cycles_of_five_rows(cols, length, cycles):
    problem = kt.Problem(kt.Board(5, cols), closed=True, optional=True, length=length)
    assert kt.count(problem) == cycles


def test_a_cycle_counts_in_each_direction():
    graph = kt.Problem(kt.Board(5, 6)).graph.to_directed()
    assert kt.count(kt.Problem(graph, closed=True)) == 2 * CYCLES[5][6]


def test_a_short_walk_needs_no_frontier():
    problem = kt.Problem(kt.Board(70), start=(0, 0), length=4)
    assert kt.count(problem) == kt.count(problem, parts=2) == len(list(kt.tours(problem)))
    assert len(kt.sample(problem, 2)) == 2


@pytest.mark.parametrize("closed", [False, True])
def test_parts_and_starts_add_up(closed):
    problem = kt.Problem(kt.Board(3, 4), closed=closed, optional=True)
    firsts = Counter(walk[0] for walk in solutions(problem))
    assert Counting(kt.Run(), print).counts_by_start(problem) == firsts
    assert kt.count(problem, parts=3) == kt.count(problem)


@pytest.mark.parametrize("via", [(), ("a", "c")])
def test_walks_of_every_length_are_drawn_alike_and_in_no_order(via):
    problem = kt.Problem(nx.cycle_graph("abcd"), optional=True, via=via)
    every = solutions(problem)
    drawn = [tuple(walk) for walk in kt.sample(problem, 60 * len(every))]
    first_half = Counter(drawn[: 30 * len(every)])
    assert set(drawn) == set(every)
    assert all(12 < first_half[walk] < 50 for walk in every)


def test_a_checkpoint_tells_the_demands_apart():
    ring = nx.cycle_graph("abcde")
    renamed = nx.relabel_nodes(ring, {"a": "c", "c": "a"})  # the same arrays
    problems = [kt.Problem(ring), kt.Problem(ring.to_directed()), kt.Problem(ring, optional=True)]
    problems += [kt.Problem(ring, length=length) for length in (3, 4)]
    for graph in (ring, renamed):
        problems += [kt.Problem(graph, optional=["a"]), kt.Problem(graph, via=["a", "b"])]
        problems += [kt.Problem(graph, one_way=[("a", "b")])]
    names = {named_count([problem], 1, False, kt.Run()).name for problem in problems}
    assert len(names) == len(problems)


@pytest.mark.usefixtures("swept")
def test_a_count_with_a_tally_resumes(tmp_path):
    problem = whirling(6).replace(length=20)
    path, said = tmp_path / "count.checkpoint", []

    def interrupt(line):
        if "step 20 " in line and "state" in line:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        kt.count(problem, checkpoint=path, progress=interrupt)
    total = kt.count(problem, checkpoint=path, progress=said.append)
    assert total == kt.count(problem) > 0
    assert any("resuming after step 19" in line for line in said)
