"""The CP-SAT back ends. Neither leans on any search of ours."""

from ..network import build_network
from ..problem import Problem
from ..result import Outcome
from ..run import Run
from .formulation import Formulation
from .solver import run_solver


def tuned(problem: Problem, run: Run) -> Outcome:
    """The formulation and the parameters that suit the question."""
    return textbook(problem, run)


def textbook(problem: Problem, run: Run) -> Outcome:
    """`add_circuit` on every arc, with CP-SAT's default parameters."""
    network = build_network(problem, run)
    with run.phase("building"):
        formulation = Formulation(network, run)
    return formulation.outcome(run_solver(formulation.circuit.cp, run, {}), run)
