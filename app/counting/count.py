"""`count` and `sample`: the exact number of tours, and uniform draws from that number.

A count is a sum of independent jobs, which run here or on an executor.
"""

import random
from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, wait
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice, pairwise, product
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...model.checker import CheckFailed
from ...model.checker.batch import BatchChecker
from ...model.network.arrays import NONE, Ints, Network, build_network
from ...model.network.symmetries import lowest_alike
from ...model.problem import (
    Problem,
    ProblemLike,
    as_problem,
    is_free_cycle,
    may_leave_out,
    possible_starts,
)
from ...model.proofs.ladder import Ladder, Rung
from ...model.quotient import NoQuotient, Quotient
from ...model.runtime import LimitReached, Progress, Run, watched
from ...model.runtime.memory import memory_bytes
from ...model.squares import Node
from ...model.tour import Tour
from ...model.values import whole_number
from ...search.filters import class_symmetries
from ...search.listing import walks
from ...search.sweep.burnside import can_sweep, lone_squares, terms_of
from ...search.sweep.memory import Memory, MemoryFull
from ...search.sweep.order import ORDERS
from ...search.sweep.plan import Plan
from ...search.sweep.tables import Disk, Resources, final_count
from ...search.sweep.unranking import Draw, Sampler
from ..executor import cores, losing_workers
from ..files import FilePath
from ..solving import is_tour_model
from .checkpoints import Checkpoint, Count, count_in, fingerprint, named_count
from .cluster import Cluster, cluster_of, worker_limit
from .listing import Listing, admit_every_tour

if TYPE_CHECKING:
    from ..modelling import TourModel

LARGEST = 250_000  # cells
PARTS = 8  # on an executor other than Dask's, unless told otherwise
MOST_PARTS = 100_000
MOST_STEPS = 50_000_000  # of all the tours of one sample

_POLL_SECONDS = 0.2
_SPARE_DRAWS = 50


def count(
    problem: "ProblemLike | TourModel",
    *,
    distinct: bool = False,
    time_limit: float | None = None,
    workers: int | None = None,
    memory_limit: int | str | None = None,
    checkpoint: FilePath | None = None,
    executor: Executor | None = None,
    parts: int | None = None,
    progress: Progress | None = None,
) -> int:
    """The exact number of tours that `tours` would yield, found without visiting them.

    The shorter side of the board decides the cost. Short walks on a wide board are counted by a
    search. A problem with magic, with squares in a given order, or with a clue between its ends is
    counted by listing, and so is a `TourModel`.

    Args:
        problem: A `Problem`, a board, a networkx graph or a `TourModel`, with no objective.
        distinct: Count the classes under reversal and the turns and mirrors that keep the problem.
        time_limit: Seconds.
        workers: Threads; by default one a core, or on an executor one a task.
        memory_limit: Bytes, or text such as `"4GB"`; by default most of what is free. Larger
            tables go to disk: beside the checkpoint, or else in the temporary folder.
        checkpoint: A file to save to now and then, and to resume from. It is removed at the end.
        executor: Where to run. The workers of a Dask cluster share every step of one sweep. Any
            other executor gets independent parts.
        parts: Split the count into so many independent parts, which repeat some work.
        progress: Called now and then with a line of text.

    Raises:
        ValueError: If the problem or an option cannot be honoured, or the checkpoint belongs to
            another count.
        LimitReached: If time, memory or disk runs out, or the workers are lost.

    Examples:
        >>> closed = Problem(Board(6, 6), closed=True)
        >>> count(closed), count(closed, distinct=True), count(Board(5, 5))
        (9862, 1245, 1728)
    """
    run = Run(workers=workers, time_limit=time_limit, progress=progress)
    if is_tour_model(problem):
        from ..modelling import count_model  # loads ortools

        options = {"memory_limit": memory_limit, "checkpoint": checkpoint, "executor": executor}
        return count_model(problem, run, distinct=distinct, parts=parts, **options)
    counting = Counting(run, run.report, memory_limit, checkpoint, executor, parts, distinct)
    return counting.counts([as_problem(problem)])[0]


