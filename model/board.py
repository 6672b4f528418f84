"""A rectangle or a box of squares, its holes and seams, and the piece that leaps on it.

The checker has a rule of its own for where the piece can go.
"""

import math
import operator
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, combinations, product
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .grid import HOLE, LARGEST_PRINTED, grid_text
from .shown import Shown
from .squares import Square, SquareLike, bare_name, parse_square
from .values import plural, quoted, whole_number

Legs = tuple[int, int]  # the shorter first
Leaper = str | Sequence[int] | Collection[str | Sequence[int]]  # as users give a piece

LONGEST_SIDE = 10**9  # coordinates, and a leap beyond them, fit 32 bits
MOST_SIDES = 6
KNIGHT = (1, 2)
MOST_LEAPS = 16
PIECES: dict[str, tuple[Legs, ...]] = {
    "knight": (KNIGHT,),
    "wazir": ((0, 1),),
    "ferz": ((1, 1),),
    "dabbaba": ((0, 2),),
    "alfil": ((2, 2),),
    "threeleaper": ((0, 3),),
    "camel": ((1, 3),),
    "zebra": ((2, 3),),
    "tripper": ((3, 3),),
    "giraffe": ((1, 4),),
    "antelope": ((3, 4),),
    "king": ((0, 1), (1, 1)),
    "emperor": ((0, 1), KNIGHT),
    "centaur": ((0, 1), (1, 1), KNIGHT),
    "squirrel": ((0, 2), KNIGHT, (2, 2)),
    "gnu": (KNIGHT, (1, 3)),
    "fiveleaper": ((0, 5), (3, 4)),
}

_TYPED = re.compile(r"\(?\s*([0-9]{1,10})\s*,\s*([0-9]{1,10})\s*\)?")
_SIZE = re.compile(r"\s*[0-9]{1,18}\s*(?:[xX\u00d7]\s*[0-9]{1,18}\s*)*")


class Seams(NamedTuple):
    """The columns of any wrapped board wrap round. This says what else happens."""

    rows_wrap: bool
    twisted: bool  # crossing the columns' seam turns row `r` into `rows - 1 - r`


Wrap = Literal["cylinder", "torus", "mobius", "klein"]
WRAPS = {
    "cylinder": Seams(rows_wrap=False, twisted=False),
    "torus": Seams(rows_wrap=True, twisted=False),
    "mobius": Seams(rows_wrap=False, twisted=True),
    "klein": Seams(rows_wrap=True, twisted=True),
}


@dataclass(frozen=True, init=False, repr=False)
class Board(Shown):
    """A rectangle of squares, and the piece that moves on it.

    A square is `(row, col)`, from 0 at the top left, or a chess name with `"a1"` at the bottom
    left. A board iterates over its squares, row by row. A side that is not positive, a hole off
    the board or an unknown name is a ValueError.

    Args:
        rows: The number of rows.
        cols: The number of columns; by default, as many.
        holes: Squares that are left out.
        leaper: The piece: its two legs, a name such as `"giraffe"`, or a list of those. The
            attribute is a pair, or for a piece with several leaps a tuple of pairs.
        wrap: `"cylinder"` joins the left edge to the right, and `"torus"` also the top to the
            bottom. `"mobius"` and `"klein"` are the same, but join left and right upside down.

    Examples:
        >>> board = Board(3, 4, holes=["a1"])
        >>> print(board)
        . . . .
        . . . .
        # . . .
        >>> board.size, (2, 0) in board
        (11, False)
    """

    rows: int
    cols: int
    holes: frozenset[Square]
    leaper: tuple[Any, ...]
    wrap: Wrap | None = None
    _layers: tuple[int, ...] = ()  # the sides of a box before its rows

    def __init__(
        self,
        rows: int,
        cols: int | None = None,
        *,
        holes: Iterable[SquareLike] = (),
        leaper: Leaper = KNIGHT,
        wrap: Wrap | None = None,
    ) -> None:
        rows = whole_number(rows, "a board's rows", 1, LONGEST_SIDE)
        cols = whole_number(rows if cols is None else cols, "a board's columns", 1, LONGEST_SIDE)
        if isinstance(holes, str) or not isinstance(holes, Iterable):
            raise ValueError(f"holes must be a list of squares, not {quoted(holes)}")
        if wrap not in (None, *WRAPS):
            raise ValueError(f"wrap must be one of {', '.join(WRAPS)}, not {quoted(wrap)}")
        legs = parse_leaper(leaper)
        vars(self).update(rows=rows, cols=cols, leaper=legs if legs[1:] else legs[0], wrap=wrap)
        vars(self)["holes"] = frozenset(inside(self, hole, "the hole") for hole in holes)
        if not self.size:
            raise ValueError(f"every square of the {size_name(self)} board is a hole")

    @property
    def sides(self) -> tuple[int, ...]:
        """`(rows, cols)`, or all the sides of a box."""
        return (*self._layers, self.rows, self.cols)

    @property
    def size(self) -> int:
        """The number of squares, holes left out."""
        return math.prod(self.sides) - len(self.holes)

    def __contains__(self, square: Square) -> bool:
        return _is_within(self.sides, square) and tuple(square) not in self.holes

    def __iter__(self) -> Iterator[Square]:
        """The squares, row by row."""
        layers, cols = product(*map(range, self._layers)), range(self.cols)
        cells = ((*layer, row, col) for layer in layers for row in range(self.rows) for col in cols)
        return (cell for cell in cells if cell not in self.holes)

    def __repr__(self) -> str:
        holes = f", holes={quoted(sorted(self.holes))}" if self.holes else ""
        leaper = f", leaper={self.leaper}" if self.leaper != KNIGHT else ""
        wrap = f", wrap={self.wrap!r}" if self.wrap else ""
        kind = "Box" if self._layers else "Board"
        return f"{kind}({', '.join(map(str, self.sides))}{holes}{leaper}{wrap})"

    def __str__(self) -> str:
        if math.prod(self.sides) > LARGEST_PRINTED:
            return repr(self)
        return "".join(grid_text(blank_grid(self))).rstrip("\n")


