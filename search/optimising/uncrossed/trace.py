"""The choices that led to each state of a sweep."""

import numpy as np

from ....model.network import Ints

_STEPS_BETWEEN_CLEARINGS = 8


class Trace:
    """For each step and each state after it, the state before and the choice."""

    def __init__(self) -> None:
        self._parents: list[Ints] = []
        self._choices: list[Ints] = []

    def append(self, parents: Ints, choices: Ints) -> None:
        self._parents.append(parents)
        self._choices.append(choices)
        if len(self._parents) % _STEPS_BETWEEN_CLEARINGS == 0:
            self._clear()

    def choices(self, state: int) -> list[int]:
        """The choice at each step on the way to one of the latest states."""
        made = []
        for parents, choices in zip(self._parents[::-1], self._choices[::-1], strict=True):
            made.append(int(choices[state]))
            state = parents[state]
        return made[::-1]

    def _clear(self) -> None:
        """Forget the states that have no descendant left, which soon is nearly all of them."""
        for step in reversed(range(1, len(self._parents))):
            alive = np.zeros(len(self._parents[step - 1]), np.bool_)
            alive[self._parents[step]] = True
            if alive.all() and step < len(self._parents) - _STEPS_BETWEEN_CLEARINGS:
                break
            self._parents[step] = (np.cumsum(alive, dtype=np.int32) - 1)[self._parents[step]]
            kept = np.flatnonzero(alive)
            self._parents[step - 1] = self._parents[step - 1][kept]
            self._choices[step - 1] = self._choices[step - 1][kept]
