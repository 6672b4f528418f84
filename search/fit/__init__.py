"""Fits a finished tour to clues, by local search. It proves nothing.

The clues and the two ends are *pins*, and the stretch between two successive pins is a *leg*. A
k-opt exchange leaves a tour, but shifts the pins. Exchanges first bring the pins into order, and
then pass squares from leg to leg until each has its length.
"""

from ...model.demands import ENDS_AND_MOVES, TWO_WAY

HONOURS = TWO_WAY | ENDS_AND_MOVES | {"clues"}
