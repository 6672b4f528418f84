"""The back end `mip`: SCIP on Dantzig, Fulkerson and Johnson's model, with cuts added in rounds.

A variable for each move, and two moves at each node. Each short cycle of a solution gets the cut
that two moves leave it, and the next round is asked to keep as much of that solution as it can.
"""

import os
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..network import Ints
from ..network.arrays import build_network
from ..network.circuit import circuit_of, cycles_in
from ..problem import Problem
from ..result import Outcome
from ..runtime.interruptible import interruptible
from ..runtime.run import LimitReached, Progress, Run, watched
from ..values import plural, quoted
from . import outcome_of, tell
from .two_factors import cuts, quotas, tour_of

_STDOUT, _STDERR = 1, 2
_SETTINGS = {
    "limits/solutions": 1,  # the objective only steers: any solution will do
    "presolving/maxrounds": 0,  # it finds nothing here, and every round would pay for it
    "misc/catchctrlc": False,
}


def mip(problem: Problem, run: Run) -> Outcome:
    return outcome_of(_Search(problem, run), "SCIP", "nodes")


class _Search:
    def __init__(self, problem: Problem, run: Run) -> None:
        self.run = run
        self.solver = run.load("ortools.linear_solver.pywraplp").Solver.CreateSolver("SCIP")
        self._configure({"randomization/randomseedshift": run.seed, **_SETTINGS})
        self.statistics = dict.fromkeys(("rounds", "cuts", "nodes", "iterations"), 0)
        network = build_network(problem, run)
        with run.phase("building"):
            self.circuit = circuit_of(network)
            self.moves = [self.solver.BoolVar("") for _ in watched(self.circuit.edges, run)]
            for members, wanted in watched(quotas(self.circuit, run), run):
                self._add_row(members, wanted, wanted)
        self.statistics |= {"variables": len(self.moves), "rows": self.solver.NumConstraints()}

    def _configure(self, defaults: Mapping[str, Any]) -> None:
        set_all = self.solver.SetSolverSpecificParametersAsString
        for name, value in self.run.parameters.items():
            line = _setting(name, value)
            with _diverted(_STDERR, lambda complaint: None):
                accepted = "\n" not in line and set_all(line)
            if not accepted:
                raise ValueError(f"SCIP has no parameter {quoted(name)} that takes {quoted(value)}")
        set_all("\n".join(_setting(*item) for item in {**defaults, **self.run.parameters}.items()))
        if self.run.log:
            self.solver.EnableOutput()

    def _add_row(self, edges: list[int], least: float, most: float) -> None:
        row = self.solver.Constraint(least, most)
        for edge in edges:
            row.SetCoefficient(self.moves[edge], 1)

    def tour(self) -> Ints | None:
        while (taken := self._solve()) is not None:
            cycles = cycles_in(self.circuit.edges[taken].tolist())
            tell(self.run, f"round {self.statistics['rounds']:,}: {plural(len(cycles), 'cycle')}")
            if len(cycles) == 1:
                return tour_of(self.circuit, cycles[0])
            for leaving in watched(cuts(self.circuit, cycles), self.run):
                self._add_row(leaving, 2, self.solver.infinity())
                self.statistics["cuts"] += 1
            objective = self.solver.Objective()
            for move, kept in zip(self.moves, taken.tolist(), strict=True):
                objective.SetCoefficient(move, 0 if kept else 1)
        return None

    def _solve(self) -> NDArray[np.bool_] | None:
        """Which edges a solution takes, or None if there is none."""
        solver, log = self.solver, self.run.log
        with _diverted(_STDOUT, log) if log else nullcontext():
            status = interruptible(self.run, solver.Solve, solver.InterruptSolve)
        self.statistics["rounds"] += 1
        self.statistics["nodes"] += solver.nodes()
        self.statistics["iterations"] += solver.iterations()
        if status == solver.INFEASIBLE:
            return None
        if status not in (solver.OPTIMAL, solver.FEASIBLE):
            raise LimitReached("SCIP reached a limit of its own")
        return np.array([move.solution_value() > 0.5 for move in self.moves])


def _setting(name: str, value: Any) -> str:
    return f"{name} = {str(value).upper() if isinstance(value, bool) else value}"


@contextmanager
def _diverted(descriptor: int, take: Progress) -> Iterator[None]:
    """Hand over the lines that are printed meanwhile: SCIP writes straight to the process's own."""
    sys.stdout.flush()
    with tempfile.TemporaryFile("w+", errors="replace") as printed:
        original = os.dup(descriptor)
        os.dup2(printed.fileno(), descriptor)
        try:
            yield
        finally:
            os.dup2(original, descriptor)
            os.close(original)
            printed.seek(0)
            for line in printed.read().splitlines():
                take(line)
