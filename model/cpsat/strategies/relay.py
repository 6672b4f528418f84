"""Proposes walks that partition a board, as the legs of a relay: one tour, cut at given steps.

An extra node hands over from each walk to the next. Clues put those nodes, and the walks' own ends
and clues, at their steps. Other demands and rules are left to chance, and to CP-SAT's verdict.
"""

import random
from collections.abc import Callable
from contextlib import suppress
from itertools import accumulate

import numpy as np

from ...network import NONE
from ...network.arrays import Network, node_path, pins
from ...problem import Problem
from ...result import Outcome
from ...runtime.run import LimitReached, Run
from ..formulation import Formulation
from ..solver import FIX_TO_HINT, Answer
from .parameters import BARE

Propose = Callable[[Problem, Run], Outcome | None]  # a search that may give up, and proves nothing


def relayed(formulation: Formulation, propose: Propose, run: Run) -> tuple[Answer, Outcome] | None:
    """A solution of the whole model, and the proposal that it confirms, in half of the time."""
    networks = [walk.network for walk in formulation.walks]
    lengths, size = _lengths(networks), networks[0].size
    fits = {sum(lengths), *(network.size for network in networks)} == {size}
    if not fits or run.parameters.get(FIX_TO_HINT):
        return None
    with suppress(LimitReached), run.halved():
        problem = _relay(networks, lengths, run)
        if problem and (proposal := propose(problem, run)) and proposal.path is not None:
            tour = node_path(problem, proposal.path)
            paths = np.split(tour[tour < size], np.cumsum(lengths[:-1]))
            answer = formulation.completed(paths, run, BARE)
            return None if answer.values is None else (answer, proposal)
    return None


def _lengths(networks: list[Network]) -> list[int]:
    """Walks of no set length share what the others leave: by twos, which suits any colours."""
    free = sum(network.length is None for network in networks)
    pairs, odd = divmod(networks[0].size - sum(network.length or 0 for network in networks), 2)
    shares = (2 * ((pairs + k) // free) + (odd if k == 0 else 0) for k in range(free))
    return [network.length or max(1, next(shares)) for network in networks]


def _relay(networks: list[Network], lengths: list[int], run: Run) -> Problem | None:
    size, chance = networks[0].size, random.Random(run.seed)
    moves = [set(map(tuple, np.transpose(network.arcs()).tolist())) for network in networks]
    graph = run.load("networkx").empty_graph(size)
    graph.add_edges_from(sorted(set.intersection(*moves)))
    clues: dict[int, int] = {}
    offsets = [0, *accumulate(length + 1 for length in lengths[:-1])]
    for network, length, offset in zip(networks, lengths, offsets, strict=True):
        given = pins(network) | ({} if network.end == NONE else {length: network.end})
        if network.closed:
            first = given.setdefault(1, chance.randrange(size))
            given.setdefault(length, chance.choice(list(graph[first]) or [first]))
        clues |= {offset + step: node for step, node in given.items()}
    for handover, step in enumerate(offsets[1:], size):
        clues[step], ends = handover, [clues.get(step - 1), clues.get(step + 1)]
        graph.add_edges_from((handover, node) for node in (range(size) if None in ends else ends))
    with suppress(ValueError):  # two walks claim one square
        return Problem(graph, clues=clues)
    return None
