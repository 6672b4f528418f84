"""One run of one back end on one problem: as a row, a flat record, and a line of a file.

In JSON Lines each row stands alone on its line, so that a file can grow as runs finish.
"""

import codecs
import csv
import io
import json
import math
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, fields, replace
from operator import attrgetter
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec

from ...model.demands import Minimized
from ...model.squares import Square, bare_name
from ...model.values import plural
from ..files import FilePath
from ..formats.text import inert
from ..solving import UNSETTLED

FORMAT = 1
PHASES = ("loading", "compiling", "building", "solving", "checking")

RunStatus = Literal[
    "found", "impossible", "unknown", "timeout", "unsupported",
    "wrong", "error", "crashed", "unreadable",  # only for a user's function or program
]  # fmt: skip

Aim = Literal[Minimized, "longest", "minimum", "maximum"]
Start = Square | str | None  # a graph's node is kept as text
Key = tuple[str, str, Start, int, str]
Value = int | float | None  # a whole number stays whole when it is read back
Trace = tuple[tuple[float, Value, Value], ...]
Group = TypeVar("Group")

_CLAIMS = " claims that "
_NEAR_THE_LIMIT = 0.9  # an optimiser stops a little early, to leave time for the check


@dataclass(frozen=True, slots=True, kw_only=True)
class Row:
    """One run of one back end on one problem. `compare` makes rows, and a `Comparison` holds them.

    Two rows are equal if they differ only in what a second run of the same search would change.

    Attributes:
        problem: The problem's name, which leaves out the start.
        start: The first square if it was fixed, or a graph's node as text.
        seed: The run's seed.
        backend: The back end's name in this comparison.
        status: `found`, `impossible`, `unknown` (gave up), `timeout` or `unsupported`. A function
            or a program of yours may also end as `wrong`, `error`, `crashed` or `unreadable`.
        seconds: The time for building, solving and checking.
        nodes: The effort, in the back end's own unit, such as squares tried or branches.
        reason: Why there is no tour, or no answer.
        aim: What is minimised, or `longest`; None without an objective. For a `TourModel`'s own
            objective, `minimum` or `maximum`.
        objective: The value of the tour that was found.
        bound: A value that no tour can beat.
        optimal: Whether the tour is known to be the best.
        engine: The back end that answered, which matters for `auto`.
        source: A checksum of your function or program; None for a built-in back end.
        squares: The number of squares, or of a graph's nodes.
        rows: The board's rows; None for a graph.
        cols: The board's columns; None for a graph.
        holes: The holes that were drawn.
        fingerprint: A hash of the board and of every demand but the start.
        time_limit: The seconds that the run was allowed, or None.
        threads: The threads that the run was allowed.
        timings: The seconds for `loading`, `compiling`, `building`, `solving` and `checking`.
        environment: The machine, and the versions of Python and the libraries.
        parameters: The parameters that the solver was given.
        statistics: The solver's own figures, by name.
        layers: The sides of a `Box` before its rows and columns.
        cpu_seconds: The processor time of `seconds`, with that of a program and its children. None
            in the rows of a release that did not measure it.
        trace: With an objective, `(seconds, value, bound)` at each improvement of either. One
            that is not yet known is None.
        date: When the run ended, in UTC. Rows before 0.4 lack this and what follows.
        solver: The solver's package and version, or a program's command.
        memory_limit: The bytes that the run was allowed, or None.
        peak_memory: The most bytes seen in the run's own processes, if it had any.
        tour_hash: A checksum of the tour, which shows whether seeds change the search.

    Examples:
        >>> (row,) = compare("3x4", "dfs")
        >>> row.problem, row.backend, row.status, row.solved
        ('3x4', 'dfs', 'found', True)
    """

    problem: str
    start: Start
    seed: int
    backend: str
    status: RunStatus
    seconds: float = field(compare=False)
    nodes: int = 0
    reason: str | None = None
    aim: Aim | None = None
    objective: Value = None
    bound: Value = None
    optimal: bool | None = None
    engine: str
    source: str | None = None
    squares: int
    rows: int | None
    cols: int | None
    holes: tuple[Square, ...] = ()
    fingerprint: str
    time_limit: float | None
    threads: int
    timings: Mapping[str, float] = field(compare=False)
    environment: Mapping[str, Any] = field(compare=False)
    parameters: Mapping[str, Any] = field(default_factory=dict, hash=False)
    statistics: Mapping[str, Any] = field(default_factory=dict, compare=False)
    layers: tuple[int, ...] = ()
    cpu_seconds: float | None = field(default=None, compare=False)
    trace: Trace = field(default=(), compare=False, repr=False)
    date: str | None = field(default=None, compare=False)
    solver: str | None = field(default=None, compare=False)
    memory_limit: int | None = None
    peak_memory: int | None = field(default=None, compare=False)
    tour_hash: int | None = field(default=None, compare=False, repr=False)

    @property
    def solved(self) -> bool:
        """Whether the run settled its problem, by a tour or a proof."""
        return self.status in ("found", "impossible")

    @property
    def claimed(self) -> bool:
        """Whether "no tour" or `optimal` is only the word of a user's function or program."""
        if not self.optimal:
            return (self.reason or "").endswith(UNSETTLED)
        return self.source is not None or _CLAIMS in (self.reason or "")

    @property
    def cut_short(self) -> bool:
        """Whether the time limit ended the run with a tour that is not proved to be the best."""
        if self.objective is None or self.optimal or self.time_limit is None:
            return False
        return self.seconds >= _NEAR_THE_LIMIT * self.time_limit

    @property
    def gap(self) -> float | None:
        """The distance from the value to the bound, as a share of the larger; None without both."""
        value, bound = self.objective, self.objective if self.optimal else self.bound
        if value is None or bound is None:
            return None
        return abs(value - bound) / (max(abs(value), abs(bound)) or 1)

    @property
    def sides(self) -> tuple[int, ...]:
        """All the sides of the board, or none for a graph."""
        return (*self.layers, self.rows, self.cols) if self.rows and self.cols else ()

    @property
    def key(self) -> Key:
        return self.problem, self.fingerprint, self.start, self.seed, self.backend


