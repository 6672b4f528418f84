"""Rules on a tour in one general form: bounds on sums of variables, and a sum to make small."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

FAR = 2**42  # no sum reaches this, so as a bound it is none
GATE = 2**45  # a row is void while its sum is over half of this: so literals can switch it off


class Variable(NamedTuple):
    """The step of node `a`; 1 if the arc, or either way the move, from `a` to `b` is made; or a
    helper from `a` to `b`, which the rows fix. The arc from a node to itself leaves it out."""

    kind: Literal["step", "arc", "move", "helper"]
    a: int
    b: int = 0
    number: int = 0  # tells helpers apart


class Row(NamedTuple):
    """`offset + sum(terms)` lies in one of the `ranges`."""

    terms: Mapping[Variable, int]
    ranges: Sequence[tuple[int, int]]
    offset: int = 0
    defines: Variable | None = None  # the helper that is as near to this bound as it can be
    weight: float = 1


class Rules(NamedTuple):
    rows: Sequence[Row] = ()
    aim: Mapping[Variable, int] = {}  # the cost of each unit of a variable
    pairs: Sequence[tuple[Variable, Variable, int]] = ()  # and of the product of two
