"""Checks and wording for the plain values that users pass in."""

import operator
import reprlib
from typing import Any

_SHORT = reprlib.Repr()
_SHORT.maxstring = _SHORT.maxother = 60


def quoted(value: object) -> str:
    """A user's value for a message: on one line, and cut short if it is long."""
    return " ".join(_SHORT.repr(value).split("\n"))


def whole_number(value: Any, what: str, least: int, most: int | None = None) -> int:
    """`value` as an int, or a ValueError that says what is allowed."""
    if hasattr(value, "__index__") and not isinstance(value, bool):
        number = operator.index(value)
        if number >= least and (most is None or number <= most):
            return number
    allowed = f"of {least} or more" if most is None else f"from {least} to {most:,}"
    raise ValueError(f"{what} must be a whole number {allowed}, not {quoted(value)}")


def duration(seconds: float) -> str:
    """
    >>> duration(0.000123), duration(2), duration(1234.5)
    ('0.123 ms', '2 s', '1,234 s')
    """
    if seconds >= 100:
        return f"{seconds:,.0f} s"
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def plural(number: int, noun: str) -> str:
    """
    >>> plural(1, "square"), plural(1200, "square")
    ('1 square', '1,200 squares')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def as_list(value: Any, what: str) -> list[Any]:
    if not isinstance(value, list):
        raise ValueError(f"{what} must be a list, not {quoted(value)}")
    return value


def printable(name: object) -> str:
    """A user's name for something, with nothing in it that a terminal or XML would act on."""
    text = str(name)
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
