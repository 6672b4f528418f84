"""Turns a kernel into cached machine code. Importing this module loads numba, which is slow."""

from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from types import FunctionType
from typing import Any

import numba
from numba.core import event
from numba.extending import register_jitable

from .cache_key import checksum, helpers
from .run import Run

_ONCE = "compiling a kernel, for this first run only"
_EVERY_TIME = "compiling a kernel; to keep it, set NUMBA_CACHE_DIR to a writable folder"

_registered: set[FunctionType] = set()


def compile_kernel(
    kernel: Any, arguments: tuple[Any, ...], run: Run, between_passes: Callable[[], None]
) -> Callable[..., int] | None:
    """Load the kernel from the cache, or compile it and say so. None if numba is switched off.

    Our checked cache needs numba's internals. Failing that, its public cache serves, or else none.
    """
    if numba.config.DISABLE_JIT:
        return None
    internals, options = None, {"error_model": "numpy"}
    with suppress(ImportError, AttributeError, TypeError):
        internals = import_module(".numba_internals", __package__)
        options |= internals.OPTIONS
    for helper in helpers(kernel) - _registered:
        register_jitable(forceinline=True, **options)(helper)
        _registered.add(helper)

    def jitted(cache: bool) -> Any:
        # numba watches only the kernel's own file; the name makes its cache follow all the rest.
        twin = FunctionType(kernel.__code__, kernel.__globals__, kernel.__name__)
        twin.__qualname__ = f"{kernel.__qualname__}_{checksum(kernel, arguments, (options, cache))}"
        return numba.njit(nogil=True, cache=cache, no_cfunc_wrapper=True, **options)(twin)

    def ready(function: Callable[..., int], notice: str = _ONCE) -> Callable[..., int]:
        with event.install_listener("numba:run_pass", _Announcer(run, notice, between_passes)):
            function.compile(tuple(map(numba.typeof, arguments)))  # type: ignore[attr-defined]
        return function

    # A cache can fail in any way. A fault of the kernel itself is raised by the last attempt.
    if internals:
        with suppress(Exception):
            internals.give_checked_cache(function := jitted(cache=False))
            return ready(function)
    with suppress(Exception):
        return ready(jitted(cache=True))
    return ready(jitted(cache=False), _EVERY_TIME)


class _Announcer(event.Listener):  # type: ignore[misc]
    """Hears from numba only when the cache has nothing to offer."""

    def __init__(self, run: Run, notice: str, between_passes: Callable[[], None]) -> None:
        self.run, self.notice, self.between_passes = run, notice, between_passes

    def on_start(self, _: object) -> None:
        if self.run.switch("compiling") != "compiling":
            self.run.report(self.notice)
        self.between_passes()

    def on_end(self, _: object) -> None:
        """The phase ends with the loading that it is part of."""
