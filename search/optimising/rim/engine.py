"""Tries field after field, and then the promising ones again with more effort."""

import random
from dataclasses import dataclass
from itertools import count, product

import numpy as np

from ....model.network import NONE, Ints
from ....model.network.arrays import Network
from ....model.network.circuit import fixed_moves
from ....model.runtime.run import Run
from ..incumbent import Incumbent
from .band import Band, Shape, band_of, cycle_of
from .diagram import ring_of
from .distances import FAR, distances, two_laps
from .fields import Field, attach_end, attach_move, laid, parallel_fields, woven_fields
from .folds import FOLDED, folded
from .layers import unrolled
from .linking import linked, route_through

_ROUNDS, _WORK = 3, 400_000_000  # states and candidates; either ends a search that is not endless

_MOST_STATES = 1 << 25  # of a diagram, at 17 bytes each
_MOST_HISTORY = 1 << 26  # of a beam, at 4 bytes each
_MOST_ENDS = 1 << 18  # in a beam of the first round; woven lines leave many open at once
_SHORTEST_FOLDED = 90  # on smaller boards the folds cost more than they save
_END_REACH = 3  # free ends are tried so near to a corner


@dataclass(frozen=True)
class _Effort:
    shape: Shape
    states: int  # in a layer of the diagram
    seams: int
    candidates: int  # in the beam


# Three squares' depth holds every edge that has two turns for each square of its length. Crossings
# gain by more. The last effort is repeated, with other seams and ends.
_EFFORTS = {
    "turns": [
        _Effort(Shape(3, 4), 1000, 1, 200),
        _Effort(Shape(3, 5), 3000, 3, 1000),
        _Effort(Shape(3, 5), 6000, 5, 3000),
        _Effort(Shape(3, 6), 20_000, 8, 10_000),
    ],
    "crossings": [
        _Effort(Shape(3, 4), 1000, 2, 300),
        _Effort(Shape(4, 5), 3000, 2, 1000),
        _Effort(Shape(4, 6), 6000, 4, 4000),
        _Effort(Shape(5, 6), 20_000, 4, 10_000),
    ],
}
# Folded lines would close into rings round the middle of each side, unless the band changes its
# pattern between there and a corner. It can do that only where it is five squares deep.
_FOLDED_EFFORTS = [
    _Effort(Shape(3, 5, bay=(5, 13)), 20_000, 1, 1000),
    _Effort(Shape(4, 6, bay=(5, 13)), 20_000, 1, 4000),
]


@dataclass
class _Layout:
    field: Field
    ends: tuple[int, ...]
    floor: int = 0  # the cheapest two-factor that was seen with them


def search_rim(network: Network, best: Incumbent, run: Run, *, endless: bool) -> None:
    """Offer better and better tours, for a fixed amount of work or else until a limit raises."""
    board, objective = network.problem.board, str(network.problem.minimize)
    assert board
    rng, square = random.Random(run.seed), board.rows == board.cols
    fields = parallel_fields(square)
    if objective == "turns":
        fields += woven_fields(square)
    elif square and board.rows % 2 == 0 and board.rows >= _SHORTEST_FOLDED:
        fields.insert(0, FOLDED)
    layouts: list[_Layout] = []

    def attempt(layout: _Layout, round_: int) -> None:
        efforts = _FOLDED_EFFORTS if layout.field is FOLDED else _EFFORTS[objective]
        if not best.is_settled and (endless or best.nodes < _WORK):
            _attempt(network, layout, efforts[min(round_, len(efforts) - 1)], best, rng, run)

    for done in count():
        if best.is_settled or not (endless or done < _ROUNDS):
            return
        if not (layouts and network.closed):
            newcomers = [_Layout(field, _ends(network, rng)) for field in fields]
            for layout in newcomers:
                attempt(layout, 0)
            layouts += newcomers
        layouts.sort(key=lambda layout: layout.floor)
        for layout in layouts[: len(fields)] if done else []:
            if layout.floor < best.value or layout is layouts[0]:
                attempt(layout, done)


def _attempt(
    network: Network,
    layout: _Layout,
    effort: _Effort,
    best: Incumbent,
    rng: random.Random,
    run: Run,
) -> None:
    layout.floor = FAR
    band = _band(network, layout, effort.shape, rng, run)
    if band is None or (flat := unrolled(band)) is None:
        return
    ring = ring_of(flat, _widths(network, band, effort), run)
    route = route_through(band, ring, layout.field.line_of(*network.squares[band.squares].T))
    width = min(
        effort.candidates,
        _MOST_HISTORY // len(band.moves),
        effort.candidates * _MOST_ENDS // (1000 * int(route.slot.max() + 1)) + 1,
    )
    laps = two_laps(ring, run) + np.array([2 * rng.random() for _ in ring.seams])
    for seam in np.argsort(laps)[: effort.seams]:
        found = distances(ring, ring.seams[[seam]], run)
        best.nodes += len(found.ahead)
        floor = band.fixed_cost + int(found.ahead[ring.seams[seam, 0]])
        layout.floor = min(layout.floor, floor)
        if floor < best.value:
            best.nodes += width * len(band.moves)
            route = route._replace(ceiling=int(best.value))
            if cycle := linked(band, ring, found, route, width, rng.getrandbits(32), run):
                best.offer(_tour(network, cycle_of(band, cycle.taken)), cycle.cost, "rim")


def _widths(network: Network, band: Band, effort: _Effort) -> Ints:
    """The states to keep after each move. A long band gets fewer, except in its bays."""
    board = network.problem.board
    assert board
    in_bay = effort.shape.bays(board.rows, board.cols).flat[band.squares[band.moves]].any(axis=1)
    return np.where(in_bay, effort.states, min(effort.states, _MOST_STATES // len(band.moves)))


def _band(
    network: Network, layout: _Layout, shape: Shape, rng: random.Random, run: Run
) -> Band | None:
    board = network.problem.board
    assert board
    run.check()
    inside = shape.inside(board.rows, board.cols)
    mates = folded(inside) if layout.field is FOLDED else laid(layout.field, inside)
    if not all(attach_end(mates, end, inside, rng) for end in layout.ends):
        return None
    if not all(attach_move(mates, a, b, inside, rng) for a, b in fixed_moves(network)):
        return None
    return band_of(mates, (board.rows, board.cols), shape, str(network.problem.minimize), run)


def _ends(network: Network, rng: random.Random) -> tuple[int, ...]:
    """The given ends, and for those that are free, squares of the right colour near a corner."""
    board = network.problem.board
    assert board
    if network.closed:
        return ()
    near = ([*range(_END_REACH), *range(side - _END_REACH, side)] for side in board.sides)
    free = [row * board.cols + col for row, col in product(*near)]
    starts, ends = (free if end == NONE else [end] for end in (network.start, network.end))
    dark_ends = 0 if board.size % 2 else 1
    pairs = [pair for pair in product(starts, ends) if pair[0] != pair[1]]
    return rng.choice([p for p in pairs if sum(network.squares[p,].sum(axis=1) % 2) == dark_ends])


def _tour(network: Network, cycle: Ints) -> Ints:
    """`attach_end` gave the hub the start first, so an open tour already runs the right way."""
    return network.orient(cycle) if network.closed else cycle[1:]
