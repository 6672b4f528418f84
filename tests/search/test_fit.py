"""Clues are drawn from real tours, so each problem has one. Every `found` has been checked."""

import random
import tracemalloc
from itertools import pairwise

import networkx as nx
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import brute_force
import knightstour as kt
from knightstour.app.backends.shortcuts import quick_outcome
from knightstour.app.solving import answer
from knightstour.model.gate import conclude
from knightstour.model.network.arrays import build_network
from knightstour.model.result import Outcome, Status
from knightstour.model.runtime.run import Run
from knightstour.search.fit import clues as fitting
from knightstour.search.fit import engine
from knightstour.search.join.engine import join
from strategies import problems


def planted(place, clues, seed=0, closed=False, ends=False, required=0):
    """A problem with so many clues, and more if asked, from one of its tours."""
    rng, problem = random.Random(seed), kt.Problem(place, closed=closed)
    source = "join" if closed or seed % 2 else "warnsdorff"
    walk = list(kt.solve(problem, backend=source, seed=seed).tour)
    return problem.replace(
        clues={step + 1: walk[step] for step in rng.sample(range(1, len(walk) - 1), clues)},
        required=rng.sample(list(pairwise(walk)), required),
        **({"start": walk[0], "end": walk[-1]} if ends else {}),
    )


@pytest.mark.parametrize(
    "problem",
    [
        planted(kt.Board(12), 3),
        planted(kt.Board(11), 1),
        planted(kt.Board(11), 2, ends=True),
        planted(kt.Board(12), 3, closed=True, required=3),
        planted(kt.Board(10), 1, closed=True, ends=True),
        planted(kt.Board(9, wrap="torus"), 2),
        planted(kt.Box(4, 4, 5), 3),
        planted(nx.random_regular_graph(5, 80, seed=0), 2, seed=1),
    ],
    ids=["open", "odd", "ends", "required", "closed ends", "torus", "box", "graph"],
)
def test_clues_are_met(problem):
    result = answer(problem, "auto", Run(compiled=False))
    assert (result.status, result.backend) == ("found", "fit")


@pytest.mark.parametrize("side", [50, 300])
def test_one_clue_turns_a_closed_tour_with_no_search(side):
    result = kt.solve(kt.Problem(kt.Board(side), clues={1234: (20, 7)}))
    assert (result.tour[1233], result.backend, result.nodes) == ((20, 7), "fit", 0)


@settings(max_examples=150)
@given(problem=problems(clues=False), data=st.data())
def test_fitting_is_never_wrong(problem, data):
    free = [node for node in problem.graph if node not in (problem.start, problem.end)]
    assume(problem.size > 2)
    step = data.draw(st.integers(2, problem.size - 1))
    problem = problem.replace(clues={step: data.draw(st.sampled_from(free))})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fitting, "_PATIENCE", 20)
        run = Run(compiled=False)
        result = conclude(problem, quick_outcome(problem, run), "fit", run)
    assert result.status != "impossible" or not brute_force.has_tour(problem)


def test_only_a_draft_without_guesses_gives_a_proof(monkeypatch):
    def draft(problem):
        return Outcome(Status.IMPOSSIBLE) if problem.required else join(problem, run)

    monkeypatch.setattr(fitting, "_MOST_ROUNDS", 1)
    run, problem = Run(compiled=False), kt.Problem(kt.Board(6), start="a1", clues={2: "b3"})
    assert fitting.fit_clues(build_network(problem, run), run, draft).status == "unknown"


def test_a_lone_clue_is_not_taken_for_both_ends():
    problem = kt.Problem(kt.Board(4, 5, holes=[(0, 0)]), clues={13: (2, 3)})
    assert quick_outcome(problem, Run(compiled=False)).status != "impossible"


@pytest.mark.parametrize(
    ("demands", "status"),
    [
        ({"length": 5}, "found"),
        ({"length": 6, "closed": True}, "found"),
        ({"length": 5, "start": (4, 4)}, "found"),
        ({"length": 5, "end": (4, 4)}, "found"),
        ({"length": 30, "via": [(9, 9), (0, 0), (20, 3)]}, "found"),
        ({"length": 21, "start": (0, 0), "end": (21, 21)}, "found"),
        ({"length": 3, "start": (0, 0), "end": (8, 8)}, "unknown"),
        ({"length": 5, "clues": {3: (200, 200)}}, "unknown"),
    ],
    ids=str,
)
def test_a_short_walk_on_a_large_board_costs_little_beyond_its_arrays(demands, status, monkeypatch):
    monkeypatch.setattr(engine, "_full_tour", lambda *_: pytest.fail("it toured the board"))
    kt.solve(kt.Problem(kt.Board(120), length=5), backend="fit")  # what is imported does not count
    problem = kt.Problem(kt.Board(400), **demands)
    tracemalloc.start()
    result = answer(problem, "fit", Run(compiled=False))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.status == status
    assert peak < 200 * problem.size  # an empty set takes more


def test_the_time_limit_ends_it():
    result = answer(planted(kt.Board(20), 60), "auto", Run(compiled=False, time_limit=0.1))
    assert result.status == "unknown"
    assert "time limit" in result.reason


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_compiling_changes_nothing(seed):
    problem = planted(kt.Board(30 + seed), 4, seed)
    slow, fast = (answer(problem, "auto", Run(compiled=way)) for way in (False, True))
    assert slow.backend == "fit"
    assert (slow.tour, slow.nodes) == (fast.tour, fast.nodes)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("clues", "sides", "cases"),
    [(1, (301, 601), 6), (5, (20, 100), 100), (10, (20, 50), 30)],
)
def test_medium_and_large_boards_need_no_solver(clues, sides, cases):
    for seed in range(cases):
        board = kt.Board(random.Random(seed).randint(*sides))
        problem = planted(board, clues, seed, closed=board.size % 2 == 0 and seed % 3 == 0)
        result = kt.solve(problem, time_limit=120)
        assert (result.status, result.backend) == ("found", "fit"), problem


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("place", [kt.Board(1), kt.Board(2, 3), kt.Board(3, 4)], ids=repr)
def test_a_walk_of_any_length_is_found_from_any_seed(place):
    problem = kt.Problem(place, optional=True)
    assert all(kt.solve(problem, seed=seed).tour for seed in range(20))


def test_a_long_order_is_sorted():
    inner = [(row, col) for row in range(3, 27) for col in range(3, 27)]
    problem = kt.Problem(kt.Board(30), via=random.Random(0).sample(inner, 15))
    assert kt.solve(problem, backend="fit").status == "found"


def test_a_tight_leg_from_a_corner_gets_a_route():
    run, problem = Run(), kt.Problem(kt.Board(10, 21), clues={50: (0, 0), 60: (0, 20)})
    [route] = fitting._guessed_routes(build_network(problem, run), run, random.Random(0), 1)
    assert (route[0], route[-1], len(route)) == (0, 20, 11)
