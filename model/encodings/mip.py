"""The back end `mip`: SCIP on Dantzig, Fulkerson and Johnson's model, with cuts added in rounds.

A variable for each move, and two moves at each node. Each short cycle of a solution gets the cut
that two moves leave it, and the next round is asked to keep as much of that solution as it can.
Where moves are directed, the variables are arcs: one out of each node, and one in.
"""

from collections.abc import Iterator

import numpy as np

from ..circuit import Circuit, solvers_circuit
from ..network.arrays import build_network
from ..problem import Problem
from ..result import Outcome, Status
from ..runtime.run import Run
from ..values import plural
from . import Host, in_process, outcome_of, tell
from .scip import Scip, row

_SETTINGS = {
    "limits/solutions": 1,  # the objective only steers: any solution will do
    "presolving/maxrounds": 0,  # it finds nothing here, and every round would pay for it
}


def mip(problem: Problem, run: Run, *, host: Host = in_process) -> Outcome:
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
        answer = scip.solve()
        figures["rounds"] += 1
        figures["nodes"] += answer.nodes
        figures["iterations"] += answer.iterations
        if answer.taken is None:
            status = Status.IMPOSSIBLE if answer.infeasible else Status.UNKNOWN
            yield Outcome(status, reason="SCIP reached a limit of its own", statistics=figures)
            return
        taken = np.array(answer.taken, np.bool_)
        cycles = circuit.cycles(circuit.edges[taken].tolist())
        tell(run, f"round {figures['rounds']:,}: {plural(len(cycles), 'cycle')}")
        if len(cycles) == 1:
            yield Outcome(Status.FOUND, cycles[0], statistics=figures)
            return
        cuts = circuit.cuts(cycles)[: len(cycles)]  # as many arcs enter a cycle as leave it
        figures["cuts"] += len(cuts)
        scip.add_rows(row(edges, least) for edges, least in cuts)
        scip.minimise(dict(enumerate((1 - taken).tolist())))
