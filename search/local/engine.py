"""The back end `annealing`: the local search, for few turns or crossings."""

from random import Random

from ...model.network.arrays import Network
from ...model.rules import Rules, Variable
from ...model.runtime import Run
from ..optimising import Incumbent
from .annealing import LocalSearch

_FIRST_COOLING = 1 << 17  # work; each cooling is twice as slow, so an early stop has a fair result


def anneal_tour(network: Network, best: Incumbent, run: Run, coolings: int) -> None:
    """The stage for the driver. Every tour has as many moves, so only their pairs matter."""
    assert best.tour is not None
    costs = best.objective.costs(network, run)
    pairs = [(Variable("move", *a), Variable("move", *b), costs.each_pair) for a, b in costs.pairs]
    search = LocalSearch(network, Rules(pairs=pairs), best.tour, run, Random(run.seed))
    search.cool(1)
    constant = best.value - search.value

    def offer() -> str:
        best.offer(search.best(), constant + search.value, "annealing")
        return f"{best}, annealing"

    try:
        for doubled in range(coolings):
            search.cool(_FIRST_COOLING << doubled, offer)
    finally:
        offer()
