"""A sweep laid out: its layers, less the patterns that lead nowhere; on disk if they are many."""

import os
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from traceback import clear_frames
from typing import IO

import numpy as np

from ...model.circuit import Mask
from ...model.network.arrays import Ints, Longs, firsts
from ...model.quotient import Quotient
from ...model.runtime import LimitReached
from ...model.runtime.memory import in_bytes
from ...model.values import plural
from .kernels import StateTable
from .memory import MemoryFull
from .order import Order, best_order
from .patterns import Layer, SweepStep, leading_to, link_counts, next_layer, steps_of
from .tables import AnyTable, FiledTable, Resources, next_table

_LAYER_SHARE = 0.15  # of the memory limit, for the layers that stay in memory
_BYTES_A_LINK = 70  # of the largest layer: all that planning holds at its peak
_LEAST_ADVISED = 150 * 10**6  # bytes, for the compiled kernel and its buffers
_MOST_ADVISED = 2 * 10**9  # beyond this, finding out would take minutes

Shelved = Callable[[], Layer]  # fetches a layer


class Plan:
    """The order, steps and layers of a sweep. Table `t` holds the states before step `t`."""

    def __init__(
        self, quotient: Quotient, resources: Resources, order: Order | None = None
    ) -> None:
        self.resources, self.run, self.memory = resources, resources.run, resources.memory
        self.order = order or best_order(quotient, self.run)
        self.quotient, self.circuit = quotient.with_late_seam(self.order.turns), quotient.circuit
        self.steps, self.options = steps_of(self.quotient, self.order, self.run)
        self.states = self.most_states = 0  # of all tables so far, and of the largest
        with self._advising():
            self._layers: list[Shelved] = self._reachable_layers()
            self.resources = resources._replace(least_read=self._strike_dead_ends())

    def layer(self, turn: int) -> Layer:
        return self._layers[turn]()

    def layers(self, first: int = 0) -> Iterator[Layer]:
        return map(self.layer, range(first, len(self.steps)))

    def keep_part(self, part: int, parts: int) -> None:
        """Keep the tours whose pattern at the widest step lies in one of `parts` equal ranges."""
        widths = np.array([len(layer.sources) for layer in self.layers()])
        widest = np.flatnonzero(widths == widths.max())
        turn = int(widest[len(widest) // 2])
        layer = self.layer(turn)
        kept = layer.source.astype(np.int64) * parts // max(1, len(layer.sources)) == part
        first, source, way = firsts(kept)[layer.first], layer.source[kept], layer.way[kept]
        layer = layer._replace(first=first, source=source, way=way)
        self._layers[turn] = _Shelf(self.resources).put(layer)
        del layer, kept, first, source, way
        self._strike_dead_ends()

    def first_table(self, limbs: int = 1) -> StateTable:
        """The one empty state, if its pattern has survived."""
        size = np.ones(len(self.layer(0).sources), np.int32)
        return StateTable(np.zeros(len(size), np.int64), size, np.array([0, 1], np.int64), limbs)

    def sweep(self, done: int, table: AnyTable) -> Iterator[tuple[int, AnyTable]]:
        """After each step that is left, the number of steps done and the table."""
        for turn in range(done, len(self.steps)):
            table = self.advance(turn, table)
            yield turn + 1, table

    def advance(self, turn: int, table: AnyTable) -> AnyTable:
        self.run.check()
        with self._advising():
            table = next_table(self.layer(turn), table, self.resources)
        filed = (
            f" ({in_bytes(8 * table.file.words)} on disk)" if isinstance(table, FiledTable) else ""
        )
        self.tally(turn, table.size, filed)
        return table

    def tally(self, turn: int, size: Ints, where: str) -> None:
        """Count and report the states after a step."""
        states = int(size.sum())
        self.states, self.most_states = self.states + states, max(self.most_states, states)
        self._report(turn, plural(states, "state") + where)

    def _reachable_layers(self) -> list[Shelved]:
        """Of all the patterns that can arise. Equal layers, as on a long board, are shared."""
        shelf, layers = _Shelf(self.resources), []
        known: dict[tuple[SweepStep, int], Shelved] = {}
        patterns = np.zeros((1, 1), np.int64)
        for turn, step in enumerate(self.steps):
            self.run.check()
            key = step, int(patterns.sum())
            if key not in known or not np.array_equal(known[key]().sources, patterns):
                known[key] = shelf.put(next_layer(step, patterns, turn, self._watch))
            layers.append(known[key])
            patterns = known[key]().targets
        return layers

    def _strike_dead_ends(self) -> int:
        """Keep only the patterns from which every later node can still get its two moves.

        Returns the number of links that are left.
        """
        shelf, layers = _Shelf(self.resources), self._layers
        names = [id(layer) for layer in layers]  # taken while all are alive, so they are distinct
        known: dict[tuple[int, bytes], tuple[Shelved, Mask]] = {}
        targets: Longs = layers[-1]().targets
        alive, links = np.ones(len(targets), np.bool_), 0
        for turn in reversed(range(len(layers))):
            key = names[turn], np.packbits(alive).tobytes()
            self.run.check()
            if key not in known:
                layer = layers[turn]()
                self._watch(turn, 24 * len(layer.source))
                layer, used = leading_to(layer, np.flatnonzero(alive), targets)
                known[key] = shelf.put(layer), used
            layers[turn], alive = known[key]
            layer = layers[turn]()
            targets, links = layer.sources, links + len(layer.source)
        return links

    @contextmanager
    def _advising(self) -> Iterator[None]:
        """Tables can go to disk, so the largest layer decides what memory limit would do."""
        try:
            yield
        except MemoryFull as full:
            if self.resources.disk is None or self.memory.limit > _MOST_ADVISED:
                raise
            clear_frames(full.__traceback__)  # they hold what has filled the memory
            self._layers, wanted, doubt = [], _LEAST_ADVISED, " or more"
            with suppress(LimitReached):
                for links in link_counts(self.steps, self._watch):
                    if (wanted := max(wanted, _BYTES_A_LINK * links)) > _MOST_ADVISED:
                        break
                else:
                    doubt = ""
            if wanted <= self.memory.limit:
                raise
            raise MemoryFull(f"{full}: try {in_bytes(wanted + -wanted % 10**7)}{doubt}") from None

    def _watch(self, turn: int, size: int) -> None:
        self.run.check()
        if size > self.resources.largest_step:
            raise LimitReached("the frontier is too wide for a sweep")
        if size:
            self.memory.need(size)
            self._report(turn, "planning")

    def _report(self, turn: int, text: str) -> None:
        if self.run.progress:
            used = in_bytes(self.memory.used())
            self.run.report(f"step {turn + 1:,} of {len(self.steps):,}: {text}, {used}")


class _Shelf:
    """Keeps layers in memory up to a share of the limit, and the rest in a file."""

    def __init__(self, resources: Resources) -> None:
        self._room, self._disk = _LAYER_SHARE * resources.memory.limit, resources.disk
        self._stream: IO[bytes] | None = None

    def put(self, layer: Layer) -> Shelved:
        size = sum(array.nbytes for array in layer[1:])  # its sources are another's targets
        if self._disk is None or size <= self._room:
            self._room -= size
            return lambda: layer
        self._disk.need(size + layer.sources.nbytes)
        if self._stream is None:
            self._stream = self._disk.nameless()
            weakref.finalize(self, self._stream.close)
        with self._disk.writing():
            at = self._stream.seek(0, os.SEEK_END)
            for array in layer:
                np.save(self._stream, array)
            self._stream.flush()
        return partial(self._fetch, at)

    def _fetch(self, at: int) -> Layer:
        assert self._stream
        self._stream.seek(at)
        return Layer._make(np.load(self._stream) for _ in Layer._fields)
