"""A board in the order of the sweep: its moves, each square's choices, and the states between.

A state is a row of 32-bit words. It begins with its *pairing*, which is read as bytes. After a word
of flags, each frontier square has a *slot*. That holds 0 unless a piece of the walk ends on the
square, and then the slot of the piece's other end, or LOOSE if that end is an end of the path or
lies outside the strip.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...model.network import NONE, Ints, Longs
from ...model.network.arrays import Network, edge
from ...model.network.connectivity import colouring
from ...model.network.lines import crossing_moves
from ...model.runtime.kernels import PAUSED, drive
from ...model.runtime.run import Run, watched

Bytes = NDArray[np.uint8]

DONE, FULL = 1, 2  # what a kernel returns
FINISHED, LOOSE, ENDS, FIRST_SLOT = 0, 1, 2, 4  # bytes of a pairing; byte LOOSE is always 0
PIECE, PATH, CYCLE = range(3)  # what a link makes
NEXT, COUNT = range(2)  # counters: the next row to read, and the rows written
_MOST_SLOTS = 256 - FIRST_SLOT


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


class TooLarge(Exception):
    """The states would be too many, or too long."""


class Slots:
    """The slots of some squares. A square takes over the slot of one that the sweep has passed."""

    def __init__(self, layout: Layout, squares: Sequence[int]) -> None:
        self.layout = layout
        rank = {square: k for k, square in enumerate(squares)}
        count = 1 + max(
            (
                rank[square] - int(np.searchsorted(squares, layout.moves[move][0]))
                for square in squares
                for move in layout.moves_at[square][:1]  # the first to reach it
            ),
            default=0,
        )
        if count > _MOST_SLOTS:
            raise TooLarge
        self.words = -(-(FIRST_SLOT + count) // 4)
        self._slots = {square: FIRST_SLOT + k % count for square, k in rank.items()}

    def of(self, square: int) -> int:
        return self._slots.get(square, LOOSE)

    def targets(self, choices: Sequence[OnwardMoves]) -> Ints:
        """For each choice, the two slots to which it links its square, or 0 for no link."""
        targets = np.zeros((len(choices), 2), np.int32)
        for row, choice in zip(targets, choices, strict=True):
            slots = [self.of(self.layout.moves[move][1]) for move in choice.moves]
            slots += [LOOSE] * choice.stops
            row[: len(slots)] = slots
        return targets


def link(pairing: Bytes, a: int, b: int) -> int:
    """Join two slots, and say what that makes."""
    far_a = pairing[a] if pairing[a] else a
    far_b = pairing[b] if pairing[b] else b
    pairing[a] = pairing[b] = 0
    if far_a == b and b != LOOSE:
        return CYCLE
    pairing[far_a], pairing[far_b] = far_b, far_a
    pairing[LOOSE] = 0
    return PATH if far_a == far_b else PIECE


def has_pieces(pairing: Bytes, words: int) -> bool:
    found = 0
    for slot in range(FIRST_SLOT, 4 * words):
        found |= pairing[slot]
    return found != 0


class RowSet(NamedTuple):
    """Distinct rows, in the order in which they came."""

    rows: Ints
    buckets: Ints  # a hash table of row numbers, from 1
    words: Ints  # the row to be added
    pairing: Bytes  # the same memory as `words`
    counters: Longs

    @classmethod
    def empty(cls, capacity: int, length: int) -> "RowSet":
        words = np.zeros(length, np.int32)
        rows = np.empty((capacity, length), np.int32)
        buckets = np.zeros(1 << (capacity * 3 // 2).bit_length(), np.int32)
        return cls(rows, buckets, words, words.view(np.uint8), np.zeros(2, np.int64))

    def filled(self) -> Ints:
        return self.rows[: self.counters[COUNT]]


def load(table: RowSet, rows: Ints, row: int) -> None:
    for k in range(len(table.words)):
        table.words[k] = rows[row, k]


def add(table: RowSet) -> int:
    """The number of the row `words`, which is added if it is new. There must be room."""
    rows, buckets, words, _, counters = table
    code = 0
    for k in range(len(words)):
        code = ((code ^ words[k]) & 0xFFFFFFFF) * 0x5BD1E995
        code ^= code >> 29
    place = (code >> 8) & (len(buckets) - 1)
    while buckets[place]:
        row, k = buckets[place] - 1, 0
        while k < len(words) and rows[row, k] == words[k]:
            k += 1
        if k == len(words):
            return int(row)
        place = (place + 1) & (len(buckets) - 1)
    row = counters[COUNT]
    for k in range(len(words)):
        rows[row, k] = words[k]
    buckets[place] = counters[COUNT] = row + 1
    return int(row)


def _number_rows(rows: Ints, table: RowSet, numbers: Ints, budget: int) -> int:
    """`numbers[:NEXT]` are the rows' numbers in the table."""
    first = table.counters[NEXT]
    stop = min(first + budget, len(rows))
    for row in range(first, stop):
        load(table, rows, row)
        numbers[row] = add(table)
    table.counters[NEXT] = stop
    return DONE if stop == len(rows) else PAUSED


def distinct(rows: Ints, run: Run) -> tuple[Ints, Ints]:
    """The distinct rows, and each row's number among them."""
    table, numbers = RowSet.empty(*rows.shape), np.full(len(rows), NONE, np.int32)
    drive(_number_rows, rows, table, numbers, run=run, work=rows.size)
    return table.filled(), numbers
