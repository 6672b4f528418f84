"""What each step of a sweep does to the patterns, told in slots of the frontier, not in nodes.

A pattern is a number with two bits for each slot, which say what moves its node has. Above the
slots it may have a *tally*: the parity of the odd edges, or how many swept nodes were visited.
Where that is too long for a machine word, the same code runs on arrays of Python integers.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...model.circuit import Mask
from ...model.network.arrays import NONE, Ints, Longs, firsts
from ...model.quotient import Quotient
from ...model.runtime import LimitReached, Run
from .order import WIDEST, Order, symmetric_after, widest_frontier

SLOTS_IN_WORD = 31
_WORD_BITS = 2 * SLOTS_IN_WORD
_PIECE = 1 << 16  # patterns at a time: they stay in the cache

# What a slot holds. ONE is a single move, which with directed moves enters the node. An end has the
# low bit, which is all that the kernels read; and a directed move joins in by exclusive or.
EMPTY, ONE, FULL, LEAVING = range(4)

Codes = NDArray[Any]
Watch = Callable[[int, int], None]  # hears of a step and the bytes it is about to need; may raise


class OnwardEdge(NamedTuple):
    """An edge from the node that is swept to a later one."""

    slot: int  # of the later node, after the step
    viable: tuple[int, ...]  # what that slot may hold after the step, for the edges still to come
    required: bool
    odd: bool  # taking it changes the parity
    gives: int  # to the later node: ONE or LEAVING


@dataclass(frozen=True)
class SweepStep:
    """Sweeps the node in slot 0. Slots are in the order of the sweep, so a long board repeats."""

    is_first: bool
    kept: tuple[int, ...]  # where the slots from 1 are after the step
    width: int  # the number of slots after the step
    options: tuple[OnwardEdge, ...]
    mirror: tuple[int, ...] | None  # each slot's image, if all that is left is symmetric
    has_parity: bool  # the tally is 2 after an odd number of odd edges
    directed: bool = False
    optional: bool = False  # the node may be left out
    fewest: int | None = None  # the least tally of visits after the step, if there is such a tally
    length: int | None = None  # of the cycle; with none, a tally of visits stops at 1
    spent: tuple[int, ...] = ()  # slots whose nodes can no longer be visited, if they are EMPTY

    @property
    def tally_slots(self) -> int:
        if self.length:
            return (self.length.bit_length() + 1) // 2
        return self.has_parity or self.fewest is not None

    @property
    def code_type(self) -> type:
        slots = max(self.width, len(self.kept) + 1) + self.tally_slots
        return object if slots > SLOTS_IN_WORD else np.int64

    @cached_property
    def picks(self) -> list[tuple[int, ...]]:
        """The sets of options that the node may take, by their numbers."""
        numbers = range(len(self.options))
        picks = (pick for size in range(3) for pick in combinations(numbers, size))
        return list(filter(self._may_pick, picks))

    def _may_pick(self, pick: tuple[int, ...]) -> bool:
        taken = [self.options[number] for number in pick]
        slots = {option.slot for option in taken}
        missed = [each for n, each in enumerate(self.options) if each.required and n not in pick]
        if self.directed:  # a required move may go either way
            missed = [option for option in missed if option.slot not in slots]
            if len({option.gives for option in taken}) < len(pick):
                return False
        return len(slots) == len(pick) and not missed

    @cached_property
    def places(self) -> Ints:
        """Where each slot goes, plain and mirrored. The swept node goes just past the last slot."""
        mirror = self.mirror or range(self.width)
        plain = [self.width, *self.kept]
        return np.array([plain, [self.width, *(mirror[slot] for slot in self.kept)]], np.int32)

    @cached_property
    def ports(self) -> Ints:
        """The two slots that a pick connects: row `2 * pick`, and mirrored in the next row."""
        rows = []
        for pick in self.picks:
            for mirror in (range(self.width), self.mirror or range(self.width)):
                slots = [mirror[self.options[number].slot] for number in pick]
                rows.append([*slots, self.width][:2] if slots else [NONE, NONE])
        return np.array(rows, np.int32).reshape(-1, 2)


def steps_of(quotient: Quotient, order: Order, run: Run) -> tuple[list[SweepStep], list[list[int]]]:
    """The steps, and for each the edges of its options."""
    if (width := widest_frontier(quotient, order)) > WIDEST:
        raise LimitReached(f"a sweep's frontier takes up to {WIDEST} squares; this needs {width:,}")
    turns, symmetric = order.turns, symmetric_after(quotient, order)
    images = turns[order.mirror[order.nodes]].tolist()
    pairs = np.sort(turns[quotient.edges], axis=1)
    by_turn = np.lexsort(pairs.T[::-1])
    begins = np.searchsorted(pairs[by_turn, 0], np.arange(quotient.size + 1)).tolist()
    late, required, odd = pairs[:, 1].tolist(), quotient.required.tolist(), quotient.odd.tolist()
    tails, heads = turns[quotient.edges].T
    gives = np.where(quotient.directed & (tails > heads), LEAVING, ONE).tolist()
    givers = {ONE: heads, LEAVING: tails} if quotient.directed else {ONE: pairs.ravel()}
    undecided = {
        gift: np.bincount(at, minlength=len(turns)).tolist() for gift, at in givers.items()
    }
    optional = quotient.optional[order.nodes].tolist()

    steps, onward, before, has_parity = [], [], [0], any(odd)
    known: dict[SweepStep, SweepStep] = {}
    for turn in range(quotient.size):
        run.check()
        edges = by_turn[begins[turn] : begins[turn + 1]].tolist()
        after = sorted({*before[1:], *(late[edge] for edge in edges), turn + 1} - {quotient.size})
        slots = {node: slot for slot, node in enumerate(after)}
        for edge in edges:
            undecided[gives[edge]][late[edge]] -= 1
        options, spent = [], set()
        for edge in edges:
            node = late[edge]
            viable = _viable(*(each[node] for each in undecided.values()))
            if optional[node] and EMPTY not in viable:
                viable = (EMPTY, *viable)
                spent.add(slots[node])
            options.append(OnwardEdge(slots[node], viable, required[edge], odd[edge], gives[edge]))
        mirror = None
        if symmetric[turn] and all(images[node] in slots for node in after):
            mirror = tuple(slots[images[node]] for node in after)
        kept = tuple(slots[node] for node in before[1:])
        step = SweepStep(
            turn == 0, kept, len(after), tuple(options), mirror, has_parity, quotient.directed
        )
        if quotient.is_partial:
            fewest = max(0, (quotient.length or 1) - (quotient.size - 1 - turn))
            step = replace(step, optional=optional[turn], fewest=fewest, length=quotient.length)
            if not quotient.length:  # or else they would be tallied as visited
                step = replace(step, spent=tuple(sorted(spent)))
        steps.append(known.setdefault(step, step))
        onward.append(edges)
        before = after
    return steps, onward


def _viable(spare: int, spare_leaving: int | None = None) -> tuple[int, ...]:
    """What a node's slot may hold if it is to become FULL by so many more edges.

    With directed moves, those that enter it come first.
    """
    if spare_leaving is None:
        return (EMPTY, ONE, FULL)[max(0, 2 - spare) :]
    fits = spare and spare_leaving, spare_leaving, True, spare
    return tuple(held for held in range(4) if fits[held])


class Layer(NamedTuple):
    """One step's links, as kernels take them. Those into target `t` are `first[t]:first[t + 1]`."""

    sources: Longs  # (patterns, words), before the step
    targets: Longs  # the same after it
    first: Ints
    source: Ints  # for each link
    way: NDArray[np.uint16]  # for each link, its row of `ports`: odd if it is mirrored
    places: Ints  # this and the next are the step's
    ports: Ints

    @property
    def width(self) -> int:
        """The number of slots after the step."""
        return int(self.places[0, 0])


