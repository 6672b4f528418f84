"""The one executor: processes on this machine, or a Dask cluster that the user runs."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from queue import SimpleQueue
from typing import Any

from ..model.runtime import LimitReached, Run, load
from ..model.runtime.run import MOST_WORKERS
from ..model.values import quoted, whole_number
from .worker import Died, Worker

_CONNECT_SECONDS = 5


@contextmanager
def open_executor(
    *, workers: int | None = None, scheduler: str | None = None
) -> Iterator[Executor]:
    """`workers` local processes (by default one a core), or the Dask cluster at `scheduler`.

    Leaving the block by an error or Ctrl-C abandons the tasks that are left. Local processes end
    with it, and also if this process is killed.
    """
    if scheduler is not None:
        with _client(scheduler) as client:  # closing it cancels its tasks
            yield client.get_executor(pure=False)
        return
    with _Pool(count := cores(workers)) as pool, ExitStack() as stack:
        for _ in range(count):
            pool.idle.put(stack.enter_context(closing(Worker())))
        yield pool
        pool.shutdown()


def cores(workers: int | None = None) -> int:
    """The number of workers asked for, or else of the cores that affinity and CPU quota allow."""
    if workers is not None:
        return whole_number(workers, "workers", 1, MOST_WORKERS)
    return int(load("loky").cpu_count())


@contextmanager
def losing_workers() -> Iterator[None]:
    """Around submitting tasks and taking results: lost workers or clusters raise LimitReached."""
    try:
        yield
    except Exception as error:
        dead: list[type] = [Died, BrokenExecutor]  # a worker dies at its task
        gone: list[type] = [CancelledError]  # the whole cluster goes
        if dask := sys.modules.get("distributed"):  # it is an extra, and slow to import
            dead += [dask.KilledWorker]
            gone += [dask.client.ClosedClientError, dask.comm.CommClosedError]
        if isinstance(error, tuple(dead)):
            raise LimitReached("a worker process was killed, perhaps for lack of memory") from error
        if isinstance(error, tuple(gone)):
            raise LimitReached("the workers were lost: they were stopped or restarted") from error
        raise


class _Pool(ThreadPoolExecutor):
    """Each thread hands its task to an idle worker, and waits."""

    def __init__(self, workers: int) -> None:
        super().__init__(workers)
        self.idle: SimpleQueue[Worker] = SimpleQueue()

    def submit(self, task: Callable[..., Any], /, *arguments: Any, **options: Any) -> Future[Any]:
        def hand_over() -> Any:
            worker = self.idle.get()
            try:
                return worker.call(lambda _: task(*arguments, **options), run=Run())
            finally:
                self.idle.put(worker)

        return super().submit(hand_over)


def _client(address: str) -> Any:
    try:
        distributed = load("distributed")
    except ImportError:
        raise ImportError("a scheduler needs Dask: in a clone, pip install '.[dask]'") from None
    if not address.strip():
        raise ValueError("the scheduler's address is empty: write it as tcp://HOST:8786")
    try:
        return distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ValueError(f"no Dask scheduler answers at {quoted(address)}: {error}") from None
