"""Loads slow libraries on first use, without losing a Ctrl-C that comes meanwhile."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pkgutil import resolve_name
from typing import Any

from .memory import collector_paused


def load(name: str) -> Any:
    """A module, or as `module:attribute` something in it."""
    module, _, attribute = name.partition(":")
    with nullcontext() if module in sys.modules else loading():
        return resolve_name(f"{module}:{attribute}")  # without the colon it hides an ImportError


@contextmanager
def loading() -> Iterator[Callable[[], None]]:
    """Hold signals back until the block ends, or until it calls the function that it is given.

    Cython's modules and LLVM's callbacks drop exceptions, and an import cut short may stay broken.
    """
    held: list[tuple[Callable[..., object], Any]] = []

    def deliver() -> None:
        while held:
            handler, arguments = held.pop()
            handler(*arguments)

    with ExitStack() as ending, collector_paused():
        ending.callback(deliver)
        for number in (signal.SIGINT, signal.SIGTERM):
            handler = signal.getsignal(number)
            if callable(handler) and threading.current_thread() is threading.main_thread():
                ending.callback(signal.signal, number, handler)
                signal.signal(number, lambda *given, to=handler: held.append((to, given)))
        yield deliver
