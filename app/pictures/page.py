"""A scene as one self-contained page that plays the tour."""

import json
from html import escape
from importlib.resources import files
from itertools import pairwise
from string import Template

from ...model.board import Board, Box
from ...model.display.scene import Scene, Texts
from ...model.display.subject import Subject
from ...model.display.svg import svg_text
from ...model.squares import Node, chess_name, pair_name
from ...model.values import printable

_LEGIBLE = 10  # pixels: the height of the smallest text, when the picture is enlarged


def page_text(subject: Subject, scene: Scene) -> str:
    walk = json.dumps(_walk(subject, scene), separators=(",", ":"))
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


def _walk(subject: Subject, scene: Scene) -> dict[str, object]:
    """What the script needs. A closed tour has one point more than it has steps."""
    board, tour, route = subject.problem.board, subject.tour, scene.route
    assert tour is not None
    assert route is not None
    nodes, steps = list(tour), [*range(subject.first_step, subject.first_step + len(tour))]
    if subject.numbered:
        nodes, steps = (part.tolist() for part in subject.numbered)
    moves = enumerate(pairwise(nodes + nodes[:1]), 1) if isinstance(board, Box) else ()
    return {
        "points": route.stops.round(1).tolist(),
        "steps": steps,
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
