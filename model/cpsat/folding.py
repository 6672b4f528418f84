"""A large symmetric tour from a tour of the board's quotient by its half or quarter turn."""

from ..network.arrays import Network
from ..network.quotient import has_turn_quotient, turn_quotient
from ..runtime.run import Run

can_fold = has_turn_quotient


class Folded:
    def __init__(self, network: Network, run: Run) -> None:
        quotient = turn_quotient(network)
        self.network, self.unfolded = quotient.as_network(run), quotient.lifted_tour
