"""Unranking: from a cycle's rank, back through the sweep's tables, to the cycle."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ...model.network import NONE, Ints, Longs
from ...model.runtime.kernels import drive
from .disk import AnyTable, FiledTable, readable
from .kernels import FILLED, StateTable, find_origins, key_words, links_of, renaming_for
from .order import mirrored_edges
from .plan import Plan
from .tables import counts_at, final_count, table_bytes

Advance = Callable[[int, AnyTable], AnyTable]

_KEPT_SHARE = 0.25  # of the memory and disk that are left, for tables that wait for the way back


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
        rows = links * (layer.step.width + 1)  # a link may have joined any of the pieces
        self.plan.memory.need(100 * links)
        origins, cursor = np.empty((rows, 4), np.int64), np.zeros(2, np.int64)
        key = np.zeros(len(keys) // len(patterns), np.int64)
        arguments = table, patterns, keys, origins, key, renaming_for(layer), cursor
        drive(find_origins, links_of(layer), *arguments, run=run, work=10 * links)
        return origins[: cursor[FILLED]]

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
