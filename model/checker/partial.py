"""Is a part of a tour right so far? It is the first steps of a walk, or some numbers of a grid.

Only what the steps themselves break is a fault. Whether they can be completed takes a search.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise

import numpy as np

from ..problem import Problem, may_leave_out, tour_length
from ..squares import Node
from ..values import plural
from .demands import barred_arcs, pinned_steps
from .geometry import crossings, moves_from
from .tour_check import misplaced_step
from .verdict import Fault, Notation

Steps = Mapping[int, Node]  # from 1, in rising order


def fault_so_far(problem: Problem, steps: Steps, notation: Notation) -> Fault | None:
    from_zero = {step - 1: node for step, node in steps.items()}
    if fault := misplaced_step(problem.board or problem.graph, from_zero, notation):
        return fault
    barred = barred_arcs(problem)
    if wrong := [step for step, node in steps.items() if (steps.get(step - 1), node) in barred]:
        a, b = steps[wrong[0] - 1], steps[wrong[0]]
        text = f"it goes from {notation.name(a)} to {notation.name(b)}, {barred[a, b]}"
        return Fault(text, (a, b), wrong[0], len(wrong))
    return next(_broken_demands(problem, steps, notation), None)


def is_stuck(problem: Problem, steps: Steps) -> bool:
    """Whether they are the first steps of a walk, which has no move to a free square."""
    if len(steps) != max(steps, default=None):
        return False
    last, visited, barred = steps[len(steps)], set(steps.values()), barred_arcs(problem)
    return all(node in visited or (last, node) in barred for node in _onward(problem, last))


def dead_end(problem: Problem, steps: Steps, notation: Notation) -> str | None:
    """Why the first steps of a tour of all squares leave no way to go on, if a glance shows it.

    Every free square needs two neighbours that are free or an open end of the walk, or one if it
    is the last.
    """
    is_digraph = problem.board is None and problem.graph.is_directed()
    if len(steps) != max(steps, default=None) or may_leave_out(problem) or is_digraph:
        return None
    visited = set(steps.values())
    spent = visited - {steps[len(steps)], steps[1] if problem.closed else None}
    near = (node for step in steps.values() for node in _onward(problem, step))
    ways = {node: len({*_onward(problem, node)} - spent) for node in near if node not in visited}
    ends = [notation.name(node) for node in sorted(ways, key=ways.__getitem__) if ways[node] < 2]
    if 0 in ways.values():
        return f"{ends[0]} can no longer be reached"
    if ends and problem.closed:
        return f"{ends[0]} has one way in left, and none out"
    return f"{ends[0]} and {ends[1]} are dead ends, and only one can be last" if ends[1:] else None


def _onward(problem: Problem, node: Node) -> Iterable[Node]:
    return moves_from(problem.board, node) if problem.board else problem.graph[node]


def _broken_demands(problem: Problem, steps: Steps, notation: Notation) -> Iterator[Fault]:
    name, length, last = notation.name, tour_length(problem), max(steps, default=0)
    step_of = {node: step for step, node in steps.items()}

    def misplaced(step: int, why: str) -> Fault:
        text = f"{notation.step(step - 1)} is on {name(steps[step])}, {why}"
        return Fault(text, (steps[step],), step)

    if last > (most := length or problem.size):
        yield misplaced(last, f"and a tour has only {plural(most, 'square')}")
    for step, node in pinned_steps(problem, length):
        if steps.get(step, node) != node:
            yield misplaced(step, f"and must be on {name(node)}")
        if step_of.get(node, step) != step:
            yield misplaced(step_of[node], f"which is kept for {notation.step(step - 1)}")
    if step_of.get(problem.end, last) < last:
        yield misplaced(step_of[problem.end], "which is kept for the end")
    for earlier, later in pairwise(node for node in problem.via if node in step_of):
        if step_of[earlier] > step_of[later]:
            yield misplaced(step_of[later], f"which must come after {name(earlier)}")
    for earlier, later in pairwise(problem.via) if last == len(steps) else ():
        if later in step_of and earlier not in step_of:
            yield misplaced(step_of[later], f"which must come after {name(earlier)}")
    is_walk = last == len(steps) > 3
    if problem.uncrossed and is_walk and (crossed := crossings(np.array([*steps.values()]), False)):
        yield Fault(f"it has {plural(crossed, 'crossing')}")
