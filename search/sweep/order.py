"""The order of a sweep: the best of a few candidates, by an estimate of the states it makes."""

import random
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...model.network.arrays import NONE, Ints
from ...model.network.symmetries import permutation
from ...model.quotient import Quotient
from ...model.runtime import Run, watched
from ...model.symmetries import flip

WIDEST = 126  # nodes of a frontier: a pairing names an end in at most seven bits
_PAIRING_GROWTH = 1.4  # states grow about as this power of the patterns
_LARGEST_FOR_GREED = 400  # squares; on a larger board only straight sweeps are worth a try
_SEEDS = 8
_CHEAP, _HOPELESS = 22, 34  # costs: a sweep of a few seconds, and one that no order would save
_OVERRATED = 0.25  # the most by which `cost` overrated an alternating order that did better
_TRIALS, _REACH, _HEAT = 6000, 12, 0.15  # of annealing; the reach is in places of the order


class Order(NamedTuple):
    nodes: Ints  # in the order of the sweep; the hub comes last
    mirror: Ints  # each node's image across the line of the sweep, or NONE

    @property
    def turns(self) -> NDArray[np.intp]:
        """For each node, its place in the order."""
        return np.argsort(self.nodes)


def plain_order(quotient: Quotient, run: Run) -> Order:
    """The best of the candidates, annealed where that pays."""

    def merit(order: Order) -> tuple[int, float]:
        """Nodes whose moves are all made cost no states, but they do take slots."""
        return max(widest_frontier(quotient, order), WIDEST), cost(quotient, order)

    best = min(candidates(quotient, run), key=merit)
    worth_it = _suits_annealing(quotient, best) and _CHEAP < cost(quotient, best) < _HOPELESS
    return annealed(quotient, best, run) if worth_it else best


def best_order(quotient: Quotient, run: Run) -> Order:
    """The plain order, with every other square of a line first if that looks about as good.

    A knight reaches the same squares from these, so states merge sooner, which `cost` cannot see.
    """
    order = plain_order(quotient, run)
    if _suits_annealing(quotient, order) or not quotient.circuit.network.problem.board:
        return order
    straight = zip(_straight(quotient), _straight(quotient, alternate=True), strict=True)
    for plain, alternating in straight:
        if np.array_equal(plain.nodes, order.nodes):
            is_close = cost(quotient, alternating) < cost(quotient, order) + _OVERRATED
            fits = widest_frontier(quotient, alternating) <= WIDEST
            return alternating if is_close and fits else order
    return order


# By the names that checkpoints know them by: tables and parts depend on the order.
ORDERS = {"plain": plain_order, "alternating": best_order}


def _suits_annealing(quotient: Quotient, order: Order) -> bool:
    """It pays on a quotient that no mirror helps; on a whole board it did not."""
    return quotient.squares < quotient.circuit.network.size and bool((order.mirror == NONE).all())


def annealed(quotient: Quotient, order: Order, run: Run, seed: int = 0) -> Order:
    """Move one node at a time. The seed is not the user's, as a checkpoint needs the same order."""
    chance, quotient = random.Random(seed), replace(quotient, odd=np.zeros_like(quotient.odd))
    best = now = cost(quotient, order), order
    for trial in range(_TRIALS):
        run.check()
        nodes, old = now[1].nodes.tolist(), chance.randrange(quotient.squares)
        new = chance.randint(max(old - _REACH, 0), min(old + _REACH, quotient.squares - 1))
        nodes.insert(new, nodes.pop(old))
        tried = order._replace(nodes=np.array(nodes, np.int32))
        tolerance = _HEAT * (1 - trial / _TRIALS) * chance.expovariate(1)
        if (estimate := cost(quotient, tried)) < now[0] + tolerance:
            now = estimate, tried
            best = now if estimate < best[0] else best
    return best[1]


def candidates(quotient: Quotient, run: Run) -> Iterator[Order]:
    squares = quotient.squares
    hubs = np.arange(squares, quotient.size, dtype=np.int32)
    if quotient.circuit.network.problem.board:
        yield from watched(_straight(quotient), run)
        if squares > _LARGEST_FOR_GREED:
            return
    no_mirror = np.full(quotient.size, NONE, np.int32)
    yield Order(np.arange(quotient.size, dtype=np.int32), no_mirror)
    network = quotient.circuit.network
    firsts = np.unique(quotient.node_of[: network.size], return_index=True)[1]
    around = [quotient.node_of[network.moves_of(node)].tolist() for node in firsts.tolist()]
    for seed in np.argsort(network.degrees[firsts], kind="stable")[:_SEEDS].tolist():
        yield Order(np.append(_greedy(around, seed, run), hubs), no_mirror)


def _straight(quotient: Quotient, alternate: bool = False) -> Iterator[Order]:
    """Line by line, from each side of the board. Mirror images follow each other, or do not.

    A box goes layer by layer. A node of a quotient comes with the first of its squares.
    """
    network = quotient.circuit.network
    squares, axes = network.squares, range(network.squares.shape[1])
    hubs = np.arange(quotient.squares, quotient.size, dtype=np.int32)
    far = tuple(squares.min(axis=0) + squares.max(axis=0))  # rows of holes at the rim do not count
    for axis in axes:
        shortest, *between = sorted(set(axes) - {axis}, key=far.__getitem__)
        along, across = squares[:, axis], squares[:, shortest]
        mirror = _quotient_mirror(
            quotient, permutation(network, flip(*(at == shortest for at in axes)), far)
        )
        depth = np.minimum(across, far[shortest] - across) - across.min()
        # Inwards over the even depths, and back over the odd ones.
        in_and_out = np.where(depth % 2, far[shortest] - depth, depth)
        for lines in (along, -along):
            for within in (in_and_out, in_and_out) if alternate else (depth, across):
                nodes = quotient.node_of[np.lexsort((across, within, *squares.T[between], lines))]
                nodes = nodes[np.sort(np.unique(nodes, return_index=True)[1])]
                yield Order(np.append(nodes, hubs), np.append(mirror, hubs))


