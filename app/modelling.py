"""The CP-SAT model, opened to the modeller's own rules, and how the verbs work on one."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from functools import partial
from itertools import pairwise
from numbers import Real
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from ..model.board import inside
from ..model.checker import CheckFailed, verify
from ..model.checker.batch import BatchChecker
from ..model.checker.tour_check import partition_fault
from ..model.cpsat.conflicts import blame_rules
from ..model.cpsat.enumeration import Enumeration, Solution
from ..model.cpsat.model import total
from ..model.cpsat.objective import ScaledObjective, objective_fields, value_of
from ..model.cpsat.solver import FIX_TO_HINT, Answer, Values, load_ortools, statistics
from ..model.cpsat.strategies.parameters import BARE
from ..model.cpsat.strategies.portfolio import Portfolio
from ..model.gate import conclude
from ..model.network.arrays import NONE, Ints
from ..model.places import locate
from ..model.problem import ProblemLike, aim, as_problem
from ..model.proofs.ladder import Ladder
from ..model.result import OnTour, Outcome, Result, Status, only_tour
from ..model.runtime import LimitReached, Progress, Run
from ..model.squares import Node
from ..model.tour import Tour
from ..model.values import plural, quoted
from .engines import DEFAULT
from .walk import Walk

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel, IntVar, LinearExprT, ObjLinearExprT

_MENDING_SECONDS = 2  # beyond the time limit, to learn which soft rules a tour really breaks


class TourModel(Walk):
    """A problem as a CP-SAT model, `cp`, to which you add constraints, objectives or more walks.

    It has the variables of a `Walk`. `solve`, `compare`, `count`, `tours`, `tour_batches` and
    `unique` take a model in place of a problem.

    Args:
        problem: A `Problem` with any demands, or a bare `Board`, `Box` or networkx graph.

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
        super().__init__(as_problem(problem))
        from ..model.cpsat.guard import Guard  # needs ortools, which is loaded by now

        self._guard = Guard(self._formulation.cp.proto)
        self._problems_objective = objective_fields(self.cp)
        self._added: list[Walk] = []
        self._hinted = self._partitioned = False
        self._rules: dict[str, IntVar] = {}
        self._penalties: dict[str, float] = {}
        self._latest: Values | None = None

    @property
    def cp(self) -> CpModel:
        """OR-Tools' `CpModel`. An objective that you set on it replaces the problem's."""
        return self._guard

    @property
    def walks(self) -> tuple[Walk, ...]:
        """The model itself, and then each added walk: the order of a result's `tours`."""
        return self, *self._added

    def add_walk(self, problem: ProblemLike) -> Walk:
        """Another walk in this model, of a problem with no objective. See `Walk` for an example."""
        if aim(problem := as_problem(problem)):
            raise ValueError("an added walk has no objective: give its measure to model.minimize")
        if self._partitioned:
            raise ValueError("the walks are partitioned already: add them all before partition()")
        self._added.append(walk := Walk(problem, self._formulation.cp))
        self._formulation.others.append(walk._formulation)
        return walk

    def partition(self) -> None:
        """Put each square on exactly one walk. Their problems need `length` or `optional`.

        Examples:
            >>> model = TourModel(Problem("3x4", start="a1", length=6))
            >>> _ = model.add_walk(Problem("3x4", optional=True))
            >>> model.partition()
            >>> [len(tour) for tour in model.solve().tours]
            [6, 6]
        """
        visitors = defaultdict(list)
        for walk in self.walks:
            for node, number in walk._numbers.items():
                visitors[node].append(walk._circuit.visits(number))
        for literals in visitors.values():
            self._formulation.cp.add_exactly_one(literals)
        self._partitioned = True

    def minimize(self, objective: ObjLinearExprT, *later: ObjLinearExprT) -> None:
        """Replace the objective. Each `later` one decides among the best tours for those before.

        Examples:
            >>> model = TourModel(Board(3, 4))
            >>> model.minimize(model.step("a1"), -model.step("b2"))
            >>> model.solve().objectives
            (1, -11)
        """
        self._set_ranks(self.cp.minimize, [objective, *later])

    def maximize(self, objective: ObjLinearExprT, *later: ObjLinearExprT) -> None:
        """As `minimize`, where more is better."""
        self._set_ranks(self.cp.maximize, [objective, *later])

    def _set_ranks(self, set_objective: Callable[[Any], None], sums: list[Any]) -> None:
        first, *later = [self._linear(each, "can be an objective") for each in sums]
        ranks = []
        for each in later:
            set_objective(each)
            ranks.append(ScaledObjective.of(self.cp))
        set_objective(first)
        self._guard.later_ranks = list(filter(None, ranks))

    def rule(self, name: str, *, penalty: float | None = None) -> IntVar:
        """The literal of a named rule, for `only_enforce_if`. Several constraints may share one.

        A rule holds. If the rules leave no tour, the result's `conflict` names some that clash.

        Args:
            name: What the result is to call the rule. The same name gives the same literal.
            penalty: Makes the rule soft from now on. A tour may then break it, which worsens the
                first objective by so much, and the result names it in `broken`.

        Examples:
            >>> model = TourModel(Board(3, 4))
            >>> _ = model.cp.add(model.step("b2") == 1).only_enforce_if(model.rule("b2 first"))
            >>> model.solve().conflict
            ('b2 first',)
            >>> _ = model.rule("b2 first", penalty=5)
            >>> model.solve().broken
            ('b2 first',)
        """
        if not isinstance(name, str) or not name:
            raise ValueError(f"a rule's name must be some text, not {quoted(name)}")
        if penalty is not None and not (isinstance(penalty, Real) and 0 < penalty < math.inf):
            raise ValueError(f"a penalty must be a number above 0, not {quoted(penalty)}")
        if name not in self._rules:
            self._rules[name] = self.cp.new_int_var(1, 1, f"rule {quoted(name)}")
        if penalty is not None:
            self._penalties[name] = penalty
            self._formulation.set_domain(self._rules[name].index, 0, 1)
        return self._rules[name]

    def hint(self, tour: Result | Tour | Iterable[Node]) -> None:
        """Let the model's own walk begin at a tour, or a part of one. It replaces any earlier hint.

        It need not meet your constraints, and its holes and illegal moves are passed over. A square
        off the board, or a hint with no legal move at all, raises ValueError.
        """
        problem, circuit = self.problem, self._circuit
        tour = only_tour(tour, "take as a hint") if isinstance(tour, Result) else tour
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
        """An independent model, as `deepcopy` gives. The variables made so far serve in both."""
        return deepcopy(self)

    __copy__ = copy

    def __deepcopy__(self, memo: dict[int, Any]) -> TourModel:
        twin = memo[id(self)] = object.__new__(type(self))
        for walk in self.walks:
            shared = walk.problem, walk._circuit.network, walk._circuit.run, walk._numbers
            memo.update({id(each): each for each in shared})
        vars(twin).update(deepcopy(vars(self), memo))
        return twin

    def __repr__(self) -> str:
        return f"<TourModel of {self.problem!r}>"

    def __str__(self) -> str:
        proto = self.cp.proto
        names = Counter(each.name.partition(" ")[0].strip("0123456789") for each in proto.variables)
        tests = [name for name in dir(proto.constraints[0]) if name.startswith("has_")]
        kinds = {test[4:]: sum(getattr(c, test)() for c in proto.constraints) for test in tests}
        ranks = self.cp.has_objective() + len(self._guard.later_ranks)
        lines = {
            "walks": [repr(walk.problem) for walk in self.walks],
            "variables": [f"{n:,} {name or 'unnamed'}" for name, n in names.most_common()],
            "constraints": [f"{n:,} {kind}" for kind, n in kinds.items() if n],
            "rules": [quoted(name) for name in self._rules if name not in self._penalties],
            "soft rules": [f"{quoted(name)} for {cost}" for name, cost in self._penalties.items()],
            "objective": [plural(ranks, "rank")] if ranks else [],
        }
        return "\n".join(f"{title}: {', '.join(lines[title]) or 'none'}" for title in lines)

    def solve(
        self,
        *,
        backend: str = "cpsat",
        without: str | Iterable[str] = (),
        time_limit: float | None = None,
        seed: int = 0,
        workers: int | None = None,
        parameters: Mapping[str, Any] | None = None,
        log: bool | Progress = False,
        on_tour: Callable[[Result], object] | None = None,
        progress: Progress | None = None,
    ) -> Result:
        """Solve the model as it now stands. The other arguments are those of `knightstour.solve`.

        Args:
            backend: `"cpsat"` is CP-SAT alone. With `"auto"`, our own searches take turns with
                it and propose tours. The result then names one, as in `"annealing+cpsat"`.
            without: The names of rules, hard or soft, to leave out this time.

        Returns:
            A result with CP-SAT's `statistics`. If it is `impossible`, its `conflict` names a
                minimal set of rules that clash, or its `reason` says why it may not be minimal.
        """
        run = Run(
            seed=seed,
            workers=workers,
            time_limit=time_limit,
            progress=progress,
            parameters=parameters,
            log=log,
        )
        return solve_model(self, backend, run, on_tour, without)

    def value(self, expression: LinearExprT) -> float:
        """The value of a variable, literal or sum in the tour that was last found or listed.

        It is an int, unless the sum has a float in it. With no such tour, this raises ValueError.
        """
        if self._latest is None:
            raise ValueError("there is no value to read: the model has not found a tour")
        linear = self._linear(expression, "has a value")
        cp_model = load_ortools(self._circuit.run)
        flat = (cp_model.FlatIntExpr if linear.is_integer() else cp_model.FlatFloatExpr)(linear)
        terms = {each.index: factor for each, factor in zip(flat.vars, flat.coeffs, strict=True)}
        if max(terms, default=0) >= len(self._latest):
            raise ValueError("there is no value to read: the variable was made after solving")
        return value_of(terms, flat.offset, self._latest)

    def _linear(self, expression: Any, what: str) -> Any:
        try:
            return self._guard.checked(total([expression]), in_rule=False)
        except TypeError:
            raise ValueError(f"only a linear sum {what}, not {quoted(expression)}") from None


