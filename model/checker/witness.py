"""Confirms the evidence for `impossible`, from the problem alone.

The work follows the size of the witness, not of the board, wherever the argument allows it.
"""

import math
from collections import Counter
from collections.abc import Callable
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

from ..problem import Problem, may_leave_out
from ..result import Witness
from ..runtime import Run
from ..squares import Node
from .demands import pinned_steps
from .geometry import is_chequered, moves_from


def confirms(problem: Problem, witness: Witness) -> bool:
    """Whether the witness proves that the problem has no tour."""
    facts, squares = Facts(problem), set(witness.squares)
    if not all(map(facts.has, squares)):
        return False
    if witness.kind == "colours":
        return _colours(facts)
    if may_leave_out(problem) or problem.size < 2 or witness.kind not in _ARGUMENTS:
        return False
    return _ARGUMENTS[witness.kind](facts, squares)


class Facts:
    """The moves, ends and colours of a problem, worked out afresh.

    `moves` ignores their direction: what rules out a tour then rules it out all the more.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.forbidden = {move for a, b in problem.forbidden for move in ((a, b), (b, a))}
        self.one_way = set(problem.one_way)
        start = problem.clues.get(1, problem.start)
        end = problem.clues.get(problem.size, problem.end)
        given = [node for node in (start, end) if node is not None]
        self.ends = [] if problem.closed else given
        self.free_ends = 0 if problem.closed else 2 - len(given)
        required = [*problem.required, *([(start, end)] if problem.closed and given[1:] else [])]
        self.required = {move for a, b in required for move in ((a, b), (b, a))}
        self.spoken_for = Counter([*self.ends, *(a for a, _ in self.required)])

    def has(self, node: Node) -> bool:
        return node in (self.problem.board or self.problem.graph)

    def moves(self, node: Node) -> list[Node]:
        if board := self.problem.board:
            targets = moves_from(board, node)
        else:
            graph: Any = self.problem.graph
            targets = [*{**graph[node], **(graph.pred[node] if graph.is_directed() else {})}]
        return [target for target in targets if (node, target) not in self.forbidden]

    def allows(self, tail: Node, head: Node) -> bool:
        """Whether one of the `moves` may be made in this direction."""
        is_arc = self.problem.board is not None or self.problem.graph.has_edge(tail, head)
        return is_arc and (head, tail) not in self.one_way

    def wants(self, node: Node) -> int:
        """The moves that a node has yet to be given, if it is not a free end."""
        return 2 - self.spoken_for[node]

    @cached_property
    def pins(self) -> dict[int, Node]:
        """The square of each step that is given, in order. The start and the end count as clues."""
        pins = pinned_steps(self.problem, self.problem.length or self.problem.size)
        return dict(sorted(pins, key=lambda pin: pin[0]))

    @cached_property
    def colouring(self) -> tuple[Callable[[Node], int], int] | None:
        """A colour, +1 or -1, that every move changes, and its sum over all nodes."""
        board = self.problem.board
        if board and is_chequered(board):

            def chequered(square: Node) -> int:
                return -1 if sum(square) % 2 else 1

            return chequered, math.prod(board.sides) % 2 - sum(map(chequered, board.holes))
        reached = [next(iter(board or self.problem.graph))]
        colours = {reached[0]: 1}
        for node in reached:
            for target in self.moves(node):
                if target not in colours:
                    colours[target] = -colours[node]
                    reached.append(target)
                elif colours[target] == colours[node]:
                    return None
        whole = len(reached) == self.problem.size
        return (colours.__getitem__, sum(colours.values())) if whole else None


def _colours(facts: Facts) -> bool:
    """Colours alternate. Whichever a tour starts on, it lacks squares or misses a given one."""
    problem = facts.problem
    length = problem.length if may_leave_out(problem) else problem.size
    if not length or facts.colouring is None:
        return False
    colour, surplus = facts.colouring

    def may_start_on(first: int) -> bool:
        alike = (problem.size + first * surplus) // 2
        is_enough = length - length // 2 <= alike and length // 2 <= problem.size - alike
        suits = ((colour(node) == first) == step % 2 for step, node in facts.pins.items())
        return is_enough and all(suits)

    return (problem.closed and length % 2 == 1) or not (may_start_on(1) or may_start_on(-1))


def _dead_end(facts: Facts, squares: set[Node]) -> bool:
    """Only an end can do with one move, and nothing with none."""
    moves = {square: len(facts.moves(square)) for square in squares}
    need_an_end = [square for square in squares if moves[square] == 1 and square not in facts.ends]
    return 0 in moves.values() or len(need_an_end) > facts.free_ends


def _separated(facts: Facts, squares: set[Node]) -> bool:
    """No move leaves these squares, and there are others."""
    sealed = all(squares.issuperset(facts.moves(square)) for square in squares)
    return sealed and 0 < len(squares) < facts.problem.size


def _no_exit(facts: Facts, squares: set[Node], backwards: bool = False) -> bool:
    """No move leads out of these squares, so the tour ends among them, and cannot start there."""
    problem = facts.problem

    def onward(node: Node) -> set[Node]:
        arcs = {to: (to, node) if backwards else (node, to) for to in facts.moves(node)}
        return {to for to, arc in arcs.items() if facts.allows(*arc)}

    if sum(not onward(square) for square in squares) > 1:  # each would be the end
        return True
    if not (0 < len(squares) < problem.size and all(onward(v) <= squares for v in squares)):
        return False
    first, last = [facts.pins.get(1), facts.pins.get(problem.size)][:: -1 if backwards else 1]
    return problem.closed or first in squares or (last is not None and last not in squares)


def _shortage(facts: Facts, squares: set[Node]) -> bool:
    """These squares, with no move between them, want more moves than their neighbours can give."""
    offers = Counter(
        target
        for square in squares
        for target in facts.moves(square)
        if (square, target) not in facts.required
    )
    if not squares.isdisjoint(offers):
        return False
    supply = sum(min(facts.wants(target), count) for target, count in offers.items())
    free_ends = facts.free_ends
    if free_ends and facts.colouring:
        colour, surplus = facts.colouring
        free_ends = sum(
            1 + own * surplus - sum(colour(end) == own for end in facts.ends)
            for own in set(map(colour, squares))
        )
    return sum(map(facts.wants, squares)) - free_ends > supply


def _cut(facts: Facts, squares: set[Node]) -> bool:
    """Taking k squares out of a cycle leaves k pieces at most; out of a path's middle, k + 1."""
    allowed = len(squares) + (not facts.problem.closed) - len(squares.intersection(facts.ends))
    beside = {target for square in squares for target in facts.moves(square)}
    settled, pieces, largest = set(squares), 0, 1
    while beside := beside - settled:
        for origin in beside:
            if origin not in settled and (piece := _piece(facts, origin, squares, largest)):
                settled |= piece
                pieces += 1
        # What is not settled yet holds another piece, so the largest need never be walked.
        if pieces + (len(settled) < facts.problem.size) > allowed:
            return True
        largest *= 8
    return False


