"""`solve --certificate`: evidence for `impossible` that anyone can check."""

import json

from ..model.checker import CheckFailed
from ..model.checker.certificate import evidence_fault, refuse_uncovered
from ..model.checker.witness import CLASHES
from ..model.encodings.refutation import refute
from ..model.network.arrays import build_network
from ..model.problem import Problem
from ..model.proofs.ladder import Ladder
from ..model.proofs.moves import dead_end, survey_proof
from ..model.result import Evidence, Outcome, Result, Status, Witness
from ..model.runtime import LimitReached, Run
from ..search.join.engine import join_cycles
from .files import FilePath, atomic_file
from .formats.certificates import MOST_BYTES, certificate_bytes, check_data, evidence_words
from .formats.json_format import problem_data
from .worker import in_worker


def check_certifiable(problem: Problem) -> None:
    """Refuse, before any solving, a problem that no certificate could be about."""
    refuse_uncovered(problem)
    problem_data(problem)  # refuses a graph whose nodes JSON cannot tell apart


def write_certificate(problem: Problem, result: Result, path: FilePath, run: Run) -> str:
    """Write the checked certificate for an impossible result, and say what it holds.

    At the run's deadline, or past a limit of size, it raises LimitReached and writes nothing.
    """
    check_certifiable(problem)
    if result.status is not Status.IMPOSSIBLE:
        raise ValueError(f"only impossible has a certificate, and the result is {result.status}")
    try:
        evidence = _evidence(problem, result, run)
        content = certificate_bytes(problem, evidence)
        if len(content) > MOST_BYTES:
            raise LimitReached(f"it would take more than {MOST_BYTES // 10**6} MB")
        with run.phase("checking"):
            fault = check_data(json.loads(content), run).fault
    except LimitReached as limit:
        raise LimitReached(f"no certificate was written: {limit}") from None
    if fault:
        raise CheckFailed(f"our own certificate does not hold: {fault}")
    with atomic_file(path) as stream:
        stream.write(content)
    return evidence_words(evidence)


def _evidence(problem: Problem, result: Result, run: Run) -> Evidence:
    """A witness if one can be had, because counting arguments are hard for a proof by clauses."""
    if result.witness:
        return result.witness
    for witness in map(Witness, CLASHES):
        if not evidence_fault(problem, witness, run):
            return witness
    ends = {step: node for step, node in problem.clues.items() if step in (1, problem.size)}
    if found := _witness(Ladder(problem.replace(clues=ends), run)):  # `join` takes no other clues
        return found
    if refutation := in_worker(refute)(build_network(problem, run, from_geometry=True), run):
        return refutation
    raise CheckFailed(f"{result.backend} said impossible, but the problem has a tour")


def _witness(ladder: Ladder) -> Witness | None:
    if ladder.problem.size == 1:
        return None
    network, run = ladder.network.two_way, ladder.run
    outcome: Outcome | None = ladder.climb()
    if outcome is None:  # what rules out moves both ways rules out directed ones
        outcome = join_cycles(ladder if ladder.applies else Ladder(network.problem, run, network))
    if outcome and outcome.status is Status.IMPOSSIBLE and not outcome.witness:
        # The ladder stops at its first proof, and one from measurements may list no squares.
        outcome = dead_end(network) or survey_proof(network, run)
    return outcome.witness if outcome else None
