"""One depth-first pass over a network: what is reached, its two colours, and its cut nodes."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ..runtime import DONE, PAUSED, Run, drive
from .arrays import NONE, Ints, Network, chequered_board

_TOP, _ODD_CYCLE = range(2)


class Survey(NamedTuple):
    reached: NDArray[np.bool_]  # from node 0
    colours: NDArray[np.int8] | None  # 0 or 1 such that every move changes it, if there is a way
    pieces: Ints  # into how many pieces the reached part falls without each node


class _Descent(NamedTuple):
    depth: Ints  # of each node in the tree, or NONE
    hanging: Ints  # for each node, the subtrees below it that reach nothing above it
    node: Ints  # this and the next two are the stack, by depth
    cursor: Ints
    highest: Ints  # the least depth that the subtree has a move to
    counters: NDArray[np.int64]


def descend(first: Ints, neighbours: Ints, state: _Descent, budget: int) -> int:
    """Hopcroft and Tarjan's search for cut nodes, on an explicit stack."""
    depth, hanging, node, cursor, highest, counters = state
    for _ in range(budget):
        top = counters[_TOP]
        move, stop = cursor[top], first[node[top] + 1]
        while move < stop and depth[neighbours[move]] != NONE:
            highest[top] = min(highest[top], depth[neighbours[move]])
            counters[_ODD_CYCLE] |= (top - depth[neighbours[move]] + 1) & 1
            move += 1
        if move < stop:
            child = neighbours[move]
            cursor[top], counters[_TOP], depth[child] = move + 1, top + 1, top + 1
            node[top + 1], cursor[top + 1], highest[top + 1] = child, first[child], top
        elif top == 0:
            return DONE
        else:
            counters[_TOP] = top - 1
            hanging[node[top - 1]] += highest[top] == top - 1
            highest[top - 1] = min(highest[top - 1], highest[top])
    return PAUSED


_surveys: WeakKeyDictionary[Network, Survey] = WeakKeyDictionary()


def survey(network: Network, run: Run) -> Survey:
    if network not in _surveys:
        hanging, node, cursor, highest = (np.zeros(network.size, np.int32) for _ in range(4))
        depth = np.full(network.size, NONE, np.int32)
        depth[0] = 0
        state = _Descent(depth, hanging, node, cursor, highest, np.zeros(2, np.int64))
        drive(descend, network.first, network.neighbours, state, run=run, work=10 * network.size)
        hanging[1:] += 1  # every node but the root also has a piece above it
        colours = None if state.counters[_ODD_CYCLE] else (depth & 1).astype(np.int8)
        _surveys[network] = Survey(depth != NONE, colours, hanging)
    return _surveys[network]


def colouring(network: Network, run: Run) -> NDArray[np.int8] | None:
    """0 or 1 for each node, such that every move changes it; None if no such colours are known."""
    if chequered_board(network.problem):
        rows, cols = network.squares.T
        return np.asarray(np.bitwise_xor(rows, cols, dtype=np.int8) & 1)
    reached, colours, _ = survey(network.two_way, run)
    return colours if reached.all() else None
