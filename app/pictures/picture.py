"""The one description of a picture: its backdrop, the walk or demands on that, and its captions."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ...model.board import Board, Box
from ...model.places import Move
from ...model.problem import Problem, given_steps, shared_graph, tour_length
from ...model.squares import Node
from ...model.tour import Tour
from ...model.values import printable
from .backdrops import (
    LABEL,
    LONGEST_LINED,
    Backdrop,
    arrows,
    board_backdrop,
    close_up,
    graph_backdrop,
    is_lined,
    map_backdrop,
    ramp,
    seam_moves,
)
from .scene import (
    END,
    FAULT,
    INK,
    LINE,
    MARGIN,
    PATH,
    START,
    Discs,
    Lines,
    Points,
    Raster,
    Route,
    Scene,
    Shape,
    Texts,
)
from .subject import LARGEST_NUMBERED, Subject, description, in_chess_names, legend, rules, via_mark

FAINT, CLIMB, OPTIONAL, VIA, ONE_WAY = "#93a8c7", "#5b76a3", "#c9cdd4", "#7a2fa0", "#7d7d88"
_MOST_NUMBERED = 256  # by default
_MOST_UNUSED = 16  # one-way moves that are drawn though the walk does not make them
_DISC = 0.29  # the radius of a numbered stop, in squares


def scene_of(
    subject: Subject, *, numbers: bool | None = None, title: str = "", sheet: bool = False
) -> Scene:
    """A puzzle is always a `sheet`, to be filled in."""
    problem, tour, board = subject.problem, subject.tour, subject.problem.board
    remark, marked = subject.remark, subject.marked
    if subject.verdict is not None and not subject.verdict:
        remark, marked = str(subject.verdict), subject.verdict.squares
    lined = board is None or is_lined(board)
    if numbers and tour and (not lined or problem.size > LARGEST_NUMBERED):
        raise ValueError(
            f"steps are numbered on up to {LARGEST_NUMBERED:,} squares, {LONGEST_LINED} a side"
        )
    sheet = sheet or (tour is None and bool(problem.clues) and not remark)
    if lined and not subject.indexed:
        remark = in_chess_names(remark, board)
    if board is None:
        backdrop = graph_backdrop(problem.graph, list(tour or ()))
    elif lined:
        backdrop = board_backdrop(board, sheet, subject.indexed, sheet or bool(numbers))
    else:
        backdrop = map_backdrop(board, tour)

    faults, unit, route = backdrop.place(marked), backdrop.unit, None
    rings = _fault_rings(faults, unit)
    if tour is None:
        pieces = _pieces(problem, marked, backdrop) if lined and subject.is_cut else ()
        shapes = [*pieces, *_moves_and_clues(problem, backdrop), rings]
    elif lined and (len(tour) or subject.numbered):
        shapes, route = walk_shapes(subject, backdrop, numbers, faults)
    else:
        ends = backdrop.place([tour[0], tour[-1]] if len(tour) else [])
        shapes = [*_ends_and_numbers(ends, None, unit), rings]
    # Where any square may be left out, only the caption says so.
    listed = () if problem.optional is True or not lined else problem.optional
    optional = Discs(backdrop.place(listed), 0.46 * unit, OPTIONAL, OPTIONAL, 0, "optional")
    sums = _line_sums(subject, backdrop) if lined and unit > 24 else []
    what = description(subject)
    note = rules(problem) if sheet else f"{what} {legend(subject, lined)}".strip()
    captions = [(title, INK), (remark, FAULT), (note, INK)]
    scene = Scene(
        width=round(backdrop.width + 2 * MARGIN) + MARGIN * bool(sums),
        height=round(backdrop.height + 2 * MARGIN),
        title=printable(title or what.removesuffix(".")),
        shapes=[*backdrop.shapes, optional, *shapes, *_via_squares(problem, backdrop), *sums],
        captions=[(printable(text), colour) for text, colour in captions if text],
        route=route,
        place=backdrop.place,
        unit=unit,
    )
    return _explained_map(scene, board, tour, marked) if board and tour and not lined else scene


def answer_scene(problem: Problem, tour: Tour) -> Scene:
    """A puzzle's sheet, with the other steps filled in."""
    scene, given = scene_of(Subject(problem), sheet=True), given_steps(problem)
    steps = {str(step): node for step, node in enumerate(tour, 1) if step not in given}
    size = scene.unit * min(0.42, 1 / len(str(len(tour))))
    filled = Texts(scene.place(list(steps.values())), list(steps), size, PATH, "answer")
    return replace(scene, shapes=[*scene.shapes, filled])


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
    bar = min(width / 3, 300)
    ends = np.array([[(width - bar) / 2 - 28, height + 4], [(width + bar) / 2 + 48, height + 4]])
    key = Raster(((width - bar) / 2, height - 2), bar, 12, ramp(np.linspace(0, 1, 100)[None]))
    shapes += [key, Texts(ends, ["step 1", f"{board.size:,}"], 13, LABEL)]
    return replace(scene, width=width, height=height + MARGIN, shapes=shapes)


