"""CaDiCaL 1.9.5 through python-sat: for `sat`, and for certificates."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from ..runtime.run import LimitReached, Progress, Run
from .clauses import Clause
from .solver_process import SolverProcess


class Cadical(SolverProcess):
    """One incremental solver.

    It reports after each `stint` of conflicts: a count, so that a seed fixes the answer.
    """

    def __init__(
        self, run: Run, stint: int, options: Mapping[str, int] = {}, with_proof: bool = False
    ) -> None:
        super().__init__("CaDiCaL", run, options, with_proof)
        self.stint = stint
        self.statistics = {"variables": 0, "clauses": 0, "conflicts": 0}

    def add(self, clauses: Iterable[Clause]) -> None:
        self.statistics["clauses"] += self.feed("add", clauses)

    def solve(self, report: Progress, conflicts: int | None = None) -> NDArray[np.bool_] | None:
        """The value of each variable, or None if the clauses cannot hold.

        It gives up at so many `conflicts`, those of earlier calls included.
        """
        while True:
            left = self.stint if conflicts is None else conflicts - self.statistics["conflicts"]
            if left <= 0:
                raise LimitReached(f"the budget of {conflicts:,} conflicts was spent")
            satisfiable, values, figures = self.call("solve", min(left, self.stint))
            self.statistics |= figures
            if satisfiable is not None:
                return np.frombuffer(values, np.bool_) if satisfiable else None
            report(f"{self.statistics['conflicts']:,} conflicts")
