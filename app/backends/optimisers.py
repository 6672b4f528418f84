"""Which improvers and which prover `auto` gives the driver, by the objective and the board."""

import math
from collections.abc import Iterator
from functools import partial

from ...model.encodings import pairs
from ...model.network.arrays import Network
from ...model.runtime.run import Run
from ...search import annealing, rim, uncrossed
from ...search.optimising import Stage, proving
from ...search.rim.engine import search_rim
from ..worker import in_worker
from .cpsat import hinted_stages

# In squares
_LARGEST_FOR_CPSAT = 64  # it settles these sooner than the kernels would load
_LARGEST_AWAITED = 150  # without a time limit, a proof is awaited only up to here
_LARGEST_PROVED = 400  # beyond this, SCIP would not raise the bound
_LARGEST_ANNEALED = 400  # beyond this, annealing loses to the search of the rim


def stages(network: Network, run: Run) -> Iterator[Stage]:
    has_rim = rim.suits(network.problem)
    if network.problem.uncrossed and network.suits(uncrossed.HONOURS):
        yield uncrossed.search
    elif has_rim or _suits_pairs(network, _LARGEST_PROVED):
        limited = math.isfinite(run.deadline)
        largest = _LARGEST_PROVED if limited or not has_rim else _LARGEST_AWAITED
        provable = _suits_pairs(network, largest)
        if network.size <= _LARGEST_ANNEALED:
            yield partial(annealing.search, coolings=6)
        if has_rim:
            yield partial(search_rim, endless=limited and not provable)
        if provable:
            yield proving(in_worker(pairs.fewer_turns), "pairs")
    else:
        yield from hinted_stages(network, run)


def _suits_pairs(network: Network, largest: int) -> bool:
    return _LARGEST_FOR_CPSAT < network.size <= largest and network.suits(pairs.HONOURS)
