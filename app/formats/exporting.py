"""The table of exports: a problem in another solver's language, complete in itself."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from pkgutil import resolve_name
from typing import BinaryIO, NamedTuple

from ...model import cpsat, encodings
from ...model.demands import Honours
from ...model.network.arrays import build_network
from ...model.problem import Problem, unhonoured
from ...model.runtime.run import Run
from ..files import FilePath

MOST_SQUARES = 10_000
MOST_MOVES = 40_000


class Export(NamedTuple):
    writer: str  # in `model.encodings.exports`, which is imported on first use
    comment: str  # what begins one
    honours: Honours = encodings.HONOURS
    prints_label: bool = False  # with each answer


EXPORTS = {
    "cnf": Export("cnf_text", "c"),
    "mzn": Export("minizinc_text", "%", prints_label=True),
    "lp": Export("asp_text", "%", prints_label=True),
    "mps": Export("mps_text", "*"),
    "pbtxt": Export("cpsat_text", "#", cpsat.HONOURS),
}


def export_format(format: str | None, path: FilePath | None) -> str | None:
    """The export that is named, or else that the path's suffix implies, if there is one."""
    name = Path(path or "").suffix.lower().removeprefix(".") if format is None else format
    return name if name in EXPORTS else None


def write_export(stream: BinaryIO, problem: Problem, format: str) -> None:
    from .export_label import (  # loads the JSON codec, which `solve` can spare
        label_of,
        opening_comment,
    )

    export, run = EXPORTS[format], Run()
    _check(problem, format, run)
    label = label_of(problem)
    writer = resolve_name(f"knightstour.model.encodings.exports:{export.writer}")
    model = writer(problem, run, label) if export.prints_label else writer(problem, run)
    texts = chain(opening_comment(label, export.comment), _legend(problem, export.comment), model)
    stream.writelines(text.encode() for text in texts)


def _check(problem: Problem, format: str, run: Run) -> None:
    if lost := unhonoured(EXPORTS[format].honours, problem):
        able = [name for name, other in EXPORTS.items() if not unhonoured(other.honours, problem)]
        advice = f": .{able[0]} can" if able else ""
        raise ValueError(f"a .{format} file cannot state {' or '.join(lost)}{advice}")
    limit = f"a .{format} file is written for up to"
    if problem.size > MOST_SQUARES:
        raise ValueError(f"{limit} {MOST_SQUARES:,} squares, not {problem.size:,}")
    moves = len(build_network(problem, run, from_geometry=True).two_way.neighbours) // 2
    if moves > MOST_MOVES:
        raise ValueError(f"{limit} {MOST_MOVES:,} moves, not {moves:,}")


def _legend(problem: Problem, mark: str) -> Iterator[str]:
    nodes = "the squares row by row, without holes" if problem.board else "in the graph's order"
    yield f"{mark} Nodes 1 to {problem.size} are {nodes}.\n"
    if not problem.closed:
        yield f"{mark} Node {problem.size + 1} leads from the tour's end back to its start.\n"
