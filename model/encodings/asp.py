"""The back end `asp`: clingo on the reachability encoding of `tour.lp`."""

import re
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

from ..circuit import Circuit, solvers_circuit
from ..network.arrays import build_network
from ..problem import Problem
from ..result import Outcome, Status
from ..runtime import Run
from ..values import quoted
from . import Host, outcome_of, tell

_MOST_THREADS = 64  # clingo's own limit


def asp(problem: Problem, run: Run, *, host: Host) -> Outcome:
    """The parameters are the options of clingo's command line, and a flag takes True or False."""
    with run.phase("building"):
        circuit = solvers_circuit(build_network(problem, run), run, by_arcs=True)
    news = host("clingo", _search, circuit.bare(), run=run)
    return outcome_of(news, circuit, "clingo", "choices")


def program(circuit: Circuit) -> Iterator[str]:
    """The rules, and then the directed circuit as facts, with its nodes numbered from 1."""
    yield files(__package__).joinpath("tour.lp").read_text()
    yield f"\nnode(1..{circuit.size}).\n"
    arcs = (circuit.edges + 1).tolist()
    for some in circuit.outgoing():
        yield " ".join("arc({},{}).".format(*arcs[arc]) for arc in some) + "\n"
    for number, (some, _) in enumerate(circuit.demanded, 1):
        meeting = (" meets({},{},{}).".format(number, *arcs[arc]) for arc in some)
        yield f"demand({number}).{''.join(meeting)}\n"


def _search(circuit: Circuit, run: Run) -> Iterator[Outcome]:
    control = _control(run)
    with run.phase("building"):
        control.add("".join(program(circuit)))
        control.ground([("base", [])])
    tell(run, "grounded; solving")
    with control.solve(yield_=True) as solving:
        answer, result = next(map(str, solving), None), solving.get()
    ground, search = control.statistics["problem"]["lp"], control.statistics["solving"]["solvers"]
    figures = {name: int(ground[name]) for name in ("atoms", "rules")}
    figures |= {name: int(search[name]) for name in ("choices", "conflicts", "restarts")}
    tell(run, ", ".join(f"{value:,} {name}" for name, value in figures.items()))
    if answer is None:
        status = Status.IMPOSSIBLE if result.unsatisfiable else Status.UNKNOWN
        yield Outcome(status, reason="clingo reached a limit of its own", statistics=figures)
        return
    atoms = re.findall(r"(\d+),(\d+)", answer)
    cycle, *others = circuit.cycles([(int(a) - 1, int(b) - 1) for a, b in atoms])
    if others and run.parameters:  # as with `supp-models`
        raise ValueError(f"with {quoted(run.parameters)}, clingo's answer is no tour")
    yield Outcome(Status.FOUND, cycle, statistics=figures)


def _control(run: Run) -> Any:
    clingo = run.load("clingo")

    def takes(word: str) -> bool:
        try:
            clingo.Control([word])
        except RuntimeError:
            return False
        return True

    words, ours = [], {"seed": run.seed, "parallel-mode": min(run.workers or 1, _MOST_THREADS)}
    for name, value in (ours | run.parameters).items():
        flag, valued = f"--{name}", f"--{name}={value}"
        if not isinstance(value, bool) or takes(valued) or not takes(flag):
            words.append(valued)
        elif value:
            words.append(flag)
    try:
        return clingo.Control(words, lambda _, line: run.log and run.log(line.rstrip()))
    except RuntimeError as refusal:
        raise ValueError(f"clingo refuses the parameters: {refusal}") from None
