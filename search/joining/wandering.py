"""Fills the cover of a graph that is not bipartite. A failure proves nothing.

An augmenting path may have to go round an odd cycle, which our search for one does not see. So a
node that it cannot serve takes a neighbour's mate by force, and the loser does the same. The lack
wanders off, round odd cycles too, and the search starts again from where it comes to rest.
"""

import numpy as np

from ...model.board import WRAPS, Board
from ...model.network import Longs
from ...model.runtime.kernels import PAUSED, drive
from ...model.runtime.random_numbers import dice, roll
from ...model.runtime.run import Run
from .augmenting import Search
from .cover import Cover, are_mates, is_short, link, unlink
from .filling import FILLED, fill_afar, first_pass, short_nodes

_RESTED = 1
_NODE, _STEPS_LEFT = range(2)
_MOST_FAILURES = 24  # in a row; each costs a pass over the graph, and about half succeed


def wander(cover: Cover, walk: Longs, luck: Longs, budget: int) -> int:
    """Pass the lack of a mate on from _NODE, until it meets another or the steps are used up."""
    for _ in range(budget):
        node = walk[_NODE]
        if walk[_STEPS_LEFT] == 0 or not is_short(cover, node):
            return _RESTED
        walk[_STEPS_LEFT] -= 1
        degree = cover.first[node + 1] - cover.first[node]
        other = cover.neighbours[cover.first[node] + roll(luck) % degree]
        if cover.fixed[other] == 2 or are_mates(cover, node, other):
            continue
        if not is_short(cover, other):
            walk[_NODE] = cover.mates[other, max(cover.fixed[other], roll(luck) >> 8 & 1)]
            unlink(cover, other, walk[_NODE])
        link(cover, node, other)
    return PAUSED


def link_first_moves(cover: Cover, squares: int, at: Longs, budget: int) -> int:
    """Give each square the first of its moves, where both ends have room for it."""
    stop = min(at[0] + budget, squares)
    for node in range(at[0], stop):
        other = cover.neighbours[cover.first[node]]
        if is_short(cover, node) and is_short(cover, other) and not are_mates(cover, node, other):
            link(cover, node, other)
    at[0] = stop
    return FILLED if stop == squares else PAUSED


def fill_without_colours(cover: Cover, search: Search, board: Board | None, run: Run) -> bool:
    """Whether the cover could be filled."""
    size, luck, failures = len(cover.mates), dice(run.seed), 0
    if board and board.wrap and WRAPS[board.wrap].rows_wrap:
        # With no edge, one leap repeated is a cover. Going row by row might instead leave a whole
        # row short, and each of its paths would have to go right round the board.
        drive(link_first_moves, cover, board.size, np.zeros(1, np.int64), run=run, work=20 * size)
    short = first_pass(cover, search, run)
    while failures < _MOST_FAILURES:
        at = np.zeros(1, np.int64)
        if drive(fill_afar, cover, search, short, short, at, run=run, work=20 * size) == FILLED:
            return True
        drive(wander, cover, np.array([short[at[0]], 4 * size]), luck, run=run, work=20 * size)
        before, short = len(short), short_nodes(cover)
        failures = failures + 1 if len(short) >= before else 0
    return False
