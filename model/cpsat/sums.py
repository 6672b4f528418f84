"""Linear sums in the user's units: their values, and objectives in CP-SAT's whole numbers."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from .solver import Values

Terms = Mapping[int, Any]  # each coefficient as it was given, by its variable's index

_EXACT = 2**53  # CP-SAT reports an objective as a float
_TOLERANCE = 1e-9  # rounded coefficients still prove a tour the best, if they err by less than this


def value_of(terms: Terms, offset: float, values: Values) -> float:
    parts = [offset, *(terms[index] * int(values[index]) for index in terms if values[index])]
    return sum(parts) if all(isinstance(part, int) for part in parts) else math.fsum(parts)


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

    @property
    def error(self) -> float:
        """The most by which the rounding can change a tour's value."""
        return float(self.slack / self.scale) if self.slack else 0

    def value(self, values: Values) -> float:
        return _plain(value_of(self.terms, self.offset, values))

    def is_precise(self, value: float) -> bool:
        """Whether the rounding is too slight to hide a better value than this."""
        finest = min((abs(factor) for factor in self.terms.values() if factor), default=0)
        return bool(self.error <= _TOLERANCE * max(abs(value), finest))

    def bound(self, reported: float | None) -> float | None:
        """CP-SAT's bound, cleared of the noise of its floats and widened by our rounding."""
        if reported is None or not math.isfinite(reported):
            return None
        offset = Fraction(self.offset)
        whole = round((Fraction(reported) - offset) * self.scale) - self.sense * self.slack
        tighter = max if self.sense > 0 else min
        return tighter(self.first_bound, _plain(offset + whole / self.scale))

    def demand_as_good(self, cp: Any, best: Values) -> None:
        """Put in the objective's place the constraint that it is no worse than in `best`."""
        cp.clear_objective()
        linear = cp.proto.constraints.add().linear
        linear.vars.extend(list(self.whole))
        linear.coeffs.extend(list(self.whole.values()))
        reached = int(value_of(self.whole, 0, best))
        linear.domain.extend([reached - self.slack, reached + self.slack])


def _plain(number: float | Fraction) -> float:
    """An int where the number is whole, unless it is a float too large to tell."""
    is_exact = not isinstance(number, float) or abs(number) < _EXACT
    return int(number) if is_exact and number == int(number) else float(number)
