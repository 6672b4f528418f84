"""The sweep over the whole board, which keeps at most `width` states after each square.

A state is a pairing, and a node of each strip's diagram. Its *promise* is its moves so far plus
those nodes' values: no walk that begins so is longer.

States that promise no more than the best walk are pruned, and if too many remain, the least
promising are dropped. So the best promise that was dropped bounds every walk that the sweep missed,
and a sweep that drops nothing is a proof.

On a wide board the most promising states have many pieces, which in the end cannot be joined. A
penalty for each end of a piece keeps the beam to states that can, but such a sweep gives no bound.
"""

from typing import NamedTuple

import numpy as np

from ...model.network.arrays import NONE, Ints, Longs
from ...model.runtime import PAUSED, Run, drive
from ..optimising import Incumbent
from ..sweep.memory import Memory
from . import strips
from .relaxation import HOPELESS, UNIT, Relaxation

_BYTES_BESIDE_A_ROW = 80  # what else a step may allocate for each state
_STEPS_BETWEEN_CLEARINGS = 8  # of the trace
_LONGEST, _FINISHER = 2, 3  # more counters: the moves of the longest finished walk, and its branch

_Trace = list[tuple[Ints, Ints]]  # for each step and each state after it, its parent and choice


class _Step(NamedTuple):
    """The states before a square, and what its choices do to them."""

    states: Ints
    pairings: strips.Bytes  # the same memory
    moves_so_far: Ints  # these two for each state
    penalties: Ints
    records: Ints
    fields: Ints  # for each choice and strip
    owner: int  # a strip that the square concerns, which rules most choices out
    here: int  # the square's slot
    pairing_words: int
    all_ends: int
    closed: bool
    targets: Ints  # these three for each choice
    moves: Ints
    ends: Ints


class _Branches(NamedTuple):
    """Pairs of a state and a choice."""

    parents: Ints
    choices: Ints
    ranks: Ints  # the promise, less the state's penalty
    counters: Longs


class Beam:
    """One sweep. The penalty is in moves."""

    def __init__(
        self,
        layout: strips.Layout,
        relaxation: Relaxation,
        run: Run,
        width: int,
        penalty: float = 0,
    ) -> None:
        self.layout, self.relaxation, self.run = layout, relaxation, run
        self.width, self.penalty = width, penalty
        self._slots = strips.Slots(layout, range(layout.size))
        self._best_dropped = HOPELESS

    def sweep(self, best: Incumbent, memory: Memory) -> None:
        """Offer `best` each longer walk, and at the end a bound."""
        if strips.DEAD in self.relaxation.roots:  # no walk has the start
            best.tighten(0)
            return
        longest, stride = int(max(0, best.value)), self.layout.stride
        first = np.concatenate([np.zeros(self._slots.words, np.int32), self.relaxation.roots])
        states, moves, trace = first[None], np.zeros(1, np.int32), _Trace()
        for square in range(self.layout.size):
            step = self._step(square, states, moves)
            branches = self._branches(step, longest)
            count = int(branches.counters[strips.COUNT])
            if not count:
                break
            memory.need(count * (first.nbytes + _BYTES_BESIDE_A_ROW))
            table = strips.RowSet.empty(count, len(first))
            moves, kept = np.full((2, count), NONE, np.int32)
            drive(_advance, step, branches, table, moves, kept, run=self.run, work=10 * count)
            longest, last = branches.counters[[_LONGEST, _FINISHER]].tolist()
            if last != NONE:
                choices = [*_choices(trace, branches.parents[last]), branches.choices[last]]
                best.offer(self.layout.tour(choices), longest, "uncrossed")
            states, kept = table.filled(), kept[: table.counters[strips.COUNT]]
            trace.append((branches.parents[kept], branches.choices[kept]))
            if len(trace) % _STEPS_BETWEEN_CLEARINGS == 0:
                _clear(trace)
            best.nodes += len(states)
            self.run.report(f"{best}; a beam of {self.width:,}: {square / self.layout.size:.0%}")
        if not self.penalty:
            missed = self._best_dropped // UNIT
            best.tighten(max(longest, missed - missed % stride))

    def _step(self, square: int, states: Ints, moves: Ints) -> _Step:
        pairings, penalties = states.view(np.uint8), np.zeros(len(states), np.int32)
        if self.penalty:
            piece_ends = np.count_nonzero(
                pairings[:, strips.FIRST_SLOT : 4 * self._slots.words], axis=1
            )
            penalties[:] = round(self.penalty * UNIT) * piece_ends
        choices, fields = self.layout.choices[square], self.relaxation.fields[square]
        return _Step(
            *(states, pairings, moves, penalties),
            self.relaxation.records,
            fields,
            int(fields.max(axis=0).argmax()),
            self._slots.of(square),
            self._slots.words,
            self.layout.ends,
            self.layout.closed,
            self._slots.targets(choices),
            np.array([len(choice.moves) for choice in choices], np.int32),
            np.array([choice.ends for choice in choices], np.int32),
        )

    def _branches(self, step: _Step, longest: int) -> _Branches:
        wanted = (longest + self.layout.stride) * UNIT
        room = min(2 * self.width, len(step.states) * len(step.moves)) + len(step.moves)
        parents, choices, ranks = np.empty((3, room), np.int32)
        branches = _Branches(parents, choices, ranks, np.array([0, 0, longest, NONE]))
        lowest_rank, code = HOPELESS, strips.FULL
        while code == strips.FULL:
            code = drive(_branch, step, wanted, lowest_rank, branches, run=self.run, work=room)
            if branches.counters[strips.COUNT] > self.width:
                dropped = _keep_best(branches, self.width)
                self._best_dropped, lowest_rank = max(self._best_dropped, dropped), dropped + 1
        return branches


