"""Where the local search tries an exchange, and whether it makes it.

An exchange is priced by the aim over the temperature, plus each row's weight times its miss.
Neither needs tuning. The temperature is steered so that a falling share of the rises in the aim
would pass. A row grows dearer while it stays broken, and cheaper while it holds.
"""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...model.network.arrays import NONE, Ints, Longs, Network, pins
from ...model.problem import may_leave_out
from ...model.rules import FAR, Row, Rules, Variable
from ...model.runtime import DONE, PAUSED, Run, dice, drive, roll
from . import exchanges
from .exchanges import CUTS, GAP, LAST, LINKS, SHIFT, Exchange, Line
from .ledger import AIM, Ledger, Table, close, damage, ledger_of, miss, post, spread, table

_WORK, _DUE, _MADE, _BROKEN, _BEST, _BEST_LAST, _BEST_SHIFT = range(7)
_COLDNESS, _SHARE = range(2)
_UNMET = 2**62  # the best value, while no tour has met every row
_SUSPECTS = 256
_HOT, _COLD = 0.15, 0.003  # the share of rises in the aim that would pass, at first and at last
_STEERING = 0.02  # how far one rise may change the temperature
_REWEIGHING = 2_000  # work between changes to the weights
_DEARER, _CHEAPER, _DEAREST = 1.3, 0.97, 100  # the last is for each node, in a row's own unit


class Gauges(NamedTuple):
    """Which variables a tour sets, and so which exchanges are worth trying."""

    steps: Longs  # (k, 2): a node, and the variable of its step
    arcs: Table  # of a node: a head, and a variable that is 1 if the arc to that is made
    homes: Longs  # (k, 2): a node, and any variable that is about it
    is_directed: bool  # whether a variable tells the two directions of a move apart
    has_aim: bool
    free_span: int  # nodes that an exchange may shift for no gain; more, only now and then
    rotates: bool
    renumbers: bool  # whether any node of a cycle may be step 1
    keeps_an_end: bool  # to move both at once might put every clue on the wrong colour for good


class State(NamedTuple):
    exchange: Exchange
    suspects: Ints  # nodes that broken rows name, or at which an exchange would have changed one
    best: Ints  # the nodes of the best line that has met every row
    counters: Longs
    heat: NDArray[np.float64]
    dice: Longs


class LocalSearch:
    """A tour of the network on its way to meet the rules, and the demands that moves may break."""

    def __init__(self, network: Network, rules: Rules, path: Ints, run: Run, rng: Random) -> None:
        self.network, self.run, self.line = network, run, exchanges.line_of(network, path)
        rows = [*rules.rows, *_demanded_rows(network)]
        rules = rules._replace(rows=[*rows, *_implied_orders(rows)])
        self.ledger, cell = ledger_of(rules, network.size)
        self.gauges, self.exchanges = _gauges(network, rules, cell), 0
        nodes, place, last = self.line.nodes, self.line.place, self.line.shape[LAST]
        for tail in np.flatnonzero(np.diff(self.gauges.arcs.first)).tolist():
            head = nodes[place[tail] + 1] if place[tail] < last else tail
            post_arc(self.ledger, self.gauges, tail, head, 1)
        broken = sum(bool(miss(self.ledger, k, row.offset)) for k, row in enumerate(rules.rows, 1))
        self.state = State(
            Exchange(*np.zeros((4, 2 * exchanges.MOST_CUTS), np.int64)),
            np.full(_SUSPECTS, path[0], np.int32),
            np.empty_like(self.line.spare),
            np.array([0, 0, 0, broken, _UNMET, 0, 0]),
            np.array([1 / max([1, *map(abs, rules.aim.values())]), 0]),
            dice(rng.getrandbits(32)),
        )

    @property
    def value(self) -> int:
        """The least aim of the tours so far that have met every row; huge if none has."""
        return int(self.state.counters[_BEST])

    def best(self) -> Ints:
        """The tour that has that value; while there is none, the latest."""
        nodes, (last, shift) = self.state.best, self.state.counters[[_BEST_LAST, _BEST_SHIFT]]
        if self.value == _UNMET:
            nodes, (last, shift) = self.line.nodes, self.line.shape[[LAST, SHIFT]]
        return np.roll(nodes[:last], shift) if self.network.closed else nodes[1:last].copy()

    def cool(self, work: int, describe: Callable[[], str] | None = None) -> bool:
        """Anneal from hot to cold, or with no aim until every row is met. Say if they have been."""
        self.state.counters[[_WORK, _DUE]] = 0
        arguments = self.line, self.ledger, self.gauges, self.state, work
        least = work if self.gauges.has_aim else 100 * self.network.size
        drive(anneal, *arguments, run=self.run, work=least, describe=describe)
        self.exchanges = int(self.state.counters[_MADE]) - 1
        return self.value != _UNMET