class Box(Board):
    """A board with three sides or more. A leap runs along any two of its axes.

    It has from three to six `sides`, and a billion squares at most. A square is
    `(layer, row, col)`, and `rows` and `cols` are those of one layer. `holes`, `leaper` and the
    errors are as for `Board`.

    Examples:
        >>> Box(4, 4, 4, holes=[(1, 0, 0)]).size
        63
    """

    def __init__(
        self, *sides: int, holes: Iterable[SquareLike] = (), leaper: Leaper = KNIGHT
    ) -> None:
        whole_number(len(sides), "the number of a box's sides", 3, MOST_SIDES)
        *layers, rows, cols = (whole_number(side, "a box's side", 1) for side in sides)
        whole_number(math.prod(layers) * rows * cols, "a box's volume", 1, LONGEST_SIDE)
        vars(self)["_layers"] = tuple(layers)
        super().__init__(rows, cols, holes=holes, leaper=leaper)


def board_of(sides: Sequence[int], *, wrap: Any = None, **more: Any) -> Board:
    """A `Board` or a `Box`, by the number of sides."""
    if len(sides) < 3:
        return Board(*sides, wrap=wrap, **more)
    if wrap is not None:
        raise ValueError("only a board with two sides can wrap, and this one is a box")
    return Box(*sides, **more)


def altered(board: Board, *, more_holes: Iterable[Any] = (), **changes: Any) -> Board:
    """The board with more holes, or with another `leaper` or `wrap`."""
    changes = {"leaper": board.leaper, "wrap": board.wrap, **changes}
    return board_of(board.sides, holes=[*board.holes, *more_holes], **changes)


def is_plane(board: Board) -> bool:
    """Whether its moves are straight lines on one sheet of paper."""
    return board.wrap is None and not isinstance(board, Box)


def parse_sides(text: str) -> tuple[int, ...] | None:
    """The sides in `"5x6"`, `"8"` or `"4x4x4"`, or None if the text is not a size."""
    if not _SIZE.fullmatch(text):
        return None
    sides = tuple(map(int, re.findall("[0-9]+", text)))
    return sides if sides[1:] else sides * 2


def size_name(board: Board) -> str:
    return "x".join(map(str, board.sides))


def full_name(board: Board) -> str:
    """As `4x4x4`, or `8x8 torus with 2 holes for the king`."""
    wrap = f" {board.wrap}" if board.wrap else ""
    holes = f" with {plural(len(board.holes), 'hole')}" if board.holes else ""
    piece = "" if board.leaper == KNIGHT else f" for the {piece_name(leg_pairs(board))}"
    return f"{size_name(board)}{wrap}{holes}{piece}"


def inside(board: Board, value: Any, what: str) -> Square:
    """The square that `value` names, which may be a hole but must not be off the board."""
    sides = board.sides
    square = parse_square(value, sides)
    if not _is_within(sides, square):
        first, last = bare_name((0,) * len(sides)), bare_name(far_corner(board))
        raise ValueError(
            f"{what} {quoted(value)} is off the {size_name(board)} board, "
            f"whose squares run from {first} to {last}"
        )
    return square


def _is_within(sides: tuple[int, ...], square: Square) -> bool:
    return len(square) == len(sides) and min(square) >= 0 and all(map(operator.lt, square, sides))


def far_corner(board: Board) -> Square:
    return tuple(side - 1 for side in board.sides)


def parse_leaper(leaper: Any) -> tuple[Legs, ...]:
    """The leaps of a pair, a name, or a list of those, in order.

    >>> parse_leaper((2, 1)), parse_leaper(["camel", "0,1"])
    (((1, 2),), ((0, 1), (1, 3)))
    """
    several = isinstance(leaper, tuple | list | set | frozenset) and all(
        isinstance(part, tuple | list | str) for part in leaper
    )
    leaps = {legs for part in (leaper if several else [leaper]) for legs in _leaps(part)}
    if not 0 < len(leaps) <= MOST_LEAPS:
        raise ValueError(f"a piece has from 1 to {MOST_LEAPS} leaps, not {len(leaps):,}")
    return tuple(sorted(leaps))


