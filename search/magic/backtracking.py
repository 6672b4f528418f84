"""Backtracking for any board and piece: it numbers squares while each line can reach its sum."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...model.network.arrays import NONE, Ints, Longs, Network, pins
from ...model.network.symmetries import turned
from ...model.runtime import PAUSED, Run, drive
from ..filters import magic_lines, meets_other_demands
from ..paths import EXHAUSTED, FOUND

_ENDLESS = 2**62
GAVE_UP = max(FOUND, EXHAUSTED) + 1
STEP, TRIES, MOST_TRIES = range(3)


class Rules(NamedTuple):
    """Steps count from 1. Node `v` has the moves `neighbours[first[v]:first[v + 1]]`.

    A quarte is the steps 4k + 1 to 4k + 4. It is regular if it takes one square from each row and
    column of a quad, which is a 4x4 block of the board, or if it lies in the two lines that a side
    of 4k + 2 leaves over.
    """

    first: Ints  # the hub, which is the last node, stands at step 0 and leads to the start
    neighbours: Ints
    lines: Ints  # (nodes, axes): the lines through each node
    allowed: NDArray[np.bool_]  # (steps, nodes)
    pinned: NDArray[np.bool_]  # for each node, whether its step is given, and in the sums already
    partners: Ints  # (nodes, 2): where its required moves lead, or NONE
    twin: Ints  # for each node, the one that must be half the tour away, or NONE
    quad: Ints  # for each node, or NONE in the lines left over
    regular: bool  # whether every quarte must be
    gap: int  # the least difference of two steps in one line


class State(NamedTuple):
    """`path[1:step + 1]` is a legal walk, and the arrays for nodes and lines take account of it."""

    path: Ints
    cursor: Ints  # for each step, the next of its node's moves to try
    end: Ints  # for each step, the node that by then can only be the last, or NONE
    visited: NDArray[np.bool_]
    exits: Ints  # for each node, its unvisited neighbours
    lacking: Ints  # for each line, the sum that its blank squares must bring
    blanks: Ints  # for each line, how many those are
    blank_total: Ints  # for each line, the sum of their node numbers, which names the last of them
    counters: Longs


class MagicSearch:
    """The magic tours of a problem, in an order that the run's seed decides.

    It gives up after `most_tries` moves in all. Unless it `gave_up`, it has missed no tour.
    """

    def __init__(self, network: Network, run: Run, most_tries: int | None = None) -> None:
        self.demanded, network = network, network.two_way  # directions are left to the filter
        self.network, self.run = network, run
        self.most_tries = _ENDLESS if most_tries is None else most_tries
        self.tries, self.gave_up = 0, False
        size, given = network.size, pins(network)
        # Early clues prune more. A magic tour's reverse is magic, unless holes shorten some lines.
        is_full = network.problem.board is not None and not network.problem.board.holes
        self.backwards = is_full and sum(given) * 2 > len(given) * (size + 1)
        self.pins = {size + 1 - s if self.backwards else s: node for s, node in given.items()}
        chance = run.load("numpy.random").default_rng(run.seed)
        self.tails, heads = network.arcs()
        self.heads = heads[np.lexsort((chance.random(len(heads)), self.tails))]
        self.lines, self.sums = magic_lines(network)
        self.pinned = np.isin(np.arange(size), list(self.pins.values()))
        self.allowed = self._allowed_by_pins()
        self.starts = chance.permutation(np.flatnonzero(self.allowed[1])).tolist()

    def paths(self, *, regular: bool = False) -> Iterator[Ints]:
        """Every tour, or on a knight's rectangle those that are made of regular quartes."""
        for start in self.starts:
            if not self.gave_up:
                yield from self._paths_from(start, regular)

    def _paths_from(self, start: int, regular: bool) -> Iterator[Ints]:
        rules, state = self._rules(start, regular), self._first_state()
        code, before = FOUND, self.tries

        def describe() -> str:
            return f"{state.counters[TRIES]:,} moves tried"

        while code == FOUND:
            code = drive(number_squares, rules, state, run=self.run, work=before, describe=describe)
            self.tries, self.gave_up = int(state.counters[TRIES]), code == GAVE_UP
            path = (state.path[:0:-1] if self.backwards else state.path[1:]).copy()
            if code == FOUND and meets_other_demands(self.demanded, path):
                yield path

    def _allowed_by_pins(self) -> NDArray[np.bool_]:
        """For each step, the nodes from which a walk could pass every later pin."""
        size = self.network.size
        allowed = np.tile(~self.pinned, (size + 1, 1))
        for step, node in self.pins.items():
            allowed[step] = np.arange(size) == node
        self._spread(allowed[:0:-1])
        return allowed

    def _spread(self, allowed: NDArray[np.bool_]) -> None:
        """Keep in each row only the nodes that are a move away from one in the row before."""
        for row in range(1, len(allowed)):
            self.run.check()
            reached = self.heads[allowed[row - 1][self.tails]]
            allowed[row] &= np.bincount(reached, minlength=self.network.size) > 0

    def _rules(self, start: int, regular: bool) -> Rules:
        network, size, lines = self.network, self.network.size, self.lines
        allowed = self.allowed.copy()
        allowed[1] = np.arange(size) == start
        if network.closed:
            allowed[size] &= np.isin(np.arange(size), network.moves_of(start))
            self._spread(allowed[:0:-1])
        self._spread(allowed[1:])
        partners = np.full((size, 2), NONE, np.int32)
        for node, partner in [*network.required, *network.required[:, ::-1]]:
            partners[node] = partner, partners[node, 0]
        return Rules(
            first=np.append(network.first, len(self.heads) + 1).astype(np.int32),
            neighbours=np.append(self.heads, start).astype(np.int32),
            lines=lines,
            allowed=allowed,
            pinned=self.pinned,
            partners=partners,
            twin=_twins(network),
            quad=_quads(network),
            regular=regular,
            gap=1 if (lines[self.tails] == lines[self.heads]).any() else 2,
        )

    def _first_state(self) -> State:
        network, size, lines = self.network, self.network.size, self.lines
        lacking, is_blank = self.sums.copy(), ~self.pinned
        for step, node in self.pins.items():
            lacking[lines[node]] -= step
        blanks, blank_total = np.zeros((2, len(lacking)), np.int32)
        np.add.at(blanks, lines[is_blank], 1)
        np.add.at(blank_total, lines[is_blank], np.flatnonzero(is_blank)[:, None])
        return State(
            path=np.full(size + 1, network.hub, np.int32),
            cursor=np.full(size + 1, len(self.heads), np.int32),
            end=np.full(size + 1, self.pins.get(size, NONE), np.int32),
            visited=np.zeros(size, np.bool_),
            exits=network.degrees.astype(np.int32),
            lacking=lacking,
            blanks=blanks,
            blank_total=blank_total,
            counters=np.array([0, self.tries, self.most_tries], np.int64),
        )


