"""The kernels of the beam: `branch` values the choices at a square, and `advance` makes them.

A state is a pairing, and a node of each strip's diagram. Its *promise* is its moves so far plus
those nodes' values: no walk that begins so is longer.
"""

from typing import NamedTuple

from ....model.network import Ints, Longs
from ....model.runtime.kernels import PAUSED
from .relaxation import HOPELESS, UNIT
from .states import (
    COUNT,
    CYCLE,
    DONE,
    ENDS,
    FULL,
    NEXT,
    PIECE,
    Bytes,
    RowSet,
    add,
    has_pieces,
    link,
    load,
)
from .strips import DEAD

MOVES, BRANCH = range(2)


class Step(NamedTuple):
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


class States(NamedTuple):
    rows: Ints
    pairings: Bytes  # the same memory
    moves: Ints
    penalties: Ints


class Branches(NamedTuple):
    """Pairs of a state and a choice."""

    parents: Ints
    choices: Ints
    ranks: Ints  # the promise, less the state's penalty
    counters: Longs


def branch(
    step: Step, states: States, wanted: int, lowest_rank: int, branches: Branches, budget: int
) -> int:
    """`branches[:COUNT]` are those of `states[:NEXT]` that promise and rank high enough."""
    counters, choices = branches.counters, len(step.moves)
    for _ in range(1 + budget // choices):
        state, count = counters[NEXT], counters[COUNT]
        if state == len(states.rows):
            return DONE
        if count + choices > len(branches.parents):
            return FULL
        node = states.rows[state, step.pairing_words + step.owner]
        for choice in range(choices):
            if step.records[node + step.fields[choice, step.owner]] != DEAD:
                promise = _promise(step, states, state, choice)
                rank = promise - states.penalties[state]
                if promise >= wanted and rank >= lowest_rank:
                    branches.parents[count], branches.choices[count] = state, choice
                    branches.ranks[count] = rank
                    count += 1
        counters[NEXT], counters[COUNT] = state + 1, count
    return PAUSED


def _child(step: Step, node: int, choice: int, strip: int) -> int:
    field = step.fields[choice, strip]
    return int(step.records[node + field] if field else node)


def _promise(step: Step, states: States, state: int, choice: int) -> int:
    """The ends that are still to come go to the strips that gain most by them."""
    ends = step.all_ends - states.pairings[state, ENDS] - step.ends[choice]
    if ends < 0:
        return HOPELESS
    records = step.records
    none, one, two = UNIT * (states.moves[state] + step.moves[choice]), HOPELESS, HOPELESS
    for strip in range(step.fields.shape[1]):
        node = _child(step, states.rows[state, step.pairing_words + strip], choice, strip)
        if ends == 2:
            two = max(two + records[node], one + records[node + 1], none + records[node + 2])
        if ends:
            one = max(one + records[node], none + records[node + 1])
        none += records[node]
    return int(two if ends == 2 else one if ends else none)


class Arrivals(NamedTuple):
    """For each new state, its best branch; and the same for the longest walk that was finished."""

    moves: Ints
    branches: Ints
    finished: Longs


def advance(
    step: Step, states: States, branches: Branches, table: RowSet, arrivals: Arrivals, budget: int
) -> int:
    """The table holds the states to which `branches[:NEXT]` lead."""
    words, pairing, counters = table.words, table.pairing, table.counters
    first, last = counters[NEXT], branches.counters[COUNT]
    stop = min(first + budget, last)
    for k in range(first, stop):
        state, choice = branches.parents[k], branches.choices[k]
        moves, made = states.moves[state] + step.moves[choice], PIECE
        load(table, states.rows, state)
        pairing[ENDS] += step.ends[choice]
        for which in range(2):
            if step.targets[choice, which]:
                made = link(pairing, step.here, step.targets[choice, which])
        if made == PIECE:
            for strip in range(step.fields.shape[1]):
                word = step.pairing_words + strip
                words[word] = _child(step, words[word], choice, strip)
            row = add(table)
            if moves > arrivals.moves[row]:
                arrivals.moves[row], arrivals.branches[row] = moves, k
        elif (
            moves > arrivals.finished[MOVES]
            and pairing[ENDS] == step.all_ends
            and (made == CYCLE) == step.closed
            and not has_pieces(pairing, step.pairing_words)
        ):
            arrivals.finished[MOVES], arrivals.finished[BRANCH] = moves, k
    counters[NEXT] = stop
    return DONE if stop == last else PAUSED
