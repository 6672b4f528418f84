"""The kinds of value that a demand takes: how each is checked, typed, written and compared."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any

from .places import Move, Place, is_move, locate, name_in, size_of, typed_node
from .squares import Node, bare_name
from .values import as_list, plural, quoted, whole_number

Convert = Callable[[Any], Any]  # from a node to its form in a file, or back


class Kind:
    """Each method has the default for a plain value, which names no square."""

    def checked(self, value: Any, name: str, place: Place) -> Any:
        """The argument of `Problem` in its one standard form, or a ValueError."""
        raise NotImplementedError

    def is_made(self, value: Any) -> bool:
        return bool(value)

    def comparable(self, value: Any) -> Any:
        """Hashable, and equal for values that demand the same."""
        return value

    def nodes(self, value: Any) -> list[Node]:
        named: list[Node] = []
        self.to_data(value, named.append)
        return named

    def words(self, value: Any) -> list[str]:
        """The value as it is typed after its option, once for each time that the option stands."""
        return [str(self.to_data(value, bare_name))]

    def with_words(self, value: Any, words: Sequence[str], place: Place) -> Any:
        """The value once these words are typed: they add to a list, or replace a single value."""
        return words[-1]

    def to_data(self, value: Any, write: Convert) -> Any:
        return value

    def from_data(self, data: Any, name: str, read: Convert) -> Any:
        return data

    def title(self, template: str, value: Any, place: Place) -> str:
        return template.format(value)


class Flag(Kind):
    def checked(self, value: Any, name: str, place: Place) -> bool:
        if value not in (True, False):
            raise ValueError(f"{name} must be True or False, not {quoted(value)}")
        return bool(value)

    def with_words(self, value: Any, words: Sequence[str], place: Place) -> bool:
        return True


class Choice(Kind):
    def __init__(self, *allowed: str, **titled: str) -> None:
        """A choice given by keyword stands in a title as that keyword's value."""
        self.allowed, self.titled = (*titled, *allowed), titled

    def title(self, template: str, value: str, place: Place) -> str:
        return template.format(self.titled.get(value, value))

    def checked(self, value: Any, name: str, place: Place) -> str | None:
        if value is not None and value not in self.allowed:
            allowed = ", ".join(self.allowed)
            raise ValueError(f"{name} must be one of {allowed}, not {quoted(value)}")
        return None if value is None else str(value)


class SquareCount(Kind):
    def checked(self, value: Any, name: str, place: Place) -> int | None:
        return None if value is None else whole_number(value, f"the {name}", 1, size_of(place))

    def with_words(self, value: Any, words: Sequence[str], place: Place) -> Any:
        return int(words[-1]) if re.fullmatch("[0-9]{1,18}", words[-1]) else words[-1]


class OneSquare(Kind):
    def checked(self, value: Any, name: str, place: Place) -> Node:
        return None if value is None else locate(place, value, f"the {name}")

    def is_made(self, value: Node) -> bool:
        return value is not None  # 0 may be a node

    def with_words(self, value: Node, words: Sequence[str], place: Place) -> Node:
        return typed_node(place, words[-1])

    def to_data(self, value: Node, write: Convert) -> Any:
        return None if value is None else write(value)

    def from_data(self, data: Any, name: str, read: Convert) -> Node:
        return read(data)

    def title(self, template: str, value: Node, place: Place) -> str:
        return template.format(name_in(place, value))


class Several(Kind):
    """Its option may be repeated, and its title is a noun to be counted."""

    def title(self, template: str, value: Any, place: Place) -> str:
        return plural(len(value), template)


class Clues(Several):
    def checked(self, value: Any, name: str, place: Place) -> Mapping[int, Node]:
        clues = {} if value is None else value
        if not isinstance(clues, Mapping):
            raise ValueError(
                f"{name} must map steps to squares, as {{17: 'e4'}}, not {quoted(clues)}"
            )
        last = size_of(place)
        steps = {whole_number(step, "a clue's step", 1, last): clues[step] for step in clues}
        return MappingProxyType(
            {step: locate(place, steps[step], f"clue {step} on") for step in sorted(steps)}
        )

    def comparable(self, value: Mapping[int, Node]) -> Any:
        return tuple(value.items())

    def words(self, value: Mapping[int, Node]) -> list[str]:
        return [f"{step}={bare_name(square)}" for step, square in value.items()]

    def with_words(self, value: Mapping[int, Node], words: Sequence[str], place: Place) -> Any:
        clues = dict(value)
        for word in words:
            clue = re.fullmatch(r"\s*([0-9]{1,12})\s*=(.+)", word)
            if not clue:
                raise ValueError(f"--clue takes STEP=SQUARE, as 17=e4, not {quoted(word)}")
            step, node = int(clue[1]), locate(place, typed_node(place, clue[2]), "the clue on")
            if clues.setdefault(step, node) != node:
                squares = f"{name_in(place, clues[step])} and {name_in(place, node)}"
                raise ValueError(f"two clues claim step {step}: {squares}")
        return clues

    def to_data(self, value: Mapping[int, Node], write: Convert) -> Any:
        return {str(step): write(node) for step, node in value.items()}

    def from_data(self, data: Any, name: str, read: Convert) -> Any:
        if not isinstance(data, dict) or not all(re.fullmatch("[0-9]{1,12}", k) for k in data):
            raise ValueError(
                f'{name} map steps to squares, as {{"17": [4, 4]}}, not {quoted(data)}'
            )
        return {int(step): read(node) for step, node in data.items()}


