"""A picture as plain shapes, measured in pixels from the top left. SVG and PNG both draw these."""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]  # (..., 2): x and y

INK, PATH, START, END, FAULT = "#1d1d22", "#24508f", "#17803d", "#b4530a", "#dc1c2e"
MARGIN = 28
LINE = 19  # the height of a caption's line
BASELINE = 0.36  # of a text's size: how far its baseline lies below its centre
_LETTER, _NARROWEST = 7.6, 280  # widths


class Boxes(NamedTuple):
    centres: Points
    width: float
    height: float
    colour: str


class Discs(NamedTuple):
    centres: Points
    radius: float
    fill: str  # or "none"
    edge: str
    edge_width: float
    role: str = ""  # lets the page find the shape


class Lines(NamedTuple):
    points: Points  # (lines, points of each, 2)
    width: float
    colour: str
    dashed: bool = False
    role: str = ""


class Texts(NamedTuple):
    centres: Points
    texts: list[str]
    size: float
    colour: str
    role: str = ""


class Raster(NamedTuple):
    corner: tuple[float, float]
    width: float
    height: float
    pixels: NDArray[np.uint8]  # (rows, cols, 3)


Shape = Boxes | Discs | Lines | Texts | Raster


class Route(NamedTuple):
    """Where a walk is drawn, for the page that plays it."""

    stops: Points  # a closed tour has its first stop once more, at the end
    ghosts: dict[int, Points]  # for a stop reached across a seam: where the line leaves and returns


class Caption(NamedTuple):
    text: str
    colour: str


@dataclass(frozen=True)
class Scene:
    """Shapes from back to front, on white, and the captions that belong below them."""

    width: int
    height: int
    title: str
    shapes: list[Shape]
    captions: list[Caption]
    route: Route | None  # if a walk is drawn move by move
    place: Callable[[Any], Points]  # the centres of some squares or nodes
    unit: float  # the room that one square or node has
    indexed: bool  # whether the axes give rows and columns from 0, and not ranks and files


def captioned(scene: Scene) -> Scene:
    """The scene with its captions written below it. A page has them as text, to fit any screen."""
    width = max(scene.width, _NARROWEST) if scene.captions else scene.width
    shapes, bottom = list(scene.shapes), scene.height
    for caption, colour in scene.captions:
        for line in textwrap.wrap(caption, int((width - MARGIN) / _LETTER), max_lines=16):
            shapes.append(Texts(np.array([[width / 2, bottom + 6]]), [line], 13, colour))
            bottom += LINE
    return replace(scene, width=width, height=bottom + 4, shapes=shapes, captions=[])
