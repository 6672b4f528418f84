"""All that we use of numba's internals. If a release changes them, `compiler` does without."""

import pickle
import zlib
from contextlib import suppress
from typing import Any

from numba.core import caching, cpu, serialize

# Kernels allocate nothing, so reference counting (`_nrt`) would only slow their calls down.
OPTIONS = {"_nrt": False} if hasattr(cpu.CPUTargetOptions, "_nrt") else {}


def give_checked_cache(function: Any) -> None:
    if not isinstance(function._cache, caching.NullCache):
        raise TypeError("numba keeps its cache elsewhere")
    function._cache = _DispensableCache(function.py_func)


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
        """numba would first import all that its compiler needs, which a kernel's code does not."""
        load = self._load_overload if OPTIONS else super().load_overload
        try:
            return load(signature, context)
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):  # saving reads the index first, which may be beyond repair
            super().save_overload(signature, compiled)
