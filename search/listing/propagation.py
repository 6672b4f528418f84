"""Lists tours in batches, by branching on a move and propagating all that this forces.

It does not search for cycles that are turns or mirror images of others. Take a few *telling* edges
that the problem's symmetries map onto each other. Each cycle makes some of them: that is its
*case*. A symmetry maps the cycles of one case onto those of another, so of each orbit of cases only
the first is searched, in the order of words.
"""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...model.circuit import Circuit, Mask, split_circuit
from ...model.network.arrays import NONE, Ints, Longs, Network
from ...model.network.connectivity import colouring
from ...model.runtime import PAUSED, Run, drive
from ...model.runtime.kernels import Kernel, compiled
from ...model.values import plural
from ..filters import (
    NUMBERING,
    are_kept_by_none,
    class_symmetries,
    meet_demands,
    possible_symmetries,
    strict_circuit,
)
from ..paths import EXHAUSTED, FOUND
from . import BATCH

OPEN, TAKEN, DROPPED = range(3)
DECIDED, SETTLED, MOVES, UNFINISHED, DEPTH, FAILED, TIED, LISTED = range(8)
FIRST, BEATEN = -1, -2
_WINDOW = 64  # the nodes that are looked at for a branch, so that a large board stays linear
_AHEAD = 50_000  # branches for a batch of the second thread: so few that nothing has to stop it
_QUEUED = 3  # batches, so that the thread need not wait for the caller
_TELLING = 24  # edges, before their images are added: few cases are then their own image
_LARGEST = 1024  # nodes; on more, a cycle takes longer to write than to find
_MOST_SIDES = 3  # so there are at most 48 symmetries, and a set of them fits in a word

Indices = NDArray[np.uint32]  # compiled code need not test these for counting from the end
Openings = Iterator[tuple[Mask, Mask]]


class Edges(NamedTuple):
    """Node `v` has the edges `edge[first[v]:first[v + 1]]`, which lead to `other[...]`."""

    first: Ints
    edge: Indices
    other: Indices
    low: Indices  # for each edge, its lower node
    high: Indices
    twin: Indices  # for each edge, the one that symmetry ties to it, or itself
    favoured: Ints  # for each edge, the status that comes first in the order of cases
    origin: int


class State(NamedTuple):
    """The edges taken form paths, and no open edge joins the two ends of one, until the last."""

    status: Ints  # for each edge
    lacking: Ints  # for each node, the moves that it still needs
    spare: Ints  # for each node, its open edges
    far_end: Indices  # for the end of a path, the other end; a node with no move is both
    moves: Indices  # (nodes, 2): the neighbours taken
    unfinished: Indices  # the nodes that lack a move come first
    place: Indices  # of each node in `unfinished`
    steps: Ints  # of each node in the last cycle
    trail: Indices  # the edges in the order of their decision
    branches: Indices  # places in the trail of the edges that are yet to be tried as dropped
    counters: Longs


class Symmetries(NamedTuple):
    """Each array has a row for each symmetry, the identity first."""

    images: Indices  # of the nodes
    origins: Indices  # the node that it maps to the origin
    telling: Indices  # the images of the telling edges
    repeats: Longs  # as bits, the symmetries after which it does what an earlier one does alone


def path_batches(network: Network, run: Run, guide: Ints | None = None) -> Iterator[Ints]:
    """Every tour, unchecked, as rows of node numbers. Clues and orders only sift what it finds.

    The search tries the moves of the tour `guide` first, and so begins with it.
    """
    symmetries, listed = possible_symmetries(network), 0
    sifted = NUMBERING | {"strictly_open", *(["required"] if network.directed else [])}
    if guide is not None and len(symmetries) > 1:
        symmetries.sort(key=lambda each: bool(are_kept_by_none(network, guide[None], [each])[0]))

    def describe() -> str:
        return plural(listed, "tour")

    for number, symmetry in enumerate(symmetries):
        for found in _kept_by(symmetry, network, guide, run, describe):
            is_new = are_kept_by_none(network, found, symmetries[:number])
            wanted = is_new & meet_demands(network, found, sifted)
            paths = found if wanted.all() else found[wanted]
            listed += len(paths)
            run.report(describe())
            if len(paths):
                yield paths