@dataclass(frozen=True)
class Counting:
    """How to count. With no `checkpoint`, one is kept in the `folder`, if there is one."""

    run: Run
    say: Progress
    memory_limit: int | str | None = None
    checkpoint: FilePath | None = None
    executor: Executor | None = None
    parts: int | None = None
    distinct: bool = False
    folder: Path | None = None

    def counts(self, problems: list[Problem]) -> list[int]:
        return list(self.each_count(problems))

    def each_count(self, problems: list[Problem]) -> Iterator[int]:
        """In order, each as soon as it is known. They share one checkpoint."""
        memory_limit = memory_bytes(self.memory_limit)
        for problem in problems:
            admit_every_tour(problem, LARGEST)
        cluster = cluster_of(self.executor, self.run, memory_limit)
        whole, leads = self._division(problems, cluster)
        saved, parts = Checkpoint(self.say, self._path(whole), whole), whole.parts
        jobs = [
            Job(problem, number, part, parts, self.distinct, saved.order)
            for number, (problem, part) in enumerate(product(problems, range(parts)))
        ]
        if self.executor and not leads:
            sums = _sums_on(self.executor, jobs, self.run, memory_limit, saved)
        else:
            sums = _sums_here(jobs, self.run, Memory(memory_limit), saved, cluster)
        try:
            with closing(sums):
                for problem in problems:
                    total = sum(islice(sums, parts))
                    yield self._classes(problem, total) if self.distinct and total else total
        except (LimitReached, KeyboardInterrupt) as stop:
            saved.stopped(" with a higher memory limit" if isinstance(stop, MemoryFull) else "")
            raise
        saved.discard()

    def counts_by_start(self, problem: Problem) -> dict[Node, int]:
        """The count from each square. Squares that are bound to have the same share one sweep."""
        admit_every_tour(problem, LARGEST)
        if problem.start is not None:
            raise ValueError("counting from all starts needs a problem with no start of its own")
        nodes = list(problem.board or problem.graph)
        # For each node, the first that must have as many tours from it.
        if is_free_cycle(problem) and not (self.distinct or may_leave_out(problem)):
            alike = dict.fromkeys(nodes, nodes[0])
        else:
            network = build_network(problem, self.run, from_geometry=True)
            self.run.check()
            lowest = lowest_alike(network, self.run)
            alike = {node: nodes[first] for node, first in zip(nodes, lowest.tolist(), strict=True)}
        starts = [node for node in possible_starts(problem) if alike[node] == node]
        problems = [problem.replace(start=node) for node in watched(starts, self.run)]
        by_start = dict(zip(starts, self.counts(problems), strict=True))
        return {node: by_start.get(alike[node], 0) for node in nodes}

    def _classes(self, problem: Problem, total: int) -> int:
        classes, rest = divmod(total, _symmetry_count(problem, self.run))
        if rest:
            raise CheckFailed("the counts of symmetric tours give no whole number of classes")
        return classes

    def _division(self, problems: list[Problem], cluster: Cluster | None) -> tuple[Count, bool]:
        """The count with its parts, and whether the cluster shares its sweeps instead."""
        in_parts = partial(named_count, problems, distinct=self.distinct, run=self.run)
        if self.parts is not None:
            return in_parts(whole_number(self.parts, "parts", 1, MOST_PARTS)), False
        if not self.executor or len(problems) > 1:
            return in_parts(1), False
        split = in_parts(PARTS)
        path = self._path(split)
        has_begun = path and path.exists() and count_in(path) == split.name
        return (in_parts(1), True) if cluster and not has_begun else (split, False)

    def _path(self, whole: Count) -> Path | None:
        if self.checkpoint is not None:
            return Path(self.checkpoint)
        return self.folder and self.folder / f"{whole.name[:16]}.checkpoint"


