"""Backtracking with running sums, on any board and for any piece."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ...model.network import NONE, Ints
from ...model.network.arrays import Network, pins
from ...model.network.symmetries import turned
from ...model.runtime.kernels import drive
from ...model.runtime.run import Run
from ..backtracking.paths import FOUND
from .kernel import GAVE_UP, TRIES_LEFT, Rules, State, number_squares
from .sifting import meets_demands

_ENDLESS = 2**62


class MagicSearch:
    """The magic tours of a problem, in an order that the run's seed decides.

    It gives up after `most_tries` moves in all. Unless it `gave_up`, it has missed no tour.
    """

    def __init__(self, network: Network, run: Run, most_tries: int | None = None) -> None:
        self.network, self.run = network, run
        self.most_tries = _ENDLESS if most_tries is None else most_tries
        self.tries, self.gave_up = 0, False
        size, given = network.size, pins(network)
        # Early clues prune more. A magic tour's reverse is magic, unless holes shorten some lines.
        is_full = network.problem.board is not None and not network.problem.board.holes
        self.backwards = is_full and sum(given) * 2 > len(given) * (size + 1)
        self.pins = {size + 1 - s if self.backwards else s: node for s, node in given.items()}
        chance = np.random.default_rng(run.seed)
        self.tails, heads = network.arcs()
        self.heads = heads[np.lexsort((chance.random(len(heads)), self.tails))]
        self.lines = line_numbers(network)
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

        def tries() -> int:
            return self.most_tries - int(state.counters[TRIES_LEFT])

        def describe() -> str:
            return f"{tries():,} moves tried"

        while code == FOUND:
            code = drive(number_squares, rules, state, run=self.run, work=before, describe=describe)
            self.tries, self.gave_up = tries(), code == GAVE_UP
            path = (state.path[:0:-1] if self.backwards else state.path[1:]).copy()
            if code == FOUND and meets_demands(self.network, path):
                yield path

    def _allowed_by_pins(self) -> NDArray[np.bool_]:
        """For each step, the nodes from which a walk could pass every later pin."""
        size = self.network.size
        allowed = np.ones((size + 1, size), np.bool_)
        allowed[:, list(self.pins.values())] = False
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
        quad, once_a_quarte = _quads(network), np.zeros(len(line_sums(network)), np.bool_)
        once_a_quarte[lines[quad != NONE]] = regular
        return Rules(
            first=np.append(network.first, len(self.heads) + 1).astype(np.int32),
            neighbours=np.append(self.heads, start).astype(np.int32),
            lines=lines,
            allowed=allowed,
            pinned=np.isin(np.arange(size), list(self.pins.values())),
            partners=partners,
            twin=_twins(network),
            quad=quad,
            regular=regular,
            once_a_quarte=once_a_quarte,
            gap=1 if (lines[self.tails] == lines[self.heads]).any() else 2,
        )

    def _first_state(self) -> State:
        network, size, lines = self.network, self.network.size, self.lines
        lacking = line_sums(network)
        is_blank = np.ones(size, np.bool_)
        for step, node in self.pins.items():
            lacking[lines[node]] -= step
            is_blank[node] = False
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
            counters=np.array([0, self.most_tries - self.tries], np.int64),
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


def _lines_along_axes(network: Network) -> list[int]:
    assert network.problem.board
    sides = network.problem.board.sides
    return [int(np.prod(sides)) // side for side in sides]


def line_numbers(network: Network) -> Ints:
    """For each node and axis, the line along that axis. One of nothing but holes counts too."""
    assert network.problem.board
    sides, numbers = network.problem.board.sides, []
    for axis, before in enumerate(np.cumsum([0, *_lines_along_axes(network)[:-1]])):
        across = np.delete(network.squares, axis, axis=1)
        numbers.append(before + np.ravel_multi_index(across.T, np.delete(sides, axis)))
    return np.stack(numbers, axis=1).astype(np.int32)


def line_sums(network: Network) -> Ints:
    """What each line must sum to. Where that is rounded down, no numbering will fit."""
    counts, total = np.array(_lines_along_axes(network)), network.size * (network.size + 1) // 2
    return np.repeat(total // counts, counts).astype(np.int32)
