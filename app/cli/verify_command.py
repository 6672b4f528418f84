"""`knightstour verify` and its report, and the options for reading tours, which `draw` shares.

The report has each verdict, how the file was read, a tour's features, and the totals.
"""

import csv
import functools
import io
import json
import math
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import replace
from hashlib import sha256
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from ...model.board import KNIGHT, Board, board_of, far_corner, leg_pairs, parse_leaper
from ...model.checker.geometry import move_keys
from ...model.measuring import Measures, measure
from ...model.objectives import objective_of
from ...model.runtime import Run
from ...model.runtime.memory import collector_paused
from ...model.symmetries import Symmetry, board_symmetries
from ...model.tour import step_grid
from ...model.values import plural, printable
from ..formats.certificates import Checked, checked_certificate
from ..formats.exports import is_export
from ..formats.graphs import GRAPH_SUFFIXES
from ..formats.json_format import json_value
from ..formats.recognition import readings
from ..formats.recognition.readings import LAYOUTS, ReadTour, Setting, given_setting, place_name
from ..formats.text import VERSION, blaming, file_name, inert
from ..formats.tours import tours_in
from ..verification import TIME_LIMIT, partial_verdict
from . import options as shared
from .options import ProblemOptions, edge_words, option, verb
from .terminal import Exit, destinations, output_formats, remark

_FORMATS = ("text", "json", "csv")

board_option = option("--board BOARD", "The size (8x8) or a board file. By default it is inferred.")
read_as_option = option(
    "--read-as LAYOUT",
    f"The file's layout, if it is misread. One of {', '.join(LAYOUTS)}. "
    "Add :0 or :1 to say where its numbers start.",
)

_LARGEST_MEASURED = 4_000_000  # cells; a larger tour is checked, but not measured
_LONGEST_MEASURED_LEAP = 200

_FEATURES = ("symmetry", "row_sum", "column_sum", "turns", "crossings", "angles")
_SYMMETRY_WORDS = {
    "quarter": "symmetric under a quarter turn",
    "half": "symmetric under a half turn",
    "mirror": "mirror-symmetric",
    None: "not symmetric",
}
_COLUMNS = (
    *("file", "tour", "line", "verdict", "fault", "wrong_moves", "completion", "reason"),
    *("length", "closed", "objective", "symmetry", "symmetry_class", "turns", "crossings"),
    *("read_as", "notes"),
)


