"""Plain backtracking, cut short only by the demands: the yardstick for cleverer searches."""

from typing import Any, NamedTuple

import numpy as np

from ..model.network.arrays import NONE, Ints, Longs, Network, build_network
from ..model.problem import Problem
from ..model.result import Outcome
from ..model.runtime import PAUSED, Run, drive
from . import paths


class Stack(NamedTuple):
    path: Ints  # the node at each depth
    cursor: Ints  # for each depth, the next of that node's moves to try
    depth_of: Ints  # for each node, its depth, or NONE
    record: paths.Record
    checks: bool  # whether a demand can keep a node from a depth other than the first
    tally: Longs  # empty, unless tours are only counted: then the search does not stop at one


def backtrack(
    first: Ints, neighbours: Ints, starts: Ints, demands: paths.Demands, stack: Stack, budget: int
) -> int:
    """Extend and retract `path[:depth + 1]`, a legal walk, until it is a tour not seen before."""
    path, cursor, depth_of, record, checks, tally = stack
    counters, least, code = record.counters, demands.least_depth, PAUSED
    depth, placed, last = counters[paths.DEPTH], counters[paths.PLACED], len(path) - 1
    for _ in range(budget):
        if depth < 0:
            if counters[paths.NEXT_START] == len(starts):
                code = paths.EXHAUSTED
                break
            node = paths.next_start(starts, demands, counters)
            if node == NONE:
                continue
        else:
            move, stop = cursor[depth], first[path[depth] + 1]
            while move < stop and depth_of[neighbours[move]] != NONE:
                move += 1
            if move == stop:
                depth_of[path[depth]] = NONE
                depth -= 1
                continue
            cursor[depth] = move + 1
            node = neighbours[move]
        if checks:
            if not paths.may_place(demands, path, depth_of, node, depth + 1):
                continue
            demands.owed[depth + 2] = paths.still_owed(demands, node, depth + 1)
        depth += 1
        placed += depth > 0
        path[depth], cursor[depth], depth_of[node] = node, first[node], depth
        is_full = paths.note(record, path, depth)
        if depth >= least:
            if depth == last:
                cursor[depth] = first[node + 1]
            if paths.is_complete(first, neighbours, demands, path, depth_of, depth):
                if len(tally) == 0:
                    code = paths.FOUND
                    break
                tally[0] += 1
        if is_full:
            code = paths.LOG_FULL
            break
    counters[paths.DEPTH], counters[paths.PLACED] = depth, placed
    return code


class Backtracking(paths.PathSearch):
    """Tries moves in their order, or if `static` first to the squares with the fewest moves.

    Those are counted on the empty board, and ties keep the order.
    """

    def __init__(self, network: Network, run: Run, static: bool = False) -> None:
        super().__init__(network, run)
        searched = paths.as_searched(network)
        self.first, self.neighbours = searched.first, searched.neighbours
        if static:
            with run.phase("building"):
                tails, heads = searched.arcs()
                keys = tails.astype(np.int64) * network.size + searched.degrees[heads]
                self.neighbours = heads[np.argsort(keys, kind="stable")]

    def arguments(self, once_a_cycle: bool = True) -> tuple[Ints, Ints, Ints, paths.Demands, Stack]:
        network, demands = self.network, paths.demands_of(self.network, once_a_cycle)
        cursor, depth_of = np.full((2, network.size), NONE, np.int32)
        checks = demands.selective or bool((demands.node_at[1:] != NONE).any())
        stack = Stack(self.path, cursor, depth_of, self.record, checks, np.zeros(0, np.int64))
        return self.first, self.neighbours, self.starts(), demands, stack

    def advance(self, arguments: tuple[Any, ...]) -> int:
        work = self.network.size
        return drive(backtrack, *arguments, run=self.run, work=work, describe=self.describe)


def dfs(problem: Problem, run: Run, static: bool = False) -> Outcome:
    return Backtracking(build_network(problem, run), run, static).first_outcome()
