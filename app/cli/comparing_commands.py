"""`knightstour compare` and `knightstour mark`"""

import re
from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from ...model.problem import aim
from ...model.values import quoted
from ..comparing import comparison
from ..comparing.cases import Given, kept_problem, named_problems, problem_name, problems_in
from ..comparing.marking import mark
from ..comparing.rows import holds_rows, read_rows
from ..comparing.tables import Table
from ..executor import open_executor
from ..files import suffix_of
from ..parameters import parse_parameters, split_at_commas
from . import options as shared
from .options import ProblemOptions, check_outputs, option, programs, typed_input, verb
from .terminal import Exit, destination, progress_line, remark

_NO_PROBLEMS = re.compile(r"(?i)\..*|readme.*|.*\.(md|html|jsonl|png|svg|pdf|tex|tour)")
_time_limit_option = option(
    "--time-limit SECONDS", "The limit for each run; inf for none.", comparison.TIME_LIMIT
)


@verb("compare BOARD...", "--backends --start --closed --seeds --time-limit --output", aims=True)
@option(
    "--backends --backend A,B...",
    f"The back ends to run; by default {', '.join(comparison.BACKENDS)}. "
    "`solve --help` lists them all. Give one its own parameters as in cpsat[KEY=VALUE,KEY=VALUE].",
)
@shared.program_option
@shared.program_input_option
@shared.parameter_option
@option("--log", "Show each solver's log when its run ends.")
@option("--all-starts", "Run from every square in turn.")
@option("--random-starts", "Start on a random square for each seed.")
@option("--random-holes N", "Remove random squares: 4, 5%, or a range such as 0..20:4.")
@option("--instances N", "Draw N random problems, and run each with every seed.", type=int)
@option("--seeds N", "Repeat every run with N seeds.", 1, type=click.IntRange(1))
@option("--seed N", "The first seed.", 0)
@_time_limit_option
@option("--memory-limit SIZE", "The limit for each run, such as 4GB.")
@option("--threads N", "The number of threads for each run.", 1)
@option("--workers N", "Make N runs side by side. Default: 1.", type=int)
@shared.scheduler_option
@option("--save FILE", "Add each run to this .jsonl file, and skip the runs that it has.")
@option("--keep DIR", "Keep the problems, tours and results in this folder.")
@shared.output_options("a file: .html, .csv, .json, .jsonl, .tex or .txt", list(comparison.FORMATS))
@option(
    "--plot KIND=FILE...",
    f"Draw a plot as .png, .svg or .pdf. KIND is one of {', '.join(comparison.PLOT_KINDS)}.",
    name="plots",
)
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
    format: str | None,
    outputs: tuple[str, ...],
    plots: tuple[str, ...],
    **settings: Any,
) -> Exit:
    """Run back ends on the same problems, and tabulate the results.

    A back end is a solver or a search that finds tours. BOARD is a size (8x8), a range of sizes
    (5..9, 6..20:2, 3x4..3x12), a file of boards or graphs, a folder of such files, or `suite`, a
    built-in mix of easy, hard and impossible problems. A file from --save is shown, and not rerun.

    knightstour compare 5x5 --start a1 --backends dfs,warnsdorff,cpsat
    knightstour compare 6..12:2 --closed --backends auto,cpsat -o report.html
    """
    varied_starts = settings["all_starts"] or settings["random_starts"]
    formats = _formats(outputs, format)
    is_saved = any(Path(word).is_file() and holds_rows(word) for word in boards)
    pictures = dict(_picture(text, varied_starts or is_saved) for text in plots)
    if (save := settings["save"]) == "-":
        raise ValueError("--save needs a file; --format jsonl prints the rows")
    rows_file = save or (settings["keep"] and str(Path(settings["keep"], "rows.jsonl")))
    check_outputs({"files": _files(boards), "outputs": outputs, "plots": plots, "save": rows_file})
    if is_saved:
        context = click.get_current_context()
        for each in context.command.params:
            is_given = context.get_parameter_source(str(each.name)) is ParameterSource.COMMANDLINE
            if is_given and each.name not in ("boards", "format", "outputs", "plots"):
                raise ValueError(f"saved rows are shown with no run: leave out {each.opts[0]}")
        return _show(comparison.Comparison(read_rows(*boards)), formats, pictures)
    problems = _read_boards(boards, options, varied_starts)
    if "anytime" in pictures.values() and not any(aim(each.problem) for each in problems):
        raise ValueError("anytime plots values, so it needs --minimize or --longest")
    compared = programs(program_words, program_input) + split_at_commas(",".join(backends))

    cluster = nullcontext() if scheduler is None else open_executor(scheduler=scheduler)
    try:
        with cluster as executor, progress_line() as progress:
            runs = comparison.compare(
                problems,
                compared if backends or program_words else comparison.BACKENDS,
                seeds=range(seed, seed + seeds),
                executor=executor,
                parameters=parse_parameters(parameters),
                log=remark if log else False,
                progress=progress,
                **settings,
            )
    except comparison.Contradiction as error:
        runs = error.comparison
    return _show(runs, formats, pictures)


