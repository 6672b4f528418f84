"""Our fastest paths, against a plain loop of numpy's."""

from collections.abc import Callable
from functools import partial
from statistics import median
from time import perf_counter

import numpy as np
from measuring import Contender, Measure
from walks import listed

import knightstour as kt


def repeated(job: Callable[[], object], runs: int = 5) -> Measure:
    job()  # loads the kernels
    times = []
    for _ in range(runs):
        began = perf_counter()
        job()
        times.append(perf_counter() - began)
    return median(times), f"worst of {runs}: {max(times):.3g} s"


def running_sum() -> Measure:
    numbers = np.ones(10**8, np.int32)
    return repeated(partial(np.cumsum, numbers, dtype=np.int32, out=numbers))


def _closed(rows: int, cols: int) -> kt.Problem:
    return kt.Problem(kt.Board(rows, cols), closed=True)


GROUP: dict[str, dict[str, Contender]] = {
    "With kernels loaded": {
        "`np.cumsum` of 10^8 int32, in place": running_sum,
        "closed 10000x10000": partial(repeated, partial(kt.solve, _closed(10_000, 10_000))),
        "`tour_batches` of closed 6x7": partial(repeated, partial(listed, _closed(6, 7))),
        "count closed 7x8, one core": partial(
            repeated, partial(kt.count, _closed(7, 8), workers=1)
        ),
    }
}
