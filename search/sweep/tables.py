"""The tables of states. Each step builds the next one, in blocks on all cores.

A table that outgrows the memory limit goes to a file, which is written once and read by mapping it.
"""

import mmap
import os
import shutil
import tempfile
import threading
import uuid
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from ...model.network.arrays import Ints, Longs
from ...model.runtime import LimitReached, Run
from ...model.runtime.memory import in_bytes
from .kernels import LIMB_BITS, StateTable, built_groups, key_words
from .memory import Memory, MemoryFull
from .patterns import Codes, Layer

_SPARE = 100 * 10**6  # bytes of the disk that are left to other programs
_PIECE = 1 << 20  # words at a time, when a whole file is read
_SUFFIX = ".table"
BLOCK = 1 << 18  # records read by one task
_CELLS_PER_RECORD = 2  # of a group's hash table, at least
_SPARE_CELLS = 1 << 16  # at most: they save collisions, as long as the table stays in the cache
_WORK_PER_RECORD = 10  # in the kernel runner's units
_SAMPLES = 32  # runs of groups that are built on trial, to foresee a table's size
_SAMPLED_SHARE = 0.01
_MARGIN = 1.1  # for the error of that forecast

Span = tuple[int, int]  # of patterns


class DiskFull(LimitReached):
    """Or it cannot be written at all."""


class Disk:
    """Makes files in `folder`, by default the temporary one.

    While it is `naming`, their names begin with `stem`, and they stay until `tidy`. Others have no
    name, so they go with their last user, even if the process is killed.
    """

    def __init__(self, folder: Path | None = None, stem: str | None = None) -> None:
        self._folder, self.stem, self.naming = folder, stem, stem is not None

    @property
    def folder(self) -> Path:
        return self._folder or Path(tempfile.gettempdir())

    def free(self) -> int:
        with self.writing():
            return max(0, shutil.disk_usage(self.folder).free - _SPARE)

    def need(self, size: int) -> None:
        """Raise DiskFull unless there is room for `size` more bytes."""
        if size > (free := self.free()):
            raise DiskFull(
                f"the memory limit was reached, and the disk of {self.folder} is too full: "
                f"{in_bytes(size)} more are needed, and {in_bytes(free)} are free"
            )

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise DiskFull(
                f"the memory limit was reached, and {self.folder} takes no more: {error.strerror}"
            ) from error

    def nameless(self) -> IO[bytes]:
        with self.writing():
            return tempfile.TemporaryFile(dir=self.folder, prefix="knightstour-")

    def new_file(self, expected: int) -> "RecordFile":
        self.need(expected)
        if not self.naming:
            return RecordFile(self, self.nameless(), None)
        path = self.folder / f"{self.stem}.{uuid.uuid4().hex}{_SUFFIX}"
        with self.writing():
            return RecordFile(self, path.open("x+b"), path)

    def old_file(self, name: str, words: int, checksum: int) -> "RecordFile":
        """Raise ValueError unless it is ours and whole."""
        path = self.folder / name
        if path not in self._named() or path.stat().st_size != 8 * words:
            raise ValueError(f"{name} is missing, or cut short")
        file = RecordFile(self, path.open("r+b"), path)
        for at in range(0, words, _PIECE):
            file.tally(np.frombuffer(file.stream.read(8 * min(_PIECE, words - at)), np.int64))
        if file.checksum != checksum:
            raise ValueError(f"{name} is damaged")
        return file

    def tidy(self, keep: Path | None = None) -> None:
        with suppress(OSError):
            for path in set(self._named()) - {keep}:
                path.unlink()

    def _named(self) -> list[Path]:
        return [
            path
            for path in (self.folder.glob(f"*.{'[0-9a-f]' * 32}{_SUFFIX}") if self.stem else ())
            if path.name.rsplit(".", 2)[0] == self.stem
        ]


