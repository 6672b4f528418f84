"""The `join` back end: find a 2-factor, and merge its cycles or prove that none is one cycle.

The cycles are traced anew in each round, and going from mate to mate jumps about in memory. So that
is done only once, to lay out the `base`. The base is cut wherever a link has gone since, and a
trace jumps from end to end of the *stretches* between the cuts.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...model.circuit import split_circuit
from ...model.network.arrays import NONE, Ints, Longs, Network, chequered_board
from ...model.network.connectivity import colouring
from ...model.problem import Problem
from ...model.proofs.ladder import Ladder, Rung
from ...model.proofs.moves import LARGEST_REGION, shortage, small_cut
from ...model.proofs.wording import impossible, listed, nodes_of
from ...model.result import Outcome, Status
from ...model.runtime import PAUSED, Run, dice, drive, roll
from ...model.values import plural
from . import two_factor

_FIRST_PATIENCE = 6  # fruitless rounds, before asking whether the cycles can merge at all
_MOST_EXAMINED = 4  # cycles that would not merge, searched for a cut
_NO_WITNESS = "this is the word of an exhausted search for such a cover, with no witness"

_JOINED, _STALLED = 1, 2
_CYCLES, _LONGEST, _FEWEST, _IDLE_ROUNDS, _IDLE_WORK, _CHANGES, _STRETCHES = range(7)

_LEAST_TRIES, _MOST_EFFORT = 24, 8
_MOST_IDLE_WORK = 10**7  # nodes searched since the last record, beyond ten for each that there is
_FIRST_REACH, _LAST_REACH = 16, 50_000  # each failed try doubles the reach of the next
_LONGEST_STRETCH = 1024  # bounds the cost of a cut
_LISTED = 1 << 14  # nodes of a cycle that are listed in full; each fruitless round doubles it


class Cycles(NamedTuple):
    order: Ints  # the nodes, cycle after cycle, as last traced; of a long cycle, only a sample
    begins: Ints  # where each cycle begins in `order`
    base: Ints  # the nodes as first traced; within a stretch, each is still linked to the next
    place: Ints  # where each node stands in `base`
    stretch: Ints  # the one that each place lies in
    span: Ints  # (n, 2): for each stretch, its first place and its last
    label: Ints  # for each stretch, its cycle as last traced
    merged_into: Ints  # a union-find forest over the cycles
    counters: Longs
    dice: Longs


def new_cycles(size: int, seed: int) -> Cycles:
    order, begins, base, place, stretch, label, merged_into = np.zeros((7, size), np.int32)
    span = np.zeros((size, 2), np.int32)
    span[0], counters = (0, size - 1), np.array([0, 0, size, 0, 0, 0, 1])
    return Cycles(
        order, begins, base, place, stretch, span, label, merged_into, counters, dice(seed)
    )


def join(problem: Problem, run: Run) -> Outcome:
    return join_cycles(Ladder(problem, run))


def join_cycles(ladder: Ladder) -> Outcome:
    """A tour of the ladder's problem, or a proof. The work is bounded: it may give up."""
    # Where the colours are known, a survey is needed only to explain a failure more simply.
    if proof := ladder.climb(Rung.DEGREES if chequered_board(ladder.problem) else Rung.SURVEY):
        return proof
    network, run = ladder.network, ladder.run
    if network.size == 1:
        return Outcome(Status.FOUND, np.zeros(1, np.int32))
    outcome = _joined(network, colouring(network, run), run)
    return outcome if outcome.status is Status.FOUND else ladder.climb(Rung.SURVEY) or outcome


def join_arcs(network: Network, run: Run) -> Outcome | None:
    """The same for a full tour by directed moves, with no clues. None if it gives up."""
    split, size = split_circuit(network, decide=True), network.size
    if size < 3 or not len(split.edges):
        return None
    factor = two_factor.split_links(split)
    cycles = new_cycles(len(factor.mates), run.seed)
    if two_factor.match_bipartite(factor, run):
        reason = f"not every square can get a move in and a move out; {_NO_WITNESS}"
        # A required move may have been given the wrong direction.
        return None if len(network.required) else replace(impossible(reason), backend="join")
    if drive(merge_all, factor, cycles, _patience(size), run=run, work=40 * size) != _JOINED:
        return None
    path = split.tour(cycles.order)
    return Outcome(Status.FOUND, path, nodes=int(cycles.counters[_CHANGES]), backend="join")


