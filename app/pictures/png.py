"""A scene as PNG, drawn by matplotlib without a window or any global state.

matplotlib's settings belong to the user and to all threads, so none is changed, not even for a
moment. Whatever they could spoil is given explicitly.
"""

from io import BytesIO
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import CircleCollection, LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font

from .scene import BASELINE, Boxes, Discs, Lines, Raster, Scene, Shape, Texts

_POINTS_AN_INCH = 72  # so that a scene's pixel is one of matplotlib's points
_NO_GLYPH = "\N{WHITE SQUARE}"  # matplotlib would draw much the same, and warn
_PLAIN: dict[str, Any] = dict.fromkeys(("style", "variant", "weight", "stretch"), "normal")
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2


def png_bytes(scene: Scene) -> bytes:
    zoom = 3 if max(scene.width, scene.height) < 800 else 2
    inches = scene.width / _POINTS_AN_INCH, scene.height / _POINTS_AN_INCH
    figure = Figure(inches, zoom * _POINTS_AN_INCH, facecolor="white", frameon=True)
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    for shape in scene.shapes:
        if len(shape[0]):
            _add(axes, shape)
    axes.set(xlim=(0, scene.width), ylim=(scene.height, 0))
    for artist in (figure.patch, *axes.get_children()):
        artist.set(path_effects=[], sketch_params=None, zorder=0)  # drawn as they were added
    FigureCanvasAgg(figure).print_png(png := BytesIO())  # type: ignore[no-untyped-call]
    return png.getvalue()


def _add(axes: Axes, shape: Shape) -> None:
    match shape:
        case Boxes(centres, width, height, colour):
            corners = centres[:, None] + _CORNERS * (width, height)
            boxes = PolyCollection(list(corners), facecolors=colour, edgecolors="none")
            boxes.set(antialiased=False)
            axes.add_collection(boxes)
        case Lines(points, width, colour, dashed, _, fill):
            lines = LineCollection(list(points), colors=colour, linewidths=width)
            lines.set(capstyle="round", joinstyle="round", linestyle=(0, (2, 3)) if dashed else "-")
            lines.set(antialiased=True, facecolor=fill)
            axes.add_collection(lines)
        case Discs(centres, radius, fill, edge, edge_width):
            area = np.pi * radius**2
            discs = CircleCollection([area], offsets=centres, offset_transform=axes.transData)
            discs.set(facecolor=fill, edgecolor=edge, linewidth=edge_width, antialiased=True)
            axes.add_collection(discs)
        case Texts(centres, texts, size, colour):
            font = FontProperties(family="DejaVu Sans", size=size, **_PLAIN)
            glyphs = get_font(findfont(font)).get_charmap()
            for (x, y), text in zip(centres.tolist(), texts, strict=True):
                drawable = "".join(char if ord(char) in glyphs else _NO_GLYPH for char in text)
                label = axes.text(x, y + BASELINE * size, drawable, ha="center", color=colour)
                label.set(fontproperties=font, parse_math=False, usetex=False, antialiased=True)
        case Raster((x, y), width, height, pixels):
            extent = (x, x + width, y + height, y)
            axes.imshow(pixels, extent=extent, origin="upper", aspect="auto", interpolation="none")
