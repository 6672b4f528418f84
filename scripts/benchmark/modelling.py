"""A modeller's work: constraints on steps, and listing a model's tours."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from statistics import median
from time import perf_counter

from measuring import Contender, Measure

import knightstour as kt

Constrain = Callable[[kt.TourModel], None]

FOURTH_RANK = [f"{file}4" for file in "abcdefgh"]
SQUARE_NUMBERS = [root * root for root in range(1, 9)]


def square_numbers_in_order(model: kt.TourModel) -> None:
    for square, number in zip(FOURTH_RANK, SQUARE_NUMBERS, strict=True):
        model.cp.add(model.step(square) == number)


def square_numbers_in_any_order(model: kt.TourModel) -> None:
    from ortools.sat.python.cp_model import Domain  # at the top it would add to every row's memory

    numbers = Domain.from_values(SQUARE_NUMBERS)
    for square in FOURTH_RANK:
        model.cp.add_linear_expression_in_domain(model.step(square), numbers)


def lower_half_first(model: kt.TourModel) -> None:
    for row in range(4, 8):
        for col in range(8):
            model.cp.add(model.step((row, col)) <= 32)


def six_squares_in_order(model: kt.TourModel) -> None:
    for earlier, later in pairwise(["a1", "h8", "a8", "h1", "d4", "e5"]):
        model.cp.add(model.step(earlier) + 5 <= model.step(later))


def constrained(constrain: Constrain, seeds: int = 5) -> Measure:
    """The median time to build and solve the model of an open 8x8 tour."""
    kt.TourModel(kt.Board(5)).solve()
    times, statuses = [], set()
    for seed in range(seeds):
        began = perf_counter()
        model = kt.TourModel(kt.Board(8))
        constrain(model)
        statuses.add(model.solve(seed=seed, workers=1, time_limit=60).status)
        times.append(perf_counter() - began)
    return median(times), f"{', '.join(sorted(statuses))}; worst of {seeds}: {max(times):.3g} s"


def listed(with_steps: bool) -> Measure:
    kt.TourModel(kt.Board(3, 4)).solve()
    began = perf_counter()
    model = kt.TourModel(kt.Board(5))
    if with_steps:
        model.step("a1")
    tours = list(kt.tours(model))
    return perf_counter() - began, f"{len(tours):,} tours"


GROUP: dict[str, dict[str, Contender]] = {
    **{
        f"8x8 `TourModel`: {job}": {"knightstour": partial(constrained, constrain)}
        for job, constrain in {
            "square numbers along the fourth rank": square_numbers_in_order,
            "the same in any order": square_numbers_in_any_order,
            "the lower half first": lower_half_first,
            "six squares in order, five steps apart or more": six_squares_in_order,
        }.items()
    },
    "List the tours of a 5x5 `TourModel`": {
        "arcs alone": partial(listed, with_steps=False),
        "with steps": partial(listed, with_steps=True),
    },
}
