"""Fits a walk to a length: detours add squares to a short one, and chords cut them from a long one.

A walk is a cycle here, through the hub if it is open, so that a free end grows and shrinks like
any other place. Only the squares near the walk are looked at. A failure proves nothing.
"""

from collections import deque
from functools import cache
from itertools import accumulate, pairwise
from random import Random

import numpy as np

from ...model.circuit import as_cycle, numbered, pinned_arcs
from ...model.network.arrays import NONE, Ints, Network, edge
from ...model.runtime import Run
from ..shortest_ways import shortest_way, ways_in


class Detours:
    def __init__(self, network: Network, run: Run) -> None:
        self.network, self.run = network, run
        self.ways, self.onward = ways_in(network), cache(self._onward)
        self.fixed = {edge(*move) for move in (*network.required.tolist(), *pinned_arcs(network))}

    def short_walk(self, rng: Random) -> Ints | None:
        """From each square that must be visited to the next, by a shortest way."""
        network, stops = self.network, self._stops(rng)
        cycle, barred, most = stops[:1], self.ways.barred, network.size
        barred[:], barred[stops] = False, True
        for stop in stops[1:] + stops[:1] * network.closed:
            least = 2 if stop == stops[0] and len(cycle) < 3 else 1  # a cycle has three nodes
            way = shortest_way(network, self.ways, cycle[-1], stop, least, most, rng, self.run)
            if not way:
                return None
            cycle += way
            barred[way] = True
        if not network.closed:
            cycle = [network.hub, *cycle, network.hub]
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
        may_move = network.closed or (network.length is None and network.end == NONE)
        if may_move and len(stops) == 1 and (onward := network.moves_of(stops[0]).tolist()):
            stops.append(rng.choice(onward))  # a lone square is hard to grow
        return stops

    def _onward(self, node: int) -> set[int]:
        """Not for the hub, which may lead to the whole board."""
        network = self.network
        may_end = not network.closed and network.end in (NONE, node)
        return {*network.moves_of(node).tolist(), *[network.hub] * may_end}

    def _shortened(self, cycle: list[int], excess: int) -> list[int]:
        """Take the longest chord from each node that passes over only what can be spared."""
        network = self.network
        is_needed = np.append(~network.optional, True)[cycle].tolist()  # the hub is last
        anchor = int(np.argmax(is_needed))
        walk = cycle[anchor:] + cycle[: anchor + 1]
        place = {node: at for at, node in enumerate(walk)}
        needed = list(accumulate(is_needed[anchor:] + is_needed[: anchor + 1]))
        starts = set(cycle) - {network.hub} if network.start == NONE else {network.start}
        kept, at = [], 0
        while at < len(cycle):
            self.run.check()
            kept.append(walk[at])
            onward = starts if walk[at] == network.hub else self.onward(walk[at])
            chords = (place[to] for to in onward if to in place)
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
        head, onward, hub = following[tail], self.onward, self.network.hub
        if tail == hub and self.network.start == NONE:
            first, sources = self.ways.first, self.ways.sources
            before = sorted(sources[first[head] : first[head + 1]].tolist())
            return next(([node] for node in before if node not in following), None)
        if tail == hub or (head != hub and edge(tail, head) in self.fixed):
            return None
        free = [node for node in onward(tail) if node not in following]
        if room > 1 and head != hub:
            for one in free:
                for other in onward(one):
                    if other not in following and head in onward(other):
                        return [one, other]
        return next(([node] for node in free if head in onward(node)), None)
