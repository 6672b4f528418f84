"""The line that states a problem, such as `knightstour 1 closed leaper=1,4`."""

import re
from typing import Any

from ...model.board import KNIGHT, Board, parse_size
from ...model.problem import Problem, demands
from ...model.squares import Square, parse_square
from ...model.values import quoted
from .text import VERSION, check_version

# A spreadsheet may have quoted the line, and a TSPLIB file has it as a comment.
HEADER = re.compile(r'(?im)^[ \t"]*(?:COMMENT *: *)?knightstour[ \t,;]+([0-9]{1,9})(?![.\w])(.*)$')

_FLAGS = ("closed", "longest", "uncrossed")
_SETTINGS = ("start", "end", "symmetry", "minimize")
_MOVES = {"require": "required", "forbid": "forbidden"}
_KEYS = ("board", "hole", "leaper", *_SETTINGS, *_MOVES)
_WORD = re.compile(r'[^\s,;"]+(?:, ?[0-9][^\s,;"]*)*')


def header_line(problem: Problem, *, with_board: bool = False) -> str:
    """Every demand but the clues; `with_board` adds what a grid below it would have shown."""
    board = problem.board
    assert board
    words = [f"knightstour {VERSION}"]
    if with_board:
        words.append(f"board={board.rows}x{board.cols}")
        words += [f"hole={_pair(hole)}" for hole in sorted(board.holes)]
    made = demands(problem)
    words += [flag for flag in _FLAGS if flag in made]
    if board.leaper != KNIGHT:
        words.append(f"leaper={_pair(board.leaper)}")
    for key in _SETTINGS:
        if value := made.get(key):
            words.append(f"{key}={value if isinstance(value, str) else _pair(value)}")
    for key, kind in _MOVES.items():
        words += [f"{key}={_pair(a)}-{_pair(b)}" for a, b in made.get(kind, ())]
    return " ".join(words)


def _pair(square: Square) -> str:
    return f"{square[0]},{square[1]}"


def stated_problem(header: re.Match[str], shown: Problem | None = None) -> Problem:
    """The problem of a header, on its own board or else on the one `shown` with its clues."""
    check_version(int(header[1]))
    values: dict[str, list[str]] = {}
    changes: dict[str, Any] = {}
    for word in _WORD.findall(header[2].lower()):
        key, _, value = word.partition("=")
        if word in _FLAGS:
            changes[word] = True
        elif key in _KEYS and value:
            values.setdefault(key, []).append(value)
        else:
            allowed = ", ".join([*_FLAGS, *(f"{key}=" for key in _KEYS)])
            raise ValueError(f"the knightstour line has {quoted(word)}: it may have {allowed}")
    changes |= {key: values[key][-1] for key in _SETTINGS if key in values}
    for key, kind in _MOVES.items():
        changes[kind] = [move.split("-") for move in values.get(key, ())]
    if shown is None:
        size = parse_size(values.get("board", [""])[-1])
        if size is None:
            raise ValueError("the knightstour line needs a grid below it, or a size: board=8x8")
        shown = Problem(Board(*size))
    board = shown.board
    assert board
    leaper = parse_square(values["leaper"][-1], 0) if "leaper" in values else KNIGHT
    holes = [*board.holes, *values.get("hole", ())]
    return shown.replace(board=Board(board.rows, board.cols, holes=holes, leaper=leaper), **changes)


def has_board(header: re.Match[str]) -> bool:
    return "board=" in header[2].lower()
