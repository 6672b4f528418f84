"""Reads a model's rules and objective from its proto, in the form that the local search takes.

What does not fit that form is passed over, so a tour that meets the `Rules` is only a proposal.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from ...rules import FAR, GATE, Row, Rules, Variable
from ...runtime import Run, watched
from ..formulation import Formulation

Terms = Iterable[tuple[int, int]]  # the index of a variable or a literal, and its factor


def read_rules(formulation: Formulation, run: Run) -> Rules:
    """Of our own constraints, only clauses on helpers in use: they define turns and crossings."""
    reader, ours = _Reader(formulation), set(chain(*formulation.definitions))
    constraints, objective = formulation.cp.proto.constraints, formulation.objective
    theirs = (constraints[index] for index in range(len(constraints)) if index not in ours)
    rows = [row for each in watched(theirs, run) for row in reader.rows(each) if row]
    aim, _ = reader.linear(objective.whole.items() if objective else ())
    helpers = {v for v in chain(aim, *(row.terms for row in rows)) if v.kind == "helper"}
    for index in watched(sorted(ours) if helpers else (), run):
        if (each := constraints[index]).has_bool_or() or each.has_bool_and():
            rows += [row for row in reader.rows(each) if row and not helpers.isdisjoint(row.terms)]
    return Rules(rows, aim)


class _Reader:
    def __init__(self, formulation: Formulation) -> None:
        circuit, steps = formulation.circuit, formulation.steps
        self.proto, self.size = formulation.cp.proto, formulation.network.size
        moves = vars(circuit).get("edges", {})  # to ask for them would make them
        self.known = {each.index: Variable("move", *move) for move, each in moves.items()}
        self.known |= {each.index: Variable("arc", *arc) for arc, each in circuit.arcs.items()}
        for node, step in enumerate(steps.variables if steps else ()):
            self.known[step.index] = Variable("step", node)

    def rows(self, constraint: Any) -> Iterator[Row | None]:
        only_if = list(items(constraint.enforcement_literal))
        if constraint.has_linear():
            linear = constraint.linear
            yield self.row(_terms(linear), list(items(linear.domain)), only_if)
        elif constraint.has_lin_max():  # also a minimum, or an absolute value
            target = constraint.lin_max.target
            helpers = [v for v in self.linear(_terms(target))[0] if v.kind == "helper"]
            for each in items(constraint.lin_max.exprs):
                terms = [*_terms(target), *((index, -factor) for index, factor in _terms(each))]
                row = self.row(terms, [each.offset - target.offset, FAR], only_if)
                is_defined = row and len(helpers) == 1 and helpers[0] in row.terms and not only_if
                yield row._replace(defines=helpers[0]) if row and is_defined else row
        for kind, domain in _COUNTS.items():
            if getattr(constraint, f"has_{kind}")():
                literals = list(items(getattr(constraint, kind).literals))
                yield self.row(((k, 1) for k in literals), domain or [len(literals), FAR], only_if)

    def row(self, terms: Terms, domain: Sequence[int], only_if: Sequence[int] = ()) -> Row | None:
        """None if the row is constant, or its numbers are too large."""
        terms = list(terms)
        factors, offset = self.linear(terms)
        reach = sum(abs(f) * max(self.size, abs(v.a), abs(v.b)) for v, f in factors.items())
        if reach + abs(offset) >= FAR or not domain:
            return None
        factors, offset = self.linear([*terms, *((~literal, GATE) for literal in only_if)])
        ends = [max(-FAR, min(FAR, end)) for end in domain]
        ranges = list(zip(ends[::2], ends[1::2], strict=True))
        return Row(factors, ranges, offset) if factors else None

    def linear(self, terms: Terms) -> tuple[dict[Variable, int], int]:
        """The factor of each variable, and the constant."""
        factors, constant = Counter[Variable](), 0
        for index, factor in terms:
            if index < 0:
                index, factor, constant = ~index, -factor, constant + factor
            if index not in self.known:
                domain = self.proto.variables[index].domain
                self.known[index] = Variable("helper", domain[0], domain[len(domain) - 1], index)
            variable = self.known[index]
            if variable.kind == "helper" and variable.a == variable.b:
                constant += factor * variable.a
            else:
                factors[variable] += factor
        return {variable: factor for variable, factor in factors.items() if factor}, constant


# How many of the literals are true; None for all.
_COUNTS = {"bool_or": [1, FAR], "at_most_one": [-FAR, 1], "exactly_one": [1, 1], "bool_and": None}


def items(field: Any) -> Iterator[Any]:
    """OR-Tools ends an iteration with a C++ exception, which costs more than all the reading."""
    return (field[index] for index in range(len(field)))


def _terms(linear: Any) -> Terms:
    return zip(items(linear.vars), items(linear.coeffs), strict=True)
