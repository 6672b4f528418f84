"""The longest path or cycle that never crosses itself.

`backtracking` gives a first walk, and settles tiny boards. The rest is a sweep over the squares,
which works on two levels:

- The board is cut lengthwise into strips. Each is narrow enough for a decision diagram of all that
  a walk can do in it (`strips`), and together they bound what any partial walk can still gain
  (`relaxation`).
- A beam search over the whole width keeps the partial walks with the best bounds (`beam`). A narrow
  beam finds long walks, and one wide enough to drop nothing is the proof.

`engine` widens the strips and the beam in turn.
"""
