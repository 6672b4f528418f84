"""Rounds of growing effort: raise the bound, drop the edges that it rules out, and search.

Work is counted and not timed, so a seed fixes the tours and their order.
"""

import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count, cycle
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...model.circuit import Mask, as_cycle, numbered
from ...model.network.arrays import NONE, Ints, Longs, Network, firsts
from ...model.objectives import exact_sum
from ...model.result import Outcome, Status
from ...model.runtime import Run, drive
from .auction import auction
from .held_karp import BONUS, Relaxation
from .lin_kernighan import CANDIDATES, Links, improve, new_state
from .paths import PathGraph

# A solver, which is given the moves that can still matter, the best tour, and an effort.
Prover = Callable[[Network, Ints, float], Outcome]

# For each round: the first step, in units, and the number of steps.
_ASCENTS = [(0.5, 50), (0.15, 100), (0.07, 200), (0.03, 400), (0.05, 800)]
_LONG_ASCENTS = [(2, 1500), (0.3, 1500)]  # where they are cheap; clusters need them
_FIRST_WORK, _FIRST_BIDS = 500, 500  # for each node
_SLICE = 2_000_000  # work between looks for a better tour
_FORCES = (3, 80)  # of the kicks: boards need the gentle ones, and points in a plane the strong
_MEMORY, _FAVOUR = 6, 0.2  # every other auction takes so many units off so many tours' arcs
_PROOF = 0.4  # a prover's effort, in deterministic seconds, over the square of the round
_ROUNDS = 5  # where nothing else would end them


def cheaper_tours(
    network: Network, costs: NDArray[Any], tour: Ints, run: Run, prover: Prover | None = None
) -> Iterator[Outcome]:
    """Ever cheaper tours than this one, and higher bounds: each outcome has the best of both.

    `costs` has a number for each of `network.arcs()`, and the network must suit `HONOURS`. It ends
    with an `optimal` outcome, or raises LimitReached. With no time limit and no `prover`, it ends
    after a few rounds. The prover gets ever longer turns, after rounds that find nothing.
    """
    search = Search(network, costs.astype(object), tour, run)
    due = _ROUNDS if network.size <= 200 else 4 * _ROUNDS
    is_endless = prover or math.isfinite(run.deadline)
    for round_ in count() if is_endless else range(_ROUNDS):
        earlier = search.best.objective
        for _ in search.round():
            yield search.best
            if search.best.optimal:
                return
        if prover and round_ >= due and search.best.objective == earlier:
            due = 2 * round_
            claim = prover(search.remaining_network(), search.tour, _PROOF * round_**2)
            search.take(claim)
            yield replace(search.best, statistics=claim.statistics)
            if search.best.optimal:
                return


