"""The back end `mip`: SCIP on Dantzig, Fulkerson and Johnson's model, with cuts added in rounds.

A variable for each move, and two moves at each node. Each short cycle of a solution gets the cut
that two moves leave it, and the next round is asked to keep as much of that solution as it can.
Where moves are directed, the variables are arcs: one out of each node, and one in.
"""

from collections.abc import Iterator
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from ..circuit import circuit_of, cycles_in, numbered
from ..network import Ints
from ..network.arrays import Network, build_network
from ..problem import Problem
from ..result import Outcome
from ..runtime.run import LimitReached, Run
from ..values import plural
from . import outcome_of, tell
from .digraph import digraph_of
from .scip import Row, Scip, row
from .two_factors import cuts, quotas, tour_of

_SETTINGS = {
    "limits/solutions": 1,  # the objective only steers: any solution will do
    "presolving/maxrounds": 0,  # it finds nothing here, and every round would pay for it
}


def mip(problem: Problem, run: Run) -> Outcome:
    with Scip(run, logging=bool(run.log)) as scip:
        scip.configure(_SETTINGS, run.parameters)
        return outcome_of(_Search(problem, scip, run), "SCIP", "nodes")


class _Edges:
    def __init__(self, network: Network, run: Run) -> None:
        self.circuit = circuit_of(network)
        self.variables = len(self.circuit.edges)
        self.rows = (row(edges, wanted, wanted) for edges, wanted in quotas(self.circuit, run))

    def cycles(self, taken: NDArray[np.bool_]) -> list[Ints]:
        return cycles_in(self.circuit.edges[taken].tolist())

    def cuts(self, cycles: list[Ints]) -> Iterator[Row]:
        return (row(leaving, 2) for leaving in cuts(self.circuit, cycles))

    def tour(self, cycle: Ints) -> Ints:
        return tour_of(self.circuit, cycle)


class _Arcs:
    def __init__(self, network: Network, run: Run) -> None:
        self.digraph = digraph = digraph_of(network, run)
        self.variables, self.cycles = len(digraph.arcs), digraph.cycles
        self.rows = chain(
            (row(choice, 1, 1) for choice in digraph.choices()),
            (row(pair, 0, 1) for pair in digraph.opposites()),
        )

    def cuts(self, cycles: list[Ints]) -> Iterator[Row]:
        """As many arcs enter a cycle's nodes as leave them, so one row for each is enough."""
        return (row(leaving, 1) for leaving in self.digraph.crossing(cycles)[: len(cycles)])

    def tour(self, cycle: Ints) -> Ints:
        return numbered(self.digraph.network, cycle)


class _Search:
    def __init__(self, problem: Problem, scip: Scip, run: Run) -> None:
        self.scip, self.run = scip, run
        self.statistics = dict.fromkeys(("rounds", "cuts", "nodes", "iterations"), 0)
        network = build_network(problem, run)
        with run.phase("building"):
            self.model = _Arcs(network, run) if network.directed else _Edges(network, run)
            self.statistics["variables"] = scip.feed("add_variables", [0] * self.model.variables)
            self.statistics["rows"] = scip.feed("add_rows", self.model.rows)

    def tour(self) -> Ints | None:
        while (taken := self._solve()) is not None:
            cycles = self.model.cycles(taken)
            tell(self.run, f"round {self.statistics['rounds']:,}: {plural(len(cycles), 'cycle')}")
            if len(cycles) == 1:
                return self.model.tour(cycles[0])
            self.statistics["cuts"] += self.scip.feed("add_rows", self.model.cuts(cycles))
            self.scip.call("minimise", dict(enumerate((1 - taken).tolist())))
        return None

    def _solve(self) -> NDArray[np.bool_] | None:
        """Which variables a solution takes, or None if there is none."""
        answer = self.scip.solve()
        self.statistics["rounds"] += 1
        self.statistics["nodes"] += answer.nodes
        self.statistics["iterations"] += answer.iterations
        if answer.infeasible:
            return None
        if answer.taken is None:
            raise LimitReached("SCIP reached a limit of its own")
        return np.array(answer.taken, np.bool_)
