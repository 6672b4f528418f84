"""The options that commands share, and the problem that they describe."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import partial, wraps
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
from ..formats.graphs import BOARD_FORMATS, Asked, BoardFormat, only_problem, refuse_unmet

Command = Callable[..., Any]

_NAMED = re.compile(r"([^\s=/'\"]+)=(.*)", re.DOTALL)
_ESCAPES = {r"\n": "\n", r"\t": "\t", "\\\\": "\\"}


def single_option(
    *names: str, default: Any = None, **settings: Any
) -> Callable[[Command], Command]:
    """An option for one value. Given twice it is refused, where click would take the last."""

    def only_value(_: click.Context, option: click.Parameter, values: tuple[Any, ...]) -> Any:
        if values[1:]:
            raise click.UsageError(f"{option.opts[-1]} is given more than once: it takes one value")
        return values[0] if values else default

    settings.setdefault("type", str if default is None else type(default))
    return click.option(*names, multiple=True, callback=only_value, **settings)


def format_option(names: Sequence[str], otherwise: str) -> Callable[[Command], Command]:
    """`otherwise` is the default format, or else says in words what decides it."""
    choice, help = click.Choice(names, case_sensitive=False), f"{', '.join(names)} [{otherwise}]."
    default = otherwise if otherwise in names else None
    return single_option("--format", type=choice, default=default, metavar="NAME", help=help)


time_limit_option = single_option(
    "--time-limit", type=float, metavar="SECONDS", help="Give up after this long."
)
seed_option = single_option("--seed", default=0, metavar="N", help="Seed for random choices [0].")
workers_option = single_option("--workers", type=int, metavar="N", help="Cores to use.")
output_option = click.option(
    "-o", "--output", "outputs", multiple=True, metavar="FILE", help="Write to a file. Repeatable."
)
all_starts_option = click.option("--all-starts", is_flag=True, help="From every square in turn.")
distinct_option = click.option(
    "--distinct", is_flag=True, help="One tour for all its turns, mirror images and reversals."
)
parameter_option = click.option(
    "--parameter",
    "parameters",
    multiple=True,
    metavar="NAME=VALUE",
    help="One of a solver's own parameters. Repeatable.",
)
scheduler_option = single_option(
    "--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address."
)
memory_limit_option = single_option(
    "--memory-limit",
    metavar="SIZE",
    help="Beyond this much, as 4GB, use the disk [most of what is free].",
)

_BOARD_OPTIONS = [
    click.option(
        "--leaper",
        "leapers",
        multiple=True,
        metavar="A,B|NAME",
        help="Another piece than the 1,2 knight, as 1,4 or king. Repeat it for several leaps.",
    ),
    single_option("--wrap", type=click.Choice(WRAPS), help="Join the board's edges."),
    click.option("--hole", "holes", multiple=True, metavar="SQUARE", help="Remove a square."),
    single_option("--hole-mark", metavar="MARK", help="What stands for a hole in a file."),
    single_option(
        "--board-format",
        type=click.Choice(BOARD_FORMATS, case_sensitive=False),
        metavar="NAME",
        help=f"{', '.join(BOARD_FORMATS)} [by the file's suffix or content].",
    ),
    click.option("--directed", is_flag=True, help="Read a graph file's edges as arcs."),
    click.option("--undirected", is_flag=True, help="Let its edges go both ways."),
    single_option("--weight", metavar="NAME", help="Its column or attribute with the weights."),
]
_METAVARS = {
    kinds.OneSquare: "SQUARE",
    kinds.SquareList: "SQUARE",
    kinds.SquaresOrAll: "SQUARE",
    kinds.SquareCount: "N",
    kinds.Clues: "STEP=SQUARE",
    kinds.MoveList: "A-B",
    kinds.ArcList: "A-B",
}


def _demand_option(demand: Demand) -> Callable[[Command], Command]:
    kind, names = demand.kind, (f"--{demand.word}", demand.name)
    if isinstance(kind, kinds.Flag):
        return click.option(*names, is_flag=True, help=demand.help)
    option = (
        partial(click.option, multiple=True) if isinstance(kind, kinds.Several) else single_option
    )
    values = click.Choice(kind.allowed) if isinstance(kind, kinds.Choice) else str
    return option(*names, type=values, metavar=_METAVARS.get(type(kind)), help=demand.help)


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


def run_options(command: Command) -> Command:
    """Give a command the options that it passes on to its `Run`."""
    return time_limit_option(seed_option(workers_option(command)))


def problem_options(*, aims: bool = False) -> Callable[[Command], Command]:
    """Give a command the options for demands, gathered into its argument `options`.

    `aims` adds those for objectives.
    """

    offered = [demand for demand in DEMANDS.values() if aims or demand.about is not About.AIM]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gathered(**arguments: Any) -> Any:
            _refuse_overwriting(arguments)
            given = {each.name: arguments.pop(each.name) for each in offered}
            typed = {
                name: value if isinstance(value, tuple) else [value]
                for name, value in given.items()
                if value not in (None, False, ())
            }
            board = {each.name: arguments.pop(each.name) for each in fields(ProblemOptions)[1:]}
            return command(options=ProblemOptions(typed, **board), **arguments)

        decorated: Command = gathered
        for option in reversed([*map(_demand_option, offered), *_BOARD_OPTIONS]):
            decorated = option(decorated)
        return decorated

    return decorate


def _refuse_overwriting(arguments: Mapping[str, Any]) -> None:
    """No output may replace what the command reads or runs, or another output."""

    def words(*names: str) -> list[str]:
        values = filter(None, map(arguments.get, names))
        return [word for value in values for word in ([value] if isinstance(value, str) else value)]

    read = words("board", "boards", "file", "files")
    read += re.split(r"[\s=]", " ".join(words("program_words")))
    taken = {os.path.realpath("/dev/stdin" if word == "-" else word) for word in read}
    taken = set(filter(os.path.isfile, taken))
    written = words("output", "outputs", "certificate", "save", "checkpoint")
    written += [plot.partition("=")[2] for plot in words("plots")]
    written += [stem + suffix for stem in words("dimacs") for suffix in (".cnf", ".drat")]
    for path in (path for path in written if path not in ("-", os.devnull)):
        if os.path.realpath(path) in taken:
            raise ValueError(f"{quoted(path)} is already read or written here: name another file")
        taken.add(os.path.realpath(path))


def program_options(command: Command) -> Command:
    """Give a command the arguments `program_words` and `program_input`, for `programs`."""
    help = r"Standard input, as '{row} {col}\n': one for all programs, or one for each."
    command = click.option("--program-input", multiple=True, metavar="TEXT", help=help)(command)
    return click.option(
        "--program",
        "program_words",
        multiple=True,
        metavar="[NAME=]COMMAND",
        help="A program as a back end, as 'mine=./tour {rows} {cols}'. It runs with your rights.",
    )(command)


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


def convention(free_cycle: bool, distinct: bool, directed: bool = False) -> str:
    """What counts as one tour."""
    if distinct:
        return "tours count once if they differ only by reversal, or by a symmetry of the problem"
    if directed:
        counted = "cycle counts once" if free_cycle else "walk counts once"
        return f"each {counted} for each direction in which it can be walked"
    if free_cycle:
        return "each cycle counts once, whatever its first square and direction"
    return "each numbering counts, so a tour and its reverse are two"
