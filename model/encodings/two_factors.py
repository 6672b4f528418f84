"""A two-factor gives each node of the circuit two moves. It is a tour if it is a single cycle."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..circuit import Circuit
from ..network import Ints
from ..network.arrays import Network
from ..network.connectivity import colouring
from ..runtime.run import Run


def grouped(keys: NDArray[np.integer], values: NDArray[np.integer], size: int) -> list[list[int]]:
    """For each key below `size`, the values that stand beside it.

    >>> grouped(np.array([2, 0, 2]), np.array([7, 8, 9]), 3)
    [[8], [], [7, 9]]
    """
    ordered = values[np.argsort(keys, kind="stable")].tolist()
    stops = np.cumsum(np.bincount(keys, minlength=size)).tolist()
    return [ordered[start:stop] for start, stop in zip([0, *stops], stops, strict=False)]


def ends_by_colour(network: Network, run: Run) -> list[tuple[NDArray[np.bool_], int]] | None:
    """The nodes of each colour, and how many ends of the tour must lie among them.

    The degrees imply it, but only by counting, which clause learning cannot do. The list is empty
    where colours say nothing, and None where they do not add up.
    """
    colours = colouring(network, run)
    if colours is None or network.size == 1:
        return []
    surplus = network.size - 2 * int(colours.sum())
    if abs(surplus) > (0 if network.closed else 1):
        return None
    return [] if network.closed else [(colours == 0, 1 + surplus), (colours == 1, 1 - surplus)]


def quotas(circuit: Circuit, run: Run) -> Iterator[tuple[list[int], int]]:
    """Edges, and how many of them are taken: the required ones, by colour, and two at a node."""
    numbers = np.arange(len(circuit.edges))
    at_nodes = grouped(circuit.edges.ravel(), numbers.repeat(2), circuit.size)
    yield from (([edge], 1) for edge in numbers[circuit.required].tolist())
    ends = ends_by_colour(circuit.network, run)
    if ends is None:
        yield [], 1
    elif ends:  # the hub's two edges, colour by colour
        spokes = np.array(at_nodes.pop(), np.intp)
        for nodes, wanted in ends:
            yield spokes[nodes[circuit.edges[spokes, 0]]].tolist(), wanted
    yield from ((edges, 2) for edges in at_nodes)


def cuts(circuit: Circuit, cycles: list[Ints]) -> list[list[int]]:
    """For each cycle of a two-factor, the edges that leave it. Two cycles have the same ones."""
    owners = cycle_numbers(cycles)[circuit.edges]
    leaving = np.flatnonzero(owners[:, 0] != owners[:, 1])
    found = grouped(owners[leaving].ravel(), leaving.repeat(2), len(cycles))
    return found[:1] if len(cycles) == 2 else found


def cycle_numbers(cycles: list[Ints]) -> Ints:
    """For each node, the number of the cycle that holds it."""
    nodes = np.concatenate(cycles)
    numbers = np.empty(len(nodes), np.int32)
    numbers[nodes] = np.repeat(np.arange(len(cycles)), [len(cycle) for cycle in cycles])
    return numbers


def tour_of(circuit: Circuit, cycle: Ints) -> Ints:
    from_origin = np.roll(cycle, -int(np.argmax(cycle == circuit.origin)))
    return np.asarray(circuit.tours(from_origin[None])[0])
