"""Magic tours: every row has one sum, and every column one sum.

- `backtracking` numbers the squares in order, with a running sum for each line. It can keep to
  regular quartes, of which most magic tours of the chessboard are made.
- `four_rows` lists the knight's half tours of four rows, and matches them by their sums.
- `classical` extends tours of regular quartes by braids, for boards from 8x8 upwards.
- `engine` chooses among them, to find one tour or to list them all.
"""

from ...model.demands import DIRECTED, ENDS_AND_MOVES, SYMMETRY, TWO_WAY

HONOURS = (
    TWO_WAY | DIRECTED | ENDS_AND_MOVES | SYMMETRY | {"clues", "via", "strictly_open", "magic"}
)
LARGEST = 2_500  # squares for backtracking, which keeps a table of every square at every step