@verb("verify FILE...", "--board --start --end --closed --partial --output", aims=True)
@board_option
@read_as_option
@option("--partial", "Accept an unfinished tour, and say whether it can be completed.")
@option("--time-limit SECONDS", "With --partial, the limit for each completion.", TIME_LIMIT)
@option("--dimacs STEM", "Write a certificate's proof to STEM.cnf and STEM.drat.")
@shared.output_options("the report to a .txt, .csv or .json file", _FORMATS)
def command(
    files: tuple[str, ...],
    board: str | None,
    read_as: str | None,
    options: ProblemOptions,
    format: str | None,
    partial: bool,
    time_limit: float,
    dimacs: str | None,
    outputs: tuple[str, ...],
) -> Exit:
    """Check the tours in files, and name the first fault of each.

    A FILE may hold numbered grids, chess names, coordinates or most other layouts, and - is
    standard input. It may also be a certificate from `solve`, or a solver's answer to an `export`.

    knightstour verify tour.txt
    knightstour verify answers/*.txt --board 8x8 --closed -o marks.csv
    """
    if [board, *files].count("-") > 1:
        raise ValueError("standard input can be read only once")
    if dimacs and len(files) > 1:
        raise ValueError("--dimacs is for one certificate at a time")
    settings = _settings(files, board, read_as, options)
    formats = output_formats(outputs, format, _FORMATS)
    Run(time_limit=time_limit)  # refuses a bad limit before it is blamed on a file
    judge = functools.partial(partial_verdict, time_limit=time_limit)
    report = Report(len(settings))

    def reports(file: str, setting: Setting) -> Iterator[Entry]:
        """Reads and checks the file at once; the reports are made as they are written."""
        setting = replace(setting, has_blanks=True) if partial else setting
        if checked := checked_certificate(file, setting.problem, options.applied_to, dimacs):
            return report.certificate_reports(file, checked)
        amend = functools.cache(options.applied_to)
        tours = [readings.amended(tour, amend) for tour in tours_in(file, setting)]
        tours = [readings.so_far(tour, judge) for tour in tours] if partial else tours
        return report.tour_reports(file, readings.understood(tours, setting))

    with destinations(formats) as streams, collector_paused():
        for stream, name in streams:
            stream.write(f"{','.join(_COLUMNS)}\r\n".encode() * (name == "csv"))
        for file, setting in settings:
            try:
                with blaming(file):
                    entries = reports(file, setting)
            except (ValueError, OSError) as error:
                if len(settings) == 1 and "csv" not in formats.values():
                    raise
                blame = f"{file_name(file)}: "
                reason = f"{blame}{error.strerror}" if isinstance(error, OSError) else str(error)
                remark(f"knightstour: {reason}")
                entries = report.no_verdict(file, reason.removeprefix(blame))
            for entry in entries:
                for stream, name in streams:
                    stream.write(entry.written(name).encode())
        for stream, name in streams:
            stream.write(report.totals().encode() if name == "text" else b"")
    if "text" not in formats.values() and (text := report.totals()):
        remark(text.rstrip())
    return Exit.BAD_INPUT if report.unreadable else Exit.NO if report.invalid else Exit.DONE


def _settings(
    files: tuple[str, ...], board: str | None, read_as: str | None, options: ProblemOptions
) -> list[tuple[str, Setting]]:
    """The files to check, and what is known of each.

    One export among them is the board of the rest. One graph is that of the `.tour` files, or of a
    lone other file.
    """
    typed = typed_setting(board, read_as, options)
    graphs = tuple(GRAPH_SUFFIXES)
    boards = [file for file in files if file.lower().endswith(graphs) or is_export(file)]
    if board or len(boards) != 1 or len(files) == 1:
        return [(file, typed) for file in files]
    beside = typed_setting(boards[0], read_as, options)
    others = [file for file in files if file != boards[0]]
    is_for_all = is_export(boards[0]) or len(files) == 2
    return [(f, beside if is_for_all or f.lower().endswith(".tour") else typed) for f in others]


def typed_setting(board: str | None, read_as: str | None, options: ProblemOptions) -> Setting:
    leaper = parse_leaper(options.leapers) if options.leapers else KNIGHT
    problem = None if board is None else options.problem(board)
    setting = given_setting(problem, read_as, options.hole_mark)
    may_skip = bool(options.demands.keys() & {"longest", "optional", "length"})
    has_blanks = setting.has_blanks or may_skip
    return replace(setting, leaper=leaper, wrap=options.wrap, has_blanks=has_blanks)


class Entry(NamedTuple):
    data: dict[str, Any]  # for JSON
    text: str
    columns: dict[str, Any]  # what only a table has

    def written(self, format: str) -> str:
        if format != "csv":
            return json.dumps(self.data) + "\n" if format == "json" and self.data else self.text
        row, text = self.data | self.columns, io.StringIO()
        verdict = "no verdict" if not self.data else "valid" if row["valid"] else "invalid"
        row |= {"verdict": verdict, "file": printable(row["file"])}
        csv.writer(text).writerow(inert(row.get(column)) for column in _COLUMNS)
        return text.getvalue()


