"""Runs a user's function in a process of its own, where a hang or a crash costs only one run.

This is a plain subprocess: a Dask worker may not start a pool, and a script is not run again.

The child reads the function and then jobs from standard input. It answers the function with a
_Ready, and each job with a _Started and then its Measurement; in between it sends the seconds that
are left whenever the clock starts again, and None whenever it stops.
"""

import inspect
import math
import os
import pickle
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import replace
from queue import Empty, SimpleQueue
from time import perf_counter
from typing import IO, Any, NamedTuple

import cloudpickle
import psutil

from ...model.runtime.run import Run
from .backends import ComparedBackend, source_checksum
from .measurement import Conditions, Job, Measurement, measure_users
from .rows import RunStatus

_GRACE = 0.5  # seconds past the time limit, for a function to notice it
_PATIENCE = 300  # seconds for anything off the clock, such as importing the user's module

_GONE = object()
_BOOT = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class _Ready(NamedTuple):
    source: str | None = None  # the checksum of the function's module
    fault: str | None = None


class _Started(NamedTuple):
    time_limit: float
    cpu_seconds: float  # so far


class _Stopped(Exception):
    """The process gave no answer, and has been ended."""

    def __init__(self, status: RunStatus, how: str, seconds: float, cpu_seconds: float) -> None:
        super().__init__(how)
        self.status, self.seconds, self.cpu_seconds = status, seconds, cpu_seconds


class Sandbox:
    """The process starts when it is first needed, and again after it has been ended."""

    def __init__(self, backend: ComparedBackend) -> None:
        self.backend = backend
        self._process: subprocess.Popen[bytes] | None = None
        self._inbox: SimpleQueue[Any] = SimpleQueue()

    def open(self) -> str | None:
        """Load the function, or raise ValueError. Returns the checksum of its source."""
        self._process = process = subprocess.Popen(
            [sys.executable, "-c", _BOOT, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # Ctrl-C is for the parent
        )
        self._inbox = inbox = SimpleQueue[Any]()  # the last process may still write to the old one

        def listen() -> None:
            assert process.stdout
            _relay(process.stdout, inbox)
            inbox.put(_GONE)

        threading.Thread(target=listen, daemon=True).start()
        try:
            ready: _Ready = self._ask(self.backend.function)
        except _Stopped as stop:
            raise ValueError(f"cannot load {self.backend.engine}: it {stop}") from None
        if ready.fault is not None:
            self.close()
            raise ValueError(ready.fault)
        return ready.source

    def measure(self, job: Job, conditions: Conditions) -> Measurement:
        if self._process is None:
            self.open()
        bare = replace(job.backend, function=None)  # it is there already
        try:
            made: Measurement = self._ask((Job(job.case, bare), conditions))
        except _Stopped as stop:
            findings = {"reason": f"{bare.name} {stop}", "cpu_seconds": stop.cpu_seconds}
            timings = {"solving": stop.seconds}
            return Measurement(conditions.row(job, stop.status, timings, **findings))
        return made

    def close(self) -> int | None:
        """End the process, and return its exit status."""
        process, self._process = self._process, None
        if process is None or process.stdin is None:
            return None
        if process.returncode is None:
            _kill_tree(process.pid)
        with suppress(OSError):
            process.stdin.close()
        return process.wait()

    def _ask(self, request: object) -> Any:
        assert self._process
        assert self._process.stdin
        with suppress(OSError):  # if it has died, the inbox will say so
            _send(self._process.stdin, cloudpickle.dumps(request))
        began, cpu_before, patience = None, math.inf, float(_PATIENCE)
        while True:
            try:
                message = self._inbox.get(timeout=min(patience, threading.TIMEOUT_MAX))
            except Empty:
                message = Empty
            if message is Empty or message is _GONE:
                seconds = perf_counter() - began if began else 0.0
                cpu_seconds = max(0.0, _tree_seconds(self._process.pid) - cpu_before)
                raise _Stopped(*self._stop(message is Empty), seconds, round(cpu_seconds, 7))
            if isinstance(message, Measurement | _Ready):
                return message
            if isinstance(message, _Started):
                began, cpu_before, message = perf_counter(), message.cpu_seconds, message.time_limit
            patience = _PATIENCE if message is None else message + _GRACE

    def _stop(self, hung: bool) -> tuple[RunStatus, str]:
        if hung:
            self.close()
            return "timeout", "did not return in time, and was stopped"
        assert self._process
        with suppress(subprocess.TimeoutExpired):  # its pipes close just before it ends
            self._process.wait(1)
        code = self.close() or 0
        how = signal.strsignal(-code) if code < 0 else f"exit status {code}"
        return "crashed", f"ended its process ({how})"


def serve() -> None:
    """The child's side."""
    requests, replies = _take_over_the_pipes()
    inbox: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        _relay(requests, inbox)
        _kill_tree(os.getpid())  # even in the middle of a hang

    class WatchedRun(Run):
        def __init__(self, **settings: Any) -> None:
            limit = math.inf if settings["time_limit"] is None else settings["time_limit"]
            _send(replies, _Started(limit, sum(os.times()[:4])))
            super().__init__(**settings)

        def switch(self, phase: str) -> str:
            ended = super().switch(phase)
            if phase != ended:
                _send(replies, self.remaining() if phase in ("building", "solving") else None)
            return ended

    threading.Thread(target=listen, daemon=True).start()
    pickled = pickle.loads(inbox.get())
    try:
        function = pickled.load()
    except Exception as error:
        _send(replies, _Ready(fault=str(error)))
        return
    _send(replies, _Ready(source_checksum(inspect.getmodule(function))))
    while True:
        job, conditions = pickle.loads(inbox.get())
        _send(replies, measure_users(job, conditions, function, WatchedRun))


def _take_over_the_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """What the function prints then goes to standard error, and it finds nothing to read."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, replies


def _send(stream: IO[bytes], message: object) -> None:
    pickle.dump(message, stream)
    stream.flush()


def _relay(stream: IO[bytes], inbox: SimpleQueue[Any]) -> None:
    """Pass messages on until the other side is gone."""
    with stream, suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            inbox.put(pickle.load(stream))


def _tree(pid: int) -> list[psutil.Process]:
    """A process, and before it those that it started."""
    with suppress(psutil.Error):
        head = psutil.Process(pid)
        return [*head.children(recursive=True), head]
    return []


def _tree_seconds(pid: int) -> float:
    seconds = 0.0
    for process in _tree(pid):
        with suppress(psutil.Error):
            seconds += sum(process.cpu_times()[:4])  # its own, and its ended children's
    return seconds


def _kill_tree(pid: int) -> None:
    for process in _tree(pid):
        with suppress(psutil.Error):
            process.kill()
