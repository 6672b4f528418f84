"""Squares, and the two ways to write them: `(row, col)` and chess names."""

import operator
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from .values import quoted

Square = tuple[int, ...]  # (row, col), or in a box (layer, row, col)
SquareLike = str | Sequence[int]  # as users give one: coordinates, or a chess name
Node = Any  # a Square on a board; anything hashable in a user's graph

_CHESS_NAME = re.compile(r"([a-z]{1,6})([0-9]{1,12})")
_PAIR = re.compile(r"[(\[]?\s*(-?[0-9]{1,12})\s*,\s*(-?[0-9]{1,12})\s*[)\]]?")


def parse_square(value: Any, rows: int) -> tuple[int, int]:
    """The `(row, col)` that a pair, `"2,3"` or a chess name means. It may be off the board.

    >>> parse_square("D6", 8), parse_square("2,3", 8), parse_square([2, 3], 8)
    ((2, 3), (2, 3), (2, 3))
    """
    if isinstance(value, str):
        text = value.strip().lower()
        if name := _CHESS_NAME.fullmatch(text):
            return rows - int(name[2]), file_number(name[1])
        if pair := _PAIR.fullmatch(text):
            return int(pair[1]), int(pair[2])
    else:
        try:
            row, col = value
            return operator.index(row), operator.index(col)
        except (TypeError, ValueError):
            pass
    raise ValueError(f"{quoted(value)} is not a square: write row,col from 0 (2,3) or a name (d6)")


def parse_coordinates(value: Any, number: int) -> Square:
    """A square of a box with so many sides.

    >>> parse_coordinates("(1, 0,2)", 3), parse_coordinates([1, 0, 2], 3)
    ((1, 0, 2), (1, 0, 2))
    """
    with suppress(TypeError, ValueError):
        parts = map(int, value.strip(" ()[]").split(",")) if isinstance(value, str) else value
        if len(square := tuple(map(operator.index, parts))) == number:
            return square
    raise ValueError(
        f"{quoted(value)} is not a square of this box: write {number} numbers from 0, "
        f"as layer,row,col ({bare_name(tuple(range(number)))})"
    )


def is_chess_name(value: object) -> bool:
    return isinstance(value, str) and bool(_CHESS_NAME.fullmatch(value.strip().lower()))


def file_number(letters: str) -> int:
    """The column of a chess file: `a` is 0, `z` is 25 and `aa` is 26."""
    number = 0
    for letter in letters:
        number = 26 * number + ord(letter) - ord("a") + 1
    return number - 1


def file_letters(col: int) -> str:
    letters = ""
    while col >= 0:
        col, letter = divmod(col, 26)
        letters = chr(ord("a") + letter) + letters
        col -= 1
    return letters


def chess_name(square: Square, rows: int) -> str:
    """
    >>> chess_name((7, 0), 8), chess_name((0, 27), 8)
    ('a1', 'ab8')
    """
    return f"{file_letters(square[1])}{rows - square[0]}"


def pair_name(square: Square) -> str:
    return f"({bare_name(square)})"


def bare_name(square: Square) -> str:
    """As it is typed in an option or a board file's first line."""
    return ",".join(map(str, square))
