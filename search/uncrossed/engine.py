"""What runs when: backtracking, then sweeps with ever wider strips and beams."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from ...model.network.arrays import Network
from ...model.result import Outcome, Status
from ...model.runtime import Run
from ..optimising import Incumbent
from ..sweep.memory import Memory
from .backtracking import Backtracking
from .beam import Beam
from .relaxation import Relaxation, border_bound, relax
from .strips import Allowance, Layout, Slots, TooLarge

_TINY = 30  # squares that backtracking exhausts before the sweep's kernels would have loaded
_LARGE = 1000  # squares; from here on, a first cycle is sought in a small window
_LARGEST_SWEPT = 20_000  # squares
_NARROW = 14  # columns; on wider boards the first bound is slow to come, and plain beams go astray
_PENALTIES = 8.0, 2.0, 0.5, 0.0  # for those boards, from the surest walk to the one with a bound
_SHORT_LOOK, _LONG_LOOK = 10**6, 10**8  # placements
_MOST_MEMORY = 4 * 10**9
_BYTES_A_STATE = 350  # of a beam, beside its rows
_FIRST_OUTER = 3  # columns of the strip at each side
_FIRST_WIDTH, _WIDENING = 500, 4
_GROWTH = 6  # of the diagrams with each column, at least


def search_uncrossed(network: Network, best: Incumbent, run: Run, prove: bool = True) -> None:
    """The stage for the driver. Without `prove` it ends after its first sweeps."""
    best.engine = "uncrossed"
    if network.size >= _LARGE:
        Backtracking(network, best, run).glance()
    _improve(network, best, run, prove)
    if best.tour is None and _is_proved(best):
        reason = "an exhaustive search found no uncrossed cycle; this is its word, with no witness"
        best.take(Outcome(Status.IMPOSSIBLE, reason=reason))


def _is_proved(best: Incumbent) -> bool:
    """A bound of 0 proves that there is no cycle."""
    return best.is_settled or best.bound == 0


def _improve(network: Network, best: Incumbent, run: Run, prove: bool) -> None:
    size, backtracking = network.size, Backtracking(network, best, run)
    small_beside_a_proof = int(1.35 ** min(size, 100))
    longest_look = min(_LONG_LOOK, small_beside_a_proof)
    backtracking.look(min(_SHORT_LOOK, longest_look))
    if size > _TINY and not _is_proved(best):
        if np.ptp(network.squares, axis=0).min() >= _NARROW:
            best.tighten(border_bound(network, run))
        backtracking.look(min(size * size, longest_look))  # a large board waits long for a sweep
        if size <= _LARGEST_SWEPT:
            with suppress(TooLarge):
                _sweep(Layout(network, run), best, run, prove)
                return
        backtracking.look(longest_look)
    if prove and not _is_proved(best):
        backtracking.exhaust()


def _sweep(layout: Layout, best: Incumbent, run: Run, prove: bool) -> None:
    """Raises TooLarge if even the narrowest strips are too much."""
    pairing_words = Slots(layout, range(layout.size)).words
    memory = Memory(min(_MOST_MEMORY, Memory().limit))
    width, penalties = _FIRST_WIDTH, _PENALTIES if layout.width > _NARROW else (0,)
    for relaxation, states in _relaxations(layout, memory, run):
        a_state = _BYTES_A_STATE + 8 * (pairing_words + len(relaxation.roots))
        widest = max(1, memory.left() // a_state)
        while True:
            for penalty in penalties:
                Beam(layout, relaxation, run, min(width, widest), penalty).sweep(best, memory)
                if _is_proved(best):
                    return
            if width >= widest or _WIDENING * width * layout.size > states:
                break
            width *= _WIDENING
        if not prove:
            return
    raise memory.exhausted()


def _relaxations(layout: Layout, memory: Memory, run: Run) -> Iterator[tuple[Relaxation, float]]:
    """Ever tighter ones, each with the number of states that would cost a beam as much."""
    outer, allowance = _FIRST_OUTER, Allowance(memory.left())
    relaxation = relax(layout, _borders(layout.width, outer), allowance, run)
    while len(relaxation.roots) > 1 and allowance.kept * _GROWTH < memory.limit:
        yield relaxation, allowance.work
        outer, allowance = outer + 1, Allowance(memory.left())
        try:
            relaxation = relax(layout, _borders(layout.width, outer), allowance, run)
        except TooLarge:
            break
    yield relaxation, np.inf


def _borders(width: int, outer: int) -> list[int]:
    """Where strips begin and end: `outer` columns at each side, and fewer for those between.

    A strip costs more for each border that it shares.

    >>> _borders(5, 4), _borders(7, 4), _borders(14, 4)
    ([0, 5], [0, 3, 7], [0, 4, 7, 10, 14])
    """
    if width <= outer + 1:
        return [0, width]
    between = width - 2 * outer
    if between <= 0:
        return [0, width // 2, width]
    strips = -(-between // (outer - 1))
    return [0, *(outer + between * k // strips for k in range(strips + 1)), width]
