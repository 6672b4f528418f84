"""Exports: a problem in another solver's language, complete in itself.

An export carries its *label* in its first comment, and may print it with an answer. That is a
version and the problem's JSON, with single quotes and percent-encoded, so that it needs no escape
in any language's strings or comments, whatever a graph's nodes are called.
"""

import json
import re
from collections.abc import Iterator
from itertools import islice, takewhile
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from ...model import cpsat, encodings
from ...model.network.arrays import build_network
from ...model.primitives import Honours
from ...model.problem import Problem, unhonoured
from ...model.runtime import Run, load
from ..files import FilePath
from .json_format import problem_data, problem_from_data
from .text import VERSION, check_version

MOST_SQUARES = 10_000
MOST_MOVES = 40_000

_OPENING = "knightstour export"
_FIRST_LINE = re.compile(rf"[c%*#] {_OPENING}\s*")
_WIDTH = 72  # readers of MPS refuse long lines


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


def export_text(problem: Problem, format: str) -> Iterator[str]:
    export, run = EXPORTS[format], Run()
    if lost := unhonoured(export.honours, problem):
        able = [name for name, other in EXPORTS.items() if not unhonoured(other.honours, problem)]
        advice = f": .{able[0]} can" if able else ""
        raise ValueError(f"a .{format} file cannot state {' or '.join(lost)}{advice}")
    limit = f"a .{format} file is written for up to"
    if problem.size > MOST_SQUARES:
        raise ValueError(f"{limit} {MOST_SQUARES:,} squares, not {problem.size:,}")
    moves = len(build_network(problem, run, from_geometry=True).two_way.neighbours) // 2
    if moves > MOST_MOVES:
        raise ValueError(f"{limit} {MOST_MOVES:,} moves, not {moves:,}")
    label = _label_of(problem)
    writer = load(f"knightstour.model.encodings.exports:{export.writer}")
    model = writer(problem, run, label) if export.prints_label else writer(problem, run)
    nodes = "the squares row by row, without holes" if problem.board else "in the graph's order"
    comment = [_OPENING, *(f"| {label[at : at + _WIDTH]}" for at in range(0, len(label), _WIDTH))]
    comment.append(f"Nodes 1 to {problem.size} are {nodes}.")
    if not problem.closed:
        comment.append(f"Node {problem.size + 1} leads from the tour's end back to its start.")
    yield from (f"{export.comment} {line}\n" for line in comment)
    yield from model


def _label_of(problem: Problem) -> str:
    text = json.dumps(problem_data(problem), separators=(",", ":"))
    return f"{VERSION}:" + quote(text, safe='{}[]:,"').replace('"', "'")


def labelled_problem(label: str) -> Problem:
    version, _, text = label.partition(":")
    try:
        number, data = int(version), json.loads(unquote(text.replace("'", '"')))
    except (ValueError, RecursionError):
        raise ValueError("the problem that it carries is damaged") from None
    check_version(number)
    return problem_from_data(data)


def opens_an_export(start: str) -> bool:
    return bool(_FIRST_LINE.fullmatch(start[:80].partition("\n")[0]))


def is_export(path: FilePath) -> bool:
    """Whether `export` wrote this file. A pipe is left unread."""
    if path == "-" or not Path(path).is_file():
        return False
    with Path(path).open(errors="replace") as stream:
        return opens_an_export(stream.read(80))


def exported_problem(path: FilePath) -> Problem:
    """The problem of an export, however large its model is."""
    with Path(path).open(errors="replace") as stream:
        lines = takewhile(lambda line: line[1:4] == " | ", islice(stream, 1, None))
        return labelled_problem("".join(line[4:].strip() for line in lines))