@dataclass(frozen=True)
class Job:
    """One of the `parts` of a problem's tours. Each tour is in exactly one.

    With `distinct`, the parts add up to the classes times `_symmetry_count(problem)`.
    """

    problem: Problem
    number: int = 0  # of its sum in a checkpoint
    part: int = 0
    parts: int = 1
    distinct: bool = False
    order: str = "alternating"  # one of the sweep's `ORDERS`

    def sum(
        self, run: Run, memory: Memory, saved: Checkpoint, cluster: Cluster | None = None
    ) -> int:
        """Worked out in this process, which with a `cluster` leads the sweeps."""
        ladder = Ladder(self.problem, run)
        if ladder.climb(Rung.SURVEY):
            return 0
        network = ladder.network
        # A search or a listing is not split: its first part is all of it.
        if not self.distinct and walks.are_short(network):
            return 0 if self.part else walks.count_walks(network, run)
        terms = None
        if can_sweep(network, self.distinct):
            with suppress(NoQuotient):
                terms = terms_of(network, self.distinct, run)
        if terms is None:
            if self.part:
                return 0
            listed = sum(map(len, Listing(self.problem, "auto", run, self.distinct)))
            return listed * (_symmetry_count(self.problem, run) if self.distinct else 1)
        resources = Resources(run, memory, cores(run.workers), saved.disk)
        done, total = saved.terms_done(self.number)
        for number, (weight, quotient) in enumerate(terms[done:], done):
            with _reported_as("sweep", number, len(terms), run):
                total += weight * self._cycles(quotient, resources, saved, cluster)
            saved.term_finished(self.number, number + 1, total)
        return total + (0 if self.part else len(lone_squares(network)))

    def _cycles(
        self, quotient: Quotient, resources: Resources, saved: Checkpoint, cluster: Cluster | None
    ) -> int:
        plan = Plan(quotient, resources, ORDERS[self.order](quotient, resources.run))
        if self.parts > 1:
            plan.keep_part(self.part, self.parts)
        name = f"{self.number}:{fingerprint(plan)}"
        done, table = saved.resume(name) or (0, plan.first_table())
        tables = cluster.sweep(plan, done, table, saved) if cluster else plan.sweep(done, table)
        for done, table in tables:
            saved.reached(name, done, table)
        return final_count(table)


def _symmetry_count(problem: Problem, run: Run) -> int:
    """The number of different symmetries that keep the problem."""
    return len(class_symmetries(build_network(problem, run, from_geometry=True), run))


def _sums_here(
    jobs: list[Job], run: Run, memory: Memory, saved: Checkpoint, cluster: Cluster | None
) -> Generator[int]:
    for job in watched(jobs, run):
        if job.number not in saved.sums:
            with losing_workers(), _reported_as("sum", job.number, len(jobs), run):
                saved.finished(job.number, job.sum(run, memory, saved, cluster))
        yield saved.sums[job.number]


def _sums_on(
    executor: Executor, jobs: list[Job], run: Run, memory_limit: int | None, saved: Checkpoint
) -> Generator[int]:
    """The sums, in order. The limits hold for each job, and the time limit for the wait too."""
    settings, cluster = (run.workers or 1, run.remaining(), memory_limit), cluster_of(executor, run)
    pending = {}
    try:
        with losing_workers():
            for job in watched(jobs, run):
                if job.number not in saved.sums:
                    pending[executor.submit(_sum_alone, job, *settings)] = job.number
            for job in jobs:
                while job.number not in saved.sums:
                    run.check()
                    run.report(f"{len(jobs) - len(pending):,} of {len(jobs):,} sums done")
                    done = wait(pending, _POLL_SECONDS, FIRST_COMPLETED).done
                    # A lost job must not cost the sums that came with it.
                    for future in sorted(done, key=lambda f: f.cancelled() or bool(f.exception())):
                        saved.finished(pending.pop(future), future.result())
                    if cluster and not done:
                        cluster.threads()
                yield saved.sums[job.number]
    finally:
        for future in pending:
            future.cancel()


def _sum_alone(job: Job, workers: int, time_limit: float, memory_limit: int | None) -> int:
    run = Run(workers=workers, time_limit=time_limit)
    return job.sum(run, Memory(memory_limit, worker_limit()), Checkpoint(run.report))


@contextmanager
def _reported_as(what: str, number: int, among: int, run: Run) -> Iterator[None]:
    """Within the block, a line of progress says which of several it is about."""
    progress = run.progress
    if progress and among > 1:
        run.progress = lambda text: progress(f"{what} {number + 1:,} of {among:,}: {text}")
    try:
        yield
    finally:
        run.progress = progress


