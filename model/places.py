"""Where a tour walks: on a board, or in a user's graph."""

from typing import Any, TypeAlias

from .board import Board, board_of, inside, landing, leaps, parse_sides
from .graph import Graph
from .squares import Node, pair_name
from .values import quoted

Place: TypeAlias = "Board | Graph"
Move = tuple[Node, Node]


def as_place(given: Any) -> Any:
    """The board that a size means. What is often taken for a board is refused with advice."""
    if isinstance(given, str):
        if not (sides := parse_sides(given)):
            raise ValueError(f"{quoted(given)} is no size such as '8x8': read_problem reads a file")
        return board_of(sides)
    if hasattr(given, "problem"):
        raise ValueError(f"this takes a problem, and no {type(given).__name__}: pass its .problem")
    return given


def size_of(place: Place) -> int:
    return place.size if isinstance(place, Board) else len(place)


def locate(place: Place, value: Any, what: str = "the square") -> Node:
    """The node that `value` names, or a ValueError. `what` is its role, for the message."""
    if isinstance(place, Board):
        square = inside(place, value, what)
        if square in place.holes:
            raise ValueError(f"{what} {quoted(value)} is a hole: choose a square of the board")
        return square
    if value not in place:
        raise ValueError(f"{what} {quoted(value)} is not a node of the graph")
    return value


def typed_node(place: Place, text: str) -> Node:
    """A board reads its own squares; a graph's node is the one that prints as `text`."""

    def bare(node: Node) -> str:
        return str(node).replace(" ", "").strip("()")

    if isinstance(place, Board):
        return text
    return next((node for node in place if bare(node) == bare(text)), text)


def name_in(place: Place, node: Node) -> str:
    return pair_name(node) if isinstance(place, Board) else quoted(node)


def is_move(place: Place, a: Node, b: Node) -> bool:
    """Whether the piece, or the graph, has this move."""
    if isinstance(place, Board):
        return a != b and any(landing(place, a, leap) == b for leap in leaps(place))
    return place.has_edge(a, b)
