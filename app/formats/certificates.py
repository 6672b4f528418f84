"""What `verify` says of a certificate, and its clauses and proof for an outside checker."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ...model.checker.certificate import evidence_fault, premise_fault, premises, refuse_uncovered
from ...model.problem import Problem, demand_titles, demands, node_name
from ...model.result import Evidence, Refutation, Witness
from ...model.runtime.run import Run
from ...model.values import plural, quoted
from ..files import FilePath, atomic_file
from .certificate_file import CLAIM, certificate_in, evidence_in, problem_in
from .json_format import Data, problem_data, problem_from_data
from .text import VERSION, file_name

Amend = Callable[[Problem], Problem]


@dataclass(frozen=True)
class Checked:
    """A certificate's problem, its evidence if that was read, and its first fault."""

    problem: Problem
    evidence: Evidence | None
    fault: str | None

    @property
    def holds(self) -> bool:
        return self.fault is None

    def report(self, file: FilePath, as_json: bool) -> str:
        about = _problem_words(self.problem)
        evidence = None if self.evidence is None else evidence_words(self.evidence)
        if as_json:
            data = {"format": VERSION, "file": str(file), "valid": self.holds, "fault": self.fault}
            claim = {"claim": CLAIM, "about": about, "evidence": evidence}
            return json.dumps(data | claim | {"problem": problem_data(self.problem)}) + "\n"
        if self.holds:
            return f"{file_name(file)}: valid: there is no tour of {about}, by {evidence}\n"
        return f"{file_name(file)}: invalid: the certificate for {about} fails: {self.fault}\n"


def checked_certificate(
    file: FilePath,
    given: Problem | None = None,
    amend: Amend = lambda problem: problem,
    dimacs: str | None = None,
) -> Checked | None:
    """The verdict on a certificate, or None for any other file, which can then still be read.

    It must be about the problem that is `given`, or else have just the demands that `amend` makes,
    if that makes any. `dimacs` is the stem of two files to write for an outside checker.
    """
    data = certificate_in(file)
    if data is None:
        if dimacs:
            raise ValueError("--dimacs is for a certificate, and this is none")
        return None
    stated = problem_in(data)
    if fault := _other_question(stated, given or _asked(stated, amend)):
        return Checked(stated, None, fault)
    checked = check_data(data, Run())
    if dimacs:
        _write_dimacs(checked, dimacs, file)
    return checked


def check_data(data: Data, run: Run) -> Checked:
    """A problem that cannot be read is bad input. Evidence that cannot be read proves nothing."""
    problem = problem_in(data)
    refuse_uncovered(problem)
    try:
        evidence = evidence_in(data, problem)
    except ValueError as error:
        return Checked(problem, None, str(error))
    return Checked(problem, evidence, evidence_fault(problem, evidence, run))


def _asked(stated: Problem, amend: Amend) -> Problem:
    """Typed demands replace the file's: with more of them, it would prove less than was asked."""
    typed = amend(Problem(stated.board or stated.graph))
    return typed if demands(typed) else amend(stated)


def _other_question(stated: Problem, asked: Problem) -> str | None:
    if problem_from_data(problem_data(asked)) == stated:  # JSON may have changed a node's type
        return None
    if _problem_words(asked) == _problem_words(stated):
        return "you asked about another problem of that description"
    return f"you asked about {_problem_words(asked)}"


def _problem_words(problem: Problem) -> str:
    place = repr(problem.board) if problem.board else f"a graph of {plural(problem.size, 'node')}"
    start = [] if problem.start is None else [f"from {node_name(problem, problem.start)}"]
    details = ", ".join([*start, *demand_titles(problem).values()])
    return f"{place} [{details}]" if details else place


def evidence_words(evidence: Evidence) -> str:
    if isinstance(evidence, Witness):
        return f"a witness of the kind {quoted(evidence.kind)}"
    cuts, lines = plural(len(evidence.cuts), "cut"), plural(len(evidence.proof), "line")
    return f"{cuts} and a proof of {lines}"


def _write_dimacs(checked: Checked, stem: str, source: FilePath) -> None:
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
    files = {f"{stem}.cnf": [header, *lines], f"{stem}.drat": evidence.proof}
    if any(Path(name).resolve() == Path(source).resolve() for name in files):
        raise ValueError("--dimacs would replace the certificate: choose another stem")
    for name, content in files.items():
        with atomic_file(name) as stream:
            stream.writelines(f"{line}\n".encode(errors="replace") for line in content)
