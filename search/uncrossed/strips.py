"""A board in the order of the sweep, the states between its squares, and the diagram of a strip.

A state is a row of 32-bit words. It begins with its *pairing*, which is read as bytes. After a word
of flags, each frontier square has a *slot*. That holds 0 unless a piece of the walk ends on the
square, and then the slot of the piece's other end, or LOOSE if that end is an end of the path or
lies outside the strip.

A strip owns some squares, and has every move that passes over them. Its decision diagram has
every way in which a walk can pass through it: those moves do not cross, its own squares have two
moves or none, and a cycle within it is the whole walk. It knows nothing of what happens outside, so
it allows more than the board does.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...model.network.arrays import NONE, Ints, Longs, Network, edge
from ...model.network.connectivity import colouring
from ...model.network.lines import crossing_moves
from ...model.runtime import PAUSED, Run, drive, watched

Bytes = NDArray[np.uint8]

DONE, FULL = 1, 2  # what a kernel returns
FINISHED, LOOSE, ENDS, FIRST_SLOT = 0, 1, 2, 4  # bytes of a pairing; byte LOOSE is always 0
PIECE, PATH, CYCLE = range(3)  # what a link makes
NEXT, COUNT = range(2)  # counters: the next row to read, and the rows written
_MOST_SLOTS = 256 - FIRST_SLOT
DEAD = 0  # in every layer, the node from which no walk can be completed
ROOT = 1
_BYTES_TO_BUILD, _BYTES_TO_KEEP = 6, 22  # for each child, with all that is made from it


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


class Layer(NamedTuple):
    square: int
    choices: list[OnwardMoves]  # as far as the strip sees them
    children: Ints  # for each node and choice, a node of the next layer


@dataclass
class Allowance:
    """The bytes that some diagrams may take. They are estimated before they are taken."""

    limit: int
    kept: int = 0  # bytes, for the finished diagrams
    work: int = 0  # children, before any were merged

    def check(self, building: int = 0) -> None:
        if self.kept + building > self.limit:
            raise TooLarge


class _ChoiceMasks(NamedTuple):
    """A square's choices. Sets of moves are bits, in the words of a state after its pairing."""

    here: int  # the square's slot
    closed: bool
    pairing_words: int
    targets: Ints
    taken: Ints  # for each choice, its moves
    crossed: Ints  # for each choice, the later moves that cross it
    filled: Ints  # for each choice and target, the target's later moves
    passed: Ints  # the square's own moves


