"""Turns a kernel into cached machine code. Importing this module loads numba, which is slow."""

import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from types import FunctionType
from typing import Any

import numba
from numba.core import caching, event, serialize
from numba.extending import register_jitable

from .cache_key import checksum, helpers
from .run import Run

# Kernels allocate nothing, so reference counting (`_nrt`) would only slow their calls down.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}

_registered: set[FunctionType] = set()


def compile_kernel(kernel: Any, arguments: tuple[Any, ...], run: Run) -> Callable[..., int] | None:
    """Load the kernel from the cache, or compile it and say so. None if numba is switched off."""
    if numba.config.DISABLE_JIT:
        return None
    for helper in helpers(kernel) - _registered:
        register_jitable(forceinline=True, **_OPTIONS)(helper)
        _registered.add(helper)

    # numba watches only the kernel's own file; the name makes its cache follow all the rest.
    twin = FunctionType(kernel.__code__, kernel.__globals__, kernel.__name__)
    twin.__qualname__ = f"{kernel.__qualname__}_{checksum(kernel, arguments, _OPTIONS)}"
    function = numba.njit(nogil=True, **_OPTIONS)(twin)
    try:
        function._cache = _DispensableCache(twin)
        notice = "compiling a kernel, for this first run only"
    except (RuntimeError, OSError):
        notice = "compiling a kernel; to keep it, set NUMBA_CACHE_DIR to a writable folder"
    with event.install_listener("numba:compile", _Announcer(run, notice)):
        function.compile(tuple(map(numba.typeof, arguments)))
    return function  # type: ignore[no-any-return]


class _CheckedEntries(caching.CompileResultCacheImpl):  # type: ignore[misc]
    """Damaged machine code would crash or miscount. zlib's own checksum keeps it from loading."""

    def reduce(self, compiled: Any) -> bytes:
        return zlib.compress(serialize.dumps(super().reduce(compiled)), level=1)

    def rebuild(self, context: Any, entry: bytes) -> Any:
        return super().rebuild(context, pickle.loads(zlib.decompress(entry)))


class _DispensableCache(caching.FunctionCache):  # type: ignore[misc]
    """numba's cache, but damage or a full disk costs only the time to compile."""

    _impl_class = _CheckedEntries

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):  # saving reads the index first, which may be beyond repair
            super().save_overload(signature, compiled)


class _Announcer(event.Listener):  # type: ignore[misc]
    """Hears from numba only when the cache has nothing to offer."""

    def __init__(self, run: Run, notice: str) -> None:
        self.run, self.notice = run, notice

    def on_start(self, _: object) -> None:
        if self.run.switch("compiling") != "compiling":
            self.run.report(self.notice)

    def on_end(self, _: object) -> None:
        """The phase ends with the loading that it is part of."""
