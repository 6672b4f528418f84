"""The `CpModel` that a modeller writes to. It refuses what OR-Tools would silently misread.

OR-Tools knows a variable by its index alone, so it takes one of another model for one of its own.
"""

import copy
import copyreg
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from typing import Any

from ortools.sat.python import cp_model
from ortools.sat.python.cp_model_helper import CpModelProto

from .objective import ScaledObjective

_FRACTIONS = "CP-SAT allows no fraction in a constraint: scale the weights to whole numbers"
_NO_RULES = ("minimize", "maximize", "add_hint", "add_decision_strategy")


class Guard(cp_model.CpModel):
    """`originals` has each proto that this is a copy of, with its variables and constraints then.

    It also keeps the `later_ranks` of the objective, and the variables that are `ruled`.
    """

    def __init__(
        self,
        proto: Any,
        originals: Sequence[tuple[Any, int, int]] = (),
        ruled: Iterable[int] = (),
        later_ranks: Sequence[ScaledObjective] = (),
    ) -> None:
        super().__init__(proto)
        self.originals, self.ruled, self.later_ranks = originals, set(ruled), later_ranks

    def __reduce__(self) -> tuple[Any, ...]:
        return Guard, (self.proto, self.originals, self.ruled, self.later_ranks)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Guard":
        proto = self.proto
        originals = [*self.originals, (proto, len(proto.variables), len(proto.constraints))]
        return Guard(copy.deepcopy(proto, memo), originals, self.ruled, self.later_ranks)

    def clear_objective(self) -> None:
        """OR-Tools calls this before it sets another."""
        self.proto.clear_objective()
        self.proto.clear_floating_point_objective()
        self.later_ranks = ()

    def checked(self, value: Any, in_rule: bool = True) -> Any:
        """An argument that has no variable of another model. An iterator comes back as a list."""
        if isinstance(value, cp_model.LinearExpr):
            if in_rule and not value.is_integer():
                raise ValueError(_FRACTIONS)
            self._admit(cp_model.FlatFloatExpr(value).vars, in_rule)
        elif isinstance(value, cp_model.BoundedLinearExpression):
            self._admit(value.vars, in_rule)
        elif isinstance(value, cp_model.IntervalVar):
            self._admit([value], in_rule=False)
        elif isinstance(value, Iterable) and not isinstance(value, str):
            return [self.checked(each, in_rule) for each in value]
        return value

    def _admit(self, variables: Sequence[Any], in_rule: bool) -> None:
        for variable in variables:
            is_interval = isinstance(variable, cp_model.IntervalVar)  # indexed as a constraint
            if variable.model_proto is not self.proto and not any(
                variable.model_proto is proto and variable.index < sizes[is_interval]
                for proto, *sizes in self.originals
            ):
                raise ValueError(
                    f"the variable {variable} belongs to another model, or was made after the copy:"
                    " for a second tour in this one, call add_walk"
                )
            if in_rule:
                self.ruled.add(variable.index)


class _Constraint(cp_model.Constraint):
    guard: Guard

    def only_enforce_if(self, *literals: Any) -> Any:
        super().only_enforce_if(*self.guard.checked(literals))
        return self

    OnlyEnforceIf = only_enforce_if


def _guarded(method: Callable[..., Any], is_rule: bool) -> Callable[..., Any]:
    @wraps(method)
    def guarded(guard: Guard, *arguments: Any, **keywords: Any) -> Any:
        keywords = {name: guard.checked(value, is_rule) for name, value in keywords.items()}
        added = method(guard, *guard.checked(arguments, is_rule), **keywords)
        if isinstance(added, cp_model.Constraint):
            added = _Constraint(guard, added.index)
            added.guard = guard
        return added

    return guarded


for _name, _method in vars(cp_model.CpModel).items():
    if _name.startswith(("add", *_NO_RULES)) or _name.endswith("interval_var"):
        setattr(Guard, _name, _guarded(_method, _name not in _NO_RULES))


class FractionalSum(cp_model.FlatFloatExpr):
    """A sum for objectives. To a comparison OR-Tools would answer with all its terms."""

    def _refuse(self, other: object) -> Any:
        raise ValueError(_FRACTIONS)

    __eq__ = __ne__ = __le__ = __lt__ = __ge__ = __gt__ = _refuse


def _parsed(text: str) -> CpModelProto:
    proto = CpModelProto()
    proto.parse_text_format(text)
    return proto


# OR-Tools pickles a variable, but not the model that it belongs to.
copyreg.pickle(CpModelProto, lambda proto: (_parsed, (str(proto),)))
copyreg.pickle(cp_model.CpModel, lambda cp: (cp_model.CpModel, (cp.proto,)))
