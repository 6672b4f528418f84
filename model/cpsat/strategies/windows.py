"""Windows: a few nodes are routed afresh, with the rest of a tour contracted to its stretches.

A *stretch* is a path of the tour that stays whole. `Windows` improves any model's best tour in this
way. `TwoFactorRepair` makes a large tour, by merging the cycles of a two-factor where they meet.
CP-SAT makes every choice of a move in both.
"""

import heapq
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise
from typing import Any

import numpy as np

from ...circuit import circuit_of, cycles_in, needs_steps, numbered, pinned_arcs
from ...network.arrays import NONE, Ints, Network, Pair, edge, pins
from ...primitives import ENDS_AND_MOVES
from ...proofs.moves import chequered_clash
from ...quotient import has_turn_quotient, turn_quotient
from ...runtime import Run, watched
from ...runtime.run import LARGEST_SEED
from ..constraints import state_flow
from ..formulation import Formulation
from ..objective import value_of
from ..solver import Answer, Parameters, Values, load_ortools, run_solver, statistics
from .parameters import BARE, UNCUT, WHOLE_LP, WINDOW

Moves = Callable[[int], list[int]]  # the nodes that a node leads to

_LARGEST_IN_ONE_PIECE = 400
_QUOTIENT_TRIES = 12  # about every other one lifts to a single cycle
_REPAIR_HONOURS = ENDS_AND_MOVES | {"clues"}  # clues only where they merely fix arcs
FIRST_WINDOW, LAST_WINDOW = 150, 1500  # nodes; a window grows each time that it fails
_WINDOW_PARAMETERS = {**BARE, "max_number_of_conflicts": 1000}
# Deterministic seconds a node; local search cannot tell that there is no two-factor.
_TWO_FACTOR_EFFORT = 1e-3
_LOADING_EFFORT = 1.5e-6  # for each variable and constraint; to begin at all is like 1,000 more
_SMALLEST, _LEAST_EFFORT = 8, 0.03  # a window's nodes, and its deterministic seconds
_NEAR = 8  # moves of a node


def nearest(seeds: list[int], size: int, moves_of: Moves) -> list[int]:
    """About `size` nodes: the seeds, and those that are the fewest moves away."""
    window, seen = list(seeds), set(seeds)
    for node in window:
        if len(window) >= size:
            break
        window += (fresh := [v for v in moves_of(node) if v not in seen])
        seen.update(fresh)
    return window


def stretches_of(cycle: Ints, cuts: list[int]) -> list[Ints]:
    """What is left of a cycle without the moves that leave these positions."""
    return np.split(np.roll(cycle, -cuts[0] - 1), [at - cuts[0] for at in cuts[1:]])


def contracted(stretches: list[Ints], moves_of: Moves) -> list[Pair]:
    """The arcs of a circuit in which a stretch is its ends, and between them the node `~first`."""
    stretch_at = {int(each[end]): each for each in stretches for end in (0, -1)}
    arcs = []
    for node, stretch in stretch_at.items():
        own = stretch.tolist() if len(stretch) == 2 else []  # that move is the stretch itself
        arcs += [(node, v) for v in moves_of(node) if v in stretch_at and v not in own]
        if len(stretch) > 1:
            arcs += [(node, ~int(stretch[0])), (~int(stretch[0]), node)]
    return arcs


def set_circuit(constraint: Any, arcs: list[Pair], literals: Sequence[int]) -> None:
    """In bulk, and with the nodes numbered from 0, as CP-SAT would take a gap for a node."""
    tails, heads = np.unique(arcs, return_inverse=True)[1].reshape(-1, 2).T.tolist()
    constraint.clear_circuit()
    constraint.circuit.tails.extend(tails)
    constraint.circuit.heads.extend(heads)
    constraint.circuit.literals.extend(literals)


@dataclass
class Kind:
    """A kind of window. Its size follows what CP-SAT can settle, and its turns what it gains."""

    settings: Parameters
    size: float
    may_reverse: bool = True  # whether a stretch may be walked backwards
    along: bool = False  # whether it lies along a part of the tour, and not round one node
    rate: float = 0  # of its recent gains, for their effort
    due: float = 0


