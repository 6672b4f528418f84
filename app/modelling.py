"""The CP-SAT model, opened to the modeller's own rules, and how the verbs work on one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import deepcopy
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from ..model.board import inside
from ..model.checker import verify
from ..model.checker.batch import BatchChecker
from ..model.cpsat import LARGEST
from ..model.cpsat.conflicts import blame_rules
from ..model.cpsat.constraints import Steps
from ..model.cpsat.enumeration import Enumeration
from ..model.cpsat.formulation import Formulation
from ..model.cpsat.model import total
from ..model.cpsat.objective import ScaledObjective, add_costs, objective_fields, sum_of, value_of
from ..model.cpsat.solver import FIX_TO_HINT, Answer, Values, load_ortools, statistics
from ..model.cpsat.strategies.outline import Propose, proposed
from ..model.cpsat.strategies.portfolio import Portfolio
from ..model.gate import conclude
from ..model.network import NONE, Ints
from ..model.network.arrays import build_network
from ..model.objectives import OBJECTIVES
from ..model.places import is_move, locate
from ..model.problem import Problem, ProblemLike, as_problem, may_leave_out
from ..model.proofs.ladder import Ladder
from ..model.result import OnTour, Outcome, Result, Status
from ..model.runtime.run import LimitReached, Progress, Run
from ..model.squares import Node
from ..model.tour import Tour
from ..model.values import quoted, whole_number
from .engines import DEFAULT, proposal

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel, IntVar, LinearExpr, LinearExprT, LiteralT

_MEASURES = ("turns", "crossings", "weight", "length")


class TourModel:
    """A problem as a CP-SAT model, `cp`, to which you add constraints or an objective.

    `count`, `tours`, `tour_batches` and `unique` take a model in place of a problem. Its methods
    take a square as `(row, col)` or `"d4"`, or a graph's node.

    Args:
        problem: A `Problem` with any demands, or a bare `Board`, `Box` or networkx graph.

    Attributes:
        problem: The `Problem`. Tours are checked against it, and not against your constraints.

    Raises:
        ValueError: The problem has more than 40,000 squares.

    Examples:
        >>> model = TourModel(Board(3, 4))
        >>> _ = model.cp.add(model.step("a1") == 1)
        >>> _ = model.cp.add(model.step("d1") < model.step("d3"))
        >>> model.solve().tour[0]
        (2, 0)
    """

    def __init__(self, problem: ProblemLike) -> None:
        self.problem = as_problem(problem)
        if self.problem.size > LARGEST:
            raise ValueError(
                f"a TourModel takes up to {LARGEST:,} squares, not {self.problem.size:,}"
            )
        run = Run()
        self._formulation = Formulation(build_network(self.problem, run), run, counted=True)
        self._circuit = self._formulation.circuit
        self._numbers = {node: k for k, node in enumerate(self.problem.board or self.problem.graph)}
        self._problems_objective = objective_fields(self.cp)
        self._hinted = False
        self._rules: dict[str, IntVar] = {}
        self._measures: dict[str, tuple[dict[int, Any], int]] = {}
        self._latest: Values | None = None
        self._originals: list[tuple[Any, int]] = []  # each proto, and its variables when copied

    @property
    def cp(self) -> CpModel:
        """OR-Tools' `CpModel` itself. An objective that you set on it replaces the problem's."""
        return self._circuit.cp

    def arc(self, a: Node, b: Node) -> IntVar:
        """The literal that says that the tour moves from `a` straight to `b`.

        Args:
            a: The square that the move leaves.
            b: The square that it reaches.

        Returns:
            A Boolean variable. The move that closes a closed tour counts too.

        Raises:
            ValueError: The two are no move apart.

        Examples:
            >>> model = TourModel(Board(3, 4))
            >>> _ = model.cp.add(model.arc("a1", "b3") == 1)
            >>> count(model), count(model.problem)
            (6, 16)
        """
        return self._circuit.arc(*self._move(a, b))

    def uses(self, a: Node, b: Node) -> IntVar:
        """The literal that says that the tour moves between `a` and `b`, in either direction.

        Args:
            a: One square.
            b: The other.

        Returns:
            A Boolean variable.

        Raises:
            ValueError: The two are no move apart.

        Examples:
            >>> model = TourModel(Board(3, 4))
            >>> _ = model.cp.add(model.uses("a1", "b3") == 0)
            >>> count(model)
            4
        """
        with self._formulation.defining():
            return self._circuit.uses(*self._move(a, b))

    def step(self, square: Node) -> IntVar:
        """The variable for the square's step. The first call makes them all.

        A closed problem with no start, end or clue has step 1 on its first square, row by row,
        unless it is magic.

        Args:
            square: A square of the board.

        Returns:
            An integer variable: the step from 1, or 0 if the square is left out.

        Raises:
            ValueError: There is no such square.

        Examples:
            >>> model = TourModel(Board(3, 4))
            >>> model.cp.minimize(model.step("b2"))
            >>> model.solve().objective
            2
        """
        node = self._number(square)
        return self._steps().variables[node]

    def at(self, square: Node, step: int) -> IntVar:
        """The literal that says that this step, from 1, stands on the square.

        Args:
            square: A square of the board.
            step: From 1 to the number of squares, numbered as for `step`.

        Returns:
            A Boolean variable.

        Raises:
            ValueError: There is no such square, or no such step.

        Examples:
            >>> model = TourModel(Board(3, 4))
            >>> _ = model.cp.add_bool_or([model.at("a1", 1), model.at("a1", 12)])
            >>> count(model)
            4
        """
        node, step = self._number(square), whole_number(step, "the step", 1, self.problem.size)
        return self._steps().at(node, step)

    def visits(self, square: Node) -> LiteralT:
        """The literal that says that the square is not left out.

        Args:
            square: A square of the board.

        Returns:
            A literal, which is always true unless the problem may leave the square out.

        Raises:
            ValueError: There is no such square.

        Examples:
            >>> model = TourModel(Problem(Board(3, 3), closed=True, optional=True))
            >>> _ = model.solve()
            >>> model.value(model.visits("a1")), model.value(model.visits("b2"))
            (1, 0)
        """
        literal: LiteralT = self._circuit.visits(self._number(square))
        return literal

    def measure(self, name: str) -> LinearExpr:
        """A figure of the tour, as a sum for constraints and objectives.

        Args:
            name: `"turns"`, `"crossings"`, a graph's `"weight"`, or `"length"`, which is the number
                of squares visited.

        Returns:
            A linear expression. With fractional weights, CP-SAT takes it only as an objective.

        Raises:
            ValueError: There is no such measure, or it has no meaning on this board.

        Examples:
            >>> model = TourModel(Board(3, 4))
            >>> model.cp.minimize(model.measure("turns"))
            >>> model.solve().objective
            10
        """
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
        return total([constant, sum_of(self.cp, terms)])

    def rule(self, name: str) -> IntVar:
        """The literal of a named rule, for `only_enforce_if`. Several constraints may share one.

        Every rule holds. If they leave no tour, the result's `conflict` names some that clash.

        Args:
            name: What the result is to call the rule.

        Returns:
            A Boolean variable, the same for the same name.

        Raises:
            ValueError: The name is empty, or no text.

        Examples:
            >>> model = TourModel(Board(3, 4))
            >>> _ = model.cp.add(model.step("a1") < 6).only_enforce_if(model.rule("a1 early"))
            >>> _ = model.cp.add(model.step("b2") == 1).only_enforce_if(model.rule("b2 first"))
            >>> model.solve().conflict
            ('b2 first',)
        """
        if not isinstance(name, str) or not name:
            raise ValueError(f"a rule's name must be some text, not {quoted(name)}")
        if name not in self._rules:
            self._rules[name] = self.cp.new_int_var(1, 1, f"rule {quoted(name)}")
        return self._rules[name]

    def hint(self, tour: Tour | Iterable[Node]) -> None:
        """Let the search begin at a tour, or a part of one. It replaces any earlier hint.

        Args:
            tour: A `Tour`, or squares in order. It need not meet your constraints, and its holes
                and the moves that the problem does not allow are passed over.

        Raises:
            ValueError: A square that you list is off the board, or none of the moves can be made.

        Examples:
            >>> model = TourModel(Board(3, 4))
            >>> model.hint(solve(model.problem).tour)
            >>> model.solve().backend
            'cpsat-hinted'
        """
        problem, circuit = self.problem, self._circuit
        squares = list(tour)
        if problem.board and not isinstance(tour, Tour):
            squares = [inside(problem.board, square, "the hint's square") for square in squares]
        elif not isinstance(tour, Tour):
            squares = [locate(problem.graph, node, "the hint's node") for node in squares]
        path = [self._numbers.get(square, NONE) for square in squares]
        arcs = [(a, b) for a, b in pairwise(path) if a != b and (a, b) in circuit.arcs]
        if not arcs and (len(path) != 1 or NONE in path):
            raise ValueError("the hint has no move that the problem allows")
        if len(set(path)) == len(arcs) + 1 == len(path) and verify(problem, squares):
            self._formulation.hint(np.array(path, np.int32))
        else:
            self._formulation.cp.clear_hints()
            for pair in dict.fromkeys(arcs):
                self.cp.add_hint(circuit.arcs[pair], True)
        self._hinted = True

    def copy(self) -> TourModel:
        """An independent model with the same constraints, objective and hint, as `deepcopy` gives.

        The variables made so far serve in both.

        Examples:
            >>> model = TourModel(Board(3, 4))
            >>> twin = model.copy()
            >>> _ = twin.cp.add(twin.step("a1") == 1)
            >>> count(twin), count(model)
            (2, 16)
        """
        return deepcopy(self)

    __copy__ = copy

    def __deepcopy__(self, memo: dict[int, Any]) -> TourModel:
        circuit, twin = self._circuit, object.__new__(type(self))
        shared = (self.problem, circuit.network, circuit.run, self._originals, self._numbers)
        memo.update({id(each): each for each in shared} | {id(self): twin})
        vars(twin).update(deepcopy(vars(self), memo))
        twin._originals = [*self._originals, (self.cp.proto, len(self.cp.proto.variables))]
        return twin

    def solve(
        self,
        *,
        backend: str = "cpsat",
        time_limit: float | None = None,
        seed: int = 0,
        workers: int | None = None,
        parameters: Mapping[str, Any] | None = None,
        log: bool | Progress = False,
        on_tour: Callable[[Result], object] | None = None,
        progress: Progress | None = None,
    ) -> Result:
        """Solve the model as it now stands, and check the tour against the problem.

        Args:
            backend: `"cpsat"` is CP-SAT alone. With `"auto"`, our own searches first propose tours,
                and the result names the one whose tour CP-SAT confirmed, as in `"fit+cpsat"`.
            time_limit: Seconds after which to give up. With an objective, the limit or Ctrl-C
                gives the best tour so far.
            seed: Fixes every random choice.
            workers: CP-SAT's threads; one by default.
            parameters: CP-SAT's own parameters, by name.
            log: True to print its log to standard error, or a function that takes each line.
            on_tour: Called with a checked `Result` for each better tour.
            progress: Called now and then with a line of text.

        Returns:
            A result with CP-SAT's `statistics`. If it is `impossible`, its `conflict` names a
                minimal set of rules that clash, or its `reason` says why it may not be minimal.

        Raises:
            ValueError: The back end is neither, or CP-SAT rejects the model or a parameter.

        Examples:
            >>> result = TourModel(Board(3, 4)).solve(parameters={"linearization_level": 0})
            >>> print(result.status, result.statistics["variables"])
            found 53
        """
        if backend not in ("cpsat", "auto"):
            raise ValueError(f"a TourModel is solved by cpsat or auto, not {quoted(backend)}")
        run = Run(
            seed=seed,
            workers=workers,
            time_limit=time_limit,
            progress=progress,
            parameters=parameters,
            log=log,
        )
        return Snapshot(self).solve(run, on_tour, proposal if backend == "auto" else None)

    def value(self, expression: LinearExprT) -> float:
        """The value of a variable, literal or sum in the latest tour.

        Args:
            expression: A variable, a literal or a linear sum of this model.

        Returns:
            An int, or a float if the sum has a float in it.

        Raises:
            ValueError: No tour was found, or the latest solve did not know the variable.

        Examples:
            >>> model = TourModel(Problem(Board(3, 4), end="a1"))
            >>> last = model.step("a1")
            >>> _ = model.solve()
            >>> model.value(last), model.value(0.5 * last)
            (12, 6.0)
        """
        if self._latest is None:
            raise ValueError("there is no value to read: the model has not found a tour")
        try:
            linear = total([expression])
        except TypeError:
            raise ValueError(f"only a linear sum has a value, not {quoted(expression)}") from None
        cp_model = load_ortools(self._circuit.run)
        flat = (cp_model.FlatIntExpr if linear.is_integer() else cp_model.FlatFloatExpr)(linear)
        if not all(map(self._knows, flat.vars)):
            raise ValueError("there is no value to read: the variable belongs to another model")
        terms = {each.index: factor for each, factor in zip(flat.vars, flat.coeffs, strict=True)}
        if max(terms, default=0) >= len(self._latest):
            raise ValueError("there is no value to read: the variable was made after solving")
        return value_of(terms, flat.offset, self._latest)

    def _knows(self, variable: IntVar) -> bool:
        known = [(self.cp.proto, len(self.cp.proto.variables)), *self._originals]
        return any(variable.model_proto is proto and variable.index < n for proto, n in known)

    def _steps(self) -> Steps:
        formulation = self._formulation
        if formulation.steps is None:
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


class Snapshot:
    """A copy of a model as it now stands. What is solved here, the model's `value` can read."""

    def __init__(self, model: TourModel) -> None:
        self.model, self.problem = model, model.problem
        self.formulation = model._formulation.copy(Run())
        self.backend = "cpsat-hinted" if model._hinted else "cpsat"
        self.rules = {name: literal.index for name, literal in model._rules.items()}
        aimed_at = model._problems_objective
        self.has_problems_objective = bool(aimed_at) and aimed_at == objective_fields(model.cp)
        if not self.has_problems_objective:
            self.formulation.objective = ScaledObjective.of(self.formulation.cp)

    def solve(
        self,
        run: Run,
        on_tour: Callable[[Result], object] | None = None,
        propose: Propose | None = None,
    ) -> Result:
        """The answer; for `impossible`, with the conflict."""

        def announce(outcome: Outcome) -> None:
            self.model._latest = self.formulation.answer.values
            if on_tour:
                on_tour(self._checked(self._as_far_as_proved(outcome, run), run))

        self.model._latest = start = None
        if propose and (confirmed := proposed(self.formulation, propose, run)):
            start, proposal = confirmed
            self.backend = f"{proposal.backend}+cpsat"
        outcome = self._as_far_as_proved(self._search(run, on_tour and announce, start), run)
        self.model._latest = self.formulation.answer.values
        if outcome.status is Status.IMPOSSIBLE and self.rules:
            outcome = blame_rules(self.formulation, self.rules, run, outcome)
        if outcome.status is Status.IMPOSSIBLE and self._is_numbered_by_us():
            first = self.formulation.circuit.names[0]
            note = f"step 1 of this cycle is on {first}, as the problem has no start, end or clue"
            outcome = replace(outcome, reason=f"{outcome.reason}; {note}")
        return self._checked(outcome, run)

    def solve_again(self, run: Run) -> Result:
        """Another tour than the latest, and as good as that."""
        self.formulation.rule_out_latest()
        return self._checked(self._search(run), run)

    def _as_far_as_proved(self, outcome: Outcome, run: Run) -> Outcome:
        """What CP-SAT proves while it is held to a hint says nothing of the other tours."""
        if not (run.parameters.get(FIX_TO_HINT) and self.formulation.cp.proto.solution_hint.vars):
            return outcome
        if outcome.status is Status.IMPOSSIBLE:
            reason = f"no tour follows the hint, and {FIX_TO_HINT} allows no other"
            return replace(outcome, status=Status.UNKNOWN, reason=reason)
        return outcome if outcome.objective is None else replace(outcome, bound=None, optimal=False)

    def _is_numbered_by_us(self) -> bool:
        """Whether constraints on steps met a numbering that the modeller may not expect."""
        is_cycle = self.formulation.network.free_cycle and not may_leave_out(self.problem)
        return is_cycle and self.formulation.steps is not None

    def _search(
        self, run: Run, on_tour: OnTour | None = None, start: Answer | None = None
    ) -> Outcome:
        formulation = self.formulation
        try:
            return Portfolio(formulation, run).solve(on_tour, start)
        except (LimitReached, KeyboardInterrupt) as stop:
            is_interrupt = isinstance(stop, KeyboardInterrupt)
            if formulation.objective and formulation.answer.values is not None:
                run.interrupted |= is_interrupt
                return formulation.outcome(run)
            if is_interrupt:
                raise
            return Outcome(Status.UNKNOWN, reason=str(stop), statistics=statistics(run))

    def _checked(self, outcome: Outcome, run: Run) -> Result:
        if self.has_problems_objective:
            return conclude(self.problem, outcome, self.backend, run)
        # The checker cannot recompute an objective that only the model knows.
        aimless = replace(outcome, objective=None, bound=None, optimal=None)
        result = conclude(self.problem, aimless, self.backend, run)
        if result.tour is None:
            return result
        return replace(
            result, objective=outcome.objective, bound=outcome.bound, optimal=outcome.optimal
        )


