"""Any program as a back end: it is told the problem, and what it prints goes to the checker."""

import os
import re
import shlex
import shutil
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ...model.problem import Problem, aim
from ...model.result import Status
from ...model.runtime import LimitReached, Run
from ...model.squares import chess_name
from ...model.tour import Tour
from ...model.values import printable, quoted
from ..formats.exports import EXPORTS, export_text
from ..formats.problems import problem_file
from ..formats.text import MOST_BYTES
from ..worker import GRACE, Died, ending, on_spare, supervise
from .outputs import answer_in, is_whole
from .users import FOUND_NONE, ProgramFailed

Command = str | Sequence[str | os.PathLike[str]]

_OF_THE_START = ("row", "col", "row1", "col1", "square")
_FILES = tuple(f"file.{suffix}" for suffix in (*EXPORTS, "txt", "json", "hcp"))
_PLACEHOLDERS = ("rows", "cols", "seed", *_OF_THE_START, *_FILES)
_PLACEHOLDER = re.compile(r"\{(\{[a-z][\w.]*\})\}|\{([a-z][\w.]*)\}")  # doubled braces escape it

_TOUR = r"\b(?:tour|solution|path|route)s?\b"
_DENIES = re.compile(
    r"(?im)\b(?:impossible|unsolvable)\b"
    rf"|\bno (?!more|other|such)(?:[\w']+ ){{0,3}}{_TOUR}.{{0,40}}"
    rf"|(?:^|{_TOUR}.{{0,40}})(?:not|n't) (?:be )?(?:exist|found|possible)"
    rf"|(?:not|n't|unable to|failed to) (?:find|complete|exist)\b.{{0,20}}{_TOUR}"
)
_GIVES_UP = re.compile(r"(?im)^unknown\b|\A\Z")
_NUMBERS = re.compile(r"(?:\D{1,4}[0-9]{1,9}+){8}")  # so many may be a tour that was not understood

_TAIL = 20_000  # bytes at the end of its output that are read, and more for each square
_LONG_TAIL = 2_000_000  # of a solver, or with an objective


def program(command: Command, *, input: str = "", name: str | None = None) -> "Program":
    """Make a back end of any program, for `solve` and `compare`. It runs with your rights.

    What it prints is read as `verify` reads a file. The command and the input may hold `{rows}`,
    `{cols}` and `{seed}`; the start as `{row}` and `{col}`, `{row1}` and `{col1}`, or `{square}`;
    and `{file.cnf}` or the like, the path of the problem in that format. A missing program, an
    unknown placeholder and Windows each raise ValueError.

    Args:
        command: A line, which is split into words and then filled in; or the words. No shell
            runs it. Paths are seen from the present working directory.
        input: Its standard input.
        name: Its name in results. By default that of the command.

    Examples:
        >>> solve(Board(1, 1), backend=program("echo a{rows}")).status == "found"
        True
    """
    words = command_words(command)
    if shutil.which(words[0]) is None:
        advice = ": it must be executable, and named as ./FILE" if Path(words[0]).is_file() else ""
        raise ValueError(f"cannot find a program {quoted(words[0])} to run{advice}")
    return Program(words, input, name or Path(words[0]).stem, Path.cwd())


def command_words(command: Command) -> tuple[str, ...]:
    if sys.platform == "win32":
        raise ValueError("a program as a back end needs a POSIX system: on Windows, use WSL")
    try:
        words = tuple(shlex.split(command) if isinstance(command, str) else map(str, command))
    except ValueError as error:
        raise ValueError(f"cannot split {quoted(command)}: {str(error).lower()}") from None
    if not words:
        raise ValueError("a program needs a command")
    return words


