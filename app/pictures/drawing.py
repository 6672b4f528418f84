"""`draw`: a tour, a result, a board or a problem as SVG, PNG or a page that plays the tour."""

import json
from collections.abc import Iterable
from html import escape
from importlib.resources import files
from itertools import pairwise
from pathlib import Path
from string import Template
from typing import BinaryIO, TypeAlias

from ...model.board import Board, Box
from ...model.display.backdrops import LARGEST_LINED, LONGEST_LINED, check_graph, is_lined
from ...model.display.picture import scene_of
from ...model.display.scene import Route, Scene, Texts, captioned
from ...model.display.subject import Subject, subject_of
from ...model.display.svg import svg_text
from ...model.problem import Problem, ProblemLike, as_problem
from ...model.result import Result
from ...model.squares import Node, chess_name, pair_name
from ...model.tour import Tour
from ...model.values import printable, quoted
from ..files import FilePath, atomic_file

PICTURE_FORMATS = ("svg", "png", "html")

Drawable: TypeAlias = "Tour | Result | ProblemLike"

_LEGIBLE = 10  # pixels: the height of the smallest text, when the picture is enlarged


def draw(
    thing: Drawable,
    path: FilePath,
    *,
    problem: "ProblemLike | None" = None,
    numbers: bool | None = None,
    title: str = "",
) -> None:
    """Write a picture of a tour, a board or a puzzle, or a page that plays a tour.

    A tour is checked, and if it is wrong its fault is marked. A problem with clues becomes a sheet
    to fill in.

    Args:
        thing: A `Tour`, a `Result`, a board, a graph or a `Problem`.
        path: An `.svg` or `.png` file, or `.html` for the page.
        problem: The problem to check the tour against. A result without a tour needs it, and is
            drawn as its reason.
        numbers: Whether to number the steps. By default they are numbered on small boards.
        title: A caption, below the board.

    Raises:
        ValueError: If the suffix is unknown, a page has no tour to play, or the board or graph is
            too large for what was asked.
        OSError: If the file cannot be written.

    Examples:
        >>> from pathlib import Path
        >>> from tempfile import TemporaryDirectory
        >>> with TemporaryDirectory() as folder:
        ...     draw(solve(Board(3, 4)), f"{folder}/tour.svg", title="Twelve squares")
        ...     "Twelve squares" in Path(folder, "tour.svg").read_text()
        True
    """
    format = picture_format(path)
    with atomic_file(path) as stream:
        given = None if problem is None else as_problem(problem)
        shown = thing if isinstance(thing, Tour | Result) else as_problem(thing)
        write_picture(stream, shown, format, given, numbers, str(title))


def picture_format(path: FilePath) -> str:
    suffix = Path(path).suffix.lower().removeprefix(".")
    if (format := "html" if suffix == "htm" else suffix) not in PICTURE_FORMATS:
        raise ValueError(
            f"a picture's name ends in .svg, .png or .html, unlike {quoted(str(path))}"
        )
    return format


def check_drawable(problem: Problem, format: str) -> None:
    if problem.board is None:
        check_graph(problem.graph)
    elif format == "html" and not is_lined(problem.board):
        raise ValueError(
            f"a page plays up to {LARGEST_LINED:,} squares, {LONGEST_LINED} a side: draw a .png"
        )


def write_picture(
    stream: BinaryIO,
    thing: Drawable,
    format: str,
    problem: Problem | None = None,
    numbers: bool | None = None,
    title: str = "",
) -> None:
    subject = subject_of(thing, problem)
    check_drawable(subject.problem, format)
    scene = scene_of(subject, numbers=numbers, title=title)
    if format == "png":
        from .png import write_png  # loads matplotlib

        write_png(captioned(scene), stream)
    elif format == "svg":
        stream.write(svg_text(captioned(scene)).encode())
    elif scene.route:
        stream.write(_page_text(subject, scene, scene.route).encode())
    else:
        raise ValueError("a page plays a tour, and there is none: draw an .svg or a .png")


def write_answer(
    stream: BinaryIO, problem: Problem, answer: Drawable, format: str
) -> Iterable[int]:
    write_picture(stream, answer, format, problem)
    return ()


def _page_text(subject: Subject, scene: Scene, route: Route) -> str:
    """One self-contained page that plays the tour."""
    walk = json.dumps(_walk(subject, scene, route), separators=(",", ":"))
    captions = (f'<p style="color:{colour}">{escape(text)}</p>' for text, colour in scene.captions)
    sizes = [shape.size for shape in scene.shapes if isinstance(shape, Texts) and shape.texts]
    folder = files(__package__)
    return Template(folder.joinpath("page.html").read_text("utf-8")).substitute(
        title=escape(scene.title),
        picture=svg_text(scene),
        legible_width=round(scene.width * _LEGIBLE / min(sizes, default=_LEGIBLE)),
        captions="".join(captions),
        walk=walk.replace("<", "\\u003c"),
        script=folder.joinpath("page.js").read_text("utf-8"),
    )


def _walk(subject: Subject, scene: Scene, route: Route) -> dict[str, object]:
    """What the script needs. A closed tour has one point more than it has steps."""
    board, (nodes, steps) = subject.problem.board, subject.visits()
    moves = enumerate(pairwise(nodes + nodes[:1]), 1) if isinstance(board, Box) else ()
    return {
        "points": route.stops.round(1).tolist(),
        "steps": steps.tolist(),
        "names": [_name(board, node, scene.indexed) for node in nodes],
        "unit": scene.unit,
        "ghosts": {at: points.round(1).tolist() for at, points in route.ghosts.items()},
        "climbs": {at: True for at, (here, there) in moves if here[:-2] != there[:-2]},
    }


def _name(board: Board | None, node: Node, indexed: bool) -> str:
    """As the axes have it."""
    if board is None:
        return printable(node)
    if indexed or isinstance(board, Box) or node[1] < 0:
        return pair_name(node)
    return chess_name(node, board.rows)
