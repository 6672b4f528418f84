"""The options that commands share, and the problem that they describe."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import wraps
from glob import escape, glob
from itertools import cycle
from pathlib import Path
from typing import Any

import click

from ...model import kinds
from ...model.board import WRAPS, altered, board_of, parse_sides
from ...model.demands import DEMANDS, About, Demand
from ...model.graph import WEIGHT_NAME
from ...model.problem import Problem, with_words
from ...model.values import quoted
from ..files import check_path
from ..formats.graphs import BOARD_FORMATS, Asked, BoardFormat, only_problem, refuse_unmet
from .help import Verb

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

_NAMED = re.compile(r"([^\s=/'\"]+)=(.*)", re.DOTALL)
_ESCAPES = {r"\n": "\n", r"\t": "\t", "\\\\": "\\"}


def option(usage: str, help: str, default: Any = None, name: str = "", **more: Any) -> Decorator:
    """An option from its usage: `--flag`, `--one VALUE`, or `--several VALUE...`.

    One value given twice is refused, where click would take the last. `more` may hold `choices`.
    """

    def only_value(_: click.Context, parameter: click.Parameter, values: tuple[Any, ...]) -> Any:
        if values[1:]:
            raise click.UsageError(f"{flags[-1]} is given more than once: it takes one value")
        return values[0] if values else default

    flags = [word for word in usage.split() if word.startswith("-")]
    names = [*flags, name] if name else flags
    value, choices = usage.rpartition(flags[-1])[2].strip(), more.pop("choices", ())
    if not value:
        return click.option(*names, is_flag=True, help=help, **more)
    more.setdefault("type", str if default is None else type(default))
    if choices:
        more["type"] = click.Choice(choices, case_sensitive=False)
        help += f" Choose from {', '.join(choices)}."
    if default not in (None, ""):
        help += f" Default: {str(default).removesuffix('.0')}."
    if value.endswith("..."):
        help += " May be repeated."
    else:
        more["callback"] = only_value
    return click.option(*names, multiple=True, metavar=value.rstrip("."), help=help, **more)


def output_options(what: str, formats: Sequence[str] = ()) -> Decorator:
    """`-o`, and `--format` too if there are `formats` to choose from."""
    output = option("-o --output FILE...", f"Write {what}.", name="outputs")
    help = "The format of the output. By default it follows the suffix of -o."
    format = option("--format NAME", help, choices=formats)
    return lambda command: output(format(command) if formats else command)


time_limit_option = option("--time-limit SECONDS", "Give up after this long.", type=float)
seed_option = option("--seed N", "The seed for random choices.", 0)
workers_option = option("--workers N", "The number of cores to use.", type=int)
parameter_option = option("--parameter KEY=VALUE...", "Set a solver parameter.", name="parameters")
scheduler_option = option("--scheduler ADDRESS", "Run on the Dask cluster at this address.")
program_option = option(
    "--program COMMAND...",
    "Use a program as a back end, as in './tour {rows} {cols}'. Put NAME= in front to name it. "
    "It runs with your rights.",
    name="program_words",
)
program_input_option = option(
    "--program-input TEXT...",
    r"The standard input for all programs, or for each in turn, as in '{row} {col}\n'.",
)

_BOARD_OPTIONS = [
    option("--hole SQUARE...", "Remove this square from the board.", name="holes"),
    option("--leaper A,B...", "Use another leap or piece, such as 1,4 or king.", name="leapers"),
    option("--wrap KIND", "Join the board's edges.", choices=WRAPS),
    option("--hole-mark MARK", "The text that stands for a hole in a file."),
    option("--board-format NAME", "The file's format, if it is misread.", choices=BOARD_FORMATS),
    option("--directed", "Read a graph's edges as one-way."),
    option("--undirected", "Read a graph's edges as two-way."),
    option("--weight NAME", "The column or attribute with the edges' weights."),
]
_VALUES = {
    kinds.Flag: "",
    kinds.Choice: "KIND",
    kinds.OneSquare: "SQUARE",
    kinds.SquareList: "SQUARE...",
    kinds.SquaresOrAll: "SQUARE...",
    kinds.SquareCount: "N",
    kinds.Clues: "STEP=SQUARE...",
    kinds.MoveList: "A-B...",
    kinds.ArcList: "A-B...",
}


def _demand_option(demand: Demand) -> Decorator:
    kind, usage = demand.kind, f"--{demand.word} {_VALUES[type(demand.kind)]}"
    choices = kind.allowed if isinstance(kind, kinds.Choice) else ()
    return option(usage, demand.help, name=demand.name, choices=choices)


@dataclass(frozen=True)
class ProblemOptions:
    """The demands as typed. They add to those of a board file."""

    demands: Mapping[str, Sequence[str]] = field(default_factory=dict)
    leapers: tuple[str, ...] = ()
    wrap: str | None = None
    holes: tuple[str, ...] = ()
    hole_mark: str | None = None
    board_format: BoardFormat | None = None
    directed: bool = False
    undirected: bool = False
    weight: str | None = None

    @property
    def asked(self) -> Asked:
        if self.directed and self.undirected:
            raise ValueError("--directed and --undirected contradict each other: choose one")
        return Asked(self.directed if self.directed or self.undirected else None, self.weight)

    def problem(self, board: str) -> Problem:
        """The problem for a BOARD argument: a size, a file, or `-` for standard input."""
        return only_problem(self.problems(board), board)

    def problems(self, board: str) -> list[Problem]:
        """The same, for a file that may hold many graphs."""
        if sides := parse_sides(board):
            return [self.applied_to(Problem(board_of(sides)))]
        if board != "-" and not Path(board).exists():
            raise ValueError(f"{quoted(board)} is neither a size, such as 8x8, nor a file")

        from ..formats.problems import read_problems  # loads the decoder and the recognisers

        problems = read_problems(board, self.hole_mark, self.board_format, self.asked)
        return list(map(self.applied_to, problems))

    def applied_to(self, problem: Problem) -> Problem:
        board = problem.board
        refuse_unmet(self.asked, problem)
        if self.holes or self.leapers or self.wrap:
            if board is None:
                raise ValueError("--hole, --leaper and --wrap need a board, and this is a graph")
            leaper, wrap = self.leapers or board.leaper, self.wrap or board.wrap
            board = altered(board, more_holes=self.holes, leaper=leaper, wrap=wrap)
        return with_words(problem, self.demands, board or problem.graph)


def verb(
    usage: str, common: str, aims: bool = False, epilog: str = ""
) -> Callable[[Command], Verb]:
    """Make a command such as `solve BOARD`, whose help shows the options in `common` first.

    It takes the options that state a problem, gathered into its argument `options`. `aims` adds
    those for objectives.
    """
    name, operand = usage.split()
    count = -1 if operand.endswith("...") else 1
    argument = operand.lower().replace("...", "s")
    offered = [demand for demand in DEMANDS.values() if aims or demand.about is not About.AIM]

    def decorate(command: Command) -> Verb:
        @wraps(command)
        def gathered(**arguments: Any) -> Any:
            check_outputs(arguments)
            given = {each.name: arguments.pop(each.name) for each in offered}
            typed = {
                name: value if isinstance(value, tuple) else [value]
                for name, value in given.items()
                if value not in (None, False, ())
            }
            board = {each.name: arguments.pop(each.name) for each in fields(ProblemOptions)[1:]}
            return command(options=ProblemOptions(typed, **board), **arguments)

        for add in [*map(_demand_option, offered), *_BOARD_OPTIONS]:
            add(gathered)
        click.argument(argument, metavar=operand, nargs=count, required=True)(gathered)
        return click.command(name, Verb, common=common, epilog=epilog)(gathered)

    return decorate


def check_outputs(arguments: Mapping[str, Any]) -> None:
    """Before any work: each can be written, and replaces no input, program or other output."""

    def words(*names: str) -> list[str]:
        values = filter(None, map(arguments.get, names))
        return [word for value in values for word in ([value] if isinstance(value, str) else value)]

    read = words("board", "boards", "file", "files")
    read += re.split(r"[\s=]", " ".join(words("program_words")))
    taken = {os.path.realpath("/dev/stdin" if word == "-" else word) for word in read}
    taken = set(filter(os.path.isfile, taken))
    results = words("output", "outputs", "certificate")
    results += [plot.partition("=")[2] for plot in words("plots")]
    results += [stem + suffix for stem in words("dimacs") for suffix in (".cnf", ".drat")]
    for path in [*results, *words("save", "checkpoint")]:
        if path in ("", "-", os.devnull):
            continue
        if path in results:
            check_path(path)
        if os.path.realpath(path) in taken:
            raise ValueError(f"{quoted(path)} is already read or written here: name another file")
        taken.add(os.path.realpath(path))


def typed_input(text: str) -> str:
    """A program's input as it is typed: with escapes, and perhaps without its last line end."""
    text = re.sub(r"\\[nt\\]", lambda found: _ESCAPES[found[0]], text)
    return text and text.removesuffix("\n") + "\n"


