"""What SAT, MIP, CP and ASP solvers print for an exported problem, as a tour for the checker.

Every export has a variable for each directed move, which means the same under any demands. So the
board alone decodes an answer, and the checker holds the walk against whatever is demanded.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import starmap

import numpy as np

from ...model.checker import Notation, verify
from ...model.circuit import numbered, numbered_moves
from ...model.network.arrays import NONE, Ints, build_network, numbered_tour, pins
from ...model.problem import Problem, node_name
from ...model.runtime import Run
from .exports import MOST_SQUARES, labelled_problem, opens_an_export
from .recognition.layouts import flat_shapes
from .recognition.readings import Reading, ReadTour, Setting, flawed

_ANOTHER_BOARD = "it is no answer to an export of this board"
_UNKNOWN_FORM = "{} printed its answer in a form that is not read: use its default form"

Arc = tuple[int, int]  # its nodes count from 1

_NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_NODE = r"([0-9]{1,9})"

_UNSATISFIABLE = re.compile(
    r"""(?mx) ^[ \t]* (?:
        (?:s[ ])? UNSAT(?:ISFIABLE)? [ \t]*$                 # SAT solvers, clingo
      | "Result":[ ]"UNSATISFIABLE"                          # clingo's JSON
      | INCONSISTENT [ \t]*$                                 # clingo's competition format
      | =====UNSATISFIABLE=====                              # MiniZinc
      | \{"type":[ ]"status",[ ]"status":[ ]"UNSATISFIABLE"  # MiniZinc's JSON
      | (?:solution[ ])? status:[ ] (?:INFEASIBLE|infeasible)\b   # CP-SAT, SCIP
      | (?:Integer[ ]i|I)nfeasible[ ]-[ ]objective           # CBC
      | (?:Model[ ]s|S)tatus[\s:]+Infeasible                 # HiGHS
      | Status:[ ]+INTEGER[ ]EMPTY                           # GLPK
    )"""
)
_UNDECIDED = re.compile(
    r"""(?mx) ^[ \t]* (?:
        (?:[sc][ ])? (?:UNKNOWN|INDETERMINATE|INDET) [ \t]*$
      | "Result":[ ]"UNKNOWN"
      | =====UNKNOWN=====
      | \{"type":[ ]"status",[ ]"status":[ ]"UNKNOWN"
      | \#[ ]Primal[ ]solution[ ]values\n(?:None|Infeasible)
      | Primal[ ]bound[ ]+inf$
      | status:[ ]UNKNOWN
      | no[ ]solution[ ]available
      | Stopped[ ]on[ ].{0,40}no[ ]integer[ ]solution
      | Status:[ ]+INTEGER[ ]UNDEFINED
    )"""
)
_BETWEEN_ANSWERS = re.compile(r'(?m)^(?:Answer: [0-9]|-{10}$|[ \t]*"Value": \[)')
_LABEL = re.compile(r'knightstour\(\\?"([0-9][^"\\\s]*)')
_ARRAY = re.compile(r'\bnext\\?"? ?[=:] (?:array1d\([0-9.]++, ?)?\[([0-9,\s]*+)\]')  # or as JSON
_ATOM = re.compile(rf"\bnext\({_NODE},{_NODE}\)")
_MOVE = re.compile(r"\bmove_[0-9]++_[0-9]++")
# `move_1_9 1` in most solution files; GLPK marks an integer with a star, and CPLEX writes XML.
_COLUMN = re.compile(
    rf'\bmove_{_NODE}_{_NODE}(?:[\s,;]+(?:\*\s+)?|" index="[0-9]+" value=")({_NUMBER})'
)
_FRACTION = 1e-4  # a value further than this from a whole number belongs to a relaxation


def solver_answers(text: str, setting: Setting) -> list[ReadTour] | None:
    """The tours in a solver's output, or None if the text is something else."""
    if opens_an_export(text):
        raise ValueError("this is an exported problem: give the solver's answer beside it")
    if _UNSATISFIABLE.search(text) and not _BETWEEN_ANSWERS.search(text):
        raise ValueError(
            "the solver says that the problem is unsatisfiable, so there is no tour to verify; "
            "solve --certificate gives a proof that can be checked"
        )
    if _UNDECIDED.search(text) and not _BETWEEN_ANSWERS.search(text):
        raise ValueError("the solver stopped without an answer, so there is no tour to verify")
    if tours := [*_labelled_tours(text, setting)] or _unlabelled_tours(text, setting):
        return tours
    if assignment := _true_variables(text):
        solver, true, variables = assignment
        problem = _known(setting.problem, solver)
        moves = numbered_moves(problem, Run()) + 1
        if variables < len(moves):
            raise ValueError(f"{_ANOTHER_BOARD}, which has {len(moves):,} variables or more")
        arcs = [(a, b) for a, b in moves[[n for n in true if n < len(moves)]].tolist()]
    elif (named := _named_moves(text)) is not None:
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
    return ReadTour(reading, setting.stating(stated).source)


def _reading(solver: str, problem: Problem, arcs: list[Arc]) -> Reading:
    if stray := [node for arc in arcs for node in arc if not 1 <= node <= problem.size]:
        raise ValueError(f"{_ANOTHER_BOARD}, which has no node {stray[0]:,}")
    path = _walk(problem, {tail - 1: head - 1 for tail, head in arcs})
    tour, notation = numbered_tour(problem, path), Notation(partial(node_name, problem))
    reading = Reading(f"an answer from {solver}", problem, tour, notation, exact=True)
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
        # Moves do not say where a magic cycle begins, so the checker tries each square.
        turns = (np.roll(path, -first) for first in range(len(path)))
        return next((turn for turn in turns if verify(problem, numbered_tour(problem, turn))), path)
    return numbered(network, path) if network.closed else network.orient(path)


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


def _labelled_tours(text: str, setting: Setting) -> Iterator[ReadTour]:
    """The answers from MiniZinc or clingo, which print their problem's label."""
    for part in _BETWEEN_ANSWERS.split(text) if "knightstour(" in text else ():
        if not (labels := _LABEL.findall(part)):
            continue
        arrays, atoms = _successor_arrays(part), [(int(a), int(b)) for a, b in _ATOM.findall(part)]
        each, odd = divmod(len(atoms), len(labels))  # every answer has a label, and as many atoms
        if len(set(labels)) > 1:
            raise ValueError("answers to different problems follow each other: give each a file")
        if not arrays and (odd or not each):
            raise ValueError(_UNKNOWN_FORM.format("the solver"))
        for array in arrays:
            yield _labelled_tour("MiniZinc", labels[0], list(enumerate(array, 1)), setting)
        for at in range(0, len(atoms), each or 1):
            yield _labelled_tour("clingo", labels[0], atoms[at : at + each], setting)


def _successor_arrays(text: str) -> list[tuple[int, ...]]:
    """Each once, for a stream of JSON repeats an answer in several forms."""
    arrays = (tuple(map(int, re.findall(_NODE, array))) for array in _ARRAY.findall(text))
    return list(dict.fromkeys(arrays))


def _unlabelled_tours(text: str, setting: Setting) -> list[ReadTour]:
    """MiniZinc's answers as JSON or dzn, which have no label, if they have an open tour's hub."""
    arrays = _successor_arrays(text) if "next" in text and not setting.layout else []
    hub = len(arrays[0]) if arrays else 0
    if not 1 < hub <= MOST_SQUARES + 1 or any(sorted(a) != [*range(1, hub + 1)] for a in arrays):
        return []
    shapes = flat_shapes(np.arange(1, hub), setting)
    for problem in [setting.problem] if setting.problem else starmap(setting.problem_on, shapes):
        if problem.size == hub - 1:
            moves = ([arc for arc in enumerate(array, 1) if hub not in arc] for array in arrays)
            readings = [_reading("MiniZinc", problem, arcs) for arcs in moves]
            if setting.problem or readings[0].verdict.is_tour:
                return [ReadTour(reading, setting.source) for reading in readings]
    return []


def _true_variables(text: str) -> tuple[str, list[int], int] | None:
    """Whose answer it is, its true variables from 0, and how many variables it has."""
    bare = re.fullmatch(r"SAT\n([-0-9\s]*)", text)  # MiniSat's file
    if bare or re.search(r"(?m)^s SATISFIABLE", text):
        listed = bare[1] if bare else " ".join(re.findall(r"(?m)^v (.*)", text))
        if not re.fullmatch(r"(?:\s*+-?[1-9][0-9]{0,11}\s)*+\s*+0\s*", listed):
            raise ValueError("the solver's values are missing or cut short: they must end with 0")
        literals = [int(word) for word in listed.split()]
        return "a SAT solver", [n - 1 for n in literals if n > 0], max(map(abs, literals))
    if not re.search(r"(?m)^status: (?:OPTIMAL|FEASIBLE)$", text):
        return None
    listed = " ".join(re.findall(r"(?m)^solution: (\[[^\]]*|\S+)", text))
    if not listed:
        raise ValueError("CP-SAT's response has no values: print the whole of `response_proto`")
    values = re.findall(r"-?[0-9]+", listed)
    return "CP-SAT", [at for at, value in enumerate(values) if value == "1"], len(values)


def _named_moves(text: str) -> list[Arc] | None:
    """The arcs that a MIP solver's solution sets to 1."""
    if not re.search(r"\b(?:move_[0-9]+_[0-9]+|first_1\s)", text):
        return None
    text = text.partition("# Dual solution values")[0]  # HiGHS names every column again there
    columns = [(int(a), int(b), float(value)) for a, b, value in _COLUMN.findall(text)]
    names = _MOVE.findall(text)
    if not columns and "first_1" not in text and len(names) < 3:
        return None
    if len(columns) < len(names):
        raise ValueError(_UNKNOWN_FORM.format("the MIP solver"))
    if len(set(names)) < len(names):
        raise ValueError("a move has several values: give each solution a file of its own")
    for tail, head, value in columns:
        if min(abs(value), abs(value - 1)) > _FRACTION:
            raise ValueError(f"move_{tail}_{head} is {value:g}: this is no integer solution")
    return [(tail, head) for tail, head, value in columns if value > 0.5]
