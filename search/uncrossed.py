"""The longest path or cycle that never crosses itself, by branch and bound."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..model.geometry import crossing_moves, distinct_starts
from ..model.kernels import PAUSED, drive
from ..model.moves import edge
from ..model.network import NONE, Ints, Network, build_network
from ..model.problem import Problem
from ..model.result import Outcome, Status
from ..model.run import LimitReached, Run
from ..model.values import plural

_EXHAUSTED, _TIRED = 1, 2
_DEPTH, _PLACED, _NEXT_START, _BEST = range(4)
ENDLESS = 2**62


class Field(NamedTuple):
    first: Ints
    neighbours: Ints
    edge_of: Ints  # for each entry of `neighbours`, the number of the move in either direction
    first_crossing: Ints
    crossing: Ints  # for each move, those that cross it
    starts: Ints
    closed: bool
    most_placements: int


class Walk(NamedTuple):
    path: Ints
    cursor: Ints  # for each depth, the next of that node's moves to try
    taken: NDArray[np.bool_]
    crossed: Ints  # for each move, how many moves of the path cross it
    best: Ints
    queue: Ints
    seen: NDArray[np.int64]  # for each node, the placement after which it was last reached
    counters: NDArray[np.int64]


def extend(field: Field, walk: Walk, budget: int) -> int:
    """Extend and retract the uncrossed `path[:depth + 1]`; `best[:_BEST]` is the longest so far."""
    path, cursor, counters = walk.path, walk.cursor, walk.counters
    for _ in range(budget):
        depth = counters[_DEPTH]
        if depth < 0:
            if counters[_NEXT_START] == len(field.starts):
                return _EXHAUSTED
            counters[_NEXT_START] += 1
            _place(field, walk, field.starts[counters[_NEXT_START] - 1])
            continue
        move, stop = cursor[depth], field.first[path[depth] + 1]
        while move < stop and (
            walk.taken[field.neighbours[move]] or walk.crossed[field.edge_of[move]]
        ):
            move += 1
        if move < stop:
            if counters[_PLACED] >= field.most_placements:
                return _TIRED
            cursor[depth] = move + 1
            _cross(field, walk, move, 1)
            _place(field, walk, field.neighbours[move])
        else:
            # Every cycle through a start has been seen by now, so later ones can do without it.
            walk.taken[path[depth]] = field.closed and depth == 0
            counters[_DEPTH] = depth - 1
            if depth:
                _cross(field, walk, cursor[depth - 1] - 1, -1)
    return PAUSED


def _cross(field: Field, walk: Walk, move: int, change: int) -> None:
    number = field.edge_of[move]
    for k in range(field.first_crossing[number], field.first_crossing[number + 1]):
        walk.crossed[field.crossing[k]] += change


def _place(field: Field, walk: Walk, node: int) -> None:
    counters = walk.counters
    counters[_DEPTH] += 1
    counters[_PLACED] += 1
    depth = counters[_DEPTH]
    walk.path[depth], walk.taken[node] = node, True
    if depth >= counters[_BEST] and (
        not field.closed or (depth > 1 and _closes(field, walk, node))
    ):
        counters[_BEST] = depth + 1
        for k in range(depth + 1):
            walk.best[k] = walk.path[k]
    hopeful = _has_room(field, walk, node, counters[_BEST] - depth)
    walk.cursor[depth] = field.first[node if hopeful else node + 1]


def _closes(field: Field, walk: Walk, node: int) -> bool:
    for move in range(field.first[node], field.first[node + 1]):
        if field.neighbours[move] == walk.path[0]:
            return bool(walk.crossed[field.edge_of[move]] == 0)
    return False


def _has_room(field: Field, walk: Walk, node: int, needed: int) -> bool:
    """Whether `needed` free squares can still be reached from the node, and a cycle's start too."""
    queue, stamp = walk.queue, walk.counters[_PLACED]
    queue[0], done, reached, homeward = node, 0, 0, not field.closed
    while done <= reached:
        here = queue[done]
        done += 1
        for move in range(field.first[here], field.first[here + 1]):
            to = field.neighbours[move]
            if walk.crossed[field.edge_of[move]] == 0:
                homeward |= to == walk.path[0]
                if not walk.taken[to] and walk.seen[to] != stamp:
                    reached += 1
                    walk.seen[to], queue[reached] = stamp, to
        if homeward and reached >= needed:
            return True
    return False


def suits_search(problem: Problem) -> bool:
    """Whether `uncrossed` honours every demand."""
    others = problem.end is not None or problem.clues or problem.required or problem.symmetry
    return problem.uncrossed and not others


def uncrossed(problem: Problem, run: Run, most_placements: int = ENDLESS) -> Outcome:
    """The best walk, proved so unless a limit or Ctrl-C comes first."""
    network = build_network(problem, run)
    with run.phase("building"):
        field = _field(network, run, most_placements)
    path, cursor, best, queue = np.full((4, network.size), NONE, np.int32)
    taken, seen = np.zeros(network.size, np.bool_), np.zeros(network.size, np.int64)
    crossed, counters = np.zeros(len(field.first_crossing), np.int32), np.array([-1, 0, 0, 0])
    walk = Walk(path, cursor, taken, crossed, best, queue, seen, counters)

    def describe() -> str:
        moves = counters[_BEST] - (not network.closed)
        return f"best {moves}, after {plural(int(counters[_PLACED]), 'placement')}"

    proved, reason = False, "the search was stopped before it found an uncrossed walk"
    try:
        proved = drive(extend, field, walk, run=run, describe=describe) == _EXHAUSTED
    except LimitReached as limit:
        reason = str(limit)
    except KeyboardInterrupt:
        if not counters[_BEST]:
            raise
        run.interrupted = True
    length, placed = int(counters[_BEST]), int(counters[_PLACED])
    if length:
        path = network.orient(best[:length]) if network.closed else best[:length]
        bound = (length if proved else network.size) - (not network.closed)
        return Outcome(Status.FOUND, path, nodes=placed, bound=bound, optimal=proved)
    if proved:
        reason = "an exhaustive search found no uncrossed cycle; this is its word, with no witness"
    return Outcome(Status.IMPOSSIBLE if proved else Status.UNKNOWN, reason=reason, nodes=placed)


def _field(network: Network, run: Run, most_placements: int) -> Field:
    crossing = crossing_moves(network, run)
    number = {move: k for k, move in enumerate(crossing)}
    arcs = zip(*(ends.tolist() for ends in network.arcs()), strict=True)
    return Field(
        network.first,
        network.neighbours,
        np.array([number[edge(*arc)] for arc in arcs], np.int32),
        np.cumsum([0, *map(len, crossing.values())], dtype=np.int32),
        np.array([number[other] for others in crossing.values() for other in others], np.int32),
        np.array(distinct_starts(network), np.int32),
        network.closed,
        most_placements,
    )
