"""An upper bound for every partial walk, from the diagrams of strips that lie side by side.

Each strip finds its own best way on. They need not agree about the moves that they share, so the
sum of their values is a bound, however the worth of a shared move is divided between them. The
shares are Lagrange multipliers. They are tuned until the strips take each shared move about equally
often, where a way through a strip counts the more, the longer it is.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...model.board import Board, leg_pairs
from ...model.network.arrays import Ints, Network, build_network
from ...model.problem import Problem
from ...model.runtime import Run, watched
from .strips import DEAD, ROOT, Allowance, Layer, Layout, Strip, TooLarge, stride_of

Floats = NDArray[np.float64]

UNIT = 1024  # the value of a move; whole numbers keep the bound exact
HOPELESS = -(2**30)
_ROUNDS = 12
_SHARPNESS = 6.0  # a move more makes a way count e to this power times as much
_END_PRICE = 2.0  # in moves; while tuning, it stands for the rule that a path has two ends
_SELDOM = 1e-9
_DEPTHS = 4, 3, 2, 1  # the deepest whose diagram is small is taken
_LONGEST_BLOCK = 40
_MOST_BYTES = 400_000_000
_LONGEST_LEG = 10


class Relaxation(NamedTuple):
    """All diagrams in one array. A node is the place of its record: first its value for each
    number of ends still to come, then its child for each choice. DEAD is place 0."""

    records: Ints
    roots: Ints  # for each strip
    fields: list[Ints]  # for each square, choice and strip, the child's place in a record, or 0


class Part:
    """One strip's part in the step of a square: a layer as a list of arcs, and its shares."""

    def __init__(self, number: int, strip: Strip, layer: Layer) -> None:
        layout, square = strip.layout, layer.square
        self.strip, self.layer, self.owns = number, layer, square in strip.squares
        self.seen = np.array(  # for each of the square's choices, the layer's
            [layer.choices.index(strip.seen(square, choice)) for choice in layout.choices[square]]
        )
        self.ends = np.array([choice.ends for choice in layer.choices])
        self.price = _END_PRICE * np.array([choice.stops for choice in layer.choices])
        self.shares: Floats = np.array(  # at first, half of a move for each square that it owns
            [
                sum(end in strip.squares for move in c.moves for end in layout.moves[move]) / 2
                for c in layer.choices
            ]
        )
        self.tails, self.labels = np.nonzero(layer.children)
        self.heads = layer.children[self.tails, self.labels].astype(np.intp)
        self.nodes_after = int(self.heads.max(initial=ROOT)) + 1

    def weights(self) -> Floats:
        weights: Floats = np.exp(_SHARPNESS * (self.shares - self.price))
        return weights

    def values(self, after: Ints) -> Ints:
        """For each number of ends and each node, the most that the strip can still gain."""
        gains = np.rint(self.shares * UNIT).astype(np.int32)[self.labels]
        values = np.full((len(after), len(self.layer.children)), HOPELESS, np.int32)
        for used in np.unique(self.ends).tolist():
            arcs = np.flatnonzero(self.ends[self.labels] == used)
            tails, heads, gain = self.tails[arcs], self.heads[arcs], gains[arcs]
            for ends in range(used, len(after)):
                np.maximum.at(values[ends], tails, after[ends - used][heads] + gain)
        values[values < HOPELESS // 2] = HOPELESS
        return values


def last_values(layout: Layout) -> Ints:
    values = np.full((layout.ends + 1, 2), HOPELESS, np.int32)
    values[0, ROOT] = 0
    return values


def relax(layout: Layout, borders: Sequence[int], allowance: Allowance, run: Run) -> Relaxation:
    """The strips lie between these columns. Raises TooLarge if they exceed the allowance."""
    strips = [_strip(layout, left, right) for left, right in watched(pairwise(borders), run)]
    parts = [
        [Part(number, strip, layer) for layer in watched(strip.diagram(allowance, run), run)]
        for number, strip in enumerate(strips)
    ]
    steps: list[list[Part]] = [[] for _ in range(layout.size)]  # the square's owner first
    for part in sorted((part for own in parts for part in own), key=lambda part: not part.owns):
        steps[part.layer.square].append(part)
    for _ in range(_ROUNDS if len(strips) > 1 else 0):
        _tune(parts, steps, run)
    for owner, *others in steps:
        for other in others:
            other.shares = np.rint(other.shares * UNIT) / UNIT
        moves = np.array([len(choice.moves) for choice in owner.layer.choices], float)
        owner.shares = moves - sum(other.shares[other.seen] for other in others)
    return _packed(layout, parts, run)


def _strip(layout: Layout, left: int, right: int) -> Strip:
    columns = layout.columns
    squares = [square for square, column in enumerate(columns) if left <= column < right]
    spans = (sorted((columns[a], columns[b])) for a, b in layout.moves)
    moves = [move for move, (low, high) in enumerate(spans) if low < right and high >= left]
    return Strip(layout, squares, moves)


def _tune(parts: list[list[Part]], steps: list[list[Part]], run: Run) -> None:
    """One round: square by square, shift shares to the strip that takes a choice less often."""
    later: dict[Part, Floats] = {}  # for each node after a part, the weight of the ways on
    for own in parts:
        weights = np.array([0.0, 1.0])
        for part in reversed(own):
            run.check()
            later[part] = weights
            flow = weights[part.heads] * part.weights()[part.labels]
            weights = _scaled(np.bincount(part.tails, flow, len(part.layer.children)))
    earlier = [np.array([0.0, 1.0]) for _ in parts]
    for owner, *others in steps:
        run.check()
        arriving = {part: earlier[part.strip][part.tails] for part in (owner, *others)}
        through = {
            part: np.bincount(part.labels, flow * later[part][part.heads], len(part.shares))
            for part, flow in arriving.items()
            if others
        }
        for other in others:
            theirs = _scaled(through[other] * other.weights())
            ours = _scaled(np.bincount(other.seen, through[owner] * owner.weights(), len(theirs)))
            shift = np.log((ours + _SELDOM) / (theirs + _SELDOM)) / (2 * _SHARPNESS)
            other.shares += shift
            owner.shares -= shift[other.seen]
        for part, flow in arriving.items():
            flow *= part.weights()[part.labels]
            earlier[part.strip] = _scaled(np.bincount(part.heads, flow, part.nodes_after))


def _scaled(weights: NDArray[np.number]) -> Floats:
    return np.asarray(weights / (weights.sum() or 1), np.float64)


def _packed(layout: Layout, parts: list[list[Part]], run: Run) -> Relaxation:
    count = layout.ends + 1
    fields = [np.zeros((len(choices), len(parts)), np.int32) for choices in layout.choices]
    blocks, roots = [last_values(layout).T.ravel()], []
    size = len(blocks[0])
    for own in parts:
        values, places = last_values(layout), np.array([DEAD, count], np.int32)
        for part in reversed(own):
            run.check()
            fields[part.layer.square][:, part.strip] = count + part.seen
            values = part.values(values)
            block = np.hstack([values.T, places[part.layer.children]])
            places = np.arange(size, size + block.size, block.shape[1], dtype=np.int32)
            places[DEAD] = DEAD
            blocks.append(block.ravel())
            size += block.size
        roots.append(places[ROOT] if len(places) > ROOT else DEAD)
    return Relaxation(np.concatenate(blocks), np.array(roots, np.int32), fields)


def border_bound(network: Network, run: Run) -> int:
    """The most moves of a walk, from the squares that it must leave out along the border.

    Count half a move for each square that it touches. Then a square is worth at most one, and a
    block of squares along a side at most what its diagram allows, which is less: a walk cannot turn
    round at the border without wasting squares. One diagram serves for all the blocks round a board
    of any size. Holes and demands, which only forbid, are ignored.
    """
    board = network.problem.board
    assert board
    for depth in _DEPTHS:
        spans = board.rows - depth, board.cols - depth  # each side has one corner to itself
        if min(spans) < depth or max(map(max, leg_pairs(board))) > _LONGEST_LEG:
            continue
        length = min(spans) // -(-min(spans) // _LONGEST_BLOCK)
        try:
            worth = _worth_of_block(board, length, depth, network.closed, run)
        except TooLarge:
            continue
        blocks = 2 * sum(span // length for span in spans)
        total = UNIT * (board.rows * board.cols - blocks * length * depth) + blocks * worth[0]
        if not network.closed:
            one_end = max(worth[1] - worth[0], -UNIT // 2)  # in a block, or elsewhere
            total += max(2 * one_end, worth[2] - worth[0])
        moves = total // UNIT
        return moves - moves % stride_of(network, run)
    return network.size


def _worth_of_block(board: Board, length: int, depth: int, closed: bool, run: Run) -> list[int]:
    """For each number of ends in it, with squares enough on its three other sides."""
    reach = max(map(max, leg_pairs(board)))
    around = Board(length + 2 * reach, depth + reach, leaper=board.leaper)
    network = build_network(Problem(around, closed=closed), run, from_geometry=True)
    layout = Layout(network, run)
    squares = [
        square
        for square, (row, column) in enumerate(network.squares[layout.nodes].tolist())
        if reach <= row < reach + length and column < depth
    ]
    strip = Strip(layout, squares, sorted({m for s in squares for m in layout.moves_at[s]}))
    values = last_values(layout)
    for layer in reversed(strip.diagram(Allowance(_MOST_BYTES), run)):
        run.check()
        values = Part(0, strip, layer).values(values)
    worth: list[int] = values[:, ROOT].tolist()
    return worth
