"""What runs when: backtracking, then sweeps with ever wider strips and beams."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from ....model.demands import TWO_WAY
from ....model.network.arrays import Network
from ....model.network.lines import crossing_moves
from ....model.result import Outcome, Status
from ....model.runtime.run import Run
from ...sweep.memory import Memory
from ..incumbent import Incumbent
from .backtracking import Backtracking
from .beam import Beam
from .best import Best
from .border_bound import rim_bound
from .layout import Layout
from .relaxation import Relaxation, relax
from .states import Slots, TooLarge
from .strips import Allowance

HONOURS = TWO_WAY | {"start", "closed", "forbidden", "longest", "uncrossed"}
_TINY = 30  # squares that backtracking exhausts before the sweep's kernels would have loaded
_LARGEST_SWEPT = 20_000  # squares
_NARROW = 14  # columns; on wider boards the first bound is slow to come, and plain beams go astray
_PENALTIES = 8.0, 2.0, 0.5, 0.0  # for those boards, from the surest walk to the one with a bound
_SHORT_LOOK, _LONG_LOOK = 10**6, 10**8  # placements
_MOST_MEMORY = 4 * 10**9
_BYTES_A_STATE = 350  # of a beam, beside its rows
_FIRST_RIM = 3  # columns
_FIRST_WIDTH, _WIDENING = 500, 4
_GROWTH = 6  # of the diagrams with each column, at least


def search(network: Network, best: Incumbent, run: Run, prove: bool = True) -> None:
    """The stage for the driver. Without `prove` it ends after its first sweeps."""
    best.engine = "uncrossed"
    engine = _Search(network, best, run)
    try:
        engine.improve(prove)
    finally:
        engine.best.offer(engine.backtracking.path)
        best.nodes += engine.backtracking.placements
    if best.tour is None and engine.best.proved:
        reason = "an exhaustive search found no uncrossed cycle; this is its word, with no witness"
        best.take(Outcome(Status.IMPOSSIBLE, reason=reason))


class _Search:
    def __init__(self, network: Network, best: Incumbent, run: Run) -> None:
        self.network, self.run = network, run
        with run.phase("building"):
            self.crossings = crossing_moves(network, run)
            self.backtracking = Backtracking(network, self.crossings, run)
        self.best = Best(network, best, run)

    def improve(self, prove: bool) -> None:
        best, size = self.best, self.network.size
        self._look(_SHORT_LOOK)
        if size > _TINY and not best.proved:
            if np.ptp(self.network.squares, axis=0).min() >= _NARROW:
                best.limit(rim_bound(self.network, self.run))
            self._look(min(size * size, _LONG_LOOK))  # a large board waits long for its first sweep
            with suppress(TooLarge):
                self._sweep(prove)
                return
            self._look(_LONG_LOOK)
        if prove and not best.proved:
            self.backtracking.exhaust()
            best.offer(self.backtracking.path)
            best.limit(best.moves)

    def _look(self, placements: int) -> None:
        small_beside_a_proof = int(1.35 ** min(self.network.size, 100))
        self.backtracking.look(min(placements, small_beside_a_proof))
        self.best.offer(self.backtracking.path)

    def _sweep(self, prove: bool) -> None:
        """Raises TooLarge if even the narrowest strips are too much."""
        if self.network.size > _LARGEST_SWEPT:
            raise TooLarge
        layout = Layout(self.network, self.crossings, self.run)
        pairing_words = Slots(layout, range(layout.size)).words
        memory = Memory(min(_MOST_MEMORY, Memory().limit))
        width, penalties = _FIRST_WIDTH, _PENALTIES if layout.width > _NARROW else (0,)
        for relaxation, states in _relaxations(layout, memory, self.run):
            a_state = _BYTES_A_STATE + 8 * (pairing_words + len(relaxation.roots))
            widest = max(1, memory.left() // a_state)
            while True:
                for penalty in penalties:
                    beam = Beam(layout, relaxation, self.run, min(width, widest), penalty)
                    beam.sweep(self.best, memory)
                    if self.best.proved:
                        return
                if width >= widest or _WIDENING * width * layout.size > states:
                    break
                width *= _WIDENING
            if not prove:
                return
        raise memory.exhausted()


def _relaxations(layout: Layout, memory: Memory, run: Run) -> Iterator[tuple[Relaxation, float]]:
    """Ever tighter ones, each with the number of states that would cost a beam as much."""
    rim, allowance = _FIRST_RIM, Allowance(memory.left())
    relaxation = relax(layout, borders(layout.width, rim), allowance, run)
    while len(relaxation.roots) > 1 and allowance.kept * _GROWTH < memory.limit:
        yield relaxation, allowance.work
        rim, allowance = rim + 1, Allowance(memory.left())
        try:
            relaxation = relax(layout, borders(layout.width, rim), allowance, run)
        except TooLarge:
            break
    yield relaxation, np.inf


def borders(width: int, rim: int) -> list[int]:
    """Where strips begin and end: `rim` columns at each side, and fewer for those between.

    A strip costs more for each border that it shares.

    >>> borders(5, 4), borders(7, 4), borders(14, 4)
    ([0, 5], [0, 3, 7], [0, 4, 7, 10, 14])
    """
    if width <= rim + 1:
        return [0, width]
    between = width - 2 * rim
    if between <= 0:
        return [0, width // 2, width]
    strips = -(-between // (rim - 1))
    return [0, *(rim + between * k // strips for k in range(strips + 1)), width]
