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
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ...model.objectives import objective_of
from ...model.problem import Problem, aim
from ...model.result import Result, Status
from ...model.runtime.run import LimitReached, Run
from ...model.squares import chess_name
from ...model.tour import Tour
from ...model.values import printable, quoted
from ..formats.exports import EXPORTS, export_text
from ..formats.text import MOST_BYTES, file_name
from ..worker import Died, ending, run_program
from .users import ProgramFailed

_OF_THE_START = ("row", "col", "row1", "col1", "square")
_FILES = tuple(f"file.{suffix}" for suffix in (*EXPORTS, "txt", "json", "hcp"))
_PLACEHOLDERS = ("rows", "cols", "seed", *_OF_THE_START, *_FILES)
_PLACEHOLDER = re.compile(r"\{(\{[a-z][\w.]*\})\}|\{([a-z][\w.]*)\}")  # doubled braces escape it

_DENIES = re.compile(r"(?im)^impossible(?::.*|[.! ]*)$")
_GIVES_UP = re.compile(r"(?im)^(?:unknown\b|.*\b(?:no|not)\b.*\b(?:tour|solution|exist|found)).*")
_NUMBERS = re.compile(r"(?:\D{1,4}[0-9]{1,9}+){8}")  # so many may be a tour that was not understood

_TAIL = 65_536  # bytes at the end of its output, in which it may say what went wrong


def program(
    command: str | Sequence[str | os.PathLike[str]], *, input: str = "", name: str | None = None
) -> "Program":
    """Make a back end of any program, for `solve` and `compare`. It runs with your rights.

    What it prints is read as `verify` reads a file. The command and the input may hold `{rows}`,
    `{cols}` and `{seed}`; the start as `{row}` and `{col}`, `{row1}` and `{col1}`, or `{square}`;
    and `{file.cnf}` or the like, the path of the problem in that format.

    Args:
        command: A line, which is split into words and then filled in; or the words. No shell
            runs it. Paths are seen from the present working directory.
        input: Its standard input.
        name: Its name in results. By default that of the command.

    Returns:
        What to pass as a back end.

    Raises:
        ValueError: There is no such program or no such placeholder, or the system is Windows.

    Examples:
        >>> solve(Board(1, 1), backend=program("echo a{rows}")).status == "found"
        True
    """
    if sys.platform == "win32":
        raise ValueError("a program as a back end needs a POSIX system: on Windows, use WSL")
    words = split_command(command) if isinstance(command, str) else list(map(str, command))
    if not words:
        raise ValueError("a program needs a command")
    made = Program(tuple(words), input, name or Path(words[0]).stem, Path.cwd())
    if unknown := [each for each in made.placeholders if each not in _PLACEHOLDERS]:
        raise ValueError(
            f"{{{unknown[0]}}} is no placeholder: choose from {', '.join(_PLACEHOLDERS)}, "
            "or double its braces"
        )
    if shutil.which(words[0]) is None:
        advice = ""
        if Path(words[0]).is_file():
            is_runnable = os.access(words[0], os.X_OK)
            advice = f": write ./{words[0]}" if is_runnable else ": the file is not executable"
        raise ValueError(f"cannot find a program {quoted(words[0])} to run{advice}")
    return made


def split_command(line: str) -> list[str]:
    try:
        return shlex.split(line)
    except ValueError as error:
        raise ValueError(f"cannot split {quoted(line)} into words: {str(error).lower()}") from None


