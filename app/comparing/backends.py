"""The back ends of a comparison: ours by name, programs, and functions pickled to travel."""

import inspect
import pickle
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from ...model.board import Board
from ...model.problem import Problem
from ...model.runtime import Run
from ..backends.programs import Program
from ..backends.users import UserFunction, is_users, load, name_of
from ..engines import check_settings, named
from ..executor import cores
from ..parameters import parse_parameters, split_at_commas
from ..solving import answer
from .rows import unused_name

Backend = str | UserFunction
Backends = Backend | Iterable[Backend] | Mapping[str, Backend]

_UNPICKLABLE = (pickle.PicklingError, TypeError, ValueError, RuntimeError)
_WITH_PARAMETERS = re.compile(r"([^\[]+)\[(.*)\]", re.DOTALL)  # cpsat[linearization_level=0]
_TRIAL_SECONDS = 2
_THREADS = ("num_workers", "num_search_workers", "parallel-mode")


@dataclass(frozen=True)
class ComparedBackend:
    """One back end with one setting of its parameters."""

    name: str  # in the rows
    engine: str  # our name for the back end, or the function's own
    parameters: Mapping[str, Any]
    source: str | None = None
    loader: Callable[[], UserFunction] | None = None  # gives the function, in another process
    file: str = "your code"  # the name of the function's, which a pickle loses
    program: Program | None = None

    @property
    def takes_settings(self) -> bool:
        """Whether it can have parameters and a log."""
        return bool(self.loader or self.program) or named(self.engine).is_solver

    def threads(self, shared: int) -> int:
        """A solver's own parameter overrides the comparison's. To CP-SAT, 0 is every core."""
        own = next((self.parameters[name] for name in _THREADS if name in self.parameters), None)
        return (own or cores()) if isinstance(own, int) else shared


def compared_backends(backends: Backends, shared: Run) -> list[ComparedBackend]:
    """Whatever `compare` takes as its back ends, each once and under a name of its own.

    The parameters of `shared` go to all that can have any, and those in brackets win over them.
    """
    if isinstance(backends, Mapping):
        pairs = [(str(name), backend) for name, backend in backends.items()]
    else:
        if isinstance(backends, str):
            backends = split_at_commas(backends)
        listed = backends if isinstance(backends, Iterable) else [backends]
        pairs = [(name_of(backend), backend) for backend in listed]
    if not pairs:
        raise ValueError("a comparison needs at least one back end")
    owners: dict[str, Backend] = {}
    distinct = {unused_name(name, owners, backend): backend for name, backend in pairs}
    compared = [_compared(name, backend, shared.parameters) for name, backend in distinct.items()]
    if not any(backend.takes_settings for backend in compared):
        check_settings(compared[0].engine, shared)  # all would ignore parameters or a log
    if shared.parameters and not any(backend.parameters for backend in compared):
        raise ValueError("a program takes no parameters: put them into its command")
    return compared


def _compared(name: str, backend: Any, shared: Mapping[str, Any]) -> ComparedBackend:
    if isinstance(backend, Program):
        program = replace(backend, name=name)
        return ComparedBackend(name, backend.name, {}, backend.checksum(), program=program)
    own = {}
    if isinstance(backend, str) and (parts := _WITH_PARAMETERS.fullmatch(backend)):
        backend, own = parts[1], parse_parameters(split_at_commas(parts[2]))
    if is_users(backend):
        return _users(name, backend, {**shared, **own})
    parameters = {**shared, **own} if named(backend).is_solver else own
    trial = Run(parameters=parameters, time_limit=_TRIAL_SECONDS)
    check_settings(backend, trial)
    if parameters:  # only the solver knows its parameters, and a wrong one must not become rows
        answer(Problem(Board(3, 4)), backend, trial)
    return ComparedBackend(name, backend, parameters)


def _users(name: str, backend: Backend, parameters: Mapping[str, Any]) -> ComparedBackend:
    search_path = tuple(str(Path(entry).resolve()) for entry in sys.path)
    function = None if isinstance(backend, str) else getattr(backend, "func", backend)
    try:
        pickled = _pickled(backend, inspect.getmodule(function))
    except _UNPICKLABLE as error:
        raise ValueError(
            f"{name} cannot be sent to a process of its own ({error}): "
            "put it into a module, and name it as module:function"
        ) from None
    bound = repr((backend.args, backend.keywords)) if isinstance(backend, partial) else ""
    loader = partial(_unpickled, pickled, Path.cwd(), search_path)
    made = ComparedBackend(name, name_of(backend), parameters, checksum(function, bound), loader)
    if inspect.isfunction(function):
        return replace(made, file=Path(function.__code__.co_filename).name)
    return made


def _unpickled(pickled: bytes, folder: Path, search_path: tuple[str, ...]) -> UserFunction:
    sys.path[:] = dict.fromkeys([*search_path, *sys.path])
    return load(pickle.loads(pickled), folder)


def _pickled(backend: Backend, module: ModuleType | None) -> bytes:
    """A function travels as it now is, with the globals that it uses, or failing that by name."""
    import cloudpickle

    if module and module.__name__ not in cloudpickle.list_registry_pickle_by_value():
        cloudpickle.register_pickle_by_value(module)
        try:
            with suppress(*_UNPICKLABLE):
                return bytes(cloudpickle.dumps(backend))
        finally:
            cloudpickle.unregister_pickle_by_value(module)
    return bytes(cloudpickle.dumps(backend))


def checksum(code: Any, arguments: str = "") -> str | None:
    """Changes when a function or module is edited, so that its old saved rows are not reused."""
    try:
        return f"{zlib.crc32((inspect.getsource(code) + arguments).encode()):08x}"
    except (OSError, TypeError):
        return None
