"""The options that make back ends of programs."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from glob import escape, glob
from typing import TYPE_CHECKING

import click

from ...model.values import quoted
from .options import Command, single_option

if TYPE_CHECKING:
    from ..backends.programs import Program

_NAMED = re.compile(r"([^\s=/'\"]+)=(.*)", re.DOTALL)
_ESCAPES = {r"\n": "\n", r"\t": "\t", "\\\\": "\\"}


def program_options(command: Command) -> Command:
    """Give a command the arguments `program_words` and `program_input`, for `programs`."""
    command = single_option(
        "--program-input", metavar="TEXT", help=r"A program's standard input, as '{row} {col}\n'."
    )(command)
    return click.option(
        "--program",
        "program_words",
        multiple=True,
        metavar="[NAME=]COMMAND",
        help="A program as a back end, as 'mine=./tour {rows} {cols}'. It runs with your rights.",
    )(command)


def programs(words: Sequence[str], input: str | None) -> list[Program]:
    """The programs that the options name. The input gets a last line end, if it has none."""
    if not words:
        if input is not None:
            raise ValueError("--program-input needs a --program")
        return []
    from ..backends.programs import program, split_command  # `solve` can mostly spare it

    text = re.sub(r"\\[nt\\]", lambda found: _ESCAPES[found[0]], input or "")
    text = text and text.removesuffix("\n") + "\n"
    made = []
    for word in words:
        name, line = named.groups() if (named := _NAMED.fullmatch(word)) else (None, word)
        command = split_command(line)
        commands = _matching(command) if name == "*" else [(name, command)]
        made += [program(command, input=text, name=name) for name, command in commands]
    return made


def _matching(command: list[str]) -> Iterator[tuple[str, list[str]]]:
    """A command for each path that its first `*` matches, named by what stands there."""
    pattern = next((word for word in command if "*" in word), "")
    if pattern.count("*") != 1:
        raise ValueError("the name * needs a path with one *, as in '*=class/*/tour {rows}'")
    before, after = pattern.split("*")
    if not (paths := sorted(glob(f"{escape(before)}*{escape(after)}"))):  # noqa: PTH207
        raise ValueError(f"no file matches {quoted(pattern)}")
    for path in paths:
        name = path.removeprefix(before).removesuffix(after)
        yield name, [word.replace("*", name) for word in command]