def _quads(network: Network) -> Ints:
    """They are laid from the top left corner."""
    assert network.problem.board
    whole = np.array(network.problem.board.sides[-2:]) // 4
    places = network.squares[:, -2:] // 4
    return np.where((places < whole).all(axis=1), places @ (whole[1], 1), NONE).astype(np.int32)


def _twins(network: Network) -> Ints:
    """A half turn that keeps a cycle slides it half way round, unless it fixes a node or a move."""
    if network.closed and network.problem.symmetry == "half":
        turn, (tails, heads) = turned(network), network.arcs()
        if (turn != np.arange(network.size)).all() and (turn[tails] != heads).all():
            return turn
    return np.full(network.size, NONE, np.int32)


def number_squares(rules: Rules, state: State, budget: int) -> int:
    """Extend and retract the walk until it is a magic tour not seen before."""
    path, cursor, counters = state.path, state.cursor, state.counters
    step, last, code = counters[STEP], len(path) - 1, PAUSED
    tries, most_tries = counters[TRIES], counters[MOST_TRIES]
    for _ in range(budget):
        if tries == most_tries:
            code = GAVE_UP
            break
        tries += 1
        if cursor[step] == rules.first[path[step] + 1]:
            if step == 0:
                code = EXHAUSTED
                break
            leave(rules, state, step)
            step -= 1
            continue
        node = rules.neighbours[cursor[step]]
        cursor[step] += 1
        if not state.visited[node] and enter(rules, state, step + 1, node):
            step += 1
            if step == last:
                code = FOUND
                break
    counters[STEP], counters[TRIES] = step, tries
    return code


