"""Finds runs on one problem that cannot both be right."""

import math
from collections.abc import Iterable, Iterator

from .rows import FOUND, IMPOSSIBLE, Row, grouped, start_text


def contradictions(rows: Iterable[Row]) -> list[str]:
    """A sentence for each claim that a checked tour refutes."""
    sentences = (
        f"on {runs[0].problem}{'' if start is None else f' from {start_text(start)}'}, {clash}"
        for (_, start), runs in grouped(rows, lambda row: (row.fingerprint, row.start)).items()
        for clash in _clashes(runs)
    )
    return list(dict.fromkeys(sentences))


def _clashes(runs: list[Row]) -> Iterator[str]:
    tours = [row for row in runs if row.status == FOUND]
    if not tours:
        return
    sign = -1 if tours[0].aim == "longest" else 1
    best = min(tours, key=lambda row: sign * (row.objective or 0))
    found = f"{best.backend} found a tour (seed {best.seed})"
    for row in runs:
        proved = row.objective if row.optimal else row.bound
        if row.status == IMPOSSIBLE:
            yield f"{found}, but {row.backend} claims that there is none"
        elif proved is not None and best.objective is not None:
            tied = math.isclose(best.objective, proved, rel_tol=1e-6, abs_tol=1e-6)
            if sign * best.objective < sign * proved and not tied:
                claim = f"{row.backend} claims that none is better than {proved:g}"
                yield f"{found} of value {best.objective:g}, but {claim}"
