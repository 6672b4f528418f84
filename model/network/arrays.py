"""A problem as arrays over node numbers: the one form that the engines work on.

A board's arrays come from its networkx graph, or straight from its coordinates. Theorems,
`construct` and every shortcut by coordinates ask `flat_board` first.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from .. import board as boards
from .. import problem as problems
from ..board import KNIGHT, Board
from ..graph import Graph
from ..places import Move
from ..primitives import Honours
from ..problem import Problem
from ..runtime import Run
from ..squares import Node
from ..tour import Squares, Tour, Trail

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
NONE = -1  # in the place of a node, an edge or an index
Pair = tuple[int, int]

LARGEST_FROM_GRAPH = 10_000  # beyond this, building a board's networkx graph would cost the most
_BAND = 1 << 14  # squares at a time: their scratch arrays stay in the cache


@dataclass(frozen=True, eq=False)
class Network:
    """The moves and the `Primitives` of a problem, with its nodes numbered from 0.

    A board's squares are numbered row by row, and a graph's nodes in the graph's order. The moves
    of node `v` lead to `neighbours[first[v]:first[v + 1]]`: in the order of `leaps` on a board,
    by number in a graph. Forbidden moves are left out, and so is the wrong way of a one-way move.
    The arrays are shared: never write to them.
    """

    problem: Problem
    first: Ints
    neighbours: Ints
    start: int  # or NONE
    end: int  # or NONE
    clues: dict[int, int]  # the other clues: step from 1 -> node
    required: Ints  # (k, 2)
    numbered: bool = False  # by a modeller's rules, so that even a cycle with no clue has a step 1

    @property
    def size(self) -> int:
        return len(self.first) - 1

    @property
    def closed(self) -> bool:
        return self.problem.closed

    @cached_property
    def free_cycle(self) -> bool:
        return problems.is_free_cycle(self.problem) and not self.numbered

    @cached_property
    def directed(self) -> bool:
        return problems.is_directed(self.problem)

    @property
    def either_way(self) -> bool:
        """Whether a tour is a cycle that is one and the same when it is walked backwards."""
        return self.free_cycle and not self.directed

    @cached_property
    def length(self) -> int | None:
        return problems.tour_length(self.problem)

    @property
    def may_begin_anywhere(self) -> bool:
        """Whether a cycle is a tour in each numbering that meets the demands: no step holds it."""
        return self.closed and not self.free_cycle and not pins(self)

    @cached_property
    def precedences(self) -> Ints:
        """`(k, 2)`: both nodes are visited, the first before the second."""
        return numbered_pairs(self.problem, problems.lowered(self.problem).precedences)

    @cached_property
    def in_order(self) -> Ints:
        """As `Primitives.in_order`."""
        return _numbers(self.problem, problems.lowered(self.problem).in_order())

    @cached_property
    def optional(self) -> NDArray[np.bool_]:
        """For each node, whether a tour may leave it out."""
        problem, optional = self.problem, np.zeros(self.size, np.bool_)
        if problems.may_leave_out(problem):
            listed = problems.lowered(problem).optional
            optional[slice(None) if listed is True else _numbers(problem, listed)] = True
        named = [self.start, self.end, *self.clues.values(), *self.in_order, *self.required.ravel()]
        optional[[node for node in named if node != NONE]] = False
        return optional

    @property
    def two_way(self) -> "Network":
        """The same nodes, ends, clues and moves, where each move can be made either way."""
        return self._two_way if self.directed else self

    @cached_property
    def _two_way(self) -> "Network":
        place = self.problem.board or self.problem.graph.to_undirected()
        problem = problems.restated(self.problem, place, barred=(), precedences=(), visited=())
        return build_network(problem, Run(), from_geometry=True)

    @property
    def reversed(self) -> "Network":
        """Its `moves_of` a node are those that lead to it. The demands stay as they are."""
        if not self.directed:
            return self
        tails, heads = self.arcs()
        first = firsts(np.bincount(heads, minlength=self.size))
        return replace(self, first=first, neighbours=tails[np.argsort(heads, kind="stable")])

    @property
    def hub(self) -> int:
        """The extra node that closes an open tour: see `circuit`."""
        return self.size

    def suits(self, honoured: Honours) -> bool:
        return problems.honours(honoured, self.problem)

    @cached_property
    def degrees(self) -> Ints:
        return np.diff(self.first)

    @cached_property
    def squares(self) -> Squares:
        """The coordinates of each node of a board."""
        assert self.problem.board
        return numbered_squares(self.problem.board, np.arange(self.size, dtype=np.int32))

    def arcs(self) -> tuple[Ints, Ints]:
        """The tail and the head of every move, in each direction that it may be made in."""
        return np.repeat(np.arange(self.size, dtype=np.int32), self.degrees), self.neighbours

    def moves_of(self, node: int) -> Ints:
        return self.neighbours[self.first[node] : self.first[node + 1]]

    def moves_from(self, nodes: Ints) -> tuple[Longs, Ints]:
        """For each move of these nodes, the place of its tail among them, and its head."""
        degrees = self.degrees[nodes]
        places = np.repeat(np.arange(len(nodes)), degrees)
        shifts = self.first[nodes] + degrees - np.cumsum(degrees)
        return places, self.neighbours[np.arange(len(places)) + shifts[places]]

    def orient(self, cycle: Ints) -> Ints:
        """A cycle as a tour: from the start, or to the end, or else from its lowest node.

        Where both are given, the cycle must join them.
        """
        if self.start == NONE and self.end != NONE:
            return np.roll(cycle, -1 - int(np.argmax(cycle == self.end)))
        origin = np.argmin(cycle) if self.start == NONE else np.argmax(cycle == self.start)
        path = np.roll(cycle, -int(origin))
        return path if self.end in (NONE, path[-1]) else np.roll(path[::-1], 1)


def build_network(problem: Problem, run: Run, *, from_geometry: bool = False) -> Network:
    """The problem's arrays, from its networkx graph unless the board is large or told otherwise."""
    board, whole = problem.board, problems.lowered(problem)
    with run.phase("building"):
        if board and (from_geometry or board.size > LARGEST_FROM_GRAPH):
            first, neighbours = board_moves(board, run)
        else:
            run.load("networkx")
            first, neighbours = _graph_arrays(problems.shared_graph(problem), board)
        if barred := whole.barred_arcs():
            first, neighbours = _without(first, neighbours, numbered_pairs(problem, barred))
        return Network(
            problem,
            first,
            neighbours,
            NONE if whole.start is None else node_number(problem, whole.start),
            NONE if whole.end is None else node_number(problem, whole.end),
            {step: node_number(problem, node) for step, node in whole.clues.items()},
            numbered_pairs(problem, whole.required),
        )


