"""Filters batches of tours: by the demands that an engine's search leaves open, and by class.

A batch has a row of node numbers for each tour. Two tours are of one class if a turn or mirror
that keeps the problem maps the moves of one onto those of the other. The move from the last square
to the first counts if the problem is closed. A move's direction plays no part in that.
"""

import math
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..model.circuit import Circuit, Mask, circuit_of
from ..model.network.arrays import NONE, Ints, Network, node_number, numbered_pairs, pins
from ..model.network.symmetries import demanded_symmetries, symmetries_of
from ..model.primitives import DIRECTED, SYMMETRY
from ..model.problem import lowered, primitive_terms
from ..model.runtime import Run, watched

# These tell a cycle's numberings apart.
NUMBERING = frozenset({"start", "end", "clues", "magic", "precedences"})
_TELL_WAYS_APART = NUMBERING | DIRECTED | {"strictly_open"}
_ODD = 0x2545F491  # scatters the numbers of nodes


def meet_demands(network: Network, paths: Ints, terms: Set[str]) -> Mask:
    """Which paths meet those of the problem's primitives that have these terms.

    Each is a walk by the piece's moves, which may be forbidden ones, or made the wrong way.
    """
    right = np.ones(len(paths), np.bool_)
    for rule in {_RULES[name] for name in terms & primitive_terms(network.problem)}:
        right &= rule(network, paths)
    return right


def meets_other_demands(network: Network, magic_path: Ints) -> bool:
    return bool(meet_demands(network, magic_path[None], _RULES.keys() - {"magic"})[0])


def _keep_pins(network: Network, paths: Ints) -> Mask:
    given = _pins(network, paths)
    return np.asarray((paths[:, [step - 1 for step in given]] == list(given.values())).all(axis=1))


def _pins(network: Network, paths: Ints) -> dict[int, int]:
    return pins(network) | ({} if network.end == NONE else {paths.shape[1]: network.end})


def _keep_order(network: Network, paths: Ints) -> Mask:
    """Every path has all the nodes that the precedences name."""
    named = np.unique(network.precedences)
    visits = paths[np.isin(paths, named)].reshape(-1, len(named))
    places = np.argsort(visits, axis=1)  # of each named node among them
    earlier, later = named.searchsorted(network.precedences).T
    return np.asarray((places[:, earlier] < places[:, later]).all(axis=1))


def _follow_arcs(network: Network, paths: Ints) -> Mask:
    tails, heads = _moves_of(network, paths)
    are_arcs = _are_arcs(network, tails.ravel(), heads.ravel())
    return np.asarray(are_arcs.reshape(tails.shape).all(axis=1))


def _close(network: Network, paths: Ints) -> Mask:
    return np.asarray(attacks(network, paths[:, -1], paths[:, 0]) & (paths.shape[1] > 2))


def _stay_open(network: Network, paths: Ints) -> Mask:
    return ~attacks(network, paths[:, -1], paths[:, 0])


def _keep_moves(network: Network, paths: Ints) -> Mask:
    tails, heads = _moves_of(network, paths)
    required, forbidden = network.required, forbidden_moves(network)
    is_named = np.isin(np.arange(network.size), [*required.flat, *forbidden.flat])
    places = np.flatnonzero(is_named.take(tails))  # few moves need a closer look
    made, rows = _keys(network, tails.take(places), heads.take(places)), places // tails.shape[1]
    wanted = np.unique(_keys(network, *required.T))
    right = np.bincount(rows[np.isin(made, wanted)], minlength=len(paths)) == len(wanted)
    right[rows[np.isin(made, _keys(network, *forbidden.T))]] = False
    return np.asarray(right)


def _are_symmetric(network: Network, paths: Ints) -> Mask:
    return ~are_kept_by_none(network, paths, possible_symmetries(network))


