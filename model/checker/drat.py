"""Does this DRAT proof refute these clauses? The format is that of Wetzler, Heule and Hunt (2014).

A line adds a lemma, as `1 -2 0`, or deletes a clause, as `d 1 -2 0`. A lemma must follow by unit
propagation (RUP), or else each of its resolvents on its first literal must (RAT).

A kernel replays the proof, with two watched literals. Its literals are `2 * variable`, plus 1 if
negated, and none stands twice in a clause.

Invariant: if the premises can be satisfied, so can the active clauses together with the first
`FIXED` literals of the trail. Those literals stay when the clauses that gave them are deleted.
"""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..runtime import PAUSED, Run, drive
from ..values import quoted

_LINE = re.compile(r" *+(d ++)?((?:-?[1-9][0-9]{0,9} ++)*+)0 *+")
Ints = NDArray[np.int32]

REFUTED, UNFOUNDED, UNFINISHED = 1, 2, 3
ACTION, CANDIDATE, FIXED, ASSIGNED, WORK = range(5)
_NONE = -1


def proof_fault(premises: Iterable[Sequence[int]], proof: Sequence[str], run: Run) -> str | None:
    """The first thing that is wrong with the proof, or None if the premises cannot all hold."""
    lines = []
    for number, line in enumerate(proof, 1):
        run.check()
        if not (parts := _LINE.fullmatch(line)):
            return f"line {number:,} of the proof, {quoted(line)}, is not DRAT"
        lines.append((bool(parts[1]), array("q", map(int, parts[2].split()))))
    if all(is_deletion or clause for is_deletion, clause in lines):
        return "the proof never reaches the empty clause"

    literals, begins, actions = array("i"), array("i", [0]), array("i")
    variables: dict[int, int] = defaultdict(count().__next__)  # afresh: a huge one costs nothing
    deletable: dict[tuple[int, ...], list[int]]  # the numbers of each such clause's copies
    deletable = {_key(clause): [] for is_deletion, clause in lines if is_deletion}

    def store(clause: Sequence[int]) -> None:
        number, distinct = len(begins) - 1, dict.fromkeys(clause)
        literals.extend([2 * variables[abs(each)] + (each < 0) for each in distinct])
        begins.append(len(literals))
        actions.append(number)
        if (copies := deletable.get(tuple(sorted(distinct)))) is not None:
            copies.append(number)

    for premise in premises:
        run.check()
        store(premise)
    given, line_numbers = len(actions), []
    for number, (is_deletion, clause) in enumerate(lines, 1):
        run.check()
        if not is_deletion:
            store(clause)
        elif copies := deletable[_key(clause)]:
            actions.append(-1 - copies.pop())
        else:
            continue  # to delete a clause that is not there is harmless
        line_numbers.append(number)
    clauses, size, work = len(begins) - 1, max(1, len(variables)), len(actions)
    replay = Replay(
        np.array(literals, np.int32),
        np.array(begins, np.int32),
        given,
        np.array(actions, np.int32),
        active=np.zeros(clauses, np.bool_),
        first_watch=np.full(2 * size, _NONE, np.int32),
        next_watch=np.full(2 * clauses, _NONE, np.int32),
        true=np.zeros(2 * size, np.bool_),
        trail=np.zeros(size, np.int32),
        counters=np.array([0, _NONE, 0, 0, 0], np.int64),
    )

    def describe() -> str:
        return f"checking the proof: {replay.counters[ACTION] / work:.0%}"

    if drive(replay_actions, replay, run=run, work=work, describe=describe) == REFUTED:
        return None
    number = line_numbers[replay.counters[ACTION] - given]
    return f"line {number:,} of the proof, {quoted(proof[number - 1])}, does not follow"


class Replay(NamedTuple):
    literals: Ints  # clause c has those from begins[c] to begins[c + 1], and watches the first two
    begins: Ints
    premises: int  # the clauses that need no check come first
    actions: Ints  # c adds clause c, and -1 - c deletes it
    active: NDArray[np.bool_]
    first_watch: Ints  # for each literal, a linked list of watches: 2 * c, or 2 * c + 1
    next_watch: Ints
    true: NDArray[np.bool_]  # for each literal
    trail: Ints  # the `ASSIGNED` true literals
    counters: NDArray[np.int64]  # `CANDIDATE`: the next clause of a RAT check, or _NONE


def _key(clause: Iterable[int]) -> tuple[int, ...]:
    return tuple(sorted(set(clause)))


