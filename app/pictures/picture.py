"""The one description of a picture: its backdrop, the walk or demands on that, and its captions."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import cycle, pairwise

import numpy as np
from numpy.typing import NDArray

from ...model.board import Box
from ...model.checker.tour_check import check_walks
from ...model.places import Move
from ...model.problem import Problem, given_steps, shared_graph, tour_length
from ...model.result import Result
from ...model.squares import Node
from ...model.tour import Tour
from ...model.values import printable
from .backdrops import LABEL, LONGEST_LINED, arrows, backdrop_of, is_lined, ramp, seam_moves
from .scene import END, FAULT, INK, MARGIN, PATH, START, Discs, Lines, Points, Scene, Shape, Texts
from .subject import LARGEST_NUMBERED, Subject, description, in_chess_names, legend, rules, via_mark

FAINT, CLIMB, OPTIONAL, VIA, ONE_WAY = "#93a8c7", "#5b76a3", "#c9cdd4", "#7a2fa0", "#7d7d88"
_WALKS = (PATH, "#c2410c", START, "#9333ea", "#0e8f9c", "#be185d", "#8a6d00", "#3f3f46")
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
    ring = FAULT if marked else START
    backdrop = backdrop_of(replace(subject, marked=marked), ring, sheet, bool(numbers))
    faults, unit, route = backdrop.place(marked), backdrop.unit, None
    rings = _fault_rings(faults, unit)
    if tour is None:
        pieces = _pieces(problem, marked, backdrop) if lined and subject.is_cut else ()
        shapes = [*pieces, *_moves_and_clues(problem, backdrop), rings]
    elif lined and (len(tour) or subject.numbered):
        walk = _walk(subject, backdrop, numbers, faults)
        shapes, route = walk.shapes, walk.route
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
    return replace(
        backdrop,
        width=backdrop.width + MARGIN * bool(sums),
        title=printable(title or what.removesuffix(".")),
        shapes=[*backdrop.shapes, optional, *shapes, *_via_squares(problem, backdrop), *sums],
        captions=[(printable(text), colour) for text, colour in captions if text],
        route=route,
    )


def answer_scene(problem: Problem, tour: Tour) -> Scene:
    """A puzzle's sheet, with the other steps filled in."""
    scene, given = scene_of(Subject(problem), sheet=True), given_steps(problem)
    steps = {str(step): node for step, node in enumerate(tour, 1) if step not in given}
    size = scene.unit * min(0.42, 1 / len(str(len(tour))))
    filled = Texts(scene.place(list(steps.values())), list(steps), size, PATH, "answer")
    return replace(scene, shapes=[*scene.shapes, filled])


def walks_scene(result: Result, numbers: bool | None, title: str) -> Scene:
    """Several walks on one board, each in a colour of its own."""
    problems, tours = result.problems, result.tours
    board, place = problems[0].board, problems[0].board or problems[0].graph
    if (board and not is_lined(board)) or not all(n in place for tour in tours for n in tour):
        raise ValueError("these walks do not fit one picture: draw each of result.tours")
    if numbers is None and sum(map(len, tours)) > min(256, len(set().union(*tours))):
        numbers = False  # they would be too many, or hide each other
    scene = scene_of(Subject(Problem(place)), numbers=numbers, title=title)
    shapes = [
        _in_colour(shape, colour)
        for problem, tour, colour in zip(problems, tours, cycle(_WALKS))
        for shape in _walk(Subject(problem, tour), scene, numbers, scene.place([])).shapes
    ]
    shapes.sort(key=lambda shape: not isinstance(shape, Lines))
    verdict = check_walks(problems, tours, result.partitioned)
    note = f"{len(tours)} walks{' partition it' * result.partitioned}; each ends on a ring."
    captions = [*scene.captions, (note, INK) if verdict else (str(verdict), FAULT)]
    return replace(scene, shapes=[*scene.shapes, *shapes], captions=captions)


def _in_colour(shape: Shape, colour: str) -> Shape:
    if isinstance(shape, Discs):
        is_solid = shape.fill in (PATH, START, END)
        return shape._replace(edge=colour, fill=colour if is_solid else shape.fill)
    return shape._replace(colour=colour) if isinstance(shape, Lines) else shape


def _walk(subject: Subject, backdrop: Scene, numbers: bool | None, marked: Points) -> Scene:
    """The walk alone, to be laid over its backdrop."""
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
    return replace(backdrop, shapes=shapes, route=(stops, ghosts))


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


def _via_squares(problem: Problem, backdrop: Scene) -> list[Shape]:
    """A letter in the corner of each, which leaves room for its step."""
    radius, unit = max(0.2 * backdrop.unit, 9), backdrop.unit
    corners = backdrop.place(problem.via) + np.array([0.3, -0.3]) * unit
    letters = list(map(via_mark, range(len(corners))))
    return [
        Discs(corners, radius, VIA, VIA, 0, "via"),
        Texts(corners, letters, radius * (1.1 if letters[26:] else 1.5), "#ffffff", "via"),
    ]


def _move_lines(moves: Iterable[Move], backdrop: Scene) -> Points:
    return backdrop.place([end for move in moves for end in move]).reshape(-1, 2, 2)


def _one_way_moves(moves: Iterable[Move], backdrop: Scene) -> list[Shape]:
    lines, width = _move_lines(moves, backdrop), max(backdrop.unit / 50, 0.8)
    return [
        Lines(lines, width, ONE_WAY, role="one-way"),
        arrows(lines, backdrop.unit, 1.4 * width, ONE_WAY, "one-way"),
    ]


def _moves_and_clues(problem: Problem, backdrop: Scene) -> list[Shape]:
    """What a walk would hide, or shows by itself."""
    unit, place, pins = backdrop.unit, backdrop.place, given_steps(problem)
    shapes = _one_way_moves(problem.one_way, backdrop)
    shapes.append(Lines(_move_lines(problem.required, backdrop), unit / 18, PATH))
    shapes.append(Lines(_move_lines(problem.forbidden, backdrop), unit / 18, FAULT, dashed=True))
    for node, colour in ((problem.start, START), (problem.end, END)):
        if node is not None:
            shapes.append(Discs(place([node]), 0.38 * unit, "#ffffff", colour, unit / 16))
    size = unit * min(0.42, 1 / len(str(tour_length(problem) or problem.size)))
    return [*shapes, Texts(place(list(pins.values())), list(map(str, pins)), size, INK, "clues")]


def _pieces(problem: Problem, cut: Iterable[Node], backdrop: Scene) -> Iterator[Shape]:
    """What a cut leaves: each piece with its moves, a colour and a number."""
    import networkx as nx

    rest = nx.restricted_view(shared_graph(problem).to_undirected(), cut, problem.forbidden)
    for number, piece in enumerate(nx.connected_components(rest), 1):
        colour, places = (VIA, PATH, START, END)[number % 4], backdrop.place(sorted(piece, key=str))
        yield Lines(_move_lines(rest.edges(piece), backdrop), backdrop.unit / 40, colour)
        yield Discs(places, _DISC * backdrop.unit, colour, colour, 0)
        places = places[:_MOST_NUMBERED]
        yield Texts(places, [str(number)] * len(places), 0.3 * backdrop.unit, "#ffffff", "pieces")


def _line_sums(subject: Subject, backdrop: Scene) -> list[Shape]:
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