def clue_rows(network: Network) -> list[Row]:
    """Clues go by the lengths of the legs between them, so that one slip spoils only two rows."""
    given = [(step, Variable("step", node)) for step, node in pins(network).items()]
    rows = [Row({node: 1}, [(step, step)]) for step, node in (*given[:1], *given[-1:])]
    rows += [Row({b: 1, a: -1}, [(j - i, j - i)]) for (i, a), (j, b) in pairwise(given)]
    return [row._replace(weight=network.size / 6) for row in rows if network.clues]


def _demanded_rows(network: Network) -> list[Row]:
    rows = []
    for earlier, later in network.precedences.tolist():
        rows.append(Row({Variable("step", later): 1, Variable("step", earlier): -1}, [(1, FAR)]))
    if network.length and (spare := network.size - network.length):
        loops = (Variable("arc", node, node) for node in np.flatnonzero(network.optional).tolist())
        rows.append(Row(dict.fromkeys(loops, 1), [(spare, spare)]))
    if network.directed:
        arcs = set(zip(*(ends.tolist() for ends in network.arcs()), strict=True))
        barred = (Variable("arc", b, a) for a, b in sorted(arcs) if (b, a) not in arcs)
        rows.append(Row(dict.fromkeys(barred, 1), [(0, 0)], weight=100))
    return rows


def _implied_orders(rows: list[Row]) -> Iterator[Row]:
    """Along a chain of precedences. They tell a misplaced square which way to go."""
    after: dict[Variable, Variable] = {}
    for terms, ranges, offset, *_ in rows:
        if sorted(terms.values()) == [-1, 1] and {v.kind for v in terms} == {"step"} and not offset:
            a, b = sorted(terms, key=terms.__getitem__)
            if ranges[0][0] > 0 and ranges[-1][1] >= FAR:
                after[a] = b
            elif ranges[-1][1] < 0 and ranges[0][0] <= -FAR:
                after[b] = a
    further = after
    for _ in range(8):
        further = {a: after[b] for a, b in further.items() if b in after}
        yield from (Row({b: 1, a: -1}, [(1, FAR)]) for a, b in further.items())


def _gauges(network: Network, rules: Rules, cell: dict[Variable, int]) -> Gauges:
    steps = [(v.a, k) for v, k in cell.items() if v.kind == "step"]
    arcs = [(v.a, v.b, k) for v, k in cell.items() if v.kind in ("arc", "move")]
    arcs += [(v.b, v.a, k) for v, k in cell.items() if v.kind == "move"]
    is_directed = any(v.kind == "arc" and v.a != v.b for v in cell)
    has_aim = bool(rules.aim or rules.pairs)
    # An order is found by stirring the tour, and an exact step by small changes.
    is_exact = any(low == high for row in rules.rows for low, high in row.ranges)
    return Gauges(
        np.array(steps, np.int64).reshape(-1, 2),
        table(network.size + 1, arcs),
        np.array([*steps, *((a, k) for a, _, k in arcs)], np.int64).reshape(-1, 2),
        is_directed,
        has_aim,
        free_span=FAR if has_aim else 64 if is_exact else 1024,
        rotates=has_aim and not (steps or is_directed or may_leave_out(network.problem)),
        renumbers=bool(steps) and network.closed and not pins(network) and network.end == NONE,
        keeps_an_end=bool(network.clues) and not network.closed,
    )


