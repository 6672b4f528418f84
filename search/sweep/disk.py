"""Files for what outgrows the memory limit. They are written once, and read by mapping them."""

import mmap
import os
import shutil
import tempfile
import threading
import uuid
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from ...model.network import Ints, Longs
from ...model.runtime.run import LimitReached
from .kernels import StateTable
from .memory import in_bytes

_SPARE = 100 * 10**6  # bytes of the disk that are left to other programs
_PIECE = 1 << 20  # words at a time, when a whole file is read
_SUFFIX = ".table"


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
