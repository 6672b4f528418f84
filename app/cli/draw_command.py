"""`knightstour draw`: a tour, a board or a puzzle as a picture."""

import math
from pathlib import Path

import click

from ...model.board import parse_sides
from ...model.checker.tour_check import check_walk
from ...model.problem import Problem
from ...model.result import Result, Status
from ...model.values import plural
from ..files import suffix_of
from ..formats.exports import is_export
from ..formats.graph_tables import is_edge_list
from ..formats.graphs import GRAPH_SUFFIXES
from ..formats.header import HEADER, has_board
from ..formats.json_format import our_objects, problem_from_data, tour_from_data
from ..formats.problems import parse_problems
from ..formats.recognition.readings import ReadTour, Setting, amended, mistrust
from ..formats.text import blaming, read_text
from ..formats.tours import parse_tours, tours_in
from ..pictures.drawing import PICTURE_FORMATS, picture_bytes
from .options import ProblemOptions, option, output_options, verb
from .terminal import destinations, output_formats, remark
from .verify_command import board_option, read_as_option, typed_setting

Content = list[ReadTour] | Problem | Result


@verb("draw FILE", "--output --title --numbers --board", aims=True)
@output_options("the picture to a .svg, .png or .html file", PICTURE_FORMATS)
@click.option("--numbers/--no-numbers", default=None, help="By default, small boards get numbers.")
@option("--title TEXT", "A caption below the board.", "")
@option("--tour N", "Which of the file's tours to draw.", 1, name="which", type=click.IntRange(1))
@board_option
@read_as_option
def command(
    file: str,
    outputs: tuple[str, ...],
    format: str | None,
    numbers: bool | None,
    title: str,
    which: int,
    board: str | None,
    read_as: str | None,
    options: ProblemOptions,
) -> None:
    """Draw a tour, a board or a puzzle.

    FILE is anything that `verify` reads, a board file or a size. A wrong tour is drawn with its
    fault, and a board with no tour shows why. An .html page plays a tour, or lets you make one.

    knightstour draw tour.txt -o tour.svg
    knightstour draw 6x6 -o play.html
    """
    if format is None and "-" in (outputs or ["-"]):
        raise ValueError("name the picture, as with -o tour.svg (or .png, .html), or give --format")
    formats = output_formats(outputs, format, PICTURE_FORMATS)
    setting = typed_setting(board, read_as, options)
    found = _content(file, setting, options)
    thing: Content | ReadTour
    if isinstance(found, Result):
        thing, note = found, "read as an answer with no tour"
    elif isinstance(found, Problem):
        place = "board" if found.board else "graph"
        thing, note = found, f"read as a {place} with {plural(len(found.clues), 'clue')}"
    elif which > len(found):
        raise ValueError(f"there is no tour {which}: the file has {plural(len(found), 'tour')}")
    else:
        thing = found[which - 1]
        among = f"tour {which} of {len(found):,}: " if len(found) > 1 else ""
        verdict = f"no verdict: {doubt}" if (doubt := mistrust(thing, setting)) else thing.verdict
        note = f"{among}{verdict}\n  read as {thing.read_as}"
    with destinations(formats) as streams:
        for stream, name in streams:
            stream.write(picture_bytes(thing, name, numbers=numbers, title=title))
    remark(note)


def _content(file: str, setting: Setting, options: ProblemOptions) -> Content:
    is_stated = options.board_format or any(options.asked) or Path(file).suffix in GRAPH_SUFFIXES
    is_size = parse_sides(file) and not Path(file).exists()
    if (is_stated and not setting.problem) or is_size or is_export(file):
        return options.problem(file)
    with blaming(file):
        if suffix_of(file) == "npy" or setting.problem or setting.layout:
            return [amended(tour, options.applied_to) for tour in tours_in(file, setting)]
        text = read_text(file)
        header = HEADER.search(text)
        tours = [] if header and not has_board(header) else parse_tours(text, setting)
        if tours and not _is_problem(tours[0], text):
            return [amended(tour, options.applied_to) for tour in tours]
        problem = parse_problems(text, options.hole_mark, options.asked)[0]
        return _as_answered(options.applied_to(problem), text)


def _as_answered(problem: Problem, text: str) -> Problem | Result:
    """What a stored result or a certificate says of this very problem."""
    data = next(iter(our_objects(text)), {})
    status = "impossible" if "certificate" in data else data.get("status")
    if status not in ("impossible", "unknown") or problem_from_data(data["problem"]) != problem:
        return problem
    walk = tour_from_data(data["walk"], problem) if data.get("walk") else None
    if walk and not (verdict := check_walk(problem, walk)):
        raise ValueError(f"its walk is {verdict}")
    reason = f"the file says that {data.get('reason', 'it has a proof, which verify can check')}"
    return Result(Status(status), None, reason, "", 0, 0, problem=problem, walk=walk)


def _is_problem(tour: ReadTour, text: str) -> bool:
    """Whether the numbers are clues, ones and zeros, or edges, rather than the steps of a walk."""
    reading, board = tour.reading, tour.board
    if not (tour.verdict.is_tour or reading.is_credible) and is_edge_list(text):
        return True
    if reading.numbered is None or board is None:
        return tour.inferred and not reading.legal_moves and not tour.verdict
    steps, cells = set(reading.numbered.numbers.tolist()), math.prod(board.sides)
    gaps, blanks = max(steps) - len(steps), cells - len(reading.numbered.numbers)
    return len(steps) < 3 < cells or (gaps > 1 and blanks >= gaps)
