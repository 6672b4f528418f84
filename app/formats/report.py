"""What `verify` says: each verdict, how the file was read, a tour's features, and the totals."""

import csv
import io
import json
import math
from collections import Counter
from collections.abc import Hashable, Iterator
from hashlib import sha256
from typing import Any

import numpy as np

from ...model.board import Board, board_of, leg_pairs
from ...model.measuring import measure
from ...model.tour import Tour, step_grid
from ...model.values import plural, printable
from .certificates import Checked
from .json_format import json_value
from .read_tour import ReadTour, other_board
from .text import VERSION, file_name, inert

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


class Report:
    """One run of `verify`, which counts its verdicts and groups its tours by symmetry."""

    def __init__(self, files: int, format: str) -> None:
        self._files, self._format = files, format
        self._kinds: Counter[str] = Counter()
        self._classes: dict[Hashable, tuple[int, list[str]]] = {}  # its number, and its tours
        self.invalid = self.unreadable = 0

    def heading(self) -> str:
        return ",".join(_COLUMNS) + "\r\n" if self._format == "csv" else ""

    def no_verdict(self, file: str, reason: str) -> str:
        self.unreadable += 1
        return _csv_row({"file": file, "reason": reason}) if self._format == "csv" else ""

    def certificate_reports(self, file: str, checked: Checked) -> Iterator[str]:
        self._count("certificate", checked.holds)
        data = {"format": VERSION, "file": file, **checked.data()}
        yield self._entry(data, f"{file_name(file)}: {checked}\n", read_as="a certificate")

    def tour_reports(self, file: str, tours: list[ReadTour]) -> Iterator[str]:
        for number, tour in enumerate(tours, 1):
            self._count("tour", tour.verdict.valid)
            data, title = report_data(tour, file), file_name(file)
            if len(tours) > 1:
                title += f", tour {number}" + (f" (line {tour.line})" if tour.line else "")
            is_alone = self._files == len(tours) == 1
            data["symmetry_class"] = None if is_alone else self._class_number(tour, title)
            text = report_text(tour, data, title)
            yield self._entry(data, text, tour=number, notes="; ".join(data["notes"]))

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
        return "".join(f"{line}\n" for line in [*self._likenesses(), totals])

    def _entry(self, data: dict[str, Any], text: str, **columns: Any) -> str:
        if self._format == "csv":
            return _csv_row(data | columns)
        return json.dumps(data) + "\n" if self._format == "json" else text

    def _likenesses(self) -> list[str]:
        alike = [titles for _, titles in self._classes.values() if titles[1:]]
        if not alike and len(self._classes) > 1:
            return ["no two tours are the same up to symmetry"]
        return [f"the same up to symmetry: {'; '.join(titles)}" for titles in alike]

    def _class_number(self, tour: ReadTour, title: str) -> int | None:
        if not tour.verdict.is_tour or len(tour) > _LARGEST_MEASURED:
            return None
        number, titles = self._classes.setdefault(_class_key(tour), (len(self._classes) + 1, []))
        titles.append(title)
        return number

    def _count(self, kind: str, valid: bool) -> None:
        self._kinds[kind] += 1
        self.invalid += not valid


def _csv_row(data: dict[str, Any]) -> str:
    verdict = "no verdict" if "valid" not in data else "valid" if data["valid"] else "invalid"
    data = data | {"verdict": verdict, "file": printable(data["file"])}
    text = io.StringIO()
    csv.writer(text).writerow(inert(data.get(column)) for column in _COLUMNS)
    return text.getvalue()


def _class_key(tour: Tour) -> Hashable:
    """Equal for tours that a turn, a reflection or a reversal makes equal.

    The board may turn with its tour: its holes are left out, and its sides are put in order.
    """
    board = tour.board
    if board is None:
        return tuple(tour.canonical())
    axes = list(range(len(board.sides)))
    if board.wrap in (None, "torus"):
        axes.sort(key=board.sides.__getitem__)
    bare = board_of([board.sides[axis] for axis in axes], leaper=board.leaper, wrap=board.wrap)
    return bare, sha256(Tour(bare, tour.squares[:, axes]).canonical().squares.data).digest()


def report_data(tour: ReadTour, file: str) -> dict[str, Any]:
    verdict, board = tour.verdict, tour.problem.board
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
        "notes": _notes(tour),
        "length": verdict.visited or len(tour),
        "objective": json_value(verdict.objective),
    }
    if not verdict:
        data["wrong_moves"] = verdict.wrong_moves
    if verdict.completion:
        data |= {"completion": verdict.completion, "reason": verdict.reason}
    features = _features(board, tour) if board and _is_measured(tour) else dict.fromkeys(_FEATURES)
    return data | features


def report_text(tour: ReadTour, data: dict[str, Any], title: str) -> str:
    verdict = str(tour.verdict)
    if tour.verdict and (marks := tour.reading.hole_marks) and tour.board:
        holes = len(tour.board.holes)
        verdict += f", if {marks} marks {'a hole' if holes == 1 else f'{holes:,} holes'}"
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


def _features(board: Board, tour: ReadTour) -> dict[str, Any]:
    measures = measure(tour, board)
    features = {name: getattr(measures, name) for name in _FEATURES}
    if tour.reading.notation.first_step == 0:  # the sums are of the file's own numbers
        numbers = np.maximum(step_grid(board, tour) - 1, 0)
        for name, axis in (("row_sum", -1), ("column_sum", -2)):
            sums = np.unique(numbers.sum(axis=axis, dtype=np.int64))
            features[name] = sums.item() if len(sums) == 1 else None
    return features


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


def _notes(tour: ReadTour) -> list[str]:
    """What the reader took for granted, and how to tell it otherwise."""
    reading, notes = tour.reading, []
    is_sound = tour.verdict.is_tour or tour.verdict.valid
    if is_sound and tour.inferred:
        what = "size and holes were" if reading.hole_marks else "size was"
        notes.append(
            f"the {what} inferred from the tour, which can hide missed squares: --board fixes that"
        )
    elif not is_sound:
        if advice := other_board(reading):
            notes.append(advice)
        if tour.inferred:
            notes.append(
                "the board was inferred from the tour: --board gives another size, or holes"
            )
    return [*notes, *reading.notes]
