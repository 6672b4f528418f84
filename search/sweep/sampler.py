"""The uniform sampler: it draws ranks among the tours of one sweep or several, and unranks them."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ...model.circuit import circuit_of
from ...model.network import NONE, Ints
from ...model.network.arrays import Network
from ...model.quotient import Quotient, generated, trivial_quotient
from ..filters import are_kept_by_none, meet_demands, possible_symmetries
from .burnside import lone_squares, quotients_of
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
        self.network, self.memory = network, resources.memory
        self.directions = trivial_quotient(circuit).directions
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
        """The tours of the draws that are not rejected, in order. NONE fills up a short row."""
        network, directions, lone = self.network, self.directions, lone_squares(self.network)
        unrankers = [Unranker(plan) for _, plan in self.plans]
        total = directions * sum(unranker.total for unranker in unrankers) + len(lone)
        ranks = np.array(draw(total) if total else [], object)
        self.memory.need(32 * len(ranks) * network.size)
        paths = np.full((len(ranks), network.size), NONE, np.int32)
        kept = np.ones(len(ranks), np.bool_)
        for (number, plan), unranker in zip(self.plans, unrankers, strict=True):
            own = np.flatnonzero((ranks >= 0) & (ranks < directions * unranker.total))
            if len(own):
                edges = unranker.edges((ranks[own] // directions).tolist())
                paths[own] = _tours(plan.quotient, edges, (ranks[own] % directions).astype(np.intp))
                kept[own] = are_kept_by_none(network, paths[own], self.symmetries[:number])
            ranks -= directions * unranker.total
        paths[ranks >= 0, 0] = lone[ranks[ranks >= 0].astype(np.intp)]
        return paths[kept & meet_demands(network, paths, {"strictly_open"})]


def _tours(quotient: Quotient, edges: Ints, direction: NDArray[np.intp]) -> Ints:
    """For each row of edges, the tour in that one of its directions."""
    network, sizes = quotient.circuit.network, (edges != NONE).sum(axis=1)
    paths = np.full((len(edges), network.size), NONE, np.int32)
    for size in np.unique(sizes):
        own = np.flatnonzero(sizes == size)
        tours = quotient.lifted(edges[own, :size])
        if not quotient.directed:
            every = quotient.circuit.tours(tours)
            tours = every[quotient.directions * np.arange(len(own)) + direction[own]]
        elif not network.closed:
            tours = tours[:, 1:]  # the hub
        if network.end != NONE:  # a closed tour with no start was read from its end
            tours = np.roll(tours, -1 - np.argmax(tours[0] == network.end), axis=1)
        paths[own, : tours.shape[1]] = tours
    return paths
