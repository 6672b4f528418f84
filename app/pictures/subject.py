"""What a picture shows, and how its captions say that.

It shows a problem, a walk on it, and what is wrong with the walk. The captions name the piece, the
demands, the value and whether that is proved.
"""

import math
import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...model.board import WRAPS, Board, Box, leg_pairs, piece_name, size_name
from ...model.checker import Notation, Verdict, check_tour, verify
from ...model.checker.tour_check import chess_notation, own_problem
from ...model.problem import Problem, aim, as_problem, demand_titles, is_directed, tour_length
from ...model.result import Result, Witness
from ...model.squares import Node, file_letters, pair_name
from ...model.tour import Tour
from ...model.values import plural, printable
from ..formats.recognition.readings import ReadTour

LARGEST_NUMBERED = 10_000  # squares

_AIMS = {"minimize", "longest"}  # a walk has a value in their place
_PAIR = re.compile(r"\((\d+),(\d+)\)(?!\+| leaper)")  # a square, and not the name of a piece
_MOST_NAMED = 6  # squares of `via`
_SURFACES = {"mobius": "Möbius strip", "klein": "Klein bottle"}
# For each objective: what its value counts, and the word for the best.
_VALUES = {
    "minimize=turns": ("turn", "fewest"),
    "minimize=crossings": ("crossing", "fewest"),
    "minimize=weight": ("", "lightest"),
    "longest": ("move", "longest"),
}


@dataclass(frozen=True)
class Subject:
    """What a picture shows. A grid from a file brings its `numbered` squares and their steps."""

    problem: Problem
    tour: Tour | None = None
    verdict: Verdict | None = None
    first_step: int = 1
    numbered: tuple[NDArray[np.int64], NDArray[np.int64]] | None = None
    indexed: bool = False  # a file's fault is in rows and columns, and so the axes are
    remark: str = ""
    marked: tuple[Node, ...] = ()
    is_cut: bool = False  # the marked squares cut the rest into pieces
    result: Result | None = None  # if it answers this very problem, so that its proof holds

    def visits(self) -> tuple[list[Node], NDArray[np.int64]]:
        """The squares of the walk, and the number that each bears."""
        if self.numbered:
            return list(map(tuple, self.numbered[0].tolist())), self.numbered[1]
        nodes = list(self.tour or ())
        return nodes, np.arange(len(nodes), dtype=np.int64) + self.first_step

    @cached_property
    def magic_sums(self) -> list[NDArray[np.int64]] | None:
        """Of the rows, the columns and any lines through layers, if it is or should be magic."""
        board = self.problem.board
        is_tour = self.verdict is not None and self.verdict.is_tour
        if not (board and is_tour and len(self.tour or ()) == board.size <= LARGEST_NUMBERED):
            return None
        if math.prod(board.sides) > 4 * LARGEST_NUMBERED:
            return None
        (squares, steps), grid = self.visits(), np.zeros(board.sides, np.int64)
        grid[tuple(np.transpose(squares))] = steps
        sums = [grid.sum(axis=-axis).ravel() for axis in range(1, grid.ndim + 1)]
        is_magic = board.size > 1 and not any(map(np.ptp, sums))
        return sums if is_magic or self.problem.magic else None


def subject_of(thing: Any, problem: Problem | None = None) -> Subject:
    """A tour is checked against the problem, or else against its own board."""
    if problem is None and isinstance(thing, ReadTour):  # with the file's own numbers and fault
        reading, verdict, first = thing.reading, thing.verdict, thing.reading.notation.first_step
        if thing.board and not (verdict or reading.flaw or reading.notation.name is pair_name):
            verdict = check_tour(thing.problem, thing, Notation(pair_name, first))
        indexed = verdict is thing.verdict and bool(_PAIR.search(str(verdict)))
        return Subject(thing.problem, thing, verdict, first, reading.numbered, indexed)
    if isinstance(thing, Tour):
        problem = problem or own_problem(thing)
        if thing.board != problem.board:
            thing = Tour(problem.board or problem.graph, thing)
        return Subject(problem, thing, verify(problem, thing))
    if not isinstance(thing, Result):
        return Subject(as_problem(thing))
    problem = problem or thing.problem
    if thing.tour is not None:
        subject = subject_of(thing.tour, problem or own_problem(thing.tour))
        return replace(subject, result=thing if thing.problem in (None, problem) else None)
    if problem is None:
        raise ValueError("the result has no tour: pass its problem too, to draw the reason")
    remark, witness = str(thing), thing.witness or Witness("")
    if walk := thing.walk:  # with an end alone, a search begins there
        tip = walk[0 if problem.start is None and walk[-1] == problem.end else -1]
        remark += f". The longest walk stops at the ring, after {plural(len(walk), 'square')}."
        return Subject(problem, walk, remark=remark, marked=(tip,))
    return Subject(problem, remark=remark, marked=witness.squares, is_cut=witness.kind == "cut")


def square_name(board: Board | None, node: Node, indexed: bool = False) -> str:
    """As the axes have it."""
    if board is None:
        return printable(node)
    is_pair = indexed or isinstance(board, Box)
    return pair_name(node) if is_pair else chess_notation(board).name(node)


def in_chess_names(text: str, board: Board | None) -> str:
    """Reasons and faults give rows and columns, where a picture's axes have ranks and files."""
    if board is None or isinstance(board, Box):
        return text
    return _PAIR.sub(lambda pair: chess_notation(board).name((int(pair[1]), int(pair[2]))), text)


def move_name(problem: Problem) -> str:
    if problem.board is None:
        return "a move along an arc" if is_directed(problem) else "a move along an edge"
    return _with_article(f"{_piece(problem.board)}'s move")


