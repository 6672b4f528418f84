"""One round of local search, from one draft of the tour."""

from itertools import pairwise

import numpy as np

from ...model.network import NONE, Ints, Longs
from ...model.network.arrays import Network, edge, pins
from ...model.network.survey import colouring
from ...model.runtime.kernels import drive
from ...model.runtime.random_numbers import dice
from ...model.runtime.run import Run
from ...model.values import plural
from .exchanges import MOST_CUTS, Exchange, Line
from .kernel import COST, DISORDER, MADE, TRIES, Search, fit
from .legs import Legs, Pins, breakpoints, weighted_error
from .loops import move_loops
from .routes import Route

_BORDERS = 256  # places of contact that are remembered
_SLACK = 2  # moves by which a routed leg may overshoot: with none, it could hardly change shape


class Adjustment:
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

        standing = Pins(np.sort(self._places()), np.argsort(self._places()))
        self.search = Search(
            Exchange(*np.zeros((3, 2 * MOST_CUTS), np.int64)),
            standing,
            Pins(*np.zeros((2, len(due)), np.int64)),
            np.full(_BORDERS, draft[0], np.int32),
            np.array([0, 0, breakpoints(standing), weighted_error(standing, self.legs)]),
            dice(seed),
        )

    @property
    def exchanges(self) -> int:
        return int(self.search.counters[MADE])

    def tour(self, patience: int) -> Ints | None:
        """The tour, or None once so many tries in a row have brought it no nearer."""
        if not self._reach(DISORDER, patience):
            return None
        self.line = self.line._replace(partners=_partners(self.network, []))
        move_loops(self.line, self._places, self.legs.length, self.run)
        self.search.pins.place[:] = self._places()
        self.search.counters[COST] = weighted_error(self.search.pins, self.legs)
        if not self._reach(COST, patience):
            return None
        nodes = self.line.nodes
        if self.is_cycle:
            return np.roll(nodes[:-1], self.first_step - 1)
        return np.extract(nodes != self.network.hub, nodes)

    def _reach(self, goal: int, patience: int) -> bool:
        def describe() -> str:
            return f"fitting the tour to its clues: {plural(self._distance(), 'move')} out"

        counters, least = self.search.counters, (np.inf, np.inf)
        while counters[goal] and (now := (counters[DISORDER], self._distance())) < least:
            least = (now[0], 0) if now[0] else now
            arguments = self.line, self.legs, self.search, goal, int(counters[TRIES]) + patience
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
