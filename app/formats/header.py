"""The line that states a problem, such as `knightstour 1 closed leaper=1,4`."""

import re

from ...model.board import KNIGHT, Box, altered, board_of, leg_pairs, parse_sides, size_name
from ...model.demands import DEMANDS
from ...model.kinds import Flag, Several
from ...model.problem import Problem, demands, with_words
from ...model.squares import bare_name
from ...model.values import quoted
from .text import VERSION, check_version

# A spreadsheet may have quoted the line, and a TSPLIB file has it as a comment.
HEADER = re.compile(r'(?im)^[ \t"]*(?:COMMENT *: *)?knightstour[ \t,;]+([0-9]{1,9})(?![.\w])(.*)$')

_STATED = DEMANDS.values()
_FLAGS = {demand.word: demand for demand in _STATED if isinstance(demand.kind, Flag)}
# Single values stand before lists.
_VALUED = {
    demand.word: demand
    for demand in sorted(_STATED, key=lambda demand: isinstance(demand.kind, Several))
    if demand.word not in _FLAGS
}
_KEYS = ("board", "hole", "leaper", "wrap", *_VALUED)
_SINGLE = ("board", "wrap", *(key for key in _VALUED if not isinstance(_VALUED[key].kind, Several)))
_WORD = re.compile(r'[^\s,;"]+(?:, ?[0-9][^\s,;"]*)*')


def header_line(problem: Problem, *, with_board: bool = False) -> str:
    """Every demand but the clues; `with_board` adds what a grid below it would have shown."""
    board = problem.board
    assert board
    words = [f"knightstour {VERSION}"]
    if with_board or isinstance(board, Box):
        words.append(f"board={size_name(board)}")
    if with_board:
        words += [f"hole={bare_name(hole)}" for hole in sorted(board.holes)]
    made = demands(problem)
    words += [word for word, demand in _FLAGS.items() if demand.name in made]
    if board.leaper != KNIGHT:
        words += [f"leaper={bare_name(legs)}" for legs in leg_pairs(board)]
    if board.wrap:
        words.append(f"wrap={board.wrap}")
    for key, demand in _VALUED.items():
        if demand.name in made and (with_board or demand.name != "clues"):
            words += [f"{key}={value}" for value in demand.kind.words(made[demand.name])]
    return " ".join(words)


def stated_problem(header: re.Match[str], shown: Problem | None = None) -> Problem:
    """The problem of a header, on its own board or else on the one `shown` with its clues."""
    check_version(int(header[1]))
    values: dict[str, list[str]] = {}
    for word in _WORD.findall(header[2].lower()):
        key, _, value = word.partition("=")
        if word in _FLAGS or (key in _KEYS and value):
            values.setdefault(key, []).append(value)
        else:
            allowed = ", ".join([*_FLAGS, *(f"{key}=" for key in _KEYS)])
            raise ValueError(f"the knightstour line has {quoted(word)}: it may have {allowed}")
    if twice := [key for key in _SINGLE if len(set(values.get(key, ()))) > 1]:
        raise ValueError(f"the knightstour line has {twice[0]}= twice: it takes one value")
    if shown is None:
        size = parse_sides(values.get("board", [""])[-1])
        if size is None:
            raise ValueError("the knightstour line needs a grid below it, or a size: board=8x8")
        shown = Problem(board_of(size))
    board = shown.board
    assert board
    leaper, wrap = values.get("leaper", KNIGHT), values["wrap"][-1] if "wrap" in values else None
    board = altered(board, more_holes=values.get("hole", ()), leaper=leaper, wrap=wrap)
    typed = {demand.name: values[demand.word] for demand in _STATED if demand.word in values}
    return with_words(shown, typed, board)


def has_board(header: re.Match[str]) -> bool:
    return "board=" in header[2].lower()
