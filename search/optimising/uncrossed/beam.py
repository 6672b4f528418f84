"""The sweep over the whole board, which keeps at most `width` states after each square.

States that promise no more than the best walk are pruned, and if too many remain, the least
promising are dropped. So the best promise that was dropped bounds every walk that the sweep missed,
and a sweep that drops nothing is a proof.

On a wide board the most promising states have many pieces, which in the end cannot be joined. A
penalty for each end of a piece keeps the beam to states that can, but such a sweep gives no bound.
"""

import numpy as np

from ....model.network import NONE, Ints
from ....model.runtime.kernels import drive
from ....model.runtime.run import Run
from ...sweep.memory import Memory
from .best import Best
from .layout import Layout
from .relaxation import HOPELESS, UNIT, Relaxation
from .states import COUNT, FIRST_SLOT, FULL, RowSet, Slots
from .steps import BRANCH, Arrivals, Branches, States, Step, advance, branch
from .strips import DEAD
from .trace import Trace

_BYTES_BESIDE_A_ROW = 80  # what else a step may allocate for each state


class Beam:
    """One sweep. The penalty is in moves."""

    def __init__(
        self, layout: Layout, relaxation: Relaxation, run: Run, width: int, penalty: float = 0
    ) -> None:
        self.layout, self.relaxation, self.run = layout, relaxation, run
        self.width, self.penalty = width, penalty
        self._slots = Slots(layout, range(layout.size))
        self._best_dropped = HOPELESS

    def sweep(self, best: Best, memory: Memory) -> None:
        """Offer `best` each longer walk, and at the end a bound."""
        if DEAD in self.relaxation.roots:  # no walk has the start
            best.limit(0)
            return
        first = np.concatenate([np.zeros(self._slots.words, np.int32), self.relaxation.roots])
        states, trace = self._states(first[None], np.zeros(1, np.int32)), Trace()
        for square in range(self.layout.size):
            step = self._step(square)
            branches = self._branches(step, states, best.wanted * UNIT)
            count = int(branches.counters[COUNT])
            if not count:
                break
            memory.need(count * (first.nbytes + _BYTES_BESIDE_A_ROW))
            table, arrivals = RowSet.empty(count, len(first)), _no_arrivals(count, best.moves)
            drive(advance, step, states, branches, table, arrivals, run=self.run, work=10 * count)
            if (last := arrivals.finished[BRANCH]) != NONE:
                choices = [*trace.choices(branches.parents[last]), branches.choices[last]]
                best.offer(self.layout.path(choices))
            rows = table.filled()
            states, kept = self._states(rows, arrivals.moves), arrivals.branches[: len(rows)]
            trace.append(branches.parents[kept], branches.choices[kept])
            best.incumbent.nodes += len(rows)
            self.run.report(f"{best}; a beam of {self.width:,}: {square / self.layout.size:.0%}")
        if not self.penalty:
            best.limit(self._best_dropped // UNIT)

    def _states(self, rows: Ints, moves: Ints) -> States:
        pairings, penalties = rows.view(np.uint8), np.zeros(len(rows), np.int32)
        if self.penalty:
            piece_ends = np.count_nonzero(pairings[:, FIRST_SLOT : 4 * self._slots.words], axis=1)
            penalties[:] = round(self.penalty * UNIT) * piece_ends
        return States(rows, pairings, moves, penalties)

    def _step(self, square: int) -> Step:
        choices, fields = self.layout.choices[square], self.relaxation.fields[square]
        return Step(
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

    def _branches(self, step: Step, states: States, wanted: int) -> Branches:
        room = min(2 * self.width, len(states.rows) * len(step.moves)) + len(step.moves)
        parents, choices, ranks = np.empty((3, room), np.int32)
        branches = Branches(parents, choices, ranks, np.zeros(2, np.int64))
        lowest_rank, code = HOPELESS, FULL
        while code == FULL:
            code = drive(
                branch, step, states, wanted, lowest_rank, branches, run=self.run, work=room
            )
            if branches.counters[COUNT] > self.width:
                dropped = _keep_best(branches, self.width)
                self._best_dropped, lowest_rank = max(self._best_dropped, dropped), dropped + 1
        return branches


def _no_arrivals(count: int, best_moves: int) -> Arrivals:
    finished = np.array([best_moves, NONE], np.int64)
    return Arrivals(np.full(count, NONE, np.int32), np.empty(count, np.int32), finished)


def _keep_best(branches: Branches, width: int) -> int:
    """Drop all but `width` of the branches, and return the best rank among the dropped."""
    ranks = branches.ranks[: branches.counters[COUNT]]
    best_dropped = int(np.partition(ranks, -width - 1)[-width - 1])
    keep = ranks > best_dropped
    keep[np.flatnonzero(ranks == best_dropped)[: width - np.count_nonzero(keep)]] = True
    kept = np.flatnonzero(keep)
    for column in branches.parents, branches.choices, branches.ranks:
        column[:width] = column[kept]
    branches.counters[COUNT] = width
    return best_dropped
