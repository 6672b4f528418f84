"""`knightstour compare`"""

import os
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

import click

from ...model.problem import Problem, aim
from ...model.values import quoted
from ..comparing.cases import named_problems, problem_name, problems_in
from ..comparing.comparison import (
    BACKENDS,
    FORMATS,
    MOST_LISTED,
    OWN_SUFFIX,
    PLOT_KINDS,
    TIME_LIMIT,
    Contradiction,
    check_plot,
    compare,
    format_for,
    written,
)
from ..executor import open_executor
from ..files import check_path, suffix_of
from ..parameters import parse_parameters, split_at_commas
from .options import (
    ProblemOptions,
    all_starts_option,
    parameter_option,
    problem_options,
    program_options,
    programs,
    scheduler_option,
    single_option,
)
from .terminal import Exit, destination, progress_line, remark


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
@single_option(
    "--random-holes",
    metavar="N|P%",
    help="Each seed draws this many holes; or a range, as 0..20:4.",
)
@single_option("--seeds", type=click.IntRange(1), default=1, metavar="N", help="Seeds to run [1].")
@single_option("--seed", default=0, metavar="N", help="The first seed [0].")
@single_option(
    "--time-limit",
    default=TIME_LIMIT,
    metavar="SECONDS",
    help=f"For each run; inf for none [{TIME_LIMIT:g}].",
)
@single_option("--threads", default=1, metavar="N", help="Threads for each run [1].")
@single_option("--workers", type=int, metavar="N", help="Processes that share the runs [1].")
@scheduler_option
@single_option("--save", metavar="FILE", help="Add each row to a JSON Lines file; resume from it.")
@single_option(
    "--format",
    "chosen",
    type=click.Choice(list(FORMATS)),
    help="The form of the output [by the suffix of -o, or text].",
)
@click.option(
    "-o",
    "--output",
    "outputs",
    multiple=True,
    metavar="FILE",
    help="Write an .html report, .csv, .json, .jsonl, .tex or .txt. Repeatable.",
)
@click.option(
    "--plot",
    "plots",
    multiple=True,
    metavar="KIND=FILE",
    help=f"Draw {', '.join(PLOT_KINDS)} as .png, .svg or .pdf. Repeatable.",
)
@problem_options(aims=True)
def command(
    boards: tuple[str, ...],
    options: ProblemOptions,
    backends: tuple[str, ...],
    program_words: tuple[str, ...],
    program_input: str | None,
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
    graphs, or `suite`, a built-in mix of easy, hard and impossible problems.

    \b
    knightstour compare 6x6 --all-starts --backends dfs,static,cpsat
    knightstour compare suite --save rows.jsonl -o report.html
    knightstour compare 8 --all-starts --program '*=class/*/tour {row} {col}' -o marks.html
    knightstour compare 8 --backends 'cpsat,cpsat[symmetry_level=0]' --format statistics
    """
    varied_starts = settings["all_starts"] or settings["random_starts"]
    if "start" in options.demands and varied_starts:
        raise ValueError("--start excludes --all-starts and --random-starts: choose one")
    formats = _formats(outputs, chosen)
    pictures = dict(_picture(text, varied_starts) for text in plots)
    if (save := settings["save"]) == "-":
        raise ValueError("--save needs a file; --format jsonl prints the rows")
    for path in (path for path in [*formats, *pictures] if path != "-"):
        check_path(path)  # a mistyped folder should show before the runs, and not after them
        if save and os.path.realpath(path) == os.path.realpath(save):
            raise ValueError(f"{quoted(path)} holds the saved rows: write to another file")
    given = parse_parameters(parameters)
    problems = [named for word in boards for named in _problems(word, options)]
    has_aim = any(aim(problem) for _, problem in named_problems(problems))
    if "anytime" in pictures.values() and not has_aim:
        raise ValueError("anytime plots values, so it needs --minimize or --longest")
    compared = programs(program_words, program_input) + split_at_commas(",".join(backends))

    contradiction = None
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
        comparison, contradiction = error.comparison, error

    for path, format in formats.items():
        with suppress(BrokenPipeError), destination(path) as stream:
            stream.write(written(comparison.rows, format))
    if "-" not in formats:
        remark(str(comparison))
    elif formats["-"] == "text" and len(comparison) > MOST_LISTED:
        remark(f"--format table lists all {len(comparison):,} runs")
    if contradiction:
        remark(f"knightstour: {contradiction}")
    for path, kind in pictures.items():
        comparison.plot(kind, path)
    return Exit.BUG if contradiction else Exit.DONE


def _problems(word: str, options: ProblemOptions) -> list[dict[str, Problem] | Problem]:
    if (problems := problems_in(word)) is not None:
        return [options.applied_to(problem) for problem in problems]
    problems = options.problems(word)
    file = None if word == "-" else Path(word).name
    if len(problems) == 1:
        return [{problem_name(problems[0], file): problems[0]}]
    numbered = enumerate(problems, 1)
    return [{problem_name(each, f"{file or 'graph'} #{n}"): each} for n, each in numbered]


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
