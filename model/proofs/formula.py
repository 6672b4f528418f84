"""A network as the clauses of a certificate. The checker has its own copy, so neither can vouch.

docs/certificates.md gives the numbering of the variables, which is part of the file format.
"""

from collections.abc import Iterable, Iterator
from itertools import combinations

from ..network.arrays import Network, Pair, edge, pins
from ..network.circuit import fixed_moves
from .degrees import path_ends

Clause = list[int]

_LONGEST_DIRECT_SUM = 8


class Encoding:
    """Variables 1, 2, ... are the `edges`. Any model gives each node two of them, an end one."""

    def __init__(self, network: Network, steps: list[int]) -> None:
        self.network, self.steps = network, steps
        self.targets = [sorted(network.moves_of(node).tolist()) for node in range(network.size)]
        self.edges: list[Pair] = [
            (node, to) for node, targets in enumerate(self.targets) for to in targets if node < to
        ]
        self.variables = 0
        self.made = dict(zip(self.edges, self._new(len(self.edges)), strict=True))
        self.ends = self._new(0 if network.closed else network.size)

    def _new(self, number: int) -> list[int]:
        self.variables += number
        return list(range(self.variables - number + 1, self.variables + 1))

    def _moves(self, node: int) -> list[int]:
        return [self.made[edge(node, to)] for to in self.targets[node]]

    def leaving(self, nodes: Iterable[int]) -> Clause:
        """The clause of a cut: some move leaves these nodes."""
        inside = set(nodes)
        return [self.made[edge(a, b)] for a in inside for b in self.targets[a] if b not in inside]

    def clauses(self) -> Iterator[Clause]:
        """All but the cuts. Call it once: it makes variables as it goes."""
        network = self.network
        for node in range(network.size):
            yield from self._between(2, 2, self._moves(node) + self.ends[node : node + 1])
        if not network.closed:
            yield from self._between(2, 2, self.ends)
        yield from ([self.ends[node]] for node in path_ends(network))
        yield from ([self.made[move]] if move in self.made else [] for move in fixed_moves(network))
        if self.steps:
            yield from self._step_clauses()

    def _step_clauses(self) -> Iterator[Clause]:
        size, given = self.network.size, pins(self.network)
        stands: dict[int, list[int]] = {}  # for a step, the variable of each node
        for step in self.steps:
            stands[step] = self._new(size)
            yield from self._between(1, 1, stands[step])
            if step in given:
                yield [stands[step][given[step]]]
        for column in zip(*stands.values(), strict=True):
            yield from self._between(int(len(stands) == size), 1, list(column))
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

    def _between(self, least: int, most: int, literals: list[int]) -> Iterator[Clause]:
        """Bounds the number of true literals. `least` is 0, or the same as `most`."""
        if len(literals) <= _LONGEST_DIRECT_SUM:
            yield from ([-each for each in group] for group in combinations(literals, most + 1))
            yield from map(list, combinations(literals, max(0, len(literals) + 1 - least)))
            return
        tally = self._new(most)  # in unary: the number of true literals so far
        yield from ([-digit] for digit in tally)
        for literal in literals:
            old, tally = tally, self._new(most)
            yield from ([-literal, tally[0]], [-literal, -old[-1]])
            for was, now in zip(old, tally, strict=True):
                yield from ([-was, now], [was, literal, -now])
            for lower, now in zip(old, tally[1:], strict=False):
                yield from ([-lower, -literal, now], [lower, -now])
        if least:
            yield [tally[-1]]