class Report:
    """One run of `verify`, which counts its verdicts and groups its tours by symmetry."""

    def __init__(self, files: int) -> None:
        self._files = files
        self._kinds: Counter[str] = Counter()
        self._classes: dict[Hashable, tuple[int, list[str]]] = {}  # its number, and its tours
        self.invalid = self.unreadable = 0

    def no_verdict(self, file: str, reason: str) -> Iterator[Entry]:
        self.unreadable += 1
        yield Entry({}, "", {"file": file, "reason": reason})

    def certificate_reports(self, file: str, checked: Checked) -> Iterator[Entry]:
        data = {"format": VERSION, "file": file, **checked.data()}
        text = f"{file_name(file)}: {checked}\n"
        yield self._entry("certificate", data, text, read_as="a certificate")

    def tour_reports(self, file: str, tours: list[ReadTour]) -> Iterator[Entry]:
        surveys = _surveys(tours, classed=self._files > 1 or len(tours) > 1)
        for number, (tour, (features, key)) in enumerate(zip(tours, surveys, strict=True), 1):
            data, title = report_data(tour, file) | features, file_name(file)
            if len(tours) > 1:
                title += f", tour {number}" + (f" (line {tour.line})" if tour.line else "")
            data["symmetry_class"], new = None, (len(self._classes) + 1, list[str]())
            if key is not None:
                data["symmetry_class"], titles = self._classes.setdefault(key, new)
                titles.append(title)
            text = report_text(tour, data, title)
            yield self._entry("tour", data, text, tour=number, notes="; ".join(data["notes"]))

    def totals(self) -> str:
        """The tours that are alike, and the totals, unless there was only one thing to check."""
        checked = self._kinds.total()
        if checked + self.unreadable < 2:
            return ""
        kinds = " and ".join(plural(n, kind) for kind, n in self._kinds.items()) or "0 tours"
        verdicts = {"valid": checked - self.invalid, "invalid": self.invalid}
        counts = ", ".join(f"{n:,} {verdict}" for verdict, n in verdicts.items() if n) or "none"
        unread = f"; {plural(self.unreadable, 'file')} unreadable" if self.unreadable else ""
        totals = f"{kinds} in {plural(self._files, 'file')}: {counts}{unread}"
        alike = ["; ".join(titles) for _, titles in self._classes.values() if titles[1:]]
        if not alike and len(self._classes) > 1:
            return f"no two tours are the same up to symmetry\n{totals}\n"
        return "".join(f"the same up to symmetry: {titles}\n" for titles in alike) + f"{totals}\n"

    def _entry(self, kind: str, data: dict[str, Any], text: str, **columns: Any) -> Entry:
        self._kinds[kind] += 1
        self.invalid += not data["valid"]
        return Entry(data, text, columns)


def _surveys(tours: list[ReadTour], classed: bool) -> Iterator[tuple[dict[str, Any], Hashable]]:
    """Each tour's features and class. Those that follow each other on one board go in bulk."""
    for (board, _), run in groupby(tours, lambda t: (_is_measured(t) and t.board, len(t))):
        alike = list(run)
        if not board:
            for tour in alike:
                has_class = classed and tour.verdict.is_tour and not tour.board
                yield dict.fromkeys(_FEATURES), tuple(tour.canonical()) if has_class else None
            continue
        walks = np.stack([tour.squares for tour in alike])
        measures = measure(walks, board)
        keys = _class_keys(board, walks, measures.closed) if classed else [None] * len(alike)
        yield from zip(_features(measures, alike), keys, strict=True)


def _class_keys(board: Board, walks: Any, closed: Any) -> list[Hashable]:
    """Equal for tours that a turn or a reflection gives the same moves.

    The board may turn with its tour: its holes are left out, and its sides are put in order.
    """
    axes = list(range(len(board.sides)))
    if board.wrap in (None, "torus"):
        axes.sort(key=board.sides.__getitem__)
    bare = board_of([board.sides[axis] for axis in axes], leaper=board.leaper, wrap=board.wrap)

    def digests(symmetry: Symmetry) -> list[bytes]:
        image = symmetry.image((walks[..., axis] for axis in axes), far_corner(bare))
        cells = np.ravel_multi_index(image, bare.sides)
        moves = move_keys(bare, cells, np.roll(cells, -1, axis=1))
        moves[:, -1] *= closed | (walks.shape[1] == 1)
        return [sha256(row).digest() for row in np.sort(moves)]

    return [(bare, min(each)) for each in zip(*map(digests, board_symmetries(bare)), strict=True)]


