"""The ways to number a tour's moves, and the demands that tell them apart: clues and magic."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..model.network import Ints
from ..model.network.arrays import Network, pins


def _shifts(network: Network, paths: Ints) -> Iterator[Ints]:
    """The paths; and begun from each other square, where no given step holds a numbered cycle."""
    yield paths
    if network.closed and not network.free_cycle and not pins(network):
        yield from (np.roll(paths, shift, axis=1) for shift in range(1, network.size))


def numberings(network: Network, paths: Ints) -> Iterator[Ints]:
    """All the tours with the same moves that might be right. A free cycle has only one."""
    yield from _shifts(network, paths)
    if not network.free_cycle:
        backwards = paths[:, ::-1]
        if network.closed:  # a given step stays where it is
            backwards = np.roll(backwards, 2 * min(pins(network), default=1) - 1, axis=1)
        yield from _shifts(network, backwards)


def are_numbered_right(network: Network, paths: Ints) -> NDArray[np.bool_]:
    right = np.ones(len(paths), np.bool_)
    for step, node in pins(network).items():
        right &= paths[:, step - 1] == node
    if network.problem.magic:
        right[right] = _are_magic(network, paths[right])
    return right


def _are_magic(network: Network, paths: Ints) -> NDArray[np.bool_]:
    """Line by line, since few tours pass the first."""
    assert network.problem.board
    sides, steps = network.problem.board.sides, np.arange(1, network.size + 1)
    left = np.arange(len(paths))
    for axis in range(len(sides)):
        others = np.delete(sides, axis)
        line_of = np.ravel_multi_index(tuple(np.delete(network.squares.T, axis, axis=0)), others)
        lines = int(others.prod())
        for line in range(lines):
            if len(left):
                left = left[(line_of == line)[paths[left]] @ steps * lines == steps.sum()]
    return np.isin(np.arange(len(paths)), left)
