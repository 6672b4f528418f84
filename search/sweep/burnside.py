"""Any count as a sum of sweeps with whole weights.

Burnside's lemma turns classes into counts of symmetric tours, inclusion and exclusion deal with a
tour that has several of the demanded symmetries, and the tours that close are taken from all.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...model.circuit import Circuit, circuit_of
from ...model.network.arrays import NONE, Ints, Network
from ...model.network.symmetries import symmetries_of
from ...model.problem import may_leave_out
from ...model.quotient import (
    Group,
    Quotient,
    generated,
    may_keep_a_cycle,
    quotients,
    trivial_quotient,
)
from ...model.runtime import Run
from ..filters import attacks, forbidden_moves, possible_symmetries, strict_circuit
from . import COUNTS, COUNTS_WHOLE

Weights = Counter[bytes]  # of the numbers of cycles that groups keep, by each group's bytes
Term = tuple[int, Quotient]  # a weight, and the graph whose cycles it counts


def can_sweep(network: Network, distinct: bool = False) -> bool:
    if network.suits(COUNTS):
        return True
    return network.size > 1 and not distinct and network.suits(COUNTS_WHOLE)


def lone_squares(network: Network) -> Ints:
    """The partial walks of one square: even with the hub, they are too short for a cycle."""
    nodes = np.arange(network.size, dtype=np.int32)
    needed = nodes[~network.optional]
    is_possible = may_leave_out(network.problem) and not network.closed and len(needed) <= 1
    if not is_possible or network.length not in (None, 1):
        return nodes[:0]
    return needed if len(needed) else nodes


def terms_of(network: Network, distinct: bool, run: Run) -> list[Term]:
    """All but the `lone_squares`. For `distinct`, the classes times the problem's symmetries."""
    circuit = circuit_of(network)
    if not network.suits(COUNTS):
        whole = trivial_quotient(circuit)
        return [(whole.directions, whole)]
    tours_a_cycle, terms = 1 if distinct else circuit.directions, []
    for weight, group in _groups(circuit, distinct, run):
        tours = weight * tours_a_cycle
        terms += [(tours, quotient) for quotient in quotients_of(network, group)]
        if len(group) == 1:
            terms += [(-tours * paths, quotient) for paths, quotient in _closing(network)]
    return terms


def quotients_of(network: Network, group: Group) -> list[Quotient]:
    """The tours that the group keeps. If it is trivial and no end is given, some may close."""
    return quotients(strict_circuit(network, group[-1] if len(group) > 1 else None), group)


def _groups(circuit: Circuit, distinct: bool, run: Run) -> Iterator[tuple[int, Group]]:
    """The groups whose cycles must be counted, each with its weight."""
    network, size = circuit.network, circuit.size
    demanded: Weights = Counter()
    for symmetry in possible_symmetries(network):
        others = Counter([generated([], size).tobytes()])  # what no earlier symmetry keeps
        others.subtract(demanded)
        demanded.update(_also_kept_by(symmetry, others, size, run))

    symmetries = generated(symmetries_of(network, run) if distinct else [], size, run)
    total: Weights = Counter()
    stand_ins: dict[bytes, bytes] = {}  # conjugate groups keep as many cycles, so one is counted
    for symmetry in symmetries:
        for name, weight in _also_kept_by(symmetry, demanded, size, run).items():
            if name not in stand_ins:
                conjugates = {_conjugate(name, each, run) for each in symmetries}
                stand_ins |= dict.fromkeys(conjugates, min(conjugates))
            total[stand_ins[name]] += weight
    return ((weight, _group(name, size)) for name, weight in total.items() if weight)


def _also_kept_by(symmetry: Ints, weights: Weights, size: int, run: Run) -> Weights:
    joint: Weights = Counter()
    for name, weight in weights.items():
        run.check()
        if may_keep_a_cycle(group := generated([*_group(name, size), symmetry], size)):
            joint[group.tobytes()] += weight
    return joint


def _conjugate(name: bytes, symmetry: Ints, run: Run) -> bytes:
    group = _group(name, len(symmetry))
    return generated(symmetry[group[:, np.argsort(symmetry)]], len(symmetry), run).tobytes()


def _group(name: bytes, size: int) -> Group:
    return np.frombuffer(name, np.int32).reshape(-1, size)


def _closing(network: Network) -> Iterator[Term]:
    """The paths that are in a strictly open problem's circuit although their ends attack."""
    problem = network.problem
    if not problem.strictly_open or (network.start, network.end) != (NONE, NONE):
        return
    if network.size == 2 and attacks(network, np.array([0]), np.array([1])).all():
        yield 1, trivial_quotient(circuit_of(network))
    if network.size <= 2:
        return
    closed = problem.replace(closed=True, strictly_open=False, symmetry=None)
    cycles = circuit_of(replace(network, problem=closed))
    free_moves = network.size - int(cycles.required.sum())  # a path is a cycle less any of these
    yield free_moves, trivial_quotient(cycles)
    for start, end in forbidden_moves(network).tolist():
        yield 1, trivial_quotient(circuit_of(replace(network, start=start, end=end)))
