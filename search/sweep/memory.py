"""The memory limit, held against what the process really uses."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from time import monotonic

import psutil

from ...model.runtime import LimitReached
from ...model.runtime.memory import in_bytes

_SHARE = 0.8  # of the free memory, by default
_TRIFLE = 10**6  # bytes
_PAUSE = 0.01  # seconds
_OWN_CGROUPS = Path("/proc/self/cgroup")
_CGROUPS = Path("/sys/fs/cgroup")
_CGROUP_FILES = {  # by controller, the limit and the line of memory.stat for what is in use
    "": ("memory.max", "anon"),  # version 2
    "memory": ("memory.limit_in_bytes", "total_rss"),
}


class MemoryFull(LimitReached):
    """The same job would stop at the same place again."""


class Memory:
    """Allows the process to grow by `limit` bytes from now on.

    The default is most of what is free, in the machine, in its container, and below `ceiling`: a
    size at which the process would be stopped from outside.
    """

    def __init__(self, limit: int | None = None, ceiling: int | None = None) -> None:
        self._process = psutil.Process()
        self._before = self._held()
        self._next_look = 0.0
        if limit is None:
            limit = int(_SHARE * min([psutil.virtual_memory().available, *_free_in_cgroups()]))
        if ceiling:
            limit = min(limit, int(_SHARE * ceiling) - self._process.memory_info().rss)
        self.limit = max(limit, 0)

    def used(self) -> int:
        return max(0, self._held() - self._before)

    def left(self) -> int:
        return self.limit - self.used()

    def grant(self, size: int) -> int:
        """As many of `size` more bytes as there is room for."""
        if size < _TRIFLE and monotonic() < self._next_look:  # a look costs more than a small step
            return size
        left = self.left()
        self._next_look = monotonic() + (_PAUSE if left > 100 * _TRIFLE else 0)
        return max(0, min(size, left))

    def need(self, size: int) -> None:
        """Raise LimitReached unless there is room for `size` more bytes."""
        if self.grant(size) < size:
            raise self.exhausted()

    def exhausted(self) -> LimitReached:
        return MemoryFull(f"the memory limit of {in_bytes(self.limit)} was reached")

    def _held(self) -> int:
        """Pages of mapped files do not count: the system takes them back when it needs them."""
        usage = self._process.memory_info()
        return int(usage.rss - getattr(usage, "shared", 0))


def _free_in_cgroups() -> Iterator[int]:
    """Under each limit of this process's cgroups and of those above them, which psutil ignores."""
    with suppress(OSError):
        for line in _OWN_CGROUPS.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            for controller in _CGROUP_FILES.keys() & controllers.split(","):
                own = PurePosixPath(path.lstrip("/"))
                for group in (own, *own.parents):
                    with suppress(OSError, KeyError, ValueError):  # hidden from us, or "max"
                        yield _free_in(_CGROUPS / controllers / group, *_CGROUP_FILES[controller])


def _free_in(cgroup: Path, limit: str, in_use: str) -> int:
    figures = dict(map(str.split, (cgroup / "memory.stat").read_text().splitlines()))
    return int((cgroup / limit).read_text()) - int(figures[in_use])