def leading_to(layer: Layer, wanted: NDArray[np.integer], targets: Longs) -> tuple[Layer, Mask]:
    """The layer cut down to the `wanted` targets, and which of its sources are left.

    The caller gives the patterns of those `targets`, so that the next layer can share the array.
    """
    begins = layer.first.take(wanted)
    counts = layer.first[1:].take(wanted) - begins
    first = firsts(counts)
    links = np.repeat(begins - first[:-1], counts) + np.arange(first[-1], dtype=np.int32)
    source, used = layer.source.take(links), np.zeros(len(layer.sources), np.bool_)
    used[source] = True
    numbers = np.empty(len(used), np.int32)
    numbers[used] = np.arange(np.count_nonzero(used), dtype=np.int32)
    arrays = layer.sources[used], targets, first, numbers.take(source), layer.way.take(links)
    return Layer(*arrays, layer.places, layer.ports), used


def next_layer(step: SweepStep, sources: Longs, turn: int, watch: Watch) -> Layer:
    kind = step.code_type
    pieces: list[tuple[Codes, ...]] = [
        (np.empty(0, kind), np.empty(0, np.int32), np.empty(0, np.uint16))
    ]
    links = 0
    for at in range(0, len(sources), _PIECE):
        for codes, origins, ways in _links(step, _codes(sources[at : at + _PIECE], kind)):
            pieces.append((codes, (origins + at).astype(np.int32), ways.astype(np.uint16)))
            links += len(origins)
            if links > _PIECE:
                watch(turn, links * (120 if kind is object else 32))  # what sorting them will take
    columns: Iterator[Codes] = map(np.concatenate, zip(*pieces, strict=True))
    reached, source, way = columns
    del pieces, columns
    by_target = np.argsort(reached, kind="stable")
    watch(turn, 0)
    reached = reached[by_target]
    new = np.ones(links + 1, np.bool_)
    new[1:-1] = reached[1:] != reached[:-1]
    first = np.flatnonzero(new).astype(np.int32)
    targets = _words(reached[first[:-1]], step.width + step.tally_slots)
    source, way = source[by_target], way[by_target]
    return Layer(sources, targets, first, source, way, step.places, step.ports)


