"""The CP-SAT model."""

from ..demands import DIRECTED, ENDS_AND_MOVES, SYMMETRY, TWO_WAY
from ..objectives import OBJECTIVES

_SHAPES = SYMMETRY | {"strictly_open", "magic"}
RULES = TWO_WAY | DIRECTED | ENDS_AND_MOVES | _SHAPES | {"clues", "length", "via"}
HONOURS = RULES | {"optional", "uncrossed", *OBJECTIVES}
LARGEST = 40_000
