"""What an engine claims, and what the library answers once the claim is checked."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .problem import Problem
from .runtime import Run
from .shown import Shown
from .squares import Node
from .tour import Tour, Trail

LARGEST_REFUTED = 40_000  # squares
MOST_LITERALS = 12_000_000  # in the clauses that a proof starts from


class Status(StrEnum):
    """How a solve ended. Each member equals its name in lower case.

    Attributes:
        FOUND: There is a tour, and the checker has accepted it.
        IMPOSSIBLE: It is proved that there is none.
        UNKNOWN: The engine gave up, at a limit or a dead end.

    Examples:
        >>> solve(Board(4, 4)).status == "impossible"
        True
    """

    FOUND = "found"
    IMPOSSIBLE = "impossible"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Witness:
    """Short evidence that there is no tour, which the checker confirms by itself.

    Attributes:
        kind: The argument. `"colours"`: the counts of the two colours do not suit the ends.
            `"dead-end"`: the squares have too few moves, and cannot all be ends. `"separated"`: no
            move leads out of them. `"shortage"`: they want more moves than their neighbours can
            give. `"cut"`: without them, the rest falls into more pieces than a tour could link.
            `"no-exit"` and `"no-entry"`: directed moves lead only into them, or only out.
        squares: The squares, or nodes, that it is about. `"colours"` needs none.

    Examples:
        >>> solve(Board(3, 3)).witness
        Witness(kind='dead-end', squares=((1, 1),))
    """

    kind: str
    squares: tuple[Node, ...] = ()


@dataclass(frozen=True, eq=False)
class Outcome:
    """An engine's unchecked claim. `path` holds node numbers in visiting order, or a Trail."""

    status: Status
    path: NDArray[np.int32] | Trail | None = None
    reason: str | None = None
    witness: Witness | None = None
    nodes: int = 0
    objective: float | None = None
    bound: float | None = None
    optimal: bool | None = None
    backend: str | None = None  # the engine that answered, where one works for another
    statistics: Mapping[str, Any] = field(default_factory=dict)
    conflict: tuple[str, ...] = ()
    backtracks: int = 0
    walk: NDArray[np.int32] | None = None


OnTour = Callable[[Outcome], None]

_listeners: dict[tuple[Run, int], OnTour] = {}


@contextmanager
def listening(problem: Problem, run: Run, on_tour: OnTour) -> Iterator[None]:
    """Within the block, optimisers show each tour of this very problem as they find it."""
    _listeners[run, id(problem)] = on_tour
    try:
        yield
    finally:
        del _listeners[run, id(problem)]


def listener_of(problem: Problem, run: Run) -> OnTour | None:
    return _listeners.get((run, id(problem)))


@dataclass(frozen=True)
class Result(Shown):
    """The checked answer to a problem. With a tour it is true, and prints as that tour.

    Attributes:
        status: `found`, `impossible` or `unknown`.
        tour: The tour, if one is found.
        reason: Otherwise why not, in a sentence.
        backend: The engine that answered.
        seconds: Its time, with building and checking.
        nodes: Its effort in its own unit, such as a search's placements or a solver's branches.
        objective: The tour's value, if the problem has an objective.
        bound: A value that no tour can beat.
        optimal: Whether the tour is proved to be the best.
        witness: Confirmed evidence for `impossible`, or None if that is only an engine's word.
        statistics: A solver's own figures, by name.
        conflict: For an impossible `TourModel`, the names of rules that cannot hold together.
        problem: The problem that it answers, so that `save` and `draw` need not be told.
        backtracks: How often `dfs`, `static` or `warnsdorff` went back to try another square.
        walk: The longest walk that those or `greedy` reached, checked, if they found no tour.
        broken: The soft rules of a `TourModel` that the tour breaks.
        objectives: The value of each of its ranked objectives. `objective` is the first.
        others: A result for each of its added walks, with that walk's problem and tour.
        partitioned: Whether each square must be on exactly one of the walks.

    Examples:
        >>> result = solve(Board(5, 5), backend="warnsdorff")
        >>> len(result.tour), result.backend, result.nodes
        (25, 'warnsdorff', 24)
    """

    status: Status
    tour: Tour | None
    reason: str | None
    backend: str
    seconds: float
    nodes: int
    objective: float | None = None
    bound: float | None = None
    optimal: bool | None = None
    witness: Witness | None = None
    statistics: Mapping[str, Any] = field(default_factory=dict, compare=False)
    conflict: tuple[str, ...] = ()
    problem: Problem | None = field(default=None, compare=False, repr=False)
    backtracks: int = 0
    walk: Tour | None = None
    broken: tuple[str, ...] = ()
    objectives: tuple[float, ...] = ()
    others: tuple["Result", ...] = ()
    partitioned: bool = False

    @property
    def tours(self) -> tuple[Tour, ...]:
        """A tour for each walk, with `tour` first; or none at all."""
        return tuple(each.tour for each in (self, *self.others) if each.tour is not None)

    @property
    def problems(self) -> tuple[Problem, ...]:
        """The problem of each of the `tours`."""
        return tuple(each.problem for each in (self, *self.others) if each.problem)

    def __bool__(self) -> bool:
        return self.tour is not None

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.tours)) or f"{self.status}: {self.reason}"


def only_tour(result: Result, verb: str) -> Tour:
    """For a verb that takes a result in place of its tour."""
    if result.tour is None:
        raise ValueError(f"the result has no tour to {verb} ({result}): test it with `if result:`")
    if result.others:
        raise ValueError(f"the result has several walks: {verb} each of result.tours")
    return result.tour


@dataclass(frozen=True)
class Refutation:
    """A certificate's proof by clauses, of which the checker takes nothing on trust.

    - `cuts`: sets of squares, each of which some move of a tour must leave.
    - `steps`: the steps whose squares have variables, so that clues can be stated.
    - `proof`: the lines of a DRAT proof.
    """

    cuts: Sequence[Sequence[Node]]
    steps: Sequence[int]
    proof: Sequence[str]


Evidence = Witness | Refutation
