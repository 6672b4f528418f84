"""Large wrapped boards, boxes and graphs with odd cycles; and clues drawn from real tours.

The hard graphs are those of Haythorpe's FHCP Challenge Set, as DIMACS files `fhcp-N.col`. Name
their folder in the environment variable FHCP_GRAPHS.
"""

import os
import random
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter

import networkx as nx
from measuring import Contender, Maker, Measure, solving

import knightstour as kt


def closed(board: kt.Board, seed: int) -> kt.Problem:
    return kt.Problem(board, closed=True)


def cubic(seed: int) -> kt.Problem:
    return kt.Problem(nx.random_regular_graph(3, 10_000, seed=seed), closed=True)


def periodic_grid(seed: int) -> kt.Problem:
    return kt.Problem(nx.grid_2d_graph(101, 101, periodic=True), closed=True)


def petersen(seed: int, spokes: int = 101) -> kt.Problem:
    """The generalised Petersen graph (spokes, 2)."""
    graph = nx.cycle_graph(spokes)
    for k in range(spokes):
        graph.add_edges_from([(k, spokes + k), (spokes + k, spokes + (k + 2) % spokes)])
    return kt.Problem(graph, closed=True)


def clued(seed: int, clues: tuple[int, int], sides: tuple[int, int]) -> kt.Problem:
    """Clues at random steps of a tour from a random start, by one of three engines.

    Their number and the two sides lie within the given bounds.
    """
    rng = random.Random(seed)
    while True:
        board = kt.Board(rng.randint(*sides), rng.randint(*sides))
        engine = rng.choice(["construct", "join", "greedy"])
        is_closed = engine != "greedy" and board.size % 2 == 0 and rng.random() < 0.5
        problem = kt.Problem(board, closed=is_closed)
        start = rng.randrange(board.rows), rng.randrange(board.cols)
        if tour := kt.solve(problem.replace(start=start), backend=engine, seed=seed).tour:
            steps = rng.sample(range(board.size), rng.randint(*clues))
            return problem.replace(clues={step + 1: tour[step] for step in steps})


def _warmed(make: Maker, seeds: int) -> Measure:
    """A first run loads the kernels that only these problems need."""
    kt.solve(make(0), time_limit=60)
    return solving(make, seeds)


def fitting(clues: tuple[int, int], sides: tuple[int, int], cases: int, target: float) -> Measure:
    """The slowest case, with libraries and kernels loaded. A case may take thrice the target."""
    for seed in range(4):
        kt.solve(clued(seed, (5, 5), (150, 200)), time_limit=60)
    kt.solve(kt.Board(8), backend="cpsat")
    times, met = [], 0
    for seed in range(cases):
        problem = clued(seed, clues, sides)
        began = perf_counter()
        result = kt.solve(problem, workers=1, time_limit=3 * target)
        times.append(perf_counter() - began)
        met += result.status == "found" and times[-1] <= target
    return max(times), f"{met} of {cases} within {target:g} s"


def challenge_graphs(backend: str, limit: float = 10) -> Measure:
    """The time for all of them, each with the limit."""
    folder = os.environ.get("FHCP_GRAPHS")
    files = sorted(Path(folder).glob("fhcp-*.col")) if folder else []
    if not files:
        return 0, "skipped: FHCP_GRAPHS names no folder of fhcp-N.col files"
    seconds, solved = 0.0, 0
    for file in files:
        problem = kt.read_problem(file).replace(closed=True)
        result = kt.solve(problem, backend=backend, workers=1, time_limit=limit)
        seconds += result.seconds
        solved += result.tour is not None and result.seconds <= limit
    return seconds, f"{solved} of {len(files)} within {limit:g} s each"


def _ours(measure: Callable[..., Measure], *arguments: object) -> dict[str, Contender]:
    return {"knightstour": partial(measure, *arguments)}


GROUP: dict[str, dict[str, Contender]] = {
    "Closed 1001x1001 torus": _ours(_warmed, partial(closed, kt.Board(1001, wrap="torus")), 3),
    "Closed 100x100x100": _ours(_warmed, partial(closed, kt.Box(100, 100, 100)), 3),
    "Closed 1000x1000, king": _ours(_warmed, partial(closed, kt.Board(1000, leaper="king")), 3),
    "Closed, random cubic graph of 10,000 nodes": _ours(_warmed, cubic, 20),
    "Closed, periodic 101x101 grid graph": _ours(_warmed, periodic_grid, 3),
    "Closed, generalised Petersen graph (101,2)": _ours(_warmed, petersen, 3),
    "One clue on 50x50": _ours(fitting, (1, 1), (50, 50), 10, 1),
    "One clue, sides from 900 to 1000": _ours(fitting, (1, 1), (900, 1000), 40, 1),
    "Up to five clues, sides from 5 to 100": _ours(fitting, (1, 5), (5, 100), 100, 2),
    "Ten clues, sides from 5 to 50": _ours(fitting, (10, 10), (5, 50), 100, 10),
}
LONG_GROUP: dict[str, dict[str, Contender]] = {
    "Graphs of the FHCP Challenge Set": {
        "knightstour": partial(challenge_graphs, "auto"),
        "`sat`": partial(challenge_graphs, "sat"),
    }
}