def _are_magic(network: Network, paths: Ints) -> Mask:
    """Line by line, since few tours pass the first."""
    lines, sums = magic_lines(network)
    left, steps = np.arange(len(paths)), np.arange(1, network.size + 1)
    for line, total in enumerate(sums):
        if len(left):
            left = left[(lines == line).any(axis=1)[paths[left]] @ steps == total]
    return np.isin(np.arange(len(paths)), left)


_RULES: dict[str, Callable[[Network, Ints], Mask]] = {
    "start": _keep_pins,
    "end": _keep_pins,
    "clues": _keep_pins,
    "closed": _close,
    "strictly_open": _stay_open,
    "required": _keep_moves,
    "forbidden": _keep_moves,
    **dict.fromkeys(SYMMETRY, _are_symmetric),
    "magic": _are_magic,
    "precedences": _keep_order,
    **dict.fromkeys(DIRECTED, _follow_arcs),
}


def magic_lines(network: Network) -> tuple[Ints, Ints]:
    """For each node and axis, the line along that axis; and what each line must sum to.

    A line of nothing but holes counts too. Where a sum is rounded down, no numbering will fit.
    """
    assert network.problem.board
    sides, total = network.problem.board.sides, network.size * (network.size + 1) // 2
    numbers, sums = [], list[int]()
    for axis, side in enumerate(sides):
        across, lines = np.delete(network.squares, axis, axis=1), math.prod(sides) // side
        numbers.append(len(sums) + np.ravel_multi_index(across.T, np.delete(sides, axis)))
        sums += [total // lines] * lines
    return np.stack(numbers, axis=1).astype(np.int32), np.array(sums, np.int32)


def forbidden_moves(network: Network) -> Ints:
    """`(k, 2)`, each once."""
    moves = numbered_pairs(network.problem, lowered(network.problem).forbidden)
    return np.unique(np.sort(moves), axis=0)


def attacks(network: Network, one: Ints, other: Ints) -> Mask:
    """For pairs of nodes, whether one attacks the other, even by a move that is barred."""
    problem, size = network.problem, network.size
    keys = [
        node_number(problem, a) * size + node_number(problem, b)
        for a, b in lowered(problem).barred_arcs()
        if problem.board or problem.graph.has_edge(a, b)
    ]
    return _are_arcs(network, one, other) | np.isin(one.astype(np.int64) * size + other, keys)


def _are_arcs(network: Network, tails: Ints, heads: Ints) -> Mask:
    pairs, reached = network.moves_from(tails)
    return np.bincount(pairs[reached == heads[pairs]], minlength=len(tails)) > 0


def strict_circuit(network: Network, symmetry: Ints | None = None) -> Circuit:
    """The circuit, less the ends that a strictly open tour is known not to have.

    That is all of them if one end is given, or a `symmetry` that exchanges the two.
    """
    circuit = circuit_of(network)
    given = [end for end in (network.start, network.end) if end != NONE]
    if not network.problem.strictly_open or network.size == 1 or (symmetry is None and not given):
        return circuit
    kept = circuit.edges[:, 1] != network.hub
    ends = circuit.edges[~kept, 0]
    other_ends = np.full_like(ends, given[0]) if symmetry is None else symmetry[ends]
    firsts, lasts = (ends, other_ends) if network.start == NONE else (other_ends, ends)
    kept[~kept] = ~attacks(network, lasts, firsts)
    if circuit.required[~kept].any():
        kept[:] = False
    return replace(circuit, edges=circuit.edges[kept], required=circuit.required[kept])


def class_symmetries(network: Network, run: Run | None = None) -> list[Ints]:
    """Those that keep the problem, the identity first. Each of them keeps a tour magic."""
    if network.problem.magic:
        network = replace(network, problem=network.problem.replace(magic=False))
    return symmetries_of(network, run)


def possible_symmetries(network: Network) -> list[Ints]:
    """One of them must keep a tour's moves. With no such demand, it is the identity."""
    if not network.problem.symmetry:
        return [np.arange(network.size, dtype=np.int32)]
    is_full = network.length == network.size  # or else a walk may avoid what is mapped to a hole
    return [each for each in demanded_symmetries(network) if not (is_full and NONE in each)]


def are_kept_by_none(network: Network, paths: Ints, symmetries: Sequence[Ints]) -> Mask:
    unkept = np.ones(len(paths), np.bool_)
    for symmetry in symmetries:
        unkept &= _compared(network, paths, symmetry.take(paths)) != 0
    return unkept


def first_of_their_classes(
    network: Network, paths: Ints, symmetries: Sequence[Ints], run: Run
) -> Ints:
    """The tours whose moves come before those of all their images, in their first numbering."""
    first = np.ones(len(paths), np.bool_)
    for other in _numberings(network, paths):
        # Tours with the same moves are the same if they begin with the same two squares.
        gaps = (other[:, :2] - paths[:, :2]).astype(np.int64)
        earlier = gaps[:, 0] * network.size + gaps[:, -1] < 0
        first[earlier] &= ~meet_demands(network, other[earlier], _TELL_WAYS_APART)
    paths = paths if first.all() else paths[first]
    for symmetry in watched(symmetries[1:], run):
        paths = paths[_compared(network, paths, symmetry.take(paths)) <= 0]
    return paths


def _numberings(network: Network, paths: Ints) -> Iterator[Ints]:
    """All the tours with the same moves that might be right. A free cycle keeps its start."""
    yield from _shifts(network, paths)
    if not network.either_way:
        backwards = paths[:, ::-1]
        if network.closed:  # a given step stays where it is
            backwards = np.roll(backwards, 2 * min(_pins(network, paths), default=1) - 1, axis=1)
        yield from _shifts(network, backwards)


def _shifts(network: Network, paths: Ints) -> Iterator[Ints]:
    """The paths; and begun from each other square, where no given step holds a numbered cycle."""
    yield paths
    if network.closed and not network.free_cycle and not _pins(network, paths):
        yield from (np.roll(paths, shift, axis=1) for shift in range(1, paths.shape[1]))


def _moves_of(network: Network, paths: Ints) -> tuple[Ints, Ints]:
    """For each path, the tails and the heads of its moves."""
    return (paths, np.roll(paths, -1, axis=1)) if network.closed else (paths[:, :-1], paths[:, 1:])


def _compared(network: Network, paths: Ints, others: Ints) -> NDArray[np.int64]:
    """Row by row: negative, zero or positive, by a total order on sets of moves.

    Their digests decide. Only where those are equal are the moves sorted, and compared as words.
    """
    order = _digests(network, paths) - _digests(network, others)
    if len(tied := np.flatnonzero(order == 0)):
        gaps = _move_lists(network, paths[tied]) - _move_lists(network, others[tied])
        order[tied] = gaps[np.arange(len(tied)), (gaps != 0).argmax(axis=1)]
    return order


def _digests(network: Network, paths: Ints) -> NDArray[np.int64]:
    """A sum over each path's moves, whatever their order and direction. It may wrap round."""
    nodes = paths.astype(np.int32, copy=False)
    codes = nodes * nodes * _ODD ^ nodes
    return np.asarray(np.einsum("ij,ij->i", *_moves_of(network, codes)), np.int64)


def _move_lists(network: Network, paths: Ints) -> NDArray[np.int64]:
    """For each path, the keys of its moves in order. A lone node has a move to itself."""
    tails, heads = _moves_of(network, paths) if paths.shape[1] > 1 else (paths, paths)
    return np.sort(_keys(network, tails, heads))


def _keys(network: Network, one: Ints, other: Ints) -> NDArray[np.int64]:
    """A number for each move, whatever its direction."""
    lower = np.minimum(one, other).astype(np.int64)
    return np.asarray(lower * network.size + np.maximum(one, other))
