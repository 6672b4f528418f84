"""A large symmetric tour from a tour of the board folded onto itself, at a half or a quarter."""

import numpy as np

from ..demands import ENDS, TURN_SYMMETRY, TWO_WAY
from ..network import NONE, Ints
from ..network.arrays import Network, build_network
from ..network.symmetries import turned
from ..problem import Problem
from ..runtime.run import Run, watched

_FOLDED = TWO_WAY | ENDS | TURN_SYMMETRY


class Folded:
    """The graph with a node for each set of squares that the turn maps onto each other."""

    def __init__(self, network: Network, run: Run) -> None:
        symmetry = str(network.problem.symmetry)
        self.whole, self.folds = network, {"half": 2, "quarter": 4}[symmetry]
        self.image = turned(network)
        self.kind = np.arange(network.size)  # the lowest square of each square's set
        for _ in range(self.folds):
            self.kind = np.minimum(self.kind, self.kind[self.image])
        graph = run.load("networkx").Graph()
        graph.add_nodes_from(self.kind.tolist())
        moves = zip(*(self.kind[ends].tolist() for ends in network.arcs()), strict=True)
        graph.add_edges_from(watched(moves, run))
        self.kinds = np.array(graph)
        self.network = build_network(Problem(graph, closed=True), run)

    def unfolded(self, cycle: Ints) -> Ints | None:
        """The tour of the whole board, unless the copies of the cycle fail to link up as one."""
        kinds = self.kinds[cycle].tolist()
        part = [kinds[0]]
        for kind in kinds[1:]:
            moves = self.whole.moves_of(part[-1])
            part.append(moves[self.kind[moves] == kind][0])
        copies = [np.array(part, np.int32)]
        while len(copies) < self.folds:
            copies.append(self.image[copies[-1]])
        for order in copies, copies[:1] + copies[:0:-1]:
            if order[1][0] in self.whole.moves_of(part[-1]):
                return self.whole.orient(np.concatenate(order))
        return None


def can_fold(network: Network) -> bool:
    """Whether the turn moves every square to another, and no demand singles out a move."""
    is_turned_cycle = network.closed and network.problem.symmetry and network.suits(_FOLDED)
    if not is_turned_cycle or NONE not in (network.start, network.end):
        return False
    image = turned(network)
    return bool(((image != NONE) & (image != np.arange(network.size))).all())
