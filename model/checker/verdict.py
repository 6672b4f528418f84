"""What the cross-checker says, and the notation that it says it in."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..squares import Node
from ..values import plural

Completion = Literal["possible", "stuck", "impossible", "unknown"]

_OUTLOOKS = {
    "possible": "and it can be completed",
    "stuck": "but it is stuck",
    "impossible": "but it cannot be completed",
    "unknown": "and whether it can be completed is open",
}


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
    wrong_moves: int = 0

    def verdict(self) -> "Verdict":
        text, squares, step, wrong_moves = self
        return Verdict(False, text, squares=squares, step=step, wrong_moves=wrong_moves)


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
        wrong_moves: How many moves are not allowed, or land on no free square.
        visited: The number of squares, if a sound walk leaves some out.
        completion: Of a partial tour that is right so far: `"possible"`, `"stuck"`,
            `"impossible"`, or `"unknown"` at the time limit.
        reason: Why its completion is not `"possible"`.
        walks: How many walks were checked together.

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
    wrong_moves: int = 0
    visited: int | None = None
    completion: Completion | None = None
    reason: str | None = None
    walks: int = 1

    def __bool__(self) -> bool:
        return self.valid

    def __str__(self) -> str:
        if not self.valid:
            more = f"; {self.wrong_moves:,} moves are wrong in all" * (self.wrong_moves > 1)
            return f"invalid: {self.fault}{more}"
        squares = plural(self.visited or 0, "square")
        if self.completion:
            why = f": {self.reason}" if self.reason else ""
            return f"valid so far: {squares}, {_OUTLOOKS[self.completion]}{why}"
        if self.walks > 1:
            return f"valid: {self.walks} walks"
        if self.visited:
            return f"valid: a {'closed ' * self.closed}walk of {squares}"
        return f"valid: {'a closed' if self.closed else 'an open'} tour"
