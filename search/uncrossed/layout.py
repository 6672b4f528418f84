"""A board in the order of the sweep: its moves, which of them cross, and each square's choices."""

from collections import defaultdict
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ...model.network import NONE, Ints
from ...model.network.arrays import Network, edge
from ...model.network.connectivity import colouring
from ...model.network.lines import crossing_moves
from ...model.runtime.run import Run, watched


def stride_of(network: Network, run: Run) -> int:
    """What divides the moves of every walk: where each move changes colour, cycles are even."""
    return 2 if network.closed and colouring(network, run) is not None else 1


class OnwardMoves(NamedTuple):
    """One choice for a square at its step."""

    moves: tuple[int, ...]  # to later squares
    stops: bool = False  # whether a path ends on this square
    ends: int = 0  # the ends that this uses up; a cycle with a start has both its ends there


class Layout:
    """Squares are numbered by their step, and moves in the order of their earlier square.

    The sweep runs along the longer side, so the rows and columns here may be the board's exchanged.
    """

    def __init__(self, network: Network, run: Run) -> None:
        rows, columns = (network.squares - network.squares.min(axis=0)).T
        if columns.max() > rows.max():
            rows, columns = columns, rows
        self.nodes: Ints = np.lexsort((columns, rows)).astype(np.int32)  # for each step
        self.rows: list[int] = rows[self.nodes].tolist()
        self.columns: list[int] = columns[self.nodes].tolist()
        self.size, self.width = network.size, max(self.columns) + 1
        step: list[int] = np.argsort(self.nodes).tolist()
        self.network, self.closed, self.stride = network, network.closed, stride_of(network, run)
        self.start = NONE if network.start == NONE else step[network.start]
        self.ends = 0 if self.closed and self.start == NONE else 2

        crossings = crossing_moves(network, run)
        renamed = {(a, b): edge(step[a], step[b]) for a, b in crossings}
        ordered = sorted(crossings, key=renamed.__getitem__)
        number = {move: k for k, move in enumerate(ordered)}
        self.moves = [renamed[move] for move in ordered]
        self.crossing = [[number[m] for m in crossings[move]] for move in watched(ordered, run)]
        self.moves_at: list[list[int]] = [[] for _ in range(self.size)]
        for move, squares in enumerate(self.moves):
            for square in squares:
                self.moves_at[square].append(move)
        self.choices = [self._choices(square) for square in watched(range(self.size), run)]

    def onward(self, square: int) -> list[int]:
        """The moves to later squares."""
        return [move for move in self.moves_at[square] if self.moves[move][0] == square]

    def tour(self, made: list[int]) -> Ints:
        """The nodes along the walk that makes these first choices, from its start."""
        moves = [move for square, k in enumerate(made) for move in self.choices[square][k].moves]
        around: dict[int, list[int]] = defaultdict(list)
        for a, b in (self.moves[move] for move in moves):
            around[a].append(b)
            around[b].append(a)
        path = [min(around, key=lambda square: (len(around[square]), square != self.start))]
        while len(path) < len(around):
            path.append(next(square for square in around[path[-1]] if square not in path[-2:]))
        return self.network.orient(self.nodes[path]) if self.closed else self.nodes[path]

    def _choices(self, square: int) -> list[OnwardMoves]:
        sets = [moves for count in range(3) for moves in combinations(self.onward(square), count)]
        if self.closed:
            return [
                OnwardMoves(moves, ends=sum(self.start in self.moves[move] for move in moves))
                for moves in sets
            ]
        stopping = [OnwardMoves(moves, stops=True, ends=1) for moves in sets if len(moves) < 2]
        return stopping if square == self.start else [*map(OnwardMoves, sets), *stopping]
