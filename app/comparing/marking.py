"""`mark`: each submission is built, run on every case, and judged against the truth."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from glob import glob
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from ...model.runtime import Progress, Run
from ...model.values import quoted
from ..backends.outputs import answer_in
from ..backends.programs import Command, Program, command_words, program, tail
from ..backends.users import ProgramFailed
from ..files import FilePath, atomic_file, check_path, suffix_of
from ..pictures.drawing import picture_bytes
from ..solving import REFUTED, truth
from ..templates import rendered
from .backends import ComparedBackend
from .cases import Case, Problems, list_cases
from .comparison import TIME_LIMIT
from .rows import Row, csv_text, file_word
from .runner import Job, Runner, refereed

VERDICTS = ("right", "wrong", "missed", "timeout", "crashed", "not built", "unreadable")
_BUILD_SECONDS = 120


class Mark(NamedTuple):
    """The verdict on one case. Only the first of each kind of fault has outputs and a picture."""

    case: str
    verdict: str
    reason: str
    printed: str = ""
    errors: str = ""
    picture: str = ""


def mark(
    problems: Problems,
    submissions: str | Iterable[FilePath],
    run: Command,
    *,
    build: Command | None = None,
    input: str = "",
    no_tour: str | Iterable[str] = (),
    all_starts: bool = False,
    time_limit: float | None = TIME_LIMIT,
    output: FilePath | Iterable[FilePath] = (),
    keep: FilePath | None = None,
    progress: Progress | None = None,
) -> list[dict[str, Any]]:
    """Mark programs that find tours. They run with your rights.

    It returns each submission's name, its `cases`, a count for each verdict, and `first_fault`.

    Args:
        problems: The problems, as for `compare`.
        submissions: Folders or patterns, as `"class/*"`. Each folder is a submission.
        run: The command that runs in each folder, as for `program`.
        build: A command that runs there first.
        input: The standard input of `run`.
        no_tour: A course's own words for "there is no tour".
        all_starts: Make a case of every start.
        time_limit: The seconds for each case.
        output: Files for the grades: `.csv`, or `.html` for the class's report.
        keep: A folder for a private page of feedback to each submission.
        progress: A function that is told which submission is next.

    Examples:
        >>> [grade] = mark("3x4", ".", "echo No tour", all_starts=True)
        >>> grade["right"], grade["missed"]
        (6, 6)
    """
    outputs = [output] if isinstance(output, str | os.PathLike) else list(output)
    for path in outputs:
        if suffix_of(path) not in ("csv", "html"):
            raise ValueError(f"marks are written as .csv or .html, not as {quoted(str(path))}")
        check_path(path)
    folders = _folders([submissions] if isinstance(submissions, str) else submissions, keep)
    cases = list_cases(problems, 1, all_starts, False, None, len(folders))
    if any(case.model for case in cases):
        raise ValueError("a program cannot be told a TourModel's rules: pass its .problem")
    if any(case.aim for case in cases):
        raise ValueError("mark judges whether a tour is right, and takes no objective")
    phrases = (no_tour,) if isinstance(no_tour, str) else tuple(no_tour)
    if not all(map(str.strip, phrases)):
        raise ValueError("the words for no tour are empty")
    commands = [_program(run, input, phrases), *([_program(build)] if build else [])]
    if keep is not None:
        Path(keep).mkdir(parents=True, exist_ok=True)

    marks: dict[str, list[Mark]] = {}
    for name, folder in folders.items():
        if progress:
            progress(f"marking {name}, {len(marks) + 1:,} of {len(folders):,}")
        own = [replace(each, folder=folder) for each in commands]
        marks[name] = list(_marks(cases, time_limit, *own))
        if keep is not None:
            _write(Path(keep, f"{file_word(name)}.html"), {name: marks[name]}, is_private=True)
    for path in outputs:
        _write(path, marks)
    return [_grade(*each) for each in marks.items()]


def _folders(patterns: Iterable[FilePath], keep: FilePath | None) -> dict[str, Path]:
    """Each under the shortest name that tells it from the others."""
    folders = []
    for pattern in map(str, patterns):
        paths = [pattern] if Path(pattern).is_dir() else sorted(glob(pattern))  # noqa: PTH207
        if not (found := [Path(path).absolute() for path in paths if Path(path).is_dir()]):
            raise ValueError(f"no folder matches {quoted(pattern)}: each submission is a folder")
        folders += [folder for folder in found if keep is None or folder != Path(keep).absolute()]
    if not folders:
        raise ValueError("there is no submission to mark")
    root = os.path.commonpath([folder.parent for folder in folders])
    return {str(folder.relative_to(root)): folder for folder in folders}


def _program(command: Command, input: str = "", no_tour: tuple[str, ...] = ()) -> Program:
    words = command_words(command)
    if "/" not in words[0]:  # a mistyped compiler must not fail a whole class
        program(words)
    return Program(words, input, "the program", Path(), is_marked=True, no_tour=no_tour)


def _marks(
    cases: list[Case], time_limit: float | None, run: Program, build: Program | None = None
) -> Iterator[Mark]:
    seen, failure = {"right"}, None
    for case in cases:
        title = case.name if case.start is None else f"{case.name} from {case.start}"
        if build and (case is cases[0] or build.placeholders):
            failure = _build_failure(build, case)
        if failure:
            yield failure._replace(case=title)
            continue
        with TemporaryDirectory(prefix="knightstour-") as scratch:
            backend = ComparedBackend(run.name, run.name, {}, program=run)
            job = Job(case, backend, time_limit, 1, 1, keep=Path(scratch))
            row = refereed(Runner().measure(job)[0], job)
            verdict, reason = _verdict(row, run)
            evidence = () if verdict in seen else _evidence(job, verdict, run)
        seen.add(verdict)
        yield Mark(title, verdict, reason, *evidence)


def _build_failure(build: Program, case: Case) -> Mark | None:
    try:
        code, printed, errors = build.execute(case.posed(), Run(time_limit=_BUILD_SECONDS))
    except ProgramFailed as error:
        code, printed, errors = 1, "", str(error)
    lines = f"{errors}\n{printed}".strip().splitlines() or ["the build failed"]
    cause = next((line for line in lines if "error" in line.lower()), lines[0])[:200]
    reason = f"the build took over {_BUILD_SECONDS} s" if code is None else cause
    return None if code == 0 else Mark("", "not built", reason, printed, errors)


def _verdict(row: Row, run: Program) -> tuple[str, str]:
    reason = row.reason or ""
    if row.status == "unsupported":
        raise ValueError(reason)
    blamed = (word for word in run.words[1:] if "." in word and word in reason)
    missing = next((word for word in blamed if not os.path.lexists(run.folder / word)), None)
    if row.status == "crashed" and (missing or "could not be run" in reason):
        return "not built", f"{missing} is missing" if missing else reason
    if row.solved or reason.endswith(REFUTED):
        return "right" if row.solved else "missed", reason
    return row.status if row.status in VERDICTS else "unreadable", reason


def _evidence(job: Job, verdict: str, run: Program) -> tuple[str, str, str]:
    """Its two outputs, and a picture: of its fault, of a tour that it missed, or of the problem."""
    problem, picture = job.case.posed(), b""
    printed, errors = (tail(Path(f"{job.kept_as}.{end}"), problem.size) for end in ("out", "err"))
    with suppress(ValueError):  # too large to draw
        shown = truth(problem) if verdict == "missed" else problem
        walk = answer_in(printed, problem, run.pairs) if verdict == "wrong" else None
        picture = picture_bytes(walk or shown, "svg")
    return printed, errors, picture.decode()


def _grade(name: str, marks: list[Mark]) -> dict[str, Any]:
    counts = {verdict: sum(each.verdict == verdict for each in marks) for verdict in VERDICTS}
    faults = (f"{each.case}: {each.reason}" for each in marks if each.verdict != "right")
    return {"submission": name, "cases": len(marks), **counts, "first_fault": next(faults, "")}


def _write(path: FilePath, marks: dict[str, list[Mark]], is_private: bool = False) -> None:
    grades = [_grade(*each) for each in marks.items()]
    if suffix_of(path) == "csv":
        text = csv_text(grades)
    else:
        text = rendered("comparing/marks.html", grades=grades, marks=marks, is_private=is_private)
    with atomic_file(path) as stream:
        stream.write(text.encode(errors="replace"))
