"""The table of demands. Options, board files, JSON, titles and identities are made from it.

Each row lowers its demand to `primitives`, which are all that the engines read. A row that does not
is a primitive of its own. The checker alone judges a demand as it was written.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import Enum
from itertools import pairwise
from numbers import Real
from typing import Any, Literal, get_args

from . import kinds
from .board import Board, is_plane
from .graph import frozen_copy, is_amount
from .places import Move, Place, as_place, name_in, size_of
from .primitives import Primitives, merged
from .squares import Node
from .symmetries import named_symmetries
from .values import quoted

SymmetryName = Literal["half", "quarter", "mirror"]
Minimized = Literal["turns", "crossings", "weight"]

Made = Mapping[str, Any]  # the demands of one problem, by name


class About(Enum):
    MOVES = "which moves are made"
    STEPS = "how they are numbered, so that a cycle is no longer one tour"
    AIM = "which tour is the best"


@dataclass(frozen=True)
class Demand:
    name: str  # of the argument of `Problem`, and in JSON
    kind: kinds.Kind
    about: About
    word: str  # of the option, and in a board file's first line
    help: str
    title: str  # in the name of a problem; see `Kind.title`
    lower: Callable[[Any, Made], Primitives] | None = None  # its value, beside the other demands
    # Why it has no meaning here, if it has none.
    objection: Callable[[Place, Made], str | None] = lambda place, made: None


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Statement:
    """The base of `Problem`: an attribute and a keyword for each row, for users' type checkers."""

    board: Board | None
    start: Node | None
    end: Node | None
    closed: bool
    clues: Mapping[int, Node]
    required: tuple[Move, ...]
    forbidden: tuple[Move, ...]
    symmetry: SymmetryName | None
    minimize: Minimized | None
    longest: bool
    uncrossed: bool
    strictly_open: bool
    magic: bool
    one_way: tuple[Move, ...]
    optional: tuple[Node, ...] | Literal[True]
    length: int | None
    via: tuple[Node, ...]

    def __init__(
        self,
        board: "Place | str",
        *,
        start: Node | None = None,
        end: Node | None = None,
        closed: bool = False,
        clues: Mapping[int, Node] | None = None,
        required: Iterable[Move] = (),
        forbidden: Iterable[Move] = (),
        symmetry: SymmetryName | None = None,
        minimize: Minimized | None = None,
        longest: bool = False,
        uncrossed: bool = False,
        strictly_open: bool = False,
        magic: bool = False,
        one_way: Iterable[Move] = (),
        optional: Iterable[Node] | bool = (),
        length: int | None = None,
        via: Iterable[Node] = (),
        weight: str | None = None,
    ) -> None:
        arguments, place = locals(), as_place(board)
        if not isinstance(place, Board):
            place = frozen_copy(place, weight)
            vars(self).update(board=None, _graph=place)
        elif weight is None:
            vars(self).update(board=place)
        else:
            raise ValueError("weight names an attribute of a graph's edges: a board has none")
        made = {}
        for name, demand in DEMANDS.items():
            value = vars(self)[name] = demand.kind.checked(arguments[name], name, place)
            if demand.kind.is_made(value):
                made[name] = value
        parts = {name: _lowered(name, made) for name in made}
        vars(self).update(_made=made, _parts=parts, _lowered=merged(list(parts.values()), place))
        for name in made:
            if objection := DEMANDS[name].objection(place, made):
                raise ValueError(objection)


def _lowered(name: str, made: Made) -> Primitives:
    lower = DEMANDS[name].lower
    return lower(made[name], made) if lower else Primitives(own=frozenset({term(name, made[name])}))


def term(name: str, value: Any) -> str:
    """A demand's name; for a choice, with its value."""
    return f"{name}={value}" if isinstance(DEMANDS[name].kind, kinds.Choice) else name


