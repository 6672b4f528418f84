"""The one description of a picture: its backdrop, the walk or demands on that, and its captions."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..board import Board, Box, leg_pairs, shape_name
from ..demands import ENDS_AND_MOVES
from ..pieces import piece_name
from ..problem import Problem, demand_titles, tour_length
from ..squares import Node, pair_name
from ..tour import Tour
from ..values import printable
from .backdrops import (
    LABEL,
    LONGEST_LINED,
    Backdrop,
    board_backdrop,
    graph_backdrop,
    is_lined,
    ramp,
    seam_moves,
)
from .maps import close_up, colour_key, map_backdrop
from .scene import LINE, MARGIN, Caption, Discs, Lines, Points, Route, Scene, Shape, Texts
from .subject import Subject

_LARGEST_NUMBERED = 10_000
_ON_THE_SHEET = ENDS_AND_MOVES | {"clues"}  # drawn or spelt out; other demands go by their titles

INK, PATH, START, END, FAULT = "#1d1d22", "#24508f", "#17803d", "#b4530a", "#dc1c2e"
FAINT = "#93a8c7"
_MOST_NUMBERED = 256  # by default
_DISC = 0.29  # the radius of a numbered stop, in squares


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
    tour, rings = subject.tour, _fault_rings(marked, backdrop.unit)
    if tour is None:
        return [*_demands(subject.problem, backdrop), rings], None
    if lined and (len(tour) or subject.numbered):
        return _walk(subject, backdrop, numbers, marked)
    ends = backdrop.place([tour[0], tour[-1]] if len(tour) else [])
    return [*_ends_and_numbers(ends, None, backdrop.unit), rings], None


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


def _walk(
    subject: Subject, backdrop: Backdrop, numbers: bool | None, marked: Points
) -> tuple[list[Shape], Route]:
    problem, tour, unit = subject.problem, subject.tour, backdrop.unit
    assert tour is not None
    nodes, steps = subject.visits()
    if numbers is None:
        numbers = len(nodes) <= _MOST_NUMBERED and unit > 24
    closes = tour.closed and (problem.closed or len(tour) == problem.size)
    visited = nodes + nodes[:closes]
    stops, width = backdrop.place(visited), max(unit / 20, 1.3)
    if numbers:
        stops[: len(nodes)] = _spread(stops[: len(nodes)], unit)
    made = np.append(np.diff(steps) == 1, np.ones(int(closes), np.bool_))  # for each move

    shapes: list[Shape] = []
    ghosts: dict[int, Points] = {}
    if isinstance(problem.board, Box):
        climbs = made & (np.diff(np.array(visited)[:, :-2], axis=0) != 0).any(axis=1)
        between = np.stack([stops[:-1][climbs], stops[1:][climbs]], axis=1)
        shapes.append(Lines(between, width / 3, FAINT, role="path"))
        made &= ~climbs
    elif problem.board and problem.board.wrap:
        seams = seam_moves(problem.board, visited)
        ghosts = {at: backdrop.place(pair) for at, pair in seams.items() if made[at - 1]}
        halves = [(stops[at - 1], out, back, stops[at]) for at, (out, back) in ghosts.items()]
        lines = np.array(halves, float).reshape(-1, 2, 2)  # out to a ghost, and in from another
        shapes.append(Lines(lines, max(unit / 26, 1.1), FAINT, role="path"))
        made[[at - 1 for at in ghosts]] = False
    if closes and made[-1]:
        shapes.append(Lines(stops[None, -2:], width, PATH, True, "path"))
    shapes += _runs(stops[: len(nodes)], made[: len(nodes) - 1], width)
    shapes += _ghost_stops(ghosts, steps if numbers else None, unit)
    if len(marked) == 2:
        shapes.append(Lines(marked[None], unit / 11, FAULT, role="fault"))
    shapes.append(_fault_rings(marked, unit))
    shapes += _ends_and_numbers(stops[: len(nodes)], steps if numbers else None, unit)
    return shapes, Route(stops, ghosts)


def _spread(stops: Points, unit: float) -> Points:
    """The visits to one square stand round its centre, so that all their numbers can be read."""
    spread = stops.copy()
    centres, visits = np.unique(stops, axis=0, return_counts=True)
    for centre, count in zip(centres[visits > 1], visits[visits > 1], strict=True):
        angles = np.pi * (1.25 + 2 * np.arange(count) / count)
        reach = unit * min(_DISC / np.sin(np.pi / count), 0.5)
        directions = np.stack([np.cos(angles), np.sin(angles)], axis=1)
        spread[(stops == centre).all(axis=1)] += reach * directions
    return spread


def _runs(stops: Points, made: NDArray[np.bool_], width: float) -> list[Shape]:
    """A line for each run of moves. A long walk changes colour, to be followed."""
    breaks = set((np.flatnonzero(~made) + 1).tolist())
    shades = range(0, len(stops), len(stops) // 48) if len(stops) > _MOST_NUMBERED else [0]
    shapes: list[Shape] = []
    for begin, end in pairwise(sorted({*shades, *breaks, len(stops)})):
        shade = "#" + ramp(np.array(0.75 * begin / len(stops))).tobytes().hex()
        run = stops[None, begin : end + (end not in breaks)]
        shapes.append(Lines(run, width, shade if len(shades) > 1 else PATH, role="path"))
    return shapes


def _ghost_stops(
    ghosts: dict[int, Points], steps: NDArray[np.int64] | None, unit: float
) -> list[Shape]:
    """For each move across a seam, a pale copy of its end and one of its beginning."""
    places = np.array(list(ghosts.values()), float).reshape(-1, 2)
    if steps is None:
        return [Discs(places, unit / 13, FAINT, FAINT, 0, "ghosts")]
    texts = [str(steps[stop % len(steps)]) for at in ghosts for stop in (at, at - 1)]
    return [
        Discs(places, 0.26 * unit, "#ffffff", FAINT, unit / 45, "ghosts"),
        Texts(places, texts, unit * min(0.26, 0.68 / len(str(steps[-1]))), LABEL, "ghosts"),
    ]


def _ends_and_numbers(stops: Points, steps: NDArray[np.int64] | None, unit: float) -> list[Shape]:
    """The start is filled with green, and the end is ringed with orange."""
    radius = _DISC * unit if steps is not None else max(0.18 * unit, 5)
    shapes: list[Shape] = []
    if steps is not None:
        shapes.append(Discs(stops, radius, "#ffffff", PATH, unit / 45, "stops"))
    elif unit >= 20 and len(stops) > 2:
        shapes.append(Discs(stops, unit / 13, PATH, PATH, 0, "stops"))
    shapes.append(Discs(stops[1:][-1:], radius, "#ffffff", END, max(unit / 14, 2.5), "end"))
    shapes.append(Discs(stops[:1], radius, START, START, max(unit / 14, 2.5), "start"))
    if steps is not None and len(steps):
        texts = list(map(str, steps.tolist()))
        size = unit * min(0.29, 0.74 / max(map(len, texts)))
        shapes.append(Texts(stops[:1], texts[:1], size, "#ffffff", "numbers"))
        shapes.append(Texts(stops[1:], texts[1:], size, INK, "numbers"))
    return shapes


def _fault_rings(points: Points, unit: float) -> Discs:
    return Discs(points, max(0.43 * unit, 8), "none", FAULT, max(unit / 16, 2), "fault")
