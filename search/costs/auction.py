"""A cheap cycle along directed arcs, by an auction with noise that dies down.

Each node holds one successor; a node that is left out holds itself. One node at a time has none,
and takes the cheapest by cost, price and noise. That raises the price, and its holder bids next.
This alone would lead to the cheapest assignment (Bertsekas), which is full of short cycles. So a
bid that closes a short cycle is fined, and in the end every cycle but a whole tour is short.
"""

from typing import NamedTuple

import numpy as np

from ...model.circuit import cycles_along
from ...model.network.arrays import NONE, Ints, Longs, firsts
from ...model.runtime import DONE, PAUSED, Run, dice, drive, load, roll

_BIDDER, _BIDS = range(2)
_NOISES = 4096
_COOLING = np.geomspace(0.35, 0.08, 24)  # the noise at each level, in units of cost
_RISE = 0.15  # of a price, in units of the noise
_SHORT = 12  # nodes, until it is cool
_LAST_TRIES = 8


class Market(NamedTuple):
    first: Ints
    heads: Ints
    costs: Longs
    prices: Longs
    after: Ints
    before: Ints
    offers: Longs  # by arc
    fined_in: Longs  # by arc: the latest bid in which it was tested for a fine
    counters: Longs
    luck: Longs


def bid(
    market: Market, noise: Longs, rise: int, short: int, fine: int, bids: int, budget: int
) -> int:
    """Go on until _BIDS reaches `bids`, and then until each node has a successor."""
    first, heads, costs, prices, after, before, offers, fined_in, counters, luck = market
    for _ in range(1 + budget // short):
        node = counters[_BIDDER]
        if node == NONE:
            if counters[_BIDS] >= bids:
                return DONE
            node = roll(luck) % len(after)
            before[after[node]] = NONE
        counters[_BIDS] += 1
        after[node], chance = NONE, roll(luck)
        for arc in range(first[node], first[node + 1]):
            offers[arc] = costs[arc] + prices[heads[arc]] + noise[(chance + arc) & (_NOISES - 1)]
        while True:
            best = first[node]
            for arc in range(best + 1, first[node + 1]):
                best = arc if offers[arc] < offers[best] else best
            head = heads[best]
            if fined_in[best] == counters[_BIDS] or head == node or not _ends(after, head, short):
                break
            offers[best], fined_in[best] = offers[best] + fine, counters[_BIDS]
        prices[head] += rise
        counters[_BIDDER], after[node], before[head] = before[head], head, node
    return PAUSED


def _ends(after: Ints, origin: int, steps: int) -> bool:
    """Whether the way from this node ends, at the bidder, within so many steps."""
    node = after[origin]
    while steps and node != NONE and node != origin:
        node, steps = after[node], steps - 1
    return bool(node == NONE)


def auction(
    arcs: Ints, costs: Longs, prices: Longs, cycle: Ints, unit: int, bids: int, seed: int, run: Run
) -> Ints | None:
    """One cycle after about so many bids a node, or None. The arcs must hold the given `cycle`."""
    size, order = len(prices), np.argsort(arcs[:, 0], kind="stable")
    after = np.arange(size, dtype=np.int32)
    after[cycle] = np.roll(cycle, -1)
    before, counters = np.argsort(after).astype(np.int32), np.array([NONE, 0])
    offers, fined_in = np.zeros((2, len(arcs)), np.int64)
    graph = firsts(np.bincount(arcs[:, 0])), arcs[order, 1].astype(np.int32), costs[order]
    market = Market(*graph, prices.copy(), after, before, offers, fined_in, counters, dice(seed))
    noise = -unit * load("numpy.random").default_rng(seed).gumbel(size=_NOISES)

    def hold(heat: float, short: int, fine: float, each: int) -> None:
        terms = (heat * noise).astype(np.int64), 1 + int(_RISE * heat * unit), short
        until = int(counters[_BIDS]) + each * size
        drive(bid, market, *terms, int(fine * unit), until, run=run, work=bids * size)

    for heat in _COOLING:
        hold(heat, _SHORT, 1, bids // len(_COOLING))
    for turn in range(1, (size // _SHORT).bit_length() + _LAST_TRIES):
        short = min(_SHORT << turn, size // 2)
        hold(_COOLING[-1], short, 1.4**turn, 2 + bids // (4 * short))
        cycles = cycles_along({a: b for a, b in enumerate(after.tolist()) if a != b})
        if len(cycles) == 1:
            return cycles[0]
    return None