def node_number(problem: Problem, node: Node) -> int:
    if problem.board is None:
        return _graph_numbers(problem.graph)[node]
    cell = int(node @ boards.strides(problem.board))
    return cell - int(boards.hole_cells(problem.board).searchsorted(cell))


def numbered_tour(problem: Problem, numbers: NDArray[np.integer]) -> Tour:
    """The unchecked tour that visits these node numbers."""
    board = problem.board
    if board is None:
        nodes = list(problem.graph)
        return Tour(problem.graph, [nodes[number] for number in numbers.tolist()])
    return Tour(board, numbered_squares(board, numbers))


def node_path(problem: Problem, path: Ints | Trail) -> Ints:
    """An outcome's path as node numbers. Only a board with no holes has trails."""
    if not isinstance(path, Trail):
        return path
    assert problem.board
    jumps = (path.offsets @ boards.strides(problem.board)).astype(np.int32)
    nodes = np.append(np.int32(node_number(problem, path.origin)), jumps.take(path.moves))
    return np.cumsum(nodes, out=nodes)


def _numbers(problem: Problem, nodes: Iterable[Node]) -> Ints:
    return np.array([node_number(problem, node) for node in nodes], np.int32)


def numbered_pairs(problem: Problem, moves: Iterable[Move]) -> Ints:
    return _numbers(problem, (node for move in moves for node in move)).reshape(-1, 2)


@lru_cache(maxsize=2)
def _graph_numbers(graph: Graph) -> dict[Node, int]:
    return {node: number for number, node in enumerate(graph)}


@lru_cache(maxsize=2)
def _graph_arrays(graph: Graph, board: Board | None) -> tuple[Ints, Ints]:
    number = _graph_numbers(graph)
    if board and not boards.is_plane(board):
        moves = [sorted(graph[square], key=boards.targets(board, square).index) for square in graph]
    elif board:
        rank = {leap: rank for rank, leap in enumerate(boards.leaps(board))}
        moves = [
            sorted(graph[r, c], key=lambda to: rank[to[0] - r, to[1] - c]) for r, c in graph.nodes
        ]
    else:
        moves = [sorted(graph[node], key=number.__getitem__) for node in graph]
    neighbours = np.array([number[to] for own in moves for to in own], np.int32)
    return firsts(np.array([len(own) for own in moves])), neighbours


