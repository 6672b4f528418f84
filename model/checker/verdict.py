"""What the cross-checker says, and the notation that it says it in."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from ..squares import Node


class CheckFailed(RuntimeError):
    """One of our engines claimed something false. This is a bug, never the user's doing."""


class Notation(NamedTuple):
    """How the author of a tour writes squares, and the number that they give the first step."""

    name: Callable[[Node], str]
    first_step: int = 1

    def step(self, position: int) -> str:
        return f"step {position + self.first_step}"


class Fault(NamedTuple):
    text: str
    squares: tuple[Node, ...] = ()
    step: int | None = None


@dataclass(frozen=True)
class Verdict:
    """Whether a tour answers a problem. It is true when `valid`.

    Attributes:
        valid: The tour is sound, and meets every demand.
        fault: The first thing that is wrong, in a sentence.
        is_tour: The walk itself is sound, though it may miss a demand such as the start.
        closed: It is a tour, and its last square attacks its first.
        squares: The squares that the fault names.
        step: The step, from 1, at which the walk goes wrong.
        objective: The value of the problem's objective, worked out from the tour.

    Examples:
        >>> verdict = verify(Board(3, 4), ["a1", "b3", "a1"])
        >>> bool(verdict), verdict.step, verdict.squares
        (False, 3, ((2, 0),))
    """

    valid: bool
    fault: str | None = None
    is_tour: bool = False
    closed: bool = False
    squares: tuple[Node, ...] = ()
    step: int | None = None
    objective: float | None = None

    def __bool__(self) -> bool:
        return self.valid

    def __str__(self) -> str:
        if self.valid:
            return f"valid: {'a closed' if self.closed else 'an open'} tour"
        return f"invalid: {self.fault}"
