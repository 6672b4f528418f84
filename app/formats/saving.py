"""`save`: a problem, a tour or a result to a file, in the format that its name implies."""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from ...model.problem import Problem
from ...model.result import Result
from ...model.run import Progress
from ...model.tour import Tour
from ...model.values import quoted
from ..files import FilePath
from .writing import TOUR_FORMATS, check_format, json_text, tour_text, write_npy

PICTURE_FORMATS = ("svg", "png", "html")
FORMATS = (*TOUR_FORMATS, "npy", "hcp", *PICTURE_FORMATS)
_NOT_WRITTEN = ("pdf", "jpg", "jpeg", "gif", "eps", "webp", "xlsx", "xls", "npz", "gz", "zip")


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
    check_format(problem, format)
    if format == "hcp":
        from .tsplib import check_hcp

        check_hcp(problem)


def write(
    stream: BinaryIO,
    problem: Problem,
    answer: Result | Tour,
    format: str,
    progress: Progress | None = None,
) -> None:
    """Write the answer, which needs a tour unless the format is `json` or `hcp`."""
    done = 0
    for size in _written(stream, problem, answer, format):
        done += size
        if progress:
            progress(f"writing: {done // 10**6:,} MB")


def _written(
    stream: BinaryIO, problem: Problem, answer: Result | Tour, format: str
) -> Iterator[int]:
    tour = answer if isinstance(answer, Tour) else answer.tour
    if format == "hcp":
        from .tsplib import hcp_text

        texts = hcp_text(problem)
    elif format == "json":
        texts = json_text(problem, answer)
    elif tour is None:
        raise ValueError(f"there is no tour to write as {format}: JSON can hold the reason")
    elif format == "npy":
        return write_npy(tour, stream)
    else:
        texts = tour_text(problem, tour, format)
    return (stream.write(text.encode()) for text in texts)
