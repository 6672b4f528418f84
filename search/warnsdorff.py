"""Warnsdorff's rule, fewest onward moves first: as a complete search, and as the greedy walk."""

from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..model.board import far_corner
from ..model.network.arrays import NONE, Ints, Longs, Network, build_network
from ..model.problem import Problem
from ..model.result import Outcome
from ..model.runtime import PAUSED, LimitReached, Run, dice, drive, roll
from ..model.values import plural
from . import paths

Ties = Literal["centre", "order", "random", "pohl"]

DEAD_END, OUT_OF_PLACEMENTS = 4, 5
BY_RANK, AT_RANDOM, BY_POHL = range(3)
ENDLESS = 2**62
_SHORT_SEARCH = 4_000  # placements beyond one for each square: too few to be worth compiling


class Rule(NamedTuple):
    ties: int
    rank: Longs  # for ties BY_RANK: the lower, the sooner
    backtracks: bool = True
    most_placements: int = ENDLESS


class PartialTour(NamedTuple):
    """A node's links are its moves to unvisited nodes and to a cycle's start.

    Where moves go both ways, one to the head is a link too: a node then needs two, to be entered
    and to be left. With directed moves it needs one. An end needs one fewer.
    """

    first: Ints
    neighbours: Ints
    directed: bool
    first_source: Ints
    sources: Ints  # of the moves to each node, as `neighbours` has those from it
    partners: Ints  # (n, 2): the other ends of each node's required moves, or NONE
    path: Ints
    depth_of: Ints
    tried: NDArray[np.bool_]  # for each move of a node on the path
    links: Ints
    needs: Ints  # the links that each node must keep: none if it is optional
    counters: Longs
    record: paths.Record
    dice: Longs
    starts: Ints
    rule: Rule


def explore(walk: PartialTour, demands: paths.Demands, budget: int) -> int:
    """Extend and retract `path[:depth + 1]` until it is a tour not seen before.

    SHORTFALL is the sum of the links that unvisited nodes lack. Only a free last square may lack
    one, so a larger shortfall proves that the path cannot be completed.
    """
    counters, starts, rule, last = walk.counters, walk.starts, walk.rule, len(walk.path) - 1
    spare = 0 if demands.closed or demands.end != NONE else 1
    for _ in range(budget):
        depth = counters[paths.DEPTH]
        if depth < 0:
            if counters[paths.NEXT_START] == len(starts):
                return paths.EXHAUSTED
            node = paths.next_start(starts, demands, counters)
            if node == NONE or not paths.may_place(demands, walk.path, walk.depth_of, node, 0):
                continue
        else:
            if walk.directed:
                cut_off = cuts_off_a_node(walk, demands, depth)
            else:
                cut_off = demands.closed and walk.links[walk.path[0]] == 0
            hopeless = depth == last or (
                rule.backtracks and (cut_off or counters[paths.SHORTFALL] > spare)
            )
            move = NONE if hopeless else best_move(walk, demands, depth)
            if move == NONE:
                if not rule.backtracks:
                    return DEAD_END
                retract(walk, demands.closed)
                continue
            if counters[paths.PLACED] == rule.most_placements:
                return OUT_OF_PLACEMENTS
            counters[paths.PLACED] += 1
            walk.tried[move] = True
            node = walk.neighbours[move]
        extend(walk, node, demands.closed)
        if demands.selective:
            demands.owed[depth + 2] = paths.still_owed(demands, node, depth + 1)
        is_full = paths.note(walk.record, walk.path, depth + 1)
        if depth + 1 >= demands.least_depth and paths.is_complete(
            walk.first, walk.neighbours, demands, walk.path, walk.depth_of, depth + 1
        ):
            return paths.FOUND
        if is_full:
            return paths.LOG_FULL
    return PAUSED


def cuts_off_a_node(walk: PartialTour, demands: paths.Demands, depth: int) -> bool:
    """Whether no move is left to a cycle's start, or to a node that the last move passed by."""
    if depth == 0:
        return False
    left = walk.path[depth - 1]
    for move in range(walk.first[left], walk.first[left + 1]):
        node = walk.neighbours[move]
        is_owed = walk.depth_of[node] == NONE and not demands.optional[node]
        if is_owed and not can_enter(walk, node, depth):
            return True
    return demands.closed and not can_enter(walk, walk.path[0], depth)


def can_enter(walk: PartialTour, node: int, depth: int) -> bool:
    for move in range(walk.first_source[node], walk.first_source[node + 1]):
        if not 0 <= walk.depth_of[walk.sources[move]] < depth:
            return True
    return False


def best_move(walk: PartialTour, demands: paths.Demands, depth: int) -> int:
    """The untried move from the head to the node with the fewest links, or NONE."""
    head, owed = walk.path[depth], NONE
    if len(demands.required) and (depth > 0 or not demands.closed):
        for side in range(2):
            partner = walk.partners[head, side]
            if partner != NONE and walk.depth_of[partner] == NONE:
                owed = partner
    best, fewest, best_tie = NONE, ENDLESS, 0
    for move in range(walk.first[head], walk.first[head + 1]):
        node = walk.neighbours[move]
        if walk.tried[move] or walk.depth_of[node] != NONE or walk.links[node] > fewest:
            continue
        if owed != NONE and node != owed:
            continue
        if not paths.may_place(demands, walk.path, walk.depth_of, node, depth + 1):
            continue
        tie = tie_break(walk, node)
        if walk.links[node] < fewest or tie < best_tie:
            best, fewest, best_tie = move, walk.links[node], tie
    return best