class RecordFile:
    """The records of one table. Threads append blocks of them, in any order."""

    def __init__(self, disk: Disk, stream: IO[bytes], path: Path | None) -> None:
        self.disk, self.stream, self.path = disk, stream, path
        self.words = self.checksum = 0
        self._lock = threading.Lock()
        weakref.finalize(self, _close, stream)

    def append(self, records: Longs) -> int:
        """Returns where the block begins."""
        self.disk.need(records.nbytes)
        with self._lock, self.disk.writing():
            at = self.words
            self.stream.write(records.data)
            self.stream.flush()
            self.tally(records)
        return at

    def tally(self, records: Longs) -> None:
        self.words += len(records)
        self.checksum = (self.checksum + int(records.view(np.uint64).sum())) % 2**64

    def sync(self) -> None:
        os.fsync(self.stream.fileno())

    def mapped(self) -> Longs:
        """Pages come as they are read, and leave the process with the array."""
        if not self.words:
            return np.empty(0, np.int64)
        return np.frombuffer(mmap.mmap(self.stream.fileno(), 8 * self.words), np.int64)

    def discard(self) -> None:
        _close(self.stream)
        if self.path:
            self.path.unlink(missing_ok=True)


def _close(stream: IO[bytes]) -> None:
    with suppress(OSError):  # closing writes again what a full disk has refused
        stream.close()


class FiledTable(NamedTuple):
    """A `StateTable` whose records lie on disk."""

    start: Longs
    size: Ints
    file: RecordFile
    limbs: int


AnyTable = StateTable | FiledTable


def readable(table: AnyTable) -> StateTable:
    """Hold it only briefly, so that what has been read from a file is let go."""
    if isinstance(table, StateTable):
        return table
    return StateTable(table.start, table.size, table.file.mapped(), table.limbs)


class Resources(NamedTuple):
    run: Run
    memory: Memory
    threads: int = 1
    disk: Disk | None = None  # with none, the memory limit ends the sweep
    least_read: int = 0  # records, in the whole sweep: it decides early whether to compile
    largest_step: float = float("inf")  # bytes; a plan whose layers need more raises LimitReached


def table_bytes(table: AnyTable) -> int:
    """What it takes of the memory."""
    records = table.records.nbytes if isinstance(table, StateTable) else 0
    return table.start.nbytes + table.size.nbytes + records


def counts_at(table: StateTable, places: Longs) -> Codes:
    """The counts that begin at these places, as Python integers; 1 in a table without counts."""
    counts = np.full(len(places), 0 if table.limbs else 1, object)
    for limb in range(table.limbs):
        counts += table.records[places + limb].astype(object) << LIMB_BITS * limb
    return counts


def final_count(table: AnyTable) -> int:
    """After the last step there is at most one state, with a key of one word."""
    return int(counts_at(readable(table), table.start[table.size > 0] + 1).sum())


def records_read(layer: Layer, size: Ints | Longs) -> Longs:
    """For each target, and for the end, the records that are read for the targets before it."""
    read = np.zeros(len(layer.source) + 1, np.int64)
    read[1:] = size.take(layer.source)
    return np.cumsum(read, out=read).take(layer.first)


def spans(read: Longs, block: int) -> list[Span]:
    """The targets in runs that each read about `block` records."""
    cuts = np.searchsorted(read, range(block, read[-1], block)).tolist()
    return list(pairwise(sorted({0, *cuts, len(read) - 1})))


def next_table(layer: Layer, old: AnyTable, resources: Resources, limbs: int = 0) -> AnyTable:
    """Counts get another limb only when one overflows; the step is then taken again."""
    limbs = max(limbs, old.limbs)
    try:
        return _Builder(layer, old, limbs, resources).table()
    except OverflowError:
        pass  # leaving the handler frees the unfinished table
    return _Builder(layer, old, limbs + 1, resources).table()


