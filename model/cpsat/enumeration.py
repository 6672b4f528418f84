"""Every tour of a modeller's model once, however many solutions stand for it.

CP-SAT enumerates solutions, and a helper variable that the tour leaves free multiplies them. So it
enumerates in rounds, each with the tours of the earlier ones ruled out. Variables that were seen to
vary within one tour are *loose*. They are held at the values of some solution while its tours are
gathered, and then let go to find a tour that needs other values. Only a round in which nothing is
held can end the list, so none is missed.
"""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ..network.arrays import Ints
from ..result import Status
from ..runtime import LimitReached, Run, watched
from ..values import plural
from .formulation import Formulation, identity
from .solver import Answer, Values, run_solver
from .strategies.parameters import BARE
from .strategies.portfolio import Portfolio

_EVERY_SOLUTION = {**BARE, "enumerate_all_solutions": True}
_REPEATS = 64  # solutions with no new tour that a round puts up with, beyond one for each tour
_LARGEST_PLACED = 144  # squares; places prove sooner that a round has no more tours


class _Enough(Exception):
    """Ends a round early."""


class Solution(NamedTuple):
    paths: list[Ints]  # one for each walk
    values: Values

    def lengths(self) -> list[int]:
        return list(map(len, self.paths))


class Enumeration:
    """Iterates over unchecked batches of solutions. In one batch, each walk has one length.

    If it is `lazy`, no batch is much larger than all the earlier ones. CP-SAT rests between them.
    """

    def __init__(self, formulation: Formulation, run: Run, lazy: bool) -> None:
        self.formulation, self.run, self.lazy = formulation, run, lazy
        self.gathered = formulation  # the encoding in which the rounds run
        self.seen: set[tuple[bytes, ...]] = set()
        self.fresh: list[Solution] = []  # the new tours of this round
        self.arcs = np.concatenate([walk.circuit.indices for walk in formulation.walks])
        self.loose: set[int] = set()
        self.latest: Values = np.empty(0, np.int64)  # the solution that was heard of last

    def __iter__(self) -> Iterator[list[Solution]]:
        self.formulation.cp.clear_hints()
        if self.formulation.network.size <= _LARGEST_PLACED:
            self.gathered = Portfolio(self.formulation, self.run).placed
        while self._find_one():
            yield from self._hand_over()
            is_complete = False
            while not is_complete:
                held = {index: int(self.latest[index]) for index in self.loose}
                is_complete = self._gather(held)
                if is_complete and not held:
                    yield from self._hand_over(is_last=True)
                    return
                yield from self._hand_over()

    def _hand_over(self, is_last: bool = False) -> Iterator[list[Solution]]:
        fresh, self.fresh = self.fresh, []
        for _, batch in groupby(sorted(fresh, key=Solution.lengths), Solution.lengths):
            yield list(batch)
        for paths, _ in watched([] if is_last else fresh, self.run):
            self.formulation.exclude(*paths)
            if self.gathered is not self.formulation:
                self.gathered.exclude(*paths)

    def _find_one(self) -> bool:
        """Whether there is another tour, with nothing held and by all the means of `solve`."""
        formulation = self.formulation
        outcome = Portfolio(formulation, self.run).solve()
        if outcome.status is Status.UNKNOWN:
            raise LimitReached(outcome.reason)
        if formulation.answer.values is not None:
            self._take(formulation.answer.values)
        return outcome.status is Status.FOUND

    def _gather(self, held: dict[int, int]) -> bool:
        """One round. Whether it found all the tours in which these variables have these values."""
        trial = self.gathered.copy(self.run)
        for index, value in held.items():
            trial.set_domain(index, value, value)
        most, solutions = len(self.seen) if self.lazy else math.inf, 0

        def hear(news: Answer) -> None:
            nonlocal solutions
            if news.values is not None:
                self._take(news.values[: len(self.latest)])
                solutions += 1
            if len(self.fresh) >= most or solutions > 2 * len(self.fresh) + _REPEATS:
                raise _Enough

        try:
            answer = run_solver(trial.cp, self.run, _EVERY_SOLUTION, hear)
        except _Enough:
            return False
        if not answer.settled and self.run.remaining():
            raise LimitReached("CP-SAT reached a limit of its own")
        return answer.settled

    def _take(self, values: Values) -> None:
        if self.seen and np.array_equal(values[self.arcs], self.latest[self.arcs]):
            self.loose.update(np.flatnonzero(values != self.latest).tolist())
        self.latest = values
        paths = self.formulation.paths(values)
        key = tuple(map(identity, (walk.network for walk in self.formulation.walks), paths))
        if key not in self.seen:
            self.seen.add(key)
            compact = values.astype(np.min_scalar_type(-1 - np.abs(values).max()))
            self.fresh.append(Solution(paths, compact))
            self.run.report(f"{plural(len(self.seen), 'tour')} so far")
