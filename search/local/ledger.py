"""The value of each variable and of each row's sum, kept up to date as a tour changes.

A change is posted to the variables that it alters, and spreads from them to their rows. Each row is
*owned* by the last of its helpers, which answers with the value that suits its own rows best.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...model.network.arrays import NONE, Ints, Longs, firsts
from ...model.rules import FAR, GATE, Row, Rules, Variable

Pulls = dict[Variable, float]

AIM = 0  # the cell of the objective. The other rows follow, and then the variables
TAKEN, QUEUED, TOUCHED = range(3)
_FINE = 8.0  # units of miss that breaking a row at all costs, unless its span is small


class Table(NamedTuple):
    """Key `k` has the pairs `(left[i], right[i])` for `first[k] <= i < first[k + 1]`."""

    first: Ints
    left: Longs
    right: Longs


class Ledger(NamedTuple):
    """All but the lists `queue` and `touched` go by cell. Only touched cells differ from `kept`."""

    terms: Table  # of a variable: each row that it is in, and its factor there
    pairs: Table  # of a variable: each partner, and the cost of their product
    ranges: Table  # of a row
    bounds: Longs  # (n, 2): the end of a helper's range that it prefers, and the other
    owner: Ints  # of a row, or NONE. A helper owns itself
    unit: NDArray[np.float64]  # the least weight of a row: a tenth of its span costs about 1
    weight: NDArray[np.float64]  # what a row costs for each unit by which it is missed
    value: Longs
    kept: Longs
    posted: Longs  # the change that a variable in the queue has yet to make
    queue: Ints  # a ring, from TAKEN to QUEUED
    is_queued: NDArray[np.bool_]
    touched: Ints
    is_touched: NDArray[np.bool_]
    counters: Longs


def table(keys: int, triples: Iterable[tuple[int, int, int]]) -> Table:
    key, left, right = np.array(list(triples), np.int64).reshape(-1, 3).T
    order = np.argsort(key, kind="stable")
    return Table(firsts(np.bincount(key, minlength=keys)), left[order], right[order])


def ledger_of(rules: Rules, size: int) -> tuple[Ledger, dict[Variable, int]]:
    """With every variable at 0 and in the queue; and the cell of each. Steps go up to `size`."""
    rows = [Row(rules.aim, ()), *rules.rows]
    paired = (variable for pair in rules.pairs for variable in pair[:2])
    cell = {v: k for k, v in enumerate(dict.fromkeys([*_in_order(rows), *paired]), len(rows))}
    cells = len(rows) + len(cell)
    owner, bounds = np.full(cells, NONE, np.int32), np.zeros((cells, 2), np.int64)
    owners = _owners(rows, cell)
    owner[list(owners)] = [cell[helper] for helper in owners.values()]
    for helper, pull in _pulls(rows, owners, cell).items():
        owner[cell[helper]] = cell[helper]
        bounds[cell[helper]] = (helper.b, helper.a) if pull > 0 else (helper.a, helper.b)
    unit, value = np.zeros(cells), np.zeros(cells, np.int64)
    unit[: len(rows)] = [10 * row.weight / _span(row, size) for row in rows]
    value[: len(rows)] = [row.offset for row in rows]
    terms = ((cell[v], k, factor) for k, row in enumerate(rows) for v, factor in row.terms.items())
    pairs = [(cell[a], cell[b], cost) for a, b, cost in rules.pairs]
    ledger = Ledger(
        table(cells, terms),
        table(cells, [*pairs, *((b, a, cost) for a, b, cost in pairs)]),
        table(cells, ((k, *each) for k, row in enumerate(rows) for each in row.ranges)),
        bounds,
        owner,
        unit,
        weight=unit.copy(),
        value=value,
        kept=value.copy(),
        posted=np.zeros(cells, np.int64),
        queue=np.arange(1 << cells.bit_length(), dtype=np.int32),
        is_queued=np.arange(cells) >= len(rows),
        touched=np.zeros(cells, np.int32),
        is_touched=np.zeros(cells, np.bool_),
        counters=np.array([len(rows), cells, 0]),
    )
    return ledger, cell


def _in_order(rows: list[Row]) -> list[Variable]:
    """The tour's variables, each helper as soon as a row has no other unknown, and the rest."""
    rows_of, unknown = defaultdict(list), [set(row.terms) for row in rows]
    for k, row in enumerate(rows):
        for variable in row.terms:
            rows_of[variable].append(k)
    order = [variable for variable in rows_of if variable.kind != "helper"]
    known = set(order)
    for variable in order:
        for k in rows_of[variable]:
            unknown[k].remove(variable)
            if k != AIM and len(unknown[k]) == 1 and not unknown[k] <= known:
                order += unknown[k]
                known |= unknown[k]
    return [*order, *(helper for helper in rows_of if helper not in known)]


