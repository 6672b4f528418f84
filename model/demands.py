"""The table of demands. Options, board files, JSON, titles and identities are made from it.

Whatever works on a problem lists the *terms* that it honours: a demand's name, or for a choice its
name and value, as in `symmetry=half`. So a new row, or a new choice, is refused until it is listed.
What it assumes of the graph, such as `TWO_WAY`, is a term too.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum
from numbers import Real
from typing import Any, Literal, get_args

from . import kinds
from .board import Board, is_plane
from .places import Place, name_in
from .squares import Node
from .symmetries import named_symmetries
from .values import quoted

SymmetryName = Literal["half", "quarter", "mirror"]
Minimized = Literal["turns", "crossings", "weight"]

Made = Mapping[str, Any]  # the demands of one problem, by name
Honours = frozenset[str]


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
    # Why it has no meaning here, if it has none.
    objection: Callable[[Place, Made], str | None] = lambda place, made: None


_HEAVIEST: Any = 1e300  # so that a tour's weight is still a float
_NO_GEOMETRY = "symmetry, turns and crossings need a board: a graph has no geometry"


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


def _against_via(place: Place, made: Made) -> str | None:
    via: tuple[Node, ...] = made["via"]
    [(node, times)] = Counter(via).most_common(1)
    return f"via has {name_in(place, node)} twice: a square is visited once" if times > 1 else None


# Stored files depend on the order, the names, the words and the titles: add rows at the end.
_ROWS = [
    Demand(
        "start", kinds.OneSquare(), About.STEPS, "start", "First square: row,col from 0, or d6.", ""
    ),
    Demand("end", kinds.OneSquare(), About.STEPS, "end", "Last square.", "to {}"),
    Demand(
        "closed",
        kinds.Flag(),
        About.MOVES,
        "closed",
        "The last square attacks the first.",
        "closed",
    ),
    Demand("clues", kinds.Clues(), About.STEPS, "clue", "Fix a step.", "clue"),
    Demand(
        "required", kinds.MoveList(), About.MOVES, "require", "Make this move.", "required move"
    ),
    Demand(
        "forbidden", kinds.MoveList(), About.MOVES, "forbid", "Avoid this move.", "forbidden move"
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
        "longest", kinds.Flag(), About.AIM, "longest", "Find the longest path or cycle.", "longest"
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
        objection=_against_one_way,
    ),
    Demand(
        "optional",
        kinds.SquaresOrAll(),
        About.MOVES,
        word="optional",
        help="This square may be left out; `all` for any.",
        title="optional square",
    ),
    Demand(
        "length",
        kinds.SquareCount(),
        About.MOVES,
        word="length",
        help="Visit exactly so many squares.",
        title="length {}",
        objection=_against_length,
    ),
    Demand(
        "via",
        kinds.SquareList(),
        About.STEPS,
        word="via",
        help="Visit these squares in this order.",
        title="via square",
        objection=_against_via,
    ),
]
DEMANDS = {demand.name: demand for demand in _ROWS}

TWO_WAY = frozenset({"two-way moves"})  # every move can be made in either direction
DIRECTED_MOVES = frozenset({"directed moves"})

# Terms that are often honoured together.
DIRECTED = DIRECTED_MOVES | {"one_way"}
PARTIAL = frozenset({"optional", "length"})
ENDS = frozenset({"start", "end", "closed"})
ENDS_AND_MOVES = ENDS | {"required", "forbidden"}
TURN_SYMMETRY = frozenset({"symmetry=half", "symmetry=quarter"})
SYMMETRY = TURN_SYMMETRY | {"symmetry=mirror"}
TURNS_OR_CROSSINGS = frozenset({"minimize=turns", "minimize=crossings"})


def term(name: str, value: Any) -> str:
    return f"{name}={value}" if isinstance(DEMANDS[name].kind, kinds.Choice) else name
