"""Where a command's words go: results to standard output or a file, the rest to standard error."""

import errno
import io
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from enum import IntEnum
from time import monotonic
from typing import Any, BinaryIO

from ...model.result import Status
from ...model.runtime import Progress, load
from ...model.runtime.run import Tally
from ...model.values import printable
from ..files import atomic_file
from ..saving import chosen_format

Formats = dict[str, str]  # by the path of each output; `-` is standard output
Streams = list[tuple[BinaryIO, str]]  # each with its format


class Exit(IntEnum):
    DONE = 0
    NO = 1  # impossible, or invalid
    BAD_INPUT = 2
    UNKNOWN = 3
    BUG = 4
    INTERRUPTED = 130
    PIPE_CLOSED = 141  # what a shell reports of a program that SIGPIPE ended


EXIT_FOR = {Status.FOUND: Exit.DONE, Status.IMPOSSIBLE: Exit.NO, Status.UNKNOWN: Exit.UNKNOWN}


@contextmanager
def standard_streams() -> Iterator[None]:
    """Stand in for closed streams, and leave nothing behind for Python's last flush to fail on."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # or else the next file to be opened would take its number
            descriptor = os.open(os.devnull, os.O_RDWR)
            os.set_inheritable(descriptor, True)
            setattr(sys, name, os.fdopen(descriptor, mode, errors="replace"))
    if isinstance(getattr(sys.stdout, "buffer", None), io.RawIOBase):  # it may write only a part
        sys.stdout = os.fdopen(sys.stdout.fileno(), "w", 1, sys.stdout.encoding, closefd=False)
    try:
        yield
    finally:
        for stream in (sys.stdout, sys.stderr):
            try:
                stream.flush()
            except OSError:
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def remark(text: str) -> None:
    """Lines for standard error. That no one reads them changes no answer."""
    with suppress(OSError):
        sys.stdout.flush()
    with suppress(OSError):
        print(*map(printable, text.split("\n")), sep="\n", file=sys.stderr, flush=True)


def output_formats(outputs: Sequence[str], format: str | None, among: Sequence[str]) -> Formats:
    """The format of each `-o`."""
    formats = {path: chosen_format(format, path, among) for path in outputs or ["-"]}
    if (name := formats.get("-")) in ("npy", "png") and sys.stdout.isatty():
        raise ValueError(f"{name} is not text: write it to a file, as with -o tour.{name}")
    return formats


@contextmanager
def destinations(formats: Formats) -> Iterator[Streams]:
    with ExitStack() as stack:
        yield [(stack.enter_context(destination(path)), name) for path, name in formats.items()]


@contextmanager
def destination(output: str) -> Iterator[BinaryIO]:
    """The file of `-o`, written atomically, or else standard output."""
    if output == "-":
        if sys.__stdout__ is None:
            raise OSError(errno.EBADF, "standard output is closed: name a file with -o")
        yield sys.stdout.buffer
        with suppress(BrokenPipeError):  # the work is done, and its exit status stands
            sys.stdout.buffer.flush()
    else:
        with atomic_file(output) as stream:
            yield stream


@contextmanager
def progress_line() -> Iterator[Progress | None]:
    """A line on a terminal that shows the latest report; None where no one is watching."""
    if not sys.stderr.isatty():
        yield None
        return
    began = monotonic()
    status: Any = None

    def show(text: str) -> None:
        nonlocal status
        if status is None and monotonic() - began < 0.2:  # a quick job is spared loading rich
            return
        status = status or _started_display(with_bar=isinstance(text, Tally))
        tally = {"completed": text.done, "total": text.total} if isinstance(text, Tally) else {}
        status.update(0, description=printable(text), **tally)

    try:
        yield show
    finally:
        if status is not None:
            status.stop()


def _started_display(with_bar: bool) -> Any:
    progress = load("rich.progress")
    columns = [progress.SpinnerColumn(), progress.TextColumn("{task.description}", markup=False)]
    if with_bar:
        columns += [progress.BarColumn(20), progress.TimeRemainingColumn()]
    console = load("rich.console").Console(stderr=True)
    display = progress.Progress(*columns, console=console, transient=True, redirect_stdout=False)
    display.add_task("", total=None)
    display.start()
    return display