def _owners(rows: list[Row], cell: dict[Variable, int]) -> dict[int, Variable]:
    """By row. A helper that some rows define owns no others."""
    defined, owners = {row.defines for row in rows}, {}
    for k, row in enumerate(rows[1:], 1):
        free = [v for v in row.terms if v.kind == "helper" and v not in defined]
        if owner := row.defines or max(free, key=cell.__getitem__, default=None):
            owners[k] = owner
    return owners


def _pulls(rows: list[Row], owners: dict[int, Variable], cell: dict[Variable, int]) -> Pulls:
    """For each helper, whether the aim and the rows of later helpers want it high (> 0) or low."""
    pulls = {v: -rows[AIM].terms.get(v, 0) * float(FAR) for v in cell if v.kind == "helper"}
    for k in sorted(range(1, len(rows)), key=lambda k: -cell[owners[k]] if k in owners else -FAR):
        (terms, ranges, _, defines, _), owner = rows[k], owners.get(k)
        upwards = (ranges[0][0] > -FAR) - (ranges[-1][1] < FAR)
        if owner and not upwards:
            upwards = -np.sign(terms[owner] * pulls[owner])
        if owner and _is_gate(terms[owner]):  # other things being equal, it enforces what it can
            pulls[owner] -= np.sign(terms[owner]) / len(rows)
        if defines:
            pulls[defines] = -upwards * terms[defines] * GATE
        for helper in terms.keys() & pulls.keys() - {owner}:
            pulls[helper] += np.sign(terms[helper]) * (_is_gate(terms[helper]) or upwards)
    return pulls


def _is_gate(factor: int) -> bool:
    return abs(factor) > GATE // 2


def _span(row: Row, size: int) -> int:
    """The most by which one of its variables can change the sum."""
    widths = {"step": size, "arc": 1, "move": 1}
    terms = ((v, factor) for v, factor in row.terms.items() if not _is_gate(factor))
    return max([1, *(abs(factor) * widths.get(v.kind, v.b - v.a) for v, factor in terms)])


def post(ledger: Ledger, variable: int, change: int) -> None:
    ledger.posted[variable] += change
    if not ledger.is_queued[variable]:
        ledger.is_queued[variable] = True
        ledger.queue[ledger.counters[QUEUED] & (len(ledger.queue) - 1)] = variable
        ledger.counters[QUEUED] += 1