class Search:
    """The graph always holds the best tour, and every cheaper one."""

    def __init__(self, network: Network, costs: NDArray[np.object_], tour: Ints, run: Run) -> None:
        self.network, self.costs, self.run = network, costs, run
        self.graph = PathGraph(network, costs, tour, run)
        self.floats = np.append(costs.astype(np.float64), 0)  # the last is that of NONE
        self.is_whole = bool((np.floor(self.floats[:-1]) == costs).all())
        # The anchor is always visited, so an optional one leaves tours out.
        self.has_all_tours = not (network.closed and network.optional.all())
        self.tour, self.best = tour, Outcome(Status.FOUND, tour, objective=self._value(tour))
        self.seeds = run.load("numpy.random").default_rng(run.seed)
        self.auctioned = deque[Ints](maxlen=_MEMORY)
        self._scale(self._finest_shift())

    def _finest_shift(self) -> int:
        """The power of two that makes the costs as large as their sums allow."""
        largest = abs(self.floats[self.graph.arcs]).max()
        return min(36, 48 - self.graph.size.bit_length()) - math.frexp(largest)[1]

    def _scale(self, shift: int) -> None:
        """Begin afresh, with costs in whole numbers that are exact or a little too low."""
        self.shift, self.is_exact = shift, self.is_whole and shift >= 0
        self.tolls, self.rounds = np.zeros(self.graph.size, np.int64), 0
        self._rank(self._relaxation().solve(self.tolls, self.run)[1])
        rises = self.rises[self.promising & (self.rises > 0) & (self.rises < BONUS // 2)]
        self.unit = int(np.median(rises)) if len(rises) else 2**20  # a typical difference in cost

    def _scaled(self, arcs: NDArray[np.integer]) -> Longs:
        scaled = np.floor(np.ldexp(self.floats[arcs], self.shift)).astype(np.int64)
        return np.asarray(scaled - ((arcs != NONE) & (not self.is_exact)))

    def _relaxation(self) -> Relaxation:
        graph, degrees = self.graph, np.full(self.graph.size, 2)
        degrees[graph.path_of(self.tour)[[0, -1]]] = 1
        # A tree could take both edges of a required move at the anchor, so neither is forced.
        at_anchor = np.isin(graph.ends, [graph.anchor, graph.exit[graph.anchor]]).any(axis=1)
        forced = graph.fixed & ~(at_anchor & (graph.arcs != NONE))
        return Relaxation(graph.ends, self._scaled(graph.arcs), forced, degrees)

    def _rank(self, rises: Longs) -> None:
        """Order each node's edges by what they add to the bound. The first few are promising."""
        ends, order = self.graph.ends, np.argsort(rises)
        keys = ends[order].astype(np.int64) * len(order) + np.arange(len(order))[:, None]
        self.owners, ranks = np.divmod(np.sort(keys, axis=None), len(order))
        self.rises, self.listed, self.first = rises, order[ranks], firsts(np.bincount(self.owners))
        self.promising: Mask = self.graph.edges_of(self.graph.path_of(self.tour)) | (rises == 0)
        is_early = np.arange(len(ranks)) - self.first[self.owners] < CANDIDATES
        self.promising[self.listed[is_early]] = True

    def round(self) -> Iterator[None]:
        """It pauses whenever `best` may have changed."""
        if not self.is_exact and (shift := self._finest_shift()) > self.shift + 8:
            self._scale(shift)  # huge costs had drowned the others, and are now ruled out
        ascents = _ASCENTS + _LONG_ASCENTS * (self.graph.size <= 1_500)
        if self.rounds < len(ascents):
            step, steps = ascents[self.rounds]
            sparse = self._relaxation().among(self.promising)
            self.tolls = sparse.ascend(self.tolls, step * self.unit, steps, self.run)
        self._bound()
        yield
        # Auctions of one length differ more than longer ones gain, so they stay short and many.
        most = 4 + self.rounds * self.graph.is_symmetric
        seed, effort = int(self.seeds.integers(2**31)), min(2**self.rounds, most)
        has_auction = self.rounds and not self.graph.is_symmetric  # a fair tour must come first
        tour = self._auctioned(_FIRST_BIDS * effort, seed) if has_auction else None
        work = _FIRST_WORK * effort * self.network.size
        yield from self._improved(self.tour if tour is None else tour, work, seed)
        self.rounds += 1

    def _bound(self) -> None:
        graph = self.graph
        bound, rises, _ = self._relaxation().solve(self.tolls, self.run)
        if self.has_all_tours:
            plain = -(-bound >> self.shift) if self.is_exact else math.ldexp(bound, -self.shift)
            self.take(Outcome(Status.UNKNOWN, bound=plain))
            # The most that a cheaper tour can cost, once it is scaled.
            cheaper = int(self._scaled(self._arcs_of(self.tour)).sum())
            cheaper += -(1 << self.shift) if self.is_exact else 3 * graph.size
            kept = graph.edges_of(graph.path_of(self.tour)) | (bound + rises <= cheaper)
            graph.keep(kept)
            rises = rises[kept]
        self._rank(rises)

    def _auctioned(self, bids: int, seed: int) -> Ints | None:
        graph, walked = self.graph, self.graph.walked
        held = graph.fixed & graph.edges_of(graph.path_of(self.tour))
        is_move = (graph.ends[:, 0] // walked == 1) & (graph.ends[:, 1] < walked)
        edges = is_move & np.where(graph.fixed, held, self.promising)
        loops = np.stack([graph.optional] * 2, axis=1)
        arcs = np.vstack([graph.ends[edges] % walked, loops])
        costs = self._scaled(graph.arcs[edges]) - BONUS * held[edges]
        if self.rounds % 2 == 0:  # it then tends to join the best parts of those tours
            taken = [graph.edges_of(graph.path_of(tour)) for tour in (self.tour, *self.auctioned)]
            costs -= int(_FAVOUR * self.unit) * np.any(taken, axis=0)[edges]
        market = arcs, np.pad(costs, (0, len(loops))), self.tolls[:walked]
        won = auction(*market, as_cycle(self.network, self.tour), self.unit, bids, seed, self.run)
        if won is None:
            return None
        self.auctioned.append(tour := numbered(self.network, won))
        # A loop may have been ruled out, and then there is no such path.
        return tour if graph.edges_of(graph.path_of(tour)).sum() == graph.size - 1 else None

    def _improved(self, tour: Ints, work: int, seed: int) -> Iterator[None]:
        graph, path = self.graph, self.graph.path_of(tour)
        bonuses = graph.fixed * (1 + (graph.arcs == NONE))
        weights = self._relaxation().tolled(self.tolls) - BONUS * bonuses
        others = (graph.ends.sum(axis=1)[self.listed] - self.owners).astype(np.int32)
        links = Links(self.first, others, weights[self.listed])
        taken, in_gaps = graph.edges_of(path), np.zeros(graph.size, np.int64)
        in_gaps[np.argsort(path)[graph.ends[taken]].min(axis=1)] = weights[taken]
        state = new_state(path, in_gaps, seed)
        for until, force in zip(np.linspace(0, work, 3 + work // _SLICE)[1:], cycle(_FORCES)):
            drive(improve, links, state, self.unit, force, int(until), run=self.run, work=10 * work)
            tour = graph.tour_of(state.kept.nodes)
            if len(tour) >= 3 or not self.network.closed:
                self.take(Outcome(Status.FOUND, tour))
            yield

    def take(self, claim: Outcome) -> None:
        value, bounds = self._value(self.tour), [self.best.bound, claim.bound]
        if isinstance(claim.path, np.ndarray) and (claimed := self._value(claim.path)) < value:
            self.tour, value = claim.path, claimed
        bound = max((each for each in bounds if each is not None), default=None)
        optimal = bound is not None and bound >= value
        self.best = Outcome(Status.FOUND, self.tour, objective=value, bound=bound, optimal=optimal)

    def _arcs_of(self, tour: Ints) -> Ints:
        return self.graph.find(np.roll(tour, 1), tour)[not self.network.closed :]

    def _value(self, tour: Ints) -> float:
        return exact_sum(self.costs[self._arcs_of(tour)].tolist())

    def remaining_network(self) -> Network:
        self._bound()
        arcs, (tails, heads) = self.graph.arcs[self.graph.arcs != NONE], self.network.arcs()
        arcs = np.union1d(arcs, self.graph.opposite[arcs] if self.graph.is_symmetric else arcs)
        first = firsts(np.bincount(tails[arcs], minlength=self.network.size))
        return replace(self.network, first=first, neighbours=heads[arcs])
