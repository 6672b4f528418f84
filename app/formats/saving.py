"""`save`, and the table of formats that we write. A writer is imported on first use."""

import warnings
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, BinaryIO, Literal, NamedTuple

from ...model.checker.tour_check import own_problem
from ...model.problem import Problem, ProblemLike, as_problem
from ...model.result import Result
from ...model.runtime.run import Progress
from ...model.tour import Tour
from ...model.values import quoted
from ..files import FilePath, atomic_file
from .exporting import EXPORTS, export_format, write_export
from .tour_writers import TOUR_FORMATS

FormatName = Literal[
    "grid", "csv", "chess", "coordinates", "moves", "json", "tour", "npy", "hcp",
    "svg", "png", "html", "cnf", "mzn", "lp", "mps", "pbtxt",
]  # fmt: skip


class Format(NamedTuple):
    """Functions go by `module:name`, seen from `app`. Each also gets the format's name, last."""

    answer: str  # (stream, problem, result or tour); yields the size of each piece that it writes
    check: str  # (problem); refuses what the format cannot hold
    problem: str | None = None  # (stream, problem), if it can hold a problem alone
    needs_tour: bool = True


_TEXT = Format("formats.tour_writers:write_text", "formats.tour_writers:check_format")
_PICTURE = Format(
    "pictures.drawing:write_answer",
    "pictures.drawing:check_drawable",
    "pictures.drawing:write_picture",
)
_HCP = Format(
    "formats.graph_files:write_answer",
    "formats.graph_files:check_hcp",
    "formats.graph_files:write_hcp",
)
FORMATS = {
    **dict.fromkeys(TOUR_FORMATS, _TEXT),
    "grid": _TEXT._replace(problem="formats.problems:write_problem"),
    "json": _TEXT._replace(problem="formats.problems:write_problem", needs_tour=False),
    "npy": _TEXT._replace(answer="formats.tour_writers:write_npy"),
    "hcp": _HCP._replace(needs_tour=False),
    **dict.fromkeys(("svg", "png"), _PICTURE._replace(needs_tour=False)),  # it shows the reason
    "html": _PICTURE,
}
_NOT_WRITTEN = ("pdf", "jpg", "jpeg", "gif", "eps", "webp", "xlsx", "xls", "npz", "gz", "zip")


def save(
    thing: "Result | Tour | ProblemLike",
    path: FilePath,
    *,
    problem: "ProblemLike | None" = None,
    format: FormatName | None = None,
) -> None:
    """Write a result, a tour or a problem to a file, all or not at all.

    Args:
        thing: What to write. A problem goes into a board file, `.json`, `.hcp` or a picture.
        path: The file. Its suffix chooses the format, and `grid` is the default.
        problem: The problem of a result or a tour, so that `.json` records every demand.
        format: The format's name, whatever the suffix. For a problem it may also be another
            solver's language: `"cnf"`, `"mzn"`, `"lp"`, `"mps"` or `"pbtxt"`.

    Raises:
        ValueError: The format is unknown, or cannot hold this. The file is left as it was.

    Examples:
        >>> problem = Problem(Board(3, 4), start="a2")
        >>> save(solve(problem), "answer.json", problem=problem)
        >>> read_problem("answer.json") == problem
        True
    """
    with atomic_file(path) as stream:
        if isinstance(thing, Result | Tour):
            name = chosen_format(format, path)
            problem = _problem_of(thing) if problem is None else as_problem(problem)
            check_writable(problem, name)
            write(stream, problem, thing, name)
        elif format and format in EXPORTS:
            write_export(stream, as_problem(thing), format)
        else:
            if language := export_format(format, path):
                advice = f"this writes a board file: to export, pass format={language!r}"
                warnings.warn(advice, stacklevel=2)
            problem, name = as_problem(thing), chosen_format(format, path)
            if (writer := FORMATS[name].problem) is None:
                raise ValueError(f"{name} holds a tour: a problem goes into .txt, .json or .hcp")
            _loaded(writer)(stream, problem, name)


def chosen_format(format: str | None, path: FilePath | None) -> str:
    """The format that was named, or else the one of the path's suffix, or else `grid`."""
    suffix = Path(path or "").suffix.lower().removeprefix(".").replace("jsonl", "json")
    if format is None and suffix not in _NOT_WRITTEN:
        return suffix if suffix in FORMATS else "html" if suffix == "htm" else "grid"
    if format not in FORMATS:
        raise ValueError(
            f"cannot write {quoted(format or suffix)}: choose from {', '.join(FORMATS)}"
        )
    return format


def check_writable(problem: Problem, format: str) -> None:
    """Refuse what the format cannot hold, before any work is spent on it."""
    _loaded(FORMATS[format].check)(problem, format)


def write(
    stream: BinaryIO,
    problem: Problem,
    answer: Result | Tour,
    format: str,
    *,
    progress: Progress | None = None,
) -> None:
    done = 0
    for size in _loaded(FORMATS[format].answer)(stream, problem, answer, format):
        done += size
        if progress:
            progress(f"writing: {done // 10**6:,} MB")


def _problem_of(answer: Result | Tour) -> Problem:
    from .read_tour import ReadTour  # loads the recognisers, which `solve` can spare

    if isinstance(answer, Result) and answer.problem:
        return answer.problem
    tour = answer if isinstance(answer, Tour) else answer.tour
    if tour is None:
        raise ValueError("the result has no tour: pass its problem too, and save it as .json")
    return tour.problem if isinstance(tour, ReadTour) else own_problem(tour)


def _loaded(function: str) -> Callable[..., Any]:
    loaded: Callable[..., Any] = resolve_name(f"knightstour.app.{function}")
    return loaded