def enter(rules: Rules, state: State, step: int, node: int) -> bool:
    """Put the step on this unvisited node, unless that rules out a magic tour."""
    state.path[step] = node
    if not rules.allowed[step, node] or (rules.regular and is_irregular(rules, state, step)):
        return False
    if not (keeps_symmetry(rules, state, step) and keeps_required_moves(rules, state, step)):
        return False
    if not strands_no_node(rules, state, step):
        return False
    add_to_lines(rules, state, step, 1)
    if not sums_in_reach(rules, state, step):
        add_to_lines(rules, state, step, -1)
        return False
    state.visited[node], state.cursor[step] = True, rules.first[node]
    for move in range(rules.first[node], rules.first[node + 1]):
        state.exits[rules.neighbours[move]] -= 1
    return True


def leave(rules: Rules, state: State, step: int) -> None:
    node = state.path[step]
    add_to_lines(rules, state, step, -1)
    state.visited[node] = False
    for move in range(rules.first[node], rules.first[node + 1]):
        state.exits[rules.neighbours[move]] += 1


def add_to_lines(rules: Rules, state: State, step: int, sign: int) -> None:
    node = state.path[step]
    if not rules.pinned[node]:
        for axis in range(rules.lines.shape[1]):
            line = rules.lines[node, axis]
            state.lacking[line] -= sign * step
            state.blanks[line] -= sign
            state.blank_total[line] -= sign * node


def is_irregular(rules: Rules, state: State, step: int) -> bool:
    """Whether the move to this step leaves its quarte's quad, or returns to one of its lines."""
    node, lines, earlier = state.path[step], rules.lines, (step - 1) % 4
    if earlier and rules.quad[node] != rules.quad[state.path[step - 1]]:
        return True
    if rules.quad[node] == NONE:
        return False
    for back in range(2, earlier + 1):
        other = state.path[step - back]
        if lines[node, 0] == lines[other, 0] or lines[node, 1] == lines[other, 1]:
            return True
    return False


def keeps_symmetry(rules: Rules, state: State, step: int) -> bool:
    twin, half = rules.twin[state.path[step]], len(rules.twin) // 2
    if twin == NONE:
        return True
    return bool(state.path[step - half] == twin) if step > half else not state.visited[twin]


def keeps_required_moves(rules: Rules, state: State, step: int) -> bool:
    """Of the node just left. The start is let off, since a closed tour returns to it."""
    if step > 2:
        for k in range(2):
            partner = rules.partners[state.path[step - 1], k]
            if partner != NONE and partner != state.path[step - 2] and partner != state.path[step]:
                return False
    return True


def strands_no_node(rules: Rules, state: State, step: int) -> bool:
    """A neighbour that the move passes by with one exit must be the end, and only one can be."""
    before, node, last = state.path[step - 1], state.path[step], len(state.path) - 1
    end = state.end[step - 1]
    for move in range(rules.first[before], rules.first[before + 1]):
        other = rules.neighbours[move]
        if state.exits[other] < 2 and other != node and not state.visited[other]:
            if state.exits[other] == 0 or (end != NONE and end != other):
                return False
            if not rules.allowed[last, other]:
                return False
            end = other
    state.end[step] = end
    return end != node or step == last


def sums_in_reach(rules: Rules, state: State, step: int) -> bool:
    """Whether the later steps could give each line what it lacks."""
    last = len(state.path) - 1
    for line in range(len(state.lacking)):
        lacking, blanks = state.lacking[line], state.blanks[line]
        spread = rules.gap * blanks * (blanks - 1) // 2
        if not blanks * (step + 1) + spread <= lacking <= blanks * last - spread:
            return False
        if blanks == 1 and not rules.allowed[lacking, state.blank_total[line]]:
            return False
    return True