def link_counts(steps: Sequence[SweepStep], watch: Watch) -> Iterator[int]:
    """How many links each layer has so far. It keeps only patterns, in a fraction of the memory."""
    codes: Codes = np.zeros(1, np.int64)
    for turn, step in enumerate(steps):
        sources: Codes = codes.astype(step.code_type)
        codes, links = sources[:0], 0
        for at in range(0, len(sources), _PIECE):
            reached = [each for each, _, _ in _links(step, sources[at : at + _PIECE])]
            yield (links := links + sum(map(len, reached)))
            watch(turn, 3 * codes.nbytes)
            codes = np.sort(np.concatenate([codes, *reached]), kind="stable")
            codes = codes[np.diff(codes, prepend=-1) != 0]


def _links(step: SweepStep, codes: Codes) -> Iterator[tuple[Codes, NDArray[np.intp], NDArray[Any]]]:
    """For each pick: the patterns that it leads to, their sources, and the ways taken."""
    moved = _moved(codes, step.kept)
    mirrored = _moved(codes, step.places[1, 1:].tolist()) if step.mirror else moved
    own, tally = (codes & 3).astype(np.int8), codes >> 2 * len(step.kept) + 2
    is_begun = not step.is_first if step.fewest is None else tally > 0
    is_complete = is_begun & ((codes & _low_bits(len(step.kept) + 1)) == 0)
    may_take, may_leave = [], {}
    for option in step.options:
        held = (moved >> 2 * option.slot & 3).astype(np.int8)
        may_leave[option.slot] = _among(held, option.viable)
        may_take.append(_among(held, _takers(option, step.directed)))
    for number, pick in enumerate(step.picks):
        taken = [step.options[at] for at in pick]
        if not pick:
            fits = _among(own, (EMPTY, FULL) if step.optional else (FULL,))
        else:
            fits = own == taken[0].gives if len(pick) == 1 else (own == EMPTY) & ~is_complete
        for at in pick:
            fits &= may_take[at]
        for slot in may_leave.keys() - {option.slot for option in taken}:
            fits &= may_leave[slot]
        source = np.flatnonzero(fits)
        reached = _with_moves(step, moved[source], taken, range(step.width))
        way = np.full(len(source), 2 * number)
        if step.mirror:  # a state and its image have as many completions, so one stands for both
            image = _with_moves(step, mirrored[source], taken, step.mirror)
            way += image < reached
            reached = np.minimum(reached, image)
        if step.tally_slots:
            new, kept = _tallied(step, tally[source], own[source] != EMPTY, taken, reached)
            reached, source, way = (reached | new << 2 * step.width)[kept], source[kept], way[kept]
        yield reached, source, way


