"""Runs CP-SAT so that the time limit, Ctrl-C and callbacks behave as Python users expect.

Our parameters and the user's go in, and the figures of all of a job's searches come out.
"""

from __future__ import annotations

import copy
import math
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from dataclasses import dataclass
from difflib import get_close_matches
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ..runtime.run import Run
from ..values import quoted

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel, CpSolver

Parameters = Mapping[str, Any]
Values = NDArray[np.int64]  # a solution: the value of each variable, by its index

_POLL = 0.05  # seconds between looks at the clock

FIX_TO_HINT = "fix_variables_to_their_hinted_value"
_SIZES = ("variables", "constraints")
_COUNTS = (
    "branches",
    "conflicts",
    "restarts",
    "binary_propagations",
    "integer_propagations",
    "lp_iterations",
)
_TIMES = ("deterministic_time", "wall_time")

_totals: WeakKeyDictionary[Run, dict[str, float]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Answer:
    """What CP-SAT knows. `settled`: there is no solution, or `values` is a best one."""

    values: Values | None = None
    bound: float | None = None
    settled: bool = False
    branches: int = 0
    interrupted: bool = False


Listener = Callable[[Answer], None]


def load_ortools(run: Run) -> Any:
    """The `cp_model` module, imported off the clock."""
    try:
        return run.load("ortools.sat.python.cp_model")
    except ImportError as error:
        if "highspy" not in sys.modules:
            raise
        raise ImportError(
            "CP-SAT cannot be loaded beside highspy, as each brings its own HiGHS library: "
            "use another back end, or a process that does not import highspy"
        ) from error


def check_parameters(run: Run) -> None:
    """Refuse bad parameters at once, even if the job should end with no search."""
    if run.parameters:
        _configure(load_ortools(run).CpSolver().parameters, run, run.parameters)
    if run.parameters.get(FIX_TO_HINT):
        raise ValueError(f"{FIX_TO_HINT} would spoil the proofs: it is for TourModel.solve alone")


def run_solver(
    cp: CpModel,
    run: Run,
    parameters: Parameters,
    listener: Listener | None = None,
    *,
    tunable: bool = True,
) -> Answer:
    """Solve within the run's time. `listener` hears of each better solution or bound.

    The run's parameters override these, unless the search is a chore of ours and not `tunable`.
    Ctrl-C is raised as usual, unless there is an objective and a best solution to answer with.
    """
    cp_model = load_ortools(run)
    solver = cp_model.CpSolver()
    _configure(solver.parameters, run, {**parameters, **run.parameters} if tunable else parameters)
    run.check()

    search = _Search(cp_model, solver, cp, listening=listener is not None, logging=bool(run.log))
    interrupt = None
    try:
        search.follow(run, listener)
    except KeyboardInterrupt as pressed:
        interrupt = pressed
    finally:
        search.stop()
        if search.error:
            raise search.error
        _record(run, cp.proto, solver.response_proto)
    answer = search.answer(interrupted=interrupt is not None)
    if interrupt and (answer.values is None or not cp.has_objective()):
        raise interrupt
    return answer


def side_by_side(jobs: Sequence[Callable[[Run], Answer]], run: Run) -> Answer:
    """The answer of the job that ends first. They share the run's workers, the last any spare."""
    logs: list[list[str]] = [[] for _ in jobs]
    runs = [copy.copy(run) for _ in jobs]
    for each, log in zip(runs, logs, strict=True):
        each.workers, each.log = 1, log.append if run.log else None
    runs[-1].workers = (run.workers or 1) - len(jobs) + 1
    with ThreadPoolExecutor(len(jobs)) as pool:
        try:
            futures = [pool.submit(job, each) for job, each in zip(jobs, runs, strict=True)]
            while not (ended := wait(futures, _POLL, FIRST_COMPLETED).done):
                pass  # Ctrl-C is heard only between waits on some systems
        finally:
            for each in runs:
                each.deadline = -math.inf
    for each, log in zip(runs, logs, strict=True):
        _add(run, statistics(each))
        for line in log:
            assert run.log
            run.log(line)
    return ended.pop().result()


class _Search:
    """CP-SAT in a thread of its own. News comes by a queue, so Python code stays in ours."""

    def __init__(
        self, cp_model: Any, solver: CpSolver, cp: CpModel, listening: bool, logging: bool
    ) -> None:
        self.cp_model, self.solver, self.optimising = cp_model, solver, cp.has_objective()
        self.news: SimpleQueue[Answer | str | None] = SimpleQueue()
        self.done = threading.Event()
        self.error: Exception | None = None  # such as a lack of memory
        callback = self._reporter() if listening else None
        solver.log_callback = self.news.put if logging else None

        def work() -> None:
            try:
                solver.solve(cp, callback)
            except Exception as error:
                self.error = error
            finally:
                self.done.set()
                self.news.put(None)

        threading.Thread(target=work, daemon=True).start()

    def _reporter(self) -> Any:
        news, read = self.news, self._solution

        class Reporter(self.cp_model.CpSolverSolutionCallback):  # type: ignore[misc,name-defined]
            def on_solution_callback(self) -> None:
                news.put(read(self.response_proto))

        self.solver.best_bound_callback = lambda bound: news.put(Answer(bound=bound))
        return Reporter()

    def _solution(self, response: Any, **more: Any) -> Answer:
        values = np.fromiter(response.solution, np.int64, len(response.solution))
        return Answer(values, response.best_objective_bound if self.optimising else None, **more)

    def follow(self, run: Run, listener: Listener | None) -> None:
        """Pass on the news until the search ends."""
        while True:
            if not run.remaining():
                self.stop()
            try:
                news = self.news.get(timeout=min(_POLL, run.remaining()))
            except Empty:
                continue
            if news is None:
                return
            if isinstance(news, Answer):
                assert listener
                listener(news)
            elif run.log:
                for line in news.split("\n"):
                    run.log(line)

    def stop(self) -> None:
        while not self.done.is_set():  # a request is lost if the solver has yet to begin
            self.solver.stop_search()
            self.done.wait(_POLL / 10)

    def answer(self, interrupted: bool) -> Answer:
        response, status = self.solver.response_proto, self.cp_model
        more: dict[str, Any] = {"branches": response.num_branches, "interrupted": interrupted}
        if response.status == status.MODEL_INVALID:
            raise ValueError(f"CP-SAT rejects the model: {response.solution_info}")
        if response.status == status.INFEASIBLE:
            return Answer(settled=True, **more)
        if response.status == status.UNKNOWN:
            return Answer(**more)
        # OPTIMAL is also said of a solution within the user's gap limit.
        closed = response.objective_value == response.best_objective_bound
        return self._solution(
            response, settled=response.status == status.OPTIMAL and closed, **more
        )


def _configure(settings: Any, run: Run, parameters: Parameters) -> None:
    """Fill in a solver's `parameters`."""
    if not parameters.get("num_search_workers"):  # its old name; CP-SAT refuses the two together
        settings.num_workers = run.workers or 1
    settings.random_seed = run.seed
    settings.absolute_gap_limit = 0  # the default would call any tour the best if costs are small
    if run.log:
        settings.log_search_progress, settings.log_to_stdout = True, False
    for name, value in parameters.items():
        _set(settings, name, value)
    settings.catch_sigint_signal = False  # it would swallow Ctrl-C, now and afterwards


def _set(settings: Any, name: str, value: Any) -> None:
    members = vars(type(settings))
    if not isinstance(members.get(name), property):
        known = [each for each, member in members.items() if isinstance(member, property)]
        near = "".join(f": did you mean {each}?" for each in get_close_matches(str(name), known, 1))
        raise ValueError(f"CP-SAT has no parameter {quoted(name)}{near}")
    try:
        present = getattr(settings, name)
        if isinstance(value, list | tuple):
            present.extend(value)
        elif isinstance(value, str) and not isinstance(present, str):  # an enum's member
            setattr(settings, name, getattr(type(present), value))
        else:
            setattr(settings, name, value)
    except (AttributeError, TypeError):
        raise ValueError(
            f"CP-SAT has no parameter {quoted(name)} that takes {quoted(value)}"
        ) from None


def _record(run: Run, model: Any, response: Any) -> None:
    """Add one search, given the protos of its model and its response."""
    figures = {name: len(getattr(model, name)) for name in _SIZES}
    figures["searches"] = 1
    figures |= {name: getattr(response, f"num_{name}") for name in _COUNTS}
    _add(run, figures | {name: getattr(response, name) for name in _TIMES})


def _add(run: Run, figures: Mapping[str, float]) -> None:
    totals = _totals.setdefault(run, {})
    for name, figure in figures.items():
        earlier = totals.get(name, 0)
        totals[name] = max(earlier, figure) if name in _SIZES else earlier + figure


def statistics(run: Run) -> dict[str, float]:
    """The size of the largest model so far, and the sum of each effort; empty before any search."""
    return dict(_totals.get(run, {}))
