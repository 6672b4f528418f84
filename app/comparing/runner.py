"""Turns jobs into rows, one after another or spread over an executor."""

import threading
import uuid
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import contextmanager
from dataclasses import replace
from time import monotonic

from ...model.runtime.run import Progress
from ..executor import losing_workers
from .backends import ComparedBackend
from .measurement import Conditions, Job, Measurement, measure_ours, measure_users
from .sandbox import Sandbox

_BATCH_SECONDS = 0.2  # a worker hands its rows over this often, or after each longer run
_LARGEST_BATCH = 256
_ASSUMED_WORKERS = 64  # of an executor that is not ours
_IDLE_SECONDS = 5  # a worker keeps its sandboxes this long for the next batch


class Runner:
    """Makes runs in this process, and keeps a sandbox for each function of the user's."""

    def __init__(self, conditions: Conditions, notice: Progress | None = None) -> None:
        self.conditions, self.notice = conditions, notice
        self._sandboxes: dict[str, Sandbox] = {}

    def load(self, backend: ComparedBackend) -> ComparedBackend:
        """Load a user's function now, so that a mistyped name is bad input and not a row."""
        if backend.function is None:
            return backend
        source = self._sandbox(backend).open()
        return replace(backend, source=backend.source or source)

    def measure(self, job: Job) -> Measurement:
        if program := job.backend.program:  # it has a process of its own anyway
            return measure_users(job, self.conditions, replace(program, name=job.backend.name))
        if job.backend.function is None:
            return measure_ours(job, self.conditions, self.notice)
        return self._sandbox(job.backend).measure(job, self.conditions)

    def close(self) -> None:
        for sandbox in self._sandboxes.values():
            sandbox.close()

    def _sandbox(self, backend: ComparedBackend) -> Sandbox:
        if backend.name not in self._sandboxes:
            self._sandboxes[backend.name] = Sandbox(backend)
        return self._sandboxes[backend.name]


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
