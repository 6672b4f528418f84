"""An objective as a linear sum: from its costs, in the user's units, and in whole numbers.

Each helper literal is defined exactly, so any solution has its true value.
"""

import math
from collections.abc import Mapping
from fractions import Fraction
from itertools import combinations
from typing import Any

import numpy as np

from ..network.arrays import Pair
from ..objectives import OBJECTIVES, Costs, Objective, exact_sum, objective_of
from ..runtime import watched
from .constraints import crossing_cliques, state_degrees
from .model import CircuitModel, total
from .solver import Values

Products = dict[frozenset[Pair], Any]  # the literal that says that both moves of a pair are made
Terms = Mapping[int, Any]  # each coefficient as it was given, by its variable's index

_EXACT = 2**53  # CP-SAT reports an objective as a float
_TOLERANCE = 1e-9  # rounded coefficients still prove a tour the best, if they err by less than this


def add_objective(circuit: CircuitModel) -> "ScaledObjective":
    objective = objective_of(circuit.network.problem)
    scaled = ScaledObjective(*add_costs(circuit, objective), objective.sense).set_on(circuit.cp)
    scaled.first_bound = objective.first_bound(circuit.network, circuit.run)
    return scaled


def add_costs(circuit: CircuitModel, objective: Objective) -> tuple[dict[int, Any], int]:
    """The objective's value as a sum: each variable's coefficient by its index, and a constant."""
    network, costs = circuit.network, objective.costs(circuit.network, circuit.run)
    state_degrees(circuit)
    products = {
        frozenset(pair): _both(circuit, *(circuit.edges[move] for move in pair))
        for pair in watched(costs.pairs, circuit.run)
    }
    if objective is OBJECTIVES["minimize=crossings"]:
        _strengthen_crossings(circuit, costs, products)
    terms: dict[int, Any] = {both.index: costs.each_pair for both in products.values()}
    terms |= {circuit.edges[move].index: cost for move, cost in costs.of_move.items()}
    terms |= {circuit.arcs[arc].index: cost for arc, cost in costs.of_arc.items()}
    moves = (network.length or network.size) - (not network.closed)
    if network.length is None:  # each square that is left out takes a move away
        loops = [circuit.arc(v, v) for v in np.flatnonzero(network.optional).tolist()]
        terms |= {loop.index: -costs.each_move for loop in loops}
        if costs.first_move and moves:
            still = circuit.cp.new_bool_var("makes no move")
            circuit.cp.add(total(loops) == moves).only_enforce_if(still)
            circuit.cp.add(total(loops) < moves).only_enforce_if(~still)
            terms[still.index] = -costs.first_move
    return terms, costs.first_move * bool(moves) + costs.each_move * moves


def _strengthen_crossings(circuit: CircuitModel, costs: Costs, products: Products) -> None:
    """Two families of inequalities that the products imply, for the LP's sake."""
    cp, edges, crossing = circuit.cp, circuit.edges, costs.partners()
    for move, others in watched(crossing.items(), circuit.run):
        # Of the moves that fan out from one square across this one, a tour makes two at most.
        for node in sorted({node for other in others for node in other}):
            fan = [other for other in others if node in other]
            if len(fan) > 2:
                crossed = total(products[frozenset((move, other))] for other in fan)
                cp.add(crossed >= total(edges[other] for other in fan) - 2 * (1 - edges[move]))
    for moves in crossing_cliques(crossing, circuit.run):
        if len(moves) > 2:
            crossed = total(products[frozenset(pair)] for pair in combinations(moves, 2))
            cp.add(crossed >= total(edges[move] for move in moves) - 1)


def _both(circuit: CircuitModel, a: Any, b: Any) -> Any:
    both = circuit.cp.new_bool_var(f"{a.name} and {b.name}")
    circuit.cp.add_bool_or([~a, ~b, both])
    circuit.cp.add_bool_and([a, b]).only_enforce_if(both)
    return both


def sum_of(cp: Any, terms: Terms) -> Any:
    return total(factor * cp.get_int_var_from_proto_index(index) for index, factor in terms.items())


def objective_fields(cp: Any) -> tuple[object, ...] | None:
    """The whole-number objective that is set on a model, in a form that can be compared."""
    if not cp.proto.has_objective():  # to read a missing one would create it
        return None
    given = cp.proto.objective
    return *map(tuple, [given.vars, given.coeffs, given.domain]), given.offset, given.scaling_factor


def value_of(terms: Terms, offset: float, values: Values) -> float:
    parts = (terms[index] * int(values[index]) for index in terms if values[index])
    return exact_sum([offset, *parts])


