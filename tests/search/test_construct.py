import random
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import brute_force
import knightstour as kt
from knightstour.app.solving import answer
from knightstour.model.result import Outcome, Status
from knightstour.model.runtime.run import Run
from knightstour.search.construct import engine


@settings(max_examples=250)
@given(
    rows=st.integers(3, 6) | st.integers(7, 70),
    cols=st.integers(13, 90),
    turned=st.booleans(),
    closed=st.booleans(),
    role=st.sampled_from(["start", "end"]),
    data=st.data(),
)
def test_any_shape_is_toured_from_any_feasible_square(rows, cols, turned, closed, role, data):
    square = data.draw(st.tuples(st.integers(0, rows - 1), st.integers(0, cols - 1)))
    if closed:
        feasible = brute_force.schwenk(rows, cols)
    else:
        feasible = square[0] in (0, 3) if rows == 4 else not (rows * cols * sum(square)) % 2
    order = -1 if turned else 1
    problem = kt.Problem(kt.Board(*(rows, cols)[::order]), closed=closed, **{role: square[::order]})
    result = kt.solve(problem, backend="construct")
    assert result.status == ("found" if feasible else "impossible")
    if feasible:  # once more as plain squares, which the checker reads another way
        assert kt.verify(problem, list(result.tour))


@pytest.mark.parametrize("cases", [80, pytest.param(500, marks=pytest.mark.slow)])
def test_any_two_ends_of_the_right_colours_are_joined(cases):
    for rng in map(random.Random, range(cases)):
        board = kt.Board(rng.randint(6, 60), rng.randint(6, 60))
        light, dark = ([square for square in board if sum(square) % 2 == k] for k in (0, 1))
        ends = rng.sample(light, 2) if board.size % 2 else [rng.choice(light), rng.choice(dark)]
        rng.shuffle(ends)
        result = kt.solve(kt.Problem(board, start=ends[0], end=ends[1]), backend="construct")
        assert [result.tour[0], result.tour[-1]] == ends, board


def test_a_tile_that_join_gives_up_on_is_searched(monkeypatch):
    monkeypatch.setattr(engine, "join_cycles", lambda ladder: Outcome(Status.UNKNOWN))
    assert kt.solve(kt.Board(5), backend="construct").status == "found"


def test_a_closed_tour_may_be_given_both_ends():
    problem = kt.Problem(kt.Board(60), closed=True, start=(30, 30), end=(28, 29))
    assert kt.solve(problem, backend="construct").status == "found"
    assert kt.solve(problem.replace(end=(0, 1)), backend="construct").status == "impossible"


@pytest.mark.parametrize("shape", [(2000, 2000), (3, 1_000_002), (1_000_001, 4), (1999, 2001)])
def test_a_huge_tour_takes_a_few_bytes_a_square(shape):
    board = kt.Board(*shape)
    tracemalloc.start()
    tour = kt.solve(board, backend="construct").tour
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(tour) == board.size
    assert peak < 5 * board.size
    assert tour[-1] == tuple(tour.squares[-1])


def test_a_huge_tour_that_there_is_no_time_to_check_is_not_returned():
    def use_up_the_time(text):
        if text.startswith("checking"):
            run.deadline = 0

    run = Run(time_limit=1000, progress=use_up_the_time)
    result = answer(kt.Problem(kt.Board(1000)), "construct", run)
    assert (result.status, result.tour) == ("unknown", None)


@pytest.mark.parametrize(
    "problem",
    [
        kt.Problem(kt.Board(8, holes=["a1"])),
        kt.Problem(kt.Board(10, leaper=(1, 4))),
        kt.Problem(kt.Board(5, 8), start="a1", end="a2"),
        kt.Problem(kt.Board(8), required=[("a1", "b3")]),
    ],
)
def test_what_it_cannot_honour_it_refuses(problem):
    with pytest.raises(ValueError, match="join can take this one"):
        kt.solve(problem, backend="construct")
