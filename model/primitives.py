"""The few primitives that every demand is lowered to, and the terms that name them.

An engine, an encoding or a counter reads only these, and lists the terms that it honours. Symmetry,
magic, objectives and the like are primitives of their own, whose term is that of their demand, as
in `symmetry=half`.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Any, Literal

from .places import Move, Place, name_in, size_of
from .squares import Node

Honours = frozenset[str]

ENDS = frozenset({"start", "end", "closed"})
ENDS_AND_MOVES = ENDS | {"required", "forbidden"}
DIRECTED = frozenset({"directed moves"})
CLUES = frozenset({"clues"})
PRECEDENCES = frozenset({"precedences"})
PARTIAL = frozenset({"optional", "visited", "length"})
BASIC = ENDS_AND_MOVES | DIRECTED | CLUES | PRECEDENCES | PARTIAL  # all but those of their own

TURN_SYMMETRY = frozenset({"symmetry=half", "symmetry=quarter"})
SYMMETRY = TURN_SYMMETRY | {"symmetry=mirror"}
TURNS_OR_CROSSINGS = frozenset({"minimize=turns", "minimize=crossings"})


@dataclass(frozen=True, eq=False)
class Primitives:
    """What one demand asks for, or a whole problem. `Network` has the same by node numbers."""

    closed: bool = False
    start: Node | None = None
    end: Node | None = None
    clues: Mapping[int, Node] = field(default_factory=dict)  # pinned steps, from 1
    required: Sequence[Move] = ()  # in either direction
    forbidden: Sequence[Move] = ()  # in both directions
    barred: Sequence[Move] = ()  # arcs: forbidden from the first node to the second
    optional: Sequence[Node] | Literal[True] = ()  # these may be left out, or any
    visited: Sequence[Node] = ()  # these never are, and nor is a node that another field asks for
    length: int | None = None  # the number of nodes; in a whole problem, None only if that is open
    precedences: Sequence[Move] = ()  # both nodes are visited, the first before the second
    own: Honours = frozenset()

    @cached_property
    def terms(self) -> Honours:
        uses = {
            "closed": self.closed,
            "start": self.start is not None,
            "end": self.end is not None,
            "clues": self.clues,
            "required": self.required,
            "forbidden": self.forbidden,
            "directed moves": self.barred,
            "optional": self.optional,
            "visited": self.visited or self.optional not in (True, ()),
            "length": self.length,
            "precedences": self.precedences,
        }
        return self.own.union(term for term, is_used in uses.items() if is_used)

    def barred_arcs(self) -> list[Move]:
        """Those of `barred`, and both directions of each forbidden move."""
        return [*self.barred, *self.forbidden, *((b, a) for a, b in self.forbidden)]

    def in_order(self) -> list[Node]:
        """The nodes that are `visited` or in a precedence, in an order that meets them all."""
        sorter: TopologicalSorter[Node] = TopologicalSorter(dict.fromkeys(self.visited, ()))
        for earlier, later in self.precedences:
            sorter.add(later, earlier)
        return list(sorter.static_order())


def merged(parts: Sequence[Primitives], place: Place) -> Primitives:
    """All that the parts ask for, or a ValueError if they clash.

    A clue for the first step becomes the start, and one for the last step the end.
    """

    def every(name: str) -> tuple[Any, ...]:
        return tuple(item for part in parts for item in getattr(part, name))

    listed = tuple(node for part in parts if part.optional is not True for node in part.optional)
    optional: Sequence[Node] | Literal[True] = listed or any(p.optional for p in parts) or ()
    length = _agreed("length", (part.length for part in parts))
    if not optional:
        length = length or size_of(place)
    _refuse_clashing_steps(parts, length, place)
    clues = dict(sorted(clue for part in parts for clue in part.clues.items()))
    start = _agreed("start", [clues.pop(1, None), *(part.start for part in parts)])
    end = _agreed("end", [clues.pop(length or 0, None), *(part.end for part in parts)])
    whole = Primitives(
        closed=any(part.closed for part in parts),
        start=start,
        end=end,
        clues=clues,
        required=every("required"),
        forbidden=every("forbidden"),
        barred=every("barred"),
        optional=optional,
        visited=every("visited"),
        length=length,
        precedences=every("precedences"),
        own=frozenset(every("own")),
    )
    _refuse_clashing_moves_or_order(whole, place)
    return whole


def _agreed(name: str, values: Iterable[Any]) -> Any:
    given = {value for value in values if value is not None}
    if len(given) > 1:
        raise ValueError(f"two demands disagree on the {name}")
    return next(iter(given), None)


def _refuse_clashing_steps(parts: Sequence[Primitives], length: int | None, place: Place) -> None:
    pins = [(f"clue {step}", step, node) for part in parts for step, node in part.clues.items()]
    pins += [("the start", 1, part.start) for part in parts if part.start is not None]
    if length:
        pins += [("the end", length, part.end) for part in parts if part.end is not None]
    on_node: dict[Node, tuple[str, int]] = {}
    at_step: dict[int, tuple[str, Node]] = {}
    for role, step, node in pins:
        where = name_in(place, node)
        other, other_step = on_node.setdefault(node, (role, step))
        if other_step != step:
            raise ValueError(f"{other} and {role} both stand on {where}: a square is visited once")
        other, other_node = at_step.setdefault(step, (role, node))
        if other_node != node:
            raise ValueError(
                f"{other} on {name_in(place, other_node)} and {role} on {where} "
                f"both claim step {step}"
            )


def _refuse_clashing_moves_or_order(whole: Primitives, place: Place) -> None:
    forbidden = set(map(frozenset, whole.forbidden))
    for a, b in whole.required:
        if frozenset((a, b)) in forbidden:
            move = f"{name_in(place, a)}-{name_in(place, b)}"
            raise ValueError(f"the move {move} is both required and forbidden")
    if whole.precedences:
        try:
            whole.in_order()
        except CycleError as circle:
            node = name_in(place, circle.args[1][0])
            raise ValueError(f"{node} would be visited twice, as it comes before itself") from None