def sample(
    problem: ProblemLike,
    number: int = 1,
    *,
    seed: int = 0,
    time_limit: float | None = None,
    workers: int | None = None,
    memory_limit: int | str | None = None,
    progress: Progress | None = None,
) -> list[Tour]:
    """Draw `number` tours, with replacement: each tour that `tours` yields is equally likely.

    The tours are checked, and there are none if the problem has none. It costs about as much as
    `count` and raises the same errors, so ask for all the tours in one call.

    Args:
        problem: A `Problem`, a board or a networkx graph, with no objective.
        number: How many tours to draw, up to 50 million steps in all.
        seed: It alone fixes the result.
        time_limit: Seconds.
        workers: Threads; by default one a core.
        memory_limit: As for `count`. Larger tables go to the temporary folder.
        progress: Called now and then with a line of text.

    Examples:
        >>> [tour.closed for tour in sample(Problem(Board(6, 6), closed=True), 3)]
        [True, True, True]
    """
    if is_tour_model(problem):
        raise ValueError("sample cannot honour a TourModel: draw from the list of its tours")
    run = Run(seed=seed, workers=workers, time_limit=time_limit, progress=progress)
    checker, batches = sampled_paths(as_problem(problem), number, memory_limit, run)
    return [checker.tour(path) for paths in batches for path in paths]


def sampled_paths(
    problem: Problem, number: int, memory_limit: int | str | None, run: Run
) -> tuple[BatchChecker, list[Ints]]:
    """The sample as checked rows of node numbers, in order. A batch's rows have one length."""
    admit_every_tour(problem, LARGEST)
    number = whole_number(number, "the number of tours", 0, MOST_STEPS // problem.size)
    limit, chance = memory_bytes(memory_limit), random.Random(run.seed)
    network, paths = build_network(problem, run), None
    if not number or Ladder(problem, run, network).climb(Rung.SURVEY):
        paths = np.empty((0, problem.size), np.int32)
    elif can_sweep(network) and not walks.are_short(network):
        with suppress(NoQuotient):
            resources = Resources(run, Memory(limit), cores(run.workers), Disk())
            paths = _from_sweep(network, number, chance, resources)
    if paths is None:
        paths = _from_listing(problem, partial(_ranks, chance, number), run)
    checker, lengths = BatchChecker(problem, run), (paths != NONE).sum(axis=1)
    firsts = np.flatnonzero(np.diff(lengths, prepend=0)).tolist()
    batches = (paths[low:high, : lengths[low]] for low, high in pairwise([*firsts, len(paths)]))
    return checker, [checker.check(batch, "sample") for batch in watched(batches, run)]


def _ranks(chance: random.Random, number: int, total: int) -> list[int]:
    return [chance.randrange(total) for _ in range(number)]


def _from_sweep(network: Network, number: int, chance: random.Random, resources: Resources) -> Ints:
    """Where draws can be rejected, more are made than are needed: each round sweeps anew."""
    sampler, most = Sampler(network, resources), MOST_STEPS // network.size
    draws = 2 * number + _SPARE_DRAWS if sampler.rejects else number
    paths = sampler.draw(partial(_ranks, chance, min(draws, most)))
    if not len(paths):
        run, job = resources.run, Job(network.problem)
        if not (sampler.rejects and job.sum(run, resources.memory, Checkpoint(run.report))):
            return paths
    while len(paths) < number:
        draws *= 4
        paths = np.concatenate([paths, sampler.draw(partial(_ranks, chance, min(draws, most)))])
    return paths[:number]


def _from_listing(problem: Problem, draw: Draw, run: Run) -> Ints:
    """List the tours once to count them, and again to pick those that were drawn."""
    listing = Listing(problem, "auto", run)
    total = sum(map(len, listing))
    if not total:
        return np.empty((0, problem.size), np.int32)
    ranks = np.array(draw(total))
    by_rank = np.argsort(ranks)
    ranks, drawn, passed = ranks[by_rank], np.full((len(ranks), problem.size), NONE, np.int32), 0
    for paths in listing:
        low, high = np.searchsorted(ranks, [passed, passed + len(paths)])
        drawn[by_rank[low:high], : paths.shape[1]] = paths[ranks[low:high] - passed]
        passed += len(paths)
    return drawn