class Windows:
    """Searches parts of a formulation's best solution. Every rule holds, but nothing is proved."""

    def __init__(self, formulation: Formulation, run: Run, aims_at_steps: bool) -> None:
        assert formulation.objective
        self.formulation, self.run, self.random = formulation, run, random.Random(run.seed)
        self.costs = formulation.objective.whole
        self.kinds = [Kind(WINDOW, 25, along=True), Kind(WINDOW, 30), Kind(WINDOW, 30, False)]
        if not aims_at_steps:  # of which the LP says little
            linear = {**WINDOW, **WHOLE_LP, **(UNCUT if formulation.steps else {})}
            plain = [] if formulation.steps else [Kind(WINDOW, 30)]
            self.kinds = [Kind(linear, 120, False), Kind(linear, 100), *plain]
        self.searched: Counter[int] = Counter()  # how many windows each node has been in

    def improve(self, effort: float) -> Iterator[Answer]:
        """Solutions, each to be heard before the next. It stops early if they gain nothing."""
        limit, spent, gained_at = max(_LEAST_EFFORT, effort / 50), 0.0, 0.0
        while spent < min(effort, gained_at + effort / 4) and not self.run.interrupted:
            kind, best = min(self.kinds, key=lambda kind: kind.due), self.formulation.answer.values
            assert best is not None
            found, cost = self._search(kind, best, limit)
            gain = max(0, value_of(self.costs, 0, best - found))
            spent += cost
            gained_at = spent if gain else gained_at
            kind.rate = (2 * kind.rate + gain / cost) / 3
            merit = kind.rate / (max(each.rate for each in self.kinds) or 1)
            kind.due += cost / (0.15 + merit**2)
            yield Answer(found)

    def merge(self, effort: float) -> Iterator[Answer]:
        """The best solution in any number of cycles: its bound, and then its cycles made one."""
        relaxed = self.formulation.copy(self.run)
        relaxed.erase(relaxed.definitions[0][:1])  # the circuit
        state_flow(relaxed.circuit)
        settings = {**BARE, **WHOLE_LP, "max_deterministic_time": effort}
        answer = run_solver(relaxed.cp, self.run, settings, tunable=False)
        yield Answer(bound=answer.bound)
        values, spent = answer.values, 0.0
        while values is not None and spent < 2 * effort and not self.run.interrupted:
            if len(relaxed.circuit.cycles(values)) == 1:
                yield Answer(values)
                return
            values, cost = self._search(self.random.choice(self.kinds[:2]), values, _LEAST_EFFORT)
            spent += cost

    def _search(self, kind: Kind, values: Values, effort: float) -> tuple[Values, float]:
        """The solution after one window, and the effort that it took."""
        model, run = self.formulation.copy(self.run), self.run
        near = {walk: self._near(walk, values) for walk in model.walks}
        chosen = self.random.choice(model.walks)
        window = self._window(kind, chosen.circuit.cycles(values)[0].tolist(), near[chosen])
        for walk in model.walks:
            _confine(walk, values, window, near[walk], kind.may_reverse)
        model.hint_solution(Answer(values))
        before = statistics(run).get("deterministic_time", 0)
        settings = {**kind.settings, "max_deterministic_time": effort}
        answer = run_solver(model.cp, run, settings, tunable=False)
        cost = statistics(run)["deterministic_time"] - before
        kind.size *= 0.75 if not answer.settled else 1.1 if cost < effort / 3 else 1
        kind.size = min(max(_SMALLEST, kind.size), model.network.size)
        cost += _LOADING_EFFORT * (1000 + len(values) + len(model.cp.proto.constraints))
        return values if answer.values is None else answer.values[: len(values)], cost

    def _window(self, kind: Kind, cycle: list[int], near: Moves) -> list[int]:
        """Where the cycle has been searched least."""
        at = cycle.index(min(cycle, key=lambda v: self.searched[v] + 2 * self.random.random()))
        reach = int(kind.size ** self.random.random() / 2) if kind.along else 0
        window = nearest(cycle[max(0, at - reach) : at + reach + 1], round(kind.size), near)
        self.searched.update(window)
        return window

    def _near(self, walk: Formulation, values: Values) -> Moves:
        """The moves of a node: in a dense graph, only its cheapest and those that it has now."""
        circuit, edges = walk.circuit, vars(walk.circuit).get("edges", {})
        beside = defaultdict(list)
        for tail, head in circuit.pairs[values[circuit.indices] == 1].tolist():
            beside[tail].append(head)
            beside[head].append(tail)

        def cost(node: int, to: int) -> float:
            literals = {circuit.arcs[node, to].index}
            literals |= {edges[edge(node, to)].index} if edges else set()
            return sum(self.costs.get(index, 0) for index in literals) + self.random.random()

        @cache
        def near(node: int) -> list[int]:
            moves = walk.network.moves_of(node).tolist() if node < circuit.hub else []
            if len(moves) > _NEAR:
                allowed = (to for to in moves if (node, to) in circuit.arcs)
                moves = heapq.nsmallest(_NEAR, allowed, key=partial(cost, node))
            return [*{*moves, *beside[node]}]

        return near


