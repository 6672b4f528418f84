"""The contract that every back end keeps."""

import subprocess
import sys
from functools import cache
from itertools import product

import networkx as nx
import numpy as np
import pytest

import brute_force
import knightstour as kt
from knightstour.app.engines import BACKENDS, objection, takes

PLAIN = [name for name in BACKENDS if takes(name, kt.Problem(kt.Board(5)))]
COMPLETE = [name for name in PLAIN if not name.startswith(("greedy", "join", "proof"))]
# For the others, a problem that each is for.
SPECIAL = {
    "fit": kt.Problem(kt.Board(10), clues={20: "c3", 71: "e4"}),
    "magic": kt.Problem(kt.Board(8), magic=True),
    "costs": kt.Problem(
        nx.from_numpy_array(np.arange(81).reshape(9, 9) ** 2 % 17), minimize="weight"
    ),
    "annealing": kt.Problem(kt.Board(6), closed=True, minimize="turns"),
    "rim": kt.Problem(kt.Board(12), closed=True, minimize="turns"),
    "pairs": kt.Problem(kt.Board(5, 6), closed=True, minimize="turns"),
    "uncrossed": kt.Problem(kt.Board(5), longest=True, uncrossed=True),
}
OTHER_SOLVERS = [name for name in BACKENDS if BACKENDS[name].is_solver and name != "cpsat"]
SMALL = [kt.Board(r, c) for r, c in product(range(1, 26), repeat=2) if r * c <= 25]
SOME = [board for board in SMALL if min(board.sides) > 2 or board.size < 9]  # few long strips

# The board of Rosetta Code's "Solve a Holy Knight's tour", as the columns open in each row.
HOLY_ROWS = ["123", "134", "1234567", "01257", "02567", "0123456", "235", "345"]
HOLY = kt.Board(8, holes=[(r, c) for r, c in kt.Board(8) if str(c) not in HOLY_ROWS[r]])


@cache
def feasible_starts(board, backend):
    statuses = {s: kt.solve(kt.Problem(board, start=s), backend=backend).status for s in board}
    assert "unknown" not in statuses.values()
    return {start for start, status in statuses.items() if status == "found"}


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("backend", "boards"),
    [
        *((name, SOME) for name in COMPLETE if name not in ("dfs", *OTHER_SOLVERS)),
        *(pytest.param(name, SMALL, marks=pytest.mark.slow) for name in COMPLETE if name != "dfs"),
    ],
)
def test_all_agree_with_plain_backtracking_on_which_starts_have_a_tour(backend, boards):
    for board in boards:
        assert feasible_starts(board, backend) == feasible_starts(board, "dfs"), board


def test_plain_backtracking_agrees_with_the_theorem():
    for board in SMALL:
        assert bool(feasible_starts(board, "dfs")) == brute_force.has_open_tour(
            board.rows, board.cols
        )


@pytest.mark.parametrize("backend", [name for name in COMPLETE if name != "construct"])
def test_the_holy_board_is_solved(backend):
    assert kt.solve(kt.Problem(HOLY, start=(5, 0)), backend=backend).status == "found"


@pytest.mark.parametrize("backend", [*COMPLETE, "join"])
def test_the_smallest_boards_come_out_right(backend):
    for shape in [(3, 3), (2, 2), (1, 5), (1, 1), (1, 2)]:
        closed = kt.Problem(kt.Board(*shape), closed=True)
        assert kt.solve(closed, backend=backend).status == "impossible"
    assert list(kt.solve(kt.Board(1), backend=backend).tour) == [(0, 0)]


@pytest.mark.parametrize("backend", [name for name in COMPLETE if name != "construct"])
def test_graphs_with_any_nodes_are_problems(backend):
    graph = nx.relabel_nodes(nx.petersen_graph(), {0: "zero", 1: (1, 1), 2: frozenset()})
    assert kt.solve(kt.Problem(graph, start="zero"), backend=backend).tour[0] == "zero"
    assert kt.solve(kt.Problem(graph, closed=True), backend=backend).status == "impossible"
    assert kt.solve(kt.Problem(nx.path_graph(2), closed=True), backend=backend).tour is None


@pytest.mark.parametrize("backend", PLAIN)
def test_the_same_seed_gives_the_same_answer(backend):
    first, second = (kt.solve(kt.Board(5), backend=backend, seed=7, workers=1) for _ in range(2))
    assert (first.status, first.tour) == (second.status, second.tour)


@pytest.mark.parametrize("backend", PLAIN)
def test_no_time_gives_unknown(backend):
    result = kt.solve(kt.Board(40), backend=backend, time_limit=0)
    assert result.status == "unknown"
    assert "time limit" in result.reason


@pytest.mark.parametrize("backend", PLAIN)
def test_a_board_past_the_limit_is_refused(backend):
    with pytest.raises(ValueError, match=r"takes up to .* no back end can"):
        kt.solve(kt.Board(10**6), backend=backend)


@pytest.mark.parametrize("backend", sorted(BACKENDS.keys() - PLAIN))
def test_a_specialist_answers_under_its_own_name_and_keeps_the_same_contract(backend):
    problem = SPECIAL[backend]
    assert kt.solve(problem, backend=backend, time_limit=0).status == "unknown"
    with pytest.raises(ValueError, match=r"(is only for|takes only) .*; construct can"):
        kt.solve(kt.Board(5), backend=backend)
    if backend != "rim":  # its search takes seconds, and has tests of its own
        first, second = (kt.solve(problem, backend=backend, seed=7) for _ in range(2))
        assert (first.status, first.backend, first.tour) == ("found", backend, second.tour)


@pytest.mark.parametrize(
    ("problem", "limit"),
    [
        (kt.Problem(kt.Board(2001, 2000), minimize="turns"), "sides of up to 2,000 squares"),
        (kt.Problem(kt.Board(20, 2001), minimize="crossings"), "sides of up to 2,000 squares"),
        (kt.Problem(kt.Board(2004, 2000), magic=True), "up to 4,000,000 squares"),
        (kt.Problem(kt.Board(300), longest=True), "up to 40,000 squares"),
    ],
)
def test_the_default_names_the_limit_that_applies(problem, limit):
    with pytest.raises(ValueError, match=f"auto takes {limit}"):
        kt.solve(problem)


def test_a_refusal_names_a_back_end_that_can():
    with pytest.raises(ValueError, match="construct can take this one"):
        kt.solve(kt.Board(5000), backend="cpsat")
    best = kt.Problem(kt.Board(6), minimize="turns")
    with pytest.raises(ValueError, match="dfs cannot honour minimize; cpsat can"):
        kt.solve(best, backend="dfs")
    assert objection("auto", best) is None


def test_small_jobs_load_no_heavy_library():
    script = """if True:
        import sys
        import knightstour as kt
        from knightstour.app.cli.main import main
        for words in (["8x8"], ["30x31"], ["3x8", "--closed"], ["20", "--hole", "a1"]):
            main(["solve", *words])
        assert "networkx" not in sys.modules
        kt.solve(kt.Board(8), backend="warnsdorff"), kt.solve(kt.Board(3, 4), backend="dfs")
        heavy = {"numba", "ortools", "matplotlib", "rich", "pandas", "dask"} & set(sys.modules)
        assert not heavy, heavy
    """
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
