"""What each step of a sweep does to the patterns, told in slots of the frontier, not in nodes.

A pattern is a number with two bits for each slot, which hold the degree of its node. Where that is
too long for a machine word, the same code runs on arrays of Python integers.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...model.network import NONE, Ints, Longs
from ...model.network.quotient import Mask, Quotient
from ...model.runtime.run import LimitReached, Run
from .order import Order, symmetric_after

WIDEST = 126  # a pairing names an end in at most seven bits
SLOTS_IN_WORD = 31
_WORD_BITS = 2 * SLOTS_IN_WORD
_PIECE = 1 << 16  # patterns at a time: they stay in the cache

Codes = NDArray[Any]
Watch = Callable[[int, int], None]  # hears of a step and the bytes it is about to need; may raise


class OnwardEdge(NamedTuple):
    """An edge from the node that is swept to a later one."""

    slot: int  # of the later node, after the step
    spare: int  # that node's edges that are still undecided after the step, up to 2
    required: bool
    odd: bool  # taking it changes the parity


@dataclass(frozen=True)
class SweepStep:
    """Sweeps the node in slot 0. Slots are in the order of the sweep, so a long board repeats."""

    is_first: bool
    kept: tuple[int, ...]  # where the slots from 1 are after the step
    width: int  # the number of slots after the step
    options: tuple[OnwardEdge, ...]
    mirror: tuple[int, ...] | None  # each slot's image, if all that is left is symmetric
    has_parity: bool  # patterns have one more slot, with 2 in it after an odd number of odd edges

    @property
    def identity(self) -> str:
        """The step as a checkpoint's fingerprint has it, whatever its fields are called here."""
        options = ", ".join(
            "Option(slot={}, spare={}, required={})".format(*option) for option in self.options
        )
        odd = [option.odd for option in self.options] if self.has_parity else ""
        return (
            f"Step(is_first={self.is_first}, kept={self.kept}, width={self.width}, "
            f"options=({options}{',' * (len(self.options) == 1)}), mirror={self.mirror}){odd}"
        )

    @cached_property
    def picks(self) -> list[tuple[int, ...]]:
        """The sets of options that the node may take, by their numbers."""
        numbers = range(len(self.options))
        required = {number for number in numbers if self.options[number].required}
        return [
            pick
            for size in range(3)
            for pick in combinations(numbers, size)
            if required.issubset(pick) and len({self.options[n].slot for n in pick}) == size
        ]

    @cached_property
    def choices(self) -> list[tuple[int, ...]]:
        """The same, as slots."""
        return [tuple(self.options[number].slot for number in pick) for pick in self.picks]

    @cached_property
    def places(self) -> Ints:
        """Where each slot goes, plain and mirrored. The swept node goes just past the last slot."""
        mirror = self.mirror or range(self.width)
        plain = [self.width, *self.kept]
        return np.array([plain, [self.width, *(mirror[slot] for slot in self.kept)]], np.int32)

    @cached_property
    def ports(self) -> Ints:
        """The two slots that a choice connects: row `2 * choice`, and mirrored in the next row."""
        rows = []
        for choice in self.choices:
            for mirror in (range(self.width), self.mirror or range(self.width)):
                slots = [mirror[slot] for slot in choice]
                rows.append([*slots, self.width][:2] if slots else [NONE, NONE])
        return np.array(rows, np.int32).reshape(-1, 2)


def steps_of(quotient: Quotient, order: Order, run: Run) -> tuple[list[SweepStep], list[list[int]]]:
    """The steps, and for each the edges of its options."""
    turns, symmetric = order.turns, symmetric_after(quotient, order)
    images = turns[order.mirror[order.nodes]].tolist()
    pairs = np.sort(turns[quotient.edges], axis=1)
    _refuse_wide(pairs, quotient.size)
    undecided = np.bincount(pairs.ravel(), minlength=quotient.size).tolist()
    by_turn = np.lexsort(pairs.T[::-1])
    firsts = np.searchsorted(pairs[by_turn, 0], np.arange(quotient.size + 1)).tolist()
    late, required, odd = pairs[:, 1].tolist(), quotient.required.tolist(), quotient.odd.tolist()

    steps, onward, before, has_parity = [], [], [0], any(odd)
    known: dict[SweepStep, SweepStep] = {}
    for turn in range(quotient.size):
        run.check()
        edges = by_turn[firsts[turn] : firsts[turn + 1]].tolist()
        after = sorted({*before[1:], *(late[edge] for edge in edges), turn + 1} - {quotient.size})
        slots = {node: slot for slot, node in enumerate(after)}
        for edge in edges:
            undecided[late[edge]] -= 1
        options = tuple(
            OnwardEdge(slots[late[edge]], min(undecided[late[edge]], 2), required[edge], odd[edge])
            for edge in edges
        )
        mirror = None
        if symmetric[turn] and all(images[node] in slots for node in after):
            mirror = tuple(slots[images[node]] for node in after)
        kept = tuple(slots[node] for node in before[1:])
        step = SweepStep(turn == 0, kept, len(after), options, mirror, has_parity)
        steps.append(known.setdefault(step, step))
        onward.append(edges)
        before = after
    return steps, onward


