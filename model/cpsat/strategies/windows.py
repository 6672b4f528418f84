"""A large tour from many small models: a two-factor, and then its repair into one cycle.

One circuit over thousands of nodes fails late, and far from the choice that doomed it. Without the
demand for a single cycle the model is easy, and cycles that meet can be merged where they meet.
CP-SAT makes every choice of a move in both stages.
"""

import random
from itertools import pairwise
from typing import Any

import numpy as np

from ...circuit import circuit_of, cycles_in, numbered, pinned_arcs
from ...network import NONE, Ints
from ...network.arrays import Network, edge, pins
from ...primitives import ENDS_AND_MOVES
from ...runtime.run import Run, watched
from ..solver import Parameters, Values, load_ortools, run_solver
from .parameters import BARE

REPAIR_HONOURS = ENDS_AND_MOVES | {"clues"}  # clues only where they merely fix arcs
FIRST_WINDOW, LAST_WINDOW = 150, 1500  # nodes; a window grows each time that it fails
_WINDOW_PARAMETERS = {**BARE, "max_number_of_conflicts": 1000}
# Deterministic seconds a node; local search cannot tell that there is no two-factor.
_TWO_FACTOR_EFFORT = 1e-3


class TwoFactorRepair:
    """Looks for a tour with given ends and moves. It may give up, and never proves anything."""

    def __init__(self, network: Network, run: Run, seed: int) -> None:
        self.network, self.run, self.hub = network, run, network.hub
        self.random = random.Random(seed)
        self.seed, self.branches = seed, 0
        self.cp_model = load_ortools(run)
        self.kept = {edge(*move) for move in (*network.required.tolist(), *pinned_arcs(network))}

    def path(self) -> Ints | None:
        cycles, size = self._two_factor(), FIRST_WINDOW
        while len(cycles) > 1 and size <= LAST_WINDOW:
            fewer = self._merged(cycles, self._window(min(cycles, key=len), size))
            size = FIRST_WINDOW if len(fewer) < len(cycles) else size * 5 // 4
            cycles = fewer
            self.run.report(f"{len(cycles):,} cycles left to merge")
        if len(cycles) != 1:
            return None
        path = numbered(self.network, cycles[0])
        fits = all(path[step - 1] == node for step, node in pins(self.network).items())
        return path if fits else numbered(self.network, cycles[0][::-1])

    def _new_model(self, size: int) -> list[Any]:
        """Leave `cp` with so many literals, and no constraint."""
        self.cp = self.cp_model.CpModel()
        boolean = self.cp_model.Domain(0, 1)  # `new_bool_var` would make one for each literal
        return [self.cp.new_int_var_from_domain(boolean, "") for _ in range(size)]

    def _solution(self, parameters: Parameters) -> Values | None:
        answer = run_solver(self.cp, self.run, parameters)
        self.branches += answer.branches
        return answer.values

    def _two_factor(self) -> list[Ints]:
        """Cycles that between them visit every node once; an empty list if CP-SAT finds none."""
        network = self.network
        with self.run.phase("building"):
            circuit = circuit_of(network)
            moves, kept = circuit.edges, circuit.find(np.array(list(self.kept)))
            if NONE in kept:
                return []
            made = self._new_model(len(moves))
            self.cp.add_bool_and([made[move] for move in kept])
            for edges, wanted in watched(circuit.quotas(), self.run):
                self.cp.add(self.cp_model.LinearExpr.sum([made[move] for move in edges]) == wanted)
        effort = {"max_deterministic_time": network.size * _TWO_FACTOR_EFFORT}
        values = self._solution({**BARE, "use_ls_only": True, "random_seed": self.seed, **effort})
        return [] if values is None else cycles_in(moves[values == 1].tolist())

    def _window(self, cycle: Ints, size: int) -> list[int]:
        """About `size` nodes, as near as can be to a place where this cycle meets another."""
        own = set(cycle.tolist())
        moves_of = self.network.moves_of
        shuffled = self.random.sample(sorted(own - {self.hub}), len(own - {self.hub}))
        window = [next((v for v in shuffled if not own.issuperset(moves_of(v))), shuffled[0])]
        seen = set(window)
        for node in window:
            if len(window) >= size:
                break
            window += (fresh := [v for v in moves_of(node).tolist() if v not in seen])
            seen.update(fresh)
        return window

    def _merged(self, cycles: list[Ints], window: list[int]) -> list[Ints]:
        """The cycles, with all that make a move within the window merged, if CP-SAT sees how."""
        inside = np.zeros(self.hub + 1, np.bool_)
        inside[window] = True
        apart, pieces = [], []
        for cycle in cycles:
            onward = np.roll(cycle, -1)
            within = np.flatnonzero(inside[cycle] & inside[onward]).tolist()
            cuts = [at + 1 for at in within if edge(cycle[at], onward[at]) not in self.kept]
            if cuts:
                pieces += np.split(np.roll(cycle, -cuts[0]), [at - cuts[0] for at in cuts[1:]])
            else:
                apart.append(cycle)
        whole = self._threaded(pieces) if len(apart) < len(cycles) - 1 else None
        return cycles if whole is None else [*apart, whole]

    def _threaded(self, pieces: list[Ints]) -> Ints | None:
        """One cycle through all the paths. In the model, a path is its ends and a node between."""
        piece_at = {int(piece[end]): piece for piece in pieces for end in (0, -1)}
        arcs = []
        for node, piece in piece_at.items():
            arcs += [(node, v) for v in self.network.moves_of(node).tolist() if v in piece_at]
            if len(piece) > 1:
                arcs += [(node, ~int(piece[0])), (~int(piece[0]), node)]
        with self.run.phase("building"):
            tails, heads = np.unique(arcs, return_inverse=True)[1].reshape(-1, 2).T.tolist()
            literals = self._new_model(len(arcs))
            self.cp.add_circuit(list(zip(tails, heads, literals, strict=True)))
        values = self._solution(_WINDOW_PARAMETERS)
        if values is None:
            return None
        order = cycles_in([arcs[index] for index in np.flatnonzero(values)])[0].tolist()
        threaded = []
        for node, following in pairwise([*order, order[0]]):
            if node >= 0 and (len(piece := piece_at[node]) == 1 or following == ~piece[0]):
                threaded.append(piece if piece[0] == node else piece[::-1])
        return np.concatenate(threaded)
