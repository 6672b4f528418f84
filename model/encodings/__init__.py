"""Other solvers, and the files that they read, over the solver-neutral circuit.

Every encoding says that each node has two moves, and then that they make one cycle and not several.

- `sat` and `mip` solve for the degrees, and cut off short cycles as they turn up.
- `asp` and the `exports` state it all at once, over directed arcs.
- `refutation` has CaDiCaL write the proof of a certificate.

An engine lowers its problem, and gives a `host` the search that calls the solver. The search yields
what it knows as it goes, because a host in another process may kill it at any time.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, cast

from ..circuit import Circuit
from ..network.arrays import Ints
from ..primitives import DIRECTED, ENDS_AND_MOVES
from ..result import Outcome, Status
from ..runtime import LimitReached, Run

HONOURS = DIRECTED | ENDS_AND_MOVES

Host = Callable[..., Iterator[Any]]  # takes the solver's name, a search, its arguments and the run


def outcome_of(news: Iterable[Outcome], circuit: Circuit, solver: str, effort: str) -> Outcome:
    """A search's last word, whose path is a cycle. `effort` names one of its statistics."""
    last = Outcome(Status.UNKNOWN)
    try:
        for outcome in news:
            last = outcome
    except LimitReached as limit:
        if last.status is Status.UNKNOWN:
            last = replace(last, reason=str(limit))
    if last.status is Status.IMPOSSIBLE:
        reason = f"no tour meets the demands; this is {solver}'s word, with no witness"
        last = replace(last, reason=reason)
    path = None if last.path is None else circuit.tour(cast(Ints, last.path))
    return replace(last, path=path, nodes=last.statistics.get(effort, 0))


def tell(run: Run, line: str) -> None:
    """A line for both the log and the progress display."""
    run.report(line)
    if run.log:
        run.log(line)
