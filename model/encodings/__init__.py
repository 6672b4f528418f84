"""Other solvers, and the files that they read, over the solver-neutral circuit.

Every encoding says that each node has two moves, and then that they make one cycle and not several.

- `sat` and `mip` solve for the degrees (`two_factors`), and cut off short cycles as they turn up.
  Where moves are directed, they solve for the arcs of the `digraph` instead.
- `asp` and the `exports` state it all at once, over directed arcs (`digraph`).
- `refutation` has CaDiCaL write the proof of a certificate.

The solvers themselves run in a `solver_process`.
"""

from collections.abc import Mapping
from typing import Protocol

from ..demands import DIRECTED, ENDS_AND_MOVES, TWO_WAY
from ..network import Ints
from ..result import Outcome, Status
from ..runtime.run import LimitReached, Run

HONOURS = TWO_WAY | DIRECTED | ENDS_AND_MOVES


class Search(Protocol):
    """A problem in the hands of an outside solver."""

    def tour(self) -> Ints | None:
        """A tour, or None if there is none."""

    @property
    def statistics(self) -> Mapping[str, int]: ...


def outcome_of(search: Search, solver: str, effort: str) -> Outcome:
    """Run the search. `effort` names one of its statistics."""
    path, reason = None, None
    try:
        path = search.tour()
        status = Status.IMPOSSIBLE if path is None else Status.FOUND
    except LimitReached as limit:
        status, reason = Status.UNKNOWN, str(limit)
    if status is Status.IMPOSSIBLE:
        reason = f"no tour meets the demands; this is {solver}'s word, with no witness"
    figures = dict(search.statistics)
    return Outcome(status, path, reason, nodes=figures.get(effort, 0), statistics=figures)


def tell(run: Run, line: str) -> None:
    """A line for both the log and the progress display."""
    run.report(line)
    if run.log:
        run.log(line)