def tie_break(walk: PartialTour, node: int) -> int:
    if walk.rule.ties == BY_RANK:
        return int(walk.rule.rank[node])
    if walk.rule.ties == AT_RANDOM:
        return roll(walk.dice)
    total = 0
    for move in range(walk.first[node], walk.first[node + 1]):
        if walk.depth_of[walk.neighbours[move]] == NONE:
            total += walk.links[walk.neighbours[move]]
    return total


def extend(walk: PartialTour, node: int, closed: bool) -> None:
    depth = walk.counters[paths.DEPTH] + 1
    walk.counters[paths.DEPTH], walk.path[depth], walk.depth_of[node] = depth, node, depth
    walk.counters[paths.SHORTFALL] -= max(0, walk.needs[node] - walk.links[node])
    for move in range(walk.first[node], walk.first[node + 1]):
        walk.tried[move] = False
    change_links(walk, depth, closed, -1)


def retract(walk: PartialTour, closed: bool) -> None:
    depth = walk.counters[paths.DEPTH]
    node = walk.path[depth]
    change_links(walk, depth, closed, 1)
    walk.counters[paths.SHORTFALL] += max(0, walk.needs[node] - walk.links[node])
    walk.counters[paths.DEPTH], walk.depth_of[node] = depth - 1, NONE


def change_links(walk: PartialTour, depth: int, closed: bool, change: int) -> None:
    """Take away the links that are lost when the head gets to this depth (-1), or restore them."""
    at = depth if walk.directed else depth - 1
    if at < (1 if closed else 0):
        return
    lost = walk.path[at]
    for move in range(walk.first_source[lost], walk.first_source[lost + 1]):
        node = walk.sources[move]
        fewer = min(walk.links[node], walk.links[node] + change)
        walk.links[node] += change
        if fewer < walk.needs[node] and walk.depth_of[node] == NONE:
            walk.counters[paths.SHORTFALL] -= change


class FewestOnwardFirst(paths.PathSearch):
    """Ties go farthest from the `centre`, by `order`, `random` or `pohl`. See `Rule` for more."""

    def __init__(self, network: Network, run: Run, ties: Ties = "centre", **rule: Any) -> None:
        super().__init__(network, run)
        rank, board = np.zeros(network.size, np.int64), network.problem.board
        if board and ties == "centre":
            from_centre = 2 * network.squares.astype(np.int64) - far_corner(board)
            rank = -(from_centre**2).sum(axis=1)
        self.rule = Rule({"random": AT_RANDOM, "pohl": BY_POHL}.get(ties, BY_RANK), rank, **rule)

    def arguments(self, once_a_cycle: bool = True) -> tuple[PartialTour, paths.Demands]:
        network, demands = (
            paths.as_searched(self.network),
            paths.demands_of(self.network, once_a_cycle),
        )
        inward = network.reversed
        needs = np.full(network.size, 1 if network.directed else 2, np.int32)
        needs[demands.optional] = 0
        if not network.closed and demands.end != NONE:
            needs[demands.end] -= 1
        partners = np.full((network.size, 2), NONE, np.int32)
        for a, b in network.required.tolist():
            partners[a], partners[b] = (b, partners[a, 0]), (a, partners[b, 0])
        self.counters[paths.SHORTFALL] = np.maximum(0, needs - network.degrees).sum()
        walk = PartialTour(
            first=network.first,
            neighbours=network.neighbours,
            directed=network.directed,
            first_source=inward.first,
            sources=inward.neighbours,
            partners=partners,
            path=self.path,
            depth_of=np.full(network.size, NONE, np.int32),
            tried=np.zeros(len(network.neighbours), np.bool_),
            links=network.degrees.copy(),
            needs=needs,
            counters=self.counters,
            record=self.record,
            dice=dice(self.run.seed),
            starts=self.starts(),
            rule=self.rule,
        )
        return walk, demands

    def advance(self, arguments: tuple[Any, ...]) -> int:
        work = 20 * self.network.size
        code = drive(explore, *arguments, run=self.run, work=work, describe=self.describe)
        if code == OUT_OF_PLACEMENTS:
            raise LimitReached(f"the search was stopped after {self.describe()}")
        if code == DEAD_END:
            visited = plural(self.placements + 1, "square")
            raise LimitReached(f"the greedy walk came to a dead end after {visited}")
        return code


def short_search(network: Network, run: Run) -> Outcome:
    """A first try that soon gives up."""
    most = network.size + _SHORT_SEARCH
    return FewestOnwardFirst(network, run, most_placements=most).first_outcome()


def warnsdorff(problem: Problem, run: Run, **rule: Any) -> Outcome:
    """Without `backtracks` it is greedy: one walk, from the first square that may be the start."""
    return FewestOnwardFirst(build_network(problem, run), run, **rule).first_outcome()
