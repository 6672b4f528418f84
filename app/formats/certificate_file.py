"""A certificate as JSON: writing it, telling it from other files, and reading its evidence."""

import json
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ...model.places import locate
from ...model.problem import Problem
from ...model.result import Evidence, Refutation, Witness
from ...model.squares import Node
from ...model.values import as_list, quoted, whole_number
from ..files import FilePath
from .json_format import Data, problem_data, problem_from_data
from .text import VERSION, check_version

MOST_BYTES = 100_000_000
CLAIM = "no tour"

_OBJECT = re.compile(rb"(?:\xef\xbb\xbf)?\s*\{")
_KEY = re.compile(rb'"certificate"\s*:')


def certificate_bytes(problem: Problem, evidence: Evidence) -> bytes:
    """JSON with a line for each key, for each cut, and for each line of the proof."""
    index = {} if problem.board else {node: number for number, node in enumerate(problem.graph)}

    def written(nodes: Iterable[Node]) -> list[Any]:
        return [list(node) if problem.board else index[node] for node in nodes]

    def column(rows: Iterable[Any]) -> str:
        return "[" + ",".join(f"\n    {json.dumps(row)}" for row in rows) + "\n  ]"

    data: Data = {"certificate": CLAIM, "format": VERSION, "problem": problem_data(problem)}
    if isinstance(evidence, Witness):
        data["witness"] = {"kind": evidence.kind, "squares": written(evidence.squares)}
    texts = {key: json.dumps(value) for key, value in data.items()}
    if isinstance(evidence, Refutation):
        texts["steps"] = json.dumps(evidence.steps)
        texts |= {"cuts": column(map(written, evidence.cuts)), "proof": column(evidence.proof)}
    entries = ",".join(f'\n  "{key}": {text}' for key, text in texts.items())
    return f"{{{entries}\n}}\n".encode()


def certificate_in(file: FilePath) -> Data | None:
    """The file's data if it is a certificate. Any other file is left for other readers."""
    content = b""
    if file == "-":
        stream: Any = sys.stdin.buffer
        if hasattr(stream, "peek") and _may_be_one(stream.peek()):
            content = stream.read(MOST_BYTES + 1)
    elif Path(file).is_file():  # what is read from a named pipe would be lost
        with Path(file).open("rb") as stream:
            if _OBJECT.match(stream.peek()):
                content = stream.read(MOST_BYTES + 1)
    if not _may_be_one(content):
        return None
    if len(content) > MOST_BYTES:
        raise ValueError(f"a certificate is read up to {MOST_BYTES // 10**6} MB")
    try:
        data: Data = json.loads(content)
    except ValueError as error:
        raise ValueError(f"the JSON is broken: {str(error).partition(';')[0]}") from None
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None
    return data if "certificate" in data or file == "-" else None


def _may_be_one(content: bytes) -> bool:
    return bool(_OBJECT.match(content) and _KEY.search(content))


def problem_in(data: Data) -> Problem:
    check_version(data.get("format"))
    if data.get("certificate") != CLAIM:
        raise ValueError(f"a certificate claims {CLAIM!r}, not {quoted(data.get('certificate'))}")
    return problem_from_data(data.get("problem"))


def evidence_in(data: Data, problem: Problem) -> Evidence:
    nodes = [] if problem.board else list(problem.graph)

    def squares(entries: Any, what: str) -> tuple[Node, ...]:
        entries = as_list(entries, what)
        if board := problem.board:
            return tuple(locate(board, entry, f"in {what}, the square") for entry in entries)
        last = len(nodes) - 1
        return tuple(nodes[whole_number(entry, f"in {what}, a node", 0, last)] for entry in entries)

    if ("witness" in data) == ("proof" in data):
        raise ValueError("it must have a witness or a proof, and not both")
    if "witness" in data:
        witness = data["witness"]
        if not isinstance(witness, dict) or not isinstance(witness.get("kind"), str):
            raise ValueError(f"a witness has a kind and squares, not {quoted(witness)}")
        return Witness(witness["kind"], squares(witness.get("squares", []), "the witness"))
    cuts = enumerate(as_list(data.get("cuts", []), "the cuts"), 1)
    steps, proof = as_list(data.get("steps", []), "the steps"), as_list(data["proof"], "the proof")
    if odd := [line for line in proof if not isinstance(line, str)]:
        raise ValueError(f"a line of the proof is a text, as '1 -2 0', not {quoted(odd[0])}")
    return Refutation(
        [squares(cut, f"cut {number:,}") for number, cut in cuts],
        [whole_number(step, "a step", 1, problem.size) for step in steps],
        proof,
    )
