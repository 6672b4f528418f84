"""The file from which a long count resumes.

It is the line `knightstour checkpoint 3` and then a numpy archive, whose checksums expose damage.
From version 2, the table's records need not be in the archive: it may name the file beside it in
which the sweep has them anyway. Before version 3, no sweep took an alternating order. Tables and
parts depend on the order, so a count that began with an earlier version goes on as version 2.
"""

import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import monotonic
from typing import Any, BinaryIO

import numpy as np

from ...model.runtime.run import Progress
from ...search.sweep.disk import AnyTable, Disk, FiledTable
from ...search.sweep.kernels import StateTable
from ...search.sweep.tables import table_bytes
from ..files import FilePath, atomic_file

VERSION = 3
_MARK = b"knightstour checkpoint "
_DAMAGE = (zipfile.BadZipFile, EOFError, KeyError, OSError, RuntimeError, ValueError)
_LEAST_SECONDS = 2.0  # between two saves
_BYTES_A_SECOND = 20e6  # of counting: at this rate, saving takes a small part of the time
_QUICK_BYTES = 100e6  # what can be saved in the moment after Ctrl-C or a limit


class Checkpoint:
    """Holds the `sums` of the finished jobs of one count, and the sweep of the job in hand.

    `count` names the count. With no path nothing is read or written. Remarks go to `say`. Tables
    that outgrow the memory go to `disk`.
    """

    def __init__(self, path: FilePath | None, count: str, say: Progress) -> None:
        self.path, self.count, self.say = None if path is None else Path(path), count, say
        self.disk = Disk(self.path.parent, self.path.name) if self.path else Disk()
        self.sums: dict[int, int] = {}
        self.predates_quotients = False  # the file is from a release that listed symmetric tours
        self.may_alternate = True
        self._sweep: tuple[str, int, AnyTable] | None = None  # the plan's name, the step, its table
        self._terms = [0, 0, 0]  # the job in hand, how many of its sweeps are done, and their sum
        self._records: Path | None = None  # the file that the saved checkpoint names
        self._saved_at = monotonic()
        self._unsaved = False
        if self.path and self.path.exists():
            self._load(self.path)
        elif self.path and not self.path.parent.is_dir():
            raise ValueError(f"there is no folder for the checkpoint {self.path}")
        self.disk.tidy(self._records)  # a count that was killed leaves half a table

    def resume(self, plan: str) -> tuple[int, AnyTable] | None:
        """The step that the sweep of this name had reached, and its table."""
        sweep, self._sweep = self._sweep, None
        if sweep is None or sweep[0] != plan:
            return None
        self.say(f"resuming after step {sweep[1]:,} from {self.path}")
        return sweep[1:]

    def is_due(self, size: int) -> bool:
        """Whether it is time to save a table of so many bytes."""
        pause = max(_LEAST_SECONDS, size / _BYTES_A_SECOND)
        return self.disk.naming and monotonic() - self._saved_at >= pause

    def reached(self, plan: str, turn: int, table: AnyTable) -> None:
        self._sweep, self._unsaved = (plan, turn, table), True
        # A table on disk costs little to save, and that frees the file of the one before.
        if isinstance(table, FiledTable) or self.is_due(table_bytes(table)):
            self._save()

    def terms_done(self, job: int) -> tuple[int, int]:
        """The number of the job's sweeps that are done, and their sum."""
        saved_job, done, total = self._terms
        return (done, total) if saved_job == job else (0, 0)

    def term_finished(self, job: int, done: int, total: int) -> None:
        self._terms, self._sweep, self._unsaved = [job, done, total], None, True

    def finished(self, job: int, total: int) -> None:
        self.sums[job], self._sweep, self._unsaved = total, None, True
        self._terms = [0, 0, 0]
        if self._records or self.is_due(0):
            self._save()

    def stopped(self, condition: str = "") -> None:
        """Save what is new, if that is quick, and say whether there is a file to resume from."""
        if self._unsaved and (not self._sweep or table_bytes(self._sweep[2]) <= _QUICK_BYTES):
            self._save()
        self.disk.tidy(self._records)
        if self.path and self.path.exists():
            self.say(f"the same count will resume from {self.path}{condition}")

    def give_up(self, reason: str) -> None:
        """Save no more. The last checkpoint stays until the count is done."""
        self.say(f"going on without checkpoints: {self.path}: {reason}")
        self.disk.naming = False
        self.disk.tidy(self._records)

    def discard(self) -> None:
        if self.path:
            self.path.unlink(missing_ok=True)
        self.disk.tidy()

    def _save(self) -> None:
        if self.path is None or not self.disk.naming:
            return
        about: dict[str, Any] = {"count": self.count, "alternate": self.may_alternate}
        about["sums"] = {job: hex(total) for job, total in self.sums.items()}
        about["terms"] = list(map(hex, self._terms))
        arrays: dict[str, Any] = {}
        file = None
        if self._sweep:
            plan, turn, table = self._sweep
            about["sweep"] = {"plan": plan, "step": turn, "limbs": table.limbs}
            arrays = {"start": table.start, "size": table.size}
            if isinstance(table, StateTable):
                arrays["records"] = table.records
            else:
                file = table.file
                assert file.path
                about["sweep"]["file"] = [file.path.name, file.words, file.checksum]
        try:
            if file:
                file.sync()
            with atomic_file(self.path) as stream:
                stream.write(b"%s%d\n" % (_MARK, VERSION if self.may_alternate else 2))
                np.savez(stream, about=json.dumps(about), **arrays)
            self._records = file.path if file else None
        except OSError as error:  # a full disk must not end a count that is going well
            self.give_up(str(error.strerror))
        self.disk.tidy(self._records)
        self._saved_at, self._unsaved = monotonic(), False

    def _load(self, path: Path) -> None:
        owner = count_in(path)
        if owner not in (None, self.count):
            raise ValueError(
                f"the checkpoint {path} belongs to another count: delete it, or name another file"
            )
        try:
            with _opened(path) as archive:
                if archive.testzip():  # numpy may stop reading short of a checksum
                    raise zipfile.BadZipFile
                about = json.loads(str(_array(archive, "about")))
                if sweep := about.get("sweep"):
                    self._sweep = sweep["plan"], sweep["step"], self._table(archive, sweep)
        except _DAMAGE:
            self.say(f"the checkpoint {path} is damaged, so the count starts afresh")
            return
        self.sums = {int(job): int(total, 16) for job, total in about["sums"].items()}
        self._terms = [int(number, 16) for number in about.get("terms", ["0"] * 3)]
        self.predates_quotients = "terms" not in about
        self.may_alternate = about.get("alternate", False)
        if self.sums:
            self.say(f"resuming with {len(self.sums):,} of the sums done, from {path}")

    def _table(self, archive: zipfile.ZipFile, sweep: dict[str, Any]) -> AnyTable:
        start, size = _array(archive, "start"), _array(archive, "size")
        if "file" not in sweep:
            return StateTable(start, size, _array(archive, "records"), sweep["limbs"])
        file = self.disk.old_file(*sweep["file"])
        self._records = file.path
        return FiledTable(start, size, file, sweep["limbs"])


def count_in(path: Path) -> str | None:
    """The name of a checkpoint's count; None if it is damaged. Any other file is refused."""
    if not path.is_file():
        raise ValueError(f"the checkpoint {path} is not a file")
    with path.open("rb") as stream:
        line = _first_line(stream)
    if not (line.startswith(_MARK) or _MARK.startswith(line)):
        raise ValueError(f"{path} is no checkpoint, so it is left alone: name another file")
    version = line[len(_MARK) :].strip()
    if version.isdigit() and int(version) > VERSION:
        raise ValueError(f"the checkpoint {path} is from a newer knightstour: upgrade")
    with suppress(*_DAMAGE), _opened(path) as archive:
        archive.read("about.npy")  # to its checksum
        return str(json.loads(str(_array(archive, "about")))["count"])
    return None


def _first_line(stream: BinaryIO) -> bytes:
    return stream.readline(len(_MARK) + 10)


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    with path.open("rb") as stream:
        _first_line(stream)
        with zipfile.ZipFile(stream) as archive:
            yield archive


def _array(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    with archive.open(f"{name}.npy") as member:
        return np.lib.format.read_array(member)
