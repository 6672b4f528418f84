"""`count`: the exact number of tours, as independent jobs that run here or on an executor."""

import hashlib
import re
from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, wait
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice, product
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...model.checker import CheckFailed
from ...model.demands import DEMANDS, ENDS_AND_MOVES, PARTIAL
from ...model.network.arrays import build_network, node_number
from ...model.network.symmetries import lowest_alike
from ...model.problem import (
    Problem,
    ProblemLike,
    as_problem,
    demands,
    is_free_cycle,
    may_leave_out,
    possible_starts,
)
from ...model.proofs.ladder import Ladder, Rung
from ...model.quotient import NoQuotient
from ...model.runtime.run import LimitReached, Progress, Run
from ...model.squares import Node
from ...model.values import quoted, whole_number
from ...search.filters import class_symmetries, forbidden_moves
from ...search.listing import short_walks
from ...search.sweep.burnside import can_sweep, lone_squares, terms_of
from ...search.sweep.disk import AnyTable, DiskFull
from ...search.sweep.memory import Memory, MemoryFull
from ...search.sweep.order import best_order
from ...search.sweep.plan import Plan
from ...search.sweep.shards import group_words
from ...search.sweep.tables import Resources, final_count
from ..executor import cores, losing_workers
from ..files import FilePath
from .checkpoints import Checkpoint, count_in
from .cluster import Cluster, Shards, cluster_of, worker_limit
from .listing import Listing, admit_every_tour, is_tour_model

if TYPE_CHECKING:
    from ..modelling import TourModel

LARGEST = 250_000  # cells
PARTS = 8  # on an executor other than Dask's, unless told otherwise
MOST_PARTS = 100_000

