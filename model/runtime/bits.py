"""Bit counts and random numbers that are the same in an interpreted and a compiled kernel."""

import random

import numpy as np
from numpy.typing import NDArray


def count_bits(bits: int) -> int:
    ones = 0
    while bits:
        bits &= bits - 1
        ones += 1
    return ones


def dice(seed: int) -> NDArray[np.int64]:
    """The state for `roll`."""
    return np.array([random.Random(seed).randrange(1, 2**32)], np.int64)


def roll(state: NDArray[np.int64]) -> int:
    """The next number below 2**32, by Marsaglia's xorshift."""
    number = state[0]
    number ^= (number << 13) & 0xFFFFFFFF
    number ^= number >> 17
    number ^= (number << 5) & 0xFFFFFFFF
    state[0] = number
    return int(number)
