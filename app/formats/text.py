"""From a file, or standard input, to text."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from ...model.printable import printable
from ...model.values import quoted
from ..files import FilePath

VERSION = 1  # of our board files and our JSON
MOST_BYTES = 64_000_000
MOST_LINES = 4_200_000  # a 2000x2000 tour at one square a line


def read_text(path: FilePath) -> str:
    """The file's text with plain line ends, whatever its encoding. `-` is standard input."""
    with nullcontext(sys.stdin.buffer) if path == "-" else Path(path).open("rb") as stream:
        data = stream.read(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise ValueError(f"text is read up to {MOST_BYTES // 10**6} MB: save larger tours as .npy")
    from charset_normalizer import from_bytes

    # Boards are mostly punctuation, which is no sign of a wrong encoding here.
    usual = ["utf_8", "utf_16", "utf_32", "cp1252"]
    decoded = from_bytes(data, cp_isolation=usual, threshold=100.0).best()
    if decoded is None or "\0" in (text := str(decoded)):
        raise ValueError("this is a binary file: save it as text or CSV")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not text.strip():
        raise ValueError("the file is empty")
    if text.count("\n") > MOST_LINES:
        raise ValueError(f"text is read up to {MOST_LINES:,} lines: save larger tours as .npy")
    return text


def file_name(path: FilePath) -> str:
    return "standard input" if path == "-" else printable(os.fspath(path))


@contextmanager
def blaming(path: FilePath) -> Iterator[None]:
    """Put the file's name before any complaint about its content."""
    if not isinstance(path, str | os.PathLike):
        raise ValueError(f"expected the path of a file, not {quoted(path)}")
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{file_name(path)}: {error}") from None


def check_version(version: object) -> None:
    if type(version) is not int or version < 1:
        raise ValueError(f"the format's version must be {VERSION}, not {quoted(version)}")
    if version > VERSION:
        raise ValueError(
            f"the file has format {quoted(version)} and this knightstour reads up to {VERSION}: "
            "upgrade it"
        )