def _kept_by(
    symmetry: Ints, network: Network, guide: Ints | None, run: Run, describe: Callable[[], str]
) -> Iterator[Ints]:
    circuit: Circuit
    if network.directed:
        circuit = split = split_circuit(network)
        images, openings = split.images(symmetry), _directed_openings
        cycle = None if guide is None else split.cycle_of(guide)
    else:
        is_identity = (symmetry == np.arange(network.size)).all()
        circuit = strict_circuit(network, None if is_identity else symmetry)
        hubs = np.arange(network.size, circuit.size, dtype=np.int32)
        images, openings = [np.append(symmetry, hubs)], _openings
        cycle = None if guide is None else np.append(guide, hubs)
    symmetries = _symmetries(circuit, run)
    for image in images:
        twins = circuit.find(image[circuit.edges]).astype(np.int32)
        edges = _edges(circuit, twins, cycle)
        for required, barred in openings(circuit, guide, run):
            state = _first_state(edges, required, barred | (twins == NONE), run)
            yield from _search(circuit, (edges, state, symmetries), run, describe)


def _search(
    circuit: Circuit, fixed: tuple[Edges, State, Symmetries], run: Run, describe: Callable[[], str]
) -> Iterator[Ints]:
    """While tours come in full batches, a second thread finds the next as the caller uses one.

    The batches grow to that size, so that the first few tours need no compiled kernel.
    """
    _, state, symmetries = fixed
    size, copies = circuit.size, len(symmetries.images)
    rows, full, work, code = 1, 1 + BATCH // size, 20 * size, PAUSED

    def batch(kernel: Kernel, *budget: int) -> tuple[Indices, int]:
        cycles = np.empty((rows + copies - 1, size), np.uint32)
        code = kernel(*fixed, cycles, *budget)
        return cycles[: state.counters[LISTED]], code

    ahead: deque[Future[tuple[Indices, int]]] = deque()
    with ThreadPoolExecutor(1) as second_thread:
        while code != EXHAUSTED:
            run.check()
            driven = partial(drive, list_cycles, run=run, work=work, describe=describe)
            found, code = ahead.popleft().result() if ahead else batch(driven)
            rows, work = min(16 * rows, full), work + 4 * found.size
            while len(found) >= full and len(ahead) < _QUEUED and run.compiled is not False:
                kernel = compiled(list_cycles, (*fixed, found, _AHEAD), run)
                ahead.append(second_thread.submit(batch, kernel, _AHEAD))
            cycles = found.view(np.int32)
            yield cycles if circuit.network.either_way else circuit.tours(cycles)


def _openings(circuit: Circuit, guide: Ints | None, run: Run) -> Openings:
    """Edges to take and to drop at the outset, for searches that share the tours among them.

    Propagation cannot see that an end is on the wrong colour, and would search on for ever.
    """
    network, (low, high), required = circuit.network, circuit.edges.T, circuit.required
    spokes = high == network.hub
    colours = colouring(network, run) if spokes.sum() > 2 else None
    if colours is None:
        yield required, np.zeros_like(required)
        return
    colour, given = colours[low], low[spokes & required]
    if network.size % 2:
        yield required, spokes & (colour != (2 * np.count_nonzero(colours) > network.size))
        return
    # The ends differ in colour. Unless one is given, each square of one colour is an end in turn.
    first = 0 if guide is None else guide[0]
    others = np.flatnonzero(colours == colours[first])
    for end in given if len(given) else [first, *others[others != first]]:
        own = spokes & (low == end)
        yield required | own, spokes & (colour == colours[end]) & ~own


