"""One round of local search, from one draft: where to try an exchange, and whether to make it."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...model.network import NONE, Ints, Longs
from ...model.network.arrays import Network, edge, pins
from ...model.network.connectivity import colouring
from ...model.runtime.kernels import PAUSED, drive
from ...model.runtime.random_numbers import dice, roll
from ...model.runtime.run import Run
from ...model.values import plural
from .k_opt import (
    MOST_CUTS,
    Exchange,
    Line,
    is_hub,
    move_loops,
    random_exchange,
    random_neighbour,
    rearrange,
)

Route = list[int]  # from one pin to the next; the hub stands for a free end

_BORDERS = 256  # places of contact that are remembered
_SLACK = 2  # moves by which a routed leg may overshoot: with none, it could hardly change shape

_STOPPED = 1
_TRIES, _MADE, _DISORDER, _COST = range(4)

_REWEIGHING = 2_000  # tries between changes to the weights
_HEAVIEST = 16
_BREAKPOINT_BITS, _ERROR_BITS = 4, 2  # a rise by one is let through once in 2 to this power
_FREE_SPAN = 64  # nodes that an exchange may shift for no gain; more, only now and then
_FULL_SPAN = 10**7  # the same, for one that would meet every clue
_ORDERING_SPAN = 256  # the same while the pins are out of order, when most gain nothing


class Pins(NamedTuple):
    """The pins in the order in which a line passes them."""

    place: Longs
    rank: Longs  # in the order in which it should


class Legs(NamedTuple):
    """Leg `k` leads from the pin of rank `k` to the next."""

    length: Longs  # as the clues demand
    longest: Longs  # the length that it may not pass, even for a while
    weight: Longs  # the price of each move too many or too few


class _State(NamedTuple):
    exchange: Exchange
    pins: Pins
    shifted: Pins  # as the latest exchange would leave them
    borders: Ints  # nodes at which legs have lately been found to touch
    counters: Longs
    dice: Longs


class LocalSearch:
    """A draft, which makes the moves of the routes, on its way to a tour that meets the clues."""

    def __init__(self, network: Network, draft: Ints, routes: list[Route], run: Run, seed: int):
        self.network, self.routes, self.run = network, routes, run
        self.is_cycle = network.closed and NONE in (network.start, network.end)
        nodes, self.first_step = self._as_cycle(draft) if self.is_cycle else self._as_path(draft)
        place = np.zeros(network.size + 1, np.int32)
        place[nodes] = np.arange(len(nodes), dtype=np.int32)
        moves = network.first, network.neighbours
        self.line = Line(*moves, _partners(network, routes), nodes, place, np.empty_like(nodes))

        last = len(nodes) - 1
        due = {step - self.first_step: node for step, node in pins(network).items()}
        due |= {0: nodes[0], last: nodes[last]}
        places, self.pinned = np.array(sorted(due.items()), np.int64).T
        lengths, is_routed = np.diff(places), np.isin(self.pinned[:-1], [r[0] for r in routes])
        self.legs = Legs(
            lengths, np.where(is_routed, lengths + _SLACK, last), np.ones_like(lengths)
        )

        drafted = Pins(np.sort(self._places()), np.argsort(self._places()))
        self.state = _State(
            Exchange(*np.zeros((3, 2 * MOST_CUTS), np.int64)),
            drafted,
            Pins(*np.zeros((2, len(due)), np.int64)),
            np.full(_BORDERS, draft[0], np.int32),
            np.array([0, 0, breakpoints(drafted), weighted_error(drafted, self.legs)]),
            dice(seed),
        )

    @property
    def exchanges(self) -> int:
        return int(self.state.counters[_MADE])

    def tour(self, patience: int) -> Ints | None:
        """The tour, or None once so many tries in a row have brought it no nearer."""
        if not self._reach(_DISORDER, patience):
            return None
        self.line = self.line._replace(partners=_partners(self.network, []))
        move_loops(self.line, self._places, self.legs.length, self.run)
        self.state.pins.place[:] = self._places()
        self.state.counters[_COST] = weighted_error(self.state.pins, self.legs)
        if not self._reach(_COST, patience):
            return None
        nodes = self.line.nodes
        if self.is_cycle:
            return np.roll(nodes[:-1], self.first_step - 1)
        return np.extract(nodes != self.network.hub, nodes)

    def _reach(self, goal: int, patience: int) -> bool:
        def describe() -> str:
            return f"fitting the tour to its clues: {plural(self._distance(), 'move')} out"

        counters, least = self.state.counters, (np.inf, np.inf)
        while counters[goal] and (now := (counters[_DISORDER], self._distance())) < least:
            least = (now[0], 0) if now[0] else now
            arguments = self.line, self.legs, self.state, goal, int(counters[_TRIES]) + patience
            work = 100 * self.network.size
            drive(fit, *arguments, run=self.run, work=work, describe=describe)
        return not counters[goal]

    def _distance(self) -> int:
        return int(np.abs(np.diff(self._places()) - self.legs.length).sum())

    def _places(self) -> Longs:
        """Where each pin stands, by rank."""
        inner = self.line.place[self.pinned[1:-1]]
        return np.array([0, *inner, len(self.line.nodes) - 1], np.int64)

    def _as_cycle(self, draft: Ints) -> tuple[Ints, int]:
        """The line from the first pin round to it again, in the direction of that pin's routes."""
        step, pin = min(pins(self.network).items())
        nodes = np.append(np.roll(draft, -int(np.argmax(draft == pin))), np.int32(pin))
        routed = {move for route in self.routes for move in pairwise(route)}
        is_backwards = (pin, nodes[-2]) in routed or (nodes[1], pin) in routed
        return nodes[::-1].copy() if is_backwards else nodes, step

    def _as_path(self, draft: Ints) -> tuple[Ints, int]:
        """The line with the hub beside each free end. No exchange alters the colour of an end."""
        network = self.network
        before, after = int(network.start == NONE), int(network.end == NONE)
        step, pin = next(iter(network.clues.items()))
        colours = colouring(network, self.run)
        if before and after and colours is not None and colours[draft[step - 1]] != colours[pin]:
            draft = draft[::-1]
        return np.pad(draft, (before, after), constant_values=network.hub), 1 - before