def solve_model(
    model: TourModel,
    backend: object,
    run: Run,
    on_tour: Callable[[Result], object] | None = None,
    without: str | Iterable[str] = (),
) -> Result:
    if backend not in ("cpsat", DEFAULT):
        raise ValueError(f"a TourModel is solved by cpsat or auto, not {quoted(backend)}")
    names = [without] if isinstance(without, str) else without
    return Snapshot(model, names, may_help=backend == DEFAULT).solve(run, on_tour)


class Snapshot:
    """A copy of a model as it now stands. What is solved here, the model's `value` can read.

    `ranks` are its objectives, and the first has the penalties of the `soft` rules in it.
    """

    def __init__(
        self, model: TourModel, without: Iterable[str] = (), may_help: bool = False
    ) -> None:
        self.model, self.problem, self.partitioned = model, model.problem, model._partitioned
        self.formulation = formulation = model._formulation.copy(Run())
        self.size = len(formulation.cp.proto.variables)  # the rest are not the modeller's
        formulation.mend_reservoirs()
        self.backend = "cpsat-hinted" if model._hinted else "cpsat"
        self.is_helped = may_help and (self.partitioned or not formulation.others)
        self.helper: str | None = None  # the latest of our searches to propose a tour
        self.rules, self.soft = self._sorted_rules(list(without))
        aimed_at, later = model._problems_objective, model._guard.later_ranks
        self.has_problems_objective = bool(aimed_at) and aimed_at == objective_fields(model.cp)
        if not self.has_problems_objective:
            formulation.objective = ScaledObjective.of(formulation.cp)
        if self.soft:
            penalties = {index: model._penalties[name] for name, index in self.soft.items()}
            plain = formulation.objective or ScaledObjective({})
            formulation.objective = plain.with_penalties(penalties).set_on(formulation.cp)
            self.has_problems_objective = False
        self.ranks = [formulation.objective, *later] if formulation.objective else []
        self.first_rank: Outcome | None = None  # once it is proved, and others follow
        formulation.ruled = model._guard.ruled
        named = formulation.ruled.union(*(rank.terms for rank in self.ranks))
        for walk in formulation.walks:
            if walk.network.numbered and walk.steps and not walk.steps.named_in(named):
                walk.set_numbered(False)

    def _sorted_rules(self, without: list[str]) -> tuple[dict[str, int], dict[str, int]]:
        """The literal of each hard rule and of each soft one. Assumptions become hard rules."""
        cp, literals = self.formulation.cp, dict(self.model._rules)
        for index in cp.proto.assumptions:
            assumed = cp.get_bool_var_from_proto_index(max(index, ~index))
            assumed = assumed if index >= 0 else ~assumed
            holds = literals.setdefault(str(assumed), cp.new_int_var(1, 1, f"assumed {assumed}"))
            cp.add_implication(holds, assumed)
        cp.clear_assumptions()
        for name in without:
            if name not in literals:
                raise ValueError(f"there is no rule {quoted(name)}: they are {quoted([*literals])}")
            self.formulation.set_domain(literals[name].index, 0, 1)
        hard = {name: each.index for name, each in literals.items() if name not in without}
        return hard, {name: hard.pop(name) for name in list(hard) if name in self.model._penalties}

    def solve(self, run: Run, on_tour: Callable[[Result], object] | None = None) -> Result:
        """The answer; for `impossible`, with the conflict."""
        formulation = self.formulation
        begun_at: float | None = math.nan  # a later rank begins at a tour that is no news

        def announce(outcome: Outcome) -> None:
            if on_tour and outcome.objective != begun_at:
                on_tour(self._checked(self._as_far_as_proved(outcome, run), run))

        self.model._latest = None
        outcome = self._as_far_as_proved(self._search(run, on_tour and announce), run)
        for proved, rank in pairwise(self.ranks):
            if not outcome.optimal:
                break
            self.first_rank, start = self.first_rank or outcome, Answer(values := self._mended(run))
            proved.demand_as_good(formulation.cp, values)
            formulation.objective, formulation.answer = rank.set_on(formulation.cp), start
            begun_at = formulation.value()
            outcome = self._search(run, on_tour and announce, start)
            if formulation.answer.values is None:  # a lone search was cut short
                formulation.answer = start
                outcome = formulation.outcome(run)
        if outcome.status is Status.IMPOSSIBLE and self.rules:
            outcome = blame_rules(formulation, self.rules, run, outcome)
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

    def _search(
        self, run: Run, on_tour: OnTour | None = None, start: Answer | None = None
    ) -> Outcome:
        formulation, improver = self.formulation, None
        if self.is_helped:
            proposing = run.load("knightstour.app.backends.proposing")
            improver = proposing.Proposer(formulation, run, partial(setattr, self, "helper"))
        try:
            return Portfolio(formulation, run, improver=improver).solve(on_tour, start)
        except LimitReached as stop:
            return Outcome(Status.UNKNOWN, reason=str(stop), statistics=statistics(run))

    def _checked(self, outcome: Outcome, run: Run) -> Result:
        formulation, model = self.formulation, self.model
        if outcome.path is None:
            return conclude(self.problem, outcome, self.backend, run)
        values = self._mended(run)
        model._latest = values[: self.size]
        # The checker cannot recompute an objective that only the model knows.
        claim = replace(outcome, objective=None, bound=None, optimal=None)
        is_known = self.has_problems_objective and not self.first_rank
        backend = f"{self.helper}+cpsat" if self.helper else self.backend
        result = conclude(self.problem, outcome if is_known else claim, backend, run)
        others = (
            conclude(each.network.problem, replace(claim, path=each.path(values)), "cpsat", run)
            for each in formulation.others
        )
        figures = tuple(rank.value(values) for rank in self.ranks)
        is_last = not self.ranks[1:] or formulation.objective is self.ranks[-1]
        result = replace(
            result,
            objective=result.objective if is_known else next(iter(figures), None),
            bound=(self.first_rank or outcome).bound,
            optimal=outcome.optimal and is_last,
            objectives=figures,
            broken=tuple(name for name, index in self.soft.items() if not values[index]),
            others=tuple(others),
            partitioned=self.partitioned,
        )
        self.check_partition(result.tours)
        return result

    def check_partition(self, tours: tuple[Tour, ...]) -> None:
        problems = [walk.network.problem for walk in self.formulation.walks]
        if self.partitioned and (fault := partition_fault(problems, tours)):
            raise CheckFailed(f"cpsat returned wrong tours: {fault.text}")

    def _mended(self, run: Run) -> Values:
        """The latest solution. Short of a proof, it may pay for a rule that its tour keeps."""
        formulation, answer = self.formulation, self.formulation.answer
        assert answer.values is not None
        is_proved = answer.settled or self.first_rank or not formulation.objective
        if is_proved or all(answer.values[index] for index in self.soft.values()):
            return answer.values
        paths, chore = formulation.paths(answer.values), Run(time_limit=_MENDING_SECONDS)
        with suppress(LimitReached):
            formulation.hear(formulation.completed(paths, chore, BARE), run)
        run.interrupted |= chore.interrupted
        return cast(Values, formulation.answer.values)