def replay_actions(replay: Replay, budget: int) -> int:
    """REFUTED, or UNFOUNDED with `ACTION` at the lemma that does not follow, or UNFINISHED."""
    counters = replay.counters
    counters[WORK] = 0
    while counters[ACTION] < len(replay.actions):
        if counters[WORK] >= budget:
            return PAUSED
        counters[WORK] += 1
        clause = replay.actions[counters[ACTION]]
        if clause < 0:
            replay.active[-1 - clause] = False
        elif counters[CANDIDATE] == clause or (
            counters[CANDIDATE] == _NONE
            and (clause < replay.premises or conflicts(replay, clause, _NONE))
        ):
            undo(replay, counters[FIXED])
            counters[CANDIDATE] = _NONE
            if not add(replay, clause):
                return REFUTED
        elif resolves(replay, clause):
            continue
        else:
            return UNFOUNDED
        counters[ACTION] += 1
    return UNFINISHED


def resolves(replay: Replay, lemma: int) -> bool:
    """One more clause of the RAT check on the lemma's first literal. The lemma is assumed false."""
    counters, begin = replay.counters, replay.begins[lemma]
    if begin == replay.begins[lemma + 1]:
        return False
    opposite = replay.literals[begin] ^ 1
    if counters[CANDIDATE] == _NONE:
        counters[CANDIDATE] = 0
        # A fixed literal is a unit clause too, and its resolvent is the lemma itself.
        return not holds(replay, replay.trail, 0, counters[FIXED], opposite)
    clause, assigned = counters[CANDIDATE], counters[ASSIGNED]
    counters[CANDIDATE] += 1
    begin, end = replay.begins[clause], replay.begins[clause + 1]
    if not (replay.active[clause] and holds(replay, replay.literals, begin, end, opposite)):
        return True
    follows = conflicts(replay, clause, opposite)
    undo(replay, assigned)
    return follows


def holds(replay: Replay, literals: Ints, place: int, end: int, literal: int) -> bool:
    """Whether the literal stands between these two places."""
    replay.counters[WORK] += end - place
    while place < end and literals[place] != literal:
        place += 1
    return bool(place < end)


def conflicts(replay: Replay, clause: int, spared: int) -> bool:
    """Make the clause's literals false, but for one that is spared, and look for a conflict."""
    assigned = replay.counters[ASSIGNED]
    for place in range(replay.begins[clause], replay.begins[clause + 1]):
        literal = replay.literals[place]
        if literal != spared:
            if replay.true[literal]:
                return True
            assign(replay, literal ^ 1)
    return not propagate(replay, assigned)


def add(replay: Replay, clause: int) -> bool:
    """Make the clause active, and fix what follows. False on a conflict."""
    literals, begin = replay.literals, replay.begins[clause]
    replay.active[clause] = True
    end = begin  # of the literals that are not false
    for place in range(begin, replay.begins[clause + 1]):
        if not replay.true[literals[place] ^ 1]:
            literals[end], literals[place] = literals[place], literals[end]
            end += 1
    if end == begin:
        return False
    if end > begin + 1:
        watch(replay, 2 * clause, literals[begin])
        watch(replay, 2 * clause + 1, literals[begin + 1])
        return True
    assign(replay, literals[begin])
    consistent = propagate(replay, replay.counters[FIXED])
    replay.counters[FIXED] = replay.counters[ASSIGNED]
    return consistent


def propagate(replay: Replay, place: int) -> bool:
    """Draw all consequences of the trail from this place on. False on a conflict."""
    literals, begins, true, active = replay.literals, replay.begins, replay.true, replay.active
    first_watch, next_watch, counters = replay.first_watch, replay.next_watch, replay.counters
    while place < counters[ASSIGNED]:
        false = replay.trail[place] ^ 1
        place += 1
        waiting, first_watch[false], consistent = first_watch[false], _NONE, True
        while waiting != _NONE:
            this, waiting = waiting, next_watch[waiting]
            counters[WORK] += 1
            clause, side = this >> 1, this & 1
            if not active[clause]:
                continue
            mine, other = begins[clause] + side, literals[begins[clause] + 1 - side]
            if consistent and not true[other]:
                spare, end = begins[clause] + 2, begins[clause + 1]
                while spare < end and true[literals[spare] ^ 1]:
                    spare += 1
                if spare < end:
                    literals[mine], literals[spare] = literals[spare], false
                elif true[other ^ 1]:
                    consistent = False
                else:
                    assign(replay, other)
            next_watch[this], first_watch[literals[mine]] = first_watch[literals[mine]], this
        if not consistent:
            return False
    return True


def watch(replay: Replay, this: int, literal: int) -> None:
    replay.next_watch[this], replay.first_watch[literal] = replay.first_watch[literal], this


def assign(replay: Replay, literal: int) -> None:
    if not replay.true[literal]:
        replay.true[literal] = True
        replay.trail[replay.counters[ASSIGNED]] = literal
        replay.counters[ASSIGNED] += 1


def undo(replay: Replay, assigned: int) -> None:
    for place in range(assigned, replay.counters[ASSIGNED]):
        replay.true[replay.trail[place]] = False
    replay.counters[ASSIGNED] = assigned
