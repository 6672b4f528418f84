"""Magic tours: every row has one sum, and every column one sum.

- `kernel` and `backtracking` number the squares in order, with a running sum for each line. They
  can keep to regular quartes, of which most magic tours of the chessboard are made.
- `four_rows` lists the knight's half tours of four rows, and matches them by their sums.
- `braids` extends a magic tour to a larger board.
- `classical` puts regular quartes and braids together, for boards from 8x8 upwards.
- `sifting` keeps the tours that meet the other demands.
- `engine` chooses among them, to find one tour or to list them all.
"""

from ...model.demands import ENDS_AND_MOVES, SYMMETRY, TWO_WAY

HONOURS = TWO_WAY | ENDS_AND_MOVES | SYMMETRY | {"clues", "strictly_open", "magic"}
LARGEST = 2_500  # squares for backtracking, which keeps a table of every square at every step
