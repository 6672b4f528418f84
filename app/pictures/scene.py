"""A picture as plain shapes, measured in pixels from the top left, and those shapes as SVG."""

import textwrap
from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from html import escape
from io import BytesIO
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
    fill: str = "none"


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


@dataclass(frozen=True)
class Scene:
    """Shapes from back to front, on white, and the captions that belong below them."""

    width: int
    height: int
    unit: float  # the room that one square or node has
    shapes: list[Shape]
    place: Callable[[Any], Points]  # the centres of some squares or nodes
    title: str = ""
    captions: Sequence[tuple[str, str]] = ()  # the text and its colour
    # To play a walk: its stops, a closed tour's first one twice; and each seam move's two ghosts.
    route: tuple[Points, dict[int, Points]] | None = None


def captioned(scene: Scene) -> Scene:
    """The scene with its captions written below it. A page has them as text, to fit any screen."""
    width = max(scene.width, _NARROWEST) if scene.captions else scene.width
    shapes, bottom = list(scene.shapes), scene.height
    for caption, colour in scene.captions:
        for line in textwrap.wrap(caption, int((width - MARGIN) / _LETTER), max_lines=16):
            shapes.append(Texts(np.array([[width / 2, bottom + 6]]), [line], 13, colour))
            bottom += LINE
    return replace(scene, width=width, height=bottom + 4, shapes=shapes, captions=[])


def svg_text(scene: Scene) -> str:
    width, height = scene.width, scene.height
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img" text-anchor="middle" '
        'font-family="DejaVu Sans, Verdana, sans-serif" '
        'stroke-linecap="round" stroke-linejoin="round">',
        f"<title>{escape(scene.title)}</title>",
        f'<rect width="{width}" height="{height}" fill="#ffffff"/>',
        *(_element(shape) for shape in scene.shapes if len(shape[0])),
        "</svg>\n",
    ]
    return "\n".join(lines)


def _element(shape: Shape) -> str:
    match shape:
        case Boxes(centres, width, height, colour):
            outline = f"h{width:g}v{height:g}h{-width:g}z"
            corners = _pairs(centres - (width / 2, height / 2))
            path = "".join(f"M{x} {y}{outline}" for x, y in corners)
            return f'<path d="{path}" fill="{colour}" shape-rendering="crispEdges"/>'
        case Lines(points, width, colour, dashed, role, fill):
            path = "".join("M" + "L".join(map(" ".join, _pairs(line))) for line in points)
            dashes = f' stroke-dasharray="{2 * width:.1f} {3 * width:.1f}"' if dashed else ""
            stroke = f'stroke="{colour}" stroke-width="{width:.2f}"{dashes}'
            return f'<path{_class(role)} d="{path}" fill="{fill}" {stroke}/>'
        case Discs(centres, radius, fill, edge, edge_width, role):
            discs = (f'<circle cx="{x}" cy="{y}" r="{radius:.1f}"/>' for x, y in _pairs(centres))
            style = f'fill="{fill}" stroke="{edge}" stroke-width="{edge_width:.2f}"'
            return f"<g{_class(role)} {style}>{''.join(discs)}</g>"
        case Texts(centres, texts, size, colour, role):
            placed = zip(_pairs(centres, BASELINE * size), texts, strict=True)
            words = (f'<text x="{x}" y="{y}">{escape(text)}</text>' for (x, y), text in placed)
            return f'<g{_class(role)} font-size="{size:.1f}" fill="{colour}">{"".join(words)}</g>'
        case Raster((x, y), width, height, pixels):
            from matplotlib.image import imsave

            imsave(png := BytesIO(), pixels, format="png", metadata={"Software": ""})
            return (
                f'<image x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" '
                'preserveAspectRatio="none" style="image-rendering:pixelated" '
                f'href="data:image/png;base64,{b64encode(png.getvalue()).decode()}"/>'
            )


def _pairs(points: Points, lower: float = 0) -> list[tuple[str, str]]:
    return [(f"{round(x, 1):g}", f"{round(y + lower, 1):g}") for x, y in points.tolist()]


def _class(role: str) -> str:
    return f' class="{role}"' if role else ""
