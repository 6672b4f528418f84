"""Certificates that there is no tour: their JSON, their verdict, and their proof as DIMACS."""

import json
import re
import sys
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from ...model.checker.certificate import evidence_fault, premise_fault, premises, refuse_uncovered
from ...model.places import locate
from ...model.problem import Problem, demand_titles, demands, node_name
from ...model.result import Evidence, Refutation, Witness
from ...model.runtime import Run
from ...model.squares import Node
from ...model.values import as_list, plural, quoted, whole_number
from ..files import FilePath, atomic_file
from .json_format import Data, decoding_json, node_writer, problem_data, problem_from_data
from .text import VERSION, check_version

MOST_BYTES = 100_000_000
_CLAIM = "no tour"

_OBJECT = re.compile(rb"(?:\xef\xbb\xbf)?\s*\{")
_KEY = re.compile(rb'"certificate"\s*:')


class Checked(NamedTuple):
    """A certificate's problem, its evidence if that was read, and its first fault."""

    problem: Problem
    evidence: Evidence | None
    fault: str | None

    @property
    def holds(self) -> bool:
        return self.fault is None

    def __str__(self) -> str:
        about = _problem_words(self.problem)
        if self.evidence is None or not self.holds:
            return f"invalid: the certificate for {about} fails: {self.fault}"
        return f"valid: there is no tour of {about}, by {evidence_words(self.evidence)}"

    def data(self) -> Data:
        """The same verdict for JSON."""
        evidence = None if self.evidence is None else evidence_words(self.evidence)
        claim = {"claim": _CLAIM, "about": _problem_words(self.problem), "evidence": evidence}
        verdict = {"valid": self.holds, "fault": self.fault}
        return verdict | claim | {"problem": problem_data(self.problem)}


def checked_certificate(
    file: FilePath,
    given: Problem | None = None,
    amend: Callable[[Problem], Problem] = lambda problem: problem,
    dimacs: str | None = None,
) -> Checked | None:
    """The verdict on a certificate, or None for any other file, which can then still be read.

    It must be about the problem that is `given`, or else have just the demands that `amend` makes,
    if that makes any. `dimacs` is the stem of two files to write for an outside checker.
    """
    if (data := _certificate_in(file)) is None:
        if dimacs:
            raise ValueError("--dimacs is for a certificate, and this is none")
        return None
    stated = _problem_in(data)
    # Typed demands replace the file's: with more of them, it would prove less than was asked.
    typed = given or amend(Problem(stated.board or stated.graph))
    asked = typed if given or demands(typed) else amend(stated)
    if problem_from_data(problem_data(asked)) != stated:  # JSON may have changed a node's type
        other = _problem_words(asked)
        if other == _problem_words(stated):
            other = "another problem of that description"
        return Checked(stated, None, f"you asked about {other}")
    checked = check_data(data, Run())
    if dimacs:
        _write_dimacs(checked, dimacs)
    return checked


def check_data(data: Data, run: Run) -> Checked:
    """A problem that cannot be read is bad input. Evidence that cannot be read proves nothing."""
    problem = _problem_in(data)
    refuse_uncovered(problem)
    try:
        evidence = _evidence_in(data, problem)
    except ValueError as error:
        return Checked(problem, None, str(error))
    return Checked(problem, evidence, evidence_fault(problem, evidence, run))


def certificate_bytes(problem: Problem, evidence: Evidence) -> bytes:
    """JSON with a line for each key, for each cut, and for each line of the proof."""
    write = node_writer(problem)

    def column(rows: Iterable[Any]) -> str:
        return "[" + ",".join(f"\n    {json.dumps(row)}" for row in rows) + "\n  ]"

    data: Data = {"certificate": _CLAIM, "format": VERSION, "problem": problem_data(problem)}
    if isinstance(evidence, Witness):
        data["witness"] = {"kind": evidence.kind, "squares": list(map(write, evidence.squares))}
    texts = {key: json.dumps(value) for key, value in data.items()}
    if isinstance(evidence, Refutation):
        texts["steps"] = json.dumps(evidence.steps)
        texts["cuts"] = column(list(map(write, cut)) for cut in evidence.cuts)
        texts["proof"] = column(evidence.proof)
    entries = ",".join(f'\n  "{key}": {text}' for key, text in texts.items())
    return f"{{{entries}\n}}\n".encode()


def evidence_words(evidence: Evidence) -> str:
    if isinstance(evidence, Witness):
        return f"a witness of the kind {quoted(evidence.kind)}"
    cuts, lines = plural(len(evidence.cuts), "cut"), plural(len(evidence.proof), "line")
    return f"{cuts} and a proof of {lines}"


def _problem_words(problem: Problem) -> str:
    place = repr(problem.board) if problem.board else f"a graph of {plural(problem.size, 'node')}"
    start = [] if problem.start is None else [f"from {node_name(problem, problem.start)}"]
    details = ", ".join([*start, *demand_titles(problem).values()])
    return f"{place} [{details}]" if details else place


def _write_dimacs(checked: Checked, stem: str) -> None:
    """An outside checker sees no cuts, so it gets only clauses that any tour would satisfy."""
    evidence = checked.evidence
    if isinstance(evidence, Witness):
        raise ValueError("--dimacs needs a proof, and this certificate has a witness instead")
    if not isinstance(evidence, Refutation) or premise_fault(checked.problem, evidence):
        return
    lines, variables = [], 0
    for clause in premises(checked.problem, evidence):
        variables = max([variables, *map(abs, clause)])
        lines.append(" ".join(map(str, [*clause, 0])))
    header = f"p cnf {variables} {len(lines)}"
    for suffix, content in ("cnf", [header, *lines]), ("drat", evidence.proof):
        with atomic_file(f"{stem}.{suffix}") as stream:
            stream.writelines(f"{line}\n".encode(errors="replace") for line in content)


def _certificate_in(file: FilePath) -> Data | None:
    """The file's data if it is a certificate. Any other file is left for other readers."""
    if file != "-" and not Path(file).is_file():  # what is read from a named pipe would be lost
        return None
    with nullcontext(sys.stdin.buffer) if file == "-" else Path(file).open("rb") as stream:
        start = stream.peek() if hasattr(stream, "peek") else b""
        may_be_one = _OBJECT.match(start) and (file != "-" or _KEY.search(start))
        if not (may_be_one and _KEY.search(content := stream.read(MOST_BYTES + 1))):
            return None
    if len(content) > MOST_BYTES:
        raise ValueError(f"a certificate is read up to {MOST_BYTES // 10**6} MB")
    with decoding_json():
        data: Data = json.loads(content)
    return data if "certificate" in data or file == "-" else None


def _problem_in(data: Data) -> Problem:
    check_version(data.get("format"))
    if data.get("certificate") != _CLAIM:
        raise ValueError(f"a certificate claims {_CLAIM!r}, not {quoted(data.get('certificate'))}")
    return problem_from_data(data.get("problem"))


def _evidence_in(data: Data, problem: Problem) -> Evidence:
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