def _takers(option: OnwardEdge, directed: bool) -> list[int]:
    """What a slot may hold before it takes the edge."""
    becomes = {EMPTY: option.gives, FULL ^ option.gives if directed else ONE: FULL}
    return [held for held in becomes if becomes[held] in option.viable]


def _among(held: NDArray[np.int8], values: Sequence[int]) -> Mask:
    return np.asarray(np.int8(sum(1 << value for value in values)) >> held & 1, np.bool_)


def _with_moves(
    step: SweepStep, codes: Codes, taken: list[OnwardEdge], places: Sequence[int]
) -> Codes:
    moves = sum(option.gives << 2 * places[option.slot] for option in taken)
    codes = codes ^ moves if step.directed else codes + moves
    if step.spent:  # a node that is sure to be left out is as good as FULL
        codes |= (~(codes | codes >> 1) & sum(4 ** places[slot] for slot in step.spent)) << 1
    return codes


def _tallied(
    step: SweepStep, tally: Codes, had_moves: Mask, taken: list[OnwardEdge], reached: Codes
) -> tuple[Codes, Mask]:
    """The tallies after the step, and which of them can still come out right."""
    if step.fewest is None:
        tally = tally ^ 2 * (sum(option.odd for option in taken) % 2)
        return tally, (tally != 0) | (step.width > 0)
    if not step.length:
        tally = tally | bool(taken)
        return tally, tally >= step.fewest
    tally = tally + (had_moves | bool(taken))
    ahead = np.bitwise_count((reached | reached >> 1) & _low_bits(step.width))
    return tally, (tally >= step.fewest) & (tally + ahead <= step.length)


def count_ends(patterns: Longs, slots: int) -> Longs:
    low_bits = _words(np.array([_low_bits(slots)], object), SLOTS_IN_WORD * patterns.shape[1])
    return np.asarray(np.bitwise_count(patterns & low_bits).sum(axis=1), np.int64)


def _low_bits(slots: int) -> int:
    return (1 << 2 * slots) // 3


def _moved(codes: Codes, places: Sequence[int]) -> Codes:
    """The patterns without slot 0, and with the other slots in these places."""
    masks: dict[int, int] = defaultdict(int)
    for slot, place in enumerate(places, 1):
        masks[2 * (place - slot)] |= 3 << 2 * slot
    moved = np.zeros_like(codes)
    for shift, mask in masks.items():
        moved |= (codes & mask) << shift if shift > 0 else (codes & mask) >> -shift
    return moved


def _words(codes: Codes, width: int) -> Longs:
    shifts = range(0, max(2 * width, 1), _WORD_BITS)
    return np.stack([(codes >> at & 2**_WORD_BITS - 1).astype(np.int64) for at in shifts], axis=1)


def _codes(words: Longs, kind: type) -> Codes:
    codes: Codes = words[:, 0].astype(kind)
    for word in range(1, words.shape[1]):
        codes |= words[:, word].astype(kind) << _WORD_BITS * word
    return codes