def starts_on_via(made: Made) -> bool:
    """Whether the first `via` square is step 1 of a cycle, as nothing else numbers that."""
    numbering = [name for name in made if DEMANDS[name].about is About.STEPS]
    return "closed" in made and numbering == ["via"]


def _lower_via(via: tuple[Node, ...], made: Made) -> Primitives:
    start = via[0] if starts_on_via(made) else None
    return Primitives(start=start, visited=via, precedences=tuple(pairwise(via)))


_HEAVIEST: Any = 1e300  # so that a tour's weight is still a float
_NO_GEOMETRY = "symmetry, turns and crossings need a board: a graph has no geometry"


def _against_end(place: Place, made: Made) -> str | None:
    is_one_square = 1 in (size_of(place), made.get("length"))
    if made["end"] == made.get("start") and not is_one_square:
        return f"the start and the end both stand on {name_in(place, made['end'])}"
    return None


def _against_symmetry(place: Place, made: Made) -> str | None:
    if not isinstance(place, Board):
        return _NO_GEOMETRY
    if named_symmetries(place, made["symmetry"]):
        return None
    if place.rows != place.cols:
        return f"a quarter turn needs a square board, not {place.rows}x{place.cols}"
    return f"a quarter turn does not keep the seams of a {place.wrap} board"


def _against_lines(place: Place, what: str) -> str | None:
    """Turns need moves that are straight lines, and crossings also that they lie in one plane."""
    if not isinstance(place, Board):
        return _NO_GEOMETRY
    if place.wrap:
        return f"{what} have no meaning on a {place.wrap} board: a move may go round either way"
    if what == "crossings" and not is_plane(place):
        return "crossings have no meaning in a box: its moves lie in different planes"
    return None


def _against_minimize(place: Place, made: Made) -> str | None:
    if "longest" in made:
        return "longest and minimize are two objectives: choose one"
    if made["minimize"] in ("turns", "crossings"):
        return _against_lines(place, made["minimize"])
    return _against_weight(place) if made["minimize"] == "weight" else None


def _against_weight(place: Place) -> str | None:
    if isinstance(place, Board):
        return "minimize='weight' needs a networkx graph with weights on its edges"
    if not any("weight" in data for *_, data in place.edges(data=True)):
        stated = (item for *_, data in place.edges(data=True) for item in data.items())
        if names := sorted({quoted(name) for name, value in stated if is_amount(value)}):
            return f"no edge has a weight: name {' or '.join(names)} with weight= or --weight"
    for a, b, weight in place.edges(data="weight", default=1):
        if not (isinstance(weight, Real) and abs(weight) < _HEAVIEST):
            edge = f"{quoted(a)}-{quoted(b)}"
            return (
                f"the weight of {edge} must be a number below 1e300 in size, not {quoted(weight)}"
            )
    return None


def _against_uncrossed(place: Place, made: Made) -> str | None:
    if "longest" not in made:
        return "uncrossed is for longest paths and cycles: demand longest too"
    return _against_lines(place, "crossings")


def _against_magic(place: Place, made: Made) -> str | None:
    for name in made.keys() & {"longest", "optional", "length"}:
        return f"a magic tour numbers every square: drop {name}"
    return None if isinstance(place, Board) else "a magic tour needs a board: a graph has no rows"


def _against_strictly_open(place: Place, made: Made) -> str | None:
    return "a tour is closed or strictly open: choose one" if "closed" in made else None


def _against_one_way(place: Place, made: Made) -> str | None:
    arcs = set(made["one_way"])
    for a, b in made["one_way"]:
        if (b, a) in arcs:
            move = f"{name_in(place, a)}-{name_in(place, b)}"
            return f"the move {move} is one-way in both directions: choose one, or forbid it"
    return None


def _against_length(place: Place, made: Made) -> str | None:
    last = max(made.get("clues", ()), default=0)
    return (
        f"clue {last} lies beyond the length of {made['length']}" if last > made["length"] else None
    )