def anneal(line: Line, ledger: Ledger, gauges: Gauges, state: State, work: int, budget: int) -> int:
    """`line` is always a tour but for a gap, and after the first try `ledger` has its values."""
    counters, stop = state.counters, state.counters[_WORK] + budget
    while counters[_WORK] < stop:
        if counters[_WORK] >= work or (counters[_BEST] != _UNMET and not gauges.has_aim):
            return DONE
        counters[_WORK] += 1
        if counters[_MADE] and counters[_WORK] >= counters[_DUE]:
            counters[_DUE] = counters[_WORK] + _REWEIGHING + len(ledger.terms.left) // 2
            state.heat[_SHARE] = _HOT * (_COLD / _HOT) ** (counters[_WORK] / work)
            reweigh(ledger, gauges, state)
        if propose(line, gauges, state):
            post_exchange(line, ledger, gauges, state.exchange)
            counters[_WORK] += spread(ledger) // 4 + len(gauges.steps) // 8
            close(ledger, consider(line, ledger, gauges, state))
    return PAUSED


def propose(line: Line, gauges: Gauges, state: State) -> bool:
    """Trace an exchange, if luck allows. The first changes nothing, and only fills the ledger."""
    exchange, dice, last = state.exchange, state.dice, line.shape[LAST]
    if state.counters[_MADE] == 0 or (gauges.renumbers and roll(dice) % 256 == 0):
        slide = at_any_scale(last, dice) if state.counters[_MADE] else 0
        exchange.entries[0], exchange.exits[0] = 0, last
        for k in range(len(exchange.shape)):
            exchange.shape[k] = line.shape[k] if k < len(line.shape) else 0
        exchange.shape[SHIFT] += slide
        return True
    place = promising_place(line, state)
    if not exchanges.random_exchange(line, exchange, place, gauges.rotates, dice):
        return False
    if gauges.keeps_an_end and exchange.entries[exchange.shape[LINKS]] - exchange.exits[0] == last:
        return False
    turned = 0  # arcs, each of which takes time to price
    for piece in range(exchange.shape[LINKS] if gauges.is_directed else 0):
        turned += max(0, exchange.entries[piece] - exchange.exits[piece])
    return turned <= 16 or roll(dice) % turned < 4


def promising_place(line: Line, state: State) -> int:
    """Anywhere; or while rows are broken, mostly near a suspect, along the line or by a move."""
    dice, last = state.dice, line.shape[LAST]
    kind, place = roll(dice) % 8, roll(dice) * (last + 1) >> 32
    if state.counters[_BROKEN] and kind < 7:
        place = line.place[state.suspects[roll(dice) % _SUSPECTS]]
        if kind >= 2 and place < last:
            place = (place + at_any_scale(last, dice)) % last
        if roll(dice) & 256:
            place = exchanges.random_neighbour(line, place, dice)
    return int(place if place <= last else roll(dice) * (last + 1) >> 32)


def at_any_scale(most: int, dice: Longs) -> int:
    """A distance either way, as likely in one order of magnitude as in another."""
    distance = int(most ** (roll(dice) / 2**32))
    return distance if roll(dice) & 256 else -distance


