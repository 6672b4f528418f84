"""What every engine runs on: the clock, the kernel runner and its compiler, and chance."""

from .kernels import DONE, PAUSED, drive
from .random_numbers import dice, roll
from .run import LimitReached, Progress, Run, watched

__all__ = ["DONE", "PAUSED", "LimitReached", "Progress", "Run", "dice", "drive", "roll", "watched"]
