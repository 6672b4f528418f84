"""Another solver's answer to an exported problem, as a tour for the checker.

Every export has a variable for each directed move, which means the same under any demands. So the
board alone decodes an answer, and the checker holds the walk against whatever is demanded.
"""

from collections import Counter
from functools import partial

import numpy as np

from ...model.checker import Terms, verify
from ...model.encodings.digraph import numbered_moves
from ...model.network import NONE, Ints
from ...model.network.arrays import build_network, numbered_tour, pins
from ...model.network.circuit import numbered
from ...model.problem import Problem, node_name
from ...model.runtime.run import Run
from .carried import labelled_problem, opens_an_export
from .exporting import MOST_SQUARES
from .printouts import Arc, labelled_answers, named_moves, refuse_if_tourless, true_variables
from .read_tour import ReadTour
from .recognition.readings import Reading, Setting, flawed

_ANOTHER_BOARD = "it is no answer to an export of this board"


def solver_answers(text: str, setting: Setting) -> list[ReadTour] | None:
    """The tours in a solver's output, or None if the text is something else."""
    if opens_an_export(text):
        raise ValueError("this is an exported problem: give the solver's answer beside it")
    refuse_if_tourless(text)
    if labelled := list(labelled_answers(text)):
        return [_labelled_tour(*answer, setting) for answer in labelled]
    if assignment := true_variables(text):
        solver, true, variables = assignment
        problem = _known(setting.problem, solver)
        moves = numbered_moves(problem, Run()) + 1
        if variables < len(moves):
            raise ValueError(f"{_ANOTHER_BOARD}, which has {len(moves):,} variables or more")
        arcs = [(a, b) for a, b in moves[[n for n in true if n < len(moves)]].tolist()]
    elif (named := named_moves(text)) is not None:
        solver, arcs = "a MIP solver", named
        problem = _known(setting.problem, solver)
    else:
        return None
    return [ReadTour(_reading(solver, problem, arcs), setting.source)]


def _known(problem: Problem | None, solver: str) -> Problem:
    if problem is None:
        raise ValueError(
            f"an answer from {solver} does not name its board: "
            "give the exported file beside it, or --board"
        )
    if problem.size > MOST_SQUARES:
        raise ValueError(f"{_ANOTHER_BOARD}, which is too large for one")
    return problem


def _labelled_tour(solver: str, label: str, arcs: list[Arc], setting: Setting) -> ReadTour:
    stated = _known(labelled_problem(label), solver)
    problem = setting.problem or stated
    if list(problem.board or range(problem.size)) != list(stated.board or range(stated.size)):
        raise ValueError(f"{_ANOTHER_BOARD}: leave out --board, as it names its own")
    hub = None if stated.closed else stated.size + 1
    reading = _reading(solver, problem, [arc for arc in arcs if hub not in arc])
    return ReadTour(reading, setting.source if setting.problem else "from the file")


def _reading(solver: str, problem: Problem, arcs: list[Arc]) -> Reading:
    if stray := [node for arc in arcs for node in arc if not 1 <= node <= problem.size]:
        raise ValueError(f"{_ANOTHER_BOARD}, which has no node {stray[0]:,}")
    following = {tail - 1: head - 1 for tail, head in arcs}
    path = _walk(problem, following)
    tour = numbered_tour(problem, path)
    reading = Reading(f"an answer from {solver}", problem, tour, Terms(partial(node_name, problem)))
    return flawed(reading, _fault(problem, arcs, set(path.tolist())))


def _walk(problem: Problem, following: dict[int, int]) -> Ints:
    """The path that the moves make, or their cycle as the demands number it; or else a piece."""
    network = build_network(problem, Run())
    given = [node for node in (network.start, network.end) if node != NONE]
    node = min(following.keys() - following.values() or following or given[:1] or [0])
    visited = {node: None}
    while node in following and following[node] not in visited:
        node = following[node]
        visited[node] = None
    path = np.array(list(visited), np.int32)
    if following.get(node) != path[0]:
        return path
    if network.closed and not network.free_cycle and not pins(network):
        return _turned_to_fit(problem, path)
    return numbered(network, path) if network.closed else network.orient(path)


def _turned_to_fit(problem: Problem, cycle: Ints) -> Ints:
    """Moves do not say where a magic cycle begins, so the checker tries each square."""
    numberings = (np.roll(cycle, -first) for first in range(len(cycle)))
    fits = (path for path in numberings if verify(problem, numbered_tour(problem, path)))
    return next(fits, cycle)


def _fault(problem: Problem, arcs: list[Arc], walked: set[int]) -> str | None:
    """What keeps the moves from being one walk, and for a closed tour a cycle."""

    def name(node: int) -> str:
        return node_name(problem, numbered_tour(problem, np.array([node - 1]))[0])

    for side, verb in enumerate(("leave", "enter")):
        for node, moves in Counter(arc[side] for arc in set(arcs)).most_common(1):
            if moves > 1:
                return f"{moves} moves {verb} {name(node)}"
    if apart := [tail for tail, _ in arcs if tail - 1 not in walked]:
        return f"the moves make several pieces: {name(apart[0])} is not on the first"
    if problem.closed and len(set(arcs)) < len(walked):
        return "the moves make a path, and no cycle"
    return None
