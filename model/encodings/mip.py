"""The back end `mip`: SCIP on Dantzig, Fulkerson and Johnson's model, with cuts added in rounds.

A variable for each move, and two moves at each node. Each short cycle of a solution gets the cut
that two moves leave it, and the next round is asked to keep as much of that solution as it can.
Where moves are directed, the variables are arcs: one out of each node, and one in.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from ..circuit import Circuit, solvers_circuit
from ..network.arrays import build_network
from ..problem import Problem
from ..result import Outcome, Status
from ..runtime.run import LimitReached, Run
from ..values import plural, quoted
from . import Host, outcome_of, tell

Row = tuple[dict[int, int], float, float]  # the coefficient of each variable, and the sum's range

_SETTINGS = {
    "limits/solutions": 1,  # the objective only steers: any solution will do
    "presolving/maxrounds": 0,  # it finds nothing here, and every round would pay for it
}


def mip(problem: Problem, run: Run, *, host: Host) -> Outcome:
    with run.phase("building"):
        circuit = solvers_circuit(build_network(problem, run), run)
    return outcome_of(host("SCIP", _search, circuit.bare(), run=run), circuit, "SCIP", "nodes")


def _search(circuit: Circuit, run: Run) -> Iterator[Outcome]:
    scip = Scip(run, _SETTINGS, run.parameters)
    if run.log:
        scip.solver.EnableOutput()
    with run.phase("building"):
        scip.add_variables([0] * len(circuit.edges))
        scip.add_rows(row(edges, wanted, wanted) for edges, wanted in circuit.quotas())
        scip.add_rows(row(pair, 0, 1) for pair in circuit.opposites())
    figures = dict.fromkeys(("rounds", "cuts", "nodes", "iterations"), 0)
    figures |= {"variables": len(circuit.edges), "rows": scip.solver.NumConstraints()}
    while True:
        yield Outcome(Status.UNKNOWN, statistics=figures)
        run.check()
        solution = scip.solve()
        figures["rounds"] += 1
        figures["nodes"] += scip.solver.nodes()
        figures["iterations"] += scip.solver.iterations()
        if solution is None:
            status = Status.IMPOSSIBLE if scip.is_infeasible else Status.UNKNOWN
            yield Outcome(status, reason="SCIP reached a limit of its own", statistics=figures)
            return
        taken = np.array(solution, np.bool_)
        cycles = circuit.cycles(circuit.edges[taken].tolist())
        tell(run, f"round {figures['rounds']:,}: {plural(len(cycles), 'cycle')}")
        if len(cycles) == 1:
            yield Outcome(Status.FOUND, cycles[0], statistics=figures)
            return
        cuts = circuit.cuts(cycles)[: len(cycles)]  # as many arcs enter a cycle as leave it
        figures["cuts"] += len(cuts)
        scip.add_rows(row(edges, least) for edges, least in cuts)
        scip.minimise(dict(enumerate((1 - taken).tolist())))


class Scip:
    """SCIP through OR-Tools. Variables take 0 or 1. They and the rows are numbered from 0."""

    def __init__(self, run: Run, ours: Mapping[str, Any], users: Mapping[str, Any] = {}) -> None:
        with run.phase("loading"):
            self.solver = run.load("ortools.linear_solver.pywraplp").Solver.CreateSolver("SCIP")
        self.variables: list[Any] = []
        configure = self.solver.SetSolverSpecificParametersAsString
        for name, value in users.items():
            if "\n" in (line := _setting(name, value)) or not configure(line):
                raise ValueError(f"SCIP has no parameter {quoted(name)} that takes {quoted(value)}")
        always = {"randomization/randomseedshift": run.seed, "misc/catchctrlc": False}
        configure("\n".join(_setting(*item) for item in {**always, **ours, **users}.items()))

    def add_variables(self, least: list[int]) -> None:
        self.variables += [self.solver.IntVar(value, 1, "") for value in least]

    def add_rows(self, rows: Iterable[Row]) -> None:
        for terms, least, most in rows:
            added = self.solver.Constraint(least, most)
            for variable, coefficient in terms.items():
                added.SetCoefficient(self.variables[variable], coefficient)

    def minimise(self, costs: dict[int, int]) -> None:
        objective = self.solver.Objective()
        for variable, cost in costs.items():
            objective.SetCoefficient(self.variables[variable], cost)

    def solve(self, seconds: float = math.inf) -> list[bool] | None:
        """The best solution at SCIP's end, or after so many seconds by its own clock."""
        solver = self.solver
        if seconds < 1e9:
            solver.SetTimeLimit(max(1, int(1000 * seconds)))
        status = solver.Solve()
        if status == solver.ABNORMAL:  # OR-Tools does not say why, and to ask more could crash it
            raise LimitReached("SCIP ran out of memory, or reached a limit of its own")
        self.is_infeasible = status == solver.INFEASIBLE
        if status not in (solver.OPTIMAL, solver.FEASIBLE):
            return None
        return [variable.solution_value() > 0.5 for variable in self.variables]


def row(variables: Iterable[int], least: float, most: float = math.inf) -> Row:
    return dict.fromkeys(variables, 1), least, most


def _setting(name: str, value: Any) -> str:
    return f"{name} = {str(value).upper() if isinstance(value, bool) else value}"
