"""Turns an argument into an outcome that a student can follow."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..network.arrays import Network, numbered_tour
from ..problem import Problem, lowered, node_name
from ..result import Outcome, Status, Witness
from ..squares import Node

LARGEST_WITNESS = 50_000  # an argument from a board's shape alone lists no more squares than this
_MOST_NAMED = 6


def impossible(reason: str, kind: str | None = None, squares: Iterable[Node] = ()) -> Outcome:
    witness = Witness(kind, tuple(squares)) if kind else None
    return Outcome(Status.IMPOSSIBLE, reason=reason, witness=witness)


def nodes_of(network: Network, numbers: Iterable[int]) -> list[Node]:
    return list(numbered_tour(network.problem, np.fromiter(numbers, np.int32)))


def listed(problem: Problem, nodes: Sequence[Node]) -> str:
    """The nodes by name, or the first few of many."""
    names = [node_name(problem, node) for node in nodes[:_MOST_NAMED]]
    if len(nodes) > _MOST_NAMED:
        names.append(f"{len(nodes) - _MOST_NAMED:,} more")
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"


def given_ends(problem: Problem) -> dict[str, Node]:
    """A path's `"start"` and `"end"`, as far as they are given. A cycle has none."""
    if problem.closed:
        return {}
    ends = {"start": lowered(problem).start, "end": lowered(problem).end}
    return {role: node for role, node in ends.items() if node is not None}