def count_model(model: TourModel, run: Run, **unhonoured: object) -> int:
    """The number of the model's tours. Any of the `unhonoured` options that is set is refused."""
    if (run.workers or 1) > 1:
        raise ValueError("CP-SAT counts a TourModel's tours with one worker: leave out workers")
    return sum(map(len, ModelListing(model, DEFAULT, run, lazy=False, **unhonoured).batches()))


class ModelListing:
    """The checked tours of a model as it stood at the call. Soft rules rule none out."""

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
        if model.cp.has_objective():
            raise ValueError(
                "only solve takes an objective: to list or count, call model.cp.clear_objective()"
            )
        self.model, self.problem, self.run = model, model.problem, run
        self.snapshot = Snapshot(model, without=model._penalties)
        self.enumeration = Enumeration(self.snapshot.formulation, run, lazy)
        self.checkers = [BatchChecker(walk.problem, run) for walk in model.walks]
        self.checker = self.checkers[0]

    def batches(self) -> Iterator[list[Solution]]:
        if any(Ladder(checker.problem, self.run).climb() for checker in self.checkers):
            return
        for batch in self.enumeration:
            for number, checker in enumerate(self.checkers):
                checker.check(np.array([paths[number] for paths, _ in batch], np.int32), "cpsat")
            for paths, _ in batch if self.snapshot.partitioned else ():
                self.snapshot.check_partition(self._tours(paths))
            yield batch

    def __iter__(self) -> Iterator[Ints]:
        if self.checkers[1:]:
            raise ValueError("a batch holds one walk: list several with tours(model)")
        return (np.array([paths[0] for paths, _ in batch], np.int32) for batch in self.batches())

    def tours(self) -> Iterator[Any]:
        """Each tour, or with several walks a tuple. The model's `value` reads the latest."""
        for batch in self.batches():
            for paths, values in batch:
                self.model._latest = values[: self.snapshot.size]
                yield tours if len(tours := self._tours(paths)) > 1 else tours[0]

    def _tours(self, paths: list[Ints]) -> tuple[Tour, ...]:
        return tuple(map(BatchChecker.tour, self.checkers, paths))