def spread(ledger: Ledger) -> int:
    """Make all that is posted, and all that follows from it. Returns the cells touched."""
    terms, pairs, counters = ledger.terms, ledger.pairs, ledger.counters
    while counters[TAKEN] < counters[QUEUED]:
        variable = ledger.queue[counters[TAKEN] & (len(ledger.queue) - 1)]
        counters[TAKEN] += 1
        change = ledger.posted[variable]
        if ledger.owner[variable] != NONE:
            change = best_value(ledger, variable) - ledger.value[variable]
        if change:
            add(ledger, variable, change)
            for k in range(terms.first[variable], terms.first[variable + 1]):
                add(ledger, terms.left[k], change * terms.right[k])
                if ledger.owner[terms.left[k]] != NONE:
                    post(ledger, ledger.owner[terms.left[k]], 0)
            paired = 0
            for k in range(pairs.first[variable], pairs.first[variable + 1]):
                paired += pairs.right[k] * ledger.value[pairs.left[k]]
            add(ledger, AIM, change * paired)
        ledger.posted[variable], ledger.is_queued[variable] = 0, False
    return int(counters[TOUCHED])


def add(ledger: Ledger, cell: int, change: int) -> None:
    ledger.value[cell] += change
    if not ledger.is_touched[cell]:
        ledger.is_touched[cell] = True
        ledger.touched[ledger.counters[TOUCHED]] = cell
        ledger.counters[TOUCHED] += 1


def best_value(ledger: Ledger, helper: int) -> int:
    """From the end that it prefers, go to whatever meets one of its rows, if they gain by it."""
    terms, best, far = ledger.terms, ledger.bounds[helper, 0], ledger.bounds[helper, 1]
    low, high, least = min(best, far), max(best, far), strain(ledger, helper, best)
    for k in range(terms.first[helper], terms.first[helper + 1]):
        row, factor = terms.left[k], terms.right[k]
        if least and ledger.owner[row] == helper:
            short = miss(ledger, row, ledger.value[row] + (best - ledger.value[helper]) * factor)
            units = (abs(short) + abs(factor) - 1) // abs(factor)
            other = best + (units if (short > 0) == (factor > 0) else -units)
            other = far if high - low == 1 else max(low, min(high, other))
            strained = strain(ledger, helper, other) if short else least
            if strained < least:
                best, least = other, strained
    return int(best)


def strain(ledger: Ledger, helper: int, value: int) -> float:
    """How far a helper's own rows would be missed with this value."""
    terms, total = ledger.terms, 0.0
    for k in range(terms.first[helper], terms.first[helper + 1]):
        row = terms.left[k]
        if ledger.owner[row] == helper:
            summed = ledger.value[row] + (value - ledger.value[helper]) * terms.right[k]
            total += ledger.unit[row] * abs(miss(ledger, row, summed))
    return total


def miss(ledger: Ledger, row: int, summed: int) -> int:
    """What must be added to a sum to bring it into the nearest of the row's ranges."""
    ranges, least = ledger.ranges, 0
    for k in range(ranges.first[row], ranges.first[row + 1]):
        short = max(ranges.left[k], min(ranges.right[k], summed)) - summed
        least = short if k == ranges.first[row] or abs(short) < abs(least) else least
    return 0 if summed > GATE // 2 else least


def damage(ledger: Ledger) -> tuple[float, int]:
    """The rise in the rows' cost since the ledger was closed, and in the number of broken rows."""
    rise, broken = 0.0, 0
    for k in range(ledger.counters[TOUCHED]):
        row = ledger.touched[k]
        if ledger.unit[row]:
            now, was = miss(ledger, row, ledger.value[row]), miss(ledger, row, ledger.kept[row])
            breaks = int(now != 0) - int(was != 0)
            # By misses alone, the squares of a long order would huddle, and never sort themselves.
            fine = breaks * min(_FINE, 1 / ledger.unit[row])
            rise, broken = rise + ledger.weight[row] * (abs(now) - abs(was) + fine), broken + breaks
    return rise, broken


def close(ledger: Ledger, keep: bool) -> None:
    """Keep all changes since the last call, or take them back."""
    for k in range(ledger.counters[TOUCHED]):
        cell = ledger.touched[k]
        ledger.value[cell] = ledger.kept[cell] = ledger.value[cell] if keep else ledger.kept[cell]
        ledger.is_touched[cell] = False
    ledger.counters[TOUCHED] = 0
