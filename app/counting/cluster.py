"""One sweep on a Dask cluster, where each worker builds and holds its share of every stage.

This process plans, and knows the size of each group; the records pass only between the workers.
Dask works out again what a lost worker held. Steps too small to be worth sending are taken here.
"""

import sys
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import suppress
from functools import partial
from itertools import cycle
from operator import attrgetter
from time import monotonic, sleep
from typing import Any, NamedTuple

import numpy as np

from ...model.network.arrays import Ints, Longs
from ...model.runtime import LimitReached, Run, load
from ...model.values import plural
from ...search.sweep import shards
from ...search.sweep.kernels import StateTable
from ...search.sweep.plan import Plan
from ...search.sweep.tables import AnyTable, Disk, DiskFull, FiledTable, Span, records_read
from .checkpoints import Checkpoint

_SMALLEST_STEP = 1 << 19  # records read; below this, messages would cost more than the work
_LARGEST_BLOCK = 1 << 24  # records read in the first step of a stage
_BLOCKS_A_THREAD = 2  # at least, so that one is sent while another is built
_BYTES_A_RECORD = 400  # of a worker's limit: a block's task then takes a small part of it
_NAP_SECONDS = 0.005  # between looks at futures, which cost no message
_POLL_SECONDS = 0.2  # between questions to the scheduler
_PATIENCE = 30.0  # seconds with no worker left, for a nanny or a batch system to start another
_outline = attrgetter("size", "limbs")  # all that must be known of a block to plan the next step


class Shards(NamedTuple):
    """A table that lies on the workers."""

    size: Ints
    limbs: int
    order: Ints  # of the patterns in the blocks
    spans: list[Span]
    blocks: list[Any]  # Dask's futures


def worker_limit(dask_worker: Any = None) -> int | None:
    """The memory limit of this Dask worker, by default the one whose task is running, if any."""
    with suppress(KeyError, ValueError):
        worker = dask_worker or sys.modules["distributed"].get_worker()
        return int(worker.memory_manager.memory_limit or 0) or None
    return None


def cluster_of(
    executor: Executor | None, run: Run, memory_limit: int | None = None
) -> "Cluster | None":
    """None for any executor but Dask's, and for one that may use only some of the workers."""
    client = getattr(executor, "_client", None)  # Dask has no public way back from an executor
    if "distributed" not in sys.modules or not hasattr(client, "nthreads"):
        return None
    restricted = {"workers", "resources"} & getattr(executor, "_kwargs", {}).keys()
    return None if restricted else Cluster(client, run, memory_limit)


