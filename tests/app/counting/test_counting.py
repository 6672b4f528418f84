import math
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import brute_force
import knightstour as kt
from knightstour.app.counting.count import Counting, count
from knightstour.app.counting.listing import tour_batches
from knightstour.model.runtime.run import Run
from published_counts import CYCLES, PATHS, PREFIX_CYCLES
from strategies import problems


def published(table, is_quick):
    return [
        pytest.param(rows, cols, value, marks=() if is_quick(rows, cols) else pytest.mark.slow)
        for rows, by_cols in table.items()
        for cols, value in by_cols.items()
    ]


@pytest.mark.parametrize(("rows", "cols", "cycles"), published(CYCLES, lambda r, c: r * c <= 48))
def test_published_closed_counts(rows, cols, cycles):
    assert count(kt.Problem(kt.Board(rows, cols), closed=True)) == cycles


@pytest.mark.parametrize(("rows", "cols", "paths"), published(PATHS, lambda r, c: r * c <= 36))
def test_published_open_counts(rows, cols, paths):
    assert count(kt.Board(rows, cols)) == 2 * paths


@pytest.mark.parametrize(
    "squares", [pytest.param(n, marks=pytest.mark.slow if n > 48 else ()) for n in PREFIX_CYCLES]
)
def test_published_counts_with_a_ragged_last_column(squares):
    cols = -(-squares // 8)
    holes = [(cell % 8, cell // 8) for cell in range(squares, 8 * cols)]
    assert count(kt.Problem(kt.Board(8, cols, holes=holes), closed=True)) == PREFIX_CYCLES[squares]


@pytest.mark.slow
def test_open_7x7():
    assert count(kt.Board(7, 7)) == 165_575_218_320  # OEIS A165134


def test_counts_outgrow_two_machine_words():
    assert count(kt.Problem(kt.Board(40, 5), closed=True)) == CYCLES[5][40] > 2**128


@given(problems(), st.integers(2, 5))
def test_the_whole_and_its_parts_agree_with_brute_force(problem, parts):
    assert count(problem) == count(problem, parts=parts) == brute_force.count(problem)


@settings(max_examples=30)
@given(st.data())
def test_equals_the_length_of_the_listing(data):
    rows, cols = data.draw(st.sampled_from([(4, 5), (5, 5), (3, 8), (4, 6), (5, 6), (3, 10)]))
    holes = data.draw(st.sets(st.sampled_from(list(kt.Board(rows, cols))), max_size=2))
    problem = data.draw(problems(st.just(kt.Board(rows, cols, holes=holes)), clues=False))
    assert count(problem) == sum(map(len, tour_batches(problem)))


@pytest.mark.parametrize(
    ("graph", "cycles"),
    [
        (nx.complete_graph(10), math.factorial(9) // 2),
        (nx.complete_bipartite_graph(6, 6), math.factorial(6) * math.factorial(5) // 2),
        (nx.dodecahedral_graph(), 30),
        (nx.petersen_graph(), 0),
        (nx.hypercube_graph(4), 1344),  # OEIS A066037
        (nx.grid_2d_graph(10, 10), 467_260_456_608),  # OEIS A003763
    ],
)
def test_graphs_with_known_counts(graph, cycles):
    assert count(kt.Problem(graph, closed=True)) == cycles


def test_parts_on_an_executor_add_up():
    with ThreadPoolExecutor(2) as executor:
        assert count(kt.Problem(kt.Board(5, 8), closed=True), executor=executor) == CYCLES[5][8]


@given(problems().filter(lambda problem: problem.start is None and problem.size < 11))
def test_counts_by_start_agree_with_brute_force(problem):
    firsts = [tour[0] for tour in brute_force.numbered_tours(problem)]
    counts = Counting(Run(), print).counts_by_start(problem)
    assert counts == {node: firsts.count(node) for node in problem.graph}


def test_limits_raise():
    chessboard = kt.Problem(kt.Board(8, 8), closed=True)
    with pytest.raises(kt.LimitReached, match="time limit"):
        count(chessboard, time_limit=0.05)
    with pytest.raises(kt.LimitReached, match="memory limit of 5 MB"):
        count(chessboard, memory_limit="5MB")
    with pytest.raises(kt.LimitReached, match="frontier"):
        count(kt.Board(100, 100))


def test_progress_shows_the_states():
    lines = []
    count(kt.Board(5, 5), progress=lines.append)
    assert any(line.startswith("step 26 of 26: 1 state,") for line in lines)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"memory_limit": "lots"}, "500MB or 4GB"),
        ({"memory_limit": 0}, "memory limit"),
        ({"parts": 0}, "parts must be"),
        ({"workers": 0}, "workers must be"),
    ],
)
def test_bad_options(options, words):
    with pytest.raises(ValueError, match=words):
        count(kt.Board(5, 5), **options)


def test_objectives_and_huge_boards_are_refused():
    with pytest.raises(ValueError, match="objective"):
        count(kt.Problem(kt.Board(5, 5), minimize="turns"))
    with pytest.raises(ValueError, match="up to 250,000 squares"):
        count(kt.Board(10**6, 10**6))
