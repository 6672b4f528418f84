"""The back end `sat`: CaDiCaL on the degrees, with cuts added as short cycles turn up.

The method is that of Ohashi and others (SAT 2025): the cycles of each solution are merged as far
as they can be, and only those that remain are cut off. Their variables are directed arcs. Ours are
mostly undirected edges, which spare the solver the two directions of every cycle.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, count
from numbers import Integral

import numpy as np

from ..circuit import Circuit, circuit_of, cycles_in, numbered
from ..network import Ints
from ..network.arrays import Network, Pair, build_network, edge
from ..problem import Problem
from ..result import Outcome
from ..runtime.run import Run
from ..values import plural, quoted
from . import outcome_of, tell
from .cadical import Cadical
from .clauses import Clause, at_least, degree_clauses, exactly
from .digraph import Digraph, cycles_along, digraph_of
from .two_factors import cuts, cycle_numbers, quotas, tour_of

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


def sat(problem: Problem, run: Run, *, conflicts: int | None = None) -> Outcome:
    """With a budget of `conflicts` for all rounds, it says `unknown` once that is spent."""
    options = {"seed": run.seed % _MANY, **_checked_options(run)}
    with Cadical(run, _CONFLICTS, options) as cadical:
        return outcome_of(_Search(problem, cadical, run, conflicts), "CaDiCaL", "conflicts")


def _checked_options(run: Run) -> dict[str, int]:
    for name, value in run.parameters.items():
        if name not in _OPTIONS:
            known = ", ".join(sorted(_OPTIONS))
            raise ValueError(f"sat has no parameter {quoted(name)}: choose from {known}")
        least, most = _OPTIONS[name]
        if not (isinstance(value, Integral) and least <= int(value) <= most):
            raise ValueError(
                f"the parameter {name} takes a whole number from {least} to {most:,}, "
                f"not {quoted(value)}"
            )
    return {name: int(value) for name, value in run.parameters.items()}


class _Edges:
    """Variable k + 1 is the edge `pairs[k]`."""

    def __init__(self, network: Network, run: Run) -> None:
        self.circuit, self.run = circuit_of(network), run
        self.pairs = self.circuit.edges

    def degrees(self) -> Iterator[Clause]:
        fresh = count(len(self.pairs) + 1)
        for edges, wanted in quotas(self.circuit, self.run):
            yield from exactly(wanted, [edge + 1 for edge in edges], fresh)

    def cuts(self, cycles: list[Ints]) -> Iterator[Clause]:
        """Two edges leave each cycle. One implies the other, but only by counting."""
        for edges in cuts(self.circuit, cycles):
            yield from at_least(2 if len(edges) <= _NARROW_CUT else 1, [e + 1 for e in edges])


class _Arcs:
    """Variable k + 1 is the arc `pairs[k]`."""

    def __init__(self, network: Network, run: Run) -> None:
        self.digraph = digraph_of(network, run)
        self.pairs = self.digraph.arcs

    def degrees(self) -> Iterator[Clause]:
        literals = list(range(1, len(self.pairs) + 1))
        return degree_clauses(self.digraph, literals, count(len(literals) + 1))

    def cuts(self, cycles: list[Ints]) -> Iterator[Clause]:
        return ([arc + 1 for arc in arcs] for arcs in self.digraph.crossing(cycles))


class _Search:
    def __init__(self, problem: Problem, solver: Cadical, run: Run, conflicts: int | None) -> None:
        self.solver, self.run, self.conflicts = solver, run, conflicts
        self.rounds = self.cuts = self.merges = 0
        network = build_network(problem, run)
        with run.phase("building"):
            # Cubic graphs leave little to merge, and there arcs need far fewer rounds.
            by_arcs = network.directed or np.mean(network.degrees == 3) >= _NEARLY_CUBIC
            encoding = self.encoding = _Arcs(network, run) if by_arcs else _Edges(network, run)
            solver.add(encoding.degrees())
            self.merger: _Merger | _ArcMerger
            if isinstance(encoding, _Edges):
                self.merger = _Merger(encoding.circuit, run)
            elif network.directed:
                self.merger = _ArcMerger(encoding.digraph, run)
            else:
                self.merger = _Merger(circuit_of(network), run)

    def tour(self) -> Ints | None:
        pairs = self.encoding.pairs
        while (values := self.solver.solve(partial(tell, self.run), self.conflicts)) is not None:
            self.rounds += 1
            found = self.merger.cycles(pairs[values[: len(pairs)]].tolist())
            cycles = self.merger.merged(found) if len(found) > 1 else found
            self.merges += len(found) - len(cycles)
            made = plural(len(found), "cycle")
            tell(self.run, f"round {self.rounds:,}: {made}, merged into {len(cycles):,}")
            if len(cycles) == 1:
                return self.merger.tour(cycles[0])
            self.solver.add(self.encoding.cuts(cycles))
            self.cuts += len(cycles) if len(cycles) > 2 else 1
        return None

    @property
    def statistics(self) -> dict[str, int]:
        own = {"rounds": self.rounds, "cuts": self.cuts, "merges": self.merges}
        return self.solver.statistics | own


class _Merger:
    """Where a-b and c-d lie on two cycles, and a-c and b-d are moves, the latter make them one."""

    def __init__(self, circuit: Circuit, run: Run) -> None:
        self.circuit, self.run = circuit, run
        self.moves = set(map(tuple, circuit.edges.tolist()))
        self.required = set(map(tuple, circuit.edges[circuit.required].tolist()))

    def cycles(self, moves: list[Pair]) -> list[Ints]:
        return cycles_in(moves)

    def tour(self, cycle: Ints) -> Ints:
        return tour_of(self.circuit, cycle)

    def merged(self, cycles: list[Ints]) -> list[Ints]:
        mates = _mates(cycles)
        if not _merge(cycles, self.circuit.edges, partial(self._exchange, mates), self.run):
            return cycles
        return cycles_in([(a, b) for a, pair in enumerate(mates) for b in pair if a < b])

    def _exchange(self, mates: list[list[int]], a: int, c: int) -> bool:
        for b in mates[a]:
            for d in mates[c]:
                if edge(b, d) in self.moves and self.required.isdisjoint([edge(a, b), edge(c, d)]):
                    for node, old, new in (a, b, c), (b, a, d), (c, d, a), (d, c, b):
                        mates[node][mates[node].index(old)] = new
                    return True
        return False


class _ArcMerger:
    """The same where no cycle may be turned round: a→b and d→c give way to a→c and d→b."""

    def __init__(self, digraph: Digraph, run: Run) -> None:
        self.digraph, self.run = digraph, run
        self.arcs = set(map(tuple, digraph.arcs.tolist()))
        self.kept = set(map(tuple, digraph.arcs[[*chain(*digraph.demanded)]].tolist()))

    def cycles(self, arcs: list[Pair]) -> list[Ints]:
        return cycles_along(dict(arcs))

    def tour(self, cycle: Ints) -> Ints:
        return numbered(self.digraph.network, cycle)

    def merged(self, cycles: list[Ints]) -> list[Ints]:
        mates = _mates(cycles)
        _merge(cycles, self.digraph.arcs, partial(self._exchange, mates), self.run)
        return cycles_along({node: after for node, (after, _) in enumerate(mates)})

    def _exchange(self, mates: list[list[int]], a: int, c: int) -> bool:
        b, d = mates[a][0], mates[c][1]
        if (d, b) not in self.arcs or not self.kept.isdisjoint([(a, b), (d, c)]):
            return False
        mates[a][0], mates[c][1], mates[d][0], mates[b][1] = c, a, b, d
        return True


def _merge(cycles: list[Ints], moves: Ints, exchange: Callable[[int, int], bool], run: Run) -> bool:
    """Offer `exchange` the moves between two cycles until it takes no more. Did it take any?"""
    owners = cycle_numbers(cycles)
    ends = owners[moves]
    between = moves[ends[:, 0] != ends[:, 1]].tolist()
    owner, parent = owners.tolist(), list(range(len(cycles)))

    def root(node: int) -> int:
        number: int = owner[node]
        while parent[number] != number:
            parent[number] = parent[parent[number]]
            number = parent[number]
        return number

    left, before = len(cycles), 0
    while 1 < left != before:
        run.check()
        before = left
        for a, c in between:
            if root(a) != root(c) and exchange(a, c):
                parent[root(a)] = root(c)
                left -= 1
    return left < len(cycles)


def _mates(cycles: list[Ints]) -> list[list[int]]:
    """For each node, the one after it on its cycle, and the one before."""
    nodes, lengths = np.concatenate(cycles), np.array([len(cycle) for cycle in cycles])
    following = np.roll(nodes, -1)
    following[lengths.cumsum() - 1] = nodes[lengths.cumsum() - lengths]
    mates = np.empty((len(nodes), 2), np.int32)
    mates[nodes, 0], mates[following, 1] = following, nodes
    return list(mates.tolist())
