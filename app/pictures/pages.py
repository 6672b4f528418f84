"""Pages that need no other file: the player, the game, and a sheet of puzzles to print.

All but the sheet are one page, `page.html` with `page.js`, and their own controls and script.
"""

import json
import math
from collections.abc import Sequence
from hashlib import sha256
from itertools import product
from typing import Any

from ...model.board import Box, far_corner, leg_pairs
from ...model.primitives import SYMMETRY
from ...model.problem import Problem, given_steps, shared_graph, tour_length, unlisted
from ...model.runtime import Run
from ...model.squares import Node
from ...model.symmetries import named_symmetries
from ...model.tour import Tour
from ..formats.header import header_line
from ..templates import rendered
from .backdrops import LONGEST_LINED, is_lined
from .picture import answer_scene, scene_of
from .scene import MARGIN, Scene, Texts, svg_text
from .subject import Subject, in_chess_names, move_name, rules, square_name

LARGEST_PLAYED = 400  # squares
# What `rules.js` knows.
GAME_HONOURS = {
    *("start", "end", "closed", "clues", "required", "forbidden", "one_way", "via"),
    *("optional", "length", "strictly_open", "magic", *SYMMETRY),
}

_LEGIBLE = 10  # pixels: the height of the smallest text, when the picture is enlarged
_HINT_SECONDS = 20
_PAPER = 184, 228  # mm for the figures of a sheet, on both A4 and Letter
_SQUARE, _ANSWER_SQUARE = 9, 5  # mm, at the least, unless a figure has less when it stands alone


def check_size(problem: Problem, largest: int, what: str, otherwise: str) -> None:
    if problem.size > largest or (problem.board and not is_lined(problem.board)):
        raise ValueError(f"{what} up to {largest:,} squares, {LONGEST_LINED} a side: {otherwise}")


def check_playable(problem: Problem) -> None:
    check_size(problem, LARGEST_PLAYED, "a page to play on or print takes", "draw an .svg")
    if names := unlisted(GAME_HONOURS, problem):
        raise ValueError(f"a page to play on cannot honour {' or '.join(names)}")


def player_page(subject: Subject, scene: Scene) -> str:
    """A closed walk has one point more than it has steps. With no walk, nothing moves."""
    if scene.route is None:
        return page("still", scene, {})
    board, (nodes, steps), (stops, ghosts) = subject.problem.board, subject.visits(), scene.route
    data = {
        "points": stops.round(1).tolist(),
        "steps": steps.tolist(),
        "names": [square_name(board, node, subject.indexed) for node in nodes],
        "ghosts": {at: points.round(1).tolist() for at, points in ghosts.items()},
        "layers": [node[:-2] for node in nodes] if isinstance(board, Box) else [],
        "wraps": bool(board and board.wrap and subject.verdict),
        "isTour": bool(subject.verdict and subject.verdict.is_tour),
    }
    return page("player", scene, data, "controls")


def game_page(problem: Problem, title: str) -> str:
    check_playable(problem)
    board, nodes = problem.board, list(problem.board or problem.graph)
    scene = scene_of(Subject(problem), title=title, sheet=True)
    data = {
        **game_rules(problem, nodes, scene),
        "coordinates": nodes if board else [],
        "legs": board and leg_pairs(board),
        "header": board and header_line(problem, with_board=True),
        "sides": board and board.sides,
    }
    key = f"knightstour {sha256(json.dumps(data).encode()).hexdigest()}"  # of the stored work
    data |= {"key": key, **_hints(problem, nodes)}
    return page("game", scene, data, "rules")


