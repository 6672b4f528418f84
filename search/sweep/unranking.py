"""Unranking: from a rank, back through the tables of one sweep or several, to its tour.

Ranks that are drawn uniformly make the uniform sampler. Rank 0 makes the back end `sweep`: one tour
of a narrow board, or the proof that there is none, in time linear in its length.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ...model.circuit import circuit_of
from ...model.network.arrays import NONE, Ints, Longs, Network, build_network
from ...model.problem import Problem
from ...model.quotient import Quotient, generated, trivial_quotient
from ...model.result import Outcome, Status
from ...model.runtime import LimitReached, Run, drive
from ...model.values import plural
from ..filters import are_kept_by_none, meet_demands, possible_symmetries
from .burnside import lone_squares, quotients_of
from .kernels import FILLED, Reading, StateTable, find_origins, key_words
from .memory import Memory
from .order import mirrored_edges
from .plan import Plan
from .tables import AnyTable, FiledTable, Resources, counts_at, final_count, readable, table_bytes

Advance = Callable[[int, AnyTable], AnyTable]
Draw = Callable[[int], list[int]]  # given the number of tours, the ranks of those that are wanted

_KEPT_SHARE = 0.25  # of the memory and disk that are left, for tables that wait for the way back
_MEMORY = 10**9
_LARGEST_STEP = 16 * 10**6  # bytes; a knight's board with six rows takes about half of it
_BEAMS = (8, 128)  # the widths that are tried before the whole sweep


class Unranker:
    """Sweeps to the end, which gives the `total` of cycles, and can then walk back once."""

    def __init__(self, plan: Plan, advance: Advance | None = None, limbs: int = 1) -> None:
        self.plan, self.advance = plan, advance or plan.advance
        self._tables = self._backwards(0, len(plan.steps), plan.first_table(limbs))
        self.total = final_count(next(self._tables))

    def cycles(self, ranks: Sequence[int]) -> Ints:
        """The cycle of each rank, from the circuit's origin."""
        return self.plan.quotient.lifted(self.edges(ranks))

    def edges(self, ranks: Sequence[int]) -> Ints:
        """`(walk, size)`: the edges of each rank's cycle, and then NONE if it leaves nodes out."""
        plan, rest = self.plan, np.array(ranks, object)
        words = max(key_words(step.width) for step in plan.steps)
        ways = np.empty((len(plan.steps), len(ranks)), np.uint16)
        # Walks that have reached the same state share the search for its origins.
        state = np.zeros(len(ranks), np.intp)
        patterns, keys = np.zeros(1, np.int32), np.zeros(words, np.int64)
        for turn, stored in zip(reversed(range(len(plan.steps))), self._tables, strict=True):
            table = readable(stored)
            states, links, places, count_places = self._origins(turn, table, patterns, keys).T
            # The ranks of a state are those of its origins, laid end to end.
            before = np.cumsum(np.append(0, counts_at(table, count_places)))
            rest += before[np.searchsorted(states, state)]
            origin = np.searchsorted(before, rest, side="right") - 1
            rest -= before[origin]
            layer = plan.layer(turn)
            ways[turn] = layer.way[links[origin]]
            _, firsts, state = np.unique(places[origin], return_index=True, return_inverse=True)
            patterns = layer.source[links[origin[firsts]]]
            key_places = places[origin[firsts], None] + np.arange(words)
            keys = table.records.take(key_places.ravel(), mode="clip")
        return self._taken(ways)

    def _backwards(self, first: int, last: int, table: AnyTable) -> Iterator[AnyTable]:
        """Tables `last` down to `first`. Those that cannot all be kept are made again."""
        kept, stride, held = [(first, table)], 1, 0.0
        left = max(1, self.plan.memory.left()) if last > first + 1 else 1
        for turn in range(first, last):
            table = self.advance(turn, table)
            if not table.size.any():
                yield table
                return
            if (turn + 1 - first) % stride == 0 and turn + 1 < last:
                kept.append((turn + 1, table))
                held += _share(table, left)
                while held > _KEPT_SHARE and len(kept) > 1:
                    kept, stride = kept[::2], 2 * stride
                    held = sum(_share(table, left) for _, table in kept[1:])
        yield table
        del table
        while kept and first < last:
            turn = kept[-1][0]
            yield from self._backwards(turn, last - 1, kept.pop()[1])
            last = turn

    def _origins(self, turn: int, table: StateTable, patterns: Ints, keys: Longs) -> Longs:
        layer, run = self.plan.layer(turn), self.plan.run
        links = int((layer.first[patterns + 1] - layer.first[patterns]).sum())
        rows = links * (layer.width + 1)  # a link may have joined any of the pieces
        self.plan.memory.need(100 * links)
        reading, origins = Reading.of(layer, table), np.empty((rows, 4), np.int64)
        key = np.zeros(len(keys) // len(patterns), np.int64)
        drive(find_origins, reading, patterns, keys, origins, key, run=run, work=10 * links)
        return origins[: reading.cursor[FILLED]]

    def _taken(self, ways: NDArray[np.uint16]) -> Ints:
        """The edges of each walk, with the mirrorings undone."""
        plan, (size, walks) = self.plan, ways.shape
        images = np.stack(
            [np.arange(len(plan.quotient.edges)), mirrored_edges(plan.quotient, plan.order)]
        )
        edges, filled = np.full((walks, size), NONE, np.int32), np.zeros(walks, np.intp)
        mirrored = np.zeros(walks, np.uint16)
        for turn, (step, options) in enumerate(zip(plan.steps, plan.options, strict=True)):
            plan.run.check()
            picked = np.array(
                [[*(options[n] for n in pick), NONE, NONE][:2] for pick in step.picks]
            )
            for edge in picked[ways[turn] >> 1].T:
                taken = np.flatnonzero(edge != NONE)
                edges[taken, filled[taken]] = images[mirrored[taken], edge[taken]]
                filled[taken] += 1
            mirrored ^= ways[turn] & 1
        return edges


def _share(table: AnyTable, memory_left: int) -> float:
    """How much of the free memory and disk a table takes."""
    share = table_bytes(table) / memory_left
    if isinstance(table, FiledTable):
        share += 8 * table.file.words / max(1, table.file.disk.free())
    return share


class Sampler:
    """Holds the tours of each symmetry that the problem allows, laid end to end.

    A draw is rejected if its tour also lies under an earlier symmetry, or closes when it must not.
    So each right tour has exactly one rank that counts.
    """

    def __init__(self, network: Network, resources: Resources) -> None:
        circuit = circuit_of(network)
        self.network, self.memory = network, resources.memory
        self.directions = trivial_quotient(circuit).directions
        self.symmetries = possible_symmetries(network)
        self.rejects = len(self.symmetries) > 1 or network.problem.strictly_open
        self.plans = [
            (number, Plan(quotient, resources))
            for number, symmetry in enumerate(self.symmetries)
            for quotient in quotients_of(network, generated([symmetry], circuit.size))
        ]

    def draw(self, draw: Draw) -> Ints:
        """The tours of the draws that are not rejected, in order. NONE fills up a short row."""
        network, directions, lone = self.network, self.directions, lone_squares(self.network)
        unrankers = [Unranker(plan) for _, plan in self.plans]
        total = directions * sum(unranker.total for unranker in unrankers) + len(lone)
        ranks = np.array(draw(total) if total else [], object)
        self.memory.need(32 * len(ranks) * network.size)
        paths = np.full((len(ranks), network.size), NONE, np.int32)
        kept = np.ones(len(ranks), np.bool_)
        for (number, plan), unranker in zip(self.plans, unrankers, strict=True):
            own = np.flatnonzero((ranks >= 0) & (ranks < directions * unranker.total))
            if len(own):
                edges = unranker.edges((ranks[own] // directions).tolist())
                paths[own] = _tours(plan.quotient, edges, (ranks[own] % directions).astype(np.intp))
                kept[own] = are_kept_by_none(network, paths[own], self.symmetries[:number])
            ranks -= directions * unranker.total
        paths[ranks >= 0, 0] = lone[ranks[ranks >= 0].astype(np.intp)]
        return paths[kept & meet_demands(network, paths, {"strictly_open"})]


def _tours(quotient: Quotient, edges: Ints, direction: NDArray[np.intp]) -> Ints:
    """For each row of edges, the tour in that one of its directions."""
    network, sizes = quotient.circuit.network, (edges != NONE).sum(axis=1)
    paths = np.full((len(edges), network.size), NONE, np.int32)
    for size in np.unique(sizes):
        own = np.flatnonzero(sizes == size)
        tours = quotient.lifted(edges[own, :size])
        if quotient.directed:
            tours = quotient.circuit.along(tours)
        else:
            every = quotient.circuit.tours(tours)
            tours = every[quotient.directions * np.arange(len(own)) + direction[own]]
        paths[own, : tours.shape[1]] = tours
    return paths


def sweep_for_tour(problem: Problem, run: Run) -> Outcome:
    """Decide a problem that suits the sweep. `nodes` counts states.

    Every pattern that is left can be completed but for cycles that close too soon, so a few states
    a step nearly always carry a tour through. Only the sweep that keeps them all proves anything.
    """
    network, too_narrow = build_network(problem, run, from_geometry=True), set[int]()

    def beam(width: int, turn: int, table: AnyTable) -> AnyTable:
        """Take a step, and keep up to `width` patterns and as many pairings of each."""
        table = plan.advance(turn, table)
        # Seeded by the step, since a table may have to be made again on the way back.
        chance = run.load("numpy.random").default_rng([run.seed, turn])
        size = np.zeros_like(table.size)
        kept = chance.permutation(np.flatnonzero(table.size))[:width]
        size[kept] = np.minimum(table.size[kept], width)
        if size.sum() < table.size.sum():
            too_narrow.add(width)
        return table._replace(size=size)

    try:
        resources = Resources(run, Memory(min(_MEMORY, Memory().limit)), largest_step=_LARGEST_STEP)
        plan = Plan(trivial_quotient(circuit_of(network)), resources)
        for width in (*_BEAMS, None):
            unranker = Unranker(plan, None if width is None else partial(beam, width), limbs=0)
            if unranker.total:
                path = plan.circuit.tours(unranker.cycles([0]))[0]
                return Outcome(Status.FOUND, path, nodes=plan.states)
            if width not in too_narrow:
                break
    except LimitReached as limit:
        return Outcome(Status.UNKNOWN, reason=str(limit))
    reason = (
        f"an exhaustive sweep found no tour in {plural(plan.states, 'state')}; "
        "this is the sweep's word, with no witness"
    )
    return Outcome(Status.IMPOSSIBLE, reason=reason, nodes=plan.states)