@verb("mark BOARD...", "--submissions --build --run --input --all-starts --time-limit --output")
@option("--submissions DIRS...", "The students' folders, as in 'class/*'.", required=True)
@option("--build COMMAND", "The command that builds a program in its folder, such as make.")
@option("--run COMMAND", "The command that runs a program in its folder.", required=True)
@option("--input TEXT", "Its standard input, as in '{row} {col}'.", "", type=typed_input)
@option("--no-tour WORDS...", "Your course's own words for 'there is no tour'.")
@option("--all-starts", "Run each program from every start square.")
@_time_limit_option
@option("-o --output FILE...", "Write the grades to a .csv or .html file.")
@option("--keep DIR", "Write a page of feedback for each student in this folder.")
def mark_command(boards: tuple[str, ...], options: ProblemOptions, **settings: Any) -> None:
    """Run a class's programs, and mark their answers.

    BOARD is a size (5x5), a range of sizes (5..8) or a board file. In a command or the input,
    {rows} and {cols} stand for the size, and {row} and {col} for the start, counted from 0.
    The programs run with your rights, so use a container or a spare account.

    knightstour mark 5x5 --submissions 'class/*' --run 'python3 tour.py'
    knightstour mark 5x5 --all-starts --submissions 'class/*' --build make \\
        --run ./tour --input '{row} {col}' -o grades.csv --keep feedback
    """
    check_outputs({"files": _files(boards), "output": settings["output"]})
    problems = _read_boards(boards, options, settings["all_starts"])
    with progress_line() as progress:
        grades = mark(problems, progress=progress, **settings)
    click.echo(Table({name: str(cell) for name, cell in each.items()} for each in grades))


def _show(runs: comparison.Comparison, formats: dict[str, str], pictures: dict[str, Any]) -> Exit:
    for path, format in formats.items():
        with suppress(BrokenPipeError), destination(path) as stream:
            stream.write(comparison.written(runs.rows, format))
    if "-" not in formats:
        remark(str(runs))
    elif formats["-"] == "text" and len(runs) > comparison.MOST_LISTED:
        remark(f"--format table lists all {len(runs):,} runs")
    if clashes := runs.contradictions():
        remark(f"knightstour: {comparison.Contradiction(runs)}")
    for path, kind in pictures.items():
        runs.plot(kind, path)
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
    formats = {path: comparison.format_for(path, chosen) for path in files}
    if len(outputs) > 1 or chosen not in comparison.OWN_SUFFIX:
        formats |= {
            path: own for path in files if (own := suffix_of(path)) in comparison.OWN_SUFFIX
        }
    if "-" in outputs or not outputs or (chosen and chosen not in formats.values()):
        formats["-"] = chosen or "text"
    return formats


def _picture(text: str, varied_starts: bool) -> tuple[str, Any]:
    kind, _, path = text.partition("=")
    if not path:
        raise ValueError(f"--plot takes KIND=FILE, as time=time.png, not {quoted(text)}")
    comparison.check_plot(kind, path)
    if kind.endswith("-map") and not varied_starts:
        raise ValueError(f"{kind} colours the start squares, so it needs --all-starts")
    return path, kind
