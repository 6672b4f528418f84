"""The CP-SAT model."""

from ..demands import ENDS_AND_MOVES, SYMMETRY, TWO_WAY
from ..objectives import OBJECTIVES

RULES = TWO_WAY | ENDS_AND_MOVES | SYMMETRY | {"clues", "strictly_open", "magic"}
HONOURS = RULES | {"uncrossed", *OBJECTIVES}
LARGEST = 40_000
