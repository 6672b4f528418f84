"""Words and numbers for plots."""

import textwrap

from ...model.values import printable

SMALL = 8  # points: the smallest lettering
NARROW = 3.9  # inches: shown across a phone, the smallest lettering is then 10 pixels high

_LONGEST = 60


def label(name: str, width: int = _LONGEST) -> str:
    """A user's name for something, which matplotlib must neither typeset nor hide.

    It is broken into lines of `width` letters.
    """
    text = printable(name if len(name) <= _LONGEST else f"{name[: _LONGEST - 1]}…")
    return " " * text.startswith("_") + textwrap.fill(text, width).replace("$", r"\$")


def brief(number: float) -> str:
    """
    >>> brief(35), brief(1528), brief(999_999), brief(123_000_000)
    ('35', '1.53k', '1M', '123M')
    """
    number = float(f"{number:.3g}")
    for unit, letter in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if number >= unit:
            return f"{number / unit:g}{letter}"
    return f"{number:g}"
