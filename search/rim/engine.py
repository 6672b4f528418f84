"""The schedule of the rim's search: which field is tried when, and with how much effort.

A *trial* is a field with a choice of the tour's ends. The first round gives every field a trial at
the least effort. Each later round takes up the most promising trials again at the next effort, and
for an open tour it first adds new trials, with other ends.
"""

import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count, product

import numpy as np

from ...model.circuit import fixed_moves
from ...model.network.arrays import NONE, Ints, Network
from ...model.runtime import Run
from ..optimising import Incumbent
from .band import Band, Shape, band_of, unrolled
from .beam import cheapest_cycle, route_through
from .diagram import FAR, diagram_of, distances, two_laps
from .fields import BENT, Field, attach_end, attach_move, mates_of, parallel_fields, woven_fields

# A search that is not endless stops at either of these.
_ROUNDS = 3
_MOST_WORK = 400_000_000  # states and candidates

_MOST_STATES = 1 << 25  # of a diagram, at 17 bytes each
_MOST_HISTORY = 1 << 26  # of a beam, at 4 bytes each
_MOST_ENDS = 1 << 18  # for each 1000 candidates; woven lines leave many paths open at once
_SHORTEST_BENT = 90  # on smaller boards the bends cost more than they save
_END_REACH = 3  # free ends are tried so near to a corner


@dataclass(frozen=True)
class _Effort:
    shape: Shape
    states: int  # in a layer of the diagram
    seams: int  # the ways to close the diagram into a ring that each get a beam
    candidates: int  # in the beam


# By round; the last effort is repeated, with other seams and ends. Three squares' depth holds every
# edge that has two turns for each square of its length. Crossings gain by more.
_EFFORTS = {
    "turns": [
        _Effort(Shape(depth=3, corner=4), states=1000, seams=1, candidates=200),
        _Effort(Shape(depth=3, corner=5), states=3000, seams=3, candidates=1000),
        _Effort(Shape(depth=3, corner=5), states=6000, seams=5, candidates=3000),
        _Effort(Shape(depth=3, corner=6), states=20_000, seams=8, candidates=10_000),
    ],
    "crossings": [
        _Effort(Shape(depth=3, corner=4), states=1000, seams=2, candidates=300),
        _Effort(Shape(depth=4, corner=5), states=3000, seams=2, candidates=1000),
        _Effort(Shape(depth=4, corner=6), states=6000, seams=4, candidates=4000),
        _Effort(Shape(depth=5, corner=6), states=20_000, seams=4, candidates=10_000),
    ],
}
# Bent lines would close into rings round the middle of each side, unless the band changes its
# pattern between there and a corner. It can do that only where it is five squares deep.
_BENT_EFFORTS = [
    _Effort(Shape(depth=3, corner=5, bay=(5, 13)), states=20_000, seams=1, candidates=1000),
    _Effort(Shape(depth=4, corner=6, bay=(5, 13)), states=20_000, seams=1, candidates=4000),
]


@dataclass
class _Trial:
    field: Field
    ends: tuple[int, ...]
    floor: int = FAR  # the cost of the cheapest two-factor in its latest attempt


def search_rim(network: Network, best: Incumbent, run: Run, *, endless: bool) -> None:
    """Offer better and better tours, for a fixed amount of work or else until a limit raises."""
    search = _Search(network, best, run)
    for trial, effort in search.schedule(count() if endless else range(_ROUNDS)):
        if best.is_settled or (not endless and best.nodes >= _MOST_WORK):
            return
        search.attempt(trial, effort)


