"""Refutes a problem with CaDiCaL: cuts for the short cycles of each model, and then a DRAT proof.

The proof comes from a second run, because DRAT has no way to add a premise half-way.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from itertools import chain, combinations, compress, count, islice, takewhile
from typing import Any

import numpy as np

from ..circuit import cycles_in, fixed_moves
from ..network.arrays import NONE, Network, Pair, edge, pins
from ..proofs.moves import path_ends
from ..proofs.wording import nodes_of
from ..result import LARGEST_REFUTED, MOST_LITERALS, Refutation
from ..runtime import LimitReached, Run, watched
from ..values import plural
from . import Host
from .sat import Cadical, Clause, between

_CONFLICTS = 1_000  # between reports


def refute(network: Network, run: Run, *, host: Host) -> Refutation | None:
    """The refutation, or None if there is a tour after all."""
    if network.size > LARGEST_REFUTED:
        raise LimitReached(
            f"there is no witness, and a proof covers up to {LARGEST_REFUTED:,} squares"
        )
    cuts: list[list[int]] = []
    for steps in _widening_steps(network):
        encoding, clauses, literals = Encoding(network, steps), [], 0
        for clause in watched(encoding.clauses(), run):
            clauses.append(clause)
            literals += len(clause)
            if literals > MOST_LITERALS:
                raise LimitReached(f"a proof would start from more than {MOST_LITERALS:,} literals")
        [(cuts, lemmas)] = host("CaDiCaL", _search, encoding, clauses, cuts, run=run)
        if lemmas:
            return Refutation([nodes_of(network, cut) for cut in cuts], steps, lemmas)
    return None


def _search(
    encoding: Encoding, clauses: list[Clause], cuts: list[list[int]], run: Run
) -> tuple[list[list[int]], list[str] | None]:
    """Add to the cuts until no model is left, and then write the proof.

    It returns the cuts, and no proof if a single cycle or path meets these clauses.
    """
    cadical, hub = Cadical(run), encoding.hub
    cadical.add([*clauses, *map(encoding.leaving, cuts)])
    while _is_satisfiable(cadical, f"refuting: {plural(len(cuts), 'cut')}"):
        model = cadical.values()
        moves = [*compress(encoding.edges, model)]
        moves += [(node, hub) for node, end in enumerate(encoding.ends) if model[end - 1]]
        cycles = cycles_in(moves)
        if len(cycles) == 1:
            return cuts, None
        # No move leaves the longest if none leaves the others, but its cut is long and weak.
        for cycle in sorted(cycles, key=len)[:-1]:
            cuts.append(sorted(cycle[cycle != hub].tolist()))
            cadical.add([encoding.leaving(cuts[-1])])
    cadical = Cadical(run, with_proof=True)
    cadical.add([*clauses, *map(encoding.leaving, cuts)])
    _is_satisfiable(cadical, "writing the proof")
    proof = cadical.solver.get_proof()
    os.write(cadical.solver.prfile.fileno(), b"\n")  # raises if its file was cut short for room
    return cuts, [*_useful(proof), "0"]


def _useful(proof: list[str]) -> Iterator[str]:
    """The lines before the empty clause, less deletions of premises: they would be most of it."""
    lemmas = set()
    for line in takewhile(lambda line: line != "0", proof):
        clause = frozenset(line.removeprefix("d").split())
        if not line.startswith("d"):
            lemmas.add(clause)
        if clause in lemmas:
            yield line


def _widening_steps(network: Network) -> Iterator[list[int]]:
    """No steps, then ever more round the clues, then all: each costs a variable for each node."""
    yield []
    size, reach, steps = network.size, 2, set[int]()
    while network.clues and len(steps) < size:
        near = (range(step - reach, step + reach + 1) for step in pins(network))
        steps = {(step - 1) % size + 1 for step in chain(*near)}
        if 2 * len(steps) > size:
            steps = set(range(1, size + 1))
        yield sorted(steps)
        reach *= 3


def _is_satisfiable(cadical: Cadical, doing: str) -> bool:
    cadical.run.report(doing)
    while (satisfiable := cadical.solve(_CONFLICTS)) is None:
        cadical.run.report(f"{doing}, {cadical.statistics['conflicts']:,} conflicts")
    return satisfiable


class Encoding:
    """A network as clauses. The checker has its own copy, so that neither can vouch for itself.

    Variables 1, 2, ... are the `edges`. Any model gives each node two of them, an end one.
    docs/certificates.md gives the numbering of the rest, which is part of the file format.
    """

    def __init__(self, network: Network, steps: list[int]) -> None:
        self.network, self.steps, self.hub = network, steps, network.hub
        self.cuts_arcs = network.directed and network.closed
        moves_of = network.two_way.moves_of
        self.targets = [sorted(moves_of(node).tolist()) for node in range(network.size)]
        self.edges: list[Pair] = [
            (node, to) for node, targets in enumerate(self.targets) for to in targets if node < to
        ]
        self.fresh = count(1)  # the variables that are not yet in use
        self.made = dict(zip(self.edges, self._new(len(self.edges)), strict=True))
        self.ends = self._new(0 if network.closed else network.size)
        self.stands: dict[int, list[int]] = {}  # for a step, the variable of each node
        self.arcs: dict[Pair, int] = {}  # only where moves are directed

    def __getstate__(self) -> dict[str, Any]:
        """Another process only makes cuts, and a user's graph may not pickle."""
        return {**vars(self), "network": None, "fresh": None}

    def _new(self, number: int) -> list[int]:
        return list(islice(self.fresh, number))

    def _moves(self, node: int) -> list[int]:
        return [self.made[edge(node, to)] for to in self.targets[node]]

    def leaving(self, nodes: Iterable[int]) -> Clause:
        """The clause of a cut: some move leaves these nodes."""
        inside = set(nodes)
        exits = [(a, b) for a in inside for b in self.targets[a] if b not in inside]
        if self.cuts_arcs:
            return self._arcs(exits)
        return [self.made[edge(a, b)] for a, b in exits]

    def _arcs(self, pairs: Iterable[Pair]) -> list[int]:
        return [self.arcs[pair] for pair in pairs if pair in self.arcs]

    def clauses(self) -> Iterator[Clause]:
        """All but the cuts. Call it once: it makes variables as it goes."""
        network = self.network
        for node in range(network.size):
            yield from between(2, 2, self._moves(node) + self.ends[node : node + 1], self.fresh)
        if not network.closed:
            yield from between(2, 2, self.ends, self.fresh)
        yield from ([self.ends[node]] for node in path_ends(network))
        yield from ([self.made[move]] if move in self.made else [] for move in fixed_moves(network))
        if self.steps:
            yield from self._step_clauses()
        if network.directed:
            yield from self._arc_clauses()

    def _arc_clauses(self) -> Iterator[Clause]:
        network, size = self.network, self.network.size
        pairs = sorted(map(tuple, np.stack(network.arcs(), axis=1).tolist()))
        self.arcs = dict(zip(pairs, self._new(len(pairs)), strict=True))
        for (a, b), move in self.made.items():
            ways = self._arcs([(a, b), (b, a)])
            yield [-move, *ways]
            yield from ([-way, move] for way in ways)
            yield from combinations([-way for way in ways], 2)
        for node, targets in enumerate(self.targets):
            leaving = self._arcs((node, to) for to in targets)
            entering = self._arcs((to, node) for to in targets)
            yield from between(int(network.closed), 1, leaving, self.fresh)
            yield from between(int(network.closed), 1, entering, self.fresh)
            if not network.closed:
                barred = leaving * (node == network.end) + entering * (node == network.start)
                yield from ([-arc] for arc in barred)
        if network.closed and NONE not in (network.start, network.end):
            yield self._arcs([(network.end, network.start)])
        for step, here in self.stands.items():
            if there := self.stands.get(1 if network.closed and step == size else step + 1):
                for a, targets in enumerate(self.targets):
                    yield from ([-here[a], -there[b], *self._arcs([(a, b)])] for b in targets)

    def _step_clauses(self) -> Iterator[Clause]:
        size, given, stands = self.network.size, pins(self.network), self.stands
        for step in self.steps:
            stands[step] = self._new(size)
            yield from between(1, 1, stands[step], self.fresh)
            if step in given:
                yield [stands[step][given[step]]]
        for column in zip(*stands.values(), strict=True):
            yield from between(int(len(stands) == size), 1, list(column), self.fresh)
        for step in self.steps:
            yield from self._links(step, stands)

    def _links(self, step: int, stands: dict[int, list[int]]) -> Iterator[Clause]:
        """Ties a step to the one before, to the one after, and to the moves between them."""
        size, closed = self.network.size, self.network.closed
        before = step - 1 if step > 1 else size if closed else None
        after = step + 1 if step < size else 1 if closed else None
        sides = [side for side in (before, after) if side is not None]
        known = [stands[side] for side in sides if side in stands]
        for node, here in enumerate(stands[step]):
            targets = self.targets[node]
            yield from ([-here, *(side[to] for to in targets)] for side in known)
            for to, move in zip(targets, self._moves(node), strict=True):
                if after in stands:
                    yield [-here, -stands[after][to], move]
                if len(known) == len(sides):
                    yield [-here, -move, *(side[to] for side in known)]
            if not closed:
                yield [-here, self.ends[node] if step in (1, size) else -self.ends[node]]
