"""SCIP through OR-Tools: for `mip`, and for proofs of the fewest turns."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ..runtime.run import LimitReached, Run
from ..values import quoted
from .solver_process import SolverProcess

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


class Scip(SolverProcess):
    def __init__(self, run: Run, logging: bool = False) -> None:
        super().__init__("SCIP", run, logging)

    def configure(self, ours: Mapping[str, Any], users: Mapping[str, Any] = {}) -> None:
        for name, value in users.items():
            if "\n" in (line := _setting(name, value)) or not self.call("configure", line):
                raise ValueError(f"SCIP has no parameter {quoted(name)} that takes {quoted(value)}")
        always = {"randomization/randomseedshift": self.run.seed, "misc/catchctrlc": False}
        settings = {**always, **ours, **users}
        self.call("configure", "\n".join(_setting(*item) for item in settings.items()))

    def solve(self, seconds: float = math.inf) -> Answer:
        """What SCIP knows when it ends, or after so many seconds by its own clock."""
        fields = self.call("solve", max(1, int(1000 * seconds)) if seconds < 1e9 else None)
        if fields is None:  # OR-Tools does not say why
            self._child.end()
            raise LimitReached("SCIP ran out of memory, or reached a limit of its own")
        return Answer(**fields)


def _setting(name: str, value: Any) -> str:
    return f"{name} = {str(value).upper() if isinstance(value, bool) else value}"
