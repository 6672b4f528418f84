"""CaDiCaL 1.9.5 through python-sat, with the clock kept: for `sat`, and for certificates."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..runtime.run import LimitReached, Progress, Run, watched
from .clauses import Clause


class Cadical:
    """One incremental solver, for a `with` block.

    It sees the clock after each `budget` of conflicts: a count, so that a seed fixes the answer.
    """

    def __init__(self, run: Run, budget: int, with_proof: bool = False) -> None:
        self.run, self.budget, self.clauses = run, budget, 0
        self.solver = run.load("pysat.solvers").Cadical195(with_proof=with_proof)
        # In the main thread, python-sat would take over Ctrl-C and leave the solver broken.
        self.thread = ThreadPoolExecutor(1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.thread.shutdown()
        self.solver.delete()

    def add(self, clauses: Iterable[Clause]) -> None:
        for clause in watched(clauses, self.run):
            self.solver.add_clause(clause)
            self.clauses += 1

    def solve(self, report: Progress, conflicts: int | None = None) -> NDArray[np.bool_] | None:
        """The value of each variable, or None if the clauses cannot hold.

        It gives up at so many `conflicts`, those of earlier calls included.
        """
        while True:
            self.run.check()
            left = self.budget
            if conflicts is not None:
                left = min(left, conflicts - self.solver.accum_stats()["conflicts"])
            if left <= 0:
                raise LimitReached(f"the budget of {conflicts:,} conflicts was spent")
            self.solver.conf_budget(left)
            satisfiable = self.thread.submit(self.solver.solve_limited).result()
            if satisfiable is not None:
                return np.array(self.solver.get_model()) > 0 if satisfiable else None
            report(f"{self.solver.accum_stats()['conflicts']:,} conflicts")

    def statistics(self) -> dict[str, int]:
        size = {"variables": self.solver.nof_vars(), "clauses": self.clauses}
        return size | dict(self.solver.accum_stats())
