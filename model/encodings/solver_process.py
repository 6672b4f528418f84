"""CaDiCaL, SCIP or clingo in a process of its own, which runs the script `solver_host`.

These libraries have steps that cannot be stopped, crash when memory runs out, and print straight to
standard output. A process can be killed at the time limit, dies alone, and has its own output.
"""

import atexit
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from queue import Empty, SimpleQueue
from time import monotonic
from typing import IO, Any, Self, cast

import psutil

from ..runtime.memory import is_out_of_memory
from ..runtime.run import LimitReached, Run
from . import solver_host

_POLL = 0.05  # seconds between looks at the clock
_SHORT_JOB = 1.0  # seconds; after one, the process holds little memory, and is kept for the next
_BATCH = 5_000  # clauses or rows in one call


class _Child:
    """`news` has each line that it prints, each reply, and then None when it is gone."""

    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", solver_host.__file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        )
        self.seconds = 0.0  # of processor time, as last heard
        self.requests = cast(IO[bytes], self.process.stdin)
        self.news: SimpleQueue[str | tuple[Any, float] | None] = SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        # A reply that is cut short can raise anything.
        with suppress(Exception), cast(IO[bytes], self.process.stdout) as output:
            for line in output:
                if printed := line.removesuffix(solver_host.REPLY):
                    self.news.put(printed.decode(errors="replace").rstrip())
                if printed != line:
                    self.news.put(pickle.load(output))
        self.news.put(None)

    def end(self) -> int:
        if self.process.poll() is None:
            with suppress(psutil.Error):
                self.seconds = max(
                    self.seconds, sum(psutil.Process(self.process.pid).cpu_times()[:2])
                )
        self.process.kill()
        with suppress(OSError):
            self.requests.close()
        return self.process.wait()


_spare: dict[int, _Child] = {}  # by the process that started it: a fork must not share it


@atexit.register
def _end_the_spare() -> None:
    if child := _spare.pop(os.getpid(), None):
        child.end()


class SolverProcess:
    """One job of the solver `name`, for a `with` block. What it prints goes to the run's log."""

    def __init__(self, name: str, run: Run, *settings: object) -> None:
        self.name, self.run, self._settings = name, run, settings

    def __enter__(self) -> Self:
        with self.run.phase("loading"):
            spare = _spare.pop(os.getpid(), None)
            self._child = spare if spare and spare.process.poll() is None else _Child()
            self._ask(self.name, self._settings, on_the_clock=False)
        self._began, self._seconds_before = monotonic(), self._child.seconds
        return self

    def __exit__(self, *_: object) -> None:
        child = self._child
        self.run.child_seconds += child.seconds - self._seconds_before
        is_reusable = child.process.poll() is None and monotonic() - self._began < _SHORT_JOB
        if not is_reusable or _spare.setdefault(os.getpid(), child) is not child:
            child.end()

    def call(self, method: str, *arguments: object) -> Any:
        """The value of a method of the host's. A limit, Ctrl-C or an error ends the process."""
        self.run.check()
        return self._ask(method, arguments, on_the_clock=True)

    def feed(self, method: str, items: Iterable[object]) -> int:
        """Pass the items to a method, a list at a time, and return their number."""
        rest, number = iter(items), 0
        while batch := list(islice(rest, _BATCH)):
            self.call(method, batch)
            number += len(batch)
        return number

    def _ask(self, method: str, arguments: tuple[object, ...], on_the_clock: bool) -> Any:
        child = self._child
        try:
            with suppress(OSError):  # if it has died, its news will say so
                pickle.dump((method, arguments), child.requests)
                child.requests.flush()
            reply = self._reply(on_the_clock)
            if isinstance(reply, Exception):
                if is_out_of_memory(reply):
                    raise LimitReached(f"{self.name} ran out of memory")
                raise reply
        except BaseException:
            child.end()
            raise
        return reply

    def _reply(self, on_the_clock: bool) -> Any:
        while True:
            if on_the_clock:
                self.run.check()
            try:
                news = self._child.news.get(timeout=_POLL)
            except Empty:
                continue
            if isinstance(news, tuple):
                reply, self._child.seconds = news
                return reply
            if news is None:
                code = self._child.end()
                how = signal.strsignal(-code) if code < 0 else f"exit status {code}"
                raise LimitReached(f"{self.name} died ({how}), perhaps for lack of memory")
            if self.run.log:
                self.run.log(news)
