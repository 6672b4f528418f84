"""Memory: its amounts, the forms in which a lack of it shows, and Python's garbage collector."""

import errno
import gc
import re
from collections.abc import Iterator
from contextlib import contextmanager

from ..values import quoted, whole_number

_MEMORY = re.compile(r"\s*([0-9]{1,12}(?:\.[0-9]*)?)\s*([kmgt])(i?)b?\s*", re.IGNORECASE)
# Under a cap on its address space, a process may fail to load a library or to start a thread.
_SIGNS = ("failed to map segment", "cannot allocate memory", "can't start new thread", "bad_alloc")


def memory_bytes(limit: int | str | None) -> int | None:
    """
    >>> memory_bytes("1.5 GB"), memory_bytes("2MiB")
    (1500000000, 2097152)
    """
    if isinstance(limit, str):
        size = _MEMORY.fullmatch(limit)
        if not size:
            raise ValueError(f"write the memory limit as 500MB or 4GB, not {quoted(limit)}")
        limit = int(float(size[1]) * (1024 if size[3] else 1000) ** " kmgt".index(size[2].lower()))
    return None if limit is None else whole_number(limit, "the memory limit in bytes", 1)


def in_bytes(size: int) -> str:
    """
    >>> in_bytes(2_500_000_000), in_bytes(300_000_000)
    ('2.5 GB', '300 MB')
    """
    return f"{size / 1e9:.3g} GB" if size >= 999.5e6 else f"{size / 1e6:.3g} MB"


def is_out_of_memory(error: BaseException | None) -> bool:
    """Whether this error, or one that led to it, says that the memory ran out."""
    if error is None:
        return False
    if isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM:
        return True
    if isinstance(error, ImportError | OSError | RuntimeError) and any(
        sign in str(error).lower() for sign in _SIGNS
    ):
        return True
    return is_out_of_memory(error.__cause__ or error.__context__)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Loading makes many objects and little garbage, so the search for it only costs time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
