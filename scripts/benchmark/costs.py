"""The lightest tour, beside LKH and a plain CP-SAT model. Our runs stop at their target.

The group `tsplib` reads its instances from the folder that TSPLIB_INSTANCES names.
"""

import math
import os
import random
from collections.abc import Callable
from functools import partial
from itertools import combinations
from multiprocessing import TimeoutError, get_context
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import networkx as nx
from measuring import Contender, Maker, Measure

import knightstour as kt

SEEDS = 5
NO_MOVE = 5_000  # what LKH pays for a pair of squares that is no move
LARGEST_MATRIX = 2_500
# From Reinelt's TSPLIB.
OPTIMA = {
    "bays29": 2_020, "att48": 10_628, "brazil58": 25_395, "gr96": 55_209, "kroA100": 21_282,
    "gr120": 6_942, "si175": 21_407, "pcb442": 50_778, "rat783": 8_806, "dsj1000": 18_660_188,
}  # fmt: skip


def weighed(graph: Any, seed: int, least: int = 1, most: int = 100, **demands: Any) -> kt.Problem:
    rng = random.Random(seed)
    for *_, attributes in graph.edges(data=True):
        attributes["weight"] = rng.randint(least, most)
    return kt.Problem(graph, minimize="weight", **demands)


def board(seed: int, side: int, kind: Any = nx.Graph) -> kt.Problem:
    return weighed(kind(kt.Problem(kt.Board(side)).graph), seed, closed=True)


def instance(seed: int, name: str) -> kt.Problem:
    return kt.read_problem(Path(os.environ["TSPLIB_INSTANCES"], f"{name}.tsp"))


def points(seed: int, size: int, **demands: Any) -> kt.Problem:
    rng = random.Random(seed)
    pairs = combinations([(rng.random(), rng.random()) for _ in range(size)], 2)
    graph = nx.Graph((a, b, {"weight": math.dist(a, b)}) for a, b in pairs)
    return kt.Problem(graph, minimize="weight", **demands)


def ours(make: Maker, limit: float, gap: float, optimum: int | None = None) -> Measure:
    """The time to come within `gap` of the optimum, or else of our bound. 0 is a proof."""

    def excess(value: float, bound: float) -> float:
        return (value - (optimum or bound)) / abs(optimum or bound)

    def stop_at_target(line: str) -> None:
        value, bound = getattr(line, "value", None), getattr(line, "bound", None)
        if gap and value and bound and excess(value, bound) <= gap:
            raise KeyboardInterrupt

    kt.solve(board(0, 12, nx.DiGraph), backend="costs")
    kt.solve(board(0, 100), time_limit=0.5)
    times, gaps, met, first = [], [], 0, None
    for seed in range(SEEDS):
        result = kt.solve(
            make(seed), seed=seed, workers=1, time_limit=limit, progress=stop_at_target
        )
        assert result.objective is not None
        assert result.bound is not None
        times.append(result.seconds)
        gaps.append(excess(result.objective, result.bound))
        met += gaps[-1] <= gap if gap else bool(result.optimal)
        first = first or result.objective
    worst = f"worst {max(times):.3g} s and {max(gaps):.2%}"
    return median(times), f"{met} of {SEEDS} on target; {worst}; seed 0: {first:,.8g}"


def _by_lkh(make: Maker) -> tuple[float, list[Any]]:
    import elkai

    graph = make(0).graph
    matrix = nx.to_numpy_array(graph, nonedge=NO_MOVE).astype(int).tolist()
    began, nodes = perf_counter(), list(graph)
    order = elkai.DistanceMatrix(matrix).solve_tsp(runs=1)
    return perf_counter() - began, [nodes[number] for number in order[:-1]]


def lkh(make: Maker, limit: float) -> Measure:
    """One run on seed 0. It cannot be interrupted, so it gets a process, and 10 s to build."""
    with get_context("spawn").Pool(1) as pool:
        try:
            seconds, tour = pool.apply_async(_by_lkh, [make]).get(limit + 10)
        except TimeoutError:
            return limit, "no tour"
    verdict = kt.verify(make(0), tour)
    return seconds, f"seed 0: {verdict.objective:,}" if verdict else "its tour uses a non-move"


