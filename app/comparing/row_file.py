"""Rows in files: flat records for CSV and pandas, and JSON Lines.

In JSON Lines each row stands alone on its line, so that a file can grow as runs finish.
"""

import codecs
import csv
import io
import json
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import fields
from pathlib import Path
from typing import Any

import msgspec

from ..files import FilePath
from ..formats.text import inert
from .rows import Row, start_text

FORMAT = 1

_OPTIONAL: dict[str, Any] = {  # each is written only if it is something else
    "parameters": {},
    "statistics": {},
    "layers": (),
    "cpu_seconds": None,
    "trace": (),
}
_NAMES = [field.name for field in fields(Row) if field.name not in _OPTIONAL]
_OPENING = b'{"format": 1, "problem": '


def read_rows(path: FilePath) -> list[Row]:
    """The rows of a file. Of a run that was made again, the later one counts."""
    return _parse(Path(path).read_bytes(), path)[0]


@contextmanager
def journal(path: FilePath | None) -> Iterator[tuple[list[Row], Callable[[Row], None]]]:
    """The rows that a file already holds, and a function that adds one to it at once."""
    if path is None:
        yield [], lambda _: None
        return
    with Path(path).open("a+b") as stream:
        stream.seek(0)
        content = stream.read()
        rows, torn = _parse(content, path)
        if torn:
            stream.truncate(len(content) - torn)
        elif content and not content.endswith(b"\n"):
            stream.write(b"\n")

        def add(row: Row) -> None:
            stream.write(row_line(row).encode())
            stream.flush()

        yield rows, add


def row_line(row: Row) -> str:
    return json.dumps(_row_data(row)) + "\n"


def csv_text(rows: Sequence[Row]) -> str:
    records = [record(row) for row in rows]
    text = io.StringIO()
    writer = csv.DictWriter(text, list({name: None for each in records for name in each}))
    writer.writeheader()
    writer.writerows({name: inert(value) for name, value in each.items()} for each in records)
    return text.getvalue()


def record(row: Row) -> dict[str, Any]:
    """A row with a plain value in every column."""
    data = _row_data(row)
    timings, environment = data.pop("timings"), data.pop("environment")
    data.update(start=start_text(row.start) or None, holes=" ".join(map(start_text, row.holes)))
    if row.layers:
        data["layers"] = "x".join(map(str, row.layers))
    if row.trace:
        data["trace"] = json.dumps(row.trace)
    solvers = {
        f"{group}.{name}": json.dumps(value) if isinstance(value, list | dict) else value
        for group in ("parameters", "statistics")
        for name, value in data.pop(group, {}).items()
    }
    return {**data, **timings, **environment, **solvers}


def _row_data(row: Row) -> dict[str, Any]:
    names = [*_NAMES, *(name for name in _OPTIONAL if getattr(row, name) != _OPTIONAL[name])]
    data = {"format": FORMAT, **{name: getattr(row, name) for name in names}}
    if row.bound is not None and not math.isfinite(row.bound):  # JSON has no word for it
        data["bound"] = None
    return data


def _parse(content: bytes, path: FilePath) -> tuple[list[Row], int]:
    """The rows, and the length of a last line that a kill left half written."""
    lines = content.removeprefix(codecs.BOM_UTF8).split(b"\n")
    torn = len(lines.pop()) if _is_torn(lines[-1]) else 0
    rows = {}
    for number, line in enumerate(lines, 1):
        if line.strip():
            row = _row(line, f"{path}, line {number}")
            rows[row.key] = row
    return list(rows.values()), torn


def _is_torn(line: bytes) -> bool:
    try:
        json.loads(line)
    except ValueError:
        return _OPENING.startswith(line[: len(_OPENING)])
    return False


def _row(line: bytes, where: str) -> Row:
    fault = "is not a row of a comparison in JSON Lines"
    with suppress(ValueError, TypeError, KeyError, RecursionError):
        data = json.loads(line)
        if data["format"] > FORMAT:
            newer = f"is in format {data['format']}, and this version reads format {FORMAT}"
            fault = f"{newer}: upgrade knightstour"
        row = msgspec.convert(data, Row)  # by the annotations of its fields
        has_square = not isinstance(row.start, tuple) or len(row.start) == len(row.layers) + 2
        if data["format"] == FORMAT and has_square and data.keys() >= set(_NAMES):
            return row
    raise ValueError(f"{where} {fault}")
