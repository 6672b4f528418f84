"""Makes runs, on equal terms for every back end: one after another, or spread over an executor."""

import inspect
import math
import platform
import re
import shlex
import threading
import uuid
import zlib
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, lru_cache, partial
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple, cast

import psutil

from ...model.board import Board
from ...model.graph import Graph, board_graph
from ...model.network.arrays import LARGEST_FROM_GRAPH, build_network
from ...model.problem import Problem
from ...model.result import Result
from ...model.runtime import LimitReached, Progress, Run
from ...model.runtime.memory import collector_paused
from ...model.runtime.run import Improvement
from ...model.tour import Tour, pieces
from ..backends.users import UserFunction, UsersFault, users_answer
from ..engines import objection
from ..executor import cores, losing_workers
from ..formats.json_format import json_value
from ..modelling import solve_model
from ..saving import save
from ..solving import answer, ruling
from ..worker import GRACE, Died, Overdue, Worker, children_seconds
from .backends import ComparedBackend, checksum
from .cases import Case
from .rows import PHASES, Key, Row, RunStatus, Start, Value, file_word, origin, sense

_PACKAGES = ("knightstour", "numpy", "networkx", "numba", "ortools", "python-sat", "clingo")
_SOLVERS = {"cpsat": "ortools", "mip": "ortools", "sat": "python-sat", "asp": "clingo"}
_FATES: dict[type, tuple[RunStatus, str]] = {
    Died: ("crashed", "{name} ended its process ({how})"),
    Overdue: ("timeout", "{name} did not return in time, and was stopped"),
    LimitReached: ("unknown", "{how}"),
}
_NO_FILE = "<dynamic-code>"  # where cloudpickle says that a function is from

_BATCH_SECONDS = 0.2  # a worker hands its rows over this often, or after each longer run
_LARGEST_BATCH = 256
_ASSUMED_WORKERS = 64  # of an executor that is not ours
_IDLE_SECONDS = 5  # an executor's process keeps its runner this long for the next batch

# A log travels with its row, so that runs made side by side do not mix their lines.
Measurement = tuple[Row, Sequence[str]]
Heard = list[tuple[float, Improvement]]  # each value and bound, with its time


class Job(NamedTuple):
    """One run to be made. All but the case and the back end is the same for every run."""

    case: Case
    backend: ComparedBackend
    time_limit: float | None
    threads: int
    workers: int | None  # the number of runs made side by side, if it is known
    keeps_log: bool = False
    memory_limit: int | None = None
    keep: Path | None = None  # the folder for its tour and its outputs

    @property
    def start(self) -> Start:
        case = self.case
        return case.start if case.problem.board or case.start is None else repr(case.start)

    @property
    def key(self) -> Key:
        """The key of the row to come."""
        return self.case.name, self.case.fingerprint, self.start, self.case.seed, self.backend.name

    @property
    def kept_as(self) -> str | None:
        run = f"{self.case.stem} by {file_word(self.backend.name)} seed {self.case.seed}"
        return str(self.keep / run) if self.keep else None

    def is_done_by(self, row: Row) -> bool:
        """Whether a saved row with this key was made on the same conditions."""
        parameters = json_value(self.backend.parameters)
        wanted = self.time_limit, self.threads, self.backend.source, parameters
        is_alike = (row.time_limit, row.threads, row.source, row.parameters) == wanted
        return is_alike and row.memory_limit == self.memory_limit

    def new_run(self) -> Run:
        """Kernels are compiled at once, so that no run is interpreted."""
        run = Run(
            seed=self.case.seed,
            workers=self.threads,
            time_limit=self.time_limit,
            compiled=True,
            parameters=self.backend.parameters,
        )
        run.memory_limit = self.memory_limit or math.inf
        return run

    def row(self, run: Run | None, status: RunStatus, reason: str | None, **findings: Any) -> Row:
        """A job that was refused has no run, and took no time."""
        timings, cpu_seconds = (run.timings(), round(run.cpu_seconds(), 7)) if run else ({}, None)
        case, backend, problem = self.case, self.backend, self.case.problem
        on_the_clock = sum(time for phase, time in timings.items() if phase not in PHASES[:2])
        return Row(
            problem=case.name,
            start=self.start,
            seed=case.seed,
            backend=backend.name,
            status=status,
            seconds=round(on_the_clock, 7),
            reason=reason,
            cpu_seconds=cpu_seconds,
            aim=case.aim,
            source=backend.source,
            squares=problem.size,
            rows=problem.board.rows if problem.board else None,
            cols=problem.board.cols if problem.board else None,
            layers=problem.board.sides[:-2] if problem.board else (),
            holes=case.holes,
            fingerprint=case.fingerprint,
            time_limit=self.time_limit,
            threads=self.threads,
            parameters=json_value(backend.parameters) if backend.parameters else {},
            timings={phase: round(timings.get(phase, 0.0), 7) for phase in PHASES},
            environment=environment(self.workers),
            date=datetime.now(UTC).isoformat(timespec="seconds"),
            solver=_solver(backend),
            memory_limit=self.memory_limit,
            peak_memory=run.peak_memory or None if run else None,
            **{"engine": backend.engine, **findings},
        )