def _joined(network: Network, colours: NDArray[np.int8] | None, run: Run) -> Outcome:
    with run.phase("building"):
        factor = two_factor.fixed_links(network, colours)
    if colours is None:
        if not two_factor.match_general(factor, network.problem.board, run):
            return Outcome(Status.UNKNOWN, reason="join found no way to give each square two moves")
    elif violators := two_factor.match_bipartite(factor, run):
        return _no_two_factor(network, factor, violators)

    cycles = new_cycles(len(factor.mates), run.seed)
    counters = cycles.counters

    def describe() -> str:
        return f"merging {plural(int(counters[_CYCLES]), 'cycle')}"

    # The last few cycles of millions of nodes take more rounds, and asking is dear there.
    first_patience = _FIRST_PATIENCE + min(network.size // 10**6, _FIRST_PATIENCE)
    for patience in (first_patience, _patience(network.size)):
        arguments, work = (factor, cycles, patience), 20 * network.size
        if drive(merge_all, *arguments, run=run, work=work, describe=describe) == _JOINED:
            path = _as_path(network, cycles.order)
            return Outcome(Status.FOUND, path, nodes=int(counters[_CHANGES]))
        may_prove = colours is not None and patience == first_patience
        if may_prove and len(cut_off := cut_off_nodes(factor, cycles, run)):
            return _cut_nearby(network, cycles) or _disconnected(network, cut_off)
    reason = f"join covered the board with {counters[_FEWEST]} cycles that it could not merge"
    gave_up = Outcome(Status.UNKNOWN, reason=reason, nodes=int(counters[_CHANGES]))
    return _cut_nearby(network, cycles) or gave_up


def _patience(size: int) -> int:
    """Fruitless rounds to allow: few where a search is as cheap, or where a round is dear."""
    return max(40, min(size, 50_000_000 // size))


def _as_path(network: Network, cycle: Ints) -> Ints:
    if network.closed:
        return network.orient(cycle)
    cycle = np.roll(cycle, -int(np.argmax(cycle == network.size)))  # from the start's hub
    path: Ints = cycle[cycle < network.size]
    return path if cycle[1] < network.size else path[::-1]


def _no_two_factor(
    network: Network, factor: two_factor.TwoFactor, violators: list[Ints]
) -> Outcome:
    wanted = two_factor.end_colours(network, factor.colours[: network.size])
    ends = () if network.closed else zip((network.start, network.end), wanted, strict=True)
    free = [colour for end, colour in ends if end == NONE]
    for nodes in sorted(violators, key=len):
        free_ends = free.count(int(factor.colours[nodes[0]]))
        if proof := shortage(network, nodes[nodes < network.size], free_ends):
            return proof
    return impossible(f"not every square can get its two moves (one for an end); {_NO_WITNESS}")


def _disconnected(network: Network, cut_off: Ints) -> Outcome:
    if 2 * len(cut_off) > network.size and len(cut_off) < network.size:
        cut_off = np.setdiff1d(np.arange(network.size, dtype=np.int32), cut_off)
    part = listed(network.problem, nodes_of(network, cut_off))
    return impossible(
        f"however each square is given its two moves, {part} are linked only among themselves; "
        f"{_NO_WITNESS}"
    )


def _cut_nearby(network: Network, cycles: Cycles) -> Outcome | None:
    """A short cycle that will not merge is often walled in by a few squares."""
    lengths = np.diff(cycles.begins[: cycles.counters[_CYCLES] + 1])
    for cycle in np.argsort(lengths, kind="stable")[:_MOST_EXAMINED]:
        if lengths[cycle] <= LARGEST_REGION:
            nodes = np.sort(cycles.order[cycles.begins[cycle] :][: lengths[cycle]])
            if cut := small_cut(network, nodes[nodes < network.size].tolist()):
                return cut
    return None


def merge_all(factor: two_factor.TwoFactor, cycles: Cycles, patience: int, budget: int) -> int:
    """Trace the cycles, merge those that touch, and perturb the rest; then again.

    Ends with a fresh trace: of one cycle, or after `patience` rounds that set no new record, or
    after fewer if their perturbations were dear.
    """
    counters, tree = cycles.counters, factor.tree
    stop = tree.counters[two_factor.WORK] + budget
    while tree.counters[two_factor.WORK] < stop:
        tree.counters[two_factor.WORK] += len(factor.mates)
        if counters[_CYCLES] == 0:
            lay_base(factor, cycles)
        trace(factor, cycles, _LISTED << min(counters[_IDLE_ROUNDS], 16))
        if counters[_CYCLES] == 1:
            follow(factor, cycles, cycles.base[0], 0, len(factor.mates))  # to list it in full
            return _JOINED
        counters[_IDLE_ROUNDS] += 1
        if counters[_CYCLES] < counters[_FEWEST]:
            counters[_FEWEST] = counters[_CYCLES]
            counters[_IDLE_ROUNDS] = counters[_IDLE_WORK] = 0
        is_dear = counters[_IDLE_WORK] > _MOST_IDLE_WORK + 10 * len(factor.mates)
        if is_dear or counters[_IDLE_ROUNDS] > patience:
            return _STALLED
        for cycle in range(counters[_CYCLES]):
            merge_into_longest(factor, cycles, cycle)
        before = tree.counters[two_factor.WORK]
        for cycle in range(counters[_CYCLES]):
            if cycles.merged_into[cycle] == cycle != counters[_LONGEST]:
                perturb(factor, cycles, cycle)
        counters[_IDLE_WORK] += tree.counters[two_factor.WORK] - before
    return PAUSED


def root_of(cycles: Cycles, cycle: int) -> int:
    merged_into = cycles.merged_into
    while merged_into[cycle] != cycle:
        merged_into[cycle] = merged_into[merged_into[cycle]]
        cycle = merged_into[cycle]
    return int(cycle)


def merge_into_longest(factor: two_factor.TwoFactor, cycles: Cycles, cycle: int) -> None:
    """Merge the cycle with each that it touches, until it is part of the longest."""
    own, main = root_of(cycles, cycle), cycles.counters[_LONGEST]
    for at in range(cycles.begins[cycle], cycles.begins[cycle + 1]):
        if own == main:
            return
        node = cycles.order[at]
        for move in range(factor.first[node], factor.first[node + 1]):
            other = root_of(cycles, traced_cycle(cycles, factor.neighbours[move]))
            if other != own and two_opt(factor, node, factor.neighbours[move]):
                kept = main if own == main or other == main else min(own, other)
                cycles.merged_into[own] = cycles.merged_into[other] = kept
                own = kept
                cycles.counters[_CHANGES] += 1


def two_opt(factor: two_factor.TwoFactor, a: int, c: int) -> bool:
    """The 2-opt move: replace links a-b and c-d by a-c and b-d, if b and d can be found."""
    for a_side in range(factor.fixed[a], 2):
        for c_side in range(factor.fixed[c], 2):
            b, d = factor.mates[a, a_side], factor.mates[c, c_side]
            if are_neighbours(factor, b, d):
                two_factor.unlink(factor, a, b)
                two_factor.unlink(factor, c, d)
                two_factor.link(factor, a, c)
                two_factor.link(factor, b, d)
                return True
    return False


def are_neighbours(factor: two_factor.TwoFactor, a: int, b: int) -> bool:
    low, high = min(a, b), max(a, b)  # a hub, with its many neighbours, has a high number
    found = False
    for move in range(factor.first[low], factor.first[low + 1]):
        found |= factor.neighbours[move] == high
    return found


def perturb(factor: two_factor.TwoFactor, cycles: Cycles, cycle: int) -> None:
    """Link the cycle to another by one move, chosen at random, and mend the 2-factor round it.

    This may split cycles as well as merge them, but it brings new exchanges within reach. It tries
    harder in each fruitless round: in a graph with few short cycles, the mending must go far.
    """
    effort = 1 + min(cycles.counters[_IDLE_ROUNDS], _MOST_EFFORT)
    begin, length = cycles.begins[cycle], cycles.begins[cycle + 1] - cycles.begins[cycle]
    offset, reach = roll(cycles.dice), _FIRST_REACH
    for k in range(max(length, _LEAST_TRIES * effort)):
        a = cycles.order[begin + (offset + k) % length]
        degree = factor.first[a + 1] - factor.first[a]
        c = factor.neighbours[factor.first[a] + roll(cycles.dice) % degree] if degree else a
        if root_of(cycles, traced_cycle(cycles, c)) != cycle:
            if force_link(factor, a, c, roll(cycles.dice), reach):
                cycles.counters[_CHANGES] += 1
                return
            if reach > len(factor.mates) or reach > _LAST_REACH * effort:
                return
            reach *= 2


def force_link(factor: two_factor.TwoFactor, a: int, c: int, luck: int, reach: int) -> bool:
    """Link a to c, each giving up a mate, and let those two find new ones; or change nothing."""
    if factor.fixed[a] == 2 or factor.fixed[c] == 2 or two_factor.are_mates(factor, a, c):
        return False
    b = factor.mates[a, max(factor.fixed[a], luck >> 8 & 1)]
    d = factor.mates[c, max(factor.fixed[c], luck >> 9 & 1)]
    two_factor.unlink(factor, a, b)
    two_factor.unlink(factor, c, d)
    two_factor.link(factor, a, c)
    if two_factor.augment(factor, b, d, c, reach):
        return True
    two_factor.unlink(factor, a, c)
    two_factor.link(factor, a, b)
    two_factor.link(factor, c, d)
    return False


def traced_cycle(cycles: Cycles, node: int) -> int:
    return int(cycles.label[cycles.stretch[cycles.place[node]]])


def lay_base(factor: two_factor.TwoFactor, cycles: Cycles) -> None:
    """Until a node has its place, that holds ~(mate ^ mate), so that each step reads one array."""
    place, at = cycles.place, 0
    for node in range(len(place)):
        place[node], factor.changed[node] = ~two_factor.other_mate(factor, node, 0), False
    for origin in range(len(place)):
        before, node = factor.mates[origin, 0], origin
        while place[node] < 0:
            onward = ~place[node] ^ before
            cycles.base[at], place[node] = node, at
            if onward == origin or at % _LONGEST_STRETCH == 0:
                cut_after(cycles, at)
            before, node, at = node, onward, at + 1


def cut_after(cycles: Cycles, place: int) -> None:
    span, old, new = cycles.span, cycles.stretch[place], cycles.counters[_STRETCHES]
    if span[old, 1] != place:
        span[new, 0], span[new, 1], span[old, 0] = span[old, 0], place, place + 1
        for within in range(span[new, 0], place + 1):
            cycles.stretch[within] = new
        cycles.counters[_STRETCHES] += 1


def trace(factor: two_factor.TwoFactor, cycles: Cycles, listed: int) -> None:
    for node in range(len(factor.changed)):
        if factor.changed[node]:
            factor.changed[node], place = False, cycles.place[node]
            if not two_factor.are_mates(factor, node, cycles.base[(place + 1) % len(cycles.base)]):
                cut_after(cycles, place)
    for stretch in range(cycles.counters[_STRETCHES]):
        cycles.label[stretch] = NONE
    place = count = most = 0
    while place < len(cycles.base):
        if cycles.label[cycles.stretch[place]] == NONE:
            cut_after(cycles, place)
            cycles.merged_into[count] = count
            length = follow(factor, cycles, cycles.base[place], count, listed)
            if length > most:
                most, cycles.counters[_LONGEST] = length, count
            count += 1
        place = cycles.span[cycles.stretch[place], 1] + 1
    cycles.counters[_CYCLES] = count


def follow(
    factor: two_factor.TwoFactor, cycles: Cycles, origin: int, cycle: int, listed: int
) -> int:
    """Label and list a cycle, from a node that is a stretch by itself, and return its length.

    After `listed` nodes it lists one of each stretch. Cycles that a change has parted touch there.
    """
    base, begin = cycles.base, cycles.begins[cycle]
    at, length, before, node = begin, 0, factor.mates[origin, 0], origin
    while node != origin or length == 0:
        near = cycles.place[node]
        stretch = cycles.stretch[near]
        far = cycles.span[stretch, 0] + cycles.span[stretch, 1] - near
        step, nodes = 1 if far > near else -1, abs(far - near) + 1
        for k in range(nodes if at - begin < listed else 1):
            cycles.order[at], at = base[near + k * step], at + 1
        cycles.label[stretch], length = cycle, length + nodes
        if far != near:
            before = base[far - step]
        before, node = base[far], two_factor.other_mate(factor, base[far], before)
    cycles.begins[cycle + 1] = at
    return int(length)


def cut_off_nodes(factor: two_factor.TwoFactor, cycles: Cycles, run: Run) -> Ints:
    """The nodes that no 2-factor connects to the last node. The cycles must be freshly traced.

    Two 2-factors of a bipartite graph differ by alternating cycles. Direct the unused moves from
    colour 0 to colour 1, and the links back again: an unused move is then in some 2-factor just
    when it lies within a strong component.
    """
    csr_array, csgraph = run.load("scipy.sparse").csr_array, run.load("scipy.sparse.csgraph")
    size, degrees = len(factor.mates), np.diff(factor.first)
    is_forward = factor.colours == 0
    leads = is_forward.repeat(degrees)
    for side in range(2):
        run.check()
        is_link = factor.mates[:, side].repeat(degrees) == factor.neighbours
        leads[is_link] = (~is_forward & (factor.fixed <= side)).repeat(degrees)[is_link]
    arcs = csr_array((leads, factor.neighbours, factor.first), (size, size), copy=True)
    arcs.eliminate_zeros()
    run.check()
    _, component = csgraph.connected_components(arcs, connection="strong")

    # Cycles that share a component can be linked, so the links spread from one to the other.
    label = cycles.label[cycles.stretch[cycles.place]]
    shared = csr_array((np.ones(size, np.bool_), (component, size + label)), (2 * size, 2 * size))
    _, group = csgraph.connected_components(shared, directed=False)
    return np.flatnonzero(group[component] != group[component[-1]]).astype(np.int32)
