"""The one order in which the quick proofs are tried, the cheapest first. Every verb climbs it."""

from enum import IntEnum

from ..network.arrays import Network, build_network, chequered_board
from ..problem import Problem, is_directed, may_leave_out, tour_length
from ..result import Outcome, Status
from ..runtime import Run
from . import moves, patterns


class Rung(IntEnum):
    MEASUREMENTS = 1  # needs no arrays, so a board may have any size
    DEGREES = 2  # a look at each square
    SURVEY = 3  # a pass over all moves; if it proves nothing, a full tour's network is connected
    SMALL_CUTS = 4  # some hundredths of a second, on small boards only


class Ladder:
    """An engine climbs as far as it needs, and may go on later. No rung is tried twice.

    What rules out a tour with moves both ways rules out one with directed moves. Of walks that
    leave squares out, only those of a given length have a proof, by colours.
    """

    def __init__(self, problem: Problem, run: Run, network: Network | None = None) -> None:
        self.problem, self.run, self._network = problem, run, network
        # Whether all proofs apply. Any other demand only rules more of these full tours out.
        self.applies = not may_leave_out(problem) and not is_directed(problem)
        self._untried = list(Rung) if tour_length(problem) else []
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
            return moves.too_few(problem)
        if may_leave_out(problem):
            if rung is Rung.MEASUREMENTS:
                return moves.too_few(problem) or moves.chequered_clash(problem)
            is_left = rung is Rung.SURVEY and not chequered_board(problem)
            return moves.colour_clash(self.network, run) if is_left else None
        match rung:
            case Rung.MEASUREMENTS:
                return (
                    moves.too_few(problem)
                    or moves.chequered_clash(problem)
                    or moves.too_narrow(problem)
                    or moves.four_row_cut(problem)
                    or moves.no_way_home(problem)
                    or moves.ends_adjacent(problem)
                    or patterns.symmetry_clash(problem)
                    or patterns.magic_clash(problem)
                )
            case Rung.DEGREES:
                network = self.network.two_way
                proof = moves.dead_end(network) or moves.fixed_moves_clash(network)
                return proof or moves.stranded(self.network)
            case Rung.SURVEY:
                network = self.network.two_way
                return (
                    moves.survey_proof(network, run)
                    or patterns.clue_conflict(network, run)
                    or patterns.clue_off_colour(network, run)
                    or patterns.clue_off_rows(network)
                    or patterns.fixed_points_clash(network, run)
                    or moves.sealed_part(self.network, run)
                )
            case Rung.SMALL_CUTS:
                return moves.small_cut(self.network.two_way, range(problem.size))


def by_measurements(ladder: Ladder) -> Outcome | None:
    return ladder.climb(Rung.MEASUREMENTS)


def prove(problem: Problem, run: Run) -> Outcome:
    """The back end `proof`, which never finds a tour."""
    return Ladder(problem, run).climb() or Outcome(Status.UNKNOWN, reason="no quick proof applies")
