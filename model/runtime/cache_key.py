"""All that numba bakes into a kernel's machine code: helpers, constants, and tuples' fields."""

import hashlib
from collections.abc import Iterator
from enum import Enum, EnumType
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_LIBRARIES = ("numpy", "math")  # numba has code of its own for their functions
_CONSTANTS = (int, float, complex, str, bytes, Enum, np.generic, np.dtype)


def helpers(kernel: FunctionType) -> set[FunctionType]:
    """The plain functions that a kernel calls, at any depth."""
    found: set[FunctionType] = set()
    waiting = [kernel]
    while waiting:
        for _, value in _globals_used(waiting.pop()):
            if isinstance(value, FunctionType) and value not in found:
                found.add(value)
                waiting.append(value)
    return found


def checksum(kernel: FunctionType, arguments: tuple[Any, ...], options: object) -> str:
    """The same in every process, until something changes that the machine code depends on.

    It is taken from the code as loaded, since the files may have been replaced meanwhile.
    """
    functions = sorted(map(_described, {kernel, *helpers(kernel)}))
    everything = repr((functions, _fields(arguments), options))
    return hashlib.sha256(everything.encode()).hexdigest()[:16]


def _described(function: FunctionType) -> str:
    parts = function, function.__code__, function.__defaults__, *_globals_used(function)
    return repr(_content(parts))


def _globals_used(function: FunctionType) -> Iterator[tuple[str, Any]]:
    """Names and values, whether they are written as `NAME` or as `module.NAME`."""
    names = _names(function.__code__)
    scopes = [function.__globals__]
    for scope in scopes:
        for name in filter(scope.__contains__, names):
            value = scope[name]
            if not isinstance(value, ModuleType):
                yield name, value
            elif value.__name__ not in _LIBRARIES and not any(vars(value) is s for s in scopes):
                scopes.append(vars(value))


def _names(code: CodeType) -> list[str]:
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return [*code.co_names, *(name for each in inner for name in _names(each))]


def _content(value: Any) -> Any:
    """A value in plain terms, whose repr leaves nothing out and holds no address."""
    match value:
        case CodeType():
            return value.co_code, value.co_names, value.co_varnames, _content(value.co_consts)
        case np.ndarray():
            return value.dtype.str, value.shape, value.tobytes()
        case tuple():
            return getattr(value, "_fields", ()), [_content(item) for item in value]
        case frozenset():
            return sorted(map(repr, value))
        case EnumType():
            return dict(value.__members__)
        case _ if callable(value):
            named = getattr(value, "__module__", ""), getattr(value, "__name__", "")
            return named, getattr(value, "_fields", ())
    return value if isinstance(value, _CONSTANTS) else None


def _fields(argument: Any) -> Any:
    """numba knows a named tuple by its class, and would miss a new order of its fields."""
    if not isinstance(argument, tuple):
        return None
    return getattr(argument, "_fields", ()), [_fields(item) for item in argument]
