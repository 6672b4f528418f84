"""Checks many tours of one problem at once."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from ..places import Move
from ..primitives import SYMMETRY
from ..problem import Problem, shared_graph, tour_length, unlisted
from ..runtime import PAUSED, Run, drive
from ..squares import Node
from ..tour import Tour
from .demands import barred_arcs, pinned_steps
from .geometry import are_moves, are_symmetric
from .tour_check import has_graph, verify
from .verdict import CheckFailed

Paths = NDArray[np.int32]  # a row for each tour: places in the list of the squares or nodes
Flags = NDArray[np.bool_]
Longs = NDArray[np.int64]

SOUND, FAULTY = 1, 2
LARGEST_TABLE = 1024  # nodes; on more, the moves go by coordinates, or by a graph one at a time
_PIECE = 1 << 15  # steps
# Other demands are left to `verify`.
_TESTED = {
    *("start", "end", "closed", "clues", "required", "forbidden", "one_way", "via"),
    *("optional", "length", "longest", "strictly_open", *SYMMETRY),
}


def are_walks(
    paths: NDArray[np.uint32], legal: Flags, seen_in: Longs, done: Longs, budget: int
) -> int:
    """The first `done[0]` paths repeat no node, and keep to the table of moves if there is one."""
    length = paths.shape[1]
    stop = min(len(paths), done[0] + 1 + budget // length)
    for row in range(done[0], stop):
        before = paths[row, 0]
        seen_in[before] = row
        for at in range(1, length):
            node = paths[row, at]
            if seen_in[node] == row or (len(legal) and not legal[before, node]):
                return FAULTY
            seen_in[node], before = row, node
    done[0] = stop
    return SOUND if stop == len(paths) else PAUSED


class BatchChecker:
    """Takes tours as rows of numbers: a board's squares row by row, a graph's nodes in order."""

    def __init__(self, problem: Problem, run: Run) -> None:
        self.problem, self.run = problem, run
        self.nodes: list[Node] = list(problem.board or problem.graph)
        self.numbers = {node: number for number, node in enumerate(self.nodes)}
        self.squares = np.array(self.nodes if problem.board else [], np.int32)
        self.has_table = problem.size <= LARGEST_TABLE
        self.in_bulk = not unlisted(_TESTED, problem)
        self.attacks = self._attacks() if self.has_table else np.zeros((0, 0), np.bool_)
        self.barred = self._keys(barred_arcs(problem))
        # The demands that name a square see to it that it is visited.
        self.needed = None
        if isinstance(problem.optional, tuple) and problem.optional:
            self.needed = np.ones(problem.size, np.bool_)
            self.needed[[self.numbers[node] for node in problem.optional]] = False

    def check(self, paths: Paths, engine: str) -> Paths:
        """The paths, if every one answers the problem. Otherwise CheckFailed names a fault."""
        problem, size = self.problem, self.problem.size
        fits = paths.ndim == 2 and paths.shape[1] == (tour_length(problem) or paths.shape[1] or 1)
        unsigned = paths.view(f"u{paths.itemsize}")  # a negative number reads as huge
        if not fits or unsigned.max(initial=0) >= size:
            raise CheckFailed(f"{engine} returned something that is no walk of the right length")
        in_bulk = self.in_bulk and (self.has_table or not has_graph(problem))
        if not in_bulk or not all(np.all(test) for test in self._tests(paths)):
            for path in paths:
                if not (verdict := verify(self.problem, self.tour(path))):
                    raise CheckFailed(f"{engine} returned a wrong tour: {verdict.fault}")
        return paths

    def tour(self, path: Paths) -> Tour:
        if self.problem.board:
            return Tour(self.problem.board, self.squares[path])
        return Tour(self.problem.graph, [self.nodes[number] for number in path.tolist()])

    def coordinates(self, paths: Paths) -> NDArray[np.int32]:
        """The squares of checked paths. numpy copies its indices, so it gets a few at a time."""
        squares = np.empty((*paths.shape, self.squares.shape[1]), np.int32)
        rows = 1 + _PIECE // paths.shape[1]
        for low in range(0, len(paths), rows):
            self.squares.take(paths[low : low + rows], 0, squares[low : low + rows], mode="clip")
        return squares

    def _attacks(self) -> Flags:
        """For each pair of nodes, whether both the coordinates and the graph make it a move."""
        problem, size = self.problem, self.problem.size
        legal = np.ones((size, size), np.bool_)
        if problem.board:
            legal &= are_moves(problem.board, self.squares[:, None], self.squares)
        if has_graph(problem):
            graph, edges = shared_graph(problem), np.zeros_like(legal)
            for a, b in graph.edges:
                edges[self.numbers[a], self.numbers[b]] = True
            legal &= edges if graph.is_directed() else edges | edges.T
        return legal

    def _keys(self, arcs: Iterable[Move]) -> Longs:
        size, numbers = self.problem.size, self.numbers
        return np.array([numbers[a] * size + numbers[b] for a, b in arcs], np.int64)

    def _attack(self, tails: Paths, heads: Paths) -> Flags:
        if self.has_table:
            return self.attacks[tails, heads]
        assert self.problem.board
        return are_moves(self.problem.board, self.squares[tails], self.squares[heads])

    def _tests(self, paths: Paths) -> Iterator[Flags | bool]:
        """Each is true throughout if the tours are right, and may rely on those before it."""
        problem, length = self.problem, paths.shape[1]
        unsigned = np.ascontiguousarray(paths, np.int32).view(np.uint32)
        arguments = unsigned, self.attacks, np.full(problem.size, -1), np.zeros(1, np.int64)
        yield drive(are_walks, *arguments, run=self.run, work=4 * paths.size) == SOUND
        if not self.has_table:
            yield self._attack(paths[:, :-1], paths[:, 1:])
        if problem.closed:
            yield self._attack(paths[:, -1], paths[:, 0]) & (length >= 3)
        if problem.strictly_open:
            yield ~self._attack(paths[:, -1], paths[:, 0])
        for step, node in pinned_steps(problem, length):
            yield step <= length and paths[:, step - 1] == self.numbers[node]
        if len(self.barred) or problem.required:
            made = paths.astype(np.int64) * problem.size + np.roll(paths, -1, axis=1)
            made = made if problem.closed else made[:, :-1]
            yield np.isin(made, self.barred, invert=True)
            for a, b in problem.required:
                yield np.asarray(np.isin(made, self._keys([(a, b), (b, a)])).any(axis=1))
        if self.needed is not None:
            yield self.needed[paths].sum(axis=1) == self.needed.sum()
        if problem.via:
            via = [self.numbers[node] for node in problem.via]
            yield np.array_equal(paths[np.isin(paths, via)], np.tile(via, len(paths)))
        if problem.board and problem.symmetry:
            walks = self.coordinates(paths)
            yield are_symmetric(problem.board, problem.symmetry, walks, problem.closed)