def post_exchange(line: Line, ledger: Ledger, gauges: Gauges, exchange: Exchange) -> None:
    """Post the changes that a traced exchange would make to the tour's variables."""
    nodes, tips, shape = line.nodes, exchange.tips, exchange.shape
    for k in range(len(gauges.steps)):
        node, variable = gauges.steps[k, 0], gauges.steps[k, 1]
        place = exchanges.new_place(exchange, line.place[node])
        step = place + shape[SHIFT]
        step = (step if 0 <= step < shape[LAST] else step % shape[LAST]) + 1 if place != NONE else 0
        if step != ledger.value[variable]:
            post(ledger, variable, step - ledger.value[variable])
    for k in range(0, 2 * shape[CUTS], 2):
        before, after = min(tips[k], tips[k + 1]), max(tips[k], tips[k + 1])
        post_arc(ledger, gauges, nodes[before], nodes[after], -1)
    for piece in range(shape[LINKS]):
        entry, exit = exchange.entries[piece + 1], exchange.exits[piece + 1]
        post_arc(ledger, gauges, nodes[exchange.exits[piece]], nodes[entry], 1)
        for place in range(exit, entry if gauges.is_directed else exit):
            post_arc(ledger, gauges, nodes[place], nodes[place + 1], -1)
            post_arc(ledger, gauges, nodes[place + 1], nodes[place], 1)
    low, high = exchanges.dropped(exchange)
    for place in range(low, high):
        post_arc(ledger, gauges, nodes[place], nodes[place], 1)
        if place > low:
            post_arc(ledger, gauges, nodes[place - 1], nodes[place], -1)


def post_arc(ledger: Ledger, gauges: Gauges, tail: int, head: int, change: int) -> None:
    arcs = gauges.arcs
    for k in range(arcs.first[tail], arcs.first[tail + 1]):
        if arcs.left[k] == head:
            post(ledger, arcs.right[k], change)


def consider(line: Line, ledger: Ledger, gauges: Gauges, state: State) -> bool:
    """Make the exchange that the ledger has priced, or not. A new best is never refused."""
    exchange, counters, heat, dice = state.exchange, state.counters, state.heat, state.dice
    (rise, broken), dearer = damage(ledger), ledger.value[AIM] - ledger.kept[AIM]
    luck = -math.log(roll(dice) / 2**32)
    if dearer > 0:
        heat[_COLDNESS] *= 1 + _STEERING * ((heat[_COLDNESS] * dearer < luck) - heat[_SHARE])
    if rise:
        state.suspects[roll(dice) % _SUSPECTS] = line.nodes[exchange.tips[0]]
    rise += heat[_COLDNESS] * dearer
    is_whole = counters[_BROKEN] + broken == 0 and exchange.shape[GAP] == NONE
    is_best = is_whole and ledger.value[AIM] < counters[_BEST]
    span = exchange.entries[exchange.shape[LINKS]] - exchange.exits[0]
    is_worth_shifting = rise < 0 or roll(dice) * span >> 32 < gauges.free_span
    if not (is_best or (rise < luck and is_worth_shifting) or counters[_MADE] == 0):
        return False
    exchanges.rearrange(line, exchange)
    counters[_BROKEN] += broken
    counters[_MADE] += 1
    counters[_WORK] += max(0, span) // 64
    if is_best:
        counters[_BEST] = ledger.value[AIM]
        counters[_BEST_LAST], counters[_BEST_SHIFT] = line.shape[LAST], line.shape[SHIFT]
        for place in range(line.shape[LAST]):
            state.best[place] = line.nodes[place]
    return True


def reweigh(ledger: Ledger, gauges: Gauges, state: State) -> None:
    """A row that stays broken grows dearer, until its miss is passed on to one that can mend it."""
    terms, unit, weight = ledger.terms, ledger.unit, ledger.weight
    for row in range(len(unit)):
        weight[row] *= _DEARER if miss(ledger, row, ledger.value[row]) else _CHEAPER
        weight[row] = max(unit[row], min(weight[row], unit[row] * _DEAREST * len(state.best)))
    for home in range(len(gauges.homes) if state.counters[_BROKEN] else 0):
        variable = gauges.homes[home, 1]
        for k in range(terms.first[variable], terms.first[variable + 1]):
            if miss(ledger, terms.left[k], ledger.value[terms.left[k]]):
                for _ in range(1 + 32 // state.counters[_BROKEN]):
                    state.suspects[roll(state.dice) % _SUSPECTS] = gauges.homes[home, 0]
