"""Lists by Warnsdorff's search, in batches: for clues, and for walks that leave squares out."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...model.network import Ints, Longs
from ...model.network.arrays import Network
from ...model.primitives import SYMMETRY
from ...model.runtime.kernels import PAUSED, drive
from ...model.runtime.run import Run
from ..filters import meet_demands
from ..paths import DEPTH, EXHAUSTED, FOUND, Demands
from ..warnsdorff import PartialTour, Rule, explore, fewest_onward_first
from . import BATCH

LISTED, WAITED = range(2)
_STRIDE = 16  # steps of the search at a time
_MOST_PATIENCE = 1 << 15


class Batch(NamedTuple):
    """Walk `k` is `nodes[bounds[k]:bounds[k + 1]]`."""

    nodes: Ints
    bounds: Ints
    counters: Longs


def walk_batches(network: Network, run: Run) -> Iterator[Ints]:
    """Every tour, unchecked, as rows of node numbers. Those of a batch are equally long."""
    search = fewest_onward_first(network, run)
    nodes, bounds = np.zeros((2, BATCH + network.size), np.int32)
    arguments, code, patience = search.arguments(), PAUSED, 1
    while code != EXHAUSTED:
        batch, work = Batch(nodes, bounds, np.zeros(2, np.int64)), 20 * network.size
        code = drive(
            gather, *arguments, batch, patience, run=run, work=work, describe=search.describe
        )
        patience = min(2 * patience, _MOST_PATIENCE)
        lengths = np.diff(bounds[: batch.counters[LISTED] + 1])
        for length in np.unique(lengths):
            begins = bounds[np.flatnonzero(lengths == length)]
            paths = search.as_demanded(nodes[np.add.outer(begins, np.arange(length))])
            yield paths[meet_demands(network, paths, SYMMETRY | {"strictly_open"})]


def gather(
    walk: PartialTour,
    starts: Ints,
    demands: Demands,
    rule: Rule,
    batch: Batch,
    patience: int,
    budget: int,
) -> int:
    """Add walks until the batch is full, or its first has waited for `patience` strides.

    The clock has no say in where a batch ends, because that decides the order of the walks.
    """
    nodes, bounds, counters = batch
    for _ in range(1 + budget // _STRIDE):
        code = explore(walk, starts, demands, rule, _STRIDE)
        if code == EXHAUSTED:
            return code
        if code == FOUND:
            begin, length = bounds[counters[LISTED]], walk.counters[DEPTH] + 1
            for depth in range(length):
                nodes[begin + depth] = walk.path[depth]
            counters[LISTED] += 1
            bounds[counters[LISTED]] = begin + length
        counters[WAITED] += counters[LISTED] > 0
        if counters[WAITED] == patience or bounds[counters[LISTED]] >= BATCH:
            return FOUND
    return PAUSED
