"""Tracing a search that never ends. The peak memory must not grow with the placements."""

from collections import deque
from functools import partial
from itertools import islice
from time import perf_counter

from measuring import Contender, Measure, process

import knightstour as kt


def traced(backend: str, placements: int) -> Measure:
    problem = kt.Problem(kt.Board(9), closed=True)
    kt.solve(problem, backend=backend, time_limit=0.5)  # loads the kernel
    began = perf_counter()
    [(count, _)] = deque(enumerate(islice(kt.trace(problem, backend), placements), 1), maxlen=1)
    return perf_counter() - began, f"{count:,} placements"


PAGE = "knightstour trace 6x6 --start c6 --backends dfs,warnsdorff -o search.html"
GROUP: dict[str, dict[str, Contender]] = {
    "`kt.trace` of closed 9x9": {
        "`dfs`, a million": partial(traced, "dfs", 10**6),
        "`dfs`, five million": partial(traced, "dfs", 5 * 10**6),
        "`warnsdorff`, a million": partial(traced, "warnsdorff", 10**6),
    },
    "The page for 6x6 from c6": {"whole process": partial(process, PAGE, 1, PAGE)},
}