def programs(words: Sequence[str], inputs: Sequence[str]) -> list[Any]:
    if len(inputs) not in (0, min(1, len(words)), len(words)):
        raise ValueError("give one --program-input for each --program, or one for all")
    made = []
    for word, text in zip(words, cycle(map(typed_input, inputs or [""]))):
        from ..backends.programs import Program, command_words, program  # `solve` can spare it

        name, line = named.groups() if (named := _NAMED.fullmatch(word)) else (None, word)
        if name == "*":
            made += [
                Program(own, text, each, Path.cwd()) for each, own in _matching(command_words(line))
            ]
        else:
            made.append(program(line, input=text, name=name))
    return made


def _matching(command: Sequence[str]) -> Iterator[tuple[str, tuple[str, ...]]]:
    """A command for each file or folder that its first `*` matches, whatever a folder holds."""
    pattern = next((word for word in command if "*" in word), "")
    if pattern.count("*") != 1:
        raise ValueError("the name * needs a path with one *, as in '*=builds/*/tour {rows}'")
    before, after = re.sub(r"(\*[^/]*/).*", r"\1", pattern).split("*")
    if not (paths := sorted(glob(f"{escape(before)}*{escape(after)}"))):  # noqa: PTH207
        raise ValueError(f"no file matches {quoted(pattern)}")
    for path in paths:
        name = path.removeprefix(before).removesuffix(after)
        yield name, tuple(word.replace("*", name) for word in command)


def edge_words(problem: Problem) -> str:
    """For the line of a result: the direction that a graph has, and any weights that count."""
    if problem.board:
        return ""
    graph = problem.graph
    words = "; edges are one-way" if graph.is_directed() else "; edges go both ways"
    if problem.minimize != "weight":
        return words
    if not any("weight" in data for *_, data in graph.edges(data=True)):
        return f"{words}, and each weighs 1"
    return f"{words}, with weights from {quoted(graph.graph.get(WEIGHT_NAME, 'weight'))}"
