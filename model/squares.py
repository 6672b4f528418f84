"""Squares, and the two ways to write them: `(row, col)` and chess names."""

import operator
import re
from collections.abc import Sequence
from typing import Any

from .values import quoted

Square = tuple[int, ...]  # (row, col), or in a box (layer, row, col)
SquareLike = str | Sequence[int]  # as users give one: coordinates, or a chess name
Node = Any  # a Square on a board; anything hashable in a user's graph

_CHESS_NAME = re.compile(r"([a-z]{1,6})([0-9]{1,12})")
_NUMBER = r"\s*-?[0-9]{1,12}\s*"
_COORDINATES = re.compile(rf"[(\[]?({_NUMBER}(?:,{_NUMBER})+)[)\]]?")


def parse_square(value: Any, sides: Sequence[int]) -> Square:
    """The square that numbers, `"2,3"` or a chess name mean. It may be off a board of these sides.

    >>> parse_square("D6", (8, 8)), parse_square([2, 3], (8, 8)), parse_square("(1, 0,2)", (3,) * 3)
    ((2, 3), (2, 3), (1, 0, 2))
    """
    numbers = value
    if isinstance(value, str):
        text = value.strip().lower()
        if name := _CHESS_NAME.fullmatch(text):
            numbers = sides[0] - int(name[2]), file_number(name[1])
        elif typed := _COORDINATES.fullmatch(text):
            numbers = map(int, typed[1].split(","))
    try:
        if len(square := tuple(map(operator.index, numbers))) == len(sides):
            return square
    except TypeError:
        pass
    if len(sides) == 2:
        raise ValueError(
            f"{quoted(value)} is not a square: write row,col from 0 (2,3) or a name (d6)"
        )
    raise ValueError(
        f"{quoted(value)} is not a square of this box: write {len(sides)} numbers from 0, "
        f"as layer,row,col ({bare_name(tuple(range(len(sides))))})"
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
