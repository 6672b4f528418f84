"""From a file, or standard input, to text."""

import logging
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from itertools import accumulate
from pathlib import Path

from ...model.runtime import load
from ...model.values import printable, quoted
from ..files import FilePath

VERSION = 1  # of our board files and our JSON
MOST_BYTES = 64_000_000
MOST_LINES = 4_200_000  # a 2000x2000 tour at one square a line
TOP = 100_000  # characters that show what a file is
DEEPEST = 20  # brackets within brackets

# The decoder logs a warning for an empty or a binary file, of which we have our own to say.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


def read_text(path: FilePath) -> str:
    """The file's text with plain line ends, whatever its encoding. `-` is standard input."""
    with nullcontext(sys.stdin.buffer) if path == "-" else Path(path).open("rb") as stream:
        data = stream.read(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise ValueError(f"text is read up to {MOST_BYTES // 10**6} MB: save larger tours as .npy")
    decoded = load("bs4").UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text: str = decoded.unicode_markup or ""
    if "\0" in text:
        raise ValueError("this is a binary file: save it as text or CSV")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not text.strip():
        raise ValueError("the file is empty")
    if text.count("\n") > MOST_LINES:
        raise ValueError(f"text is read up to {MOST_LINES:,} lines: save larger tours as .npy")
    return text


def check_depth(text: str, opening: str = r"[\[({]", closing: str = r"[\])}]") -> None:
    """Refuse deep nesting before a parser meets it. What stands in double quotes is text."""
    marks = re.finditer(f"({opening})|{closing}", re.sub(r'"[^"\n]*+"', "", text))
    if any(depth > DEEPEST for depth in accumulate(1 if mark[1] else -1 for mark in marks)):
        raise ValueError(f"the file is nested more than {DEEPEST} deep")


def inert(value: object) -> object:
    """A leading apostrophe keeps a spreadsheet from reading text as a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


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