def _confine(
    walk: Formulation, values: Values, window: list[int], near: Moves, may_reverse: bool
) -> None:
    """Let a copy of a model change only those moves of this walk that lie within the window."""
    circuit, network, constraints = walk.circuit, walk.network, walk.cp.proto.constraints
    cycles, stretches = circuit.cycles(values), []
    for cycle in cycles:
        inside = np.isin(cycle, [*window, network.hub])
        cuts = np.flatnonzero(inside & np.roll(inside, -1)).tolist()
        stretches += stretches_of(cycle, cuts or [0]) if cuts or cycle is cycles[0] else []
    literals: dict[Pair, int] = {}
    open_arcs = []
    for nodes in (each.tolist() for each in stretches if len(each) > 1):
        forth = [circuit.arc(a, b).index for a, b in pairwise(nodes)]
        back = [circuit.arc(b, a).index for a, b in pairwise(nodes)]
        first, middle, last = nodes[0], ~nodes[0], nodes[-1]
        literals |= {(first, middle): forth[0], (middle, last): forth[0]}
        literals |= {(last, middle): ~forth[0], (middle, first): ~forth[0]}
        as_now = [*forth, *(~index for index in back)]
        _demand(constraints, as_now, forth[:1] if may_reverse else [])
        _demand(constraints, [~each for each in as_now], [~forth[0]])
        open_arcs += forth + back
    left_out = np.setdiff1d(np.arange(network.size), np.concatenate(cycles))
    stretches += list(np.intersect1d(left_out, window).reshape(-1, 1))

    def moves_of(node: int) -> list[int]:
        heads = range(network.size) if node == network.hub else near(node)
        return [to for to in {*heads, network.hub, node} if (node, to) in circuit.arcs]

    arcs = contracted(stretches, moves_of)
    free = {arc: circuit.arcs[arc].index for arc in arcs if arc not in literals}
    literals |= free
    set_circuit(constraints[walk.definitions[0].start], arcs, [literals[arc] for arc in arcs])
    held = np.setdiff1d(circuit.indices, [*open_arcs, *free.values()])
    _demand(constraints, np.where(values[held], held, ~held).tolist(), [])


def _demand(constraints: Any, literals: list[int], condition: list[int]) -> None:
    constraint = constraints.add()
    constraint.enforcement_literal.extend(condition)
    constraint.bool_and.literals.extend(literals)


def repaired_tours(network: Network, run: Run, round_: int = 0) -> Iterator[Ints]:
    """Tours of a large board, made from its pieces. There may be none, which proves nothing."""
    problem = network.problem
    if network.size <= _LARGEST_IN_ONE_PIECE or needs_steps(network) or chequered_clash(problem):
        return
    first_seed = run.seed + round_ * _QUOTIENT_TRIES
    if network.suits(_REPAIR_HONOURS):
        if (path := TwoFactorRepair(network, run, first_seed).path()) is not None:
            yield path
    elif has_turn_quotient(network):
        with run.phase("building"):
            quotient = turn_quotient(network)
            smaller = quotient.as_network(run)
        for seed in range(first_seed, first_seed + _QUOTIENT_TRIES):
            if (cycle := TwoFactorRepair(smaller, run, seed).path()) is None:
                return
            if (path := quotient.lifted_tour(cycle)) is not None:
                yield path


