"""The back end `sat`: CaDiCaL on the degrees, with cuts added as short cycles turn up.

The method is that of Ohashi and others (SAT 2025): the cycles of each solution are merged as far
as they can be, and only those that remain are cut off. Their variables are directed arcs. Ours are
mostly undirected edges, which spare the solver the two directions of every cycle.
"""

from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np

from ..network import Ints
from ..network.arrays import build_network
from ..network.circuit import Circuit, circuit_of, cycles_in
from ..problem import Problem
from ..result import Outcome
from ..runtime.run import Run, watched
from ..values import plural
from .cadical import Cadical
from .clauses import Clause, at_least, degree_clauses, exactly
from .digraph import digraph_of
from .merging import Merger
from .two_factors import cuts, cycle_numbers, grouped, quotas, tour_of
from .waiting import outcome_of, tell

_NEARLY_CUBIC = 0.9  # the share of nodes with three moves
_NARROW_CUT = 24  # edges; to say that two of them are taken costs the square of this


def sat(problem: Problem, run: Run) -> Outcome:
    with Cadical(run) as solver:
        search = _Search(problem, solver, run)
        return outcome_of(search.tour, "CaDiCaL", search.statistics, "conflicts")


class _Edges:
    """Variable k + 1 is the edge `pairs[k]`."""

    def __init__(self, circuit: Circuit, run: Run) -> None:
        self.circuit, self.run, self.pairs = circuit, run, circuit.edges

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

    def __init__(self, circuit: Circuit, run: Run) -> None:
        self.digraph = digraph_of(circuit.network, run)
        self.pairs = self.digraph.arcs

    def degrees(self) -> Iterator[Clause]:
        literals = list(range(1, len(self.pairs) + 1))
        return degree_clauses(self.digraph, literals, count(len(literals) + 1))

    def cuts(self, cycles: list[Ints]) -> Iterator[Clause]:
        """Some arc leaves each cycle, and some arc enters it."""
        owners = cycle_numbers(cycles)[self.pairs]
        across = np.flatnonzero(owners[:, 0] != owners[:, 1])
        for side in owners[across].T[: 1 if len(cycles) == 2 else 2]:
            yield from grouped(side, across + 1, len(cycles))


class _Search:
    def __init__(self, problem: Problem, solver: Cadical, run: Run) -> None:
        self.solver, self.run = solver, run
        self.rounds = self.cuts = self.merges = 0
        network = build_network(problem, run)
        with run.phase("building"):
            self.circuit = circuit_of(network)
            # Cubic graphs leave little to merge, and there arcs need far fewer rounds.
            is_cubic = np.mean(network.degrees == 3) >= _NEARLY_CUBIC
            self.encoding = (_Arcs if is_cubic else _Edges)(self.circuit, run)
            solver.add(watched(self.encoding.degrees(), run))
            self.merger = Merger(self.circuit, run)

    def tour(self) -> Ints | None:
        pairs = self.encoding.pairs
        while (values := self.solver.solve()) is not None:
            self.rounds += 1
            found = cycles_in(pairs[values[: len(pairs)]].tolist())
            cycles = self.merger.merged(found) if len(found) > 1 else found
            self.merges += len(found) - len(cycles)
            made = plural(len(found), "cycle")
            tell(self.run, f"round {self.rounds:,}: {made}, merged into {len(cycles):,}")
            if len(cycles) == 1:
                return tour_of(self.circuit, cycles[0])
            self.solver.add(self.encoding.cuts(cycles))
            self.cuts += len(cycles) if len(cycles) > 2 else 1
        return None

    def statistics(self) -> dict[str, Any]:
        own = {"rounds": self.rounds, "cuts": self.cuts, "merges": self.merges}
        return self.solver.statistics() | own
