"""The table of demands. Options, board files, JSON, titles and identities are made from it.

Each row lowers its demand to `primitives`, which are all that the engines read. A row that does not
is a primitive of its own. The checker alone judges a demand as it was written.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from itertools import pairwise
from numbers import Real
from typing import Any, Literal, get_args

from . import kinds
from .board import Board, is_plane
from .graph import Graph, frozen_copy, is_amount
from .places import Move, Place, as_place, name_in, size_of
from .primitives import Primitives, merged
from .squares import Node
from .symmetries import named_symmetries
from .values import quoted

SymmetryName = Literal["half", "quarter", "mirror"]
Minimized = Literal["turns", "crossings", "weight"]
Made = Mapping[str, Any]  # the demands of one problem, by name

_HEAVIEST: Any = 1e300  # so that a tour's weight is still a float


class About(Enum):
    MOVES = "which moves are made"
    STEPS = "how they are numbered, so that a cycle is no longer one tour"
    AIM = "which tour is the best"


@dataclass(frozen=True)
class Demand:
    name: str  # of the argument of `Problem`, and in JSON
    kind: kinds.Kind
    about: About
    help: str
    title: str  # in the name of a problem; see `Kind.title`
    lower: Callable[[Any, Made], Primitives] | None = None  # its value, beside the other demands
    option: str | None = None  # its `word`, where that is not its name

    @property
    def word(self) -> str:
        """Of the option, and in a board file's first line."""
        return self.option or self.name.replace("_", "-")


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
        if objection := next(_objections(place, made), None):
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


def _objections(place: Place, made: Made) -> Iterator[str]:
    """Why a demand has no meaning on this board, or beside the others. Only the first is read."""
    is_one_square = 1 in (size_of(place), made.get("length"))
    if "end" in made and made["end"] == made.get("start") and not is_one_square:
        yield f"the start and the end both stand on {name_in(place, made['end'])}"
    if "minimize" in made and "longest" in made:
        yield "longest and minimize are two objectives: choose one"
    if "uncrossed" in made and "longest" not in made:
        yield "uncrossed is for longest paths and cycles: demand longest too"
    if isinstance(place, Board):
        yield from _against_board(place, made)
    else:
        yield from _against_graph(place, made)
    if "strictly_open" in made and "closed" in made:
        yield "a tour is closed or strictly open: choose one"
    for name in ("longest", "optional", "length"):
        if name in made and "magic" in made:
            yield f"a magic tour numbers every square: drop {name}"
    arcs = set(made.get("one_way", ()))
    for a, b in made.get("one_way", ()):
        if (b, a) in arcs:
            move = f"{name_in(place, a)}-{name_in(place, b)}"
            yield f"the move {move} is one-way in both directions: choose one, or forbid it"
    if "length" in made and (last := max(made.get("clues", [0]))) > made["length"]:
        yield f"clue {last} lies beyond the length of {made['length']}"


def _against_board(board: Board, made: Made) -> Iterator[str]:
    if "symmetry" in made and not named_symmetries(board, made["symmetry"]):
        if board.rows != board.cols:
            yield f"a quarter turn needs a square board, not {board.rows}x{board.cols}"
        yield f"a quarter turn does not keep the seams of a {board.wrap} board"
    # Turns need moves that are straight lines, and crossings also that they lie in one plane.
    counted = "crossings" if "uncrossed" in made else made.get("minimize")
    if counted in ("turns", "crossings") and board.wrap:
        yield f"{counted} have no meaning on a {board.wrap} board: a move may go round either way"
    if counted == "crossings" and not is_plane(board):
        yield "crossings have no meaning in a box: its moves lie in different planes"
    if counted == "weight":
        yield "minimize='weight' needs a networkx graph with weights on its edges"