class _Search:
    def __init__(self, network: Network, best: Incumbent, run: Run) -> None:
        assert network.problem.board
        self.network, self.best, self.run = network, best, run
        self.sides = network.problem.board.rows, network.problem.board.cols
        self.objective, self.rng = str(network.problem.minimize), random.Random(run.seed)

    def schedule(self, rounds: Iterable[int]) -> Iterator[tuple[_Trial, _Effort]]:
        """What to attempt next, given how the attempts so far went."""
        fields = self._fields()
        trials: list[_Trial] = []
        for round_ in rounds:
            if round_ == 0 or not self.network.closed:
                newcomers = [_Trial(field, self._ends()) for field in fields]
                for trial in newcomers:
                    yield trial, self._effort(trial, 0)
                trials += newcomers
            if round_ > 0:
                trials.sort(key=lambda trial: trial.floor)
                for trial in trials[: len(fields)]:
                    if trial is trials[0] or trial.floor < self.best.value:
                        yield trial, self._effort(trial, round_)

    def attempt(self, trial: _Trial, effort: _Effort) -> None:
        """Build the trial's diagram, and send a beam through it for each of its best seams."""
        network, best, run = self.network, self.best, self.run
        run.check()
        trial.floor = FAR
        band = self._band(trial, effort.shape)
        if band is None or (layers := unrolled(band)) is None:
            return
        diagram = diagram_of(layers, self._widths(band, effort), run)
        lines = trial.field.line_of(*network.squares[band.squares].T)
        route = route_through(band, diagram, lines)
        width = min(
            effort.candidates,
            _MOST_HISTORY // len(band.moves),
            effort.candidates * _MOST_ENDS // (1000 * int(route.slot.max() + 1)) + 1,
        )
        laps = two_laps(diagram, run) + np.array([2 * self.rng.random() for _ in diagram.seams])
        for seam in np.argsort(laps)[: effort.seams]:
            found = distances(diagram, diagram.seams[[seam]], run)
            best.nodes += len(found.ahead)
            floor = band.fixed_cost + int(found.ahead[diagram.seams[seam, 0]])
            trial.floor = min(trial.floor, floor)
            if floor >= best.value:
                continue
            best.nodes += width * len(band.moves)
            seed = self.rng.getrandbits(32)
            if cheaper := cheapest_cycle(band, route, found, int(best.value), width, seed, run):
                cycle, cost = cheaper
                # The hub was given the start first, so an open tour already runs the right way.
                best.offer(network.orient(cycle) if network.closed else cycle[1:], cost, "rim")

    def _fields(self) -> list[Field]:
        rows, cols = self.sides
        parallel = parallel_fields(square=rows == cols)
        if self.objective == "turns":
            return [*parallel, *woven_fields(square=rows == cols)]
        can_bend = rows == cols and rows % 2 == 0 and rows >= _SHORTEST_BENT
        return [BENT, *parallel] if can_bend else parallel

    def _effort(self, trial: _Trial, round_: int) -> _Effort:
        efforts = _BENT_EFFORTS if trial.field is BENT else _EFFORTS[self.objective]
        return efforts[min(round_, len(efforts) - 1)]

    def _ends(self) -> tuple[int, ...]:
        """The given ends, and for free ones, squares of the right colour near a corner."""
        network = self.network
        if network.closed:
            return ()
        near = ([*range(_END_REACH), *range(side - _END_REACH, side)] for side in self.sides)
        free = [row * self.sides[1] + col for row, col in product(*near)]
        starts, ends = (free if end == NONE else [end] for end in (network.start, network.end))
        dark = {node: network.squares[node].sum() % 2 for node in starts + ends}
        dark_ends = 0 if network.size % 2 else 1
        pairs = [(a, b) for a in starts for b in ends if a != b and dark[a] + dark[b] == dark_ends]
        return self.rng.choice(pairs)

    def _band(self, trial: _Trial, shape: Shape) -> Band | None:
        inside = shape.inside(*self.sides)
        mates = mates_of(trial.field, inside)
        if not all(attach_end(mates, end, inside, self.rng) for end in trial.ends):
            return None
        for a, b in fixed_moves(self.network):
            if not attach_move(mates, a, b, inside, self.rng):
                return None
        return band_of(mates, self.network, shape, self.run)

    def _widths(self, band: Band, effort: _Effort) -> Ints:
        """The states to keep after each move. A long band gets fewer, except in its bays."""
        in_bay = effort.shape.bays(*self.sides).flat[band.squares[band.moves]].any(axis=1)
        return np.where(in_bay, effort.states, min(effort.states, _MOST_STATES // len(band.moves)))