def _without(first: Ints, neighbours: Ints, arcs: Ints) -> tuple[Ints, Ints]:
    kept, degrees = np.ones(len(neighbours), np.bool_), np.diff(first)
    for tail, head in arcs.tolist():
        span = slice(first[tail], first[tail + 1])
        kept[span] &= neighbours[span] != head
        degrees[tail] = np.count_nonzero(kept[span])
    return firsts(degrees), neighbours[kept]


def edge(a: int, b: int) -> Pair:
    """A move in either direction: its lower node first."""
    return (a, b) if a < b else (b, a)


def pins(network: Network) -> dict[int, int]:
    """The node of each step that is given, in order. The end's step may not be known."""
    given = (1, network.start), *network.clues.items(), (network.length, network.end)
    return {step: node for step, node in given if step and node != NONE}


def flat_board(problem: Problem) -> Board | None:
    """The problem's board, if it is flat and its piece has one leap."""
    board = problem.board
    return board if board and boards.is_plane(board) and len(boards.leg_pairs(board)) == 1 else None


def knights_rectangle(problem: Problem) -> Board | None:
    """The board, if it is the one of the classical theorems: flat, full, and for the knight."""
    board = flat_board(problem)
    return board if board and board.leaper == KNIGHT and not board.holes else None


def chequered_board(problem: Problem) -> Board | None:
    """The board, if every move leads from a light square to a dark one, or back."""
    board = flat_board(problem)
    return board if board and sum(board.leaper) % 2 else None


def numbered_squares(board: Board, numbers: NDArray[np.integer]) -> Squares:
    squares = np.empty((len(numbers), len(board.sides)), np.int32)
    cells = np.flatnonzero(boards.square_mask(board)).take(numbers) if board.holes else numbers
    for axis, stride in enumerate(boards.strides(board).tolist()):
        squares[:, axis], cells = np.divmod(cells, stride)
    return squares


def board_moves(board: Board, run: Run) -> tuple[Ints, Ints]:
    """A network's `first` and `neighbours`, straight from the coordinates."""
    offsets = np.array(boards.leaps(board), np.int64).reshape(-1, len(board.sides))
    count = len(offsets)
    if board.size * count >= 2**31:
        raise ValueError(f"a board takes up to {2**31:,} moves, not {board.size * count:,}")
    may_coincide = board.wrap and min(board.sides) <= 2 * np.abs(offsets).max(initial=0)
    numbers, cells, jumps = _with_margins(board, offsets)
    degrees = np.zeros(board.size, np.int16)
    neighbours, filled = np.empty(board.size * count, np.int32), 0
    for at in range(0, board.size, _BAND):
        run.check()
        origins = cells[at : at + _BAND]
        reached = np.empty((len(origins), count), np.int32)
        earlier = [np.arange(at, at + len(origins), dtype=np.int32)]
        for k, jump in enumerate(jumps):
            nodes = numbers.take(origins + jump)
            if may_coincide:
                nodes[(nodes == earlier).any(axis=0)] = NONE
                earlier.append(nodes)
            reached[:, k] = nodes
            degrees[at : at + _BAND] += nodes != NONE
        moves = reached[reached != NONE]
        neighbours[filled : filled + len(moves)] = moves
        filled += len(moves)
    return firsts(degrees), neighbours[:filled]


def _with_margins(board: Board, offsets: Longs) -> tuple[Ints, Longs, Longs]:
    """The node or NONE in each cell of a larger grid, each node's cell, and each leap as a jump.

    A margin beyond a seam repeats the board. Any other is empty, so it serves both its sides.
    """
    if board.wrap:  # two laps lead back to the same square, even with a twist
        offsets = (offsets + board.sides) % (2 * np.array(board.sides)) - board.sides
    after = np.abs(offsets).max(axis=0, initial=0)
    before = after if board.wrap else np.zeros_like(after)
    mask = np.pad(boards.square_mask(board), np.stack([before, after], axis=1))
    numbers = np.full(mask.shape, NONE, np.int32)
    numbers[mask] = np.arange(board.size, dtype=np.int32)
    if board.wrap:
        top, left = before.tolist()
        rows, cols = boards.wrapped(
            board, *np.ogrid[-top : board.rows + top, -left : board.cols + left]
        )
        numbers = numbers[rows + top, cols + left]
    return numbers.ravel(), np.flatnonzero(mask), offsets @ mask.strides


def firsts(degrees: NDArray[np.integer]) -> Ints:
    """Where each node's moves begin, in a list of all nodes' moves."""
    first = np.zeros(len(degrees) + 1, np.int32)
    np.cumsum(degrees, out=first[1:])
    return first
