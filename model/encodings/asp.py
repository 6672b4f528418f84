"""The back end `asp`: clingo on the reachability encoding of `tour.lp`."""

import re
from collections.abc import Iterator
from functools import partial
from importlib.resources import files
from typing import Any

import numpy as np

from ..network import Ints
from ..network.arrays import build_network
from ..network.circuit import numbered
from ..problem import Problem
from ..result import Outcome
from ..runtime.interruptible import interruptible
from ..runtime.run import LimitReached, Run
from ..values import quoted
from . import outcome_of, tell
from .digraph import Digraph, digraph_of

_MOST_THREADS = 64  # clingo's own limit


def asp(problem: Problem, run: Run) -> Outcome:
    return outcome_of(_Search(problem, run), "clingo", "choices")


def program(digraph: Digraph) -> Iterator[str]:
    """The rules, and then the digraph as facts, with its nodes numbered from 1."""
    yield files(__package__).joinpath("tour.lp").read_text()
    yield f"\nnode(1..{digraph.size}).\n"
    arcs = (digraph.arcs + 1).tolist()
    for some in digraph.outgoing:
        yield " ".join("arc({},{}).".format(*arcs[arc]) for arc in some) + "\n"
    for number, some in enumerate(digraph.demanded, 1):
        meeting = (" meets({},{},{}).".format(number, *arcs[arc]) for arc in some)
        yield f"demand({number}).{''.join(meeting)}\n"


class _Search:
    def __init__(self, problem: Problem, run: Run) -> None:
        self.run, self.control = run, _control(run)
        self.statistics: dict[str, int] = {}
        self.network = build_network(problem, run)
        with run.phase("building"):
            text = "".join(program(digraph_of(self.network, run)))
            interruptible(run, lambda: self._ground(text), lambda: None)

    def _ground(self, text: str) -> None:
        self.control.add(text)
        self.control.ground([("base", [])])

    def tour(self) -> Ints | None:
        tell(self.run, "grounded; solving")
        answers: list[str] = []

        def keep_and_stop(model: object) -> bool:
            answers.append(str(model))
            return False

        solving = partial(self.control.solve, on_model=keep_and_stop)
        result = interruptible(self.run, solving, self.control.interrupt)
        self._take_statistics()
        if result.unsatisfiable:
            return None
        if not answers:
            raise LimitReached("clingo reached a limit of its own")
        following = {int(a) - 1: int(b) - 1 for a, b in re.findall(r"(\d+),(\d+)", answers[0])}
        cycle = [0]
        while following[cycle[-1]] != 0:
            cycle.append(following[cycle[-1]])
        return numbered(self.network, np.array(cycle, np.int32))

    def _take_statistics(self) -> None:
        figures = self.control.statistics
        program, solvers = figures["problem"]["lp"], figures["solving"]["solvers"]
        self.statistics = {name: int(program[name]) for name in ("atoms", "rules")}
        self.statistics |= {
            name: int(solvers[name]) for name in ("choices", "conflicts", "restarts")
        }
        tell(self.run, ", ".join(f"{value:,} {name}" for name, value in self.statistics.items()))


def _control(run: Run) -> Any:
    """clingo, with the parameters as the options of its command line."""
    clingo = run.load("clingo")
    options = {"seed": run.seed, "parallel-mode": min(run.workers or 1, _MOST_THREADS)}
    options |= run.parameters

    def hear(_: object, message: str) -> None:
        if run.log:
            run.log(message.rstrip())

    try:
        return clingo.Control([f"--{name}={value}" for name, value in options.items()], hear)
    except RuntimeError as error:
        raise ValueError(
            f"clingo refuses the parameters {quoted(run.parameters)}: {error}"
        ) from None
