"""What the searches that grow one path share: starts, demands, a record, and the verdict."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..model.network.arrays import NONE, Ints, Longs, Network, firsts, pins
from ..model.result import Outcome, Status
from ..model.runtime import PAUSED, LimitReached, Run
from ..model.values import plural
from .shortest_ways import Ways, measure, ways_in

FOUND, EXHAUSTED, LOG_FULL = 1, 2, 3
DEPTH, PLACED, NEXT_START, BACKTRACKS, LATEST, LONGEST, SHARED, LOGGED, SHORTFALL = range(9)
STEP, NODE = range(2)  # the columns of a log


class Demands(NamedTuple):
    """The demands on a path, in the direction of the search, with depths counted from 0."""

    node_at: Ints  # for each depth, the node that must stand there, or NONE
    depth_for: Ints  # for each node, the depth at which it must stand, or NONE
    end: int  # or NONE
    required: Ints
    closed: bool
    one_direction: bool  # whether to pass over the reverse of each cycle
    least_depth: int  # of the last node
    selective: bool  # whether any of the fields below rules anything out
    first_earlier: Ints
    earlier: Ints  # what must come before `v`: `earlier[first_earlier[v]:first_earlier[v + 1]]`
    optional: NDArray[np.bool_]
    owed: Ints  # for each depth, the nodes that are not optional, less those at smaller depths
    lowest_first: bool  # a cycle that need not pass any one node begins on its lowest
    # A walk of a given length must stay within reach of its end, or of its start if it closes.
    arrival: int  # the depth at which it gets there, or NONE if there is nothing to keep to
    home: Ways


class Record(NamedTuple):
    """What a search keeps of its past. Below SHARED, the path is still as in `longest`."""

    counters: Longs
    longest: Ints
    log: Ints  # a row for each square that is placed; it has none unless the search is traced


def runs_backwards(network: Network) -> bool:
    """With an end but no start, one search from the end replaces a search from every square."""
    knows_depths = network.length is not None or not network.clues
    return network.start == NONE and network.end != NONE and knows_depths


def as_searched(network: Network) -> Network:
    """The network whose moves the search follows."""
    return network.reversed if runs_backwards(network) else network


def demands_of(network: Network, once_a_cycle: bool) -> Demands:
    size, backwards = network.size, runs_backwards(network)
    longest, end = network.length or size, NONE if backwards else network.end
    node_at, depth_for = np.full(longest, NONE, np.int32), np.full(size, NONE, np.int32)
    for step, node in pins(network).items():
        depth = longest - step if backwards else step - 1
        node_at[depth], depth_for[node] = node, depth
    earlier, later = network.precedences.T[:: -1 if backwards else 1]
    owed = np.zeros(longest + 1, np.int32)
    owed[0] = size - np.count_nonzero(network.optional)
    is_homing = network.length not in (None, size) and (network.closed or end != NONE)
    return Demands(
        node_at=node_at,
        depth_for=depth_for,
        end=end,
        required=network.required,
        closed=network.closed,
        one_direction=once_a_cycle and network.either_way,
        least_depth=(network.length or 1) - 1,
        selective=network.length != size or len(later) > 0,
        first_earlier=firsts(np.bincount(later, minlength=size)),
        earlier=earlier[np.argsort(later)],
        optional=network.optional,
        owed=owed,
        lowest_first=bool(network.free_cycle and not owed[0]),
        arrival=longest - (end != NONE) if is_homing else NONE,
        home=ways_in(as_searched(network)),
    )


def next_start(starts: Ints, demands: Demands, counters: Longs) -> int:
    """Take the next start; or measure a little of the way home for it, and return NONE."""
    start: int = starts[counters[NEXT_START]]
    if demands.arrival != NONE:
        goal = start if demands.end == NONE else demands.end
        if measure(demands.home, NONE, goal, 1, demands.arrival, 1) == PAUSED:
            return NONE
    counters[NEXT_START] += 1
    return start


def may_place(demands: Demands, path: Ints, depth_of: Ints, node: int, depth: int) -> bool:
    """Whether this unvisited node may follow `path[:depth]`."""
    if demands.selective and not may_select(demands, path, depth_of, node, depth):
        return False
    if demands.node_at[depth] == NONE:
        return bool(demands.depth_for[node] == NONE)
    return bool(demands.node_at[depth] == node)


def may_select(demands: Demands, path: Ints, depth_of: Ints, node: int, depth: int) -> bool:
    if demands.arrival != NONE and depth + demands.home.distance[node] > demands.arrival:
        return False
    for at in range(demands.first_earlier[node], demands.first_earlier[node + 1]):
        if depth_of[demands.earlier[at]] == NONE:
            return False
    if depth and (path[depth - 1] == demands.end or (demands.lowest_first and node < path[0])):
        return False
    room = 0 if node == demands.end else len(path) - 1 - depth
    return bool(still_owed(demands, node, depth) <= room)


def still_owed(demands: Demands, node: int, depth: int) -> int:
    """With this node at this depth, how many others must yet be visited."""
    owed: int = demands.owed[depth] - (0 if demands.optional[node] else 1)
    return owed


def is_complete(
    first: Ints, neighbours: Ints, demands: Demands, path: Ints, depth_of: Ints, last: int
) -> bool:
    """Whether `path[:last + 1]` owes no node, closes if it must, and makes the required moves."""
    if demands.selective and demands.owed[last + 1]:
        return False
    if demands.closed:
        if last < 2 or (demands.one_direction and path[1] > path[last]):
            return False
        closes = False
        for move in range(first[path[last]], first[path[last] + 1]):
            closes |= neighbours[move] == path[0]
        if not closes:
            return False
    for k in range(len(demands.required)):
        apart = abs(depth_of[demands.required[k, 0]] - depth_of[demands.required[k, 1]])
        if apart != 1 and not (demands.closed and apart == last):
            return False
    return True


def note(record: Record, path: Ints, depth: int) -> bool:
    """Take note that `path[depth]` has just been placed, and say if that fills the log."""
    counters, longest, log = record
    counters[BACKTRACKS] += depth < counters[LATEST]
    counters[LATEST], counters[SHARED] = depth + 1, min(counters[SHARED], depth)
    if depth == counters[LONGEST]:
        for changed in range(counters[SHARED], depth + 1):
            longest[changed] = path[changed]
        counters[LONGEST] = counters[SHARED] = depth + 1
    if len(log) > 0:
        log[counters[LOGGED], STEP], log[counters[LOGGED], NODE] = depth + 1, path[depth]
        counters[LOGGED] += 1
    return bool(0 < len(log) == counters[LOGGED])


class PathSearch(ABC):
    """A search that can be asked for one tour after another."""

    def __init__(self, network: Network, run: Run) -> None:
        self.network, self.run = network, run
        self.counters = np.array([-1, *[0] * SHORTFALL])
        self.path, longest = np.full((2, network.length or network.size), NONE, np.int32)
        self.record = Record(self.counters, longest, np.zeros((0, 2), np.int32))

    @property
    def placements(self) -> int:
        """The squares placed so far, starts not counted."""
        return int(self.counters[PLACED])

    @abstractmethod
    def arguments(self, once_a_cycle: bool = True) -> tuple[Any, ...]:
        """Those of the kernel, at the outset."""

    @abstractmethod
    def advance(self, arguments: tuple[Any, ...]) -> int:
        """Drive the kernel to FOUND, EXHAUSTED or LOG_FULL, or raise LimitReached."""

    def paths(self) -> Iterator[Ints]:
        """Every tour, unchecked, as node numbers."""
        arguments = self.arguments()
        while self.advance(arguments) == FOUND:
            yield self.as_demanded(self.path[: self.counters[DEPTH] + 1])

    def starts(self) -> Ints:
        network = self.network
        if network.free_cycle and not network.optional.all():
            return np.array([network.optional.argmin()], np.int32)
        origin = network.end if runs_backwards(network) else network.start
        if origin == NONE:
            return np.arange(network.size, dtype=np.int32)
        return np.array([origin], np.int32)

    def as_demanded(self, paths: Ints) -> Ints:
        """A copy of one path, or of a row for each, from step 1 on."""
        return (paths[..., ::-1] if runs_backwards(self.network) else paths).copy()

    def describe(self) -> str:
        return plural(self.placements, "placement")

    def attempt(self, rows: int) -> Iterator[Ints]:
        """Search for the first tour, yield the log so many rows at a time, and set `outcome`."""
        self.record = self.record._replace(log=np.zeros((rows, 2), np.int32))
        arguments, counters = self.arguments(once_a_cycle=False), self.counters
        try:
            while (code := self.advance(arguments)) == LOG_FULL:
                yield self.record.log.copy()
                counters[LOGGED] = 0
            reason = (
                f"an exhaustive search found no tour in {self.describe()}; "
                "this is the search's word, with no witness"
            )
            outcome = Outcome(Status.IMPOSSIBLE, reason=reason)
        except LimitReached as limit:
            code, outcome = PAUSED, Outcome(Status.UNKNOWN, reason=str(limit))
        if code == FOUND:
            outcome = Outcome(Status.FOUND, self.as_demanded(self.path[: counters[DEPTH] + 1]))
        elif longest := counters[LONGEST]:
            outcome = replace(outcome, walk=self.as_demanded(self.record.longest[:longest]))
        self.outcome = replace(outcome, nodes=self.placements, backtracks=int(counters[BACKTRACKS]))
        yield self.record.log[: counters[LOGGED]]

    def first_outcome(self) -> Outcome:
        next(self.attempt(rows=0))
        return self.outcome