# A count's name has these by node numbers; any other demand is added in words, when it is set.
_SAID = ENDS_AND_MOVES | PARTIAL | {"clues", "symmetry", "one_way", "via"}
_MEMORY = re.compile(r"\s*([0-9]{1,12}(?:\.[0-9]*)?)\s*([kmgt])(i?)b?\s*", re.IGNORECASE)
_POLL_SECONDS = 0.2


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
    """The number of tours that `tours` would yield, found without visiting them.

    The shorter side of the board decides the cost. Short walks on a wide board are counted by a
    search. A problem with magic, with several `via` squares, or with a clue between its ends is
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

    Returns:
        The exact number.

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
        from .model_tours import count_model  # loads ortools

        options = {"memory_limit": memory_limit, "checkpoint": checkpoint, "executor": executor}
        return count_model(problem, run, distinct=distinct, parts=parts, **options)
    counting = Counting(run, run.report, memory_limit, checkpoint, executor, parts, distinct)
    return counting.counts([as_problem(problem)])[0]


def memory_bytes(limit: int | str | None) -> int | None:
    """
    >>> memory_bytes("1.5 GB"), memory_bytes("2MiB")
    (1500000000, 2097152)
    """
    if isinstance(limit, str):
        size = _MEMORY.fullmatch(limit)
        if not size:
            raise ValueError(f"write the memory limit as 500MB or 4GB, not {quoted(limit)}")
        limit = int(float(size[1]) * (1024 if size[3] else 1000) ** " kmgt".index(size[2].lower()))
    return None if limit is None else whole_number(limit, "the memory limit in bytes", 1)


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
        parts, cluster = self._parts(problems), None
        if self.executor and len(problems) == 1 and self.parts is None:
            cluster = cluster_of(self.executor, self.run, memory_limit)
        if cluster and not self._is_saved(self._name(problems, parts)):  # or those parts go on
            parts = 1
        name = self._name(problems, parts)
        saved = Checkpoint(self._path(name), name, self.say)
        if parts > 1 and saved.predates_quotients and any(each.symmetry for each in problems):
            saved.sums.clear()  # such a count was a listing then, with all its tours in one part
        shares = enumerate(product(problems, range(parts)))
        jobs = [
            Job(at, problem, part, parts, self.distinct, saved.may_alternate)
            for at, (problem, part) in shares
        ]
        if self.executor and not (cluster and parts == 1):
            sums = _run_on(self.executor, jobs, self.run, memory_limit, saved)
        else:
            sums = JobRunner(self.run, Memory(memory_limit), saved, cluster).count_all(jobs)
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
        alike = dict(zip(nodes, self._stand_ins(problem, nodes), strict=True))
        problems = {}
        for node in possible_starts(problem):
            self.run.check()
            if alike[node] == node:
                problems[node] = problem.replace(start=node)
        by_start = dict(zip(problems, self.counts(list(problems.values())), strict=True))
        return {node: by_start.get(alike[node], 0) for node in nodes}

    def _stand_ins(self, problem: Problem, nodes: list[Node]) -> list[Node]:
        """For each node, the first that must have as many tours from it."""
        if is_free_cycle(problem) and not (self.distinct or may_leave_out(problem)):
            return [nodes[0]] * len(nodes)
        network = build_network(problem, self.run, from_geometry=True)
        self.run.check()
        return [nodes[alike] for alike in lowest_alike(network, self.run).tolist()]

    def _classes(self, problem: Problem, total: int) -> int:
        classes, rest = divmod(total, _symmetry_count(problem, self.run))
        if rest:
            raise CheckFailed("the counts of symmetric tours give no whole number of classes")
        return classes

    def _parts(self, problems: list[Problem]) -> int:
        if self.parts is None:
            return PARTS if self.executor and len(problems) == 1 else 1
        return whole_number(self.parts, "parts", 1, MOST_PARTS)

    def _path(self, name: str) -> Path | None:
        if self.checkpoint is not None:
            return Path(self.checkpoint)
        return self.folder and self.folder / f"{name[:16]}.checkpoint"

    def _is_saved(self, name: str) -> bool:
        path = self._path(name)
        return bool(path and path.exists() and count_in(path) == name)

    def _name(self, problems: list[Problem], parts: int) -> str:
        """A digest of all that the sums depend on. Checkpoints hold it, so it must not change."""
        digest = hashlib.sha256(b"%d" % parts)
        for problem in problems:
            admit_every_tour(problem, LARGEST)
            self.run.check()
            network = build_network(problem, self.run, from_geometry=True)
            shape = problem.board and (problem.board.rows, problem.board.cols)
            pins = network.start, network.end, network.clues
            required = sorted(map(sorted, network.required.tolist()))
            said = shape, network.size, problem.closed, problem.symmetry, pins, required
            digest.update(repr(said).encode())
            for name, value in demands(problem).items():
                if name not in _SAID:
                    digest.update(f"{name}={DEMANDS[name].kind.words(value)}".encode())
            if self.distinct or problem.strictly_open:  # these tell a forbidden move from none
                digest.update(repr((self.distinct, forbidden_moves(network).tolist())).encode())
            if network.directed or may_leave_out(problem) or problem.via:
                one_way = sorted(
                    [node_number(problem, at) for at in arc] for arc in problem.one_way
                )
                nodes = np.flatnonzero(network.optional).tolist(), network.via.tolist(), one_way
                digest.update(repr((network.directed, network.length, nodes)).encode())
            if problem.board and problem.board.wrap:
                digest.update(problem.board.wrap.encode())
            for array in (network.first, network.neighbours, *([network.squares] if shape else [])):
                digest.update(array.astype("<i4").tobytes())
        return digest.hexdigest()


@dataclass(frozen=True)
class Job:
    """One of the `parts` of a problem's tours. Each tour is in exactly one.

    With `distinct`, the parts add up to the classes times `_symmetry_count(problem)`.
    """

    number: int  # of its sum in a checkpoint
    problem: Problem
    part: int = 0
    parts: int = 1
    distinct: bool = False
    may_alternate: bool = True  # as `best_order` takes it


@dataclass(frozen=True)
class JobRunner:
    """Takes jobs in this process, or with a `cluster` leads their sweeps from here."""

    run: Run
    memory: Memory
    saved: Checkpoint
    cluster: Cluster | None = None

    def count_all(self, jobs: list[Job]) -> Generator[int]:
        progress = self.run.progress
        for number, job in enumerate(jobs):
            self.run.check()
            if progress and len(jobs) > 1:
                lead = f"sum {number + 1:,} of {len(jobs):,}"
                self.run.progress = partial(_report, progress, lead)
            if job.number not in self.saved.sums:
                with losing_workers():
                    self.saved.finished(job.number, self.count(job))
            yield self.saved.sums[job.number]

    def count(self, job: Job) -> int:
        run, saved, ladder = self.run, self.saved, Ladder(job.problem, self.run)
        if ladder.climb(Rung.SURVEY):
            return 0
        if not job.distinct and short_walks.suits(ladder.network):
            return 0 if job.part else short_walks.count_walks(ladder.network, run)
        terms = None
        if can_sweep(ladder.network, job.distinct):
            with suppress(NoQuotient):
                terms = terms_of(ladder.network, job.distinct, run)
        if terms is None:  # a listing, like a search, is not split: its first part is all of it
            listed = (
                0 if job.part else sum(map(len, Listing(job.problem, "auto", run, job.distinct)))
            )
            return listed * (_symmetry_count(job.problem, run) if job.distinct else 1)
        done, total = saved.terms_done(job.number)
        for number, (weight, quotient) in enumerate(terms[done:], done):
            resources = Resources(run, self.memory, cores(run.workers), saved.disk)
            plan = Plan(quotient, resources, best_order(quotient, run, job.may_alternate))
            plan.label = f"sweep {number + 1} of {len(terms)}: " if len(terms) > 1 else ""
            plan.lay_out()
            if job.parts > 1:
                plan.keep_part(job.part, job.parts)
            total += weight * self._cycles(plan, f"{job.number}:{plan.fingerprint()}")
            saved.term_finished(job.number, number + 1, total)
            del plan
        return total + (0 if job.part else len(lone_squares(ladder.network)))

    def _cycles(self, plan: Plan, name: str) -> int:
        table: AnyTable | Shards
        done, table = self.saved.resume(name) or (0, plan.first_table())
        if self.cluster is None:
            for turn in range(done, len(plan.steps)):
                table = plan.advance(turn, table)
                self.saved.reached(name, turn + 1, table)
            return final_count(table)
        while done < len(plan.steps):
            done, table = self.cluster.advance(plan, done, table)
            if isinstance(table, Shards):
                self._save_if_due(plan, name, done - 1, table)
            else:
                self.saved.reached(name, done, table)
        return final_count(self.cluster.fetched(table))

    def _save_if_due(self, plan: Plan, name: str, turn: int, table: Shards) -> None:
        layer = plan.layer(turn)
        size = 8 * int(group_words(layer.targets, layer.step.width, table.size, table.limbs).sum())
        if self.cluster and self.saved.is_due(size):
            try:
                self.saved.reached(name, turn + 1, self.cluster.filed(table, self.saved.disk, size))
            except DiskFull:
                self.saved.give_up("the disk is too full")


def _symmetry_count(problem: Problem, run: Run) -> int:
    """The number of different symmetries that keep the problem."""
    return len(class_symmetries(build_network(problem, run, from_geometry=True), run))


def _run_on(
    executor: Executor, jobs: list[Job], run: Run, memory_limit: int | None, saved: Checkpoint
) -> Generator[int]:
    """The sums, in order. The limits hold for each job, and the time limit for the wait too."""
    settings, cluster = (run.workers or 1, run.remaining(), memory_limit), cluster_of(executor, run)
    pending = {}
    try:
        with losing_workers():
            for job in jobs:
                run.check()
                if job.number not in saved.sums:
                    pending[executor.submit(_count_alone, job, *settings)] = job.number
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


def _report(progress: Progress, lead: str, text: str) -> None:
    progress(f"{lead}: {text}")


def _count_alone(job: Job, workers: int, time_limit: float, memory_limit: int | None) -> int:
    run = Run(workers=workers, time_limit=time_limit)
    memory = Memory(memory_limit, worker_limit())
    return JobRunner(run, memory, Checkpoint(None, "", run.report)).count(job)
