"""Spares the search for cycles that are turns or mirror images of others.

Take a few edges that the problem's symmetries map onto each other. Each cycle makes some of them:
that is its *case*. A symmetry maps the cycles of one case onto those of another, so of each orbit
of cases only one is searched.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...model.network import Ints
from ...model.network.circuit import Circuit
from ...model.runtime.run import Run
from ..filters import class_symmetries

_MOST_EDGES = 8
_LEAST_NODES = 36  # on fewer, to set up the searches costs more than they save


class Case(NamedTuple):
    taken: NDArray[np.bool_]  # for each edge
    dropped: NDArray[np.bool_]
    images: Ints  # a permutation of the nodes for each case of the orbit, the identity first


def cases(circuit: Circuit, guide: Ints | None, run: Run) -> Iterator[Case]:
    """One of each orbit, beginning with that of the cycle `guide`."""
    network, edges = circuit.network, circuit.edges
    is_plain = network.closed and not (network.directed or network.problem.symmetry)
    group = np.arange(circuit.size, dtype=np.int32)[None]
    if is_plain and network.size >= _LEAST_NODES:
        group = np.array(class_symmetries(network, run))
    chosen = _telling_edges(circuit, group) if len(group) > 1 else np.empty(0, np.intp)
    bits, first = 1 << np.arange(len(chosen)), 0
    moved = np.array(
        [bits[chosen.searchsorted(circuit.find(each[edges[chosen]]))] for each in group]
    )
    if guide is not None and len(chosen):
        made = circuit.find(np.stack([guide, np.roll(guide, 1)], axis=1))
        first = int(bits[np.isin(chosen, made)].sum())
    seen: set[int] = set()
    for case in (first ^ change for change in range(1 << len(chosen))):
        if case not in seen:
            is_taken = (case & bits) > 0
            orbit, symmetries = np.unique(moved[:, is_taken].sum(axis=1), return_index=True)
            seen.update(orbit.tolist())
            taken, dropped = np.zeros((2, len(edges)), np.bool_)
            taken[chosen], dropped[chosen] = is_taken, ~is_taken
            yield Case(taken, dropped, group[np.sort(symmetries)])


def _telling_edges(circuit: Circuit, group: Ints) -> NDArray[np.intp]:
    """Whole orbits, at nodes with few moves but no forced one, so that the cases are even."""
    degrees = circuit.network.degrees[circuit.edges]
    free = np.flatnonzero((degrees.min(axis=1) > 2) & ~circuit.required)
    chosen = np.empty(0, np.intp)
    for edge in free[np.argsort(degrees[free].sum(axis=1), kind="stable")][: 4 * _MOST_EDGES]:
        more = np.union1d(chosen, circuit.find(group[:, circuit.edges[edge]]))
        if len(more) == len(chosen) + len(group) <= _MOST_EDGES:
            chosen = more
    return chosen