def is_from_here(row: Row) -> bool:
    return origin(row.environment) == origin(environment(None))


def refereed(row: Row, job: Job) -> Row:
    """In the comparison's own process: the referee rules, and a cluster's row names its driver."""
    if row.environment != environment(job.workers):
        row = replace(row, environment={**row.environment, "driver": origin(environment(None))})
    if not (job.backend.loader or job.backend.program) or row.status == "found":
        return row
    status, reason = ruling(job.case.posed(), row.backend, row.status, row.reason or "")
    return replace(row, status=status, reason=reason)


class Runner:
    """Makes runs. A user's function has a worker of its own, so a hang or a crash costs one run."""

    def __init__(self) -> None:
        self._workers: dict[str, Worker] = {}

    def load(self, backend: ComparedBackend) -> ComparedBackend:
        """Load a user's function now, so that a mistyped name is bad input and not a row."""
        if backend.loader is None:
            return backend
        worker = self._workers[backend.name] = Worker()
        try:
            source = worker.call(_load, backend.loader, run=Run())
        except (Died, Overdue) as stop:
            fate = _FATES[type(stop)][1].format(name="it", how=stop)
            raise ValueError(f"cannot load {backend.engine}: {fate}") from None
        return replace(backend, source=backend.source or source)

    def measure(self, job: Job, notice: Progress | None = None) -> Measurement:
        backend = job.backend
        if job.case.model and (backend.program or backend.loader):
            return job.row(None, "unsupported", f"{backend.name} cannot take a TourModel"), ()
        if backend.program:  # it goes to a worker anyway
            return _measure(job, job.new_run(), replace(backend.program, keep=job.kept_as))
        if backend.loader is None and job.memory_limit is None:
            with collector_paused():  # a pass over all the rows so far would be some run's worst
                return _measure(job, job.new_run(), None, notice)
        if backend.name not in self._workers:
            self.load(backend)
        light = job._replace(backend=replace(backend, loader=None))  # the worker has the function
        worker = self._workers[backend.name] = self._workers.get(backend.name) or Worker()
        run = job.new_run()
        try:
            row, log = worker.call(_measure_loaded, light, run=run, grace=GRACE)
        except LimitReached as stop:
            del self._workers[backend.name]
            status, fate = _FATES[type(stop)]
            return job.row(run, status, fate.format(name=backend.name, how=stop)), ()
        return replace(row, peak_memory=run.peak_memory), log

    def close(self) -> None:
        while self._workers:
            self._workers.popitem()[1].close()


_function: UserFunction | None = None  # in a worker: the one that it has loaded


