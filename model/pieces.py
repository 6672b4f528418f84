"""Pieces that leap, by their legs or by their usual names."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from .values import quoted, whole_number

Legs = tuple[int, int]  # the shorter first
Leaper = str | Sequence[int] | Collection[str | Sequence[int]]  # as users give a piece

KNIGHT = (1, 2)
LONGEST_LEG = 10**9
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
    short, long = sorted(whole_number(leg, "a leaper's leg", 0, LONGEST_LEG) for leg in leaper)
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
