"""Solve, count, compare and verify knight's tours, with every answer checked."""

from lazy_loader import attach_stub as _attach_stub

# Each name in `__init__.pyi` is imported on first use, so that one solve waits for nothing else.
__getattr__, __dir__, __all__ = _attach_stub(__name__, __file__)
