"""The one order in which the quick proofs are tried, the cheapest first. Every verb climbs it."""

from enum import IntEnum

from ..demands import TWO_WAY
from ..network.arrays import Network, build_network
from ..problem import Problem, graph_traits, may_leave_out
from ..result import Outcome
from ..runtime.run import Run
from .clues import clue_conflict, clue_off_colour, clue_off_rows
from .colours import chequered_clash, magic_clash
from .cuts import four_row_cut, small_cut, survey_proof, too_narrow
from .degrees import dead_end, ends_adjacent, fixed_moves_clash, no_way_home, too_few
from .symmetry import fixed_points_clash, symmetry_clash


class Rung(IntEnum):
    MEASUREMENTS = 1  # needs no arrays, so a board may have any size
    DEGREES = 2  # a look at each square
    SURVEY = 3  # a pass over all moves; if it proves nothing, the network is connected
    SMALL_CUTS = 4  # some hundredths of a second, on small boards only


class Ladder:
    """An engine climbs as far as it needs, and may go on later. No rung is tried twice."""

    def __init__(self, problem: Problem, run: Run, network: Network | None = None) -> None:
        self.problem, self.run, self._network = problem, run, network
        # The proofs are about full tours. Any other demand only rules more of those out.
        self.applies = not may_leave_out(problem) and graph_traits(problem) <= TWO_WAY
        self._untried = list(Rung) if self.applies else []
        self._proof: Outcome | None = None

    @property
    def network(self) -> Network:
        if self._network is None:
            self._network = build_network(self.problem, self.run, from_geometry=True)
        return self._network

    def climb(self, top: Rung = Rung.SMALL_CUTS) -> Outcome | None:
        """The first proof that there is no tour, if one stands on a rung up to `top`."""
        while self._proof is None and self._untried and self._untried[0] <= top:
            self._proof = self._tried(self._untried[0])
            del self._untried[0]
        return self._proof

    def _tried(self, rung: Rung) -> Outcome | None:
        problem, run = self.problem, self.run
        if problem.size == 1:
            return too_few(problem)
        match rung:
            case Rung.MEASUREMENTS:
                return (
                    too_few(problem)
                    or chequered_clash(problem)
                    or too_narrow(problem)
                    or four_row_cut(problem)
                    or no_way_home(problem)
                    or ends_adjacent(problem)
                    or symmetry_clash(problem)
                    or magic_clash(problem)
                )
            case Rung.DEGREES:
                return dead_end(self.network) or fixed_moves_clash(self.network)
            case Rung.SURVEY:
                return (
                    survey_proof(self.network, run)
                    or clue_conflict(self.network, run)
                    or clue_off_colour(self.network, run)
                    or clue_off_rows(self.network)
                    or fixed_points_clash(self.network, run)
                )
            case Rung.SMALL_CUTS:
                return small_cut(self.network, range(problem.size))
