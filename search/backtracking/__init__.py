"""The searches that grow one path, square by square."""

from ...model.demands import ENDS_AND_MOVES, TWO_WAY

HONOURS = TWO_WAY | ENDS_AND_MOVES | {"clues"}
