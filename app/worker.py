"""The one child process that a limit can kill: for solvers, users' functions, programs and pools.

Such code may have steps that cannot be stopped, crash when memory runs out, and print straight to
standard output. A process can be killed, dies alone, and has an output of its own.

It is a plain subprocess, since `multiprocessing` runs the user's script again, and refuses to start
from a pool or a Dask worker. It reads jobs from standard input, and ends when that closes, with all
that it started. Its standard output has lines of text, and after each `_MARK` a pickled message.
"""

import atexit
import ctypes
import inspect
import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from time import monotonic
from typing import IO, Any, TypeVar, cast

import psutil

from ..model.runtime import LimitReached, Run
from ..model.runtime.memory import in_bytes, is_out_of_memory

Value = TypeVar("Value")
Message = tuple[str, Any]  # its kind, and its content

GRACE = 0.5  # seconds past the time limit, for a job that should notice it by itself
_PATIENCE = 300  # seconds for anything off the clock, such as importing the user's module
_POLL = 0.04  # seconds between looks at memory and output; on Windows, Ctrl-C ends no wait
_LARGEST_SPARE = 250 * 2**20  # bytes that an idle worker may hold on to
_MOST_SWEEPS = 20  # over processes that start others while they are being killed
_PR_SET_CHILD_SUBREAPER = 36

_MARK = b"\0\n"
_BOOT = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class Overdue(LimitReached):
    """The worker was killed at the time limit."""


class Died(LimitReached):
    """The worker ended in the middle of a job. The message says how."""


class Worker:
    """Does one job at a time. What it prints goes to standard error, or else to the run's log."""

    def __init__(self, prints_to_log: bool = False) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-c", _BOOT, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT if prints_to_log else None,
            start_new_session=True,  # Ctrl-C is for us
        )
        self._requests = cast(IO[bytes], self._process.stdin)
        self._inbox: SimpleQueue[Message] = SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def call(self, job: Callable[..., Value], *arguments: Any, run: Run, grace: float = 0) -> Value:
        (value,) = self.stream(job, *arguments, run=run, grace=grace)
        return cast(Value, value)

    def stream(
        self, job: Callable[..., Any], *arguments: Any, run: Run, grace: float = 0
    ) -> Iterator[Any]:
        """What `job(*arguments, run)` yields, or else the one value that it returns.

        The job has a copy of the run, whose phases, progress, log and processor time come back.
        So does its error. The deadline and Ctrl-C end the worker, as does leaving the rest unread.
        """
        names = "seed", "workers", "time_limit", "compiled", "parameters"
        settings = {name: getattr(run, name) for name in names}
        listeners = [name for name in ("progress", "log") if getattr(run, name)]
        request = job, arguments, (settings, listeners, run.remaining())
        with run.phase("loading"):
            try:
                pickled = run.load("cloudpickle").dumps(request)
                with suppress(OSError, ValueError):  # if it has ended, the inbox will say so
                    pickle.dump(pickled, self._requests)
                    self._requests.flush()
                error = yield from self._follow(run, grace, is_host=job is supervise)
            except BaseException:
                self.close()
                raise
        if error:
            raise error

    def is_reusable(self) -> bool:
        """Whether it still runs, and holds no more memory than an idle worker may."""
        with suppress(psutil.Error):
            memory = int(psutil.Process(self._process.pid).memory_info().rss)
            return self._process.poll() is None and memory <= _LARGEST_SPARE
        return False

    def close(self) -> int:
        """End the process and all that it started, and return its exit status."""
        if self._process.returncode is None:
            _kill_descendants(self._process.pid)
            _kill_group(self._process.pid)
        with suppress(OSError):
            self._requests.close()
        return self._process.wait()

    def _follow(
        self, run: Run, grace: float, is_host: bool
    ) -> Generator[Any, None, Exception | None]:
        """The memory of a program's host is not the program's."""
        due, uncounted, look = monotonic() + _PATIENCE, None, monotonic() + _POLL
        while True:
            if monotonic() >= look:
                _weigh(_family(self._process.pid)[is_host:] if run.memory_limit else [], run)
                look = monotonic() + _POLL
            match self._next_message(due):
                case "value", value:
                    yield value
                case "progress", line:
                    run.report(line)
                case "log", line if run.log:
                    run.log(line)
                case "phase", (phase, uncounted):
                    run.switch(phase)
                    is_timed = phase in ("building", "solving")
                    due = run.deadline + grace if is_timed else monotonic() + _PATIENCE
                case "done", (error, cpu_seconds):
                    run.child_seconds += cpu_seconds
                    _weigh([psutil.Process(self._process.pid)][is_host:], run)
                    return cast(Exception | None, error)
                case ("overdue" | "gone") as end, _:
                    if uncounted is not None:
                        run.child_seconds += max(0, _cpu_seconds(self._process.pid) - uncounted)
                    if end == "overdue":
                        loading = f"loading took over {_PATIENCE} s"
                        raise Overdue(loading if run.remaining() else run.out_of_time())
                    self._inbox.put(("gone", None))  # for any later job
                    with suppress(subprocess.TimeoutExpired):  # its pipe closes just before it ends
                        self._process.wait(1)
                    raise Died(ending(self.close()))

    def _next_message(self, due: float) -> Message:
        if (left := due - monotonic()) <= 0:
            return "overdue", None
        with suppress(Empty):
            return self._inbox.get(timeout=min(left, _POLL))
        return "nothing", None

    def _listen(self) -> None:
        # A message that is cut short can raise anything.
        with suppress(Exception), cast(IO[bytes], self._process.stdout) as output:
            for line in output:
                if printed := line.removesuffix(_MARK):
                    self._inbox.put(("log", printed.decode(errors="replace").rstrip()))
                if printed != line:
                    self._inbox.put(pickle.load(output))
        self._inbox.put(("gone", None))


