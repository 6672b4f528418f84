"""One walk of a `TourModel`: its variables, by the modeller's names for squares."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..model.cpsat import LARGEST
from ..model.cpsat.constraints import Steps
from ..model.cpsat.formulation import Formulation
from ..model.cpsat.model import total
from ..model.cpsat.objective import add_costs, sum_of
from ..model.network.arrays import build_network
from ..model.objectives import OBJECTIVES
from ..model.places import is_move, locate
from ..model.problem import Problem
from ..model.runtime import Run
from ..model.squares import Node
from ..model.values import quoted, whole_number

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel, IntVar, LinearExpr, LiteralT

_MEASURES = ("turns", "crossings", "weight", "length")


class Walk:
    """The variables of one walk. A `TourModel` is its own first, and `add_walk` gives others.

    The methods take a square as `(row, col)` or `"d4"`, or a graph's node. They raise ValueError
    for a square, a move or a step that the problem does not have.

    Attributes:
        problem: The `Problem`. Tours are checked against it, and not against your constraints.

    Examples:
        >>> model = TourModel(Problem("3x4", start="a1"))
        >>> second = model.add_walk("3x4")
        >>> _ = model.cp.add_bool_or(model.arc("a1", "b3"), second.uses("a1", "b3"))
        >>> _ = model.cp.add(model.step("b2") < second.step("b2"))
        >>> [len(tour) for tour in model.solve().tours]
        [12, 12]
    """

    def __init__(self, problem: Problem, cp: CpModel | None = None) -> None:
        if problem.size > LARGEST:
            raise ValueError(f"a TourModel takes up to {LARGEST:,} squares, not {problem.size:,}")
        self.problem, run = problem, Run()
        self._formulation = Formulation(build_network(problem, run), run, counted=True, cp=cp)
        self._circuit = self._formulation.circuit
        self._numbers = {node: k for k, node in enumerate(problem.board or problem.graph)}
        self._measures: dict[str, tuple[dict[int, Any], int]] = {}

    def arc(self, a: Node, b: Node) -> IntVar:
        """The literal that the tour moves from `a` straight to `b`. A closing move counts too."""
        return self._circuit.arc(*self._move(a, b))

    def uses(self, a: Node, b: Node) -> IntVar:
        """The literal that the tour moves between `a` and `b`, in either direction."""
        with self._formulation.defining():
            return self._circuit.uses(*self._move(a, b))

    def step(self, square: Node) -> IntVar:
        """The square's step from 1, or 0 if it is left out. The first call makes them all.

        Once a rule or an objective names a step, a closed tour may begin on any square.
        """
        node = self._number(square)
        return self._steps().variables[node]

    def at(self, square: Node, step: int) -> IntVar:
        """The literal that this step, from 1, stands on the square."""
        node, step = self._number(square), whole_number(step, "the step", 1, self.problem.size)
        return self._steps().at(node, step)

    def visits(self, square: Node) -> LiteralT:
        """The literal that the square is not left out."""
        literal: LiteralT = self._circuit.visits(self._number(square))
        return literal

    def measure(self, name: str) -> LinearExpr:
        """A figure of the tour, as a sum. With fractional weights it can only be an objective.

        Args:
            name: `"turns"`, `"crossings"`, a graph's `"weight"`, or `"length"`, which is the number
                of squares visited. One that has no meaning on this board is refused.
        """
        from ..model.cpsat.guard import FractionalSum  # loads ortools

        if name not in _MEASURES:
            raise ValueError(f"unknown measure {quoted(name)}: choose from {', '.join(_MEASURES)}")
        circuit, problem = self._circuit, self.problem
        if name == "length":
            return total(map(circuit.visits, range(problem.size)))
        if name not in self._measures:
            Problem(problem.board or problem.graph).replace(minimize=name)  # it may object
            with self._formulation.defining():
                self._measures[name] = add_costs(circuit, OBJECTIVES[f"minimize={name}"])
        terms, constant = self._measures[name]
        figure = total([constant, sum_of(circuit.cp, terms)])
        return figure if figure.is_integer() else FractionalSum(figure)

    def _steps(self) -> Steps:
        formulation = self._formulation
        if formulation.steps is None:
            formulation.set_numbered(formulation.network.free_cycle)
            with formulation.defining():
                formulation.add_steps(counted=True)
        assert formulation.steps
        return formulation.steps

    def _number(self, square: Node) -> int:
        return self._numbers[locate(self.problem.board or self.problem.graph, square)]

    def _move(self, a: Node, b: Node) -> tuple[int, int]:
        move, place = (self._number(a), self._number(b)), self.problem.board or self.problem.graph
        arcs = self._circuit.arcs
        is_arc = move[0] != move[1] and (move in arcs or move[::-1] in arcs)
        if not is_arc and not is_move(place, locate(place, a), locate(place, b)):
            raise ValueError(f"the move from {quoted(a)} to {quoted(b)} is not a legal move")
        return move
