"""Several walks in one model, beside what a user would write in plain OR-Tools."""

import random
from collections.abc import Callable
from functools import partial
from statistics import median
from time import perf_counter
from typing import Any

from measuring import Contender, Measure

import knightstour as kt

Square = tuple[int, int]
TORUS = kt.Problem(kt.Board(8, wrap="torus"), closed=True)
LIMIT = 10


def starts_on(side: int, knights: int) -> list[Square]:
    """The corners, and then the middles of the edges."""
    last, half = side - 1, side // 2
    corners = [(0, 0), (0, last), (last, 0), (last, last)]
    return [*corners, (0, half), (half, 0), (last, half - 1), (half - 1, last)][:knights]


def our_knights(side: int, knights: int, seed: int) -> str:
    share = kt.Problem(kt.Board(side), length=side * side // knights)
    first, *others = (share.replace(start=start) for start in starts_on(side, knights))
    model = kt.TourModel(first)
    for problem in others:
        model.add_walk(problem)
    model.partition()
    result = model.solve(backend="auto", seed=seed, time_limit=3 * LIMIT)
    return f"{result.status} by {result.backend}"


def raw_knights(side: int, knights: int, seed: int) -> str:
    """Routes from a depot, with a step for each square."""
    from ortools.sat.python import cp_model

    graph, cp = kt.Problem(kt.Board(side)).graph, cp_model.CpModel()
    number, share = {square: k for k, square in enumerate(graph, 1)}, side * side // knights
    steps = {square: cp.new_int_var(1, share, "") for square in graph}
    arcs: list[tuple[int, int, Any]] = []
    for start in starts_on(side, knights):
        arcs.append((0, number[start], True))
        cp.add(steps[start] == 1)
    for a in graph:
        arcs.append((number[a], 0, ends := cp.new_bool_var("")))
        cp.add(steps[a] == share).only_enforce_if(ends)
        for b in graph[a]:
            arcs.append((number[a], number[b], made := cp.new_bool_var("")))
            cp.add(steps[b] == steps[a] + 1).only_enforce_if(made)
    cp.add_multiple_circuit(arcs)
    return raw_answer(cp, seed)


def costs_of(seed: int) -> dict[tuple[Square, Square], int]:
    chance = random.Random(seed)
    return {move: chance.randint(1, 100) for move in TORUS.graph.edges}


def our_tours(seed: int) -> str:
    model, costs = kt.TourModel(TORUS), costs_of(seed)
    second = model.add_walk(TORUS)
    for move in costs:
        model.cp.add_at_most_one(model.uses(*move), second.uses(*move))
    model.minimize(sum(costs[move] * walk.uses(*move) for move in costs for walk in model.walks))
    result = model.solve(seed=seed, time_limit=LIMIT)
    return "proved" if result.optimal else f"{result.status}, not proved"


def raw_tours(seed: int) -> str:
    from ortools.sat.python import cp_model

    cp, costs = cp_model.CpModel(), costs_of(seed)
    number = {square: k for k, square in enumerate(TORUS.graph)}
    ways = [(a, b) for move in costs for a, b in (move, move[::-1])]
    tours = [{way: cp.new_bool_var("") for way in ways} for _ in range(2)]
    for tour in tours:
        cp.add_circuit([(number[a], number[b], made) for (a, b), made in tour.items()])
    uses = {(a, b): [tour[way] for tour in tours for way in ((a, b), (b, a))] for a, b in costs}
    for literals in uses.values():
        cp.add_at_most_one(literals)
    cp.minimize(sum(costs[move] * sum(uses[move]) for move in costs))
    return raw_answer(cp, seed)


def raw_answer(cp: Any, seed: int) -> str:
    from ortools.sat.python import cp_model

    solver = cp_model.CpSolver()
    solver.parameters.num_workers, solver.parameters.random_seed = 1, seed
    solver.parameters.linearization_level = 2  # with its default, no bound comes near
    solver.parameters.max_time_in_seconds = LIMIT
    return str(solver.status_name(solver.solve(cp))).lower()


def timed(job: Callable[[int], str], seeds: int = 5) -> Measure:
    """The median time to build and solve, with libraries and kernels loaded."""
    our_knights(20, 4, 0)
    times, answers = [], set()
    for seed in range(seeds):
        began = perf_counter()
        answers.add(job(seed))
        times.append(perf_counter() - began)
    return median(times), f"{', '.join(sorted(answers))}; worst of {seeds}: {max(times):.3g} s"


GROUP: dict[str, dict[str, Contender]] = {
    **{
        f"{knights} knights share {side}x{side} equally": {
            "`auto`": partial(timed, partial(our_knights, side, knights), 3),
            "raw": partial(timed, partial(raw_knights, side, knights), 1),
        }
        for side, knights in [(12, 4), (40, 8)]
    },
    "Two tours of the 8x8 torus with no common move, of least cost": {
        "`TourModel`": partial(timed, our_tours),
        "raw": partial(timed, raw_tours),
    },
}
