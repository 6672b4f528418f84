"""Runs one program, and sees that nothing of it outlives the run, even if we are killed.

This is a script, started afresh for each run: `keeper.py SOCKET WORD...`. It imports nothing of
ours, to start quickly. On the socket it writes a line as the program starts, then its exit status
or why it did not start, and last the processor time of all that ran. The other side ends the
program early by closing its half of the socket.
"""

import ctypes
import os
import resource
import select
import signal
import sys
from contextlib import suppress

_PR_SET_CHILD_SUBREAPER = 36


def keep(socket: int, words: list[str]) -> None:
    def say(news: object) -> None:
        os.write(socket, f"{news}\n".encode())

    os.set_inheritable(socket, False)
    if sys.platform == "linux":  # orphans become our children, even those that leave the session
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    woken, waker = os.pipe()
    os.set_blocking(waker, False)
    signal.set_wakeup_fd(waker)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    ignored = (signal.SIGPIPE, signal.SIGXFSZ)  # by Python, which a program would inherit

    say("starting")
    try:
        program = os.posix_spawnp(words[0], words, os.environ, setpgroup=0, setsigdef=ignored)
    except OSError as error:
        say(error.strerror)
        return
    try:
        while socket not in select.select([socket, woken], [], [])[0]:
            os.read(woken, 4096)
            ended, status = os.waitpid(program, os.WNOHANG)
            if ended:
                say(os.waitstatus_to_exitcode(status))
                break
        else:
            say("stopped")
    finally:
        _end_all(program)
    say(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]))


def _end_all(group: int) -> None:
    """Each child that ends leaves us its own children, until there are none."""
    _kill(-group)
    with suppress(ChildProcessError):
        while True:
            if sys.platform == "linux":
                with open(f"/proc/self/task/{os.getpid()}/children") as children:  # noqa: PTH123
                    for child in children.read().split():
                        _kill(int(child))
            os.wait()


def _kill(target: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.kill(target, signal.SIGKILL)


if __name__ == "__main__":
    keep(int(sys.argv[1]), sys.argv[2:])
