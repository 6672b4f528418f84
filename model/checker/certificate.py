"""Does this evidence prove that the problem has no tour? No solver is asked."""

from collections.abc import Iterator
from itertools import pairwise

from ..demands import ENDS_AND_MOVES, TWO_WAY
from ..problem import Problem, unhonoured
from ..result import LARGEST_REFUTED, MOST_LITERALS, Evidence, Refutation
from ..runtime.run import Run
from ..values import quoted
from .clashes import CLASHES
from .clauses import Clause, Formula
from .drat import proof_fault
from .witness import _Facts, confirms

HONOURS = TWO_WAY | ENDS_AND_MOVES | {"clues"}
LARGEST = 1_000_000  # squares; confirming a witness may take a walk over all of them


def refuse_uncovered(problem: Problem) -> None:
    if names := unhonoured(HONOURS, problem):
        raise ValueError(
            f"a certificate cannot cover {' or '.join(names)}: "
            "it covers ends, closed, required and forbidden moves, and clues"
        )
    if problem.size > LARGEST:
        raise ValueError(f"a certificate covers up to {LARGEST:,} squares, not {problem.size:,}")


def evidence_fault(problem: Problem, evidence: Evidence, run: Run) -> str | None:
    """The first thing that is wrong with the evidence, or None if there is indeed no tour."""
    refuse_uncovered(problem)
    if isinstance(evidence, Refutation):
        fault = premise_fault(problem, evidence)
        return fault or proof_fault(premises(problem, evidence), evidence.proof, run)
    clash = CLASHES.get(evidence.kind)
    holds = clash(problem, run) if clash else confirms(problem, evidence)
    return None if holds else f"its witness, {quoted(evidence.kind)}, is not confirmed"


def premise_fault(problem: Problem, refutation: Refutation) -> str | None:
    """Why a tour might not satisfy the premises. It leaves any set of some squares but not all."""
    if problem.size == 1 and not problem.closed:
        return "a lone square is a tour"
    has = _Facts(problem).has
    for number, cut in enumerate(refutation.cuts, 1):
        if not all(map(has, cut)):
            return f"cut {number:,} is false: it holds a square that the problem lacks"
        if not 0 < len(set(cut)) < problem.size:
            held = "every" if cut else "no"
            return f"cut {number:,} is false: it holds {held} square, so no move need leave it"
    if not all(a < b for a, b in pairwise([0, *refutation.steps, problem.size + 1])):
        return f"its steps do not rise, from 1 or more to {problem.size:,} or less"
    return None


def premises(problem: Problem, refutation: Refutation) -> Iterator[Clause]:
    """The clauses that the proof starts from. Ask `premise_fault` first."""
    if problem.size > LARGEST_REFUTED:
        raise ValueError(f"a proof covers up to {LARGEST_REFUTED:,} squares, not {problem.size:,}")
    literals, cuts = 0, [dict.fromkeys(cut) for cut in refutation.cuts]
    for clause in Formula(problem, refutation.steps).clauses(cuts):
        literals += len(clause)
        if literals > MOST_LITERALS:
            raise ValueError(f"a proof starts from up to {MOST_LITERALS:,} literals: this has more")
        yield clause