def ending(code: int) -> str:
    """An exit status in words."""
    return str(signal.strsignal(-code)) if code < 0 else f"exit status {code}"


# Solvers and programs share workers. These are the idle ones, by our process: a fork has its own.
_spares: dict[int, list[Worker]] = defaultdict(list)


def in_worker(engine: Callable[..., Value]) -> Callable[..., Value]:
    """An engine of `model.encodings`, with a worker as the host of its solver."""

    def hosted(*arguments: Any, **options: Any) -> Value:
        _spares[os.getpid()].append(_take_spare())  # a new one starts while the model is built
        return engine(*arguments, host=on_spare, **options)

    return hosted


def on_spare(
    name: str, job: Callable[..., Any], *arguments: Any, run: Run, grace: float = 0
) -> Iterator[Any]:
    """`Worker.stream` on a shared worker. `name` is blamed if that dies."""
    run.check()
    with run.phase("loading"):
        worker = _take_spare()
    try:
        yield from worker.stream(job, *arguments, run=run, grace=grace)
    except Died as how:
        raise Died(f"{name} died ({how}), perhaps for lack of memory") from None
    except Exception as error:
        worker.close()  # a solver that has failed may be in any state
        if is_out_of_memory(error):
            raise LimitReached(f"{name} ran out of memory") from None
        raise
    if worker.is_reusable():
        _spares[os.getpid()].append(worker)
    else:
        worker.close()


def _take_spare() -> Worker:
    with suppress(IndexError):
        while not (worker := _spares[os.getpid()].pop()).is_reusable():
            worker.close()
        return worker
    return Worker(prints_to_log=True)


@atexit.register
def _end_spares() -> None:
    for worker in _spares.pop(os.getpid(), []):
        worker.close()


def _kill_descendants(pid: int) -> None:
    killed: set[psutil.Process] = set()
    for _ in range(_MOST_SWEEPS):
        if not (found := set(_family(pid)[1:]) - killed):
            return
        for process in found:
            _kill_group(process.pid)
        killed |= found