def _load(loader: Callable[[], UserFunction], run: Run) -> str | None:
    """Returns the checksum of the function's module."""
    global _function
    with run.phase("loading"):
        try:
            _function = loader()
        except Exception as error:
            raise ValueError(str(error)) from None
    return checksum(inspect.getmodule(_function))


def _measure_loaded(job: Job, run: Run) -> Measurement:
    return _measure(job, run, _function)


def _measure(
    job: Job, run: Run, function: UserFunction | None, notice: Progress | None = None
) -> Measurement:
    """One run in this process: of a user's function or program, or else of our own engine."""
    backend = job.backend
    log: list[str] = []
    heard: Heard = []

    def hear(text: str) -> None:
        if isinstance(text, Improvement):
            heard.append((run.seconds(), text))
        elif notice and text.startswith("compiling"):  # drawing any other line would be timed
            notice(text)

    with run.phase("loading"):
        problem = job.case.posed()
        if not backend.program:
            _prebuild_graph(problem, for_a_user=function is not None)
        run.progress = hear if job.case.aim or notice else None
        run.log = log.append if job.keeps_log and (function or backend.takes_settings) else None
    try:
        result = _answer(problem, job, function, run)
    except UsersFault as fault:
        return job.row(run, fault.status, str(fault).replace(_NO_FILE, backend.file)), log
    except ValueError as error:  # the table's refusal, or a limit of the engine's own
        return job.row(None, "unsupported", objection(backend.engine, problem) or str(error)), log
    except MemoryError:
        return job.row(run, "unknown", "the memory ran out"), log
    if run.interrupted:
        raise KeyboardInterrupt
    status: RunStatus = result.status.value
    reason = result.reason
    # A late answer is a time-out, but for a best tour so far, which is due at the limit.
    late = not run.remaining() and monotonic() - run.timings().get("checking", 0) >= run.deadline
    stopped = run.time_limit is not None and reason == run.out_of_time()  # by a solver's own clock
    if (late or stopped) and result.objective is None:
        status, reason = "timeout", run.out_of_time()
    run.switch("loading")  # a large tour takes a while to hash and to keep
    row = job.row(
        run,
        status,
        reason,
        nodes=int(result.nodes),
        objective=result.objective,
        bound=result.bound,
        optimal=result.optimal,
        statistics=json_value(result.statistics) if result.statistics else {},
        engine=result.backend if function is None else backend.engine,
        tour_hash=_hash(result.tour) if result.tour else None,
    )
    if result.tour and job.keep:
        save(result.tour, f"{job.kept_as}.json", problem=problem)
    return _traced(row, heard), log


def _hash(tour: Tour) -> int:
    parts = (part.tobytes() for part in pieces(tour)) if tour.board else [repr([*tour]).encode()]
    return sum(map(zlib.crc32, parts)) % 2**32


def _solver(backend: ComparedBackend) -> str | None:
    if backend.program:
        return shlex.join(backend.program.words)
    package = _SOLVERS.get(backend.engine.partition("-")[0], "knightstour")
    return None if backend.source else f"{package} {environment(None).get(package)}"


def _answer(problem: Problem, job: Job, function: UserFunction | None, run: Run) -> Result:
    backend = job.backend
    if job.case.model:
        return solve_model(job.case.model, backend.engine, run)
    if function is None:
        return answer(problem, backend.engine, run)
    before = children_seconds()
    try:
        return users_answer(problem, function, backend.name, run)
    finally:
        if not backend.program:  # which counts its own, without its worker
            run.child_seconds = children_seconds() - before


def _traced(row: Row, heard: Heard) -> Row:
    if row.aim is None or row.status == "impossible":
        return row
    tightest = row.objective if row.bound is None else row.bound
    news = [(round(at, 7), line.value, line.bound) for at, line in heard]
    trace, value, bound = [], None, None
    for at, told_value, told_bound in [*news, (row.seconds, row.objective, row.bound)]:
        before = value, bound
        if row.objective is not None:
            value = _better(value, told_value, row.objective, sense(row))
        bound = _better(bound, told_bound, tightest, -sense(row))
        if (value, bound) != before:
            trace.append((at, value, bound))
    return replace(row, trace=tuple(trace))


