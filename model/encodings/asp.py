"""The back end `asp`: clingo on the reachability encoding of `tour.lp`."""

import re
from collections.abc import Iterator
from importlib.resources import files

from ..circuit import numbered
from ..network import Ints
from ..network.arrays import build_network
from ..problem import Problem
from ..result import Outcome
from ..runtime.run import LimitReached, Run, watched
from ..values import quoted
from . import outcome_of, tell
from .digraph import Digraph, cycles_along, digraph_of
from .solver_process import SolverProcess

_MOST_THREADS = 64  # clingo's own limit


def asp(problem: Problem, run: Run) -> Outcome:
    """The parameters are the options of clingo's command line, and a flag takes True or False."""
    options = {"seed": run.seed, "parallel-mode": min(run.workers or 1, _MOST_THREADS)}
    options |= run.parameters
    words = {str(name): x if isinstance(x, bool) else str(x) for name, x in options.items()}
    with SolverProcess("clingo", run, words) as clingo:
        return outcome_of(_Search(problem, clingo, run), "clingo", "choices")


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
    def __init__(self, problem: Problem, clingo: SolverProcess, run: Run) -> None:
        self.clingo, self.run = clingo, run
        self.statistics: dict[str, int] = {}
        self.network = build_network(problem, run)
        with run.phase("building"):
            clingo.call("ground", "".join(watched(program(digraph_of(self.network, run)), run)))

    def tour(self) -> Ints | None:
        tell(self.run, "grounded; solving")
        unsatisfiable, answer, self.statistics = self.clingo.call("solve")
        tell(self.run, ", ".join(f"{value:,} {name}" for name, value in self.statistics.items()))
        if unsatisfiable:
            return None
        if answer is None:
            raise LimitReached("clingo reached a limit of its own")
        atoms = re.findall(r"(\d+),(\d+)", answer)
        cycle, *others = cycles_along({int(a) - 1: int(b) - 1 for a, b in atoms})
        if others and self.run.parameters:  # as with `supp-models`
            raise ValueError(f"with {quoted(self.run.parameters)}, clingo's answer is no tour")
        return numbered(self.network, cycle)
