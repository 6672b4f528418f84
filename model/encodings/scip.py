"""SCIP through OR-Tools: for `mip`, and for proofs of the fewest turns."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ..runtime.run import LimitReached, Run
from ..values import quoted

Row = tuple[dict[int, int], float, float]  # the coefficient of each variable, and the sum's range


class Answer(NamedTuple):
    nodes: int
    iterations: int
    infeasible: bool = False
    taken: list[bool] | None = None  # for each variable, if there is a solution
    value: float = math.inf
    bound: float = -math.inf


def row(variables: Iterable[int], least: float, most: float = math.inf) -> Row:
    return dict.fromkeys(variables, 1), least, most


class Scip:
    """Variables take 0 or 1. They and the rows are numbered from 0, as they are added."""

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

    def solve(self, seconds: float = math.inf) -> Answer:
        """What SCIP knows when it ends, or after so many seconds by its own clock."""
        solver = self.solver
        if seconds < 1e9:
            solver.SetTimeLimit(max(1, int(1000 * seconds)))
        status = solver.Solve()
        if status == solver.ABNORMAL:  # OR-Tools does not say why, and to ask more could crash it
            raise LimitReached("SCIP ran out of memory, or reached a limit of its own")
        answer = Answer(solver.nodes(), solver.iterations(), status == solver.INFEASIBLE)
        if status not in (solver.OPTIMAL, solver.FEASIBLE):
            return answer
        taken = [variable.solution_value() > 0.5 for variable in self.variables]
        objective = solver.Objective()
        return answer._replace(taken=taken, value=objective.Value(), bound=objective.BestBound())


def _setting(name: str, value: Any) -> str:
    return f"{name} = {str(value).upper() if isinstance(value, bool) else value}"
