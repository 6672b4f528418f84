"""Proves that no tour has fewer turns, by SCIP on a model whose linear program is nearly tight.

Each square chooses a pair of its moves, and neighbours agree on the move between them. That gives
a two-factor. While the best one that beats the tour in hand has several cycles, those are cut off.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from ..demands import ENDS_AND_MOVES, TWO_WAY
from ..network import Ints
from ..network.arrays import Network
from ..network.circuit import circuit_of, cycles_in
from ..network.lines import straight_pairs
from ..network.symmetries import symmetries_of
from ..result import Outcome, Status
from ..runtime.interruptible import interruptible
from ..runtime.run import Run, watched
from .two_factors import tour_of

HONOURS = TWO_WAY | ENDS_AND_MOVES | {"minimize=turns"}

_NOISE = 1e-4  # by which SCIP's bound may overshoot
_LAST_WORD = 0.2  # seconds before the deadline at which SCIP stops, so that its bound is heard
_SETTINGS = """
misc/catchctrlc = FALSE
presolving/maxrounds = 0
separating/maxrounds = 0
separating/maxroundsroot = 0
branching/pscost/priority = 100000
"""  # presolving, cuts and strong branching each cost more here than they save


def fewer_turns(network: Network, best: Outcome, run: Run) -> Iterator[Outcome]:
    """The prover for the driver: higher bounds and better tours, until they meet."""
    with run.phase("building"):
        model = _PairModel(network, run)
    solver, turns = model.solver, best.objective
    assert turns is not None
    while run.remaining() > 2 * _LAST_WORD:
        model.turns.SetUb(turns - 1)
        if math.isfinite(run.remaining()):
            solver.SetTimeLimit(int(1000 * min(run.remaining() - _LAST_WORD, 1e9)))
        status = interruptible(run, solver.Solve, solver.InterruptSolve)
        news = Outcome(Status.UNKNOWN, nodes=solver.nodes())
        if status not in (solver.OPTIMAL, solver.FEASIBLE):
            yield replace(news, bound=turns if status == solver.INFEASIBLE else None)
            return
        objective, cycles = solver.Objective(), model.cycles()
        news = replace(news, bound=math.ceil(objective.BestBound() - _NOISE))
        if len(cycles) == 1:
            turns, tour = round(objective.Value()), tour_of(model.circuit, cycles[0])
            news = replace(news, status=Status.FOUND, path=tour, objective=turns)
        else:
            model.cut_off(cycles)
        yield news


class _PairModel:
    def __init__(self, network: Network, run: Run) -> None:
        self.solver = solver = run.load("ortools.linear_solver.pywraplp").Solver.CreateSolver(
            "SCIP"
        )
        solver.SetSolverSpecificParametersAsString(
            f"{_SETTINGS}randomization/randomseedshift = {run.seed}"
        )
        self.circuit = circuit = circuit_of(network)
        self.symmetries = [np.append(image, network.hub) for image in symmetries_of(network)]
        self.moves = [solver.IntVar(int(required), 1, "") for required in circuit.required]
        around: dict[int, dict[int, Any]] = defaultdict(dict)
        for (a, b), move in zip(circuit.edges.tolist(), self.moves, strict=True):
            around[a][b] = around[b][a] = move
        turning = []
        for node in watched(range(network.size), run):
            pairs = {frozenset(pair): solver.BoolVar("") for pair in combinations(around[node], 2)}
            solver.Add(solver.Sum(pairs.values()) == 1)
            for to, move in around[node].items():
                solver.Add(solver.Sum(pairs[pair] for pair in pairs if to in pair) == move)
            straight = set(map(frozenset, straight_pairs(network, node)))
            turning += [pairs[p] for p in pairs if p not in straight and network.hub not in p]
        if not network.closed:
            solver.Add(solver.Sum(around[network.hub].values()) == 2)
        self.turns = solver.Add(solver.Sum(turning) >= 0)
        solver.Minimize(solver.Sum(turning))

    def cycles(self) -> list[Ints]:
        taken = [move.solution_value() > 0.5 for move in self.moves]
        return cycles_in(self.circuit.edges[taken].tolist())

    def cut_off(self, cycles: list[Ints]) -> None:
        """Two moves must leave each cycle but the longest, and each of its mirror images."""
        short = sorted(cycles, key=len)[:-1]
        for nodes in {tuple(np.sort(image[c])) for c in short for image in self.symmetries}:
            leaving = np.flatnonzero(np.isin(self.circuit.edges, nodes).sum(axis=1) == 1)
            self.solver.Add(self.solver.Sum(self.moves[move] for move in leaving) >= 2)
