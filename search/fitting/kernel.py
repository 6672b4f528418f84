"""The local search: where to try an exchange, and whether to make it."""

from typing import NamedTuple

from ...model.network import Ints, Longs
from ...model.runtime.kernels import PAUSED
from ...model.runtime.random_numbers import roll
from .exchanges import Exchange, Line, is_hub, random_exchange, random_neighbour, rearrange
from .legs import Legs, Pins, breakpoints, error, is_breakpoint, is_overgrown, shift, weighted_error

REACHED, TIRED = 1, 2
TRIES, MADE, DISORDER, COST = range(4)

_REWEIGHING = 2_000  # tries between changes to the weights
_HEAVIEST = 16
_BREAKPOINT_BITS, _ERROR_BITS = 4, 2  # a rise by one is let through once in 2 to this power
_FREE_SPAN = 64  # nodes that an exchange may shift for no gain; more, only now and then
_FULL_SPAN = 10**7  # the same, for one that would meet every clue
_ORDERING_SPAN = 256  # the same while the pins are out of order, when most gain nothing


class Search(NamedTuple):
    exchange: Exchange
    pins: Pins
    shifted: Pins  # as the latest exchange would leave them
    borders: Ints  # nodes at which legs have lately been found to touch
    counters: Longs
    dice: Longs


def fit(line: Line, legs: Legs, search: Search, goal: int, most_tries: int, budget: int) -> int:
    """Make exchanges until the counter `goal` is 0: first DISORDER, and after that COST.

    `line` is a tour throughout. DISORDER counts its breakpoints, and never leaves 0 again. From
    then on COST is the weighted error of the legs.
    """
    counters, exchange = search.counters, search.exchange
    while budget > 0:
        if counters[goal] == 0:
            return REACHED
        if counters[TRIES] == most_tries:
            return TIRED
        counters[TRIES] += 1
        budget -= 1
        if goal == COST and counters[TRIES] % _REWEIGHING == 0:
            reweigh(legs, search)
        cuts = random_exchange(line, exchange, promising_place(line, legs, search), search.dice)
        if cuts:
            budget -= consider(line, legs, search, cuts)
    return PAUSED


def consider(line: Line, legs: Legs, search: Search, cuts: int) -> int:
    """Price the traced exchange, and perhaps make it. Returns the work that this took."""
    exchange, pins, shifted, borders, counters, dice = search
    shift(pins, exchange, cuts, shifted)
    disorder, cost = breakpoints(shifted), weighted_error(shifted, legs)
    node = line.nodes[exchange.tips[0]]
    if cost != counters[COST] and not is_hub(line, node):
        borders[roll(dice) % len(borders)] = node
    span = exchange.entries[cuts] - exchange.exits[0]
    if roll(dice) * span >> 32 >= worthwhile_span(legs, search, disorder, cost):
        return len(pins.place) // 8
    rearrange(line, exchange, cuts)
    for k in range(len(pins.place)):
        pins.place[k], pins.rank[k] = shifted.place[k], shifted.rank[k]
    counters[DISORDER], counters[COST] = disorder, cost
    counters[MADE] += 1
    return int(len(pins.place) // 8 + span // 64)


def worthwhile_span(legs: Legs, search: Search, disorder: int, cost: int) -> int:
    """How many nodes it is worth shifting to get this disorder and cost; 0 refuses them."""
    counters = search.counters
    if counters[DISORDER]:
        if disorder < counters[DISORDER]:
            return _FULL_SPAN
        rise = disorder - counters[DISORDER]
        return _ORDERING_SPAN * is_lucky(search.dice, _BREAKPOINT_BITS * rise)
    if disorder or is_overgrown(search.shifted, legs):
        return 0
    if cost >= counters[COST]:
        return _FREE_SPAN * is_lucky(search.dice, _ERROR_BITS * (cost - counters[COST]))
    return _FREE_SPAN + int(_FULL_SPAN * (counters[COST] - cost) // counters[COST])


def is_lucky(dice: Longs, bits: int) -> bool:
    """True once in 2 to the power of `bits`."""
    return roll(dice) >> max(0, 32 - bits) == 0


def reweigh(legs: Legs, search: Search) -> None:
    """A leg that stays wrong grows dearer, until its error is passed on to one that can mend it."""
    for leg in range(len(legs.length)):
        if error(search.pins, legs, leg):
            legs.weight[leg] = min(legs.weight[leg] + 1, _HEAVIEST)
        elif is_lucky(search.dice, 2):
            legs.weight[leg] = max(legs.weight[leg] - 1, 1)
    search.counters[COST] = weighted_error(search.pins, legs)


def promising_place(line: Line, legs: Legs, search: Search) -> int:
    """A place where legs touch, or in a leg that is wrong; or a move away from such a place."""
    if roll(search.dice) % 8 < 3:
        place = line.place[search.borders[roll(search.dice) % len(search.borders)]]
    else:
        place = place_in_leg(search, wrong_leg(legs, search))
    if is_lucky(search.dice, 1) and not is_hub(line, line.nodes[place]):
        return random_neighbour(line, place, search.dice)
    return int(place)


def wrong_leg(legs: Legs, search: Search) -> int:
    """Most likely a wrong one; the others need stirring too."""
    pins, leg = search.pins, 0
    for _ in range(4 + len(legs.length) // 4):
        leg = roll(search.dice) % len(legs.length)
        if is_breakpoint(pins, leg) if search.counters[DISORDER] else error(pins, legs, leg) > 0:
            break
    return leg


def place_in_leg(search: Search, leg: int) -> int:
    """Anywhere in the leg, or as likely near one of its pins, at any scale."""
    begin, end, dice = search.pins.place[leg], search.pins.place[leg + 1], search.dice
    reach = end - begin
    if is_lucky(dice, 1):
        reach = max(1, reach >> roll(dice) % 16)
    offset = roll(dice) % (reach + 1)
    return int(begin + offset if is_lucky(dice, 1) else end - offset)