def walk_shapes(
    subject: Subject, backdrop: Backdrop, numbers: bool | None, marked: Points
) -> tuple[list[Shape], Route]:
    problem, tour, unit = subject.problem, subject.tour, backdrop.unit
    assert tour is not None
    nodes, steps = subject.visits()
    if numbers is None:
        numbers = len(nodes) <= _MOST_NUMBERED and unit > 24
    closes = tour.closed and not subject.remark and (problem.closed or len(tour) == problem.size)
    closes = closes and (problem.closed or (nodes[0], nodes[-1]) not in problem.one_way)
    visited = nodes + nodes[:closes]
    stops, width = backdrop.place(visited), max(unit / 20, 1.3)
    if numbers:
        stops[: len(nodes)] = _spread(stops[: len(nodes)], unit)
    made = np.append(np.diff(steps) == 1, np.ones(int(closes), np.bool_))  # for each move

    one_way = set(problem.one_way)
    unused = sorted(one_way.difference(pairwise(visited)), key=str)
    shapes = _one_way_moves([] if unused[_MOST_UNUSED:] else unused, backdrop)
    is_digraph = problem.board is None and problem.graph.is_directed()
    shown = [is_digraph or move in one_way or move[::-1] in one_way for move in pairwise(visited)]
    directed = made & np.array(shown, np.bool_)
    moves = np.stack([stops[:-1], stops[1:]], axis=1)
    ghosts: dict[int, Points] = {}
    if isinstance(problem.board, Box):
        climbs = made & (np.diff(np.array(visited)[:, :-2], axis=0) != 0).any(axis=1)
        shapes.append(Lines(moves[climbs], width / 2.5, CLIMB, role="path"))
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
    for at, (_, back) in ghosts.items():
        moves[at - 1, 0] = back
    shapes.append(arrows(moves[directed], unit, width, PATH, "arrows"))
    shapes += _ghost_stops(ghosts, steps if numbers else None, unit)
    if len(marked) == 2:
        shapes.append(Lines(marked[None], unit / 11, FAULT, role="fault"))
    shapes += _ends_and_numbers(stops[: len(nodes)], steps if numbers else None, unit)
    centres = backdrop.place(nodes)
    for point in marked:  # round all the visits to its square
        own = stops[: len(nodes)][(centres == point).all(axis=1)]
        spread = np.linalg.norm(own - point, axis=1).max(initial=0)
        shapes.append(_fault_rings(point[None], unit, spread))
    return shapes, (stops, ghosts)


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
        Discs(places, _DISC * unit, "#ffffff", FAINT, unit / 45, "ghosts"),
        Texts(places, texts, _number_size(texts, unit), LABEL, "ghosts"),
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
        size = _number_size(texts, unit)
        shapes.append(Texts(stops[:1], texts[:1], size, "#ffffff", "numbers"))
        shapes.append(Texts(stops[1:], texts[1:], size, INK, "numbers"))
    return shapes


