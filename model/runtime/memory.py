"""Python's own memory: the forms in which a lack of it shows, and its garbage collector."""

import errno
import gc
from collections.abc import Iterator
from contextlib import contextmanager

# Under a cap on its address space, a process may fail to load a library or to start a thread.
_SIGNS = ("failed to map segment", "cannot allocate memory", "can't start new thread", "bad_alloc")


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
