"""The one description of a picture: its backdrop, what stands on that, and its captions."""

from dataclasses import replace

from ..board import Board, Box, leg_pairs, shape_name
from ..demands import ENDS_AND_MOVES
from ..pieces import piece_name
from ..problem import Problem, demand_titles, tour_length
from ..squares import Node, pair_name
from ..tour import Tour
from ..values import printable
from .backdrops import LONGEST_LINED, MARGIN, Backdrop, board_backdrop, is_lined
from .captions import LINE
from .graphs import graph_backdrop
from .maps import close_up, colour_key, map_backdrop
from .scene import Caption, Discs, Lines, Points, Route, Scene, Shape, Texts
from .subject import Subject
from .walks import END, FAULT, INK, PATH, START, drawn_walk, ends_and_numbers, fault_rings

_LARGEST_NUMBERED = 10_000
_ON_THE_SHEET = ENDS_AND_MOVES | {"clues"}  # drawn or spelt out; other demands go by their titles


def scene_of(subject: Subject, *, numbers: bool | None = None, title: str = "") -> Scene:
    problem, tour, board = subject.problem, subject.tour, subject.problem.board
    remark, marked = subject.remark, subject.marked
    if subject.verdict is not None and not subject.verdict:
        remark, marked = str(subject.verdict), subject.verdict.squares
    lined = board is None or is_lined(board)
    if numbers and tour and (not lined or problem.size > _LARGEST_NUMBERED):
        raise ValueError(
            f"steps are numbered on up to {_LARGEST_NUMBERED:,} squares, {LONGEST_LINED} a side"
        )
    sheet = tour is None and bool(problem.clues) and not remark
    # The axes name squares as the caption does.
    indexed = board is not None and any(pair_name(square) in remark for square in marked)
    if board is None:
        backdrop = graph_backdrop(problem.graph, list(tour or ()))
    elif lined:
        backdrop = board_backdrop(board, sheet, indexed, sheet or bool(numbers))
    else:
        backdrop = map_backdrop(board, tour)

    shapes, route = _foreground(subject, backdrop, lined, numbers, backdrop.place(marked))
    note = _rules(problem) if sheet else "" if remark else _note(subject, lined)
    captions = [(title, INK), (remark, FAULT), (note, INK)]
    scene = Scene(
        width=round(backdrop.width + 2 * MARGIN),
        height=round(backdrop.height + 2 * MARGIN),
        title=printable(title) or _name(subject),
        shapes=backdrop.shapes + shapes,
        captions=[Caption(printable(text), colour) for text, colour in captions if text],
        route=route,
        unit=backdrop.unit,
        indexed=indexed,
    )
    return _explained_map(scene, board, tour, marked) if board and tour and not lined else scene


def _foreground(
    subject: Subject, backdrop: Backdrop, lined: bool, numbers: bool | None, marked: Points
) -> tuple[list[Shape], Route | None]:
    tour, rings = subject.tour, fault_rings(marked, backdrop.unit)
    if tour is None:
        return [*_demands(subject.problem, backdrop), rings], None
    if lined and (len(tour) or subject.numbered):
        return drawn_walk(subject, backdrop, numbers, marked)
    ends = backdrop.place([tour[0], tour[-1]] if len(tour) else [])
    return [*ends_and_numbers(ends, None, backdrop.unit), rings], None


def _explained_map(scene: Scene, board: Board, tour: Tour, marked: tuple[Node, ...]) -> Scene:
    """With the moves round the fault or the start beside the map, and below it the key."""
    width, height, shapes = scene.width, scene.height, list(scene.shapes)
    if not isinstance(board, Box):
        focus = marked[-1] if marked else tour[0]
        detail, moves = close_up(board, tour, focus, width - MARGIN)
        ring = Discs(detail.place([focus]), 9, "none", FAULT if marked else START, 3)
        shapes += [*detail.shapes, Lines(moves, 1.6, PATH), ring]
        width += round(detail.width) + MARGIN
        height = max(height, round(detail.height) + 2 * MARGIN + LINE)
    shapes += colour_key(width, height, board.size)
    return replace(scene, width=width, height=height + MARGIN, shapes=shapes)


def _note(subject: Subject, lined: bool) -> str:
    tour, problem, board = subject.tour, subject.problem, subject.problem.board
    notes = []
    if tour and len(tour) < problem.size:
        notes.append(f"{len(tour):,} of {problem.size:,} squares")
    if board and board.wrap and lined:
        notes.append(f"{shape_name(board)}: the pale rim repeats the squares beyond each seam")
    if isinstance(board, Box) and tour:
        notes.append("faint lines lead to other layers" if lined else "the layers, row by row")
    return "; ".join(notes)


def _name(subject: Subject) -> str:
    board = subject.problem.board
    place = f"the {shape_name(board)} board" if board else "a graph"
    return place.capitalize() if subject.tour is None else f"A tour of {place}"


def _rules(problem: Problem) -> str:
    board = problem.board
    move = f"one {piece_name(leg_pairs(board))}'s move" if board else "an edge"
    closing = f" The tour is closed: {problem.size} leads back to 1." if problem.closed else ""
    others = [title for name, title in demand_titles(problem).items() if name not in _ON_THE_SHEET]
    others += [f"the board is a {shape_name(board)}"] if board and board.wrap else []
    also = f" Also: {', '.join(others)}." if others else ""
    return f"Fill in 1 to {problem.size}. Each number is {move} from the one before.{closing}{also}"


def _demands(problem: Problem, backdrop: Backdrop) -> list[Shape]:
    unit, place = backdrop.unit, backdrop.place
    shapes: list[Shape] = []
    for moves, colour in ((problem.required, PATH), (problem.forbidden, FAULT)):
        ends = place([end for move in moves for end in move]).reshape(-1, 2, 2)
        shapes.append(Lines(ends, unit / 18, colour, dashed=colour == FAULT))
    for node, colour in ((problem.start, START), (problem.end, END)):
        if node is not None:
            shapes.append(Discs(place([node]), 0.38 * unit, "#ffffff", colour, unit / 16))
    given = {1: problem.start, **({last: problem.end} if (last := tour_length(problem)) else {})}
    pins = {step: node for step, node in given.items() if node is not None} | dict(problem.clues)
    size = unit * min(0.42, 1 / len(str(problem.size)))
    return [*shapes, Texts(place(list(pins.values())), list(map(str, pins)), size, INK)]
