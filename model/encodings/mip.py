"""SCIP on two-factors, whose short cycles are cut off in rounds.

The back end `mip` has Dantzig, Fulkerson and Johnson's model: a variable for each move, and two
moves at each node; or for each arc, one out and one in. Each round keeps as much of the last
solution as it can. `fewer_turns` has a model of pairs, whose linear program is nearly tight.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import combinations, compress, count
from typing import Any

import numpy as np

from ..circuit import Circuit, circuit_of, cycles_in, solvers_circuit
from ..network.arrays import Ints, Network, build_network
from ..network.lines import straight_pairs
from ..network.symmetries import symmetries_of
from ..problem import Problem
from ..result import Outcome, Status
from ..runtime import LimitReached, Run, watched
from ..values import plural, quoted
from . import Host, outcome_of, tell

Row = tuple[dict[int, int], float, float]  # the coefficient of each variable, and the sum's range

_SETTINGS = {
    "limits/solutions": 1,  # the objective only steers: any solution will do
    "presolving/maxrounds": 0,  # it finds nothing here, and every round would pay for it
}
_NOISE = 1e-4  # by which SCIP's bound may overshoot
_LAST_WORD = 0.2  # seconds before the deadline at which SCIP stops, so that its bound is heard
_PAIR_SETTINGS = {  # presolving, cuts and strong branching each cost more here than they save
    "presolving/maxrounds": 0,
    "separating/maxrounds": 0,
    "separating/maxroundsroot": 0,
    "branching/pscost/priority": 100_000,
}


def mip(problem: Problem, run: Run, *, host: Host) -> Outcome:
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
        solution = scip.solve()
        figures["rounds"] += 1
        figures["nodes"] += scip.solver.nodes()
        figures["iterations"] += scip.solver.iterations()
        if solution is None:
            status = Status.IMPOSSIBLE if scip.is_infeasible else Status.UNKNOWN
            yield Outcome(status, reason="SCIP reached a limit of its own", statistics=figures)
            return
        taken = np.array(solution, np.bool_)
        cycles = circuit.cycles(circuit.edges[taken].tolist())
        tell(run, f"round {figures['rounds']:,}: {plural(len(cycles), 'cycle')}")
        if len(cycles) == 1:
            yield Outcome(Status.FOUND, cycles[0], statistics=figures)
            return
        cuts = circuit.cuts(cycles)[: len(cycles)]  # as many arcs enter a cycle as leave it
        figures["cuts"] += len(cuts)
        scip.add_rows(row(edges, least) for edges, least in cuts)
        scip.minimise(dict(enumerate((1 - taken).tolist())))


class Scip:
    """SCIP through OR-Tools. Variables take 0 or 1. They and the rows are numbered from 0."""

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

    def solve(self, seconds: float = math.inf) -> list[bool] | None:
        """The best solution at SCIP's end, or after so many seconds by its own clock."""
        solver = self.solver
        if seconds < 1e9:
            solver.SetTimeLimit(max(1, int(1000 * seconds)))
        status = solver.Solve()
        if status == solver.ABNORMAL:  # OR-Tools does not say why, and to ask more could crash it
            raise LimitReached("SCIP ran out of memory, or reached a limit of its own")
        self.is_infeasible = status == solver.INFEASIBLE
        if status not in (solver.OPTIMAL, solver.FEASIBLE):
            return None
        return [variable.solution_value() > 0.5 for variable in self.variables]


def row(variables: Iterable[int], least: float, most: float = math.inf) -> Row:
    return dict.fromkeys(variables, 1), least, most


def _setting(name: str, value: Any) -> str:
    return f"{name} = {str(value).upper() if isinstance(value, bool) else value}"


def fewer_turns(network: Network, best: Outcome, run: Run, *, host: Host) -> Iterator[Outcome]:
    """The prover for the driver: higher bounds and better tours, until they meet.

    While the best two-factor that beats the tour in hand has several cycles, those are cut off.
    """
    return host("SCIP", _search_pairs, network, best.objective, run=run)


def _search_pairs(network: Network, turns: int, run: Run) -> Iterator[Outcome]:
    scip = Scip(run, _PAIR_SETTINGS)
    with run.phase("building"):
        model = _PairModel(network, scip, run)
    while run.remaining() > 2 * _LAST_WORD:
        scip.solver.constraint(model.row_of_turns).SetUb(turns - 1)
        taken = scip.solve(run.remaining() - _LAST_WORD)
        news = Outcome(Status.UNKNOWN, nodes=scip.solver.nodes())
        if taken is None:
            yield replace(news, bound=turns if scip.is_infeasible else None)
            return
        cycles = cycles_in([*compress(model.circuit.edges.tolist(), taken)])
        news = replace(news, bound=math.ceil(scip.solver.Objective().BestBound() - _NOISE))
        if len(cycles) == 1:
            turns, tour = round(scip.solver.Objective().Value()), model.circuit.tour(cycles[0])
            news = replace(news, status=Status.FOUND, path=tour, objective=turns)
        else:
            scip.add_rows(model.cuts(cycles))
        yield news


class _PairModel:
    """Each square chooses a pair of its moves, and neighbours agree on the move between them.

    The first variables are the circuit's edges, and the rest each square's pairs of them.
    """

    def __init__(self, network: Network, scip: Scip, run: Run) -> None:
        self.circuit = circuit = circuit_of(network)
        self.symmetries = [np.append(image, network.hub) for image in symmetries_of(network)]
        around: dict[int, dict[int, int]] = defaultdict(dict)
        for move, (a, b) in enumerate(circuit.edges.tolist()):
            around[a][b] = around[b][a] = move
        least, rows, turning = circuit.required.astype(int).tolist(), [], []
        for node in watched(range(network.size), run):
            pairs = dict(zip(map(frozenset, combinations(around[node], 2)), count(len(least))))
            least += [0] * len(pairs)
            rows.append(row(pairs.values(), 1, 1))
            for to, move in around[node].items():
                rows.append(({pairs[pair]: 1 for pair in pairs if to in pair} | {move: -1}, 0, 0))
            straight = set(map(frozenset, straight_pairs(network, node)))
            turning += [pairs[p] for p in pairs if p not in straight and network.hub not in p]
        if not network.closed:
            rows.append(row(around[network.hub].values(), 2, 2))
        self.row_of_turns = len(rows)
        scip.add_variables(least)
        scip.add_rows([*rows, row(turning, 0)])
        scip.minimise(dict.fromkeys(turning, 1))

    def cuts(self, cycles: list[Ints]) -> Iterator[Row]:
        """Two moves must leave each cycle but the longest, and each of its mirror images."""
        short = sorted(cycles, key=len)[:-1]
        for nodes in {tuple(np.sort(image[c])) for c in short for image in self.symmetries}:
            leaving = np.flatnonzero(np.isin(self.circuit.edges, nodes).sum(axis=1) == 1)
            yield row(leaving.tolist(), 2)
