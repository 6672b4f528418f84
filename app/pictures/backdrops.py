"""What a walk is drawn on: a chequered board, a sheet to fill in, a user's graph, or a map.

All lie flat. A box's layers lie side by side. A wrapped board gets a halo of *ghosts*, pale copies
of the squares beyond each seam, so that a move across a seam keeps its true shape. A board
that is too large for lines is a *map* of colours, with a close-up of a few squares beside it.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise, product
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...model.board import WRAPS, Board, Box, leaps, leg_pairs, square_mask, strides, wrapped
from ...model.graph import Graph
from ...model.squares import Node, Square, bare_name, file_letters
from ...model.tour import Tour, pieces
from ...model.values import printable
from .scene import LINE, MARGIN, PATH, Boxes, Discs, Lines, Points, Raster, Scene, Shape, Texts
from .subject import Subject

LARGEST_LINED = 40_000  # cells; lines would merge on a larger board, so steps become colours
LONGEST_LINED = 600
_LONGEST_MAP = 1000  # pixels
_CLOSE_UP = 20  # squares a side
_WIDEST_HALO = 8
_WIDE_LABEL = 0.34  # of a square, where a phone shows more squares than a chessboard has

LIGHT, DARK, HOLE, RULE, LABEL = "#faf6ec", "#e6dcc5", "#4a4a4f", "#8c8676", "#6b665a"
GHOST, EDGE, PALE = "#f1f1f4", "#c4bca8", "#f5f1e6"
_RAMP = np.array([(68, 1, 84), (59, 82, 139), (33, 145, 140), (94, 201, 98), (253, 231, 37)])


def backdrop_of(subject: Subject, ring: str, sheet: bool, numbered: bool) -> Scene:
    """A map's close-up has a `ring` of this colour round the last marked square, or the start."""
    if (board := subject.problem.board) is None:
        return _graph(subject.problem.graph, list(subject.tour or ()))
    if is_lined(board):
        return _chequered(board, sheet, subject.indexed, sheet or numbered)
    return _map(board, subject.tour, subject.marked, ring)


