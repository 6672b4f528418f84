"""Does this tour meet the demands of the problem?"""

from collections.abc import Iterator

from ..problem import Move, Problem
from ..squares import Node
from ..tour import Tour
from ..values import plural
from .measures import crossings, is_symmetric, moves_made
from .verdict import Fault, Terms


def unmet_demand(
    problem: Problem, tour: Tour, last: Node, closed: bool, terms: Terms
) -> Fault | None:
    """The first demand that a sound tour misses, worded to follow "this is a tour, but"."""
    return next(_unmet(problem, tour, last, closed, terms), None)


def _unmet(problem: Problem, tour: Tour, last: Node, closed: bool, terms: Terms) -> Iterator[Fault]:
    name, first = terms.name, tour[0]
    if problem.start is not None and first != problem.start:
        text = f"it starts on {name(first)}, not on {name(problem.start)}"
        yield Fault(text, (first, problem.start))
    if problem.end is not None and last != problem.end:
        yield Fault(f"it ends on {name(last)}, not on {name(problem.end)}", (last, problem.end))
    if problem.closed and not closed:
        why = f"its last square, {name(last)}, is no move away from its first, {name(first)}"
        why = why if len(tour) >= 3 else "that takes three squares or more"
        yield Fault(f"it is not closed: {why}", (last, first))
    for step, node in problem.clues.items():
        if step > len(tour):
            yield Fault(f"it ends before the clue for {terms.step(step - 1)}", (node,))
        elif (found := tour[step - 1]) != node:
            text = f"{terms.step(step - 1)} is on {name(found)}, and the clue says {name(node)}"
            yield Fault(text, (found, node))
    for move, made in _with_use(problem, tour, problem.required):
        if not made:
            yield Fault(f"it lacks the required move {name(move[0])}-{name(move[1])}", move)
    for move, made in _with_use(problem, tour, problem.forbidden):
        if made:
            yield Fault(f"it makes the forbidden move {name(move[0])}-{name(move[1])}", move)
    board = problem.board
    if board and problem.symmetry and not is_symmetric(board, tour.squares, problem.symmetry):
        yield Fault(f"a {problem.symmetry} turn of the board does not map it onto itself")
    if problem.uncrossed and (crossed := crossings(tour.squares, problem.closed)):
        yield Fault(f"it has {plural(crossed, 'crossing')}")


def _with_use(problem: Problem, tour: Tour, moves: tuple[Move, ...]) -> Iterator[tuple[Move, bool]]:
    return zip(moves, moves_made(tour, moves, problem.closed) if moves else (), strict=True)
