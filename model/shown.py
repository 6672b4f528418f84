"""The one step from the public types to their display, which itself imports those types."""

from typing import Any


class Shown:
    def _repr_svg_(self) -> str | None:
        from ..app.pictures.svg import notebook_svg

        return notebook_svg(self)


def as_grid(board_or_tour: Any) -> str:
    from .grid import printed

    return printed(board_or_tour)
