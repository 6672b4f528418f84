"""Spares the search for cycles that are turns or mirror images of others.

Take a few *telling* edges that the problem's symmetries map onto each other. Each cycle makes some
of them: that is its *case*. A symmetry maps the cycles of one case onto those of another, so of
each orbit of cases only the first is searched, in the order of words.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...model.circuit import Circuit
from ...model.network import Longs
from ...model.runtime.run import Run
from ..filters import class_symmetries

_TELLING = 24  # edges, before their images are added: few cases are then their own image
_LARGEST = 1024  # nodes; on more, a cycle takes longer to write than to find
_MOST_SIDES = 3  # so there are at most 48 symmetries, and a set of them fits in a word

Indices = NDArray[np.uint32]  # compiled code need not test these for counting from the end


class Symmetries(NamedTuple):
    """Each array has a row for each symmetry, the identity first."""

    images: Indices  # of the nodes
    origins: Indices  # the node that it maps to the origin
    telling: Indices  # the images of the telling edges
    repeats: Longs  # as bits, the symmetries after which it does what an earlier one does alone


def symmetries_for(circuit: Circuit, run: Run) -> Symmetries:
    network, edges, problem = circuit.network, circuit.edges, circuit.network.problem
    group = np.arange(circuit.size, dtype=np.uint32)[None]
    is_small = (
        problem.board and len(problem.board.sides) <= _MOST_SIDES and problem.size <= _LARGEST
    )
    if is_small and len(edges) and not (network.directed or problem.symmetry):
        hubs = group[0, network.size :]
        group = np.array([[*each, *hubs] for each in class_symmetries(network, run)], np.uint32)
    origins = (group == circuit.origin).argmax(axis=1).astype(np.uint32)
    if len(group) == 1:
        return Symmetries(group, origins, np.empty((1, 0), np.uint32), np.zeros(1, np.int64))
    # The search would soon decide the edges at nodes with few moves anyway.
    degrees = np.bincount(edges.ravel())[edges]
    tight = np.argsort(degrees.sum(axis=1), kind="stable")[:_TELLING]
    moved = np.array([circuit.find(each[edges]) for each in group], np.uint32)
    telling = list(dict.fromkeys(moved[:, tight].T.flat))
    numbers = {each.tobytes(): number for number, each in enumerate(group)}
    products = np.array([[numbers[image.tobytes()] for image in each[group]] for each in group])
    repeats = (products < products[:, :1]) @ (1 << np.arange(len(group)))
    return Symmetries(group, origins, moved.take(telling, axis=1), repeats)
