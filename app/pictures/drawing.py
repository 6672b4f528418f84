"""`draw`: a tour, a result, a board or a problem as SVG, PNG or a page."""

from ...model.problem import Problem, ProblemLike, as_problem
from ...model.result import Result
from ...model.tour import Tour
from ...model.values import quoted
from ..files import FilePath, atomic_file, suffix_of
from .backdrops import LARGEST_LINED, LONGEST_LINED, is_lined
from .pages import game_page, player_page
from .picture import scene_of
from .scene import captioned, svg_text
from .subject import subject_of

PICTURE_FORMATS = ("svg", "png", "html")
LARGEST_GRAPH_DRAWN = 5_000


def draw(
    thing: "Tour | Result | ProblemLike",
    path: FilePath,
    *,
    problem: "ProblemLike | None" = None,
    numbers: bool | None = None,
    title: str = "",
) -> None:
    """Write a picture of a tour, a board or a puzzle, or a page to watch or play on.

    A tour is checked, and if it is wrong its fault is marked. A problem with clues becomes a sheet
    to fill in. The caption says the piece, the demands, the value and whether that is proved.

    Args:
        thing: A `Tour`, a `Result`, a board, a graph or a `Problem`.
        path: An `.svg` or `.png` file, or `.html` for a page. That plays a tour, or lets a
            person make one.
        problem: The problem to check the tour against. A result knows its own, and if it has
            no tour it is drawn as its reason.
        numbers: Whether to number the steps. By default they are numbered on small boards.
        title: A caption, below the board.

    Raises:
        ValueError: If the suffix is unknown, a page has a result with no tour or a problem with
            an objective, or the board or graph is too large for what was asked.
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
        stream.write(picture_bytes(shown, format, given, numbers, str(title)))


def notebook_svg(thing: object) -> str | None:
    """The picture, or None, so that a notebook shows the text instead."""
    try:
        return picture_bytes(thing, "svg").decode()
    except ValueError:  # a result with no tour, or too large a graph
        return None


def picture_format(path: FilePath) -> str:
    if (format := suffix_of(path)) not in PICTURE_FORMATS:
        raise ValueError(
            f"a picture's name ends in .svg, .png or .html, unlike {quoted(str(path))}"
        )
    return format


def check_drawable(problem: Problem, format: str) -> None:
    if problem.board is None and problem.size > LARGEST_GRAPH_DRAWN:
        raise ValueError(
            f"graphs are drawn up to {LARGEST_GRAPH_DRAWN:,} nodes, not {problem.size:,}"
        )
    if problem.board and format == "html" and not is_lined(problem.board):
        raise ValueError(
            f"a page plays up to {LARGEST_LINED:,} squares, {LONGEST_LINED} a side: draw a .png"
        )


def picture_bytes(
    thing: object,
    format: str,
    problem: Problem | None = None,
    numbers: bool | None = None,
    title: str = "",
) -> bytes:
    subject = subject_of(thing, problem)
    if format == "html" and subject.tour is None and not subject.remark:
        return game_page(subject.problem, title).encode()
    check_drawable(subject.problem, format)
    scene = scene_of(subject, numbers=numbers, title=title)
    if format == "png":
        from .png import png_bytes  # loads matplotlib

        return png_bytes(captioned(scene))
    if format == "svg":
        return svg_text(captioned(scene)).encode()
    if scene.route is None:
        raise ValueError("a page plays a tour, and there is none: draw an .svg or a .png")
    return player_page(subject, scene).encode()
