"""Makes one run, on equal terms for every back end, and writes it down as a row."""

import math
import platform
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple, cast

import psutil

from ...model.board import Board
from ...model.graph import Graph, board_graph
from ...model.network.arrays import LARGEST_FROM_GRAPH, build_network
from ...model.problem import Problem, aim
from ...model.result import Result
from ...model.runtime.memory import collector_paused
from ...model.runtime.run import Improvement, Progress, Run
from ..backends.users import UserFunction, UsersFault, users_answer
from ..engines import objection
from ..executor import cores
from ..json_values import json_value
from ..solving import answer
from ..worker import children_seconds
from .backends import ComparedBackend
from .cases import Case
from .rows import PHASES, Aim, Key, Row, RunStatus, Start, sense

_PACKAGES = ("knightstour", "numpy", "networkx", "numba", "ortools")
_EXTRAS = ("python-sat", "clingo")
_NO_FILE = "<dynamic-code>"  # where cloudpickle says that a function is from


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

    def run(self, job: Job) -> Run:
        """Kernels are compiled at once, so that no run is interpreted."""
        return Run(
            seed=job.case.seed,
            workers=self.threads,
            time_limit=self.time_limit,
            compiled=True,
            parameters=job.backend.parameters,
        )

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


@collector_paused()  # a pass over all the rows so far would become some run's worst case
def measure_ours(job: Job, conditions: Conditions, notice: Progress | None = None) -> Measurement:
    backend, run = job.backend.engine, conditions.run(job)
    problem, log, heard = _prepare(job, conditions, run, notice)
    try:
        result = answer(problem, backend, run)
    except ValueError as error:  # the table's refusal, or a limit of the engine's own
        refusal = objection(backend, problem) or str(error)
        return Measurement(conditions.row(job, "unsupported", {}, reason=refusal), log)
    except MemoryError:
        return Measurement(failure(job, conditions, run, "unknown", "the memory ran out"), log)
    if run.interrupted:
        raise KeyboardInterrupt
    return Measurement(_traced(_judged(job, conditions, result, run), heard), log)


def measure_users(
    job: Job, conditions: Conditions, function: UserFunction, run: Run
) -> Measurement:
    backend, before = job.backend, children_seconds()
    problem, log, heard = _prepare(job, conditions, run)
    try:
        try:
            result = users_answer(problem, function, backend.name, run)
        finally:
            if not backend.program:  # which counts its own, without its worker
                run.child_seconds = children_seconds() - before
    except UsersFault as fault:
        reason = str(fault).replace(_NO_FILE, backend.file or "your code")
        return Measurement(failure(job, conditions, run, fault.status, reason), log)
    row = _judged(job, conditions, replace(result, backend=backend.engine), run)
    return Measurement(_traced(row, heard), log)


def failure(job: Job, conditions: Conditions, run: Run, status: RunStatus, reason: str) -> Row:
    return conditions.row(job, status, reason=reason, **_spent(run))


Heard = list[tuple[float, Improvement]]


def _prepare(
    job: Job, conditions: Conditions, run: Run, notice: Progress | None = None
) -> tuple[Problem, list[str], Heard]:
    """The problem, and lists that take the run's log, and each value and bound with its time."""
    log: list[str] = []
    heard: Heard = []

    def hear(text: str) -> None:
        if isinstance(text, Improvement):
            heard.append((run.seconds(), text))
        elif notice:
            notice(text)

    with run.phase("loading"):
        problem = job.case.posed()
        if not job.backend.program:
            _prebuild_graph(problem, for_a_user=job.backend.function is not None)
        run.progress = hear if aim(problem) else notice
        run.log = log.append if conditions.keeps_logs and job.backend.takes_settings else None
    return problem, log, heard


def _traced(row: Row, heard: Heard) -> Row:
    if row.aim is None or row.status == "impossible":
        return row
    times = [*(round(at, 7) for at, _ in heard), row.seconds]
    values = [line.value if row.objective is not None else None for _, line in heard]
    bounds = [line.bound for _, line in heard]
    tightest = row.objective if row.bound is None else row.bound
    states = zip(
        _best_so_far([*values, row.objective], row.objective, sense(row)),
        _best_so_far([*bounds, row.bound], tightest, -sense(row)),
        strict=True,
    )
    firsts: dict[tuple[float | None, float | None], float] = {}
    for at, state in zip(times, states, strict=True):
        firsts.setdefault(state, at)
    firsts.pop((None, None), None)
    return replace(row, trace=tuple((at, *state) for state, at in firsts.items()))


def _best_so_far(
    figures: list[float | None], last: float | None, sign: int
) -> Iterator[float | None]:
    """A stage may report less than an earlier one, or for a narrower problem more than the last."""
    best = None
    for figure in figures:
        if figure is not None and math.isfinite(figure):
            is_possible = last is None or sign * figure >= sign * last
            if is_possible and (best is None or sign * figure < sign * best):
                best = json_value(figure)
        yield best


def _prebuild_graph(problem: Problem, for_a_user: bool) -> None:
    """Keep the first back end from paying for a graph that the others then find in the cache.

    A graph that our engines share is built ahead, for all; a larger one is kept for none.
    """
    if problem.board and problem.size > LARGEST_FROM_GRAPH:
        board_graph.cache_clear()
    else:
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


def _spent(run: Run) -> dict[str, Any]:
    return {"timings": run.timings(), "cpu_seconds": round(run.cpu_seconds(), 7)}


def _judged(job: Job, conditions: Conditions, result: Result, run: Run) -> Row:
    """A late answer is a time-out, but for a best tour so far, which is due at the limit."""
    spent = _spent(run)
    status: RunStatus = result.status.value
    reason = result.reason
    late = monotonic() - spent["timings"].get("checking", 0.0) >= run.deadline
    stopped = run.time_limit is not None and reason == run.out_of_time()  # by a solver's own clock
    if (late or stopped) and result.objective is None:
        status, reason = "timeout", run.out_of_time()
    return conditions.row(
        job,
        status,
        **spent,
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
