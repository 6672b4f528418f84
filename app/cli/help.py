"""The layout of a verb's `--help`: what it does, two examples, and its options in groups."""

import inspect
import textwrap
from typing import Any

import click

from ...model.demands import DEMANDS, About

_SPECIAL = ["--symmetry", "--magic"]
_AIMS = [f"--{each.word}" for each in DEMANDS.values() if each.about is About.AIM]
_RULES = [flag for each in DEMANDS.values() if (flag := f"--{each.word}") not in _AIMS + _SPECIAL]

# After a verb's common options. What fewer people need comes later.
GROUPS = {
    "Reading tours": "--read-as --tour --no-tour",
    "Output": "--format --plot --keep --certificate --dimacs --log",
    "Search": "--backend --all-starts --unique --time-limit --seed --parameter",
    "Your own programs": "--program --program-input",
    "Constraints on the tour": " ".join(_RULES),
    "Objectives": " ".join(_AIMS),
    "Random problems": "--random-starts --random-holes --instances",
    "Other boards and pieces": "--hole --leaper --wrap",
    "Board files and graph files": "--hole-mark --board-format --directed --undirected --weight",
    "Cores and memory": "--workers --threads --memory-limit",
    "Long jobs": "--save --checkpoint --no-checkpoint --parts --scheduler",
    "Symmetric and magic tours": " ".join(_SPECIAL),
    "Help": "--help",
}


class Verb(click.Command):
    """`common` names the options that come first. The docstring ends with the examples."""

    def __init__(self, name: str, common: str, help: str | None, **settings: Any) -> None:
        about, _, self.examples = inspect.cleandoc(help or "").rpartition("\n\n")
        self.groups = {"Common options": common, **GROUPS}
        super().__init__(name, help=about, **settings)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        formatter.write(f"\nExamples:\n{textwrap.indent(self.examples, '  ')}\n")
        options = [each for each in self.get_params(ctx) if isinstance(each, click.Option)]
        rows = {max(each.opts, key=len): _row(each) for each in options}
        column = max(len(usage) for usage, _ in rows.values()) + 2
        for title, flags in self.groups.items():
            if group := [rows.pop(flag) for flag in flags.split() if flag in rows]:
                formatter.write(f"\n{title}:\n")
                for usage, text in group:
                    formatter.write(_wrapped(usage.ljust(column) + text, column, formatter.width))

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if self.epilog:
            formatter.write("\n" + _wrapped(self.epilog, 2, formatter.width))


def _row(option: click.Option) -> tuple[str, str]:
    usage = f"  {', '.join(option.opts + option.secondary_opts)} {option.metavar or ''}"
    return usage.rstrip(), f"{option.help}{' Required.' * option.required}"


def _wrapped(text: str, indent: int, width: int) -> str:
    """Click's own wrapping would break a name such as --all-starts at its hyphen."""
    return textwrap.fill(text, width, subsequent_indent=" " * indent, break_on_hyphens=False) + "\n"
