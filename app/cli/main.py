"""The `knightstour` command: finds the sub-command, and turns errors into exit statuses."""

import atexit
import gc
import signal
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress

import click

from ...model.checker import CheckFailed
from ...model.runtime import LimitReached, load
from ...model.runtime.memory import is_out_of_memory
from .terminal import Exit, remark, standard_streams

COMMANDS = {
    "solve": "solve_command:command",
    "compare": "comparing_commands:compare_command",
    "verify": "verify_command:command",
    "mark": "comparing_commands:mark_command",
    "list": "counting_commands:list_command",
    "count": "counting_commands:count_command",
    "sample": "counting_commands:sample_command",
    "puzzle": "puzzle_command:command",
    "draw": "draw_command:command",
    "trace": "trace_command:command",
    "export": "export_command:command",
}
_WITH_VERDICTS = ("solve", "verify", "compare")  # the others have succeeded once they write
_HELP = ["-h", "--help"]
_STATUSES = """Exit status: 0 found, valid or done; 1 impossible or invalid; 2 bad input; 3 a limit
was reached; 4 a bug, or back ends that contradict each other; 130 interrupted; 141 the pipe was
closed before there was a verdict."""


class _Commands(click.Group):
    """Imports only the command that is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            ctx.fail(f"no such command {cmd_name!r}: choose from {', '.join(COMMANDS)}")
        command: click.Command = load(f"{__package__}.{COMMANDS[cmd_name]}")
        return command


@click.group(cls=_Commands, epilog=_STATUSES)
@click.version_option(package_name="knightstour")
def knightstour() -> None:
    """Solve, compare and verify knight's tours, with every answer checked.

    \b
    Find a tour, or learn why there is none:
      knightstour solve 8x8 --closed --start a1
    Compare solvers and searches on the same boards:
      knightstour compare 5x5 --start a1 --backends dfs,warnsdorff,cpsat
    Verify a tour in a file, or mark a class's programs:
      knightstour verify tour.txt
      knightstour mark 5x5 --submissions 'class/*' --run 'python3 tour.py'

    `knightstour COMMAND --help` shows a command's options.
    """


@standard_streams()
def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    if arguments is None:  # the process is ours, and need not search for garbage as it ends
        atexit.register(gc.freeze)
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that no draft stays
    words = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    try:
        with knightstour.make_context(
            "knightstour", list(words), help_option_names=_HELP
        ) as context:
            status = knightstour.invoke(context)
        with suppress(BrokenPipeError):
            sys.stdout.flush()
        return int(status or Exit.DONE)
    except click.exceptions.Exit as finished:
        return finished.exit_code
    except click.ClickException as error:
        return _fail(error.format_message(), Exit.BAD_INPUT)
    except BrokenPipeError:
        command = next((word for word in words if word in COMMANDS), None)
        return Exit.PIPE_CLOSED if command in _WITH_VERDICTS else Exit.DONE
    except LimitReached as limit:
        return _fail(str(limit), Exit.UNKNOWN)
    except KeyboardInterrupt as stop:
        return _fail(str(stop) or "interrupted", Exit.INTERRUPTED)
    except CheckFailed as bug:
        return _fail(f"this is a bug: {bug}", Exit.BUG)
    except Exception as error:
        if is_out_of_memory(error):
            return _fail("the memory ran out", Exit.UNKNOWN)
        if isinstance(error, OSError):
            where = f"{error.filename}: " if error.filename else ""
            return _fail(f"{where}{error.strerror or error}", Exit.BAD_INPUT)
        if isinstance(error, ValueError | ImportError):
            return _fail(str(error), Exit.BAD_INPUT)
        remark(traceback.format_exc().rstrip())
        return Exit.BUG


def _fail(message: str, status: Exit) -> Exit:
    remark(f"knightstour: {' '.join(message.splitlines())}")
    return status