def _expand(masks: _ChoiceMasks, states: Ints, table: RowSet, children: Ints, budget: int) -> int:
    """`children[:NEXT]` are set. A state is a pairing, and the moves that it rules out."""
    counters, choices = table.counters, len(masks.targets)
    for _ in range(1 + budget // choices):
        state = counters[NEXT]
        if state == len(states):
            return DONE
        if counters[COUNT] + choices > len(table.rows):
            return FULL
        for choice in range(choices):
            load(table, states, state)
            if _take(masks, table, choice):
                children[state, choice] = add(table) + 1
        counters[NEXT] = state + 1
    return PAUSED


def _take(masks: _ChoiceMasks, table: RowSet, choice: int) -> bool:
    """Make the choice in the table's new row, if it is possible."""
    words, pairing = table.words, table.pairing
    for k in range(masks.pairing_words, len(words)):
        if words[k] & masks.taken[choice, k]:
            return False
    links = (masks.targets[choice, 0] != 0) + (masks.targets[choice, 1] != 0)
    if links and pairing[FINISHED]:
        return False
    if masks.here != LOOSE and (pairing[masks.here] != 0) != (links == 1):
        return False
    for which in range(links):
        target = masks.targets[choice, which]
        if pairing[target]:
            for k in range(masks.pairing_words, len(words)):
                words[k] |= masks.filled[choice, which, k]
        if link(pairing, masks.here, target) == CYCLE:
            if not masks.closed or has_pieces(pairing, masks.pairing_words):
                return False
            pairing[FINISHED] = 1
    for k in range(masks.pairing_words, len(words)):
        words[k] = (words[k] | masks.crossed[choice, k]) & ~masks.passed[k]
    return True


class Strip:
    def __init__(self, layout: Layout, squares: Sequence[int], moves: Sequence[int]) -> None:
        self.layout, self.squares = layout, frozenset(squares)
        self._slots = Slots(layout, squares)
        self._rank = {move: k for k, move in enumerate(moves)}
        self._bits = 1 + max(map(self._reach, moves), default=0)
        self._length = self._slots.words + -(-self._bits // 32)

    def seen(self, square: int, choice: OnwardMoves) -> OnwardMoves:
        """As much of a choice as concerns the strip."""
        if square in self.squares:
            return choice
        return OnwardMoves(tuple(move for move in choice.moves if move in self._rank))

    def diagram(self, allowance: Allowance, run: Run) -> list[Layer]:
        """A layer for each square that concerns the strip, with no two nodes alike."""
        states, layers, work_before = np.zeros((1, self._length), np.int32), [], allowance.work
        for square in sorted(self.squares | {self.layout.moves[move][0] for move in self._rank}):
            choices = list(dict.fromkeys(self.seen(square, c) for c in self.layout.choices[square]))
            allowance.work += len(states) * len(choices)
            allowance.check(_BYTES_TO_BUILD * (allowance.work - work_before))
            children, states = _expanded(self._masks(square, choices), states, run)
            layers.append(Layer(square, choices, children))
        # From the last layer back, merge the nodes that have the same children.
        numbers = np.array([DEAD] + [ROOT] * len(states), np.int32)
        for k in reversed(range(len(layers))):
            children = numbers[layers[k].children]
            children, numbers = distinct(np.insert(children, 0, DEAD, axis=0), run)
            layers[k] = layers[k]._replace(children=children.copy())
        allowance.kept += _BYTES_TO_KEEP * sum(layer.children.size for layer in layers)
        allowance.check()
        return layers

    def _reach(self, move: int) -> int:
        """How far ahead of this one lie the moves that its square may rule out."""
        layout = self.layout
        square, target = layout.moves[move]
        first = min(self._rank[own] for own in layout.onward(square) if own in self._rank)
        near = layout.crossing[move] + (layout.moves_at[target] if target in self.squares else [])
        return max(self._rank.get(other, 0) for other in [move, *near]) - first

    def _masks(self, square: int, choices: list[OnwardMoves]) -> _ChoiceMasks:
        layout = self.layout

        def bits(moves: Iterable[int]) -> Ints:
            ahead = (m for m in moves if m in self._rank and layout.moves[m][0] >= square)
            number = sum({1 << self._rank[move] % self._bits for move in ahead})
            number <<= 32 * self._slots.words
            return np.frombuffer(number.to_bytes(4 * self._length, "little"), np.int32)

        taken, crossed = np.zeros((2, len(choices), self._length), np.int32)
        filled = np.zeros((len(choices), 2, self._length), np.int32)
        for k, choice in enumerate(choices):
            taken[k] = bits(choice.moves)
            crossed[k] = bits(other for move in choice.moves for other in layout.crossing[move])
            for which, move in enumerate(choice.moves):
                if (target := layout.moves[move][1]) in self.squares:
                    filled[k, which] = bits(layout.moves_at[target])
        slots, passed = self._slots, bits(layout.onward(square)).copy()
        here, targets = slots.of(square), slots.targets(choices)
        return _ChoiceMasks(
            here, layout.closed, slots.words, targets, taken, crossed, filled, passed
        )


def _expanded(masks: _ChoiceMasks, states: Ints, run: Run) -> tuple[Ints, Ints]:
    children = np.zeros((len(states), len(masks.targets)), np.int32)
    capacity = 3 * len(states) + 100 * len(masks.targets)
    while True:
        table = RowSet.empty(capacity, states.shape[1])
        if drive(_expand, masks, states, table, children, run=run, work=children.size) == DONE:
            return children, table.filled()
        capacity *= 2
