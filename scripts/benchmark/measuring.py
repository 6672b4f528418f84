"""The ways in which a contender is timed. Each returns its seconds and what it answered."""

import random
import resource
import shlex
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median
from time import perf_counter

import knightstour as kt

Measure = tuple[float, str]
Contender = Callable[[], Measure]
Maker = Callable[[int], kt.Problem]  # from a seed; large problems are made where they are solved
Peer = Callable[[kt.Problem], list[tuple[int, int]]]


def board_problem(
    seed: int, side: int, holes: float = 0, leaper: tuple[int, int] = (1, 2), ends: bool = False
) -> kt.Problem:
    """A closed problem, or one with random ends. Holes are of equal colours, and off the rim."""
    rng, each = random.Random(seed), round(side * side * holes / 2)

    def squares(colour: int, number: int) -> list[tuple[int, int]]:
        chosen: set[tuple[int, int]] = set()
        while len(chosen) < number:
            square = rng.randrange(3, side - 3), rng.randrange(3, side - 3)
            if sum(square) % 2 == colour:
                chosen.add(square)
        return sorted(chosen)

    board = kt.Board(side, holes=squares(0, each) + squares(1, each), leaper=leaper)
    if ends:
        return kt.Problem(board, start=squares(0, 1)[0], end=squares(1, 1)[0])
    return kt.Problem(board, closed=True)


def solving(make: Maker, seeds: int, backend: str = "auto", limit: float = 60) -> Measure:
    """The median time from the problem to the checked tour, with libraries and kernels loaded."""
    warm_up = board_problem(0, 200, holes=0.05) if backend == "auto" else board_problem(0, 8)
    kt.solve(warm_up, backend=backend)
    times, statuses = [], set()
    for seed in range(seeds):
        problem = make(seed)
        began = perf_counter()
        result = kt.solve(problem, backend=backend, seed=seed, workers=1, time_limit=limit)
        times.append(perf_counter() - began)
        statuses.add(f"{result.status} by {result.backend}")
    return median(times), _with_worst(", ".join(sorted(statuses)), times)


def peer_solving(make: Maker, seeds: int, peer: Peer) -> Measure:
    peer(board_problem(0, 8))
    times = []
    for seed in range(seeds):
        problem = make(seed)
        began = perf_counter()
        verdict = kt.verify(problem, peer(problem))
        times.append(perf_counter() - began)
        if not verdict:
            return times[-1], f"WRONG: {verdict.fault}"
    return median(times), _with_worst("found", times)


def placing() -> Measure:
    """Plain backtracking on a problem that it cannot finish."""
    problem = kt.Problem(kt.Board(8), start="d4", closed=True)
    kt.solve(problem, backend="dfs", time_limit=1)
    result = kt.solve(problem, backend="dfs", time_limit=3)
    return result.seconds, f"{result.nodes / result.seconds / 1e6:.0f} million placements a second"


def counting(counter: Callable[[kt.Problem], int], rows: int, cols: int) -> Measure:
    """Closed tours, after a smaller count has loaded whatever the counter needs."""
    counter(kt.Problem(kt.Board(5, 10), closed=True))
    began = perf_counter()
    tours = counter(kt.Problem(kt.Board(rows, cols), closed=True))
    return perf_counter() - began, f"{tours:,}"


def listing(backend: str, seconds: float = 3) -> Measure:
    """Seconds for each thousand tours from the corner of the chessboard."""
    batches = kt.tour_batches(kt.Problem(kt.Board(8), start=(0, 0)), backend=backend)
    began = perf_counter()
    while perf_counter() - began < seconds:  # loading, and the wait for the first tour
        next(batches)
    began, tours = perf_counter(), 0
    while (spent := perf_counter() - began) < seconds:
        tours += len(next(batches))
    return 1000 * spent / tours, f"{tours / spent:,.0f} tours a second"


def comparing(runs: int = 10_000) -> Measure:
    """What an experiment costs beyond the solving, with each row saved as it comes."""
    kt.compare("5x5", ["greedy-random"])
    with tempfile.TemporaryDirectory() as folder:
        began = perf_counter()
        rows = kt.compare(
            "5x5", ["greedy-random"], seeds=runs, save=Path(folder, "rows.jsonl")
        ).rows
        seconds = perf_counter() - began
    beyond = seconds - sum(row.timings["solving"] for row in rows)
    return seconds, f"{1000 * beyond / runs:.2f} ms a run beyond solving"


def process(command: str, runs: int = 1, before: str = "") -> Measure:
    """The median time of a whole process. `before` makes its input, or fills numba's cache."""
    with tempfile.TemporaryDirectory() as folder:

        def run(line: str) -> tuple[float, str]:
            name, *words = shlex.split(line)
            program = (
                sys.executable if name == "python" else Path(sysconfig.get_path("scripts"), name)
            )
            with Path(folder, "output").open("w+b") as output:
                began = perf_counter()
                ran = subprocess.run(
                    [program, *words], cwd=folder, stdout=output, stderr=subprocess.PIPE
                )
                seconds = perf_counter() - began
                output.seek(0)
                printed = output.read(100)
                said = printed if printed.strip().isdigit() or not ran.stderr else ran.stderr
            if ran.returncode:
                raise RuntimeError(f"{line} failed: {ran.stderr.decode()}")
            return seconds, said.decode().strip().split("\n")[0]

        for line in filter(None, before.split(";")):
            run(line)
        results = [run(command) for _ in range(runs)]
    return median(seconds for seconds, _ in results), results[-1][1]


def with_peak_memory(contender: Contender) -> tuple[Measure, float]:
    measure = contender()
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    peak = max(usage.ru_maxrss for usage in usages)
    return measure, peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def _with_worst(answer: str, times: list[float]) -> str:
    return f"{answer}; worst of {len(times)}: {max(times):.3g} s" if len(times) > 1 else answer
