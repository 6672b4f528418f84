"""A user's own function as a back end: finding it, calling it, and checking what it returns."""

import importlib
import math
import sys
import traceback
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import islice
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from ...model.checker import verify
from ...model.problem import Problem
from ...model.result import Result, Status
from ...model.runtime import LimitReached, Run
from ...model.tour import Tour
from ...model.values import quoted
from ..formats.json_format import json_value

UserFunction = Callable[[Problem, Run], Any]

FOUND_NONE = "found no tour"  # which is less than to claim that there is none


class UsersFault(ValueError):
    """A user's back end gave no answer that stands. `status` is what a comparison's row says."""

    def __init__(self, message: str, status: Any = "error") -> None:
        super().__init__(message)
        self.status = status


class ProgramFailed(UsersFault):
    """A program has been judged already, where a function's error has yet to be described."""


def is_users(backend: object) -> bool:
    return callable(backend) or (isinstance(backend, str) and ":" in backend)


def name_of(backend: str | UserFunction) -> str:
    if isinstance(backend, str):
        return backend
    function = getattr(backend, "func", backend)  # a partial has no name of its own
    return str(getattr(function, "__name__", type(function).__name__)).strip("<>")


def load(backend: str | UserFunction, folder: Path | None = None) -> UserFunction:
    """The function that `module:function` or `file.py:function` names, seen from `folder`."""
    if not isinstance(backend, str):
        return backend
    module, _, attribute = backend.rpartition(":")
    folder = folder or Path.cwd()
    if module.endswith(".py"):
        folder, module = (folder / module).parent, Path(module).stem
    if not module or not attribute:
        raise ValueError(f"a function of yours is named as module:function, not {quoted(backend)}")
    sys.path.insert(0, str(folder))
    try:
        found = importlib.import_module(module)
    except (Exception, SystemExit) as error:
        raise ValueError(f"cannot import {quoted(backend)}: {_described(error)}") from error
    finally:
        # Last in line, the folder serves the function's later imports and shadows none of ours.
        sys.path.remove(str(folder))
        if str(folder) not in sys.path:
            sys.path.append(str(folder))
    function: UserFunction | None = getattr(found, attribute, None)
    if not callable(function):
        where = getattr(found, "__file__", None) or module
        raise ValueError(f"{where} has no function {quoted(attribute)}")
    return function


def users_answer(problem: Problem, function: UserFunction, name: str, run: Run) -> Result:
    """Call `function(problem, run)`, which returns squares, a `Status`, a `Result`, or None.

    Only a tour can be checked. Whatever else the function asserts is worded as its claim.
    """
    try:
        returned = function(problem, run)
        if isinstance(returned, Iterable) and not hasattr(returned, "__len__"):
            returned = list(islice(returned, problem.size + 1))  # a generator works on the clock
    except LimitReached as limit:
        returned = Result(Status.UNKNOWN, None, str(limit), name, 0.0, run.nodes)
    except ProgramFailed:
        raise
    except (Exception, SystemExit) as error:
        raise UsersFault(f"{name} raised {_described(error)}") from error

    if returned is None:
        returned = Status.UNKNOWN
    if isinstance(returned, str) and returned in (Status.IMPOSSIBLE, Status.UNKNOWN):
        returned = Result(Status(returned), None, None, name, 0.0, run.nodes)
    elif not isinstance(returned, Result):
        returned = Result(Status.FOUND, returned, None, name, 0.0, run.nodes)
    try:
        said = _well_formed(returned, name)
    except (ValueError, TypeError, OverflowError) as error:
        raise UsersFault(f"{name} returned no result: {error}", "wrong") from None
    tour = objective = None
    if said.status == Status.FOUND:
        with run.phase("checking"):
            tour, objective = _checked(problem, returned.tour, name)
    return replace(said, tour=tour, objective=objective, seconds=run.seconds())


def _well_formed(said: Result, name: str) -> Result:
    """With plain Python values in place of numpy's, and no bound in place of an infinite one.

    A witness is not passed on: it may be for another problem than this one.
    """
    if not isinstance(said.nodes, Real) or not isinstance(said.bound, Real | None):
        raise ValueError("its nodes and its bound must be numbers")
    status, reason = Status(said.status), None
    bound = json_value(said.bound) if said.bound is not None and math.isfinite(said.bound) else None
    if status == Status.UNKNOWN:
        reason = str(said.reason or f"{name} gave up")
    elif status == Status.IMPOSSIBLE:  # for the referee to settle
        reason = f"{name} claims that there is no tour" + f" ({said.reason})" * bool(said.reason)
    elif said.optimal or bound is not None:
        claim = "this tour is optimal" if said.optimal else f"no tour is better than {bound:,.12g}"
        reason = f"{name} claims that {claim}; that is not checked"
    plain = Result(status, None, reason, name, 0.0, int(said.nodes), bound=bound)
    optimal = None if said.optimal is None else bool(said.optimal)
    return replace(plain, optimal=optimal, statistics=json_value(dict(said.statistics)))


def _checked(problem: Problem, squares: Any, name: str) -> tuple[Tour, float | None]:
    try:
        if isinstance(squares, Iterable) and not isinstance(squares, Tour | np.ndarray | str):
            squares = list(squares)  # read once, so that what is checked is what is returned
        verdict = verify(problem, squares)
    except (ValueError, TypeError) as error:
        raise UsersFault(f"{name} returned no tour: {error}", "wrong") from None
    if not verdict:
        raise UsersFault(f"{name} returned a wrong tour: {verdict.fault}", "wrong")
    return Tour(problem.board or problem.graph, squares), verdict.objective


def _described(error: BaseException) -> str:
    """An exception on one line, with the last place in the user's code that it passed."""
    text = " ".join(f"{type(error).__name__}: {error}".split()).rstrip(":")
    machinery = (__file__, importlib.__file__, "<frozen")
    frames = traceback.extract_tb(error.__traceback__)
    files = [frame.filename for frame in frames if not frame.filename.startswith(machinery)]
    if not files:
        return text
    line = next(frame.lineno for frame in reversed(frames) if frame.filename == files[0])
    return f"{text} ({Path(files[0]).name}, line {line})"