def _quotient_mirror(quotient: Quotient, mirror: Ints) -> Ints:
    """The mirror of the quotient's nodes. All is NONE if it tears their squares apart."""
    nodes = quotient.node_of[: len(mirror)]
    images = np.where(mirror == NONE, NONE, nodes[mirror])
    mirrored = np.empty(quotient.squares, np.int32)
    mirrored[nodes] = images
    return mirrored if (mirrored[nodes] == images).all() else np.full_like(mirrored, NONE)


def _greedy(around: list[list[int]], seed: int, run: Run) -> Ints:
    """Always take the frontier node that brings the fewest new nodes in, the oldest on a tie."""
    unseen, frontier = set(range(len(around))) - {seed}, [seed]
    nodes: list[int] = []
    while frontier or unseen:
        run.check()
        frontier = frontier or [unseen.pop()]
        node = min(frontier[:100], key=lambda node: len(unseen.intersection(around[node])))
        frontier.remove(node)
        frontier += [other for other in dict.fromkeys(around[node]) if other in unseen]
        unseen.difference_update(around[node])
        nodes.append(node)
    return np.array(nodes, np.int32)


def mirrored_edges(quotient: Quotient, order: Order) -> NDArray[np.intp]:
    """Each edge's image, which is as odd and as required, or NONE. Parallel edges pair off."""

    def keys(edges: Ints) -> NDArray[np.int64]:
        low, high = (edges if quotient.directed else np.sort(edges, axis=1)).astype(np.int64).T
        return np.asarray((low * quotient.size + high) * 4 + 2 * quotient.odd + quotient.required)

    own, wanted = keys(quotient.edges), keys(order.mirror[quotient.edges])
    by_key = np.argsort(own, kind="stable")
    known = np.append(own[by_key], 4 * quotient.size**2)
    rank = np.argsort(by_key) - np.searchsorted(known, own)  # among those with the same key
    places = (np.searchsorted(known, wanted) + rank).clip(max=len(own))
    return np.where(known[places] == wanted, np.append(by_key, NONE)[places], NONE)


def symmetric_after(quotient: Quotient, order: Order) -> NDArray[np.bool_]:
    """For each step, whether the mirror maps the nodes and edges that are left onto themselves."""
    turns, mirror, optional = order.turns, order.mirror, quotient.optional
    last_flaw = max(
        turns[quotient.edges[mirrored_edges(quotient, order) == NONE]].min(axis=1).max(initial=0),
        turns[(mirror == NONE) | (optional != optional[mirror])].max(initial=0),
    )
    steps = np.arange(quotient.size)
    image_turns = np.where(mirror == NONE, 0, turns[mirror])[order.nodes]
    return np.asarray((np.maximum.accumulate(image_turns) <= steps) & (steps >= last_flaw))


def widest_frontier(quotient: Quotient, order: Order) -> int:
    pairs, entry = order.turns[quotient.edges], np.arange(quotient.size)
    np.minimum.at(entry, pairs.max(axis=1), pairs.min(axis=1))
    return int(np.cumsum(np.bincount(entry, minlength=quotient.size) - 1).max()) + 1


def cost(quotient: Quotient, order: Order) -> float:
    """The logarithm of the states of all steps, guessed from the degrees that nodes can have."""
    quotient = quotient.with_late_seam(order.turns)
    pairs = order.turns[quotient.edges]
    # A node needs two edges; with directed ones, each of its two sides needs one.
    sides, need = (2 * pairs + [0, 1], 1) if quotient.directed else (pairs, 2)
    degrees = np.bincount(sides.ravel())
    by_late = np.lexsort((pairs.min(axis=1), sides.max(axis=1)))
    early, late = np.sort(pairs[by_late], axis=1).T
    side = sides[by_late].max(axis=1)
    decided = np.arange(len(side)) - np.searchsorted(side, side)
    visited = ~quotient.optional[order.nodes[late]]

    def freedom(decided: NDArray[np.intp]) -> NDArray[np.float64]:
        most = np.minimum(decided, need)
        least = np.maximum(need - (degrees[side] - decided), 0) * visited
        return np.asarray(_PAIRING_GROWTH * np.log(np.maximum(most - least + 1, 1)))

    gain = freedom(decided + 1) - freedom(decided)
    gains = np.bincount(early, gain, quotient.size) - np.bincount(late, gain, quotient.size)
    states = np.cumsum(gains, dtype=np.float64)
    states[early[quotient.odd[by_late]].min(initial=quotient.size) :] += np.log(2)  # the parity
    merged = symmetric_after(quotient, order)
    states = states - np.log(2) * (merged | np.roll(merged, 1))
    return round(float(np.logaddexp.reduce(states)), 6)  # rounding errors must not break ties