def report_data(tour: ReadTour, file: str) -> dict[str, Any]:
    verdict = tour.verdict
    data = {
        "format": VERSION,
        "file": file,
        "line": tour.line,
        "valid": verdict.valid,
        "closed": verdict.closed,
        "fault": verdict.fault,
        "is_tour": verdict.is_tour,
        "fault_squares": json_value(verdict.squares),
        "read_as": tour.read_as,
        "inferred": tour.inferred,
        "notes": list(tour.reading.notes),
        "length": verdict.visited or len(tour),
        "objective": json_value(verdict.objective),
    }
    if not verdict:
        data["wrong_moves"] = verdict.wrong_moves
    if verdict.completion:
        data |= {"completion": verdict.completion, "reason": verdict.reason}
    return data


def report_text(tour: ReadTour, data: dict[str, Any], title: str) -> str:
    verdict = str(tour.verdict)
    if tour.inferred:
        verdict += f"; the board is taken to be {place_name(tour.problem)}"
    if data["objective"] is not None:
        verdict += f"; {objective_of(tour.problem).unit} {data['objective']:,.12g}"
    verdict += edge_words(tour.problem)
    lines = [f"{title}: {verdict}", f"read as {tour.read_as}"]
    if _is_measured(tour):
        lines.append("; ".join(_feature_words(data)))
    if data["angles"]:
        made = (f"{count:,} of {angle}°" for angle, count in data["angles"].items())
        lines.append(f"angles: {', '.join(made)}")
    return "\n  ".join(lines + [f"note: {note}" for note in data["notes"]]) + "\n"


def _is_measured(tour: ReadTour) -> bool:
    board = tour.problem.board
    if board is None or not tour.verdict.is_tour:
        return False
    reach = max(long for _, long in leg_pairs(board))
    return math.prod(board.sides) <= _LARGEST_MEASURED and reach <= _LONGEST_MEASURED_LEAP


def _features(measures: Measures[Any], tours: list[ReadTour]) -> Iterator[dict[str, Any]]:
    def listed(values: Any) -> list[Any]:
        return [None] * len(tours) if values is None else values.tolist()

    columns = {name: listed(getattr(measures, name)) for name in _FEATURES[:-1]}
    angles = {angle: counts.tolist() for angle, counts in (measures.angles or {}).items()}
    for at, tour in enumerate(tours):
        features = {name: column[at] for name, column in columns.items()}
        for name, axis in (("row_sum", -1), ("column_sum", -2)):
            features[name] = features[name] or None
            if tour.board and tour.reading.notation.first_step == 0:  # in the file's own numbers
                sums = np.maximum(step_grid(tour.board, tour) - 1, 0).sum(axis, np.int64)
                features[name] = int(sums.max()) if sums.min() == sums.max() else None
        made = {angle: counts[at] for angle, counts in angles.items() if counts[at]}
        yield features | {"angles": measures.angles and made}


def _feature_words(data: dict[str, Any]) -> list[str]:
    rows, columns = data["row_sum"], data["column_sum"]
    if rows is not None and rows == columns:
        sums = f"every row and column sums to {rows}"
    else:
        equal = (("row", rows), ("column", columns))
        sums = " and ".join(f"every {line} sums to {n}" for line, n in equal if n is not None)
    words = [_SYMMETRY_WORDS[data["symmetry"]], sums or "row and column sums differ"]
    counts = [
        plural(n, word) for word in ("turn", "crossing") if (n := data[f"{word}s"]) is not None
    ]
    return [*words, ", ".join(counts)] if counts else words