@dataclass(frozen=True)
class Program:
    """A command that is called as a user's function is."""

    words: tuple[str, ...]
    input: str
    name: str
    folder: Path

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

    def __call__(self, problem: Problem, run: Run) -> Tour | Result:
        if run.parameters:
            raise self._failed("unsupported", "takes no parameters: put them into its command")
        with TemporaryDirectory(prefix="knightstour-") as temporary:
            scratch = Path(temporary)
            with run.phase("building"):
                names = dict.fromkeys(self.placeholders)
                values = {name: self._value(name, problem, run, scratch) for name in names}
                *words, text = (
                    _PLACEHOLDER.sub(lambda found: found[1] or str(values[found[2]]), each)
                    for each in (*self.words, self.input)
                )
                (scratch / "in").write_bytes(os.fsencode(text))
            most = min(MOST_BYTES, 2_000_000 + 500 * problem.size)  # more would be slow to read
            has_flooded = partial(_has_flooded, scratch, most)
            try:
                code = run_program(words, self.folder, scratch, has_flooded, run)
            except (OSError, Died) as error:
                cause = getattr(error, "strerror", error)
                raise self._failed("crashed", f"could not be run: {cause}") from None
            with run.phase("loading"):  # how long we take to read its layout is not its doing
                if run.log:
                    for line in _tail(scratch / "err").splitlines():
                        run.log(printable(line))
                if has_flooded():
                    raise self._failed("unreadable", "printed too much to be read, and was stopped")
                return self._answer(problem, scratch, code, run)

    def _value(self, placeholder: str, problem: Problem, run: Run, scratch: Path) -> object:
        board, start = problem.board, problem.start
        if placeholder == "seed":
            return run.seed
        if placeholder in _FILES:
            from ..formats.problems import problem_file  # loads the recognisers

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

    def _answer(self, problem: Problem, scratch: Path, code: int | None, run: Run) -> Tour | Result:
        """A right tour counts whatever the exit status: SAT solvers exit with 10."""
        from ..formats.tours import read_tours  # loads the recognisers

        if code is None and not aim(problem):
            raise LimitReached(run.out_of_time())
        tours, complaint = [], ""
        try:
            tours = read_tours(scratch / "out", board=problem)
        except ValueError as error:
            complaint = str(error).removeprefix(f"{file_name(scratch / 'out')}: ")
        if code is None and tours and not tours[-1].verdict:
            tours.pop()  # it was stopped in the middle of one
        fault = next((tour.verdict.fault for tour in tours if not tour.verdict), None)
        if tours and fault is None:
            sense = objective_of(problem).sense if aim(problem) else 0
            return min(tours, key=lambda tour: sense * (tour.verdict.objective or 0))
        if code is None:
            raise LimitReached(run.out_of_time())

        printed = _tail(scratch / "out").strip()
        if code >= 0 and not tours:
            if _DENIES.search(printed) or "unsatisfiable" in complaint:
                return Result(Status.IMPOSSIBLE, None, None, self.name, 0.0, 0)
            said = None if _NUMBERS.search(printed) else _GIVES_UP.search(printed[-1000:])
            if said or "without an answer" in complaint or not (printed or code):
                words = f"gave up: {quoted(said[0])}" if said else "printed no tour"
                return Result(Status.UNKNOWN, None, f"{self.name} {words}", self.name, 0.0, 0)
        errors = _tail(scratch / "err")
        if code < 0 or (code and (errors or not fault)):  # C's `void main` exits with anything
            # In a stack trace of Python's or Java's, the last line without an indent is the cause.
            causes = map(printable, re.findall(r"(?m)^\S.{0,200}", errors)[-1:])
            raise self._failed("crashed", ": ".join([f"crashed ({ending(code)})", *causes]))
        if fault:
            raise self._failed("wrong", f"printed a wrong tour: {fault}")
        cause = complaint.partition("; ")[0]  # the rest is about the options of `verify`
        raise self._failed(
            "unreadable", f"printed {quoted(printed)}, which cannot be read: {cause}"
        )

    def _failed(self, status: Any, how: str) -> ProgramFailed:
        return ProgramFailed(f"{self.name} {how}", status)


def _has_flooded(scratch: Path, most: int) -> bool:
    return (scratch / "out").stat().st_size > most or (scratch / "err").stat().st_size > MOST_BYTES


def _tail(path: Path) -> str:
    with path.open("rb") as stream:
        stream.seek(max(0, path.stat().st_size - _TAIL))
        return stream.read().decode(errors="replace").replace("\r", "")
