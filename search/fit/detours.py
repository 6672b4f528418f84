"""Fits a walk to a length: detours add squares to a short one, and chords cut them from a long one.

A walk is a cycle here, through the hub if it is open, so that a free end grows and shrinks like
any other place. A failure proves nothing.
"""

from collections import deque
from itertools import accumulate, pairwise
from random import Random

import numpy as np

from ...model.circuit import as_cycle, directed_arcs, numbered, pinned_arcs
from ...model.network import NONE, Ints
from ...model.network.arrays import Network, edge
from ...model.runtime.run import Run, watched


class Detours:
    def __init__(self, network: Network, run: Run) -> None:
        self.network, self.run = network, run
        self.onward: list[set[int]] = [set() for _ in range(network.size + 1)]
        for tail, head in watched(directed_arcs(network).tolist(), run):
            self.onward[tail].add(head)
        self.optional = [*network.optional.tolist(), False]  # the hub is last
        self.fixed = {edge(*move) for move in (*network.required.tolist(), *pinned_arcs(network))}

    def short_walk(self, rng: Random) -> Ints | None:
        """From each square that must be visited to the next, by a shortest way."""
        network, stops = self.network, self._stops(rng)
        cycle, barred = [stops[0]], set(stops)
        for stop in [*stops[1:], stops[0]]:
            is_too_short = network.closed and stop == stops[0] and len(cycle) < 3
            if (way := self._shortest_way(cycle[-1], stop, barred, is_too_short)) is None:
                return None
            cycle += way
            barred.update(way)
        made = {edge(*move) for move in pairwise(cycle)}
        path = numbered(network, np.array(cycle[:-1], np.int32))
        is_in_order = np.array_equal(path[np.isin(path, network.in_order)], network.in_order)
        # To number a cycle from its start to its end may have turned it round.
        is_forwards = not network.directed or set(pairwise(cycle)) >= set(pinned_arcs(network))
        return path if made >= self.fixed and is_in_order and is_forwards else None

    def resized(self, path: Ints) -> Ints | None:
        """The same walk with the demanded length. Named squares and moves stay, in their order."""
        network, cycle = self.network, as_cycle(self.network, path).tolist()
        if network.length is None:
            return path
        wanted = network.length + (not network.closed)
        if len(cycle) > wanted:
            cycle = self._shortened(cycle, len(cycle) - wanted)
        cycle = self._lengthened(cycle, wanted)
        return numbered(network, np.array(cycle, np.int32)) if len(cycle) == wanted else None

    def _stops(self, rng: Random) -> list[int]:
        network = self.network
        moves = [rng.sample(move, 2) for move in network.required.tolist()]
        between = [*network.in_order.tolist(), *(node for move in moves for node in move)]
        named = [network.start, *(node for node in between if node != network.end), network.end]
        stops = [node for node in dict.fromkeys(named) if node != NONE]
        stops = stops or [rng.randrange(network.size)]
        if not network.closed:
            return [network.hub, *stops]
        if len(stops) == 1 and self.onward[stops[0]]:  # a way must leave before it can come back
            stops.append(rng.choice(sorted(self.onward[stops[0]])))
        return stops

    def _shortest_way(
        self, origin: int, goal: int, barred: set[int], indirect: bool
    ) -> list[int] | None:
        """The nodes after the origin, by breadth-first search."""
        parent, queue = {origin: origin}, deque([origin])
        while queue:
            self.run.check()
            node = queue.popleft()
            if goal in self.onward[node] and not (indirect and node == origin):
                way = [goal]
                while node != origin:
                    way.append(node)
                    node = parent[node]
                return way[::-1]
            fresh = [to for to in self.onward[node] if to not in parent and to not in barred]
            parent |= dict.fromkeys(fresh, node)
            queue += fresh
        return None

    def _shortened(self, cycle: list[int], excess: int) -> list[int]:
        """Take the longest chord from each node that passes over only what can be spared."""
        anchor = next((at for at, node in enumerate(cycle) if not self.optional[node]), 0)
        walk = cycle[anchor:] + cycle[: anchor + 1]
        place = {node: at for at, node in enumerate(walk)}
        needed = list(accumulate(not self.optional[node] for node in walk))
        kept, at = [], 0
        while at < len(cycle):
            self.run.check()
            kept.append(walk[at])
            chords = (place[to] for to in self.onward[walk[at]] if to in place)
            far = max(
                to for to in chords if at < to <= at + 1 + excess and needed[to - 1] == needed[at]
            )
            excess, at = excess - (far - at - 1), far
        return kept

    def _lengthened(self, cycle: list[int], wanted: int) -> list[int]:
        following = dict(pairwise([*cycle, cycle[0]]))
        waiting = deque(cycle)
        while waiting and len(following) < wanted:
            self.run.check()
            tail = waiting.popleft()
            if detour := self._detour(tail, following, wanted - len(following)):
                following |= pairwise([tail, *detour, following[tail]])
                waiting += [tail, *detour]
        nodes = cycle[:1]
        while len(nodes) < len(following):
            nodes.append(following[nodes[-1]])
        return nodes

    def _detour(self, tail: int, following: dict[int, int], room: int) -> list[int] | None:
        """One or two free nodes that can stand between the tail and the node that follows it."""
        head, onward = following[tail], self.onward
        if edge(tail, head) in self.fixed:
            return None
        is_last = head == self.network.hub
        free = [node for node in onward[tail] if node not in following]
        if room > 1 and tail != self.network.hub and not is_last:
            for one in free:
                for other in onward[one]:
                    if other not in following and head in onward[other]:
                        return [one, other]
        return next(([node] for node in free if head in onward[node]), None)
