"""The frontier sweep, which counts, samples and finds tours without visiting them one by one.

The nodes are taken in turn (`order`), and each picks its moves to later nodes. The frontier is the
later nodes that such moves can have reached. All that the rest of a tour needs to know of its
beginning is a state, in two halves:

- the *pattern*: how many moves, 0, 1 or 2, each frontier node has. Those with one are *ends*. Where
  it matters, it also says which way an end's move goes, and how many nodes have been visited.
- the *pairing*: which ends belong to the same piece of path.

Patterns are few, so they are worked out first for the whole sweep, and those that lead nowhere are
struck out (`patterns`, `plan`). Pairings are many. They are kept in a group for each pattern, so
that a group is built within the processor's cache, by one thread, from a few groups of the step
before (`kernels`, `tables`). What outgrows the `memory` lies on disk, or on several
machines (`shards`).

A plan sweeps one graph: the problem's own, or for symmetric tours a quotient of it. Any count is a
weighted sum of such sweeps (`burnside`). Tours come from walking back through the tables
(`unranking`): to draw them, or to find one.
"""

from ...model.primitives import DIRECTED, ENDS_AND_MOVES, PARTIAL, SYMMETRY

# A state does not know a square's step.
COUNTS = ENDS_AND_MOVES | SYMMETRY | {"strictly_open"}  # by a sum of sweeps
COUNTS_WHOLE = ENDS_AND_MOVES | DIRECTED | PARTIAL  # by one sweep, with no quotient and no classes
