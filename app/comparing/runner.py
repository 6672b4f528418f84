"""Turns jobs into rows, one after another or spread over an executor."""

import inspect
import threading
import uuid
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import contextmanager
from dataclasses import replace
from time import monotonic

from ...model.runtime.run import Progress, Run
from ..backends.users import UserFunction
from ..executor import losing_workers
from ..worker import GRACE, Died, Overdue, Worker
from .backends import ComparedBackend, PickledFunction, source_checksum
from .measurement import Conditions, Job, Measurement, failure, measure_ours, measure_users
from .rows import RunStatus

_BATCH_SECONDS = 0.2  # a worker hands its rows over this often, or after each longer run
_LARGEST_BATCH = 256
_ASSUMED_WORKERS = 64  # of an executor that is not ours
_IDLE_SECONDS = 5  # an executor's process keeps its runner this long for the next batch


class Runner:
    """Makes runs. A user's function has a worker of its own, so a hang or a crash costs one run."""

    def __init__(self, conditions: Conditions, notice: Progress | None = None) -> None:
        self.conditions, self.notice = conditions, notice
        self._workers: dict[str, Worker] = {}

    def load(self, backend: ComparedBackend) -> ComparedBackend:
        """Load a user's function now, so that a mistyped name is bad input and not a row."""
        if backend.function is None:
            return backend
        worker = self._workers[backend.name] = Worker()
        try:
            source = worker.call(_load, backend.function, run=Run())
        except (Died, Overdue) as stop:
            raise ValueError(f"cannot load {backend.engine}: it {_fate(stop)}") from None
        return replace(backend, source=backend.source or source)

    def measure(self, job: Job) -> Measurement:
        backend, conditions = job.backend, self.conditions
        if backend.program:  # it goes to a worker anyway
            program = replace(backend.program, name=backend.name)
            return measure_users(job, conditions, program, conditions.run(job))
        if backend.function is None:
            return measure_ours(job, conditions, self.notice)
        if backend.name not in self._workers:
            self.load(backend)
        worker, run = self._workers[backend.name], conditions.run(job)
        light = Job(job.case, replace(backend, function=replace(backend.function, pickled=b"")))
        try:
            return worker.call(_measure_loaded, light, conditions, run=run, grace=GRACE)
        except (Died, Overdue) as stop:
            del self._workers[backend.name]
            status: RunStatus = "crashed" if isinstance(stop, Died) else "timeout"
            return Measurement(
                failure(job, conditions, run, status, f"{backend.name} {_fate(stop)}")
            )

    def close(self) -> None:
        while self._workers:
            self._workers.popitem()[1].close()


def _fate(stop: Died | Overdue) -> str:
    if isinstance(stop, Died):
        return f"ended its process ({stop})"
    return "did not return in time, and was stopped"


_function: UserFunction  # in a worker: the one that it has loaded


def _load(pickled: PickledFunction, run: Run) -> str | None:
    """Returns the checksum of the function's module."""
    global _function
    with run.phase("loading"):
        try:
            _function = pickled.load()
        except Exception as error:
            raise ValueError(str(error)) from None
    return source_checksum(inspect.getmodule(_function))


def _measure_loaded(job: Job, conditions: Conditions, run: Run) -> Measurement:
    return measure_users(job, conditions, _function, run)


class Batch:
    """A task for an executor. Dask would look inside a list or a dataclass, and not inside this."""

    def __init__(self, comparison: str, jobs: list[Job], conditions: Conditions) -> None:
        self.comparison, self.jobs, self.conditions = comparison, jobs, conditions

    def __call__(self) -> list[Measurement]:
        """The rows of the first few jobs. Those that it has no time for are sent out again."""
        rows, until = [], monotonic() + _BATCH_SECONDS
        with _cached_runner(self.comparison, self.conditions) as runner:
            for job in self.jobs:
                rows.append(runner.measure(job))
                if monotonic() > until:
                    break
        return rows


_idle: dict[tuple[str, int], tuple[Runner, threading.Timer]] = {}


@contextmanager
def _cached_runner(comparison: str, conditions: Conditions) -> Iterator[Runner]:
    """A worker is never told that a comparison is over, so an idle runner closes by itself."""
    key = comparison, threading.get_ident()

    def take() -> Runner:
        runner, timer = _idle.pop(key, None) or (Runner(conditions), None)
        if timer:
            timer.cancel()
        return runner

    runner = take()
    try:
        yield runner
    finally:
        timer = threading.Timer(_IDLE_SECONDS, lambda: take().close())
        timer.daemon = True
        _idle[key] = runner, timer
        timer.start()


def distribute(
    jobs: list[Job], conditions: Conditions, executor: Executor
) -> Generator[Measurement, None, None]:
    """Rows as they finish. Batches grow while runs are quick, and shrink when they are slow."""
    comparison, waiting, size = uuid.uuid4().hex, deque(jobs), 1
    running: dict[Future[list[Measurement]], list[Job]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < 2 * (conditions.workers or _ASSUMED_WORKERS):
                batch = [waiting.popleft() for _ in range(min(size, len(waiting)))]
                with losing_workers():
                    running[executor.submit(Batch(comparison, batch, conditions))] = batch
            done = wait(running, return_when=FIRST_COMPLETED).done
            for future in sorted(done, key=_has_failed):  # rows that did arrive are saved first
                with losing_workers():
                    rows = future.result()
                waiting.extendleft(reversed(running.pop(future)[len(rows) :]))
                size = min(2 * len(rows), _LARGEST_BATCH)
                yield from rows
    finally:
        for future in running:
            future.cancel()


def _has_failed(future: Future[list[Measurement]]) -> bool:
    return future.cancelled() or future.exception() is not None
