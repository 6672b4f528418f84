"""The options that commands share, and the problem that they describe."""

import re
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import Any

import click

from ...model.board import Board, parse_size
from ...model.problem import OBJECTIVES, SYMMETRIES, Move, Problem, locate, node_name
from ...model.squares import Node
from ...model.values import quoted

Command = Callable[..., Any]

time_limit_option = click.option(
    "--time-limit", type=float, metavar="SECONDS", help="Give up after this long."
)
seed_option = click.option("--seed", default=0, metavar="N", help="Seed for random choices [0].")
workers_option = click.option("--workers", type=int, metavar="N", help="Cores to use.")
output_option = click.option("-o", "--output", metavar="FILE", help="Write to a file.")
all_starts_option = click.option("--all-starts", is_flag=True, help="From every square in turn.")

_SHAPE_OPTIONS = [
    click.option("--start", metavar="SQUARE", help="First square: row,col from 0, or a name (d6)."),
    click.option("--end", metavar="SQUARE", help="Last square."),
    click.option("--closed", is_flag=True, help="The last square must attack the first."),
    click.option("--leaper", metavar="A,B", help="Another piece than the 1,2 knight."),
    click.option("--hole", "holes", multiple=True, metavar="SQUARE", help="Remove a square."),
    click.option("--clue", "clues", multiple=True, metavar="STEP=SQUARE", help="Fix a step."),
    click.option("--require", "required", multiple=True, metavar="A-B", help="Make this move."),
    click.option("--forbid", "forbidden", multiple=True, metavar="A-B", help="Avoid this move."),
    click.option("--symmetry", type=click.Choice(SYMMETRIES), help="A closed tour's symmetry."),
    click.option("--hole-mark", metavar="MARK", help="What stands for a hole in a file."),
]
_AIM_OPTIONS = [
    click.option("--minimize", type=click.Choice(OBJECTIVES), help="Find the best tour."),
    click.option("--longest", is_flag=True, help="Find the longest path, or with --closed cycle."),
    click.option("--uncrossed", is_flag=True, help="With --longest: no two moves may cross."),
]


@dataclass(frozen=True)
class ProblemOptions:
    """The demands as typed. They add to those of a board file."""

    start: str | None = None
    end: str | None = None
    closed: bool = False
    leaper: str | None = None
    holes: tuple[str, ...] = ()
    clues: tuple[str, ...] = ()
    required: tuple[str, ...] = ()
    forbidden: tuple[str, ...] = ()
    symmetry: str | None = None
    hole_mark: str | None = None
    minimize: str | None = None
    longest: bool = False
    uncrossed: bool = False

    def problem(self, board: str) -> Problem:
        """The problem for a BOARD argument: a size, a file, or `-` for standard input."""
        if size := parse_size(board):
            return self.applied_to(Problem(Board(*size)))
        if board != "-" and not Path(board).exists():
            raise ValueError(f"{quoted(board)} is neither a size, such as 8x8, nor a file")
        from ..formats.problems import read_problem

        return self.applied_to(read_problem(board, hole_mark=self.hole_mark))

    def applied_to(self, problem: Problem) -> Problem:
        changes: dict[str, Any] = {
            name: value
            for name in ("closed", "symmetry", "minimize", "longest", "uncrossed")
            if (value := getattr(self, name))
        }
        if self.holes or self.leaper:
            changes["board"] = self._board(problem.board)
        for name in ("start", "end"):
            if (text := getattr(self, name)) is not None:
                changes[name] = _node(problem, text)
        for name in ("required", "forbidden"):
            typed = [_move(problem, text) for text in getattr(self, name)]
            changes[name] = [*getattr(problem, name), *typed]
        return problem.replace(clues=self._clues(problem), **changes)

    def _board(self, board: Board | None) -> Board:
        if board is None:
            raise ValueError("--hole and --leaper need a board, and this problem is a graph")
        leaper = board.leaper
        if self.leaper:
            legs = re.fullmatch(r"\(?\s*([0-9]{1,9})\s*,\s*([0-9]{1,9})\s*\)?", self.leaper)
            if not legs:
                raise ValueError(f"--leaper takes two numbers, as 1,4, not {quoted(self.leaper)}")
            leaper = int(legs[1]), int(legs[2])
        return Board(board.rows, board.cols, holes=[*board.holes, *self.holes], leaper=leaper)

    def _clues(self, problem: Problem) -> dict[int, Node]:
        clues = dict(problem.clues)
        for text in self.clues:
            clue = re.fullmatch(r"\s*([0-9]{1,12})\s*=(.+)", text)
            if not clue:
                raise ValueError(f"--clue takes STEP=SQUARE, as 17=e4, not {quoted(text)}")
            step, node = int(clue[1]), locate(problem, _node(problem, clue[2]), "the clue on")
            if clues.setdefault(step, node) != node:
                squares = f"{node_name(problem, clues[step])} and {node_name(problem, node)}"
                raise ValueError(f"two clues claim step {step}: {squares}")
        return clues


def _node(problem: Problem, text: str) -> Node:
    """A board reads its own squares; a graph's node is the one that prints as `text`."""
    if problem.board:
        return text
    return next((node for node in problem.graph if _bare(node) == _bare(text)), text)


def _bare(node: Node) -> str:
    return str(node).replace(" ", "").strip("()")


def _move(problem: Problem, text: str) -> Move:
    ends = text.split("-")
    if len(ends) != 2:
        raise ValueError(f"a move is written A-B, as a1-b3 or 0,0-1,2, not {quoted(text)}")
    return _node(problem, ends[0]), _node(problem, ends[1])


def problem_options(*, aims: bool = False) -> Callable[[Command], Command]:
    """Give a command the options for demands, gathered into its argument `options`.

    `aims` adds those for objectives.
    """

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gathered(**arguments: Any) -> Any:
            names = [field.name for field in fields(ProblemOptions) if field.name in arguments]
            options = ProblemOptions(**{name: arguments.pop(name) for name in names})
            return command(options=options, **arguments)

        decorated: Command = gathered
        for option in reversed(_SHAPE_OPTIONS + (_AIM_OPTIONS if aims else [])):
            decorated = option(decorated)
        return decorated

    return decorate
