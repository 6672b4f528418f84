"""The back end `mip`: SCIP on Dantzig, Fulkerson and Johnson's model, with cuts added in rounds.

A variable for each move, and two moves at each node. Each short cycle of a solution gets the cut
that two moves leave it, and the next round is asked to keep as much of that solution as it can.
"""

import numpy as np
from numpy.typing import NDArray

from ..network import Ints
from ..network.arrays import build_network
from ..network.circuit import circuit_of, cycles_in
from ..problem import Problem
from ..result import Outcome
from ..runtime.run import LimitReached, Run
from ..values import plural
from . import outcome_of, tell
from .scip import Scip, row
from .two_factors import cuts, quotas, tour_of

_SETTINGS = {
    "limits/solutions": 1,  # the objective only steers: any solution will do
    "presolving/maxrounds": 0,  # it finds nothing here, and every round would pay for it
}


def mip(problem: Problem, run: Run) -> Outcome:
    with Scip(run, logging=bool(run.log)) as scip:
        scip.configure(_SETTINGS, run.parameters)
        return outcome_of(_Search(problem, scip, run), "SCIP", "nodes")


class _Search:
    def __init__(self, problem: Problem, scip: Scip, run: Run) -> None:
        self.scip, self.run = scip, run
        self.statistics = dict.fromkeys(("rounds", "cuts", "nodes", "iterations"), 0)
        network = build_network(problem, run)
        with run.phase("building"):
            self.circuit = circuit_of(network)
            self.statistics["variables"] = scip.feed("add_variables", [0] * len(self.circuit.edges))
            rows = (row(members, wanted, wanted) for members, wanted in quotas(self.circuit, run))
            self.statistics["rows"] = scip.feed("add_rows", rows)

    def tour(self) -> Ints | None:
        while (taken := self._solve()) is not None:
            cycles = cycles_in(self.circuit.edges[taken].tolist())
            tell(self.run, f"round {self.statistics['rounds']:,}: {plural(len(cycles), 'cycle')}")
            if len(cycles) == 1:
                return tour_of(self.circuit, cycles[0])
            rows = (row(leaving, 2) for leaving in cuts(self.circuit, cycles))
            self.statistics["cuts"] += self.scip.feed("add_rows", rows)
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
