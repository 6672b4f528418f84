"""`save`: which format a file gets, and the writer of each format.

Pictures and the formats of problems are imported on first use, as a plain `solve` needs neither.
"""

from collections.abc import Iterable, Sequence
from typing import Literal, get_args

from ..model.checker.tour_check import own_problem
from ..model.problem import Problem, ProblemLike, as_problem
from ..model.result import Result
from ..model.tour import Tour
from ..model.values import quoted
from .files import FilePath, atomic_file, suffix_of
from .formats.exports import EXPORTS, export_text
from .formats.graphs import GRAPH_SUFFIXES
from .formats.tour_writers import check_format, json_text, npy_bytes, tour_text

FormatName = Literal[
    "grid", "csv", "chess", "coordinates", "moves", "json", "tour", "npy", "hcp",
    "svg", "png", "html", "cnf", "mzn", "lp", "mps", "pbtxt",
]  # fmt: skip

_ALL = get_args(FormatName)
ANSWER_FORMATS = [name for name in _ALL if name not in EXPORTS]
NEEDING_NO_TOUR = ("json", "hcp", "svg", "png", "html")  # they hold the problem, or show why
_PICTURES = ("svg", "png", "html")
_NOT_WRITTEN = (
    *("pdf", "jpg", "jpeg", "gif", "eps", "webp", "xlsx", "xls", "npz", "gz", "zip", "tex", "drat"),
    *(suffix[1:] for suffix in GRAPH_SUFFIXES),
)


def save(
    thing: "Result | Tour | ProblemLike",
    path: FilePath,
    *,
    problem: "ProblemLike | None" = None,
    format: FormatName | None = None,
) -> None:
    """Write a result, a tour or a problem to a file, all or not at all.

    A format that is unknown, or cannot hold it, raises `ValueError`.

    Args:
        thing: What to write. A problem goes into a board file, `.json`, `.hcp`, a picture, or
            another solver's language: `.cnf`, `.mzn`, `.lp`, `.mps` or `.pbtxt`.
        path: The file. Its suffix chooses the format, and `grid` is the default.
        problem: The problem of a result or a tour, so that `.json` records every demand.
        format: The format's name, whatever the suffix.

    Examples:
        >>> problem = Problem(Board(3, 4), start="a2")
        >>> save(solve(problem), "answer.json", problem=problem)
        >>> read_problem("answer.json") == problem
        True
    """
    with atomic_file(path) as stream:
        name = chosen_format(format, path)
        if isinstance(thing, Result | Tour):
            problem = _problem_of(thing) if problem is None else as_problem(problem)
            check_writable(problem, name)
            stream.writelines(file_bytes(problem, name, thing))
        else:
            stream.writelines(file_bytes(as_problem(thing), name))


def chosen_format(format: str | None, path: FilePath | None, among: Sequence[str] = _ALL) -> str:
    """The format that was named, or else the one of the path's suffix, or else plain text."""
    if format is None:
        suffix = suffix_of(path).replace("jsonl", "json")
        is_text = among[0] in ("grid", "text") and suffix not in (*_ALL, *_NOT_WRITTEN)
        format = among[0] if is_text else suffix
    if format not in among:
        choices = ", ".join(name for name in among if name not in EXPORTS)
        advice = "use export" if format in EXPORTS else f"choose from {choices}"
        raise ValueError(f"cannot write {quoted(format)}: {advice}")
    return format


def check_writable(problem: Problem, format: str) -> None:
    """Refuse an answer that the format cannot hold, before any work is spent on it."""
    if format in EXPORTS:
        raise ValueError(f"a .{format} file holds a problem, and no tour: use export")
    if format in _PICTURES:
        from .pictures.drawing import check_drawable

        check_drawable(problem, format)
    elif format == "hcp":
        from .formats.graph_files import check_hcp

        check_hcp(problem)
    else:
        check_format(problem, format)


def file_bytes(
    problem: Problem, format: str, answer: Result | Tour | None = None
) -> Iterable[bytes]:
    """The problem in pieces, or its answer in a format that `check_writable` allows."""
    if format in _PICTURES:
        from .pictures.drawing import picture_bytes

        return [picture_bytes(problem if answer is None else answer, format, problem)]
    if format in EXPORTS:
        return map(str.encode, export_text(problem, format))
    if answer is None or format == "hcp":
        from .formats.problems import problem_file

        return map(str.encode, problem_file(problem, format))
    if format == "json":
        return map(str.encode, json_text(problem, answer))
    if isinstance(answer, Result) and answer.others:
        raise ValueError(f"{format} holds one walk: write .json, or each of result.tours")
    tour = answer if isinstance(answer, Tour) else answer.tour
    if tour is None:
        raise ValueError(f"there is no tour to write as {format}: JSON can hold the reason")
    return npy_bytes(tour) if format == "npy" else map(str.encode, tour_text(problem, tour, format))


def _problem_of(answer: Result | Tour) -> Problem:
    from .formats.recognition.readings import ReadTour  # `solve` can spare the recognisers

    if isinstance(answer, Result) and answer.problem:
        return answer.problem
    tour = answer if isinstance(answer, Tour) else answer.tour
    if tour is None:
        raise ValueError("the result has no tour: pass its problem too, and save it as .json")
    return tour.problem if isinstance(tour, ReadTour) else own_problem(tour)
