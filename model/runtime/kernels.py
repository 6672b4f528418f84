"""Runs the hot loops: interpreted while a job is small, compiled by numba once it is large.

A kernel is a plain function `kernel(*arguments, budget) -> int`. It does about `budget` units of
work, keeps its state in the arrays that it is given, and returns PAUSED if it wants to be called
again, or else DONE or a code of its own. What it computes must not depend on the budget.

Arguments are numbers, C-contiguous arrays, and named tuples of those. A kernel allocates nothing
and reads arrays an item at a time (`a[i]`, `a[i, j]`, `len(a)`, `a.shape`), because the interpreter
is handed memoryviews: they are faster than arrays, and their items are Python integers, which never
wrap round. The plain functions that a kernel calls are compiled with it.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np

from .loading import loading
from .run import Run

Kernel = Callable[..., int]

PAUSED, DONE = 0, 1
LARGE = 200_000  # units of work that would take the interpreter about as long as loading numba
_PATIENCE = 0.3  # seconds for which a kernel may be interpreted, over all its jobs
_FURTHER = 0.1  # of those two, for any kernel after the first: numba itself is most of the wait
_SLICE = 0.03  # seconds between looks at the clock

_interpreted_seconds: dict[Kernel, float] = defaultdict(float)
_compiled: dict[Kernel, Kernel] = {}


def drive(
    kernel: Kernel,
    *arguments: Any,
    run: Run,
    work: int = 0,
    describe: Callable[[], str] | None = None,
) -> int:
    """Call a kernel until it returns a code other than PAUSED, or raise LimitReached.

    `work` is what the whole job is known to need at least, and `describe` words its progress.
    """
    function = views = None
    budget = 1_000
    while True:
        run.check()
        if function is None and _worth_compiling(kernel, work, run):
            function, budget = compiled(kernel, (*arguments, budget), run), 100_000
        began = perf_counter()
        if function:
            code = function(*arguments, budget)
        else:
            views = views or [_view(argument) for argument in arguments]
            code = kernel(*views, budget)
            _interpreted_seconds[kernel] += perf_counter() - began
        if code != PAUSED:
            return code
        took = perf_counter() - began
        budget = max(1, int(budget * min(4.0, _SLICE / max(took, 1e-6))))
        if describe and run.progress:
            run.report(describe())


def compiled(kernel: Kernel, arguments: tuple[Any, ...], run: Run) -> Kernel:
    """The kernel as machine code, ready for arguments of these types. It releases the GIL.

    With NUMBA_DISABLE_JIT=1 it is the interpreted kernel, which takes the same arguments.
    """
    if kernel not in _compiled:
        with run.phase("loading"), loading() as deliver_signals:
            from .compiler import compile_kernel

            machine_code = compile_kernel(kernel, arguments, run, deliver_signals)
            _compiled[kernel] = machine_code or partial(_interpret, kernel)
    return _compiled[kernel]


def _interpret(kernel: Kernel, *arguments: Any) -> int:
    return kernel(*map(_view, arguments))


def _worth_compiling(kernel: Kernel, work: int, run: Run) -> bool:
    if run.compiled is not None:
        return run.compiled
    share = _FURTHER if _compiled else 1
    is_large = work >= share * LARGE or _interpreted_seconds[kernel] > share * _PATIENCE
    return kernel in _compiled or is_large


def _view(argument: Any) -> Any:
    if isinstance(argument, np.ndarray):
        return argument.data
    if isinstance(argument, tuple):
        return type(argument)(*map(_view, argument))
    return argument
