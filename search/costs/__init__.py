"""The back end `costs`: cheap tours where each move has a cost, and a bound on them.

`paths` makes every kind of tour a path in an undirected graph. `held_karp` bounds that path, and
tells which edges are promising. `lin_kernighan` improves it, and so does the `auction` where costs
depend on direction. `engine` gives them their turns.
"""

from ...model.primitives import DIRECTED, ENDS_AND_MOVES

HONOURS = ENDS_AND_MOVES | DIRECTED | {"optional", "visited", "minimize=weight"}
