"""`draw`: a tour, a result, a board or a problem as SVG, PNG or a page."""

from dataclasses import replace

from ...model.problem import Problem, ProblemLike, as_problem
from ...model.result import Result, Status
from ...model.runtime import Run, load
from ...model.tour import Tour
from ...model.values import quoted
from ..engines import DEFAULT, PROOF, takes
from ..files import FilePath, atomic_file, suffix_of
from ..solving import answer
from .backdrops import LARGEST_LINED
from .pages import check_size, game_page, player_page
from .picture import scene_of, walks_scene
from .scene import Scene, captioned, svg_text
from .subject import Subject, subject_of

PICTURE_FORMATS = ("svg", "png", "html")
_MOST_NODES = 5_000
_PROOF_SECONDS = 2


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
    to fill in, and one with no tour shows why. The caption has the demands, and what is proved.
    An unknown suffix, a page to play on with an objective, or a board or graph too large for what
    was asked raises `ValueError`, and a file that cannot be written `OSError`.

    Args:
        thing: A `Tour`, a `Result`, a board, a graph or a `Problem`.
        path: An `.svg` or `.png` file, or `.html` for a page. That plays a tour, or lets a
            person make one.
        problem: The problem to check the tour against. A result knows its own, and if it has
            no tour it is drawn as its reason.
        numbers: Whether to number the steps. By default they are numbered on small boards.
        title: A caption, below the board.

    Examples:
        >>> draw(solve(Board(3, 4)), "tour.svg", title="Twelve squares")
        >>> with open("tour.svg") as file:
        ...     "Twelve squares" in file.read()
        True
    """
    format = picture_format(path)
    with atomic_file(path) as stream:
        given = None if problem is None else as_problem(problem)
        stream.write(picture_bytes(thing, format, given, numbers, str(title)))


def notebook_svg(thing: object) -> str | None:
    """The picture, or None, so that a notebook shows the text instead."""
    try:
        return picture_bytes(thing, "svg", proving=False).decode()
    except ValueError:  # a result without its problem, or too large a graph
        return None


def _explained(subject: Subject) -> Subject:
    """With the reason why its problem has no tour, if that can be proved in a moment."""
    problem = subject.problem.replace(minimize=None)
    backend = DEFAULT if problem.size <= LARGEST_LINED else PROOF
    if problem.longest or not takes(backend, problem):
        return subject
    result = answer(problem, backend, Run(time_limit=_PROOF_SECONDS))
    is_proved = result.status is Status.IMPOSSIBLE
    return subject_of(replace(result, walk=None), subject.problem) if is_proved else subject


def picture_format(path: FilePath) -> str:
    if (format := suffix_of(path)) not in PICTURE_FORMATS:
        raise ValueError(f"name the picture .svg, .png or .html, not {quoted(str(path))}")
    return format


def check_drawable(problem: Problem, format: str) -> None:
    if problem.board is None and problem.size > _MOST_NODES:
        raise ValueError(f"graphs are drawn up to {_MOST_NODES:,} nodes, not {problem.size:,}")
    if format == "html":
        check_size(problem, LARGEST_LINED, "a page plays", "draw a .png")


def picture_bytes(
    thing: object,
    format: str,
    problem: Problem | None = None,
    numbers: bool | None = None,
    title: str = "",
    proving: bool = True,
) -> bytes:
    subject = subject_of(thing, problem)
    gave_up = isinstance(thing, Result) and thing.status == Status.UNKNOWN
    if proving and subject.tour is None and not (subject.marked or gave_up):
        subject = _explained(subject)
    if format == "html" and subject.tour is None and not subject.remark:
        return game_page(subject.problem, title).encode()
    check_drawable(subject.problem, format)
    if isinstance(thing, Result) and thing.others:
        if format == "html":
            raise ValueError("a page plays one tour: draw several walks as .svg or .png")
        result = replace(thing, problem=subject.problem)
        return scene_bytes(walks_scene(result, numbers, title), format)
    scene = scene_of(subject, numbers=numbers, title=title)
    return player_page(subject, scene).encode() if format == "html" else scene_bytes(scene, format)


def scene_bytes(scene: Scene, format: str) -> bytes:
    if format == "png":
        return bytes(load(f"{__package__}.png:png_bytes")(captioned(scene)))  # with matplotlib
    return svg_text(captioned(scene)).encode()
