"""The file from which a long count resumes.

It is the line `knightstour checkpoint 4` and then a numpy archive, whose checksums expose damage.
The table's records need not be in the archive: it may name the file beside it in which the sweep
has them anyway. Earlier versions are `_migrated` as they are read.
"""

import hashlib
import json
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import astuple
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.npyio import NpzFile

from ...model.demands import DEMANDS
from ...model.network.arrays import build_network, node_number
from ...model.problem import Problem, demands, may_leave_out
from ...model.runtime import Progress, Run, watched
from ...search.filters import forbidden_moves
from ...search.sweep.kernels import StateTable
from ...search.sweep.patterns import SweepStep
from ...search.sweep.plan import Plan
from ...search.sweep.tables import AnyTable, Disk, FiledTable, table_bytes
from ..files import atomic_file

VERSION = 4
_MARK = b"knightstour checkpoint "
_LONGEST_LINE = len(_MARK) + 10
_DAMAGE = (zipfile.BadZipFile, EOFError, KeyError, OSError, RuntimeError, ValueError)
_LEAST_SECONDS = 2.0  # between two saves
_BYTES_A_SECOND = 20e6  # of counting: at this rate, saving takes a small part of the time
_QUICK_BYTES = 100e6  # what can be saved in the moment after Ctrl-C or a limit

# A count's name has a place for each of these. Any other demand is added when it is made.
_PLACED = {"start", "end", "closed", "clues", "required", "forbidden", "symmetry"}
_PLACED |= {"one_way", "optional", "length", "via"}


class Count(NamedTuple):
    """What a checkpoint belongs to."""

    name: str  # a digest of all that the sums depend on
    problems: Sequence[Problem] = ()
    parts: int = 1


_NO_COUNT = Count("")


def named_count(problems: Sequence[Problem], parts: int, distinct: bool, run: Run) -> Count:
    digest = hashlib.sha256(b"%d" % parts)
    for problem in watched(problems, run):
        for fact in _facts(problem, distinct, run):
            digest.update(fact.encode() if isinstance(fact, str) else fact.astype("<i4").tobytes())
    return Count(digest.hexdigest(), problems, parts)


def _facts(problem: Problem, distinct: bool, run: Run) -> Iterator[str | np.ndarray]:
    """The problem by node numbers. This is a part of the format, so it must not change."""
    network, board = build_network(problem, run, from_geometry=True), problem.board
    number = partial(node_number, problem)
    shape, pins = board and (board.rows, board.cols), (network.start, network.end, network.clues)
    required = sorted(map(sorted, network.required.tolist()))
    yield repr((shape, network.size, problem.closed, problem.symmetry, pins, required))
    for name, value in demands(problem).items():
        if name not in _PLACED:
            kind = DEMANDS[name].kind
            yield f"{name}={kind.words(value) if value is True else kind.to_data(value, number)}"
    if distinct or problem.strictly_open:  # these tell a forbidden move from none
        yield repr((distinct, forbidden_moves(network).tolist()))
    if network.directed or may_leave_out(problem) or problem.via:
        one_way = sorted([number(tail), number(head)] for tail, head in problem.one_way)
        nodes = np.flatnonzero(network.optional).tolist(), [*map(number, problem.via)], one_way
        yield repr((network.directed, network.length, nodes))
    if board and board.wrap:
        yield board.wrap
    yield from (network.first, network.neighbours)
    if board:
        yield network.squares


def fingerprint(plan: Plan) -> str:
    """Equal for plans whose tables are the same. This too is a part of the format."""
    numbers = {step: number for number, step in enumerate(dict.fromkeys(plan.steps))}
    layers = [
        (numbers[step], len(layer.targets), len(layer.way))
        for step, layer in zip(plan.steps, plan.layers(), strict=True)
    ]
    text = f"([{', '.join(map(_step_text, numbers))}], {layers})"
    return hashlib.sha256(text.encode()).hexdigest()


