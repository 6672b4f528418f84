"""A grid whose cells hold the steps of a tour."""

from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np
from numpy.typing import NDArray

from ....model.board import size_name, square_mask
from ....model.checker import Notation
from ....model.checker.geometry import are_moves
from ....model.checker.verdict import Fault
from ....model.squares import Square, pair_name
from ....model.tour import Tour
from .readings import Numbered, Reading, Setting, flawed
from .tables import Numbers, mark_name, mark_of

Marks = dict[Square, str]  # of the cells that hold no step

_WORDS = ("none", "null", "nan", "na", "-1")  # a hole's mark is one of these, or one character
_UNVISITED = ("0", "-1", ".")  # what searches fill their board with
_WIDEST_MARGIN = 4  # columns


def grid_reading(layout: str, cells: list[str], grid: Numbers, setting: Setting) -> Reading | None:
    """`grid` has the numbers of `cells` in their rows. None if no cell holds a step."""
    board = setting.board
    fits = board is None or board.sides == grid.shape
    squares = square_mask(board) if board and fits else np.ones(grid.shape, bool)
    first = _first_step(grid[(grid > 0) | (squares & (grid == 0))], setting)
    steps = (grid > 0) | (squares & (grid == first))
    if not steps.any():
        return None
    order = np.argsort(grid[steps], kind="stable")
    numbered = Numbered(np.argwhere(steps)[order], grid[steps][order])
    sound = int(np.append(numbered.numbers == np.arange(len(order)) + first, False).argmin())

    marks = _marks(cells, squares & ~steps)
    hole, doubt = (None, None) if board else _hole_mark(marks, numbered, grid.shape, setting)
    holes = [square for square, mark in marks.items() if mark == hole]
    problem = setting.problem_on(*grid.shape, holes=holes)
    assert problem.board
    reading = Reading(
        f"{layout} from {first}",
        problem,
        Tour(problem.board, numbered.squares[:sound]),
        Notation(pair_name, first),
        _numbering_fault(numbered, first) if sound < len(order) else None,
        numbered,
        mark_name(marks[holes[0]]) if holes else None,
        doubt,
    )
    if not fits:
        size = "x".join(map(str, grid.shape))
        reading = flawed(reading, f"the grid is {size} and the board is {size_name(problem.board)}")
    return replace(reading, doubt=_doubt(reading, grid, marks, setting))


def _marks(cells: list[str], unnumbered: NDArray[np.bool_]) -> Marks:
    places = zip(np.argwhere(unnumbered).tolist(), np.flatnonzero(unnumbered), strict=True)
    return {tuple(square): mark_of(cells[at]) for square, at in places}


def _doubt(reading: Reading, grid: Numbers, marks: Marks, setting: Setting) -> str | None:
    if reading.flaw:
        return _margin(grid) or _marked_step(reading, marks, setting)
    if not reading.legal.all():
        return _doubt_about_zero(reading, setting)
    if setting.problem or reading.problem.size == len(reading.tour):
        return None
    return _margin(grid) or reading.doubt


def _first_step(numbers: Numbers, setting: Setting) -> int:
    """0 is a step if it stands once, or if the highest number leaves no room for holes."""
    if setting.first is not None:
        return setting.first
    zeros = np.count_nonzero(numbers == 0)
    if not zeros or (setting.hole_mark is not None and mark_of(setting.hole_mark) == "0"):
        return 1
    is_full = numbers.max() == len(numbers) - 1 and not setting.has_blanks
    return 0 if zeros == 1 or is_full else 1