def _better(best: Value, figure: Value, last: Value, sign: int) -> Value:
    """A stage may report less than an earlier one, or for a narrower problem more than the last."""
    if figure is None or not math.isfinite(figure):
        return best
    is_possible = last is None or sign * figure >= sign * last
    is_better = best is None or sign * figure < sign * best
    return cast(Value, json_value(figure)) if is_possible and is_better else best


def _prebuild_graph(problem: Problem, for_a_user: bool) -> None:
    """Keep the first back end from paying for a graph that the others then find in the cache.

    A graph that our engines share is built ahead, for all; a larger one is kept for none.
    """
    if problem.board and problem.size > LARGEST_FROM_GRAPH:
        board_graph.cache_clear()
        return
    if problem.board:
        _prebuild_arrays(problem.board, board_graph(problem.board))
    else:
        build_network(problem, Run())
    if for_a_user:
        _ = problem.graph  # the problem builds one of its own on first use


@lru_cache(maxsize=1)
def _prebuild_arrays(board: Board, graph: Graph) -> None:
    """They are cached with the graph, so once for each graph is enough."""
    build_network(Problem(board), Run())


@cache
def environment(workers: int | None) -> dict[str, Any]:
    info = Path("/proc/cpuinfo")  # on Linux, `platform` knows only the architecture
    model = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    facts = {
        "processor": model[1] if model else platform.processor() or platform.machine(),
        "cores": cores(),
        "memory_gb": round(psutil.virtual_memory().total / 2**30, 1),
        "system": platform.platform(),
        "workers": workers,
        "python": platform.python_version(),
    }
    for package in _PACKAGES:
        with suppress(PackageNotFoundError):  # an extra may be missing
            facts[package] = version(package)
    return facts


def distribute(jobs: list[Job], executor: Executor) -> Generator[Measurement, None, None]:
    """Rows as they finish. Batches grow while runs are quick, and shrink when they are slow."""
    comparison, waiting, size = uuid.uuid4().hex, deque(jobs), 1
    running: dict[Future[list[Measurement]], list[Job]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < 2 * (jobs[0].workers or _ASSUMED_WORKERS):
                batch = [waiting.popleft() for _ in range(min(size, len(waiting)))]
                with losing_workers():  # Dask would look inside arguments, but not a partial
                    running[executor.submit(partial(_measure_batch, comparison, batch))] = batch
            done = wait(running, return_when=FIRST_COMPLETED).done
            # Rows that did arrive are saved first.
            for future in sorted(done, key=lambda each: each.cancelled() or bool(each.exception())):
                with losing_workers():
                    rows = future.result()
                waiting.extendleft(reversed(running.pop(future)[len(rows) :]))
                size = min(2 * len(rows), _LARGEST_BATCH)
                yield from rows
    finally:
        for future in running:
            future.cancel()


_idle: dict[tuple[str, int], tuple[Runner, threading.Timer]] = {}


def _measure_batch(comparison: str, jobs: list[Job]) -> list[Measurement]:
    """The rows of the first few jobs. Those that it has no time for are sent out again.

    An executor's process is never told that a comparison is over, so its runner closes by itself.
    """
    key = comparison, threading.get_ident()

    def take() -> Runner:
        runner, timer = _idle.pop(key, None) or (Runner(), None)
        if timer:
            timer.cancel()
        return runner

    runner, until = take(), monotonic() + _BATCH_SECONDS
    try:
        return [runner.measure(job) for job in jobs if job is jobs[0] or monotonic() <= until]
    finally:
        timer = threading.Timer(_IDLE_SECONDS, lambda: take().close())
        timer.daemon = True
        _idle[key] = runner, timer
        timer.start()
