"""Lists every tour, or counts short walks without a list.

- `propagation` decides one move at a time, and then all that this forces. It takes full tours.
- `walks` takes clues, and walks that leave squares out. It also counts.
"""

from ...model.primitives import BASIC, SYMMETRY

HONOURS = BASIC | SYMMETRY | {"strictly_open"}
BATCH = 1 << 18  # steps of all tours in a batch: they stay in the cache while they are checked
