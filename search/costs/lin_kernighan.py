"""Lin and Kernighan's local search on a path with given ends, with kicks.

A *chain* removes an edge, adds one at the loose end, removes one at the node that this reaches, and
so on, while what it has removed outweighs what it has added. If an edge back to its origin leaves a
gain and one path, the exchange is made. Chains grow breadth first. A *kick* is a few exchanges that
may lose; it is taken back unless the exchanges that follow make up for it.

Gap `g` lies between the places `g` and `g + 1`. Its *ports* are `2 * g`, at the earlier place, and
`2 * g + 1`. A port's gap is `port >> 1`, `port ^ 1` faces it, and its place is `(port + 1) >> 1`.
"""

from typing import NamedTuple

import numpy as np

from ...model.network.arrays import NONE, Ints, Longs
from ...model.runtime import DONE, PAUSED, dice, roll
from .held_karp import BONUS

CANDIDATES = 7  # the links of a node that a chain may follow
_MOST_CHAINS = 200  # in one search
_WORK, _WAITING, _GAIN, _LOW, _HIGH, _BLOWS = range(6)


class Links(NamedTuple):
    """Each node's edges, the most promising first.

    A required move weighs a BONUS less, so only its twin can replace it. Other fixed edges weigh
    two less, and stay.
    """

    first: Ints
    to: Ints
    weight: Longs


class Path(NamedTuple):
    nodes: Ints
    weights: Longs  # of the edge in each gap


class Chains(NamedTuple):
    """A tree. Each chain is its parent, one edge added, and one removed."""

    port: Longs  # the loose end
    parent: Longs
    added: Longs  # the weight
    gain: Longs
    best_at: Ints  # by port: the chain that ends there with the most gain; it may be out of date
    closing: Ints  # by node: the link to it from the origin; likewise


class Exchange(NamedTuple):
    gaps: Longs  # those that it opens, in order
    rank: Longs  # by gap: its place among those
    partner: Longs  # by port: the one that it is joined to
    weight: Longs  # by port: that of its new edge


class State(NamedTuple):
    path: Path
    kept: Path  # it is heavier by _GAIN, and differs only from the place _LOW to _HIGH
    spare: Path
    place: Ints  # of each node in `path`
    chains: Chains
    exchange: Exchange
    waiting: Ints  # a stack of the nodes that chains are still to start from
    is_waiting: Ints
    counters: Longs
    luck: Longs


def new_state(nodes: Ints, weights: Longs, seed: int) -> State:
    size, counters = len(nodes), np.zeros(6, np.int64)
    counters[[_WAITING, _LOW]] = size
    path, kept, spare = (Path(nodes.copy(), weights.copy()) for _ in range(3))
    port, parent, added, gain = np.zeros((4, _MOST_CHAINS), np.int64)
    chains = Chains(port, parent, added, gain, *np.zeros((2, 2 * size), np.int32))
    exchange = Exchange(*np.zeros((4, 2 * size), np.int64))
    place, waiting = np.argsort(nodes).astype(np.int32), np.arange(size, dtype=np.int32)
    is_waiting = np.ones_like(waiting)
    return State(
        path, kept, spare, place, chains, exchange, waiting, is_waiting, counters, dice(seed)
    )


def improve(links: Links, state: State, unit: int, force: int, work: int, budget: int) -> int:
    """Search and kick until _WORK reaches `work`.

    A kick makes up to `force` exchanges, each of which may lose up to `force` units.
    """
    counters, size = state.counters, len(state.place)
    stop = counters[_WORK] + budget
    while counters[_WORK] < stop:
        if not counters[_WAITING] or (counters[_WORK] >= work and counters[_GAIN] >= 0):
            _keep_or_undo(state)
            if counters[_WORK] >= work:
                return DONE
        chance, credit = roll(state.luck), 1 + force * unit * (roll(state.luck) & 255) // 256
        if not counters[_WAITING]:
            node, counters[_BLOWS] = chance % size, roll(state.luck) % force
        elif counters[_BLOWS]:
            node = state.waiting[chance % counters[_WAITING]]
            counters[_BLOWS] -= 1
        else:
            counters[_WAITING] -= 1
            node, credit = state.waiting[counters[_WAITING]], 0
            state.is_waiting[node] = False
        counters[_WORK] += 1
        first_side = roll(state.luck) & 1
        for side in range(2):
            port = 2 * state.place[node] - (side ^ first_side)
            is_free = 0 <= port < 2 * size - 2 and state.path.weights[port >> 1] > -BONUS // 2
            if is_free and _search(links, state, port, credit):
                break
    return PAUSED


def _keep_or_undo(state: State) -> None:
    counters, path, kept = state.counters, state.path, state.kept
    source, target = (path, kept) if counters[_GAIN] >= 0 else (kept, path)
    for at in range(counters[_LOW], counters[_HIGH] + 1):
        target.nodes[at], target.weights[at] = source.nodes[at], source.weights[at]
        state.place[source.nodes[at]] = at
    counters[_GAIN] = counters[_HIGH] = 0
    counters[_LOW] = len(state.place)


