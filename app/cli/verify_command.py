"""`knightstour verify`, and the options for reading tours, which `draw` shares."""

import functools
import os
from collections.abc import Iterator
from dataclasses import replace

import click

from ...model.pieces import KNIGHT, parse_leaper
from ...model.runtime.run import Run
from ..files import suffix_of
from ..formats.board_formats import GRAPH_SUFFIXES
from ..formats.certificates import checked_certificate
from ..formats.exports import is_export
from ..formats.read_tour import Judge, amended, so_far, understood
from ..formats.recognition.readings import LAYOUTS, Setting
from ..formats.report import Report
from ..formats.text import blaming, file_name
from ..formats.tours import given_setting, tours_in
from ..verification import TIME_LIMIT, partial_verdict
from .options import ProblemOptions, format_option, output_option, problem_options, single_option
from .terminal import Exit, destination, remark

_FORMATS = ("text", "json", "csv")

board_option = single_option(
    "--board", metavar="BOARD", help="The size or file of the board [the file's own, or inferred]."
)
read_as_option = single_option(
    "--read-as",
    metavar="LAYOUT",
    help=f"{', '.join(LAYOUTS)}; add :0 or :1 for the numbering [whichever is a tour].",
)


@click.command("verify", short_help="Check the tours in files, and name their faults.")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@board_option
@read_as_option
@problem_options(aims=True)
@format_option(_FORMATS, "by the suffix of -o, or text")
@click.option(
    "--partial",
    is_flag=True,
    help="Accept a walk or a grid that is right so far, and say if it can be completed.",
)
@single_option(
    "--time-limit",
    type=float,
    default=TIME_LIMIT,
    metavar="SECONDS",
    help=f"With --partial: how long to search for each completion [{TIME_LIMIT:g}].",
)
@single_option(
    "--dimacs",
    metavar="STEM",
    help="Write a certificate's clauses and proof to STEM.cnf and .drat.",
)
@output_option
def command(
    files: tuple[str, ...],
    board: str | None,
    read_as: str | None,
    options: ProblemOptions,
    format: str | None,
    partial: bool,
    time_limit: float,
    dimacs: str | None,
    output: str | None,
) -> Exit:
    """Check the tours in files, as they are, and name the first fault of each wrong one.

    A file may hold numbered grids, chess names, coordinates, moves, flat lists, a TSPLIB tour,
    our JSON, a certificate, or another solver's answer to an export; - is standard input.

    \b
    knightstour verify tour.txt
    knightstour verify answers/*.txt --board 8x8 --closed -o marks.csv
    knightstour verify attempt.txt --board puzzle.txt --partial
    knightstour verify problem.cnf answer.txt
    """
    _refuse_clashes(files, board, dimacs, output)
    settings = list(_settings(files, board, read_as, options))
    suffix = suffix_of(output)
    format = format or (suffix if suffix in _FORMATS else "text")
    Run(time_limit=time_limit)  # refuses a bad limit before it is blamed on a file
    judge = functools.partial(partial_verdict, time_limit=time_limit) if partial else None
    report = Report(len(settings), format)
    with destination(output) as stream:
        stream.write(report.heading().encode())
        for file, setting in settings:
            try:
                with blaming(file):
                    texts = _reports(file, setting, options, dimacs, report, judge)
            except (ValueError, OSError) as error:
                if len(settings) == 1 and format != "csv":
                    raise
                reason = _reason(file, error)
                remark(f"knightstour: {reason}")
                texts = iter([report.no_verdict(file, reason.removeprefix(f"{file_name(file)}: "))])
            stream.writelines(text.encode() for text in texts)
        if format == "text":
            stream.write(report.totals().encode())
    if format != "text" and (text := report.totals()):
        remark(text.rstrip())
    return Exit.BAD_INPUT if report.unreadable else Exit.NO if report.invalid else Exit.DONE


def _refuse_clashes(
    files: tuple[str, ...], board: str | None, dimacs: str | None, output: str | None
) -> None:
    if [board, *files].count("-") > 1:
        raise ValueError("standard input can be read only once")
    if dimacs and len(files) > 1:
        raise ValueError("--dimacs is for one certificate at a time")
    read = {os.path.realpath(file) for file in (*files, board) if file and file != "-"}
    if output and output != "-" and os.path.realpath(output) in read:
        raise ValueError(f"the report would replace {file_name(output)}, which is to be read")


def _settings(
    files: tuple[str, ...], board: str | None, read_as: str | None, options: ProblemOptions
) -> Iterator[tuple[str, Setting]]:
    """The files to check, and what is known of each.

    One export among them is the board of the rest. One graph is that of the `.tour` files, or of a
    lone other file.
    """
    typed = typed_setting(board, read_as, options)
    graphs = (".hcp", ".col", *GRAPH_SUFFIXES)
    boards = [file for file in files if file.lower().endswith(graphs) or is_export(file)]
    if board or len(boards) != 1 or len(files) == 1:
        yield from ((file, typed) for file in files)
        return
    beside, is_for_all = typed_setting(boards[0], read_as, options), is_export(boards[0])
    for file in files:
        if file != boards[0]:
            is_its = is_for_all or len(files) == 2 or file.lower().endswith(".tour")
            yield file, beside if is_its else typed


def _reports(
    file: str,
    setting: Setting,
    options: ProblemOptions,
    dimacs: str | None,
    report: Report,
    judge: Judge | None,
) -> Iterator[str]:
    """Reads and checks the file at once; the reports are made as they are written."""
    setting = replace(setting, has_blanks=True) if judge else setting
    if checked := checked_certificate(file, setting.problem, options.applied_to, dimacs):
        return report.certificate_reports(file, checked)
    tours = [amended(tour, options.applied_to) for tour in tours_in(file, setting)]
    tours = [so_far(tour, judge) for tour in tours] if judge else tours
    return report.tour_reports(file, understood(tours, setting))


def _reason(file: str, error: Exception) -> str:
    return f"{file_name(file)}: {error.strerror}" if isinstance(error, OSError) else str(error)


def typed_setting(board: str | None, read_as: str | None, options: ProblemOptions) -> Setting:
    leaper = parse_leaper(options.leapers) if options.leapers else KNIGHT
    problem = None if board is None else options.problem(board)
    setting = given_setting(problem, read_as, options.hole_mark)
    has_blanks = setting.has_blanks or bool(
        options.demands.keys() & {"longest", "optional", "length"}
    )
    return replace(setting, leaper=leaper, wrap=options.wrap, has_blanks=has_blanks)