def _number_size(texts: list[str], unit: float) -> float:
    return unit * min(0.34, 0.74 / max(map(len, texts), default=1))


def _fault_rings(points: Points, unit: float, spread: float = 0) -> Discs:
    return Discs(points, max(0.43 * unit, 8) + spread, "none", FAULT, max(unit / 14, 2), "fault")


def _via_squares(problem: Problem, backdrop: Backdrop) -> list[Shape]:
    """A letter in the corner of each, which leaves room for its step."""
    radius, unit = max(0.2 * backdrop.unit, 9), backdrop.unit
    corners = backdrop.place(problem.via) + np.array([0.3, -0.3]) * unit
    letters = list(map(via_mark, range(len(corners))))
    return [
        Discs(corners, radius, VIA, VIA, 0, "via"),
        Texts(corners, letters, radius * (1.1 if letters[26:] else 1.5), "#ffffff", "via"),
    ]


def _move_lines(moves: Iterable[Move], backdrop: Backdrop) -> Points:
    return backdrop.place([end for move in moves for end in move]).reshape(-1, 2, 2)


def _one_way_moves(moves: Iterable[Move], backdrop: Backdrop) -> list[Shape]:
    lines, width = _move_lines(moves, backdrop), max(backdrop.unit / 50, 0.8)
    return [
        Lines(lines, width, ONE_WAY, role="one-way"),
        arrows(lines, backdrop.unit, 1.4 * width, ONE_WAY, "one-way"),
    ]


def _moves_and_clues(problem: Problem, backdrop: Backdrop) -> list[Shape]:
    """What a walk would hide, or shows by itself."""
    unit, place, pins = backdrop.unit, backdrop.place, given_steps(problem)
    shapes = _one_way_moves(problem.one_way, backdrop)
    for moves, colour in ((problem.required, PATH), (problem.forbidden, FAULT)):
        shapes.append(
            Lines(_move_lines(moves, backdrop), unit / 18, colour, dashed=colour == FAULT)
        )
    for node, colour in ((problem.start, START), (problem.end, END)):
        if node is not None:
            shapes.append(Discs(place([node]), 0.38 * unit, "#ffffff", colour, unit / 16))
    size = unit * min(0.42, 1 / len(str(tour_length(problem) or problem.size)))
    return [*shapes, Texts(place(list(pins.values())), list(map(str, pins)), size, INK, "clues")]


def _pieces(problem: Problem, cut: Iterable[Node], backdrop: Backdrop) -> Iterator[Shape]:
    """What a cut leaves: each piece with its moves, a colour and a number."""
    import networkx as nx

    rest = nx.restricted_view(shared_graph(problem).to_undirected(), cut, problem.forbidden)
    for number, piece in enumerate(nx.connected_components(rest), 1):
        colour, places = (VIA, PATH, START, END)[number % 4], backdrop.place(sorted(piece, key=str))
        yield Lines(_move_lines(rest.edges(piece), backdrop), backdrop.unit / 40, colour)
        yield Discs(places, _DISC * backdrop.unit, colour, colour, 0)
        places = places[:_MOST_NUMBERED]
        yield Texts(places, [str(number)] * len(places), 0.3 * backdrop.unit, "#ffffff", "pieces")


def _line_sums(subject: Subject, backdrop: Backdrop) -> list[Shape]:
    """The sum of each row on its right, and of each column above it."""
    board, sums = subject.problem.board, subject.magic_sums
    if board is None or sums is None or isinstance(board, Box):
        return []
    rows, cols = (along.tolist() for along in sums)
    size = min(0.3, 1.4 / len(str(max(*rows, *cols)))) * backdrop.unit
    beyond = 10**6
    right = backdrop.place([(row, beyond) for row in range(board.rows)]) + np.array([12, 0])
    above = backdrop.place([(-beyond, col) for col in range(board.cols)])
    return [Texts(np.vstack([right, above]), list(map(str, rows + cols)), size, VIA, "sums")]
