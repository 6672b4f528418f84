"""Degrees as clauses, and their solver. A literal is a variable from 1, negative for "not"."""

from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from itertools import combinations, islice

import numpy as np

from ..circuit import Circuit, Mask
from ..runtime.run import Run

Clause = Sequence[int]

_LONGEST_DIRECT_SUM = 8  # literals; for more, a counter takes fewer clauses


class Cadical:
    """CaDiCaL 1.9.5 through python-sat, as one incremental solver."""

    def __init__(self, run: Run, options: Mapping[str, int] = {}, with_proof: bool = False) -> None:
        self.run = run
        self.solver = run.load("pysat.solvers").Cadical195(with_proof=with_proof)
        self.solver.configure(dict(options))
        self.statistics = {"variables": 0, "clauses": 0, "conflicts": 0}

    def add(self, clauses: Iterable[Clause]) -> None:
        for clause in clauses:
            self.solver.add_clause(clause)
            self.statistics["clauses"] += 1

    def solve(self, conflicts: int) -> bool | None:
        """Whether the clauses can hold, or None after so many conflicts."""
        self.run.check()
        self.solver.conf_budget(conflicts)
        satisfiable: bool | None = self.solver.solve_limited()
        self.statistics |= {"variables": self.solver.nof_vars(), **self.solver.accum_stats()}
        return satisfiable

    def values(self) -> Mask:
        return np.array(self.solver.get_model()) > 0


def degree_clauses(circuit: Circuit, literals: list[int], fresh: Iterator[int]) -> Iterator[Clause]:
    """The circuit's quotas, and no cycle of two nodes.

    `literals` has one for each edge, and `fresh` gives the numbers of unused variables.
    """
    for edges, wanted in circuit.quotas():
        yield from exactly(wanted, [literals[edge] for edge in edges], fresh)
    for forth, back in circuit.opposites():
        yield -literals[forth], -literals[back]


def between(least: int, most: int, literals: list[int], fresh: Iterator[int]) -> Iterator[Clause]:
    """Bounds the number of true literals; if they are many, by Sinz's sequential counter.

    `least` is 0, or the same as `most`. These clauses are part of the format of certificates.

    >>> list(between(1, 1, [1, 2, 3], iter([4, 5])))
    [(-1, -2), (-1, -3), (-2, -3), (1, 2, 3)]
    """
    if len(literals) <= _LONGEST_DIRECT_SUM or most == 0:
        yield from combinations([-literal for literal in literals], most + 1)
        yield from at_least(least, literals)
        return
    tally = list(islice(fresh, most))  # in unary: the number of true literals so far
    yield from ([-digit] for digit in tally)
    for literal in literals:
        old, tally = tally, list(islice(fresh, most))
        yield from ([-literal, tally[0]], [-literal, -old[-1]])
        for was, now in zip(old, tally, strict=True):
            yield from ([-was, now], [was, literal, -now])
        for lower, now in zip(old, tally[1:], strict=False):
            yield from ([-lower, -literal, now], [lower, -now])
    if least:
        yield [tally[-1]]


def at_least(total: int, literals: list[int]) -> Iterator[Clause]:
    """
    >>> list(at_least(2, [1, 2, 3]))
    [(1, 2), (1, 3), (2, 3)]
    """
    return combinations(literals, max(0, len(literals) + 1 - total))


def exactly(total: int, literals: list[int], fresh: Iterator[int]) -> Iterator[Clause]:
    """None, one or two of the literals are true."""
    if total < 2 or len(literals) <= _LONGEST_DIRECT_SUM:
        yield from between(total, total, literals, fresh)
    else:
        _, two = yield from _at_most_two(literals, fresh)
        yield [two]


def _at_most_two(literals: list[int], fresh: Iterator[int]) -> Generator[Clause, None, list[int]]:
    """A totalizer, whose tree keeps propagation short at a node with a thousand moves.

    It returns their number in unary: that one is true, and, unless there is only one, that two are.
    """
    if len(literals) == 1:
        return literals
    half = len(literals) // 2
    left, *left_two = yield from _at_most_two(literals[:half], fresh)
    right, *right_two = yield from _at_most_two(literals[half:], fresh)
    one, two = next(fresh), next(fresh)
    yield from ([-left, one], [-right, one], [-one, left, right], [-left, -right, two])
    yield from ([-two, one], [-two, left, *right_two], [-two, right, *left_two])
    for both, other in (left_two, right), (right_two, left):
        if both:
            yield from ([-both[0], two], [-both[0], -other])
    return [one, two]