def _against_graph(graph: Graph, made: Made) -> Iterator[str]:
    if "symmetry" in made or "uncrossed" in made or made.get("minimize") in ("turns", "crossings"):
        yield "symmetry, turns and crossings need a board: a graph has no geometry"
    if "magic" in made:
        yield "a magic tour needs a board: a graph has no rows"
    if made.get("minimize") != "weight":
        return
    if not any("weight" in data for *_, data in graph.edges(data=True)):
        stated = (item for *_, data in graph.edges(data=True) for item in data.items())
        if names := sorted({quoted(name) for name, value in stated if is_amount(value)}):
            yield f"no edge has a weight: name {' or '.join(names)} with weight= or --weight"
    for a, b, weight in graph.edges(data="weight", default=1):
        if not (isinstance(weight, Real) and abs(weight) < _HEAVIEST):
            edge = f"{quoted(a)}-{quoted(b)}"
            yield f"the weight of {edge} must be a number below 1e300 in size, not {quoted(weight)}"


# Stored files depend on the order, the names, the words and the titles: add rows at the end.
_ROWS = [
    Demand(
        "start",
        kinds.OneSquare(),
        About.STEPS,
        help="The first square, such as a1, or row,col counted from 0 at the top left.",
        title="",
        lower=lambda square, _: Primitives(start=square),
    ),
    Demand(
        "end",
        kinds.OneSquare(),
        About.STEPS,
        help="The last square.",
        title="to {}",
        lower=lambda square, _: Primitives(end=square),
    ),
    Demand(
        "closed",
        kinds.Flag(),
        About.MOVES,
        help="The tour must end one move from its start.",
        title="closed",
        lower=lambda *_: Primitives(closed=True),
    ),
    Demand(
        "clues",
        kinds.Clues(),
        About.STEPS,
        option="clue",
        help="Put this step on this square, as in 17=e4.",
        title="clue",
        lower=lambda clues, _: Primitives(clues=clues),
    ),
    Demand(
        "required",
        kinds.MoveList(),
        About.MOVES,
        option="require",
        help="The tour must make this move, as in a1-b3.",
        title="required move",
        lower=lambda moves, _: Primitives(required=moves),
    ),
    Demand(
        "forbidden",
        kinds.MoveList(),
        About.MOVES,
        option="forbid",
        help="The tour must not make this move.",
        title="forbidden move",
        lower=lambda moves, _: Primitives(forbidden=moves),
    ),
    Demand(
        "symmetry",
        kinds.Choice("mirror", half="half-turn", quarter="quarter-turn"),
        About.MOVES,
        help="The tour must look the same after a half turn, a quarter turn or a reflection.",
        title="{} symmetry",
    ),
    Demand(
        "minimize",
        kinds.Choice(*get_args(Minimized)),
        About.AIM,
        help="Ask for the tour with the least of this.",
        title="minimize {}",
    ),
    Demand(
        "longest",
        kinds.Flag(),
        About.AIM,
        help="Ask for the longest path or cycle, which may leave squares out.",
        title="longest",
        lower=lambda *_: Primitives(optional=True, own=frozenset({"longest"})),
    ),
    Demand(
        "uncrossed",
        kinds.Flag(),
        About.AIM,
        help="With --longest, no two moves may cross.",
        title="uncrossed",
    ),
    Demand(
        "strictly_open",
        kinds.Flag(),
        About.MOVES,
        help="The tour must not end one move from its start.",
        title="strictly open",
    ),
    Demand(
        "magic",
        kinds.Flag(),
        About.STEPS,
        help="The step numbers must have equal sums in all rows, and in all columns.",
        title="magic",
    ),
    Demand(
        "one_way",
        kinds.ArcList(),
        About.MOVES,
        help="Allow this move only from A to B.",
        title="one-way move",
        lower=lambda arcs, _: Primitives(barred=[(b, a) for a, b in arcs]),
    ),
    Demand(
        "optional",
        kinds.SquaresOrAll(),
        About.MOVES,
        help="The tour may skip this square, or with `all` any square.",
        title="optional square",
        lower=lambda squares, _: Primitives(optional=squares),
    ),
    Demand(
        "length",
        kinds.SquareCount(),
        About.MOVES,
        help="Visit exactly N squares.",
        title="length {}",
        lower=lambda length, _: Primitives(length=length, optional=True),
    ),
    Demand(
        "via",
        kinds.SquareList(),
        About.STEPS,
        help="Visit this square, after those of any earlier --via.",
        title="via square",
        lower=_lower_via,
    ),
]
DEMANDS = {demand.name: demand for demand in _ROWS}
