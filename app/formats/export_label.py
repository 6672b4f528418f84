"""The problem that an exported file carries in its first comment, and prints with an answer.

The *label* is a version and the problem's JSON, with single quotes and percent-encoded, so that it
needs no escape in any language's strings or comments, whatever a graph's nodes are called.
"""

import json
import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from urllib.parse import quote, unquote

from ...model.problem import Problem
from ..files import FilePath
from .json_format import problem_data, problem_from_data
from .text import VERSION, check_version

_OPENING = "knightstour export"
_FIRST_LINE = re.compile(rf"[c%*#] {_OPENING}\s*")
_WIDTH = 72  # readers of MPS refuse long lines


def label_of(problem: Problem) -> str:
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


def opening_comment(label: str, mark: str) -> Iterator[str]:
    """An export's first lines. `mark` begins a comment in its language."""
    yield f"{mark} {_OPENING}\n"
    for at in range(0, len(label), _WIDTH):
        yield f"{mark} | {label[at : at + _WIDTH]}\n"


def opens_an_export(start: str) -> bool:
    return bool(_FIRST_LINE.fullmatch(start[:80].partition("\n")[0]))


def is_export(path: FilePath) -> bool:
    """Whether `export` wrote this file. A pipe is left unread."""
    if path == "-" or not Path(path).is_file():
        return False
    with Path(path).open(errors="replace") as stream:
        return opens_an_export(stream.read(80))


def exported_problem(path: FilePath) -> Problem | None:
    """The problem of an export, however large its model is; None for any other file."""
    if not is_export(path):
        return None
    with Path(path).open(errors="replace") as stream:
        next(stream)
        lines = takewhile(lambda line: line[1:4] == " | ", stream)
        return labelled_problem("".join(line[4:].strip() for line in lines))
