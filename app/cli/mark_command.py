"""`knightstour mark`"""

from typing import Any

import click

from ..comparing.comparison import TIME_LIMIT
from ..comparing.marking import mark
from ..comparing.tables import Table
from .compare_command import read_boards
from .options import ProblemOptions, all_starts_option, problem_options, single_option, typed_input
from .terminal import progress_line


@click.command("mark")
@click.argument("boards", metavar="BOARD...", nargs=-1, required=True)
@click.option("--submissions", multiple=True, required=True, metavar="DIRS", help="As 'class/*'.")
@single_option("--build", metavar="COMMAND", help="Runs once in each folder, as make.")
@single_option("--run", required=True, metavar="COMMAND", help="Runs there for each case.")
@single_option("--input", default="", metavar="TEXT", help="Its standard input, as '{row} {col}'.")
@click.option("--no-tour", multiple=True, metavar="WORDS", help="More words for 'no tour'.")
@all_starts_option
@single_option("--time-limit", default=TIME_LIMIT, metavar="SECONDS", help="For each case [10].")
@click.option("-o", "--output", multiple=True, metavar="FILE", help="Write .csv or .html.")
@single_option("--keep", metavar="DIR", help="Write a private page for each submission here.")
@problem_options()
def command(boards: tuple[str, ...], options: ProblemOptions, input: str, **settings: Any) -> None:
    """Mark a class's programs. They run with your rights.

    \b
    knightstour mark 5x5 --all-starts --submissions 'class/*' --build make --run ./tour \\
        --input '{row} {col}' -o grades.csv -o marks.html --keep feedback
    """
    if "start" in options.demands and settings["all_starts"]:
        raise ValueError("--start excludes --all-starts: choose one")
    problems = read_boards(boards, options)
    with progress_line() as progress:
        grades = mark(problems, input=typed_input(input), progress=progress, **settings)
    click.echo(Table({name: str(cell) for name, cell in each.items()} for each in grades))
