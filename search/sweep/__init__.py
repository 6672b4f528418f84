"""The frontier sweep, which counts, samples and finds tours without visiting them one by one.

The nodes are taken in turn (`order`, `choosing`), and each picks its moves to later nodes
(`steps`). The frontier is the later nodes that such moves can have reached. All that the rest of a
tour needs to know of its beginning is a state, in two halves:

- the *pattern*: how many moves, 0, 1 or 2, each frontier node has. Those with one are *ends*.
- the *pairing*: which ends belong to the same piece of path.

Patterns are few, so they are worked out first for the whole sweep, and those that lead nowhere are
struck out (`patterns`). Pairings are many. They are kept in a group for each pattern, so that a
group is built within the processor's cache, by one thread, from a few groups of the step before
(`pairings`, `groups`, `tables`). What outgrows the memory lies on disk (`layers`, `disk`) or on
several machines (`shares`).

A `plan` sweeps one graph: the problem's own, or for symmetric tours that graph folded onto itself
(`permutations`, `folding`). Any count is a weighted sum of such sweeps (`terms`). Tours come from
walking back through the tables (`tracing`): to draw them (`drawing`), or to find one (`finding`).
"""

from ...model.demands import ENDS_AND_MOVES, SYMMETRY, TWO_WAY

# By one sweep of the whole board; a state does not know a square's step.
HONOURS = TWO_WAY | ENDS_AND_MOVES
COUNTS = HONOURS | SYMMETRY | {"strictly_open"}  # by a sum of sweeps