def _kill_group(pid: int) -> None:
    """A process, and the group that it leads, if any."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
    with suppress(psutil.Error):
        psutil.Process(pid).kill()


def _family(pid: int) -> list[psutil.Process]:
    """A process, and then its descendants."""
    with suppress(psutil.Error):
        head = psutil.Process(pid)
        return [head, *head.children(recursive=True)]
    return []


def _weigh(processes: list[psutil.Process], run: Run) -> None:
    with suppress(psutil.Error):
        run.peak_memory = max(run.peak_memory, sum(each.memory_info().rss for each in processes))
    if run.memory_limit and run.peak_memory > run.memory_limit:
        raise LimitReached(f"the memory limit of {in_bytes(int(run.memory_limit))} was reached")


def children_seconds() -> float:
    """The processor time of our children that have ended. Windows does not keep it."""
    if sys.platform == "win32":
        return 0.0
    import resource

    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _cpu_seconds(pid: int) -> float:
    seconds = 0.0
    for process in _family(pid):
        with suppress(psutil.Error):
            seconds += sum(process.cpu_times()[:4])  # its own, and its ended children's
    return seconds


class _RelayedRun(Run):
    """The worker's copy of a run."""

    def __init__(
        self, send: Callable[..., None], settings: dict[str, Any], listeners: list[str], left: float
    ) -> None:
        relays: dict[str, Any] = {name: partial(send, name) for name in listeners}
        super().__init__(**settings, **relays)
        self.deadline, self._send = monotonic() + left, send
        self._announce("solving")

    def switch(self, phase: str) -> str:
        ended = super().switch(phase)
        if phase != ended:
            self._announce(phase)
        return ended

    def _announce(self, phase: str) -> None:
        """With the processor time that is not this run's, in case we are killed."""
        self._send("phase", (phase, sum(os.times()[:4]) - self.cpu_seconds()))


def serve() -> None:
    """The worker's side. A job finds nothing to read, and what it prints goes to standard error."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    if sys.platform == "linux":  # orphans become our children, even those that leave the session
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    inbox: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        with suppress(Exception):
            while True:
                inbox.put(pickle.load(requests))
        _leave()  # even in the middle of a hang

    def send(kind: str, content: object) -> None:
        try:
            replies.write(_MARK + pickle.dumps((kind, content)))
            replies.flush()
        except BrokenPipeError:
            _leave()

    threading.Thread(target=listen, daemon=True).start()
    while True:
        _do(inbox.get(), send)


def _do(request: bytes, send: Callable[..., None]) -> None:
    run = None
    try:
        job, arguments, terms = pickle.loads(request)
        run = _RelayedRun(send, *terms)
        made = job(*arguments, run)
        for value in made if inspect.isgenerator(made) else [made]:
            send("value", value)
        send("done", (None, run.cpu_seconds()))
    except Exception as error:
        error.add_note("In the worker:\n" + "".join(traceback.format_tb(error.__traceback__)))
        sent = MemoryError() if is_out_of_memory(error) else error  # a pickle loses its cause
        send("done", (sent, run.cpu_seconds() if run else 0.0))


def supervise(
    words: list[str], place: dict[str, Any], streams: Path, must_stop: Callable[[], bool], run: Run
) -> int | None:
    """A job: a program's exit status, or None if it was stopped. All that it starts ends with it.

    It reads the file `in` of `streams`, and writes `out` and `err` there.
    """
    with (
        run.phase("loading"),
        (streams / "in").open("rb") as stdin,
        (streams / "out").open("wb") as stdout,
        (streams / "err").open("wb") as stderr,
    ):
        before = children_seconds()
        with run.phase("solving"):
            process = subprocess.Popen(
                words, stdin=stdin, stdout=stdout, stderr=stderr, process_group=0, **place
            )
            waiter = threading.Thread(target=process.wait)  # a wait with a timeout would be late
            waiter.start()
            while waiter.is_alive() and run.remaining() and not must_stop():
                waiter.join(min(_POLL, run.remaining()))
        code = process.returncode
        _kill_group(process.pid)
        waiter.join()
        with suppress(ChildProcessError):  # what it left behind has become our children
            while True:
                if os.waitpid(-1, os.WNOHANG) == (0, 0):
                    _kill_descendants(os.getpid())
                    os.wait()
        run.child_seconds = children_seconds() - before
    return code


def _leave() -> None:
    _kill_descendants(os.getpid())
    _kill_group(os.getpid())
