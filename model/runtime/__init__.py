"""What every engine runs on: the clock, the kernel runner and its compiler, and chance."""

from .bits import dice, roll
from .kernels import DONE, PAUSED, drive
from .loading import load
from .run import LimitReached, Progress, Run, watched

__all__ = [
    "DONE", "PAUSED", "LimitReached", "Progress", "Run", "dice", "drive", "load", "roll", "watched",
]  # fmt: skip