class _Builder:
    """Threads build blocks of groups in buffers of their own, and append them to the one table."""

    def __init__(self, layer: Layer, old: AnyTable, limbs: int, resources: Resources) -> None:
        self.layer, self.old, self.limbs = layer, old, limbs
        self.run, self.memory, self.threads, self.disk, least_read, _ = resources
        groups = len(layer.targets)
        self.memory.need(12 * len(layer.source) + 28 * groups)
        self.read, self.stride = records_read(layer, old.size), key_words(layer.width) + limbs
        self.work = _WORK_PER_RECORD * max(int(self.read[-1]), least_read if limbs else 0)
        self.blocks = spans(self.read, BLOCK)
        self.start, self.size = np.zeros(groups, np.int64), np.zeros(groups, np.int32)

    def table(self) -> AnyTable:
        most = 8 * int(self.read[-1]) * self.stride
        room = min(most, self._room()) if len(self.blocks) > 1 else self.memory.grant(most)
        if self.disk is None or room == most:
            return self._in_memory(room)
        expected = self._expected_bytes()
        if expected * _MARGIN <= room:
            with suppress(MemoryFull):
                return self._in_memory(room)
        file = self.disk.new_file(expected)
        try:
            self._build_all(file.append)
        except BaseException:
            file.discard()
            raise
        return FiledTable(self.start, self.size, file, self.limbs)

    def _room(self) -> int:
        """The bytes that the records may take. Threads whose buffers would not fit stay idle."""
        left = self.memory.left()
        largest = max(int(self.read[high] - self.read[low]) for low, high in self.blocks)
        buffers = largest * (8 * self.stride + 4 * _CELLS_PER_RECORD)
        self.threads = max(1, min(self.threads, left // (3 * max(buffers, 1))))
        room = left - 2 * self.threads * buffers - 12 * len(self.size)
        if self.disk:  # the next step must find room too
            room = min(room, (left + table_bytes(self.old)) // 2)
        return max(room, 0)

    def _expected_bytes(self) -> int:
        """From the bytes that a record read turns into, in evenly spread runs of groups."""
        total = int(self.read[-1])
        places = (np.arange(_SAMPLES) + 0.5) * total / _SAMPLES
        lows = np.searchsorted(self.read, places, side="right") - 1
        highs = np.searchsorted(self.read, places + total * _SAMPLED_SHARE / _SAMPLES, side="right")
        ends = np.searchsorted(self.read, places + BLOCK, side="right")
        yields = [
            self._block((low, high)).records.nbytes / (self.read[high] - self.read[low])
            for low, high in zip(lows, np.minimum(highs, ends), strict=True)
        ]
        return int(total * np.mean(yields))

    def _in_memory(self, room: int) -> StateTable:
        """Pages that are never written cost nothing, so it takes all the room that it may need."""
        records, words, lock = np.empty(room // 8, np.int64), 0, threading.Lock()

        def append(block: Longs) -> int:
            nonlocal words
            with lock:
                at, words = words, words + len(block)
            if at + len(block) > len(records):
                raise self.memory.exhausted()
            records[at : at + len(block)] = block
            return at

        self._build_all(append)
        return StateTable(self.start, self.size, records[:words], self.limbs)

    def _build_all(self, append: Callable[[Longs], int]) -> None:
        def build(span: Span) -> None:
            block = self._block(span)
            self.start[slice(*span)] = block.start + append(block.records)
            self.size[slice(*span)] = block.size

        if self.blocks:
            build(self.blocks[0])  # the kernel is loaded on this thread, and only once
        if self.blocks[1:]:
            with ThreadPoolExecutor(self.threads) as pool:
                try:
                    list(pool.map(build, self.blocks[1:]))
                finally:
                    pool.shutdown(cancel_futures=True)

    def _block(self, span: Span) -> StateTable:
        low, high = span
        read = self.read[low : high + 1]
        reads = np.diff(read)
        cells = _CELLS_PER_RECORD * reads + np.minimum(4 * reads, _SPARE_CELLS)
        room, index_size = int(read[-1] - read[0]) * self.stride, int(cells.max())
        if room >= 2**31 or index_size >= 2**31:
            raise self.memory.exhausted()
        if room > BLOCK:
            self.memory.need(8 * room + 4 * index_size)
        start, size = np.zeros(high - low, np.int64), np.zeros(high - low, np.int32)
        block = StateTable(start, size, np.empty(room, np.int64), self.limbs)
        return built_groups(self.layer, readable(self.old), block, low, cells, self.run, self.work)
