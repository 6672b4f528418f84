"""The script that a solver's process runs: see `solver_process`. It imports nothing of ours.

A request on standard input is a pickled method's name and arguments. Standard output carries
whatever the solver prints, and after each call `REPLY` and a pickled pair: the value or the error,
and the processor time so far.
"""

import os
import pickle
import signal
import sys
import threading
from queue import SimpleQueue
from time import process_time
from typing import Any

REPLY = b"\0\n"


class CaDiCaL:
    def __init__(self, options: dict[str, int], with_proof: bool) -> None:
        from pysat.solvers import Cadical195

        self.solver = Cadical195(with_proof=with_proof)
        self.solver.configure(options)

    def add(self, clauses: list[list[int]]) -> None:
        for clause in clauses:
            self.solver.add_clause(clause)

    def solve(self, conflicts: int) -> tuple[bool | None, bytes, dict[str, int]]:
        """Whether the clauses can hold, if that is known; each variable's value; statistics."""
        self.solver.conf_budget(conflicts)
        satisfiable = self.solver.solve_limited()
        values = bytes([literal > 0 for literal in self.solver.get_model()] if satisfiable else [])
        figures = {"variables": self.solver.nof_vars(), **self.solver.accum_stats()}
        return satisfiable, values, figures

    def proof(self) -> list[str]:
        return list(self.solver.get_proof())


class SCIP:
    """Variables take 0 or 1. They and the rows are numbered from 0, as they are added."""

    def __init__(self, logging: bool) -> None:
        from ortools.linear_solver import pywraplp

        self.solver = pywraplp.Solver.CreateSolver("SCIP")
        self.variables: list[Any] = []
        if logging:
            self.solver.EnableOutput()

    def configure(self, settings: str) -> bool:
        return bool(self.solver.SetSolverSpecificParametersAsString(settings))

    def add_variables(self, least: list[int]) -> None:
        self.variables += [self.solver.IntVar(value, 1, "") for value in least]

    def add_rows(self, rows: list[tuple[dict[int, int], float, float]]) -> None:
        for terms, least, most in rows:
            row = self.solver.Constraint(least, most)
            for variable, coefficient in terms.items():
                row.SetCoefficient(self.variables[variable], coefficient)

    def limit_row(self, row: int, most: int) -> None:
        self.solver.constraint(row).SetUb(most)

    def minimise(self, costs: dict[int, int]) -> None:
        objective = self.solver.Objective()
        for variable, cost in costs.items():
            objective.SetCoefficient(self.variables[variable], cost)

    def solve(self, milliseconds: int | None) -> dict[str, Any] | None:
        """The fields of a `scip.Answer`, or None if SCIP gave up."""
        solver = self.solver
        if milliseconds is not None:
            solver.SetTimeLimit(milliseconds)
        status = solver.Solve()
        if status == solver.ABNORMAL:  # if memory ran out, to ask for statistics would crash it
            return None
        answer = {"nodes": solver.nodes(), "iterations": solver.iterations()}
        if status not in (solver.OPTIMAL, solver.FEASIBLE):
            return answer | {"infeasible": status == solver.INFEASIBLE}
        taken = [variable.solution_value() > 0.5 for variable in self.variables]
        objective = solver.Objective()
        return answer | {"taken": taken, "value": objective.Value(), "bound": objective.BestBound()}


class Clingo:
    def __init__(self, options: dict[str, str | bool]) -> None:
        import clingo

        def takes(word: str) -> bool:
            try:
                clingo.Control([word])
            except RuntimeError:
                return False
            return True

        words = []
        for name, value in options.items():
            flag, valued = f"--{name}", f"--{name}={value}"
            if not isinstance(value, bool) or takes(valued) or not takes(flag):
                words.append(valued)
            elif value:
                words.append(flag)
        try:
            self.control = clingo.Control(words, lambda _, line: print(line.rstrip(), flush=True))
        except RuntimeError as refusal:
            raise ValueError(f"clingo refuses the parameters: {refusal}") from None

    def ground(self, program: str) -> None:
        self.control.add(program)
        self.control.ground([("base", [])])

    def solve(self) -> tuple[bool, str | None, dict[str, int]]:
        """Whether there is no answer set; the first, if one was found; statistics."""
        answers = []

        def keep_and_stop(model: object) -> bool:
            answers.append(str(model))
            return False

        result = self.control.solve(on_model=keep_and_stop)
        found = self.control.statistics
        program, search = found["problem"]["lp"], found["solving"]["solvers"]
        figures = {name: int(program[name]) for name in ("atoms", "rules")}
        figures |= {name: int(search[name]) for name in ("choices", "conflicts", "restarts")}
        return bool(result.unsatisfiable), next(iter(answers), None), figures


_SOLVERS = {"CaDiCaL": CaDiCaL, "SCIP": SCIP, "clingo": Clingo}


def _serve(requests: SimpleQueue[tuple[str, Any]]) -> None:
    """A solver's name, in the place of a method's, begins a new job."""
    solver = None
    try:
        while True:
            name, arguments = requests.get()
            try:
                if name in _SOLVERS:
                    solver, reply = _SOLVERS[name](*arguments), None
                else:
                    reply = getattr(solver, name)(*arguments)
            except Exception as error:
                reply = error
            sys.stdout.buffer.write(REPLY + pickle.dumps((reply, process_time())))
            sys.stdout.buffer.flush()
    finally:
        os._exit(1)


def _main() -> None:
    """This thread only listens, so that the process ends with its parent, even in a solve.

    Ctrl-C is the parent's to answer, and in the main thread python-sat would take it over.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    requests: SimpleQueue[tuple[str, Any]] = SimpleQueue()
    try:
        threading.Thread(target=_serve, args=[requests]).start()
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(1)


if __name__ == "__main__":
    _main()