def _hole_mark(
    marks: Marks, walk: Numbered, sides: tuple[int, ...], setting: Setting
) -> tuple[str | None, str | None]:
    """The mark of a hole, or why there is no telling. Any other mark is a square left out."""
    if setting.hole_mark is not None:
        return mark_of(setting.hole_mark), None
    usual = [mark for mark in dict.fromkeys(marks.values()) if len(mark) < 2 or mark in _WORDS]
    if "#" in usual or not usual or setting.has_blanks:
        return "#", None
    if len(usual) > 1:
        listed = " and ".join(map(mark_name, usual[:4]))
        return None, f"the marks {listed} are ambiguous: say which is a hole with --hole-mark"
    [mark], last = usual, walk.squares[-1]
    board = setting.problem_on(*sides).board
    assert board
    is_stuck = mark in _UNVISITED and not are_moves(board, last, np.array([*marks])).any()
    if is_stuck or len(walk.numbers) == 1:
        return None, (
            f"{mark_name(mark)} may be a hole, or a square that a search did not reach: "
            "give the board with --board, or the mark of a hole with --hole-mark"
        )
    return mark, None


def _doubt_about_zero(reading: Reading, setting: Setting) -> str | None:
    """A lone 0 from which the walk cannot set out, though all the rest is sound."""
    if reading.notation.first_step or setting.first is not None or not reading.legal[1:].all():
        return None
    if len(reading.tour) in (10, 100, 1000):
        return f"0 may stand for step {len(reading.tour)}: write that, or give --read-as grid:0"
    if setting.has_blanks:
        return "0 may be a step or a blank: give --read-as grid:0 or grid:1"
    doubt = "0 is ambiguous: give --hole-mark 0 if it is a hole, or else --read-as grid:0"
    return None if setting.problem else doubt


def _marked_step(reading: Reading, marks: Marks, setting: Setting) -> str | None:
    """Marks that stand once, as `S` and `end` would, if they are enough to fill the gaps."""
    plain = (*_UNVISITED, "#", "", mark_of(setting.hole_mark or ""))
    lone = [mark for mark, n in Counter(marks.values()).items() if n == 1 and mark not in plain]
    if not 0 < reading.lacking <= len(lone):
        return None
    return f"{mark_name(lone[0])} may stand for a step: write its number"


def _margin(grid: Numbers) -> str | None:
    """Sums, labels or other columns beside a grid that has each step once."""
    lines, columns = range(2), range(_WIDEST_MARGIN + 1)
    for top, bottom, left, right in product(lines, lines, columns, columns):
        inner = grid[..., top : grid.shape[-2] - bottom, left : grid.shape[-1] - right]
        if not 8 < inner.size < grid.size or not 0 <= inner.max() - inner.size + 1 <= 1:
            continue
        if np.ptp(inner) == inner.size - 1 and np.bincount(inner.ravel()).max() == 1:
            size = "x".join(map(str, inner.shape))
            return f"the table has a numbered {size} grid, and other cells beside it: remove them"
    return None


def _numbering_fault(numbered: Numbered, first: int) -> Fault:
    """The lowest number that stands twice, and the lowest that is missing."""
    squares, numbers = numbered
    twice: NDArray[np.intp] = np.flatnonzero(numbers[1:] == numbers[:-1])[:1]
    distinct = np.delete(numbers, np.flatnonzero(numbers[1:] == numbers[:-1]))
    at = int(np.append(distinct != np.arange(first, first + len(distinct)), True).argmax())
    missing = f"{first + at} is missing"
    if len(twice):
        a, b = (tuple(squares[twice[0] + side].tolist()) for side in (0, 1))
        text = f"{numbers[twice[0]]} stands at {pair_name(a)} and at {pair_name(b)}, and {missing}"
        return Fault(text, (a, b), min(int(twice[0]) + 1, at) + 1)
    if numbers[-1] >= first + len(numbers) and numbers[-2:-1].sum() < first + len(numbers):
        last = tuple(squares[-1].tolist())
        return Fault(f"{missing}, and {numbers[-1]} stands at {pair_name(last)}", (last,), at + 1)
    around = tuple(map(tuple, squares[max(at - 1, 0) : at + 1].tolist()))
    return Fault(missing, around, at + 1)
