"""A scene as SVG, and how boards, problems, tours and results draw themselves in notebooks."""

from base64 import b64encode
from html import escape
from io import BytesIO

from .picture import scene_of
from .scene import BASELINE, Boxes, Discs, Lines, Points, Raster, Scene, Shape, Texts, captioned
from .subject import subject_of


def notebook_svg(thing: object) -> str | None:
    """The picture, or None, so that a notebook shows the text instead."""
    try:
        return svg_text(captioned(scene_of(subject_of(thing))))
    except ValueError:  # a result with no tour, or too large a graph
        return None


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
        case Lines(points, width, colour, dashed, role):
            path = "".join("M" + "L".join(map(" ".join, _pairs(line))) for line in points)
            dashes = f' stroke-dasharray="{2 * width:.1f} {3 * width:.1f}"' if dashed else ""
            stroke = f'stroke="{colour}" stroke-width="{width:.2f}"{dashes}'
            return f'<path{_class(role)} d="{path}" fill="none" {stroke}/>'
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
