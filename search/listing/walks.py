"""Runs the backtracking searches on past their first find: for clues, and for partial walks.

Warnsdorff's lists them in batches. The plain one counts them, which beats the sweep where they are
short and the board wide.
"""

import math
from collections.abc import Iterator

import numpy as np

from ...model.board import leg_pairs
from ...model.network.arrays import NONE, Ints, Longs, Network
from ...model.primitives import BASIC, SYMMETRY
from ...model.runtime import PAUSED, Run, drive
from ...model.values import plural
from ..dfs import Backtracking, backtrack
from ..filters import meet_demands
from ..paths import DEPTH, EXHAUSTED, FOUND, Demands
from ..warnsdorff import FewestOnwardFirst, PartialTour, explore
from . import BATCH

LISTED, WAITED = range(2)
_STRIDE = 16  # steps of the search at a time
_MOST_PATIENCE = 1 << 15
_FEW_PLACEMENTS = 10**8  # a second or two, which no sweep would beat by much
_KEPT_BY_WAY_HOME = 0.75  # in a walk that has a goal, the share of the moves that branch freely


def walk_batches(network: Network, run: Run) -> Iterator[Ints]:
    """Every tour, unchecked, as rows of node numbers. Those of a batch are equally long."""
    search = FewestOnwardFirst(network, run)
    rows = np.empty((1 + BATCH // len(search.path), 1 + len(search.path)), np.int32)
    arguments, code, patience = search.arguments(), PAUSED, 1
    while code != EXHAUSTED:
        counters, work = np.zeros(2, np.int64), 20 * network.size
        batch = rows, counters, patience
        code = drive(gather, *arguments, *batch, run=run, work=work, describe=search.describe)
        patience = min(2 * patience, _MOST_PATIENCE)
        lengths = rows[: counters[LISTED], 0]
        for length in np.unique(lengths):
            paths = search.as_demanded(rows[np.flatnonzero(lengths == length), 1 : 1 + length])
            yield paths[meet_demands(network, paths, SYMMETRY | {"strictly_open"})]


def gather(
    walk: PartialTour, demands: Demands, rows: Ints, counters: Longs, patience: int, budget: int
) -> int:
    """Add walks until the batch is full, or its first has waited for `patience` strides.

    A row is a walk's length, and then its nodes. The clock has no say in where a batch ends,
    because that decides the order of the walks.
    """
    for _ in range(1 + budget // _STRIDE):
        code = explore(walk, demands, _STRIDE)
        if code == EXHAUSTED:
            return code
        if code == FOUND:
            row = counters[LISTED]
            counters[LISTED], rows[row, 0] = row + 1, walk.counters[DEPTH] + 1
            for depth in range(rows[row, 0]):
                rows[row, 1 + depth] = walk.path[depth]
        counters[WAITED] += counters[LISTED] > 0
        if counters[WAITED] == patience or counters[LISTED] == len(rows):
            return FOUND
    return PAUSED


def are_short(network: Network) -> bool:
    """Whether `count_walks` takes the problem, and is likely to be quicker than the sweep."""
    length = network.length
    if length is None or length == network.size or not network.suits(BASIC):
        return False
    return _log_placements(network, length) <= max(
        math.log(_FEW_PLACEMENTS), _log_sweep_states(network, length)
    )


def _log_placements(network: Network, length: int) -> float:
    ends = (network.start != NONE) + (network.end != NONE)
    onward = max(1.0, float(network.degrees.mean()) - (not network.directed))
    free_moves = (length - 1) * (_KEPT_BY_WAY_HOME if network.closed or ends == 2 else 1)
    return math.log(1 if ends else network.size) + free_moves * math.log(onward)


def _log_sweep_states(network: Network, length: int) -> float:
    """A square of the frontier has about three states. A graph's frontier is not known."""
    board = network.problem.board
    if board is None:
        return 0
    reach = max(long for _, long in leg_pairs(board)) * (2 if board.wrap else 1)
    frontier = min(network.size, reach * network.size / max(board.sides))
    return math.log(network.size * length) + frontier * math.log(3)


def count_walks(network: Network, run: Run) -> int:
    """The number of tours, by the convention of `count`. None of them is kept."""
    *graph, stack = Backtracking(network, run).arguments()
    tally = np.zeros(1, np.int64)
    arguments = *graph, stack._replace(tally=tally)
    drive(backtrack, *arguments, run=run, describe=lambda: plural(int(tally[0]), "walk"))
    return int(tally[0])
