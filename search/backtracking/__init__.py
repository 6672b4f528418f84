"""The searches that grow one path, square by square."""

from ...model.demands import DIRECTED, ENDS_AND_MOVES, PARTIAL, TWO_WAY

HONOURS = TWO_WAY | DIRECTED | PARTIAL | ENDS_AND_MOVES | {"clues", "via"}