class Cluster:
    def __init__(self, client: Any, run: Run, memory_limit: int | None) -> None:
        self.client, self.run, self.memory_limit = client, run, memory_limit
        self._manned_at: float | None = None
        self._limits: dict[str, int | None] = {}  # of each worker's memory

    def threads(self) -> list[str]:
        """A worker's address for each of its threads. Raises LimitReached if all are gone."""
        self.run.check()
        workers = self.client.nthreads()
        if workers:
            self._manned_at = monotonic()
        elif self._manned_at and monotonic() - self._manned_at > _PATIENCE:
            raise LimitReached("the workers were lost: none has come back")
        return [address for address in sorted(workers) for _ in range(workers[address])]

    def sweep(
        self, plan: Plan, done: int, table: AnyTable | Shards, saved: Checkpoint
    ) -> Iterator[tuple[int, AnyTable]]:
        """As `Plan.sweep`, but a table on the workers comes only if it is due to be saved."""
        while done < len(plan.steps):
            done, table = self.advance(plan, done, table)
            if not isinstance(table, Shards) or done == len(plan.steps):
                yield done, self.fetched(table)
                continue
            layer = plan.layer(done - 1)
            words = shards.group_words(layer.targets, layer.width, table.size, table.limbs)
            if saved.is_due(size := 8 * int(words.sum())):
                try:
                    yield done, self._filed(table, saved.disk, size)
                except DiskFull:
                    saved.give_up("the disk is too full")

    def advance(
        self, plan: Plan, turn: int, table: AnyTable | Shards
    ) -> tuple[int, AnyTable | Shards]:
        """Take a step here, or a stage on the workers. Returns the next turn, and its table."""
        layer = plan.layer(turn)
        if records_read(layer, table.size)[-1] < _SMALLEST_STEP:
            return turn + 1, plan.advance(turn, self.fetched(table))
        while not (threads := self.threads()):
            self.run.report("waiting for a worker")
            sleep(_POLL_SECONDS)
        work = int(shards.weighed(layer, table.size).sum())
        rounds = max(-(-work // (len(threads) * self._largest_block(threads))), _BLOCKS_A_THREAD)
        stage = shards.next_stage(plan.layers(turn), table.size, rounds * len(threads))
        new, turn = self._built(stage, table, threads), turn + len(stage.layers)
        plan.tally(turn - 1, new.size, f" on {plural(len(set(threads)), 'worker')}")
        return turn, new

    def fetched(self, table: AnyTable | Shards) -> AnyTable:
        """The table in this process's memory."""
        if not isinstance(table, Shards):
            return table
        whole = shards.joined([self._result(block) for block in table.blocks])
        return whole._replace(start=whole.start[np.argsort(table.order)], size=table.size)

    def _filed(self, table: Shards, disk: Disk, size: int) -> FiledTable:
        """The table, of `size` bytes, on this machine's disk."""
        file, blocks = disk.new_file(size), map(self._result, table.blocks)
        start = np.concatenate([block.start + file.append(block.records) for block in blocks])
        return FiledTable(start[np.argsort(table.order)], table.size, file, table.limbs)

    def _built(self, stage: shards.Stage, old: AnyTable | Shards, threads: list[str]) -> Shards:
        """If a block needs more limbs than the rest, all are built again."""
        layer, size, limbs = stage.layers[0], old.size, old.limbs
        if isinstance(old, Shards):
            layer, size = shards.with_sources_in(layer, old.order), size[old.order]
            stage = stage._replace(layers=[layer, *stage.layers[1:]])
        words = shards.group_words(layer.sources, layer.places.shape[1], size, limbs)
        while True:
            blocks, outlines, running = [], [], set[Any]()
            for span, worker in zip(stage.spans, cycle(threads)):
                running = self._wait(running, 2 * len(threads) - 1)  # extracts must not pile up
                layers, used = shards.narrowed(stage, span)
                build = partial(shards.build_block, layers, limbs, self.run.workers or 1)
                extracts = self._extracts(old, used, words, worker)
                blocks.append(self._submit(build, *extracts, worker=worker))
                outlines.append(self._submit(_outline, blocks[-1], worker=worker))
                running.add(outlines[-1])
                del extracts
            self._wait(running)
            sizes, needed = zip(*map(self._result, outlines), strict=True)
            if min(needed) == (limbs := max(needed)):
                size = np.concatenate(sizes)[np.argsort(stage.order)]
                return Shards(size, limbs, stage.order, stage.spans, blocks)

    def _extracts(self, old: AnyTable | Shards, used: Ints, words: Longs, worker: str) -> list[Any]:
        if isinstance(old, Shards):
            parts = np.split(used, np.searchsorted(used, [high for _, high in old.spans[:-1]]))
            return [
                self._submit(partial(shards.extract, groups - low, words[groups]), block)
                for groups, (low, _), block in zip(parts, old.spans, old.blocks, strict=True)
                if len(groups)
            ]
        extract = shards.extract(used, words[used], old)
        if old.size.sum() < 2 * _SMALLEST_STEP:  # the scheduler keeps it, so no loss can touch it
            return [self._submit(partial(StateTable, *extract), worker=worker)]
        return list(self.client.scatter([extract], hash=False))

    def _submit(self, task: Any, *inputs: Any, worker: str | None = None) -> Any:
        """A block's layers go with its task, however large, so that Dask can build it again."""
        where = {"workers": worker, "allow_other_workers": True} if worker else {}
        with load("dask.config").set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
            return self.client.submit(task, *inputs, pure=False, **where)

    def _result(self, future: Any) -> Any:
        """Waiting in short spells keeps the time limit, also while a lost result is made again."""
        while True:
            with suppress(TimeoutError):
                return future.result(_POLL_SECONDS if not future.done() else _PATIENCE)
            self.threads()

    def _wait(self, futures: set[Any], most: int = 0) -> set[Any]:
        """Until at most so many are unfinished. A task's error is raised here.

        Dask's own `wait` works only for its default client.
        """
        looked_at = monotonic()
        while True:
            self.run.check()
            for future in futures:
                if future.done() and future.status != "finished":
                    self._result(future)
            futures = {future for future in futures if future.status != "finished"}
            if len(futures) <= most:
                return futures
            sleep(_NAP_SECONDS)
            if monotonic() - looked_at > _POLL_SECONDS:
                self.threads()
                looked_at = monotonic()

    def _largest_block(self, threads: list[str]) -> int:
        """In records read. Dask moves a worker's finished blocks to its disk, by its own limit."""
        if new := sorted(set(threads) - self._limits.keys()):
            self._limits |= dict.fromkeys(new) | self.client.run(worker_limit, on_error="ignore")
        limits = [self.memory_limit, *self._limits.values()]
        share = _BYTES_A_RECORD * max(map(threads.count, set(threads)))
        most = min([_LARGEST_BLOCK, *(limit // share for limit in limits if limit)])
        return max(most, _SMALLEST_STEP // 8)
