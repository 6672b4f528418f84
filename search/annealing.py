"""A tour with few turns or crossings, by simulated annealing. It proves nothing.

The cycle is opened into a path. One end then moves to a square that it attacks, and the move that
leaves that square towards the end is given up (Posa's rotation). Whenever the ends are a move apart
the path is a tour again.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..model.circuit import Circuit, as_cycle, circuit_of
from ..model.network import Ints, Longs
from ..model.network.arrays import Network
from ..model.objectives import Costs
from ..model.runtime.kernels import PAUSED, drive
from ..model.runtime.random_numbers import dice, roll
from ..model.runtime.run import Run
from .optimising import Incumbent

_DONE = 1
_STEP, _COST, _BEST = range(3)
_TEMPERATURES = {"turns": (0.5, 0.15), "crossings": (0.9, 0.3)}  # the first and the last
_LEVELS = 32
_FIRST_COOLING = 1 << 18  # steps; each cooling is twice as slow, so an early stop has a fair result
_STEEPEST = 16  # a greater rise in cost is as unlikely as this one


class Landscape(NamedTuple):
    """Two edges that are partners cost `pair_cost` if both are used."""

    first: Ints  # the links of node `v` are those from first[v] up to first[v + 1]
    link_to: Ints
    link_edge: Ints
    required: NDArray[np.bool_]  # by edge
    first_partner: Ints
    partners: Ints
    pair_cost: int
    odds: Longs  # of a rise in cost, out of 2**32, by level of temperature and by the rise


class OpenedTour(NamedTuple):
    path: Ints
    place: Ints  # of each node in the path
    linear_cost: Longs  # for each edge, what it costs together with the edges of the path
    best: Ints  # the cheapest cycle so far
    counters: Longs
    luck: Longs


def anneal(land: Landscape, state: OpenedTour, steps: int, budget: int) -> int:
    """Rotate `path`, which visits every node and makes every required move, at cost `_COST`."""
    path, counters, last = state.path, state.counters, len(state.path) - 1
    for _ in range(budget):
        if counters[_STEP] == steps:
            return _DONE
        level = counters[_STEP] * _LEVELS // steps
        counters[_STEP] += 1
        chance = roll(state.luck)
        at, onward = (last, 1) if chance & 1 else (0, -1)
        end = path[at]
        link = land.first[end] + (chance >> 1) % (land.first[end + 1] - land.first[end])
        pivot, gained = state.place[land.link_to[link]], land.link_edge[link]
        if pivot == last - at and counters[_COST] + state.linear_cost[gained] < counters[_BEST]:
            counters[_BEST] = counters[_COST] + state.linear_cost[gained]
            for k in range(last + 1):
                state.best[k] = path[k]
        lost = _edge_between(land, path[pivot], path[pivot + onward])
        if lost == gained or land.required[lost]:
            continue
        rise = state.linear_cost[gained] - state.linear_cost[lost] - _pair_cost(land, gained, lost)
        if rise <= 0 or roll(state.luck) < land.odds[level, min(rise, _STEEPEST)]:
            counters[_COST] += rise
            _weigh(land, state, lost, -land.pair_cost)
            _weigh(land, state, gained, land.pair_cost)
            _reverse(state, min(at, pivot + onward), max(at, pivot + onward))
    return PAUSED


def _edge_between(land: Landscape, a: int, b: int) -> int:
    link = land.first[min(a, b)]  # not the hub, which has the most links
    while land.link_to[link] != max(a, b):
        link += 1
    return int(land.link_edge[link])


def _pair_cost(land: Landscape, one: int, other: int) -> int:
    for k in range(land.first_partner[one], land.first_partner[one + 1]):
        if land.partners[k] == other:
            return land.pair_cost
    return 0


def _weigh(land: Landscape, state: OpenedTour, move: int, change: int) -> None:
    for k in range(land.first_partner[move], land.first_partner[move + 1]):
        state.linear_cost[land.partners[k]] += change


def _reverse(state: OpenedTour, low: int, high: int) -> None:
    while low < high:
        a, b = state.path[low], state.path[high]
        state.path[low], state.path[high] = b, a
        state.place[a], state.place[b] = high, low
        low, high = low + 1, high - 1


def anneal_tour(network: Network, best: Incumbent, run: Run, coolings: int) -> None:
    """The stage for the driver: so many coolings, from the tour in hand."""
    assert best.tour is not None
    circuit, cycle = circuit_of(network), as_cycle(network, best.tour)
    moves = circuit.find(np.stack([np.roll(cycle, 1), cycle], axis=1))
    if circuit.required[moves].all():
        return
    land = _landscape(circuit, best.objective.costs(network, run))
    gap = int(circuit.required[moves].argmin())
    path = np.roll(cycle, -gap)
    state = OpenedTour(
        path=path,
        place=np.argsort(path).astype(np.int32),
        linear_cost=np.zeros(len(circuit.edges), np.int64),
        best=path.copy(),
        counters=np.zeros(3, np.int64),
        luck=dice(run.seed),
    )
    for move in np.delete(moves, gap).tolist():
        _weigh(land, state, move, land.pair_cost)
    state.counters[_BEST] = best.value
    state.counters[_COST] = best.value - state.linear_cost[moves[gap]]

    def offer() -> str:
        from_origin = np.roll(state.best, -int(np.argmax(state.best == circuit.origin)))
        best.offer(circuit.tours(from_origin[None])[0], int(state.counters[_BEST]), "annealing")
        return f"{best}, annealing"

    try:
        for doubled in range(coolings):
            state.counters[_STEP], steps = 0, _FIRST_COOLING << doubled
            drive(anneal, land, state, steps, run=run, work=steps, describe=offer)
    finally:
        offer()


def _landscape(circuit: Circuit, costs: Costs) -> Landscape:
    objective, partners = str(circuit.network.problem.minimize), costs.partners()
    number = {(a, b): k for k, (a, b) in enumerate(circuit.edges.tolist())}
    listed = [[number[other] for other in partners.get(move, ())] for move in number]
    tails, heads = circuit.edges.T.ravel(), circuit.edges[:, ::-1].T.ravel()
    order = np.argsort(tails, kind="stable")
    temperatures = np.geomspace(*_TEMPERATURES[objective], _LEVELS)
    return Landscape(
        first=np.searchsorted(tails[order], np.arange(circuit.size + 1)).astype(np.int32),
        link_to=heads[order],
        link_edge=(order % len(number)).astype(np.int32),
        required=circuit.required,
        first_partner=np.cumsum([0, *map(len, listed)], dtype=np.int32),
        partners=np.array([other for others in listed for other in others], np.int32),
        pair_cost=costs.each_pair,
        odds=(2**32 * np.exp(-np.arange(_STEEPEST + 1) / temperatures[:, None])).astype(np.int64),
    )