# Stored files depend on the order, the names, the words and the titles: add rows at the end.
_ROWS = [
    Demand(
        "start",
        kinds.OneSquare(),
        About.STEPS,
        word="start",
        help="First square: row,col from 0, or d6.",
        title="",
        lower=lambda square, _: Primitives(start=square),
    ),
    Demand(
        "end",
        kinds.OneSquare(),
        About.STEPS,
        word="end",
        help="Last square.",
        title="to {}",
        lower=lambda square, _: Primitives(end=square),
        objection=_against_end,
    ),
    Demand(
        "closed",
        kinds.Flag(),
        About.MOVES,
        word="closed",
        help="The last square attacks the first.",
        title="closed",
        lower=lambda *_: Primitives(closed=True),
    ),
    Demand(
        "clues",
        kinds.Clues(),
        About.STEPS,
        word="clue",
        help="Fix a step.",
        title="clue",
        lower=lambda clues, _: Primitives(clues=clues),
    ),
    Demand(
        "required",
        kinds.MoveList(),
        About.MOVES,
        word="require",
        help="Make this move.",
        title="required move",
        lower=lambda moves, _: Primitives(required=moves),
    ),
    Demand(
        "forbidden",
        kinds.MoveList(),
        About.MOVES,
        word="forbid",
        help="Avoid this move.",
        title="forbidden move",
        lower=lambda moves, _: Primitives(forbidden=moves),
    ),
    Demand(
        "symmetry",
        kinds.Choice("mirror", half="half-turn", quarter="quarter-turn"),
        About.MOVES,
        word="symmetry",
        help="A turn or mirror of the board must keep the moves.",
        title="{} symmetry",
        objection=_against_symmetry,
    ),
    Demand(
        "minimize",
        kinds.Choice(*get_args(Minimized)),
        About.AIM,
        word="minimize",
        help="Find the best tour.",
        title="minimize {}",
        objection=_against_minimize,
    ),
    Demand(
        "longest",
        kinds.Flag(),
        About.AIM,
        word="longest",
        help="Find the longest path or cycle.",
        title="longest",
        lower=lambda *_: Primitives(optional=True, own=frozenset({"longest"})),
    ),
    Demand(
        "uncrossed",
        kinds.Flag(),
        About.AIM,
        word="uncrossed",
        help="With --longest: no two moves may cross.",
        title="uncrossed",
        objection=_against_uncrossed,
    ),
    Demand(
        "strictly_open",
        kinds.Flag(),
        About.MOVES,
        word="strictly-open",
        help="The last square does not attack the first.",
        title="strictly open",
        objection=_against_strictly_open,
    ),
    Demand(
        "magic",
        kinds.Flag(),
        About.STEPS,
        word="magic",
        help="All rows have one sum, and all columns one sum.",
        title="magic",
        objection=_against_magic,
    ),
    Demand(
        "one_way",
        kinds.ArcList(),
        About.MOVES,
        word="one-way",
        help="Make this move only from A to B.",
        title="one-way move",
        lower=lambda arcs, _: Primitives(barred=[(b, a) for a, b in arcs]),
        objection=_against_one_way,
    ),
    Demand(
        "optional",
        kinds.SquaresOrAll(),
        About.MOVES,
        word="optional",
        help="This square may be left out; `all` for any.",
        title="optional square",
        lower=lambda squares, _: Primitives(optional=squares),
    ),
    Demand(
        "length",
        kinds.SquareCount(),
        About.MOVES,
        word="length",
        help="Visit exactly so many squares.",
        title="length {}",
        lower=lambda length, _: Primitives(length=length, optional=True),
        objection=_against_length,
    ),
    Demand(
        "via",
        kinds.SquareList(),
        About.STEPS,
        word="via",
        help="Visit these squares in this order.",
        title="via square",
        lower=_lower_via,
    ),
]
DEMANDS = {demand.name: demand for demand in _ROWS}