def _piece(facts: Facts, origin: Node, removed: set[Node], largest: int) -> set[Node] | None:
    """The piece that holds `origin`, or None if it has more than `largest` nodes."""
    piece, waiting = {origin}, [origin]
    while waiting and len(piece) <= largest:
        found = set(facts.moves(waiting.pop())) - removed - piece
        piece |= found
        waiting += found
    return None if waiting else piece


def _required_moves_clash(problem: Problem, run: Run) -> bool:
    """A required move does not exist, or they crowd a square, or finish the tour too soon."""
    facts = Facts(problem)
    if any(b not in facts.moves(a) for a, b in facts.required):
        return True
    if any(facts.wants(node) < 0 for node, _ in facts.required):
        return True
    # They make chains. For each tip: the other tip, and the number of squares.
    chains: dict[Node, tuple[Node, int]] = {}
    for a, b in set(map(frozenset, facts.required)):
        run.check()
        (one, length), (other, more) = chains.pop(a, (a, 1)), chains.pop(b, (b, 1))
        if one == b:
            return length < problem.size or not problem.closed
        chains[one], chains[other] = (other, length + more), (one, length + more)
    if len(facts.ends) < 2 or facts.ends[0] not in chains:
        return False
    tip, length = chains[facts.ends[0]]
    return bool(tip == facts.ends[1]) and length < problem.size


def _clues_at_odds(problem: Problem, run: Run) -> bool:
    """Some clue has the wrong colour, or no walk of the right length leads on to the next."""
    if not problem.clues:
        return False
    facts = Facts(problem)
    pins = [*facts.pins.items()]
    if facts.colouring:
        colour, surplus = facts.colouring
        # Colours alternate, so all odd steps have one colour: the commoner, if there is one.
        odd_steps = {colour(node) if step % 2 else -colour(node) for step, node in pins}
        if len(odd_steps) > 1 or surplus * odd_steps.pop() < 0:
            return True
    if problem.closed:
        pins.append((pins[0][0] + problem.size, pins[0][1]))
    return not all(
        _may_walk(facts, here, there, later - step, run)
        for (step, here), (later, there) in pairwise(pins)
    )


def _may_walk(facts: Facts, origin: Node, goal: Node, moves: int, run: Run) -> bool:
    """Whether some walk has this many moves, or fewer by an even number."""
    ring, reached = {origin}, [{origin}, set()]  # by an even number of moves, and by an odd one
    for made in range(1, moves + 1):
        if not ring or goal in reached[moves % 2]:
            break
        run.check()
        ring = {target for node in ring for target in facts.moves(node)} - reached[made % 2]
        reached[made % 2] |= ring
    return goal in reached[moves % 2]


_ARGUMENTS: dict[str, Callable[[Facts, set[Node]], bool]] = {
    "dead-end": _dead_end,
    "separated": _separated,
    "shortage": _shortage,
    "cut": _cut,
    "no-exit": _no_exit,
    "no-entry": partial(_no_exit, backwards=True),
}
# Demands that contradict each other: two more kinds of witness, which need no squares.
CLASHES = {"required": _required_moves_clash, "clues": _clues_at_odds}