def _keep_best(branches: _Branches, width: int) -> int:
    """Drop all but `width` of the branches, and return the best rank among the dropped."""
    ranks = branches.ranks[: branches.counters[strips.COUNT]]
    best_dropped = int(np.partition(ranks, -width - 1)[-width - 1])
    keep = ranks > best_dropped
    keep[np.flatnonzero(ranks == best_dropped)[: width - np.count_nonzero(keep)]] = True
    kept = np.flatnonzero(keep)
    for column in branches.parents, branches.choices, branches.ranks:
        column[:width] = column[kept]
    branches.counters[strips.COUNT] = width
    return best_dropped


def _branch(step: _Step, wanted: int, lowest_rank: int, branches: _Branches, budget: int) -> int:
    """`branches[:COUNT]` are those of `states[:NEXT]` that promise and rank high enough."""
    counters, choices = branches.counters, len(step.moves)
    for _ in range(1 + budget // choices):
        state, count = counters[strips.NEXT], counters[strips.COUNT]
        if state == len(step.states):
            return strips.DONE
        if count + choices > len(branches.parents):
            return strips.FULL
        node = step.states[state, step.pairing_words + step.owner]
        for choice in range(choices):
            if step.records[node + step.fields[choice, step.owner]] != strips.DEAD:
                promise = _promise(step, state, choice)
                rank = promise - step.penalties[state]
                if promise >= wanted and rank >= lowest_rank:
                    branches.parents[count], branches.choices[count] = state, choice
                    branches.ranks[count] = rank
                    count += 1
        counters[strips.NEXT], counters[strips.COUNT] = state + 1, count
    return PAUSED


def _child(step: _Step, node: int, choice: int, strip: int) -> int:
    field = step.fields[choice, strip]
    return int(step.records[node + field] if field else node)


def _promise(step: _Step, state: int, choice: int) -> int:
    """The ends that are still to come go to the strips that gain most by them."""
    ends = step.all_ends - step.pairings[state, strips.ENDS] - step.ends[choice]
    if ends < 0:
        return HOPELESS
    records = step.records
    none, one, two = UNIT * (step.moves_so_far[state] + step.moves[choice]), HOPELESS, HOPELESS
    for strip in range(step.fields.shape[1]):
        node = _child(step, step.states[state, step.pairing_words + strip], choice, strip)
        if ends == 2:
            two = max(two + records[node], one + records[node + 1], none + records[node + 2])
        if ends:
            one = max(one + records[node], none + records[node + 1])
        none += records[node]
    return int(two if ends == 2 else one if ends else none)


def _advance(
    step: _Step,
    branches: _Branches,
    table: strips.RowSet,
    most_moves: Ints,
    best_branch: Ints,
    budget: int,
) -> int:
    """The table holds the states to which `branches[:NEXT]` lead, each by its best branch."""
    words, pairing, counters = table.words, table.pairing, table.counters
    first, last = counters[strips.NEXT], branches.counters[strips.COUNT]
    stop = min(first + budget, last)
    for k in range(first, stop):
        state, choice = branches.parents[k], branches.choices[k]
        moves, made = step.moves_so_far[state] + step.moves[choice], strips.PIECE
        strips.load(table, step.states, state)
        pairing[strips.ENDS] += step.ends[choice]
        for which in range(2):
            if step.targets[choice, which]:
                made = strips.link(pairing, step.here, step.targets[choice, which])
        if made == strips.PIECE:
            for strip in range(step.fields.shape[1]):
                word = step.pairing_words + strip
                words[word] = _child(step, words[word], choice, strip)
            row = strips.add(table)
            if moves > most_moves[row]:
                most_moves[row], best_branch[row] = moves, k
        elif (
            moves > branches.counters[_LONGEST]
            and pairing[strips.ENDS] == step.all_ends
            and (made == strips.CYCLE) == step.closed
            and not strips.has_pieces(pairing, step.pairing_words)
        ):
            branches.counters[_LONGEST], branches.counters[_FINISHER] = moves, k
    counters[strips.NEXT] = stop
    return strips.DONE if stop == last else PAUSED


def _choices(trace: _Trace, state: int) -> list[int]:
    """The choice at each step on the way to one of the latest states."""
    made = []
    for parents, choices in reversed(trace):
        made.append(int(choices[state]))
        state = parents[state]
    return made[::-1]


def _clear(trace: _Trace) -> None:
    """Forget the states that have no descendant left, which soon is nearly all of them."""
    for step in reversed(range(1, len(trace))):
        (grandparents, earlier_choices), (parents, choices) = trace[step - 1 : step + 1]
        alive = np.zeros(len(grandparents), np.bool_)
        alive[parents] = True
        if alive.all() and step < len(trace) - _STEPS_BETWEEN_CLEARINGS:
            break
        trace[step] = (np.cumsum(alive, dtype=np.int32) - 1)[parents], choices
        kept = np.flatnonzero(alive)
        trace[step - 1] = grandparents[kept], earlier_choices[kept]
