"""Makes one run, on equal terms for every back end, and writes it down as a row."""

import gc
import platform
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from time import monotonic, perf_counter
from typing import Any, NamedTuple, cast

import psutil

from ...model.graph import board_graph
from ...model.network.arrays import LARGEST_FROM_GRAPH, build_network
from ...model.problem import Problem, aim
from ...model.result import Result
from ...model.runtime.run import Progress, Run
from ..backends.table import objection
from ..backends.users import FunctionFailed, UserFunction, WrongTour, users_answer
from ..executor import cores
from ..json_values import json_value
from ..solving import answer
from .backends import ComparedBackend
from .cases import Case
from .rows import PHASES, Aim, Key, Row, RunStatus, Start

_PACKAGES = ("knightstour", "numpy", "networkx", "numba", "ortools")
_EXTRAS = ("python-sat", "clingo")


class Job(NamedTuple):
    case: Case
    backend: ComparedBackend

    @property
    def start(self) -> Start:
        case = self.case
        return case.start if case.problem.board or case.start is None else repr(case.start)

    @property
    def key(self) -> Key:
        """The key of the row to come."""
        return self.case.name, self.case.fingerprint, self.start, self.case.seed, self.backend.name


class Measurement(NamedTuple):
    """A log travels with its row, so that runs made side by side do not mix their lines."""

    row: Row
    log: Sequence[str] = ()


@dataclass(frozen=True)
class Conditions:
    """What is the same for every run."""

    time_limit: float | None
    threads: int
    workers: int | None
    keeps_logs: bool

    def settings(self, job: Job, log: list[str] | None) -> dict[str, Any]:
        """Arguments for a Run. Kernels are compiled at once, so that no run is interpreted."""
        return {
            "seed": job.case.seed,
            "workers": self.threads,
            "time_limit": self.time_limit,
            "compiled": True,
            "parameters": job.backend.parameters,
            "log": log.append if self.keeps_logs and log is not None else False,
        }

    def row(self, job: Job, status: RunStatus, timings: dict[str, float], **findings: Any) -> Row:
        case, backend, problem = job.case, job.backend, job.case.problem
        on_the_clock = sum(timings.values()) - sum(timings.get(phase, 0) for phase in PHASES[:2])
        return Row(
            problem=case.name,
            start=job.start,
            seed=case.seed,
            backend=backend.name,
            status=status,
            seconds=round(on_the_clock, 7),
            aim=cast(Aim, term.removeprefix("minimize=")) if (term := aim(problem)) else None,
            source=backend.source,
            squares=problem.size,
            rows=problem.board.rows if problem.board else None,
            cols=problem.board.cols if problem.board else None,
            layers=problem.board.sides[:-2] if problem.board else (),
            holes=case.holes,
            fingerprint=case.fingerprint,
            time_limit=self.time_limit,
            threads=self.threads,
            parameters=json_value(backend.parameters),
            timings={phase: round(timings.get(phase, 0.0), 7) for phase in PHASES},
            environment=_environment(self.workers),
            **{"engine": backend.engine, **findings},
        )


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A pass over all the rows so far takes long enough to become some run's worst case."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_collector_paused()
def measure_ours(job: Job, conditions: Conditions, notice: Progress | None = None) -> Measurement:
    problem, backend = job.case.posed(), job.backend.engine
    if refusal := objection(backend, problem):
        return Measurement(conditions.row(job, "unsupported", {}, reason=refusal))
    loading = _prebuild_graph(problem)
    log: list[str] = []
    run = Run(
        **conditions.settings(job, log if job.backend.takes_settings else None), progress=notice
    )
    try:
        result = answer(problem, backend, run)
    except ValueError as error:  # a limit of the engine's own, which the table does not know
        return Measurement(conditions.row(job, "unsupported", {}, reason=str(error)), log)
    except MemoryError:
        row = conditions.row(job, "unknown", _timings(run, loading), reason="the memory ran out")
        return Measurement(row, log)
    if run.interrupted:
        raise KeyboardInterrupt
    return Measurement(_judged(job, conditions, result, run, loading), log)


def measure_users(
    job: Job, conditions: Conditions, function: UserFunction, kind: type[Run]
) -> Measurement:
    problem = job.case.posed()
    loading = _prebuild_graph(problem, for_a_user=True)
    log: list[str] = []
    run = kind(**conditions.settings(job, log))
    try:
        result = users_answer(problem, function, job.backend.engine, run)
    except (WrongTour, FunctionFailed) as error:
        status: RunStatus = "wrong" if isinstance(error, WrongTour) else "error"
        return Measurement(
            conditions.row(job, status, _timings(run, loading), reason=str(error)), log
        )
    return Measurement(_judged(job, conditions, result, run, loading), log)


def _prebuild_graph(problem: Problem, for_a_user: bool = False) -> float:
    """Keep the first back end from paying for a graph that the others then find in the cache.

    A graph that our engines share is built ahead, for all; a larger one is kept for none.
    Returns the seconds that this took.
    """
    began = perf_counter()
    if problem.board and problem.size > LARGEST_FROM_GRAPH:
        board_graph.cache_clear()
    else:
        build_network(problem, Run())
        if for_a_user:
            _ = problem.graph  # the problem builds one of its own on first use
    return perf_counter() - began


def _timings(run: Run, loading: float) -> dict[str, float]:
    timings = run.timings()
    return {**timings, "loading": timings.get("loading", 0.0) + loading}


def _judged(job: Job, conditions: Conditions, result: Result, run: Run, loading: float) -> Row:
    """A late answer is a time-out, but for a best tour so far, which is due at the limit."""
    timings = _timings(run, loading)
    status: RunStatus = result.status.value
    reason = result.reason
    late = monotonic() - timings.get("checking", 0.0) >= run.deadline
    stopped = run.time_limit is not None and reason == run.out_of_time()  # by a solver's own clock
    if (late or stopped) and result.objective is None:
        status, reason = "timeout", run.out_of_time()
    return conditions.row(
        job,
        status,
        timings,
        reason=reason,
        nodes=int(result.nodes),
        objective=result.objective,
        bound=result.bound,
        optimal=result.optimal,
        statistics=json_value(result.statistics),
        engine=result.backend,
    )


@cache
def _environment(workers: int | None) -> dict[str, Any]:
    """`workers` is the number of runs made side by side, if it is known."""
    facts = {
        "processor": _processor(),
        "cores": cores(),
        "memory_gb": round(psutil.virtual_memory().total / 2**30, 1),
        "system": platform.platform(),
        "workers": workers,
        "python": platform.python_version(),
        **{package: version(package) for package in _PACKAGES},
    }
    for package in _EXTRAS:
        with suppress(PackageNotFoundError):
            facts[package] = version(package)
    return facts


def _processor() -> str:
    info = Path("/proc/cpuinfo")  # on Linux, `platform` knows only the architecture
    model = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    return model[1] if model else platform.processor() or platform.machine()