def _directed_openings(circuit: Circuit, guide: Ints | None, run: Run) -> Openings:
    """The same for a split circuit, in which the start's colour decides that of the end."""
    network, (low, high) = circuit.network, np.sort(circuit.edges).T
    colours = None if network.closed else colouring(network, run)
    if colours is None:
        yield circuit.required, np.zeros_like(circuit.required)
        return
    spokes = (low < 2 * network.hub) & (high >= 2 * network.hub)
    first_colour = np.append(colours, 0)[low // 2] ^ (low & (network.size - 1) & 1)
    usual = int(colours[0 if guide is None else guide[0]])
    majority = int(2 * np.count_nonzero(colours) > network.size)
    for colour in [majority] if network.size % 2 else [usual, 1 - usual]:
        yield circuit.required, spokes & (first_colour != colour)


def _symmetries(circuit: Circuit, run: Run) -> Symmetries:
    network, edges, problem = circuit.network, circuit.edges, circuit.network.problem
    group = np.arange(circuit.size, dtype=np.uint32)[None]
    is_small = (
        problem.board and len(problem.board.sides) <= _MOST_SIDES and problem.size <= _LARGEST
    )
    if is_small and len(edges) and not (network.directed or problem.symmetry):
        hubs = group[0, network.size :]
        group = np.array([[*each, *hubs] for each in class_symmetries(network, run)], np.uint32)
    origins = (group == circuit.origin).argmax(axis=1).astype(np.uint32)
    if len(group) == 1:
        return Symmetries(group, origins, np.empty((1, 0), np.uint32), np.zeros(1, np.int64))
    # The search would soon decide the edges at nodes with few moves anyway.
    degrees = np.bincount(edges.ravel())[edges]
    tight = np.argsort(degrees.sum(axis=1), kind="stable")[:_TELLING]
    moved = np.array([circuit.find(each[edges]) for each in group], np.uint32)
    telling = list(dict.fromkeys(moved[:, tight].T.flat))
    numbers = {each.tobytes(): number for number, each in enumerate(group)}
    products = np.array([[numbers[image.tobytes()] for image in each[group]] for each in group])
    repeats = (products < products[:, :1]) @ (1 << np.arange(len(group)))
    return Symmetries(group, origins, moved.take(telling, axis=1), repeats)


def _edges(circuit: Circuit, twins: Ints, guide: Ints | None) -> Edges:
    low, high = circuit.edges.T
    numbers, later = np.arange(len(low), dtype=np.int32), np.ones(len(low), np.bool_)
    if guide is not None:
        made = circuit.find(np.stack([guide, np.roll(guide, 1)], axis=1))
        later[made[made != NONE]] = False
    tails, heads = np.append(low, high), np.append(high, low)
    by_node = np.lexsort((np.tile(later, 2), tails))
    first = np.searchsorted(tails[by_node], np.arange(circuit.size + 1)).astype(np.int32)
    twins = np.where(twins == NONE, numbers, twins)
    indices = np.tile(numbers, 2)[by_node], heads[by_node], low, high, twins
    edge, other, low, high, twin = (array.astype(np.uint32) for array in indices)
    favoured = np.where(later & (guide is not None), DROPPED, TAKEN).astype(np.int32)
    return Edges(first, edge, other, low, high, twin, favoured, circuit.origin)


def _first_state(edges: Edges, required: Mask, barred: Mask, run: Run) -> State:
    size, count = len(edges.first) - 1, len(required)
    nodes = np.arange(size, dtype=np.uint32)
    state = State(
        status=np.full(count, OPEN, np.int32),
        lacking=np.full(size, 2, np.int32),
        spare=np.diff(edges.first),
        far_end=nodes.copy(),
        moves=np.zeros((size, 2), np.uint32),
        unfinished=nodes.copy(),
        place=nodes.copy(),
        steps=np.zeros(size, np.int32),
        trail=np.zeros(count, np.uint32),
        branches=np.zeros(count, np.uint32),
        counters=np.zeros(LISTED + 1, np.int64),
    )
    state.counters[UNFINISHED] = size
    for edge in np.flatnonzero(barred).tolist():
        decide(edges, state, edge, DROPPED)
    for edge in np.flatnonzero(required).tolist():
        run.check()
        if state.status[edge] == OPEN:
            take(edges, state, edge)
    possible = (state.status[required] == TAKEN).all() and all(
        settle(edges, state, node) for node in np.flatnonzero(state.spare <= 2).tolist()
    )
    state.counters[FAILED] = not possible
    return state


def list_cycles(
    edges: Edges, state: State, symmetries: Symmetries, cycles: Ints, budget: int
) -> int:
    """Fill the first `counters[LISTED]` rows of `cycles` with cycles not seen before."""
    counters = state.counters
    counters[LISTED] = 0
    for _ in range(budget):
        if counters[FAILED]:
            if counters[DEPTH] == 0:
                return EXHAUSTED
            counters[DEPTH] -= 1
            branch = state.branches[counters[DEPTH]]
            undo(edges, state, branch)
            decide(edges, state, state.trail[branch], DROPPED)
        telling = compare_images(edges, state, symmetries) if propagate(edges, state) else BEATEN
        counters[FAILED] = 1  # after a cycle, too
        if telling == BEATEN:
            continue
        if counters[UNFINISHED]:
            state.branches[counters[DEPTH]] = counters[DECIDED]
            counters[DEPTH] += 1
            counters[FAILED] = 0
            take(edges, state, branching_edge(edges, state, telling))
            continue
        write_cycle(state, symmetries.origins[0], cycles, counters[LISTED])
        write_images(state, symmetries, cycles)
        if counters[LISTED] + len(symmetries.images) > len(cycles):
            return FOUND
    return FOUND if counters[LISTED] else PAUSED


def compare_images(edges: Edges, state: State, symmetries: Symmetries) -> int:
    """Whether the case is FIRST of its orbit, or BEATEN; or an open edge on which that depends.

    If it is first, `counters[TIED]` has a bit for each other symmetry that keeps it.
    """
    status, telling = state.status, symmetries.telling
    state.counters[TIED] = 0
    for copy in range(1, len(telling)):
        for at in range(telling.shape[1]):
            edge: int = telling[0, at]
            image: int = telling[copy, at]
            if status[edge] == OPEN or status[image] == OPEN:
                return edge if status[edge] == OPEN else image
            if status[edge] != status[image]:
                if status[edge] != edges.favoured[edge]:
                    return BEATEN
                break
        else:
            state.counters[TIED] |= 1 << copy
    return FIRST


def propagate(edges: Edges, state: State) -> bool:
    """Draw the consequences of each decision in the trail. False if they contradict each other."""
    counters = state.counters
    while counters[SETTLED] < counters[DECIDED]:
        edge = state.trail[counters[SETTLED]]
        counters[SETTLED] += 1
        twin = edges.twin[edge]
        if state.status[twin] != state.status[edge]:
            if state.status[twin] != OPEN:
                return False
            if state.status[edge] == DROPPED:
                decide(edges, state, twin, DROPPED)
            elif not take(edges, state, twin):
                return False
        if not (settle(edges, state, edges.low[edge]) and settle(edges, state, edges.high[edge])):
            return False
    return True


def settle(edges: Edges, state: State, node: int) -> bool:
    """Drop a finished node's open edges, or take them if it needs them all."""
    lacking, spare = state.lacking[node], state.spare[node]
    if spare < lacking:
        return False
    if spare == lacking or lacking == 0:
        at = edges.first[node]
        while state.spare[node]:
            edge = edges.edge[at]
            at += 1
            if state.status[edge] == OPEN:
                if lacking == 0:
                    decide(edges, state, edge, DROPPED)
                elif not take(edges, state, edge):
                    return False
    return True


def decide(edges: Edges, state: State, edge: int, status: int) -> None:
    state.status[edge] = status
    state.trail[state.counters[DECIDED]] = edge
    state.counters[DECIDED] += 1
    state.spare[edges.low[edge]] -= 1
    state.spare[edges.high[edge]] -= 1


def take(edges: Edges, state: State, edge: int) -> bool:
    """Take an open edge, unless one of its nodes is finished."""
    low, high = edges.low[edge], edges.high[edge]
    if state.lacking[low] == 0 or state.lacking[high] == 0:
        return False
    decide(edges, state, edge, TAKEN)
    add_move(state, low, high)
    add_move(state, high, low)
    one, other = state.far_end[low], state.far_end[high]
    state.far_end[one], state.far_end[other] = other, one
    state.counters[MOVES] += 1
    if state.counters[MOVES] < len(state.lacking) - 1:
        one, other = min(one, other), max(one, other)  # the hub, with all its edges, is the last
        for at in range(edges.first[one], edges.first[one + 1]):
            if edges.other[at] == other and state.status[edges.edge[at]] == OPEN:
                decide(edges, state, edges.edge[at], DROPPED)
    return True


def add_move(state: State, node: int, neighbour: int) -> None:
    state.lacking[node] -= 1
    state.moves[node, state.lacking[node]] = neighbour
    if state.lacking[node] == 0:
        state.counters[UNFINISHED] -= 1
        last, place = state.counters[UNFINISHED], state.place[node]
        moved = state.unfinished[last]
        state.unfinished[place], state.place[moved] = moved, place
        state.unfinished[last], state.place[node] = node, last


def undo(edges: Edges, state: State, decided: int) -> None:
    """Reopen all but the first `decided` edges of the trail."""
    counters, lacking, far_end = state.counters, state.lacking, state.far_end
    for at in range(counters[DECIDED] - 1, decided - 1, -1):
        edge = state.trail[at]
        low, high = edges.low[edge], edges.high[edge]
        if state.status[edge] == TAKEN:
            # A node within a path still holds the far end that it had last.
            one = low if lacking[low] else far_end[low]
            other = high if lacking[high] else far_end[high]
            far_end[one], far_end[other] = low, high
            counters[UNFINISHED] += (lacking[low] == 0) + (lacking[high] == 0)
            counters[MOVES] -= 1
            lacking[low] += 1
            lacking[high] += 1
        state.status[edge] = OPEN
        state.spare[low] += 1
        state.spare[high] += 1
    counters[DECIDED] = counters[SETTLED] = decided


def branching_edge(edges: Edges, state: State, telling: int) -> int:
    """The origin goes first: until a hub is finished, little is forced anywhere."""
    if state.lacking[edges.origin]:
        node = edges.origin
    else:
        node = tightest_node(state) if telling == FIRST else edges.low[telling]
    at = edges.first[node]
    while state.status[edges.edge[at]] != OPEN:
        at += 1
    edge: int = edges.edge[at]
    return edge


def tightest_node(state: State) -> int:
    """The unfinished node with the fewest open edges."""
    unfinished = state.counters[UNFINISHED]
    best, fewest = NONE, len(state.status) + 1
    for place in range(unfinished - 1, max(unfinished - _WINDOW, 0) - 1, -1):
        node = state.unfinished[place]
        if state.spare[node] < fewest:
            best, fewest = node, state.spare[node]
            if fewest == 2:  # with fewer, it would have been settled
                break
    return best


def write_cycle(state: State, node: int, cycles: Ints, row: int) -> None:
    """From the origin to the lower of its neighbours, and on."""
    moves = state.moves
    before = max(moves[node, 0], moves[node, 1])
    for step in range(cycles.shape[1]):
        cycles[row, step], state.steps[node] = node, step
        before, node = node, moves[node, 0] ^ moves[node, 1] ^ before


def write_images(state: State, symmetries: Symmetries, cycles: Ints) -> None:
    """List the cycle in the next row, and after it an image for each other case of its orbit."""
    counters, images, size = state.counters, symmetries.images, cycles.shape[1]
    own = row = counters[LISTED]
    for copy in range(1, len(images)):
        if not symmetries.repeats[copy] & counters[TIED]:
            row += 1
            at = state.steps[symmetries.origins[copy]]
            after, before = cycles[own, at + 1 - size], cycles[own, at - 1]
            way = 1 if images[copy, after] < images[copy, before] else -1
            at -= size * (way > 0)  # so that it wraps round by counting from the end
            for step in range(size):
                cycles[row, step] = images[copy, cycles[own, at + way * step]]
    counters[LISTED] = row + 1
