"""The longest walk so far, and the lowest bound."""

from ....model.network import Ints
from ....model.network.arrays import Network
from ....model.network.survey import colouring
from ....model.runtime.run import Run
from ..incumbent import Incumbent


class Best:
    def __init__(self, network: Network, incumbent: Incumbent, run: Run) -> None:
        self.network, self.incumbent = network, incumbent
        self._stride = 2 if network.closed and colouring(network, run) is not None else 1

    @property
    def moves(self) -> int:
        return int(max(0, self.incumbent.value))

    @property
    def wanted(self) -> int:
        """The fewest moves of a longer walk. Where every move changes colour, cycles are even."""
        return self.moves + self._stride

    @property
    def proved(self) -> bool:
        return self.incumbent.bound == self.moves

    def offer(self, path: Ints) -> None:
        if len(path):
            tour = self.network.orient(path) if self.network.closed else path.copy()
            self.incumbent.offer(tour, len(path) - (not self.network.closed), "uncrossed")

    def limit(self, moves: int) -> None:
        """Note that no walk longer than the incumbent has more moves than this."""
        self.incumbent.tighten(max(self.moves, moves - moves % self._stride))

    def __str__(self) -> str:
        return str(self.incumbent)
