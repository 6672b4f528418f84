"""The table of demands. Options, board files, JSON, titles and identities are made from it.

Whatever works on a problem lists the *terms* that it honours: a demand's name, or for a choice its
name and value, as in `symmetry=half`. So a new row, or a new choice, is refused until it is listed.
What it assumes of the graph, such as `TWO_WAY`, is a term too.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum
from numbers import Real
from typing import Any, Literal, get_args

from .board import Board, is_plane
from .kinds import Choice, Clues, Flag, Kind, MoveList, OneSquare
from .places import Place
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
    kind: Kind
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
    if "longest" in made:
        return "a magic tour numbers every square: drop longest"
    return None if isinstance(place, Board) else "a magic tour needs a board: a graph has no rows"


def _against_strictly_open(place: Place, made: Made) -> str | None:
    return "a tour is closed or strictly open: choose one" if "closed" in made else None


# Stored files depend on the order, the names, the words and the titles: add rows at the end.
_ROWS = [
    Demand("start", OneSquare(), About.STEPS, "start", "First square: row,col from 0, or d6.", ""),
    Demand("end", OneSquare(), About.STEPS, "end", "Last square.", "to {}"),
    Demand("closed", Flag(), About.MOVES, "closed", "The last square attacks the first.", "closed"),
    Demand("clues", Clues(), About.STEPS, "clue", "Fix a step.", "clue"),
    Demand("required", MoveList(), About.MOVES, "require", "Make this move.", "required move"),
    Demand("forbidden", MoveList(), About.MOVES, "forbid", "Avoid this move.", "forbidden move"),
    Demand(
        "symmetry",
        Choice("mirror", half="half-turn", quarter="quarter-turn"),
        About.MOVES,
        word="symmetry",
        help="A turn or mirror of the board must keep the moves.",
        title="{} symmetry",
        objection=_against_symmetry,
    ),
    Demand(
        "minimize",
        Choice(*get_args(Minimized)),
        About.AIM,
        word="minimize",
        help="Find the best tour.",
        title="minimize {}",
        objection=_against_minimize,
    ),
    Demand("longest", Flag(), About.AIM, "longest", "Find the longest path or cycle.", "longest"),
    Demand(
        "uncrossed",
        Flag(),
        About.AIM,
        word="uncrossed",
        help="With --longest: no two moves may cross.",
        title="uncrossed",
        objection=_against_uncrossed,
    ),
    Demand(
        "strictly_open",
        Flag(),
        About.MOVES,
        word="strictly-open",
        help="The last square does not attack the first.",
        title="strictly open",
        objection=_against_strictly_open,
    ),
    Demand(
        "magic",
        Flag(),
        About.STEPS,
        word="magic",
        help="All rows have one sum, and all columns one sum.",
        title="magic",
        objection=_against_magic,
    ),
]
DEMANDS = {demand.name: demand for demand in _ROWS}

TWO_WAY = frozenset({"two-way moves"})  # every move can be made in either direction

# Terms that are often honoured together.
ENDS = frozenset({"start", "end", "closed"})
ENDS_AND_MOVES = ENDS | {"required", "forbidden"}
TURN_SYMMETRY = frozenset({"symmetry=half", "symmetry=quarter"})
SYMMETRY = TURN_SYMMETRY | {"symmetry=mirror"}
TURNS_OR_CROSSINGS = frozenset({"minimize=turns", "minimize=crossings"})


def term(name: str, value: Any) -> str:
    return f"{name}={value}" if isinstance(DEMANDS[name].kind, Choice) else name
