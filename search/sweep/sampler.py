"""The uniform sampler: it draws ranks among the tours of one sweep or several, and unranks them."""

from collections.abc import Callable

import numpy as np

from ...model.network import Ints
from ...model.network.arrays import Network
from ...model.network.circuit import circuit_of
from ...model.network.quotient import generated
from ..filters import are_kept_by_none, meet_demands, possible_symmetries
from .burnside import quotients_of
from .plan import Plan
from .tables import Resources
from .unranking import Unranker

Draw = Callable[[int], list[int]]  # given the number of tours, the ranks of those that are wanted


class Sampler:
    """Holds the tours of each symmetry that the problem allows, laid end to end.

    A draw is rejected if its tour also lies under an earlier symmetry, or closes when it must not.
    So each right tour has exactly one rank that counts.
    """

    def __init__(self, network: Network, resources: Resources) -> None:
        circuit = circuit_of(network)
        self.network, self.memory, self.directions = network, resources.memory, circuit.directions
        self.symmetries = possible_symmetries(network)
        self.rejects = len(self.symmetries) > 1 or network.problem.strictly_open
        self.plans = [
            (number, Plan(quotient, resources))
            for number, symmetry in enumerate(self.symmetries)
            for quotient in quotients_of(network, generated([symmetry], circuit.size))
        ]
        for _, plan in self.plans:
            plan.lay_out()

    def draw(self, draw: Draw) -> Ints:
        """The tours of the draws that are not rejected, in the order of drawing."""
        network, directions = self.network, self.directions
        unrankers = [Unranker(plan) for _, plan in self.plans]
        total = directions * sum(unranker.total for unranker in unrankers)
        ranks = np.array(draw(total) if total else [], object)
        self.memory.need(32 * len(ranks) * network.size)
        paths, kept = np.empty((len(ranks), network.size), np.int32), np.zeros(len(ranks), np.bool_)
        for (number, plan), unranker in zip(self.plans, unrankers, strict=True):
            own = np.flatnonzero((ranks >= 0) & (ranks < directions * unranker.total))
            if len(own):
                tours = plan.circuit.tours(unranker.cycles((ranks[own] // directions).tolist()))
                direction = (ranks[own] % directions).astype(np.intp)
                paths[own] = tours[directions * np.arange(len(own)) + direction]
                kept[own] = are_kept_by_none(network, paths[own], self.symmetries[:number])
            ranks -= directions * unranker.total
        return paths[kept & meet_demands(network, paths, {"strictly_open"})]