def _refuse_wide(pairs: NDArray[np.intp], size: int) -> None:
    entry = np.arange(size)
    np.minimum.at(entry, pairs[:, 1], pairs[:, 0])
    width = int(np.cumsum(np.bincount(entry, minlength=size) - 1).max()) + 1
    if width > WIDEST:
        raise LimitReached(f"a sweep's frontier takes up to {WIDEST} squares; this needs {width:,}")


class Layer(NamedTuple):
    """One step's links. Those into target `t` are `first[t]:first[t + 1]`."""

    step: SweepStep
    sources: Longs  # (patterns, words), before the step
    targets: Longs  # the same after it
    first: Ints
    source: Ints  # for each link
    way: NDArray[np.uint16]  # for each link, its row of `step.ports`: odd if it is mirrored


def with_links(layer: Layer, kept: Mask) -> Layer:
    before = np.zeros(len(kept) + 1, np.int32)
    np.cumsum(kept, out=before[1:])
    return layer._replace(first=before[layer.first], source=layer.source[kept], way=layer.way[kept])


def leading_to(layer: Layer, alive: Mask, targets: Longs) -> tuple[Layer, Mask]:
    """The layer cut down to the living `targets`, and which of its sources live on."""
    layer = with_links(layer, np.repeat(alive, np.diff(layer.first)))
    used = np.zeros(len(layer.sources), np.bool_)
    used[layer.source] = True
    source: Ints = (np.cumsum(used) - 1).astype(np.int32).take(layer.source)
    first: Ints = layer.first[np.append(alive, True)]
    return Layer(layer.step, layer.sources[used], targets, first, source, layer.way), used


def next_layer(step: SweepStep, sources: Longs, turn: int, watch: Watch) -> Layer:
    wide = max(step.width, len(step.kept) + 1) + step.has_parity > SLOTS_IN_WORD
    kind = object if wide else np.int64
    pieces: list[tuple[Codes, ...]] = [
        (np.empty(0, kind), np.empty(0, np.int32), np.empty(0, np.uint16))
    ]
    links = 0
    for at in range(0, len(sources), _PIECE):
        for codes, origins, ways in _links(step, _codes(sources[at : at + _PIECE], kind)):
            pieces.append((codes, (origins + at).astype(np.int32), ways.astype(np.uint16)))
            links += len(origins)
            if links > _PIECE:
                watch(turn, links * (120 if wide else 32))  # what sorting them will take
    columns: Iterator[Codes] = map(np.concatenate, zip(*pieces, strict=True))
    reached, source, way = columns
    del pieces, columns
    by_target = np.argsort(reached, kind="stable")
    watch(turn, 0)
    reached = reached[by_target]
    new = np.ones(links + 1, np.bool_)
    new[1:-1] = reached[1:] != reached[:-1]
    first = np.flatnonzero(new).astype(np.int32)
    targets = _words(reached[first[:-1]], step.width + step.has_parity)
    source, way = source[by_target], way[by_target]
    return Layer(step, sources, targets, first, source, way)


def _links(step: SweepStep, codes: Codes) -> Iterator[tuple[Codes, NDArray[np.intp], NDArray[Any]]]:
    """For each choice: the patterns that it leads to, their sources, and the ways taken."""
    moved = _moved(codes, step.kept)
    mirrored = _moved(codes, step.places[1, 1:].tolist()) if step.mirror else moved
    lacking = 2 - (codes & 3).astype(np.int8)
    if not step.is_first:  # with no ends left the cycle is complete, and takes no more moves
        lacking[((codes & 4 ** (len(step.kept) + 1) // 3) == 0) & (lacking > 0)] = -1
    parity = codes >> 2 * len(step.kept) + 3 & 1
    may_take, may_leave = {}, {}
    for slot, spare, *_ in step.options:
        degree = (moved >> 2 * slot & 3).astype(np.int8)
        may_take[slot] = (degree < 2) & (degree + spare >= 1)
        may_leave[slot] = degree + spare >= 2
    for number, choice in enumerate(step.choices):
        fits = lacking == len(choice)
        for slot in may_take:
            fits &= may_take[slot] if slot in choice else may_leave[slot]
        flips = sum(step.options[option].odd for option in step.picks[number]) % 2
        if step.has_parity and not step.width:  # the last step
            fits &= parity != flips
        source = np.flatnonzero(fits)
        reached = moved[source] + sum(4**slot for slot in choice)
        way = np.full(len(source), 2 * number)
        if step.mirror:  # a state and its image have as many completions, so one stands for both
            image = mirrored[source] + sum(4 ** step.mirror[slot] for slot in choice)
            way += image < reached
            reached = np.minimum(reached, image)
        if step.has_parity:
            reached |= (parity[source] ^ flips) << 2 * step.width + 1
        yield reached, source, way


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
