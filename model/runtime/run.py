"""What a back end is given beside the problem: a seed, workers, a deadline and a stopwatch."""

import math
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from numbers import Real
from time import monotonic, perf_counter, process_time
from typing import Any, TypeVar

from ..values import quoted, whole_number
from .loading import load

Progress = Callable[[str], None]
Item = TypeVar("Item")

LARGEST_SEED = 2**31 - 1  # CP-SAT's seed is a 32-bit integer
MOST_WORKERS = 1024
_OFF_THE_CLOCK = ("loading", "compiling")


class LimitReached(Exception):
    """A limit on time or memory ended the work before it was complete.

    `solve` answers `unknown` instead. Verbs such as `count` raise this, and never end short.

    Examples:
        >>> Run(time_limit=0).check()
        Traceback (most recent call last):
        knightstour.model.runtime.run.LimitReached: the time limit of 0 s was reached
    """


class Tally(str):
    """A line of progress that a terminal can also show as a bar."""

    done: int
    total: int


class Improvement(str):
    """A line of progress about an objective, with its figures."""

    value: float | None
    bound: float | None


class Run:
    """The settings and the clock of one job. A back end of your own is given one.

    Attributes:
        seed: Fixes every random choice.
        workers: The number of threads, or None for the engine's own choice.
        deadline: A `time.monotonic()` value; infinite when there is no time limit.
        nodes: A counter for your function's effort, which the result reports.
        parameters: The solver's own, by name.
        log: If it is set, a function that takes each line of the solver's log.

    Examples:
        >>> def give_up(problem, run):
        ...     run.check()
        ...     run.nodes += 1
        >>> solve(Board(5, 5), backend=give_up).nodes
        1
    """

    seed: int
    workers: int | None
    deadline: float
    nodes: int

    def __init__(
        self,
        *,
        seed: int = 0,
        workers: int | None = None,
        time_limit: float | None = None,
        progress: Progress | None = None,
        compiled: bool | None = None,
        parameters: Mapping[str, Any] | None = None,
        log: bool | Progress = False,
    ) -> None:
        if time_limit is not None and not (isinstance(time_limit, Real) and time_limit >= 0):
            raise ValueError(f"the time limit must be 0 or more seconds, not {quoted(time_limit)}")
        if workers is not None:
            workers = whole_number(workers, "workers", 1, MOST_WORKERS)
        if not isinstance(parameters, Mapping | None):
            raise ValueError(f"parameters must map names to values, not {quoted(parameters)}")
        self.parameters = dict(parameters or {})
        self.log = log if callable(log) else partial(print, file=sys.stderr) if log else None
        self.seed = whole_number(seed, "the seed", 0, LARGEST_SEED)
        self.workers = workers
        self.time_limit = time_limit
        self.progress = progress
        self.compiled = compiled  # None leaves it to the kernel runner
        self.nodes = 0  # a user's function may count its effort here
        self.child_seconds = 0.0  # the processor time of programs that it ran
        self.memory_limit: float | None = None  # if set, a worker's bytes are held against it
        self.peak_memory = 0
        self.interrupted = False  # set by an engine that answers Ctrl-C with its best tour so far
        self._since = perf_counter()  # `monotonic` may tick only 64 times a second
        self._phase = "solving"
        self._cpu_since, self._cpu_seconds = process_time(), 0.0
        self._timings: dict[str, float] = defaultdict(float)
        self.deadline = monotonic() + (math.inf if time_limit is None else time_limit)

    def remaining(self) -> float:
        """Seconds until the deadline."""
        return max(0.0, self.deadline - monotonic())

    def check(self) -> None:
        """Raise LimitReached if the deadline has passed."""
        if monotonic() >= self.deadline:
            raise LimitReached(self.out_of_time())

    @contextmanager
    def ending_sooner(self, seconds: float) -> Iterator[None]:
        """Within the block, the deadline keeps so many seconds back for what must follow."""
        self.deadline -= seconds
        try:
            yield
        finally:
            self.deadline += seconds

    def halved(self) -> AbstractContextManager[None]:
        """The block gets half of the time that is left."""
        return self.ending_sooner(self.remaining() / 2 if math.isfinite(self.deadline) else 0)

    def out_of_time(self) -> str:
        return f"the time limit of {self.time_limit:g} s was reached"

    def report(self, text: str) -> None:
        """Say how the work is going, if anyone asked."""
        if self.progress:
            self.progress(text)

    def load(self, module: str) -> Any:
        """Import a heavy library, off the clock."""
        with nullcontext() if module in sys.modules else self.phase("loading"):
            return load(module)

    @contextmanager
    def phase(self, name: str) -> Iterator[None]:
        """Book the time to loading, compiling, building or checking instead of to solving."""
        outer = self.switch(name)
        try:
            yield
        finally:
            self.switch(outer)

    def switch(self, phase: str) -> str:
        """Begin a phase, and return the one that it ends."""
        now, ended = perf_counter(), self._phase
        self._timings[ended] += now - self._since
        if ended in _OFF_THE_CLOCK:
            self.deadline += now - self._since
            self._cpu_since = process_time()
        elif phase in _OFF_THE_CLOCK:
            self._cpu_seconds = self._own_cpu_seconds()
        self._since, self._phase = now, phase
        return ended

    def timings(self) -> dict[str, float]:
        """Seconds so far in each phase."""
        self.switch(self._phase)
        return dict(self._timings)

    def seconds(self) -> float:
        """Seconds so far, loading and compiling left out."""
        return sum(time for phase, time in self.timings().items() if phase not in _OFF_THE_CLOCK)

    def cpu_seconds(self) -> float:
        """The processor time of those seconds, in all threads and in the programs that it ran."""
        return self._own_cpu_seconds() + self.child_seconds

    def _own_cpu_seconds(self) -> float:
        running = 0.0 if self._phase in _OFF_THE_CLOCK else process_time() - self._cpu_since
        return self._cpu_seconds + running


def watched(items: Iterable[Item], run: Run) -> Iterator[Item]:
    """The items, or LimitReached as soon as the time is up."""
    for item in items:
        run.check()
        yield item
