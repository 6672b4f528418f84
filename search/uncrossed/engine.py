"""What runs when: backtracking, then sweeps with ever wider strips and beams."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

import numpy as np

from ...model.board import Board, leg_pairs
from ...model.network import NONE
from ...model.network.arrays import Network, build_network
from ...model.network.lines import crossing_moves
from ...model.problem import Problem, lowered
from ...model.result import Outcome, Status
from ...model.runtime.run import Run
from ..optimising import Incumbent
from ..sweep.memory import Memory
from .backtracking import Backtracking
from .beam import Beam
from .border_bound import border_bound
from .layout import Layout
from .relaxation import Relaxation, relax
from .states import Slots, TooLarge
from .strips import Allowance

_TINY = 30  # squares that backtracking exhausts before the sweep's kernels would have loaded
_LARGE = 1000  # squares; from here on, listing the crossings keeps a first walk waiting
_WINDOW = 3  # leaps, to each side of the square where that walk is sought
_LARGEST_SWEPT = 20_000  # squares
_NARROW = 14  # columns; on wider boards the first bound is slow to come, and plain beams go astray
_PENALTIES = 8.0, 2.0, 0.5, 0.0  # for those boards, from the surest walk to the one with a bound
_GLANCE, _SHORT_LOOK, _LONG_LOOK = 10**3, 10**6, 10**8  # placements
_MOST_MEMORY = 4 * 10**9
_BYTES_A_STATE = 350  # of a beam, beside its rows
_FIRST_OUTER = 3  # columns of the strip at each side
_FIRST_WIDTH, _WIDENING = 500, 4
_GROWTH = 6  # of the diagrams with each column, at least


def search_uncrossed(network: Network, best: Incumbent, run: Run, prove: bool = True) -> None:
    """The stage for the driver. Without `prove` it ends after its first sweeps."""
    best.engine = "uncrossed"
    if network.size >= _LARGE:
        _offer_first_walk(network, best, run)
    engine = _Search(network, best, run)
    try:
        engine.improve(prove)
    finally:
        engine.offer_backtracked()
        best.nodes += engine.backtracking.placements
    if best.tour is None and engine.proved:
        reason = "an exhaustive search found no uncrossed cycle; this is its word, with no witness"
        best.take(Outcome(Status.IMPOSSIBLE, reason=reason))


def _offer_first_walk(network: Network, best: Incumbent, run: Run) -> None:
    """Backtrack in a small window round the start, at a cost that hardly grows with the board."""
    problem = network.problem
    assert problem.board
    reach = _WINDOW * max(map(max, leg_pairs(problem.board)))
    centre = network.degrees.argmax() if network.start == NONE else network.start
    nodes = np.flatnonzero(np.abs(network.squares - network.squares[centre]).max(axis=1) <= reach)
    squares = network.squares[nodes]
    places = squares - squares.min(axis=0)
    moved = dict(zip(map(tuple, squares.tolist()), map(tuple, places.tolist()), strict=True))
    rows, cols = (places.max(axis=0) + 1).tolist()
    holes = set(product(range(rows), range(cols))) - set(moved.values())
    forbidden = lowered(problem).forbidden
    window = Problem(
        Board(rows, cols, holes=holes, leaper=problem.board.leaper),
        closed=network.closed,
        start=None if network.start == NONE else moved[tuple(network.squares[centre].tolist())],
        forbidden=[(moved[a], moved[b]) for a, b in forbidden if a in moved and b in moved],
    )
    part = build_network(window, run, from_geometry=True)
    backtracking = Backtracking(part, crossing_moves(part, run), run)
    backtracking.look(_GLANCE)
    best.nodes += backtracking.placements
    if len(tour := backtracking.tour):
        best.offer(nodes[tour].astype(np.int32), backtracking.moves, "uncrossed")


class _Search:
    def __init__(self, network: Network, best: Incumbent, run: Run) -> None:
        self.network, self.best, self.run = network, best, run
        with run.phase("building"):
            self.crossings = crossing_moves(network, run)
            self.backtracking = Backtracking(network, self.crossings, run)

    @property
    def proved(self) -> bool:
        """A bound of 0 proves that there is no cycle."""
        return self.best.is_settled or self.best.bound == 0

    def improve(self, prove: bool) -> None:
        size = self.network.size
        self._look(_SHORT_LOOK)
        if size > _TINY and not self.proved:
            if np.ptp(self.network.squares, axis=0).min() >= _NARROW:
                self.best.tighten(border_bound(self.network, self.run))
            self._look(min(size * size, _LONG_LOOK))  # a large board waits long for its first sweep
            with suppress(TooLarge):
                self._sweep(prove)
                return
            self._look(_LONG_LOOK)
        if prove and not self.proved:
            self.backtracking.exhaust()
            self.offer_backtracked()
            self.best.tighten(self.backtracking.moves)

    def offer_backtracked(self) -> None:
        if len(tour := self.backtracking.tour):
            self.best.offer(tour, self.backtracking.moves, "uncrossed")

    def _look(self, placements: int) -> None:
        small_beside_a_proof = int(1.35 ** min(self.network.size, 100))
        self.backtracking.look(min(placements, small_beside_a_proof))
        self.offer_backtracked()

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
                    if self.proved:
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