def _leaps(leaper: Any) -> tuple[Legs, ...]:
    if isinstance(leaper, str):
        if named := PIECES.get(re.sub("[-_ ]", "", leaper.lower())):
            return named
        if not (typed := _TYPED.fullmatch(leaper.strip())):
            raise ValueError(
                f"a leaper is two numbers, as 1,4, or one of {', '.join(PIECES)}, "
                f"not {quoted(leaper)}"
            )
        leaper = int(typed[1]), int(typed[2])
    if not isinstance(leaper, tuple | list) or len(leaper) != 2:
        raise ValueError(f"a leaper is a pair such as (1, 2), or a name, not {quoted(leaper)}")
    short, long = sorted(whole_number(leg, "a leaper's leg", 0, LONGEST_SIDE) for leg in leaper)
    if long == 0:
        raise ValueError("the (0,0) leaper cannot move: one leg must be 1 or more")
    return ((short, long),)


def piece_name(leaps: tuple[Legs, ...], joint: str = " ") -> str:
    """
    >>> piece_name(PIECES["king"]), piece_name(((1, 4),)), piece_name(((0, 3), (2, 2)), "-")
    ('king', '(1,4) leaper', '(0,3)+(2,2)-leaper')
    """
    if len(leaps) > 1 or leaps == (KNIGHT,):
        for name, named in PIECES.items():
            if named == leaps:
                return name
    return "+".join(f"({short},{long})" for short, long in leaps) + f"{joint}leaper"


def leg_pairs(board: Board) -> tuple[Legs, ...]:
    """The piece's leaps, be they one or several."""
    return board.leaper if isinstance(board.leaper[0], tuple) else (board.leaper,)


def strides(board: Board) -> NDArray[np.int64]:
    """`square @ strides` is the square's cell: its place, row by row, with the holes counted."""
    return np.cumprod([1, *board.sides[:0:-1]])[::-1].copy()


@lru_cache(maxsize=2)
def hole_cells(board: Board) -> NDArray[np.int64]:
    """The cells of the holes, in order. The array is shared: never write to it."""
    holes = np.fromiter(chain.from_iterable(board.holes), np.int64)
    return np.sort(holes.reshape(-1, len(board.sides)) @ strides(board))


def square_mask(board: Board) -> NDArray[np.bool_]:
    """An array of the board's shape that is true on squares and false on holes."""
    mask = np.ones(board.sides, np.bool_)
    mask.ravel()[hole_cells(board)] = False
    return mask


def blank_grid(board: Board) -> NDArray[np.int32]:
    """A grid with the holes, and no step yet."""
    grid = np.zeros(board.sides, np.int32)
    grid.ravel()[hole_cells(board)] = HOLE
    return grid


@lru_cache(maxsize=8)
def _offsets(pairs: tuple[Legs, ...], sides: tuple[int, ...], wrap: str | None) -> list[Square]:
    endless = (WRAPS[wrap].rows_wrap, True) if wrap else (False,) * len(sides)
    offsets = []
    for (a, b), (one, other) in product(pairs, combinations(range(len(sides)), 2)):
        for legs in [(a, -b), (b, -a), (b, a), (a, b), (-a, b), (-b, a), (-b, -a), (-a, -b)]:
            offset = [0] * len(sides)
            offset[one], offset[other] = legs
            fits = zip(offset, sides, endless, strict=True)
            if all(wraps or abs(leg) < side for leg, side, wraps in fits):
                offsets.append(tuple(offset))
    return list(dict.fromkeys(offsets))


def leaps(board: Board) -> list[Square]:
    """The piece's offsets that fit on the board, in the order that `dfs` tries. Never change it."""
    return _offsets(leg_pairs(board), board.sides, board.wrap)


def wrapped(board: Board, row: Any, col: Any) -> tuple[Any, Any]:
    """Where a square beyond a seam really is; for arrays too. It may still be off the board."""
    seams = WRAPS[str(board.wrap)]
    laps, col = divmod(col, board.cols)
    if seams.twisted:
        row = row + laps % 2 * (board.rows - 1 - 2 * row)
    return row % board.rows if seams.rows_wrap else row, col


def landing(board: Board, square: Square, leap: Square) -> Square:
    target = tuple(map(operator.add, square, leap))
    return wrapped(board, *target) if board.wrap else target


def targets(board: Board, square: Square) -> list[Square]:
    """Two leaps that land on one square are one move, and one that lands where it began is none."""
    landings = dict.fromkeys(landing(board, square, leap) for leap in leaps(board))
    return [target for target in landings if target != square and target in board]
