"""`tours` and `tour_batches`: every tour of a problem, lazily, and each one checked."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ...model import problem as problems
from ...model.checker.batch import LARGEST_TABLE, BatchChecker
from ...model.demands import DEMANDS, About
from ...model.network.arrays import Ints, build_network
from ...model.primitives import BASIC, ENDS_AND_MOVES
from ...model.problem import Problem, ProblemLike
from ...model.proofs.ladder import Ladder
from ...model.result import Status
from ...model.runtime import Progress, Run
from ...model.tour import Tour
from ...model.values import quoted
from ...search import listing, magic
from ...search.filters import class_symmetries, first_of_their_classes
from ...search.listing.propagation import path_batches
from ...search.listing.walks import are_short, walk_batches
from ..engines import BACKENDS, DEFAULT, extent, objection
from ..solving import answer, is_tour_model

if TYPE_CHECKING:
    from ..modelling import ModelListing, TourModel

LISTING_BACKENDS = (DEFAULT, *(name for name, backend in BACKENDS.items() if backend.search))
LARGEST = 1_000_000  # cells
_LARGEST_SMALL = 42  # squares; here a sure first tour could cost more than it saves
_JOINED = ENDS_AND_MOVES | {"strictly_open"}  # a guide need not be one of the tours


def tours(
    problem: "ProblemLike | TourModel",
    *,
    distinct: bool = False,
    backend: str = "auto",
    time_limit: float | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Iterator[Tour]:
    """A lazy iterator over every tour, each one checked.

    A closed problem that says nothing about steps gives each cycle once, or with directed moves
    once for each direction in which it can be walked. Any other gives every numbering, so a tour
    and its reverse are two. A model with several walks gives tuples, with a tour of each.

    Args:
        problem: A `Problem`, a board, a networkx graph or a `TourModel`, with no objective.
        distinct: Give one tour of each class under reversal and the turns and mirrors that keep
            the problem.
        backend: `"auto"` is by far the fastest. `"dfs"`, `"static"` and the `"warnsdorff"` back
            ends list in the order of their search.
        time_limit: Seconds, counted from this call.
        seed: Fixes the order, where the back end makes random choices.
        progress: Called now and then with a line of text.

    Raises:
        ValueError: At once, if the problem or an option cannot be honoured.
        LimitReached: From the iterator, at the time limit.

    Examples:
        >>> len(list(tours(Board(3, 4)))), len(list(tours(Board(3, 4), distinct=True)))
        (16, 3)
    """
    run = Run(seed=seed, time_limit=time_limit, progress=progress)
    return _listing(problem, backend, run, distinct).tours()


def tour_batches(
    problem: "ProblemLike | TourModel",
    *,
    distinct: bool = False,
    backend: str = "auto",
    time_limit: float | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Iterator[NDArray[np.int32]]:
    """The tours of `tours`, many to an array, for statistics and for `measure`.

    It is as lazy, and raises the same errors. An array has the shape `(tours, steps, coordinates)`.
    For a graph the shape is `(tours, steps)`, and the numbers are places in `list(problem.graph)`.
    Walks of different lengths come in different arrays.

    Args:
        problem: A `Problem`, a board, a networkx graph or a `TourModel`, with no objective.
        distinct: Give one tour of each class, as for `tours`.
        backend: As for `tours`.
        time_limit: Seconds, counted from this call.
        seed: Fixes the order, where the back end makes random choices.
        progress: Called now and then with a line of text.

    Examples:
        >>> np.concatenate(list(tour_batches(Board(3, 4)))).shape
        (16, 12, 2)
    """
    run = Run(seed=seed, time_limit=time_limit, progress=progress)
    found = _listing(problem, backend, run, distinct)
    if found.problem.board is None:
        return iter(found)
    return map(found.checker.coordinates, found)


def _listing(
    problem: "ProblemLike | TourModel", backend: str, run: Run, distinct: bool
) -> "Listing | ModelListing":
    if is_tour_model(problem):
        from ..modelling import ModelListing  # loads ortools

        return ModelListing(problem, backend, run, distinct=distinct)
    return Listing(problems.as_problem(problem), backend, run, distinct)


def admit_every_tour(problem: Problem, largest: int) -> None:
    """Refuse a problem that cannot be listed, counted or sampled."""
    if aims := [name for name in problems.demands(problem) if DEMANDS[name].about is About.AIM]:
        advice = f"drop {' and '.join(aims)} to list, count or sample"
        if problem.longest and not (problem.optional or problem.length):
            advice += ", and for walks of any length give optional=True (--optional all) instead"
        raise ValueError(f"only solve takes an objective: {advice}")
    honoured = magic.HONOURS if problem.magic else listing.HONOURS
    problems.refuse_unhonoured(honoured, problem, "list, count and sample")
    if problem.magic:
        largest = min(largest, magic.LARGEST)
    if extent(problem) > largest:
        raise ValueError(f"this job takes up to {largest:,} squares, not {extent(problem):,}")


class Listing:
    """Iterates over checked batches of node numbers. Bad input is refused before that."""

    def __init__(self, problem: Problem, backend: str, run: Run, distinct: bool = False) -> None:
        if backend not in LISTING_BACKENDS:
            names = ", ".join(LISTING_BACKENDS)
            raise ValueError(f"{quoted(backend)} is no back end that lists: choose from {names}")
        admit_every_tour(problem, LARGEST)
        in_order = BACKENDS[backend].search is not None
        if in_order and (refusal := objection(backend, problem)):
            raise ValueError(f"{refusal}; {DEFAULT} can take this")
        self.problem, self.backend, self.run = problem, backend, run
        # Long tours are checked against a graph one by one, which would set the pace.
        spare_graph = not in_order and problem.size > LARGEST_TABLE
        self.network = build_network(problem, run, from_geometry=spare_graph)
        self.checker = BatchChecker(problem, run)
        self.symmetries = class_symmetries(self.network, run) if distinct else None
        self.reason: str | None = None  # why there is no tour, if that is known at the outset

    def __iter__(self) -> Iterator[Ints]:
        backend, batches = BACKENDS[self.backend], self._fastest()
        if backend.search:
            search = backend.loaded(backend.search)(self.network, self.run)
            batches = (path[None] for path in search.paths())
        for paths in batches:
            if self.symmetries:
                paths = first_of_their_classes(self.network, paths, self.symmetries, self.run)
            if len(paths):
                yield self.checker.check(paths, self.backend)

    def tours(self) -> Iterator[Tour]:
        return (self.checker.tour(path) for paths in self for path in paths)

    def _fastest(self) -> Iterator[Ints]:
        problem, guide = self.problem, None
        ladder = Ladder(problem, self.run, self.network)
        if problem.size <= _LARGEST_SMALL and self.network.suits(_JOINED):
            # A tour spares the slower proofs.
            guide = self.run.load("knightstour.search.join.engine").join_cycles(ladder).path
        if guide is None and (proof := ladder.climb()):
            self.reason = proof.reason
            return
        if problem.magic:
            engine = self.run.load("knightstour.search.magic.engine")
            yield from engine.magic_batches(self.network, self.run)
            return
        is_small = problem.size <= _LARGEST_SMALL or are_short(self.network)
        if not is_small and not objection(DEFAULT, problem):
            # A first tour keeps the search from getting lost on a large board.
            first = answer(problem, DEFAULT, self.run)
            if first.status is Status.IMPOSSIBLE:
                self.reason = first.reason
                return
            if first.tour:
                guide = np.array([self.checker.numbers[node] for node in first.tour])
        has_clues = self.network.clues and self.network.suits(BASIC)
        if problems.may_leave_out(problem) or has_clues or self.network.may_begin_anywhere:
            yield from walk_batches(self.network, self.run)
        else:
            yield from path_batches(self.network, self.run, guide)
