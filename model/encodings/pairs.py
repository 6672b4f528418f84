"""Proves that no tour has fewer turns, by SCIP on a model whose linear program is nearly tight.

Each square chooses a pair of its moves, and neighbours agree on the move between them. That gives
a two-factor. While the best one that beats the tour in hand has several cycles, those are cut off.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, compress, count

import numpy as np

from ..circuit import circuit_of, cycles_in
from ..network import Ints
from ..network.arrays import Network
from ..network.lines import straight_pairs
from ..network.symmetries import symmetries_of
from ..result import Outcome, Status
from ..runtime.run import Run, watched
from . import Host
from .mip import Row, Scip, row

_NOISE = 1e-4  # by which SCIP's bound may overshoot
_LAST_WORD = 0.2  # seconds before the deadline at which SCIP stops, so that its bound is heard
_SETTINGS = {  # presolving, cuts and strong branching each cost more here than they save
    "presolving/maxrounds": 0,
    "separating/maxrounds": 0,
    "separating/maxroundsroot": 0,
    "branching/pscost/priority": 100_000,
}


def fewer_turns(network: Network, best: Outcome, run: Run, *, host: Host) -> Iterator[Outcome]:
    """The prover for the driver: higher bounds and better tours, until they meet."""
    return host("SCIP", _search, network, best.objective, run=run)


def _search(network: Network, turns: int, run: Run) -> Iterator[Outcome]:
    scip = Scip(run, _SETTINGS)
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
    """The first variables are the circuit's edges, and the rest each square's pairs of them."""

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
