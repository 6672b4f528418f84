"""The options that commands share, and the problem that they describe."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import wraps
from pathlib import Path
from typing import Any

import click

from ...model import kinds
from ...model.board import WRAPS, altered, board_of, parse_sides
from ...model.demands import DEMANDS, About, Demand
from ...model.problem import Problem, with_words
from ...model.values import quoted
from ..formats.board_formats import BOARD_FORMATS, BoardFormat, only_problem, refuse_undirected
from .terminal import remark

Command = Callable[..., Any]

time_limit_option = click.option(
    "--time-limit", type=float, metavar="SECONDS", help="Give up after this long."
)
seed_option = click.option("--seed", default=0, metavar="N", help="Seed for random choices [0].")
workers_option = click.option("--workers", type=int, metavar="N", help="Cores to use.")
output_option = click.option("-o", "--output", metavar="FILE", help="Write to a file.")
all_starts_option = click.option("--all-starts", is_flag=True, help="From every square in turn.")
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address."
)
memory_limit_option = click.option(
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
    click.option("--wrap", type=click.Choice(WRAPS), help="Join the board's edges."),
    click.option("--hole", "holes", multiple=True, metavar="SQUARE", help="Remove a square."),
    click.option("--hole-mark", metavar="MARK", help="What stands for a hole in a file."),
    click.option(
        "--board-format",
        type=click.Choice(BOARD_FORMATS, case_sensitive=False),
        metavar="NAME",
        help=f"{', '.join(BOARD_FORMATS)} [by the file's suffix or content].",
    ),
    click.option("--directed", is_flag=True, help="Read a graph file's edges as arcs."),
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
    kind = demand.kind
    return click.option(
        f"--{demand.word}",
        demand.name,
        multiple=isinstance(kind, kinds.Several),
        is_flag=isinstance(kind, kinds.Flag) or None,  # False would make its value optional
        type=click.Choice(kind.allowed) if isinstance(kind, kinds.Choice) else None,
        metavar=_METAVARS.get(type(kind)),
        help=demand.help,
    )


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

        problems = read_problems(
            board, hole_mark=self.hole_mark, format=self.board_format, directed=self.directed
        )
        return list(map(self.applied_to, problems))

    def applied_to(self, problem: Problem) -> Problem:
        board = problem.board
        if self.directed:
            refuse_undirected(problem)
        if self.holes or self.leapers or self.wrap:
            if board is None:
                raise ValueError("--hole, --leaper and --wrap need a board, and this is a graph")
            leaper, wrap = self.leapers or board.leaper, self.wrap or board.wrap
            board = altered(board, more_holes=self.holes, leaper=leaper, wrap=wrap)
        return with_words(problem, self.demands, board or problem.graph)


def remark_on_repeats(command: click.Command, words: list[str], parent: click.Context) -> None:
    """Of several values for one option the last wins, as scripts rely on, but never in silence."""
    values, _, given = command.make_parser(click.Context(command, parent)).parse_args([*words])
    for option, times in Counter(given).items():
        if times > 1 and isinstance(option, click.Option) and not option.multiple | option.is_flag:
            last = quoted(values[str(option.name)])
            remark(f"knightstour: {option.opts[-1]} is given more than once: {last} counts")


def problem_options(*, aims: bool = False) -> Callable[[Command], Command]:
    """Give a command the options for demands, gathered into its argument `options`.

    `aims` adds those for objectives.
    """

    offered = [demand for demand in DEMANDS.values() if aims or demand.about is not About.AIM]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gathered(**arguments: Any) -> Any:
            given = {each.name: arguments.pop(each.name) for each in offered}
            typed = {
                name: value if isinstance(value, tuple) else [value]
                for name, value in given.items()
                if value not in (None, False, ())
            }
            options = ProblemOptions(
                typed,
                arguments.pop("leapers"),
                arguments.pop("wrap"),
                arguments.pop("holes"),
                arguments.pop("hole_mark"),
                arguments.pop("board_format"),
                arguments.pop("directed"),
            )
            return command(options=options, **arguments)

        decorated: Command = gathered
        for option in reversed([*map(_demand_option, offered), *_BOARD_OPTIONS]):
            decorated = option(decorated)
        return decorated

    return decorate
