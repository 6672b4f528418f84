"""`knightstour compare` and `knightstour mark`"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from ...model.problem import aim
from ...model.values import quoted
from ..comparing.cases import Given, kept_problem, named_problems, problem_name, problems_in
from ..comparing.comparison import (
    BACKENDS,
    FORMATS,
    MOST_LISTED,
    OWN_SUFFIX,
    PLOT_KINDS,
    TIME_LIMIT,
    Comparison,
    Contradiction,
    check_plot,
    compare,
    format_for,
    written,
)
from ..comparing.marking import mark
from ..comparing.rows import holds_rows, read_rows
from ..comparing.tables import Table
from ..executor import open_executor
from ..files import FilePath, check_path, suffix_of
from ..parameters import parse_parameters, split_at_commas
from .options import (
    ProblemOptions,
    all_starts_option,
    output_option,
    parameter_option,
    problem_options,
    program_options,
    programs,
    scheduler_option,
    single_option,
    typed_input,
)
from .terminal import Exit, destination, progress_line, remark

_NO_PROBLEMS = re.compile(r"(?i)\..*|readme.*|.*\.(md|html|jsonl|png|svg|pdf|tex|tour)")
_time_limit_option = single_option(
    "--time-limit", default=TIME_LIMIT, metavar="SECONDS", help="For each run; inf for none [10]."
)


@click.command("compare")
@click.argument("boards", metavar="BOARD...", nargs=-1, required=True)
@click.option(
    "--backends",
    "--backend",
    multiple=True,
    metavar="A,B",
    help=f"Names, or your own as module:function, with any parameters as in "
    f"cpsat[NAME=VALUE,NAME=VALUE] [{','.join(BACKENDS)}, or none beside --program].",
)
@program_options
@parameter_option
@click.option("--log", is_flag=True, help="Show each solver's log as its run ends.")
@all_starts_option
@click.option("--random-starts", is_flag=True, help="Each seed draws a start.")
@single_option("--random-holes", metavar="N|P%", help="Each seed draws holes, as 4, 5% or 0..20:4.")
@single_option("--instances", type=int, metavar="N", help="Draws, each run with every seed.")
@single_option("--seeds", type=click.IntRange(1), default=1, metavar="N", help="Seeds to run [1].")
@single_option("--seed", default=0, metavar="N", help="The first seed [0].")
@_time_limit_option
@single_option("--memory-limit", metavar="SIZE", help="For each run, as 4GB.")
@single_option("--threads", default=1, metavar="N", help="Threads for each run [1].")
@single_option("--workers", type=int, metavar="N", help="Processes that share the runs [1].")
@scheduler_option
@single_option("--save", metavar="FILE", help="Add each row to a JSON Lines file; resume from it.")
@single_option("--keep", metavar="DIR", help="Keep the problems, tours, outputs and rows here.")
@single_option(
    "--format",
    "chosen",
    type=click.Choice(list(FORMATS)),
    help="The form of the output [by the suffix of -o, or text].",
)
@output_option
@click.option(
    "--plot",
    "plots",
    multiple=True,
    metavar="KIND=FILE",
    help=f"Draw {', '.join(PLOT_KINDS)} as .png, .svg or .pdf. Repeatable.",
)
@problem_options(aims=True)
def compare_command(
    boards: tuple[str, ...],
    options: ProblemOptions,
    backends: tuple[str, ...],
    program_words: tuple[str, ...],
    program_input: tuple[str, ...],
    parameters: tuple[str, ...],
    log: bool,
    seed: int,
    seeds: int,
    scheduler: str | None,
    chosen: str | None,
    outputs: tuple[str, ...],
    plots: tuple[str, ...],
    **settings: Any,
) -> Exit:
    """Run back ends on the same problems, side by side.

    BOARD is a size, a range of sizes (5..9, 6..20:2, 3x4..3x12), a file, which may hold many
    graphs, a folder of files, or `suite`, a built-in mix of easy, hard and impossible problems.
    Files of saved rows are shown with no run. -o takes .html, .csv, .json, .jsonl, .tex or .txt.

    \b
    knightstour compare 6x6 --all-starts --backends dfs,static,cpsat
    knightstour compare suite --save rows.jsonl -o report.html
    knightstour compare rows.jsonl -o table.tex --plot profile=profile.pdf
    knightstour compare 8 --backends 'cpsat,cpsat[symmetry_level=0]' --format statistics
    """
    varied_starts = settings["all_starts"] or settings["random_starts"]
    formats = _formats(outputs, chosen)
    is_saved = any(Path(word).is_file() and holds_rows(word) for word in boards)
    pictures = dict(_picture(text, varied_starts or is_saved) for text in plots)
    if (save := settings["save"]) == "-":
        raise ValueError("--save needs a file; --format jsonl prints the rows")
    rows_file = save or Path(settings["keep"] or os.devnull, "rows.jsonl")
    _check_outputs([*formats, *pictures], [*_files(boards), rows_file])
    if is_saved:
        context = click.get_current_context()
        for option in context.command.params:
            is_given = context.get_parameter_source(str(option.name)) is ParameterSource.COMMANDLINE
            if is_given and option.name not in ("boards", "chosen", "outputs", "plots"):
                raise ValueError(f"saved rows are shown with no run: leave out {option.opts[0]}")
        return _show(Comparison(read_rows(*boards)), formats, pictures)
    given = parse_parameters(parameters)
    problems = _read_boards(boards, options, varied_starts)
    if "anytime" in pictures.values() and not any(aim(each.problem) for each in problems):
        raise ValueError("anytime plots values, so it needs --minimize or --longest")
    compared = programs(program_words, program_input) + split_at_commas(",".join(backends))

    cluster = nullcontext() if scheduler is None else open_executor(scheduler=scheduler)
    try:
        with cluster as executor, progress_line() as progress:
            comparison = compare(
                problems,
                compared if backends or program_words else BACKENDS,
                seeds=range(seed, seed + seeds),
                executor=executor,
                parameters=given,
                log=remark if log else False,
                progress=progress,
                **settings,
            )
    except Contradiction as error:
        comparison = error.comparison
    return _show(comparison, formats, pictures)


@click.command("mark")
@click.argument("boards", metavar="BOARD...", nargs=-1, required=True)
@click.option("--submissions", multiple=True, required=True, metavar="DIRS", help="As 'class/*'.")
@single_option("--build", metavar="COMMAND", help="Runs once in each folder, as make.")
@single_option("--run", required=True, metavar="COMMAND", help="Runs there for each case.")
@single_option("--input", default="", metavar="TEXT", help="Its standard input, as '{row} {col}'.")
@click.option("--no-tour", multiple=True, metavar="WORDS", help="More words for 'no tour'.")
@all_starts_option
@_time_limit_option
@click.option("-o", "--output", multiple=True, metavar="FILE", help="Write .csv or .html.")
@single_option("--keep", metavar="DIR", help="Write a private page for each submission here.")
@problem_options()
def mark_command(boards: tuple[str, ...], options: ProblemOptions, **settings: Any) -> None:
    """Mark a class's programs. They run with your rights.

    \b
    knightstour mark 5x5 --all-starts --submissions 'class/*' --build make --run ./tour \\
        --input '{row} {col}' -o grades.csv -o marks.html --keep feedback
    """
    _check_outputs(settings["output"], list(_files(boards)))
    problems = _read_boards(boards, options, settings["all_starts"])
    text = typed_input(settings.pop("input"))
    with progress_line() as progress:
        grades = mark(problems, input=text, progress=progress, **settings)
    click.echo(Table({name: str(cell) for name, cell in each.items()} for each in grades))


def _check_outputs(paths: Iterable[str], taken: list[FilePath]) -> None:
    for path in (path for path in paths if path != "-"):
        check_path(path)  # a mistyped folder should show before the runs, and not after them
        if os.path.realpath(path) in map(os.path.realpath, taken):
            raise ValueError(f"{quoted(path)} holds problems or saved rows: write to another file")


def _show(comparison: Comparison, formats: dict[str, str], pictures: dict[str, Any]) -> Exit:
    for path, format in formats.items():
        with suppress(BrokenPipeError), destination(path) as stream:
            stream.write(written(comparison.rows, format))
    if "-" not in formats:
        remark(str(comparison))
    elif formats["-"] == "text" and len(comparison) > MOST_LISTED:
        remark(f"--format table lists all {len(comparison):,} runs")
    if clashes := comparison.contradictions():
        remark(f"knightstour: {Contradiction(comparison)}")
    for path, kind in pictures.items():
        comparison.plot(kind, path)
    return Exit.BUG if clashes else Exit.DONE


def _read_boards(words: Iterable[str], options: ProblemOptions, varied_starts: bool) -> list[Given]:
    if "start" in options.demands and varied_starts:
        raise ValueError("--start gives one start, so it cannot go with all starts or random ones")
    return [given for word in _files(words) for given in _problems(word, options)]


def _files(words: Iterable[str]) -> Iterator[str]:
    """The words, with a folder's problem files in its place."""
    for word in words:
        if problems_in(word) is None and Path(word).is_dir():
            files = filter(Path.is_file, sorted(Path(word).iterdir()))
            yield from (str(file) for file in files if not _NO_PROBLEMS.fullmatch(file.name))
        else:
            yield word


