"""Many rules on steps, for `backend="auto"`, beside the raw model and a short annealer by hand.

Every tour is closed and starts in the top left corner, unless a task says otherwise.
"""

import random
from collections.abc import Callable
from functools import partial
from itertools import pairwise, product
from statistics import median
from time import perf_counter
from typing import Any

import numpy as np
from measuring import Contender, Measure
from own_rules import CORNER, SEEDS, RawModel, Square

import knightstour as kt

Task = Callable[[Any, int, random.Random], None]


def closed(side: int) -> kt.Problem:
    return kt.Problem(kt.Board(side), closed=True, start=CORNER)


def free_squares(side: int) -> list[Square]:
    """All but the corners and their neighbours, whose steps are tied: rules on them may clash."""
    return [
        square
        for square in product(range(side), range(side))
        if sorted(min(at, side - 1 - at) for at in square) not in ([0, 0], [1, 2])
    ]


def precedences(number: int, model: Any, side: int, rng: random.Random) -> None:
    order = rng.sample(free_squares(side), len(free_squares(side)))
    for _ in range(number):
        earlier, later = sorted(rng.sample(range(len(order)), 2))
        model.cp.add(model.step(order[earlier]) < model.step(order[later]))


def windows(number: int, model: Any, side: int, rng: random.Random) -> None:
    """Each is a fifth of the tour wide, and drawn round a tour's step, so that all can be met."""
    tour = kt.solve(closed(side), backend="cpsat", seed=rng.randrange(1000)).tour
    assert tour
    for step in rng.sample(range(2, side**2 + 1), number):
        opens = step - rng.randint(0, side**2 // 5)
        model.cp.add_linear_constraint(model.step(tour[step - 1]), opens, opens + side**2 // 5)


def exact_difference(model: Any, side: int, rng: random.Random) -> None:
    squares = rng.sample(free_squares(side), 5)
    a, b, earlier, later, urgent = map(model.step, squares)
    model.cp.add(a - b == side**2 // 6 * 2 + sum(squares[0] + squares[1]) % 2)
    model.cp.add(earlier < later)
    model.cp.add(urgent <= side**2 // 10)


def weights(side: int) -> list[int]:
    return random.Random(side).choices(range(1, 20), k=side**2)


def latency(model: Any, side: int, rng: random.Random) -> None:
    steps = map(model.step, model.problem.board)
    model.cp.minimize(sum(weight * step for weight, step in zip(weights(side), steps, strict=True)))


def lateness(model: Any, side: int, rng: random.Random) -> None:
    delays = []
    for square in rng.sample(free_squares(side), 40):
        delays.append(model.cp.new_int_var(0, side**2, ""))
        model.cp.add(delays[-1] >= model.step(square) - rng.randint(1, side**2 // 2))
    model.cp.minimize(sum(delays))


def spread_out(model: Any, side: int, rng: random.Random) -> None:
    """Each of 30 pairs of squares is a third of the tour apart, in either order."""
    for _ in range(30):
        a, b = map(model.step, rng.sample(free_squares(side), 2))
        is_first = model.cp.new_bool_var("")
        model.cp.add(b - a >= side**2 // 3).only_enforce_if(is_first)
        model.cp.add(a - b >= side**2 // 3).only_enforce_if(~is_first)


def last_of_many(model: Any, side: int, rng: random.Random) -> None:
    last = model.cp.new_int_var(1, side**2, "")
    model.cp.add_max_equality(last, map(model.step, rng.sample(free_squares(side), 20)))
    model.cp.minimize(last)


def costs_with_precedences(model: Any, side: int, rng: random.Random) -> None:
    precedences(10, model, side, rng)
    moves = model.problem.graph.edges
    model.cp.minimize(sum(rng.randrange(100) * model.uses(*move) for move in moves))


def long_order(model: Any, side: int, rng: random.Random) -> None:
    for earlier, later in pairwise(rng.sample(free_squares(side), 30)):
        model.cp.add(model.step(earlier) < model.step(later))


def attempt(side: int, task: Task, limit: float, is_raw: bool, seed: int) -> Measure:
    """The time to solve a model that is built. A time-out counts at its limit."""
    model = (RawModel if is_raw else kt.TourModel)(closed(side))
    task(model, side, random.Random(seed))
    began = perf_counter()
    if isinstance(model, RawModel):
        settings = model.solver.parameters
        settings.num_workers, settings.random_seed, settings.max_time_in_seconds = 1, seed, limit
        is_found = model.solver.status_name(model.solver.solve(model.cp)) in ("OPTIMAL", "FEASIBLE")
        value: float | None = model.solver.objective_value
    else:
        result = model.solve(backend="auto", seed=seed, workers=1, time_limit=limit)
        is_found, value = result.tour is not None, result.objective
    answer = "none" if not is_found else f"{value:g}" if model.cp.has_objective() else "found"
    return min(limit, perf_counter() - began), answer


def timed(side: int, task: Task, limit: float, is_raw: bool) -> Measure:
    attempt(10, latency, 0.5, is_raw, 0)  # loads the kernels
    runs = (attempt(side, task, limit, is_raw, seed) for seed in range(SEEDS))
    times, answers = zip(*runs, strict=True)
    return median(times), f"{', '.join(answers)}; worst: {max(times):.3g} s"


def reverse_stretches(path: Any, moves: Any, weight: Any, tries: int, seed: int) -> int:
    """The least latency that annealing by reversals reaches; it adds up all of it at each move."""
    np.random.seed(seed)
    size, steps = len(path), np.arange(1, len(path) + 1)
    least = cost = (weight[path] * steps).sum()
    for done in range(tries):
        low, high = np.random.randint(1, size), np.random.randint(1, size)
        if (
            low < high
            and moves[path[low - 1], path[high]] & moves[path[low], path[(high + 1) % size]]
        ):
            other = path.copy()
            other[low : high + 1] = path[low : high + 1][::-1]
            dearer = (weight[other] * steps).sum() - cost
            if dearer < -1000 * 0.02 ** (done / tries) * np.log(np.random.random()):
                path, cost, least = other, cost + dearer, min(least, cost + dearer)
    return int(least)


def by_hand(side: int) -> Measure:
    import networkx as nx
    import numba

    problem, anneal = closed(side), numba.njit(reverse_stretches)
    path = np.array([row * side + col for row, col in kt.solve(problem).tour or ()])
    moves = nx.to_numpy_array(problem.graph, sorted(problem.graph)) > 0
    anneal(path, moves, weight := np.array(weights(side)), 1, 0)
    began = perf_counter()
    values = [anneal(path, moves, weight, 15_000_000, seed) for seed in range(SEEDS)]
    return (perf_counter() - began) / SEEDS, ", ".join(map(str, values))


def rows(tasks: list[tuple[str, int, Task, float]]) -> dict[str, dict[str, Contender]]:
    return {
        f"{side}x{side}: {name}, {limit:g} s": {
            '`backend="auto"`': partial(timed, side, task, limit, is_raw=False),
            "raw": partial(timed, side, task, limit, is_raw=True),
        }
        for name, side, task, limit in tasks
    }


GROUP = rows(
    [
        ("40 precedences", 14, partial(precedences, 40), 2),
        ("100 precedences", 50, partial(precedences, 100), 10),
        ("30 time windows", 12, partial(windows, 30), 2),
        ("an exact difference, an order and a deadline", 90, exact_difference, 10),
        ("least latency", 10, latency, 3),
    ]
)
GROUP["10x10: least latency, 3 s"]["annealing by hand"] = partial(by_hand, 10)
# The search was not tuned on these.
UNTUNED_GROUP = rows(
    [
        ("least lateness of 40 squares", 16, lateness, 3),
        ("30 pairs a third of the tour apart", 20, spread_out, 3),
        ("the last of 20 squares as soon as can be", 14, last_of_many, 3),
        ("costs on moves, with ten precedences", 16, costs_with_precedences, 3),
        ("30 squares in one order", 30, long_order, 3),
    ]
)