def count_model(model: TourModel, run: Run, **unhonoured: object) -> int:
    """The number of the model's tours. Any of the `unhonoured` options that is set is refused."""
    if (run.workers or 1) > 1:
        raise ValueError("CP-SAT counts a TourModel's tours with one worker: leave out workers")
    return sum(map(len, ModelListing(model, DEFAULT, run, lazy=False, **unhonoured)))


class ModelListing:
    """Iterates over checked batches of node numbers, for the model as it stood at the call."""

    def __init__(
        self, model: TourModel, backend: str, run: Run, *, lazy: bool = True, **unhonoured: object
    ) -> None:
        if backend not in (DEFAULT, "cpsat"):
            raise ValueError(f"only cpsat lists a TourModel's tours, not {quoted(backend)}")
        given = [
            name for name, value in unhonoured.items() if value is not None and value is not False
        ]
        if given:
            raise ValueError(f"a TourModel cannot honour {' or '.join(given)}")
        self.problem, self.run = model.problem, run
        if model.cp.has_objective():
            raise ValueError(
                "only solve takes an objective: to list or count, call model.cp.clear_objective()"
            )
        self.enumeration = Enumeration(Snapshot(model).formulation, run, lazy)
        self.checker = BatchChecker(self.problem, run)

    def __iter__(self) -> Iterator[Ints]:
        if Ladder(self.problem, self.run).climb() is None:
            for paths in self.enumeration:
                yield self.checker.check(paths, "cpsat")