def sense(row: Row) -> int:
    """Values times this are the better the smaller they are."""
    return -1 if row.aim in ("longest", "maximum") else 1


def instance(row: Row) -> tuple[str, Start]:
    """Equal for runs that were asked the very same thing."""
    return row.fingerprint, row.start


def hole_words(count: int) -> str:
    """What random holes add to a problem's name."""
    return f", {plural(count, 'random hole')}"


def start_text(start: Start) -> str:
    """The start as it is typed on the command line."""
    return bare_name(start) if isinstance(start, tuple) else start or ""


def problem_title(runs: Sequence[Row]) -> str:
    """The problem of some runs with its start, without which "impossible" would mislead."""
    starts = {row.start for row in runs}
    if len(starts) > 1:
        return f"{runs[0].problem} from {len(starts):,} starts"
    start = runs[0].start
    return runs[0].problem + ("" if start is None else f" from {start_text(start)}")


def origin(environment: Mapping[str, Any]) -> str:
    """A label for a version on a machine. A cluster counts as the machine that drives it."""
    facts = sorted((name, value) for name, value in environment.items() if name != "workers")
    own = f"{environment.get('knightstour')}-{zlib.crc32(repr(facts).encode()) >> 16:04x}"
    return str(environment.get("driver", own))


def told_apart(rows: Sequence[Row]) -> Iterator[Row]:
    """Problems that share a name are numbered, and rows not of the latest origin get its label."""
    places = {id(row.environment): row.environment for row in rows}  # most rows share one
    origins = {key: origin(environment) for key, environment in places.items()}
    latest = max(reversed(rows), key=lambda row: row.date or "", default=None)
    owners: dict[str, object] = {}
    for row in rows:
        problem = unused_name(row.problem, owners, row.squares if row.holes else row.fingerprint)
        own = origins[id(row.environment)]
        label = f" @{own}" if latest and own != origins[id(latest.environment)] else ""
        names = problem, row.backend.removesuffix(label) + label
        is_same = names == (row.problem, row.backend)
        yield row if is_same else replace(row, problem=names[0], backend=names[1])


def file_word(name: str) -> str:
    """A name as part of a file's. One that had to change gets a checksum, and so stays distinct."""
    word = re.sub(r"[^\w ,.-]+|^\.", "_", name)[:50]
    return word if word == name else f"{word}-{zlib.crc32(ascii(name).encode()):08x}"


def grouped(rows: Iterable[Row], by: Callable[[Row], Group]) -> dict[Group, list[Row]]:
    """The rows by some feature, in the order in which they first show it."""
    groups: dict[Group, list[Row]] = {}
    for row in rows:
        groups.setdefault(by(row), []).append(row)
    return groups


