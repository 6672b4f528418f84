"""Cycle joining."""

from ...model.demands import ENDS_AND_MOVES, TWO_WAY

HONOURS = TWO_WAY | ENDS_AND_MOVES
