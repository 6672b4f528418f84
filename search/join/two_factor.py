"""Finds a 2-factor: two mates for each node among its neighbours, which makes disjoint cycles.

It is a b-matching with b = 2, built greedily and completed along augmenting paths. In a bipartite
graph a failed search leaves a Hall violator, which proves that there is no 2-factor.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...model.board import WRAPS, Board
from ...model.circuit import Circuit, fixed_moves
from ...model.network.arrays import NONE, Ints, Longs, Network, Pair, firsts
from ...model.runtime import PAUSED, Run, dice, drive, roll

_DONE, _STUCK = 1, 2
_STAMP, WORK, _ARCH = range(3)
_NODE, _STEPS_LEFT = range(2)

_NEARBY = 48  # nodes that the first pass looks at, before it leaves a node short for the second
_MOST_FAILURES = 24  # in a row; each costs a pass over the graph, and about half succeed
_ARCHES = 16  # different rises of a long augmenting path


class AlternatingTree(NamedTuple):
    """The state of a search for an augmenting path."""

    seen: Ints  # the _STAMP of the latest search that reached each node
    parent: Ints
    queue: Ints  # nodes that would need a new mate, in the order that they were reached
    heap: Longs  # distance from the target, then place in the queue
    counters: Longs


class TwoFactor(NamedTuple):
    """A graph and the links chosen in it so far.

    A path is a cycle through extra nodes, numbered after the real ones: a hub for its start, a hub
    for its end and, where the colours need it, one between them. A hub is linked to its given end,
    or else is a neighbour of every node that may be that end.
    """

    first: Ints
    neighbours: Ints
    colours: NDArray[np.int8]  # of no meaning unless the graph is bipartite
    places: Ints  # (n, axes): coordinates that steer searches; all 0 in a graph
    mates: Ints  # (n, 2), with NONE after the mates that a node has
    fixed: NDArray[np.int8]  # how many of a node's mates, from the first, may never change
    changed: NDArray[np.bool_]  # whether a node has been given a mate since the last trace
    tree: AlternatingTree


def fixed_links(network: Network, colours: NDArray[np.int8] | None) -> TwoFactor:
    """A start with only the links that the problem fixes. The quick proofs must have passed."""
    size, first, neighbours = network.size, network.first, network.neighbours
    links, extra = fixed_moves(network), []
    own_colours = np.zeros(size, np.int8) if colours is None else colours
    if not network.closed:
        wanted = (0, 0) if colours is None else end_colours(network, colours)
        has_middle = colours is not None and size % 2
        extra = [1 - wanted[0], 1 - wanted[1], *[wanted[0]] * has_middle]
        links += [(size, size + 2), (size + 2, size + 1)] if has_middle else [(size, size + 1)]
        first = np.append(first, np.full(len(extra), first[-1]))
        for hub, end, colour in zip(
            (size, size + 1), (network.start, network.end), wanted, strict=True
        ):
            if end == NONE:
                first, neighbours = _with_hub(first, neighbours, hub, own_colours == colour)
            else:
                links.append((hub, end))
    all_colours = np.append(own_colours, np.array(extra, np.int8))
    factor = _unlinked(first, neighbours, all_colours, _places(network, size + len(extra)))
    return _with_fixed(factor, links)


def split_links(split: Circuit) -> TwoFactor:
    """The same for directed moves: entrances have one colour, and exits the other."""
    size, fixed = split.size, np.count_nonzero(split.required)  # these edges come first
    exits, entrances = split.edges[fixed:].T
    tails, heads = np.append(exits, entrances), np.append(entrances, exits)
    first = firsts(np.bincount(tails, minlength=size))
    colours = np.tile(np.array([1, 0], np.int8), size // 2)
    places = _places(split.network, size // 2).repeat(2, axis=0)
    factor = _unlinked(first, heads.take(np.argsort(tails, kind="stable")), colours, places)
    factor.mates[:, 0], factor.fixed[:] = np.arange(size) ^ 1, 1  # the two halves of each node
    return _with_fixed(factor, split.edges[size // 2 : fixed].tolist())


def _places(network: Network, size: int) -> Ints:
    places = network.squares if network.problem.board else np.zeros((network.size, 1), np.int32)
    hubs = np.zeros((size - network.size, places.shape[1]), np.int32)
    return np.concatenate([places, hubs]) if len(hubs) else places


def _unlinked(first: Ints, neighbours: Ints, colours: NDArray[np.int8], places: Ints) -> TwoFactor:
    size = len(colours)
    mates, fixed = np.full((size, 2), NONE, np.int32), np.zeros(size, np.int8)
    seen, parent, queue = np.zeros((3, size), np.int32)
    tree = AlternatingTree(seen, parent, queue, np.zeros(size, np.int64), np.zeros(3, np.int64))
    changed = np.zeros(size, np.bool_)
    return TwoFactor(first, neighbours, colours, places, mates, fixed, changed, tree)


def _with_fixed(factor: TwoFactor, links: list[Pair]) -> TwoFactor:
    for a, b in links:
        link(factor, a, b)
        factor.fixed[[a, b]] += 1
    return factor


def end_colours(network: Network, colours: NDArray[np.int8]) -> tuple[int, int]:
    """The colours that a path must start and end on; where it may choose, it starts on 0."""
    if network.size % 2:
        commoner = int(2 * np.count_nonzero(colours) > network.size)
        return commoner, commoner
    if network.start != NONE:
        start = int(colours[network.start])
    else:
        start = 0 if network.end == NONE else 1 - int(colours[network.end])
    return start, 1 - start


def _with_hub(
    first: Ints, neighbours: Ints, hub: int, reached: NDArray[np.bool_]
) -> tuple[Ints, Ints]:
    nodes = np.flatnonzero(reached).astype(np.int32)
    neighbours = np.append(np.insert(neighbours, first[nodes + 1], hub), nodes)
    added = np.zeros_like(first)
    added[nodes + 1], added[hub + 1] = 1, len(nodes)
    return first + np.cumsum(added, dtype=np.int32), neighbours


def match_bipartite(factor: TwoFactor, run: Run) -> list[Ints]:
    """Complete a 2-factor of a bipartite graph, or else return a Hall violator of each colour."""
    work, short = 20 * len(factor.mates), _first_pass(factor, run)
    violators = []
    for colour in (0, 1):
        own = factor.colours[short] == colour
        arrays = factor, short[own], short[~own], np.zeros(1, np.int64)
        if drive(augment_all, *arrays, run=run, work=work) == _DONE:
            break
        stuck = (factor.tree.seen == factor.tree.counters[_STAMP]) & (factor.colours == colour)
        violators.append(np.flatnonzero(stuck).astype(np.int32))
    return violators


def match_general(factor: TwoFactor, board: Board | None, run: Run) -> bool:
    """Whether a 2-factor was found in a graph that is not bipartite. A failure proves nothing.

    An augmenting path may have to go round a blossom, which our search does not see. So a node that
    it cannot serve takes a neighbour's mate by force, and the loser does the same. After this
    random walk, which goes round odd cycles too, the search starts again.
    """
    size, luck, failures = len(factor.mates), dice(run.seed), 0
    if board and board.wrap and WRAPS[board.wrap].rows_wrap:
        # With no edge, one leap repeated is a 2-factor. Going row by row might instead leave a
        # whole row short, and each of its paths would have to go right round the board.
        drive(link_first_moves, factor, board.size, np.zeros(1, np.int64), run=run, work=20 * size)
    short, fewest = _first_pass(factor, run), 2 * size
    while failures < _MOST_FAILURES:
        at = np.zeros(1, np.int64)
        if drive(augment_all, factor, short, short, at, run=run, work=20 * size) == _DONE:
            return True
        drive(
            random_walk, factor, np.array([short[at[0]], 4 * size]), luck, run=run, work=20 * size
        )
        # Progress is in mates, not in short nodes, whose number rises and falls with no gain.
        short, missing = _short_nodes(factor), int(np.count_nonzero(factor.mates == NONE))
        failures = 0 if missing < fewest else failures + 1
        fewest = min(fewest, missing)
    return False


def _first_pass(factor: TwoFactor, run: Run) -> Ints:
    """Make the links that are easy to find, and return the nodes that are still short."""
    run.report("covering the board with cycles")
    drive(match_greedily, factor, np.zeros(1, np.int64), run=run, work=20 * len(factor.mates))
    return _short_nodes(factor)


def _short_nodes(factor: TwoFactor) -> Ints:
    return np.flatnonzero(factor.mates[:, 1] == NONE).astype(np.int32)


def link(factor: TwoFactor, a: int, b: int) -> None:
    give_mate(factor, a, b)
    give_mate(factor, b, a)


def give_mate(factor: TwoFactor, node: int, mate: int) -> None:
    factor.mates[node, 0 if factor.mates[node, 0] == NONE else 1] = mate
    factor.changed[node] = True


def unlink(factor: TwoFactor, a: int, b: int) -> None:
    factor.mates[a, 0], factor.mates[a, 1] = other_mate(factor, a, b), NONE
    factor.mates[b, 0], factor.mates[b, 1] = other_mate(factor, b, a), NONE


def other_mate(factor: TwoFactor, node: int, mate: int) -> int:
    return int(factor.mates[node, 0] ^ factor.mates[node, 1] ^ mate)


def are_mates(factor: TwoFactor, a: int, b: int) -> bool:
    return bool(factor.mates[a, 0] == b or factor.mates[a, 1] == b)


def is_short(factor: TwoFactor, node: int) -> bool:
    """Whether the node still lacks a mate."""
    return bool(factor.mates[node, 1] == NONE)


def match_greedily(factor: TwoFactor, at: Longs, budget: int) -> int:
    """Take the nodes in order; each links to the earliest neighbours that are short."""
    stop = min(at[0] + budget, len(factor.mates))
    for node in range(at[0], stop):
        while is_short(factor, node):
            earliest = NONE
            for move in range(factor.first[node], factor.first[node + 1]):
                other = factor.neighbours[move]
                sooner = earliest == NONE or other < earliest
                if sooner and is_short(factor, other) and not are_mates(factor, node, other):
                    earliest = other
            if earliest != NONE:
                link(factor, node, earliest)
            elif not augment(factor, node, node, node, _NEARBY):
                break
    at[0] = stop
    return _DONE if stop == len(factor.mates) else PAUSED


def augment_all(factor: TwoFactor, sources: Ints, sinks: Ints, at: Longs, budget: int) -> int:
    """Serve `sources[at[0]:]`, each by a path towards the nearest sink that is still short.

    The first pass leaves its debts along the bottom edge. Paths between them arch upwards by
    different amounts: if all hugged the edge, they would leave a band too rigid to merge cycles in.
    """
    counters = factor.tree.counters
    stop = counters[WORK] + budget
    while at[0] < len(sources):
        source = sources[at[0]]
        if not is_short(factor, source):
            at[0] += 1
        elif counters[WORK] >= stop:
            return PAUSED
        else:
            target = nearest_short(factor, source, sinks)
            counters[_ARCH] = counters[_STAMP] % _ARCHES
            counters[WORK] += len(sinks) // 16
            if not augment(factor, source, target, source, len(factor.mates)):
                return _STUCK
    counters[_ARCH] = 0
    return _DONE


def nearest_short(factor: TwoFactor, source: int, sinks: Ints) -> int:
    nearest, least = source, 2**40
    for k in range(len(sinks)):
        sink = sinks[k]
        if is_short(factor, sink) and sink != source and distance(factor, source, sink, 0) < least:
            nearest, least = sink, distance(factor, source, sink, 0)
    return nearest


def random_walk(factor: TwoFactor, walk: Longs, luck: Longs, budget: int) -> int:
    """Pass the lack of a mate on from _NODE, until it meets another or the steps are used up."""
    for _ in range(budget):
        node = walk[_NODE]
        if walk[_STEPS_LEFT] == 0 or not is_short(factor, node):
            return _DONE
        walk[_STEPS_LEFT] -= 1
        degree = factor.first[node + 1] - factor.first[node]
        other = factor.neighbours[factor.first[node] + roll(luck) % degree]
        if factor.fixed[other] == 2 or are_mates(factor, node, other):
            continue
        if not is_short(factor, other):
            walk[_NODE] = factor.mates[other, max(factor.fixed[other], roll(luck) >> 8 & 1)]
            unlink(factor, other, walk[_NODE])
        link(factor, node, other)
    return PAUSED


def link_first_moves(factor: TwoFactor, squares: int, at: Longs, budget: int) -> int:
    """Give each square the first of its moves, where both ends have room for it."""
    stop = min(at[0] + budget, squares)
    for node in range(at[0], stop):
        other = factor.neighbours[factor.first[node]]
        have_room = is_short(factor, node) and is_short(factor, other)
        if have_room and not are_mates(factor, node, other):
            link(factor, node, other)
    at[0] = stop
    return _DONE if stop == squares else PAUSED


def distance(factor: TwoFactor, node: int, target: int, arch: int) -> int:
    """Summed over the axes, the first measured from a line that rises from the target by `arch`."""
    across = 0
    for axis in range(1, factor.places.shape[1]):
        across += abs(factor.places[node, axis] - factor.places[target, axis])
    down = factor.places[node, 0] - factor.places[target, 0]
    return int(across + abs(down + across * arch // _ARCHES))


def augment(factor: TwoFactor, source: int, target: int, barred: int, reach: int) -> bool:
    """Find new links and old ones in turn, from `source` to any node that is short, and swap them.

    Nodes nearest to `target` are tried first, so a far target costs its distance, not an area.
    The path avoids `barred`, and the search gives up after `reach` nodes. If it fails short of
    that in a bipartite graph, the nodes of the source's colour that bear its stamp cannot all get
    their mates. In another graph it may have missed a path, as it shrinks no blossoms.
    """
    seen, parent, queue, heap, counters = factor.tree
    counters[_STAMP] += 1
    stamp = seen[source] = seen[barred] = counters[_STAMP]
    queue[0], heap[0], queued, waiting = source, 0, 1, 1
    while waiting:
        node = queue[pop(heap, waiting) & 0xFFFFFFFF]
        waiting -= 1
        counters[WORK] += 1
        for move in range(factor.first[node], factor.first[node + 1]):
            across = factor.neighbours[move]
            if seen[across] == stamp or are_mates(factor, node, across):
                continue
            seen[across], parent[across] = stamp, node
            if is_short(factor, across):
                swap_links(factor, parent, source, across)
                return True
            if queued > reach:
                return False
            for side in range(factor.fixed[across], 2):
                mate = factor.mates[across, side]
                if seen[mate] != stamp:
                    seen[mate], parent[mate], queue[queued] = stamp, across, mate
                    far = distance(factor, mate, target, counters[_ARCH])
                    push(heap, waiting, far << 32 | queued)
                    queued, waiting = queued + 1, waiting + 1
    return False


def swap_links(factor: TwoFactor, parent: Ints, source: int, tip: int) -> None:
    while parent[tip] != source:
        node = parent[tip]
        unlink(factor, node, parent[node])
        link(factor, node, tip)
        tip = parent[node]
    link(factor, source, tip)


def push(heap: Longs, size: int, key: int) -> None:
    at = size
    while at and heap[(at - 1) // 2] > key:
        heap[at] = heap[(at - 1) // 2]
        at = (at - 1) // 2
    heap[at] = key


def pop(heap: Longs, size: int) -> int:
    least, key, at = heap[0], heap[size - 1], 0
    while 2 * at + 1 < size - 1:
        child = 2 * at + 1
        child += child + 1 < size - 1 and heap[child + 1] < heap[child]
        if heap[child] >= key:
            break
        heap[at], at = heap[child], child
    heap[at] = key
    return int(least)