def via_mark(position: int) -> str:
    """A letter, which no one takes for a step."""
    return file_letters(position).upper()


def description(subject: Subject) -> str:
    """One or two sentences. Only a walk that the checker accepts as a tour is called one."""
    problem, tour, verdict = subject.problem, subject.tour, subject.verdict
    board, indexed = problem.board, subject.indexed
    is_short = tour is not None and len(tour) < problem.size
    if tour is None:
        what = f"{_place(problem)}, for the {_piece(board)}" if board else _place(problem)
    else:
        is_tour = verdict is not None and verdict.is_tour
        kind = "walk on" if not is_tour else "path on" if is_short else "tour of"
        closed = "closed " if verdict and problem.closed else ""
        owner = f"{_piece(board)}'s " if board else ""
        what = _with_article(f"{closed}{owner}{kind} {_place(problem)}")
    what = what[0].upper() + what[1:]
    if not (tour and verdict):
        demanded = _demands(problem, indexed, tour is not None, _AIMS if tour else set())
        return f"{what}. Demanded: {', '.join(demanded)}." if demanded else f"{what}."
    facts = _demands(problem, indexed, True, _AIMS | {"closed", "length"})
    if subject.magic_sums and not problem.magic:
        facts.append("magic")
    if is_short:
        facts.append(f"{len(tour):,} of {problem.size:,} squares")
    sums = ""
    if subject.magic_sums:
        rows, cols, *through = (str(along[0]) for along in subject.magic_sums)
        layers = f", and lines through the layers to {' or '.join(through)}" * bool(through)
        sums = f" Rows sum to {rows}, columns to {cols}{layers}."
    return f"{what}{': ' * bool(facts)}{', '.join(facts)}.{sums}{_value(subject)}"


def rules(problem: Problem) -> str:
    """For a sheet to fill in."""
    board, last = problem.board, tour_length(problem)
    numbers = f"Fill in 1 to {last}" if last else "Fill in 1, 2, 3 and so on"
    closing = f" The tour is closed: {last or 'its last step'} leads back to 1." * problem.closed
    others = _demands(problem, False, False, {"closed", "clues", "start", "length"})
    if board and board.wrap:
        seams = WRAPS[board.wrap]
        others.append(
            f"the left edge of this {_shape(board)} joins the right"
            f"{' upside down' * seams.twisted}{', and the top the bottom' * seams.rows_wrap}"
        )
    also = f" Also: {', '.join(others)}." if others else ""
    return f"{numbers}. Each number is {move_name(problem)} from the one before.{closing}{also}"


def legend(subject: Subject, lined: bool) -> str:
    """What the board's own marks mean."""
    board = subject.problem.board
    if isinstance(board, Box) and subject.tour:
        return "Thin lines lead to other layers." if lined else "The layers stand row by row."
    if board and board.wrap and lined:
        twist = ", upside down on the left and right" * WRAPS[board.wrap].twisted
        return f"The pale rim repeats the squares beyond each seam{twist}."
    return ""


def _with_article(noun: str) -> str:
    return f"{'an' if noun.startswith('e') else 'a'} {noun}"


def _shape(board: Board) -> str:
    return f"{size_name(board)} {_SURFACES.get(board.wrap or '', board.wrap or 'board')}"


def _piece(board: Board) -> str:
    return piece_name(leg_pairs(board))


def _place(problem: Problem) -> str:
    if (board := problem.board) is None:
        return f"a {'directed ' * is_directed(problem)}graph of {plural(problem.size, 'node')}"
    holes = f" with {plural(len(board.holes), 'hole')}" if board.holes else ""
    return f"the {_shape(board)}{holes}"


def _demands(problem: Problem, indexed: bool, walked: bool, leaving: set[str]) -> list[str]:
    """A few words for each. Those that a picture marks say how."""

    def name(node: Node) -> str:
        return square_name(problem.board, node, indexed)

    titles = demand_titles(problem)
    if problem.start is not None:
        titles = {"start": f"from {name(problem.start)}", **titles}
    if problem.end is not None:
        titles["end"] = f"ending on {name(problem.end)}"
    if via := problem.via:
        named = ", ".join(f"{name(node)} ({via_mark(at)})" for at, node in enumerate(via))
        marked = f"the squares A to {via_mark(len(via) - 1)}"
        order = " in order" if via[1:] else ""
        titles["via"] = f"via {marked if via[_MOST_NAMED:] else named}{order}"
    if problem.optional is True:
        titles["optional"] = "any square may be left out"
    elif problem.optional:
        titles["optional"] = f"{plural(len(problem.optional), 'grey square')} may be left out"
    marks = {"one_way": "arrows"} | ({} if walked else {"required": "blue", "forbidden": "red"})
    for demand in marks.keys() & titles.keys():
        titles[demand] += f" ({marks[demand]})"
    return [title for demand, title in titles.items() if demand not in leaving]


def _value(subject: Subject) -> str:
    problem, result = subject.problem, subject.result
    value = subject.verdict.objective if subject.verdict else None
    unit, best = _VALUES.get(aim(problem) or "", ("", "best"))
    if result is None or result.objective is None:
        # A short walk that comes with no problem is read as a try at the longest.
        if value is None or (problem.longest and not problem.uncrossed):
            return ""
        claim = f"not proved here to be the {best}"
    else:
        if result.objective != value:  # a model's own objective
            value, unit, best = result.objective, "", "best"
        bound = "" if result.bound is None else f": the bound is {result.bound:,.12g}"
        proved = f"proved to be the {best}"
        claim = proved if result.optimal else f"not {proved}{bound}"
    return f" {plural(int(value), unit) if unit else f'Value {value:,.12g}'}, {claim}."
