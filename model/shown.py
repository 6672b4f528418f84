"""The hook by which a notebook draws an object: the one import that leads back up to `app`."""


class Shown:
    def _repr_svg_(self) -> str | None:
        from ..app.pictures.drawing import notebook_svg

        return notebook_svg(self)
