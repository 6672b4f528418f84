"""Does this evidence prove that the problem has no tour? No solver is asked.

The clauses that a proof refutes are rebuilt here, from the problem alone. Every tour must satisfy
every clause: all soundness rests on that. docs/certificates.md gives the numbering of the
variables, which is part of the file format.
"""

from collections.abc import Collection, Generator, Iterator, Sequence
from itertools import combinations, count, pairwise

from ..problem import Problem, is_directed, unlisted
from ..result import LARGEST_REFUTED, MOST_LITERALS, Evidence, Refutation
from ..runtime import Run
from ..squares import Node
from ..values import quoted
from .drat import proof_fault
from .witness import CLASHES, Facts, confirms

COVERED = {"start", "end", "closed", "required", "forbidden", "one_way", "clues"}
LARGEST = 1_000_000  # squares; confirming a witness may take a walk over all of them
_MOST_SPELT_OUT = 8  # literals; a longer sum gets a counter

Clause = Sequence[int]
Moves = dict[Node, dict[Node, int]]  # a variable, by the move's two nodes
Steps = dict[int, dict[Node, int]]  # a variable, by the step and the node that has it


def refuse_uncovered(problem: Problem) -> None:
    if names := unlisted(COVERED, problem):
        raise ValueError(
            f"a certificate cannot cover {' or '.join(names)}: "
            "it covers ends, closed, required, forbidden and one-way moves, and clues"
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
    has = Facts(problem).has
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
    for clause in _Formula(problem, refutation.steps).clauses(cuts):
        literals += len(clause)
        if literals > MOST_LITERALS:
            raise ValueError(f"a proof starts from up to {MOST_LITERALS:,} literals: this has more")
        yield clause


class _Formula:
    """Variables for the moves, a path's ends, the squares of some steps, and directed arcs.

    A lone square is both ends of its tour, which these clauses cannot say: never ask them about it.
    """

    def __init__(self, problem: Problem, steps: Sequence[int]) -> None:
        self.problem, self.facts, self.steps = problem, Facts(problem), steps
        self.nodes: list[Node] = list(problem.board or problem.graph)
        self.fresh = count(1)
        rank = {node: number for number, node in enumerate(self.nodes)}
        self.moves: Moves = {node: {} for node in self.nodes}
        for node in self.nodes:
            for target in sorted(set(self.facts.moves(node)), key=rank.__getitem__):
                if rank[target] > rank[node]:
                    self.moves[node][target] = self.moves[target][node] = next(self.fresh)
        self.is_end = {} if problem.closed else {node: next(self.fresh) for node in self.nodes}

    def clauses(self, cuts: Sequence[Collection[Node]]) -> Iterator[Clause]:
        """All clauses, once. Each cut must hold some of the nodes, and not all."""
        for node in self.nodes:  # two moves each; being an end takes the place of one
            as_end = [self.is_end[node]] if self.is_end else []
            yield from self._sum([*self.moves[node].values(), *as_end], 2)
        if self.is_end:
            yield from self._sum([*self.is_end.values()], 2)
        yield from ([self.is_end[end]] for end in self.facts.ends)
        for a, b in self.facts.required:  # with the move from a cycle's end to its start
            yield [self.moves[a][b]] if b in self.moves[a] else []
        at = yield from self._numbering()
        exits = self.moves
        if is_directed(self.problem):
            arcs = yield from self._directions(at)
            exits = arcs if self.problem.closed else exits  # a path may end inside a cut
        for cut in cuts:
            yield [move for node in cut for to, move in exits[node].items() if to not in cut]

    def _directions(self, at: Steps) -> Generator[Clause, None, Moves]:
        """Each move that is made takes one of its arcs, and they all run one way round."""
        problem, nodes = self.problem, self.nodes
        arcs = {
            a: {b: next(self.fresh) for b in self.moves[a] if self.facts.allows(a, b)}
            for a in nodes
        }

        def arc(tail: Node, head: Node) -> list[int]:
            return [arcs[tail][head]] if head in arcs[tail] else []

        start, end = self.facts.pins.get(1), self.facts.pins.get(problem.size)
        for node in nodes:
            for target, move in self.moves[node].items():
                yield [-move, *arc(node, target), *arc(target, node)]
                for forth in arc(node, target):
                    yield [-forth, move]
                    yield from ([-forth, -back] for back in arc(target, node))
            entering = [each for origin in self.moves[node] for each in arc(origin, node)]
            for side, tip in ([*arcs[node].values()], end), (entering, start):
                yield from self._sum(side, 1, or_fewer=not problem.closed)
                if node == tip and not problem.closed:
                    yield from ([-each] for each in side)
        if problem.closed and start is not None and end is not None:
            yield arc(end, start)
        for step in at:
            after = step % problem.size + 1 if problem.closed else step + 1
            for node in nodes if after in at else ():
                for target in self.moves[node]:
                    yield [-at[step][node], -at[after][target], *arc(node, target)]
        return arcs

    def _numbering(self) -> Generator[Clause, None, Steps]:
        size, pins = self.problem.size, self.facts.pins
        at: Steps = {}
        for step in self.steps:
            at[step] = {node: next(self.fresh) for node in self.nodes}
            yield from self._sum([*at[step].values()], 1)
            if step in pins:
                yield [at[step][pins[step]]]
        for node in self.nodes if at else ():
            yield from self._sum([at[step][node] for step in at], 1, or_fewer=len(at) < size)
        for step in at:
            if self.problem.closed:
                beside = [(step - 2) % size + 1, step % size + 1]
            else:
                beside = [other for other in (step - 1, step + 1) if 1 <= other <= size]
            for node in self.nodes:
                yield from self._passing(node, step, beside, at)
        return at

    def _passing(self, node: Node, step: int, beside: list[int], at: Steps) -> Iterator[Clause]:
        """What follows if the node has this step, for the steps before and after it."""
        elsewhere, moves = -at[step][node], self.moves[node]
        for other in beside:
            if other in at:
                yield [elsewhere, *(at[other][target] for target in moves)]
        if beside and beside[-1] in at and (self.problem.closed or beside[-1] > step):
            for target, move in moves.items():
                yield [elsewhere, -at[beside[-1]][target], move]
        if all(other in at for other in beside):
            for target, move in moves.items():
                yield [elsewhere, -move, *(at[other][target] for other in beside)]
        if self.is_end:
            yield [elsewhere, self.is_end[node] if len(beside) < 2 else -self.is_end[node]]

    def _sum(self, literals: list[int], total: int, or_fewer: bool = False) -> Iterator[Clause]:
        """So many of the literals are true."""
        if len(literals) > _MOST_SPELT_OUT:
            yield from self._counter(literals, total, or_fewer)
            return
        yield from combinations([-literal for literal in literals], total + 1)
        if not or_fewer:
            yield from combinations(literals, max(0, len(literals) - total + 1))

    def _counter(self, literals: list[int], total: int, or_fewer: bool) -> Iterator[Clause]:
        """Sinz's sequential counter. `before[j]`: more than j of the earlier literals are true."""
        before = [next(self.fresh) for _ in range(total)]
        yield from ([-more] for more in before)
        for literal in literals:
            after = [next(self.fresh) for _ in range(total)]
            for j in range(total):
                yield [-before[j], after[j]]
                yield [-after[j], before[j], literal]
                if j == 0:
                    yield [-literal, after[j]]
                else:
                    yield [-literal, -before[j - 1], after[j]]
                    yield [-after[j], before[j - 1]]
            yield [-literal, -before[-1]]
            before = after
        if not or_fewer:
            yield [before[-1]]