def _partners(network: Network, routes: list[Route]) -> Ints:
    moves = {edge(a, b) for way in (*network.required.tolist(), *routes) for a, b in pairwise(way)}
    partners = np.full((network.size + 1, 2), NONE, np.int32)
    for a, b in moves:
        partners[a], partners[b] = (b, partners[a, 0]), (a, partners[b, 0])
    return partners


def fit(line: Line, legs: Legs, state: _State, goal: int, most_tries: int, budget: int) -> int:
    """Make exchanges until the counter `goal` is 0: first _DISORDER, and after that _COST.

    `line` is a tour throughout. _DISORDER counts its breakpoints, and never leaves 0 again. From
    then on _COST is the weighted error of the legs.
    """
    counters, exchange = state.counters, state.exchange
    while budget > 0:
        if counters[goal] == 0 or counters[_TRIES] == most_tries:
            return _STOPPED
        counters[_TRIES] += 1
        budget -= 1
        if goal == _COST and counters[_TRIES] % _REWEIGHING == 0:
            reweigh(legs, state)
        cuts = random_exchange(line, exchange, promising_place(line, legs, state), state.dice)
        if cuts:
            budget -= consider(line, legs, state, cuts)
    return PAUSED


def consider(line: Line, legs: Legs, state: _State, cuts: int) -> int:
    """Price the traced exchange, and perhaps make it. Returns the work that this took."""
    exchange, pins, shifted, borders, counters, dice = state
    shift(pins, exchange, cuts, shifted)
    disorder, cost = breakpoints(shifted), weighted_error(shifted, legs)
    node = line.nodes[exchange.tips[0]]
    if cost != counters[_COST] and not is_hub(line, node):
        borders[roll(dice) % len(borders)] = node
    span = exchange.entries[cuts] - exchange.exits[0]
    if roll(dice) * span >> 32 >= worthwhile_span(legs, state, disorder, cost):
        return len(pins.place) // 8
    rearrange(line, exchange, cuts)
    for k in range(len(pins.place)):
        pins.place[k], pins.rank[k] = shifted.place[k], shifted.rank[k]
    counters[_DISORDER], counters[_COST] = disorder, cost
    counters[_MADE] += 1
    return int(len(pins.place) // 8 + span // 64)


def worthwhile_span(legs: Legs, state: _State, disorder: int, cost: int) -> int:
    """How many nodes it is worth shifting to get this disorder and cost; 0 refuses them."""
    counters = state.counters
    if counters[_DISORDER]:
        if disorder < counters[_DISORDER]:
            return _FULL_SPAN
        rise = disorder - counters[_DISORDER]
        return _ORDERING_SPAN * is_lucky(state.dice, _BREAKPOINT_BITS * rise)
    if disorder or is_overgrown(state.shifted, legs):
        return 0
    if cost >= counters[_COST]:
        return _FREE_SPAN * is_lucky(state.dice, _ERROR_BITS * (cost - counters[_COST]))
    return _FREE_SPAN + int(_FULL_SPAN * (counters[_COST] - cost) // counters[_COST])


def is_lucky(dice: Longs, bits: int) -> bool:
    """True once in 2 to the power of `bits`."""
    return roll(dice) >> max(0, 32 - bits) == 0


def reweigh(legs: Legs, state: _State) -> None:
    """A leg that stays wrong grows dearer, until its error is passed on to one that can mend it."""
    for leg in range(len(legs.length)):
        if error(state.pins, legs, leg):
            legs.weight[leg] = min(legs.weight[leg] + 1, _HEAVIEST)
        elif is_lucky(state.dice, 2):
            legs.weight[leg] = max(legs.weight[leg] - 1, 1)
    state.counters[_COST] = weighted_error(state.pins, legs)


def promising_place(line: Line, legs: Legs, state: _State) -> int:
    """A place where legs touch, or in a leg that is wrong; or a move away from such a place."""
    if roll(state.dice) % 8 < 3:
        place = line.place[state.borders[roll(state.dice) % len(state.borders)]]
    else:
        place = place_in_leg(state, wrong_leg(legs, state))
    if is_lucky(state.dice, 1) and not is_hub(line, line.nodes[place]):
        return random_neighbour(line, place, state.dice)
    return int(place)


def wrong_leg(legs: Legs, state: _State) -> int:
    """Most likely a wrong one; the others need stirring too."""
    pins, leg = state.pins, 0
    for _ in range(4 + len(legs.length) // 4):
        leg = roll(state.dice) % len(legs.length)
        if is_breakpoint(pins, leg) if state.counters[_DISORDER] else error(pins, legs, leg) > 0:
            break
    return leg


def place_in_leg(state: _State, leg: int) -> int:
    """Anywhere in the leg, or as likely near one of its pins, at any scale."""
    begin, end, dice = state.pins.place[leg], state.pins.place[leg + 1], state.dice
    reach = end - begin
    if is_lucky(dice, 1):
        reach = max(1, reach >> roll(dice) % 16)
    offset = roll(dice) % (reach + 1)
    return int(begin + offset if is_lucky(dice, 1) else end - offset)


def shift(pins: Pins, exchange: Exchange, cuts: int, shifted: Pins) -> None:
    """Work out the pins after a traced exchange, without making it."""
    count, passed, at = len(pins.place), 0, 0
    for piece in range(cuts + 1):
        entry, exit = exchange.entries[piece], exchange.exits[piece]
        for k in range(count):
            pin = k if entry <= exit else count - 1 - k
            if min(entry, exit) <= pins.place[pin] <= max(entry, exit):
                shifted.place[passed] = at + abs(pins.place[pin] - entry)
                shifted.rank[passed] = pins.rank[pin]
                passed += 1
        at += abs(exit - entry) + 1


def is_breakpoint(pins: Pins, k: int) -> bool:
    """Whether the line's pins `k` and `k + 1` should not follow each other, in either direction."""
    return bool(abs(pins.rank[k + 1] - pins.rank[k]) != 1)


def breakpoints(pins: Pins) -> int:
    """None are left just when the pins are in order, since the first and the last never move."""
    count = 0
    for k in range(len(pins.rank) - 1):
        count += is_breakpoint(pins, k)
    return count


def error(pins: Pins, legs: Legs, leg: int) -> int:
    """The moves that a leg has too many or too few. The pins must be in order."""
    return int(abs(pins.place[leg + 1] - pins.place[leg] - legs.length[leg]))


def weighted_error(pins: Pins, legs: Legs) -> int:
    total = 0
    for leg in range(len(legs.length)):
        total += legs.weight[leg] * error(pins, legs, leg)
    return total


def is_overgrown(pins: Pins, legs: Legs) -> bool:
    """Whether some leg is longer than it may ever be. The pins must be in order."""
    overgrown = False
    for leg in range(len(legs.length)):
        overgrown |= pins.place[leg + 1] - pins.place[leg] > legs.longest[leg]
    return overgrown