def _search(links: Links, state: State, origin: int, credit: int) -> bool:
    """Make the first exchange from this port that loses less than the credit, if there is one."""
    chains, nodes, counters = state.chains, state.path.nodes, state.counters
    home = nodes[(origin + 1) >> 1]
    for link in range(links.first[home], links.first[home + 1]):
        chains.closing[links.to[link]] = link
    chains.port[0], chains.parent[0] = origin ^ 1, NONE
    chains.gain[0] = state.path.weights[origin >> 1] + credit
    chain, count = 0, 1
    while chain < count:
        counters[_WORK] += 1
        end = nodes[(chains.port[chain] + 1) >> 1]
        link = chains.closing[end]
        if links.first[home] <= link < links.first[home + 1] and links.to[link] == end:
            gain = chains.gain[chain] - links.weight[link]
            is_wanted = gain > 0 and _are_apart(state, home, end)
            cuts = _trace(state, chain, links.weight[link]) if is_wanted else 0
            if cuts:
                counters[_GAIN] += gain - credit
                _exchange(state, cuts)
                return True
        if count + 2 * CANDIDATES <= len(chains.port):
            count = _extend(links, state, chain, end, count)
        chain += 1
    return False


def _extend(links: Links, state: State, chain: int, end: int, count: int) -> int:
    """Add the chain's children after the `count` that there are, and return the new count."""
    chains, weights, begin = state.chains, state.path.weights, links.first[end]
    for link in range(begin, min(begin + CANDIDATES, links.first[end + 1])):
        gain = chains.gain[chain] - links.weight[link]
        if gain <= 0 or not _are_apart(state, end, links.to[link]):
            continue
        there = state.place[links.to[link]]
        for port in range(max(2 * there - 1, 0), min(2 * there + 1, 2 * len(weights) - 2)):
            total, rival = gain + weights[port >> 1], chains.best_at[port]
            if total < -BONUS // 2 or weights[port >> 1] < -3 * BONUS // 2:
                continue
            if rival < count and chains.port[rival] == port ^ 1 and chains.gain[rival] >= total:
                continue
            if not _has_opened(chains, chain, port >> 1):
                chains.port[count], chains.parent[count] = port ^ 1, chain
                chains.added[count], chains.gain[count] = links.weight[link], total
                chains.best_at[port], count = count, count + 1
    return count


def _are_apart(state: State, a: int, b: int) -> bool:
    return bool(abs(state.place[a] - state.place[b]) > 1)


def _has_opened(chains: Chains, chain: int, gap: int) -> bool:
    while chain != NONE and chains.port[chain] >> 1 != gap:
        chain = chains.parent[chain]
    return chain != NONE


def _trace(state: State, chain: int, weight: int) -> int:
    """Write down the chain, closed by an edge of this weight. Its gaps' number, if it is a path."""
    chains, (gaps, rank, partner, weights) = state.chains, state.exchange
    cuts, onward = 0, chains.port[0] ^ 1
    while chain != NONE:
        port, k = chains.port[chain], cuts
        partner[port], partner[onward] = onward, port
        weights[port] = weights[onward] = weight
        while k and gaps[k - 1] > port >> 1:
            gaps[k], k = gaps[k - 1], k - 1
        gaps[k], cuts = port >> 1, cuts + 1
        onward, weight, chain = port ^ 1, chains.added[chain], chains.parent[chain]
    for k in range(cuts):
        rank[gaps[k]] = k
    state.counters[_WORK] += cuts
    port, passed = partner[2 * gaps[0]], 1
    while port != 2 * gaps[cuts - 1] + 1:
        port, passed = partner[_far_end(state.exchange, port)], passed + 1
    return cuts if passed == cuts else 0


def _far_end(exchange: Exchange, port: int) -> int:
    """The other port of the stretch between two opened gaps."""
    k = exchange.rank[port >> 1]
    return int(2 * exchange.gaps[k + 1] if port & 1 else 2 * exchange.gaps[k - 1] + 1)


def _exchange(state: State, cuts: int) -> None:
    path, spare, exchange, counters = state.path, state.spare, state.exchange, state.counters
    for k in range(2 * cuts):
        node = path.nodes[exchange.gaps[k >> 1] + (k & 1)]
        if not state.is_waiting[node]:
            state.is_waiting[node], state.waiting[counters[_WAITING]] = True, node
            counters[_WAITING] += 1
    low, high = exchange.gaps[0], exchange.gaps[cuts - 1]
    counters[_LOW], counters[_HIGH] = min(counters[_LOW], low), max(counters[_HIGH], high)
    counters[_WORK] += (high - low) >> 8
    for at in range(low, high + 1):
        spare.nodes[at], spare.weights[at] = path.nodes[at], path.weights[at]
    at, port = low, exchange.partner[2 * low]
    path.weights[at] = exchange.weight[port]
    while at < high:
        far = _far_end(exchange, port)
        step, behind = (1, 0) if port & 1 else (-1, 1)
        for old in range((port + 1) >> 1, ((far + 1) >> 1) + step, step):
            at += 1
            path.nodes[at], path.weights[at] = spare.nodes[old], spare.weights[old - behind]
            state.place[spare.nodes[old]] = at
        path.weights[at], port = exchange.weight[far], exchange.partner[far]