class ScaledObjective:
    """`offset + sum(terms)`, to be made small, or large if `sense` is -1.

    CP-SAT minimises `sum(whole)`, which is `sense * scale * sum(terms)` to within `slack`. Left to
    itself it would round fractions to millionths, and report whole values as 0.9999999999999996.
    """

    def __init__(self, terms: Terms, offset: float = 0, sense: int = 1) -> None:
        self.terms, self.offset, self.sense = terms, offset, sense
        self.whole = {index: sense * factor for index, factor in terms.items()}
        self.scale, self.slack = Fraction(1), 0
        self.first_bound = -sense * math.inf  # one that is known beforehand

    @classmethod
    def of(cls, cp: Any) -> "ScaledObjective | None":
        """The objective that is set on a model. One with fractions is set again, scaled."""
        if cp.proto.has_floating_point_objective():
            given = cp.proto.floating_point_objective
            if not all(map(math.isfinite, [given.offset, *given.coeffs])):
                raise ValueError("the objective must have finite coefficients")
            terms = dict(zip(given.vars, given.coeffs, strict=True))
            return cls(terms, given.offset, -1 if given.maximize else 1).set_on(cp)
        if not cp.proto.has_objective():
            return None
        given = cp.proto.objective
        sense = -1 if given.scaling_factor < 0 else 1
        terms = dict(zip(given.vars, (sense * factor for factor in given.coeffs), strict=True))
        return cls(terms, sense * int(given.offset), sense)

    def with_penalties(self, penalties: Terms) -> "ScaledObjective":
        """Worse by the penalty of each literal, by its index, that is false."""
        terms = {index: self.terms.get(index, 0) - self.sense * p for index, p in penalties.items()}
        offset = exact_sum([self.offset, *(self.sense * p for p in penalties.values())])
        return ScaledObjective({**self.terms, **terms}, offset, self.sense)

    def set_on(self, cp: Any) -> "ScaledObjective":
        """Scale the coefficients: exactly if they fit, and else to 15 digits of their sum."""
        exact = {index: Fraction(str(factor + 0)) for index, factor in self.terms.items()}
        reach = {index: max(1, *map(abs, cp.proto.variables[index].domain)) for index in exact}
        magnitude = sum(abs(factor) * reach[index] for index, factor in exact.items())
        self.scale = Fraction(math.lcm(*(factor.denominator for factor in exact.values())))
        if self.scale * magnitude > _EXACT:
            self.scale, self.slack = Fraction(_EXACT) / magnitude, sum(reach.values())
        self.whole = {index: round(self.sense * self.scale * exact[index]) for index in exact}
        cp.clear_objective()
        objective = cp.proto.objective
        objective.vars.extend(list(self.whole))
        objective.coeffs.extend(list(self.whole.values()))
        # So the log and the gap limits keep the user's units.
        objective.scaling_factor = float(self.sense / self.scale)
        objective.offset = float(self.sense * self.scale * Fraction(self.offset))
        return self

    def value(self, values: Values) -> float:
        return _plain(value_of(self.terms, self.offset, values))

    def is_better(self, values: Values, other: Values) -> bool:
        return value_of(self.whole, 0, values) < value_of(self.whole, 0, other)

    def is_precise(self, value: float) -> bool:
        """Whether the rounding is too slight to hide a better value than this."""
        error = self.slack / self.scale  # the most by which it can change a tour's value
        if all(factor % 1 == 0 for factor in self.terms.values()):
            return 2 * error < (math.gcd(*map(int, self.terms.values())) or 1)
        finest = min((abs(factor) for factor in self.terms.values() if factor), default=0)
        return bool(error <= _TOLERANCE * max(abs(value), finest))

    def bound(self, reported: float | None) -> float | None:
        """CP-SAT's bound, cleared of the noise of its floats and widened by our rounding."""
        if reported is None or not math.isfinite(reported):
            return None
        offset = Fraction(self.offset)
        whole = round((Fraction(reported) - offset) * self.scale) - self.sense * self.slack
        tighter = max if self.sense > 0 else min
        return tighter(self.first_bound, _plain(offset + whole / self.scale))

    def demand_as_good(self, cp: Any, best: Values) -> None:
        """Add the constraint that the objective is no worse than in `best`."""
        reached = int(value_of(self.whole, 0, best))
        cp.add_linear_constraint(sum_of(cp, self.whole), reached - self.slack, reached + self.slack)


def _plain(number: float | Fraction) -> float:
    """An int where the number is whole, unless it is a float too large to tell."""
    is_exact = not isinstance(number, float) or abs(number) < _EXACT
    return int(number) if is_exact and number == int(number) else float(number)