def _problems(word: str, options: ProblemOptions) -> list[Given]:
    if (problems := problems_in(word)) is not None:
        return named_problems(map(options.applied_to, problems))
    if (path := Path(word)).is_file() and (kept := kept_problem(path)):
        return [kept._replace(problem=options.applied_to(kept.problem))]
    problems = options.problems(word)
    file = None if word == "-" else path.name if path.is_absolute() else str(path)
    if len(problems) == 1:
        return [Given(problem_name(problems[0], file), problems[0])]
    numbered = enumerate(problems, 1)
    return [Given(problem_name(each, f"{file or 'graph'} #{n}"), each) for n, each in numbered]


def _formats(outputs: tuple[str, ...], chosen: str | None) -> dict[str, str]:
    """The format of each output. A table of text never goes into a file such as `.html`.

    Of several files, the chosen format is for those whose suffix names none, or else is printed.
    """
    files = [path for path in outputs if path != "-"]
    formats = {path: format_for(path, chosen) for path in files}
    if len(outputs) > 1 or chosen not in OWN_SUFFIX:
        formats |= {path: own for path in files if (own := suffix_of(path)) in OWN_SUFFIX}
    if "-" in outputs or not outputs or (chosen and chosen not in formats.values()):
        formats["-"] = chosen or "text"
    return formats


def _picture(text: str, varied_starts: bool) -> tuple[str, Any]:
    kind, _, path = text.partition("=")
    if not path:
        raise ValueError(f"--plot takes KIND=FILE, as time=time.png, not {quoted(text)}")
    check_plot(kind, path)
    if kind.endswith("-map") and not varied_starts:
        raise ValueError(f"{kind} colours the start squares, so it needs --all-starts")
    return path, kind
