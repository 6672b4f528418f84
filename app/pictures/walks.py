"""Several walks on one board, each in a colour of its own."""

from dataclasses import replace
from itertools import cycle

from ...model.checker.walks import check_walks
from ...model.problem import Problem
from ...model.result import Result
from .backdrops import board_backdrop, graph_backdrop, is_lined
from .picture import scene_of, walk_shapes
from .scene import END, FAULT, INK, PATH, START, Discs, Lines, Scene, Shape
from .subject import Subject

_COLOURS = (PATH, "#c2410c", START, "#9333ea", "#0e8f9c", "#be185d", "#8a6d00", "#3f3f46")


def walks_scene(result: Result, numbers: bool | None, title: str) -> Scene:
    problems, tours = result.problems, result.tours
    board, place = problems[0].board, problems[0].board or problems[0].graph
    if (board and not is_lined(board)) or not all(n in place for tour in tours for n in tour):
        raise ValueError("these walks do not fit one picture: draw each of result.tours")
    if numbers is None and sum(map(len, tours)) > min(256, len(set().union(*tours))):
        numbers = False  # they would be too many, or hide each other
    scene = scene_of(Subject(Problem(place)), numbers=numbers, title=title)
    if board:
        backdrop = board_backdrop(board, False, False, bool(numbers))
    else:
        backdrop = graph_backdrop(problems[0].graph, [])
    shapes = [
        _in_colour(shape, colour)
        for problem, tour, colour in zip(problems, tours, cycle(_COLOURS))
        for shape in walk_shapes(Subject(problem, tour), backdrop, numbers, backdrop.place([]))[0]
    ]
    shapes.sort(key=lambda shape: not isinstance(shape, Lines))
    verdict = check_walks(problems, tours, result.partitioned)
    note = f"{len(tours)} walks{' partition it' * result.partitioned}; each ends on a ring."
    captions = [*scene.captions, (note, INK) if verdict else (str(verdict), FAULT)]
    return replace(scene, shapes=[*scene.shapes, *shapes], captions=captions)


def _in_colour(shape: Shape, colour: str) -> Shape:
    if isinstance(shape, Discs):
        return shape._replace(
            edge=colour, fill=colour if shape.fill in (PATH, START, END) else shape.fill
        )
    return shape._replace(colour=colour) if isinstance(shape, Lines) else shape