def game_rules(problem: Problem, nodes: list[Node], scene: Scene) -> dict[str, Any]:
    graph, number = shared_graph(problem), {node: at for at, node in enumerate(nodes)}
    barred = {(b, a): "is forbidden" for move in problem.forbidden for a, b in (move, move[::-1])}
    barred |= {(b, a): "may only be made the other way" for a, b in problem.one_way}
    listed, length = () if problem.optional is True else problem.optional, tour_length(problem)
    free = set(listed or (nodes if length != problem.size else ())).difference(problem.via)
    board, images = problem.board, None
    if board and problem.symmetry:
        images = [
            [number.get(symmetry.image(node, far_corner(board)), -1) for node in nodes]
            for symmetry in named_symmetries(board, problem.symmetry)
        ]
    return {
        "names": [square_name(board, node) for node in nodes],
        "points": scene.place(nodes).round(1).tolist(),
        "length": length,
        "closed": problem.closed,
        "leads": [[number[to] for to in graph[node]] for node in nodes],
        "barred": {f"{number[a]},{number[b]}": why for (a, b), why in barred.items()},
        "moveName": move_name(problem),
        "clues": [(step, number[node]) for step, node in given_steps(problem).items()],
        "end": None if problem.end is None else number[problem.end],
        "via": [number[node] for node in problem.via],
        "required": [(number[a], number[b]) for a, b in problem.required],
        "needed": [number[node] for node in nodes if node not in free],
        "strictlyOpen": problem.strictly_open,
        "images": images,
        "magic": problem.magic,
    }


def _hints(problem: Problem, nodes: list[Node]) -> dict[str, Any]:
    """A puzzle's solution and what to call it, or why there is none."""
    if not problem.clues:
        return {}
    run = Run(time_limit=_HINT_SECONDS)
    found = run.load("knightstour.app.puzzles").uniqueness(problem, run)
    if run.interrupted:
        raise KeyboardInterrupt
    if found.result.tour is None:
        return {"solutions": f"There is no hint: {in_chess_names(str(found), problem.board)}."}
    name = "the solution" if found else "the solution that this page knows (there may be others)"
    return {"solution": list(map(nodes.index, found.result.tour)), "solutions": name}


def page(kind: str, scene: Scene, data: dict[str, Any], *helpers: str) -> str:
    """`kind` names its controls and its script, and `helpers` the scripts that this needs."""
    sizes = [shape.size for shape in scene.shapes if isinstance(shape, Texts) and shape.texts]
    width = round(scene.width * _LEGIBLE / min(sizes, default=_LEGIBLE))
    picture = {"scene": scene, "svg": svg_text(scene), "legible_width": width}
    data = {**data, "unit": scene.unit}
    return rendered("pictures/page.html", kind=kind, helpers=helpers, data=data, **picture)


def sheet_page(puzzles: Sequence[tuple[Problem, Tour]]) -> str:
    """Puzzles that differ only in their clues, and on pages of their own the answers."""
    posed = [scene_of(Subject(problem), sheet=True) for problem, _ in puzzles]
    answers = [answer_scene(problem, tour) for problem, tour in puzzles]
    parts = {
        "Puzzles": _laid_out(rules(puzzles[0][0]), posed, _SQUARE),
        "Answers": _laid_out("", answers, _ANSWER_SQUARE),
    }
    title = scene_of(Subject(puzzles[0][0].replace(clues={}))).title
    return rendered("pictures/sheet.html", title=title, parts=parts)


def _laid_out(text: str, scenes: list[Scene], square: float) -> dict[str, Any]:
    """Each page has the text, and as many figures as leave a square this wide."""
    first, (wide, high) = scenes[0], _PAPER
    high -= 5 * (len(text) // 90)  # for each further line of the text

    def width_of(across: int, down: int) -> float:
        return min(wide / across, (high / down - 7) * first.width / first.height)

    least = min(square * first.width / first.unit, width_of(1, 1))
    roomy = [grid for grid in product(range(1, 5), range(1, 7)) if width_of(*grid) >= least]
    across, down = max(roomy, key=lambda grid: (min(math.prod(grid), len(scenes)), width_of(*grid)))
    style = f"width:{width_of(across, down) - 0.5:.1f}mm;--rim:{MARGIN / first.width:.1%}"
    return {"text": text, "style": style, "svgs": map(svg_text, scenes), "each": across * down}
