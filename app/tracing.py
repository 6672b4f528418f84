"""`trace`: each placement of a search, and the part of them that a picture has room for."""

from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from ..model.gate import conclude
from ..model.network.arrays import Ints, Longs, build_network, numbered_tour
from ..model.problem import Problem, ProblemLike, as_problem
from ..model.runtime import Run
from ..model.squares import Node
from ..model.values import plural, quoted
from ..search.paths import NODE, STEP, PathSearch
from .engines import admit, named

TIME = 2  # a column beside those of the log: how many squares were placed before
_TRACED = ("dfs", "static", "warnsdorff", "greedy")
_FIRST_KEPT, _STRETCHES = 100_000, 256  # placements; and the most parts of the rest


def trace(problem: ProblemLike, backend: str = "dfs", seed: int = 0) -> Iterator[tuple[int, Node]]:
    """Lazily yield `(step, square)` for the start and each placement that `solve` would make.

    A step no higher than the last is a backtrack. With an end and no start, the end is step 1.

    Args:
        problem: A `Problem`, a board or a networkx graph.
        backend: `dfs`, `static`, or `warnsdorff` or `greedy` with any suffix.
        seed: Breaks random ties.

    Examples:
        >>> list(trace(Board(3, 4)))[:3]
        [(1, (0, 0)), (2, (2, 1)), (3, (1, 3))]
    """
    problem = as_problem(problem)
    return chain.from_iterable(
        zip(log[:, STEP].tolist(), numbered_tour(problem, log[:, NODE]), strict=True)
        for log in Trace(problem, backend, Run(seed=seed)).logs()
    )


class Trace:
    """One run of a search. Once `logs` or `record` has ended, it has a checked `result`."""

    def __init__(self, problem: Problem, backend: str, run: Run) -> None:
        if str(backend).partition("-")[0] not in _TRACED:
            raise ValueError(f"cannot trace {quoted(backend)}: choose from {', '.join(_TRACED)}")
        admit(backend, problem)
        row = named(backend)  # `greedy` lists no tours, and so names no search
        make = row.loaded(row.search or "search.warnsdorff:FewestOnwardFirst")
        self.search: PathSearch = make(build_network(problem, run), run)
        self.problem, self.backend = problem, backend

    def logs(self) -> Iterator[Ints]:
        yield from self.search.attempt(rows=4096)
        self.result = conclude(self.problem, self.search.outcome, self.backend, self.search.run)

    def record(self, run: Run) -> None:
        """Keep each node's `heat`, and in `rows` the first placements, then an outline."""
        self.search.run, logs, time = run, self.logs(), 0
        self.rows, self.heat = np.zeros((0, 3), np.int64), np.zeros(self.problem.size, np.int64)
        while some := list(islice(logs, 128)):
            log = np.vstack(some)
            self.heat += np.bincount(log[:, NODE], minlength=len(self.heat))
            rows = np.vstack([self.rows, np.column_stack([log, time + np.arange(len(log))])])
            time += len(log)
            # Stretches double in length, so that each is made of whole earlier ones.
            bounds = range(_FIRST_KEPT + 1, time, 1 << (time // _STRETCHES).bit_length())
            first, *stretches = np.split(rows, np.searchsorted(rows[:, TIME], bounds))
            self.rows = np.vstack([first, *map(_outline, stretches)])
            run.report(self.search.describe())

    def summary(self) -> str:
        backtracks = plural(self.result.backtracks, "backtrack")
        return f"{self.backend}: {self.result.status}, {self.search.describe()}, {backtracks}"


def _outline(rows: Longs) -> Longs:
    """The paths at the first, deepest and last row, and all that was tried beside them."""
    kept = []
    for steps in np.split(rows[:, STEP], [rows[:, STEP].argmax() + 1]):
        before, after = np.minimum.accumulate(steps), np.minimum.accumulate(steps[::-1])[::-1]
        kept.append((steps == before) | (steps == after))
    return rows.compress(np.concatenate(kept), axis=0)
