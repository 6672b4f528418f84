"""Checks many tours of one problem at once."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..demands import ENDS_AND_MOVES, SYMMETRY, TWO_WAY
from ..problem import Problem, honours, shared_graph
from ..runtime.kernels import PAUSED, drive
from ..runtime.run import Run
from ..squares import Node
from ..tour import Tour
from .geometry import are_moves
from .symmetries import are_symmetric
from .tour_check import has_graph, verify
from .verdict import CheckFailed

Paths = NDArray[np.int32]  # a row for each tour: places in the list of the squares or nodes
Flags = NDArray[np.bool_]

SOUND, FAULTY = 1, 2
LARGEST_TABLE = 1024  # nodes; longer tours are checked one by one
# Other demands are left to `verify`.
_TESTED = TWO_WAY | ENDS_AND_MOVES | SYMMETRY | {"clues", "strictly_open"}


def number_steps(
    paths: NDArray[np.uint32],
    legal: Flags,
    steps: NDArray[np.int16],
    done: NDArray[np.int64],
    budget: int,
) -> int:
    """Enter each node's step, from 1. The first `done[0]` paths are legal and repeat no node."""
    size = paths.shape[1]
    stop = min(len(paths), done[0] + 1 + budget // size)
    for row in range(done[0], stop):
        before = paths[row, 0]
        steps[row, before] = 1
        for at in range(1, size):
            node = paths[row, at]
            if steps[row, node] or not legal[before, node]:
                return FAULTY
            steps[row, node], before = at + 1, node
    done[0] = stop
    return SOUND if stop == len(paths) else PAUSED


class BatchChecker:
    """Takes tours as rows of numbers: a board's squares row by row, a graph's nodes in order."""

    def __init__(self, problem: Problem, run: Run) -> None:
        self.problem, self.run = problem, run
        self.nodes: list[Node] = list(problem.board or problem.graph)
        self.numbers = {node: number for number, node in enumerate(self.nodes)}
        self.squares = np.array(self.nodes if problem.board else [], np.int32)
        in_bulk = problem.size <= LARGEST_TABLE and honours(_TESTED, problem)
        self.attacks = self._attacks() if in_bulk else None

    def check(self, paths: Paths, engine: str) -> Paths:
        """The paths, if every one answers the problem. Otherwise CheckFailed names a fault."""
        size = self.problem.size
        if paths.shape[1:] != (size,) or paths.min(initial=0) < 0 or paths.max(initial=0) >= size:
            raise CheckFailed(f"{engine} returned something that is no walk over all the nodes")
        if self.attacks is None or not all(test.all() for test in self._tests(paths, self.attacks)):
            for path in paths:
                if not (verdict := verify(self.problem, self.tour(path))):
                    raise CheckFailed(f"{engine} returned a wrong tour: {verdict.fault}")
        return paths

    def tour(self, path: Paths) -> Tour:
        if self.problem.board:
            return Tour(self.problem.board, self.squares[path])
        return Tour(self.problem.graph, [self.nodes[number] for number in path.tolist()])

    def _attacks(self) -> Flags:
        """For each pair of nodes, whether both the coordinates and the graph make it a move."""
        problem, size = self.problem, self.problem.size
        legal = np.ones((size, size), np.bool_)
        if problem.board:
            legal &= are_moves(problem.board, self.squares[:, None], self.squares)
        if has_graph(problem):
            edges = np.zeros_like(legal)
            for a, b in shared_graph(problem).edges:
                edges[self.numbers[a], self.numbers[b]] = True
            legal &= edges | edges.T
        return legal

    def _tests(self, paths: Paths, legal: Flags) -> Iterator[Flags]:
        """Arrays that are true throughout if the tours are right."""
        problem, (count, size) = self.problem, paths.shape
        steps = np.zeros((count, size), np.int16)
        arguments = (
            np.ascontiguousarray(paths, np.int32).view(np.uint32),
            legal,
            steps,
            np.zeros(1, np.int64),
        )
        yield np.array(drive(number_steps, *arguments, run=self.run, work=4 * paths.size) == SOUND)
        if problem.closed:
            yield legal[paths[:, -1], paths[:, 0]] & (size >= 3)
        for step, node in [(1, problem.start), (size, problem.end), *problem.clues.items()]:
            if node is not None:
                yield steps[:, self.numbers[node]] == step
        for moves, wanted in (problem.required, True), (problem.forbidden, False):
            for a, b in moves:
                yield self._joined(steps[:, self.numbers[a]], steps[:, self.numbers[b]]) == wanted
        if problem.strictly_open:
            yield ~legal[paths[:, -1], paths[:, 0]]
        if problem.board and problem.symmetry:
            yield are_symmetric(
                problem.board, self.squares[paths], problem.symmetry, problem.closed
            )

    def _joined(self, steps: NDArray[np.int16], others: NDArray[np.int16]) -> Flags:
        apart = np.abs(steps - others)
        return np.asarray((apart == 1) | ((apart == self.problem.size - 1) & self.problem.closed))
