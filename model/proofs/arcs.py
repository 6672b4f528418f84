"""Arguments from the direction of moves: a tour that enters a part with no exit ends in it.

Each holds backwards too: a tour starts in a part with no entry.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..network import NONE, Ints
from ..network.arrays import Network
from ..network.connectivity import survey
from ..result import Outcome
from ..runtime.run import Run
from .wording import impossible, listed, nodes_of


class _View(NamedTuple):
    """The tour as it is walked, or backwards."""

    arcs: Network
    first: int
    last: int
    kind: str
    way: str
    verb: str


def _views(network: Network) -> Iterator[_View]:
    if network.directed:
        yield _View(network, network.start, network.end, "no-exit", "out of", "end")
        yield _View(network.reversed, network.end, network.start, "no-entry", "into", "start")


def stranded(network: Network) -> Outcome | None:
    """The proof, if the nodes with no move out, or those with none in, cannot all be an end."""
    for view in _views(network):
        nodes = np.flatnonzero(view.arcs.degrees == 0).astype(np.int32)[:2]
        if len(nodes) == 2:
            return _proof(view, nodes, f"only one of them can be the {view.verb}")
        if len(nodes) == 1 and (proof := _sealed(view, nodes)):
            return proof
    return None


def sealed_part(network: Network, run: Run) -> Outcome | None:
    """The proof from the nodes that node 0 reaches, or that reach it.

    A closed problem gets one whenever it has more than one strong component.
    """
    for view in _views(network):
        reached = survey(view.arcs, run).reached
        if not reached.all() and (proof := _sealed(view, np.flatnonzero(reached).astype(np.int32))):
            return proof
    return None


def _sealed(view: _View, nodes: Ints) -> Outcome | None:
    if view.arcs.closed:
        return _proof(view, nodes, "a closed tour needs one")
    if view.first in nodes or (view.last != NONE and view.last not in nodes):
        return _proof(view, nodes, "the given start or end needs one")
    return None


def _proof(view: _View, numbers: Ints, why: str) -> Outcome:
    nodes = nodes_of(view.arcs, numbers)
    where = listed(view.arcs.problem, nodes)
    return impossible(f"no move leads {view.way} {where}, and {why}", view.kind, nodes)