def _chequered(board: Board, sheet: bool, indexed: bool, numbered: bool) -> Scene:
    """A `sheet` is pale and ruled, to be written on. `indexed` labels are numbers from 0."""
    halo = (0, 0) if sheet else _halo_of(board)
    rows, cols = np.add(flat_sides(board), 2 * np.array(halo)).tolist()
    unit = int(np.clip(1100 // max(rows, cols), 32 if numbered else 8, 56))
    place, mask = placer(board, unit, unit, halo), square_mask(board)
    squares, holes = np.argwhere(mask), np.argwhere(~mask)
    layers = list(product(*map(range, board.sides[:-2])))
    corners = place([(*layer, 0, 0) for layer in layers]) - unit / 2
    width, height = board.cols * unit, board.rows * unit
    dark = squares[(board.rows + squares.sum(axis=1)) % 2 == 1]
    shapes: list[Shape] = [
        Boxes(place(_ghost_squares(board, halo)), unit - 1, unit - 1, GHOST),
        Boxes(corners + np.array([width, height]) / 2, width, height, "#fff" if sheet else LIGHT),
        Boxes(place(dark), unit, unit, PALE if sheet else DARK),
        Boxes(place(holes), unit, unit, HOLE),
    ]
    rules = [[(0, y), (width, y)] for y in range(0, height + 1, unit if sheet else height)]
    rules += [[(x, 0), (x, height)] for x in range(0, width + 1, unit if sheet else width)]
    on_each_layer = (corners[:, None, None] + rules).reshape(-1, 2, 2)
    shapes.append(Lines(on_each_layer, 1.2, RULE, role="board"))
    size = max(12, unit * (_WIDE_LABEL if sheet or board.wrap or layers[1:] else 0.25))
    if isinstance(board, Box):
        names = [f"layer {bare_name(layer)}" for layer in layers]
        shapes.append(Texts(np.add(corners, (width / 2, -12)), names, min(size, width / 5), LABEL))
        # Between small squares there is no room, so only a layer on the rim is labelled.
        labelled = corners if unit >= 40 else corners[[np.argmax(corners @ (-1, 10**6))]]
        shapes += [_labels(board, True, unit, size, corner, (12, 13)) for corner in labelled]
    else:
        gap = np.multiply(halo, unit) + MARGIN / 2
        shapes.append(_labels(board, indexed, unit, size, corners[0], gap))
    return Scene(cols * unit + 2 * MARGIN, rows * unit + 2 * MARGIN, unit, shapes, place)


def _labels(board: Board, indexed: bool, unit: int, size: float, corner: Points, gap: Any) -> Texts:
    """Files below and ranks on the left of the layer at `corner`, a `gap` away from it."""
    every = next(step for step in (1, 2, 5) if step * unit >= 20)
    cols = range(0, board.cols, every)
    rows = range(0, board.rows, every) if indexed else range(board.rows - every, -1, -every)
    spots = [((col + 0.5) * unit, board.rows * unit + gap[0]) for col in cols]
    spots += [(-gap[1], (row + 0.5) * unit) for row in rows]
    labels = [*map(str if indexed else file_letters, cols)]
    labels += [str(row if indexed else board.rows - row) for row in rows]
    return Texts(corner + spots, labels, size, LABEL)


def _graph(graph: Graph, order: Sequence[Node]) -> Scene:
    """Nodes go where their `pos` says, or a pair where it would on a board, or else on a circle."""
    nodes = list(dict.fromkeys([*(node for node in order if node in graph), *graph]))
    points = _positions(graph, nodes)
    points -= points.min(axis=0)
    side = float(np.clip(110 * len(nodes) ** 0.5, 300, 1400))
    points *= side / (points.max() or 1)
    unit = float(np.clip(3 * side / len(nodes), 14, 48))
    where = dict(zip(nodes, points + MARGIN + unit, strict=True))

    def place(some: Any) -> Points:
        return np.array([where.get(node, (MARGIN / 2,) * 2) for node in some], float).reshape(-1, 2)

    edges = place([end for edge in graph.edges for end in edge]).reshape(-1, 2, 2)
    shapes: list[Shape] = [Lines(edges, 1, EDGE)]
    if graph.is_directed():
        shapes.append(arrows(edges, unit, 1.2, RULE, "one-way"))
    shapes.append(Discs(place(nodes), unit / 9, RULE, RULE, 0, "board"))
    if unit >= 24:
        names = [printable(node)[:24] for node in nodes]
        shapes.append(Texts(np.add(place(nodes), (0, -0.55 * unit)), names, 11, LABEL))
    width, height = points.max(axis=0) + 2 * unit + 2 * MARGIN
    return Scene(round(width), round(height), unit, shapes, place)


def arrows(lines: Points, unit: float, width: float, colour: str, role: str) -> Lines:
    """A head for each line, which stops short of the number at its end."""
    along = lines[:, 1] - lines[:, 0]
    length = np.linalg.norm(along, axis=1, keepdims=True)
    ahead = along / np.maximum(length, 1e-9)
    tips = lines[:, 1] - ahead * np.minimum(0.42 * unit, 0.4 * length)
    back, aside = -ahead * max(0.17 * unit, 4), ahead[:, ::-1] * (1, -1) * max(0.08 * unit, 2)
    heads = np.stack([tips + back + aside, tips, tips + back - aside], axis=1)
    return Lines(heads, width, colour, role=role)


def _positions(graph: Graph, nodes: list[Node]) -> Points:
    if all(map(_is_point, given := [graph.nodes[node].get("pos", ()) for node in nodes])):
        return np.array([(x, -y) for x, y in given], float)
    if all(map(_is_point, nodes)):
        return np.array(nodes, float)[:, ::-1]
    angles = np.linspace(0, 2 * np.pi, len(nodes), endpoint=False)
    return np.stack([np.sin(angles), -np.cos(angles)], axis=1)


def _is_point(value: object) -> bool:
    pair = value if isinstance(value, tuple | list | np.ndarray) else ()
    return len(pair) == 2 and all(isinstance(x, Real) and abs(float(x)) < 1e18 for x in pair)


def is_lined(board: Board) -> bool:
    rows, cols = flat_sides(board)
    return math.prod(board.sides) <= LARGEST_LINED and max(rows, cols) <= LONGEST_LINED


def placer(
    board: Board, across: float, down: float, halo: Square = (0, 0)
) -> Callable[[Any], Points]:
    """`halo` is the number of rows and of columns that are drawn beyond each edge."""
    rows, cols = np.add(flat_sides(board), 2 * np.array(halo))
    far = (cols * across + MARGIN / 2, rows * down + MARGIN / 2)

    def place(squares: Any) -> Points:
        # A square off the board is drawn in the margin.
        cells = (flat_cells(board, squares) + halo)[:, ::-1]
        centres: Points = np.clip((cells + 0.5) * (across, down), -MARGIN / 2, far) + MARGIN
        return centres

    return place


def flat_sides(board: Board) -> tuple[int, int]:
    """The rows and columns that the board takes up, with a gap of one between layers."""
    across = _layers_across(board)
    down = math.ceil(math.prod(board.sides[:-2]) / across)
    return down * (board.rows + 1) - 1, across * (board.cols + 1) - 1


def flat_cells(board: Board, squares: Any) -> NDArray[np.int64]:
    """`(n, 2)`: the row and the column at which each square is drawn."""
    coordinates = np.array(squares, np.int64).reshape(-1, len(board.sides))
    if not isinstance(board, Box):
        return coordinates
    layer = coordinates[:, :-2] @ (strides(board)[:-2] // (board.rows * board.cols))
    corners = np.stack(np.divmod(layer, _layers_across(board)), axis=1)
    return np.asarray(coordinates[:, -2:] + corners * (board.rows + 1, board.cols + 1))


def _layers_across(board: Board) -> int:
    layers = board.sides[:-2]
    if len(layers) != 1:
        return layers[-1] if layers else 1
    return min(layers[0], math.ceil(math.sqrt(layers[0] * board.rows / board.cols)))


def _halo_of(board: Board) -> tuple[int, int]:
    """The rows and the columns of ghosts on each side."""
    if board.wrap is None:
        return 0, 0
    reach = min(max(long for _, long in leg_pairs(board)), _WIDEST_HALO)
    return reach * WRAPS[board.wrap].rows_wrap, reach


def _ghost_squares(board: Board, halo: Square) -> list[Square]:
    spans = (range(-more, side + more) for side, more in zip(board.sides, halo, strict=True))
    around = product(*spans) if any(halo) else ()
    return [spot for spot in around if spot != (real := wrapped(board, *spot)) and real in board]


def seam_moves(board: Board, squares: Sequence[Square]) -> dict[int, tuple[Square, Square]]:
    """For each step that comes across a seam: its own ghost, and that of the step before."""

    def ghost(here: Square, there: Square) -> Square | None:
        reached = [(here[0] + down, here[1] + right) for down, right in leaps(board)]
        copies = [copy for copy in reached if wrapped(board, *copy) == there]
        return copies[0] if copies and there not in copies else None

    return {
        at: (ahead, behind)
        for at, (here, there) in enumerate(pairwise(squares), 1)
        if (ahead := ghost(here, there)) and (behind := ghost(there, here))
    }


def ramp(shares: NDArray[np.floating]) -> NDArray[np.uint8]:
    """Colours for 0 to 1, from violet over green to yellow, that also differ in grey print."""
    stops = np.linspace(0, 1, len(_RAMP))
    return np.stack([np.interp(shares, stops, part) for part in _RAMP.T], axis=-1).astype(np.uint8)


def _map(board: Board, tour: Tour | None, marked: Sequence[Node], ring: str) -> Scene:
    """A large board with each square, or each patch of squares, in the colour of its step."""
    sides = np.array(flat_sides(board))
    height, width = np.maximum(sides * _LONGEST_MAP // sides.max(), 40).tolist()
    shape = np.minimum(sides, (height, width))
    shares, done = np.full(shape, -1, np.float32), 0

    def patches(squares: Any) -> tuple[NDArray[np.integer], ...]:
        along = zip(flat_cells(board, squares).T, shape, sides, strict=True)
        return tuple(np.clip(cells * count // side, 0, count - 1) for cells, count, side in along)

    stride = max(sides.prod() // (20 * shares.size), 1) | 1  # twenty samples a patch are plenty
    for piece in pieces(tour) if tour else ():
        shares[patches(piece[::stride])] = np.arange(done, done + len(piece), stride) / board.size
        done += len(piece)
    pixels = ramp(shares)
    pixels[shares < 0] = list(bytes.fromhex(DARK[1:]))
    if board.holes:
        pixels[patches(list(board.holes))] = 255 if tour else 0
    raster = Raster((MARGIN, MARGIN), width, height, pixels)
    place = placer(board, width / sides[1], height / sides[0])
    scene = Scene(width + 2 * MARGIN, height + 2 * MARGIN, 28, [raster], place)
    if tour and not isinstance(board, Box):
        scene = _with_close_up(scene, board, tour, marked[-1] if marked else tour[0], ring)
    return _with_key(scene, board.size) if tour else scene


def _with_key(scene: Scene, steps: int) -> Scene:
    bar, top = min(scene.width / 3, 300), scene.height - 2
    left = (scene.width - bar) / 2
    key = Raster((left, top), bar, 12, ramp(np.linspace(0, 1, 100)[None]))
    ends = np.array([(left - 28, top + 6), (left + bar + 48, top + 6)])
    labels = Texts(ends, ["step 1", f"{steps:,}"], 13, LABEL)
    return replace(scene, height=scene.height + MARGIN, shapes=[*scene.shapes, key, labels])


def _with_close_up(scene: Scene, board: Board, tour: Tour, around: Square, colour: str) -> Scene:
    """Beside the map, the squares around one that is ringed in this colour, and their moves."""
    window = Board(min(board.rows, _CLOSE_UP), min(board.cols, _CLOSE_UP))
    sides = np.array([window.rows, window.cols])
    origin = np.clip(around - sides // 2, 0, (board.rows, board.cols) - sides).astype(np.int32)
    reach = max(long for _, long in leg_pairs(board))
    moves, last = [], np.empty((0, 2), np.int32)
    for piece in pieces(tour):
        run = np.vstack([last, piece])
        rows, cols = ((run[:, axis] - origin[axis]).view(np.uint32) for axis in (0, 1))
        within = (rows < window.rows) & (cols < window.cols)  # a negative one reads as huge
        direct = np.abs(np.diff(run, axis=0)).max(axis=1) <= reach if board.wrap else True
        at = np.flatnonzero(within[1:] & within[:-1] & direct)
        moves.append(np.stack([run[at], run[at + 1]], axis=1))
        last = piece[-1:]
    unit, left = scene.unit, scene.width - MARGIN
    width, height = window.cols * unit, window.rows * unit

    def place(squares: Any) -> Points:
        return np.add(placer(window, unit, unit)(np.reshape(squares, (-1, 2)) - origin), (left, 0))

    top, first = origin.tolist()
    holes = [hole for row, col in window if (hole := (top + row, first + col)) in board.holes]
    centre = np.array([[left + MARGIN + width / 2, MARGIN + height / 2]])
    caption = f"rows {top} to {top + window.rows - 1}, columns {first} to {first + window.cols - 1}"
    shapes: list[Shape] = [
        *scene.shapes,
        Boxes(centre, width, height, LIGHT),
        Boxes(place(holes), unit, unit, HOLE),
        Texts(np.add(centre, (0, height / 2 + 14)), [caption], 13, LABEL),
        Lines(place(np.concatenate(moves)).reshape(-1, 2, 2), 1.6, PATH),
        Discs(place([around]), 9, "none", colour, 3),
    ]
    high = max(scene.height, round(height) + 2 * MARGIN + LINE)
    return replace(scene, width=scene.width + round(width) + MARGIN, height=high, shapes=shapes)
