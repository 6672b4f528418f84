"""Lists tours by deciding one move at a time, and then all that this forces."""

from ...model.demands import ENDS_AND_MOVES, SYMMETRY, TWO_WAY

HONOURS = TWO_WAY | ENDS_AND_MOVES | SYMMETRY | {"clues", "strictly_open"}
