"""Our fastest paths: against a plain loop of numpy's, and against another installation of ours.

For the latter, KNIGHTSTOUR_BASELINE names that installation's `knightstour` program. Without it,
this installation runs against itself, which shows the machine's noise.
"""

import os
import shlex
import tempfile
from collections.abc import Callable
from functools import partial
from statistics import median
from time import perf_counter

import numpy as np
from counts import on_cluster
from measuring import Contender, Measure, process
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


def baseline(words: str, before: str = "") -> Measure:
    program = os.environ.get("KNIGHTSTOUR_BASELINE", "knightstour")
    return process(f"{shlex.quote(program)} {words}", 1, before)


def alternating(words: str, runs: int, first_run: bool = False) -> Measure:
    """Our median time, and the median of its ratios to the baseline's."""
    pairs = []
    for _ in range(runs + (not first_run)):  # one more fills the caches
        with tempfile.TemporaryDirectory() as empty:
            if first_run:
                os.environ["NUMBA_CACHE_DIR"] = empty
            pairs.append((process(f"knightstour {words}")[0], baseline(words)[0]))
    ours, theirs = np.array(pairs[-runs:]).T
    return median(ours), f"baseline {median(theirs):.3g} s; {median(ours / theirs):.2f} of it"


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
LONG_GROUP: dict[str, dict[str, Contender]] = {
    "`count 6x6`": {
        "again": partial(alternating, "count 6x6", 11),
        "first run": partial(alternating, "count 6x6", 5, first_run=True),
    },
    "`list 6x7 --closed`": {
        "redirected": partial(alternating, "list 6x7 --closed", 9),
        "with `-o`": partial(alternating, "list 6x7 --closed -o tours.txt", 9),
    },
    "`count 8x8 --closed`": {
        "knightstour": partial(process, "knightstour count 8x8 --closed"),
        "baseline": partial(baseline, "count 8x8 --closed"),
    },
    "Open 7x8 on two Dask workers": {
        "knightstour": partial(on_cluster, kt.Problem(kt.Board(7, 8)))
    },
}