def raw(make: Maker, limit: float) -> Measure:
    """`add_circuit` and the sum of the costs, on seed 0."""
    from ortools.sat.python import cp_model

    graph = nx.convert_node_labels_to_integers(make(0).graph.to_directed())
    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    arcs = [(a, b, model.new_bool_var("")) for a, b in graph.edges]
    model.add_circuit(arcs)
    model.minimize(sum(graph.edges[a, b]["weight"] * arc for a, b, arc in arcs))
    solver.parameters.num_workers, solver.parameters.max_time_in_seconds = 1, limit
    status = solver.solve(model)
    if status == cp_model.UNKNOWN:
        return solver.wall_time, "no tour"
    proved = ", proved" if status == cp_model.OPTIMAL else ""
    return solver.wall_time, f"seed 0: {solver.objective_value:,.0f}{proved}"


def contest(make: Maker, size: int, limit: float, *target: Any) -> dict[str, Contender]:
    peers: dict[str, Callable[[Maker, float], Measure]] = (
        {"LKH": lkh} if size <= LARGEST_MATRIX else {}
    )
    if size <= 900:
        peers["raw model"] = raw
    rivals = {name: partial(peer, make, limit) for name, peer in peers.items()}
    return {"knightstour": partial(ours, make, limit, *target), **rivals}


def on_board(side: int, kind: Any, limit: float, gap: float) -> tuple[str, dict[str, Contender]]:
    costs = "a cost each way" if kind is nx.DiGraph else "one cost both ways"
    make = partial(board, side=side, kind=kind)
    return f"{side}x{side}, {costs}: {gap:.0%} in {limit} s", contest(make, side**2, limit, gap)


def on_instance(name: str) -> tuple[str, dict[str, Contender]]:
    size = int("".join(filter(str.isdigit, name)))
    aim, gap = ("proved", 0) if size <= 100 else ("1%", 0.01)
    make = partial(instance, name=name)
    return f"{name}: {aim} in 10 s", contest(make, size, 10, gap, OPTIMA[name])


def open_with_holes(seed: int) -> kt.Problem:
    holes = [(r, c) for r in range(20, 30) for c in range(20, 30)]
    return weighed(kt.Problem(kt.Board(50, holes=holes)).graph.copy(), seed, start=(0, 0))


def in_a_box(seed: int) -> kt.Problem:
    return weighed(nx.DiGraph(kt.Problem(kt.Box(10, 10, 10)).graph), seed, closed=True)


def complete_and_directed(seed: int) -> kt.Problem:
    return weighed(nx.complete_graph(300, nx.DiGraph), seed, most=1000, closed=True)


def with_prizes(seed: int) -> kt.Problem:
    graph = kt.Problem(kt.Board(20)).graph.copy()
    return weighed(graph, seed, -50, 50, closed=True, start=(0, 0), optional=True)


GROUP = dict(
    [
        on_board(30, nx.Graph, 1, 0.01),
        on_board(50, nx.Graph, 5, 0.01),
        on_board(100, nx.Graph, 5, 0.01),
        on_board(300, nx.Graph, 60, 0.01),
        on_board(30, nx.DiGraph, 10, 0.01),
        on_board(50, nx.DiGraph, 10, 0.02),
        on_board(100, nx.DiGraph, 30, 0.02),
    ]
)
TSPLIB_GROUP = dict(map(on_instance, OPTIMA if "TSPLIB_INSTANCES" in os.environ else ()))
_UNTUNED: dict[str, Maker] = {
    "Open 50x50 round a hole, from a corner": open_with_holes,
    "A box of 10x10x10, a cost each way": in_a_box,
    "300 nodes, complete and directed": complete_and_directed,
    "A path through 500 points, with fractions": partial(points, size=500),
    "20x20, optional squares, costs from -50 to 50": with_prizes,
}
UNTUNED_GROUP: dict[str, dict[str, Contender]] = {
    f"{job}: 2% in 10 s": {"knightstour": partial(ours, make, 10, 0.02)}
    for job, make in _UNTUNED.items()
}
