"""Runs CP-SAT so that the time limit, Ctrl-C and callbacks behave as Python users expect.

Our parameters and the user's go in, and the figures of all of a job's searches come out.
"""

from __future__ import annotations

import copy
import math
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from difflib import get_close_matches
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ..runtime import Run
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
    Ctrl-C is raised as usual, unless there is an objective and a best solution to answer with:
    then it marks the run as interrupted.
    """
    cp_model = load_ortools(run)
    solver = cp_model.CpSolver()
    _configure(solver.parameters, run, {**parameters, **run.parameters} if tunable else parameters)
    run.check()
    interrupted = _search(solver, cp, run, listener)

    response = solver.response_proto
    if response.status == cp_model.MODEL_INVALID:
        raise ValueError(f"CP-SAT rejects the model: {response.solution_info}")
    answer = Answer(settled=response.status == cp_model.INFEASIBLE)
    if response.status in (cp_model.FEASIBLE, cp_model.OPTIMAL):
        # OPTIMAL is also said of a solution within the user's gap limit.
        closed = response.objective_value == response.best_objective_bound
        answer = _solution(response, cp, settled=response.status == cp_model.OPTIMAL and closed)
    if interrupted and (answer.values is None or not cp.has_objective()):
        raise KeyboardInterrupt
    run.interrupted |= interrupted
    return answer


def _search(solver: CpSolver, cp: CpModel, run: Run, listener: Listener | None) -> bool:
    """Solve in a thread of its own, and say whether Ctrl-C ended that.

    News comes by a queue, so Python code stays in our thread.
    """
    news: SimpleQueue[Answer | str | None] = SimpleQueue()
    solving: Future[object] = Future()
    reporter = _reporter(solver, cp, run, news.put) if listener else None
    solver.log_callback = news.put if run.log else None

    def work() -> None:
        try:
            solving.set_result(solver.solve(cp, reporter))
        except Exception as error:  # such as a lack of memory
            solving.set_exception(error)
        news.put(None)

    def stop() -> None:
        while not solving.done():  # a request is lost if the solver has yet to begin
            solver.stop_search()
            wait([solving], _POLL / 10)

    threading.Thread(target=work, daemon=True).start()
    try:
        while True:
            if not run.remaining():
                stop()
            try:
                heard = news.get(timeout=min(_POLL, run.remaining()))
            except Empty:
                continue
            match heard:
                case None:
                    return False
                case Answer() if listener:
                    listener(heard)
                case str() if run.log:
                    for line in heard.split("\n"):
                        run.log(line)
    except KeyboardInterrupt:
        return True
    finally:
        stop()
        solving.result()
        _record(run, cp.proto, solver.response_proto)


def _reporter(solver: CpSolver, cp: CpModel, run: Run, tell: Listener) -> Any:
    class Reporter(load_ortools(run).CpSolverSolutionCallback):  # type: ignore[misc]
        def on_solution_callback(self) -> None:
            tell(_solution(self.response_proto, cp))

    solver.best_bound_callback = lambda bound: tell(Answer(bound=bound))
    return Reporter()


def _solution(response: Any, cp: CpModel, settled: bool = False) -> Answer:
    values = np.fromiter(response.solution, np.int64, len(response.solution))
    return Answer(values, response.best_objective_bound if cp.has_objective() else None, settled)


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


def branches(run: Run) -> int:
    return int(statistics(run).get("branches", 0))
