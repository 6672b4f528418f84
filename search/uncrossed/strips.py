"""The decision diagram of a strip: every way in which an uncrossed walk can pass through it.

A strip owns some squares, and has every move that passes over them. Its diagram holds that those
moves do not cross, that its own squares have two moves or none, and that a cycle within it is the
whole walk. It knows nothing of what happens outside, so it allows more than the board does.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ...model.network import Ints
from ...model.runtime.kernels import PAUSED, drive
from ...model.runtime.run import Run
from .layout import (
    COUNT,
    CYCLE,
    DONE,
    FINISHED,
    FULL,
    LOOSE,
    NEXT,
    Layout,
    OnwardMoves,
    RowSet,
    Slots,
    TooLarge,
    add,
    distinct,
    has_pieces,
    link,
    load,
)

DEAD = 0  # in every layer, the node from which no walk can be completed
ROOT = 1
_BYTES_TO_BUILD, _BYTES_TO_KEEP = 6, 22  # for each child, with all that is made from it


class Layer(NamedTuple):
    square: int
    choices: list[OnwardMoves]  # as far as the strip sees them
    children: Ints  # for each node and choice, a node of the next layer


class Allowance:
    """The bytes that some diagrams may take. They are estimated before they are taken."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.kept = 0  # bytes, for the finished diagrams
        self.work = 0  # children, before any were merged
        self._building = 0

    def build(self, children: int) -> None:
        self.work += children
        self._building += _BYTES_TO_BUILD * children
        self._check()

    def keep(self, children: int) -> None:
        self.kept, self._building = self.kept + _BYTES_TO_KEEP * children, 0
        self._check()

    def _check(self) -> None:
        if self.kept + self._building > self.limit:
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
            if _is_free(masks, states, state, choice):
                load(table, states, state)
                if _take(masks, table, choice):
                    children[state, choice] = add(table) + 1
        counters[NEXT] = state + 1
    return PAUSED


def _is_free(masks: _ChoiceMasks, states: Ints, state: int, choice: int) -> bool:
    clash = 0
    for k in range(masks.pairing_words, states.shape[1]):
        clash |= states[state, k] & masks.taken[choice, k]
    return clash == 0


def _take(masks: _ChoiceMasks, table: RowSet, choice: int) -> bool:
    """Make the choice in the table's new row, if it is possible."""
    words, pairing = table.words, table.pairing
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
        states, layers = np.zeros((1, self._length), np.int32), []
        for square in sorted(self.squares | {self.layout.moves[move][0] for move in self._rank}):
            choices = list(dict.fromkeys(self.seen(square, c) for c in self.layout.choices[square]))
            allowance.build(len(states) * len(choices))
            children, states = _expanded(self._masks(square, choices), states, run)
            layers.append(Layer(square, choices, children))
        _reduce(layers, len(states), run)
        allowance.keep(sum(layer.children.size for layer in layers))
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


def _reduce(layers: list[Layer], last_states: int, run: Run) -> None:
    """From the last layer back, merge the nodes that have the same children."""
    numbers = np.array([DEAD] + [ROOT] * last_states, np.int32)
    for k in reversed(range(len(layers))):
        children = numbers[layers[k].children]
        children, numbers = distinct(np.insert(children, 0, DEAD, axis=0), run)
        layers[k] = layers[k]._replace(children=children.copy())
