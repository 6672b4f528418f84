"""Does this tour meet the problem's demands? Each has a rule here, and each objective a value."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from numbers import Integral
from typing import Any, NamedTuple

from ..demands import term
from ..places import Move
from ..problem import Problem, demands, is_numbered_by_via, unlisted
from ..squares import Node
from ..tour import Tour
from ..values import plural
from . import geometry
from .geometry import arcs_of, crossings, turns
from .verdict import Fault, Notation

Faults = Iterator[Fault]  # of one rule; only the first is read


class Candidate(NamedTuple):
    """A sound walk, to be held against a problem. A rule words its fault in the `notation`."""

    problem: Problem
    tour: Tour
    last: Node
    closed: bool
    notation: Notation


def unmet_demand(candidate: Candidate) -> Fault | None:
    """The first demand that it misses, worded to follow "this is a tour, but"."""
    refuse_unchecked(candidate.problem)
    for name, value in demands(candidate.problem).items():
        rule = _RULES.get(term(name, value))  # any tour meets an objective
        if rule and (fault := next(rule(candidate, value), None)):
            return fault
    return None


def refuse_unchecked(problem: Problem) -> None:
    """Refuse a demand that has no rule here, or an objective that has no measure."""
    if names := unlisted({*_RULES, *VALUATIONS}, problem):
        raise ValueError(f"the checker cannot honour {' or '.join(names)}")


def barred_arcs(problem: Problem) -> dict[Move, str]:
    """Each, with the words that say why."""
    forbidden = [way for a, b in problem.forbidden for way in ((a, b), (b, a))]
    against = {(b, a): "against a one-way move" for a, b in problem.one_way}
    return against | dict.fromkeys(forbidden, "which is a forbidden move")


def pinned_steps(problem: Problem, last: int | None) -> list[tuple[int, Node]]:
    """The start, the clues, and the end if the `last` step is known."""
    start = problem.via[0] if is_numbered_by_via(problem) else problem.start
    pins = [(1, start), *problem.clues.items(), (last, problem.end)]
    return [(step, node) for step, node in pins if step and node is not None]


def _start(candidate: Candidate, start: Node) -> Faults:
    name, first = candidate.notation.name, candidate.tour[0]
    if first != start:
        yield Fault(f"it starts on {name(first)}, not on {name(start)}", (first, start))


def _end(candidate: Candidate, end: Node) -> Faults:
    name, last = candidate.notation.name, candidate.last
    if last != end:
        yield Fault(f"it ends on {name(last)}, not on {name(end)}", (last, end))


def _closed(candidate: Candidate, _: bool) -> Faults:
    if not candidate.closed:
        name, first, last = candidate.notation.name, candidate.tour[0], candidate.last
        why = f"its last square, {name(last)}, is no move away from its first, {name(first)}"
        why = why if len(candidate.tour) >= 3 else "that takes three squares or more"
        yield Fault(f"it is not closed: {why}", (last, first))


def _clues(candidate: Candidate, clues: Mapping[int, Node]) -> Faults:
    tour, notation = candidate.tour, candidate.notation
    for step, node in clues.items():
        if step > len(tour):
            yield Fault(f"it ends before the clue for {notation.step(step - 1)}", (node,))
        elif (found := tour[step - 1]) != node:
            text = f"{notation.step(step - 1)} is on {notation.name(found)}"
            yield Fault(f"{text}, and the clue says {notation.name(node)}", (found, node))


def _moves(candidate: Candidate, moves: Sequence[Move], wanted: bool) -> Faults:
    made = geometry.moves_made(candidate.tour, moves, candidate.problem.closed)
    if wrong := [move for move, is_made in zip(moves, made, strict=True) if is_made != wanted]:
        what = "lacks the required" if wanted else "makes the forbidden"
        text = f"it {what} move {'-'.join(map(candidate.notation.name, wrong[0]))}"
        yield Fault(text, wrong[0], wrong_moves=0 if wanted else len(wrong))


def _strictly_open(candidate: Candidate, _: bool) -> Faults:
    name, first, last = candidate.notation.name, candidate.tour[0], candidate.last
    if geometry.attacks(candidate.problem, last, first):
        text = f"its last square, {name(last)}, attacks its first, {name(first)}"
        yield Fault(text, (last, first))


def _symmetry(candidate: Candidate, symmetry: str) -> Faults:
    problem, walks = candidate.problem, candidate.tour.squares[None]
    assert problem.board
    if not geometry.are_symmetric(problem.board, symmetry, walks, problem.closed)[0]:
        turn = f"a {symmetry} turn of the board does not map it onto itself"
        yield Fault("no mirror of the board maps it onto itself" if symmetry == "mirror" else turn)


def _magic(candidate: Candidate, _: bool) -> Faults:
    board, squares = candidate.problem.board, candidate.tour.squares
    assert board
    names = ["rows", "columns"] + ["lines through the layers"] * (len(board.sides) - 2)
    for axis, lines in enumerate(names, 1):
        sums = geometry.line_sums(board, squares[None], along=-axis)
        least, most = sums.min(), sums.max()
        if least != most:
            yield Fault(f"it is not magic: its {lines} sum to between {least} and {most}")


def _one_way(candidate: Candidate, arcs: Sequence[Move]) -> Faults:
    allowed, made = set(arcs), arcs_of(candidate.tour, candidate.problem.closed)
    if wrong := [(a, b) for a, b in made if (b, a) in allowed]:
        a, b = map(candidate.notation.name, wrong[0])
        text = f"it goes from {a} to {b}, against a one-way move"
        yield Fault(text, wrong[0], wrong_moves=len(wrong))


def _optional(candidate: Candidate, optional: Sequence[Node] | bool) -> Faults:
    if isinstance(optional, bool):
        return
    if (node := geometry.first_left_out(candidate.problem, candidate.tour, optional)) is not None:
        text = f"it leaves out {candidate.notation.name(node)}, which is not optional"
        yield Fault(text, (node,))


def _length(candidate: Candidate, length: int) -> Faults:
    if (visited := len(candidate.tour)) != length:
        yield Fault(f"it has {plural(visited, 'square')}, not {length:,}")


def _via(candidate: Candidate, via: Sequence[Node]) -> Faults:
    name, wanted = candidate.notation.name, set(via)
    visits = dict.fromkeys(node for node in candidate.tour if node in wanted)
    for node in via:
        if node not in visits:
            yield Fault(f"it never visits {name(node)}", (node,))
    for found, node in zip(visits, via, strict=True):
        if found != node:
            yield Fault(f"it visits {name(found)} before {name(node)}", (found, node))
    if is_numbered_by_via(candidate.problem):
        yield from _start(candidate, via[0])


def _uncrossed(candidate: Candidate, _: bool) -> Faults:
    if crossed := crossings(candidate.tour.squares, candidate.problem.closed):
        yield Fault(f"it has {plural(crossed, 'crossing')}")


_RULES: dict[str, Callable[[Candidate, Any], Faults]] = {
    "start": _start,
    "end": _end,
    "closed": _closed,
    "clues": _clues,
    "required": partial(_moves, wanted=True),
    "forbidden": partial(_moves, wanted=False),
    "symmetry=half": _symmetry,
    "symmetry=quarter": _symmetry,
    "symmetry=mirror": _symmetry,
    "uncrossed": _uncrossed,
    "strictly_open": _strictly_open,
    "magic": _magic,
    "one_way": _one_way,
    "optional": _optional,
    "length": _length,
    "via": _via,
}


class Valuation(NamedTuple):
    """A sound tour's value, and which way is better. A closed problem counts the closing move."""

    value: Callable[[Problem, Tour], float]
    more_is_better: bool = False


def _weight(problem: Problem, tour: Tour) -> float:
    weights = [problem.graph.edges[arc].get("weight", 1) for arc in arcs_of(tour, problem.closed)]
    whole = all(isinstance(weight, Integral) for weight in weights)
    return sum(map(int, weights)) if whole else math.fsum(weights)


VALUATIONS = {
    "minimize=turns": Valuation(lambda problem, tour: turns(tour.squares, problem.closed)),
    "minimize=crossings": Valuation(lambda problem, tour: crossings(tour.squares, problem.closed)),
    "minimize=weight": Valuation(_weight),
    "longest": Valuation(lambda problem, tour: len(tour) - 1 + problem.closed, more_is_better=True),
}