class TwoFactorRepair:
    """Looks for a tour with given ends and moves. It may give up, and never proves anything.

    One circuit over thousands of nodes fails late, and far from the choice that doomed it. Without
    the demand for a single cycle the model is easy.
    """

    def __init__(self, network: Network, run: Run, seed: int) -> None:
        self.network, self.run, self.hub = network, run, network.hub
        self.seed = seed % LARGEST_SEED
        self.random = random.Random(self.seed)
        self._moves_of: Moves = lambda node: network.moves_of(node).tolist()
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

    def _new_model(self, size: int) -> Any:
        """One with so many literals. One by one, they would take a fifth of all the time."""
        cp = load_ortools(self.run).CpModel()
        cp.proto.merge_text_format("variables {domain: [0, 1]}" * size)
        return cp

    def _two_factor(self) -> list[Ints]:
        """Cycles that between them visit every node once; an empty list if CP-SAT finds none."""
        network = self.network
        with self.run.phase("building"):
            circuit = circuit_of(network)
            moves, kept = circuit.edges, circuit.find(np.array(list(self.kept)))
            if NONE in kept:
                return []
            cp = self._new_model(len(moves))
            _demand(cp.proto.constraints, kept.tolist(), [])
            for edges, wanted in watched(circuit.quotas(), self.run):
                linear = cp.proto.constraints.add().linear
                linear.vars.extend(edges)
                linear.coeffs.extend([1] * len(edges))
                linear.domain.extend([wanted, wanted])
        effort = {"max_deterministic_time": network.size * _TWO_FACTOR_EFFORT}
        parameters = {**BARE, "use_ls_only": True, "random_seed": self.seed, **effort}
        values = run_solver(cp, self.run, parameters).values
        return [] if values is None else cycles_in(moves[values == 1].tolist())

    def _window(self, cycle: Ints, size: int) -> list[int]:
        """About `size` nodes, as near as can be to a place where this cycle meets another."""
        own = set(cycle.tolist())
        shuffled = self.random.sample(sorted(own - {self.hub}), len(own - {self.hub}))
        centre = next((v for v in shuffled if not own.issuperset(self._moves_of(v))), shuffled[0])
        return nearest([centre], size, self._moves_of)

    def _merged(self, cycles: list[Ints], window: list[int]) -> list[Ints]:
        """The cycles, with all that make a move within the window merged, if CP-SAT sees how."""
        inside = np.zeros(self.hub + 1, np.bool_)
        inside[window] = True
        apart, pieces = [], []
        for cycle in cycles:
            onward = np.roll(cycle, -1)
            within = np.flatnonzero(inside[cycle] & inside[onward]).tolist()
            cuts = [at for at in within if edge(cycle[at], onward[at]) not in self.kept]
            if cuts:
                pieces += stretches_of(cycle, cuts)
            else:
                apart.append(cycle)
        whole = self._threaded(pieces) if len(apart) < len(cycles) - 1 else None
        return cycles if whole is None else [*apart, whole]

    def _threaded(self, pieces: list[Ints]) -> Ints | None:
        """One cycle through all the stretches."""
        piece_at = {int(piece[end]): piece for piece in pieces for end in (0, -1)}
        arcs = contracted(pieces, self._moves_of)
        with self.run.phase("building"):
            cp = self._new_model(len(arcs))
            set_circuit(cp.proto.constraints.add(), arcs, range(len(arcs)))
        values = run_solver(cp, self.run, _WINDOW_PARAMETERS).values
        if values is None:
            return None
        order = cycles_in([arcs[index] for index in np.flatnonzero(values)])[0].tolist()
        threaded = []
        for node, following in pairwise([*order, order[0]]):
            if node >= 0 and (len(piece := piece_at[node]) == 1 or following == ~piece[0]):
                threaded.append(piece if piece[0] == node else piece[::-1])
        return np.concatenate(threaded)