def _step_text(step: SweepStep) -> str:
    """The format has its own names for the fields."""
    if step.directed or step.fewest is not None:
        return json.dumps(astuple(step))
    options = ", ".join(
        f"Option(slot={slot}, spare={len(viable) - 1}, required={required})"
        for slot, viable, required, *_ in step.options
    )
    odd = [option.odd for option in step.options] if step.has_parity else ""
    return (
        f"Step(is_first={step.is_first}, kept={step.kept}, width={step.width}, "
        f"options=({options}{',' * (len(step.options) == 1)}), mirror={step.mirror}){odd}"
    )


class Checkpoint:
    """Holds the `sums` of the finished jobs of one count, and the sweep of the job in hand.

    With no path nothing is read or written. Remarks go to `say`. Tables that outgrow the memory go
    to `disk`.
    """

    def __init__(self, say: Progress, path: Path | None = None, count: Count = _NO_COUNT) -> None:
        self.say, self.path, self.count = say, path, count
        self.disk = Disk(path.parent, path.name) if path else Disk()
        self.sums: dict[int, int] = {}
        self.order = "alternating"  # one of the sweep's `ORDERS`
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
        about: dict[str, Any] = {"count": self.count.name, "order": self.order}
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
                stream.write(b"%s%d\n" % (_MARK, VERSION))
                np.savez(stream, about=json.dumps(about), **arrays)
            self._records = file.path if file else None
        except OSError as error:  # a full disk must not end a count that is going well
            self.give_up(str(error.strerror))
        self.disk.tidy(self._records)
        self._saved_at, self._unsaved = monotonic(), False

    def _load(self, path: Path) -> None:
        if count_in(path) not in (None, self.count.name):
            raise ValueError(
                f"the checkpoint {path} belongs to another count: delete it, or name another file"
            )
        try:
            with _opened(path) as archive:
                if archive.zip.testzip():  # numpy may stop reading short of a checksum
                    raise zipfile.BadZipFile
                about = _migrated(json.loads(str(archive["about"])), self.count)
                if sweep := about.get("sweep"):
                    self._sweep = sweep["plan"], sweep["step"], self._table(archive, sweep)
        except _DAMAGE:
            self.say(f"the checkpoint {path} is damaged, so the count starts afresh")
            return
        self.order, self._terms = about["order"], [int(number, 16) for number in about["terms"]]
        self.sums = {int(job): int(total, 16) for job, total in about["sums"].items()}
        if self.sums:
            self.say(f"resuming with {len(self.sums):,} of the sums done, from {path}")

    def _table(self, archive: NpzFile, sweep: dict[str, Any]) -> AnyTable:
        if "file" not in sweep:
            return StateTable(archive["start"], archive["size"], archive["records"], sweep["limbs"])
        file = self.disk.old_file(*sweep["file"])
        self._records = file.path
        return FiledTable(archive["start"], archive["size"], file, sweep["limbs"])


def _migrated(about: dict[str, Any], count: Count) -> dict[str, Any]:
    """What a checkpoint of any version says, as the current one says it."""
    if "terms" not in about:  # version 1 listed symmetric tours, and put them all in one part
        about["terms"] = ["0"] * 3
        if count.parts > 1 and any(problem.symmetry for problem in count.problems):
            about["sums"] = {}
    if "order" not in about:  # only version 3 alternated
        about["order"] = "alternating" if about.get("alternate") else "plain"
    return about


def count_in(path: Path) -> str | None:
    """The name of a checkpoint's count; None if it is damaged. Any other file is refused."""
    if not path.is_file():
        raise ValueError(f"the checkpoint {path} is not a file")
    with path.open("rb") as stream:
        line = stream.readline(_LONGEST_LINE)
    if not (line.startswith(_MARK) or _MARK.startswith(line)):
        raise ValueError(f"{path} is no checkpoint, so it is left alone: name another file")
    version = line[len(_MARK) :].strip()
    if version.isdigit() and int(version) > VERSION:
        raise ValueError(f"the checkpoint {path} is from a newer knightstour: upgrade")
    with suppress(*_DAMAGE), _opened(path) as archive:
        archive.zip.read("about.npy")  # to its checksum
        return str(json.loads(str(archive["about"]))["count"])
    return None


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    with path.open("rb") as stream:
        stream.readline(_LONGEST_LINE)
        with NpzFile(stream) as archive:
            yield archive
