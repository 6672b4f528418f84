"""The back end `sat`: CaDiCaL on the degrees, with cuts added as short cycles turn up.

The method is that of Ohashi and others (SAT 2025): the cycles of each solution are merged as far
as they can be, and only those that remain are cut off. Their variables are directed arcs. Ours are
mostly undirected edges, which spare the solver the two directions of every cycle.
"""

import sys
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from itertools import combinations, count, islice, product

import numpy as np

from ..circuit import Circuit, Mask, circuit_of, cycle_numbers, solvers_circuit
from ..network.arrays import Ints, build_network, edge
from ..problem import Problem
from ..result import Outcome, Status
from ..runtime import Run
from ..values import plural, quoted, whole_number
from . import Host, outcome_of, tell

Clause = Sequence[int]  # of literals: a variable from 1, negative for "not"

_NEARLY_CUBIC = 0.9  # the share of nodes with three moves
_NARROW_CUT = 24  # edges; to say that two of them are taken costs the square of this
_CONFLICTS = 2_000  # between reports
_MANY = 2_000_000_000

# python-sat passes over an unknown option in silence, so we know them, with their ranges.
_SWITCHES = """block compact condition cover decompose elim forcephase inprocessing lucky minimize
    phase probe reduce rephase restart reverse score shuffle shufflerandom stabilize stabilizeonly
    subsume ternary transred vivify walk"""
_INTERVALS = "elimint probeint rephaseint restartint stabilizeint subsumeint"
_OPTIONS = {
    **dict.fromkeys(_SWITCHES.split(), (0, 1)),
    **dict.fromkeys(_INTERVALS.split(), (1, _MANY)),
    "chrono": (0, 2),
    "reduceint": (10, 1_000_000),
    "shrink": (0, 3),
    "target": (0, 2),
}

_LONGEST_DIRECT_SUM = 8  # literals; for more, a counter takes fewer clauses


def sat(problem: Problem, run: Run, *, conflicts: int = sys.maxsize, host: Host) -> Outcome:
    """With a budget of `conflicts` for all rounds, it says `unknown` once that is spent."""
    options, network = _options(run), build_network(problem, run)
    with run.phase("building"):
        # Cubic graphs leave little to merge, and there arcs need far fewer rounds.
        is_cubic = bool(np.mean(network.degrees == 3) >= _NEARLY_CUBIC)
        circuit = solvers_circuit(network, run, by_arcs=is_cubic)
        encoded = circuit.bare()
        merged_in = circuit_of(network).bare() if is_cubic and not network.directed else encoded
    news = host("CaDiCaL", _search, encoded, merged_in, options, conflicts, run=run)
    return outcome_of(news, circuit, "CaDiCaL", "conflicts")


def _options(run: Run) -> dict[str, int]:
    options = {"seed": run.seed % _MANY}
    for name, value in run.parameters.items():
        if name not in _OPTIONS:
            known = ", ".join(sorted(_OPTIONS))
            raise ValueError(f"sat has no parameter {quoted(name)}: choose from {known}")
        number = int(value) if isinstance(value, bool) else value
        options[name] = whole_number(number, f"the parameter {name}", *_OPTIONS[name])
    return options


def _search(
    circuit: Circuit, merged_in: Circuit, options: dict[str, int], budget: int, run: Run
) -> Iterator[Outcome]:
    """Variable k + 1 is edge k of the `circuit`."""
    solver, edges = Cadical(run, options), circuit.edges
    with run.phase("building"):
        solver.add(degree_clauses(circuit, list(range(1, len(edges) + 1)), count(len(edges) + 1)))
        merger = _Merger(merged_in, run)
    figures = dict.fromkeys(("rounds", "cuts", "merges"), 0)

    def news(status: Status, cycle: Ints | None = None, reason: str | None = None) -> Outcome:
        return Outcome(status, cycle, reason, statistics=solver.statistics | figures)

    while (left := budget - solver.statistics["conflicts"]) > 0:
        yield news(Status.UNKNOWN)
        satisfiable = solver.solve(min(left, _CONFLICTS))
        if satisfiable is None:
            tell(run, f"{solver.statistics['conflicts']:,} conflicts")
            continue
        if not satisfiable:
            yield news(Status.IMPOSSIBLE)
            return
        found = merged_in.cycles(edges[solver.values()[: len(edges)]].tolist())
        cycles = merger.merged(found) if len(found) > 1 else found
        figures["rounds"] += 1
        figures["merges"] += len(found) - len(cycles)
        made = plural(len(found), "cycle")
        tell(run, f"round {figures['rounds']:,}: {made}, merged into {len(cycles):,}")
        if len(cycles) == 1:
            yield news(Status.FOUND, cycles[0])
            return
        for cut, least in circuit.cuts(cycles):  # one edge implies a second, but only by counting
            solver.add(at_least(least if len(cut) <= _NARROW_CUT else 1, [e + 1 for e in cut]))
        figures["cuts"] += len(cycles) if len(cycles) > 2 else 1
    yield news(Status.UNKNOWN, reason=f"the budget of {budget:,} conflicts was spent")


class _Merger:
    """Makes two cycles one, by exchanging a move of each for two moves between them."""

    def __init__(self, circuit: Circuit, run: Run) -> None:
        self.circuit, self.run = circuit, run
        self.moves = set(map(tuple, circuit.edges.tolist()))
        self.required = set(map(tuple, circuit.edges[circuit.required].tolist()))

    def merged(self, cycles: list[Ints]) -> list[Ints]:
        """Try the moves between two cycles until none leads to an exchange."""
        owners, mates = cycle_numbers(cycles), _mates(cycles)
        ends = owners[self.circuit.edges]
        between = self.circuit.edges[ends[:, 0] != ends[:, 1]].tolist()
        owner, parent = owners.tolist(), list(range(len(cycles)))

        def root(node: int) -> int:
            number: int = owner[node]
            while parent[number] != number:
                parent[number] = parent[parent[number]]
                number = parent[number]
            return number

        left, before = len(cycles), 0
        while 1 < left != before:
            self.run.check()
            before = left
            for a, c in between:
                if root(a) != root(c) and self._exchange(mates, a, c):
                    parent[root(a)] = root(c)
                    left -= 1
        if left == len(cycles):
            return cycles
        if self.circuit.directed:
            return self.circuit.cycles([(node, after) for node, (after, _) in enumerate(mates)])
        return self.circuit.cycles([(a, b) for a, pair in enumerate(mates) for b in pair if a < b])

    def _exchange(self, mates: list[list[int]], a: int, c: int) -> bool:
        """a-b and d-c give way to a-c and d-b. A directed cycle may not be turned round."""
        directed = self.circuit.directed
        move = (lambda tail, head: (tail, head)) if directed else edge
        for b, d in [(mates[a][0], mates[c][1])] if directed else product(mates[a], mates[c]):
            if move(d, b) in self.moves and self.required.isdisjoint([move(a, b), move(d, c)]):
                for node, old, new in (a, b, c), (b, a, d), (c, d, a), (d, c, b):
                    mates[node][mates[node].index(old)] = new
                return True
        return False


def _mates(cycles: list[Ints]) -> list[list[int]]:
    """For each node, the one after it on its cycle, and the one before."""
    nodes, lengths = np.concatenate(cycles), np.array([len(cycle) for cycle in cycles])
    following = np.roll(nodes, -1)
    following[lengths.cumsum() - 1] = nodes[lengths.cumsum() - lengths]
    mates = np.empty((len(nodes), 2), np.int32)
    mates[nodes, 0], mates[following, 1] = following, nodes
    return list(mates.tolist())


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