class ArcList(Several):
    """Moves from the first square to the second."""

    def checked(self, value: Any, name: str, place: Place) -> tuple[Move, ...]:
        distinct: dict[Any, Move] = {}
        for move in _listed(value, name, "moves, as [('a1', 'b3')]"):
            ends = list(move) if isinstance(move, Iterable) and not isinstance(move, str) else []
            if len(ends) != 2:
                raise ValueError(f"a {name} move is a pair of squares, not {quoted(move)}")
            a, b = (locate(place, end, f"a {name} move's square") for end in ends)
            if not self.is_legal(place, a, b):
                where = f"from {quoted(ends[0])} to {quoted(ends[1])}"
                raise ValueError(f"the {name} move {where} is not a legal move")
            distinct.setdefault(self.identity((a, b)), (a, b))
        return tuple(distinct.values())

    def is_legal(self, place: Place, a: Node, b: Node) -> bool:
        return is_move(place, a, b)

    def identity(self, move: Move) -> Any:
        return move

    def comparable(self, value: Iterable[Move]) -> Any:
        return frozenset(map(self.identity, value))

    def words(self, value: Iterable[Move]) -> list[str]:
        return [f"{bare_name(a)}-{bare_name(b)}" for a, b in value]

    def with_words(self, value: Iterable[Move], words: Sequence[str], place: Place) -> Any:
        if odd := [word for word in words if word.count("-") != 1]:
            raise ValueError(f"a move is written A-B, as a1-b3 or 0,0-1,2, not {quoted(odd[0])}")
        return [*value, *([typed_node(place, end) for end in word.split("-")] for word in words)]

    def to_data(self, value: Iterable[Move], write: Convert) -> Any:
        return [[write(a), write(b)] for a, b in value]

    def from_data(self, data: Any, name: str, read: Convert) -> Any:
        return [[read(end) for end in as_list(move, "a move")] for move in as_list(data, name)]


class MoveList(ArcList):
    """Moves in either direction."""

    def is_legal(self, place: Place, a: Node, b: Node) -> bool:
        return is_move(place, a, b) or is_move(place, b, a)

    def identity(self, move: Move) -> Any:
        return frozenset(move)


class SquareList(Several):
    """Squares in order."""

    def checked(self, value: Any, name: str, place: Place) -> Any:
        squares = _listed(value, name, "squares, as ['c3', 'f6']")
        return tuple(locate(place, square, f"the {name} square") for square in squares)

    def words(self, value: Any) -> list[str]:
        return list(map(bare_name, value))

    def with_words(self, value: Any, words: Sequence[str], place: Place) -> Any:
        return [*value, *(typed_node(place, word) for word in words)]

    def to_data(self, value: Any, write: Convert) -> Any:
        return list(map(write, value))

    def from_data(self, data: Any, name: str, read: Convert) -> Any:
        return list(map(read, as_list(data, name)))


class SquaresOrAll(SquareList):
    """A set of squares, or True for all of them, which is typed as `all`."""

    def checked(self, value: Any, name: str, place: Place) -> Any:
        if isinstance(value, bool):
            return value or ()
        return tuple(dict.fromkeys(super().checked(value, name, place)))

    def comparable(self, value: Any) -> Any:
        return value is True or frozenset(value)

    def words(self, value: Any) -> list[str]:
        return ["all"] if value is True else super().words(value)

    def with_words(self, value: Any, words: Sequence[str], place: Place) -> Any:
        return value is True or "all" in words or super().with_words(value, words, place)

    def to_data(self, value: Any, write: Convert) -> Any:
        return value is True or super().to_data(value, write)

    def from_data(self, data: Any, name: str, read: Convert) -> Any:
        return data if isinstance(data, bool) else super().from_data(data, name, read)

    def title(self, template: str, value: Any, place: Place) -> str:
        return f"{template}s" if value is True else super().title(template, value, place)


def _listed(value: Any, name: str, what: str) -> Iterable[Any]:
    if isinstance(value, str) or not isinstance(value, Iterable):
        raise ValueError(f"{name} must be a list of {what}, not {quoted(value)}")
    return value