def unused_name(name: str, owners: dict[str, Any], owner: object) -> str:
    """`name`, or `name #2` and so on if something else has it. The choice is noted in `owners`."""
    free, number = name, 1
    while owners.setdefault(free, owner) != owner:
        number += 1
        free = f"{name} #{number}"
    return free


_FIELDS = [field.name for field in fields(Row)]
_NAMES = _FIELDS[: _FIELDS.index("parameters")]  # the others are written only if they are set
_values = attrgetter(*_FIELDS)
_OPENING = b'{"format": 1, "problem": '


def holds_rows(path: FilePath) -> bool:
    with Path(path).open("rb") as stream:
        return bool(re.match(rb'(\xef\xbb\xbf)?{"format": \d+, "problem": "', stream.read(40)))


def read_rows(*paths: FilePath) -> list[Row]:
    """The rows of some files. Of a run that was made again in the same place, the later counts."""
    rows = (row for path in paths for row in _parse(Path(path).read_bytes(), path)[0])
    return list({(row.key, origin(row.environment)): row for row in rows}.values())


@contextmanager
def journal(path: FilePath | None) -> Iterator[tuple[list[Row], Callable[[Row], None]]]:
    """The rows that a file already holds, and a function that adds one to it at once."""
    if path is None:
        yield [], lambda _: None
        return
    with Path(path).open("a+b") as stream:
        stream.seek(0)
        content = stream.read()
        rows, torn = _parse(content, path)
        if torn:
            stream.truncate(len(content) - torn)
        elif content and not content.endswith(b"\n"):
            stream.write(b"\n")

        def add(row: Row) -> None:
            stream.write(row_line(row).encode())
            stream.flush()

        yield rows, add


def row_line(row: Row) -> str:
    return json.dumps(_row_data(row)) + "\n"


def csv_text(records: Sequence[Mapping[str, Any]]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list({name: None for each in records for name in each}))
    writer.writeheader()
    writer.writerows({name: inert(value) for name, value in each.items()} for each in records)
    return text.getvalue()


def record(row: Row) -> dict[str, Any]:
    """A row with a plain value in every column."""
    data = _row_data(row)
    timings, environment = data.pop("timings"), data.pop("environment")
    data.update(start=start_text(row.start) or None, holes=" ".join(map(start_text, row.holes)))
    if row.layers:
        data["layers"] = "x".join(map(str, row.layers))
    if row.trace:
        data["trace"] = json.dumps(row.trace)
    solvers = {
        f"{group}.{name}": json.dumps(value) if isinstance(value, list | dict) else value
        for group in ("parameters", "statistics")
        for name, value in data.pop(group, {}).items()
    }
    return {**data, **timings, **environment, **solvers}


def _row_data(row: Row) -> dict[str, Any]:
    data = {"format": FORMAT, **dict(zip(_FIELDS, _values(row), strict=True))}
    for name in _FIELDS[len(_NAMES) :]:
        if data[name] in (None, (), {}):
            del data[name]
    if row.bound is not None and not math.isfinite(row.bound):  # JSON has no word for it
        data["bound"] = None
    return data


def _parse(content: bytes, path: FilePath) -> tuple[list[Row], int]:
    """The rows, and the length of a last line that a kill left half written."""
    lines, torn = content.removeprefix(codecs.BOM_UTF8).split(b"\n"), 0
    try:
        json.loads(lines[-1])
    except ValueError:
        if _OPENING.startswith(lines[-1][: len(_OPENING)]):
            torn = len(lines.pop())
    numbered = enumerate(lines, 1)
    return [_row(line, f"{path}, line {at}") for at, line in numbered if line.strip()], torn


def _row(line: bytes, where: str) -> Row:
    fault = "is not a row of a comparison in JSON Lines"
    with suppress(ValueError, TypeError, KeyError, RecursionError):
        data = json.loads(line)
        if data["format"] > FORMAT:
            newer = f"is in format {data['format']}, and this version reads format {FORMAT}"
            fault = f"{newer}: upgrade knightstour"
        row = msgspec.convert(data, Row)  # by the annotations of its fields
        has_square = not isinstance(row.start, tuple) or len(row.start) == len(row.layers) + 2
        if data["format"] == FORMAT and has_square and data.keys() >= set(_NAMES):
            is_users = row.source or _CLAIMS in (row.reason or "")
            if row.status == "impossible" and is_users and not row.date:  # it had no referee
                reason = f"{row.backend} claims that there is no tour{UNSETTLED}"
                return replace(row, status="unknown", reason=reason)
            return row
    raise ValueError(f"{where} {fault}")