@dataclass(frozen=True)
class Program:
    """A command that is called as a user's function is."""

    words: tuple[str, ...]
    input: str
    name: str
    folder: Path
    keep: str | None = None  # what it prints is kept under this path, with .out and .err
    is_marked: bool = False  # then any crash counts, and to find no tour is to say there is none
    no_tour: tuple[str, ...] = ()  # more words for "no tour"

    def __post_init__(self) -> None:
        if unknown := [each for each in self.placeholders if each not in _PLACEHOLDERS]:
            raise ValueError(
                f"{{{unknown[0]}}} is no placeholder: choose from {', '.join(_PLACEHOLDERS)}, "
                "or double its braces"
            )

    @property
    def __name__(self) -> str:
        return self.name

    @property
    def placeholders(self) -> list[str]:
        texts = (*self.words, self.input)
        return [name for text in texts for _, name in _PLACEHOLDER.findall(text) if name]

    def checksum(self) -> str:
        """Changes with the command, the input, and the files that the command names."""
        total = zlib.crc32(repr((self.words, self.input)).encode())
        for path in self._files():
            with suppress(OSError):  # a program may be executable, and yet not readable
                total = zlib.crc32(path.read_bytes(), total)
        return f"{total:08x}"

    def _files(self) -> Iterator[Path]:
        """A word may also name a Python module, or a Java class with others beside it."""
        names = [part for word in self.words for part in (word, *re.split("[=:]", word))]
        names = list(dict.fromkeys([shutil.which(self.words[0]) or "", *names]))
        is_file, is_folder = os.path.isfile, os.path.isdir  # unlike Path's, these take any text
        folders = [self.folder / name for name in names if is_folder(self.folder / name)]
        for name in names:
            stem = name.replace(".", "/")
            yield from filter(is_file, (self.folder / name, self.folder / f"{stem}.py"))
            for main in (folder / f"{stem}.class" for folder in (self.folder, *folders)):
                yield from sorted(main.parent.glob("*.class")) if is_file(main) else ()

    def __call__(self, problem: Problem, run: Run) -> Tour | Status:
        if run.parameters:
            raise self._failed("unsupported", "takes no parameters: put them into its command")
        code, printed, errors = self.execute(problem, run)
        with run.phase("loading"):  # how long we take to read its layout is not its doing
            for line in errors.splitlines():
                if run.log:
                    run.log(printable(line))
            return self._answer(problem, code, printed.strip(), errors.strip(), run)

    def execute(self, problem: Problem, run: Run) -> tuple[int | None, str, str]:
        """Its exit status, or None at the time limit, and the ends of its two outputs."""
        with run.phase("loading"), TemporaryDirectory(prefix="knightstour-") as temporary:
            scratch, names = Path(temporary), dict.fromkeys(self.placeholders)
            values = {name: self._value(name, problem, run, scratch) for name in names}
            *words, text = (
                _PLACEHOLDER.sub(lambda found: found[1] or str(values[found[2]]), each)
                for each in (*self.words, self.input)
            )
            (scratch / "in").write_bytes(os.fsencode(text))
            outputs = scratch / "out", scratch / "err"

            def has_flooded() -> bool:
                return any(path.stat().st_size > MOST_BYTES for path in outputs)

            place = {"cwd": self.folder, "env": dict(os.environ)}  # a worker's own may be stale
            job = supervise, words, place, scratch, has_flooded
            try:
                (code,) = on_spare("its worker", *job, run=run, grace=GRACE)
            except (OSError, Died) as error:
                cause = getattr(error, "strerror", error)
                raise self._failed("crashed", f"could not be run: {cause}") from None
            finally:
                for path in filter(Path.exists, outputs if self.keep else ()):
                    shutil.copy(path, f"{self.keep}.{path.name}")
            if has_flooded():
                raise self._failed("unreadable", "printed too much to be read, and was stopped")
            is_long = aim(problem) or names.keys() & set(_FILES)
            printed = tail(outputs[0], problem.size, _LONG_TAIL if is_long else _TAIL)
            return code, printed, tail(outputs[1])

    def _value(self, placeholder: str, problem: Problem, run: Run, scratch: Path) -> object:
        board, start = problem.board, problem.start
        if placeholder == "seed":
            return run.seed
        if placeholder in _FILES:
            suffix = placeholder.removeprefix("file.")
            path = scratch / f"problem.{suffix}"
            writer = export_text if suffix in EXPORTS else problem_file
            try:
                texts = writer(problem, "grid" if suffix == "txt" else suffix)
                path.write_bytes("".join(texts).encode())
            except ValueError as error:
                raise self._failed("unsupported", f"cannot be told this: {error}") from None
            return path
        if board is None or len(board.sides) > 2:
            raise self._failed("unsupported", f"needs a board of two sides for {{{placeholder}}}")
        if placeholder not in _OF_THE_START:
            return getattr(board, placeholder)
        if not isinstance(start, tuple):
            raise self._failed("unsupported", f"needs a start for {{{placeholder}}}")
        row, col = start
        spellings = row, col, row + 1, col + 1, chess_name(start, board.rows)
        return spellings[_OF_THE_START.index(placeholder)]

    def _answer(
        self, problem: Problem, code: int | None, printed: str, errors: str, run: Run
    ) -> Tour | Status:
        """Unless it is marked, a right tour counts whatever the exit status.

        As from a user's function, LimitReached is an `unknown` with its reason.
        """
        if code is None and not aim(problem):
            raise LimitReached(run.out_of_time())
        tour, complaint = None, ""
        try:
            tour = answer_in(printed, problem, self.pairs)
        except ValueError as error:
            complaint = str(error)
        if "\n" not in errors and self._denial(errors):  # as from `sys.exit("No tour")`
            printed, errors = f"{printed}\n{errors}", ""
        # C's `void main` exits with anything, and a SAT solver with 10 or 20.
        has_crashed = code and (code < 0 or (errors and "unsatisfiable" not in complaint))
        if tour and tour.verdict and not (has_crashed and self.is_marked):
            return tour
        if code is None:
            raise LimitReached(run.out_of_time())
        if not has_crashed and not (tour and tour.verdict.is_tour):
            closing = printed if tour and not is_whole(tour) else _NUMBERS.split(printed)[-1]
            said = "unsatisfiable" if "unsatisfiable" in complaint else self._denial(closing)
            if said and not self.is_marked and re.search("(?i)found|find", said):
                raise LimitReached(f"{self.name} {FOUND_NONE}: {quoted(said)}")
            if said:
                return Status.IMPOSSIBLE
            if "without an answer" in complaint or (not code and _GIVES_UP.search(printed)):
                raise LimitReached(f"{self.name} printed no tour")
        if has_crashed or (code and not tour):
            # In a stack trace of Python's or Java's, the last line without an indent is the cause.
            causes = map(printable, re.findall(r"(?m)^\S.{0,200}", errors)[-1:])
            raise self._failed("crashed", ": ".join([f"crashed ({ending(code)})", *causes]))
        if tour:
            raise self._failed("wrong", f"printed a wrong tour: {tour.verdict.fault}")
        cause = complaint.partition("; ")[0]  # the rest is about the options of `verify`
        raise self._failed(
            "unreadable", f"printed {quoted(printed)}, which cannot be read: {cause}"
        )

    @property
    def pairs(self) -> str | None:
        """The layout of a marked program's coordinates, which follow the order of its start."""
        axes = [name[:3] for name in self.placeholders if name in _OF_THE_START[:4]]
        return "coordinates" if self.is_marked and axes[:1] == ["row"] else None

    def _denial(self, text: str) -> str | None:
        """The words in which it says that there is no tour, if it does."""
        usual = [found[0] for found in _DENIES.finditer(text[-1000:])]
        own = [words for words in self.no_tour if words.casefold() in text.casefold()]
        return next(iter(own + usual), None)

    def _failed(self, status: Any, how: str) -> ProgramFailed:
        return ProgramFailed(f"{self.name} {how}", status)


def tail(path: Path, squares: int = 0, length: int = _TAIL) -> str:
    with path.open("rb") as stream:
        stream.seek(max(0, path.stat().st_size - length - 500 * squares))
        return stream.read().decode(errors="replace").replace("\r\n", "\n")
