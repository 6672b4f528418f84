"""The CP-SAT model."""

from ..objectives import OBJECTIVES
from ..primitives import BASIC, SYMMETRY

RULES = BASIC | SYMMETRY | {"strictly_open", "magic"}
HONOURS = RULES | {"uncrossed", *OBJECTIVES}
LARGEST = 40_000
