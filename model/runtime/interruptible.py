"""An interruptible solve: the time limit and Ctrl-C, while a solver's own code runs."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from .run import Run

Value = TypeVar("Value")

_POLL = 0.05  # seconds between looks at the clock
_PATIENCE = 0.5  # seconds that we wait for a solver that was told to stop


def interruptible(run: Run, work: Callable[[], Value], stop: Callable[[], object]) -> Value:
    """The value of `work`, which runs in a thread so that ours still hears the clock and Ctrl-C.

    On either, `stop` is called until the work ends. Some steps of a solver are deaf to it, such as
    grounding or one large linear program: those are left to end in the background.
    """
    run.check()
    result: Future[Value] = Future()

    def do_work() -> None:
        try:
            result.set_result(work())
        except BaseException as error:
            result.set_exception(error)

    def insist() -> None:
        while not result.done():  # a request is lost if the solver has yet to begin
            stop()
            wait([result], _POLL / 10)

    threading.Thread(target=do_work, daemon=True).start()
    try:
        while not wait([result], min(_POLL, run.remaining())).done:
            run.check()
    except BaseException:
        threading.Thread(target=insist, daemon=True).start()
        wait([result], _PATIENCE)
        raise
    return result.result()
